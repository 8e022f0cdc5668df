"""Spells out all that a ruleset says as plain values, so that two loads can be compared."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cache

from attrs import fields, has

from orbat.base.spans import Span
from orbat.model.ruleset import Book, Entries
from orbat.model.symbols import Symbol


def spelt_out(ruleset):
    """Everything about the ruleset and its books, and then each field of each entry, by a readable key."""
    by_node = cache(lambda node: (type(node).__name__, *(plain(getattr(node, name)) for name in names(node))))

    def names(node):
        return [each.name for each in fields(type(node))]

    def plain(value):
        match value:
            case str() | Enum():
                return value
            case Span():
                return value.source.name, value.start, value.end, value.words
            case Symbol():
                return value.sort, value.name, plain(value.span), plain(value.owner)
            case Book():
                return plain(value.symbol)
            case Entries():
                return tuple(map(plain, value))
            case Mapping():
                return tuple(map(plain, value.items()))
            case frozenset():
                return frozenset(map(plain, value))
            case Sequence():
                return tuple(map(plain, value))
        return by_node(value) if has(type(value)) else value

    found = {name: plain(getattr(ruleset, name)) for name in names(ruleset)}
    for book in ruleset.books.values():
        found |= {(book.symbol.name, name): plain(getattr(book, name)) for name in names(book)}
        for symbol, entry in book.entries.items():
            place = book.symbol.name, symbol.name, symbol.span.where
            found |= {(*place, name): plain(getattr(entry, name)) for name in names(entry)}
    return found


def differences(first, second):
    ours, theirs = spelt_out(first), spelt_out(second)
    return [key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)]
