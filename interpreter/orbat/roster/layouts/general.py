"""What holds for the lines that no app's layout has marked."""

import re

from orbat.roster.layouts.outline import Outline
from orbat.roster.lines import Role

_LEADING_PRICE = re.compile(r"\d+(?=(?:[.,]\d+)? ?(?:[-–—]|pts|points))")
# `Cannon,3,285` is a row of a spreadsheet, and not a price of 3,285.
_LAST_COLUMNS = re.compile(r"(?<=[^\d\s]),(\d{1,3}),(\d+(?:\.\d+)?),*$")
_FORUM_LIST_RANK = 2


def mark(outline: Outline) -> None:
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
