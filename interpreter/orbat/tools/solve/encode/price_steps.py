"""Finds a step of which a price is always a multiple, such as half a point. None means that none is known.

With a step, the cost of a gap is an integer variable. The solver can then prove, for instance, that no army
of 10-point models costs exactly 1005.
"""

from collections.abc import Collection
from functools import cache

from orbat.base.numbers import Exact
from orbat.engine.picks import scale
from orbat.engine.quantities import literal_value
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Operator
from orbat.model.ruleset import Tiers
from orbat.tools.solve.encode.linear import common_step


def shared_step(steps: Collection[Exact | None]) -> Exact | None:
    return None if None in steps else common_step([step or 0 for step in steps])


def price_step(tiers: Tiers[clauses.Cost], currency: str, other_prices: Exact | None) -> Exact | None:
    """`other_prices` is the step of any other price that this one refers to."""
    costs = [cost for tier in tiers for cost in tier]
    if len({cost.for_all_models for cost in costs}) > 1:
        return None

    @cache
    def step(node: model.Quantity) -> Exact | None:
        match node:
            case model.Literal() if (value := literal_value(node)) is not None:
                return max(value, -value)
            case model.Usual():
                return 0
            case model.Measure() if node.what.is_count:
                return 1
            case model.Measure() if node.dimension == currency:
                return other_prices
            case model.Gathered(how=Aggregate.DISTINCT):
                return 1
            case model.If():
                return shared_step([step(node.then), step(node.otherwise)])
            case model.Per():
                return None if _refers_to_price(node.amount) else step(node.amount)
            case model.Arithmetic(
                operator=Operator.ADD | Operator.NEGATE | Operator.LEAST | Operator.GREATEST | Operator.DEFINE
            ):
                return shared_step(list(map(step, node.operands)))
            case model.Arithmetic(operator=Operator.ROUND | Operator.ROUND_UP | Operator.ROUND_DOWN):
                return scale(node.dimension)
            case model.Arithmetic(operator=Operator.AS | Operator.MULTIPLY):
                return _step_of_product(node, list(map(step, node.operands)))
        # Knowing no step is always safe, so a new operator needs no case here.
        return None

    return shared_step([step(cost.price[currency]) for cost in costs if currency in cost.price])


def _step_of_product(node: model.Arithmetic, steps: list[Exact | None]) -> Exact | None:
    product: Exact = scale(node.dimension) if node.operator is Operator.AS else 1
    for operand, step in zip(node.operands, steps, strict=True):
        # The step of another price is right only for whole multiples of that price.
        multiplies_a_price = _refers_to_price(node) and not _refers_to_price(operand)
        if step is None or (multiplies_a_price and step.denominator != 1):
            return None
        product *= step
    return product if sum(map(_refers_to_price, node.operands)) < 2 else None


def _refers_to_price(node: model.Quantity) -> bool:
    return any(
        isinstance(each, model.Usual) or (isinstance(each, model.Measure) and not each.what.is_count)
        for each in model.everything_in(node)
    )
