"""Parses a whole file, one statement at a time, and keeps going after a mistake."""

import re
from contextlib import suppress
from itertools import takewhile
from textwrap import dedent
from typing import Any

from attrs import evolve

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Source, Span
from orbat.base.text import nearest, suggesting
from orbat.base.version import LANGUAGE_VERSION
from orbat.compiler.syntax import line_structure, tree
from orbat.compiler.syntax.grammar import Grammar
from orbat.compiler.syntax.line_structure import StatementLine, cells, is_row
from orbat.compiler.syntax.named_sizes import with_added_sizes, with_sizes
from orbat.compiler.syntax.slips import lines_meant
from orbat.compiler.syntax.tables import read_table
from orbat.compiler.syntax.tokens import ParseError, SourceToken, tokenize
from orbat.model.symbols import ENTRY_SORTS

_DECLARING = ("category", "currency", "define", "force", "item", "kind", "model", "setting", "stat", "unit")
_OPENING = (*_DECLARING, "advice", "rule", "rulebook", "table", "use", "variant")


def parse(source: Source, grammar: Grammar) -> tree.File:
    problems = Problems()
    return file_of(source, line_structure.split_statements(source, problems), grammar, problems)


def file_of(source: Source, lines: list[StatementLine], grammar: Grammar, problems: Problems) -> tree.File:
    statements = StatementParser(grammar, problems).block(lines)
    for statement in statements[:1]:
        if isinstance(statement, tree.Language) and statement.version not in range(1, LANGUAGE_VERSION + 1):
            # Whatever else looks wrong may be right in that version, so this is the only message.
            problems, statements = Problems(), (tree.Unread(statement.span, "language", ()),)
            stated = statement.span.text
            message = f"This file is in {stated}, but this Orbat reads language {LANGUAGE_VERSION}."
            problems.error("language", statement.span, message, "A newer Orbat may read it.")
    return tree.File(source, statements, problems.in_order())


def _moved(value: Any, source: Source, distance: int) -> Any:
    """A copy of a tree, with every span in this source and `distance` characters further on."""
    sort = type(value)
    if sort is Span:
        return Span(source, value.start + distance, value.end + distance, value.words)
    if sort is tuple:
        return tuple([_moved(each, source, distance) for each in value])
    if not isinstance(value, tree.SyntaxNode):
        return value
    copy = object.__new__(sort)
    fields = vars(copy)
    for name, each in vars(value).items():
        fields[name] = _moved(each, source, distance)
    return copy


class StatementParser:
    def __init__(self, grammar: Grammar, problems: Problems) -> None:
        self._grammar = grammar
        self._problems = problems
        self._parsed: dict[str, tuple[int, tree.Statement]] = {}

    def block(self, lines: list[StatementLine]) -> tuple[tree.Statement, ...]:
        return tuple(map(self._statement, lines))

    def _statement(self, line: StatementLine) -> tree.Statement:
        if line.faulty:
            return self._unread(line)
        try:
            statement = self._parse(line.span)
        except ParseError as error:
            self._problems.add(self._with_line_meant(error.problem, line.span))
            return self._unread(line)
        if isinstance(statement, tree.Table):
            return read_table(statement, line.block, self._grammar, self._problems)
        if isinstance(statement, tree.Test):
            return self._test(statement, line)
        if not line.block:
            return statement
        statement = evolve(statement, block=statement.block + self.block(line.block))
        if isinstance(statement, tree.Amend):
            return with_added_sizes(statement, self._problems)
        return with_sizes(statement, self._problems) if isinstance(statement, tree.Declaration) else statement

    def _parse(self, span: Span) -> tree.Statement:
        """Imported files repeat most of their lines, and copying a tree is quicker than parsing it."""
        text = span.source.text[span.start : span.end]
        if text in self._parsed:
            start, first = self._parsed[text]
            with suppress(RecursionError):
                copy: tree.Statement = _moved(first, span.source, span.start - start)
                return copy
        statement = self._grammar.line(span)
        self._parsed[text] = span.start, statement
        return statement

    def _with_line_meant(self, problem: Problem, line: Span) -> Problem:
        written = line.source.text[line.start : line.end]
        if not (meant := lines_meant(written, self._is_right)):
            return problem
        message = "Orbat cannot read this line as it is written."
        return Problem("slip", message, line, suggesting(meant, "`{}`"), meant=tuple(meant))

    def _is_right(self, line: str) -> bool:
        span = Span(Source("", line), 0, len(line))
        try:
            return line.startswith("#") or bool(self._grammar.line(span))
        except ParseError:
            return False

    def _test(self, test: tree.Test, line: StatementLine) -> tree.Test:
        """Separates a test's `expect` lines from its roster."""
        roster, expectations = [], []
        for span in line.test_block:
            statement = line_structure.without_comment(span)
            expects = re.match(r"expect\b", statement.text, re.IGNORECASE)
            if expects:
                expectations.append(self._statement(StatementLine(statement, "")))
            roster.append("" if expects or not statement.text else span.source.text[span.start : span.end])
        return evolve(test, roster=dedent("\n".join(roster)), block=tuple(expectations))

    def _unread(self, line: StatementLine) -> tree.Unread:
        """Guesses which names a faulty statement meant to declare."""
        found: list[SourceToken] = []
        with suppress(ParseError):
            found.extend(tokenize(line.span))
        opening, _, rest = found[0].text.partition(" ") if found else ("", "", "")
        first_word = "".join(nearest(opening, _OPENING))
        names = [tree.Name(token.span, token.text) for token in found[1:] if token.sort != "sign"]
        if rest:
            names.insert(0, tree.Name(found[0].span, rest))
        if first_word in ENTRY_SORTS:
            # What follows `is` or `in` is declared elsewhere.
            names = names[:1] + list(takewhile(lambda name: name.text not in ("is", "in"), names[1:]))
        elif first_word not in ("category", "currency", "kind", "stat"):
            names = names[:1] if first_word in (*_DECLARING, "advice", "rule") else []
        rows = [inner for inner in line.block if is_row(inner)]
        names += [tree.Name(cell, cell.text.strip('"')) for row in rows for cell in cells(row.span)[:1]]
        return tree.Unread(line.span, first_word, tuple(names), block=() if rows else self.block(line.block))
