"""The app that lists datasheets: `Raiders (180 points)`, with each model and weapon on a bulleted line."""

import re
from itertools import islice, pairwise

from orbat.engine.roster_items import Total
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure
from orbat.roster.lines import Role, RosterLine

LAYOUT = AppLayout("Games Workshop app, by datasheets", totals=True, loadouts=True)

_PRICE = re.compile(rf"(?i)\(({FIGURE}) ?(?:points?|pts)\)")
_COUNTED = re.compile(r"\d+x ")
_LOADOUT = re.compile(r"\d+ with ")
_CHARACTER_NUMBER = re.compile(r"^[A-Z][a-z]{2,4}\d+: ")
_ENHANCEMENT = re.compile(r"(?i)^(?:enhancements?|e): ")
_FOOTER = re.compile(r"(?i)export\w+ (?:with|avec|mit|con) .*version")
_NOTE = re.compile(r"(?i)attached (?:as:|to )|leading .+|attached unit \d+\b")
_BULLET_WIDTH = 2
_SUB_BULLET_RANK = 3
_SMALLEST_LIMIT = 500


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    counted = any(
        _ends_in_price(above) and line.bullet.startswith("•") and _COUNTED.match(line.text)
        for above, line in pairwise(lines)
    )
    if not (counted or any(_FOOTER.match(line.text) for line in lines[-3:])):
        return False
    outline.layout = LAYOUT
    mark_header(outline)
    mark_units(outline.unmarked)
    return True


def mark_header(outline: Outline) -> None:
    """The header ends at the first heading. Its title has what was spent, and its battle size the limit."""
    lines = outline.unmarked
    first_bullet = next((at for at, line in enumerate(lines) if line.rank and at), len(lines))
    # A title may be in capitals too, but only the title and the battle size have a price above a heading.
    prices = (at for at, line in enumerate(lines) if _PRICE.search(line.text))
    first_unit = next(islice(prices, 2, None), len(lines))
    above_units = lines[: min(first_bullet, first_unit + 1)]
    end = max((at for at, line in enumerate(above_units) if _is_heading(line)), default=0)
    priced = [(line, price) for line in lines[:end] if (price := _PRICE.search(line.text))]
    if not priced:
        return
    (title, spent), (size, limit) = priced[0], priced[-1]
    for line in lines[:end]:
        is_heading = _is_heading(line) and line.number > size.number
        line.role = Role.TITLE if line.number <= title.number else Role.HEADING if is_heading else Role.TERM
    outline.total, title.text = Total(figure(spent[1]), title.number), title.text[: spent.start()].strip()
    if size is not title and figure(limit[1]) >= _SMALLEST_LIMIT:
        outline.limit, size.text = Total(figure(limit[1]), size.number), size.text[: limit.start()].strip()


def mark_units(lines: list[RosterLine]) -> None:
    # The columns at which the text starts, for the details that a further one could belong to.
    columns: list[tuple[int, bool]] = []
    above: RosterLine | None = None
    for line in lines:
        line.text = _CHARACTER_NUMBER.sub("", line.text)
        is_enhancement = _ENHANCEMENT.match(line.text)
        if _FOOTER.match(line.text) or _NOTE.match(line.text):
            line.role = Role.NOTE
        elif not line.rank and _is_heading(line):
            line.role, line.level, above = Role.HEADING, 1, None
        elif not line.rank and not is_enhancement and _PRICE.search(line.text):
            line.role, line.indent, above, columns = Role.UNIT, 0, line, []
        elif above and is_enhancement:
            line.role, line.level, line.text = Role.DETAIL, 1, line.text[is_enhancement.end() :]
        elif above and line.rank:
            column = (line.indent + _BULLET_WIDTH, line.rank == _SUB_BULLET_RANK)
            columns = [*(each for each in columns if each < column), column]
            line.role, line.level, above = Role.DETAIL, len(columns), line
        elif above and _LOADOUT.match(line.text):
            columns = columns[:1] if columns and columns[0][0] > 0 else []
            columns.append((line.indent if columns else 0, False))
            line.role, line.level, above = Role.DETAIL, len(columns), line
        elif above and above.role is Role.DETAIL and (line.indent or _COUNTED.match(line.text)):
            # Only the first item of a run has a bullet.
            line.role, line.level = Role.DETAIL, above.level


def _ends_in_price(line: RosterLine) -> bool:
    return not line.rank and line.text.endswith(")") and bool(_PRICE.search(line.text))


def _is_heading(line: RosterLine) -> bool:
    return not line.rank and line.text.isupper() and not any(map(str.isdecimal, line.text))
