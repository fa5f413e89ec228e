"""These tests use the packages as `python -m schema.toolchain build` left them."""

import pytest

from schema.toolchain import java
from schema.toolchain.programs import ROOT, SCHEMA


@pytest.fixture(scope="session")
def demo_dump():
    return ROOT / "python/bfckit/data/demo.dump"


@pytest.fixture(scope="session")
def java_class_path():
    """The Java example, the installed jar and the runtime that Maven finds for it."""
    return java.build_consumer(SCHEMA / "examples/java")
