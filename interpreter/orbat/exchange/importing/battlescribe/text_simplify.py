"""Shortens conditions and amounts, by what is already known at the place where each part is evaluated.

Orbat evaluates from left to right and stops once it has the answer. Only what comes earlier is taken as
known, so no part is evaluated that was not before, and a test that guards a division still does.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import assert_never

from attrs import field, frozen

from orbat.base.numbers import Exact

from .text_amounts import (
    BinaryExpr,
    IfExpr,
    NumberExpr,
    PerExpr,
    ShareExpr,
    SumExpr,
    format_amount,
    if_else,
    total,
)
from .text_conditions import (
    BoolExpr,
    CompareExpr,
    LogicExpr,
    MemberExpr,
    all_of,
    any_of,
    negated,
    operands_of,
)

# The most tests for which a sum or a condition is tried case by case.
_MAX_TESTS_BY_CASES = 8
_PLAIN_AMOUNT = re.compile(r'(-?[0-9.]+)(?: (point|model)s?| ("[^"]*"|[A-Z]\w*))?')
_ONE_PICK = ("this", "parent", "force")

# The tests that are known to hold, by what they are about.
_Facts = dict[object, tuple[BoolExpr, ...]]


@frozen
class ForceNames:
    """What the import knows of a game's forces. All names are as they are written."""

    # For each name of a force, those of the forces that can be inside it.
    inside: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # Every file can name every force, so a force that is none of some is one of the others.
    is_closed: bool = False
    # The kinds that say which rulebook a force is from. No force has two.
    of_rulebooks: set[str] = field(factory=set)


class Simplifier:
    """`given` is a condition that is known to hold. Unless it `is_on`, it changes nothing."""

    def __init__(self, forces: ForceNames, *, is_on: bool) -> None:
        self.forces, self.is_on = forces, is_on
        self._cached_test = cache(lambda test: self._without_needless_parts(test, {}))
        self._cached_amount = cache(lambda amount, given: self._amount(amount, self._with({}, given)))

    def test(self, test: BoolExpr) -> BoolExpr:
        return self._cached_test(test) if self.is_on and not isinstance(test, bool | CompareExpr) else test

    def amount(self, amount: NumberExpr, given: BoolExpr = True) -> NumberExpr:
        can_change = self.is_on and isinstance(amount, IfExpr | SumExpr | BinaryExpr)
        return self._cached_amount(amount, given) if can_change else amount

    def _with(self, facts: _Facts, test: BoolExpr) -> _Facts:
        self._learn(facts := dict(facts), test)
        return facts

    def _learn(self, facts: _Facts, test: BoolExpr) -> None:
        for fact in operands_of(test):
            facts[_topic(fact)] = (*facts.get(_topic(fact), ()), fact)
            if isinstance(fact, LogicExpr):
                facts[negated(fact)] = (False,)
            elif isinstance(fact, MemberExpr) and (fact.subject, fact.verb) == ("this", "within"):
                inside = self.forces.inside
                if fact.is_positive and self.forces.is_closed and inside.keys() >= set(fact.names):
                    names = (*fact.names, *(inner for name in fact.names for inner in inside[name]))
                    self._learn(facts, MemberExpr("force", "is", names))

    def _test(self, test: BoolExpr, facts: _Facts) -> BoolExpr:
        known = facts.get(_topic(test), ())
        match test:
            case bool():
                return test
            case CompareExpr():
                return _comparison(test, [each for each in known if isinstance(each, CompareExpr)])
            case MemberExpr():
                return self._membership(test, [each for each in known if isinstance(each, MemberExpr)])
            case LogicExpr():
                return known[0] is not False if known else self._logic(test, dict(facts))
        assert_never(test)

    def _without_needless_parts(self, test: BoolExpr, facts: _Facts) -> BoolExpr:
        """Also leaves out a part if the rest is the same either way, as A in `(A and B) or (B and not A)`."""
        test = self._test(test, facts)
        parts = list(_tests_in(test))
        topics = list(map(_topic, parts))
        for part in parts if len(parts) <= _MAX_TESTS_BY_CASES else ():
            if topics.count(_topic(part)) > 1:
                either, other = (self._test(test, self._with(facts, each)) for each in (part, negated(part)))
                if either == other:
                    test = either
        return test

    def _logic(self, test: LogicExpr, facts: _Facts) -> BoolExpr:
        is_and, kept = test.connective == "and", list[BoolExpr]()
        for operand in test.operands:
            kept.append(simple := self._test(operand, facts))
            if simple is (not is_and):
                break
            self._learn(facts, simple if is_and else negated(simple))
        # `(A and B) or (A and C)` becomes `A and (B or C)`, and likewise with `and` and `or` exchanged.
        outer, inner = (all_of, any_of) if is_and else (any_of, all_of)
        operands = operands_of(outer(*kept), test.connective)
        split = (operands_of(each, "or" if is_and else "and") for each in operands)
        factored: list[BoolExpr] = []
        for first, alike in groupby(split, key=lambda parts: parts[0]):
            factored.append(inner(first, outer(*(inner(*parts[1:]) for parts in alike))))
        return outer(*factored)

    def _membership(self, test: MemberExpr, known: list[MemberExpr]) -> BoolExpr:
        excluded = {name for fact in known if not fact.is_positive for name in fact.names}
        # At least one name of each of these sets applies.
        required = [set(fact.names) - excluded for fact in known if fact.is_positive]
        names, forces = [name for name in test.names if name not in excluded], self.forces
        others: list[str] | None = None
        for family in (forces.inside.keys(), forces.of_rulebooks):
            if test.verb == "is" and test.subject in _ONE_PICK and family >= set(names):
                is_closed = family is not forces.of_rulebooks and forces.is_closed and test.subject == "force"
                bounds = [each for each in required if family >= each]
                if bounds := bounds + [set(family) - excluded] * is_closed:
                    required.append(possible := set.intersection(*bounds))
                    names = [name for name in names if name in possible]
                    others = sorted(possible.difference(names)) if is_closed else None
        if not names or any(each.issubset(names) for each in required):
            return bool(names) == test.is_positive
        if others and len(others) < len(names):
            return MemberExpr(test.subject, test.verb, tuple(others), not test.is_positive)
        # In one order, equal lists are equal text, which can be written once.
        return MemberExpr(test.subject, test.verb, tuple(sorted(names, key=_unquoted)), test.is_positive)

    def _amount(self, amount: NumberExpr, facts: _Facts) -> NumberExpr:
        if isinstance(amount, Exact):
            return amount
        match amount:
            case PerExpr() | ShareExpr():
                return amount
            case IfExpr():
                return self._cases(self._test(amount.test, facts), amount.then, amount.otherwise, facts)
            case SumExpr():
                return self._sum(total(*(self._amount(each, facts) for each in amount.terms)), facts)
            case BinaryExpr():
                left, right = self._amount(amount.left, facts), self._amount(amount.right, facts)
                return BinaryExpr(amount.operator, left, right)
        assert_never(amount)

    def _cases(self, test: BoolExpr, then: NumberExpr, otherwise: NumberExpr, facts: _Facts) -> NumberExpr:
        if isinstance(test, bool):
            return self._amount(then if test else otherwise, facts)
        then = self._amount(then, self._with(facts, test))
        otherwise = self._amount(otherwise, self._with(facts, negated(test)))
        if isinstance(then, IfExpr) and then.otherwise == otherwise:
            return IfExpr(all_of(test, then.test), then.then, otherwise)
        return if_else(test, then, otherwise)

    def _sum(self, amount: NumberExpr, facts: _Facts) -> NumberExpr:
        """Terms that ask about the same thing may be shorter as one `if`, with a sum in each case."""
        terms = amount.terms if isinstance(amount, SumExpr) else ()
        by_term = [list(_tests_in(each)) for each in terms]
        tests = list(dict.fromkeys(test for found in by_term for test in found))
        topics = [topic for found in by_term for topic in set(map(_topic, found))]
        if len(topics) == len(set(topics)) or len(tests) > _MAX_TESTS_BY_CASES:
            return amount
        varying = total(*(each for each in terms if isinstance(each, IfExpr | Exact)))
        others = (each for each in terms if not isinstance(each, IfExpr | Exact))
        by_cases = total(self._cases(tests[0], varying, varying, facts), *others)
        return min(amount, by_cases, key=lambda each: len(format_amount(each)))


