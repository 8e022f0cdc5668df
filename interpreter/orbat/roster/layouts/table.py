"""Rows from a spreadsheet, under a row that names the columns."""

import re

from orbat.common.words import fold
from orbat.roster.layouts.outline import Outline
from orbat.roster.lines import Line, Role

_COLUMNS = {
    word: column
    for column, words in {
        "name": "unit,units,name,unit name,entry,troop",
        "count": "qty,quantity,count,models,size,number,no,no.,num,amount,unit size",
        "price": "points,pts,cost,price,total,total points,total pts,total cost",
        "options": "options,equipment,upgrades,wargear,gear,weapons,mount,items,magic items,command",
        "each": "each,cost each,points each,pts each,per model,points per model",
    }.items()
    for word in words.split(",")
}
_SEPARATORS = ("\t", "|", ";", ",")
_ROWS_ABOVE = 12
_TOTAL = re.compile(r"(?i)(?:grand |army |sub-?)?total\b")


def mark(outline: Outline) -> bool:
    lines = outline.unmarked
    for place, line in enumerate(lines[:_ROWS_ABOVE]):
        for separator in _SEPARATORS:
            columns = [_COLUMNS.get(fold(cell), "options") for cell in _cells(line, separator, 0)]
            if columns.count("name") == 1 and {"count", "price"} & set(columns):
                line.role = Role.NOTE
                width = len(columns)
                for row in lines[place + 1 :]:
                    _rewrite(row, columns, _cells(row, separator, width, line.indent))
                return True
    return False


def _cells(row: Line, separator: str, width: int, margin: int = 0) -> list[str]:
    import csv

    cells = next(csv.reader([row.text[:100_000].replace("\0", "")], delimiter=separator), [])
    # Empty cells at the start of a row were taken for its indentation.
    missing = min((row.indent - margin) // 4, width - len(cells)) if separator == "\t" else 0
    return [""] * missing + [cell.strip() for cell in cells]


def _rewrite(row: Line, columns: list[str], cells: list[str]) -> None:
    """Into the plain form. A row that does not fit the columns is left as it is."""
    if len(cells) < 2 or len(cells) > len(columns):
        return
    values: dict[str, list[str]] = {}
    for column, cell in zip(columns, cells, strict=False):
        if cell:
            # A spreadsheet may write a count as `30.0`. Only a figure is passed over as the price of each.
            cell = cell.removesuffix(".0") if column == "count" else cell
            column = "options" if column == "each" and not cell[0].isdecimal() else column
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
