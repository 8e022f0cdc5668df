"""`orbat fix`, `orbat fill` and `orbat lint --points`, as a player calls them."""

import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from orbat.apps.cli import lint
from orbat.apps.cli.main import orbat
from orbat.apps.cli.solve import watched
from orbat.base import optional_packages
from support.solver import AMPLE_TIME

ROSTER = "Rulebook: nippon\r\nPoints: 1000\r\n\r\nDaimyo # Ōda\r\n30 Samurai\n4 Ashigaru\r\n"


@pytest.fixture(autouse=True)
def _patient_lint(monkeypatch):
    monkeypatch.setattr(lint, "_SECONDS", AMPLE_TIME.seconds)


def patiently(command, *arguments):
    """A later `--seconds` wins."""
    return list(
        map(str, [command, *(["--seconds", AMPLE_TIME.seconds] if command != "lint" else []), *arguments])
    )


def called(*arguments, **options):
    return CliRunner().invoke(orbat, patiently(*arguments), catch_exceptions=False, **options)


@pytest.mark.slow
def test_the_roster_is_printed_and_the_file_left_alone(tmp_path):
    (path := tmp_path / "a.roster").write_bytes(ROSTER.encode())
    done = subprocess.run(
        [sys.executable, "-m", "orbat", *patiently("fix", path)], capture_output=True, check=True
    )
    assert done.stdout == ROSTER.replace("4 Ash", "5 Ash").encode()
    assert b"5 models" in done.stderr
    assert path.read_bytes() == ROSTER.encode()


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_write_changes_nothing_but_the_repair(tmp_path, mark, encoding):
    (path := tmp_path / "a.roster").write_bytes((mark + ROSTER).encode(encoding))
    done = called("fix", path, "--write")
    assert (done.exit_code, done.stdout) == (0, "")
    assert path.read_bytes() == (mark + ROSTER).replace("4 Ash", "5 Ash").encode(encoding)


@pytest.mark.parametrize(
    ("text", "flags", "status", "words"),
    [
        (ROSTER, ["--points", 200], 1, "cannot hold together"),
        (ROSTER, ["--points", 200, "--seconds", 0.000001], 2, "There may still be one"),
        (ROSTER + "5 Samuray", [], 2, "Line 7"),
        (ROSTER, ["--seconds", 0], 2, "more than 0"),
        ("Daimyo", [], 2, "No rulebook is named"),
        (ROSTER, ["-r", "nowhere"], 2, "nowhere"),
        ("<roster/>", ["-r", "nippon"], 2, "XML"),
    ],
)
@pytest.mark.parametrize("command", ["fix", "fill"])
def test_with_no_answer_nothing_is_printed_or_written(tmp_path, command, text, flags, status, words):
    (path := tmp_path / "a.roster").write_bytes(text.encode())
    done = called(command, path, "--write", *flags)
    assert (done.exit_code, done.stdout, path.read_bytes()) == (status, "", text.encode())
    assert words in done.stderr


def test_fill_reads_standard_input_and_a_collection(tmp_path):
    (owned := tmp_path / "owned.txt").write_text("Daimyo\n30 Samurai\n")
    done = called("fill", "-", "-r", "nippon", "--owned", owned, input="Points: 301\n")
    assert done.exit_code == 0
    assert done.stderr.endswith(
        "Legal at 301 of 301 points. It is proved best: none can be nearer the limit.\n"
    )
    assert called("fill", "-", "--owned", tmp_path / "gone.txt").exit_code == 2
    assert called("fill", "-", "--write").exit_code == 2


def test_the_first_ctrl_c_only_stops_the_search(request):
    # A suite that is run in the background starts with the signal ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    with watched(10) as control:
        signal.raise_signal(signal.SIGINT)
        assert control.stop.is_set()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("command", [["fix", "a"], ["fill", "a"], ["lint", "nippon", "--points", 500]])
def test_without_the_extra_they_say_what_to_install(monkeypatch, command):
    monkeypatch.setattr(optional_packages, "find_spec", lambda package: None)
    done = called(*command)
    assert done.exit_code == 2
    assert "Install Orbat again with `[all]` or `[solve]`" in done.stderr


BOOK = """rulebook "Small"
category Troops, Beasts
setting Legends: no
rule "Beasts": Beasts ≤ 25%
rule "Legends": Hero = 0 unless Legends
rule "Led": Hero + Levy ≥ 1
unit Hero in Troops
  cost 150 points
unit Levy in Troops
  cost 50 points
unit Wyrm in Beasts
  cost 100 points
unit Titan in Beasts  # lint: allow never-fielded
  cost 900 points
"""


@pytest.mark.parametrize(
    ("points", "found"),
    [
        (400, []),
        (399, [("never-fielded", 11)]),
        (100, [("never-fielded", 7), ("never-fielded", 11)]),
        (40, [("no-army", 1)]),
    ],
)
def test_lint_names_what_no_army_of_the_size_can_have(tmp_path, points, found):
    (path := tmp_path / "small.orbat").write_text(BOOK, "utf-8")
    done = called("lint", path, "--points", points, "--json")
    assert [(each["code"], each["line"]) for each in json.loads(done.stdout)["findings"]] == found
    assert done.exit_code == bool(found)


@pytest.mark.parametrize(
    ("test", "found"),
    [
        ("Gold limit ≥ 50", []),
        ("Gold limit = 7", []),
        ("Gold limit ≥ 50 and this ≥ 11 points", ["never-fielded"]),
    ],
)
def test_lint_allows_for_any_limit_that_a_header_could_give(tmp_path, test, found):
    (path := tmp_path / "rich.orbat").write_text(
        'rulebook "Rich"\ncurrency Gold\ncategory Troops\n'
        "unit Levy in Troops\n  cost 5 points + 1 Gold\n"
        f'unit Wyrm in Troops\n  cost 10 points\n  rule "Rich": {test}\n',
        "utf-8",
    )
    done = called("lint", path, "--points", 100, "--json")
    codes = [each["code"] for each in json.loads(done.stdout)["findings"]]
    assert (codes, done.stderr) == ([*found, "no-limit"], "")
