"""Lays a file out line by line, and proves that it still says the same."""

from collections.abc import Iterator

from attrs import frozen

from orbat.base.problems import Problem, Problems, RulebookError
from orbat.base.spans import Source
from orbat.compiler.resolve.modules import all_statements
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.comments import comments, every_line, is_row
from orbat.compiler.syntax.indentation import Line, outline, without_comment
from orbat.tools.format.meaning import nodes, same_tree
from orbat.tools.format.spacing import INDENT, joints, spaced
from orbat.tools.format.tables import aligned
from orbat.workspace.reader import parse_source


def formatted(text: str, name: str = "the file") -> str:
    """Raises `RulebookError` for a syntax error, or if the new text cannot be shown to mean the same."""
    source = Source(name, text)
    file = parse_source(source)
    if file.problems:
        raise RulebookError(file.problems)
    lines = outline(source, Problems())
    remarks = comments(source, lines)
    result = "".join(f"{line}\n" for line in _Layout(file, lines, remarks).written())
    if result != text and not _says_the_same(Source(name, result), file, remarks):
        message = f"Laying out {name} would change what it says, so it is left as it is."
        raise RulebookError([Problem("layout", message, hint="This is a fault in Orbat, not in the file.")])
    return result


def _says_the_same(source: Source, file: tree.File, remarks: dict[int, str]) -> bool:
    again = parse_source(source)
    kept = comments(source, outline(source, Problems()))
    return not again.problems and same_tree(file, again) and list(kept.values()) == list(remarks.values())


@frozen
class _Placed:
    """A line as it will be written. `was` is its old indent, unless it only continues a statement."""

    text: str
    was: int | None

    @property
    def indent(self) -> int:
        return _indent(self.text)


class _Layout:
    def __init__(self, file: tree.File, lines: list[Line], remarks: dict[int, str]) -> None:
        self._source, self._remarks = file.source, dict(remarks)
        self._joined = joints(nodes(file))
        self._tests = {
            each.span.start: each for each in all_statements(file.statements) if isinstance(each, tree.Test)
        }
        self._placed: dict[int, _Placed] = {}
        # A roster's blank lines are its own affair, and its messages count them.
        self._kept_blank: set[int] = set()
        self._place(lines, 0)

    def _put(self, number: int, indent: int, text: str, starts: bool = True) -> None:
        was = _indent(self._source.line_text(number)) if starts else None
        self._placed[number] = _Placed(" " * indent + text, was)

    def _place(self, lines: list[Line], indent: int) -> None:
        if lines and is_row(lines[0]):
            rows = [row.span for row in every_line(lines)]
            for row, text in zip(rows, aligned(rows, self._joined), strict=True):
                self._put(row.line, indent, text)
            return
        for line in lines:
            for number, depth, text in spaced(line.span, self._joined):
                self._put(number, indent + depth, text, number == line.span.line)
            if test := self._tests.get(line.span.start):
                self._place_test(test, line, indent + INDENT)
            self._place(line.block, indent + INDENT)

    def _place_test(self, test: tree.Test, line: Line, indent: int) -> None:
        last = 0
        for whole, in_roster in zip(line.verbatim, test.roster.split("\n"), strict=False):
            if in_roster:
                last = whole.line
                # The roster's text has the comment in it already.
                self._remarks.pop(last, None)
                self._put(last, indent, in_roster.rstrip())
            elif (words := without_comment(whole)).text:
                self._put(whole.line, indent, next(spaced(words, self._joined))[2])
        self._kept_blank.update(range(line.span.line, last))

    def written(self) -> Iterator[str]:
        """A comment on a line of its own waits for the next statement, which decides its indent."""
        above: list[_Placed] = []
        previous, end = 0, len(self._source.line_starts) + 1
        for number, placed in [*sorted(self._placed.items()), (end, _Placed("", 0))]:
            blank: list[str] = []
            for between in range(previous + 1, number):
                if remark := self._remarks.get(between):
                    yield from blank
                    yield " " * self._comment_indent(between, above, placed) + remark
                    blank, previous = [], between
                elif between in self._kept_blank:
                    yield ""
                elif previous:
                    blank = [""]
            if number < end:
                yield from blank
                yield f"{placed.text}  {self._remarks[number]}" if number in self._remarks else placed.text
            previous = number
            if placed.was is not None:
                while above and above[-1].indent >= placed.indent:
                    above.pop()
                above.append(placed)

    def _comment_indent(self, number: int, above: list[_Placed], below: _Placed) -> int:
        """It goes with the line below, unless it was indented further, as the end of a block above."""
        was = _indent(self._source.line_text(number))
        if below.was is None or was <= below.was:
            return below.indent
        indents = [each.indent for each in above if (each.was or 0) <= was]
        if above and was > (above[-1].was or 0):
            indents.append(above[-1].indent + INDENT)
        return max([below.indent, *indents])


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
