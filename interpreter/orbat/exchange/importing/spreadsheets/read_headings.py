"""Recognises the headings of columns, in several languages."""

import re

from orbat.base.text import fold
from orbat.formats.grids import GridRow

# These words are as `words_of` leaves them, so `has` is `ha` and `alias` is `alia`.
UNIT_WORDS = {"unit", "troop", "regiment", "character", "model", "einheit", "unité", "unidad", "unità"}
ITEM_WORDS = {
    "item",
    "equipment",
    "weapon",
    "armour",
    "armor",
    "wargear",
    "gear",
    "upgrade",
    "option",
    "armoury",
}
_NAMES = {"name", "entry", "nom", "nombre", "nome", "naam", "nazwa", "namn"}
_POINTS = {"point", "pt", "cost", "price", "pv"}
_POINTS |= {"punkte", "punto", "punti", "punten", "punkty", "kosten", "coût"}
_BESIDE_POINTS = {"value", "in", "base", "basic", "per", "unit", "item"}
_PER_MODEL = {"model", "figure", "fig", "each", "man"}
_COLUMNS = {
    "in": {"in", "category", "section", "slot", "role", "kategorie", "catégorie", "categoría", "categoria"},
    "is": {"is", "kind", "type", "keyword", "unit type", "troop type", "item type", "weapon type"},
    "aka": {"aka", "alia", "aliase", "also known a", "other name"},
    "has": {"ha", "come with", "equipment", "wargear", "gear", "weapon"},
    "limit": {"limit", "army limit", "max per army", "maximum per army"},
    "note": {"note", "description", "comment", "remark"},
}
_SIZES = {"min", "max", "minimum", "maximum", "size", "model"}


def words_of(heading: str) -> list[str]:
    """The words in lower case, each without a final `s`."""
    return [
        word[:-1] if len(word) > 2 and word[-1] == "s" else word for word in re.findall(r"\w+", fold(heading))
    ]


def name_score(heading: str) -> int:
    """How surely this heads the names: 4 for `Name`, 3 for `Unit`, 2 for `Weapons`, 1 for `Unit type`."""
    words = set(words_of(heading))
    if not words or not words <= _NAMES | UNIT_WORDS | ITEM_WORDS | {"type", "magic"}:
        return 0
    if words & _NAMES:
        return 4
    if not words & (UNIT_WORDS | ITEM_WORDS):
        return 0
    if "type" in words:
        return 1
    return 3 if words & (UNIT_WORDS - {"model"} | {"item"}) else 2


def column_of(heading: str) -> str:
    """The column of an Orbat table that the heading stands for. Empty for a stat."""
    words = words_of(heading)
    if words == ["ppm"] or (set(words) & _POINTS and set(words) <= _POINTS | _BESIDE_POINTS | _PER_MODEL):
        return "points per model" if words == ["ppm"] or set(words) & _PER_MODEL else "points"
    return next((column for column, known in _COLUMNS.items() if " ".join(words) in known), "")


def is_price(heading: str) -> bool:
    return column_of(heading).startswith("points")


def sounds_like_a_rule(heading: str) -> bool:
    return sounds_like_a_size(heading) or not {"option", "upgrade"}.isdisjoint(words_of(heading))


def sounds_like_a_size(heading: str) -> bool:
    return not _SIZES.isdisjoint(words_of(heading))


def heading_score(row: GridRow) -> int:
    """2 for a row that heads both names and prices, 1 for one that heads either, and otherwise 0."""
    texts = [cell.text for cell in row.cells.values()]
    found = any(map(name_score, texts)) + any(map(is_price, texts))
    return found if found == 2 or not any(text[0].isdigit() for text in texts) else 0
