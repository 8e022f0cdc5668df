"""A sheet's cells, whichever kind of file they came from."""

from collections.abc import Mapping

from attrs import frozen

from orbat.formats.text import UnreadableError

MOST_BYTES = 20_000_000
MOST_CELLS = 50_000
_LONGEST_QUOTE = 60


@frozen
class Cell:
    """The text `is_number` if the file stored a number, whose point is then no thousands mark.

    A `fault` is why the cell cannot be used, and the fix. `width` is the columns that it is merged across,
    and it `is_repeat` in the further rows that it is merged down. `typed` is its text with its indent and
    line breaks. It `is_struck` if any of that is struck out.
    """

    text: str
    is_number: bool = False
    is_date: bool = False
    fault: tuple[str, str] | None = None
    width: int = 1
    is_repeat: bool = False
    typed: str = ""
    is_struck: bool = False


@frozen
class Row:
    """`cells` are those that are not empty, by column from 0. `sheet` is empty in a file of one sheet.

    In a text file, `fields` is the number of its cells, with the empty ones.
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
    """`rows` are those that are not empty."""

    title: str
    rows: tuple[Row, ...]


def quote(text: str) -> str:
    return f"`{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}`"


def too_large(name: str) -> UnreadableError:
    return UnreadableError(
        f"{name} has more than the limit of {MOST_CELLS:,} cells.",
        "Copy only the entries to a new spreadsheet, or split it.",
    )


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
