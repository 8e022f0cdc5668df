"""Tells whether a house rule is stricter than the clause that it replaces.

It counts as looser only where that is certain for every roster. In doubt, the variant's author is asked.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from attrs import evolve

from orbat.compiler.resolve.statements.rules import UsualRule
from orbat.model import expressions as model
from orbat.model.clauses import (
    Clause,
    Cost,
    HouseRule,
    Limit,
    Offer,
    Rule,
    RuleChange,
    SetLimit,
    uses_usual,
    with_blocks,
)
from orbat.model.expressions import Condition, Quantity
from orbat.model.operators import Connective, Operator, Sign

# A sum of multiples of terms that are never negative. The key None is the term 1.
_Sum = dict[Hashable, Fraction]
_USUAL: _Sum = {model.Usual: Fraction(1)}


def stricter_part(new: Clause, old: Sequence[Any]) -> Clause | None:
    """The clause without what only loosens each of the old ones. None if nothing is left of it."""
    match new:
        case Limit() | Cost() if uses_usual(new):
            return _stricter_than_usual(new, old)
        case RuleChange(replacement=Rule(advice=False) as rule):
            test = _stricter_test(rule.test, list(map(_test_of, old)) or [None])
            return evolve(new, replacement=evolve(rule, test=test)) if test else None
        case RuleChange():
            return None
    return _with_stricter_amounts(new, old)


def only_repeats(new: Clause, old: Sequence[Any]) -> bool:
    """Whether a limit, a price or a rule is neither stricter nor looser than any of the old ones."""
    match new:
        case Limit() | Cost() if old and not any(map(uses_usual, (new, *old))):
            is_looser = any(_with_stricter_amounts(each, [new]) for each in old)
            return not (is_looser or _with_stricter_amounts(new, old))
        case RuleChange(replacement=Rule(advice=False) as rule) if old:
            # A rule may also be repeated to give it other words.
            rules = [each.replacement if isinstance(each, RuleChange) else each for each in old]
            return all(
                each
                and (rule.say, rule.citation) in (("", ""), (each.say, each.citation))
                and not (_stricter_test(rule.test, [each.test]) or _stricter_test(each.test, [rule.test]))
                for each in rules
            )
    return False


def stricter_than_it_was(new: Clause, formerly: Sequence[Any], define: HouseRule) -> Clause | None:
    """The same for a line that a `replace define` or a `set` has changed. `usual` means what it did."""
    if isinstance(new, RuleChange):
        return stricter_part(new, formerly)
    if not isinstance(new, Offer):
        return _with_stricter_amounts(new, formerly)
    prices = (amount for choice in new.choices for amount in (choice.price or {}).values())
    changes_more = define.has_part_in(*prices) or any(each.redefined for each in with_blocks(new.block))
    return new if changes_more or any(_stricter_bounds(new, formerly)) else None


def _stricter_than_usual(new: Limit | Cost, old: Sequence[Any]) -> Clause | None:
    """An amount with `usual` in it is compared with `usual` alone."""
    if isinstance(new, Cost):
        return None if all(_is_at_most(_sum(each), _USUAL) for each in new.price.values()) else new

    def usual_or(ours: Quantity | None, theirs: Quantity | None) -> Quantity | None:
        return model.Usual(ours.span, ours.dimension) if ours and model.has_usual(ours) else theirs

    pairs = [(each.minimum, each.maximum) for each in old] or [(None, None)]
    limits = [Limit(new.span, usual_or(new.minimum, low), usual_or(new.maximum, high)) for low, high in pairs]
    return _with_stricter_amounts(new, limits)


def _with_stricter_amounts(new: Clause, old: Sequence[Any]) -> Clause | None:
    match new:
        case Limit():
            minimum, maximum = _stricter_bounds(new, old)
            return evolve(new, minimum=minimum, maximum=maximum) if minimum or maximum else None
        case SetLimit() if _is_looser_bound(new.value, [each.value for each in old], 1):
            return None
        case Cost() if old and all(_is_no_dearer(new, each) for each in old):
            return None
    return new


def _stricter_bounds(
    new: Limit | Offer, old: Sequence[Limit | Offer]
) -> tuple[Quantity | None, Quantity | None]:
    """Those of its minimum and its maximum that may be stricter."""
    minimum, maximum = new.minimum, new.maximum
    if minimum and _is_looser_bound(minimum, [each.minimum for each in old], -1):
        minimum = None
    if maximum and _is_looser_bound(maximum, [each.maximum for each in old], 1):
        maximum = None
    return minimum, maximum


def _is_looser_bound(new: Quantity, old: list[Quantity | None], direction: int) -> bool:
    """`direction` is 1 for a maximum, and -1 for a minimum."""
    bound = _times(_sum(new), direction)
    return bool(old) and all(
        each and each.dimension == new.dimension and _is_at_most(_times(_sum(each), direction), bound)
        for each in old
    )


def _is_no_dearer(new: Cost, old: Cost) -> bool:
    return old.for_all_models == new.for_all_models and all(
        _is_at_most(_sum(amount), _sum(old.price[currency]) if currency in old.price else {})
        for currency, amount in new.price.items()
    )


def _test_of(old: Rule | RuleChange) -> Condition | None:
    """None stands for a rule that was dropped."""
    rule = old.replacement if isinstance(old, RuleChange) else old
    return rule.test if rule else None


def is_proportional(cost: Cost) -> bool:
    """Whether it is a multiple of `usual`, and so means the same for one model as for all of them."""
    terms = {term for amount in cost.price.values() for term, factor in _sum(amount).items() if factor}
    return terms == _USUAL.keys()


def multiple_of_usual(amount: Quantity) -> Fraction | None:
    """The 2 of `usual × 2 + 5 points`. None if anything but numbers and `usual` is in the amount."""
    terms = _sum(amount)
    return terms.get(model.Usual) if terms.keys() <= {model.Usual, None} else None


def _stricter_test(new: Condition, old: Sequence[Condition | None]) -> Condition | None:
    """Those parts of a rule's new test that some old one does not already demand, if there are any."""
    demands = [list(_conjuncts(each)) if each else [] for each in old]
    parts = tuple(part for part in _conjuncts(new) if not all(_follows(part, each) for each in demands))
    if len(parts) > 1:
        return model.Logic(new.span, Connective.AND, parts)
    return parts[0] if parts else None


