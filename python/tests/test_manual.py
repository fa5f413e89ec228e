"""The manual is true. The examples that call TensorFlow run in conformance/tests."""

import re
import shlex

import pytest

import bfckit
from bfckit._generated import memory_v1, profile_v1, report_v1
from bfckit.cli import COMMANDS, build_parser, main
from conformance import ROOT
from conformance.failures.pages import PAGES_WITH_OUTPUT, with_real_output
from conformance.manual import PAGES, blocks, fill_job_folder, page_name, python_examples


def pages_with(find):
    pages = [page for page in PAGES if find(page)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=page_name)


def commands(page):
    lines = re.findall(r"\bbfckit ([^|>#&\n]+)", "".join(blocks(page, "sh")))
    return [words for words in map(shlex.split, lines) if words]


@pytest.fixture
def in_a_job_folder(tmp_path, monkeypatch):
    fill_job_folder(tmp_path)
    monkeypatch.chdir(tmp_path)


@pages_with(lambda page: python_examples(page, with_tensorflow=False))
def test_the_python_examples_run(page, in_a_job_folder):
    names = {"pasted": (ROOT / "conformance/corpus/failures/exception.txt").read_text()}
    for example in python_examples(page, with_tensorflow=False):
        exec(example, names)


@pages_with(commands)
def test_the_commands_have_real_options(page):
    for words in commands(page):
        assert build_parser().parse_args(words).run


def test_the_conversions_run(in_a_job_folder):
    assert {main(words) for words in commands(ROOT / "docs" / "convert.md")} == {0}


@pytest.mark.parametrize("page", PAGES_WITH_OUTPUT, ids=page_name)
def test_the_output_is_real(page):
    assert page.read_text() == with_real_output(page), "run python -m conformance.failures.pages"


def test_each_command_has_a_page():
    assert {command.__name__.rpartition(".")[2] for command in COMMANDS} <= {page.stem for page in PAGES}


def test_the_api_reference_has_every_name_but_the_messages():
    listed = set(re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE))
    messages = [memory_v1, profile_v1, report_v1]
    assert set(bfckit.__all__) - listed == {name for module in messages for name in module.__all__}
