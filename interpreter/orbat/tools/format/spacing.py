"""Spaces the text within lines: one space between tokens, and a table's columns lined up."""

from collections.abc import Iterator

from wcwidth import wcswidth

from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.line_structure import cells
from orbat.compiler.syntax.tables import CLAUSE_COLUMNS, ruled_lines
from orbat.compiler.syntax.tokens import SourceToken, tokenize, unquoted

INDENT = 2
# A continued line is indented further than a block, so that a reader can tell the two apart.
_CONTINUED = 4
_NO_SPACE_BEFORE = frozenset(",:)%")
# A longer cell sticks out, because padding every row to match it could multiply the size of the file.
_WIDEST_COLUMN = 120


def unspaced_positions(file: tree.File) -> set[int]:
    """The end of each token that takes no space after it, such as the first in `-1`, `slots(…)` or `4+`."""
    found = set()
    for node in tree.all_nodes(file):
        match node:
            case tree.Call(name=name) | tree.Define(name=name):
                found.add(name.span.end)
            case tree.Profile():
                for _, value in node.values:
                    found.update(range(value.span.start + 1, value.span.end))
            case tree.Operation(operator="-") | tree.Number():
                if node.span.source.text[node.span.start] in "-−–":
                    found.add(node.span.start + 1)
    return found


def spaced_lines(statement: Span, unspaced: set[int]) -> Iterator[tuple[int, int, str]]:
    """The number, extra indent and text of each line of the statement. The author's line breaks stay."""
    text, number, depth = statement.source.text, statement.line, 0
    parts: list[str] = []
    opened_at: list[int] = []
    end, no_space = statement.start, True
    for token in tokenize(statement):
        sign = token.text if token.sort == "sign" else ""
        if breaks := text.count("\n", end, token.span.start):
            yield number, depth, "".join(parts)
            number, depth, parts = number + breaks, _depth(opened_at, sign), []
        elif not no_space and sign not in _NO_SPACE_BEFORE:
            parts.append(" ")
        parts.append(_token_text(token))
        if sign == "(":
            opened_at.append(depth)
        elif sign == ")":
            opened_at.pop()
        end = token.span.end
        no_space = sign == "(" or end in unspaced
    yield number, depth, "".join(parts)


def _depth(opened_at: list[int], sign: str) -> int:
    """A continued line's extra indent. `opened_at` holds that of the line of each open bracket."""
    if sign == ")":
        return opened_at[-1]
    return opened_at[-1] + INDENT if opened_at and opened_at[-1] else _CONTINUED


def _token_text(token: SourceToken) -> str:
    if token.sort == "sign":
        return token.text
    if token.sort == "STRING":
        return token.span.source.text[token.span.start : token.span.end]
    return token.span.text


def aligned_rows(rows: list[Span], unspaced: set[int]) -> Iterator[str]:
    """The text of each row without its comment, padded by how wide the cells are on a screen."""
    ruled = ruled_lines(rows)
    found = [[] if index in ruled else cells(row) for index, row in enumerate(rows)]
    first = next(row for row in found if row)
    clause_columns = {index for index, cell in enumerate(first) if _heading(cell) in CLAUSE_COLUMNS}
    texts = []
    for row in found:
        with_clauses = () if row is first else clause_columns
        texts.append([_cell(cell, unspaced, index in with_clauses) for index, cell in enumerate(row)])
    widths = [
        max((width for width in map(_width, column) if width <= _WIDEST_COLUMN), default=0)
        for column in zip(*filter(None, texts), strict=True)
    ]
    for written, row_texts in zip(rows, texts, strict=True):
        if row_texts:
            pairs = zip(row_texts, widths, strict=True)
            padded = (text + " " * (width - _width(text)) for text, width in pairs)
            yield f"| {' | '.join(padded)} |"
        else:
            filler = "-" if written.text.partition("#")[0].strip("| ") else " "
            yield f"|{'|'.join(filler * (width + 2) for width in widths)}|"


def _heading(cell: Span) -> str:
    return fold(unquoted(cell.text) if cell.text.startswith(('"', "“", "„")) else cell.text)


def _cell(cell: Span, unspaced: set[int], is_clause: bool) -> str:
    text = cell.text
    # Whether a bar or a `#` belongs to the cell depends on the spaces around its quotes.
    if is_clause and "|" not in text and "#" not in text:
        return next(spaced_lines(cell, unspaced))[2]
    return text


def _width(text: str) -> int:
    width = wcswidth(text)
    return len(text) if width < 0 else width
