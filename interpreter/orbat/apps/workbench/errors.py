"""The error that refuses a request, and the size check that every text passes through."""

from typing import Any

from orbat.formats.text import decoded

Json = dict[str, Any]


class RequestError(Exception):
    """The request is answered with this message and HTTP status."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def too_large(what: str, max_bytes: int) -> RequestError:
    return RequestError(f"{what} is larger than the limit of {max_bytes // 1_000_000} MB.", 413)


def checked_text(text: str, what: str, max_bytes: int) -> str:
    """Returns the text as it would be read from a file, or refuses it if it is too large."""
    data = text.encode(errors="replace")
    if len(data) > max_bytes:
        raise too_large(what, max_bytes)
    return decoded(data, what)
