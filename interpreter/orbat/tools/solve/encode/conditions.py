"""Translates conditions. One that depends on what is not spelt out may go either way."""

from collections.abc import Iterator
from typing import assert_never

from orbat.model import expressions as model
from orbat.model.operators import Connective, Sign
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, Amount, Lit, total
from orbat.tools.solve.encode.quantities import as_fraction
from orbat.tools.solve.encode.slots import Found, Frame, Slot


def truth(node: model.Truth, slot: Slot, frame: Frame) -> Lit:
    space = frame.space
    if node.value is None:
        # No roster that reaches it is called legal, but none is proved illegal by it either.
        return space.algebra.choice(space.loose)
    if isinstance(node.value, Symbol):
        return space.algebra.some(space.settings[node.value])
    return TRUE if node.value else FALSE


def _sides(node: model.Comparison, slot: Slot, frame: Frame) -> tuple[Amount, Amount, Lit]:
    """The smaller first, with any divisors multiplied out; and whether none of those is 0."""
    algebra = frame.space.algebra
    (left, left_by), (right, right_by) = (as_fraction(side, slot, frame) for side in (node.left, node.right))
    left, right = algebra.times(left, right_by), algebra.times(right, left_by)
    works = algebra.all(~algebra.at_most(each, ZERO) for each in (left_by, right_by) if each is not ONE)
    return (right, left, works) if node.sign in (Sign.AT_LEAST, Sign.MORE) else (left, right, works)


def comparison(node: model.Comparison, slot: Slot, frame: Frame) -> Lit:
    algebra = frame.space.algebra
    small, large, works = _sides(node, slot, frame)
    match node.sign:
        case Sign.AT_MOST | Sign.AT_LEAST:
            holds = algebra.at_most(small, large)
        case Sign.LESS | Sign.MORE:
            holds = ~algebra.at_most(large, small)
        case Sign.EQUAL:
            holds = algebra.equal(small, large)
        case Sign.UNEQUAL:
            holds = ~algebra.equal(small, large)
        case _:
            assert_never(node.sign)
    return algebra.both(works, holds)


def logic(node: model.Logic, slot: Slot, frame: Frame) -> Lit:
    space, algebra = frame.space, frame.space.algebra
    if node.operator is Connective.WHEN or node.operator is Connective.UNLESS:
        guard = space.test(node.operands[-1], slot, frame)
        excused = ~guard if node.operator is Connective.WHEN else guard
        return TRUE if excused == TRUE else algebra.any([excused, space.test(node.operands[0], slot, frame)])
    tests = [space.test(operand, slot, frame) for operand in node.operands]
    match node.operator:
        case Connective.AND:
            return algebra.all(tests)
        case Connective.OR:
            return algebra.any(tests)
        case Connective.NOT:
            return ~tests[0]
        case Connective.IF:
            return algebra.any([algebra.both(tests[0], tests[1]), algebra.both(~tests[0], tests[2])])
        case Connective.DEFINE:
            return tests[0]
        case _:
            assert_never(node.operator)


def exists(node: model.Exists, slot: Slot, frame: Frame) -> Lit:
    algebra = frame.space.algebra
    return algebra.any(map(algebra.some, frame.space.select(node.picks, slot, frame).values()))


def matches(node: model.Matches, slot: Slot, frame: Frame) -> Lit:
    algebra = frame.space.algebra
    sides = [frame.space.select(side, slot, frame) for side in (node.left, node.right)]
    left, right = (_make_up(side, frame) for side in sides)
    known = algebra.all([algebra.equal(left.get(each, ZERO), right.get(each, ZERO)) for each in left | right])
    unseen = algebra.any(each.there for side in sides for each in side if each.gap)
    return algebra.any([algebra.both(~unseen, known), algebra.choice(unseen)])


def _make_up(picks: Found, frame: Frame) -> dict[Symbol, Amount]:
    algebra = frame.space.algebra
    counted: dict[Symbol, list[Amount]] = {}
    for each, number in picks.items():
        if each.gap:
            continue
        own, above = each.number, each.parent
        if each.option.per_model and above and above.compiled.sized:
            own = (
                algebra.greatest([ONE, algebra.floor(own, above.size)])
                if each.bought is None
                else each.bought
            )
        elif each.split:
            own = number
        while above and number is not each.number and number is not ONE:
            own = (
                own.doubted([algebra.at_most(Amount(2), above.number)])
                if above.split and above.several
                else own
            )
            above = above.parent
        counted.setdefault(each.compiled.symbol, []).append(algebra.only_if(algebra.some(number), own))
    return {entry: total(amounts) for entry, amounts in counted.items()}


def _visits(node: model.Each, picks: Found, frame: Frame) -> Iterator[tuple[Lit, Slot, Frame]]:
    for visited, number in picks.items():
        if not visited.gap:
            inner = frame.entering(visited)
            inner = inner.binding({**frame.bound, node.variable: visited}) if node.variable else inner
            yield frame.space.algebra.some(number), visited, inner


def each(node: model.Each, slot: Slot, frame: Frame) -> Lit:
    space, algebra = frame.space, frame.space.algebra
    picks = space.select(node.picks, slot, frame)
    tests = [
        algebra.any([~there, space.test(node.test, at, inner)])
        for there, at, inner in _visits(node, picks, frame)
    ]
    return algebra.all([*tests, *(~algebra.some(number) for visited, number in picks.items() if visited.gap)])


def insist(node: model.Condition, slot: Slot, frame: Frame, given: list[Lit], seen: set[object]) -> None:
    """Makes it hold wherever all that is given does. That needs only half of what its truth would."""
    space, algebra = frame.space, frame.space.algebra
    if FALSE in given or (key := (node, slot, *given, *frame.bound.values())) in seen:
        return
    seen.add(key)
    match node:
        case model.Logic(operator=Connective.AND | Connective.DEFINE):
            for part in node.operands:
                insist(part, slot, frame, given, seen)
        case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(rule, guard)):
            test = space.test(guard, slot, frame)
            insist(rule, slot, frame, [*given, test if node.operator is Connective.WHEN else ~test], seen)
        case model.Each():
            for there, visited, inner in _visits(node, space.select(node.picks, slot, frame), frame):
                insist(node.test, visited, inner, [*given, there], seen)
        case model.Comparison() if node.sign is not Sign.UNEQUAL:
            small, large, works = _sides(node, slot, frame)
            algebra.clause([works, *(~each for each in given)])
            algebra.insist(small, large, given, strictly=node.sign in (Sign.LESS, Sign.MORE))
            if node.sign is Sign.EQUAL:
                algebra.insist(large, small, given)
        case _:
            algebra.clause([space.test(node, slot, frame), *(~each for each in given)])
