"""A file whose blocks and `define`s are parsed one line at a time, when they are first needed."""

from functools import cached_property

from attrs import frozen

from orbat.base.problems import Problems
from orbat.base.spans import Source, Span
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.file_index import NAME, Extent, FileIndex, name_text
from orbat.compiler.syntax.grammar import Grammar
from orbat.compiler.syntax.line_structure import StatementLine
from orbat.compiler.syntax.parser import StatementParser, file_of
from orbat.compiler.syntax.tables import cell_text, read_cell
from orbat.compiler.syntax.tokens import ParseError


@frozen(slots=False)
class IndexedFile(tree.File):
    """`statements` are only those that the index does not cover."""

    index: FileIndex
    grammar: Grammar

    def names_in(self, extent: Extent) -> list[tree.Name]:
        """For a line that is only a list of names. Most are, and this is far quicker than the parser."""
        source, (start, end, _) = self.source, extent
        return [
            tree.Name(Span(source, *found.span()), name_text(found[0]), found[0][0] == '"')
            for found in NAME.finditer(source.text, start, end)
        ]

    def statement(self, extent: Extent, parser: StatementParser) -> tree.Statement:
        """It is parsed once, however often the file is resolved while a house rule is typed."""
        if (known := self._statements.get(extent[0])) is None:
            known = parser.block([_line(self.source, extent)])[0]
            # A mistake has to be reported to each load.
            if not any(isinstance(each, tree.Unread) for each in tree.all_statements([known])):
                self._statements[extent[0]] = known
        return known

    @cached_property
    def _statements(self) -> dict[int, tree.Statement]:
        return {}

    def cell(self, extent: Extent, problems: Problems) -> tree.Statement:
        start, end, ((heading_start, heading_end, _),) = extent
        heading, cell = (
            cell_text(Span(self.source, heading_start, heading_end)),
            Span(self.source, start, end),
        )
        try:
            return read_cell(heading, cell, self.grammar)
        except ParseError as error:
            problems.add(error.problem)
            return tree.Unread(cell, "", ())


def parse_indexed(source: Source, index: FileIndex, grammar: Grammar) -> IndexedFile:
    file = file_of(source, [_line(source, extent) for extent in index.others], grammar, Problems())
    return IndexedFile(source, file.statements, file.problems, index, grammar)


def _line(source: Source, extent: Extent) -> StatementLine:
    start, end, block = extent
    return StatementLine(Span(source, start, end), "", block=[_line(source, each) for each in block])
