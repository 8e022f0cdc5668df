"""Encodes an expression of any sort, and the conditions. One that depends on a gap may go either way."""

from collections.abc import Iterator
from typing import assert_never

from orbat.engine.quantities import literal_value
from orbat.model import expressions as model
from orbat.model.operators import Connective, Sign
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode import forces, measures, quantities, selections, stats, unlocks
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear, total
from orbat.tools.solve.encode.quantities import as_fraction
from orbat.tools.solve.encode.slots import SelectedSlots, Slot, SlotFrame

# For a slot that an `each` goes through: whether it is selected, the slot, and the frame for it.
_Visit = tuple[CpLiteral, Slot, SlotFrame]


def encode(expression: model.Expression, slot: Slot, frame: SlotFrame) -> SelectedSlots | Linear | CpLiteral:
    node = model.concrete(expression)
    match node:
        case model.Named():
            return selections.named(node, frame)
        case model.Place():
            found = selections.locate(node, slot, frame)
            return {found: ONE} if found else {}
        case model.Either():
            return selections.either(node, slot, frame)
        case model.Narrowed() | model.Where():
            return selections.narrowed(node, slot, frame)
        case model.Related():
            return selections.related(node, slot, frame)
        case model.Measure():
            return measures.measure(node, slot, frame)
        case model.Literal():
            value = literal_value(node)
            return frame.encoder.value(node.value if value is None else value)
        case model.AgreedLimit():
            return quantities.agreed_limit(node, frame)
        case model.Usual():
            return frame.usual or UNKNOWN
        case model.SettingValue():
            return frame.encoder.settings[node.setting]
        case model.Stat():
            return stats.stat(node, slot, frame)
        case model.Arithmetic():
            return quantities.arithmetic(node, slot, frame)
        case model.Per():
            return quantities.per(node, slot, frame)
        case model.Gathered():
            return quantities.gathered(node, slot, frame)
        case model.If():
            return quantities.conditional(node, slot, frame)
        case model.Truth():
            return _truth(node, frame)
        case model.Comparison():
            return _comparison(node, slot, frame)
        case model.Logic():
            return _logic(node, slot, frame)
        case model.Exists():
            return selections.is_any(frame.select(node.picks, slot), frame)
        case model.HasStat():
            return stats.has_stat(node, slot, frame)
        case model.Matches():
            return _matches(node, slot, frame)
        case model.Each():
            return _each(node, slot, frame)
        case model.Unlocked():
            return unlocks.unlocked(node, slot, frame)
        case _:
            assert_never(node)


def _truth(node: model.Truth, frame: SlotFrame) -> CpLiteral:
    if node.value is None:
        # No roster that reaches `undecided` is called legal, but none is proved illegal by it either.
        return frame.builder.new_bool(frame.builder.relaxed)
    if isinstance(node.value, Symbol):
        return frame.builder.nonzero(frame.encoder.settings[node.value])
    return TRUE if node.value else FALSE


def _sides(node: model.Comparison, slot: Slot, frame: SlotFrame) -> tuple[Linear, Linear, CpLiteral]:
    """The smaller side, the larger side, and whether no divisor is 0. Divisors are multiplied out."""
    builder = frame.builder
    (left, left_by), (right, right_by) = (as_fraction(side, slot, frame) for side in (node.left, node.right))
    left, right = builder.times(left, right_by), builder.times(right, left_by)
    defined = builder.all(~builder.at_most(each, ZERO) for each in (left_by, right_by) if each is not ONE)
    return (right, left, defined) if node.sign in (Sign.AT_LEAST, Sign.MORE) else (left, right, defined)


def _comparison(node: model.Comparison, slot: Slot, frame: SlotFrame) -> CpLiteral:
    builder = frame.builder
    small, large, defined = _sides(node, slot, frame)
    match node.sign:
        case Sign.AT_MOST | Sign.AT_LEAST:
            return builder.both(defined, builder.at_most(small, large))
        case Sign.LESS | Sign.MORE:
            return builder.both(defined, ~builder.at_most(large, small))
        case Sign.EQUAL:
            return builder.both(defined, builder.equal(small, large))
        case Sign.UNEQUAL:
            return builder.both(defined, ~builder.equal(small, large))
        case _:
            assert_never(node.sign)


