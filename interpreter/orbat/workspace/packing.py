"""Packs a ruleset for the cache in pieces, so that a roster unpacks only the entries that it meets."""

import pickle
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Any

import attrs

from orbat.base.problems import in_file_order
from orbat.base.spans import Source, Span
from orbat.model import clauses, expressions
from orbat.model import ruleset as rulesets
from orbat.model.operators import Connective, Operator
from orbat.model.ruleset import Book, ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.workspace.pickling import Reduced, by_key, dumps, loads

# Each is packed as its place here and its values, which is far smaller than pickle's own form.
_CLASSES: list[type] = [
    each
    for module in (clauses, expressions, rulesets)
    for each in vars(module).values()
    if isinstance(each, type) and attrs.has(each) and each.__module__ == module.__name__
]
_FIELDS = [tuple(field.name for field in attrs.fields(each)) for each in _CLASSES]


def pack(ruleset: Ruleset, sources: Sequence[Source]) -> bytes:
    """The `sources` are left out, so that what is packed holds no file's name or place."""
    packer = _Packer(ruleset, sources)
    pieces = [packer.piece(each) for each in packer.waiting]
    ends = array("Q", accumulate(map(len, pieces), initial=0))
    return b"".join([len(ends).to_bytes(8), ends.tobytes(), *pieces])


def unpack(packed: memoryview, sources: Sequence[Source]) -> Ruleset:
    """`sources` have the same texts, in the same order, as those that `pack` was given."""
    ruleset: Ruleset = _Store(packed, sources).piece(0)
    return attrs.evolve(ruleset, warnings=in_file_order(ruleset.warnings))


class _Packer:
    """Whatever several sheets share, or must stay itself, is a piece of its own."""

    def __init__(self, ruleset: Ruleset, sources: Sequence[Source]) -> None:
        self._sources = {source.place: -1 - index for index, source in enumerate(sources)}
        self.waiting: list[object] = [ruleset]
        self._numbers: dict[int, int] = {}
        sheets = [
            resolved for book in ruleset.books.values() for resolved in (book.army, *book.entries.values())
        ]
        uses = Counter(clause for resolved in sheets for clause in _clauses(tuple(vars(resolved).values())))
        self._shared: set[object] = {*sheets, *(clause for clause, count in uses.items() if count > 1)}
        self._top: object = None
        self._reducers: dict[type, Callable[[Any], Any]] = {
            **{each: self._reducer(place) for place, each in enumerate(_CLASSES)},
            Span: lambda span: (Span, (span.source, span.start, span.end, span.words)),
            Source: self._source,
            Symbol: self._thing,
            Book: self._book,
            _Index: lambda index: by_key(dict(index)),
        }

    def number(self, piece: object) -> int:
        if id(piece) not in self._numbers:
            self._numbers[id(piece)] = len(self.waiting)
            self.waiting.append(piece)
        return self._numbers[id(piece)]

    def piece(self, top: object) -> bytes:
        self._top = top
        return dumps(top, self._reducers)

    def _reducer(self, place: int) -> Callable[[Any], Reduced]:
        # For one name, `attrgetter` gives the value and not a tuple.
        values, is_single = attrgetter(*_FIELDS[place]), len(_FIELDS[place]) == 1
        can_be_define = _CLASSES[place] in (expressions.Arithmetic, expressions.Logic)

        def reduce(value: Any) -> Reduced:
            if value in self._shared and value is not self._top:
                return by_key(self.number(value))
            if can_be_define and value.operator in (Operator.DEFINE, Connective.DEFINE):
                self._shared.add(value.operands[0])
            return _made, (place, values(value)) if is_single else (place, *values(value))

        return reduce

    def _source(self, source: Source) -> object:
        if source.place in self._sources:
            return by_key(self._sources[source.place])
        return self._own_piece(source)

    def _thing(self, symbol: Symbol) -> object:
        if symbol is self._top and symbol.sort == "book" and symbol.span.end == 0:
            return _library, (symbol.span,)
        return self._own_piece(symbol)

    def _own_piece(self, value: object) -> object:
        if value is self._top:
            return value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return by_key(self.number(value))

    def _book(self, book: Book) -> Reduced:
        index = _Index(
            {self.number(symbol): self.number(resolved) for symbol, resolved in book.entries.items()}
        )
        place = _CLASSES.index(Book)
        return _made, (
            place,
            *(index if name == "entries" else getattr(book, name) for name in _FIELDS[place]),
        )


class _Index(dict[int, int]):
    """A book's sheets, as the number of each entry's piece and that of its sheet's."""


def _clauses(values: tuple[object, ...]) -> Iterator[clauses.Clause]:
    for value in values:
        if isinstance(value, clauses.Clause):
            yield value
        elif isinstance(value, tuple):
            yield from _clauses(value)


def _made(place: int, *values: object) -> object:
    made: object = object.__new__(_CLASSES[place])
    vars(made).update(zip(_FIELDS[place], values, strict=True))
    return made


def _library(span: Span) -> Symbol:
    """A file with no heading is named after the file."""
    return Symbol("book", span.source.name, span)


class _Store:
    """Pieces are numbered from 0 upwards, and sources from -1 downwards."""

    def __init__(self, packed: memoryview, sources: Sequence[Source]) -> None:
        start = 8 + 8 * int.from_bytes(packed[:8])
        self._ends = packed[8:start].cast("Q")
        self._pieces = packed[start:]
        self._unpacked: dict[int, Any] = {-1 - index: source for index, source in enumerate(sources)}
        self.numbers: dict[Symbol, int] = {}

    def piece(self, number: int) -> Any:
        if number not in self._unpacked:
            packed = self._pieces[self._ends[number] : self._ends[number + 1]]
            piece = self._unpacked.setdefault(number, loads(packed, self._look_up))
            if type(piece) is Symbol:
                self.numbers[piece] = number
        return self._unpacked[number]

    def _look_up(self, key: int | dict[int, int]) -> object:
        return self.piece(key) if isinstance(key, int) else _Sheets(key, self)


class _Sheets(Mapping[Symbol, ResolvedEntry]):
    def __init__(self, index: dict[int, int], store: _Store) -> None:
        self._index = index
        self._store = store

    def __getitem__(self, symbol: Symbol) -> ResolvedEntry:
        resolved: ResolvedEntry = self._store.piece(self._index[self._store.numbers[symbol]])
        return resolved

    def __iter__(self) -> Iterator[Symbol]:
        return map(self._store.piece, self._index)

    def __len__(self) -> int:
        return len(self._index)
