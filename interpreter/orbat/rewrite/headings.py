"""Finds where a new unit belongs in a list that has headings, such as `Core` or `## Core [500 pts]`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from orbat.base.numbers import Exact
from orbat.engine.roster_items import RosterItem, within
from orbat.model.symbols import Symbol
from orbat.rewrite.prices import repriced
from orbat.rewrite.text import ListText
from orbat.roster.counts_and_prices import first_price
from orbat.roster.lines import Role, strip_markup
from orbat.roster.tokens import Tokens

# What may follow a category's name in a comment that serves as a heading.
_AFTER_NAME = re.compile(r"(?i)(?:[\W\d]|units?|choices|pts|points)*")


class _Heading(NamedTuple):
    """`name` is the category as it is written. An app's heading may name no category."""

    line: int
    categories: Sequence[Symbol] = ()
    name: str = ""
    stated: Exact | None = None


class UnitPlace(NamedTuple):
    """A new unit follows the old item `after`, or else the heading on `line`.

    `heading` has the lines of a new heading, if the unit needs one above it.
    """

    after: RosterItem | None
    line: int = 0
    heading: Sequence[str] = ()


def place_by_heading(
    text: ListText, new: RosterItem, olds: Sequence[RosterItem], price: Exact | None = None
) -> UnitPlace | None:
    """`olds` are the other items of its force. None if the list's headings do not say where it goes."""
    category = new.option.category or new.option.compiled.top_category
    starts = {own[0]: each for each in olds if (own := text.roster.lines.get(each))}
    headings = [each for each in _headings(text) if _is_among(each, text, olds)]
    if not (category and headings and starts):
        return None
    for heading, following in pairwise([*headings, _Heading(len(text.lines))]):
        if category in heading.categories:
            under = [line for line in starts if heading.line < line < following.line]
            return UnitPlace(starts[max(under)]) if under else UnitPlace(None, heading.line)
    if alike := [line for line, old in starts.items() if old.option.compiled.top_category is category]:
        return UnitPlace(starts[max(alike)])
    last, example = max(starts), headings[-1]
    example = next((each for each in reversed(headings) if each.line < last), example)
    if not example.categories:
        return None
    gap = [] if text.lines[example.line - 1].strip() else [""]
    return UnitPlace(starts[last], heading=[*gap, _heading_like(example, text, category, price)])


def _headings(text: ListText) -> Iterator[_Heading]:
    typed = {each.line for each in text.roster.headings}
    for line in text.outline.lines:
        is_heading = line.role is Role.HEADING or line.number in typed
        if not is_heading and (line.text or not line.comment.startswith("#")):
            continue
        tokens = Tokens(line.text or strip_markup(line.comment.lstrip("# "), 0).text)
        found = text.matcher.categories.longest(tokens, 0, whole=False) if tokens.count else None
        name = tokens.written(0, found.end) if found else ""
        if found and (is_heading or _AFTER_NAME.fullmatch(tokens.text, len(name))):
            price = first_price(tokens, ())[1]
            yield _Heading(line.number, found.best, name, price.points if price else None)
        elif is_heading:
            yield _Heading(line.number)


def _is_among(heading: _Heading, text: ListText, olds: Sequence[RosterItem]) -> bool:
    """Whether the heading is of the force that holds these items, as the item below it shows."""
    starts = sorted(((own[0], item) for item, own in text.roster.lines.items() if own), key=lambda it: it[0])
    if below := next((item for line, item in starts if line > heading.line), None):
        return below in olds
    return bool(starts) and starts[-1][1] in within(olds)


def _heading_like(example: _Heading, text: ListText, category: Symbol, price: Exact | None) -> str:
    """Figures other than a subtotal, as in `Core (25% min)`, are true only of the example."""
    raw, name = text.lines[example.line], category.name.upper() if example.name.isupper() else category.name
    before, found, after = raw.partition(example.name)
    if not found or (example.stated is None and any(map(str.isdecimal, after))):
        return text.indent(example.line) + name
    return before + name + repriced(after, example.stated, price)
