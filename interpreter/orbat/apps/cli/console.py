"""Writes to a terminal or a pipe. Control characters in users' text never reach it."""

import codecs
import errno
import io
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn, TextIO

import click

from orbat.base.optional_packages import Extra, how_to_install, is_installed
from orbat.base.text import printable

_ASCII_FALLBACKS = {
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "×": "x",
    "→": "->",
    "█": "#",
    "░": ".",
    "│": "|",
    "…": "...",
    "·": "-",
    "’": "'",
}
# Latin letters, and the dashes, quotes, bullets and signs that lists and findings have.
_ONE_CELL_EACH = re.compile("[\x00-\x7f\xa1-\xac\xae-\u024f\u2010-\u2027≠≤≥]*")
_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow"}
_WIDEST_PROSE = 110
# Windows reports a closed pipe as an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)


def prepare_streams() -> None:
    """A console that cannot show `≤` gets `<=`, and any other character that it lacks becomes `?`."""
    codecs.register_error("orbat", _ascii_fallback)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Python leaves a stream that the caller closed as None.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="orbat")


def abandon(stream: TextIO, error: OSError) -> bool:
    """Stops writing to a failed stream. Unless it is only a closed pipe, reports why and returns True."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if error.errno in _CLOSED_PIPE:
        return False
    what = error.filename or "the answer cannot be written"
    Console(sys.stderr).line(("error", "bad"), f": {what}: {error.strerror or error}.")
    return True


@contextmanager
def printing(stream: TextIO) -> Iterator["Console"]:
    """If the pipe is closed, as by `head`, the command goes on, so that its files and status are right."""
    try:
        yield Console(stream)
        stream.flush()
    except OSError as error:
        if abandon(stream, error):
            sys.exit(2)


def warn(message: str) -> None:
    Console(sys.stderr).line(("warning", "doubt"), f": {message}")


def require_extra(extra: Extra, purpose: str) -> None:
    if not is_installed(extra):
        refuse(how_to_install(extra, purpose))


def refuse(message: str) -> NoReturn:
    """Ends the command with one line of error."""
    Console(sys.stderr).line(("error", "bad"), f": {message}")
    sys.exit(2)


def stop_with(text: str) -> NoReturn:
    """Ends the command with text that is already formatted, such as a rulebook's errors."""
    Console(sys.stderr).lines(text)
    sys.exit(2)


def _ascii_fallback(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_ASCII_FALLBACKS.get(character, "?") for character in lacking), error.end


class Console:
    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stdout
        self._coloured = (
            self._stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    def line(self, *parts: str | tuple[str, str]) -> None:
        """Each part is text, or text and a style: `good`, `bad`, `doubt`, `bold` or `dim`."""
        text = "".join(printable(part) if isinstance(part, str) else self._styled(*part) for part in parts)
        if self._coloured:
            click.echo(text.rstrip(), self._stream, color=True)
        else:
            self._stream.write(text.rstrip() + "\n")

    def lines(self, text: str) -> None:
        for line in text.split("\n"):
            self.line(line)

    def paragraph(self, text: str, cells: int, first: str = "", rest: str = "", style: str = "") -> None:
        for line in wrapped(text, cells, first, rest):
            self.line((line, style))

    def labelled(self, label: str, style: str, text: str, cells: int) -> None:
        """A paragraph such as `note: ...`, in which only the label has the style."""
        first, *rest = wrapped(f"{label}: {text}", cells, rest="  ")
        self.line((label, style), first.removeprefix(label))
        for line in rest:
            self.line(line)

    def _styled(self, text: str, style: str) -> str:
        if not self._coloured or not style:
            return printable(text)
        return click.style(
            printable(text), fg=_COLOURS.get(style), bold=style == "bold" or None, dim=style == "dim" or None
        )


def screen_width() -> int:
    """How many cells a line of prose may take."""
    # Imported here, because a check does not need it.
    import shutil

    return min(_WIDEST_PROSE, shutil.get_terminal_size().columns - 1)


def width(text: str) -> int:
    """How many cells the text takes on a terminal, where 侍 takes two."""
    if _ONE_CELL_EACH.fullmatch(text):
        return len(text)
    # Importing wcwidth takes longer than checking a roster, and most text does not need it.
    import wcwidth

    return max(0, wcwidth.wcswidth(printable(text)))


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def wrapped(text: str, cells: int, first: str = "", rest: str = "") -> list[str]:
    """Breaks the text at spaces. `first` is put before the first line, and `rest` before others."""
    text = printable(" ".join(text.split()))
    wrap: Callable[..., list[str]] = textwrap.wrap
    if not _ONE_CELL_EACH.fullmatch(text):
        import wcwidth

        wrap = partial(wcwidth.wrap, line_break="ascii")
    wrap = partial(wrap, break_long_words=False, break_on_hyphens=False)
    return wrap(text, cells, initial_indent=first, subsequent_indent=rest) or [first]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
