"""New Recruit's WTC, WTC-compact and "GW" styles, which start with a block of `+` lines."""

import re

from orbat.engine.roster_items import Total
from orbat.roster.layouts import datasheets
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure
from orbat.roster.lines import Role

LAYOUT = AppLayout("New Recruit, tournament style", totals=True, loadouts=True)

_FIELD = re.compile(r"([A-Z][A-Z /]+):\s*(.*)")
_TERMS = ("FACTION KEYWORD", "DETACHMENT")
_KEYS = (*_TERMS, "TOTAL ARMY POINTS", "WARLORD:", "ENHANCEMENT:", "NUMBER OF UNITS", "SECONDARY:")
_FIGURE = re.compile(FIGURE)
_LOADOUT = re.compile(r"(?:^|: )\d+ with ")
_CHARACTER = re.compile(r"Char\d+: \d+x ")


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    has_block = any(line.text.startswith(f"{_TERMS[0]}:") for line in lines)
    if not (has_block or any(_CHARACTER.match(line.text) or _is_loadout(line.text) for line in lines)):
        return False
    outline.layout = LAYOUT
    in_block = False
    for line in lines:
        field = (
            _FIELD.match(line.text) if line.bullet.startswith("+") or line.text.startswith(_KEYS) else None
        )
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
