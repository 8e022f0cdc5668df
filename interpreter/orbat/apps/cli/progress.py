"""A progress bar that appears only on a terminal, and only if a run takes a while."""

import sys
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from orbat.base.progress import Progress, Step, steps

if TYPE_CHECKING:
    import rich.progress

_DELAY_SECONDS = 0.5


def with_progress(names: Sequence[str], wanted: bool, title: str = "Checking") -> Generator[str, None, None]:
    """Yields the names. Close the generator when done, so that the bar also goes away after Ctrl-C."""
    with progress_bar(wanted) as progress:
        yield from steps(names, title, progress)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    wanted, start = wanted and sys.stderr.isatty(), time.monotonic()
    bar: rich.progress.Progress | None = None

    def show(step: Step) -> None:
        nonlocal bar
        if not wanted or time.monotonic() - start < _DELAY_SECONDS:
            return
        bar = bar or _new_bar()
        if [task.description for task in bar.tasks] != [step.title]:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(step.title, total=step.total, completed=step.done, amount=_amount(step))
        bar.update(bar.task_ids[0], completed=step.done, amount=_amount(step))

    try:
        yield show
    finally:
        if bar:
            bar.stop()


def _amount(step: Step) -> str:
    if step.in_bytes:
        return f"{step.done / 1_000_000:.1f} MB"
    return f"{step.done}/{step.total}" if step.total else ""


def _new_bar() -> "rich.progress.Progress":
    # Imported here, because rich is slow to import.
    import rich.console
    import rich.progress

    bar = rich.progress.Progress(
        "{task.description}",
        rich.progress.BarColumn(),
        "{task.fields[amount]}",
        rich.progress.TimeRemainingColumn(),
        console=rich.console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.start()
    return bar
