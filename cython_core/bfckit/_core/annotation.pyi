from contextlib import AbstractContextManager

op_names: list[str]

def annotate(name: str, *, step_id: int | None = None) -> AbstractContextManager[None]: ...
