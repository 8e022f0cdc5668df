"""Each category's points beside the bounds that the rules put on them, for drawing as a bar."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from orbat.base.numbers import Exact, format_number
from orbat.check.outcome import Outcome
from orbat.check.trace import Trace, trace_rule
from orbat.describe.names import without_qualifier
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.engine.selections import locator
from orbat.model import expressions as model
from orbat.model.operators import Connective, Metric, Sign
from orbat.model.shapes import named_in_place
from orbat.model.symbols import POINTS


class CountBound(NamedTuple):
    found: Exact
    sign: Sign
    bound: Exact


@frozen
class CategoryTotal:
    """`points` is what the rules count, which includes the picks that have this as a second category.

    `counts` are the bounds on how many of it there are, and `label` is its name as a player knows it.
    """

    category: str
    points: Exact
    minimum: Exact | None = None
    maximum: Exact | None = None
    counts: tuple[CountBound, ...] = ()
    label: str = Factory(lambda bar: bar.category, takes_self=True)

    @property
    def kept(self) -> bool:
        are_counts_kept = all(each.sign.holds(each.found, each.bound) for each in self.counts)
        return are_counts_kept and all(sign.holds(self.points, bound) for sign, bound in self.bounds.items())

    @property
    def is_bounded(self) -> bool:
        return bool(self.bounds or self.counts)

    @property
    def count_words(self) -> list[str]:
        """Such as `2 taken of at most 3`."""
        if not self.counts:
            return []
        bounds = " and ".join(f"{each.sign.english} {format_number(each.bound)}" for each in self.counts)
        return [f"{format_number(self.counts[0].found)} taken of {bounds}"]

    @property
    def bounds(self) -> dict[Sign, Exact]:
        """Those that it has, the minimum first."""
        both = {Sign.AT_LEAST: self.minimum, Sign.AT_MOST: self.maximum}
        return {sign: bound for sign, bound in both.items() if bound is not None}


def category_bars(outcome: Outcome) -> list[CategoryTotal]:
    if not (outcome.army and outcome.engine):
        return []
    bars = {name: CategoryTotal(name, points) for name, points in outcome.categories.items()}
    holders = _whole_army(outcome.army)
    for holder in holders:
        for rule, *_ in holder.compiled.rules:
            with suppress(EvaluationError, StepLimitError):
                if not rule.advice and (trace := trace_rule(rule, holder, outcome.engine.compiler)):
                    for part in _required_comparisons(trace, set()):
                        _add_bound(bars, part, holders)
    if not outcome.engine.ruleset.main.symbol.span.source.imported:
        return list(bars.values())
    # An imported game declares dozens of categories that no one army uses.
    used = (bar for bar in bars.values() if bar.points or bar.bounds or not bar.kept)
    return [evolve(bar, label=without_qualifier(bar.category)) for bar in used]


def _whole_army(root: Pick) -> list[Pick]:
    """The army, and its force if that is all that it holds. Imported games put the army's rules there."""
    is_one_force = len(root.children) == 1 and root.children[0].compiled.is_force
    return [root, *root.children] if is_one_force and not root.children[0].compiled.top_category else [root]


def _required_comparisons(trace: Trace, seen: set[Hashable]) -> Iterator[Trace]:
    if trace.key in seen:
        return
    seen.add(trace.key)
    # No one side of an `or` is required.
    if trace.connective not in (None, Connective.OR):
        for part in trace.parts:
            yield from _required_comparisons(part, seen)
    elif isinstance(trace.node, model.Comparison):
        yield trace


def _add_bound(bars: dict[str, CategoryTotal], trace: Trace, holders: list[Pick]) -> None:
    assert isinstance(trace.node, model.Comparison)
    left, right = (_category(side, trace, holders) for side in (trace.node.left, trace.node.right))
    if not (name := left or right):
        return
    (measure, found), sign, (_, bound) = trace.comparison(mirrored=not left)
    if (
        isinstance(found, str)
        or isinstance(bound, str)
        or sign not in (Sign.AT_MOST, Sign.AT_LEAST, Sign.EQUAL)
    ):
        return
    bar = bars.get(name, CategoryTotal(name, 0))
    for each in (Sign.AT_LEAST, Sign.AT_MOST) if sign is Sign.EQUAL else (sign,):
        if measure.dimension == POINTS:
            bar = _with_points_bound(bar, unscaled(found, POINTS), each, unscaled(bound, POINTS))
        elif bound or each is Sign.AT_MOST:
            bar = _with_count_bound(bar, CountBound(found, each, bound))
    bars[name] = bar


def _with_points_bound(bar: CategoryTotal, points: Exact, sign: Sign, bound: Exact) -> CategoryTotal:
    if sign not in bar.bounds or sign.holds(bound, bar.bounds[sign]):
        bar = evolve(bar, minimum=bound) if sign is Sign.AT_LEAST else evolve(bar, maximum=bound)
    return evolve(bar, points=points)


def _with_count_bound(bar: CategoryTotal, new: CountBound) -> CategoryTotal:
    """Of two bounds in one direction, it keeps the one that leaves less room."""
    by_sign = {each.sign: each for each in bar.counts}
    if (old := by_sign.get(new.sign)) is None or new.sign.holds(new.bound - new.found, old.bound - old.found):
        by_sign[new.sign] = new
    return evolve(
        bar, counts=tuple(by_sign[sign] for sign in (Sign.AT_LEAST, Sign.AT_MOST) if sign in by_sign)
    )


def _category(side: model.Quantity, trace: Trace, holders: list[Pick]) -> str | None:
    """The name of the one category whose points or number in the whole army this is.

    Several books may each declare it.
    """
    match side:
        case (
            model.Measure(what=Metric.COST, dimension="points")
            | model.Measure(what=Metric.COUNT | Metric.UNITS)
        ):
            named, place = named_in_place(side.picks) or (None, None)
            if isinstance(named, model.Named) and (
                not place or locator(place)(trace.pick, trace.frame) in holders
            ):
                names = {symbol.name for symbol in named.symbols}
                if len(names) == 1 and all(symbol.sort == "category" for symbol in named.symbols):
                    return names.pop()
    return None
