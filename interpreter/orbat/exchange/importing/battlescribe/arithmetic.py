"""Modifiers that multiply, and New Recruit's powers and series, in the arithmetic that Orbat has."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from orbat.base import limits
from orbat.base.numbers import Exact, format_number, simplest
from orbat.exchange.importing.phrases import Adjusted, Amount, Comparison, choice, product, term, total

_MOST_REPEATS = 20
_HIGHEST_POWER = 8


def changed(how: str, value: Amount, by: Exact, times: Amount) -> Amount | None:
    """The value after a modifier has applied `times` times, at least once. None if it cannot be written."""
    match how:
        case "multiply" | "exponent":
            return product(value, _by_repeats(times, lambda count: by**count))
        case "divide" if by:
            return Adjusted("/", value, _by_repeats(times, lambda count: by**count))
        case "modulo" if by:
            return Adjusted("modulo", value, by)
        case "power" if times == 1:
            return _power(value, by)
        case "triangular":
            return total(value, product(product(Fraction(by, 2), times), total(times, 1)))
        case "cumulative-add":
            return total(value, product(Fraction(by, 2), total(times, 1)))
        case "cumulative-multiply":
            return product(value, _by_repeats(times, lambda count: by * _series(by, count)))
        case "cumulative-power":
            # The first costs the value and each further one `by` times the last, shared evenly among them.
            whole = product(value, _by_repeats(times, lambda count: _series(by, count)))
            return whole if times == 1 else Adjusted("/", whole, times)
    return None


def _power(value: Amount, exponent: Exact) -> Amount | None:
    if exponent not in range(_HIGHEST_POWER + 1):
        return None
    return reduce(product, [value] * int(exponent)) if exponent else 1


def _series(base: Exact, count: int) -> Exact:
    return sum(base**exponent for exponent in range(count))


def _by_repeats(times: Amount, factor: Callable[[int], Exact]) -> Amount:
    """Orbat has no powers, so the factor is written out for each number of repeats.

    Past the last of them it divides by zero, which leaves the roster undecided.
    """
    if times == 1:
        return factor(1)
    factors = [factor(1)]
    while len(factors) < _MOST_REPEATS and _can_be_written(following := factor(len(factors) + 1)):
        factors.append(following)
    is_last = Comparison(term(times), "=", str(len(factors)))
    amount: Amount = Adjusted("/", factors[-1], choice(is_last, 1, 0))
    for count in range(len(factors) - 1, 0, -1):
        amount = choice(Comparison(term(times), "≤", str(count)), simplest(factors[count - 1]), amount)
    return amount


def _can_be_written(value: Exact) -> bool:
    digits = format_number(value).lstrip("-").replace(".", "")
    return digits.isdecimal() and len(digits) <= limits.DIGITS
