"""What a quantity can be in any roster: its lowest and highest value, or its value if it is a constant."""

from collections.abc import Callable, Mapping
from math import ceil, floor
from operator import attrgetter
from typing import assert_never

from attrs import field, frozen

from orbat.base import intervals
from orbat.base.intervals import NOT_NEGATIVE, UNBOUNDED, Interval, hull, only_value
from orbat.base.numbers import Exact, divide, simplest
from orbat.engine.picks import scale, unscaled
from orbat.engine.quantities import literal_value
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Aggregate
from orbat.model.ruleset import C, Ruleset, Tiers
from orbat.model.symbols import PLAIN, Symbol, Value

# A number, and its dimension.
Amount = tuple[Exact, str]


@frozen
class Bounds:
    """Intervals that hold for every roster, with currencies in ticks. They may be wider than the truth.

    `limits` and `settings` are the ones that are known, and `unknown_limit` is assumed of any other limit.
    Without `refunds`, no pick is taken to cost less than nothing.
    """

    limits: Mapping[str, Exact] = field(factory=dict)
    settings: Mapping[Symbol, Value] = field(factory=dict)
    refunds: bool = True
    unknown_limit: Interval = UNBOUNDED
    _known: dict[tuple[model.Quantity, Interval], Interval] = field(factory=dict, init=False)

    def of(self, node: model.Quantity, usual: Interval = UNBOUNDED) -> Interval:
        if (node, usual) not in self._known:
            self._known[node, usual] = self._evaluate(model.concrete(node), usual)
        return self._known[node, usual]

    def of_tiers(
        self, tiers: Tiers[C], quantity_of: Callable[[C], model.Quantity | None], default: Interval | None
    ) -> Interval | None:
        """The interval of whichever clause holds. None means that there is no value, as with no limit."""

        # Each case that the tiers so far can come to. `usual` is taken from them.
        cases = {default}
        for tier in reversed(tiers):
            usual = [case for case in cases if case]
            found = cases.copy() if all(clause.when for clause in tier) else set()
            for node in map(quantity_of, tier):
                needs_usual = model.has_usual(node)
                if node is None or (needs_usual and None in cases):
                    found.add(default)
                if node is not None and (usual or not needs_usual):
                    found.add(self.of(node, hull(usual) if usual else UNBOUNDED))
            cases = found
        return hull(case or UNBOUNDED for case in cases) if any(cases) else None

    def _evaluate(self, node: model.AnyQuantity, usual: Interval) -> Interval:
        match node:
            case model.Literal():
                return _exactly(literal_value(node))
            case model.SettingValue():
                return _exactly(self.settings.get(node.setting))
            case model.AgreedLimit():
                return (
                    _exactly(self.limits[node.dimension])
                    if node.dimension in self.limits
                    else self.unknown_limit
                )
            case model.Usual():
                return usual
            case model.Stat():
                return UNBOUNDED
            case model.Measure():
                return NOT_NEGATIVE if node.what.is_count or not self.refunds else UNBOUNDED
            case model.Gathered():
                is_count = node.how is Aggregate.DISTINCT or node.figure is None
                return (
                    NOT_NEGATIVE if is_count or (node.figure and self.of(node.figure)[0] >= 0) else UNBOUNDED
                )
            case model.If():
                return hull([self.of(node.then, usual), self.of(node.otherwise, usual)])
            case model.Per():
                steps = intervals.quotient(self.of(node.base, usual), self.of(node.step, usual))
                rounded = intervals.increasing(ceil if node.rounded_up else floor)
                return intervals.product(self.of(node.amount, usual), rounded(steps))
            case model.Arithmetic():
                row, operands = node.operator.row, [self.of(operand, usual) for operand in node.operands]
                if not row.needs_whole_units:
                    return row.interval(*operands)
                whole = intervals.product(operands[0], _exactly(divide(1, scale(node.operands[0].dimension))))
                return intervals.product(row.interval(whole), _exactly(scale(node.dimension)))
            case _:
                assert_never(node)


def _exactly(value: Value | None) -> Interval:
    return UNBOUNDED if value is None or isinstance(value, str) else (value, value)


def constant(node: model.Quantity | None) -> Exact | None:
    """Its value, in its own dimension, if that is the same in every roster."""
    ticks = None if node is None else only_value(Bounds().of(node))
    return None if node is None or ticks is None else simplest(unscaled(ticks, node.dimension))


def constant_count(bound: model.Quantity | None) -> Exact | None:
    """The value of a bound that is a plain number of picks, and the same in every roster."""
    return constant(bound) if bound and bound.dimension == PLAIN else None


def count_range(bound: model.Quantity | None) -> Interval:
    """The lowest and highest value of a bound that is a plain number of picks. Any other is unbounded."""
    return Bounds().of(bound) if bound and bound.dimension == PLAIN else UNBOUNDED


def fixed_price(costs: Tiers[clauses.Cost], ruleset: Ruleset) -> list[Amount] | None:
    """The amounts that are not zero, or None if the price depends on the roster."""
    if len({cost.for_all_models for tier in costs for cost in tier}) > 1:
        return None

    def ticks_in(currency: str) -> Exact | None:
        return only_value(
            Bounds().of_tiers(costs, lambda cost: cost.price.get(currency), (0, 0)) or UNBOUNDED
        )

    amounts = []
    for currency in ruleset.currencies:
        if (ticks := ticks_in(currency)) is None:
            return None
        if ticks:
            amounts.append((unscaled(ticks, currency), currency))
    return amounts


def fixed_limit(limits: Tiers[clauses.Limit]) -> tuple[Amount | None, Amount | None] | None:
    """The minimum and the maximum, where there is one, or None if either depends on the roster."""
    amounts: list[Amount | None] = []
    for side in map(attrgetter, ("minimum", "maximum")):
        if (interval := Bounds().of_tiers(limits, side, None)) is None:
            amounts.append(None)
            continue
        deciding = [limit for tier in limits for limit in tier] if limits[0][0].when else limits[0]
        dimensions = {side(limit).dimension for limit in deciding if side(limit)}
        if (value := only_value(interval)) is None or len(dimensions) > 1:
            return None
        [dimension] = dimensions
        amounts.append((unscaled(value, dimension), dimension))
    return amounts[0], amounts[1]
