"""Pairs a ruleset with itself plus a variant. Both have the same files, so a declaration's place tells."""

from collections.abc import Hashable, Iterable

from orbat.analysis.linear_sums import identity
from orbat.compiler.resolve.reach import entries_reached
from orbat.compiler.resolve.resolver import Resolution
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import Symbol
from orbat.tools.diff.counterparts import Counterparts


class SameDeclarations(Counterparts):
    """It pairs no books or entries, and only gives keys."""

    def __init__(self) -> None:
        self.books, self.entries = [], {}

    def key(self, symbol: Symbol) -> Hashable:
        return identity(symbol), symbol.sort, symbol.name


class VariantScope(SameDeclarations):
    """`entries` has only those that the variant can make a difference to."""

    def __init__(self, before: Resolution, after: Resolution) -> None:
        super().__init__()
        assert before.ruleset
        assert after.ruleset
        self._builders = after.builders
        old_books = {self.key(symbol): book for symbol, book in before.ruleset.books.items()}
        self._old = {self.key(each): each for book in old_books.values() for each in book.entries}
        for symbol, reached in entries_reached(after, before).items():
            if old := old_books.get(self.key(symbol)):
                new = after.ruleset.books[symbol]
                self.books.append((old, new))
                pairs = ((self._old.get(self.key(each)), each) for each in reached)
                self.entries[new] = [(was if was and was in old.entries else None, now) for was, now in pairs]

    @property
    def old_entries(self) -> Iterable[Symbol]:
        return self._old.values()

    def kept_of_kind(self, kind: Symbol, book: Book) -> Iterable[ResolvedEntry]:
        members = self._builders[book.symbol].members(kind)
        return (book.entries[each] for each in members if self.key(each) in self._old)
