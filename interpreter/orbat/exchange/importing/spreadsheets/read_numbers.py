"""Reads numbers, prices and limits as people type them, and refuses any that could mean two things."""

import re
from decimal import Decimal

from orbat.base import limits
from orbat.base.text import fold
from orbat.formats.grids import GridRow

_AMBIGUOUS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = re.compile(
    r"(?P<sign>-?)(?P<whole>[0-9]*|[1-9][0-9]{0,2}(?P<mark>[ ,.'’])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<part>[0-9]+))?"
)
_SCIENTIFIC = re.compile(r"-?[0-9]([.,][0-9]+)?[eE][-+][0-9]{2}")
_FRACTIONS = {"½": ".5", "¼": ".25", "¾": ".75"}
_PRICE = re.compile(
    r"\+? ?(?P<number>.+?) ?(?:(?:points?|pts?)\.?)? ?(?P<each>(?:/|per) ?(?:model|figure)|each|ppm)?"
)
_LIMIT = re.compile(r"(?:([0-9]+) ?(?:-|to) ?)?([0-9]+)( per [0-9]+ points)?")
_DASHES = str.maketrans("−–—", "---")
_NOTHING = ("-", "n/a")


def read_number(row: GridRow, column: int, text: str) -> str | None:
    """Rewrites `text`, which is from the given cell, as an Orbat number. None if it is no number."""
    if row.cells[column].is_number:
        digits = text
    elif _SCIENTIFIC.fullmatch(text):
        digits = f"{Decimal(text.replace(',', '.')).normalize():f}"
    else:
        text = text.translate(_DASHES)
        if _AMBIGUOUS.fullmatch(text):
            whole, part = re.split("[.,]", text)
            fraction = f"{whole}.{part.rstrip('0')}".rstrip(".") if part[-1] == "0" else f"{whole}.{part}0"
            raise row.refusal(
                column,
                "could have a thousands mark or a decimal mark",
                f"Write {whole}{part} or {fraction}, whichever is meant, or save the sheet as .xlsx.",
            )
        if not ((found := _NUMBER.fullmatch(text)) and (found["whole"] or found["part"])):
            return None
        whole = re.sub("[^0-9]", "", found["whole"]) or "0"
        digits = f"{found['sign']}{whole}.{(found['part'] or '').rstrip('0')}".rstrip(".")
    if sum(map(str.isdigit, digits)) > limits.DIGITS:
        raise row.refusal(column, f"has more than {limits.DIGITS} digits", "Round it, as with =ROUND(…, 2).")
    return f"{Decimal(digits):f}"


def read_price(row: GridRow, column: int) -> tuple[str, bool]:
    """The points, which are empty for a dash, and whether the cell says that they are for each model."""
    text = re.sub(" ?([½¼¾])", lambda found: _FRACTIONS[found[1]], row.cells[column].text)
    text = fold(text).translate(_DASHES)
    if text in _NOTHING:
        return "", False
    found = _PRICE.fullmatch("0" if text == "free" else text)
    if not found or (points := read_number(row, column, found["number"])) is None:
        raise row.refusal(
            column,
            "is not a number of points",
            "Write one number, such as 4.5, or `free`. Give each price of an entry a row of its own.",
        )
    return points, bool(found["each"])


def read_limit(row: GridRow, column: int) -> str:
    text = fold(row.cells[column].text).translate(_DASHES)
    if text in (*_NOTHING, "none", "no limit", "unlimited", "any", "0+"):
        return ""
    if found := _LIMIT.fullmatch(text):
        minimum, maximum, per = found.groups("")
        return f"{minimum} to {maximum}{per}" if minimum.strip("0") else maximum + per
    if (whole := read_number(row, column, text)) and whole.isdecimal():
        return whole
    raise row.refusal(column, "is not a limit", "Write one such as 2, 0-1, 2 to 8 or 1 per 1000 points.")
