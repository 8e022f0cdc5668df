"""Prices and limits that are the same in every roster, worked out without one."""

from collections.abc import Callable

from orbat.base.numbers import Exact
from orbat.engine.picks import Army, EvalState, EvaluationError, Frame, Pick, unscaled
from orbat.engine.plans import Engine
from orbat.engine.precedence import decide
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import C, Tiers

# A number, and what it is a number of.
Amount = tuple[Exact, str]


class _Varies(Exception):
    """The figure needs a roster."""


def fixed_price(costs: Tiers[clauses.Cost], engine: Engine) -> list[Amount] | None:
    """The amounts that are not nothing, or None if the price depends on the roster."""
    if len({cost.for_all_models for tier in costs for cost in tier}) > 1:
        return None

    def amount(currency: str) -> Amount:
        ticks = _figure(costs, lambda cost: cost.price.get(currency), 0, engine)
        return unscaled(ticks or 0, currency), currency

    try:
        return [each for each in map(amount, engine.ruleset.currencies) if each[0]]
    except (_Varies, EvaluationError):
        return None


def fixed_limit(limits: Tiers[clauses.Limit], engine: Engine) -> tuple[Amount | None, Amount | None] | None:
    """The least and the most, or None if they depend on the roster."""

    def amount(bound_of: Callable[[clauses.Limit], model.Quantity | None]) -> Amount | None:
        figure = _figure(limits, bound_of, None, engine)
        if figure is None or (bound := bound_of(limits[0][0])) is None:
            return None
        return unscaled(figure, bound.dimension), bound.dimension

    try:
        return amount(lambda limit: limit.minimum), amount(lambda limit: limit.maximum)
    except (_Varies, EvaluationError):
        return None


def _figure(
    tiers: Tiers[C], figure_of: Callable[[C], model.Quantity | None], default: Exact | None, engine: Engine
) -> Exact | None:
    said = [clause for tier in tiers for clause in tier]
    nodes = model.everything_in(*map(figure_of, said))
    if any(clause.when for clause in said) or not all(
        isinstance(node, model.Literal | model.Arithmetic | model.Usual) for node in nodes
    ):
        raise _Varies
    # Nothing here looks at a pick, so the engine can reckon it over an army of nobody.
    nobody = Pick()
    frame = Frame(EvalState({}), Army(nobody, {}), nobody, {}, {})
    return decide(engine.figures(tiers, figure_of, default), nobody, frame, default)[1]
