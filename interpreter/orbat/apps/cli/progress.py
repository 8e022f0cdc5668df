"""A progress bar that appears only on a terminal, and only if a run takes a while."""

import sys
import time
from collections.abc import Generator, Sequence

_DELAY_SECONDS = 0.5


def with_progress(names: Sequence[str], wanted: bool, title: str = "Checking") -> Generator[str, None, None]:
    """Yields the names. Close the generator when done, so that the bar also goes away after Ctrl-C."""
    wanted, start = wanted and sys.stderr.isatty(), time.monotonic()
    for place, name in enumerate(names):
        if wanted and time.monotonic() - start > _DELAY_SECONDS:
            yield from _with_bar(names, place, title)
            return
        yield name


def _with_bar(names: Sequence[str], done: int, title: str) -> Generator[str, None, None]:
    # Imported here, because rich is slow to import.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    ) as progress:
        task = progress.add_task("", total=len(names), completed=done)
        for name in names[done:]:
            yield name
            progress.advance(task)
