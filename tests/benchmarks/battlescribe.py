"""Imported games: checking a saved roster, a large import, and loading every book. Needs ../shared."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from harness import BARE_PYTHON, ORBAT, Scoreboard, in_turns, peak_megabytes, run

import orbat
from orbat.workspace.cached_load import without_collection
from orbat.workspace.lookup import Reference
from orbat.workspace.uncached_load import RulebookReader
from support.paths import SHARED

DATA = SHARED / "battlescribe"
GAMES = ("speed", "whfb-4th", "armies-project-nippon", "ninth-age", "old-world")


def without_lost_picks(text, book):
    """The roster is older than its data. Only once its lost picks are gone is every rule judged."""
    lost = [
        each["message"] for each in book.check(text).to_dict()["findings"] if each["code"] == "unknown-name"
    ]
    root = ElementTree.fromstring(text)
    ElementTree.register_namespace("", root.tag[1:].partition("}")[0])
    for holder in root.findall(".//{*}force/{*}selections"):
        holder[:] = [each for each in holder if not any(said.startswith(each.get("name")) for said in lost)]
    return ElementTree.tostring(root, encoding="unicode")


def checks(board, folder):
    run([*ORBAT, "import", DATA / "speed.zip", "-o", folder / "speed"])
    book, saved = orbat.load(folder / "speed"), (DATA / "speed.ros").read_text("utf-8")
    for label, text in (
        ("speed.ros", saved),
        ("speed.ros less its lost picks", without_lost_picks(saved, book)),
    ):
        (folder / "timed.ros").write_text(text, "utf-8")
        seconds = in_turns(
            lambda text=text: book.check(text), lambda text=text: ElementTree.fromstring(text), rounds=60
        )
        board.ratio(f"{label}: book.check against parsing its XML", *seconds, at_most=3)
        command = [*ORBAT, "check", folder / "timed.ros", "-r", folder / "speed"]
        status = ("legal", "illegal", "undecided").index(book.check(text).verdict)
        seconds = in_turns(lambda: run(command, status), lambda: run(BARE_PYTHON), rounds=8)  # noqa: B023
        board.ratio(f"{label}: orbat check against starting Python", *seconds, at_most=25)
        board.megabytes(f"{label}: orbat check", peak_megabytes(command, status), at_most=120)


def large_import(board, folder):
    start = time.perf_counter()
    peak = peak_megabytes([*ORBAT, "import", DATA / "old-world.zip", "-o", folder / "old-world"])
    board.ratio("importing old-world.zip against 30 seconds", time.perf_counter() - start, 30, at_most=1)
    board.megabytes("importing old-world.zip", peak, at_most=1000)


def every_book(board, folder):
    for game in GAMES:
        run([*ORBAT, "import", DATA / f"{game}.zip", "-o", folder / game])
        volumes = json.loads((folder / game / "battlescribe/index.json").read_bytes())["volumes"]
        books, reader = [each["file"] for each in volumes if each["playable"]], RulebookReader()
        resolve = without_collection()(reader.resolve)
        faulty = [book for book in books if resolve([Reference(str(folder / game / book))]).problems]
        print(f"{'MISS' if faulty else 'ok  '} {game}: {len(books) - len(faulty)} of {len(books)} books load")
        board.status |= bool(faulty)


if __name__ == "__main__":
    scoreboard = Scoreboard()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        for part in (checks, large_import, every_book):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(scoreboard, Path(scratch))
    sys.exit(scoreboard.status)
