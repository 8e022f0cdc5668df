"""Reads a .csv or .tsv file."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from orbat.formats.grids import Cell, CellBudget, Grid, GridRow, grid_lines
from orbat.formats.paragraphs import TextLine
from orbat.formats.text import UnreadableError, decoded, tidy

_DELIMITERS = "\t;,|"
# Excel's own way to name the delimiter. It is not one of the rows.
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_ROWS_TRIED = 100


def read(data: bytes, name: str) -> list[TextLine]:
    """Reads a roster."""
    return grid_lines(delimited_grid(data, name), name)


def delimited_grid(data: bytes, name: str, heading_score: Callable[[GridRow], int] | None = None) -> Grid:
    """A table to import needs `heading_score`: how much a row looks like headings. A roster has none."""
    try:
        text = decoded(data, name)
    except UnreadableError as error:
        hint = "Open it, choose Save As, and pick CSV UTF-8 or .xlsx."
        raise UnreadableError(error.message, hint) from None
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    elif heading_score:
        delimiter = max(_DELIMITERS, key=lambda each: _best_headings(text, each, heading_score))
    else:
        delimiter = _delimiter_by_count(text)
    rows, budget = [], CellBudget(name)
    for row in _rows(text, delimiter, keeps_indents=heading_score is None):
        rows.append(row)
        budget.spend(len(row.cells))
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
            texts = {at: tidy(field) for at, field in enumerate(fields) if field}
            if cells := {at: Cell(words, typed=fields[at]) for at, words in texts.items() if words}:
                yield GridRow("", number, cells, len(fields))
    except (csv.Error, ValueError):
        raise UnreadableError(
            f"In row {number + 1}, a cell opens with a quote that is not closed at the cell's end, "
            "or is far too long.",
            "Take the quote out, or save the file again from a spreadsheet program.",
        ) from None
