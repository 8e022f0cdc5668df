"""Real exports against the same armies as saved rosters, and how placing grows. Needs ../shared."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import ORBAT, Scoreboard, in_turns, run

from orbat.exchange.print.saved_roster import as_saved_roster
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference
from support import exported_game
from support.paths import SHARED

LISTS = SHARED / "cases/real-lists"
# The first 2,000-point list of each of three apps, with its data.
TIMED = (
    ("old-world-0708997/owb-01.txt", SHARED / "battlescribe/old-world.zip"),
    ("aos-2b9ef10/gw-app-01.txt", LISTS / "aos-2b9ef10/data.zip"),
    ("wh40k-67bc45d/gw-app-01.txt", LISTS / "wh40k-67bc45d/data.zip"),
)


def real_lists(board, scratch):
    for name, data in TIMED:
        folder, text = scratch / Path(name).parent, (LISTS / name).read_text("utf-8-sig")
        if not folder.exists():
            run([*ORBAT, "import", data, "-o", folder])
        books = GameChecker([Reference(str(folder))])
        tree = as_saved_roster(books.check(text, 2000), text).text
        jobs = (partial(books.check, each, 2000) for each in (text, tree))
        board.ratio(f"{name}, against the same army as a .ros", *in_turns(*jobs, rounds=40), at_most=5)


def growth(board, scratch):
    check = exported_game.books(exported_game.imported(scratch / "marches")).check
    units = {
        "an export": "159 - 20 Pike Company, Halberd, Sergeant, Fox Charm, Drummer\n",
        "an export with wrong prices": "1 - Marshal, Courser, Barding, Rune of Ice, Lanse, Generel\n",
        "a typed list": "Marshal: Lance, Courser, Ember Blade\n",
    }
    for label, line in units.items():
        jobs = (partial(check, "Rulebook: north\n" + line * count, 2000) for count in (90, 9))
        board.ratio(f"ten times as much of {label}", *in_turns(*jobs, rounds=5), at_most=15)
    jobs = (
        partial(check, "Rulebook: north\n" + f"1 - Marshal{', Rune of Ise' * n}\n" * 2, 2000) for n in (90, 9)
    )
    board.ratio("ten times as many doubtful names in one unit", *in_turns(*jobs, rounds=3), at_most=15)


if __name__ == "__main__":
    scoreboard = Scoreboard()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(sys.argv[1] if sys.argv[1:] else temporary)
        real_lists(scoreboard, work)
        growth(scoreboard, Path(temporary))
    sys.exit(scoreboard.status)
