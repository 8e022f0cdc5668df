"""Tells whether a house rule is stricter than the clause that it replaces.

It counts as looser only where that is certain for every roster. In doubt, the variant's author is asked.
"""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction

from attrs import evolve

from orbat.compiler.resolve.statements.rules import UsualRule
from orbat.model import expressions as model
from orbat.model.clauses import Cost, Limit
from orbat.model.expressions import Condition, Quantity
from orbat.model.operators import Connective, Operator, Sign
from orbat.model.shapes import unwrapped

# A sum of multiples of terms that are never negative. The key None is the term 1.
_Sum = dict[Hashable, Fraction]
_USUAL: _Sum = {model.Usual: Fraction(1)}


def stricter_limit(new: Limit, old: Sequence[Limit]) -> Limit | None:
    """The new limit with only those of its bounds that may be stricter, if any is."""
    minimum, maximum = new.minimum, new.maximum
    if minimum and _is_looser_bound(minimum, [each.minimum for each in old], -1):
        minimum = None
    if maximum and _is_looser_bound(maximum, [each.maximum for each in old], 1):
        maximum = None
    return evolve(new, minimum=minimum, maximum=maximum) if minimum or maximum else None


def _is_looser_bound(new: Quantity, old: list[Quantity | None], direction: int) -> bool:
    """`direction` is 1 for a maximum, and -1 for a minimum."""
    bound = _times(_sum(new), direction)
    if model.has_usual(new):
        return _is_at_most(_times(_USUAL, direction), bound)
    return bool(old) and all(
        each and each.dimension == new.dimension and _is_at_most(_times(_sum(each), direction), bound)
        for each in old
    )


def may_be_dearer(new: Cost, old: Sequence[Cost]) -> bool:
    if model.has_usual(*new.price.values()):
        return not all(_is_at_most(_sum(amount), _USUAL) for amount in new.price.values())
    return not old or not all(
        each.for_all_models == new.for_all_models
        and _is_at_most(_sum(amount), _sum(each.price[currency]) if currency in each.price else {})
        for each in old
        for currency, amount in new.price.items()
    )


def is_proportional(cost: Cost) -> bool:
    """Whether it is a multiple of `usual`, and so means the same for one model as for all of them."""
    terms = {term for amount in cost.price.values() for term, factor in _sum(amount).items() if factor}
    return terms == _USUAL.keys()


def multiple_of_usual(amount: Quantity) -> Fraction | None:
    """The 2 of `usual × 2 + 5 points`. None if anything but numbers and `usual` is in the amount."""
    terms = _sum(amount)
    return terms.get(model.Usual) if terms.keys() <= {model.Usual, None} else None


def stricter_test(new: Condition, old: Sequence[Condition | None]) -> Condition | None:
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
    if any(type(old) is type(new) and _text(old) == _text(new) for old in demanded):
        return True
    match new:
        case UsualRule() | model.Truth(value=True):
            return True
        case model.Logic(operator=Connective.AND):
            return all(_follows(part, demanded) for part in new.operands)
        case model.Logic(operator=Connective.OR):
            return any(_follows(part, demanded) for part in new.operands)
        case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(test, guard)):
            alike = (old for old in demanded if isinstance(old, model.Logic) and old.operator is new.operator)
            guarded = (old.operands[0] for old in alike if _text(old.operands[1]) == _text(guard))
            return _follows(test, [*demanded, *(part for old in guarded for part in _conjuncts(old))])
        case model.Each():
            over = (
                old
                for old in demanded
                if isinstance(old, model.Each) and _text(old.picks) == _text(new.picks)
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


def _sum(node: Quantity) -> _Sum:
    """A `define` is one term unless it is a number, since following nested ones could take very long."""
    if isinstance(inner := unwrapped(node), model.Literal) and not isinstance(inner.value, str):
        return {None: Fraction(inner.value)}
    match node:
        case model.Usual():
            return _USUAL
        case model.AgreedLimit():
            return {(model.AgreedLimit, node.dimension): Fraction(1)}
        case model.Per(amount=model.Literal(value=int() as amount), step=model.Literal(value=step)):
            return {(model.Per, step, _text(node.base), node.rounded_up): Fraction(amount)}
        case model.Arithmetic(operator=Operator.ADD | Operator.AS):
            return _plus(list(map(_sum, node.operands)))
        case model.Arithmetic(operator=Operator.NEGATE):
            return _times(_sum(node.operands[0]), -1)
        case model.Arithmetic(operator=Operator.MULTIPLY | Operator.PERCENT | Operator.DIVIDE):
            if product := _product(node.operator, *map(_sum, node.operands)):
                return product
    return {(_text(node), node.dimension): Fraction(1)}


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


def _text(node: model.Expression) -> str:
    return " ".join(node.span.text.casefold().split())
