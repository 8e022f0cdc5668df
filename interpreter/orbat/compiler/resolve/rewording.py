"""Writes a `define`'s arguments into the words of its body, so that a finding shows the author's names."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from orbat.compiler.syntax import tree

_LONGEST = 200


def reworded(expression: tree.Expression, arguments: Mapping[str, tree.Expression]) -> tree.Expression:
    span = expression.span
    if isinstance(expression, tree.Name):
        if (argument := arguments.get(expression.text)) is None:
            return expression
        words = f"({argument.span.text})" if isinstance(argument, tree.Chain) else argument.span.text
        return evolve(expression, span=evolve(span, words=words))
    changes: dict[str, Any] = {}
    inner: list[tree.Expression] = []
    for name, value in vars(expression).items():
        if isinstance(value, tree.Expression):
            changes[name] = reworded(value, arguments)
            inner.append(changes[name])
        elif isinstance(value, tuple) and name != "operators":
            changes[name] = tuple(reworded(each, arguments) for each in value)
            inner += changes[name]
    text, position, pieces = span.source.text, span.start, []
    for part in (each.span for each in inner if each.span.words):
        pieces += [text[position : part.start], part.words]
        position = part.end
    if not pieces:
        return expression
    words = " ".join("".join([*pieces, text[position : span.end]]).split())
    return evolve(expression, span=evolve(span, words=words if len(words) <= _LONGEST else ""), **changes)
