"""Reads the rows of one list as entries. A number or a limit that could mean two things is refused."""

import re
from collections.abc import Iterator
from decimal import Decimal

from attrs import Factory, define, frozen

from orbat.base import limits
from orbat.base.text import fold, listed
from orbat.compiler.syntax.tables import RULED
from orbat.formats.grids import GridRow, quote

from .find_lists import SheetColumns, SheetList, TableSort, guess_sort, passed_over, read_columns

_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?( points)?:?|sum:?")
_UNNAMED_SHEET = re.compile(r"\D*[0-9]+|sheet|")
_DEFAULT_CATEGORY = "Troops"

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
DASHES = str.maketrans("−–—", "---")
_NOTHING = ("-", "n/a")
NO_BOUND = (*_NOTHING, "none", "no limit", "unlimited", "any", "∞", "0+")


@define
class SheetEntry:
    """By Orbat column, `names` holds the cells that list names, such as `is`, and `texts` the other cells.

    `rules` are the lines of a block that amends it.
    """

    row: GridRow
    name: str
    names: dict[str, list[str]] = Factory(dict)
    texts: dict[str, str] = Factory(dict)
    rules: list[str] = Factory(list)


@frozen
class SheetTable:
    sort: TableSort
    columns: SheetColumns
    entries: tuple[SheetEntry, ...]


def read_table(sheet_list: SheetList, file: str, remarks: list[str]) -> SheetTable:
    columns = read_columns(sheet_list, remarks)
    sort = guess_sort(sheet_list, columns, file, remarks)
    entries = tuple(_entries(sheet_list, columns, sort, remarks))
    if sort == "items" and (free := [each.name for each in entries if "points" not in each.texts]):
        remarks.append(f"These have no price, and so are free: {listed(free)}.")
    if sort == "units" and (uncategorised := [each for each in entries if not each.names.get("in")]):
        named = sheet_list.headings.sheet and not _UNNAMED_SHEET.fullmatch(fold(sheet_list.sheet))
        category = sheet_list.sheet if named else _DEFAULT_CATEGORY
        is_all = len(uncategorised) == len(entries)
        which = "The units" if is_all else listed(each.name for each in uncategorised)
        remarks.append(f"{which} below {sheet_list.headings.place} had no category, so {category} was given.")
        for entry in uncategorised:
            entry.names["in"] = [category]
    return SheetTable(sort, columns, entries)


def _entries(
    sheet_list: SheetList, columns: SheetColumns, sort: TableSort, remarks: list[str]
) -> Iterator[SheetEntry]:
    """Reads the rows that are entries. If units are listed in sections, those are their categories."""
    rows = sheet_list.rows
    in_sections = sort == "units" and "in" not in columns.by_index.values() and len(rows[0].cells) == 1
    section = ""
    for row, following in zip(rows, (*rows[1:], None), strict=True):
        name = row.cells.get(columns.name)
        if len(row.cells) == 1 and len(sheet_list.headings.cells) > 1:
            if in_sections and following and len(following.cells) > 1:
                section = next(iter(row.cells.values())).text.removesuffix(":")
                remarks.append(
                    f"In {row.place}, {row.quote} was taken for the category of the units below it."
                )
            else:
                remarks.append(f"{passed_over(row)}. If it is an entry, give it a price, even of 0.")
        elif name is None or RULED.fullmatch(name.text):
            remarks.append(f"{passed_over(row)}: it has no name.")
        elif _TOTAL.fullmatch(fold(name.text)):
            remarks.append(f"{passed_over(row)}: it is a total.")
        else:
            entry = _entry(row, columns, sort, remarks)
            if section:
                entry.names["in"] = [section]
            yield entry


