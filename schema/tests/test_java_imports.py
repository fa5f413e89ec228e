"""Code written for TensorFlow's Java classes needs only new imports."""

import os
import re
from pathlib import Path

from schema.toolchain import java
from schema.toolchain.programs import run

TENSORFLOW_CLASSES = "org.tensorflow:tensorflow-core-native:1.1.0"
SOURCE = Path(__file__).with_name("WrittenForTensorFlow.java")


def with_our_imports(source):
    source = source.replace("import org.tensorflow.proto.profiler.Xplane.", "import bfckit.profile.v1.")
    return re.sub(r"import org\.tensorflow\.proto\.(BfcMemoryMap\.)?", "import bfckit.memory.v1.", source)


def test_a_program_prints_the_same_with_only_its_imports_changed(java_class_path, demo_dump, tmp_path):
    with_tensorflow = os.pathsep.join([java_class_path, str(java.fetch(TENSORFLOW_CLASSES))])
    theirs = run("java", "-cp", with_tensorflow, SOURCE, demo_dump)

    ported = tmp_path / SOURCE.name
    ported.write_text(with_our_imports(SOURCE.read_text()))
    ours = run("java", "-cp", java_class_path, ported, demo_dump)

    assert ours == theirs
    assert len(ours) > 2 * demo_dump.stat().st_size, "it prints the whole edited dump in hexadecimal"
