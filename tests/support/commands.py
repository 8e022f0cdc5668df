"""Runs the `orbat` command, either inside the test's process or in a new one."""

import os
import subprocess
import sys
from contextlib import chdir
from unittest.mock import patch

from click.testing import CliRunner

from orbat.apps.cli.main import main


def run_in_process(arguments, cwd, input=None, env=None, join_streams=False):
    """Calls the entry point with its streams captured. A crash is raised, and so fails the test.

    With `join_streams`, `stdout` also has the errors, in the order in which a screen would show them.
    """
    command, status = ["orbat", *map(str, arguments)], 0
    with (
        CliRunner().isolation(input, env) as (stdout, stderr, both),
        chdir(cwd),
        patch("sys.argv", command),
        # Freezing suits a process that is about to end. Here it would keep every test's garbage for good.
        patch("gc.freeze"),
    ):
        sys.stdout.reconfigure(write_through=True)
        sys.stderr.reconfigure(write_through=True)
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
        printed = both if join_streams else stdout
        done = subprocess.CompletedProcess(command, status, _text(printed), _text(stderr))
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run_in_new_process(arguments, cwd, input=None, env=None):
    done = subprocess.run(
        [sys.executable, "-m", "orbat", *map(str, arguments)],
        cwd=cwd,
        input=input,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def _text(stream):
    return stream.getvalue().decode().replace("\r\n", "\n")
