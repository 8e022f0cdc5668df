"""Reads the rows of one list as entries."""

import re
from collections.abc import Iterator

from attrs import Factory, define, frozen

from orbat.base.text import fold, listed
from orbat.compiler.syntax.tables import RULED
from orbat.formats.grids import GridRow, quote

from .find_lists import SheetList, passed_over
from .read_columns import SheetColumns, TableSort, guess_sort, read_columns
from .read_numbers import read_limit, read_number, read_price

_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?( points)?:?|sum:?")
_UNNAMED_SHEET = re.compile(r"\D*[0-9]+|sheet|")
_DEFAULT_CATEGORY = "Troops"


@define
class SheetEntry:
    """By Orbat column, `names` holds the cells that list names, such as `is`, and `texts` the other cells."""

    row: GridRow
    name: str
    names: dict[str, list[str]] = Factory(dict)
    texts: dict[str, str] = Factory(dict)


@frozen
class SheetTable:
    sort: TableSort
    columns: SheetColumns
    entries: tuple[SheetEntry, ...]


def read_table(sheet_list: SheetList, file: str, remarks: list[str]) -> SheetTable:
    columns = read_columns(sheet_list, remarks)
    sort = guess_sort(sheet_list, columns, file, remarks)
    entries = []
    for row, section in _entry_rows(sheet_list, columns, sort, remarks):
        entry = _entry(row, columns, sort, remarks)
        if section:
            entry.names["in"] = [section]
        entries.append(entry)
    if free := [each.name for each in entries if not each.texts.keys() & {"points", "points per model"}]:
        remarks.append(f"These have no price, and so are free: {listed(free)}.")
    if sort == "units" and (uncategorised := [each for each in entries if not each.names.get("in")]):
        named = sheet_list.headings.sheet and not _UNNAMED_SHEET.fullmatch(fold(sheet_list.sheet))
        category = sheet_list.sheet if named else _DEFAULT_CATEGORY
        is_all = len(uncategorised) == len(entries)
        which = "The units" if is_all else listed(each.name for each in uncategorised)
        remarks.append(f"{which} below {sheet_list.headings.place} had no category, so {category} was given.")
        for entry in uncategorised:
            entry.names["in"] = [category]
    return SheetTable(sort, columns, tuple(entries))


def _entry_rows(
    sheet_list: SheetList, columns: SheetColumns, sort: TableSort, remarks: list[str]
) -> Iterator[tuple[GridRow, str]]:
    """The rows that are entries. If units are listed in sections, each comes with its section's title."""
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
            yield row, section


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
            _price(entry, index, column, sort)
        elif column in ("in", "is", "aka", "has"):
            parts = [cell.text] if column == "in" and sort == "units" else re.split("[,;]", cell.text)
            # An item is charged to its bearer's category, so a `Category` column gives its kind.
            names = entry.names.setdefault("is" if (column, sort) == ("in", "items") else column, [])
            names += (label for part in parts if not RULED.fullmatch(label := part.strip().rstrip(". ")))
        elif column == "limit":
            entry.texts[column] = read_limit(row, index)
        elif column != "name":
            entry.texts[column] = (column != "note" and read_number(row, index, cell.text)) or cell.text
    return entry


def _price(entry: SheetEntry, index: int, column: str, sort: TableSort) -> None:
    points, each = read_price(entry.row, index)
    if not points:
        return
    if entry.texts.keys() & {"points", "points per model"}:
        hint = "Keep either the price of the whole entry or that of one model."
        raise entry.row.refusal(index, f"is a second price for {entry.name}", hint)
    # Whether an item is paid for by each model is for the offer to say.
    per_model = sort == "units" and (each or column == "points per model")
    entry.texts["points per model" if per_model else "points"] = points
