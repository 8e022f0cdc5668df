"""Decodes and encodes plain text, and says why a file cannot be read. `name` is what a message calls it."""

import unicodedata
from contextlib import suppress

from orbat.base.text import LINE_BREAK, printable


class UnreadableError(Exception):
    """A file cannot be read. `message` tells the user why, and `hint` what to do about it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    @property
    def full_message(self) -> str:
        return f"{self.message} {self.hint}".rstrip()


def too_large(name: str, max_bytes: int) -> UnreadableError:
    return UnreadableError(f"{name} is larger than the limit of {max_bytes // 1_000_000} MB.")


def unknown_format(name: str) -> UnreadableError:
    hint = "Save it as .docx, .xlsx, .pdf or plain text, with no password."
    return UnreadableError(f"{name} has a password, or is in a format that Orbat does not read.", hint)


def struck_out(name: str, text: str) -> UnreadableError:
    words = printable(" ".join(text.split())[:60])
    hint = "Delete it, or make it ordinary text."
    return UnreadableError(f'{name} has text that is struck out or hidden: "{words}".', hint)


def not_read(name: str, what: str) -> UnreadableError:
    hint = "Copy the list into a text file."
    return UnreadableError(f"{name} has {what}, which Orbat does not read.", hint)


def too_complex(name: str) -> UnreadableError:
    return UnreadableError(f"{name} is past the limit on formatting.", "Copy the list into a text file.")


def damaged(name: str) -> UnreadableError:
    return UnreadableError(f"{name} is cut short or damaged.", "Save or download it again.")


def decoded(data: bytes, name: str) -> str:
    """The file's text, with every line ending turned into a newline."""
    text = text_and_encoding(data, name)[0]
    # Looking for each sign is twenty times as quick as the pattern, and an imported game has megabytes.
    return LINE_BREAK.sub("\n", text) if any(sign in text for sign in "\r\x85\u2028\u2029") else text


def text_and_encoding(data: bytes, name: str) -> tuple[str, str]:
    """Reads UTF-8, UTF-16 with its byte-order mark, or Windows-1252. Line endings stay as they are."""
    with suppress(UnicodeError):
        text, encoding = _decode(data)
        if "\0" not in text:
            return text.removeprefix("\ufeff"), encoding
    hint = "Open it, choose Save As, and pick plain text (.txt) with the encoding UTF-8."
    raise UnreadableError(f"{name} is not plain text, so it cannot be read.", hint)


def _decode(data: bytes) -> tuple[str, str]:
    try:
        return data.decode("utf-8"), "utf-8"
    except UnicodeDecodeError:
        # Importing ftfy takes longer than checking a roster, and valid UTF-8 needs no guessing.
        from ftfy import guess_bytes

        return guess_bytes(data)


def encoded_like(original: bytes, encoding: str, text: str) -> bytes:
    """Encodes new text as the original was encoded, or in UTF-8 if that encoding lacks a letter."""
    for marked in ("utf-8", "utf-16-le", "utf-16-be"):
        if original.startswith("\ufeff".encode(marked)):
            return f"\ufeff{text}".encode(marked)
    try:
        return text.encode(encoding)
    except UnicodeError:
        return text.encode("utf-8-sig")


def tidy(text: str) -> str:
    """Puts text on one line, with single spaces, composed accents and no control characters."""
    return unicodedata.normalize("NFC", printable(" ".join(text.split())))
