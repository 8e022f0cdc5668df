"""Old World Builder's text in its regular, compact, Markdown and simple styles.

++ Core Units [100 pts] ++
20 Pikemen [100 pts]
- Shield
"""

import re

from orbat.engine.roster_items import Total
from orbat.roster.layouts.outline import FIGURE, AppLayout, Outline, figure, uncomment_heading
from orbat.roster.lines import Role, RosterLine

LAYOUT = AppLayout("Old World Builder", glosses=True, attached_units=True, subtotals=True)

_FOOTER = re.compile(r'(?i)"?old.world.builder(?:"|”|\.com|$)')
_PRICE = re.compile(rf"\[({FIGURE}) (?:pts|Pkte\.|p\.ti|pkt\.)\]$")
_SIMPLE_PRICE = re.compile(r" - \d+(?:\.\d+)?$")
# The game, and then the faction, perhaps a sub-faction, and the format.
_GAME = re.compile(r"\w+: The [^,:]+, (.+)")
_NOTE = re.compile(r"(?i)special rules\b[^:]*:|\[[^\]]+\] (?:\w+\([^()]*\) ?)+$")
_PAGE = re.compile(r" \[[^\[\]+]{1,60}(?: pp?\.? ?\d{1,3}| \d{2,3})(?:-\d{1,3})?\]")
_OWN_NOTES = re.compile(r"(?i)your notes:")
_HEADER_LINES = 3
_LONGEST_OPTION = 2000
_SMALL_PRINT = "-#"
_HIDDEN_ITEMS = (
    "This list has no prices, so it was exported with Hide items switched on, which also leaves out its "
    "magic items. Export it again with that switched off."
)


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    footer = [line for line in lines if _FOOTER.search(line.text) and not _is_priced(line)]
    game = next(
        (line for line in lines[:_HEADER_LINES] if _GAME.match(line.text) and not (line.indent or line.rank)),
        None,
    )
    if game and sum(_is_priced(line) for line in lines if line.number < game.number) > 1:
        game = None
    is_simple = (
        game in lines[1:2]
        and _PRICE.search(lines[0].text)
        and any(_SIMPLE_PRICE.search(line.text) for line in lines[2:3])
    )
    is_markdown = any(line.bullet.startswith(_SMALL_PRINT) for line in lines)
    has_headings = any(line.framed and _PRICE.search(line.text) for line in lines)
    has_units = any(not line.framed and _PRICE.search(line.text) for line in lines)
    if not (footer or is_markdown or (has_headings and has_units) or is_simple):
        return False
    outline.layout = LAYOUT
    for line in outline.lines:
        if (line.comment.startswith("##") and uncomment_heading(line)) or (line.framed and line.text):
            line.role = Role.HEADING if line.role is Role.UNMARKED else line.role
    for line in footer:
        line.role = Role.NOTE
    _mark_header(outline, game)
    _mark_units(outline)
    if footer and not any(map(_is_priced, outline.lines)):
        outline.problem = _HIDDEN_ITEMS
    return True


def _is_priced(line: RosterLine) -> bool:
    return bool(_PRICE.search(line.text) or _SIMPLE_PRICE.search(line.text))


def _mark_header(outline: Outline, game: RosterLine | None) -> None:
    rules = [line.number for line in outline.lines if line.rule.startswith("==")]
    first = next((line.number for line in outline.lines if line.text and line.role is not Role.HEADER), 0)
    end = game.number if game else rules[1] if rules[1:] and rules[0] < first < rules[1] <= first + 3 else 0
    for line in outline.lines:
        if line.text and line.number < end and line.role is not Role.HEADER:
            line.role = Role.TITLE
            if price := _PRICE.search(line.text):
                line.text, outline.total = (
                    line.text[: price.start()].strip(),
                    Total(figure(price[1]), line.number),
                )
    if game and (terms := _GAME.match(game.text)):
        game.role = Role.TERM
        name = game.text[: terms.start(1) - 2]
        outline.split(game, [(Role.NOTE, name), *((Role.TERM, each) for each in terms[1].split(", "))])


def _mark_units(outline: Outline) -> None:
    priced = [line for line in outline.unmarked if _is_priced(line)]
    unit_bullet = bool(priced and priced[0].rank)
    unit: RosterLine | None = None
    unfinished: RosterLine | None = None
    in_notes, depth = False, 0
    for line in outline.lines:
        in_notes = in_notes and bool(line.text) and not (_is_priced(line) or line.rank)
        if not line.text or line.role is not Role.UNMARKED:
            unit = None if line.text else unit
        elif in_notes or _NOTE.match(line.text) or _OWN_NOTES.match(line.text):
            line.role, in_notes = Role.NOTE, in_notes or bool(_OWN_NOTES.match(line.text))
        elif _is_priced(line) and bool(line.rank) <= unit_bullet and line.indent < 2:
            line.role, unit, unfinished = Role.UNIT, line, None
        elif unfinished and line.rank:
            # The app breaks a line at every comma, also inside brackets.
            unfinished.text += f", {line.text}"
            depth += _open_brackets(line.text)
            line.text, line.comment = "", line.comment or "#"
        elif line.bullet.startswith(_SMALL_PRINT) or (unit and (line.rank or line.text.startswith("("))):
            line.role, line.level, unfinished = Role.DETAIL, 1 + (line.indent > 1), line
            line.text = _PAGE.sub("", line.text)
            if line.text.startswith("(") and line.text.endswith(")"):
                line.text = line.text[1:-1]
            depth = _open_brackets(line.text)
        if unfinished and (depth <= 0 or len(unfinished.text) > _LONGEST_OPTION):
            unfinished = None


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))
