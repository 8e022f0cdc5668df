"""`orbat check` on one roster, and on files that cannot be read."""

import os
import shlex
import subprocess
import sys

import pytest

from orbat.apps.cli.console import width
from support.sample_game import BOOK, ILLEGAL, LEGAL, UNDECIDED, answers, write


@pytest.fixture(autouse=True)
def _game(tmp_path):
    write(tmp_path, {"marches.orbat": BOOK, "legal": LEGAL, "illegal": ILLEGAL, "undecided": UNDECIDED})


@pytest.mark.parametrize(("verdict", "status"), [("legal", 0), ("illegal", 1), ("undecided", 2)])
def test_the_verdict_is_the_last_line_and_the_exit_status(orbat_command, verdict, status):
    done = orbat_command("check", verdict)
    assert done.returncode == status
    assert done.stdout.splitlines()[-1].startswith(verdict.upper())


def test_a_broken_rule_shows_its_figures_and_both_lines(orbat_command):
    report = orbat_command("check", "illegal").stdout
    assert "[Size] Levy has 4 models; at least 5 are needed. That is 1 short." in report
    assert "illegal:4  4 Levy" in report
    assert "  marches.orbat:9\n" in report
    assert (
        'marches.orbat:9  rule "Size": unit ≥ 5 models'
        in orbat_command("check", "illegal", "--explain").stdout
    )
    assert "20  at least 10" in report


def test_no_category_is_called_short_while_a_line_is_unread(orbat_command):
    assert "short" not in orbat_command("check", "-", input=UNDECIDED + "1 Levy\n").stdout


def test_shown_figures_and_other_currencies(orbat_command, tmp_path):
    extra = '  show "Reach": 2 + 1\nunit Cart in Troops\n  cost 5 points + 2 Supply\ncurrency Supply\n'
    write(tmp_path, {"marches.orbat": BOOK + extra + 'show "VDT": models of army\n'})
    lines = orbat_command("check", "-", input=LEGAL + "Giant\nCart\n").stdout.splitlines()
    assert {"Reach: 3", "2 Supply", "VDT: 12 models"} <= {line.strip() for line in lines}


def test_title_lines_are_shown_as_such(orbat_command, tmp_path):
    roster = "Autumn raiders\nPoints: 100\n\n10 Levy\n"
    done = orbat_command("check", "-", "-r", "marches", "--html", "page.html", input=roster)
    assert "Title: Autumn raiders" in done.stdout
    assert "not as a unit: <code>Autumn raiders" in (tmp_path / "page.html").read_text("utf-8")


def test_wide_scripts_line_up(orbat_command, tmp_path):
    write(tmp_path, {"marches.orbat": BOOK + "category 武士\nunit 侍大将 in 武士\n  cost 20 points\n"})
    lines = orbat_command("check", "-", input=LEGAL + "侍大将\n").stdout.splitlines()
    assert [len(line) for line in lines if "..." in line] == [77, 74]
    assert [width(line.partition("█")[0]) for line in lines if "█" in line] == [10, 10]


def test_a_console_without_the_signs(orbat_command):
    done = orbat_command("check", "illegal", "--explain", env={"PYTHONIOENCODING": "ascii"})
    assert "unit >= 5 models" in done.stdout
    assert "4 x 5 = 20" in done.stdout


@pytest.mark.parametrize("others", [[], ["legal"]])
def test_users_text_stays_text(orbat_command, others):
    done = orbat_command(
        "check", "-", *others, input="Army: \x1b[2J[bold]X\n" + UNDECIDED + "\x1b]0;title\x07\n"
    )
    assert "[bold]X" in done.stdout
    assert not {"\x1b", "\x07"} & set(done.stdout)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "no file called bad"),
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b"\x89PNG\0\xff", "not plain text"),
    ],
)
def test_a_bad_file_gets_one_message_and_the_others_are_checked(orbat_command, tmp_path, content, words):
    write(tmp_path, {} if content is None else {"bad": content})
    done = orbat_command("check", "bad", "legal", "--json")
    bad, good = answers(done)
    assert (done.returncode, bad["verdict"], good["verdict"]) == (2, "undecided", "legal")
    assert [words in each["message"] for each in bad["findings"]] == [True]


def test_a_file_that_cannot_be_opened(orbat_command, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    done = orbat_command("check", "loop", "legal")
    assert done.returncode == 2
    assert "loop cannot be read" in done.stdout
    assert done.stdout.endswith("2 rosters: 1 legal, 0 illegal, 1 undecided.\n")


def test_a_broken_rulebook_is_shown_once(orbat_command, tmp_path):
    write(tmp_path, {"marches.orbat": BOOK + 'rule "Typo": Levvy ≤ 3\n'})
    done = orbat_command("check", "legal", "illegal")
    assert done.stderr.count("Did you mean Levy?") == 1
    assert done.stdout.endswith("0 legal, 0 illegal, 2 undecided.\n")


def test_a_plain_check_imports_nothing_heavy(orbat_command):
    orbat_command("check", "legal")
    imports = orbat_command("check", "legal", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "orbat.apps.cli.report" in imported
    assert not imported & {
        "rich",
        "jinja2",
        "lark",
        "ftfy",
        "wcwidth",
        "zipfile",
        "orbat.check.explain",
        "orbat.exchange.event.results",
    }


@pytest.mark.parametrize("arguments", [["legal"], ["legal", "legal"], ["legal", "legal", "--json"]])
def test_a_closed_pipe_changes_neither_status_nor_files(tmp_path, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "orbat", "check", *arguments, "--csv", "out.csv"]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "out.csv").read_text("utf-8").count("The Watch") == arguments.count("legal")


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize(
    ("command", "status", "says"),
    [
        ("list >/dev/full", 2, "cannot be written"),
        ("diff nippon club-night >/dev/full", 2, "cannot be written"),
        ("check - -r nippon <&- >&2", 2, "is empty"),
        ("check legal >&-", 0, ""),
    ],
)
def test_a_full_or_closed_stream_gives_no_traceback(tmp_path, command, status, says):
    line = f"{shlex.quote(sys.executable)} -m orbat {command}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, says in done.stderr, "Traceback" in done.stderr) == (status, True, False)
