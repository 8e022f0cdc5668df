"""Rows from a spreadsheet, under a row that names the columns, such as `Unit, Count, Options, Points`."""

import csv
import re

from orbat.base.text import fold
from orbat.roster.layouts.outline import Outline
from orbat.roster.lines import Role, RosterLine

_COLUMNS = {
    word: column
    for column, words in {
        "name": "unit,units,name,unit name,entry,troop",
        "count": "qty,quantity,count,models,size,number,no,no.,num,amount,unit size",
        "price": "points,pts,cost,price,total,total points,total pts,total cost",
        "options": "options,equipment,upgrades,wargear,gear,weapons,mount,items,magic items,command",
    }.items()
    for word in words.split(",")
}
_SEPARATORS = ("\t", "|", ";", ",")
_EACH = re.compile(r"\beach\b|\bper\b|/ ?model|^ppm$")
_ROWS_ABOVE = 12
_TOTAL = re.compile(r"(?i)(?:grand |army |sub-?)?total\b")


def mark(outline: Outline) -> bool:
    for line in outline.lines[:_ROWS_ABOVE]:
        # The heading of a column of row numbers looks like a comment.
        sign = line.comment[1:2]
        if not line.text and sign in _SEPARATORS and "name" in map(_column, line.comment.split(sign)):
            line.text, line.comment = f"No.{line.comment[1:]}", ""
    lines = outline.unmarked
    for place, line in enumerate(lines[:_ROWS_ABOVE]):
        for separator in (each for each in _SEPARATORS if each in line.text):
            columns = [_column(cell) for cell in _cells(line, separator, 0)]
            if columns.count("name") == 1 and {"count", "price"} & set(columns):
                line.role = Role.NOTE
                _rewrite_rows(lines[place + 1 :], columns, separator, line.indent)
                return True
    return False


def _column(heading: str) -> str:
    """A `figure`, such as the price of one model, is not read."""
    return "figure" if _EACH.search(fold(heading)) else _COLUMNS.get(fold(heading), "options")


def _rewrite_rows(rows: list[RosterLine], columns: list[str], separator: str, margin: int) -> None:
    table = [_cells(row, separator, len(columns), margin) for row in rows]
    # A first column that runs 1, 2, 3 only numbers the rows.
    numbers = [cells[0] for cells in table if cells and cells[0].isdecimal()]
    if columns[0] == "count" and len(numbers) > 2 and numbers == [str(at + 1) for at in range(len(numbers))]:
        columns[0] = "figure"
    for row, cells in zip(rows, table, strict=True):
        _rewrite(row, columns, cells)


def _cells(row: RosterLine, separator: str, width: int, margin: int = 0) -> list[str]:
    cells = next(csv.reader([row.text[:100_000].replace("\0", "")], delimiter=separator), [])
    # Empty cells at the start of a row were taken for its indentation.
    missing = min((row.indent - margin) // 4, width - len(cells)) if separator == "\t" else 0
    return [""] * missing + [cell.strip() for cell in cells]


def _rewrite(row: RosterLine, columns: list[str], cells: list[str]) -> None:
    """Puts the row into the plain form. A row that does not fit the columns is left as it is."""
    if len(cells) < 2 or len(cells) > len(columns):
        return
    values: dict[str, list[str]] = {}
    for column, cell in zip(columns, cells, strict=False):
        if cell:
            # A spreadsheet may write a count as `30.0`. Words among figures are read all the same.
            cell = cell.removesuffix(".0") if column == "count" else cell
            column = "options" if column == "figure" and not cell[0].isdecimal() else column
            values.setdefault(column, []).append(cell)
    name, counts, options = (values.get(column, []) for column in ("name", "count", "options"))
    if len(counts) > 1 or not (name or options):
        return
    if name and _TOTAL.match(name[0]):
        counts = []
    named = " ".join([*counts, *name]) if name else " ".join([*counts, options.pop(0)])
    price = values.get("price", [""])[-1]
    price = f"{price} pts" if price[-1:].isdecimal() else price
    row.text = named + (f": {', '.join(options)}" if options else "") + (price and f" [{price}]")
    # A row without a name goes on with the unit above.
    row.indent = (row.indent if cells[0] else 0) if name else 1
