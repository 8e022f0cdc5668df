"""Numbers and truths that depend on what the solver chooses."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm

from orbat.base.numbers import Exact, divide, simplest

# A literal is a variable's place in the model, and `~literal` its opposite, as in CP-SAT's own format.
Lit = int
TRUE, FALSE = 0, ~0

Doubts = frozenset[Lit]
SURE: Doubts = frozenset()


class Amount:
    """`base` plus so much of each variable, exactly.

    The real figure may be greater while any literal of `more` holds, and smaller while any of `less` does.
    That is how all that the model leaves out is kept from ever excluding a legal army.
    `nonzero`, where it is known, holds just if a count is above 0.
    """

    __slots__ = ("base", "less", "more", "nonzero", "terms")

    def __init__(
        self,
        base: Exact = 0,
        terms: Mapping[int, Exact] | None = None,
        more: Doubts = SURE,
        less: Doubts = SURE,
        nonzero: Lit | None = None,
    ) -> None:
        self.base = base
        self.terms = terms or {}
        self.more = more
        self.less = less
        self.nonzero = nonzero

    @property
    def doubts(self) -> Doubts:
        return self.more | self.less

    @property
    def fixed(self) -> Exact | None:
        return None if self.terms or self.more or self.less else self.base

    def doubted(self, more: Iterable[Lit] = (), less: Iterable[Lit] = ()) -> "Amount":
        more, less = self.more.union(more) - {FALSE}, self.less.union(less) - {FALSE}
        return self if (more, less) == (self.more, self.less) else Amount(self.base, self.terms, more, less)

    def __add__(self, other: "Amount") -> "Amount":
        return total((self, other))

    def __sub__(self, other: "Amount") -> "Amount":
        return total((self, other * -1))

    def __mul__(self, factor: Exact) -> "Amount":
        if factor in (0, 1):
            return self if factor else ZERO
        terms = {variable: simplest(share * factor) for variable, share in self.terms.items()}
        if factor < 0:
            return Amount(simplest(self.base * factor), terms, self.less, self.more)
        return Amount(simplest(self.base * factor), terms, self.more, self.less, self.nonzero)

    def in_steps(self) -> "tuple[Amount, Exact]":
        """The same as a whole number of its greatest step, without its doubts; and that step."""
        step = common_step([self.base, *self.terms.values()]) or 1
        terms = {variable: divide(share, step) for variable, share in self.terms.items()}
        return Amount(divide(self.base, step), terms), step


ZERO, ONE = Amount(0, nonzero=FALSE), Amount(1, nonzero=TRUE)
# What stands for a construct that has no translation.
UNKNOWN = Amount(more=frozenset([TRUE]), less=frozenset([TRUE]))


def one_if(literal: Lit) -> Amount:
    if literal in (TRUE, FALSE):
        return ONE if literal == TRUE else ZERO
    if literal > 0:
        return Amount(0, {literal: 1}, nonzero=literal)
    return Amount(1, {~literal: -1}, nonzero=literal)


def total(amounts: Iterable[Amount]) -> Amount:
    parts = [each for each in amounts if each is not ZERO]
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    terms: dict[int, Exact] = {}
    for part in parts:
        for variable, share in part.terms.items():
            terms[variable] = terms.get(variable, 0) + share
    return Amount(
        sum(part.base for part in parts),
        {variable: share for variable, share in terms.items() if share},
        SURE.union(*(part.more for part in parts)),
        SURE.union(*(part.less for part in parts)),
    )


def common_step(numbers: list[Exact]) -> Exact:
    """The greatest number of which all are whole multiples; 0 if they are all 0."""
    above, below = gcd(*(each.numerator for each in numbers)), lcm(*(each.denominator for each in numbers))
    return above if below == 1 else Fraction(above, below)
