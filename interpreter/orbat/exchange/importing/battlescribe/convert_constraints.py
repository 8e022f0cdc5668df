"""Converts a constraint into the bounds of an offer where it can, and otherwise into a rule."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from orbat.base.numbers import Exact, format_number
from orbat.formats.text import tidy
from orbat.model.operators import Sign
from orbat.model.symbols import POINTS

from ..quoting import quoted
from . import convert_queries as queries
from . import text_amounts
from .conversion_log import UnconvertibleError
from .convert_conditions import value_of
from .convert_modifiers import Modified, ModifierEffect, effects_on, modified_amount
from .convert_queries import QueryTarget
from .convert_scopes import QueryContext
from .read_nodes import DataNode, Nodes, children_of
from .text_amounts import BinaryExpr, NumberExpr, PerExpr, compare, format_amount, format_factor, format_term
from .text_conditions import BoolExpr, all_of, any_of, format_test, format_when
from .text_statements import ANY_NUMBER, MAY_TAKE, MUST_TAKE, OfferText, format_say

_BOUND_WITHOUT_BRACKETS = re.compile(rf"[0-9.]+( {POINTS}?| per [0-9]+ {POINTS})?")


@frozen
class ConstraintBound:
    """A constraint after its modifiers, which binds when `test` holds. With no currency, it counts picks."""

    constraint: DataNode
    amount: NumberExpr
    test: BoolExpr
    currency: str

    @property
    def is_minimum(self) -> bool:
        return self.constraint.is_minimum

    @property
    def is_maximum_count(self) -> bool:
        return not (self.is_minimum or self.currency)

    @property
    def sign(self) -> Sign:
        return Sign.AT_LEAST if self.is_minimum else Sign.AT_MOST


def bound_of(
    constraint: DataNode, modified: Modified, from_others: Iterable[ModifierEffect] = ()
) -> ConstraintBound | None:
    """None if the constraint never binds, as a minimum of 0 and a maximum of -1 do not."""
    at, is_minimum = modified[0][1], constraint.is_minimum
    if constraint.get("type") not in ("min", "max"):
        raise UnconvertibleError(constraint, f"a constraint of the type {constraint.get('type')}")
    if constraint.get("scope") == "ancestor":
        raise UnconvertibleError(constraint, "a constraint with the scope ancestor")
    if constraint.children:
        raise UnconvertibleError(constraint, f"the element {constraint.children[0].tag} in a constraint")
    amount = modified_amount(value_of(constraint), (*effects_on(modified, constraint.id), *from_others))
    if constraint.get("field") == "associations" and not is_minimum:
        # A roster is checked as if it made no association that it can do without.
        at.plan.log.converted(constraint)
        return None
    if (currency := queries.currency_of(constraint, at)) == "":
        return None
    at.plan.log.converted(constraint)
    simplifier = at.plan.simplifier
    # -1 means no limit, unless New Recruit's flag `negative` is set.
    can_be_unlimited = not constraint.flag("negative")

    def never_binds(value: Exact) -> bool:
        return (value == -1 and can_be_unlimited) or (is_minimum and value <= 0 and not currency)

    test, amount = text_amounts.exclude_values(simplifier.amount(amount), never_binds)
    test = simplifier.test(test)
    amount = simplifier.amount(amount, test)
    if not is_minimum and can_be_unlimited and text_amounts.lower_bound(amount) < 0:
        test = all_of(test, compare(amount, Sign.UNEQUAL, -1))
    if test is False or (is_minimum and amount == 0):
        return None
    return ConstraintBound(constraint, amount, test, currency or "")


def bounds_as_offers(
    choices: list[str], bounds: list[ConstraintBound], shown: BoolExpr, is_offered: bool, *, is_group: bool
) -> list[OfferText]:
    """The offers for one entry, or for all of a group's entries and kinds together.

    A minimum binds only while they are `shown`. Unless something else offers them already, one of the offers
    has no condition.
    """
    bounds = [evolve(each, test=all_of(each.test, shown)) if each.is_minimum else each for each in bounds]
    # A link often repeats the constraints of its target.
    distinct = {(each.is_minimum, each.amount, each.test, each.currency): each for each in bounds}
    bounds, offers = [each for each in distinct.values() if each.test is not False], list[OfferText]()
    while bounds:
        first = bounds.pop(0)
        alike = (each for each in bounds if (each.test, each.currency) == (first.test, first.currency))
        if opposite := next((each for each in alike if each.is_minimum != first.is_minimum), None):
            bounds.remove(opposite)
        amounts = first.amount, opposite.amount if opposite else None
        minimum, maximum = amounts if first.is_minimum else amounts[::-1]
        opening = _opening(minimum, maximum, first.currency, is_group)
        offers.append(OfferText(opening, tuple(choices), first.test))
    if not is_offered and not any(each.test is True for each in offers):
        offers.insert(0, OfferText(ANY_NUMBER, tuple(choices)))
    return offers


def _opening(minimum: NumberExpr | None, maximum: NumberExpr | None, currency: str, is_group: bool) -> str:
    verb = MAY_TAKE if minimum is None else MUST_TAKE
    if maximum == 1 and minimum in (None, 1) and not currency:
        return f"{verb} one of" if is_group else verb
    low, high = (None if each is None else _format_bound(each, currency) for each in (minimum, maximum))
    if low is None or high is None:
        return f"{verb} up to {high} of" if low is None else f"{verb} at least {low} of"
    return f"{verb} {low} of" if low == high else f"{verb} {low} to {high} of"


def _format_bound(amount: NumberExpr, currency: str) -> str:
    text = format_amount(amount, currency)
    return text if _BOUND_WITHOUT_BRACKETS.fullmatch(text) else f"({text})"


def bound_as_rule(
    bound: ConstraintBound,
    owner: QueryTarget,
    title: str,
    at: QueryContext,
    guard: BoolExpr,
    each: str = "",
    copies: str = "",
) -> Iterator[str]:
    """`owner` is what the constraint is on. `each` is an `each pick in …: ` that leads to the context.

    `copies` is a name that means the same as `copies of this` there.
    """
    node, nesting, simplifier = bound.constraint, at.nesting, at.plan.simplifier
    if (scope := at.scope(node)) is None:
        return
    guard = simplifier.test(all_of(guard, bound.test, not bound.is_minimum or scope.exists))
    if guard is False:
        return
    bound = evolve(bound, amount=simplifier.amount(bound.amount, guard))
    target, owners = owner, owner.matching(at)
    counts_own_contents = node.get("scope") == "self" and not at.is_group and not owner.id
    if node.get("childId", "any") != "any" or counts_own_contents:
        target, guard = queries.target_of(node), all_of(guard, scope.exists)
    elif scope.entries & owners & nesting.forces and node.get("scope") != "parent":
        target = QueryTarget("any")

    # A constraint on a nested entry is meant to count that entry, whatever its flag for nested picks says.
    direct = nesting.children(scope.entries) if scope.entries else nesting.roots
    is_nested = owners & nesting.selections & ~direct and not target.id and node.get("scope") != "parent"
    counted = ""
    if node.is_of_limit and not node.is_percent:
        counted = f"{bound.currency} limit"
    elif measured := queries.measure(node, target, scope, at, deep=True if is_nested else None):
        # Picks that are compared with an amount of a currency mean their cost, so it need not be named.
        counted = measured.text if target.id == "any" else measured.picks
    elif not bound.is_minimum:
        return

    amount = bound.amount
    if bound.currency == POINTS and simplifier.is_on and not node.is_percent:
        # A whole number is within a share exactly if it is within that share rounded down.
        amount = text_amounts.as_shares(amount, must_round=bound.is_minimum or not at.plan.has_whole_points)
    allowed, suffix = format_term(amount, bound.currency), " cost" if bound.currency else ""
    if node.is_percent:
        base, suffix = queries.percent_base(node, scope, at), " share"
        allowed = f"{format_factor(bound.amount)}%" + ("" if base == f"{POINTS} limit" else f" of {base}")
    word = "minimum" if bound.is_minimum else "maximum"
    name = quoted(f"{title} {word}{suffix}")
    # A rule that is about the pick itself does not name its entry, so that entries can share it.
    if counted == f"{bound.currency} of this" and not (at.is_holder or each or node.is_percent):
        currency = at.plan.currencies[node.get("field", "")]
        name = quoted(f"{word.capitalize()} {'cost' if currency == POINTS else currency}")
    elif counted == f"{copies} in army" and not (bound.currency or node.is_percent):
        name = quoted(f"{word.capitalize()} in army")
        counted = "copies of this" if simplifier.is_on else counted
    say = _format_message(bound, title, at)
    if counted or node.is_percent or not isinstance(bound.amount, Exact):
        counted = counted or format_amount(0, bound.currency)
        yield f"rule {name}: {each}{counted} {bound.sign.value} {allowed}{format_when(guard)}{say}"
    elif bound.amount > 0:
        why = f"The data asks for at least {allowed} of {title} where there can be none."
        yield f"rule {name}: {each}no{format_when(guard)}{say or format_say(why)}"


def _format_message(bound: ConstraintBound, title: str, at: QueryContext) -> str:
    """The constraint's own message as a `say`. What varies from roster to roster is in the finding itself."""
    node, by_id = bound.constraint, at.plan.game.by_id
    if not (message := tidy(node.get("message", "").replace("**", ""))):
        return ""
    value = format_number(bound.amount) if isinstance(bound.amount, Exact) else "…"
    words = {"value": value, "total": "…" if node.is_percent else value, "of": title, "this": title}
    words |= {"scope": node.get("scope", ""), "field": node.get("field", ""), "%": "%" * node.is_percent}

    def fill_in(placeholder: re.Match[str]) -> str:
        word = words.get(placeholder[1], placeholder[1] if placeholder[1] in by_id else "…")
        return by_id[word].name if word in by_id else word

    return format_say(re.sub(r"\{([^{}]*)\}", fill_in, message))


def step_as_rule(node: DataNode, nodes: Nodes, title: str, at: QueryContext) -> Iterator[str]:
    """`node` says that an entry comes in blocks, counted from 0 or from its minimum. `at` is the entry's."""
    if (step := value_of(node, "step")) <= 1:
        return
    if not (found := queries.picks_in_parent(QueryTarget("", at.entries, node), at)):
        return
    minimums = (each for each in children_of(nodes, "constraint") if each.is_minimum and each.fits_offer())
    remainders = sorted({0, *(max(value_of(each), 0) % step for each in minimums)})
    remainder = BinaryExpr("modulo", PerExpr(1, f"1 {found.count}"), step)
    test = any_of(*(compare(remainder, Sign.EQUAL, each) for each in remainders))
    why = f"{title} is taken {format_number(step)} at a time."
    yield f"rule {quoted(f'{title} step')}: {format_test(test)}{format_say(why)}"
