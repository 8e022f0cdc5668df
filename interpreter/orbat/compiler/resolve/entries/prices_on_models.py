"""Gives a house rule's price a meaning in a unit that has none itself, because its models have one."""

from collections.abc import Iterable

from attrs import evolve

from orbat.base.numbers import Exact, simplest
from orbat.compiler.resolve.entries.strictness import multiple_of_usual
from orbat.model import expressions as model
from orbat.model.clauses import Cost, Offer, choice_groups
from orbat.model.operators import Aggregate, Anchor, Metric, Narrowing, Operator
from orbat.model.symbols import PLAIN, POINTS, Symbol


def models_of_unit(offers: Iterable[Offer]) -> frozenset[Symbol]:
    """The models that it must take. Those that it may take are options, like a champion or a mount."""
    required = (entries for offer in offers if offer.must for _, entries in choice_groups(offer))
    return frozenset(entry for entries in required for entry in entries if entry.sort == "model")


def may_vary(offers: Iterable[Offer], models: frozenset[Symbol]) -> bool:
    """Whether the player chooses how many of these models the unit has."""

    def fixed(bound: model.Quantity | None) -> object:
        return bound.value if isinstance(bound, model.Literal) else None

    listing = (each for each in offers if each.must and not models.isdisjoint(models_of_unit([each])))
    return any(fixed(each.maximum) is None or fixed(each.minimum) != fixed(each.maximum) for each in listing)


def with_models_as_usual(cost: Cost, models: frozenset[Symbol]) -> Cost:
    """The price includes those of the models, so the unit itself is charged only the difference."""
    price = cost.price.get(POINTS)
    if not (models and price):
        return cost
    span = price.span
    this = model.Place(span, Anchor.THIS)
    inside = model.Narrowed(span, Narrowing.OWN, model.Named(span, models), this)
    paid = model.Gathered(
        span, POINTS, Aggregate.SUM, model.Measure(span, POINTS, Metric.PRICE, this), inside
    )

    def added(*terms: model.Quantity) -> model.Quantity:
        return model.Arithmetic(span, POINTS, Operator.ADD, terms)

    def times(factor: Exact) -> model.Quantity:
        return model.Arithmetic(span, POINTS, Operator.MULTIPLY, (model.Literal(span, PLAIN, factor), paid))

    if not model.has_usual(price):
        own = added(price, times(-1))
    elif (multiple := multiple_of_usual(price)) is not None:
        # With nothing subtracted, the solver can see that a surcharge is never negative.
        own = added(price, times(simplest(multiple - 1)))
    else:
        whole = model.substituted(
            price, lambda node: added(node, paid) if isinstance(node, model.Usual) else None
        )
        own = added(whole, times(-1))
    return evolve(cost, price={**cost.price, POINTS: own}, on_models=True)
