"""Prices, bounds and other amounts that will be written as Orbat text. They are simplified as they are built.

An amount whose value is already known is a plain number.
"""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Literal, assert_never

from attrs import frozen

from orbat.base.numbers import Exact, format_number
from orbat.model.operators import Sign

from .text_conditions import BoolExpr, CompareExpr, LogicExpr, all_of, any_of, format_test, negated

_NO_LOWER_BOUND = -(10**15)
_PER_POINTS = re.compile("([0-9.]+) points(?: of (.*)(?<! rounded up))?")
_STEP_PRECISION = Fraction(1, 10**8)


@frozen
class IfExpr:
    test: BoolExpr
    then: "NumberExpr"
    otherwise: "NumberExpr"


@frozen
class SumExpr:
    terms: tuple["NumberExpr", ...]


@frozen
class PerExpr:
    """Such as `2 per 5 models`, where `each` is 2 and `per` is `5 models`."""

    each: Exact
    per: str


@frozen
class ShareExpr:
    """A percentage of the points limit, or of the points of `picks`."""

    percent: Exact
    picks: str
    is_rounded_down: bool


@frozen
class BinaryExpr:
    operator: Literal["×", "/", "modulo", "least of", "greatest of"]
    left: "NumberExpr"
    right: "NumberExpr"


NumberExpr = Exact | IfExpr | SumExpr | PerExpr | ShareExpr | BinaryExpr


def if_else(test: BoolExpr, then: NumberExpr, otherwise: NumberExpr) -> NumberExpr:
    if isinstance(test, bool) or then == otherwise:
        return then if test else otherwise
    if isinstance(otherwise, IfExpr) and otherwise.then == then:
        return IfExpr(any_of(otherwise.test, test), then, otherwise.otherwise)
    return IfExpr(test, then, otherwise)


def total(*amounts: NumberExpr) -> NumberExpr:
    terms = [term for each in amounts for term in (each.terms if isinstance(each, SumExpr) else (each,))]
    constant = sum(term for term in terms if isinstance(term, Exact))
    terms = [term for term in terms if not isinstance(term, Exact)]
    if constant or not terms:
        terms.insert(0, constant or 0)
    return SumExpr(tuple(terms)) if len(terms) > 1 else terms[0]


def product(left: NumberExpr, right: NumberExpr) -> NumberExpr:
    if isinstance(left, Exact) and isinstance(right, Exact):
        return left * right
    if left == 1:
        return right
    return left if right == 1 else BinaryExpr("×", left, right)


def compare(left: NumberExpr, sign: Sign, right: NumberExpr) -> BoolExpr:
    if isinstance(left, Exact) and isinstance(right, Exact):
        return sign.holds(left, right)
    return CompareExpr(format_term(left), sign, format_term(right))


def exclude_values(amount: NumberExpr, is_excluded: Callable[[Exact], bool]) -> tuple[BoolExpr, NumberExpr]:
    """When the amount is not an excluded number, and what it is then.

    With -1 excluded, `if A then -1 else 3` gives `not A` and 3.
    """
    if not isinstance(amount, IfExpr):
        return not (isinstance(amount, Exact) and is_excluded(amount)), amount
    then_test, then = exclude_values(amount.then, is_excluded)
    otherwise_test, otherwise = exclude_values(amount.otherwise, is_excluded)
    if then_test is False:
        return all_of(negated(amount.test), otherwise_test), otherwise
    if otherwise_test is False:
        return all_of(amount.test, then_test), then
    test = all_of(any_of(negated(amount.test), then_test), any_of(amount.test, otherwise_test))
    return test, if_else(amount.test, then, otherwise)


def as_shares(points: NumberExpr, *, must_round: bool) -> NumberExpr:
    """Turns `1 point per 4 points`, which is how data gives a share of the points, into `25%`."""
    if isinstance(points, IfExpr):
        then, otherwise = (as_shares(each, must_round=must_round) for each in (points.then, points.otherwise))
        return IfExpr(points.test, then, otherwise)
    per = _PER_POINTS.fullmatch(points.per) if isinstance(points, PerExpr) and points.each == 1 else None
    if not (per and (step := Fraction(per[1])) and (percent := round(100 / step))):
        return points
    # A step that is cut short, such as 3.33333333, gives the same number. One that is rounded up does not.
    is_same = 0 <= Fraction(100, percent) - step < _STEP_PRECISION
    return ShareExpr(percent, per[2] or "", must_round) if is_same else points


