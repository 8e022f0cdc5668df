"""Conditions that will be written as Orbat text. They are simplified as they are built.

A condition whose answer is already known is a plain `True` or `False`.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple, assert_never

from attrs import frozen

from orbat.model.operators import Sign

_Connective = Literal["and", "or"]
# Stands for a list of names in a longer text. No name has this character.
NAMES = "\0"


# The single tests are tuples, which are the quickest to make and to compare. An import makes millions.
class CompareExpr(NamedTuple):
    left: str
    sign: Sign
    right: str


class MemberExpr(NamedTuple):
    """`subject is names` or `subject has names`. With `within`, it is written `names has subject`.

    With `counts`, the subject is a count that has `NAMES` in it, and the test is that this is more than 0.
    """

    subject: str
    verb: Literal["is", "has", "within", "counts"]
    names: tuple[str, ...]
    is_positive: bool = True


@frozen(cache_hash=True)
class LogicExpr:
    connective: _Connective
    operands: tuple["BoolExpr", ...]


BoolExpr = bool | CompareExpr | MemberExpr | LogicExpr


@lru_cache(1 << 14)
def negated(test: BoolExpr) -> BoolExpr:
    match test:
        case bool():
            return not test
        case CompareExpr():
            return CompareExpr(test.left, test.sign.negated, test.right)
        case MemberExpr():
            return MemberExpr(test.subject, test.verb, test.names, not test.is_positive)
        case LogicExpr():
            return LogicExpr("or" if test.connective == "and" else "and", tuple(map(negated, test.operands)))
    assert_never(test)


def all_of(*tests: BoolExpr) -> BoolExpr:
    return _join("and", [each for each in tests if each is not True])


def any_of(*tests: BoolExpr) -> BoolExpr:
    return _join("or", [each for each in tests if each is not False])


def operands_of(test: BoolExpr, connective: _Connective = "and") -> tuple[BoolExpr, ...]:
    return test.operands if isinstance(test, LogicExpr) and test.connective == connective else (test,)


def _join(connective: _Connective, tests: list[BoolExpr]) -> BoolExpr:
    if len(tests) < 2:
        return tests[0] if tests else connective == "and"
    # One true operand decides an `or`, and one false operand an `and`.
    decisive, kept = connective == "or", dict[object, BoolExpr]()
    for operand in (operand for test in tests for operand in operands_of(test, connective)):
        if operand is decisive:
            return decisive
        if isinstance(operand, MemberExpr) and operand.is_positive is decisive:
            # `force is A or force is B` becomes `force is (A, B)`.
            same = kept.get((operand.subject, operand.verb))
            if isinstance(same, MemberExpr):
                names = tuple(dict.fromkeys((*same.names, *operand.names)))
                same = MemberExpr(operand.subject, operand.verb, names, decisive)
            kept[operand.subject, operand.verb] = same or operand
        elif not isinstance(operand, bool):
            kept[operand] = operand
    if len(kept) > 1:
        return LogicExpr(connective, tuple(kept.values()))
    return next(iter(kept.values()), not decisive)


def format_union(selections: Iterable[str]) -> str:
    """`A`, or `(A, B)`."""
    distinct = list(dict.fromkeys(selections))
    return distinct[0] if len(distinct) == 1 else f"({', '.join(distinct)})"


@lru_cache(1 << 14)
def format_test(test: BoolExpr) -> str:
    match test:
        case bool():
            return "yes" if test else "no"
        case CompareExpr():
            return f"{test.left} {test.sign.value} {test.right}"
        case MemberExpr():
            names = format_union(test.names)
            if test.verb == "counts":
                return f"{test.subject.replace(NAMES, names)} {'>' if test.is_positive else '≤'} 0"
            if test.verb == "is":
                return f"{test.subject} {'is' if test.is_positive else 'is not'} {names}"
            holder, held = (test.subject, names) if test.verb == "has" else (names, test.subject)
            return f"{holder} {'has' if test.is_positive else 'has no'} {held}"
        case LogicExpr():
            return f" {test.connective} ".join(
                f"({format_test(each)})" if isinstance(each, LogicExpr) else format_test(each)
                for each in test.operands
            )
    assert_never(test)


def format_when(test: BoolExpr) -> str:
    """The ` when …` or ` unless …` that ends a clause. It is empty if the clause always applies."""
    if test is True:
        return ""
    if all(
        isinstance(each, MemberExpr) and not each.is_positive and each.verb != "counts"
        for each in operands_of(test)
    ):
        return f" unless {format_test(negated(test))}"
    return f" when {format_test(test)}"
