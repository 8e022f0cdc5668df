"""How long a search may take, what it shows meanwhile, and how Ctrl-C ends it."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from orbat.tools.solve.answers import Effort

_PATIENCE = 1.0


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
def watched(seconds: float) -> Iterator[Effort]:
    """The first Ctrl-C ends the search, and a second one the command."""
    news, stop, done = ["Searching"], threading.Event(), threading.Event()

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, interrupt)
    display = threading.Thread(target=_display, args=(news, seconds, done), daemon=True)
    display.start()
    try:
        yield Effort(seconds, stop, news.append)
    finally:
        done.set()
        display.join()
        signal.signal(signal.SIGINT, usual)


def _display(news: list[str], seconds: float, done: threading.Event) -> None:
    """Only on a terminal, and only once the search has proved long."""
    start = time.monotonic()
    if not sys.stderr.isatty() or done.wait(_PATIENCE):
        return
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
            spinner.update(text=Text(f"{news[-1]} ({taken:.0f} of {seconds:g} s; Ctrl-C stops here)"))
