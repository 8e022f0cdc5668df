"""A book's entries, each field of which is worked out when it is first used.

Using a field raises `RulebookError` if the text that it comes from turns out to have a mistake.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from attrs import fields_dict

from orbat.model.ruleset import Entries, ResolvedEntry
from orbat.model.symbols import Symbol

# Gives an entry's field by its name.
FieldSource = Callable[[Symbol, str], Any]
# Asked for like a field, this gives the entries whose offers list the entry.
OFFERED_BY = "offered_by"

_FIELDS = frozenset(fields_dict(ResolvedEntry))


class _LazyEntry(ResolvedEntry):
    if not TYPE_CHECKING:  # mypy would take this to allow any attribute.

        def __getattr__(self, name):
            if name not in _FIELDS:
                raise AttributeError(name)
            known = vars(self)
            known[name] = known["_source"](self.symbol, name)
            return known[name]


def lazy_entry(symbol: Symbol, book: Symbol, source: FieldSource) -> ResolvedEntry:
    entry = object.__new__(_LazyEntry)
    vars(entry).update(symbol=symbol, book=book, _source=source)
    return entry


class LazyEntries(Entries):
    def __init__(self, book: Symbol, symbols: Collection[Symbol], source: FieldSource) -> None:
        self._book, self._symbols, self.source = book, symbols, source
        self._entries: dict[Symbol, ResolvedEntry] = {}

    def __getitem__(self, symbol: Symbol) -> ResolvedEntry:
        if symbol not in self._entries:
            if symbol not in self._symbols:
                raise KeyError(symbol)
            self._entries[symbol] = lazy_entry(symbol, self._book, self.source)
        return self._entries[symbol]

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._symbols)

    def __len__(self) -> int:
        return len(self._symbols)

    def resolve_all(self) -> None:
        for symbol in self._symbols:
            for name in (*sorted(_FIELDS - {"symbol", "book"}), OFFERED_BY):
                self.source(symbol, name)

    def offering(self, entry: Symbol) -> Sequence[Symbol]:
        holders: Sequence[Symbol] = self.source(entry, OFFERED_BY) if entry in self._symbols else ()
        return holders
