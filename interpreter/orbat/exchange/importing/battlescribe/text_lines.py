"""Finds the parts of a statement that is already written, and breaks a long one into lines."""

import re
from collections.abc import Iterator
from functools import lru_cache

from attrs import frozen

LINE_WIDTH = 110
# A line is left whole up to this length, since breaking it would gain little.
_LONGEST_WHOLE_LINE = 120
# How `orbat fmt` indents a line that continues a statement, and one inside a further bracket.
_CONTINUED, _NESTED = 4, 2

QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_QUOTE_OR_BRACKET = re.compile(f"{QUOTED}|[()]")
_BRACKETS = re.compile(r"\((_+)\)")
_OPENING = re.compile(r"(?:rule|advice|define|set) [^:]*: |cost ")
_GUARD = re.compile(" (?:when|unless) ")
_CHAIN = re.compile(" (?:and|or|else|[+]) ")
_COMMA = re.compile("(?<=,) ")
_ELSE = re.compile(" (?=else )")
# The spaces at which to break inside brackets, the loosest operator first.
_BREAKS = (_ELSE, _COMMA, *map(re.compile, (" (?=then )", " (?=or )", " (?=and )", " (?=[-+≤≥] )")))


@lru_cache(1 << 14)
def outline(text: str) -> str:
    """The text with `_` for each character inside quotes or brackets, so that a search finds neither."""
    pieces, depth, end = list[str](), 0, 0
    for found in _QUOTE_OR_BRACKET.finditer(text):
        token = found[0]
        depth += (token == "(") - (token == ")")
        if token == "(" and depth == 1:
            pieces.append(text[end : found.end()])
            end = found.end()
        elif token == ")" and not depth:
            pieces.append("_" * (found.start() - end))
            end = found.start()
        elif not depth:
            pieces += text[end : found.start()], f'"{"_" * (len(token) - 2)}"'
            end = found.end()
    return "".join(pieces) + text[end:]


def brackets_in(text: str) -> Iterator[tuple[int, int]]:
    """Where the contents of each outermost pair of brackets start and end."""
    return (found.span(1) for found in _BRACKETS.finditer(outline(text)))


def is_chain(text: str) -> bool:
    """Whether an expression is several conditions, cases or terms."""
    return bool(_CHAIN.search(outline(text)))


@frozen
class StatementParts:
    """For a rule: `rule "Name": `, its condition, ` when `, its guard, and the lines indented under it.

    A statement that is not about one expression, such as an offer, has no `opening`.
    """

    opening: str
    body: str
    guard_word: str
    guard: str
    block: str

    def __str__(self) -> str:
        return self.opening + self.body + self.guard_word + self.guard + self.block


@lru_cache(1 << 14)
def parts_of(statement: str) -> StatementParts:
    text = re.split(r"\n(?!    )", statement)[0]
    start = opening.end() if (opening := _OPENING.match(outline(text))) else 0
    end, rest = guard.span() if (guard := _GUARD.search(outline(text))) else (len(text), len(text))
    return StatementParts(text[:start], text[start:end], text[end:rest], text[rest:], statement[len(text) :])


def wrapped(statement: str) -> str:
    """Breaks long lines after commas and inside brackets, and adds the brackets that this needs."""
    if len(statement) <= _LONGEST_WHOLE_LINE or statement.startswith(("note ", "  say ")):
        return statement
    parts = parts_of(statement)
    block = parts.block and "\n" + wrapped(parts.block[1:])
    text = statement.removesuffix(parts.block)
    if max(map(len, text.split("\n"))) <= _LONGEST_WHOLE_LINE:
        return text + block
    body, guard = parts.body.replace("\n    ", " "), parts.guard
    suffix = " per model" if body.endswith(" per model") else ""
    if parts.opening and len(body) > LINE_WIDTH // 2 and is_chain(body) and not body.startswith("each "):
        body = f"({body.removesuffix(suffix)}){suffix}"
    if " " in outline(guard) and len(guard) > LINE_WIDTH // 3:
        guard = f"({guard})"
    lines = [""]
    _write(parts.opening + body + parts.guard_word + guard, lines, _CONTINUED, (_COMMA,))
    return "\n".join(lines) + block


def _write(text: str, lines: list[str], indent: int, breaks: tuple[re.Pattern[str], ...]) -> None:
    """Adds the text to the last line, and starts further lines at `indent` where it does not fit."""
    if len(lines[-1]) + len(text) <= LINE_WIDTH:
        lines[-1] += text
    elif not breaks:
        _write_brackets(text, lines)
    else:
        cuts = [found.start() for found in breaks[0].finditer(outline(text))]
        for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True):
            if start >= 0 and (breaks[0] is _ELSE or len(lines[-1]) + end - start > LINE_WIDTH):
                lines.append(" " * indent)
            elif start >= 0:
                lines[-1] += " "
            _write(text[start + 1 : end], lines, indent, breaks[1:])


def _write_brackets(text: str, lines: list[str]) -> None:
    position = 0
    for start, end in brackets_in(text):
        lines[-1] += text[position:start]
        current = len(lines[-1]) - len(lines[-1].lstrip())
        indent, position = current + _NESTED if current else _CONTINUED, end
        if len(lines[-1]) + end - start > LINE_WIDTH:
            lines.append(" " * indent)
        _write(text[start:end], lines, indent, _BREAKS)
    lines[-1] += text[position:]
