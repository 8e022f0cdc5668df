"""Reads a list that is kept in an Excel workbook."""

import re

from orbat.base import limits
from orbat.base.text import listed
from orbat.formats.archives import Allowance, members
from orbat.formats.csv import grid_lines
from orbat.formats.lines import Line, not_read
from orbat.formats.text import UnreadableError
from orbat.formats.workbooks import workbook_grids


def read(data: bytes, name: str) -> list[Line]:
    for path, content in members(data, name, (".xml",), Allowance(limits.DOCUMENT_BYTES)):
        if path.startswith("xl/drawings/") and b"<a:t>" in content:
            raise not_read(name, "a text box")
        # openpyxl gives the fonts inside a cell only if its text is kept apart from the sheet, as Excel does.
        if path.startswith("xl/worksheets/") and re.search(rb'<strike(?! val="[0f])', content):
            raise not_read(name, "text that is struck out")
    grids = [grid for grid in workbook_grids(data, name, []) if grid.rows]
    # They may be parts of one list, several lists, or a list and its prices.
    if len(grids) > 1:
        raise UnreadableError(
            f"{name} has {len(grids)} sheets that are not empty: {listed(grid.title for grid in grids)}.",
            "Put the whole list on one sheet, and hide or delete the others.",
        )
    return grid_lines(grids[0], name) if grids else []
