"""Reads a text file, or says in a user's words why it cannot."""

from pathlib import Path
from typing import IO

from ftfy import guess_bytes

from orbat.base.text import LINE_BREAK


class UnreadableError(Exception):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def read_file(path: Path, name: str, max_bytes: int) -> str:
    """`name` is what to call the file in a message."""
    return decoded(read_bytes(path, name, max_bytes), name)


def read_bytes(path: Path, name: str, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return bounded(stream, name, max_bytes)
    except FileNotFoundError:
        raise UnreadableError(f"There is no file called {name}.") from None
    except IsADirectoryError:
        raise UnreadableError(f"{name} is a folder, not a file.") from None
    except (OSError, ValueError) as error:
        raise UnreadableError(f"{name} cannot be read: {getattr(error, 'strerror', error)}.") from None


def read_stream(stream: IO[bytes], name: str, max_bytes: int) -> str:
    return decoded(bounded(stream, name, max_bytes), name)


def bounded(stream: IO[bytes], name: str, max_bytes: int) -> bytes:
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise too_large(name, max_bytes)
    return data


def too_large(name: str, max_bytes: int) -> UnreadableError:
    return UnreadableError(f"{name} is larger than the limit of {max_bytes // 1_000_000} MB.")


def unknown_format(name: str) -> UnreadableError:
    return UnreadableError(
        f"{name} has a password, or is in a format that Orbat does not read.",
        "Save it as .docx, .xlsx, .pdf or plain text, with no password.",
    )


def decoded(data: bytes, name: str) -> str:
    return LINE_BREAK.sub("\n", text_and_encoding(data, name)[0])


def text_and_encoding(data: bytes, name: str) -> tuple[str, str]:
    """Reads UTF-8, UTF-16 with its byte-order mark, or Windows-1252. Line endings stay as they are."""
    not_text = UnreadableError(
        f"{name} is not plain text, so it cannot be read.",
        "Open it, choose Save As, and pick plain text (.txt) with the encoding UTF-8.",
    )
    try:
        text, encoding = guess_bytes(data)
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text.removeprefix("\ufeff"), encoding


def encoded_like(original: bytes, encoding: str, text: str) -> bytes:
    """With the original's encoding and byte-order mark, or in UTF-8 if that encoding lacks a letter."""
    for marked in ("utf-8", "utf-16-le", "utf-16-be"):
        if original.startswith("\ufeff".encode(marked)):
            return f"\ufeff{text}".encode(marked)
    try:
        return text.encode(encoding)
    except UnicodeError:
        return text.encode("utf-8-sig")
