"""Cuts a file into statements, and nests them by their indentation."""

import re

from attrs import define, field

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.base.spans import Source, Span
from orbat.compiler.syntax.tokens import STRING

_INDENT = re.compile(r"[^\S\n]*")
_STRUCTURE = re.compile(rf"{STRING}|[()#]")
_TEST = re.compile(r"test\s*[\"“„]")
# Words that no continued line starts with, so an unclosed bracket does not swallow the file.
_NEW_STATEMENT = re.compile(
    r"(rule|advice|replace|drop|kind|item|model|table|define|setting|category|amend|ban|cost|may|must|say"
    r"|source|note|profile|aka|brings|charged|test|use)\s|(unit|force)\s+[^\sa-z≤≥≠<>=!+*×/)-]"
)


@define
class Line:
    """A statement without its comment. A `faulty` one has been reported already."""

    span: Span
    indent: str
    faulty: bool = False
    block: list["Line"] = field(factory=list)
    verbatim: list[Span] = field(factory=list)


def outline(source: Source, problems: Problems) -> list[Line]:
    top = Line(Span(source, 0, 0), "")
    holders = [top]
    number = 1
    while number <= len(source.line_starts):
        whole = _physical(source, number)
        text = source.line_text(number)
        if not text.strip() or text.lstrip().startswith("#"):
            number += 1
            continue
        line, number = _statement(whole, number, problems)
        _place(line, holders, problems)
        if _TEST.match(source.text, line.span.start):
            number = _take_verbatim(line, number)
    return top.block


def without_comment(line: Span) -> Span:
    return _scan(line, [])[0]


def _physical(source: Source, number: int) -> Span:
    start = source.line_starts[number - 1]
    return Span(source, start, start + len(source.line_text(number)))


def _indent(line: Span) -> str:
    indent = _INDENT.match(line.source.text, line.start, line.end)
    return re.sub(r"[^\t]", " ", indent[0] if indent else "")


def _scan(line: Span, brackets: list[int]) -> tuple[Span, bool]:
    """The line's words, and whether its brackets nest too deep. `brackets` holds those still open."""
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


def _statement(first: Span, number: int, problems: Problems) -> tuple[Line, int]:
    source, indent = first.source, _indent(first)
    if source.text.startswith("|", first.start + len(indent)):
        return Line(Span(source, first.start + len(indent), first.end), indent), number + 1
    brackets: list[int] = []
    span, too_deep = _scan(first, brackets)
    while (brackets or source.text[span.end - 1] == ",") and number < len(source.line_starts):
        following = _physical(source, number + 1)
        if _NEW_STATEMENT.match(source.text, following.start + len(_indent(following)), following.end):
            break
        more, deeper = _scan(following, brackets)
        span, too_deep, number = span.to(more) if more.text else span, too_deep or deeper, number + 1
    if too_deep:
        problems.error("too-big", span, f"Brackets may be nested at most {limits.NESTING} deep.")
    elif brackets:
        opening = Span(source, brackets[-1], brackets[-1] + 1)
        problems.error("syntax", opening, "This bracket is never closed.", "Add a `)` where it should end.")
    return Line(span, indent, faulty=too_deep or bool(brackets)), number + 1


def _place(line: Line, holders: list[Line], problems: Problems) -> None:
    """Put the line in the block of the nearest line above that is indented less."""
    while len(holders) > 1 and _width(holders[-1]) >= _width(line):
        holders.pop()
    if len(holders) > limits.NESTING + 1:
        if not holders[-1].faulty:
            problems.error("too-big", line.span, f"Blocks may be nested at most {limits.NESTING} deep.")
        holders[-1].faulty = True
        return
    holder = holders[-1]
    expected = "" if len(holders) == 1 else holder.block[0].indent if holder.block else line.indent
    if line.indent != expected or not line.indent.startswith(holder.indent):
        mixed = {"\t", " "} <= set(line.indent + expected + holder.indent)
        problems.error(
            "indentation",
            line.span,
            "This line's indentation matches no block above it.",
            "Tabs and spaces are mixed here; use one or the other."
            if mixed
            else "Line it up with the other lines of its block.",
        )
        while not line.indent.startswith(holders[-1].indent):
            holders.pop()
    holders[-1].block.append(line)
    holders.append(line)


def _width(line: Line) -> int:
    return len(line.indent.expandtabs(4))


def _take_verbatim(test: Line, number: int) -> int:
    """A test's block is a roster, which has a layout of its own."""
    source = test.span.source
    while number <= len(source.line_starts):
        line = _physical(source, number)
        if without_comment(line).text and len(_indent(line).expandtabs(4)) <= _width(test):
            break
        test.verbatim.append(line)
        number += 1
    return number
