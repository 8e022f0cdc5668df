"""Pickles parse trees and rulesets for the cache.

Sources are left out and supplied again on loading, so that findings show the caller's own file names.
A ruleset is pickled in pieces, and an entry is unpickled only when it is first used. A roster uses few of
an imported book's thousands of entries, and unpickling them all would take longer than checking it.
Of a book with `LazyEntries`, only the fields that have been used are pickled, and more can be added later.
"""

import io
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from typing import Any

from attrs import define, evolve, field

from orbat.base.problems import in_file_order
from orbat.base.spans import Source, Span
from orbat.model.clauses import Clause, Members
from orbat.model.expressions import Arithmetic, Logic
from orbat.model.lazy_entries import LazyEntries
from orbat.model.operators import Connective, Operator
from orbat.model.ruleset import BuiltEntries, Entries, ResolvedEntry, Ruleset
from orbat.model.symbols import NamedSize, Sort, Symbol

# Whether a symbol has sizes, or for one size, the number of its unit, its name and its models.
_Sizing = bool | tuple[int, str, int | None]
# A symbol's sort and name, the number of its source, its start and end there, and the number of its owner.
_SymbolRow = tuple[Sort, str, int, int, int, int | None, _Sizing]
# The numbers of a book's symbol and of an entry's, and the name of a field.
FieldKey = tuple[int, int, str]
# The number of each entry's piece, by that of its symbol. In a book with `LazyEntries`, they are all None.
_EntryPieces = dict[int, int | None]


@define
class PickledRuleset:
    """The first piece is the ruleset without its entries. A field is a pickle, unless it is empty."""

    symbols: list[_SymbolRow] = field(factory=list)
    pieces: list[bytes] = field(factory=list)
    fields: dict[FieldKey, object] = field(factory=dict)


def pickle_tree(file: object) -> bytes:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {Source: lambda _: (_piece, (0,))}
    pickler.dump(file)
    return stream.getvalue()


def unpickle_tree(data: bytes | memoryview, source: Source) -> Any:
    return _Unpickler(data, {_piece: lambda _: source}).load()


def _piece(number: int) -> object:
    """Stands in a pickle for an object that is kept elsewhere. It is quicker than `persistent_id`."""
    raise pickle.UnpicklingError("Only `_Unpickler` can look up a piece by its number.")


def _symbol(number: int) -> object:
    raise pickle.UnpicklingError("Only `_Unpickler` can look up a symbol by its number.")


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes | memoryview, look_ups: dict[object, Callable[[int], object]]) -> None:
        super().__init__(io.BytesIO(data))
        self._look_ups = look_ups

    def find_class(self, module: str, name: str) -> Any:
        found = _find_class(module, name)
        return self._look_ups.get(found, found)


_find_class = cache(pickle.Unpickler(io.BytesIO()).find_class)


