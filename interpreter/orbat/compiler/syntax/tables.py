"""Reads a table's rows as the declarations that they stand for."""

import re
from collections.abc import Iterator
from itertools import chain

from attrs import evolve

from orbat.base import limits
from orbat.base.numbers import exact
from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.grammar import Grammar
from orbat.compiler.syntax.indentation import Line
from orbat.compiler.syntax.tokens import STRING, Misread, Word, unquoted, words

CLAUSE_COLUMNS = ("aka", "is", "in", "has", "cost", "limit")
COLUMNS = ("name", "points", "points per model", "note", *CLAUSE_COLUMNS)

# A quote only starts text at the start of a word, so a range of 24" is no opening quote.
_CELL_MARKS = re.compile(rf"(?<![^\s|,])(?:{STRING})|[|#]")
RULED = re.compile(r"[-–—:|+\s]*")
_NUMBER = re.compile(r"[-−]?[0-9]+(\.[0-9]+)?")


def cells(row: Span) -> list[Span]:
    """The row's cells without their padding. The bar at the end of a row may be left off."""
    text, found, start, end = row.source.text, [], row.start + 1, row.end
    for mark in _CELL_MARKS.finditer(text, start, end):
        if mark[0] == "|":
            found.append((start, mark.start()))
            start = mark.end()
        elif mark[0] == "#" and (not text[start : mark.start()].strip() or "|" not in text[mark.end() : end]):
            end = mark.start()
            break
    if text[start:end].strip():
        found.append((start, end))
    return [_trimmed(Span(row.source, start, end)) for start, end in found]


def ruled_lines(rows: list[Span]) -> set[int]:
    """Their places. One with a comment spans the table, unlike a row cut short: `| - | #1 Squad |`."""
    wordless = {place: row for place, row in enumerate(rows) if RULED.fullmatch(row.text.partition("#")[0])}
    width = next((len(cells(row)) for place, row in enumerate(rows) if place not in wordless), 0)
    return {place for place, row in wordless.items() if "#" not in row.text or len(cells(row)) == width}


def read_table(table: tree.Table, lines: list[Line], grammar: Grammar, problems: Problems) -> tree.Table:
    rows = list(_rows(lines, problems))
    ruled = ruled_lines(rows)
    rows = [row for place, row in enumerate(rows) if place not in ruled]
    if not rows:
        problems.error("table", table.span, "This table has no rows.", "Indent its rows under this line.")
        return table
    headings = [_text(cell) for cell in cells(rows[0])]
    columns = [fold(heading.text) for heading in headings]
    for place, heading in enumerate(headings):
        if columns[place] in columns[:place]:
            problems.error("table", heading.span, f"This table has two `{heading.text}` columns.")
    if "name" not in columns:
        problems.error("table", rows[0], "A table's first row names its columns, and one must be `name`.")
        return table
    entries = [entry for row in rows[1:] if (entry := _entry(table, headings, row, grammar, problems))]
    stats = tuple(heading for heading in headings if fold(heading.text) not in COLUMNS)
    return evolve(table, stat_columns=stats, block=tuple(entries))


def _rows(lines: list[Line], problems: Problems) -> Iterator[Span]:
    for line in lines:
        if line.span.text.startswith("|"):
            yield line.span
        else:
            hint = "Each row starts with `|`. To say more about one of them, use `amend` after the table."
            problems.error("table", line.span, "Only rows can stand under a table.", hint)
        yield from _rows(line.block, problems)


def _entry(
    table: tree.Table, headings: list[tree.Name], row: Span, grammar: Grammar, problems: Problems
) -> tree.Declaration | None:
    found = cells(row)
    if len(found) != len(headings):
        message = f"This row has {len(found)} cells, but the table has {len(headings)} columns."
        problems.error("table", row, message, "An empty cell still needs its `|`.")
    name, clauses = None, list(table.shared)
    for heading, cell in zip(headings, found, strict=False):
        try:
            if cell.text and fold(heading.text) == "name":
                name = _text(cell)
            elif cell.text and len(found) == len(headings):
                clauses.append(_clause(heading, cell, grammar))
        except Misread as mistake:
            problems.add(mistake.problem)
    if name is None:
        problems.error("table", row, "This row has no name.")
        return None
    return tree.Declaration(row, table.sort, (name,), block=tuple(clauses))


def _clause(heading: tree.Name, cell: Span, grammar: Grammar) -> tree.Statement:
    column = fold(heading.text)
    if column in CLAUSE_COLUMNS:
        return grammar.statement(chain([Word("word", column, cell)], words(cell)))
    if column == "note":
        return tree.Remark(cell, "note", _text(cell))
    number = _number(cell)
    if column not in COLUMNS:
        return tree.Profile(cell, ((heading, number or _text(cell)),))
    if number is None and fold(cell.text) != "free":
        hint = "Write a number such as 4.5, or `free`. Anything more goes in a `cost` column."
        raise Misread(cell, f"`{cell.text}` is not a number of points.", hint, "table")
    return tree.Cost(cell, number or tree.Number(cell, 0), column == "points per model")


def _number(cell: Span) -> tree.Number | None:
    if not _NUMBER.fullmatch(cell.text):
        return None
    if sum(map(str.isdecimal, cell.text)) > limits.DIGITS:
        raise Misread(cell, f"A number may have at most {limits.DIGITS} digits.", code="too-big")
    return tree.Number(cell, exact(cell.text.replace("−", "-")))


def _text(cell: Span) -> tree.Name:
    quoted = bool(re.fullmatch(STRING, cell.text))
    return tree.Name(cell, unquoted(cell.text) if quoted else cell.text, quoted)


def _trimmed(cell: Span) -> Span:
    text = cell.source.text[cell.start : cell.end]
    start = cell.start + len(text) - len(text.lstrip())
    return Span(cell.source, start, start + len(text.strip()))
