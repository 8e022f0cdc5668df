"""What the heading of a column says that it holds."""

import re

from orbat.base.text import fold
from orbat.formats.grids import Row

UNITS = {"unit", "troop", "regiment", "character", "model", "einheit", "unité", "unidad", "unità"}
ITEMS = {"item", "equipment", "weapon", "armour", "armor", "wargear", "gear", "upgrade", "option", "armoury"}
_NAMES = {"name", "entry", "nom", "nombre", "nome", "naam", "nazwa", "namn"}
_POINTS = {
    "point",
    "pt",
    "cost",
    "price",
    "pv",
    "punkte",
    "punto",
    "punti",
    "punten",
    "punkty",
    "kosten",
    "coût",
}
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
    """In lower case and without a plural's `s`."""
    return [
        word[:-1] if len(word) > 2 and word[-1] == "s" else word for word in re.findall(r"\w+", fold(heading))
    ]


def naming(heading: str) -> int:
    """How surely this is the column of names: `Name` more than `Unit`, and that more than `Weapons`."""
    words = set(words_of(heading))
    if not words or not words <= _NAMES | UNITS | ITEMS | {"type", "magic"}:
        return 0
    if words & _NAMES:
        return 4
    if words & (UNITS | ITEMS):
        return 1 if "type" in words else 3 if words & (UNITS - {"model"} | {"item"}) else 2
    return 0


def column_of(heading: str) -> str:
    """The column of an Orbat table that it stands for, or nothing for a stat."""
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


def likeness(row: Row) -> int:
    """2 for a row that heads both names and prices, 1 for one that heads either, and otherwise 0."""
    texts = [cell.text for cell in row.cells.values()]
    found = any(map(naming, texts)) + any(map(is_price, texts))
    return found if found == 2 or not any(text[0].isdigit() for text in texts) else 0
