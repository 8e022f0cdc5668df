"""Folds the modifiers of one field into one expression for its value."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce

from attrs import evolve, frozen

from orbat.base import limits
from orbat.base.numbers import Exact, format_number, simplest
from orbat.model.operators import Sign

from . import text_amounts
from .conversion_log import UnconvertibleError
from .convert_conditions import KnownCategories, convert_conditions, convert_repeat, value_of
from .convert_scopes import QueryContext
from .read_nodes import DataNode
from .text_amounts import BinaryExpr, IfExpr, NumberExpr, compare, if_else, product, total
from .text_conditions import BoolExpr, all_of, any_of, negated, operands_of

# Each modifier can nest a value once more, or double its length.
_MAX_SIZE = 40_000
_MAX_DEPTH = 100
# Orbat has no powers, so they are written out, up to these sizes.
_MAX_REPEATS = 20
_MAX_EXPONENT = 8

# The nodes whose modifiers apply, such as an entry and its link, each with the context for its conditions.
Modified = Sequence[tuple[DataNode, QueryContext]]


@frozen
class ModifierEffect:
    """A modifier in one context. If it has repeats, `times` multiplies a value by their number."""

    modifier: DataNode
    test: BoolExpr
    times: Callable[[Exact], NumberExpr] | None = None

    @property
    def repeats(self) -> NumberExpr:
        return self.times(1) if self.times else 1

    @property
    def applies(self) -> BoolExpr:
        """When it applies at least once."""
        return all_of(self.test, compare(self.repeats, Sign.MORE, 0))


def effect_of(
    modifier: DataNode, at: QueryContext, known: KnownCategories | None = None, *, is_logged: bool = True
) -> ModifierEffect:
    """Combines the conditions and repeats of the modifier with those of the groups around it."""
    around = [modifier]
    while (parent := around[0].parent) and parent.tag == "modifierGroup":
        around.insert(0, parent)
    test = at.plan.simplifier.test(all_of(*[convert_conditions(each, at, known) for each in around]))
    levels = [repeats for each in around if (repeats := each.all("repeat"))]

    def times(value: Exact) -> NumberExpr:
        amount = total(*(convert_repeat(each, value, at) for each in levels[-1]))
        for outer in levels[:-1]:
            amount = BinaryExpr("×", amount, total(*(convert_repeat(each, 1, at) for each in outer)))
        return amount

    if is_logged:
        at.plan.log.converted(modifier)
    return ModifierEffect(modifier, test, times if levels else None)


def effects_on(modified: Modified, field: str) -> Iterator[ModifierEffect]:
    return (effect_of(modifier, at) for node, at in modified for modifier in node.own_modifiers(field))


def when_shown(modified: Modified, from_others: Iterable[ModifierEffect] = ()) -> BoolExpr:
    """When an entry, a group or a category is not hidden."""
    hidden: BoolExpr = any(node.flag("hidden") for node, _ in modified)
    for index, effect in enumerate((*effects_on(modified, "hidden"), *from_others)):
        modifier = effect.modifier
        if modifier.get("type") != "set":
            raise UnconvertibleError(modifier, f"a modifier of the type {modifier.get('type')} on hidden")
        applies = effect.applies
        hidden = any_of(hidden, applies) if modifier.flag("value") else all_of(hidden, negated(applies))
        if index > _MAX_DEPTH:
            _check_size(hidden, modifier)
    return modified[0][1].plan.simplifier.test(negated(hidden)) if modified else negated(hidden)


def modified_amount(base: Exact, effects: Iterable[ModifierEffect]) -> NumberExpr:
    value: NumberExpr = base
    for effect in sorted(effects, key=lambda each: each.modifier.rank()):
        value = _apply(value, effect)
        _check_size(value, effect.modifier)
    return value


def _apply(value: NumberExpr, effect: ModifierEffect) -> NumberExpr:
    if isinstance(value, IfExpr):
        earlier, required = operands_of(value.test), operands_of(effect.test)
        # If the modifier can apply in only one branch of the value, it is written inside that branch.
        if set(earlier) <= set(required):
            rest = all_of(*(each for each in required if each not in earlier))
            return if_else(value.test, _apply(value.then, evolve(effect, test=rest)), value.otherwise)
        if not set(map(negated, earlier)).isdisjoint(required):
            return if_else(value.test, value.then, _apply(value.otherwise, effect))
    type, operand = effect.modifier.get("type"), value_of(effect.modifier)
    match type:
        case "increment" | "decrement":
            operand = operand if type == "increment" else -operand
            step = effect.times(operand) if effect.times else operand
            if isinstance(value, Exact) and isinstance(step, Exact):
                return if_else(effect.test, value + step, value)
            return total(value, if_else(effect.test, step, 0))
        case "set":
            return if_else(effect.applies, operand, value)
        case "floor" | "ceil":
            if isinstance(value, Exact):
                clamped: NumberExpr = max(value, operand) if type == "floor" else min(value, operand)
            else:
                clamped = BinaryExpr("greatest of" if type == "floor" else "least of", value, operand)
            return if_else(effect.applies, clamped, value)
        case "multiply" if not effect.times:
            if isinstance(value, Exact):
                return if_else(effect.test, value * operand, value)
            return BinaryExpr("×", value, if_else(effect.test, operand, 1))
        case "divide" if operand and not effect.times:
            return BinaryExpr("/", value, if_else(effect.test, operand, 1))
    if (applies := effect.applies) is False:
        return value
    if (changed := _apply_repeatedly(type, value, operand, effect.repeats)) is None:
        what = "repeated modifier" if effect.times else "modifier"
        raise UnconvertibleError(effect.modifier, f"a {what} of the type {type}")
    return if_else(applies, changed, value)


def _apply_repeatedly(type: str | None, value: NumberExpr, by: Exact, times: NumberExpr) -> NumberExpr | None:
    """The value after a modifier has applied `times` times, at least once. None if that cannot be written."""
    match type:
        case "multiply" | "exponent":
            return product(value, _tabulate(times, lambda count: by**count))
        case "divide" if by:
            return BinaryExpr("/", value, _tabulate(times, lambda count: by**count))
        case "modulo" if by:
            return BinaryExpr("modulo", value, by)
        case "power" if times == 1 and by in range(_MAX_EXPONENT + 1):
            return reduce(product, [value] * int(by)) if by else 1
        case "triangular":
            return total(value, product(product(Fraction(by, 2), times), total(times, 1)))
        case "cumulative-add":
            return total(value, product(Fraction(by, 2), total(times, 1)))
        case "cumulative-multiply":
            return product(value, _tabulate(times, lambda count: by * _geometric_sum(by, count)))
        case "cumulative-power":
            # The first costs the value and each further one `by` times the last, shared evenly among them.
            whole = product(value, _tabulate(times, lambda count: _geometric_sum(by, count)))
            return whole if times == 1 else BinaryExpr("/", whole, times)
    return None


def _geometric_sum(base: Exact, count: int) -> Exact:
    return sum(base**exponent for exponent in range(count))


def _tabulate(times: NumberExpr, factor: Callable[[int], Exact]) -> NumberExpr:
    """Writes out the factor for each number of repeats, as `if times ≤ 1 then … else if …`.

    With more repeats than are written out it divides by zero, which leaves the roster undecided.
    """
    if times == 1:
        return factor(1)
    factors = [factor(1)]
    while len(factors) < _MAX_REPEATS and _can_be_written(following := factor(len(factors) + 1)):
        factors.append(following)
    amount: NumberExpr = BinaryExpr("/", factors[-1], if_else(compare(times, Sign.EQUAL, len(factors)), 1, 0))
    for count in range(len(factors) - 1, 0, -1):
        amount = if_else(compare(times, Sign.AT_MOST, count), simplest(factors[count - 1]), amount)
    return amount


def _can_be_written(value: Exact) -> bool:
    digits = format_number(value).lstrip("-").replace(".", "")
    return digits.isdecimal() and len(digits) <= limits.DIGITS


def _check_size(value: NumberExpr | BoolExpr, modifier: DataNode) -> None:
    size, depth = text_amounts.size_and_depth(value)
    if size > _MAX_SIZE or depth > _MAX_DEPTH:
        raise UnconvertibleError(modifier, "more modifiers on one value than a line can hold")
