"""Reads a list that is kept as .csv or .tsv."""

import re
from collections import Counter

from orbat.base import limits
from orbat.formats.delimited import delimited_grid
from orbat.formats.grids import Grid, Row
from orbat.formats.lines import Line, paragraph, struck_out, table_row
from orbat.formats.text import too_large


def read(data: bytes, name: str) -> list[Line]:
    return grid_lines(delimited_grid(data, name, _delimiter, keeps_indents=True), name)


def _delimiter(text: str) -> str:
    """The mark that cuts the most rows into the same number of cells. `csv.Sniffer` fails on title rows."""
    rows = [row for row in re.sub(r'"[^"]*"', "", text).split("\n", 1000)[:1000] if row.strip()]
    even_rows = {mark: Counter(row.count(mark) for row in rows if mark in row) for mark in "\t;,"}
    best = max(even_rows, key=lambda mark: max(even_rows[mark].values(), default=0))
    # Programs put no space after a delimiter. In one column, `Spear, Shield` need not be in quotes.
    is_one_column = len(rows) not in even_rows[best].values() and not re.search(f"{best}(?! )", "".join(rows))
    return "\t" if is_one_column else best


def grid_lines(grid: Grid, name: str) -> list[Line]:
    """A row's line has the row's number, so that a finding points at the right place."""
    columns = sorted({column for row in grid.rows for column in row.cells})
    if grid.rows and len(columns) * len(grid.rows) + grid.rows[-1].number > limits.ROSTER_BYTES:
        raise too_large(f"The text of {name}", limits.ROSTER_BYTES)
    lines: list[Line] = []
    for row in grid.rows:
        lines += [Line("")] * (row.number - 1 - len(lines))
        lines += table_row([_cell(row, column, name) for column in columns])
    return lines


def _cell(row: Row, column: int, name: str) -> list[Line]:
    cell = row.cells.get(column)
    if not cell or cell.is_repeat:
        return []
    if cell.fault:
        raise row.refusal(column, *cell.fault)
    if cell.is_struck or row.hidden:
        raise struck_out(f"Row {row.number} of {name}", cell.text)
    return paragraph(cell.typed)
