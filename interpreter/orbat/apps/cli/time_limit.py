"""The solver's time limit, the spinner that shows while it searches, and how Ctrl-C ends the search."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from orbat.tools.solve.interface import SearchControl

_DELAY_SECONDS = 1.0


def _seconds(context: click.Context, flag: click.Parameter, seconds: float) -> float:
    if not seconds > 0:
        raise click.BadParameter("it must be more than 0.")
    return seconds


seconds_flag = click.option(
    "--seconds",
    metavar="N",
    type=float,
    default=10,
    callback=_seconds,
    help="Search for at most this long. The default is 10.",
)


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
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("line")
    with Live(
        spinner, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    ):
        while not done.wait(0.1):
            taken = min(time.monotonic() - start, seconds)
            spinner.update(text=Text(f"{messages[-1]} ({taken:.0f} of {seconds:g} s; Ctrl-C stops here)"))
