"""What `orbat fix` and `orbat fill` share: reading the roster, and printing or saving the new one."""

import codecs
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import click
from attrs import evolve

from orbat.apps.cli.console import Console, refuse, stop_with
from orbat.apps.cli.output_files import ensure_writable, refuse_output, write_output
from orbat.apps.cli.time_limit import watched
from orbat.base import limits
from orbat.formats.detect import Format, format_of, is_json, is_saved_roster
from orbat.formats.text import UnreadableError, encoded_like, text_and_encoding
from orbat.model.ruleset import Ruleset
from orbat.rewrite.headers import with_book
from orbat.roster.lines import split_lines
from orbat.tools.solve.interface import Answer, SearchControl
from orbat.workspace.check_files import FileChecker
from orbat.workspace.files import read_bytes

_STATUS = {"found": 0, "none": 1, "unknown": 2, "refused": 2}

write_flag = click.option("--write", is_flag=True, help="Rewrite the roster's file, and print no roster.")


def solve_roster(
    name: str,
    checker: FileChecker,
    solve: Callable[[Ruleset, str, SearchControl], Answer],
    seconds: float,
    write: bool,
) -> NoReturn:
    if write and name == "-":
        refuse("--write needs a file, not standard input.")
    checked = checker.check(name)
    if checked.error:
        stop_with(str(checked.error))
    if checked.outcome.engine is None:
        refuse(" ".join(each.message for each in checked.outcome.findings))
    data = _bytes_on_disk(name)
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
    with watched(seconds) as control:
        answer = solve(ruleset, text, control)
    if answer.text not in (None, text):
        again = checker.check_text(name, answer.text or "").outcome
        answer = evolve(answer, text=with_book(answer.text or "", ruleset, again))
    if answer.text is not None and not write:
        mark = "\ufeff" if data and data.startswith(codecs.BOM_UTF8) else ""
        _print(mark + answer.text)
    elif answer.text not in (None, text):
        if _bytes_on_disk(name) != data:
            refuse_output(name, "it was changed during the search")
        write_output(name, encoded_like(data or b"", encoding, answer.text or ""))
    _print_summary(answer)
    sys.exit(_STATUS[answer.status])


def _bytes_on_disk(name: str) -> bytes | None:
    """The file's content, or None for standard input or a pipe, which can be read only once."""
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


def _print_summary(answer: Answer) -> None:
    console = Console(sys.stderr)
    for change in answer.changes:
        console.line(change)
    console.line((answer.summary, ("good", "bad", "doubt")[_STATUS[answer.status]]))
    for reason in answer.reasons:
        console.line("  ", reason)
