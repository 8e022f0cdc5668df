"""Pairs two rulesets that have the same books under different variants, so a declaration's place tells."""

from collections.abc import Hashable, Iterable

from orbat.analysis.linear_sums import identity
from orbat.base.text import fold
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
        self._in_both: dict[Hashable, Symbol] = {}
        reached = self._reached(before, after)
        for symbol, new in after.ruleset.books.items():
            if old := old_books.get(self.key(symbol)):
                self.books.append((old, new))
                was, now = ({self.key(each): each for each in book.entries} for book in (old, new))
                self._in_both |= {key: each for key, each in was.items() if key in now}
                keys = dict.fromkeys(reached[self.key(symbol)])
                self.entries[new] = [(was.get(key), now.get(key)) for key in keys]

    def _reached(self, before: Resolution, after: Resolution) -> dict[Hashable, list[Hashable]]:
        """The keys of the entries to compare, by the key of their book."""
        found = entries_reached(after, before)
        return {self.key(book): list(map(self.key, entries)) for book, entries in found.items()}

    @property
    def entries_in_both(self) -> Iterable[Symbol]:
        return self._in_both.values()

    def kept_of_kind(self, kind: Symbol, book: Book) -> Iterable[ResolvedEntry]:
        members = self._builders[book.symbol].members(kind)
        return (book.entries[each] for each in members if self.key(each) in self._in_both)


class PackScope(VariantScope):
    """For imported books under any two lists of variants. `entries` has those that either list reaches."""

    def key(self, symbol: Symbol) -> Hashable:
        if symbol.span.source.imported:
            return super().key(symbol)
        # Two variants may each declare the same thing.
        return (
            "entry" if symbol.is_entry else symbol.sort,
            fold(symbol.name),
            symbol.owner and self.key(symbol.owner),
        )

    def _reached(self, before: Resolution, after: Resolution) -> dict[Hashable, list[Hashable]]:
        found: dict[Hashable, list[Hashable]] = {}
        for book, entries in (*entries_reached(after).items(), *entries_reached(before).items()):
            found.setdefault(self.key(book), []).extend(map(self.key, entries))
        return found
