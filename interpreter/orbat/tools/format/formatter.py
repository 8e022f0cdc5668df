"""Lays a file out line by line, and checks that the result still means the same."""

from collections.abc import Iterator

from attrs import frozen

from orbat.base.problems import Problem, Problems, RulebookError
from orbat.base.spans import Source, Span
from orbat.compiler.syntax import line_structure, tree
from orbat.compiler.syntax.line_structure import StatementLine, comments, split_statements
from orbat.tools.format.spacing import INDENT, aligned_rows, spaced_lines, unspaced_positions
from orbat.workspace.uncached_load import parse_source


def formatted(text: str, name: str = "the file") -> str:
    """Raises `RulebookError` for a syntax error, or if the new text cannot be shown to mean the same."""
    source = Source(name, text)
    file = parse_source(source)
    if file.problems:
        raise RulebookError(file.problems)
    lines = split_statements(source, Problems())
    comment_at = comments(source, lines)
    result = "".join(f"{line}\n" for line in _Formatter(file, lines, comment_at).lines())
    if result != text and not _says_the_same(Source(name, result), file, comment_at):
        message = f"Laying out {name} would change what it says, so it is left as it is."
        raise RulebookError([Problem("layout", message, hint="This is a fault in Orbat, not in the file.")])
    return result


def _says_the_same(source: Source, file: tree.File, comment_at: dict[int, str]) -> bool:
    again = parse_source(source)
    kept = comments(source, split_statements(source, Problems()))
    same_comments = list(kept.values()) == list(comment_at.values())
    return not again.problems and same_comments and _meaning(again) == _meaning(file)


def _meaning(file: tree.File) -> list[object]:
    """The tree as a flat list without positions, which is equal for files that differ only in layout."""

    def without_nodes(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(without_nodes, value))
        return type(value) if isinstance(value, tree.SyntaxNode | Span) else value

    found = [without_nodes(file.statements)]
    for node in tree.all_nodes(file):
        if isinstance(node, tree.Test):
            # Space at the end of a roster's line, or of the whole roster, means nothing.
            roster = [line.rstrip() for line in node.roster.rstrip().split("\n")]
            found += [node.name, roster, len(node.block)]
        else:
            found += map(without_nodes, vars(node).values())
    return found


@frozen
class _OutputLine:
    """A line as it will be written. `old_indent` is None if it only continues a statement."""

    text: str
    old_indent: int | None

    @property
    def indent(self) -> int:
        return _indent(self.text)


class _Formatter:
    def __init__(self, file: tree.File, lines: list[StatementLine], comment_at: dict[int, str]) -> None:
        self._source, self._comment_at = file.source, dict(comment_at)
        self._unspaced = unspaced_positions(file)
        statements = tree.all_statements(file.statements)
        self._tests = {each.span.start: each for each in statements if isinstance(each, tree.Test)}
        self._output: dict[int, _OutputLine] = {}
        # Blank lines in a test's roster all stay, because messages about the roster give line numbers.
        self._kept_blank: set[int] = set()
        self._add_block(lines, 0)

    def _add_line(self, number: int, indent: int, text: str, starts: bool = True) -> None:
        old_indent = _indent(self._source.line_text(number)) if starts else None
        self._output[number] = _OutputLine(" " * indent + text, old_indent)

    def _add_block(self, lines: list[StatementLine], indent: int) -> None:
        if lines and line_structure.is_row(lines[0]):
            rows = [row.span for row in line_structure.every_line(lines)]
            for row, text in zip(rows, aligned_rows(rows, self._unspaced), strict=True):
                self._add_line(row.line, indent, text)
            return
        for line in lines:
            for number, depth, text in spaced_lines(line.span, self._unspaced):
                self._add_line(number, indent + depth, text, number == line.span.line)
            if test := self._tests.get(line.span.start):
                self._add_test(test, line, indent + INDENT)
            self._add_block(line.block, indent + INDENT)

    def _add_test(self, test: tree.Test, line: StatementLine, indent: int) -> None:
        last = 0
        for whole, in_roster in zip(line.test_block, test.roster.split("\n"), strict=False):
            if in_roster:
                last = whole.line
                # The roster's text already includes the comment.
                self._comment_at.pop(last, None)
                self._add_line(last, indent, in_roster.rstrip())
            elif (words := line_structure.without_comment(whole)).text:
                self._add_line(whole.line, indent, next(spaced_lines(words, self._unspaced))[2])
        self._kept_blank.update(range(line.span.line, last))

    def lines(self) -> Iterator[str]:
        """The new lines, with the comments and blank lines put back between them."""
        above: list[_OutputLine] = []
        previous, end = 0, len(self._source.line_starts) + 1
        for number, line in [*sorted(self._output.items()), (end, _OutputLine("", 0))]:
            blank: list[str] = []
            for between in range(previous + 1, number):
                if comment := self._comment_at.get(between):
                    yield from blank
                    yield " " * self._comment_indent(between, above, line) + comment
                    blank, previous = [], between
                elif between in self._kept_blank:
                    yield ""
                elif previous:
                    blank = [""]
            if number < end:
                yield from blank
                yield f"{line.text}  {self._comment_at[number]}" if number in self._comment_at else line.text
            previous = number
            if line.old_indent is not None:
                while above and above[-1].indent >= line.indent:
                    above.pop()
                above.append(line)

    def _comment_indent(self, number: int, above: list[_OutputLine], below: _OutputLine) -> int:
        """A comment lines up with the line below, unless it was indented further to end a block above."""
        old_indent = _indent(self._source.line_text(number))
        if below.old_indent is None or old_indent <= below.old_indent:
            return below.indent
        indents = [each.indent for each in above if (each.old_indent or 0) <= old_indent]
        if above and old_indent > (above[-1].old_indent or 0):
            indents.append(above[-1].indent + INDENT)
        return max([below.indent, *indents])


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
