"""Constraints as rules, for those that no offer's bounds can say."""

from collections.abc import Iterable, Iterator

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.exchange.importing.battlescribe import convert_modifiers, convert_queries
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_conditions import value_of
from orbat.exchange.importing.battlescribe.convert_modifiers import Effect, Sources
from orbat.exchange.importing.battlescribe.convert_queries import LIMIT, Wanted
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import (
    Amount,
    Comparison,
    Test,
    all_of,
    bracketed,
    figure,
    may_be_negative,
    quoted,
    term,
    when,
    without,
)
from orbat.model.symbols import POINTS


@frozen
class Bound:
    """It binds only where `test` holds. `currency` is empty where picks are counted."""

    constraint: Node
    amount: Amount
    test: Test
    currency: str

    @property
    def is_least(self) -> bool:
        return self.constraint.get("type") == "min"


def bound(constraint: Node, sources: Sources, others: Iterable[Effect] = ()) -> Bound | None:
    """None if it never binds, as a least of 0 and a most of -1 do not."""
    at, sort = sources[0][1], constraint.get("type")
    if sort not in ("min", "max"):
        raise Unconvertible(constraint, f"a constraint of the type {sort}")
    if constraint.get("scope") == "ancestor":
        raise Unconvertible(constraint, "a constraint with the scope ancestor")
    for unknown in constraint.children:
        raise Unconvertible(constraint, f"the element {unknown.tag} in a constraint")
    amount = convert_modifiers.amount(
        value_of(constraint), (*convert_modifiers.effects(sources, constraint.id), *others)
    )
    if (currency := convert_queries.currency_of(constraint, at)) == "":
        return None
    at.words.tally.done(constraint)
    has_unlimited = not constraint.flag("negative")

    def is_idle(value: Exact) -> bool:
        return (value == -1 and has_unlimited) or (sort == "min" and value <= 0 and not currency)

    test, amount = without(amount, is_idle)
    if sort == "max" and has_unlimited and not isinstance(amount, Exact) and may_be_negative(amount):
        test = all_of(test, Comparison(term(amount), "≠", "-1"))
    if sort == "min" and amount == 0:
        return None
    return None if test is False else Bound(constraint, amount, test, currency or "")


def rule(
    bound: Bound, wanted: Wanted, title: str, at: Standpoint, guard: Test = True, opening: str = ""
) -> Iterator[str]:
    """`wanted` is the constraint's owner, and `opening` an `each` that leads to the standpoint."""
    node, sign = bound.constraint, "≥" if bound.is_least else "≤"
    scope = at.scope(node)
    if scope is None or (guard := all_of(guard, bound.test, not bound.is_least or scope.exists)) is False:
        return
    owners = at.words.matching(wanted.id) if wanted.id else wanted.entries
    is_inward = node.get("scope") == "self" and not at.is_group and not wanted.id
    if node.get("childId", "any") != "any" or is_inward:
        wanted = convert_queries.asked_for(node)
        guard = all_of(guard, scope.exists)
    elif scope.entries & owners & at.reach.forces and node.get("scope") != "parent":
        wanted = Wanted("any")
    # A constraint that could never see its own entry is meant to, whatever its flag says.
    is_nested = (
        owners
        & at.reach.selections
        & ~(at.reach.children(scope.entries) if scope.entries else at.reach.roots)
    )
    deep = True if is_nested and not wanted.id and node.get("scope") != "parent" else None
    if node.get("field", "").startswith(LIMIT) and not node.flag("percentValue"):
        measured: str | None = f"{bound.currency} limit"
    else:
        measured = convert_queries.quantity(node, wanted, scope, at, deep)
    if measured is None and not bound.is_least:
        return
    allowed = term(bound.amount, bound.currency)
    if node.flag("percentValue"):
        base = convert_queries.share_base(node, scope, at)
        allowed = f"{bracketed(bound.amount)}%" + ("" if base == f"{POINTS} limit" else f" of {base}")
    if measured and bound.currency and measured.startswith(f"{bound.currency} of ") and wanted.id != "any":
        measured = measured.removeprefix(f"{bound.currency} of ")
    of_what = " share" if node.flag("percentValue") else " cost" if bound.currency else ""
    name = quoted(f"{title} {'minimum' if bound.is_least else 'maximum'}{of_what}")
    if measured is None and not node.flag("percentValue") and isinstance(bound.amount, Exact):
        why = quoted(f"The data asks for at least {allowed} of {title} where there can be none.")
        yield from [f"rule {name}: {opening}no{when(guard)}\n  say {why}"] * (bound.amount > 0)
    else:
        yield f"rule {name}: {opening}{measured or figure(0, bound.currency)} {sign} {allowed}{when(guard)}"
