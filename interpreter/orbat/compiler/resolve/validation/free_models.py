"""Warns of a house rule that multiplies the price of free models, when their unit has the price."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from orbat.base.problems import Problem
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.entries.prices_on_models import models_of_unit
from orbat.compiler.resolve.entries.strictness import is_proportional
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.model import expressions as model
from orbat.model.clauses import Cost
from orbat.model.operators import Anchor, Connective, Metric, Narrowing, Sign
from orbat.model.ruleset import Doubt, ResolvedEntry
from orbat.model.symbols import POINTS, Symbol


def prices_of_free_models(blocks: Iterable[ResolvedBlock], books: Sequence[BookBuilder]) -> Iterator[Doubt]:
    prices = [
        (block.target, clause)
        for block in blocks
        for clause in block.clauses
        if isinstance(clause, Cost) and clause.house_rule
    ]
    repriced = {target for target, _ in prices}
    for kind, cost in prices:
        is_settled = cost.house_rule and cost.house_rule.exceptions == "keep exceptions"
        if kind.sort != "kind" or is_settled or not is_proportional(cost):
            continue
        for unit in dict.fromkeys(each for book in books for each in _missed_units(kind, repriced, book)):
            message = f"This does not change the price of {unit.name}, whose {kind.name} is a free model."
            hint = f'Write `amend "{unit.name}"` with the price that you mean, or add `keep exceptions` here.'
            problem = Problem("free-model", message, cost.span, hint, severity="warning")
            yield Doubt(problem, _is_missed(unit, kind, cost))


def _missed_units(kind: Symbol, repriced: set[Symbol], book: BookBuilder) -> Iterator[Symbol]:
    """The units with a price of their own that must take such a model, perhaps inside another free one."""
    models = [each for each in book.members(kind) if each.sort == "model"]
    free = [each for each in models if not _has_a_price(book.entry(each))]
    priced = set(models).difference(free)
    for inner in free:
        for holder in map(book.entry, book.reached_from(book.inheritance.index.naming("offer", inner))):
            required = models_of_unit(holder.offers)
            if inner not in required or not priced.isdisjoint(required):
                continue
            if not _has_a_price(holder):
                free += [holder.symbol] if holder.symbol not in free else []
            elif holder.symbol.sort == "unit" and repriced.isdisjoint((holder.symbol, *holder.kinds)):
                yield holder.symbol


def _has_a_price(resolved: ResolvedEntry) -> bool:
    return not all(map(is_proportional, chain(*resolved.costs)))


def _is_missed(unit: Symbol, kind: Symbol, cost: Cost) -> model.Condition:
    """Whether the army has such a unit, and pays nothing for the picks of the kind that are in it."""
    span = cost.span
    inside = model.Narrowed(
        span, Narrowing.IN, model.Named(span, frozenset([kind])), model.Place(span, Anchor.THIS)
    )
    paid = model.Measure(span, POINTS, Metric.PRICE, inside)
    is_free = model.Comparison(span, Sign.EQUAL, paid, model.Literal(span, POINTS, 0))
    applies = model.Exists(span, model.Where(span, inside, cost.when) if cost.when else inside)
    test = model.Logic(span, Connective.AND, (applies, is_free))
    return model.Exists(span, model.Where(span, model.Named(span, frozenset([unit])), test))
