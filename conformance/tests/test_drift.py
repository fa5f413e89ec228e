"""A schema that strays from TensorFlow's is caught, by each of the checks that guard it."""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

import bfckit
import bfckit._core
from conformance import CORPUS, ROOT
from conformance.suite import reference, runner
from conformance.suite.cases import load_cases
from conformance.suite.drift import drift
from conformance.suite.languages import command_of
from conformance.suite.pipe import Testee

DUMP, STEP_STATS, XSPACE = "memory/v1/dump.proto", "memory/v1/step_stats.proto", "profile/v1/xspace.proto"


class SchemaCopy:
    def __init__(self, folder):
        self.folder = folder
        for part in ("proto", "plugin", "testing"):
            shutil.copytree(ROOT / "schema" / part, folder / "schema" / part)
        for name in ("buf.yaml", "buf.gen.yaml", "schema/baseline.json"):
            shutil.copy(ROOT / name, folder / name)

    def edit(self, file, old, new):
        path = self.folder / "schema/proto/bfckit" / file
        assert path.read_text().count(old) == 1
        path.write_text(path.read_text().replace(old, new))

    def buf(self, *arguments, check=True):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        assert shutil.which("buf", path=path), "buf is not on PATH: pip install buf-bin"
        env = os.environ | {"PATH": path}
        return subprocess.run(["buf", *arguments], cwd=self.folder, env=env, capture_output=True, check=check)

    def breaking(self):
        return self.buf("breaking", "schema/proto", "--against", "schema/baseline.json", check=False)

    def drift(self):
        image = self.buf("build", "schema/proto", "--as-file-descriptor-set", "--output", "-").stdout
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(image).file:
            pool.Add(file)
        names = (reference.our_descriptors()[root].full_name for root in reference.ROOTS)
        ours, theirs = (
            reference.reachable(*map(pool.FindMessageTypeByName, names)),
            reference.their_descriptors(),
        )
        return [finding for name in ours for finding in drift(ours[name], theirs.get(name))]

    def corpus_failures(self, case):
        """Runs the Python testee on a bfckit that was generated from this copy."""
        package = self.folder / "python/bfckit"
        shutil.copytree(Path(bfckit.__file__).parent, package)
        shutil.copytree(Path(bfckit._core.__file__).parent, package / "_core", dirs_exist_ok=True)
        self.buf("generate")
        cases = [each for each in load_cases(CORPUS / "tf2.22") if each.name == f"corpus/{case}"]
        with closing(
            Testee("copy", ["env", f"PYTHONPATH={package.parent}", *command_of("python")])
        ) as testee:
            (outcomes,) = runner.run_cases(cases, [testee], testee, lambda check: ">fields" in check).values()
        assert outcomes
        return [failure for failure in outcomes.values() if failure]


@pytest.fixture
def schema(tmp_path):
    return SchemaCopy(tmp_path)


def test_the_installed_schema_has_not_drifted():
    outcomes = runner.run_drift(lambda check: True)
    assert len(outcomes) == 18
    assert not any(outcomes.values())


def test_an_unchanged_copy_passes_all_three_checks(schema):
    assert schema.breaking().returncode == 0
    assert schema.drift() == []
    assert schema.corpus_failures("training_dump") == []


@pytest.mark.parametrize(
    ("file", "message", "field", "number", "case"),
    [
        (DUMP, "MemChunk", "requested_size", 3, "training_dump"),
        (STEP_STATS, "NodeExecStats", "memory", 6, "run_metadata"),
        (XSPACE, "XLine", "timestamp_ns", 3, "profile_mid_run"),
    ],
)
def test_one_changed_field_number_fails_all_three_checks(schema, file, message, field, number, case):
    schema.edit(file, f" {field} = {number};", f" {field} = 40;")

    breaking = schema.breaking()
    assert breaking.returncode != 0
    assert f'"{field}" on message "{message}"' in breaking.stdout.decode()
    assert schema.drift() == [f"{message}.{field} has number 40, but {number} in TensorFlow"]
    (failure,) = schema.corpus_failures(case)
    assert f".{field}" in failure


@pytest.mark.parametrize(
    ("file", "old", "new", "finding"),
    [
        (
            DUMP,
            "uint64 address",
            "int64 address",
            "MemChunk.address has type int64, but uint64 in TensorFlow",
        ),
        (DUMP, "repeated MemChunk", "MemChunk", "MemoryDump.chunk has type MemChunk, but repeated MemChunk"),
        (
            DUMP,
            "repeated SnapShot",
            "repeated BinSummary",
            "MemoryDump.snap_shot has type repeated BinSummary",
        ),
        (DUMP, "uint64 step_id = 9;", "", "MemChunk.step_id is new in TensorFlow: uint64, number 9"),
        (DUMP, "step_id = 9;", "step_id = 9; bool extra = 10;", "MemChunk.extra is not in TensorFlow"),
        (DUMP, "bool in_use", "optional bool in_use", "MemChunk.in_use has oneof _in_use, but none"),
        (DUMP, "in_use = 8", 'in_use = 8 [json_name = "used"]', "MemChunk.in_use has JSON name used"),
        (STEP_STATS, "map<uint32,", "map<int32,", "DeviceStepStats.thread_names has type map<int32, string>"),
        (STEP_STATS, "uint32 thread_id", "int32 thread_id", "NodeExecStats.thread_id has type int32"),
        (XSPACE, "child_id = 6", "child_id = 6 [packed = false]", "XEventMetadata.child_id has packing off"),
    ],
)
def test_drift_names_the_field(schema, file, old, new, finding):
    schema.edit(file, old, new)
    (found,) = schema.drift()
    assert found.startswith(finding)


def test_a_partial_message_may_lack_fields(schema):
    schema.edit(STEP_STATS, "int64 all_end_rel_nanos = 16;", "")
    assert schema.drift() == []