def _tests_in(value: NumberExpr | BoolExpr) -> Iterator[BoolExpr]:
    """The single tests that choose between the cases of an amount, in the order of evaluation."""
    if isinstance(value, CompareExpr | MemberExpr):
        yield value
    elif isinstance(value, LogicExpr):
        yield from (test for operand in value.operands for test in _tests_in(operand))
    elif isinstance(value, IfExpr):
        yield from (test for part in (value.test, value.then, value.otherwise) for test in _tests_in(part))


def _unquoted(name: str) -> str:
    return name.lstrip('"')


def _topic(test: BoolExpr) -> object:
    """Equal for two tests if the answer to one can say something of the other."""
    if isinstance(test, MemberExpr):
        return test.subject, test.verb
    return (test.left, _threshold(test.right)[1], "") if isinstance(test, CompareExpr) else test


@lru_cache(4096)
def _threshold(text: str) -> tuple[float, str]:
    """A number and what it is in. Any longer amount is taken as 0 on a scale of its own."""
    plain = _PLAIN_AMOUNT.fullmatch(text)
    return (float(plain[1]), plain[2] or plain[3] or "") if plain else (0, text)


def _comparison(test: CompareExpr, known: list[CompareExpr]) -> BoolExpr:
    """Tries a value at, between and beyond the thresholds, since no answer changes anywhere else."""
    if not known:
        return test

    def holds(each: CompareExpr, value: float) -> bool:
        return each.sign.holds(value, _threshold(each.right)[0])

    marks = sorted({_threshold(each.right)[0] for each in (test, *known)})
    values = [marks[0] - 1, *marks, *((low + high) / 2 for low, high in pairwise(marks)), marks[-1] + 1]
    answers = {holds(test, value) for value in values if all(holds(fact, value) for fact in known)}
    return answers.pop() if len(answers) == 1 else test
