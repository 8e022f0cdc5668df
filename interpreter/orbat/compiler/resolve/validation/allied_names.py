"""Finds an unlock, a rule for each force or a house rule that misses an ally with names of its own."""

from collections.abc import Iterable, Iterator, Sequence

from orbat.base.problems import Problem
from orbat.base.text import fold, listed
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.model import expressions as model
from orbat.model.clauses import Rule
from orbat.model.ruleset import Doubt

_SHARE = "Declare the names that they share once, in a library that both books `use`"
_NAME_IT = "Name that book after `of` too."


def missed_allies(builders: Sequence[BookBuilder]) -> Iterator[Doubt]:
    """The first of the `builders` is that of the roster's own book."""
    main, books = builders[0], {each.book: each for each in builders}
    grants = [line.grant for line in main.army.unlocks if line.grant]
    rules = [rule for rule in main.army.rules if _is_for_each_force(rule)]
    house_rules = [rule for rule in main.army.rules if rule.house_rule and not rule.advice]
    for book, forces in main.forces_by_ally.items() if grants or rules or house_rules else ():
        if forces.issubset(main.teams):
            continue
        ally = books[book]
        if all(line.clause.house_rule for line in ally.unlocks):
            yield from _missed(grants, ally, f"{_SHARE}, or give that book `unlocks` lines of its own.")
        else:
            added = [line.grant for line in main.army.unlocks if line.grant and line.house_rule]
            yield from _missed(added, ally, _NAME_IT)
        for rule in rules:
            yield from _missed([rule.test], ally, f"{_SHARE}.")
        for rule in (each for each in house_rules if each not in rules):
            # An ally's points go to the host's categories, and its entries are other units.
            yield from _missed([rule.test], ally, _NAME_IT, only_kinds=True)


def _is_for_each_force(rule: Rule) -> bool:
    return isinstance(rule.test, model.EachForce) and not (rule.advice or rule.span.source.imported)


def _missed(
    parts: Iterable[model.Expression], ally: BookBuilder, hint: str, only_kinds: bool = False
) -> Iterator[Doubt]:
    nodes = [node for node in model.everything_in(*parts) if isinstance(node, model.Named)]
    named = {symbol for node in nodes for symbol in node.symbols}
    places = {
        fold(symbol.name): node.span
        for node in sorted(nodes, key=lambda node: -node.span.start)
        for symbol in node.symbols
    }
    twins = [each for each in ally.symbols if each not in named and fold(each.name) in places]
    twins = [each for each in twins if each.sort == "kind" or not only_kinds]
    entries = {twin: [each.symbol for each in ally.labelled(twin)] for twin in twins}
    if missed := [twin for twin in twins if entries[twin]]:
        span = min((places[fold(twin.name)] for twin in missed), key=lambda span: span.start)
        names = listed(sorted({twin.name for twin in missed}))
        message = f"{ally.book.name} declares its own {names}, so this does not reach allies from that book."
        picks = model.Named(span, frozenset(entry for twin in missed for entry in entries[twin]))
        yield Doubt(Problem("meaning", message, span, hint, severity="warning"), model.Exists(span, picks))
