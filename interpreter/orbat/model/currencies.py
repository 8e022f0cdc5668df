"""What reports call a ruleset's currencies, and which of them they leave out."""

from collections.abc import Mapping

from orbat.base.numbers import Exact
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS


def unit_of(dimension: str, ruleset: Ruleset) -> str:
    """What a report calls the dimension. A game may have its own name for points."""
    return ruleset.points_name if dimension == POINTS else dimension


def printed_costs(costs: Mapping[str, Exact], ruleset: Ruleset) -> dict[str, Exact]:
    """The costs by the names that a report uses, without those in a hidden currency."""
    hidden = ruleset.hidden_currencies
    return {unit_of(name, ruleset): cost for name, cost in costs.items() if name not in hidden}
