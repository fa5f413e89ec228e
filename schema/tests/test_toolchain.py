import os
import subprocess
import sys

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from schema.toolchain import reference
from schema.toolchain.programs import ROOT, run

PROTO = """
syntax = "proto3";
package shop.v1;
// Holds a | b, <c> and
// _d_ for each item_id.
message Order {
  // A state.
  enum State {
    // Not set.
    STATE_UNSPECIFIED = 0;
  }
  // By name.
  map<string, State> states = 1;
  repeated Order parts = 2; // After the field.
  optional uint64 total = 3;
  // One way to pay.
  oneof payment {
    bytes card = 4;
  }
}
"""


@pytest.mark.parametrize("task", ["generate", "build"])
def test_every_missing_program_is_named_with_what_to_install(task, tmp_path):
    command = [sys.executable, "-m", "schema.toolchain", task]
    environment = {**os.environ, "PATH": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    for program, product in {"javac": "a JDK", "mvn": "Maven", "go": "Go", "node": "Node.js"}.items():
        assert f"{program} is not on PATH: install {product}" in done.stderr


def test_the_reference_shows_each_kind_of_field_and_keeps_comments_as_text(tmp_path):
    (tmp_path / "shop.proto").write_text(PROTO)
    image = run("buf", "build", "--as-file-descriptor-set", "--output", "-", cwd=tmp_path)
    page = reference.render(FileDescriptorSet.FromString(image).file).splitlines()
    assert {
        "## shop.v1",
        r"Holds a \| b, &lt;c&gt; and \_d_ for each item_id.",
        "| `states` | 1 | map of string to [Order.State](#shop.v1.Order.State) | By name. |",
        "| `parts` | 2 | repeated [Order](#shop.v1.Order) | After the field. |",
        "| `total` | 3 | optional uint64 |  |",
        "| `card` | 4 | bytes, in oneof `payment` |  |",
        "Oneof `payment`: One way to pay.",
        '### <a id="shop.v1.Order.State"></a>Order.State',
        "| `STATE_UNSPECIFIED` | 0 | Not set. |",
    } <= set(page)
    assert not any("StatesEntry" in line for line in page)
