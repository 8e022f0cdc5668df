"""Translates quantities other than the measures."""

from collections.abc import Hashable
from fractions import Fraction
from typing import assert_never

from orbat.base.numbers import divide
from orbat.engine.arithmetic import literal_value
from orbat.engine.picks import scale
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Operator
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode import pricing, selections
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, Amount, Lit, one_if, total
from orbat.tools.solve.encode.slots import Found, Frame, Slot, perhaps
from orbat.tools.solve.encode.stats import may_have, stat_of

_FEW_VALUES = 12


def literal(node: model.Literal, slot: Slot, frame: Frame) -> Amount:
    value = literal_value(node)
    return frame.space.value(node.value if value is None else value)


def setting(node: model.SettingValue, slot: Slot, frame: Frame) -> Amount:
    return frame.space.settings[node.setting]


def usual(node: model.Usual, slot: Slot, frame: Frame) -> Amount:
    return UNKNOWN if frame.usual is None else frame.usual


def agreed_limit(node: model.AgreedLimit, slot: Slot, frame: Frame) -> Amount:
    has, limit = pricing.agreed_limit(frame.army, node.dimension)
    if has == TRUE:
        return limit
    place = frame.space.scope.atlas.currencies.index(node.dimension)
    return frame.space.algebra.either(has, limit, pricing.cost_of_one(frame.army.root, place))


def conditional(node: model.If, slot: Slot, frame: Frame) -> Amount:
    space = frame.space
    test = space.test(node.test, slot, frame)
    then = ZERO if test == FALSE else space.number(node.then, slot, frame)
    return space.algebra.either(
        test, then, ZERO if test == TRUE else space.number(node.otherwise, slot, frame)
    )


def arithmetic(node: model.Arithmetic, slot: Slot, frame: Frame) -> Amount:
    algebra, unit = frame.space.algebra, scale(node.dimension)

    def operands() -> list[Amount]:
        return [frame.space.number(operand, slot, frame) for operand in node.operands]

    def in_whole_units() -> tuple[Amount, Amount]:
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
            return algebra.times(*operands())
        case Operator.PERCENT:
            return algebra.times(*operands()) * Fraction(1, 100)
        case Operator.DIVIDE:
            dividend, divisor = operands()
            return _quotient(dividend, divisor, frame)
        case Operator.LEAST:
            return algebra.minimum(operands())
        case Operator.GREATEST:
            return algebra.greatest(operands())
        case Operator.ROUND_UP:
            return algebra.ceiling(*in_whole_units()) * unit
        case Operator.ROUND_DOWN:
            return algebra.floor(*in_whole_units()) * unit
        case Operator.ROUND:
            dividend, divisor = in_whole_units()
            return algebra.floor(dividend + divisor * Fraction(1, 2), divisor) * unit
        case _:
            assert_never(node.operator)


def _quotient(dividend: Amount, divisor: Amount, frame: Frame) -> Amount:
    """A divisor that can be only a few things is taken case by case."""
    if divisor.fixed:
        return dividend * divide(1, divisor.base)
    algebra, (whole, step) = frame.space.algebra, divisor.in_steps()
    minimum, maximum = map(int, algebra.bounds(whole))
    if maximum - minimum > _FEW_VALUES:
        return UNKNOWN
    cases = (
        algebra.only_if(algebra.equal(whole, Amount(value)), dividend) * divide(1, value * step)
        for value in range(minimum, maximum + 1)
        if value
    )
    return total(cases).doubted(divisor.doubts, divisor.doubts)


def as_fraction(node: model.Quantity, slot: Slot, frame: Frame) -> tuple[Amount, Amount]:
    """A dividend, and a divisor that is never below 0. So a ratio can be compared or rounded exactly."""
    space, algebra = frame.space, frame.space.algebra
    match node:
        case model.Arithmetic(operator=Operator.DEFINE):
            return as_fraction(node.operands[0], slot, frame)
        case model.Arithmetic(operator=Operator.DIVIDE, operands=(first, last)):
            divisor = space.number(last, slot, frame)
            if divisor.fixed is None and algebra.bounds(divisor)[0] >= 0 and not divisor.less:
                above, below = as_fraction(first, slot, frame)
                return above, algebra.times(below, divisor)
    return space.number(node, slot, frame), ONE


