"""Checks that what a pick has taken is offered to it, and within the bounds of each offer."""

from collections.abc import Iterator
from itertools import chain, islice

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.describe.measurements import Measurements
from orbat.describe.values import compare_with_bound, format_value
from orbat.engine import measures
from orbat.engine.entries import CompiledOffer, Engine
from orbat.engine.picks import Pick
from orbat.model.operators import Sign
from orbat.model.symbols import PLAIN

_MAX_OPTIONS_SEARCHED = 60


def check_offers(holder: Pick, engine: Engine, findings: list[Finding]) -> None:
    compiled = holder.compiled
    closed = (
        {each for each in compiled.offers if each.when and not each.when(holder, holder.frame)}
        if compiled.has_conditional_offers
        else ()
    )
    taken: dict[CompiledOffer, list[Pick]] = {}
    for pick in holder.children:
        if not pick.bought:
            continue
        option = pick.option
        if not option.offered_by or (
            closed and all(compiled_offer in closed for compiled_offer in option.offered_by)
        ):
            findings.append(_not_offered(pick, holder, engine))
        for compiled_offer in option.counted_by:
            if compiled_offer in taken:
                taken[compiled_offer].append(pick)
            else:
                taken[compiled_offer] = [pick]
    for compiled_offer in compiled.required:
        taken.setdefault(compiled_offer, [])
    for compiled_offer, picks in taken.items():
        if (
            not (compiled_offer.one_is_fine and len(picks) == 1 and picks[0].bought == 1)
            and compiled_offer not in closed
        ):
            findings += _check_bounds(compiled_offer, picks, holder, engine)


def _not_offered(pick: Pick, holder: Pick, engine: Engine) -> Finding:
    option, name = pick.option, pick.option.name
    if option.offered_by:
        offer = option.offered_by[0].offer
        assert offer.when
        guard = offer.when.span.text
        message = f"{holder.compiled.name} may take {name} only {guard}."
        if guard.startswith("unless"):
            message = f"{holder.compiled.name} may not take {name} here: it is offered {guard}."
        return Finding("not-offered", message, pick.line, source=offer.span)
    if option.included:
        same = [each for each in holder.children if each.option is option]
        total, given = sum(each.number for each in same), sum(each.number for each in same if not each.bought)
        swapped = " after its swaps" if any(each.option.swap for each in holder.children) else ""
        message = (
            f"{holder.compiled.name} has {total} {name}, "
            f"but comes with {given}{swapped} and may take no more."
        )
    elif holder.parent:
        message = f"{holder.compiled.name} may not take {name}.{_where_else(pick, holder)}"
    else:
        holders = [
            resolved.symbol.name
            for resolved in engine.ruleset.main.entries.values()
            if any(
                choice.symbol is pick.compiled.symbol for offer in resolved.offers for choice in offer.choices
            )
        ]
        where = f" It belongs under {listed(holders, 'or')}, indented or after a colon." if holders else ""
        message = f"{name} cannot stand by itself in this army.{where}"
    source = (holder if holder.parent else pick).compiled.symbol.span
    return Finding("not-offered", message, pick.line, source=source)


def _where_else(pick: Pick, holder: Pick) -> str:
    """A hint. Often a pick that is not offered has only been written in the wrong place."""
    key, name = (pick.compiled.symbol, None), pick.option.name
    taken = (each.option for each in holder.children)
    for option in islice(chain(taken, holder.compiled.options.values()), _MAX_OPTIONS_SEARCHED):
        beside = option.compiled
        if key in beside.options and not beside.is_force:
            return f" If it is for {beside.name}, write `{beside.name} ({name})`."
    outer = holder.parent
    if outer and key in outer.compiled.options and not holder.compiled.is_force:
        if outer.parent is None or outer.compiled.is_force:
            return " If it is a unit of its own, give it a line of its own."
        return f" If it is for {outer.compiled.name}, list it beside {holder.compiled.name}."
    return ""


def _check_bounds(
    compiled_offer: CompiledOffer, picks: list[Pick], holder: Pick, engine: Engine
) -> Iterator[Finding]:
    offer = compiled_offer.offer
    if compiled_offer.minimum is None and compiled_offer.maximum is None:
        return
    groups = [picks]
    if offer.apart:
        by_entry: dict[object, list[Pick]] = (
            {choice.symbol: [] for choice in offer.choices} if offer.must else {}
        )
        for pick in picks:
            by_entry.setdefault(pick.compiled.symbol, []).append(pick)
        groups = list(by_entry.values())
    for place, group in enumerate(groups):
        for sign, bound, evaluate in (
            (Sign.AT_LEAST, offer.minimum, compiled_offer.minimum),
            (Sign.AT_MOST, offer.maximum, compiled_offer.maximum),
        ):
            if bound is None or evaluate is None:
                continue
            found = _amount(group, compiled_offer, bound.dimension, holder, engine)
            allowed = evaluate(holder, holder.frame)
            if not sign.holds(found, allowed):
                choices = offer.choices[place : place + 1] if offer.apart else offer.choices
                names = [choice.symbol.name for choice in choices]
                measured = _measured(
                    group, names, format_value(found, bound.dimension), compiled_offer, holder
                )
                working = Measurements(engine.compiler, holder, holder.frame).working(bound)
                message = compare_with_bound(measured, found, sign, allowed, bound.dimension, working)
                line = group[-1].line if sign is Sign.AT_MOST and group else holder.line
                yield Finding("offer", message, line, source=offer.span)


def _amount(
    picks: list[Pick], compiled_offer: CompiledOffer, dimension: str, holder: Pick, engine: Engine
) -> Exact:
    if compiled_offer.offer.given_up and dimension == PLAIN:
        # The bounds of a swap count swaps, and one swap may give several picks.
        bought = {
            pick.option: sum(each.bought for each in picks if each.option is pick.option) for pick in picks
        }
        return sum(
            -(-count // (option.swap[1].number if option.swap else 1)) for option, count in bought.items()
        )
    if dimension == PLAIN:
        return sum([pick.bought for pick in picks])
    taken = {pick: pick.number for pick in picks}
    return measures.amount(taken, dimension, engine.ruleset.currencies, holder.frame)


def _measured(
    picks: list[Pick], choices: list[str], amount: str, compiled_offer: CompiledOffer, holder: Pick
) -> str:
    name = holder.compiled.name
    if not picks:
        return f"{name} has no {listed(choices, 'or') or 'choice that it could make'}"
    taken = listed(dict.fromkeys(pick.option.name for pick in picks))
    if compiled_offer.offer.given_up:
        return f"{name} makes {amount} swaps for {taken}"
    if len({pick.option for pick in picks}) == 1:
        return f"{name} has {amount} {'of ' if ' ' in amount else ''}{taken}"
    return f"{name} has {taken}, which is {amount} from one choice"
