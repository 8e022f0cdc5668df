"""Finds a rule for each force that misses an ally, whose book has its own names for the same things."""

from collections.abc import Iterable, Iterator, Sequence

from orbat.base.problems import Problem
from orbat.base.text import fold, listed
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.model import expressions as model
from orbat.model.clauses import Rule
from orbat.model.ruleset import Doubt

_SHARE = "Declare the names that they share once, in a library that both books `use`"


def missed_allies(builders: Sequence[BookBuilder]) -> Iterator[Doubt]:
    """The first of the `builders` is that of the roster's own book."""
    main, books = builders[0], {each.book: each for each in builders}
    grants = [line.grant for line in main.army.unlocks if line.grant]
    rules = [rule for rule in main.army.rules if _is_for_each_force(rule)]
    for book, forces in main.forces_by_ally.items() if grants or rules else ():
        if forces.issubset(main.teams):
            continue
        ally = books[book]
        if all(line.clause.house_rule for line in ally.unlocks):
            yield from _missed(grants, ally, f"{_SHARE}, or give that book `unlocks` lines of its own.")
        else:
            added = [line.grant for line in main.army.unlocks if line.grant and line.house_rule]
            yield from _missed(added, ally, "Name that book after `of` too.")
        for rule in rules:
            yield from _missed([rule.test], ally, f"{_SHARE}.")


def _is_for_each_force(rule: Rule) -> bool:
    return isinstance(rule.test, model.EachForce) and not (rule.advice or rule.span.source.imported)


def _missed(parts: Iterable[model.Expression], ally: BookBuilder, hint: str) -> Iterator[Doubt]:
    nodes = [node for node in model.everything_in(*parts) if isinstance(node, model.Named)]
    named = {symbol for node in nodes for symbol in node.symbols}
    places = {
        fold(symbol.name): node.span
        for node in sorted(nodes, key=lambda node: -node.span.start)
        for symbol in node.symbols
    }
    twins = [each for each in ally.symbols if each not in named and fold(each.name) in places]
    entries = {twin: [each.symbol for each in ally.labelled(twin)] for twin in twins}
    if missed := [twin for twin in twins if entries[twin]]:
        span = min((places[fold(twin.name)] for twin in missed), key=lambda span: span.start)
        names = listed(sorted({twin.name for twin in missed}))
        message = f"{ally.book.name} declares its own {names}, so this does not reach allies from that book."
        picks = model.Named(span, frozenset(entry for twin in missed for entry in entries[twin]))
        yield Doubt(Problem("meaning", message, span, hint, severity="warning"), model.Exists(span, picks))
