"""Reads a .csv or .tsv file."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from orbat.exchange.importing.phrases import tidy
from orbat.exchange.importing.spreadsheets.headings import likeness
from orbat.formats.grids import MOST_CELLS, Cell, Grid, Row, too_large
from orbat.formats.text import UnreadableError, decoded

_DELIMITERS = "\t;,|"
# Excel's own way to name the delimiter. It is not one of the rows.
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_ROWS_TRIED = 100


def delimited_grid(
    data: bytes, name: str, find_delimiter: Callable[[str], str] | None = None, keeps_indents: bool = False
) -> Grid:
    """Unless `find_delimiter` is given, the delimiter is the one that brings out a row of headings."""
    try:
        text = decoded(data, name)
    except UnreadableError as error:
        raise UnreadableError(
            error.message, "Open it, choose Save As, and pick CSV UTF-8 or .xlsx."
        ) from None
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    elif find_delimiter:
        delimiter = find_delimiter(text)
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _best_headings(text, each))
    rows, cells = [], 0
    for row in _rows(text, delimiter, keeps_indents):
        rows.append(row)
        if (cells := cells + len(row.cells)) > MOST_CELLS:
            raise too_large(name)
    return Grid("", tuple(rows))


def _best_headings(text: str, delimiter: str) -> tuple[int, int, bool]:
    """Counting marks would be misled by decimal commas. The right one brings out a row of headings."""
    best = (0, 0)
    with suppress(UnreadableError):
        for row in islice(_rows(text, delimiter), _ROWS_TRIED):
            if like := likeness(row):
                best = max(best, (like, len(row.cells)))
    # A lone column has nothing to show, and then a comma in it is least likely to be a delimiter.
    return *best, delimiter in text and delimiter != ","


def _rows(text: str, delimiter: str, keeps_indents: bool = False) -> Iterator[Row]:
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
                yield Row("", number, cells, len(fields))
    except (csv.Error, ValueError):
        raise UnreadableError(
            f"In row {number + 1}, a cell opens with a quote that is not closed at the cell's end, "
            "or is far too long.",
            "Take the quote out, or save the file again from a spreadsheet program.",
        ) from None
