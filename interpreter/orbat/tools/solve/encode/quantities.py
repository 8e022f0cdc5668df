"""Encodes arithmetic, `per`, `if` and the aggregates, as `engine/quantities.py` evaluates them."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import assert_never

from orbat.base.numbers import divide
from orbat.engine.picks import scale
from orbat.engine.stats import reads_mounts
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Operator
from orbat.tools.solve.encode import linear, pricing, stats
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear, total
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.slots import Slot, SlotFrame

_MAX_DIVISOR_CASES = 12


def agreed_limit(node: model.AgreedLimit, frame: SlotFrame) -> Linear:
    """Where there is no limit, it is what the army costs."""
    has_limit, limit = pricing.agreed_limit(frame.army, node.dimension)
    if has_limit == TRUE:
        return limit
    spent = pricing.cost_of_one(frame.army.root, frame.game.currencies.index(node.dimension))
    return frame.builder.if_else(has_limit, limit, spent)


def conditional(node: model.If, slot: Slot, frame: SlotFrame) -> Linear:
    test = frame.test(node.test, slot)
    then = ZERO if test == FALSE else frame.number(node.then, slot)
    return frame.builder.if_else(test, then, ZERO if test == TRUE else frame.number(node.otherwise, slot))


def arithmetic(node: model.Arithmetic, slot: Slot, frame: SlotFrame) -> Linear:
    builder, unit = frame.builder, scale(node.dimension)

    def operands() -> list[Linear]:
        return [frame.number(operand, slot) for operand in node.operands]

    def in_whole_units() -> tuple[Linear, Linear]:
        dividend, divisor = as_fraction(node.operands[0], slot, frame)
        return dividend, divisor * unit

    match node.operator:
        case Operator.DEFINE:
            return operands()[0]
        case Operator.ADD:
            return total(operands())
        case Operator.NEGATE:
            return operands()[0] * -1
        case Operator.AS:
            return operands()[0] * unit
        case Operator.MULTIPLY:
            return builder.times(*operands())
        case Operator.PERCENT:
            return builder.times(*operands()) * Fraction(1, 100)
        case Operator.DIVIDE:
            return _quotient(builder, *operands())
        case Operator.LEAST:
            return builder.minimum(operands())
        case Operator.GREATEST:
            return builder.maximum(operands())
        case Operator.ROUND_UP:
            return builder.ceiling(*in_whole_units()) * unit
        case Operator.ROUND_DOWN:
            return builder.floor(*in_whole_units()) * unit
        case Operator.ROUND:
            dividend, divisor = in_whole_units()
            return builder.floor(dividend + divisor * Fraction(1, 2), divisor) * unit
        case _:
            assert_never(node.operator)


def _quotient(builder: ModelBuilder, dividend: Linear, divisor: Linear) -> Linear:
    """A divisor that can have only a few values is taken case by case."""
    if divisor.fixed:
        return dividend * divide(1, divisor.constant)
    whole, step = divisor.in_steps()
    minimum, maximum = map(int, builder.bounds(whole))
    if maximum - minimum > _MAX_DIVISOR_CASES:
        return UNKNOWN
    cases = (
        builder.only_if(builder.equal(whole, Linear(value)), dividend) * divide(1, value * step)
        for value in range(minimum, maximum + 1)
        if value
    )
    return total(cases).inexact(divisor.inexact_if, divisor.inexact_if)


def as_fraction(node: model.Quantity, slot: Slot, frame: SlotFrame) -> tuple[Linear, Linear]:
    """A dividend, and a divisor that is never below 0, so that a ratio can be compared or rounded exactly."""
    match node:
        case model.Arithmetic(operator=Operator.DEFINE):
            return as_fraction(node.operands[0], slot, frame)
        case model.Arithmetic(operator=Operator.DIVIDE, operands=(first, last)):
            divisor = frame.number(last, slot)
            if divisor.fixed is None and frame.builder.bounds(divisor)[0] >= 0 and not divisor.less_if:
                above, below = as_fraction(first, slot, frame)
                return above, frame.builder.times(below, divisor)
    return frame.number(node, slot), ONE


def per(node: model.Per, slot: Slot, frame: SlotFrame) -> Linear:
    amount, step, base = (frame.number(each, slot) for each in (node.amount, node.step, node.base))
    rounded = frame.builder.ceiling if node.rounded_up else frame.builder.floor
    return frame.builder.times(amount, rounded(base, step))


def gathered(node: model.Gathered, slot: Slot, frame: SlotFrame) -> Linear:
    builder, quantity, picks = frame.builder, node.figure, frame.select(node.picks, slot)
    if isinstance(quantity, model.Stat) and quantity.span == quantity.picks.span:
        picks = stats.slots_with_stat(picks, quantity.stat, frame)
        if reads_mounts(node, quantity.stat):
            picks = stats.numbers_with_mounts(picks, quantity.stat, frame)
    gaps = [each.present for each in picks if each.gap]
    picks = {each: number for each, number in picks.items() if not each.gap}
    if quantity is None:
        entries = [
            (each.compiled.symbol.in_any_size, builder.nonzero(number)) for each, number in picks.items()
        ]
        return _count_distinct_keys(builder, entries).inexact(gaps)
    values = [(frame.entering(each).number(quantity, each), number) for each, number in picks.items()]
    lower_if = gaps if frame.game.bounds.of(quantity)[0] < 0 else []
    if node.how is Aggregate.SUM:
        return total(builder.times(number, value) for value, number in values).inexact(gaps, lower_if)
    optional = [(value, builder.nonzero(number)) for value, number in values]
    match node.how:
        case Aggregate.DISTINCT:
            return _count_distinct_values(builder, optional).inexact(gaps)
        case Aggregate.LEAST:
            extreme, lower_if = builder.minimum, gaps
        case Aggregate.GREATEST:
            extreme = builder.maximum
        case _:
            assert_never(node.how)
    found, any_so_far = ZERO, FALSE
    for value, present in optional:
        found = builder.if_else(present, builder.if_else(any_so_far, extreme([found, value]), value), found)
        any_so_far = builder.any([any_so_far, present])
    return found.inexact(gaps, lower_if)


def _count_distinct_keys(builder: ModelBuilder, keys: Sequence[tuple[Hashable, CpLiteral]]) -> Linear:
    alike: dict[Hashable, list[CpLiteral]] = {}
    for key, present in keys:
        alike.setdefault(key, []).append(present)
    return linear.count_true(map(builder.any, alike.values()))


def _count_distinct_values(builder: ModelBuilder, values: list[tuple[Linear, CpLiteral]]) -> Linear:
    if all(value.fixed is not None for value, _ in values):
        return _count_distinct_keys(builder, [(value.constant, present) for value, present in values])
    is_first = []
    for index, (value, present) in enumerate(values):
        repeats = [builder.both(literal, builder.equal(value, other)) for other, literal in values[:index]]
        is_first.append(builder.all([present, *(~each for each in repeats)]))
    return linear.count_true(is_first)
