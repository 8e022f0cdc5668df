"""Writes the words of one statement with single spaces, keeping the author's line breaks."""

from collections.abc import Iterable, Iterator

from orbat.base.spans import Span
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tokens import Word, words

INDENT = 2
# Deeper than a block, so that the rest of a statement is never taken for one.
_CONTINUED = 4
_NO_SPACE_BEFORE = frozenset(",:)%")


def joints(nodes: Iterable[object]) -> set[int]:
    """Where a word ends that holds on to the next: a leading minus, or a name before its brackets."""
    found = set()
    for node in nodes:
        match node:
            case tree.Call(name=name) | tree.Define(name=name):
                found.add(name.span.end)
            case tree.Operation(operator="-") | tree.Number():
                if node.span.source.text[node.span.start] in "-−–":
                    found.add(node.span.start + 1)
    return found


def spaced(statement: Span, joined: set[int]) -> Iterator[tuple[int, int, str]]:
    """For each of its lines: the number, how much deeper it stands than the first, and the text."""
    text, number, depth = statement.source.text, statement.line, 0
    parts: list[str] = []
    opened_at: list[int] = []
    end, glued = statement.start, True
    for word in words(statement):
        sign = word.text if word.sort == "sign" else ""
        if breaks := text.count("\n", end, word.span.start):
            yield number, depth, "".join(parts)
            number, depth, parts = number + breaks, _depth(opened_at, sign), []
        elif not glued and sign not in _NO_SPACE_BEFORE:
            parts.append(" ")
        parts.append(_written(word))
        if sign == "(":
            opened_at.append(depth)
        elif sign == ")":
            opened_at.pop()
        end = word.span.end
        glued = sign == "(" or end in joined
    yield number, depth, "".join(parts)


def _depth(opened_at: list[int], sign: str) -> int:
    """`opened_at` holds the depth of the line on which each open bracket stands."""
    if sign == ")":
        return opened_at[-1]
    return opened_at[-1] + INDENT if opened_at and opened_at[-1] else _CONTINUED


def _written(word: Word) -> str:
    if word.sort == "sign":
        return word.text
    if word.sort == "STRING":
        return word.span.source.text[word.span.start : word.span.end]
    return word.span.text
