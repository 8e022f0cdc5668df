"""`orbat fix` and `orbat fill`. The solver is imported where it is used, because it is an optional extra."""

import codecs
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import click
from attrs import evolve

from orbat.apps.cli.console import Console, refuse, require_extra
from orbat.apps.cli.flags import checker_flags
from orbat.apps.cli.output_files import ensure_writable, refuse_output, write_output
from orbat.base import limits
from orbat.formats.detect import Format, format_of, is_json, is_saved_roster
from orbat.formats.text import encoded_like, text_and_encoding
from orbat.model.ruleset import Ruleset
from orbat.rewrite.headers import with_book
from orbat.roster.lines import split_lines
from orbat.tools.solve.interface import Answer, SearchControl
from orbat.workspace.check_files import FileChecker, read_roster
from orbat.workspace.files import read_bytes

_Solver = Callable[[Ruleset, str, SearchControl], Answer]

_STATUS = {"found": 0, "none": 1, "unknown": 2, "refused": 2}
_DELAY_SECONDS = 1.0


def _seconds(context: click.Context, flag: click.Parameter, seconds: float) -> float:
    if not seconds > 0:
        raise click.BadParameter("it must be more than 0.")
    return seconds


_seconds_flag = click.option(
    "--seconds",
    metavar="N",
    type=float,
    default=10,
    callback=_seconds,
    help="Search for at most this long. The default is 10.",
)
_write_flag = click.option("--write", is_flag=True, help="Rewrite the roster's file, and print no roster.")


@click.command("fix")
@click.argument("roster")
@checker_flags
@_seconds_flag
@_write_flag
def fix(roster: str, checker: FileChecker, seconds: float, write: bool) -> None:
    """Print the legal roster nearest to this one: the fewest changed lines, then the fewest points moved.

    ROSTER is a file, or - for standard input. The changes are listed on standard error. Ctrl-C stops the
    search with the best so far.

    The exit status is 0 if there is a legal roster, 1 if it is proved that there is none, and 2 if none was
    found or the roster cannot be read.

    \b
    Examples:
      orbat fix my-army.roster
      orbat fix my-army.txt -r nippon --points 2000 --write
    """
    require_extra("solve", "orbat fix")

    def solve(ruleset: Ruleset, text: str, control: SearchControl) -> Answer:
        from orbat.tools.solve.fix import fix as fix_roster

        return fix_roster(ruleset, text, checker.points, control)

    _solve_roster(roster, checker, solve, seconds, write)


@click.command("fill")
@click.argument("roster")
@checker_flags
@click.option(
    "--owned", metavar="FILE", help="Use only what this collection lists. It is typed like a roster."
)
@click.option(
    "--seed", metavar="N", type=click.IntRange(0), default=0, help="Another number gives another army."
)
@_seconds_flag
@_write_flag
def fill(
    roster: str, checker: FileChecker, owned: str | None, seed: int, seconds: float, write: bool
) -> None:
    """Spend the points that a roster has left, and print it. From a header alone, build a whole army.

    ROSTER is a file, or - for standard input. What is added is listed on standard error. Ctrl-C stops the
    search with the best so far.

    The exit status is 0 if there is a legal roster, 1 if it is proved that there is none, and 2 if none was
    found or the roster cannot be read.

    \b
    Examples:
      orbat fill my-army.roster --write
      orbat fill my-army.roster --owned my-models.txt --seed 2
      echo "Points: 2000" | orbat fill - -r nippon
    """
    require_extra("solve", "orbat fill")
    collection = None if owned is None else read_roster(owned)

    def solve(ruleset: Ruleset, text: str, control: SearchControl) -> Answer:
        from orbat.tools.solve.fill import fill as fill_roster

        return fill_roster(ruleset, text, checker.points, seed, collection, control)

    _solve_roster(roster, checker, solve, seconds, write)


def _solve_roster(name: str, checker: FileChecker, solve: _Solver, seconds: float, write: bool) -> NoReturn:
    if write and name == "-":
        refuse("--write needs a file, not standard input.")
    checked = checker.check(name)
    if checked.error:
        raise checked.error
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
    return read_bytes(Path(name), name, limits.SAVED_ROSTER_BYTES)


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


@contextmanager
def watched(seconds: float) -> Iterator[SearchControl]:
    """The first Ctrl-C ends the search, and a second one the command."""
    messages, stop, done = ["Searching"], threading.Event(), threading.Event()

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, old_handler)

    old_handler = signal.signal(signal.SIGINT, interrupt)
    display = threading.Thread(target=_show_spinner, args=(messages, seconds, done), daemon=True)
    display.start()
    try:
        yield SearchControl(seconds, stop, messages.append)
    finally:
        done.set()
        display.join()
        signal.signal(signal.SIGINT, old_handler)


def _show_spinner(messages: list[str], seconds: float, done: threading.Event) -> None:
    """Shows the latest message, but only on a terminal, and only if the search takes a while."""
    start = time.monotonic()
    if not sys.stderr.isatty() or done.wait(_DELAY_SECONDS):
        return
    # Imported here, because rich is slow to import.
    from rich.console import Console as RichConsole
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner, console = Spinner("line"), RichConsole(stderr=True)
    with Live(spinner, console=console, transient=True, redirect_stdout=False, redirect_stderr=False):
        while not done.wait(0.1):
            taken = min(time.monotonic() - start, seconds)
            spinner.update(text=Text(f"{messages[-1]} ({taken:.0f} of {seconds:g} s; Ctrl-C stops here)"))
