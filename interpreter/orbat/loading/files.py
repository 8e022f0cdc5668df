"""Reads a text file, or says in a user's words why it cannot."""

import re
from pathlib import Path
from typing import BinaryIO

import webencodings


class Unreadable(Exception):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def read_file(path: Path, name: str, most_bytes: int) -> str:
    """`name` is what to call the file in a message."""
    try:
        with path.open("rb") as stream:
            return read_stream(stream, name, most_bytes)
    except FileNotFoundError:
        raise Unreadable(f"There is no file called {name}.") from None
    except IsADirectoryError:
        raise Unreadable(f"{name} is a folder, not a file.") from None
    except (OSError, ValueError) as error:
        raise Unreadable(f"{name} cannot be read: {getattr(error, 'strerror', error)}.") from None


def read_stream(stream: BinaryIO, name: str, most_bytes: int) -> str:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise Unreadable(f"{name} is larger than the limit of {most_bytes // 1_000_000} MB.")
    not_text = Unreadable(
        f"{name} is not plain text in UTF-8, so it cannot be read.",
        "Open it, choose Save As, and pick plain text (.txt) with the encoding UTF-8.",
    )
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text)
