"""Old World Builder's text in its regular, compact, Markdown and simple styles, and its saved JSON.

++ Core Units [100 pts] ++
20 Pikemen [100 pts]
- Shield
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from attrs import evolve

from orbat.base import limits
from orbat.base.numbers import Exact, format_number, simplest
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

Json = dict[str, Any]

_START = re.compile(r'\ufeff?\s*(?:\[\s*)?\{\s*"')
_SECTIONS = ("characters", "lords", "heroes", "core", "special", "rare", "mercenaries", "allies")
_OPTIONS = ("equipment", "armor", "options", "command", "mounts")
# The text export leaves these out of names too.
_TAGS = re.compile(r"\*| ?\{[^{}]*\}")


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    footer = [line for line in lines if _FOOTER.search(line.text) and not _is_priced(line)]
    top = (line for line in lines[:_HEADER_LINES] if not (line.indent or line.rank))
    game = next((line for line in top if _GAME.match(line.text)), None)
    if game and sum(_is_priced(line) for line in lines if line.number < game.number) > 1:
        game = None
    has_title = game in lines[1:2] and _PRICE.search(lines[0].text)
    is_simple = has_title and any(_SIMPLE_PRICE.search(line.text) for line in lines[2:3])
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
                line.text = line.text[: price.start()].strip()
                outline.total = Total(figure(price[1]), line.number)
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


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def saved_outline(text: str) -> Outline:
    """Turns an `.owb.json`, which is the app's own state, into the lines of its text export."""
    # Imported late for a quick start: few lists are JSON.
    import json

    try:
        saved = json.loads(text.lstrip("\ufeff"), parse_float=Fraction)
        if isinstance(saved, list) and len(saved) > 1:
            problem = f"This file holds {len(saved)} lists. Export the one to check by itself."
            return Outline([], problem=problem)
        saved = saved[0] if isinstance(saved, list) else saved
        if "army" not in saved or not any(section in saved for section in _SECTIONS):
            return Outline([], problem="This JSON is not a list from Old World Builder or New Recruit.")
        return _SavedList(saved).outline()
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return Outline([], problem="This JSON is cut short or damaged. Export it again.")


class _SavedList:
    def __init__(self, saved: Json) -> None:
        self._saved = saved
        self._composition = saved.get("armyComposition") or saved["army"]
        self._lines: list[RosterLine] = []

    def outline(self) -> Outline:
        saved, total = self._saved, Fraction(0)
        self._add(Role.TITLE, saved.get("name") or "")
        for term in dict.fromkeys([saved["army"], self._composition, saved.get("compositionRule")]):
            self._add(Role.TERM, (term or "").replace("-", " "))
        for section in _SECTIONS:
            if units := saved.get(section):
                self._add(Role.HEADING, section)
                total += sum(map(self._unit, units))
        limit = Total(_number(saved["points"]), 1) if saved.get("points") else None
        return Outline(self._lines, evolve(LAYOUT, footer=False), Total(simplest(total), 1), limit)

    def _add(self, role: Role, text: str, level: int = 0) -> RosterLine:
        line = RosterLine(1, " ".join(_TAGS.sub("", text).split()), role=role, level=level)
        self._lines.append(line)
        return line

    def _unit(self, unit: Json, level: int = 0) -> Exact:
        """Adds its lines, and gives what the app charges for it."""
        size = unit.get("strength") or unit.get("minimum")
        models = _number(size or 1)
        count = f"{models}{'x' * level} " if size else ""
        line = self._add(Role.DETAIL if level else Role.UNIT, count + unit["name_en"], level)
        price: Exact = models * _number(unit.get("points", 0))
        items = [item for each in unit.get("items", ()) for item in each.get("selected") or ()]
        carried = {each["name_en"].casefold() for each in items}
        active = (each for each in unit.get("options", ()) if each.get("active"))
        is_detachment = any(each.get("name_en") == "Detachment" for each in active)
        for section in _OPTIONS:
            if section != "command" or not is_detachment:
                price = sum(self._options(unit.get(section) or [], models, level + 1, carried), price)
        price += sum(self._item(each, models, level + 1) for each in items)
        detachments = unit.get("detachments") or ()
        price += sum(self._unit(each, level + 1) for each in detachments if each.get("strength"))
        if lore := unit.get("activeLore") or next(iter(unit.get("lores") or ()), ""):
            self._add(Role.DETAIL, lore.replace("-", " "), level + 1)
        if not level:
            line.text += f" [{format_number(simplest(price))} pts]"
        return price

    def _options(self, options: list[Json], models: Exact, level: int, carried: set[str]) -> Iterator[Exact]:
        for option in options:
            stacked = _number(option.get("stackableCount") or 0)
            compositions = option.get("armyComposition") or self._composition
            always = option.get("alwaysActive") and self._composition in compositions
            needed = (option.get("requiredMagicItem") or "").casefold()
            if not (option.get("active") or stacked or always or option.get("equippedDefault")):
                continue
            if needed and needed not in carried:
                continue
            self._add(Role.DETAIL, (f"{stacked}x " if stacked else "") + option["name_en"], level)
            yield _number(option.get("points", 0)) * (stacked or (models if option.get("perModel") else 1))
            yield from self._options(option.get("options") or [], models, level + 1, carried)
            for item in (option.get("magic") or {}).get("selected") or ():
                yield self._item(item, models, level + 1)

    def _item(self, item: Json, models: Exact, level: int) -> Exact:
        copies = _number(item.get("amount") or 1)
        self._add(Role.DETAIL, (f"{copies}x " if copies > 1 else "") + item["name_en"], level)
        if item.get("perModel") and item.get("perModelPoints") and models > 1:
            return _number(item["perModelPoints"]) * models
        return _number(item.get("points", 0)) * copies


def _number(value: Any) -> Exact:
    number = simplest(Fraction(value))
    if abs(number) >= 10**limits.DIGITS:
        raise ValueError
    return number
