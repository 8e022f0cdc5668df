"""Reads and sets one line of a roster's header. It needs no rulebook, since the header is what names one."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

from orbat.base.text import HEADER_KEYS, fold
from orbat.check.outcome import Outcome
from orbat.engine.roster_items import HeaderLine
from orbat.model.ruleset import Ruleset
from orbat.roster.header import header_line
from orbat.roster.lines import strip_markup
from orbat.roster.matching import is_imported

# What the reader would take for a comment, a tag or bold marks.
_MARKS = re.compile(r"[\\#*_`\]>]")


def header_value(text: str, key: str) -> str:
    return next((line.value for line in _lines(text.split("\n"), [fold(key)])), "")


def header_text(key: str, value: str) -> str:
    return f"{key}: {_escaped(key, value)}"


def with_header(text: str, key: str, value: str, above: int | None = None) -> str:
    """The text with this header line set. An empty value takes the line out.

    `above` is the line of the first unit, if that is known. No line from there on is changed.
    """
    lines = text.split("\n")
    value, head = _escaped(key, value), lines[: above - 1 if above else None]
    if old := next(_lines(head, [fold(key)]), None):
        comment = strip_markup(lines[old.line - 1], 0).comment
        parts = list(filter(None, (value and f"{old.key}: {value}", comment)))
        lines[old.line - 1 : old.line] = ["  ".join(parts)] if parts else []
    elif value:
        # A `Points:` line far down is a stray total, and nothing belongs beside it.
        top = head[: next((at for at, line in enumerate(lines) if at and not line.strip()), len(lines))]
        earlier = HEADER_KEYS[: HEADER_KEYS.index(fold(key))] if fold(key) in HEADER_KEYS else HEADER_KEYS
        at = max((line.line for line in _lines(top, earlier)), default=0)
        gap = [""] if lines[0].strip() and not any(_lines(top, HEADER_KEYS)) else []
        lines[at:at] = [f"{' '.join(key.split())}: {value}", *gap]
    return "\n".join(lines)


def book_file(ruleset: Ruleset) -> str:
    """What a header calls the main book of an imported game. An installed game's is `GAME/BOOK`."""
    source = ruleset.main.symbol.span.source
    book = Path(source.place).stem
    return f"{source.game}/{book}" if source.game else book


def with_book(text: str, ruleset: Ruleset, found: Outcome) -> str:
    """Adds a `Rulebook:` line if the changed units no longer show which imported book is meant.

    `found` is the outcome of checking the text as it is.
    """
    is_same = found.engine and book_file(found.engine.ruleset) == book_file(ruleset)
    is_known = is_same or header_value(text, "rulebook") or not is_imported(ruleset.main.symbol)
    return text if is_known else with_header(text, "Rulebook", book_file(ruleset))


def _escaped(key: str, value: str) -> str:
    """The value, with a backslash before its signs if it would not be read back without."""
    value = " ".join(value.split())
    return value if header_value(f"{key}: {value}", key) == value else _MARKS.sub(r"\\\g<0>", value)


def _lines(lines: list[str], keys: Container[str]) -> Iterator[HeaderLine]:
    for number, raw in enumerate(lines, 1):
        if (":" in raw or not raw.isascii()) and (line := header_line(strip_markup(raw, number), keys)):
            yield line
