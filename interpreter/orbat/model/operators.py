"""The operators of the language. Each set is an enum, so mypy finds any `match` that forgets a member.

`Operator` is the table of arithmetic. The resolver, the engine, the analyses and the English all read its
rows, so only the solver needs code of its own for a new one.
"""

import operator
from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from orbat.base import intervals
from orbat.base.intervals import Interval
from orbat.base.numbers import Exact, divide
from orbat.base.text import joined


class OperatorRow(NamedTuple):
    """All that is known about one arithmetic operator. Each function takes one argument for each operand."""

    spelling: str
    exact: Callable[..., Exact]
    interval: Callable[..., Interval]
    english: Callable[..., str]
    # It is written before brackets, as in `round(x)`. Its operands and its result have one dimension.
    is_function: bool = False
    # It takes any number of operands, in any order. `exact` is then given two at a time.
    is_commutative: bool = False
    # The engine counts prices in fractions of a point, but this operator must be given them in points.
    needs_whole_units: bool = False


def _round_half_up(value: Exact) -> Exact:
    return floor(value + Fraction(1, 2))


def _unchanged(operand: Any) -> Any:
    return operand


def _rounding(spelling: str, exact: Callable[[Exact], Exact], english: str) -> OperatorRow:
    interval = intervals.increasing(exact)
    return OperatorRow(spelling, exact, interval, english.format, is_function=True, needs_whole_units=True)


class Operator(Enum):
    ADD = OperatorRow(
        "+",
        exact=operator.add,
        interval=intervals.total,
        english=lambda *terms: " plus ".join(terms),
        is_commutative=True,
    )
    # `a - b` is held as `a + (-b)`.
    NEGATE = OperatorRow("-", operator.neg, intervals.negation, "minus {}".format)
    MULTIPLY = OperatorRow("×", operator.mul, intervals.product, "{} times {}".format, is_commutative=True)
    DIVIDE = OperatorRow("/", divide, intervals.quotient, "{} divided by {}".format)
    PERCENT = OperatorRow(
        "%",
        exact=lambda percent, whole: divide(percent * whole, 100),
        interval=lambda percent, whole: intervals.quotient(intervals.product(percent, whole), (100, 100)),
        english="{}% of {}".format,
    )
    LEAST = OperatorRow(
        "least of",
        exact=min,
        interval=intervals.minimum,
        english=lambda *operands: f"the lower of {joined(operands, 'and')}",
        is_function=True,
        is_commutative=True,
    )
    GREATEST = OperatorRow(
        "greatest of",
        exact=max,
        interval=intervals.maximum,
        english=lambda *operands: f"the higher of {joined(operands, 'and')}",
        is_function=True,
        is_commutative=True,
    )
    ROUND = _rounding("round", _round_half_up, "{}, rounded to the nearest whole number")
    ROUND_UP = _rounding("round up", ceil, "{}, rounded up")
    ROUND_DOWN = _rounding("round down", floor, "{}, rounded down")
    # Authors do not write these two. The first gives a plain number a dimension, as in `cost 2 × 5`.
    # The second marks where a `define` is used, so that a message can show its name.
    AS = OperatorRow("", _unchanged, _unchanged, _unchanged, needs_whole_units=True)
    DEFINE = OperatorRow("", _unchanged, _unchanged, _unchanged)

    @property
    def row(self) -> OperatorRow:
        return self.value

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        """Pickles it by name, because its row holds functions that cannot be pickled."""
        return getattr, (Operator, self.name)


class Sign(Enum):
    """The sign of a comparison. Its value is its spelling."""

    AT_MOST = "≤"
    AT_LEAST = "≥"
    LESS = "<"
    MORE = ">"
    EQUAL = "="
    UNEQUAL = "≠"

    @property
    def holds(self) -> Callable[[Any, Any], bool]:
        """The comparison as a function of the left and the right side."""
        return _SIGNS[self][0]

    @property
    def english(self) -> str:
        return _SIGNS[self][1]

    @property
    def mirrored(self) -> "Sign":
        """The sign that says the same once the two sides change places: ≥ for ≤."""
        return _BY_TRUTHS[_truths(self)[::-1]]

    @property
    def negated(self) -> "Sign":
        """The sign that holds exactly when this one does not: > for ≤."""
        return _BY_TRUTHS[tuple(not truth for truth in _truths(self))]

    @property
    def sets_maximum(self) -> bool:
        """Whether the right side is a maximum for the left, as with ≤, < and =."""
        return not self.holds(1, 0)

    @property
    def sets_minimum(self) -> bool:
        return not self.holds(0, 1)


_SIGNS: dict[Sign, tuple[Callable[[Any, Any], bool], str]] = {
    Sign.AT_MOST: (operator.le, "at most"),
    Sign.AT_LEAST: (operator.ge, "at least"),
    Sign.LESS: (operator.lt, "less than"),
    Sign.MORE: (operator.gt, "more than"),
    Sign.EQUAL: (operator.eq, "exactly"),
    Sign.UNEQUAL: (operator.ne, "other than"),
}


def _truths(sign: Sign) -> tuple[bool, ...]:
    """Whether it holds when the left side is smaller, equal and larger."""
    return tuple(sign.holds(left, 0) for left in (-1, 0, 1))


_BY_TRUTHS = {_truths(sign): sign for sign in Sign}


class Connective(Enum):
    """What joins conditions."""

    AND = "and"
    OR = "or"
    NOT = "not"
    # The operands of these two are the requirement and then its guard.
    WHEN = "when"
    UNLESS = "unless"
    # Its operands are the test, what holds then, and what holds otherwise.
    IF = "if"
    # It marks where a `define` is used, so that a message can show its name.
    DEFINE = "define"


class Narrowing(Enum):
    """How one selection filters another, as in `Knights with Lance`."""

    IN = "in"
    # Directly inside, and no deeper.
    OWN = "own"
    WITH = "with"
    WITHOUT = "without"
    EXCEPT = "except"
    IS = "is"
    IS_OR_HAS = "that is or has"
    EARLIER = "earlier"


class Relation(Enum):
    """What a selection leads to: the picks of the same entries, or its outermost units or forces."""

    COPIES = "copies"
    UNIT = "unit"
    FORCE = "force"


class Anchor(Enum):
    """A keyword that means one pick, seen from the pick whose block is being evaluated."""

    THIS = "this"
    PARENT = "parent"
    UNIT = "unit"
    FORCE = "force"
    ARMY = "army"


class Metric(Enum):
    """What is measured of a selection. `COST` includes all that is inside the picks; a price does not."""

    COST = "cost"
    MODELS = "models"
    UNITS = "units"
    COUNT = "count"
    PRICE = "price"
    LIST_PRICE = "list price"

    @property
    def is_count(self) -> bool:
        """Whether it counts things, and so is a whole number that is never negative."""
        return self in (Metric.MODELS, Metric.UNITS, Metric.COUNT)


class Aggregate(Enum):
    """How the values of many picks become one, as in `sum of Wounds in army`."""

    SUM = "sum"
    LEAST = "least"
    GREATEST = "greatest"
    DISTINCT = "distinct"
