"""Bounds that a quantity keeps to in every army, found without any army."""

from collections.abc import Callable, Mapping
from math import inf

from orbat.base.numbers import Exact, divide
from orbat.engine.arithmetic import constant
from orbat.engine.picks import scale
from orbat.model import expressions as model
from orbat.model.ruleset import C, Tiers
from orbat.model.symbols import Symbol, Value

# Only an infinity is ever a float.
Bound = Exact | float
Range = tuple[Bound, Bound]
ANYTHING: Range = (-inf, inf)


class Estimates:
    """`limits` and `settings` are those that are settled. Prices are taken to be no less than 0 until
    `refunds` is set.
    """

    def __init__(self, limits: Mapping[str, Exact], settings: Mapping[Symbol, Value], refunds: bool) -> None:
        self._limits, self._settings, self.refunds = limits, settings, refunds
        self._known: dict[tuple[model.Expression, Range], Range] = {}

    def of(self, node: model.Quantity, usual: Range = ANYTHING) -> Range:
        if (node, usual) not in self._known:
            self._known[node, usual] = self._work_out(node, usual)
        return self._known[node, usual]

    def decided(self, tiers: Tiers[C], figure: Callable[[C], model.Quantity | None], default: Range) -> Range:
        """Of whichever of these rival clauses holds."""
        found = default
        for tier in reversed(tiers):
            ranges = [self.of(node, found) if (node := figure(clause)) else default for clause in tier]
            found = _hull([*ranges, found] if all(clause.when for clause in tier) else ranges)
        return found

    def _work_out(self, node: model.Quantity, usual: Range) -> Range:
        match node:
            case model.Literal() if (value := constant(node)) is not None:
                return value, value
            case model.SettingValue() if not isinstance(said := self._settings.get(node.setting, ""), str):
                return said, said
            case model.Usual():
                return usual
            case model.AgreedLimit() if node.dimension in self._limits:
                return self._limits[node.dimension], self._limits[node.dimension]
            case model.Measure() if not self.refunds or node.what in ("models", "units", "count"):
                return 0, inf
            case model.Gathered():
                rising = node.how == "distinct" or (node.figure and self.of(node.figure)[0] >= 0)
                return (0, inf) if rising else ANYTHING
            case model.If():
                return _hull([self.of(node.then, usual), self.of(node.otherwise, usual)])
            case model.Per():
                steps = _quotient(self.of(node.base, usual), self.of(node.step, usual))
                return _product(self.of(node.amount, usual), _rounded(steps, 1, node.rounded_up))
            case model.Arithmetic():
                return _arithmetic(node, [self.of(operand, usual) for operand in node.operands])
        return ANYTHING


def _arithmetic(node: model.Arithmetic, ranges: list[Range]) -> Range:
    lows, highs = [low for low, _ in ranges], [high for _, high in ranges]
    unit = scale(node.dimension)
    match node.operator:
        case "+":
            return sum(lows), sum(highs)
        case "-":
            return -highs[0], -lows[0]
        case "×":
            return _product(*ranges)
        case "%":
            return _quotient(_product(*ranges), (100, 100))
        case "/":
            return _quotient(*ranges)
        case "as":
            return _product(ranges[0], (unit, unit))
        case "least":
            return min(lows), min(highs)
        case "greatest":
            return max(lows), max(highs)
        case "define":
            return ranges[0]
    up, down = _rounded(ranges[0], unit, True), _rounded(ranges[0], unit, False)
    return {"round up": up, "round down": down}.get(node.operator, (down[0], up[1]))


def _hull(ranges: list[Range]) -> Range:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def _product(first: Range, second: Range) -> Range:
    corners = [one * other if one and other else 0 for one in first for other in second]
    return (
        ANYTHING if any(2**200 < max(each, -each) < inf for each in corners) else (min(corners), max(corners))
    )


def _quotient(dividend: Range, divisor: Range) -> Range:
    low, high = divisor
    if isinstance(low, float) or low < 0 or not high:
        return ANYTHING
    return _product(
        dividend, (0 if isinstance(high, float) else divide(1, high), divide(1, low) if low else inf)
    )


def _rounded(figures: Range, unit: int, up: bool) -> Range:
    low, high = (
        each if isinstance(each, float) else (-(-each // unit) if up else each // unit) * unit
        for each in figures
    )
    return low, high
