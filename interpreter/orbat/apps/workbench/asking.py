"""A request's fields, each checked as it is taken, and the refusal that a bad one gets."""

import base64
import json
from threading import Event
from typing import Any, TypeVar

from orbat.base import limits
from orbat.check.outcome import Outcome
from orbat.formats.text import decoded

T = TypeVar("T")

Json = dict[str, Any]

# The largest file that Orbat reads, in base64, with room to spare for the other fields.
BODY_BYTES = 30_000_000
STOPPED = "The workbench was stopped before it had the answer."

_SORTS = {str: "a text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class Refusal(Exception):
    """The text is the whole message, and `status` is HTTP's."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def too_large(what: str, max_bytes: int) -> Refusal:
    return Refusal(f"{what} is larger than the limit of {max_bytes // 1_000_000} MB.", 413)


def refusal_for(outcome: Outcome) -> Refusal:
    errors = (finding.message for finding in outcome.findings if finding.severity == "error")
    return Refusal("\n".join(dict.fromkeys(errors)), 422)


def clean(text: str, what: str, max_bytes: int) -> str:
    """The text as it would read from a file."""
    data = text.encode(errors="replace")
    if len(data) > max_bytes:
        raise too_large(what, max_bytes)
    return decoded(data, what)


class Request:
    """A field that is null counts as left out."""

    def __init__(self, fields: Json, abandoned: Event | None = None) -> None:
        self.fields = fields
        self.abandoned = abandoned or Event()

    @staticmethod
    def parse(body: bytes, abandoned: Event | None) -> "Request":
        try:
            fields = json.loads(body or b"{}")
        except (ValueError, RecursionError):
            raise Refusal("The request is not JSON.") from None
        if not isinstance(fields, dict):
            raise Refusal("The request must be a JSON object.")
        return Request(fields, abandoned)

    def ensure_wanted(self) -> None:
        if self.abandoned.is_set():
            raise Refusal("The caller has gone.")

    def maybe(self, key: str, sort: type[T]) -> T | None:
        value = self.fields.get(key)
        if value is not None and type(value) is not sort:
            raise Refusal(f"`{key}` must be {_SORTS[sort]}.")
        return value

    def need(self, key: str, sort: type[T]) -> T:
        if (value := self.maybe(key, sort)) is None:
            raise Refusal(f"The request needs `{key}`.")
        return value

    def several(self, key: str, sort: type[T], maximum: int = limits.NESTING) -> list[T]:
        values = self.maybe(key, list) or []
        if len(values) > maximum or any(type(each) is not sort for each in values):
            raise Refusal(f"`{key}` must be a list of at most {maximum}, each {_SORTS[sort]}.")
        return values

    def data(self, key: str) -> bytes:
        try:
            return base64.b64decode(self.need(key, str), validate=True)
        except ValueError:
            raise Refusal(f"`{key}` must be base64.") from None
