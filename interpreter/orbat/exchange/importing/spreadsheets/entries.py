"""Reads one list's rows as entries, and says what it passes over."""

import re
from collections.abc import Iterator

from attrs import Factory, define, frozen

from orbat.base.text import fold, listed
from orbat.compiler.syntax.tables import RULED
from orbat.exchange.importing.spreadsheets import figures
from orbat.exchange.importing.spreadsheets.columns import Columns, columns_of, sort_of
from orbat.exchange.importing.spreadsheets.lists import List, passed_over
from orbat.formats.grids import Row, quote

_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?( points)?:?|sum:?")
_UNNAMED_SHEET = re.compile(r"\D*[0-9]+|sheet|")
_DEFAULT_CATEGORY = "Troops"


@define
class Entry:
    """`names` are its cells that list names, such as `is`, and `texts` the others, by their Orbat column."""

    row: Row
    name: str
    names: dict[str, list[str]] = Factory(dict)
    texts: dict[str, str] = Factory(dict)


@frozen
class Table:
    """`sort` is `units` or `items`."""

    sort: str
    columns: Columns
    entries: tuple[Entry, ...]


def table_of(found: List, file: str, remarks: list[str]) -> Table:
    columns = columns_of(found, remarks)
    sort = sort_of(found, columns, file, remarks)
    entries = []
    for row, section in _entry_rows(found, columns, sort, remarks):
        entry = _entry(row, columns, sort, remarks)
        if section:
            entry.names["in"] = [section]
        entries.append(entry)
    if free := [each.name for each in entries if not each.texts.keys() & {"points", "points per model"}]:
        remarks.append(f"These have no price, and so are free: {listed(free)}.")
    if sort == "units" and (homeless := [each for each in entries if not each.names.get("in")]):
        named = found.headings.sheet and not _UNNAMED_SHEET.fullmatch(fold(found.sheet))
        category = found.sheet if named else _DEFAULT_CATEGORY
        which = "The units" if len(homeless) == len(entries) else listed(each.name for each in homeless)
        remarks.append(f"{which} below {found.headings.place} had no category, so {category} was given.")
        for entry in homeless:
            entry.names["in"] = [category]
    return Table(sort, columns, tuple(entries))


def _entry_rows(found: List, columns: Columns, sort: str, remarks: list[str]) -> Iterator[tuple[Row, str]]:
    """Each with the heading that it stands under, where units are listed in sections."""
    in_sections = sort == "units" and "in" not in columns.by_place.values() and len(found.rows[0].cells) == 1
    section = ""
    for row, following in zip(found.rows, (*found.rows[1:], None), strict=True):
        name = row.cells.get(columns.name)
        if len(row.cells) == 1 and len(found.headings.cells) > 1:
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


def _entry(row: Row, columns: Columns, sort: str, remarks: list[str]) -> Entry:
    entry = Entry(row, row.cells[columns.name].text)
    for at, cell in row.cells.items():
        if (column := columns.by_place.get(at)) is None:
            continue
        if cell.fault:
            raise row.refusal(at, *cell.fault)
        if cell.is_date:
            hint = "A spreadsheet makes a date of 1-3 or 1/2. Format the cell as text, and type it again."
            raise row.refusal(at, "is a date", hint)
        if cell.width > 1 and any(at < other < at + cell.width for other in columns.by_place):
            remarks.append(f"In {row.place}, {quote(cell.text)} is merged, and was read only as `{column}`.")
        if column.startswith("points"):
            _price(entry, at, column, sort)
        elif column in ("in", "is", "aka", "has"):
            parts = [cell.text] if column == "in" and sort == "units" else re.split("[,;]", cell.text)
            # An item is charged to its bearer's category, so its own `Category` is a kind.
            names = entry.names.setdefault("is" if (column, sort) == ("in", "items") else column, [])
            names += (label for part in parts if not RULED.fullmatch(label := part.strip().rstrip(". ")))
        elif column == "limit":
            entry.texts[column] = figures.limit(row, at)
        elif column != "name":
            entry.texts[column] = (column != "note" and figures.number(row, at, cell.text)) or cell.text
    return entry


def _price(entry: Entry, at: int, column: str, sort: str) -> None:
    points, each = figures.price(entry.row, at)
    if not points:
        return
    if entry.texts.keys() & {"points", "points per model"}:
        hint = "Keep either the price of the whole entry or that of one model."
        raise entry.row.refusal(at, f"is a second price for {entry.name}", hint)
    # Whether an item is paid for by each model is for the offer to say.
    per_model = sort == "units" and (each or column == "points per model")
    entry.texts["points per model" if per_model else "points"] = points
