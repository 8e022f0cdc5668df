"""Prices that are not simply a `cost` worked out at the pick."""

from orbat.base.numbers import Exact, divide
from orbat.engine import arithmetic
from orbat.engine.picks import Frame, NumberFn, Pick
from orbat.model import clauses
from orbat.model.ruleset import Tiers


def shared_out(whole: NumberFn) -> NumberFn:
    """A pick's price is per model, so a price `for all models` is divided among them, exactly."""

    def one(pick: Pick, frame: Frame) -> Exact:
        usual = None if frame.usual is None else frame.usual * pick.size
        return divide(whole(pick, frame.replacing(usual)), pick.size or 1)

    return one


def literal_price(costs: Tiers[clauses.Cost], currency: str) -> Exact | None:
    if not costs:
        return 0
    cost = costs[0][0]
    return (
        None
        if cost.when or cost.for_all_models
        else arithmetic.literal_value(cost.price[currency])
        if currency in cost.price
        else 0
    )
