"""Finds which book, entry or kind of the new ruleset is which of the old.

Symbols compare by identity and each ruleset has its own, so they are matched by their ids and names.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import PurePath
from typing import TypeVar

from orbat.base.text import fold
from orbat.model import clauses
from orbat.model.ruleset import Book, Ruleset
from orbat.model.symbols import Symbol

T = TypeVar("T")


def books_in_play(ruleset: Ruleset) -> list[Book]:
    """The roster's own book and those that its forces draw on, but not other books that a variant serves."""
    found = [ruleset.main]
    for book in found:
        for resolved in (book.army, *book.entries.values()):
            for other in filter(None, (resolved.whole, *_books_offered(resolved.offers))):
                if ruleset.books[other] not in found:
                    found.append(ruleset.books[other])
    return found


def _books_offered(block: Iterable[clauses.Clause]) -> Iterator[Symbol | None]:
    for offer in block:
        if isinstance(offer, clauses.Offer):
            yield from (choice.book for choice in offer.choices)
            yield from _books_offered(offer.block)


def paired(
    old: Iterable[T], new: Iterable[T], *keys: Callable[[T], Iterable[Hashable]]
) -> list[tuple[T | None, T | None]]:
    """Pairs old and new values that share a key, trying each of the key functions in turn.

    The pairs are in the new order, followed by the old values that found no partner.
    """
    left, new = dict(enumerate(old)), list(new)
    partners: dict[int, T] = {}
    for keys_of in keys:
        by_key: dict[Hashable, list[int]] = {}
        for index, each in left.items():
            for key in keys_of(each):
                by_key.setdefault(key, []).append(index)
        for index, each in enumerate(new):
            free = (at for key in keys_of(each) for at in by_key.get(key, ()) if at in left)
            if index not in partners and (found := next(free, None)) is not None:
                partners[index] = left.pop(found)
    return [
        *((partners.get(index), each) for index, each in enumerate(new)),
        *((each, None) for each in left.values()),
    ]


class Counterparts:
    """`books` pairs the books in play, and `entries` pairs their entries, by the new book."""

    def __init__(self, old: Ruleset, new: Ruleset) -> None:
        self._keys: dict[Symbol, Hashable] = {}
        self._keys_given = Counter[Hashable]()
        self._claimed: set[Hashable] = set()
        self._renamed: dict[Symbol, Symbol] = {}
        self.entries: dict[Book, list[tuple[Symbol | None, Symbol | None]]] = {}
        allies = paired(
            books_in_play(old)[1:],
            books_in_play(new)[1:],
            lambda book: [(fold(book.symbol.name), _file(book))],
            lambda book: [fold(book.symbol.name)],
            lambda book: [_file(book)],
        )
        self.books = [(old.main, new.main), *allies]
        for before, after in self.books:
            self._join(before.symbol if before else None, after.symbol if after else None)
            if before and after:
                self._join_books(before, after)

    def key(self, symbol: Symbol) -> Hashable:
        """It is equal for a symbol of the old ruleset and its counterpart in the new."""
        return self._keys.get(symbol) or (self._path(symbol), 1)

    def _join_books(self, old: Book, new: Book) -> None:
        ids = {
            symbol: [(_path_of(symbol.owner), fold(each)) for each in resolved.ids]
            for book in (old, new)
            for symbol, resolved in book.entries.items()
        }
        entries: list[tuple[Symbol | None, Symbol | None]] = []
        # An entry declared inside another is known by its owner, so owners are paired first.
        for depth in sorted({len(_path_of(symbol)) for symbol in ids}):
            pairs = paired(
                [each for each in old.entries if len(_path_of(each)) == depth],
                [each for each in new.entries if len(_path_of(each)) == depth],
                lambda symbol: ids[symbol],
                lambda symbol: [self._path(symbol)],
                lambda symbol: [*ids[symbol], (_path_of(symbol.owner), fold(symbol.name))],
            )
            self._renamed.update({after: before for before, after in pairs if before and after})
            entries += pairs
        self.entries[new] = entries
        for before, after in (*entries, *paired(_labels(old), _labels(new), lambda each: [self._path(each)])):
            self._join(before, after)

    def _join(self, old: Symbol | None, new: Symbol | None) -> None:
        """Each key is passed on only once, because an entry that two books shared may now be two entries."""
        if old and old not in self._keys:
            self._keys[old] = self._new_key(old)
        if new and new not in self._keys:
            inherits = old is not None and self._keys[old] not in self._claimed
            self._keys[new] = self._keys[old] if old and inherits else self._new_key(new)
            self._claimed.add(self._keys[new])

    def _new_key(self, symbol: Symbol) -> Hashable:
        path = self._path(symbol)
        self._keys_given[path] += 1
        return path, self._keys_given[path]

    def _path(self, symbol: Symbol) -> Hashable:
        owner = symbol.owner and self._path(self._renamed.get(symbol.owner, symbol.owner))
        return "entry" if symbol.is_entry else symbol.sort, fold(symbol.name), owner


def _path_of(symbol: Symbol | None) -> tuple[str, ...]:
    return (*_path_of(symbol.owner), fold(symbol.name)) if symbol else ()


def _labels(book: Book) -> list[Symbol]:
    found = list(book.categories)
    for resolved in book.entries.values():
        found += sorted(resolved.kinds, key=lambda kind: kind.name)
        found += (label.symbol for label in resolved.conditional_kinds)
        found += (value.stat for value in resolved.profile)
    return list(dict.fromkeys(found))


def _file(book: Book) -> str:
    return PurePath(book.symbol.span.source.name).name
