"""Figures to print beside a pick: its stats and its `show` lines. No verdict depends on them."""

from orbat.describe.values import bare, figure
from orbat.engine.picks import Exhausted, Pick, Unworkable
from orbat.engine.plans import Planner
from orbat.engine.stats import stat_of
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import PLAIN, Thing, Value

UNKNOWN = "?"


def stats(pick: Pick, planner: Planner) -> list[tuple[str, str]]:
    """The stats that it has, as its options leave them, in the order of their declaration."""
    found = []
    for stat in planner.ruleset.stats:
        try:
            if (value := stat_of(pick, stat)) is not None:
                found.append((stat.name, stat_text(stat, value, planner)))
        except (Unworkable, Exhausted):
            found.append((stat.name, UNKNOWN))
    return found


def stat_text(stat: Thing, value: Value, planner: Planner) -> str:
    is_roll = stat in planner.ruleset.rolls and not isinstance(value, str)
    return bare(value, PLAIN) + "+" * is_roll


def shown(pick: Pick, planner: Planner) -> list[tuple[str, str]]:
    """Its `show` lines whose conditions hold. The army's are those of `Outcome.army`."""
    found = []
    for show in pick.plan.shows:
        try:
            if (when := planner.test(show)) is None or when(pick, pick.frame):
                found.append((show.label, _value(show, pick, planner)))
        except (Unworkable, Exhausted):
            found.append((show.label, UNKNOWN))
    return found


def _value(show: clauses.Show, pick: Pick, planner: Planner) -> str:
    value = planner.compiler.value(show.value)(pick, pick.frame)
    if isinstance(show.value, model.Stat):
        return stat_text(show.value.stat, value, planner)
    return figure(value, show.value.dimension)
