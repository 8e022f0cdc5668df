"""Finds the structure of a file's lines: statements, their indentation, comments and table cells."""

import re
from collections.abc import Iterator

from attrs import define, field

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.base.spans import Source, Span
from orbat.compiler.syntax.tokens import STRING

_INDENT = re.compile(r"[^\S\n]*")
_STRUCTURE = re.compile(rf"{STRING}|[()#]")
_TEST = re.compile(r"test\s*[\"“„]")
# A quote opens text only at the start of a word, so the inch mark in 24" does not.
_CELL_MARKS = re.compile(rf"(?<![^\s|,])(?:{STRING})|[|#]")
# A line that starts like this never continues the one above, so an unclosed bracket does little harm.
NEW_STATEMENT = re.compile(
    r"(rule|advice|replace|drop|kind|item|model|table|define|setting|category|amend|ban|cost|may|must|say"
    r"|source|note|profile|aka|brings|charged|test|use)\s|(unit|force)\s+[^\sa-z≤≥≠<>=!+*×/)-]"
)


@define
class StatementLine:
    """A statement without its comment. It may continue over several lines of text.

    A `faulty` one has been reported already. `test_block` holds the lines under a `test`, as written.
    """

    span: Span
    indent: str
    faulty: bool = False
    block: list["StatementLine"] = field(factory=list)
    test_block: list[Span] = field(factory=list)


def split_statements(source: Source, problems: Problems) -> list[StatementLine]:
    """The statements at the top of the file, each with the indented ones in its block."""
    top = StatementLine(Span(source, 0, 0), "")
    parents = [top]
    number = 1
    while number <= len(source.line_starts):
        text = source.line_text(number).strip()
        if not text or text.startswith("#"):
            number += 1
            continue
        line, number = _read_statement(source, number, problems)
        _nest(line, parents, problems)
        if _TEST.match(source.text, line.span.start):
            number = _take_test_block(line, number)
    return top.block


def without_comment(line: Span) -> Span:
    return _scan(line, [])[0]


def _whole_line(source: Source, number: int) -> Span:
    start = source.line_starts[number - 1]
    return Span(source, start, start + len(source.line_text(number)))


def _indent(line: Span) -> str:
    indent = _INDENT.match(line.source.text, line.start, line.end)
    return re.sub(r"[^\t]", " ", indent[0] if indent else "")


def _scan(line: Span, brackets: list[int]) -> tuple[Span, bool]:
    """The line without its indent and comment, and whether its brackets nest too deep.

    `brackets` holds the position of each bracket that is still open, and is updated.
    """
    text, end, too_deep = line.source.text, line.end, False
    for mark in _STRUCTURE.finditer(text, line.start, line.end):
        if mark[0] == "#":
            end = mark.start()
            break
        if mark[0] == "(":
            brackets.append(mark.start())
            too_deep |= len(brackets) > limits.NESTING
        elif mark[0] == ")" and brackets:
            brackets.pop()
    end = line.start + len(text[line.start : end].rstrip())
    return Span(line.source, min(line.start + len(_indent(line)), end), end), too_deep


def _read_statement(source: Source, number: int, problems: Problems) -> tuple[StatementLine, int]:
    """The statement that starts on this line, and the number of the line after it."""
    first = _whole_line(source, number)
    indent = _indent(first)
    if source.text.startswith("|", first.start + len(indent)):
        return StatementLine(Span(source, first.start + len(indent), first.end), indent), number + 1
    brackets: list[int] = []
    span, too_deep = _scan(first, brackets)
    while (brackets or source.text[span.end - 1] == ",") and number < len(source.line_starts):
        following = _whole_line(source, number + 1)
        if NEW_STATEMENT.match(source.text, following.start + len(_indent(following)), following.end):
            break
        more, deeper = _scan(following, brackets)
        span, too_deep, number = span.to(more) if more.text else span, too_deep or deeper, number + 1
    if too_deep:
        problems.error("too-big", span, f"Brackets may be nested at most {limits.NESTING} deep.")
    elif brackets:
        opening = Span(source, brackets[-1], brackets[-1] + 1)
        problems.error("syntax", opening, "This bracket is never closed.", "Add a `)` where it should end.")
    return StatementLine(span, indent, faulty=too_deep or bool(brackets)), number + 1


def _nest(line: StatementLine, parents: list[StatementLine], problems: Problems) -> None:
    """Adds the line to the block of the nearest line above that is indented less."""
    while len(parents) > 1 and _width(parents[-1]) >= _width(line):
        parents.pop()
    if len(parents) > limits.NESTING + 1:
        if not parents[-1].faulty:
            problems.error("too-big", line.span, f"Blocks may be nested at most {limits.NESTING} deep.")
        parents[-1].faulty = True
        return
    parent = parents[-1]
    expected = "" if len(parents) == 1 else parent.block[0].indent if parent.block else line.indent
    if line.indent != expected or not line.indent.startswith(parent.indent):
        hint = "Line it up with the other lines of its block."
        if {"\t", " "} <= set(line.indent + expected + parent.indent):
            hint = "Tabs and spaces are mixed here; use one or the other."
        problems.error("indentation", line.span, "This line's indentation matches no block above it.", hint)
        while not line.indent.startswith(parents[-1].indent):
            parents.pop()
    parents[-1].block.append(line)
    parents.append(line)


def _width(line: StatementLine) -> int:
    return len(line.indent.expandtabs(4))


def _take_test_block(test: StatementLine, number: int) -> int:
    """A test's block is a roster, so it is not parsed here. Returns the number of the line after it."""
    source = test.span.source
    while number <= len(source.line_starts):
        line = _whole_line(source, number)
        if without_comment(line).text and len(_indent(line).expandtabs(4)) <= _width(test):
            break
        test.test_block.append(line)
        number += 1
    return number


def every_line(lines: list[StatementLine]) -> Iterator[StatementLine]:
    for line in lines:
        yield line
        yield from every_line(line.block)


def is_row(line: StatementLine) -> bool:
    return line.span.source.text.startswith("|", line.span.start)


def comments(source: Source, lines: list[StatementLine]) -> dict[int, str]:
    """The text of each comment, from its `#` on, by line number. The syntax tree leaves comments out."""
    rows = {line.span.line: line.span for line in every_line(lines) if is_row(line)}
    found = {}
    for number, (start, text) in enumerate(zip(source.line_starts, source.text.split("\n"), strict=True), 1):
        if "#" not in text:
            continue
        if row := rows.get(number):
            words_end = max((cell.end for cell in cells(row)), default=start)
        else:
            words_end = without_comment(Span(source, start, start + len(text))).end
        if (mark := text.find("#", words_end - start)) >= 0:
            found[number] = text[mark:].rstrip()
    return found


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


def _trimmed(cell: Span) -> Span:
    text = cell.source.text[cell.start : cell.end]
    start = cell.start + len(text) - len(text.lstrip())
    return Span(cell.source, start, start + len(text.strip()))