class RulesetWriter(pickle.Pickler):
    """Adds to `pickled`, which is empty or was made from the same files, perhaps by another process.

    Pieces are numbered from 0 upwards, and sources from -1 downwards. The model compares by identity, so
    whatever several entries share must be a piece of its own: the clauses and members of kinds, and the body
    of each `define`.
    """

    def __init__(self, ruleset: Ruleset, sources: Sequence[Source], pickled: PickledRuleset) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream, pickle.HIGHEST_PROTOCOL)
        self._ruleset, self._pickled = ruleset, pickled
        self._source_numbers = {source.place: -1 - index for index, source in enumerate(sources)}
        self._rows = {row: number for number, row in enumerate(pickled.symbols)}
        self._symbol_numbers: dict[Symbol, int] = {}
        self._symbols: dict[int, Symbol] = {}
        # The number of each piece by its id, and the piece itself so that the id stays its own.
        self._pieces: dict[int, tuple[int, object]] = {}
        self._waiting: list[object] = []
        self._shared: set[int] = set()
        self._current: object = None
        for book in ruleset.books.values():
            for symbol in (book.symbol, *book.entries):
                self._symbol_number(symbol)

    def write_ruleset(self) -> None:
        ruleset = self._ruleset
        built = [book for book in ruleset.books.values() if isinstance(book.entries, BuiltEntries)]
        entries = [each for book in built for each in (book.army, *book.entries.values())]
        uses = Counter(clause for entry in entries for clause in _clauses(tuple(vars(entry).values())))
        self._shared.update(id(clause) for clause, count in uses.items() if count > 1)
        books = {symbol: evolve(book, entries=BuiltEntries(())) for symbol, book in ruleset.books.items()}
        pieces = {symbol: self._entry_pieces(book.entries) for symbol, book in ruleset.books.items()}
        self._piece_number((evolve(ruleset, main=books[ruleset.main.symbol], books=books), pieces))
        for book in built:
            pieces[book.symbol] = {
                self._symbol_number(symbol): self._piece_number(entry)
                for symbol, entry in book.entries.items()
            }
        self._write_waiting()

    def write_field(self, key: FieldKey) -> None:
        """Raises `RulebookError` if the field's text has a mistake."""
        book, entry, name = key
        entries = self._ruleset.books[self._symbols[book]].entries
        assert isinstance(entries, LazyEntries)
        value = entries.source(self._symbols[entry], name)
        if value:
            # Any clause may turn out to be shared with an entry that is used later.
            self._shared.update(map(id, _clauses((value,))))
            value = self._dumped(value)
            self._write_waiting()
        self._pickled.fields[key] = value

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Source and value.place in self._source_numbers:
            return _piece, (self._source_numbers[value.place],)
        if kind is Symbol and value.sort != "variable" and value.span.source.place in self._source_numbers:
            return _symbol, (self._symbol_number(value),)
        is_piece = kind in (Symbol, Source, Members) or id(value) in self._shared
        if is_piece and value is not self._current:
            return _piece, (self._piece_number(value),)
        if kind in (Arithmetic, Logic) and value.operator in (Operator.DEFINE, Connective.DEFINE):
            self._shared.add(id(value.operands[0]))
        return NotImplemented

    def _entry_pieces(self, entries: Entries) -> _EntryPieces:
        return dict.fromkeys(map(self._symbol_number, entries))

    def _symbol_number(self, symbol: Symbol) -> int:
        if symbol not in self._symbol_numbers:
            span, owner = symbol.span, self._symbol_number(symbol.owner) if symbol.owner else None
            # A file with no heading is named after the file, which another process may call otherwise.
            name = "" if _is_named_after_file(symbol.sort, span.end) else symbol.name
            source, size = self._source_numbers[span.source.place], symbol.size
            sizing = (self._symbol_number(size.unit), size.name, size.models) if size else symbol.has_sizes
            row = symbol.sort, name, source, span.start, span.end, owner, sizing
            if row not in self._rows:
                self._pickled.symbols.append(row)
                self._rows[row] = len(self._pickled.symbols) - 1
            self._symbol_numbers[symbol] = self._rows[row]
            self._symbols[self._rows[row]] = symbol
        return self._symbol_numbers[symbol]

    def _piece_number(self, piece: object) -> int:
        if id(piece) not in self._pieces:
            self._pieces[id(piece)] = len(self._pickled.pieces) + len(self._waiting), piece
            self._waiting.append(piece)
        return self._pieces[id(piece)][0]

    def _write_waiting(self) -> None:
        """Adds all of them or none, so that an interrupted write leaves no number without its piece."""
        # Pickling a piece may add more to the end of the list.
        self._pickled.pieces += [self._dumped(piece) for piece in self._waiting]
        self._waiting.clear()

    def _dumped(self, value: object) -> bytes:
        self._current = value
        self._stream.seek(0)
        self._stream.truncate()
        self.memo = {}
        self.dump(value)
        return self._stream.getvalue()


def _is_named_after_file(sort: Sort, end: int) -> bool:
    return sort == "book" and end == 0


