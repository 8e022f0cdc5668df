"""What must stay the same when a roster is written in another form and read back."""

from collections.abc import Hashable

from orbat.base.numbers import Exact
from orbat.check.outcome import Outcome
from orbat.describe.picks import cost_of
from orbat.engine.picks import Pick
from orbat.exchange.print.roster_sheet import priced, settings
from orbat.model.symbols import POINTS


def forced_limit(outcome: Outcome) -> Exact | None:
    """The caller's limit, if it overrides one that the rules fix. No header line can do that."""
    army, engine = priced(outcome)
    fixed = any(limit.value.dimension == POINTS for limit in engine.ruleset.main.army.set_limits)
    return outcome.limit if fixed and POINTS in army.frame.army.agreed else None


def identity_of(outcome: Outcome) -> Hashable:
    army, _ = priced(outcome)
    figures = (outcome.limit, *outcome.costs.items(), *outcome.categories.items())
    return outcome.verdict, figures, tuple(settings(outcome)), _shape(army)


def _shape(pick: Pick) -> Hashable:
    """A value that is equal for like picks, whatever their order, and whether `2 Axe` is `Axe, Axe`."""
    inside: dict[Hashable, tuple[int, Exact]] = {}
    for each in pick.children:
        number, cost = inside.get(shape := _shape(each), (0, 0))
        inside[shape] = number + each.number, cost + cost_of(each)
    return pick.compiled.symbol, pick.option.category, pick.size, frozenset(inside.items())