def _logic(node: model.Logic, slot: Slot, frame: SlotFrame) -> CpLiteral:
    builder = frame.builder
    if node.operator is Connective.WHEN or node.operator is Connective.UNLESS:
        guard = frame.test(node.operands[-1], slot)
        excused = ~guard if node.operator is Connective.WHEN else guard
        return TRUE if excused == TRUE else builder.any([excused, frame.test(node.operands[0], slot)])
    tests = [frame.test(operand, slot) for operand in node.operands]
    match node.operator:
        case Connective.AND:
            return builder.all(tests)
        case Connective.OR:
            return builder.any(tests)
        case Connective.NOT:
            return ~tests[0]
        case Connective.IF:
            return builder.any([builder.both(tests[0], tests[1]), builder.both(~tests[0], tests[2])])
        case Connective.DEFINE:
            return tests[0]
        case _:
            assert_never(node.operator)


def _matches(node: model.Matches, slot: Slot, frame: SlotFrame) -> CpLiteral:
    builder = frame.builder
    sides = [frame.select(side, slot) for side in (node.left, node.right)]
    left, right = map(_count_by_entry, sides)
    same = builder.all([builder.equal(left.get(each, ZERO), right.get(each, ZERO)) for each in left | right])
    uses_gap = builder.any(each.present for side in sides for each in side if each.gap)
    return builder.any([builder.both(~uses_gap, same), builder.new_bool(uses_gap)])


def _count_by_entry(picks: SelectedSlots) -> dict[Symbol, Linear]:
    """The numbers that `matches` compares. What each model of a unit has is counted per model."""
    counts: dict[Symbol, list[Linear]] = {}
    for slot, number in picks.items():
        if slot.gap:
            continue
        builder, own, holder = slot.builder, slot.number, slot.parent
        if slot.option.per_model and holder and holder.compiled.sized:
            own = slot.bought or builder.maximum([ONE, builder.floor(own, holder.size)])
        elif slot.separate_picks:
            own = number
        for above in () if number is slot.number or number is ONE else slot.multiples_above:
            if above.separate_picks:
                own = own.inexact([builder.at_most(Linear(2), above.number)])
        counts.setdefault(slot.compiled.symbol, []).append(builder.only_if(builder.nonzero(number), own))
    return {entry: total(amounts) for entry, amounts in counts.items()}


def _visits(node: model.Each, picks: SelectedSlots, frame: SlotFrame) -> Iterator[_Visit]:
    if isinstance(node, model.EachForce):
        picks = {
            forces.own_force(each, frame): number
            for each, number in picks.items()
            if not each.gap and (not each.parent or each.compiled.is_judged_by(node, each.parent.compiled))
        }
    for visited, number in picks.items():
        if not visited.gap:
            inner = frame.entering(visited)
            inner = inner.binding({**frame.bound, node.variable: visited}) if node.variable else inner
            yield frame.builder.nonzero(number), visited, inner


def _each(node: model.Each, slot: Slot, frame: SlotFrame) -> CpLiteral:
    builder, picks = frame.builder, frame.select(node.picks, slot)
    visits = _visits(node, picks, frame)
    tests = [builder.any([~selected, inner.test(node.test, visited)]) for selected, visited, inner in visits]
    gaps_pass = [~builder.nonzero(number) for visited, number in picks.items() if visited.gap]
    return builder.all(tests + gaps_pass)


def require(
    node: model.Condition, slot: Slot, frame: SlotFrame, given: list[CpLiteral], seen: set[object]
) -> None:
    """Makes the condition hold wherever all of `given` do. That takes fewer constraints than its literal."""
    builder = frame.builder
    if FALSE in given or (key := (node, slot, *given, *frame.bound.values())) in seen:
        return
    seen.add(key)
    if isinstance(node, model.Logic) and node.operator is Connective.DEFINE:
        # Its body can be reached under exponentially many guards, so only the first is followed inside.
        if (body := (node.operands[0], slot, *frame.bound.values(), "entered")) in seen:
            builder.require(frame.test(node, slot), given)
            return
        seen.add(body)
    match node:
        case model.Logic(operator=Connective.AND | Connective.DEFINE):
            for part in node.operands:
                require(part, slot, frame, given, seen)
        case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(rule, guard)):
            test = frame.test(guard, slot)
            require(rule, slot, frame, [*given, test if node.operator is Connective.WHEN else ~test], seen)
        case model.Each():
            for selected, visited, inner in _visits(node, frame.select(node.picks, slot), frame):
                require(node.test, visited, inner, [*given, selected], seen)
        case model.Comparison() if node.sign is not Sign.UNEQUAL:
            small, large, defined = _sides(node, slot, frame)
            builder.require(defined, given)
            builder.require_at_most(small, large, given, strictly=node.sign in (Sign.LESS, Sign.MORE))
            if node.sign is Sign.EQUAL:
                builder.require_at_most(large, small, given)
        case _:
            builder.require(frame.test(node, slot), given)
