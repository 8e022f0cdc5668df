"""The step in which a price moves, such as half a point. None means that none is known."""

from collections.abc import Collection

from orbat.base.numbers import Exact
from orbat.engine.arithmetic import literal_value
from orbat.engine.picks import scale
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Metric, Operator
from orbat.model.ruleset import Tiers
from orbat.tools.solve.encode.linear import common_step


def shared_step(steps: Collection[Exact | None]) -> Exact | None:
    return None if None in steps else common_step([step or 0 for step in steps])


def price_step(costs: Tiers[clauses.Cost], currency: str, others: Exact | None) -> Exact | None:
    """`others` is the step of any other price that it is made of."""
    said = [cost for tier in costs for cost in tier]
    if len({cost.for_all_models for cost in said}) > 1:
        return None
    known: dict[model.Expression, Exact | None] = {}

    def step(node: model.Quantity) -> Exact | None:
        if node not in known:
            known[node] = work_out(node)
        return known[node]

    def work_out(node: model.Quantity) -> Exact | None:
        match node:
            case model.Literal() if (value := literal_value(node)) is not None:
                return max(value, -value)
            case model.Usual():
                return 0
            case (
                model.Measure(what=Metric.MODELS | Metric.UNITS | Metric.COUNT)
                | model.Gathered(how=Aggregate.DISTINCT)
            ):
                return 1
            case model.Measure() if node.dimension == currency:
                return others
            case model.If():
                return shared_step([step(node.then), step(node.otherwise)])
            case model.Per():
                return step(node.amount) if not _is_borrowed(node.amount) else None
            case model.Arithmetic(
                operator=Operator.ADD | Operator.NEGATE | Operator.LEAST | Operator.GREATEST | Operator.DEFINE
            ):
                return shared_step(list(map(step, node.operands)))
            case model.Arithmetic(operator=Operator.ROUND | Operator.ROUND_UP | Operator.ROUND_DOWN):
                return scale(node.dimension)
            case model.Arithmetic(operator=Operator.AS | Operator.MULTIPLY):
                return _of_product(node, list(map(step, node.operands)))
        return None

    return shared_step([step(cost.price[currency]) for cost in said if currency in cost.price])


def _of_product(node: model.Arithmetic, steps: list[Exact | None]) -> Exact | None:
    product: Exact = scale(node.dimension) if node.operator is Operator.AS else 1
    for operand, step in zip(node.operands, steps, strict=True):
        # A borrowed step is only right for whole multiples of what is borrowed.
        if step is None or (step.denominator != 1 and not _is_borrowed(operand) and _is_borrowed(node)):
            return None
        product *= step
    return product if sum(map(_is_borrowed, node.operands)) < 2 else None


def _is_borrowed(node: model.Quantity) -> bool:
    """Whether it is made of another price."""
    return any(
        isinstance(each, model.Usual)
        or (isinstance(each, model.Measure) and each.what in (Metric.COST, Metric.PRICE, Metric.LIST_PRICE))
        for each in model.everything_in(node)
    )
