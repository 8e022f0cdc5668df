"""Builds a CP-SAT model: variables, constraints, logic and arithmetic. It knows nothing of rosters.

Constants are folded at once, and most expressions that are asked for twice are built only once.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, cast

from orbat.base.numbers import Exact, divide
from orbat.tools.solve.encode import linear
from orbat.tools.solve.encode.cp_problem import (
    NO_LOWER_BOUND,
    AllOf,
    AnyOf,
    CpProblem,
    Maximum,
    Product,
    SumWithin,
)
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear, one_if
from orbat.tools.solve.encode.restrictions import Restriction
from orbat.tools.solve.interface import ModelTooLargeError

# Well inside 64 bits, so that the solver's own sums cannot overflow.
_MAX_INTEGER = 2**54
_LONG_SUM = 40


class ModelBuilder:
    """With the literal `relaxed` false this is the strict model, and with it free, the relaxed model.

    `can_prove` is cleared when something is encoded in a way that might exclude a legal roster.
    A `switchable` model has a literal in `switches` for each restriction, so that it can be turned off.
    """

    def __init__(self, switchable: bool) -> None:
        self.problem = CpProblem()
        self._domains, self._constraints = self.problem.domains, self.problem.constraints
        self._built: dict[Hashable, Any] = {}
        self._implied: dict[CpLiteral, CpLiteral] = {}
        self._switchable = switchable
        self.switches: dict[Restriction, CpLiteral] = {}
        self.can_prove = True
        self._new_variable(1, 1)  # Variable 0 is the literal TRUE.
        self.relaxed = self.new_bool()

    # Variables

    def _new_variable(self, minimum: Exact, maximum: Exact) -> int:
        if max(-minimum, maximum) > _MAX_INTEGER:
            raise ModelTooLargeError
        self._domains.append((int(minimum), int(maximum)))
        return len(self._domains) - 1

    def new_bool(self, only_if: CpLiteral = TRUE) -> CpLiteral:
        if only_if == FALSE:
            return FALSE
        literal = self._new_variable(0, 1)
        if only_if != TRUE:
            self._implied[literal] = only_if
            self.require(only_if, [literal])
        return literal

    def new_int(self, minimum: Exact, maximum: Exact) -> Linear:
        return Linear(minimum) if minimum == maximum else Linear(0, {self._new_variable(minimum, maximum): 1})

    def new_count(self, present: CpLiteral, minimum: int, maximum: int) -> Linear:
        """A new integer that is from `minimum` to `maximum` if `present` holds, and otherwise 0."""
        if present == FALSE or minimum >= maximum:
            return one_if(present) * minimum
        count = self.new_int(minimum if present == TRUE else 0, maximum)
        self.require_at_most(one_if(present) * minimum, count)
        self.require_at_most(count, one_if(present) * maximum)
        return count.with_nonzero(present if minimum else None)

    def enforced(self, restriction: Restriction | None) -> CpLiteral:
        """The literal under which the constraints of a restriction apply."""
        if restriction is None or not self._switchable:
            return TRUE
        if restriction not in self.switches:
            self.switches[restriction] = self.new_bool()
        return self.switches[restriction]

    def bounds(self, amount: Linear) -> tuple[Exact, Exact]:
        """The lowest and highest value that it can have in the model, even if it is inexact."""
        minimum = maximum = amount.constant
        for variable, coefficient in amount.terms.items():
            low, high = self._domains[variable]
            minimum += coefficient * (low if coefficient > 0 else high)
            maximum += coefficient * (high if coefficient > 0 else low)
        return minimum, maximum

    # Constraints. Each applies only where all the literals that are `given` hold.

    def require_any(self, literals: Iterable[CpLiteral]) -> None:
        if TRUE not in (distinct := set(literals)):
            self._constraints.append(AnyOf(sorted(distinct - {FALSE})))

    def require(self, literal: CpLiteral, given: Iterable[CpLiteral]) -> None:
        self.require_any([literal, *(~each for each in given)])

    def require_same(self, first: CpLiteral, second: CpLiteral, given: CpLiteral = TRUE) -> None:
        self.require(second, [given, first])
        self.require(first, [given, second])

    def require_at_most(
        self, small: Linear, large: Linear, given: Iterable[CpLiteral] = (), strictly: bool = False
    ) -> None:
        """It is waived where `small` may really be lower, or `large` higher."""
        excess = small - large
        conditions = {*given, *(~each for each in excess.less_if)} - {TRUE}
        minimum, maximum = self.bounds(excess)
        if FALSE in conditions or (maximum < 0 if strictly else maximum <= 0):
            return
        if minimum >= 0 if strictly else minimum > 0:
            self.require(FALSE, conditions)
            return
        step = linear.common_step(list(excess.terms.values()))
        bound = -(excess.constant // step) - 1 if strictly else -excess.constant // step
        self._add_linear(excess, step, NO_LOWER_BOUND, bound, conditions)

    def require_equal(self, first: Linear, second: Linear, given: Iterable[CpLiteral] = ()) -> None:
        """This is for defining a new variable, so it applies even where a side is inexact."""
        excess = (first - second).in_steps()[0]
        self._add_linear(excess, 1, int(-excess.constant), int(-excess.constant), set(given) - {TRUE})

    def _add_linear(self, amount: Linear, step: Exact, low: int, high: int, given: set[CpLiteral]) -> None:
        coefficients = [each // step for each in amount.terms.values()]
        sizes = (max(-self._domains[each][0], self._domains[each][1]) or 1 for each in amount.terms)
        if sum(abs(each) * size for each, size in zip(coefficients, sizes, strict=True)) > _MAX_INTEGER * 64:
            raise ModelTooLargeError
        self._constraints.append(SumWithin(list(amount.terms), coefficients, low, high, sorted(given)))

    # Logic and comparisons. Each gives a literal that holds when its answer is yes.

    def _implies(self, literal: CpLiteral | None, other: CpLiteral) -> bool:
        """Whether that is known from how the two literals were made."""
        while literal is not None and literal != other:
            literal = self._implied.get(literal)
        return literal is not None

    def all(self, literals: Iterable[CpLiteral]) -> CpLiteral:
        parts = set(literals) - {TRUE}
        if FALSE in parts or any(~each in parts for each in parts):
            return FALSE
        if len(parts) == 2 and self._implies(max(parts), min(parts)):
            return max(parts)
        if len(parts) < 2:
            return parts.pop() if parts else TRUE
        if (key := frozenset(parts)) not in self._built:
            conjunction = self._built[key] = self._new_variable(0, 1)
            self._implied[conjunction] = max(parts)
            self._constraints.append(AllOf(sorted(parts), [conjunction]))
            self.require(conjunction, parts)
        return cast(CpLiteral, self._built[key])

    def any(self, literals: Iterable[CpLiteral]) -> CpLiteral:
        return ~self.all([~each for each in literals])

    def both(self, first: CpLiteral, second: CpLiteral) -> CpLiteral:
        if TRUE in (first, second):
            return second if first == TRUE else first
        return self.all((first, second))

    def at_most(self, small: Linear, large: Linear) -> CpLiteral:
        """Where a side is inexact, the solver may choose any answer that the real values could give."""
        excess = small - large
        minimum, maximum = self.bounds(excess)
        if maximum <= 0 and not excess.more_if:
            return TRUE
        if minimum > 0 and not excess.less_if:
            return FALSE
        if (variable := self._only_boolean(excess)) is not None:
            return ~variable if excess.terms[variable] > 0 else variable
        key = ("≤", excess.constant, *excess.terms.items())
        holds: CpLiteral | None = None if excess.inexact_if else self._built.get(key)
        if holds is None:
            holds = self.new_bool()
            self.require_at_most(small, large, [holds])
            self.require_at_most(large, small, [~holds], strictly=True)
            if not excess.inexact_if:
                self._built[key] = holds
        return holds

    def equal(self, first: Linear, second: Linear) -> CpLiteral:
        return self.both(self.at_most(first, second), self.at_most(second, first))

    def nonzero(self, count: Linear) -> CpLiteral:
        return self.at_most(ONE, count) if count.nonzero is None else count.nonzero

    def _only_boolean(self, amount: Linear) -> int | None:
        """The one variable of an exact expression, if it has no other and that is a Boolean."""
        if len(amount.terms) != 1 or amount.inexact_if:
            return None
        [variable] = amount.terms
        return variable if self._domains[variable] == (0, 1) else None

    # Arithmetic that is not linear. A result is inexact wherever its operands make it so.

    def only_if(self, literal: CpLiteral, amount: Linear) -> Linear:
        """The amount if the literal holds, and otherwise 0."""
        if literal == FALSE or amount is ZERO:
            return ZERO
        if literal == TRUE or self._implies(amount.nonzero, literal):
            return amount
        whole, step = amount.in_steps()
        minimum, maximum = self.bounds(whole)
        if minimum == maximum:
            result = one_if(literal) * minimum
        elif (minimum, maximum) == (0, 1):
            result = one_if(self.both(literal, self.nonzero(whole)))
        elif (key := (literal, whole.constant, *whole.terms.items())) in self._built:
            result = self._built[key]
        else:
            result = self._built[key] = self.new_int(min(minimum, 0), max(maximum, 0))
            self.require_equal(result, whole, [literal])
            self.require_equal(result, ZERO, [~literal])
            if minimum >= 0:
                # This is redundant, but it tightens the solver's linear relaxation.
                self.require_at_most(result, whole)
        nonzero = None if amount.nonzero is None else self.both(literal, amount.nonzero)
        more_if = [self.both(literal, self.any(amount.more_if))] if amount.more_if else []
        less_if = [self.both(literal, self.any(amount.less_if))] if amount.less_if else []
        return (result * step).inexact(more_if, less_if).with_nonzero(nonzero)

    def if_else(self, test: CpLiteral, then: Linear, otherwise: Linear) -> Linear:
        return then if then is otherwise else self.only_if(test, then) + self.only_if(~test, otherwise)

    def never_negative(self, amount: Linear) -> Linear:
        """For a value that cannot be below 0: turns "it may be lower" into "it is 0, or may be higher".

        Otherwise every sum that includes the value could be as low as the solver liked.
        """
        if not amount.less_if:
            return amount
        may_be_lower = self.any(amount.less_if)
        certain = self.only_if(~may_be_lower, amount.as_exact().inexact(amount.more_if))
        return certain.inexact([may_be_lower])

    def times(self, first: Linear, second: Linear) -> Linear:
        for one, other in ((first, second), (second, first)):
            if one.fixed is not None:
                return other * one.constant
        for one, other in ((first, second), (second, first)):
            if (variable := self._only_boolean(one)) is not None:
                if one.constant == -one.terms[variable]:
                    return self.only_if(~variable, other) * one.constant
                return other * one.constant + self.only_if(variable, other) * one.terms[variable]
        (left, left_step), (right, right_step) = first.in_steps(), second.in_steps()
        key = ("×", left.constant, *left.terms.items(), "by", right.constant, *right.terms.items())
        if key not in self._built:
            corners = [one * other for one in self.bounds(left) for other in self.bounds(right)]
            self._built[key] = self.new_int(min(corners), max(corners))
            factors = [self._as_variable(left), self._as_variable(right)]
            self._constraints.append(Product(self._built[key], factors))
        product: Linear = self._built[key] * (left_step * right_step)
        inexact_if = first.inexact_if | second.inexact_if
        may_fall = first.less_if or second.less_if or min(self.bounds(left) + self.bounds(right)) < 0
        nonzero = None
        if first.nonzero is not None and second.nonzero is not None:
            nonzero = self.both(first.nonzero, second.nonzero)
        return product.inexact(inexact_if, inexact_if if may_fall else ()).with_nonzero(nonzero)

    def maximum(self, amounts: Sequence[Linear]) -> Linear:
        if all(each is amounts[0] for each in amounts):
            return amounts[0]
        more_if = [literal for each in amounts for literal in each.more_if]
        less_if = [literal for each in amounts for literal in each.less_if]
        ranges = [self.bounds(each) for each in amounts]
        minimum, maximum = max(low for low, _ in ranges), max(high for _, high in ranges)
        operands = [each for each, (_, high) in zip(amounts, ranges, strict=True) if high > minimum]
        if not operands:
            return Linear(minimum).inexact(more_if, less_if)
        if len(operands) == 1 and self.bounds(operands[0])[0] == minimum:
            return operands[0].inexact(more_if, less_if)
        operands.append(Linear(minimum))
        numbers = [number for each in operands for number in (each.constant, *each.terms.values())]
        step = linear.common_step(numbers)
        result = self.new_int(divide(minimum, step), divide(maximum, step))
        self._constraints.append(Maximum(result, [each * divide(1, step) for each in operands]))
        return (result * step).inexact(more_if, less_if)

    def minimum(self, amounts: Sequence[Linear]) -> Linear:
        if all(each is amounts[0] for each in amounts):
            return amounts[0]
        return self.maximum([each * -1 for each in amounts]) * -1

    def floor(self, dividend: Linear, divisor: Linear) -> Linear:
        """The quotient, rounded down. Where the divisor is 0, it may be any number."""
        if divisor.fixed:
            exact = dividend * divide(1, divisor.constant)
            whole, step = exact.in_steps()
            if step.denominator == 1:
                return exact
            quotient = self.new_int(*(each // 1 for each in self.bounds(exact)))
            self.require_at_most(quotient, whole * step)
            self.require_at_most(whole * step, quotient + ONE, strictly=True)
            return quotient.inexact(exact.more_if, exact.less_if)
        if self.bounds(divisor)[0] < 0:
            return UNKNOWN
        (whole, step), (by, by_step) = dividend.in_steps(), divisor.in_steps()
        whole = whole * divide(step, by_step)
        low, high = self.bounds(whole)
        quotient, divides = self.new_int(min(0, low // 1), max(0, high // 1)), self.nonzero(by)
        product = self.times(quotient, by)
        self.require_at_most(product, whole, [divides])
        self.require_at_most(whole, product + by, [divides], strictly=True)
        inexact_if = dividend.inexact_if | divisor.inexact_if
        return quotient.inexact(inexact_if, inexact_if)

    def ceiling(self, dividend: Linear, divisor: Linear) -> Linear:
        return self.floor(dividend * -1, divisor) * -1

    def compact(self, amount: Linear) -> Linear:
        """Gives a long sum a variable of its own, so that each rule that reads it stays short."""
        if len(amount.terms) < _LONG_SUM:
            return amount
        whole, step = amount.in_steps()
        variable = self._as_variable(whole) * step
        return variable.inexact([self.any(amount.more_if)], [self.any(amount.less_if)])

    def _as_variable(self, whole: Linear) -> Linear:
        if len(whole.terms) < 2:
            return whole
        variable = self.new_int(*self.bounds(whole))
        self.require_equal(variable, whole)
        return variable

    # Objectives

    def distance(self, amount: Linear) -> Linear:
        """The absolute value, for use in an objective. It is bounded only from below."""
        whole, step = amount.in_steps()
        minimum, maximum = self.bounds(whole)
        if minimum >= 0 and not amount.less_if:
            return whole * step
        if maximum <= 0 and not amount.more_if:
            return whole * -step
        distance = self.new_int(0, max(-minimum, maximum)) * step
        self.require_at_most(amount, distance)
        self.require_at_most(amount * -1, distance)
        return distance

    def lexicographic(self, *objectives: Linear) -> Linear:
        """One objective that minimises the first, breaks its ties by the second, and so on."""
        combined, weight = ZERO, ONE.constant
        for objective in reversed(objectives):
            steps = Linear(0, objective.terms).in_steps()[0]
            minimum, maximum = self.bounds(steps)
            combined, weight = combined + steps * weight, weight * (maximum - minimum + 1)
        if weight > _MAX_INTEGER and len(objectives) > 2:
            # The last only breaks ties, so it can be dropped.
            return self.lexicographic(*objectives[:-1])
        return combined
