"""Reads a .csv or .tsv file."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from orbat.formats.grids import MAX_CELLS, Cell, Grid, GridRow, grid_lines, too_many_cells
from orbat.formats.paragraphs import TextLine
from orbat.formats.text import UnreadableError, decoded, tidy

_DELIMITERS = "\t;,|"
# Excel's own way to name the delimiter. It is not one of the rows.
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_ROWS_TRIED = 100


def read(data: bytes, name: str) -> list[TextLine]:
    """Reads a roster."""
    return grid_lines(_grid(data, name, _delimiter_by_count, keeps_indents=True), name)


def delimited_grid(data: bytes, name: str, heading_score: Callable[[GridRow], int]) -> Grid:
    """Reads a table to import. `heading_score` says how much a row looks like column headings."""

    def delimiter_by_headings(text: str) -> str:
        return max(_DELIMITERS, key=lambda each: _best_headings(text, each, heading_score))

    return _grid(data, name, delimiter_by_headings, keeps_indents=False)


def _grid(data: bytes, name: str, find_delimiter: Callable[[str], str], keeps_indents: bool) -> Grid:
    try:
        text = decoded(data, name)
    except UnreadableError as error:
        hint = "Open it, choose Save As, and pick CSV UTF-8 or .xlsx."
        raise UnreadableError(error.message, hint) from None
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = find_delimiter(text)
    rows, cells = [], 0
    for row in _rows(text, delimiter, keeps_indents):
        rows.append(row)
        cells += len(row.cells)
        if cells > MAX_CELLS:
            raise too_many_cells(name)
    return Grid("", tuple(rows))


def _delimiter_by_count(text: str) -> str:
    """The mark that cuts the most rows into the same number of cells. `csv.Sniffer` fails on title rows."""
    rows = [row for row in re.sub(r'"[^"]*"', "", text).split("\n", 1000)[:1000] if row.strip()]
    even_rows = {mark: Counter(row.count(mark) for row in rows if mark in row) for mark in "\t;,"}
    best = max(even_rows, key=lambda mark: max(even_rows[mark].values(), default=0))
    # Programs put no space after a delimiter. In one column, `Spear, Shield` need not be in quotes.
    is_one_column = len(rows) not in even_rows[best].values() and not re.search(f"{best}(?! )", "".join(rows))
    return "\t" if is_one_column else best


def _best_headings(
    text: str, delimiter: str, heading_score: Callable[[GridRow], int]
) -> tuple[int, int, bool]:
    """Ranks a delimiter by the best row of headings that it gives. Decimal commas would mislead a count."""
    best = (0, 0)
    with suppress(UnreadableError):
        for row in islice(_rows(text, delimiter), _ROWS_TRIED):
            if score := heading_score(row):
                best = max(best, (score, len(row.cells)))
    # A single column scores the same with any delimiter. A comma in it is then the least likely to be one.
    return *best, delimiter in text and delimiter != ","


def _rows(text: str, delimiter: str, keeps_indents: bool = False) -> Iterator[GridRow]:
    number = 0
    try:
        reader = csv.reader(
            StringIO(text), delimiter=delimiter, skipinitialspace=not keeps_indents, strict=True
        )
        for number, fields in enumerate(reader, 1):
            if cells := {
                at: Cell(words, typed=field)
                for at, field in enumerate(fields)
                if field and (words := tidy(field))
            }:
                yield GridRow("", number, cells, len(fields))
    except (csv.Error, ValueError):
        raise UnreadableError(
            f"In row {number + 1}, a cell opens with a quote that is not closed at the cell's end, "
            "or is far too long.",
            "Take the quote out, or save the file again from a spreadsheet program.",
        ) from None