def _entry(row: GridRow, columns: SheetColumns, sort: TableSort, remarks: list[str]) -> SheetEntry:
    entry = SheetEntry(row, row.cells[columns.name].text)
    for index, cell in row.cells.items():
        if (column := columns.by_index.get(index)) is None:
            continue
        if cell.fault:
            raise row.refusal(index, *cell.fault)
        if cell.is_date:
            hint = "A spreadsheet makes a date of 1-3 or 1/2. Format the cell as text, and type it again."
            raise row.refusal(index, "is a date", hint)
        if cell.width > 1 and any(index < other < index + cell.width for other in columns.by_index):
            remarks.append(f"In {row.place}, {quote(cell.text)} is merged, and was read only as `{column}`.")
        if column.startswith("points"):
            _add_price(entry, index, column, sort)
        elif column in ("in", "is", "aka", "has"):
            parts = [cell.text] if column == "in" and sort == "units" else re.split("[,;]", cell.text)
            # An item is charged to its bearer's category, so a `Category` column gives its kind.
            names = entry.names.setdefault("is" if (column, sort) == ("in", "items") else column, [])
            names += (label for part in parts if not RULED.fullmatch(label := part.strip().rstrip(". ")))
        elif column == "limit":
            entry.texts[column] = _read_limit(row, index)
        elif column != "name":
            entry.texts[column] = (column != "note" and _read_number(row, index, cell.text)) or cell.text
    return entry


def _add_price(entry: SheetEntry, index: int, column: str, sort: TableSort) -> None:
    row = entry.row
    text = re.sub(" ?([½¼¾])", lambda found: _FRACTIONS[found[1]], row.cells[index].text)
    text = fold(text).translate(DASHES)
    if text in _NOTHING:
        return
    found = _PRICE.fullmatch("0" if text == "free" else text)
    if not found or (points := _read_number(row, index, found["number"])) is None:
        hint = "Write one number, such as 4.5, or `free`. Give each price of an entry a row of its own."
        raise row.refusal(index, "is not a number of points", hint)
    if entry.texts.keys() & {"points", "points per model"}:
        hint = "Keep either the price of the whole entry or that of one model."
        raise row.refusal(index, f"is a second price for {entry.name}", hint)
    # Whether an item is paid for by each model is for the offer to say.
    per_model = sort == "units" and (found["each"] or column == "points per model")
    entry.texts["points per model" if per_model else "points"] = points


def _read_number(row: GridRow, column: int, text: str) -> str | None:
    """Rewrites `text`, which is from the given cell, as an Orbat number. None if it is no number."""
    if row.cells[column].is_number:
        digits = text
    elif _SCIENTIFIC.fullmatch(text):
        digits = f"{Decimal(text.replace(',', '.')).normalize():f}"
    else:
        text = text.translate(DASHES)
        if _AMBIGUOUS.fullmatch(text):
            whole, part = re.split("[.,]", text)
            fraction = f"{whole}.{part.rstrip('0')}".rstrip(".") if part[-1] == "0" else f"{whole}.{part}0"
            hint = f"Write {whole}{part} or {fraction}, whichever is meant, or save the sheet as .xlsx."
            raise row.refusal(column, "could have a thousands mark or a decimal mark", hint)
        if not ((found := _NUMBER.fullmatch(text)) and (found["whole"] or found["part"])):
            return None
        whole = re.sub("[^0-9]", "", found["whole"]) or "0"
        digits = f"{found['sign']}{whole}.{(found['part'] or '').rstrip('0')}".rstrip(".")
    if sum(map(str.isdigit, digits)) > limits.DIGITS:
        raise row.refusal(column, f"has more than {limits.DIGITS} digits", "Round it, as with =ROUND(…, 2).")
    return f"{Decimal(digits):f}"


def _read_limit(row: GridRow, column: int) -> str:
    text = fold(row.cells[column].text).translate(DASHES)
    if text in NO_BOUND:
        return ""
    if re.fullmatch(r"[0-9]+ ?\+", text):
        return f"at least {text.rstrip('+ ')}"
    if found := _LIMIT.fullmatch(text):
        minimum, maximum, per = found.groups("")
        return f"{minimum} to {maximum}{per}" if minimum.strip("0") else maximum + per
    if (whole := _read_number(row, column, text)) and whole.isdecimal():
        return whole
    raise row.refusal(column, "is not a limit", "Write one such as 2, 0-1, 1+, 2 to 8 or 1 per 1000 points.")
