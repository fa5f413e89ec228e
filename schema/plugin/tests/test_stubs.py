"""The stubs describe the classes that exist at run time, and mypy catches misuse with them."""

import ast
import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PROGRAM = """\
from example.kinds_v1 import Awkward, Lists, Maps, Optionals, Singulars, Tree, TreeOrBuilder
from example.shared_v1 import Color, Point

def height(tree: TreeOrBuilder) -> int:
    return tree.get_height() + tree.height + tree.get_repeated_field_count("branches")

builder = Tree.new_builder().set_name("a").add_branches(0, Tree.new_builder()).merge_from(b"").clone()
tree: Tree = builder.get_graft_builder().clear().build()
total: int = height(builder) + height(tree) + tree.branches[0].graft.height
point: Point = Maps.parse_from(b"").to_builder().put_colors("a", Color.COLOR_RED).build().points[1]
data: bytes = Awkward.get_default_instance().bytes
builder.set_height("1")  # arg-type
builder.set_graft(point)  # arg-type
builder.merge_from(point)  # arg-type
builder.add_branches(1)  # call-overload
builder.set_hieght(1)  # attr-defined
tree.set_height(1)  # attr-defined
tree.height = 1  # misc
tree.branches.append(tree)  # attr-defined
height(point)  # arg-type
Tree.parse_from("text")  # arg-type
Singulars.new_builder().set_of_color(Tree.Season.SEASON_SUMMER)  # arg-type
Lists.new_builder().add_all_of_int32(["1"])  # list-item
Maps.new_builder().put_names("1", "a")  # arg-type
total = Optionals.get_default_instance().of_int32  # assignment
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the package `example`: the test schema, generated with a runtime of its own."""
    folder = tmp_path_factory.mktemp("stubs")
    plugin = "{local: [python, schema/plugin/protoc_gen_builders.py], out: example, strategy: all}"
    template = folder / "buf.gen.yaml"
    template.write_text(f"version: v2\nplugins: [{plugin}]\n")
    command = ["buf", "generate", "schema/testing", "--template", template, "--output", folder]
    subprocess.run(command, cwd=ROOT, check=True)
    return folder


def test_mypy_flags_each_misuse_and_nothing_else(folder):
    (folder / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout
    lines = enumerate(PROGRAM.splitlines(), 1)
    expected = [(f"program.py:{number}", line.split("# ")[1]) for number, line in lines if "# " in line]
    assert re.findall(r"^(\S+): error: .*\[([a-z-]+)\]$", output, re.MULTILINE) == expected, output


def stub_classes(scope, owner):
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield node, getattr(owner, node.name)
            yield from stub_classes(node, getattr(owner, node.name))


def public_functions(cls):
    own = vars(cls).keys() - dir(cls.__base__)
    return {name for name in own if name[0] != "_" and not isinstance(getattr(cls, name), type)}


def test_stubs_and_runtime_have_the_same_accessors(folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    stub = ast.parse((folder / "example/kinds_v1.pyi").read_text())
    classes = list(stub_classes(stub, import_module("example.kinds_v1")))
    declared = {
        cls.__qualname__: [member for member in node.body if isinstance(member, ast.FunctionDef)]
        for node, cls in classes
    }
    owners = [cls for _, cls in classes if hasattr(cls, "to_builder") or hasattr(cls, "build")]
    assert len(owners) == 16
    for cls in owners:
        methods = (
            declared[cls.__qualname__] + declared[cls.__qualname__.removesuffix(".Builder") + "OrBuilder"]
        )
        assert public_functions(cls) == {method.name for method in methods} - {
            "get_default_instance_for_type"
        }
        for method in methods:
            if not method.decorator_list:
                parameters = inspect.signature(getattr(cls, method.name)).parameters
                assert list(parameters) == [argument.arg for argument in method.args.args]
