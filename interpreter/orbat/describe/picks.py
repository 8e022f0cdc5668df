"""What a line of a roster is called, what it costs, and the figures that are shown beside it."""

from collections.abc import Mapping

from orbat.base.numbers import Exact, divide, format_number
from orbat.describe.names import without_qualifier
from orbat.describe.values import format_stat, format_value
from orbat.engine import pricing
from orbat.engine.entries import Engine, Option
from orbat.engine.picks import TICKS, EvaluationError, Pick, StepLimitError
from orbat.engine.roster_items import RosterItem
from orbat.engine.stats import stat_of
from orbat.model import expressions as model
from orbat.model.currencies import printed_costs, unit_of
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS

# Stands for a stat or a shown value that cannot be worked out. No verdict depends on those.
_UNKNOWN = "?"


def numbered_name(name: str, number: int | None, copies: int = 1) -> str:
    """`Cannon`, `15 Samurai` or `2x 15 Samurai`, as a roster writes it."""
    name = f"{number} {name}" if number is not None else name
    return times(copies, name) if copies > 1 else name


def times(count: int, name: str) -> str:
    return f"{count}x {name}"


def item_name(item: RosterItem) -> str:
    """The item's name, with the numbers that the roster gave it."""
    return numbered_name(item.option.name, item.number, item.copies)


def pick_name(pick: Pick) -> str:
    """The pick's name, with its number if it needs one: `15 Samurai`, `2 Pistol` or `Spear`."""
    return numbered_name(option_name(pick.option), shown_number(pick))


def option_name(option: Option) -> str:
    """`Bombard` for an import's `Bombard (2)`, provided that a roster can call it that too."""
    name, plain = option.entry.name, without_qualifier(option.entry.name)
    is_renamed = plain != name and option.entry.span.source.imported and plain in option.resolved.akas
    return option.name.replace(name, plain, 1) if is_renamed else option.name


def shown_number(pick: Pick) -> int | None:
    """The number to write before the name. A single thing needs none, nor does one for each model."""
    if pick.compiled.sized:
        return pick.size
    holder = pick.parent
    one_each = pick.option.per_model and holder is not None and pick.number == _models_in(holder)
    return None if pick.number == 1 or one_each else pick.number


def _models_in(holder: Pick) -> int:
    if holder.compiled.sized:
        return holder.size
    picked = sum(each.number for each in holder.children if each.compiled.sort == "model")
    return holder.compiled.symbol.models or picked


def count_of(pick: Pick) -> int:
    """The models of a unit that is priced by the model. For any other pick, how many its holder has."""
    return pick.size if pick.compiled.sized else pick.number


def cost_of(pick: Pick, currency: int = 0) -> Exact:
    """What the pick adds to one of its holder, with all that is inside it. It is in points, not ticks.

    `currency` is an index into the ruleset's currencies, of which points are the first.
    """
    holders = pick.parent.total if pick.parent else 1
    return divide(pricing.cost_of_all(pick, currency), TICKS * holders)


def costs_of(picks: list[Pick], engine: Engine) -> dict[str, Exact]:
    """What the picks cost together, in each currency."""
    currencies = enumerate(engine.ruleset.currencies)
    return {name: sum(cost_of(pick, index) for pick in picks) for index, name in currencies}


def format_costs(costs: Mapping[str, Exact], ruleset: Ruleset) -> str:
    """`210 pts` or `30 pts, 1 Support`. Zeros are left out, so what is free gives an empty string."""

    def unit(currency: str, cost: Exact) -> str:
        if currency != POINTS:
            return currency
        return "pt" if cost == 1 else "pts"

    printed = printed_costs(costs, ruleset)
    return ", ".join(f"{format_number(cost)} {unit(name, cost)}" for name, cost in printed.items() if cost)


def stats_of(pick: Pick, engine: Engine) -> list[tuple[str, str]]:
    """The name and value of each stat that the pick has, after any changes that its options make."""
    found = []
    for stat in engine.ruleset.stats:
        try:
            if (value := stat_of(pick, stat)) is not None:
                found.append((stat.name, format_stat(stat, value, engine.ruleset)))
        except (EvaluationError, StepLimitError):
            found.append((stat.name, _UNKNOWN))
    return found


def shown_values(pick: Pick, engine: Engine) -> list[tuple[str, str]]:
    """The label and value of each of the pick's `show` lines whose condition holds."""
    found = []
    for show in pick.compiled.shows:
        try:
            if (when := engine.test(show)) is None or when(pick, pick.frame):
                found.append((show.label, _shown_value(show.value, pick, engine)))
        except (EvaluationError, StepLimitError):
            found.append((show.label, _UNKNOWN))
    return found


def _shown_value(node: model.Quantity, pick: Pick, engine: Engine) -> str:
    value = engine.compiler.value(node)(pick, pick.frame)
    if isinstance(node, model.Stat):
        return format_stat(node.stat, value, engine.ruleset)
    return format_value(value, unit_of(node.dimension, engine.ruleset))
