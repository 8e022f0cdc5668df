"""What `orbat check` does only on a terminal: colour, wrapping, the progress bar and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from support.sample_game import BOOK, ILLEGAL, LEGAL, write

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")

COMMAND = [sys.executable, "-m", "orbat", "check"]


@pytest.fixture(autouse=True)
def _game(tmp_path, monkeypatch):
    write(tmp_path, {"marches.orbat": BOOK, "legal": LEGAL, "illegal": ILLEGAL})
    os.mkfifo(tmp_path / "slow")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


def on_a_terminal(*arguments, meanwhile=lambda: None):
    ours, theirs = pty.openpty()
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs):
        os.close(theirs)
        meanwhile()
        seen = b""
        with suppress(OSError):
            while part := os.read(ours, 4096):
                seen += part
    os.close(ours)
    return seen.decode()


def test_colour_unless_it_is_unwanted(monkeypatch):
    assert "\x1b[32mLEGAL" in on_a_terminal("legal")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in on_a_terminal("legal")


@pytest.mark.parametrize("columns", [50, 80])
def test_the_table_fits_the_terminal(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("NO_COLOR", "1")
    # On a busy machine a progress bar comes first, and ends by clearing its line.
    seen = on_a_terminal("legal", "illegal").rpartition("\x1b[2K")[2]
    assert max(map(len, seen.splitlines())) < columns
    assert "Levy has 4 models; at least 5 are needed. That is 1 short." in " ".join(seen.split())


def test_only_a_long_run_has_a_progress_bar(monkeypatch):
    def dawdle():
        with open("slow", "w") as roster:
            time.sleep(0.6)
            roster.write(LEGAL)

    assert "Checking" in on_a_terminal("slow", "legal", meanwhile=dawdle)
    assert "Checking" not in on_a_terminal("legal", "--csv", "out.csv")


def test_ctrl_c_is_quiet_and_leaves_the_old_file(tmp_path):
    write(tmp_path, {"out.csv": "as it was"})
    with (
        subprocess.Popen(
            [*COMMAND, "legal", "slow", "--csv", "out.csv"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        open("slow", "w"),
    ):
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode not in (0, 1)
    assert b"Traceback" not in errors
    assert (tmp_path / "out.csv").read_text() == "as it was"
