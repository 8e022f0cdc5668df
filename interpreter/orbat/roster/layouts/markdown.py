"""New Recruit's Markdown, in which `# Patrol [250pts]` is a force and `## Core` a category."""

import re

from orbat.engine.roster_items import Total
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure, uncomment_heading
from orbat.roster.lines import Role

LAYOUT = AppLayout("New Recruit, Markdown")

_COSTS = rf"\[({FIGURE}) ?pts[^\[\]]*\]"
# The catalogue and the list's name. Both may hold ` - `.
_FIRST_LINE = re.compile(rf"(.+) - (.*) - {_COSTS}$")
_FORCE = re.compile(rf"# (?:\+\+ .+ \+\+(?: {_COSTS})?|.+ \[(?:{FIGURE})pts[^\[\]]*\])\s*$")
_PRICED = re.compile(_COSTS)


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    first = _FIRST_LINE.match(lines[0].text) if lines and not lines[0].rank else None
    forces = [line for line in outline.lines if not line.text and _FORCE.match(line.comment)]
    prices = [_PRICED.search(line.text) for line in lines[bool(first) :] if not line.rank]
    spent = sum(figure(price[1]) for price in prices if price)
    # A typed unit can look like the first line, but does not cost as much as all the rest.
    if not (any(prices) and (forces or (first and figure(first[3]) >= spent))):
        return False
    outline.layout = LAYOUT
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
