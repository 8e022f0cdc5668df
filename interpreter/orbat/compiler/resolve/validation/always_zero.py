"""Warns of an amount that is 0 in every roster, such as the models of an item."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain

from orbat.base.problems import Problem, Problems
from orbat.compiler.resolve.entries.book_builder import entries_inside
from orbat.compiler.resolve.expressions.selections import has_implied_this
from orbat.model import expressions as model
from orbat.model.clauses import Clause, expressions_of
from orbat.model.operators import Metric
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import Symbol

# A name that counts only inside the pick, or a `models of` or `units of`.
_Suspect = model.Narrowed | model.Measure


def warn_of_always_zero(books: Collection[Book], problems: Problems) -> None:
    suspects = cache(_suspects)
    # A kind's clause is in many entries. This holds one of them, or None once it can be more than 0 in any.
    zero_in: dict[_Suspect, ResolvedEntry | None] = {}
    for book in books:
        contents = _PossibleContents(book)
        for resolved in (book.army, *book.entries.values()):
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


def _named(picks: model.Selection) -> frozenset[Symbol]:
    while isinstance(picks, model.Narrowed | model.Where):
        picks = picks.picks
    return picks.symbols if isinstance(picks, model.Named) else frozenset()


class _PossibleContents:
    """What can be inside each entry of a book."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._members: defaultdict[Symbol, list[ResolvedEntry]] = defaultdict(list)
        for resolved in book.entries.values():
            labels = chain(*resolved.categories, *resolved.charges, resolved.conditional_kinds)
            for symbol in {resolved.symbol, *resolved.kinds, *(label.symbol for label in labels)}:
                self._members[symbol].append(resolved)

    def is_always_zero(self, node: _Suspect, holder: ResolvedEntry) -> bool:
        named = {resolved for symbol in _named(node.picks) for resolved in self._members.get(symbol, ())}
        if not named:
            return False
        if isinstance(node, model.Measure):
            sorts = ("unit", "force", "model") if node.what is Metric.MODELS else ("unit", "force")
            counted = chain(named, *map(self._inside, named))
            return not any(each.symbol.sort in sorts for each in counted)
        # It is no mistake if one entry of a kind lacks some equipment. Looking for a unit inside a unit is.
        if holder.symbol.sort == "force" or any(each.symbol.sort != "unit" for each in named):
            return False
        return not any(each in named or each.symbol.sort == "force" for each in self._inside(holder))

    def _inside(self, holder: ResolvedEntry) -> Iterator[ResolvedEntry]:
        waiting, seen = [holder], set()
        for resolved in waiting:
            for entry in entries_inside(resolved):
                if entry not in seen:
                    seen.add(entry)
                    waiting.append(self._book.entries[entry])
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
