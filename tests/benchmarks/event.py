"""1,000 Nippon rosters in one call against one, and the memory of 10,000 against that of 1,000."""

import sys
import tempfile
from pathlib import Path

from harness import ORBAT, Scoreboard, in_turns, peak_megabytes, run

# isort: split
from support.paths import CHECKOUT

MUSTER = (CHECKOUT / "rulebooks/nippon/rosters/spring-muster.roster").read_text("utf-8")


def write_entries(folder, count):
    """No two are the same text, and about half are over the limit."""
    folder.mkdir()
    for player in range(count):
        text = MUSTER.replace("Army: ", f"Army: {player} ")
        text += f"{5 + player % 7} Ashigaru\n" if player % 10 else ""
        (folder / f"{player:05}.roster").write_text(text, encoding="utf-8")
    return folder


def main():
    board, check = Scoreboard(), [*ORBAT, "check"]
    with tempfile.TemporaryDirectory() as scratch:
        thousand, more = (write_entries(Path(scratch, str(count)), count) for count in (1000, 10_000))
        files = ["--csv", f"{scratch}/results.csv", "--html", f"{scratch}/results.html"]
        for label, flags in (("a table", []), ("JSON", ["--json"]), ("a table, CSV and a page", files)):
            many, one = in_turns(
                lambda flags=flags: run([*check, thousand, *flags], status=1),
                lambda flags=flags: run([*check, thousand / "00000.roster", *flags]),
                rounds=3,
            )
            board.ratio(f"1,000 rosters against one, as {label}", many, one, at_most=15)
            small, large = (peak_megabytes([*check, folder, *flags], status=1) for folder in (thousand, more))
            board.megabytes(
                f"10,000 rosters, where 1,000 take {small:.0f} MB", large, at_most=round(2 * small)
            )
    return board.status


if __name__ == "__main__":
    sys.exit(main())
