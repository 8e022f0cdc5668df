"""Pickles parse trees and rulesets for the cache.

Sources are left out and supplied again on loading, so that findings show the caller's own file names.
A ruleset is pickled in pieces, and an entry is unpickled only when it is first used. A roster uses few of
an imported book's thousands of entries, and unpickling them all would take longer than checking it.
"""

import io
import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from attrs import evolve

from orbat.base.problems import in_file_order
from orbat.base.spans import Source
from orbat.model.clauses import Clause
from orbat.model.expressions import Arithmetic, Logic
from orbat.model.operators import Connective, Operator
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol


def pickle_tree(file: object) -> bytes:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {Source: lambda _: (_numbered, (0,))}
    pickler.dump(file)
    return stream.getvalue()


def unpickle_tree(data: bytes | memoryview, source: Source) -> Any:
    return _Unpickler(data, lambda _: source).load()


def pickle_ruleset(ruleset: Ruleset, sources: Sequence[Source]) -> bytes:
    return pickle.dumps(_PieceWriter(ruleset, sources).write())


def unpickle_ruleset(data: bytes | memoryview, sources: Sequence[Source]) -> Ruleset:
    """`sources` must have the same texts, in the same order, as those that were given on pickling."""
    reader = _PieceReader(pickle.loads(data), sources)
    first: tuple[Ruleset, dict[Symbol, dict[int, int]]] = reader.piece(0)
    ruleset, indexes = first
    books = {
        symbol: evolve(book, entries=_LazyEntries(indexes[symbol], reader))
        for symbol, book in ruleset.books.items()
    }
    warnings = in_file_order(ruleset.warnings)
    return evolve(ruleset, main=books[ruleset.main.symbol], books=books, warnings=warnings)


def _numbered(number: int) -> object:
    """Stands in a pickle for an object that is kept elsewhere. It is quicker than `persistent_id`."""
    raise pickle.UnpicklingError("Only `_Unpickler` can look up an object by its number.")


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes | memoryview, look_up: Callable[[int], object]) -> None:
        super().__init__(io.BytesIO(data))
        self._look_up = look_up

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._look_up if found is _numbered else found


class _PieceWriter(pickle.Pickler):
    """Pieces are numbered from 0 upwards, and sources from -1 downwards.

    The model compares by identity, so whatever several entries share must be a piece of its own: symbols,
    the clauses of kinds, and the body of each `define`.
    """

    def __init__(self, ruleset: Ruleset, sources: Sequence[Source]) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream, pickle.HIGHEST_PROTOCOL)
        self._ruleset = ruleset
        self._source_numbers = {source.place: -1 - index for index, source in enumerate(sources)}
        self._pieces: list[object] = [None]
        self._numbers: dict[int, int] = {}
        self._current: object = None
        entries = [each for book in ruleset.books.values() for each in (book.army, *book.entries.values())]
        uses = Counter(clause for entry in entries for clause in _clauses(tuple(vars(entry).values())))
        self._shared = {id(clause) for clause, count in uses.items() if count > 1}

    def write(self) -> list[bytes]:
        """The first piece is the ruleset without its entries, and for each book the numbers of those."""
        books, indexes = {}, {}
        for symbol, book in self._ruleset.books.items():
            books[symbol] = evolve(book, entries={})
            indexes[symbol] = {self._number(key): self._number(entry) for key, entry in book.entries.items()}
        self._pieces[0] = evolve(self._ruleset, main=books[self._ruleset.main.symbol], books=books), indexes
        # Pickling a piece may add more to the end of the list.
        return [self._pickled(piece) for piece in self._pieces]

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Source and value.place in self._source_numbers:
            return _numbered, (self._source_numbers[value.place],)
        is_piece = kind in (Symbol, Source, ResolvedEntry) or id(value) in self._shared
        if is_piece and value is not self._current:
            return _numbered, (self._number(value),)
        if kind in (Arithmetic, Logic) and value.operator in (Operator.DEFINE, Connective.DEFINE):
            self._shared.add(id(value.operands[0]))
        return NotImplemented

    def _pickled(self, piece: object) -> bytes:
        self._current = piece
        self._stream.seek(0)
        self._stream.truncate()
        self.memo = {}
        self.dump(piece)
        return self._stream.getvalue()

    def _number(self, piece: object) -> int:
        if id(piece) not in self._numbers:
            self._numbers[id(piece)] = len(self._pieces)
            self._pieces.append(piece)
        return self._numbers[id(piece)]


def _clauses(values: tuple[object, ...]) -> Iterator[Clause]:
    for value in values:
        if isinstance(value, Clause):
            yield value
        elif isinstance(value, tuple):
            yield from _clauses(value)


class _PieceReader:
    def __init__(self, pickles: list[bytes], sources: Sequence[Source]) -> None:
        self._pickles = pickles
        self._pieces: dict[int, Any] = {-1 - index: source for index, source in enumerate(sources)}
        self.symbol_numbers: dict[Symbol, int] = {}

    def piece(self, number: int) -> Any:
        if number not in self._pieces:
            piece = _Unpickler(self._pickles[number], self.piece).load()
            if type(piece) is Symbol:
                if piece.sort == "book" and piece.span.end == 0:
                    # A file with no heading is named after the file.
                    piece = evolve(piece, name=piece.span.source.name)
                self.symbol_numbers[piece] = number
            self._pieces.setdefault(number, piece)
        return self._pieces[number]


class _LazyEntries(Mapping[Symbol, ResolvedEntry]):
    """`index` gives the number of each entry's piece, by the number of its symbol's piece."""

    def __init__(self, index: dict[int, int], reader: _PieceReader) -> None:
        self._index = index
        self._reader = reader

    def __getitem__(self, symbol: Symbol) -> ResolvedEntry:
        entry: ResolvedEntry = self._reader.piece(self._index[self._reader.symbol_numbers[symbol]])
        return entry

    def __iter__(self) -> Iterator[Symbol]:
        return map(self._reader.piece, self._index)

    def __len__(self) -> int:
        return len(self._index)