def _clauses(values: tuple[object, ...]) -> Iterator[Clause]:
    for value in values:
        if isinstance(value, Clause):
            yield value
        elif isinstance(value, tuple):
            yield from _clauses(value)


class RulesetReader:
    """`sources` must have the same texts, in the same order, as those that were given on pickling.

    `add_field` is called for a field that `pickled` lacks, and must add it.
    """

    def __init__(
        self, pickled: PickledRuleset, sources: Sequence[Source], add_field: Callable[[FieldKey], None]
    ) -> None:
        self._pickled, self._add_field = pickled, add_field
        self._pieces: dict[int, Any] = {-1 - index: source for index, source in enumerate(sources)}
        self._symbols: dict[int, Symbol] = {}
        self._look_ups: dict[object, Callable[[int], object]] = {_piece: self.piece, _symbol: self.symbol}
        self.symbol_numbers: dict[Symbol, int] = {}

    def ruleset(self) -> Ruleset:
        first: tuple[Ruleset, dict[Symbol, _EntryPieces]] = self.piece(0)
        ruleset, pieces = first
        books = {
            symbol: evolve(book, entries=self._entries(symbol, pieces[symbol]))
            for symbol, book in ruleset.books.items()
        }
        warnings = in_file_order(ruleset.warnings)
        return evolve(ruleset, main=books[ruleset.main.symbol], books=books, warnings=warnings)

    def piece(self, number: int) -> Any:
        if number not in self._pieces:
            self._pieces.setdefault(number, _Unpickler(self._pickled.pieces[number], self._look_ups).load())
        return self._pieces[number]

    def symbol(self, number: int) -> Symbol:
        if number not in self._symbols:
            sort, name, source, start, end, owner, sizing = self._pickled.symbols[number]
            span = Span(self._pieces[source], start, end, name if isinstance(sizing, tuple) else "")
            name = span.source.name if _is_named_after_file(sort, end) else name
            size = NamedSize(self.symbol(sizing[0]), *sizing[1:]) if isinstance(sizing, tuple) else None
            owned_by = None if owner is None else self.symbol(owner)
            symbol = Symbol(sort, name, span, owned_by, has_sizes=sizing is True, size=size)
            self.symbol_numbers[symbol] = number
            self._symbols.setdefault(number, symbol)
        return self._symbols[number]

    def _entries(self, book: Symbol, pieces: _EntryPieces) -> Entries:
        if None in pieces.values():
            source = partial(self._field, self.symbol_numbers[book])
            return LazyEntries(book, _NumberedSymbols(pieces, self), source)
        return _PickledEntries(pieces, self)

    def _field(self, book: int, entry: Symbol, name: str) -> Any:
        key = book, self.symbol_numbers[entry], name
        if key not in self._pickled.fields:
            self._add_field(key)
        value = self._pickled.fields[key]
        return _Unpickler(value, self._look_ups).load() if isinstance(value, bytes) else value


class _NumberedSymbols(Collection[Symbol]):
    def __init__(self, numbers: Collection[int], reader: RulesetReader) -> None:
        self._numbers, self._reader = numbers, reader

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, Symbol) and self._reader.symbol_numbers.get(symbol) in self._numbers

    def __iter__(self) -> Iterator[Symbol]:
        return map(self._reader.symbol, self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


class _PickledEntries(Entries):
    def __init__(self, pieces: _EntryPieces, reader: RulesetReader) -> None:
        self._pieces, self._reader = pieces, reader

    def __getitem__(self, symbol: Symbol) -> ResolvedEntry:
        number = self._pieces[self._reader.symbol_numbers[symbol]]
        assert number is not None
        entry: ResolvedEntry = self._reader.piece(number)
        return entry

    def __iter__(self) -> Iterator[Symbol]:
        return map(self._reader.symbol, self._pieces)

    def __len__(self) -> int:
        return len(self._pieces)
