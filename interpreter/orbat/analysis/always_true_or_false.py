"""Decides whether a condition holds in every army or in none, by trying each case that could matter.

Different figures are taken to be independent, which only adds cases, so an answer is never wrong.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from math import ceil, floor, prod

from attrs import frozen

from orbat.analysis.bounds import Bounds
from orbat.analysis.conditions import partial_answer
from orbat.analysis.linear_sums import CONSTANT, Sums
from orbat.base.intervals import NOT_NEGATIVE
from orbat.base.numbers import Exact
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Anchor, Metric, Narrowing, Sign
from orbat.model.symbols import POINTS, Symbol

_MAX_CASES = 500


@frozen
class Unknown:
    """A sum of `terms`, or its `share` of the points limit or points spent; or whether a `fact` holds."""

    terms: frozenset[tuple[int, Exact]]
    minimum: Exact | None = None
    maximum: Exact | None = None
    whole: bool = False
    share: int | None = None
    fact: int | None = None

    def cases(self, bounds: set[Exact]) -> list[Exact]:
        """A value at each bound, between each two, and beyond them."""
        marks = sorted(bounds | {end for end in (self.minimum, self.maximum) if end is not None})
        values = {marks[0] - 1, *marks, *(Fraction(a + b, 2) for a, b in pairwise(marks)), marks[-1] + 1}
        if self.whole:
            values = {rounded(value) for value in values for rounded in (floor, ceil)}
        return [
            value
            for value in values
            if (self.minimum is None or value >= self.minimum)
            and (self.maximum is None or value <= self.maximum)
        ]


@frozen
class Claim:
    unknown: Unknown
    sign: Sign
    bound: Exact

    def holds_at(self, value: Exact) -> bool:
        return self.sign.holds(value, self.bound)


class Certainty:
    """`is_empty` knows the kinds that no entry has. `has_refunds` tells whether a price can be negative."""

    def __init__(self, is_empty: Callable[[Symbol], bool], has_refunds: Callable[[], bool]) -> None:
        self._is_empty, self._has_refunds = is_empty, has_refunds
        self.sums = Sums(self._is_zero)
        self._claims: dict[model.Condition, Claim | bool] = {}
        self._nothing: dict[model.Expression, bool] = {}

    def decide(self, test: model.Condition) -> bool | None:
        claims: list[Claim] = []

        def in_any_case(part: model.Condition) -> bool | None:
            if isinstance(claim := self.claim(part), bool):
                return claim
            claims.append(claim)
            return None

        if (answer := partial_answer(test, in_any_case)) is not None:
            return answer
        bounds: dict[Unknown, set[Exact]] = {}
        for claim in claims:
            bounds.setdefault(claim.unknown, set()).add(claim.bound)
        if len(bounds) == len(claims):
            return None
        cases = [unknown.cases(marks) for unknown, marks in bounds.items()]
        if prod(map(len, cases)) > _MAX_CASES:
            return None
        found = {self._answer(test, dict(zip(bounds, case, strict=True))) for case in product(*cases)}
        return found.pop() if len(found) == 1 else None

    def _answer(self, test: model.Condition, case: Mapping[Unknown, Exact]) -> bool | None:
        def in_this_case(part: model.Condition) -> bool:
            claim = self.claim(part)
            return claim if isinstance(claim, bool) else claim.holds_at(case[claim.unknown])

        return partial_answer(test, in_this_case)

    def claim(self, test: model.Condition) -> Claim | bool:
        """What a condition with no `and` or `or` comes to."""
        if test not in self._claims:
            claim = self._read(test)
            if isinstance(claim, Claim):
                answers = set(map(claim.holds_at, claim.unknown.cases({claim.bound})))
                claim = answers.pop() if len(answers) == 1 else claim
            self._claims[test] = claim
        return self._claims[test]

    def _read(self, test: model.Condition) -> Claim | bool:
        match test:
            case model.Truth(value=bool(value)):
                return value
            case model.Comparison():
                return self._compared(test)
            case model.Exists() if self._selects_nothing(test.picks):
                return False
            case model.Each() if self._selects_nothing(test.picks) or self.decide(test.test):
                return True
        return Claim(Unknown(frozenset(), 0, 1, whole=True, fact=self.sums.signature(test)), Sign.EQUAL, 1)

    def _compared(self, test: model.Comparison) -> Claim | bool:
        terms = self.sums.difference(test.left, test.right)
        constant, figures = terms.pop(CONSTANT, 0), self.sums.figures
        wholes = [each for each in terms if _is_points_limit(figures[each])]
        wholes += [each for each in terms if _is_points_spent(figures[each]) and len(terms) > 1]
        share = wholes[0] if wholes and not constant else None
        if share is not None:
            constant = terms.pop(share)
        if not terms:
            return test.sign.holds(constant, 0)
        lead = terms[min(terms)]
        scaled = {figure: Fraction(multiple, lead) for figure, multiple in terms.items()}
        rising = all(
            multiple > 0 and self._bounds.of(figures[each])[0] >= 0 for each, multiple in scaled.items()
        )
        only = figures[min(terms)] if len(terms) == 1 else None
        unknown = Unknown(
            frozenset(scaled.items()),
            0 if rising else None,
            1 if share is not None and rising and _is_cost(only) else None,
            share is None and only is not None and _is_count(only),
            share,
        )
        return Claim(unknown, test.sign if lead > 0 else test.sign.mirrored, Fraction(-constant, lead))

    @cached_property
    def _bounds(self) -> Bounds:
        return Bounds() if self._has_refunds() else Bounds(refunds=False, unknown_limit=NOT_NEGATIVE)

    def _is_zero(self, figure: model.Quantity) -> bool:
        return isinstance(figure, model.Measure | model.Gathered) and self._selects_nothing(figure.picks)

    def _selects_nothing(self, picks: model.Selection) -> bool:
        if picks not in self._nothing:
            match picks:
                case model.Named():
                    nothing = all(map(self._is_empty, picks.symbols))
                case model.Either():
                    nothing = all(map(self._selects_nothing, picks.members))
                case model.Narrowed(
                    how=Narrowing.IN | Narrowing.OWN | Narrowing.WITH | Narrowing.IS | Narrowing.IS_OR_HAS
                ):
                    nothing = self._selects_nothing(picks.picks) or self._selects_nothing(picks.by)
                case model.Narrowed() | model.Where() | model.Related():
                    nothing = self._selects_nothing(picks.picks)
                case _:
                    nothing = False
            self._nothing[picks] = nothing
        return self._nothing[picks]


def _is_points_limit(figure: model.Quantity) -> bool:
    return isinstance(figure, model.AgreedLimit) and figure.dimension == POINTS


def _is_cost(figure: model.Quantity | None) -> bool:
    return isinstance(figure, model.Measure) and (figure.what, figure.dimension) == (Metric.COST, POINTS)


def _is_points_spent(figure: model.Quantity) -> bool:
    picks = figure.picks if isinstance(figure, model.Measure) else None
    return _is_cost(figure) and isinstance(picks, model.Place) and picks.word is Anchor.ARMY


def _is_count(figure: model.Quantity) -> bool:
    if isinstance(figure, model.Measure):
        return figure.what.is_count
    return isinstance(figure, model.Gathered) and figure.how is Aggregate.DISTINCT
