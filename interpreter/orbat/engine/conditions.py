"""Compiles conditions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import assert_never

from orbat.engine import forces, selections
from orbat.engine.closures import Compiler
from orbat.engine.picks import ConditionFn, EvaluationError, Frame, Pick, Picks
from orbat.engine.quantities import defined
from orbat.engine.stats import stat_of
from orbat.model import expressions as model
from orbat.model.operators import Connective, Narrowing, Sign
from orbat.model.symbols import Symbol


def truth(node: model.Truth, compiler: Compiler) -> ConditionFn:
    value = node.value
    if value is None:
        return _undecided
    if isinstance(value, Symbol):
        return lambda pick, frame: bool(frame.state.settings[value])
    return lambda pick, frame: value


def _undecided(pick: Pick, frame: Frame) -> bool:
    raise EvaluationError("the rulebook leaves it undecided")


def comparison(node: model.Comparison, compiler: Compiler) -> ConditionFn:
    compile_side = compiler.value if node.sign in (Sign.EQUAL, Sign.UNEQUAL) else compiler.number
    holds, left, right = node.sign.holds, compile_side(node.left), compile_side(node.right)
    return lambda pick, frame: holds(left(pick, frame), right(pick, frame))


def logic(node: model.Logic, compiler: Compiler) -> ConditionFn:
    """Each connective stops as soon as its answer is known, so a condition can guard a division."""
    tests = [compiler.condition(operand) for operand in node.operands]
    first, last = tests[0], tests[-1]
    match node.operator:
        case Connective.AND:
            return lambda pick, frame: all(test(pick, frame) for test in tests)
        case Connective.OR:
            return lambda pick, frame: any(test(pick, frame) for test in tests)
        case Connective.NOT:
            return lambda pick, frame: not first(pick, frame)
        case Connective.WHEN:
            return lambda pick, frame: not last(pick, frame) or first(pick, frame)
        case Connective.UNLESS:
            return lambda pick, frame: last(pick, frame) or first(pick, frame)
        case Connective.IF:
            return lambda pick, frame: (tests[1] if first(pick, frame) else last)(pick, frame)
        case Connective.DEFINE:
            return defined(node.operands[0], first, compiler)
        case _:
            assert_never(node.operator)


def exists(node: model.Exists, compiler: Compiler) -> ConditionFn:
    found = node.picks
    if isinstance(found, model.Narrowed) and isinstance(found.picks, model.Place):
        labels, locate = selections.plain_labels(found.by, compiler), selections.locator(found.picks)
        if labels and found.how is Narrowing.IS:
            return lambda pick, frame: not labels.isdisjoint(locate(pick, frame).compiled.labels)
        if labels and found.how is Narrowing.WITH:
            return lambda pick, frame: _has(locate(pick, frame), labels, frame)
        is_one = selections.recogniser(found.by, compiler)
        if is_one and found.how is Narrowing.IS:
            return lambda pick, frame: is_one(locate(pick, frame), frame)
        if is_one and found.how is Narrowing.WITH:
            return lambda pick, frame: _has_one(locate(pick, frame), is_one, frame)
    picks = compiler.selection(found)
    return lambda pick, frame: bool(picks(pick, frame))


def _has(holder: Pick, labels: frozenset[Symbol], frame: Frame) -> bool:
    frame.state.spend(len(holder.inside))
    return any(not labels.isdisjoint(each.compiled.labels) for each in holder.inside)


def _has_one(holder: Pick, is_one: ConditionFn, frame: Frame) -> bool:
    frame.state.spend(len(holder.inside))
    return any(is_one(each, frame) for each in holder.inside)


def has_stat(node: model.HasStat, compiler: Compiler) -> ConditionFn:
    picks = compiler.selection(node.picks)

    def run(pick: Pick, frame: Frame) -> bool:
        found = [each for one in picks(pick, frame) for each in (one, *(() if node.own else one.inside))]
        frame.state.spend(len(found))
        return any(stat_of(each, node.stat) is not None for each in found)

    return run


def matches(node: model.Matches, compiler: Compiler) -> ConditionFn:
    left, right = compiler.selection(node.left), compiler.selection(node.right)
    return lambda pick, frame: make_up(left(pick, frame)) == make_up(right(pick, frame))


def make_up(picks: Picks) -> Counter[Symbol]:
    """How many there are of each entry. What is bought per model counts for one model only."""
    counted: Counter[Symbol] = Counter()
    for pick in picks:
        per_model = pick.option.per_model and pick.parent
        counted[pick.compiled.symbol] += (
            max(1, pick.number // (pick.parent.size or 1)) if per_model and pick.parent else pick.number
        )
    return counted


def visits(node: model.Each, compiler: Compiler) -> Callable[[Pick, Frame], Iterator[tuple[Pick, Frame]]]:
    picks, variable = compiler.selection(node.picks), node.variable

    def run(pick: Pick, frame: Frame) -> Iterator[tuple[Pick, Frame]]:
        found: Iterable[Pick] = picks(pick, frame)
        if isinstance(node, model.EachForce):
            found = (forces.own_force(each, frame) for each in found if forces.is_judged_by(each, node))
        for visited in found:
            inner = selections.entering(visited, frame)
            yield visited, inner.binding({**frame.bound, variable: visited}) if variable else inner

    return run


def each(node: model.Each, compiler: Compiler) -> ConditionFn:
    visit, test = visits(node, compiler), compiler.condition(node.test)
    # Every pick is evaluated, so that an error at one is never hidden by an earlier one that is false.
    return lambda pick, frame: all([test(*visited) for visited in visit(pick, frame)])  # noqa: C419
