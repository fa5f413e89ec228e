import ast
import subprocess
import sys
from importlib.resources import files

import pytest

import bfckit
from bfckit.sizes import format_size, parse_size


def test_importing_bfckit_loads_nothing_else():
    code = "import sys, bfckit; bfckit.BFCAllocator('1MiB').allocate_raw(64, 1); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "google.protobuf", "xopen"} & set(loaded)


def test_type_checkers_see_the_names_that_programs_see():
    declared = set()
    for node in ast.parse((files("bfckit") / "__init__.pyi").read_text()).body:
        if isinstance(node, ast.ImportFrom):
            namespace = {}
            exec(ast.unparse(node), namespace)
            declared |= {name for name, value in namespace.items() if getattr(bfckit, name, None) is value}
    assert declared - {"__builtins__"} == set(bfckit.__all__)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("4096", 4096),
        ("1.5GiB", 3 << 29),
        (" 16 gib ", 16 << 30),
        ("16G", 16 << 30),
        ("2MB", 2_000_000),
        ("7B", 7),
    ],
)
def test_sizes_are_read_exactly(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize(
    "size", ["", "GiB", "1,5GiB", "1.5", "-1", "1e9", "5EiB", "9" * 5000, -1, 1.5, True, None]
)
def test_what_is_no_size_is_refused(size):
    with pytest.raises(bfckit.OptionError):
        parse_size(size)


def test_a_size_is_written_in_the_unit_that_it_rounds_to():
    sizes = [1023, 1024, (1 << 20) - 1, 3 << 29]
    assert [format_size(size) for size in sizes] == ["1023 B", "1.00 KiB", "1.00 MiB", "1.50 GiB"]
