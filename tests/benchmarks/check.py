"""How quick `book.check` and `orbat check` are, and how they grow with the roster and the rulebook."""

import os
import sys
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median

from harness import BARE_PYTHON, ORBAT, Scoreboard, in_turns, peak_megabytes, run

import orbat
from support.nippon_armies import roster_text
from support.nippon_rules import Army, Unit, judge

ROSTER = Path(__file__).resolve().parents[2] / "rulebooks/nippon/rosters/spring-muster.roster"
SPRING_MUSTER = Army(
    2000,
    [
        Unit("Daimyo", None, ["Warhorse", "Lance", "Dawn Blade", "Jade Armour"]),
        Unit("Battle Standard Bearer", None, ["Yori", "Sun Banner"]),
        Unit("Shikenja", None, ["Dispel Scroll"]),
        Unit("Samurai", 20, ["Spear", "Yori", "Standard Bearer", "Musician"], champion=[]),
        Unit("Samurai Cavalry", 8, ["Lance", "Oyori", "Standard Bearer"], champion=["Heron Katana"]),
        Unit("Daimyo's Guard", 12, ["Halberd", "Standard Bearer", "Musician"]),
        Unit("Ashigaru", 24, ["Halberd", "Padded Armour", "Musician"]),
        Unit("Ashigaru Handgunners", 10),
        Unit("Shinobi", 5, ["Shuriken"]),
        Unit("Cannon"),
        Unit("Temple Dog"),
    ],
    {"Dwarf Allies": [Unit("Dwarf Warriors", 12, ["Standard Bearer"]), Unit("Stone Thrower")]},
)

BOOK_HEAD = """\
rulebook "Many Clans"
category Characters, Regiments
rule "Heroes": Characters ≤ 50%
kind Relic
  limit 1
kind Regiment in Regiments
  rule "Unit size": unit ≥ 5 models
kind Hero in Characters
  may take up to 2 of Relic
"""
CLAN = """
unit Lord{n} is Hero
  cost 100 points
  limit 1
unit Levy{n} is Regiment
  cost 4.5 points per model
  each model may take one of Pike{n}, Bow{n}
table of items
  | name | points | is |
  | Pike{n} | 1 | |
  | Bow{n} | 2 | |
  | Crown{n} | 25 | Relic |
rule "Clan {n}": Levy{n} ≥ 1 when army has Lord{n}
"""
CLAN_ROSTER = "Points: 2000\n" + "".join(f"Lord{n}: Crown{n}\n20 Levy{n}: Pike{n}\n" for n in range(6))


def against_plain_python(board, nippon):
    text = ROSTER.read_text("utf-8")
    report, judged = nippon.check(text).to_dict(), judge(SPRING_MUSTER)
    assert (report["verdict"], report["categories"]) == (judged.verdict, judged.categories), "another army"
    jobs = (lambda: nippon.check(text).verdict, lambda: judge(SPRING_MUSTER).verdict)
    board.ratio("book.check against plain Python", *in_turns(*jobs, rounds=60, calls=10), at_most=4)


def repeated_command(board):
    command = [*ORBAT, "check", ROSTER]
    run(command)
    run(BARE_PYTHON)
    seconds = in_turns(lambda: run(command), lambda: run(BARE_PYTHON), rounds=21, keep=median)
    board.ratio("orbat check against starting Python", *seconds, at_most=9)
    board.megabytes("orbat check, peak memory", peak_megabytes(command), at_most=80)


def larger_roster(board, nippon):
    def times(copies):
        allies = {name: units * copies for name, units in SPRING_MUSTER.allies.items()}
        army = replace(SPRING_MUSTER, limit=2000 * copies, units=SPRING_MUSTER.units * copies, allies=allies)
        text = roster_text(army)
        assert nippon.check(text).to_dict()["costs"] == {"points": judge(army).total}
        return lambda: nippon.check(text).verdict

    for copies in (1, 10):
        seconds = in_turns(times(copies * 10), times(copies), rounds=30)
        board.ratio(f"{copies * 10} armies in one roster against {copies}", *seconds, at_most=15)


def larger_rulebook(board, folder):
    editions = count()

    def cold_load(clans):
        # The comment makes it a file that no cache has seen. The check counts in what is compiled on demand.
        path = folder / f"clans-{clans}.orbat"
        clauses = "".join(CLAN.format(n=n) for n in range(clans))
        path.write_text(f"{BOOK_HEAD}{clauses}# {next(editions)}\n", "utf-8")
        book = orbat.load(path)
        assert book.check(CLAN_ROSTER).verdict == "legal"
        return book

    seconds = in_turns(lambda: cold_load(400), lambda: cold_load(40), rounds=5)
    board.ratio("cold load of 2,000 entries against 200", *seconds, at_most=15)
    large, small = cold_load(400), cold_load(40)
    seconds = in_turns(lambda: large.check(CLAN_ROSTER), lambda: small.check(CLAN_ROSTER), rounds=30, calls=5)
    board.ratio("book.check under 2,000 entries against 200", *seconds, at_most=15)


def main():
    board = Scoreboard()
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, so both sides get theirs, whatever the shell says.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_CACHE_HOME=folder, PYTHONPYCACHEPREFIX=folder)
        nippon = orbat.load("nippon")
        against_plain_python(board, nippon)
        repeated_command(board)
        larger_roster(board, nippon)
        larger_rulebook(board, Path(folder))
    return board.status


if __name__ == "__main__":
    sys.exit(main())
