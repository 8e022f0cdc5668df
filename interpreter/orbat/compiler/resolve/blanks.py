"""Warns of figures that are 0 in every roster, so that a rule about them can never do what it says."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from orbat.base.problems import Problem, Problems
from orbat.compiler.resolve.books import entries_named
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Metric
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import Symbol

# A name in a block that is meant of the pick, and a measure of models or units.
_Suspect = model.Narrowed | model.Measure


def warn_of_blanks(books: Collection[Book], problems: Problems) -> None:
    suspects = cache(_suspects)
    blank: dict[_Suspect, ResolvedEntry | None] = {}
    for book in books:
        contents = _Contents(book)
        for resolved in (book.army, *book.entries.values()):
            said = (
                *resolved.rules,
                *resolved.offers,
                *(each for tier in (*resolved.costs, *resolved.limits) for each in tier),
            )
            for node in (node for clause in said for node in suspects(clause)):
                if blank.get(node, resolved):
                    blank[node] = resolved if contents.is_blank(node, resolved) else None
    for node, holder in blank.items():
        if holder:
            problems.add(_warning(node, holder))


def _suspects(clause: clauses.Clause) -> list[_Suspect]:
    """The standard library is written for any game, so a part of it may well be idle in one."""
    if clause.span.source.name.startswith("std/"):
        return []
    said = [*vars(clause).values(), *(clause.price.values() if isinstance(clause, clauses.Cost) else ())]
    nodes = model.everything_in(*(each for each in said if isinstance(each, model.Expression)))
    # These look from other picks than the one whose block it is.
    visiting = any(isinstance(node, model.Each | model.Where | model.Gathered) for node in nodes)
    return [
        node
        for node in nodes
        if (isinstance(node, model.Measure) and node.what in (Metric.MODELS, Metric.UNITS))
        or (isinstance(node, model.Narrowed) and _is_bare(node) and not visiting)
    ]


def _is_bare(picks: model.Selection) -> bool:
    return isinstance(picks, model.Narrowed) and picks.by.span == picks.picks.span


def _named(picks: model.Selection) -> frozenset[Symbol]:
    while isinstance(picks, model.Narrowed | model.Where):
        picks = picks.picks
    return picks.symbols if isinstance(picks, model.Named) else frozenset()


class _Contents:
    """What can stand inside each entry of a book."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._members: defaultdict[Symbol, list[ResolvedEntry]] = defaultdict(list)
        for resolved in book.entries.values():
            labels = (
                each.symbol
                for tier in (*resolved.categories, *resolved.charges, resolved.conditional_kinds)
                for each in tier
            )
            for label in {resolved.symbol, *resolved.kinds, *labels}:
                self._members[label].append(resolved)

    def is_blank(self, node: _Suspect, holder: ResolvedEntry) -> bool:
        named = [resolved for symbol in _named(node.picks) for resolved in self._members.get(symbol, ())]
        if isinstance(node, model.Measure):
            sorts = ("unit", "force", "model") if node.what is Metric.MODELS else ("unit", "force")
            sheets = (each for resolved in named for each in (resolved, *self._inside(resolved)))
            return bool(named) and not any(each.symbol.sort in sorts for each in sheets)
        # Equipment that one entry of a kind lacks is no mistake; a unit looked for inside a unit is.
        if (
            holder.symbol.sort == "force"
            or not named
            or any(resolved.symbol.sort != "unit" for resolved in named)
        ):
            return False
        wanted = set(named)
        return not any(each in wanted or each.symbol.sort == "force" for each in self._inside(holder))

    def _inside(self, holder: ResolvedEntry) -> Iterator[ResolvedEntry]:
        waiting, seen = [holder], set()
        for resolved in waiting:
            for entry in entries_named((*resolved.has, *resolved.brings, *resolved.offers)):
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