def _conjuncts(test: Condition) -> Iterator[Condition]:
    waiting, seen = [test], set()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            if isinstance(part, model.Logic) and part.operator in (Connective.AND, Connective.DEFINE):
                waiting += reversed(part.operands)
            else:
                yield part


def _follows(new: Condition, demanded: list[Condition]) -> bool:
    """Whether every roster that meets all of `demanded` meets `new`."""
    if any(type(old) is type(new) and say_the_same(old, new) for old in demanded):
        return True
    match new:
        case UsualRule() | model.Truth(value=True):
            return True
        case model.Logic(operator=Connective.AND | Connective.DEFINE):
            return all(_follows(part, demanded) for part in new.operands)
        case model.Logic(operator=Connective.OR):
            return any(_follows(part, demanded) for part in new.operands)
        case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(test, guard)):
            alike = (old for old in demanded if isinstance(old, model.Logic) and old.operator is new.operator)
            guarded = (old.operands[0] for old in alike if say_the_same(old.operands[1], guard))
            return _follows(test, [*demanded, *(part for old in guarded for part in _conjuncts(old))])
        case model.Each():
            over = (
                old for old in demanded if isinstance(old, model.Each) and say_the_same(old.picks, new.picks)
            )
            return _follows(new.test, [part for old in over for part in _conjuncts(old.test)])
        case model.Comparison() if new.sign is not Sign.UNEQUAL:
            known = [each for old in demanded if isinstance(old, model.Comparison) for each in _excesses(old)]
            return all(any(_is_at_most(excess, each) for each in known) for excess in _excesses(new))
    return False


def _excesses(test: model.Comparison) -> Iterator[_Sum]:
    """The sums that are at most 0 where the comparison holds. A strict one has a term for its margin."""
    over = _plus([_sum(test.left), _times(_sum(test.right), -1)])
    margin: _Sum = {Sign: Fraction(1)} if test.sign in (Sign.LESS, Sign.MORE) else {}
    if test.sign in (Sign.AT_MOST, Sign.LESS, Sign.EQUAL):
        yield over | margin
    if test.sign in (Sign.AT_LEAST, Sign.MORE, Sign.EQUAL):
        yield _times(over, -1) | margin


def _is_at_most(small: _Sum, large: _Sum) -> bool:
    return all(small.get(term, 0) <= large.get(term, 0) for term in small.keys() | large.keys())


def _sum(root: Quantity) -> _Sum:
    @cache  # A `define` may be shared by very many parts.
    def sum_of(node: Quantity) -> _Sum:
        return _terms(node, sum_of)

    return sum_of(root)


def _terms(node: Quantity, sum_of: Callable[[Quantity], _Sum]) -> _Sum:
    match node:
        case model.Literal(value=value) if not isinstance(value, str):
            return {None: Fraction(value)}
        case model.Usual():
            return _USUAL
        case model.AgreedLimit():
            return {(model.AgreedLimit, node.dimension): Fraction(1)}
        case model.Per() if (amount := sum_of(node.amount)).keys() == {None}:
            step = frozenset(sum_of(node.step).items())
            return {(model.Per, step, _meaning(node.base), node.rounded_up): amount[None]}
        case model.Arithmetic(operator=Operator.ADD | Operator.AS | Operator.DEFINE):
            return _plus(list(map(sum_of, node.operands)))
        case model.Arithmetic(operator=Operator.NEGATE):
            return _times(sum_of(node.operands[0]), -1)
        case model.Arithmetic(operator=Operator.MULTIPLY | Operator.PERCENT | Operator.DIVIDE):
            if product := _product(node.operator, *map(sum_of, node.operands)):
                return product
    return {(_meaning(node), node.dimension): Fraction(1)}


def _product(operator: Operator, left: _Sum, right: _Sum) -> _Sum | None:
    """None unless one side is a number."""
    if operator is Operator.DIVIDE:
        return _times(left, 1 / right[None]) if right.keys() == {None} and right[None] else None
    for number, other in ((left, right), (right, left)):
        if number.keys() == {None}:
            return _times(other, number[None] / (100 if operator is Operator.PERCENT else 1))
    return None


def _plus(sums: list[_Sum]) -> _Sum:
    return {term: Fraction(sum(each.get(term, 0) for each in sums)) for one in sums for term in one}


def _times(terms: _Sum, factor: Fraction | int) -> _Sum:
    return {term: amount * factor for term, amount in terms.items()}


def say_the_same(first: model.Expression, second: model.Expression) -> bool:
    return _meaning(first) == _meaning(second)


def _meaning(root: model.Expression) -> int:
    """A digest of its words and those of its parts. A `replace define` or a `set` changes the parts."""

    @cache
    def digest(node: model.Expression) -> int:
        words = " ".join(node.span.text.casefold().split())
        value = repr(node.value) if isinstance(node, model.Literal | model.Truth) else ""
        return hash((words, value, *map(digest, model.parts(node))))

    return digest(root)
