"""BattleScribe's text for chats and forums, and its full view copied as text.

++ Patrol (North) [250pts] ++
Pikemen [100pts]: Musician
. 20x Pikeman: 20x Shield
"""

import re

from orbat.engine.roster_items import Total
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure
from orbat.roster.lines import Role

LAYOUT = AppLayout("BattleScribe", totals=True)

# `FORCE (CATALOGUE) [COSTS]`. A force may give its command points after its name.
_FORCE = re.compile(r"(.+?)(?: -?\d+CP)? \(((?:[^()]|\([^()]*\))+)\)(?: \[([^\[\]]*)\])?$")
_POINTS = re.compile(rf"({FIGURE})pts")
_TOTAL = re.compile(r"(?i)total\b")
_FOOTER = re.compile(r"(?i)created with \[?battlescribe")
_SELECTIONS = re.compile(r"Selections: ")
_NOTE = re.compile(r"(?:Categories|Rules|Profiles|Abilities): ")
_DOT = "."


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    has_prices = any(not line.framed and "pts]" in line.text and _POINTS.search(line.text) for line in lines)
    is_full_view = any(_SELECTIONS.match(line.text) or line.text.startswith("Categories: ") for line in lines)
    is_cut = bool(lines) and lines[0].bullet.startswith(_DOT)
    is_signed = any(_FOOTER.match(line.text) or (line.framed and _FORCE.match(line.text)) for line in lines)
    if not (has_prices or is_cut) or not (is_full_view or is_signed):
        return False
    outline.layout = LAYOUT
    for line in lines:
        if line.framed and _TOTAL.match(line.text):
            line.role = Role.NOTE
            if points := _POINTS.search(line.text):
                outline.total = Total(figure(points[1]), line.number)
        elif line.framed and (force := _FORCE.match(line.text)):
            points = _POINTS.search(force[3] or "")
            line.role, line.book = Role.FORCE, force[2]
            line.text = force[1] + (f" [{points[1]} pts]" if points else "")
        elif line.framed:
            line.role, line.level = Role.HEADING, 1
        elif _FOOTER.match(line.text) or _NOTE.match(line.text):
            line.role = Role.NOTE
        elif selections := _SELECTIONS.match(line.text):
            line.role, line.level, line.text = Role.DETAIL, 1, line.text[selections.end() :]
        elif line.bullet.startswith(_DOT):
            line.role, line.level = Role.DETAIL, line.rank // 2
        elif not (line.rank or line.indent) and ("[" in line.text or ":" in line.text):
            line.role = Role.UNIT
    return True
