"""A game can have its own name for points, and currencies that are never printed."""

import pytest

import orbat
from support.commands import run_in_process

BOOK = """\
rulebook "Arena"
currency TV as points
currency Fans
currency Slots, Tokens as hidden
category Players
unit Blitzer in Players
  cost 80 TV + 5 points + 1 Fans + 2 Slots
  may take up to (10 TV) of Gloves, Boots
item Gloves
  cost 10 TV
item Boots
  cost 10 points
rule "Stars": TV of Players ≤ 300 TV
rule "Bench": Slots spent ≤ 8 Slots
"""


@pytest.fixture
def run(tmp_path):
    def command(roster, *arguments):
        (tmp_path / "arena.orbat").write_text(BOOK, "utf-8")
        (tmp_path / "team.txt").write_text(f"Rulebook: arena\n{roster}\n", "utf-8")
        done = run_in_process([arguments[0], "team.txt", *arguments[1:]], tmp_path)
        return " ".join((done.stdout + done.stderr).split())

    return command


@pytest.mark.parametrize("header", ["Points: 100", "TV: 100", "Points: 100 TV", "Points: 100\nTV: 100"])
def test_either_name_gives_the_limit(run, header):
    assert "LEGAL: 85 of 100 TV, 1 Fans." in run(f"{header}\nBlitzer", "check")
    over = run(f"{header}\nBlitzer\nBlitzer", "check")
    assert "costs 170 TV; at most 100 are allowed (the TV limit)" in over


def test_the_caller_limits_it_and_two_limits_are_refused(run):
    assert "ILLEGAL: 85 of 80 TV" in run("TV: 100\nBlitzer", "check", "--points", "80")
    assert "UNDECIDED" in run("Points: 100\nTV: 50\nBlitzer", "check")


@pytest.mark.parametrize("arguments", [["check"], ["check", "--explain"]])
def test_reports_use_the_name_and_leave_out_what_is_hidden(run, arguments):
    said = run("Points: 100\nBlitzer [90 TV]", *arguments)
    assert "Blitzer costs 85 TV, not 90" in said
    # An explanation still quotes the rulebook's own lines.
    assert "2 Slots" not in said.replace("1 Fans + 2 Slots", "").partition("Bench")[0]


def test_findings_use_the_name(run):
    said = run("Points: 999\nBlitzer: Gloves, Boots\n4x Blitzer", "check")
    assert "20 TV" in said
    assert "445 TV" in said
    assert "points" not in said
    assert "10 Slots" in said


def test_the_sheet_uses_the_name(run, tmp_path):
    run("Points: 100\nBlitzer", "print", "-o", "team.html")
    page = (tmp_path / "team.html").read_text("utf-8")
    assert "85 of 100 TV" in page
    assert "85 TV, 1 Fans" in page
    assert "Slots" not in page


def test_json_has_every_currency_and_both_names_also_from_the_cache(tmp_path):
    (tmp_path / "arena.orbat").write_text(BOOK, "utf-8")
    for _ in range(2):
        report = orbat.load(tmp_path / "arena.orbat").check("Blitzer").to_dict()
        assert report["costs"] == {"points": 85, "TV": 85, "Fans": 1, "Slots": 2, "Tokens": 0}
