"""Imported games: checking a saved roster, a large import, and loading every book. Needs ../shared."""

import json
import os
import re
import sys
import tempfile
import time
from math import ceil
from pathlib import Path
from xml.etree import ElementTree

from harness import BARE_PYTHON, ORBAT, Scoreboard, in_turns, peak_megabytes, run

import orbat
from orbat.workspace.cached_load import without_collection
from orbat.workspace.data_files import find_data_files
from orbat.workspace.lookup import Reference
from orbat.workspace.uncached_load import RulebookReader
from support import battlescribe_xml as xml
from support.paths import SHARED

DATA = SHARED / "battlescribe"
# Rules text that entries share is a kind with nothing in it but notes.
KIND_OF_NOTES = re.compile(r"^kind .*\n(  note .*\n)+(\n|\Z)", re.MULTILINE)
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


def readable_text(board, folder):
    run([*ORBAT, "import", DATA / "old-world.zip", "-o", folder / "old-world"])
    texts = (KIND_OF_NOTES.sub("", it.read_text("utf-8")) for it in (folder / "old-world").glob("*.orbat"))
    lines = [line for text in texts for line in text.splitlines() if not line.lstrip().startswith("note ")]
    size, long = sum(len(line.encode()) + 1 for line in lines), sum(len(line) > 160 for line in lines)
    print(f"     Old World without its notes: {size:,} bytes, and {long} of {len(lines):,} lines are long")
    board.count("Old World without its notes, in KB", round(size / 1000), at_most=1330)
    board.count("lines in 1,000 of it that pass 160 characters", ceil(1000 * long / len(lines)), at_most=10)


def processor_seconds(command):
    before = os.times()
    run(command)
    return sum(os.times()[2:4]) - sum(before[2:4])


def import_against_parsing(board, folder):
    for game in ("wh40k-67bc45d", "aos-2b9ef10"):
        data = SHARED / "cases/real-lists" / game / "data.zip"
        contents = [content for _, content in find_data_files([data])]
        parsing, importing = [], []
        for turn in range(2):
            start = time.process_time()
            for content in contents:
                ElementTree.fromstring(content)
            parsing.append(time.process_time() - start)
            importing.append(processor_seconds([*ORBAT, "import", data, "-o", folder / f"{game}-{turn}"]))
        board.ratio(f"importing {game} against parsing its XML", min(importing), min(parsing), at_most=25)


def many_units_and_items(count):
    """A catalogue in which each unit has options of its own, and offers one shared group of all the items."""
    items = (xml.entry(f"Item {n}", xml.maximum(1), points=n % 50) for n in range(count))
    units = (
        xml.unit(
            f"Unit {n}",
            xml.entry(f"Banner {n}", xml.maximum(1), xml.hide(xml.has(f"Item {n}")), points=5),
            xml.link(f"link {n}", "Items", xml.maximum(2, id=f"most {n}")),
            xml.maximum(3, "roster"),
            points=10,
        )
        for n in range(count)
    )
    return xml.catalogue(*units, xml.shared(xml.group("Items", *items)))


def ten_times_the_data(board, folder):
    seconds, megabytes = [], []
    for count in (3000, 300):
        command = [*ORBAT, "import", xml.write_data(folder / f"data-{count}", many_units_and_items(count))]
        seconds.append(processor_seconds([*command, "-o", folder / f"timed-{count}"]))
        megabytes.append(peak_megabytes([*command, "-o", folder / f"weighed-{count}"]))
    board.ratio("importing ten times the units and items", *seconds, at_most=15)
    board.megabytes("the same, against 15 times the memory", megabytes[0], at_most=round(15 * megabytes[1]))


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
        for part in (
            checks,
            large_import,
            readable_text,
            import_against_parsing,
            ten_times_the_data,
            every_book,
        ):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(scoreboard, Path(scratch))
    sys.exit(scoreboard.status)
