"""A spreadsheet of units or equipment becomes Orbat tables."""

import re
from collections.abc import Callable
from pathlib import Path

from orbat.exchange.importing.phrases import tidy
from orbat.exchange.importing.spreadsheets.entries import table_of
from orbat.exchange.importing.spreadsheets.lists import lists_in
from orbat.exchange.importing.spreadsheets.writing import orbat_text
from orbat.formats.delimited import delimited_grid
from orbat.formats.grids import MOST_BYTES
from orbat.formats.text import UnreadableError, read_bytes

_DELIMITED = (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xlsm")
# The last are spreadsheets too, and are told how to become one that can be read.
SUFFIXES = (*_DELIMITED, *_WORKBOOKS, ".xls", ".ods", ".numbers")


def convert(path: Path, remark: Callable[[str], None] = lambda _: None) -> dict[str, str]:
    """A file's name and its text. Raises `Unreadable`.

    `remark` is told of all that was passed over or guessed, which the text has as comments too.
    """
    remarks: list[str] = []
    if path.suffix.lower() in _DELIMITED:
        grids = [delimited_grid(read_bytes(path, path.name, MOST_BYTES), path.name)]
    elif path.suffix.lower() in _WORKBOOKS:
        from orbat.formats.workbooks import workbook_grids

        grids = workbook_grids(read_bytes(path, path.name, MOST_BYTES), path.name, remarks)
    else:
        raise UnreadableError(
            f"{path.name} is not a .csv, .tsv or .xlsx file.", "Open it, and save it as .xlsx."
        )
    lists = [each for grid in grids for each in lists_in(grid, remarks)]
    if not lists:
        raise UnreadableError(
            f"{path.name} has no row of headings with entries below it.",
            "Put a row above the entries that names the columns, such as Name and Points.",
        )
    tables = [table_of(each, path.stem, remarks) for each in lists]
    text = orbat_text(tidy(path.stem), tables, remarks)
    for each in remarks:
        remark(tidy(each))
    stem = "-".join(re.findall(r"[^\W_]+", tidy(path.stem).lower())) or "table"
    return {f"{stem}.orbat": text}
