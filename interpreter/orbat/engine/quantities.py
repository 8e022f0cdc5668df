"""Compiles arithmetic, stats and every other quantity that is not a measure."""

from collections.abc import Callable
from functools import reduce
from typing import assert_never

from orbat.base.numbers import Exact, divide, is_huge, simplest
from orbat.engine import pricing
from orbat.engine.closures import Compiler
from orbat.engine.picks import (
    EvaluationError,
    Frame,
    NumberFn,
    Pick,
    Picks,
    T,
    UnclearStatError,
    ValueFn,
    scale,
)
from orbat.engine.selections import BLOCK_STEPS, entering, outermost
from orbat.engine.stats import BLANKS, is_a_mount, reads_mounts, stat_of
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Operator
from orbat.model.symbols import Symbol, Value


def literal_value(node: model.Quantity | None) -> Exact | None:
    if isinstance(node, model.Literal) and not isinstance(node.value, str):
        return simplest(node.value * scale(node.dimension))
    return None


def literal(node: model.Literal, compiler: Compiler) -> ValueFn:
    value = node.value if isinstance(node.value, str) else simplest(node.value * scale(node.dimension))
    return lambda pick, frame: value


def setting(node: model.SettingValue, compiler: Compiler) -> ValueFn:
    return lambda pick, frame: frame.state.settings[node.setting]


def usual(node: model.Usual, compiler: Compiler) -> Callable[[Pick, Frame], Value | None]:
    return lambda pick, frame: frame.usual


def agreed_limit(node: model.AgreedLimit, compiler: Compiler) -> NumberFn:
    currency, place = node.dimension, compiler.ruleset.currencies.index(node.dimension)

    def run(pick: Pick, frame: Frame) -> Exact:
        limit = pricing.agreed_limit(frame.army, currency, frame)
        if limit is not None:
            return limit
        if not frame.state.priced and not place:
            raise EvaluationError("it needs the points limit, and none is given")
        return pricing.cost_of_all(frame.army.root, place)

    return run


def conditional(node: model.If, compiler: Compiler) -> ValueFn:
    test, then, otherwise = (
        compiler.condition(node.test),
        compiler.value(node.then),
        compiler.value(node.otherwise),
    )
    return lambda pick, frame: then(pick, frame) if test(pick, frame) else otherwise(pick, frame)


def arithmetic(node: model.Arithmetic, compiler: Compiler) -> ValueFn:
    if node.operator is Operator.DEFINE:
        return defined(node.operands[0], compiler.value(node.operands[0]), compiler)
    exact = node.operator.row.exact
    operands = [compiler.number(operand) for operand in node.operands]
    first, last = operands[0], operands[-1]
    if node.operator is Operator.DIVIDE:
        return _quotient(node, first, last)
    if node.operator.row.needs_whole_units:
        given, unit = scale(node.operands[0].dimension), scale(node.dimension)
        return lambda pick, frame: simplest(exact(divide(first(pick, frame), given)) * unit)
    if len(operands) == 2:
        return lambda pick, frame: _bounded(exact(first(pick, frame), last(pick, frame)))
    if node.operator.row.is_commutative:
        return lambda pick, frame: _bounded(reduce(exact, [operand(pick, frame) for operand in operands]))
    return lambda pick, frame: _bounded(exact(*[operand(pick, frame) for operand in operands]))


def defined(
    body: model.Expression, run: Callable[[Pick, Frame], T], compiler: Compiler
) -> Callable[[Pick, Frame], T]:
    """One use of a `define`, whose body is compiled as `run`. Nested ones can double the work at each level.

    So a body that depends only on the pick is evaluated once for each pick, and any other counts as steps.
    """

    def counted(pick: Pick, frame: Frame) -> T:
        frame.state.spend(BLOCK_STEPS)
        return run(pick, frame)

    def memoized(pick: Pick, frame: Frame) -> T:
        if (key := (body, pick)) not in frame.memo:
            frame.memo[key] = counted(pick, frame)
        value: T = frame.memo[key]
        return value

    return memoized if compiler.needs(body) == {"this"} else counted


def _bounded(value: Exact) -> Exact:
    if is_huge(value):
        raise EvaluationError("a number in it grows too large")
    return value.numerator if value.denominator == 1 else value


