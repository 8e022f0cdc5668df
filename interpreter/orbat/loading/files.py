"""Reads a text file, or says in a user's words why it cannot."""

from pathlib import Path
from typing import IO

import webencodings

from orbat.common.words import LINE_BREAK


class Unreadable(Exception):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def read_file(path: Path, name: str, most_bytes: int) -> str:
    """`name` is what to call the file in a message."""
    return decoded(read_bytes(path, name, most_bytes), name)


def read_bytes(path: Path, name: str, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return bounded(stream, name, most_bytes)
    except FileNotFoundError:
        raise Unreadable(f"There is no file called {name}.") from None
    except IsADirectoryError:
        raise Unreadable(f"{name} is a folder, not a file.") from None
    except (OSError, ValueError) as error:
        raise Unreadable(f"{name} cannot be read: {getattr(error, 'strerror', error)}.") from None


def read_stream(stream: IO[bytes], name: str, most_bytes: int) -> str:
    return decoded(bounded(stream, name, most_bytes), name)


def bounded(stream: IO[bytes], name: str, most_bytes: int) -> bytes:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise Unreadable(f"{name} is larger than the limit of {most_bytes // 1_000_000} MB.")
    return data


def decoded(data: bytes, name: str) -> str:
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
    return LINE_BREAK.sub("\n", text)
