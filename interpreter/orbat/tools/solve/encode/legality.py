"""Asks of the slots all that `checking.judge` asks of an army."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING

from orbat.analysis.availability import bans_in_army
from orbat.engine.options import CompiledOffer, Option
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import MODELS, PLAIN, UNITS, Symbol
from orbat.tools.solve.encode import conditions, measures, pricing, restrictions
from orbat.tools.solve.encode.linear import FALSE, TRUE, ZERO, Amount, Lit, total
from orbat.tools.solve.encode.restrictions import Cause
from orbat.tools.solve.encode.slots import Army, Found, Frame, Slot, perhaps
from orbat.tools.solve.interface import TooLarge

if TYPE_CHECKING:
    from orbat.tools.solve.encode.roster_model import Space


def judge(space: "Space", advised: bool) -> list[Lit]:
    """With `advised`, gives a literal for each piece of advice, which holds only if that is followed."""
    algebra, root = space.algebra, space.root
    followed: dict[clauses.Rule, Lit] = {}
    for said, answer, slot in space.questions:
        algebra.same(answer, space.holds(said, slot), slot.there)
    for slot in (root, *(each for each in root.inside if not each.gap)):
        space.clock.check()
        for rule, *_ in slot.compiled.rules:
            if rule.advice and advised and rule not in followed:
                followed[rule] = algebra.choice()
            if (
                asked := followed.get(rule, FALSE) if rule.advice else space.asked(restrictions.of_rule(rule))
            ) != FALSE:
                with _if_it_fits():
                    conditions.insist(
                        rule.test, slot, slot.frame, [asked, slot.there, space.holds(rule, slot)], set()
                    )
        if slot.children or slot.compiled.required:
            _offers(slot, space)
        if slot is root or slot.compiled.army:
            _spending(slot.frame.army, space)
            _limits(slot.frame.army, space)
            _bans(slot.frame.army, space)
    return list(followed.values())


@contextmanager
def _if_it_fits() -> Iterator[None]:
    """A rule whose figures are too large for the solver is left to the interpreter."""
    try:
        yield
    except TooLarge:
        return


def _spending(army: Army, space: "Space") -> None:
    for place, currency in enumerate(space.scope.atlas.currencies):
        has, limit = pricing.agreed_limit(army, currency)
        if has != FALSE:
            given = [space.asked(restrictions.of_spending(currency)), has, army.root.there]
            space.algebra.insist(pricing.cost_of_one(army.root, place), limit, given)


def _offers(holder: Slot, space: "Space") -> None:
    algebra, compiled = space.algebra, holder.compiled
    is_open = {terms: space.holds(terms.offer, holder) for terms in compiled.terms}
    taken: dict[CompiledOffer, list[Slot]] = {terms: [] for terms in compiled.required}
    for slot in holder.children:
        if slot.gap:
            for terms in dict.fromkeys(terms for option in slot.gap.beside for terms in option.counted_by):
                taken.setdefault(terms, []).append(slot)
        elif slot.bought is not None:
            ways = [is_open.get(terms, TRUE) for terms in slot.option.offered_by]
            if TRUE not in ways:
                algebra.clause([~space.asked(_not_offered(slot, holder)), ~slot.there, *ways])
            for terms in slot.option.counted_by:
                taken.setdefault(terms, []).append(slot)
    for terms, slots in taken.items():
        offer = terms.offer
        if (offer.minimum or offer.maximum) and is_open.get(terms) != FALSE:
            given = [
                space.asked(restrictions.of_offer(offer, compiled.name)),
                holder.there,
                is_open.get(terms, TRUE),
            ]
            for group in _groups(offer, slots):
                with _if_it_fits():
                    _bounds(offer, group, holder, given)


def _not_offered(slot: Slot, holder: Slot) -> Cause:
    if slot.option.offered_by:
        return restrictions.of_offer(slot.option.offered_by[0].offer, holder.compiled.name)
    if slot.option.included:
        whose = holder.compiled.name if holder.parent else "The army"
        return Cause(f"{whose} may have no more {slot.option.name} than it comes with")
    where = f"{holder.compiled.name} may not take {slot.option.name}"
    return Cause(where if holder.parent else f"{slot.option.name} cannot stand by itself in this army")


def _groups(offer: clauses.Offer, slots: list[Slot]) -> list[list[Slot]]:
    if not offer.apart:
        return [slots]
    groups: dict[Symbol, list[Slot]] = {choice.symbol: [] for choice in offer.choices} if offer.must else {}
    for slot in slots:
        if not slot.gap:
            groups.setdefault(slot.compiled.symbol, []).append(slot)
    for slot in slots:
        for entry in dict.fromkeys(option.resolved.symbol for option in slot.gap.beside) if slot.gap else ():
            groups.get(entry, []).append(slot)
    return list(groups.values())


def _bounds(offer: clauses.Offer, group: list[Slot], holder: Slot, given: list[Lit]) -> None:
    space, algebra = holder.frame.space, holder.frame.space.algebra
    for bound in filter(None, (offer.minimum, offer.maximum)):
        allowed = space.number(bound, holder, holder.frame)
        if bound.dimension != PLAIN:
            found = _amount(
                {each: perhaps(each) if each.gap else each.number for each in group},
                bound.dimension,
                holder.frame,
            )
        elif offer.given_up:
            found = _swaps(group, space)
        else:
            found = total(each.bought or perhaps(each) for each in group)
        # Taking nothing is allowed, unless it is a must.
        optional = not offer.must and (
            bound is offer.minimum or algebra.bounds(allowed)[0] < 0 or allowed.less
        )
        taking = algebra.any(each.there for each in group if not each.gap) if optional else TRUE
        if bound is offer.minimum:
            algebra.insist(allowed, found, [*given, taking])
        if bound is offer.maximum:
            algebra.insist(found, allowed, [*given, taking])


def _swaps(group: list[Slot], space: "Space") -> Amount:
    bought: dict[Option, Amount] = {}
    for each in group:
        if each.bought is not None:
            bought[each.option] = bought.get(each.option, ZERO) + each.bought
    swaps = (
        space.algebra.ceiling(count, Amount(option.swap[1].number if option.swap else 1))
        for option, count in bought.items()
    )
    return total(swaps).doubted(each.there for each in group if each.gap)


def _amount(picks: Found, dimension: str, frame: Frame) -> Amount:
    if dimension == PLAIN:
        return total(picks.values())
    if dimension in (MODELS, UNITS):
        return (measures.models if dimension == MODELS else measures.units)(picks, frame)
    return measures.cost(picks, frame.space.scope.atlas.currencies.index(dimension), frame)


def _own(army: Army, slot: Slot) -> bool:
    return slot.parent is not None and slot.parent.frame.army is army


def _book_of(army: Army) -> Symbol:
    return army.root.compiled.resolved.whole or army.root.compiled.resolved.book


def _limits(army: Army, space: "Space") -> None:
    algebra, root = space.algebra, army.root
    sheets: dict[ResolvedEntry, list[Lit]] = {}
    books: dict[Symbol, list[Lit]] = {_book_of(army): [TRUE]}
    for slot in root.inside:
        if not slot.gap and _own(army, slot):
            if slot.compiled.resolved.limits:
                sheets.setdefault(slot.compiled.resolved, []).append(slot.there)
            offers = slot.compiled.resolved.offers if slot.compiled.is_force else ()
            for book in dict.fromkeys(
                choice.book for offer in offers for choice in offer.choices if choice.book
            ):
                books.setdefault(book, []).append(slot.there)
    for symbol, when in books.items():
        its = space.scope.atlas.engine.ruleset.books[symbol]
        for entry in its.required:
            sheets.setdefault(its.entries[entry], []).extend(when)
    for resolved, when in sheets.items():
        slots = [each for each in space.labelled(frozenset([resolved.symbol]), root) if _own(army, each)]
        picks = {
            each: perhaps(each) if each.gap else each.total
            for each in slots
            if each.gap or each.compiled.symbol is resolved.symbol
        }
        for side in ("minimum", "maximum"):
            figure = attrgetter(side)
            dimensions = {
                figure(limit).dimension for tier in resolved.limits for limit in tier if figure(limit)
            }
            # Rivals that count in different ways are left to the interpreter.
            if len(dimensions) == 1:
                has, allowed = pricing.bound(resolved.limits, figure, root)
                found = _amount(picks, dimensions.pop(), root.frame)
                always = (
                    side == "maximum"
                    and algebra.bounds(allowed)[0] >= 0
                    and len(space.scope.atlas.engine.ruleset.books) == 1
                )
                given = [
                    space.asked(restrictions.of_limit(resolved)),
                    root.there,
                    has,
                    TRUE if always and not allowed.less else algebra.any(when),
                ]
                algebra.insist(*((allowed, found) if side == "minimum" else (found, allowed)), given)


def _bans(army: Army, space: "Space") -> None:
    algebra, root = space.algebra, army.root
    for ban, only_book in bans_in_army(space.scope.atlas.engine.ruleset, _book_of(army)):
        cause = Cause(f"The ban on {ban.span.text}", ban.span, outright=True)
        given = [space.asked(cause), root.there, space.holds(ban, root)]
        for slot, number in space.select(ban.picks, root, root.frame).items():
            if not slot.gap and (
                only_book is None or (slot.compiled.resolved.book is only_book and _own(army, slot))
            ):
                algebra.clause([~algebra.some(number), *(~each for each in given)])
