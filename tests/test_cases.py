"""The acceptance cases, through their own runner. Those of real games take minutes, so `.ci/run` has them."""

import importlib.util

import pytest

from support.commands import run_in_process
from support.paths import SHARED, needs_shared

CASES = SHARED / "cases"


@pytest.fixture
def runner():
    """The runner would start a process for each command, and the conformance cases have 300 commands."""
    spec = importlib.util.spec_from_file_location("run_cases", CASES / "run_cases.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.orbat = lambda folder, *arguments: run_in_process(arguments, folder)
    with module.SCRATCH:
        yield module


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "core",
        "nippon",
        "typed",
        "misreads",
        "house-rules",
        pytest.param("conformance", marks=pytest.mark.slow),
    ],
)
def test_every_case_passes(name, runner, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["run_cases.py", str(CASES / name)])
    runner.main()
    count = len((CASES / name / "expected.jsonl").read_text("utf-8").splitlines())
    assert capsys.readouterr().out == f"{count} passed, 0 failed\n"
