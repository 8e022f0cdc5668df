"""What a pack for a whole game adds to a check of real lists of four factions. Needs ../shared."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import ORBAT, Scoreboard
from loading import best, seconds

from support.paths import SHARED

PACK = Path(__file__).with_name("winter-gt.orbat")
LISTS = SHARED / "cases/real-lists/old-world-0708997"
# Each is legal by the game's own rules, and illegal under the pack.
ARMIES = {
    "Vampire Counts": "nr-line-01.txt",
    "Wood Elves": "owb-01.txt",
    "Dwarfs": "owb-02.txt",
    "Beastmen": "owb-04.txt",
}
ILLEGAL = 1


def measure(board, scratch):
    ready, game = scratch / "ready", scratch / "old-world"
    seconds([*ORBAT, "import", SHARED / "battlescribe/old-world.zip", "-o", game], ready)
    pack = shutil.copy(PACK, scratch)
    for army, name in ARMIES.items():
        command = [*ORBAT, "check", LISTS / name, "--points", "2000"]
        without = partial(seconds, [*command, "-r", game], scratch / "without")
        with_pack = partial(seconds, [*command, "--with", pack], scratch / "with", ILLEGAL)
        first = best(partial(with_pack, start=ready), partial(without, start=ready), rounds=3)
        board.ratio(f"{army}, first with the pack, against without", *first, at_most=1.5)
        board.ratio(f"{army}, repeated", *best(with_pack, without, rounds=5), at_most=1.5)


if __name__ == "__main__":
    scoreboard = Scoreboard()
    with tempfile.TemporaryDirectory() as folder:
        measure(scoreboard, Path(folder))
    sys.exit(scoreboard.status)
