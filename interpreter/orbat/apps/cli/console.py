"""Writes to a terminal or a pipe. Users' text stays text, and colour is only for a terminal that wants it."""

import codecs
import errno
import io
import os
import sys
from typing import NoReturn, TextIO

import click

from orbat.base.text import printable

_STAND_INS = {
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
_STYLES = {"good": "green", "bad": "red", "doubt": "yellow"}
# Windows reports a closed pipe as an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)


def prepare_streams() -> None:
    """A console that cannot show `≤` gets `<=`, and any other character that it lacks becomes `?`."""
    codecs.register_error("orbat", _stand_in)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Python leaves a stream that the caller closed as None.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="orbat")


def abandon(stream: TextIO, error: OSError) -> bool:
    """Stops writing to a stream. Unless its reader merely went away, it says why, and gives True."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if error.errno in _CLOSED_PIPE:
        return False
    what = error.filename or "the answer cannot be written"
    Console(sys.stderr).line(("error", "bad"), f": {what}: {error.strerror or error}.")
    return True


def refuse(message: str) -> NoReturn:
    """Ends the command with one line of error."""
    Console(sys.stderr).line(("error", "bad"), f": {message}")
    sys.exit(2)


def stop_with(text: str) -> NoReturn:
    """Ends the command with text that is laid out already, as a rulebook's mistakes are."""
    Console(sys.stderr).lines(text)
    sys.exit(2)


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(
        _STAND_INS.get(character, "?") for character in error.object[error.start : error.end]
    ), error.end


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

    def _styled(self, text: str, style: str) -> str:
        if not self._coloured or not style:
            return printable(text)
        return click.style(
            printable(text), fg=_STYLES.get(style), bold=style == "bold" or None, dim=style == "dim" or None
        )
