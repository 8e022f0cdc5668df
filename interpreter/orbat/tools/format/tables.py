"""Lines up a table's columns by how wide their text is on a screen."""

from collections.abc import Iterator

from wcwidth import wcswidth

from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.syntax.tables import CLAUSE_COLUMNS, cells, ruled_lines
from orbat.compiler.syntax.tokens import unquoted
from orbat.tools.format.spacing import spaced

# A longer cell sticks out, since padding every row to match it could multiply the size of the file.
_WIDEST_COLUMN = 120


def aligned(rows: list[Span], joined: set[int]) -> Iterator[str]:
    """A text for each row, without its comment."""
    ruled = ruled_lines(rows)
    found = [[] if place in ruled else cells(row) for place, row in enumerate(rows)]
    first = next(row for row in found if row)
    clause_columns = {place for place, cell in enumerate(first) if _heading(cell) in CLAUSE_COLUMNS}
    texts = [
        [_cell(cell, joined, row is not first and place in clause_columns) for place, cell in enumerate(row)]
        for row in found
    ]
    widths = [
        max((width for width in map(_width, column) if width <= _WIDEST_COLUMN), default=0)
        for column in zip(*filter(None, texts), strict=True)
    ]
    for written, row_texts in zip(rows, texts, strict=True):
        if row_texts:
            padded = (
                text + " " * (width - _width(text)) for text, width in zip(row_texts, widths, strict=True)
            )
            yield f"| {' | '.join(padded)} |"
        else:
            filler = "-" if written.text.partition("#")[0].strip("| ") else " "
            yield f"|{'|'.join(filler * (width + 2) for width in widths)}|"


def _heading(cell: Span) -> str:
    return fold(unquoted(cell.text) if cell.text.startswith(('"', "“", "„")) else cell.text)


def _cell(cell: Span, joined: set[int], is_clause: bool) -> str:
    text = cell.text
    # Whether a bar or a `#` belongs to the cell depends on the spaces around its quotes.
    if is_clause and "|" not in text and "#" not in text:
        return next(spaced(cell, joined))[2]
    return text


def _width(text: str) -> int:
    width = wcswidth(text)
    return len(text) if width < 0 else width
