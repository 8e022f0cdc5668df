"""The first and later checks against large imported books, and how a load grows. Needs ../shared.

Each command is a process of its own, and is timed by the processor time that it takes.
"""

import os
import resource
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import ORBAT, Scoreboard, peak_megabytes, run

from support.large_offers import OFFERS, book_of
from support.paths import CHECKOUT, SHARED

LISTS = SHARED / "cases/real-lists"
NIPPON = [*ORBAT, "check", CHECKOUT / "rulebooks/nippon/rosters/spring-muster.roster"]
# A legal list, a unit in it, and a kind that many of the book's units have.
ARMIES = {
    "Blood Angels": ("wh40k-67bc45d/gw-app-03.txt", "Sanguinary Guard", "Imperium"),
    "Skaven": ("aos-2b9ef10/gw-app-12.txt", "Clanrats", "CHAOS"),
}
HOUSE_RULES = 'variant "Event"\namend each {}\n  rule "No giants": points of this ≤ 50%\n  limit 20\n'
UNDECIDED = 2


def seconds(command, cache, status=0, start=None, **options):
    """`start` is a folder with which the cache is replaced first."""
    if start:
        shutil.rmtree(cache, ignore_errors=True)
        shutil.copytree(start, cache)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command, status, env=with_cache(cache), **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def with_cache(cache):
    return os.environ | {"XDG_CACHE_HOME": str(cache)}


def best(*jobs, rounds):
    return [min(taken) for taken in zip(*([job() for job in jobs] for _ in range(rounds)), strict=True)]


def imported_books(board, scratch):
    nippon = partial(seconds, NIPPON, scratch / "nippon")
    nippon()
    ready, empty, cache, elsewhere = (scratch / name for name in ("ready", "empty", "cache", "elsewhere"))
    empty.mkdir()
    elsewhere.mkdir()
    for army, (name, unit, kind) in ARMIES.items():
        roster, game, misspelt, variant = (
            LISTS / name,
            scratch / army,
            scratch / "army.txt",
            scratch / "event.orbat",
        )
        seconds([*ORBAT, "import", roster.with_name("data.zip"), "-o", game], ready, start=empty)
        misspelt.write_text(roster.read_text("utf-8").replace(unit, "Zorblat Riders", 1), "utf-8")
        variant.write_text(HOUSE_RULES.format(kind), "utf-8")
        command = [*ORBAT, "check", roster, "-r", game]
        check = partial(seconds, command, cache, cwd=elsewhere)
        with_variant = partial(seconds, [*command, "--with", variant], scratch / "variant")
        unknown = partial(seconds, [*ORBAT, "check", misspelt, "-r", game], cache, UNDECIDED)

        board.ratio(f"{army}, with an empty cache", *best(partial(check, start=empty), nippon, rounds=3), 40)
        shutil.rmtree(cache)
        board.megabytes(f"{army}, with an empty cache", peak_megabytes(command, env=with_cache(cache)), 250)
        jobs = partial(check, start=ready), partial(with_variant, start=ready), nippon
        first, first_with_variant, baseline = best(*jobs, rounds=5)
        board.ratio(f"{army}, first after the import", first, baseline, at_most=8)
        board.ratio(
            f"{army}, first with house rules, against without", first_with_variant, first, at_most=1.5
        )
        unknown()
        again, again_with_variant, again_unknown, baseline = best(
            check, with_variant, unknown, nippon, rounds=7
        )
        board.ratio(f"{army}, repeated", again, baseline, at_most=3)
        board.ratio(f"{army}, repeated with an unknown name", again_unknown, baseline, at_most=3)
        board.ratio(f"{army}, repeated with house rules, against without", again_with_variant, again, 1.5)


def growth(board, scratch):
    empty, cache, roster = scratch / "grammar", scratch / "cache", scratch / "one.roster"
    seconds(NIPPON, empty)
    for label, block in OFFERS.items():
        commands = []
        for count in (4000, 400):
            book = scratch / f"book-{count}.orbat"
            book.write_text(book_of(block, count), "utf-8")
            roster.write_text(f"{'5 ' * ('per model' in block)}Unit0: Relic0\n")
            commands.append([*ORBAT, "check", roster, "-r", book])
        label = f"ten times the units and items ({label})"
        jobs = (partial(seconds, command, cache, start=empty) for command in commands)
        board.ratio(label, *best(*jobs, rounds=2), at_most=15)
        shutil.rmtree(cache)
        large, small = (peak_megabytes(command, env=with_cache(cache)) for command in commands)
        board.megabytes(label, large, at_most=round(15 * small))


if __name__ == "__main__":
    scoreboard = Scoreboard()
    for part in (imported_books, growth):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                part(scoreboard, Path(folder))
    sys.exit(scoreboard.status)
