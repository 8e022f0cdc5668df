"""Finds which book, entry, kind or clause of the new ruleset is which of the old.

Symbols compare by identity and each ruleset has its own, so they are matched by their ids and names.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import TypeVar

from attrs import evolve

from orbat.base.text import fold
from orbat.describe.clauses import as_written, quote
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective, Operator, Sign
from orbat.model.ruleset import Book, Ruleset
from orbat.model.symbols import Symbol

T = TypeVar("T")
Pair = tuple[T | None, T | None]

_ModelNode = model.Expression | clauses.Clause | clauses.Choice

# Like a span, these say only how a clause was written. The order that `rank` gives is compared separately.
_IGNORED_FIELDS: dict[type, str] = {
    clauses.Rule: "replaces",
    clauses.Offer: "replaces",
    clauses.Choice: "by",
    clauses.Unlock: "changes",
    clauses.StatChange: "rank",
}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", '"': "", " ": ""}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


def books_in_play(ruleset: Ruleset) -> list[Book]:
    """The roster's own book and those that its forces draw on, but not other books that a variant serves."""
    found = [ruleset.main]
    for book in found:
        for resolved in (book.army, *book.entries.values()):
            offers = (each for each in with_nested(resolved.offers) if isinstance(each, clauses.Offer))
            offered = (choice.book for offer in offers for choice in offer.choices)
            for other in filter(None, (resolved.whole, *offered)):
                if ruleset.books[other] not in found:
                    found.append(ruleset.books[other])
    return found


def with_nested(block: Iterable[clauses.Clause | None]) -> Iterator[clauses.Clause]:
    for clause in clauses.with_blocks(filter(None, block)):
        yield clause
        if isinstance(clause, clauses.RuleChange):
            yield from filter(None, (clause.replacement, clause.original))


def paired(old: Iterable[T], new: Iterable[T], *keys: Callable[[T], Iterable[Hashable]]) -> list[Pair[T]]:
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
    pairs: list[Pair[T]] = [(partners.get(index), each) for index, each in enumerate(new)]
    return pairs + [(each, None) for each in left.values()]


class Counterparts:
    """`books` pairs the books in play, and `entries` pairs their entries, by the new book."""

    def __init__(self, old: Ruleset, new: Ruleset) -> None:
        self._keys: dict[Symbol, Hashable] = {}
        self._keys_given = Counter[Hashable]()
        self._claimed: set[Hashable] = set()
        self._renamed: dict[Symbol, Symbol] = {}
        self.entries: dict[Book, list[Pair[Symbol]]] = {}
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
        entries: list[Pair[Symbol]] = []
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


class Signatures:
    """Numbers clauses and expressions so that two get the same signature if they mean the same.

    It reads every field that is not ignored by name, so a new field is compared without being added.
    Expressions share their parts, so each part is numbered once, and a whole is keyed by those numbers.
    """

    def __init__(self, counterparts: Counterparts) -> None:
        self._counterparts = counterparts
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[_ModelNode | Symbol, int] = {}

    def of(self, value: object) -> int:
        if isinstance(value, Symbol):
            if value not in self._known:
                self._known[value] = self._number(("symbol", self._counterparts.key(value)))
        elif not isinstance(value, _ModelNode):
            return self._number(self._plain(value))
        elif value not in self._known:
            part = _canonical(value)
            left_out = "span", "house_rule", "redefined", _IGNORED_FIELDS.get(type(part))
            fields = ((name, self._field(part, name)) for name in vars(part) if name not in left_out)
            self._known[value] = self._number((type(part).__name__, *fields))
        return self._known[value]

    def in_any_order(self, values: Iterable[object]) -> int:
        return self._number(("any order", *sorted(map(self.of, values))))

    def _number(self, meaning: Hashable) -> int:
        return self._numbers.setdefault(meaning, len(self._numbers))

    def _plain(self, value: object) -> Hashable:
        match value:
            case str():
                return "text", fold(value)
            case bool():
                return "truth", value
            case tuple() | list():
                return "in order", *map(self.of, value)
            case frozenset():
                return "set", self.in_any_order(value)
            case Mapping():
                return "set", self.in_any_order(value.items())
        return "figure", value

    def _field(self, part: _ModelNode, name: str) -> Hashable:
        content = getattr(part, name)
        if not isinstance(content, tuple | clauses.Choices):
            return self.of(content)
        content = tuple(content)
        if name == "block":
            return self.in_any_order(content), self.of(_overlapping_offers(content))
        # The order in `and` and `or` does matter: one operand may guard the next against a division by zero.
        is_commutative = isinstance(part, model.Arithmetic) and part.operator.row.is_commutative
        if is_commutative or name in ("choices", "members"):
            return self.in_any_order(content)
        return self.of(content)

    def redefined_words(
        self, old: Iterable[clauses.Clause], new: Iterable[clauses.Clause]
    ) -> list[tuple[str, str, str]]:
        """Words that have a new meaning, such as a `define`'s name, each with its old and new definition."""
        before: dict[tuple[type, str], list[model.Expression]] = {}
        for node in _nodes(old):
            before.setdefault((type(node), normalised(as_written(node.span))), []).append(node)
        found = set()
        for node in _nodes(new):
            namesakes = before.get((type(node), normalised(as_written(node.span))), [])
            if any(self.of(namesake) == self.of(node) for namesake in namesakes):
                continue
            for namesake in (namesake for namesake in namesakes if _operator(namesake) == _operator(node)):
                for was, now in zip(model.parts(namesake), model.parts(node), strict=False):
                    words = quote(was), quote(now)
                    if self.of(was) != self.of(now) and normalised(words[0]) != normalised(words[1]):
                        found.add((as_written(node.span), *words))
        return sorted(found)


def normalised(words: str) -> str:
    """The form in which two ways of typing the same words are equal."""
    return _SIGN.sub(lambda found: _SIGNS[found[0]], fold(words))


def _operator(node: model.Expression) -> Operator | Connective | None:
    return node.operator if isinstance(node, model.Arithmetic | model.Logic) else None


def _canonical(part: _ModelNode) -> _ModelNode:
    match part:
        case model.Arithmetic(operator=Operator.DEFINE) | model.Logic(operator=Connective.DEFINE):
            return _canonical(part.operands[0])
        case model.Arithmetic(operator=Operator.AS):
            if isinstance(inner := _canonical(part.operands[0]), model.Literal):
                return evolve(inner, dimension=part.dimension)
        case model.Comparison() if part.sign in (Sign.AT_LEAST, Sign.MORE):
            return evolve(part, sign=part.sign.mirrored, left=part.right, right=part.left)
        case clauses.Offer() if len(part.choices) == 1:
            return evolve(part, apart=False)
    return part


def _overlapping_offers(block: tuple[clauses.Clause, ...]) -> list[clauses.Offer]:
    """The offers that share an entry with another. Their order matters, as the first sets a price."""
    offers = [each for each in block if isinstance(each, clauses.Offer)]
    listings = Counter(entry for offer in offers for entry in {choice.symbol for choice in offer.choices})
    return [offer for offer in offers if any(listings[choice.symbol] > 1 for choice in offer.choices)]


def _nodes(block: Iterable[clauses.Clause]) -> set[model.Expression]:
    nodes = (node for clause in with_nested(block) for node in clauses.expressions_of(clause))
    return model.everything_in(*nodes)
