"""Changes to the program that make it ask for less."""

import math
from typing import TYPE_CHECKING

from bfckit.analysis.cause import Cause, needed_bytes
from bfckit.analysis.findings import MANY_ROWS, FindingKind, copies_an_array
from bfckit.analysis.platform import Memory, Stack
from bfckit.analysis.remedy import Advice, AdviceKind
from bfckit.analysis.words import about, percent

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident

_FEED = {
    Stack.TENSORFLOW_1: "for i in range(0, len(x), 32): sess.run(op, {inputs: x[i:i + 32]})",
    Stack.TENSORFLOW_2: (
        "data = tf.data.Dataset.from_generator(lambda: zip(x, y),\n"
        "    (x.dtype, y.dtype), (x.shape[1:], y.shape[1:])).batch(32)"
    ),
}
_DROP = {
    Stack.TENSORFLOW_1: (
        "Add no ops or variables inside the loop.",
        "sess.graph.finalize()  # before the loop; raises where the graph grows",
    ),
    Stack.TENSORFLOW_2: (
        "Keep no tensors from earlier steps; between models, call clear_session().",
        "results.append(result.numpy())  # not the tensor itself",
    ),
    Stack.JAX: (
        "Keep no device arrays from earlier steps.",
        "results.append(jax.device_get(result))  # not the array itself",
    ),
    Stack.OTHER: ("Free each step's buffers before the next step.", None),
}


def feed_batches(incident: "Incident") -> Advice | None:
    if not incident.shows(FindingKind.WHOLE_DATASET):
        return None
    return Advice(
        AdviceKind.FEED_BATCHES,
        "Keep the data in NumPy, and feed it in batches.",
        _FEED[incident.platform.stack],
        "Then only one batch at a time is a tensor.",
    )


def drop_references(incident: "Incident") -> Advice | None:
    if not incident.shows(FindingKind.LEAK):
        return None
    action, line = _DROP[incident.platform.stack]
    total = about(incident.repeated_sizes[0].total_bytes, False)
    return Advice(AdviceKind.DROP_REFERENCES, action, line, f"That frees up to {total}.")


def smaller_model(incident: "Incident") -> Advice | None:
    if not incident.shows(FindingKind.WEIGHTS):
        return None
    rows, columns = incident.failure.shape or (0, 0)
    return Advice(
        AdviceKind.SMALLER_MODEL,
        f"Shrink the layer with {rows:,} x {columns:,} weights.",
        None,
        "Pool before a Flatten, or cut the width or the vocabulary. Adam needs four such tensors.",
    )


def smaller_batch(incident: "Incident") -> Advice | None:
    failure = incident.failure
    if incident.platform.memory is Memory.LIBRARY or batch_is_beside_the_point(incident):
        return None
    # Where the rows are the dataset, feeding batches says the same thing better.
    if incident.shows(FindingKind.WHOLE_DATASET) and (failure.shape or (0,))[0] >= MANY_ROWS:
        return None
    divisor = 2
    if incident.cause is Cause.REQUEST_EXCEEDS_LIMIT and failure.limit_bytes:
        # An op needs room for its input as well as its output.
        divisor = 2 ** math.ceil(math.log2(2 * needed_bytes(failure) / failure.limit_bytes))
    is_last_straw = 50 * (failure.requested_bytes or 0) < (failure.in_use_bytes or 0)
    rows = failure.shape[0] if failure.shape and len(failure.shape) > 1 and not is_last_straw else None
    if rows is not None and rows < divisor:
        return Advice(
            AdviceKind.SMALLER_BATCH,
            "Use smaller inputs: a lower resolution or shorter sequences.",
            None,
            f"The tensor's first dimension is only {rows}, so the batch has too little to give.",
        )
    if incident.shows(FindingKind.LEAK):
        evidence = "This helps only if the first step fails; it just puts a leak's failure off."
    elif is_last_straw:
        evidence = (
            "The request was only the last straw: the rest is usually activations, which shrink with it."
        )
    elif rows is not None:
        evidence = f"If {rows:,} is the batch, this tensor shrinks with it."
    elif incident.cause is Cause.UNKNOWN:
        evidence = "It is the usual remedy, though this evidence cannot confirm it."
    else:
        evidence = "Activations shrink with it; weights do not."
    return Advice(AdviceKind.SMALLER_BATCH, "Use a smaller batch.", f"batch_size //= {divisor}", evidence)


def batch_is_beside_the_point(incident: "Incident") -> str | None:
    """Return why a smaller batch would change nothing, if the evidence shows that."""
    if incident.shows(FindingKind.WHOLE_DATASET) and copies_an_array(incident.failure):
        return "a dataset is copied whole before it is cut into batches"
    if incident.shows(FindingKind.WEIGHTS):
        return "if these are weights, they do not shrink with it"
    return None


def donate_arguments(incident: "Incident") -> Advice | None:
    executable = incident.failure.executable
    if incident.platform.stack is not Stack.JAX or executable is None or not executable.total_bytes:
        return None
    arguments, outputs = executable.parameter_bytes or 0, executable.output_bytes or 0
    # A buffer that is already donated counts as both, but only once in the total.
    is_counted_twice = executable.total_bytes >= 0.99 * (arguments + outputs + (executable.temp_bytes or 0))
    if not is_counted_twice or 10 * min(arguments, outputs) < executable.total_bytes:
        return None
    return Advice(
        AdviceKind.DONATE_ARGUMENTS,
        "If the step returns a new state, donate the old one.",
        "step = jax.jit(step, donate_argnums=0)",
        f"That saves up to {about(min(arguments, outputs))}.",
    )


def recompute(incident: "Incident") -> Advice | None:
    executable = incident.failure.executable
    if incident.platform.stack is not Stack.JAX or executable is None:
        return None
    temp, total = executable.temp_bytes, executable.total_bytes
    if not temp or not total or 2 * temp < total:
        return None
    return Advice(
        AdviceKind.RECOMPUTE,
        "If the step takes gradients, recompute activations.",
        "layer = jax.checkpoint(layer)",
        f"Temporaries are {percent(temp, total)} of what it needs.",
    )


def mixed_precision(incident: "Incident") -> Advice | None:
    if incident.platform != (Memory.DEVICE, Stack.TENSORFLOW_2) or incident.failure.data_type != "float":
        return None
    if incident.cause is not Cause.POOL_FULL or not (incident.failure.era or "").startswith("2"):
        return None
    if incident.shows(FindingKind.WHOLE_DATASET, FindingKind.WEIGHTS, FindingKind.LEAK):
        return None
    return Advice(
        AdviceKind.MIXED_PRECISION,
        "Compute in 16 bits (TensorFlow 2.4 or later).",
        'tf.keras.mixed_precision.set_global_policy("mixed_float16")',
        "The tensor is float32; activations would halve.",
    )
