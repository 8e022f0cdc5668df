"""What a file says apart from its layout, so that the formatter can check its own work."""

from collections.abc import Iterator
from itertools import zip_longest

from attrs import has

from orbat.base.spans import Span
from orbat.compiler.syntax import tree


def nodes(file: tree.File) -> Iterator[object]:
    """Every node and value of the tree but its spans, with each tuple's length, in a fixed order."""
    # A long product nests as deep as it is long, so this keeps a stack of its own.
    waiting: list[object] = [file.statements]
    while waiting:
        node = waiting.pop()
        if isinstance(node, tuple):
            yield len(node)
            waiting += node
        elif node is None or isinstance(node, str | int):
            yield node
        elif isinstance(node, tree.Test):
            yield node
            waiting += (node.name, _roster(node), node.block)
        elif not isinstance(node, Span):
            yield node
            waiting += vars(node).values() if has(type(node)) else ()


def same_tree(one: tree.File, other: tree.File) -> bool:
    ended = object()
    return all(
        type(first) is type(second) and (has(type(first)) or first == second)
        for first, second in zip_longest(nodes(one), nodes(other), fillvalue=ended)
    )


def _roster(test: tree.Test) -> tuple[str, ...]:
    """Its lines keep their numbers, but space at the end of a line or of the roster means nothing."""
    return tuple(line.rstrip() for line in test.roster.rstrip().split("\n"))
