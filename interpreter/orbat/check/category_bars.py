"""Each category's points beside the bounds that the army's rules put on them, for drawing as a bar."""

from collections.abc import Hashable, Iterator
from contextlib import suppress

from attrs import evolve, frozen

from orbat.base.numbers import Exact
from orbat.check.outcome import Outcome
from orbat.check.trace import Trace, trace_rule
from orbat.engine.picks import EvaluationError, StepLimitError, unscaled
from orbat.model import expressions as model
from orbat.model.operators import Connective, Metric, Sign
from orbat.model.symbols import POINTS


@frozen
class CategoryTotal:
    """`points` is what the rules count, which includes the picks that have this as a second category."""

    category: str
    points: Exact
    minimum: Exact | None = None
    maximum: Exact | None = None

    @property
    def kept(self) -> bool:
        return all(sign.holds(self.points, bound) for sign, bound in self.bounds.items())

    @property
    def bounds(self) -> dict[Sign, Exact]:
        """Those that it has, the minimum first."""
        both = {Sign.AT_LEAST: self.minimum, Sign.AT_MOST: self.maximum}
        return {sign: bound for sign, bound in both.items() if bound is not None}


def category_bars(outcome: Outcome) -> list[CategoryTotal]:
    if not (outcome.army and outcome.engine):
        return []
    bars = {name: CategoryTotal(name, points) for name, points in outcome.categories.items()}
    for rule, *_ in outcome.army.compiled.rules:
        with suppress(EvaluationError, StepLimitError):
            if not rule.advice and (trace := trace_rule(rule, outcome.army, outcome.engine.compiler)):
                for name, points, sign, bound in _required_bounds(trace, set()):
                    bars[name] = _tightened(bars.get(name, CategoryTotal(name, 0)), points, sign, bound)
    return list(bars.values())


def _tightened(bar: CategoryTotal, points: Exact, sign: Sign, bound: Exact) -> CategoryTotal:
    if sign.sets_minimum and (bar.minimum is None or bound > bar.minimum):
        bar = evolve(bar, minimum=bound)
    if sign.sets_maximum and (bar.maximum is None or bound < bar.maximum):
        bar = evolve(bar, maximum=bound)
    return evolve(bar, points=points)


def _required_bounds(trace: Trace, seen: set[Hashable]) -> Iterator[tuple[str, Exact, Sign, Exact]]:
    """The category, its points, the sign and the bound of each comparison that the army has to keep."""
    if trace.key in seen:
        return
    seen.add(trace.key)
    node = trace.node
    # No one side of an `or` is required.
    if trace.connective not in (None, Connective.OR):
        for part in trace.parts:
            yield from _required_bounds(part, seen)
    elif isinstance(node, model.Comparison) and (name := _category(node.left) or _category(node.right)):
        (_, points), sign, (_, bound) = trace.comparison(mirrored=not _category(node.left))
        assert not isinstance(points, str)
        if sign in (Sign.AT_MOST, Sign.AT_LEAST, Sign.EQUAL) and not isinstance(bound, str):
            yield name, unscaled(points, POINTS), sign, unscaled(bound, POINTS)


def _category(side: model.Quantity) -> str | None:
    """The name of the one category whose points this is. Several books may each declare it."""
    match side:
        case model.Measure(what=Metric.COST, dimension="points", picks=model.Named(symbols=symbols)):
            names = {symbol.name for symbol in symbols}
            if len(names) == 1 and all(symbol.sort == "category" for symbol in symbols):
                return names.pop()
    return None
