"""Figures to print beside a pick: its stats and its `show` lines. No verdict depends on them."""

from orbat.describe.values import format_value, format_without_unit
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.engine.plans import Engine
from orbat.engine.stats import stat_of
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import PLAIN, Symbol, Value

UNKNOWN = "?"


def stats(pick: Pick, engine: Engine) -> list[tuple[str, str]]:
    """The stats that it has, as its options leave them, in the order of their declaration."""
    found = []
    for stat in engine.ruleset.stats:
        try:
            if (value := stat_of(pick, stat)) is not None:
                found.append((stat.name, stat_text(stat, value, engine)))
        except (EvaluationError, StepLimitError):
            found.append((stat.name, UNKNOWN))
    return found


def stat_text(stat: Symbol, value: Value, engine: Engine) -> str:
    is_roll = stat in engine.ruleset.rolls and not isinstance(value, str)
    return format_without_unit(value, PLAIN) + "+" * is_roll


def shown(pick: Pick, engine: Engine) -> list[tuple[str, str]]:
    """Its `show` lines whose conditions hold. The army's are those of `Outcome.army`."""
    found = []
    for show in pick.compiled.shows:
        try:
            if (when := engine.test(show)) is None or when(pick, pick.frame):
                found.append((show.label, _value(show, pick, engine)))
        except (EvaluationError, StepLimitError):
            found.append((show.label, UNKNOWN))
    return found


def _value(show: clauses.Show, pick: Pick, engine: Engine) -> str:
    value = engine.compiler.value(show.value)(pick, pick.frame)
    if isinstance(show.value, model.Stat):
        return stat_text(show.value.stat, value, engine)
    return format_value(value, show.value.dimension)
