"""`orbat fix` and `orbat fill`."""

import codecs
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import click
from attrs import evolve

from orbat.apps.cli.console import Console, refuse, stop_with
from orbat.apps.cli.extras import require
from orbat.apps.cli.flags import points_flag, rulebook_flag, variants_flag
from orbat.apps.cli.output import ensure_writable, refuse_output, write_output
from orbat.apps.cli.time_limit import seconds_flag, watched
from orbat.base import limits
from orbat.base.numbers import Exact
from orbat.formats.detect import Format, format_of, is_json, is_saved_roster
from orbat.formats.text import UnreadableError, encoded_like, text_and_encoding
from orbat.model.ruleset import Ruleset
from orbat.rewrite.headers import with_book
from orbat.roster.lines import split_lines
from orbat.tools.solve.answers import Answer, Effort
from orbat.workspace.check_files import FileChecker, read_roster
from orbat.workspace.files import read_bytes

_STATUS = {"found": 0, "none": 1, "unknown": 2, "refused": 2}

write_flag = click.option("--write", is_flag=True, help="Rewrite the roster's file, and print no roster.")


@click.command("fix")
@click.argument("roster")
@rulebook_flag
@variants_flag
@points_flag
@seconds_flag
@write_flag
def fix(
    roster: str,
    rulebook: str | None,
    variants: tuple[str, ...],
    points: Exact | None,
    seconds: float,
    write: bool,
) -> None:
    """Print the legal roster nearest to this one: the fewest changed lines, then the fewest points moved.

    ROSTER is a file, or - for standard input. The changes are told on standard error. Ctrl-C stops the search
    with the best so far.

    The exit status is 0 if there is a legal roster, 1 if it is proved that there is none, and 2 if none was
    found or the roster cannot be read.

    \b
    Examples:
      orbat fix my-army.roster
      orbat fix my-army.txt -r nippon --points 2000 --write
    """
    require("solve", "orbat fix", "ortools")

    def solve(ruleset: Ruleset, text: str, effort: Effort) -> Answer:
        from orbat.tools.solve import fixing

        return fixing.fix(ruleset, text, points, effort)

    _work_on(roster, FileChecker(rulebook, variants, points), solve, seconds, write)


@click.command("fill")
@click.argument("roster")
@rulebook_flag
@variants_flag
@points_flag
@click.option(
    "--owned", metavar="FILE", help="Use only what this collection lists. It is typed like a roster."
)
@click.option(
    "--seed", metavar="N", type=click.IntRange(0), default=0, help="Another number gives another army."
)
@seconds_flag
@write_flag
def fill(
    roster: str,
    rulebook: str | None,
    variants: tuple[str, ...],
    points: Exact | None,
    owned: str | None,
    seed: int,
    seconds: float,
    write: bool,
) -> None:
    """Print this roster with the points that are left spent. From a header alone it builds a whole army.

    ROSTER is a file, or - for standard input. What is added is told on standard error. Ctrl-C stops the
    search with the best so far.

    The exit status is 0 if there is a legal roster, 1 if it is proved that there is none, and 2 if none was
    found or the roster cannot be read.

    \b
    Examples:
      orbat fill my-army.roster --write
      orbat fill my-army.roster --owned my-models.txt --seed 2
      echo "Points: 2000" | orbat fill - -r nippon
    """
    require("solve", "orbat fill", "ortools")
    try:
        collection = None if owned is None else read_roster(owned)
    except UnreadableError as error:
        refuse(f"{error.message} {error.hint}")

    def solve(ruleset: Ruleset, text: str, effort: Effort) -> Answer:
        from orbat.tools.solve import filling

        return filling.fill(ruleset, text, points, seed, collection, effort)

    _work_on(roster, FileChecker(rulebook, variants, points), solve, seconds, write)


def _work_on(
    name: str, desk: FileChecker, solve: Callable[[Ruleset, str, Effort], Answer], seconds: float, write: bool
) -> NoReturn:
    if write and name == "-":
        refuse("--write needs a file, not standard input.")
    checked = desk.check(name)
    if checked.error:
        stop_with(str(checked.error))
    if checked.outcome.engine is None:
        refuse(" ".join(each.message for each in checked.outcome.findings))
    data = _as_saved(name)
    text, encoding = checked.text, "utf-8"
    if data and not is_saved_roster(text):
        if format_of(data, name) is Format.TEXT and not is_json(text):
            # Read again, so that the answer keeps the file's line endings and encoding.
            text, encoding = text_and_encoding(data, name)
        elif write:
            refuse_output(name, "it is not plain text. Leave out --write, and save what is printed")
    if write:
        ensure_writable(name)
    ruleset = checked.outcome.engine.ruleset
    with watched(seconds) as effort:
        answer = solve(ruleset, text, effort)
    if answer.text not in (None, text):
        again = desk.check_text(name, answer.text or "").outcome
        answer = evolve(answer, text=with_book(answer.text or "", ruleset, again))
    if answer.text is not None and not write:
        _print("\ufeff" * (data or b"").startswith(codecs.BOM_UTF8) + answer.text)
    elif answer.text not in (None, text):
        if _as_saved(name) != data:
            refuse_output(name, "it was changed during the search")
        write_output(name, encoded_like(data or b"", encoding, answer.text or ""))
    _tell(answer)
    sys.exit(_STATUS[answer.status])


def _as_saved(name: str) -> bytes | None:
    """None for what can be read only once."""
    if name == "-" or not Path(name).is_file():
        return None
    try:
        return read_bytes(Path(name), name, limits.SAVED_ROSTER_BYTES)
    except UnreadableError as error:
        refuse(error.message)


def _print(text: str) -> None:
    if sys.stdout.isatty():
        Console().lines("\n".join(split_lines(text.removeprefix("\ufeff"))).removesuffix("\n"))
    else:
        sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def _tell(answer: Answer) -> None:
    console = Console(sys.stderr)
    for change in answer.changes:
        console.line(change)
    console.line((answer.summary, ("good", "bad", "doubt")[_STATUS[answer.status]]))
    for reason in answer.reasons:
        console.line("  ", reason)
