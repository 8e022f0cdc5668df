"""Checks what stands under a pick against its offers."""

from collections.abc import Iterator
from itertools import chain, islice

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.check.workings import Workings
from orbat.describe.values import against, format_value
from orbat.engine import measures
from orbat.engine.options import CompiledOffer
from orbat.engine.picks import Pick
from orbat.engine.plans import Engine
from orbat.model.operators import Sign
from orbat.model.symbols import PLAIN

_MOST_ASKED = 60


def check_offers(holder: Pick, engine: Engine, findings: list[Finding]) -> None:
    compiled = holder.compiled
    closed = (
        {each for each in compiled.terms if each.when and not each.when(holder, holder.frame)}
        if compiled.has_conditional_offers
        else ()
    )
    taken: dict[CompiledOffer, list[Pick]] = {}
    for pick in holder.children:
        if not pick.bought:
            continue
        option = pick.option
        if not option.offered_by or (closed and all(terms in closed for terms in option.offered_by)):
            findings.append(_not_offered(pick, holder, engine))
        for terms in option.counted_by:
            if terms in taken:
                taken[terms].append(pick)
            else:
                taken[terms] = [pick]
    for terms in compiled.required:
        taken.setdefault(terms, [])
    for terms, picks in taken.items():
        if not (terms.one_is_fine and len(picks) == 1 and picks[0].bought == 1) and terms not in closed:
            findings += _check_bounds(terms, picks, holder, engine)


def _not_offered(pick: Pick, holder: Pick, engine: Engine) -> Finding:
    option, name = pick.option, pick.option.name
    for terms in option.offered_by:
        assert terms.offer.when
        message = f"{holder.compiled.name} may take {name} only {terms.offer.when.span.text}."
        if terms.offer.when.span.text.startswith("unless"):
            message = (
                f"{holder.compiled.name} may not take {name} here: "
                f"it is offered {terms.offer.when.span.text}."
            )
        return Finding("not-offered", message, pick.line, source=terms.offer.span)
    if option.included:
        same = [each for each in holder.children if each.option is option]
        total, given = (
            sum(each.number for each in same if wanted or not each.bought) for wanted in (True, False)
        )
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
    return Finding(
        "not-offered",
        message,
        pick.line,
        source=holder.compiled.symbol.span if holder.parent else pick.compiled.symbol.span,
    )


def _where_else(pick: Pick, holder: Pick) -> str:
    """A pick that is not offered has often only been written in the wrong place."""
    key, name = (pick.compiled.symbol, None), pick.option.name
    taken = (each.option for each in holder.children)
    for option in islice(chain(taken, holder.compiled.options.values()), _MOST_ASKED):
        beside = option.compiled
        if key in beside.options and not beside.is_force:
            return f" If it is for {beside.name}, write `{beside.name} ({name})`."
    outer = holder.parent
    if outer and key in outer.compiled.options and not holder.compiled.is_force:
        if outer.parent is None or outer.compiled.is_force:
            return " If it is a unit of its own, give it a line of its own."
        return f" If it is for {outer.compiled.name}, list it beside {holder.compiled.name}."
    return ""


def _check_bounds(terms: CompiledOffer, picks: list[Pick], holder: Pick, engine: Engine) -> Iterator[Finding]:
    offer = terms.offer
    if terms.minimum is None and terms.maximum is None:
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
        for sign, bound, reckon in (
            (Sign.AT_LEAST, offer.minimum, terms.minimum),
            (Sign.AT_MOST, offer.maximum, terms.maximum),
        ):
            if bound is None or reckon is None:
                continue
            found, allowed = (
                _amount(group, terms, bound.dimension, holder, engine),
                reckon(holder, holder.frame),
            )
            if not sign.holds(found, allowed):
                choices = offer.choices[place : place + 1] if offer.apart else offer.choices
                measured = _measured(
                    group,
                    [choice.symbol.name for choice in choices],
                    format_value(found, bound.dimension),
                    terms,
                    holder,
                )
                working = Workings(engine.compiler).working(bound, holder, holder.frame)
                message = against(measured, found, sign, allowed, bound.dimension, working)
                yield Finding(
                    "offer",
                    message,
                    group[-1].line if sign is Sign.AT_MOST and group else holder.line,
                    source=offer.span,
                )


def _amount(picks: list[Pick], terms: CompiledOffer, dimension: str, holder: Pick, engine: Engine) -> Exact:
    if terms.offer.given_up and dimension == PLAIN:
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


def _measured(picks: list[Pick], choices: list[str], amount: str, terms: CompiledOffer, holder: Pick) -> str:
    name = holder.compiled.name
    if not picks:
        return f"{name} has no {listed(choices, 'or') or 'choice that it could make'}"
    taken = listed(dict.fromkeys(pick.option.name for pick in picks))
    if terms.offer.given_up:
        return f"{name} makes {amount} swaps for {taken}"
    if len({pick.option for pick in picks}) == 1:
        return f"{name} has {amount} {'of ' if ' ' in amount else ''}{taken}"
    return f"{name} has {taken}, which is {amount} from one choice"
