"""Turns each row of a table into the declaration of an entry, and each cell into a clause."""

import re
from collections.abc import Collection
from itertools import chain

from attrs import evolve

from orbat.base.numbers import exact
from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.grammar import Grammar
from orbat.compiler.syntax.line_structure import StatementLine, cells, every_line, is_row
from orbat.compiler.syntax.named_sizes import with_sizes
from orbat.compiler.syntax.tokens import STRING, ParseError, SourceToken, check_digits, tokenize, unquoted

CLAUSE_COLUMNS = ("aka", "is", "in", "has", "cost", "limit")
COLUMNS = ("name", "points", "points per model", "note", *CLAUSE_COLUMNS)

# A row that only draws a line, such as `|---|---|`.
RULED = re.compile(r"[-–—:|+\s]*")
NUMBER = re.compile(r"[-−]?[0-9]+(\.[0-9]+)?")


def ruled_lines(rows: list[Span]) -> set[int]:
    """The indexes of the rows that only draw a line.

    Such a row may end in a comment only if it has every column. So `| - | #1 Squad |` is an ordinary row.
    """
    wordless = {index: row for index, row in enumerate(rows) if RULED.fullmatch(row.text.partition("#")[0])}
    width = next((len(cells(row)) for index, row in enumerate(rows) if index not in wordless), 0)
    return {index for index, row in wordless.items() if "#" not in row.text or len(cells(row)) == width}


def read_table(
    table: tree.Table, lines: list[StatementLine], grammar: Grammar, problems: Problems
) -> tree.Table:
    rows = []
    for line in every_line(lines):
        if is_row(line):
            rows.append(line.span)
        else:
            hint = "Each row starts with `|`. To say more about one of them, use `amend` after the table."
            problems.error("table", line.span, "Only rows can be indented under a table.", hint)
    ruled = ruled_lines(rows)
    rows = [row for index, row in enumerate(rows) if index not in ruled]
    if not rows:
        problems.error("table", table.span, "This table has no rows.", "Indent its rows under this line.")
        return table
    headings = [cell_text(cell) for cell in cells(rows[0])]
    columns = [fold(heading.text) for heading in headings]
    for index, heading in enumerate(headings):
        if columns[index] in columns[:index]:
            problems.error("table", heading.span, f"This table has two `{heading.text}` columns.")
    if "name" not in columns:
        problems.error("table", rows[0], "A table's first row names its columns, and one must be `name`.")
        return table
    sizes = [fold(size.name.text) for size in table.sizes]
    for size in table.sizes:
        if table.sort != "unit":
            problems.error("table", size.span, "Only a table of units can have sizes.")
        elif fold(size.name.text) not in columns:
            hint = "Add one, with the price of that size in each row."
            problems.error("table", size.span, f"This table has no `{size.name.text}` column.", hint)
    entries = [entry for row in rows[1:] if (entry := _read_row(table, headings, row, grammar, problems))]
    stats = tuple(heading for heading in headings if fold(heading.text) not in (*COLUMNS, *sizes))
    return evolve(table, stat_columns=stats, block=tuple(entries))


def _read_row(
    table: tree.Table, headings: list[tree.Name], row: Span, grammar: Grammar, problems: Problems
) -> tree.Declaration | None:
    found = cells(row)
    if len(found) != len(headings):
        message = f"This row has {len(found)} cells, but the table has {len(headings)} columns."
        problems.error("table", row, message, "An empty cell still needs its `|`.")
    name, clauses = None, list(table.shared)
    sizes = {fold(size.name.text): size for size in table.sizes}
    for heading, cell in zip(headings, found, strict=False):
        try:
            if cell.text and fold(heading.text) == "name":
                name = cell_text(cell)
            elif size := sizes.get(fold(heading.text)):
                if not RULED.fullmatch(cell.text) and len(found) == len(headings):
                    clauses.append(_read_size(size, heading, cell, grammar))
            elif cell.text and len(found) == len(headings):
                clauses.append(read_cell(heading, cell, grammar))
        except ParseError as error:
            problems.add(error.problem)
    if name is None:
        problems.error("table", row, "This row has no name.")
        return None
    if sizes and all(RULED.fullmatch(cell.text) for cell in _cells_under(sizes, headings, found)):
        hint = "Give it a price under one of the sizes, or put it in a table without sizes."
        problems.error("table", row, f"{name.text} has no size.", hint)
    return with_sizes(tree.Declaration(row, table.sort, (name,), block=tuple(clauses)), problems)


def _cells_under(columns: Collection[str], headings: list[tree.Name], row: list[Span]) -> list[Span]:
    return [cell for heading, cell in zip(headings, row, strict=False) if fold(heading.text) in columns]


def _read_size(size: tree.SizeName, heading: tree.Name, cell: Span, grammar: Grammar) -> tree.Size:
    """The cell holds what follows the colon of a `size` line."""
    opening = [SourceToken("word", "size", cell), SourceToken("STRING", heading.text, cell)]
    line = grammar.statement(chain(opening, [SourceToken("sign", ":", cell)], tokenize(cell)))
    # The size is named in the table's own line and in its heading, and an editor must find both.
    return tree.Size(cell, size, block=(tree.NameList(cell, "is", (heading,)), *line.block))


def read_cell(heading: tree.Name, cell: Span, grammar: Grammar) -> tree.Statement:
    column = fold(heading.text)
    if column in CLAUSE_COLUMNS:
        return grammar.statement(chain([SourceToken("word", column, cell)], tokenize(cell)))
    if column == "note":
        return tree.QuotedText(cell, "note", cell_text(cell))
    number = _number(cell)
    if column not in COLUMNS:
        return tree.Profile(cell, ((heading, number or cell_text(cell)),))
    if cell.text.startswith("+") and (extra := _number(_after_sign(cell))):
        # `+20` is added to the price of the entry's kind, if it has one.
        price = tree.Chain(cell, ("+",), (tree.Keyword(cell, "usual"), extra))
        return tree.Cost(cell, price, column == "points per model")
    if number is None and fold(cell.text) != "free":
        hint = "Write a number such as 4.5, or `free`. Anything more goes in a `cost` column."
        raise ParseError(cell, f"`{cell.text}` is not a number of points.", hint, "table")
    return tree.Cost(cell, number or tree.Number(cell, 0), column == "points per model")


def _number(cell: Span) -> tree.Number | None:
    if not NUMBER.fullmatch(cell.text):
        return None
    check_digits(cell)
    return tree.Number(cell, exact(cell.text.replace("−", "-")))


def _after_sign(cell: Span) -> Span:
    return Span(cell.source, cell.end - len(cell.text[1:].lstrip()), cell.end)


def cell_text(cell: Span) -> tree.Name:
    quoted = bool(re.fullmatch(STRING, cell.text))
    return tree.Name(cell, unquoted(cell.text) if quoted else cell.text, quoted)
