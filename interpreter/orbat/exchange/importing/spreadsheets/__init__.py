"""Converts a spreadsheet of units or equipment into Orbat tables, in four stages:

1. `find_lists` finds each row of headings and the rows below it, and decides what each column holds.
2. `read_entries` reads each row, with its prices and limits.
3. `read_bounds` turns columns such as `Min` and `Unit size` into rules.
4. `write_tables` writes the tables, and checks that they load.

Each stage adds a sentence to `remarks` for anything that it guesses or passes over.
"""

import re
from collections.abc import Callable
from pathlib import Path

from orbat.formats.csv import delimited_grid
from orbat.formats.grids import MAX_BYTES
from orbat.formats.text import UnreadableError, tidy
from orbat.workspace.files import read_bytes

from .find_lists import find_lists, heading_score
from .read_bounds import add_rules
from .read_entries import read_table
from .write_tables import write_tables

_DELIMITED = (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xlsm")
# The last three cannot be read. They are listed so that the error can say how to convert them.
SUFFIXES = (*_DELIMITED, *_WORKBOOKS, ".xls", ".ods", ".numbers")


def convert(path: Path, remark: Callable[[str], None] = lambda _: None) -> dict[str, str]:
    """Returns the Orbat text by its file's name. Raises `UnreadableError`.

    `remark` is called with each remark. They are also written as comments at the top of the text.
    """
    remarks: list[str] = []
    if path.suffix.lower() in _DELIMITED:
        grids = [delimited_grid(read_bytes(path, path.name, MAX_BYTES), path.name, heading_score)]
    elif path.suffix.lower() in _WORKBOOKS:
        # openpyxl is slow to import.
        from orbat.formats.xlsx import workbook_grids

        grids = workbook_grids(read_bytes(path, path.name, MAX_BYTES), path.name, remarks)
    else:
        hint = "Open it, and save it as .xlsx."
        raise UnreadableError(f"{path.name} is not a .csv, .tsv or .xlsx file.", hint)
    lists = [each for grid in grids for each in find_lists(grid, remarks)]
    if not lists:
        hint = "Put a row above the entries that names the columns, such as Name and Points."
        raise UnreadableError(f"{path.name} has no row of headings with entries below it.", hint)
    tables = [read_table(each, path.stem, remarks) for each in lists]
    army_rules = [line for table in tables for line in add_rules(table, remarks)]
    text = write_tables(tidy(path.stem), tables, army_rules, remarks)
    for each in remarks:
        remark(tidy(each))
    stem = "-".join(re.findall(r"[^\W_]+", tidy(path.stem).lower())) or "table"
    return {f"{stem}.orbat": text}
