"""Reads an .xlsx file: what each cell shows, and for a formula the result that was saved with it."""

import datetime
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from io import BytesIO
from typing import IO, Any

import openpyxl
from attrs import evolve
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.xml.functions import iterparse

from orbat.base import limits
from orbat.base.text import listed
from orbat.formats.archives import ByteBudget, is_zip, unpack
from orbat.formats.grids import MAX_BYTES, Cell, CellBudget, Grid, GridRow, grid_lines
from orbat.formats.paragraphs import TextLine
from orbat.formats.text import UnreadableError, not_read, tidy

_Cells = dict[int, dict[int, Cell]]

# What a row costs to pass, in empty cells. A sheet may be formatted down to its millionth row.
_ROW_COST = 3
_SHOWS_PLUS = re.compile(r'[0#]("\+"|\\?\+)$')
_UNSAVED = (
    "is a formula whose result was not saved",
    "Open the file in a spreadsheet program and save it again.",
)
_FAILED = ("is a formula's error", "Mend the formula, or type the value.")


def read(data: bytes, name: str) -> list[TextLine]:
    """Reads a roster."""
    for path, content in unpack(data, name, (".xml",), ByteBudget(limits.DOCUMENT_BYTES)):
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


def workbook_grids(data: bytes, name: str, remarks: list[str]) -> list[Grid]:
    """Reads each visible sheet. What the user should know, such as skipped sheets, is added to `remarks`."""
    hint = "Open it, and save it as .xlsx with no password."
    damaged = UnreadableError(f"{name} is not an .xlsx workbook, is damaged, or has a password.", hint)
    if not is_zip(data):
        raise damaged
    parts = [part for part, _ in unpack(data, name, (".xml",), ByteBudget(MAX_BYTES))]
    if any("comment" in part.lower() for part in parts):
        remarks.append("Comments on cells were passed over. To keep one, put it in a column headed Note.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_grids(data, name, remarks))
    except UnreadableError:
        raise
    except Exception:  # openpyxl has no error of its own: a damaged part fails wherever it is first used.
        raise damaged from None


def _grids(data: bytes, name: str, remarks: list[str]) -> Iterator[Grid]:
    # Unless it is read-only, openpyxl makes a cell for every place in a merged range, however large.
    formulas = openpyxl.load_workbook(BytesIO(data), read_only=True)
    reader = ExcelReader(BytesIO(data), read_only=True, data_only=True, rich_text=True)
    reader.read()
    results = reader.wb
    paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    budget = CellBudget(name)
    for sheet, with_formulas in zip(results.worksheets, formulas.worksheets, strict=True):
        title = tidy(sheet.title)
        if sheet.sheet_state != "visible":
            remarks.append(f"The sheet {title} is hidden, and was passed over.")
            continue
        cells = _cells(sheet, with_formulas, budget)
        with reader.archive.open(paths[sheet.title]) as xml:
            hidden = _apply_layout(xml, cells, budget)
        if hidden:
            remarks.append(f"Hidden rows of the sheet {title} were read too: {listed(map(str, hidden))}.")
        called = title if len(results.worksheets) > 1 else ""
        unseen = set(hidden)
        rows = (
            GridRow(called, number, dict(sorted(row.items())), hidden=number in unseen)
            for number, row in sorted(cells.items())
        )
        yield Grid(title, tuple(rows))


def _cells(sheet: Any, with_formulas: Any, budget: CellBudget) -> _Cells:
    # Some programs state a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    with_formulas.reset_dimensions()
    cells: _Cells = {}
    for number, (row, typed) in enumerate(zip(sheet.rows, with_formulas.rows, strict=True), 1):
        pairs = enumerate(zip(row, typed, strict=True))
        found = {at: cell for at, pair in pairs if pair[1].value is not None and (cell := _cell(*pair)).text}
        budget.spend(len(found), _ROW_COST + len(row))
        if found:
            cells[number] = found
    return cells


def _cell(saved: Any, typed: Any) -> Cell:
    cell = _value(saved, typed)
    # The cell that stands in for a formula with no saved result has no style.
    styled = getattr(saved, "has_style", False)
    margin = "  " * int(saved.alignment.indent) if styled else ""
    pieces = saved.value if isinstance(saved.value, CellRichText) else [saved.value]
    fonts = [each.font if isinstance(each, TextBlock) else saved.font for each in pieces]
    text = str(saved.value) if isinstance(saved.value, str | CellRichText) else cell.text
    return evolve(cell, typed=margin + text, is_struck=any(font and font.strike for font in fonts))


def _value(saved: Any, typed: Any) -> Cell:
    match saved.value:
        case None if saved.data_type == "str":
            return Cell("")
        case None:
            return Cell(tidy(str(getattr(typed.value, "text", typed.value))), fault=_UNSAVED)
        case bool(value):
            return Cell("yes" if value else "no")
        case int(value) | float(value):
            # A spreadsheet works to 15 digits. What lies beyond them is the noise of binary fractions.
            number = Decimal(f"{value:.15g}")
            if saved.number_format.endswith("%"):
                return Cell(f"{(number * 100).normalize():f}%")
            if _SHOWS_PLUS.search(saved.number_format):
                return Cell(f"{number:f}+")
            return Cell(f"{number:f}", is_number=True)
        case datetime.date() | datetime.time() | datetime.timedelta():
            return Cell(str(saved.value).removesuffix(" 00:00:00"), is_date=True)
    return Cell(tidy(str(saved.value)), fault=_FAILED if saved.data_type == "e" else None)


def _apply_layout(xml: IO[bytes], cells: _Cells, budget: CellBudget) -> list[int]:
    """Merges cells and returns the hidden rows. A read-only sheet tells neither, so this reads its XML."""
    hidden = []
    for _, element in iterparse(xml):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            _merge(cells, element.get("ref", ""), budget)
        elif tag == "row" and element.get("hidden") in ("1", "true"):
            hidden.append(int(element.get("r", 0)))
        element.clear()
    return [number for number in hidden if number in cells]


def _merge(cells: _Cells, reference: str, budget: CellBudget) -> None:
    """Repeats a cell that is merged downwards in each of those rows that has other content."""
    left, top, right, bottom = (each or 0 for each in range_boundaries(reference))
    if not (first := cells.get(top, {}).get(left - 1)):
        return
    budget.spend(0, bottom - top + 1)
    for number in range(top, bottom + 1):
        if row := cells.get(number):
            budget.spend(1, len(row))
            # LibreOffice keeps what a merge has covered, and nobody can see it.
            shown = {at: cell for at, cell in row.items() if not left <= at < right}
            cells[number] = shown | {left - 1: evolve(first, width=right - left + 1, is_repeat=number > top)}