def _quotient(node: model.Arithmetic, dividend: NumberFn, divisor: NumberFn) -> NumberFn:
    def run(pick: Pick, frame: Frame) -> Exact:
        if not (by := divisor(pick, frame)):
            raise EvaluationError(f"it divides by zero (`{node.operands[1].span.text}`)")
        return _bounded(divide(dividend(pick, frame), by))

    return run


def per(node: model.Per, compiler: Compiler) -> NumberFn:
    amount, step, base = map(compiler.number, (node.amount, node.step, node.base))
    if node.rounded_up:
        return lambda pick, frame: _bounded(amount(pick, frame) * -(-base(pick, frame) // step(pick, frame)))
    return lambda pick, frame: _bounded(amount(pick, frame) * (base(pick, frame) // step(pick, frame)))


def stat(node: model.Stat, compiler: Compiler) -> ValueFn:
    picks, wanted = compiler.selection(node.picks), node.stat

    def run(pick: Pick, frame: Frame) -> Value:
        found = picks(pick, frame)
        frame.state.spend(BLOCK_STEPS * len(found))
        values = {stat_of(each, wanted): each for each in found}
        if None in values:
            raise EvaluationError(f"{values[None].compiled.name} has no {wanted.name}")
        if len(values) != 1:
            which = "several picks that differ in" if values else "no pick to take"
            raise EvaluationError(
                f"`{node.picks.span.text}` gives {which} {wanted.name}{'' if values else ' from'}"
            )
        return next(value for value in values if value is not None)

    return run


def gathered(node: model.Gathered, compiler: Compiler) -> NumberFn:
    picks, figure = compiler.selection(node.picks), node.figure
    if figure is None:
        return lambda pick, frame: len({each.compiled.symbol.in_any_size for each in picks(pick, frame)})
    if isinstance(figure, model.Stat) and figure.span == figure.picks.span:
        # In `sum of Wounds in S`, the stat is read from the picks that have it: S, or what is inside S.
        holders, wanted = picks, figure.stat
        find = _numbers_with_mounts if reads_mounts(node, wanted) else _picks_with_stat
        picks = lambda pick, frame: find(holders(pick, frame), wanted, frame)  # noqa: E731
    match node.how:
        case Aggregate.DISTINCT:
            value = compiler.value(figure)
            return lambda pick, frame: len(
                {value(each, entering(each, frame)) for each in picks(pick, frame)}
            )
        case Aggregate.SUM:
            number = compiler.number(figure)
            return lambda pick, frame: _bounded(
                sum(number(each, entering(each, frame)) * count for each, count in picks(pick, frame).items())
            )
        case Aggregate.LEAST | Aggregate.GREATEST:
            number, extreme = compiler.number(figure), min if node.how is Aggregate.LEAST else max
            return lambda pick, frame: extreme(
                (number(each, entering(each, frame)) for each in picks(pick, frame)), default=0
            )
        case _:
            assert_never(node.how)


def _picks_with_stat(picks: Picks, wanted: Symbol, frame: Frame) -> Picks:
    """The outermost picks that have the stat, and the models in them. A sized unit counts once per model."""
    found: Picks = {}
    for owner, number in outermost(picks, lambda each: stat_of(each, wanted) is not None, frame).items():
        found[owner] = number * owner.size
        for each in owner.inside if owner.compiled.sized else ():
            if each.compiled.sort == "model" and stat_of(each, wanted) is not None:
                found[each] = each.total * number // owner.total
    return found


def _numbers_with_mounts(picks: Picks, wanted: Symbol, frame: Frame) -> Picks:
    """The same with their mounts and crews, but without the picks whose stat is a blank."""
    outer = _picks_with_stat(picks, wanted, frame)
    found = dict(outer)
    for owner, number in outer.items():
        for each in owner.inside:
            if stat_of(each, wanted) is not None and is_a_mount(
                each.compiled.resolved, owner.compiled.resolved
            ):
                found.setdefault(each, each.total * each.size * number // (owner.total * owner.size or 1))
    found = {each: number for each, number in found.items() if stat_of(each, wanted) not in BLANKS}
    for each in found:
        if isinstance(text := stat_of(each, wanted), str):
            raise UnclearStatError(
                f'{wanted.name} of {each.compiled.name} is "{text}", which is no number. To give it one, '
                f"indent a line such as `profile {wanted.span.text} 5` under `{_amendment_of(each)}`"
            )
    return found


def _amendment_of(pick: Pick) -> str:
    symbol = pick.compiled.symbol
    return f"amend {symbol.span.text}" + (f" in {symbol.owner.span.text}" if symbol.owner else "")
