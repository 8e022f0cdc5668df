"""A line for each unit with its price in front, as in `100 - 20 Pikemen, Shield`.

New Recruit and many tournaments write a list so.
"""

import re

from orbat.roster.counts_and_prices import amount
from orbat.roster.layouts.outline import AppLayout, Outline
from orbat.roster.lines import Role, RosterLine

LAYOUT = AppLayout("New Recruit, one line a unit", footer=False)

_UNIT = re.compile(r"(\d{1,5})(?:[.,]\d)? ?[-–] +\S")
_UNDASHED = re.compile(r"([1-9]\d{1,3}) +(?=\w)")
# A word processor can join two lines with a space.
_JOINED = re.compile(r"(?<=[^\s,\d-]) +(?=\d{2,5} [-–] (?:\d+x? )?[^\W\d])")
_LAST_NUMBER = re.compile(r" (\d{3,5})$")
_DROPS = re.compile(r"(?i)\d+ drops$|(?:total )?drops: \d+$")


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    _add_dashes(lines)
    units = [line for line in lines if _is_unit(line)]
    has_sum = bool(units) and any(amount(line.text) and line.number > units[-1].number for line in lines)
    if len(units) < 2 and not has_sum:
        return False
    body = [line for line in lines if units[0].number <= line.number <= units[-1].number]
    if 2 * len(units) <= sum(not (line.rank or line.indent > 1) for line in body):
        return False
    outline.layout = LAYOUT
    prices = 0
    for line in lines:
        if _is_unit(line) or (line.rank and line.number > units[0].number):
            first, *joined = _JOINED.split(line.text)
            prices += sum(int(found[1]) for each in (first, *joined) if (found := _UNIT.match(each)))
            texts, total = [first, *joined], _LAST_NUMBER.search(line.text)
            roles = [Role.UNIT if _is_unit(line) else Role.DETAIL, *[Role.UNIT] * len(joined)]
            if total and line is lines[-1] and int(total[1]) == prices:
                texts[-1:], roles = [texts[-1].removesuffix(total[0]), total[1]], [*roles, Role.UNMARKED]
            for part in outline.split(line, zip(roles, texts, strict=True)):
                is_detail = part.role is Role.DETAIL
                part.level, part.indent, part.rank = (1, part.indent, part.rank) if is_detail else (0, 0, 0)
        elif _DROPS.match(line.text):
            line.role = Role.NOTE
    return True


def _add_dashes(lines: list[RosterLine]) -> None:
    """Typed in imitation, it has none. The numbers in front are prices if the last line is their sum."""
    priced = [(line, found) for line in lines[:-1] if (found := _UNDASHED.match(line.text))]
    if len(priced) > 1 and lines[-1].text == str(sum(int(found[1]) for _, found in priced)):
        for line, found in priced:
            line.text = f"{found[1]} - {line.text[found.end() :]}"


def _is_unit(line: RosterLine) -> bool:
    return not line.rank and line.indent < 2 and bool(_UNIT.match(line.text))
