"""Packs a ruleset for the cache in pieces, so that a roster unpacks only the entries that it meets."""

import io
import pickle
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import attrs

from orbat.common.problems import in_file_order
from orbat.common.spans import Source, Span
from orbat.model import clauses, expressions
from orbat.model import ruleset as rulesets
from orbat.model.ruleset import Ruleset, Sheet
from orbat.model.things import Thing

# Each is packed as its place here and its values, which is far smaller than pickle's own form.
_CLASSES: list[type] = [
    Span,
    *(
        each
        for module in (clauses, expressions, rulesets)
        for each in vars(module).values()
        if isinstance(each, type) and attrs.has(each) and each is not Span
    ),
]
_PLACES = {each: place for place, each in enumerate(_CLASSES)}
# Most values are of these, and are never pieces of their own.
_PLAIN = frozenset({Span, bool, int, str, tuple, type(None)})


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
        sheets = [sheet for book in ruleset.books.values() for sheet in (book.army, *book.sheets.values())]
        uses = Counter(clause for sheet in sheets for clause in _clauses(tuple(vars(sheet).values())))
        self._shared: set[object] = {clause for clause, count in uses.items() if count > 1}
        self._indexes = {id(book.sheets) for book in ruleset.books.values()}

    def number(self, piece: object) -> int:
        if id(piece) not in self._numbers:
            self._numbers[id(piece)] = len(self.waiting)
            self.waiting.append(piece)
        return self._numbers[id(piece)]

    def piece(self, top: object) -> bytes:
        stream = io.BytesIO()
        _Pickler(stream, self, top).dump(top)
        return stream.getvalue()

    def reference(self, value: Any) -> object:
        sort = type(value)
        if sort is Source and value.place in self._sources:
            return self._sources[value.place]
        if sort is dict and id(value) in self._indexes:
            return {self.number(thing): self.number(sheet) for thing, sheet in value.items()}
        if sort in (Thing, Source, Sheet) or (sort in _PLACES and sort is not Span and value in self._shared):
            return self.number(value)
        if sort in (expressions.Arithmetic, expressions.Logic) and value.operator == "define":
            self._shared.add(value.operands[0])
        return None


def _clauses(values: tuple[object, ...]) -> Iterator[clauses.Clause]:
    for value in values:
        if isinstance(value, clauses.Clause):
            yield value
        elif isinstance(value, tuple):
            yield from _clauses(value)


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, packer: _Packer, top: object) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._packer = packer
        self._top = top

    def persistent_id(self, value: object) -> object:
        return None if type(value) in _PLAIN or value is self._top else self._packer.reference(value)

    def reducer_override(self, value: object) -> Any:
        if type(value) is Thing and value.sort == "book" and value.span.end == 0:
            return _library, (value.span,)
        if (place := _PLACES.get(type(value))) is None:
            return NotImplemented
        return _made, (place, *(getattr(value, name) for name in _fields(place)))


@cache
def _fields(place: int) -> tuple[str, ...]:
    return tuple(field.name for field in attrs.fields(_CLASSES[place]))


def _made(place: int, *values: object) -> object:
    made: object = object.__new__(_CLASSES[place])
    vars(made).update(zip(_fields(place), values, strict=True))
    return made


def _library(span: Span) -> Thing:
    """A file with no heading is named after the file."""
    return Thing("book", span.source.name, span)


class _Store:
    """Pieces are numbered from 0 upwards, and sources from -1 downwards."""

    def __init__(self, packed: memoryview, sources: Sequence[Source]) -> None:
        start = 8 + 8 * int.from_bytes(packed[:8])
        self._ends = packed[8:start].cast("Q")
        self._pieces = packed[start:]
        self._unpacked: dict[int, Any] = {-1 - index: source for index, source in enumerate(sources)}
        self.numbers: dict[Thing, int] = {}

    def piece(self, number: int) -> Any:
        if number not in self._unpacked:
            packed = self._pieces[self._ends[number] : self._ends[number + 1]]
            piece = self._unpacked.setdefault(number, _Unpickler(io.BytesIO(packed), self).load())
            if type(piece) is Thing:
                self.numbers[piece] = number
        return self._unpacked[number]


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, store: _Store) -> None:
        super().__init__(stream)
        self._store = store

    def persistent_load(self, reference: Any) -> Any:
        return _Sheets(reference, self._store) if type(reference) is dict else self._store.piece(reference)


class _Sheets(Mapping[Thing, Sheet]):
    def __init__(self, index: dict[int, int], store: _Store) -> None:
        self._index = index
        self._store = store

    def __getitem__(self, thing: Thing) -> Sheet:
        sheet: Sheet = self._store.piece(self._index[self._store.numbers[thing]])
        return sheet

    def __iter__(self) -> Iterator[Thing]:
        return map(self._store.piece, self._index)

    def __len__(self) -> int:
        return len(self._index)
