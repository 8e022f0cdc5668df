"""An event of 300 lists on the Organiser screen: the whole check, and the longest wait for a click."""

import itertools
import sys
import tempfile
import time
from pathlib import Path

from harness import ORBAT, Scoreboard, run

# isort: split
from support.paths import CHECKOUT, SHARED
from support.workbench import RouteCaller, sent

LISTS = 300


def timed(job, *arguments, **keywords):
    start = time.perf_counter()
    return job(*arguments, **keywords), time.perf_counter() - start


def measure(board, folder, label, game, lists, status):
    ask = RouteCaller(folder)
    event = ask("event_terms", name=label, game=game, points="2000")["event"]
    files = [sent(f"{at}.txt", path.read_bytes()) for at, path in zip(range(LISTS), itertools.cycle(lists))]
    ask("event_enter", event=event, files=files)
    # The first run fills the cache of rulebooks.
    _, command = [timed(run, [*ORBAT, "check", folder / event], status) for _ in range(2)][-1]
    requests, table = [], {"waiting": LISTS}
    while table["waiting"]:
        table, seconds = timed(ask, "event_table", event=event)
        requests.append(seconds)
    board.ratio(f"{label}: the page's table against `orbat check`", sum(requests), command, at_most=2)
    board.ratio(f"{label}: the longest request, against a second", max(requests), 1, at_most=2)
    ask("event_edit", event=event, player="0", edit={"do": "rename", "value": "Ann"})
    _, again = timed(ask, "event_table", event=event)
    board.ratio(f"{label}: the table after one row changes, against a second", again, 1, at_most=0.5)


def main(folder):
    board = Scoreboard()
    measure(board, folder, "Nippon", "nippon", sorted((CHECKOUT / "rulebooks/nippon/rosters").iterdir()), 1)
    if (data := SHARED / "battlescribe/old-world.zip").is_file():
        run([*ORBAT, "import", data, "-o", folder / "old-world"])
        lists = sorted((SHARED / "cases/real-lists/old-world-0708997").glob("*.txt"))
        measure(board, folder, "Old World", "../old-world", lists, 2)
    else:
        print("Leaving out the imported game: ../shared is absent.")
    return board.status


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
