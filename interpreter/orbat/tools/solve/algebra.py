"""Arithmetic on amounts that is not linear. Each result is as doubtful as its operands make it."""

from collections.abc import Sequence
from typing import Any

from orbat.base.numbers import Exact, divide
from orbat.tools.solve.encode.linear import (
    FALSE,
    ONE,
    TRUE,
    UNKNOWN,
    ZERO,
    Amount,
    Doubts,
    Lit,
    common_step,
    one_if,
)
from orbat.tools.solve.encode.model_builder import Circuit

_LONG = 40


class Algebra(Circuit):
    def number(self, minimum: Exact, maximum: Exact) -> Amount:
        """A new whole number."""
        return Amount(minimum) if minimum == maximum else Amount(0, {self.variable(minimum, maximum): 1})

    def count(self, there: Lit, minimum: int, maximum: int) -> Amount:
        """A new number that is from `least` to `most` if `there`, and otherwise 0."""
        if there == FALSE or minimum >= maximum:
            return one_if(there) * minimum
        count = self.number(minimum if there == TRUE else 0, maximum)
        self.insist(one_if(there) * minimum, count)
        self.insist(count, one_if(there) * maximum)
        count.nonzero = there if minimum else None
        return count

    def only_if(self, literal: Lit, amount: Amount) -> Amount:
        """The amount, or else 0."""
        if literal == FALSE or amount is ZERO:
            return ZERO
        if literal == TRUE or self.implies(amount.nonzero, literal):
            return amount
        whole, step = amount.in_steps()
        minimum, maximum = self.bounds(whole)
        if minimum == maximum:
            gated = one_if(literal) * minimum
        elif (minimum, maximum) == (0, 1):
            gated = one_if(self.both(literal, self.some(whole)))
        elif (key := (literal, whole.base, *whole.terms.items())) in self._built:
            gated = self._built[key]
        else:
            gated = self._built[key] = self.number(min(minimum, 0), max(maximum, 0))
            self.equate(gated, whole, [literal])
            self.equate(gated, ZERO, [~literal])
            if minimum >= 0:
                # Redundant, but it gives the solver's linear relaxation a grip.
                self.insist(gated, whole)
        gated = gated * step
        nonzero = None if amount.nonzero is None else self.both(literal, amount.nonzero)
        more, less = self._under(literal, amount.more), self._under(literal, amount.less)
        return Amount(gated.base, gated.terms, more, less, nonzero)

    def _under(self, literal: Lit, doubts: Doubts) -> Doubts:
        return frozenset([self.both(literal, self.any(doubts))]) - {FALSE} if doubts else doubts

    def never_negative(self, amount: Amount) -> Amount:
        """For a figure that cannot be below 0: where it may be less than it seems, it is 0 or more.

        A doubt downwards would let any sum that it is part of be as small as it liked.
        """
        if not amount.less:
            return amount
        doubtful = self.any(amount.less)
        sure = self.only_if(~doubtful, Amount(amount.base, amount.terms, amount.more))
        return sure.doubted([doubtful])

    def either(self, test: Lit, then: Amount, otherwise: Amount) -> Amount:
        return then if then is otherwise else self.only_if(test, then) + self.only_if(~test, otherwise)

    def times(self, first: Amount, second: Amount) -> Amount:
        for one, other in ((first, second), (second, first)):
            if one.fixed is not None:
                return other * one.base
        for one, other in ((first, second), (second, first)):
            if len(one.terms) == 1 and not one.doubts:
                ((variable, share),) = one.terms.items()
                if self._domains[variable] == (0, 1):
                    if one.base == -share:
                        return self.only_if(~variable, other) * one.base
                    return other * one.base + self.only_if(variable, other) * share
        (left, left_step), (right, right_step) = first.in_steps(), second.in_steps()
        key = ("×", left.base, *left.terms.items(), "by", right.base, *right.terms.items())
        if key not in self._built:
            corners = [one * other for one in self.bounds(left) for other in self.bounds(right)]
            self._built[key] = self.number(min(corners), max(corners))
            self._define("int_prod", self._built[key], [self._single(left), self._single(right)])
        product: Amount = self._built[key] * (left_step * right_step)
        doubts = first.doubts | second.doubts
        rising = not (first.less or second.less) and min(self.bounds(left) + self.bounds(right)) >= 0
        result = Amount(product.base, product.terms).doubted(doubts, () if rising else doubts)
        if first.nonzero is not None and second.nonzero is not None:
            result.nonzero = self.both(first.nonzero, second.nonzero)
        return result

    def greatest(self, amounts: Sequence[Amount]) -> Amount:
        if all(each is amounts[0] for each in amounts):
            return amounts[0]
        more = [doubt for each in amounts for doubt in each.more]
        less = [doubt for each in amounts for doubt in each.less]
        ranges = [self.bounds(each) for each in amounts]
        minimum, maximum = max(low for low, _ in ranges), max(high for _, high in ranges)
        rivals = [each for each, (_, high) in zip(amounts, ranges, strict=True) if high > minimum]
        if not rivals:
            return Amount(minimum).doubted(more, less)
        if len(rivals) == 1 and self.bounds(rivals[0])[0] == minimum:
            return rivals[0].doubted(more, less)
        rivals.append(Amount(minimum))
        step = common_step([share for each in rivals for share in (each.base, *each.terms.values())])
        result = self.number(divide(minimum, step), divide(maximum, step))
        self._define("lin_max", result, [each * divide(1, step) for each in rivals])
        return (result * step).doubted(more, less)

    def minimum(self, amounts: Sequence[Amount]) -> Amount:
        if all(each is amounts[0] for each in amounts):
            return amounts[0]
        return self.greatest([each * -1 for each in amounts]) * -1

    def floor(self, dividend: Amount, divisor: Amount = ONE) -> Amount:
        """Rounded down. Where the divisor is 0, the answer is any number."""
        if divisor.fixed:
            dividend, divisor = dividend * divide(1, divisor.base), ONE
            whole, step = dividend.in_steps()
            if step.denominator == 1:
                return dividend
            minimum, maximum = (each // 1 for each in self.bounds(dividend))
            quotient, exact = self.number(minimum, maximum), whole * step
            self.insist(quotient, exact)
            self.insist(exact, quotient + ONE, strictly=True)
            return quotient.doubted(dividend.more, dividend.less)
        if self.bounds(divisor)[0] < 0:
            return UNKNOWN
        (whole, step), (by, by_step) = dividend.in_steps(), divisor.in_steps()
        whole = whole * divide(step, by_step)
        low, high = self.bounds(whole)
        quotient, divides = self.number(min(0, low // 1), max(0, high // 1)), self.some(by)
        product = self.times(quotient, by)
        self.insist(product, whole, [divides])
        self.insist(whole, product + by, [divides], strictly=True)
        doubts = dividend.doubts | divisor.doubts
        return quotient.doubted(doubts, doubts)

    def ceiling(self, dividend: Amount, divisor: Amount = ONE) -> Amount:
        return self.floor(dividend * -1, divisor) * -1

    def distance(self, amount: Amount) -> Amount:
        """For a figure that is being made small: no less than how far the amount surely is from 0."""
        whole, step = amount.in_steps()
        minimum, maximum = self.bounds(whole)
        if minimum >= 0 and not amount.less:
            return whole * step
        if maximum <= 0 and not amount.more:
            return whole * -step
        distance = self.number(0, max(-minimum, maximum)) * step
        self.insist(amount, distance)
        self.insist(amount * -1, distance)
        return distance

    def compact(self, amount: Amount) -> Amount:
        """A long sum that many rules will read is given a variable of its own."""
        if len(amount.terms) < _LONG:
            return amount
        whole, step = amount.in_steps()
        return (self._single(whole) * step).doubted(
            *([self.any(each)] for each in (amount.more, amount.less))
        )

    def _single(self, whole: Amount) -> Amount:
        """A product takes only one variable on each side."""
        if len(whole.terms) < 2:
            return whole
        single = self.number(*self.bounds(whole))
        self.equate(single, whole)
        return single

    def _define(self, how: str, target: Amount, operands: Sequence[Amount]) -> None:
        definition = getattr(self._proto.constraints.add(), how)
        _copy(target, definition.target)
        for operand in operands:
            _copy(operand, definition.exprs.add())


def _copy(whole: Amount, expression: Any) -> None:
    expression.vars.extend(list(whole.terms))
    expression.coeffs.extend([int(share) for share in whole.terms.values()])
    expression.offset = int(whole.base)
