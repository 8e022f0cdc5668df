"""The request that each route takes, and the checks that turn JSON into one or refuse it.

The page's TypeScript types are generated from these classes by interpreter/page/generate_types.py.
"""

import base64
import json
from collections.abc import Callable
from threading import Event
from typing import Any, Literal, TypeVar, get_args, get_origin

from attrs import define, field, has
from cattrs import ClassValidationError, Converter

from orbat.base import limits
from orbat.base.text import joined
from orbat.formats.roster_text import max_bytes
from orbat.formats.text import decoded

T = TypeVar("T")

_MAX_FILES = 10_000


class RequestError(Exception):
    """The request is answered with this message and HTTP status."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


@define
class SentFile:
    """Either the `path` of a file in the folder, or the `name` and base64 `data` of an uploaded one."""

    path: str | None = None
    name: str | None = None
    data: str | None = None


@define
class RosterEdit:
    """One click. `header` needs a `value`, and `count` a `count`. `at` is the path to the clicked row."""

    do: Literal["header", "take", "drop", "count", "copy", "remove"]
    name: str
    at: list[int] = field(factory=list)
    value: str | None = None
    count: int | None = None


@define(kw_only=True, slots=False)
class ApiRequest:
    """`drafts` are unsaved rulebook texts by path. Only a workbench in `expected_folder` may answer."""

    drafts: dict[str, str] = field(factory=dict)
    expected_folder: str | None = None
    cancelled: Event = field(init=False, factory=Event)

    def raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise RequestError("The caller has gone.")


@define(kw_only=True)
class ReadRequest(SentFile, ApiRequest):
    pass


@define(kw_only=True)
class SaveRequest(ApiRequest):
    path: str
    text: str
    version: str | None = None


@define(kw_only=True)
class NewRequest(ApiRequest):
    path: str


@define(kw_only=True)
class RosterRequest(ApiRequest):
    """The header's rulebooks are looked for in the folder of `path`."""

    text: str
    path: str | None = None


@define(kw_only=True, slots=False)
class TermsRequest(ApiRequest):
    """Each of these overrides the roster's header."""

    rulebook: str | None = None
    variants: list[str] | None = None
    points: str | float | None = None


@define(kw_only=True)
class CheckRequest(RosterRequest, TermsRequest):
    explain: bool = False


@define(kw_only=True)
class PrintRequest(RosterRequest, TermsRequest):
    format: Literal["html", "txt", "md"] = "html"


@define(kw_only=True)
class SolveRequest(RosterRequest, TermsRequest):
    seed: int = 0


@define(kw_only=True)
class BuildRequest(RosterRequest):
    """`focus` is the path to the row that is open. Without one, it is where a new unit would go."""

    edits: list[RosterEdit] = field(factory=list)
    focus: list[int] | None = None
    # Working out the menus takes a large book longer than the check, and the Rules tab does not show them.
    with_army: bool = True


@define(kw_only=True)
class LintRequest(ApiRequest):
    """`file` is the rulebook to lint. `text` and `path` are those of a roster, if there is one."""

    file: str
    text: str = ""
    path: str | None = None
    compare: bool = True


@define(kw_only=True)
class EventRequest(TermsRequest):
    rosters: list[SentFile] = field(factory=list)


def parse_request(body: bytes, request_type: type[T]) -> T:
    """A field that is null counts as left out, and an unknown field is ignored."""
    try:
        fields = json.loads(body or b"{}", object_hook=_without_nulls)
    except (ValueError, RecursionError):
        raise RequestError("The request is not JSON.") from None
    if not isinstance(fields, dict):
        raise RequestError("The request must be a JSON object.")
    try:
        return _converter.structure(fields, request_type)
    except ClassValidationError as error:
        raise _first_bad_field(error) from None


def required(value: T | None, name: str) -> T:
    """For a field that is needed only together with certain others."""
    if value is None:
        raise _missing(name)
    return value


def uploaded_bytes(file: SentFile) -> bytes:
    try:
        return base64.b64decode(required(file.data, "data"), validate=True)
    except ValueError:
        raise RequestError("`data` must be base64.") from None


def roster_in(request: RosterRequest | LintRequest) -> str:
    return checked_text(request.text, "This roster", max_bytes(request.text))


def too_large(what: str, max_bytes: int) -> RequestError:
    return RequestError(f"{what} is larger than the limit of {max_bytes // 1_000_000} MB.", 413)


def checked_text(text: str, what: str, max_bytes: int) -> str:
    """Returns the text as it would be read from a file, or refuses it if it is too large."""
    data = text.encode(errors="replace")
    if len(data) > max_bytes:
        raise too_large(what, max_bytes)
    return decoded(data, what)


def _missing(name: str) -> RequestError:
    return RequestError(f"The request needs `{name}`.")


def _without_nulls(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _first_bad_field(error: ClassValidationError) -> RequestError:
    by_field, _ = error.group_exceptions()
    cause, note = by_field[0]
    if isinstance(cause, ClassValidationError):
        return _first_bad_field(cause)
    if isinstance(cause, KeyError):
        return _missing(note.name)
    return RequestError(f"`{note.name}` must be {cause}.")


# Left to itself, cattrs would turn 5 into "5" and "ab" into ["a", "b"]. These hooks refuse a wrong type
# instead, with a TypeError that says what was expected.
_converter = Converter()
_TYPE_NAMES = {str: "a text", int: "a whole number", bool: "true or false", dict: "an object"}


def _is_generic(origin: object) -> Callable[[Any], bool]:
    return lambda hint: get_origin(hint) is origin


def _structure_scalar(value: object, expected: type) -> object:
    if type(value) is not expected:
        raise TypeError(_TYPE_NAMES[expected])
    return value


def _structure_literal(value: object, literal: Any) -> object:
    if value not in get_args(literal):
        raise TypeError(joined(get_args(literal), "or"))
    return value


def _structure_list(values: object, list_type: Any) -> list[object]:
    (item_type,) = get_args(list_type)
    json_type = dict if has(item_type) else item_type
    maximum = _MAX_FILES if item_type is SentFile else limits.NESTING
    if type(values) is not list or len(values) > maximum or set(map(type, values)) - {json_type}:
        raise TypeError(f"a list of at most {maximum}, each {_TYPE_NAMES[json_type]}")
    return [_converter.structure(each, item_type) for each in values]


def _structure_texts(texts: object, _: object) -> object:
    if type(texts) is not dict or any(type(each) is not str for each in texts.values()):
        raise TypeError("an object whose values are texts")
    return texts


for _scalar in (str, int, bool):
    _converter.register_structure_hook(_scalar, _structure_scalar)
_converter.register_structure_hook_func(_is_generic(Literal), _structure_literal)
_converter.register_structure_hook_func(_is_generic(list), _structure_list)
_converter.register_structure_hook_func(_is_generic(dict), _structure_texts)
# `points` is checked where it is read as a number.
_converter.register_structure_hook(str | float | None, lambda value, _: value)
