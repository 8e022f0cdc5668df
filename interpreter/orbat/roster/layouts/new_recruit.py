"""New Recruit's own styles: Markdown, one line for each unit, and those for tournaments."""

import re

from orbat.engine.roster_items import Total
from orbat.roster.counts_and_prices import amount
from orbat.roster.layouts import datasheets
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure, uncomment_heading
from orbat.roster.lines import Role, RosterLine

_MARKDOWN = AppLayout("New Recruit, Markdown")
_COSTS = rf"\[({FIGURE}) ?pts[^\[\]]*\]"
# The catalogue and the list's name. Both may hold ` - `.
_FIRST_LINE = re.compile(rf"(.+) - (.*) - {_COSTS}$")
_FORCE = re.compile(rf"# (?:\+\+ .+ \+\+(?: {_COSTS})?|.+ \[(?:{FIGURE})pts[^\[\]]*\])\s*$")
_PRICED = re.compile(_COSTS)

_ONE_LINE = AppLayout("New Recruit, one line a unit", footer=False)
_UNIT = re.compile(r"(\d{1,5})(?:[.,]\d)? ?[-–] +\S")
_UNDASHED = re.compile(r"([1-9]\d{1,3}) +(?=\w)")
# A word processor can join two lines with a space.
_JOINED = re.compile(r"(?<=[^\s,\d-]) +(?=\d{2,5} [-–] (?:\d+x? )?[^\W\d])")
_LAST_NUMBER = re.compile(r" (\d{3,5})$")
_DROPS = re.compile(r"(?i)\d+ drops$|(?:total )?drops: \d+$")

_TOURNAMENT = AppLayout("New Recruit, tournament style", totals=True, loadouts=True)
_FIELD = re.compile(r"([A-Z][A-Z /]+):\s*(.*)")
_TERMS = ("FACTION KEYWORD", "DETACHMENT")
_KEYS = (*_TERMS, "TOTAL ARMY POINTS", "WARLORD:", "ENHANCEMENT:", "NUMBER OF UNITS", "SECONDARY:")
_FIGURE = re.compile(FIGURE)
_LOADOUT = re.compile(r"(?:^|: )\d+ with ")
_CHARACTER = re.compile(r"Char\d+: \d+x ")


def mark_markdown(outline: Outline) -> bool:
    """Here `# Patrol [250pts]` is a force and `## Core` a category."""
    lines = outline.unmarked
    first = _FIRST_LINE.match(lines[0].text) if lines and not lines[0].rank else None
    forces = [line for line in outline.lines if not line.text and _FORCE.match(line.comment)]
    prices = [_PRICED.search(line.text) for line in lines[bool(first) :] if not line.rank]
    spent = sum(figure(price[1]) for price in prices if price)
    # A typed unit can look like the first line, but does not cost as much as all the rest.
    if not (any(prices) and (forces or (first and figure(first[3]) >= spent))):
        return False
    outline.layout = _MARKDOWN
    if first:
        outline.total = Total(figure(first[3]), lines[0].number)
        lines[0].role, lines[0].text = Role.TITLE, f"{first[1]} - {first[2]}"
    for line in lines[bool(first) :]:
        line.role, line.level = (Role.DETAIL, 1) if line.rank or line.indent else (Role.UNMARKED, 0)
        if line.role is Role.UNMARKED and (_PRICED.search(line.text) or ":" in line.text):
            line.role = Role.UNIT
    for line in outline.lines:
        if line.comment.startswith("## ") and uncomment_heading(line):
            line.role, line.level = Role.HEADING, 1
    for line in forces:
        uncomment_heading(line)
        line.role, line.text = Role.FORCE, " ".join(line.text.replace("++", "").split())
    return True


def mark_one_line(outline: Outline) -> bool:
    """A line for each unit with its price in front, as in `100 - 20 Pikemen, Shield`. Many events use it."""
    lines = outline.unmarked
    _add_dashes(lines)
    units = [line for line in lines if _is_unit(line)]
    has_sum = bool(units) and any(amount(line.text) and line.number > units[-1].number for line in lines)
    if len(units) < 2 and not has_sum:
        return False
    body = [line for line in lines if units[0].number <= line.number <= units[-1].number]
    if 2 * len(units) <= sum(not (line.rank or line.indent > 1) for line in body):
        return False
    outline.layout = _ONE_LINE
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


def mark_tournament(outline: Outline) -> bool:
    """The WTC, WTC-compact and "GW" styles, which start with a block of `+` lines."""
    lines = outline.unmarked
    has_block = any(line.text.startswith(f"{_TERMS[0]}:") for line in lines)
    if not (has_block or any(_CHARACTER.match(line.text) or _is_loadout(line.text) for line in lines)):
        return False
    outline.layout = _TOURNAMENT
    in_block = False
    for line in lines:
        is_field = line.bullet.startswith("+") or line.text.startswith(_KEYS)
        field = _FIELD.match(line.text) if is_field else None
        # The warlord and the enhancements are repeated in the body, so here they buy nothing.
        in_block = bool(field) or (in_block and line.text.startswith("& "))
        if field and field[1] in _TERMS:
            line.role, line.text, line.rank = Role.TERM, field[2], 0
        elif in_block:
            line.role = Role.NOTE
            if field and field[1] == "TOTAL ARMY POINTS" and (total := _FIGURE.match(field[2])):
                outline.total = Total(figure(total[0]), line.number)
    if not has_block:
        datasheets.mark_header(outline)
    datasheets.mark_units(outline.unmarked)
    return True


def _is_loadout(text: str) -> bool:
    return " with " in text and "pts)" in text and bool(_LOADOUT.search(text))
