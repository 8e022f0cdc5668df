"""Old World Builder's `.owb.json`, which is the app's own state. It becomes the lines of its text export."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from attrs import evolve

from orbat.base import limits
from orbat.base.numbers import Exact, format_number, simplest
from orbat.engine.roster_items import Total
from orbat.roster.layouts.old_world_builder import LAYOUT
from orbat.roster.layouts.outline import Outline
from orbat.roster.lines import Role, RosterLine

Json = dict[str, Any]

_START = re.compile(r'\ufeff?\s*(?:\[\s*)?\{\s*"')
_SECTIONS = ("characters", "lords", "heroes", "core", "special", "rare", "mercenaries", "allies")
_OPTIONS = ("equipment", "armor", "options", "command", "mounts")
# The text export leaves these out of names too.
_TAGS = re.compile(r"\*| ?\{[^{}]*\}")


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def outline_of(text: str) -> Outline | None:
    """None if the text is not JSON at all."""
    if not is_json(text):
        return None
    # Imported late for a quick start: few lists are JSON.
    import json

    try:
        saved = json.loads(text.lstrip("\ufeff"), parse_float=Fraction)
        if isinstance(saved, list) and len(saved) > 1:
            return Outline(
                [], problem=f"This file holds {len(saved)} lists. Export the one to check by itself."
            )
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
        is_detachment = any(
            each.get("active") and each.get("name_en") == "Detachment" for each in unit.get("options", ())
        )
        for section in _OPTIONS:
            if section != "command" or not is_detachment:
                price = sum(self._options(unit.get(section) or [], models, level + 1, carried), price)
        price += sum(self._item(each, models, level + 1) for each in items)
        price += sum(
            self._unit(each, level + 1) for each in unit.get("detachments") or () if each.get("strength")
        )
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
        self._add(Role.DETAIL, f"{copies}x " * (copies > 1) + item["name_en"], level)
        if item.get("perModel") and item.get("perModelPoints") and models > 1:
            return _number(item["perModelPoints"]) * models
        return _number(item.get("points", 0)) * copies


def _number(value: Any) -> Exact:
    number = simplest(Fraction(value))
    if abs(number) >= 10**limits.DIGITS:
        raise ValueError
    return number
