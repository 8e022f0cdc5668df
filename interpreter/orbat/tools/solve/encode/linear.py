"""Numbers and truth values that depend on the solver's variables."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm

from attrs import define, field

from orbat.base.numbers import Exact, divide, simplest

# As in CP-SAT's own format, a literal is the index of a Boolean variable, and `~literal` is its negation.
CpLiteral = int
TRUE, FALSE = 0, ~0


@define(eq=False)
class Linear:
    """A linear expression: `constant` plus each variable in `terms` times its coefficient.

    It may be inexact. The real value may be higher while any literal in `more_if` holds, and lower while any
    in `less_if` does. A count of Knights, say, may be higher while a gap that could hold Knights is in use.
    No constraint is enforced where that could make it wrong, so a model never excludes a legal army.

    A count may have a literal `nonzero`, which holds exactly when the count is above 0.
    """

    constant: Exact = 0
    terms: Mapping[int, Exact] = field(factory=dict)
    more_if: frozenset[CpLiteral] = frozenset()
    less_if: frozenset[CpLiteral] = frozenset()
    nonzero: CpLiteral | None = None

    @property
    def inexact_if(self) -> frozenset[CpLiteral]:
        return self.more_if | self.less_if

    @property
    def fixed(self) -> Exact | None:
        """Its value, if that is an exact constant."""
        return None if self.terms or self.more_if or self.less_if else self.constant

    def inexact(self, more_if: Iterable[CpLiteral] = (), less_if: Iterable[CpLiteral] = ()) -> "Linear":
        """The same expression, with further cases in which the real value may be higher or lower."""
        more_if, less_if = self.more_if.union(more_if) - {FALSE}, self.less_if.union(less_if) - {FALSE}
        if (more_if, less_if) == (self.more_if, self.less_if):
            return self
        return Linear(self.constant, self.terms, more_if, less_if)

    def as_exact(self) -> "Linear":
        """The value that the model has, whatever the real one may be."""
        return Linear(self.constant, self.terms)

    def with_nonzero(self, literal: CpLiteral | None) -> "Linear":
        return Linear(self.constant, self.terms, self.more_if, self.less_if, literal)

    def __add__(self, other: "Linear") -> "Linear":
        return total((self, other))

    def __sub__(self, other: "Linear") -> "Linear":
        return total((self, other * -1))

    def __mul__(self, factor: Exact) -> "Linear":
        if factor in (0, 1):
            return self if factor else ZERO
        terms = {variable: simplest(coefficient * factor) for variable, coefficient in self.terms.items()}
        if factor < 0:
            return Linear(simplest(self.constant * factor), terms, self.less_if, self.more_if)
        return Linear(simplest(self.constant * factor), terms, self.more_if, self.less_if, self.nonzero)

    def in_steps(self) -> "tuple[Linear, Exact]":
        """Factors it for CP-SAT, which has only integers: 1.5x + 3 is x + 2, in steps of 1.5."""
        step = common_step([self.constant, *self.terms.values()]) or 1
        terms = {variable: divide(coefficient, step) for variable, coefficient in self.terms.items()}
        return Linear(divide(self.constant, step), terms), step


ZERO, ONE = Linear(0, nonzero=FALSE), Linear(1, nonzero=TRUE)
# Stands for a value that cannot be encoded. The rules that use it are left to the interpreter.
UNKNOWN = ZERO.inexact([TRUE], [TRUE])


def one_if(literal: CpLiteral) -> Linear:
    if literal in (TRUE, FALSE):
        return ONE if literal == TRUE else ZERO
    if literal > 0:
        return Linear(0, {literal: 1}, nonzero=literal)
    return Linear(1, {~literal: -1}, nonzero=literal)


def count_true(literals: Iterable[CpLiteral]) -> Linear:
    return total(map(one_if, literals))


def total(amounts: Iterable[Linear]) -> Linear:
    parts = [each for each in amounts if each is not ZERO]
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    terms: dict[int, Exact] = {}
    for part in parts:
        for variable, coefficient in part.terms.items():
            terms[variable] = terms.get(variable, 0) + coefficient
    return Linear(
        sum(part.constant for part in parts),
        {variable: coefficient for variable, coefficient in terms.items() if coefficient},
        frozenset().union(*(part.more_if for part in parts)),
        frozenset().union(*(part.less_if for part in parts)),
    )


def common_step(numbers: list[Exact]) -> Exact:
    """The greatest number of which all are whole multiples, or 0 if they are all 0."""
    above, below = gcd(*(each.numerator for each in numbers)), lcm(*(each.denominator for each in numbers))
    return above if below == 1 else Fraction(above, below)
