"""The cells of a spreadsheet, whether it came from a .csv or an .xlsx file."""

from collections.abc import Mapping

from attrs import frozen

from orbat.base import limits
from orbat.formats.paragraphs import TextLine, paragraph, table_row
from orbat.formats.text import UnreadableError, struck_out, too_large

MAX_BYTES = 20_000_000
_MAX_CELLS = 50_000
# A workbook also saves the rows and columns that are only coloured in.
_MAX_EMPTY_CELLS = 5_000_000
_MAX_QUOTE = 60


@frozen
class Cell:
    text: str
    # The file stored a number, so a point in the text is a decimal point and not a thousands mark.
    is_number: bool = False
    is_date: bool = False
    # Why the cell cannot be used, and how to mend it.
    fault: tuple[str, str] | None = None
    # How many columns it is merged across, and whether it continues a merged cell from the row above.
    width: int = 1
    is_repeat: bool = False
    # The text with its indent and line breaks, and whether any of it is struck out.
    typed: str = ""
    is_struck: bool = False


@frozen
class GridRow:
    """`cells` holds the cells that are not empty, by column from 0.

    `sheet` is empty if the file has only one sheet. For a .csv, `fields` counts all cells, empty or not.
    """

    sheet: str
    number: int
    cells: Mapping[int, Cell]
    fields: int = 0
    hidden: bool = False

    @property
    def place(self) -> str:
        return f"row {self.number}{self._of_sheet}"

    @property
    def quote(self) -> str:
        return quote(" | ".join(cell.text for cell in self.cells.values()))

    def column(self, column: int) -> str:
        return f"column {_letters(column)}{self._of_sheet}"

    def refusal(self, column: int, what: str, hint: str) -> UnreadableError:
        cell = f"row {self.number}, {self.column(column)}"
        return UnreadableError(f"In {cell}, {quote(self.cells[column].text)} {what}.", hint)

    @property
    def _of_sheet(self) -> str:
        return self.sheet and f" of the sheet {self.sheet}"


@frozen
class Grid:
    """One sheet. Its empty rows are left out."""

    title: str
    rows: tuple[GridRow, ...]


class CellBudget:
    def __init__(self, name: str) -> None:
        self._name, self._filled, self._seen = name, 0, 0

    def spend(self, filled: int, seen: int = 0) -> None:
        self._filled += filled
        self._seen += seen
        if self._filled > _MAX_CELLS or self._seen > _MAX_EMPTY_CELLS:
            hint = "Copy only the entries to a new spreadsheet, or split it."
            raise UnreadableError(f"{self._name} has more than the limit of {_MAX_CELLS:,} cells.", hint)


def quote(text: str) -> str:
    return f"`{text[:_MAX_QUOTE]}…`" if len(text) > _MAX_QUOTE else f"`{text}`"


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def grid_lines(grid: Grid, name: str) -> list[TextLine]:
    """Writes a sheet as roster lines. Row 7 becomes line 7, so that findings point at the right row."""
    columns = sorted({column for row in grid.rows for column in row.cells})
    if grid.rows and len(columns) * len(grid.rows) + grid.rows[-1].number > limits.ROSTER_BYTES:
        raise too_large(f"The text of {name}", limits.ROSTER_BYTES)
    lines: list[TextLine] = []
    for row in grid.rows:
        lines += [TextLine("")] * (row.number - 1 - len(lines))
        lines += table_row([_cell_lines(row, column, name) for column in columns])
    return lines


def _cell_lines(row: GridRow, column: int, name: str) -> list[TextLine]:
    cell = row.cells.get(column)
    if not cell or cell.is_repeat:
        return []
    if cell.fault:
        raise row.refusal(column, *cell.fault)
    if cell.is_struck or row.hidden:
        raise struck_out(f"Row {row.number} of {name}", cell.text)
    return paragraph(cell.typed)
