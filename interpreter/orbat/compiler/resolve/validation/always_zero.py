"""Warns of an amount that is 0 in every roster, such as the models of an item."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import chain

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Source
from orbat.compiler.resolve.entries.book_builder import BookBuilder, entries_inside
from orbat.compiler.resolve.expressions.selections import has_implied_this
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.model import expressions as model
from orbat.model.clauses import Clause, expressions_of
from orbat.model.operators import Metric
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol

# A name that counts only inside the pick, or a `models of` or `units of`.
_Suspect = model.Narrowed | model.Measure


def warn_of_always_zero(
    books: Mapping[BookBuilder, list[ResolvedEntry]], skipped: Collection[Source], problems: Problems
) -> None:
    suspects = cache(lambda clause: [] if clause.span.source in skipped else _suspects(clause))
    # A kind's clause is in many entries. This holds one of them, or None once it can be more than 0 in any.
    zero_in: dict[_Suspect, ResolvedEntry | None] = {}
    for book, entries in books.items():
        contents = _PossibleContents(book)
        for resolved in entries:
            for clause in chain(resolved.rules, resolved.offers, *resolved.costs, *resolved.limits):
                for node in suspects(clause):
                    if zero_in.get(node, resolved):
                        zero_in[node] = resolved if contents.is_always_zero(node, resolved) else None
    for node, holder in zero_in.items():
        if holder:
            problems.add(_warning(node, holder))


def _suspects(clause: Clause) -> list[_Suspect]:
    # The standard library is written for any game, so parts of it may well count nothing in one.
    if clause.span.source.name.startswith("std/"):
        return []
    nodes = model.everything_in(*expressions_of(clause))
    # Inside these, a name counts within some other pick than the one whose block this is.
    moves_this = any(isinstance(node, model.Each | model.Where | model.Gathered) for node in nodes)
    return [
        node
        for node in nodes
        if (isinstance(node, model.Measure) and node.what in (Metric.MODELS, Metric.UNITS))
        or (isinstance(node, model.Narrowed) and has_implied_this(node) and not moves_this)
    ]


def named_symbols(picks: model.Selection) -> frozenset[Symbol]:
    while isinstance(picks, model.Narrowed | model.Where):
        picks = picks.picks
    return picks.symbols if isinstance(picks, model.Named) else frozenset()


class _PossibleContents:
    """What can be inside each entry of a book."""

    def __init__(self, book: BookBuilder) -> None:
        self._book = book
        self._entries, self._are_units = cache(self._find_entries), cache(self._find_whether_units)
        self._count_nothing = cache(self._find_whether_nothing_counts)

    def is_always_zero(self, node: _Suspect, holder: ResolvedEntry) -> bool:
        symbols = named_symbols(node.picks)
        if isinstance(node, model.Measure):
            return self._count_nothing(symbols, node.what)
        # It is no mistake if one entry of a kind lacks some equipment. Looking for a unit inside a unit is.
        if holder.symbol.sort == "force" or not self._are_units(symbols):
            return False
        named = self._entries(symbols)
        inside = self._inside([self._book.army if holder.symbol is ARMY else self._book.entry(holder.symbol)])
        return not any(each in named or each.symbol.sort == "force" for each in inside)

    def _find_entries(self, symbols: frozenset[Symbol]) -> set[ResolvedEntry]:
        return {resolved for symbol in symbols for resolved in self._book.labelled(symbol)}

    def _find_whether_units(self, symbols: frozenset[Symbol]) -> bool:
        return {each.symbol.sort for each in self._entries(symbols)} == {"unit"}

    def _find_whether_nothing_counts(self, symbols: frozenset[Symbol], what: Metric) -> bool:
        named = self._entries(symbols)
        sorts = ("unit", "force", "model") if what is Metric.MODELS else ("unit", "force")
        return bool(named) and not any(
            each.symbol.sort in sorts for each in chain(named, self._inside(named))
        )

    def _inside(self, holders: Collection[ResolvedEntry]) -> Iterator[ResolvedEntry]:
        waiting, found, lists_seen = list(holders), set[Symbol](), set[int]()
        for resolved in waiting:
            for entry in entries_inside(resolved, lists_seen):
                if entry not in found:
                    found.add(entry)
                    waiting.append(self._book.entry(entry))
                    yield waiting[-1]


def _warning(node: _Suspect, holder: ResolvedEntry) -> Problem:
    name = node.picks.span.text
    if isinstance(node, model.Measure):
        message = f"{name} has no {node.what.value}, so this is always 0."
        hint = f"Write `count of {name}`, or `{node.what.value} of (any unit with {name})`."
    else:
        message = f"Here a name counts inside the pick, and no {name} can be inside {holder.symbol.name}."
        hint = f"Write `{name} in army`, or `this` for the pick itself."
    return Problem("always-0", message, node.span, hint, severity="warning")
