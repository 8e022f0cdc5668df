"""Recognises which app a list came from, and gives its lines their roles."""

import re
from collections.abc import Callable, Container

from orbat.base.text import HEADER_KEYS
from orbat.engine.roster_items import Total
from orbat.roster.header import header_line
from orbat.roster.layouts import (
    battlescribe,
    datasheets,
    new_recruit,
    old_world_builder,
    regiments,
    spreadsheet,
)
from orbat.roster.layouts.outline import FIGURE, Outline, figure
from orbat.roster.lines import Role, split_lines, strip_markup

# Each marks the lines and says yes if the list is in its layout. Those with the surest marks come first.
_LAYOUTS: tuple[Callable[[Outline], bool], ...] = (
    new_recruit.mark_tournament,
    regiments.mark,
    new_recruit.mark_markdown,
    battlescribe.mark,
    old_world_builder.mark,
    datasheets.mark,
    spreadsheet.mark,
    new_recruit.mark_one_line,
)
_NAMED_LIMIT = re.compile(rf"\(({FIGURE}) points? limit\)", re.IGNORECASE)

_LEADING_PRICE = re.compile(r"\d+(?=(?:[.,]\d+)? ?(?:[-–—]|pts|points))")
# `Cannon,3,285` is a row of a spreadsheet, and not a price of 3,285.
_LAST_COLUMNS = re.compile(r"(?<=[^\d\s]),(\d{1,3}),(\d+(?:\.\d+)?),*$")
_FORUM_LIST_RANK = 2


def outline_of(
    text: str, header_keys: Container[str] = HEADER_KEYS, in_name: Callable[[str, int], bool] | None = None
) -> Outline:
    """`in_name` tells whether the `#` at some place in a line is part of a name."""
    if old_world_builder.is_json(text):
        return old_world_builder.saved_outline(text)
    outline = Outline([strip_markup(raw, number, in_name) for number, raw in enumerate(split_lines(text), 1)])
    for line in outline.lines:
        if ":" in line.text and header_line(line, header_keys):
            line.role = Role.HEADER
    any(mark(outline) for mark in _LAYOUTS)
    outline.apply_splits()
    _mark_any_layout(outline)
    for line in outline.lines if not outline.limit else ():
        if line.role in (Role.UNIT, Role.TERM, Role.UNMARKED) and (found := _NAMED_LIMIT.search(line.text)):
            outline.limit = Total(figure(found[1]), line.number)
    return outline


def _mark_any_layout(outline: Outline) -> None:
    """Allows for forum lists, spreadsheet rows and aligned prices, which any list may have."""
    open_lists, indent, price_end = 0, 0, 0
    for line in outline.lines:
        line.rank += _FORUM_LIST_RANK * max(0, open_lists + line.lists[0])
        open_lists = max(0, open_lists + line.lists[1])
        if line.role is Role.UNMARKED and "," in line.text:
            line.text = _LAST_COLUMNS.sub(r"\t\1\t\2", line.text)
        if price := _LEADING_PRICE.match(line.text):
            # In a column of prices lined up on the right, a shorter one is not indented.
            end = line.indent + price.end()
            if end == price_end:
                line.indent = min(indent, line.indent)
            indent, price_end = line.indent, end