def lower_bound(amount: NumberExpr) -> Exact:
    if isinstance(amount, Exact):
        return amount
    match amount:
        case IfExpr():
            return min(lower_bound(amount.then), lower_bound(amount.otherwise))
        case SumExpr():
            return sum(map(lower_bound, amount.terms))
        case PerExpr():
            return 0 if amount.each >= 0 else _NO_LOWER_BOUND
        case ShareExpr():
            return 0
        case BinaryExpr():
            bounds = lower_bound(amount.left), lower_bound(amount.right)
            if amount.operator == "greatest of":
                return max(bounds)
            return 0 if min(bounds) >= 0 else _NO_LOWER_BOUND
    assert_never(amount)


def size_and_depth(value: NumberExpr | BoolExpr) -> tuple[int, int]:
    """How many parts the value has when it is written, and how deep they nest."""
    match value:
        case IfExpr():
            # What follows `else` needs no brackets, so a chain of them nests less.
            size, depth = size_and_depth(value.otherwise)
            inner = [size_and_depth(value.then), (size, depth - 1)]
        case SumExpr(operands) | LogicExpr(_, operands):
            inner = [size_and_depth(each) for each in operands]
        case BinaryExpr():
            times_written = 2 if value.operator == "modulo" else 1
            inner = [size_and_depth(value.left), size_and_depth(value.right)] * times_written
        case _:
            return 1, 0
    return 1 + sum(size for size, _ in inner), 2 + max(depth for _, depth in inner)


def format_amount(amount: NumberExpr, unit: str = "") -> str:
    if isinstance(amount, Exact):
        is_singular = abs(amount) == 1 and unit in ("points", "models")
        return f"{format_number(amount)} {unit[:-1] if is_singular else unit}".rstrip()
    match amount:
        case IfExpr():
            then, otherwise = format_term(amount.then, unit), format_amount(amount.otherwise, unit)
            return f"if {format_test(amount.test)} then {then} else {otherwise}"
        case SumExpr():
            terms = [format_term(each, unit) for each in amount.terms]
            return format_sum(sorted(terms, key=lambda term: term.startswith("-")))
        case PerExpr():
            return f"{format_amount(amount.each, unit)} per {amount.per}"
        case ShareExpr():
            share = f"{format_number(amount.percent)}%" + (amount.picks and f" of points of {amount.picks}")
            return f"round down ({share})" if amount.is_rounded_down else share
        case BinaryExpr():
            return _format_binary(amount, unit)
    assert_never(amount)


def _format_binary(amount: BinaryExpr, unit: str) -> str:
    left, right = amount.left, amount.right
    match amount.operator:
        case "×" | "/":
            return f"{format_factor(left, unit)} {amount.operator} {format_factor(right)}"
        case "modulo":
            quotient = f"round down ({format_factor(left)} / {format_factor(right)})"
            return f"({format_term(left, unit)} - {format_factor(right, unit)} × {quotient})"
        case "least of" | "greatest of":
            return f"{amount.operator} ({format_amount(left, unit)}, {format_amount(right, unit)})"
    assert_never(amount.operator)


def format_sum(terms: Sequence[str]) -> str:
    """`a + b - c`, from `a`, `b` and `-c`."""
    return terms[0] + "".join(f" - {each[1:]}" if each[0] == "-" else f" + {each}" for each in terms[1:])


def format_term(amount: NumberExpr, unit: str = "") -> str:
    """With the brackets that it needs in a sum or a comparison."""
    text = format_amount(amount, unit)
    return f"({text})" if isinstance(amount, IfExpr) else text


def format_factor(amount: NumberExpr, unit: str = "") -> str:
    """With the brackets that it needs in a product or before `%`."""
    text = format_amount(amount, unit)
    return text if isinstance(amount, Exact) and amount >= 0 else f"({text})"
