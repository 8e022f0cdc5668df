"""Warns of figures that are 0 in every roster, so that a rule about them can never do what it says."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from orbat.base.problems import Problem, Problems
from orbat.compiler.resolve.books import entries_named
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book, Sheet
from orbat.model.symbols import Thing

# A name in a block that is meant of the pick, and a measure of models or units.
_Suspect = model.Narrowed | model.Measure


def warn_of_blanks(books: Collection[Book], problems: Problems) -> None:
    suspects = cache(_suspects)
    blank: dict[_Suspect, Sheet | None] = {}
    for book in books:
        contents = _Contents(book)
        for sheet in (book.army, *book.sheets.values()):
            said = (
                *sheet.rules,
                *sheet.offers,
                *(each for tier in (*sheet.costs, *sheet.limits) for each in tier),
            )
            for node in (node for clause in said for node in suspects(clause)):
                if blank.get(node, sheet):
                    blank[node] = sheet if contents.is_blank(node, sheet) else None
    for node, holder in blank.items():
        if holder:
            problems.add(_warning(node, holder))


def _suspects(clause: clauses.Clause) -> list[_Suspect]:
    """The standard library is written for any game, so a part of it may well be idle in one."""
    if clause.span.source.name.startswith("std/"):
        return []
    said = [*vars(clause).values(), *(clause.price.values() if isinstance(clause, clauses.Cost) else ())]
    nodes = model.everything_in(*(each for each in said if isinstance(each, model.Node)))
    # These look from other picks than the one whose block it is.
    visiting = any(isinstance(node, model.Each | model.Where | model.Gathered) for node in nodes)
    return [
        node
        for node in nodes
        if (isinstance(node, model.Measure) and node.what in ("models", "units"))
        or (isinstance(node, model.Narrowed) and _is_bare(node) and not visiting)
    ]


def _is_bare(picks: model.Selection) -> bool:
    return isinstance(picks, model.Narrowed) and picks.by.span == picks.picks.span


def _named(picks: model.Selection) -> frozenset[Thing]:
    while isinstance(picks, model.Narrowed | model.Where):
        picks = picks.picks
    return picks.things if isinstance(picks, model.Named) else frozenset()


class _Contents:
    """What can stand inside each entry of a book."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._members: defaultdict[Thing, list[Sheet]] = defaultdict(list)
        for sheet in book.sheets.values():
            labels = (
                each.thing
                for tier in (*sheet.categories, *sheet.charges, sheet.conditional_kinds)
                for each in tier
            )
            for label in {sheet.thing, *sheet.kinds, *labels}:
                self._members[label].append(sheet)

    def is_blank(self, node: _Suspect, holder: Sheet) -> bool:
        named = [sheet for thing in _named(node.picks) for sheet in self._members.get(thing, ())]
        if isinstance(node, model.Measure):
            sorts = ("unit", "force", "model") if node.what == "models" else ("unit", "force")
            sheets = (each for sheet in named for each in (sheet, *self._inside(sheet)))
            return bool(named) and not any(each.thing.sort in sorts for each in sheets)
        # Equipment that one entry of a kind lacks is no mistake; a unit looked for inside a unit is.
        if holder.thing.sort == "force" or not named or any(sheet.thing.sort != "unit" for sheet in named):
            return False
        wanted = set(named)
        return not any(each in wanted or each.thing.sort == "force" for each in self._inside(holder))

    def _inside(self, holder: Sheet) -> Iterator[Sheet]:
        waiting, seen = [holder], set()
        for sheet in waiting:
            for entry in entries_named((*sheet.has, *sheet.brings, *sheet.offers)):
                if entry not in seen:
                    seen.add(entry)
                    waiting.append(self._book.sheets[entry])
                    yield waiting[-1]


def _warning(node: _Suspect, holder: Sheet) -> Problem:
    name = node.picks.span.text
    if isinstance(node, model.Measure):
        message = f"{name} has no {node.what}, so this is always 0."
        hint = f"Write `count of {name}`, or `{node.what} of (any unit with {name})`."
    else:
        message = f"Here a name counts inside the pick, and no {name} can be inside {holder.thing.name}."
        hint = f"Write `{name} in army`, or `this` for the pick itself."
    return Problem("always-0", message, node.span, hint, severity="warning")
