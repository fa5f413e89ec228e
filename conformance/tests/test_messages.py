"""The corpus passes through bfckit's messages unchanged, as judged by TensorFlow's own classes."""

import json
import lzma

import pytest
from google.protobuf import json_format
from tensorflow.core.protobuf.bfc_memory_map_pb2 import MemoryDump
from tensorflow.core.protobuf.config_pb2 import RunMetadata
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

import bfckit
from conformance import CORPUS
from conformance.recorder import figures

RELEASES = ["tf2.15", "tf2.18", "tf2.22"]
FILES = {
    "training.dump": (MemoryDump, figures.of_dump),
    "fragmented.dump": (MemoryDump, figures.of_dump),
    "run_metadata.pb": (RunMetadata, figures.of_run_metadata),
    "from_start.xplane.pb.xz": (XSpace, figures.of_profile),
    "mid_run.xplane.pb.xz": (XSpace, figures.of_profile),
}

pytestmark = pytest.mark.parametrize("release", RELEASES)
every_file = pytest.mark.parametrize("name", FILES)


def load(release, name):
    """The file's bytes, TensorFlow's message, and bfckit's class of the same name."""
    content = (CORPUS / release / name).read_bytes()
    if name.endswith(".xz"):
        content = lzma.decompress(content)
    their_class, _ = FILES[name]
    return content, their_class.FromString(content), getattr(bfckit, their_class.__name__)


def equal(one, other):
    # Profiles hold NaNs, and with one of those protobuf 4.25's == fails even on two readings of a file.
    return one.SerializeToString(deterministic=True) == other.SerializeToString(deterministic=True)


@every_file
def test_bytes_come_back_as_an_equal_message(release, name):
    content, theirs, our_class = load(release, name)
    assert equal(type(theirs).FromString(our_class.parse_from(content).to_bytes()), theirs)


@pytest.mark.parametrize("name", ["training.dump", "fragmented.dump"])
def test_a_dump_comes_back_byte_for_byte(release, name):
    content, _, our_class = load(release, name)
    assert our_class.parse_from(content).to_bytes() == content


@every_file
def test_conversion_to_and_from_tensorflow_classes(release, name):
    content, theirs, our_class = load(release, name)
    ours = our_class.from_protobuf(theirs)
    assert ours == our_class.parse_from(content)
    back = ours.to_protobuf(type(theirs))
    assert type(back) is type(theirs)
    assert equal(back, theirs)


@every_file
def test_the_manifest_holds_what_tensorflow_reads(release, name):
    _, theirs, _ = load(release, name)
    _, figures_of = FILES[name]
    manifest = json.loads((CORPUS / release / "manifest.json").read_text())
    assert figures_of(theirs) == manifest["files"][name]["expected"]


# A round trip alone would pass with wrong field numbers, because unknown fields are kept.
@pytest.mark.parametrize("name", ["training.dump", "fragmented.dump", "run_metadata.pb"])
def test_fields_read_as_in_tensorflow(release, name):
    content, theirs, our_class = load(release, name)
    _, figures_of = FILES[name]
    assert figures_of(our_class.parse_from(content)) == figures_of(theirs)


@pytest.mark.parametrize("name", ["training.dump", "from_start.xplane.pb.xz", "mid_run.xplane.pb.xz"])
def test_json_of_a_whole_message_is_tensorflows(release, name):
    content, theirs, our_class = load(release, name)
    assert equal(json_format.Parse(our_class.parse_from(content).to_json(), type(theirs)()), theirs)
