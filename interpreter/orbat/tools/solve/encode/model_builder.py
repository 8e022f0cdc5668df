"""A CP-SAT model under construction: its variables, its logic and its comparisons.

What is already known is worked out at once, and what was asked before is not built again.
"""

from collections.abc import Hashable, Iterable
from typing import Any

from ortools.sat.python import cp_model

from orbat.base.numbers import Exact
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, Amount, Lit, common_step
from orbat.tools.solve.interface import TooLarge

# Well inside 64 bits, so that the solver's own sums cannot overflow.
LARGEST = 2**54


class Circuit:
    def __init__(self) -> None:
        self.model = cp_model.CpModel()
        self._proto: Any = self.model.proto
        self._domains: list[tuple[int, int]] = []
        self._built: dict[Hashable, Any] = {}
        self._needs: dict[Lit, Lit] = {}
        self.variable(1, 1)

    def variable(self, minimum: Exact, maximum: Exact) -> int:
        if max(-minimum, maximum) > LARGEST:
            raise TooLarge
        self._domains.append((int(minimum), int(maximum)))
        self._proto.variables.add().domain.extend(self._domains[-1])
        return len(self._domains) - 1

    def choice(self, only_if: Lit = TRUE) -> Lit:
        """A new literal that is the solver's to choose."""
        if only_if == FALSE:
            return FALSE
        literal = self.variable(0, 1)
        if only_if != TRUE:
            self._needs[literal] = only_if
            self.clause([~literal, only_if])
        return literal

    def implies(self, literal: Lit | None, other: Lit) -> bool:
        """Whether that is known from how they were made."""
        while literal is not None and literal != other:
            literal = self._needs.get(literal)
        return literal is not None

    def clause(self, literals: Iterable[Lit]) -> None:
        """One of them must hold."""
        if TRUE not in (distinct := set(literals)):
            self._proto.constraints.add().bool_or.literals.extend(sorted(distinct - {FALSE}))

    def all(self, literals: Iterable[Lit]) -> Lit:
        parts = set(literals) - {TRUE}
        if FALSE in parts or any(~each in parts for each in parts):
            return FALSE
        if len(parts) == 2:
            first, second = sorted(parts)
            parts = {second} if self.implies(second, first) else parts
        if len(parts) < 2:
            return parts.pop() if parts else TRUE
        if (key := frozenset(parts)) not in self._built:
            both = self._built[key] = self.variable(0, 1)
            self._needs[both] = max(parts)
            constraint = self._proto.constraints.add()
            constraint.enforcement_literal.append(both)
            constraint.bool_and.literals.extend(sorted(parts))
            self.clause([both, *(~each for each in parts)])
        found: Lit = self._built[key]
        return found

    def any(self, literals: Iterable[Lit]) -> Lit:
        return ~self.all([~each for each in literals])

    def both(self, first: Lit, second: Lit) -> Lit:
        return second if first == TRUE else first if second == TRUE else self.all((first, second))

    def same(self, first: Lit, second: Lit, given: Lit = TRUE) -> None:
        self.clause([~given, ~first, second])
        self.clause([~given, first, ~second])

    def bounds(self, amount: Amount) -> tuple[Exact, Exact]:
        """Of the figure in the model, whatever its doubts."""
        minimum = maximum = amount.base
        for variable, share in amount.terms.items():
            low, high = self._domains[variable]
            minimum += share * (low if share > 0 else high)
            maximum += share * (high if share > 0 else low)
        return minimum, maximum

    def insist(self, small: Amount, large: Amount, given: Iterable[Lit] = (), strictly: bool = False) -> None:
        """`small ≤ large` wherever all that is `given` holds."""
        excess = small - large
        conditions = {*given, *(~doubt for doubt in excess.less)} - {TRUE}
        minimum, maximum = self.bounds(excess)
        if FALSE in conditions or (maximum < 0 if strictly else maximum <= 0):
            return
        if minimum >= 0 if strictly else minimum > 0:
            self.clause(~each for each in conditions)
            return
        step = common_step(list(excess.terms.values()))
        bound = -(excess.base // step) - 1 if strictly else -excess.base // step
        self._linear(excess, step, cp_model.INT_MIN, bound, conditions)

    def equate(self, first: Amount, second: Amount, given: Iterable[Lit] = ()) -> None:
        """Ties a new variable to its meaning, so doubts play no part."""
        excess = (first - second).in_steps()[0]
        self._linear(excess, 1, int(-excess.base), int(-excess.base), set(given) - {TRUE})

    def _linear(self, amount: Amount, step: Exact, minimum: int, maximum: int, given: set[Lit]) -> None:
        shares = [share // step for share in amount.terms.values()]
        sizes = (max(-low, high) for low, high in map(self._domains.__getitem__, amount.terms))
        if sum(abs(share) * (size or 1) for share, size in zip(shares, sizes, strict=True)) > LARGEST * 64:
            raise TooLarge
        constraint = self._proto.constraints.add()
        constraint.enforcement_literal.extend(sorted(given))
        linear = constraint.linear
        linear.vars.extend(list(amount.terms))
        linear.coeffs.extend(shares)
        linear.domain.extend((minimum, maximum))

    def at_most(self, small: Amount, large: Amount) -> Lit:
        excess = small - large
        minimum, maximum = self.bounds(excess)
        if maximum <= 0 and not excess.more:
            return TRUE
        if minimum > 0 and not excess.less:
            return FALSE
        sure = not excess.doubts
        if sure and len(excess.terms) == 1 and self._domains[only := next(iter(excess.terms))] == (0, 1):
            return ~only if excess.terms[only] > 0 else only
        key = ("≤", excess.base, *excess.terms.items())
        holds: Lit | None = self._built.get(key) if sure else None
        if holds is None:
            holds = self.choice()
            self.insist(small, large, [holds])
            self.insist(large, small, [~holds], strictly=True)
            if sure:
                self._built[key] = holds
        return holds

    def equal(self, first: Amount, second: Amount) -> Lit:
        return self.both(self.at_most(first, second), self.at_most(second, first))

    def some(self, count: Amount) -> Lit:
        """Whether a count is above 0."""
        return self.at_most(ONE, count) if count.nonzero is None else count.nonzero
