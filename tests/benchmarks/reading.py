"""How much of a check goes on reading the roster, and how reading grows with awkward input."""

import sys
from functools import partial
from pathlib import Path

from harness import Scoreboard, in_turns

from support.typing_styles import nippon

ROSTER = Path(__file__).resolve().parents[2] / "rulebooks/nippon/rosters/spring-muster.roster"
REPEATED = ["\n- **20 Samurai**, spears [210 pts]", ", Lance", " *_", " .", " #1:", " [url=", "\nTotal: 1"]


def main():
    board, checker, text = Scoreboard(), nippon(), ROSTER.read_text("utf-8")
    read = checker.reader.read
    times = in_turns(partial(read, text), partial(checker.check, text), calls=100)
    board.ratio("reading a plain roster, against checking it", *times, at_most=0.4)
    for piece in REPEATED:
        large, small = (partial(read, "Daimyo" + piece * count) for count in (5_000, 500))
        board.ratio(f"ten times as much of {piece!r}", *in_turns(large, small, rounds=3), at_most=15)
    return board.status


if __name__ == "__main__":
    sys.exit(main())
