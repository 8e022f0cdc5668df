"""The acceptance cases, through their own runner and the real command."""

import os
import shlex
import subprocess
import sys

import pytest

from support.places import SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("name", ["core", "nippon", "typed"])
def test_every_case_passes(name):
    folder = SHARED / "cases" / name
    done = subprocess.run(
        [sys.executable, SHARED / "cases/run_cases.py", folder],
        env={**os.environ, "ORBAT": shlex.join([sys.executable, "-m", "orbat"]), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    cases = len((folder / "expected.jsonl").read_text("utf-8").splitlines())
    assert done.stdout == f"{cases} passed, 0 failed\n", done.stderr
