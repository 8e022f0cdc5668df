"""Interval arithmetic: the lowest and highest result, given the lowest and highest of each operand."""

from collections.abc import Callable, Iterable
from math import inf

from orbat.base.numbers import Exact, divide, is_huge

# A float is only ever an infinity, which stands for "no bound on this side".
Bound = Exact | float
Interval = tuple[Bound, Bound]

UNBOUNDED: Interval = (-inf, inf)
NOT_NEGATIVE: Interval = (0, inf)


def hull(intervals: Iterable[Interval]) -> Interval:
    """The smallest interval that contains them all."""
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def only_value(interval: Interval) -> Exact | None:
    low, high = interval
    return low if low == high and not isinstance(low, float) else None


def total(*terms: Interval) -> Interval:
    return _unless_huge((sum(low for low, _ in terms), sum(high for _, high in terms)))


def negation(operand: Interval) -> Interval:
    return -operand[1], -operand[0]


def product(first: Interval, second: Interval) -> Interval:
    corners = [one * other if one and other else 0 for one in first for other in second]
    return _unless_huge((min(corners), max(corners)))


def _unless_huge(interval: Interval) -> Interval:
    """Repeated squaring, of a fraction too, would otherwise make bounds that fill the memory."""
    return UNBOUNDED if any(not isinstance(end, float) and is_huge(end) for end in interval) else interval


def quotient(dividend: Interval, divisor: Interval) -> Interval:
    low, high = divisor
    if high < 0:
        return negation(quotient(dividend, negation(divisor)))
    if isinstance(low, float) or low < 0 or not high:
        return UNBOUNDED
    inverse = 0 if isinstance(high, float) else divide(1, high), divide(1, low) if low else inf
    return product(dividend, inverse)


def minimum(*operands: Interval) -> Interval:
    return min(low for low, _ in operands), min(high for _, high in operands)


def maximum(*operands: Interval) -> Interval:
    return max(low for low, _ in operands), max(high for _, high in operands)


def increasing(function: Callable[[Exact], Exact]) -> Callable[[Interval], Interval]:
    """The interval form of a function that never falls and has no bound, such as rounding."""

    def apply(operand: Interval) -> Interval:
        low, high = (end if isinstance(end, float) else function(end) for end in operand)
        return low, high

    return apply