def per(node: model.Per, slot: Slot, frame: Frame) -> Amount:
    algebra = frame.space.algebra
    amount, step, base = (
        frame.space.number(each, slot, frame) for each in (node.amount, node.step, node.base)
    )
    return algebra.times(amount, (algebra.ceiling if node.rounded_up else algebra.floor)(base, step))


def stat(node: model.Stat, slot: Slot, frame: Frame) -> Amount:
    """Picks that differ make the rule unworkable, so any one of them tells."""
    algebra, value = frame.space.algebra, ZERO
    for each, number in frame.space.select(node.picks, slot, frame).items():
        own = UNKNOWN if each.gap else stat_of(each, node.stat)[1]
        value = own if value is ZERO and own.fixed else algebra.either(algebra.some(number), own, value)
    return value


def gathered(node: model.Gathered, slot: Slot, frame: Frame) -> Amount:
    space, algebra, figure = frame.space, frame.space.algebra, node.figure
    picks = space.select(node.picks, slot, frame)
    if isinstance(figure, model.Stat) and figure.span == figure.picks.span:
        picks = _bearers(picks, figure.stat, frame)
    gaps = [each.there for each in picks if each.gap]
    picks = {each: number for each, number in picks.items() if not each.gap}
    if figure is None:
        return _distinct(
            [(each.compiled.symbol, algebra.some(number)) for each, number in picks.items()], frame
        ).doubted(gaps)
    values = [(space.number(figure, each, frame.entering(each)), number) for each, number in picks.items()]
    rising = space.scope.atlas.estimates.of(figure)[0] >= 0
    if node.how is Aggregate.SUM:
        return total(algebra.times(number, value) for value, number in values).doubted(
            gaps, () if rising else gaps
        )
    present = [(value, algebra.some(number)) for value, number in values]
    if node.how is Aggregate.DISTINCT:
        return _distinct_values(present, frame).doubted(gaps)
    match node.how:
        case Aggregate.LEAST:
            extreme = algebra.minimum
        case Aggregate.GREATEST:
            extreme = algebra.greatest
        case _:
            assert_never(node.how)
    found, seen = ZERO, FALSE
    for value, there in present:
        better = extreme([found, value])
        found = algebra.either(there, algebra.either(seen, better, value), found)
        seen = algebra.any([seen, there])
    return found.doubted(gaps, () if rising and node.how is Aggregate.GREATEST else gaps)


def _distinct(values: list[tuple[Hashable, Lit]], frame: Frame) -> Amount:
    alike: dict[Hashable, list[Lit]] = {}
    for value, there in values:
        alike.setdefault(value, []).append(there)
    return total(one_if(frame.space.algebra.any(each)) for each in alike.values())


def _distinct_values(values: list[tuple[Amount, Lit]], frame: Frame) -> Amount:
    algebra = frame.space.algebra
    if all(value.fixed is not None for value, _ in values):
        return _distinct([(value.base, there) for value, there in values], frame)
    firsts = (
        algebra.all(
            [
                there,
                *(
                    ~algebra.both(other_there, algebra.equal(value, other))
                    for other, other_there in values[:place]
                ),
            ]
        )
        for place, (value, there) in enumerate(values)
    )
    return total(map(one_if, firsts))


def _bearers(picks: Found, wanted: Symbol, frame: Frame) -> Found:
    """The outermost slots that have the stat, and the models in them; a sized unit counts for each model."""
    space, algebra = frame.space, frame.space.algebra
    found: Found = {}
    for bearer, number in selections.outermost(picks, lambda each: may_have(each, wanted), frame).items():
        found[bearer] = number if bearer.gap else algebra.times(number, bearer.size)
        for each in bearer.inside if bearer.compiled.sized else ():
            if each.gap:
                found[each] = perhaps(each)
            elif each.compiled.sort == "model":
                inner = algebra.only_if(may_have(each, wanted), space.under(each, bearer, number))
                selections.keep_most(found, each, inner, frame)
    return found
