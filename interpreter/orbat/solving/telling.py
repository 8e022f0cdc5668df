"""Says in a player's words what was changed, and what that did."""

from collections.abc import Iterator

from orbat.checking.outcome import Outcome
from orbat.checking.shares import shares
from orbat.common.numbers import written
from orbat.common.words import listed
from orbat.model.things import POINTS
from orbat.roster.orders import Order
from orbat.solving.candidates import count_in, holds_units
from orbat.solving.picked import Picked, bracketed, counted
from orbat.solving.question import Question
from orbat.solving.search import Solution


def changes(question: Question, solution: Solution) -> tuple[str, ...]:
    told = list(_changes(question.roster.orders, solution.army, ""))
    effects = list(_effects(question.outcome, solution.outcome))
    if len(told) == 1 and effects:
        told = [f"{told[0]}, so {listed(effects)}"]
    elif told and effects:
        told.append(f"So {listed(effects)}")
    stale = [each.line for each in solution.outcome.findings if each.code == "stated-price" and each.line]
    if told and stale:
        lines = list(map(str, sorted(set(stale))))
        told.append(
            f"The points written on line{'s' * (len(lines) > 1)} {listed(lines)} are not the real ones"
        )
    return tuple(f"{each}." for each in told)


def _changes(before: list[Order], after: list[Picked], where: str) -> Iterator[str]:
    """Of an army or a force."""
    kept = {each.old: each for each in after}
    for order in before:
        if (new := kept.get(order)) is None:
            yield f"Removed {_named(order)}{_line(order, before)}{where and f' from {where}'}"
            continue
        if holds_units(order.option.plan):
            yield from _changes(order.orders, new.inner, order.option.name)
        if edits := list(_edits(order, new, "")):
            yield f"{order.option.name}{_line(order, before)}: {', '.join(edits)}"
    for new in (each for each in after if not each.old):
        is_force = holds_units(new.option.plan)
        yield f"Added {new.counted if is_force else bracketed(new)}{where and f' to {where}'}"
        yield from _changes([], new.inner, new.option.name) if is_force else ()


def _line(order: Order, siblings: list[Order]) -> str:
    """Only where its name alone does not say which is meant."""
    return f" (line {order.line})" if sum(each.option is order.option for each in siblings) > 1 else ""


def _edits(order: Order, new: Picked, name: str) -> Iterator[str]:
    """`name` is empty for the unit itself."""
    if order.option.sheet.sized:
        if new.copies != order.copies:
            yield f"{name} {order.copies} → {new.copies} units".lstrip()
        if new.number != order.number:
            yield f"{name} {order.number} → {new.number} models".lstrip()
    elif new.renumbered:
        yield f"{name} {count_in(order)} → {new.number or 1}".lstrip()
    if holds_units(order.option.plan):
        return
    kept, whose = {each.old: each for each in new.inner}, name and f"{name} "
    if gone := [_named(each) for each in order.orders if each not in kept]:
        yield f"{whose}without {listed(gone)}"
    if added := [bracketed(each) for each in new.inner if not each.old]:
        yield f"{whose}now with {listed(added)}"
    for each in order.orders:
        if each in kept:
            yield from _edits(each, kept[each], each.option.name)


def _named(order: Order) -> str:
    return counted(order.option.name, order.number, order.copies)


def _effects(before: Outcome, after: Outcome) -> Iterator[str]:
    """The totals that were out of bounds, as they are now."""
    now = {each.category: each for each in shares(after)}
    for old in shares(before):
        if not old.kept and (new := now.get(old.category)) and new.points != old.points:
            if new.points < old.points and new.most is not None:
                yield f"{new.category} fall to {written(new.points)} of {written(new.most)}"
            elif new.least is not None:
                yield f"{new.category} rise to {written(new.points)} of the {written(new.least)} needed"
    if before.limit is not None and after.limit is not None and before.costs[POINTS] > before.limit:
        yield f"the army falls to {written(after.costs[POINTS])} of {written(after.limit)}"
