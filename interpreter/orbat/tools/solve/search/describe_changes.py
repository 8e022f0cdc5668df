"""Says in a player's words what was changed, and what that did."""

from collections.abc import Iterator

from orbat.base.numbers import format_number
from orbat.base.text import listed
from orbat.check.outcome import Outcome
from orbat.check.shares import shares
from orbat.model.symbols import POINTS
from orbat.roster.items import RosterItem
from orbat.roster.writer import counted, how_many, with_brackets
from orbat.tools.solve.encode.candidates import holds_units
from orbat.tools.solve.picked import Picked
from orbat.tools.solve.search.roster_search import Solution
from orbat.tools.solve.search.task import Question


def changes(question: Question, solution: Solution) -> tuple[str, ...]:
    told = list(_changes(question.roster.items, solution.army, ""))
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
    if solution.is_afresh:
        told.append("The list could not be changed in place, so all of it is written in the plain form")
    return tuple(f"{each}." for each in told)


def _changes(before: list[RosterItem], after: list[Picked], where: str) -> Iterator[str]:
    """Of an army or a force."""
    kept = {each.old: each for each in after}
    for item in before:
        if (new := kept.get(item)) is None:
            yield f"Removed {_named(item)}{_line(item, before)}{where and f' from {where}'}"
            continue
        if holds_units(item.option.compiled):
            yield from _changes(item.items, new.inner, item.option.name)
        if edits := list(_edits(item, new, "")):
            yield f"{item.option.name}{_line(item, before)}: {', '.join(edits)}"
    for new in (each for each in after if not each.old):
        is_force = holds_units(new.option.compiled)
        yield f"Added {new.counted if is_force else _short(new)}{where and f' to {where}'}"
        yield from _changes([], new.inner, new.option.name) if is_force else ()


def _line(item: RosterItem, siblings: list[RosterItem]) -> str:
    """Only where its name alone does not say which is meant."""
    has_namesakes = any(each.option is item.option and each.line != item.line for each in siblings)
    return f" (line {item.line})" if item.line and has_namesakes else ""


def _edits(item: RosterItem, new: Picked, name: str) -> Iterator[str]:
    """`name` is empty for the unit itself."""
    if item.option.resolved.sized:
        if new.copies != item.copies:
            yield f"{name} {item.copies} → {new.copies} units".lstrip()
        if new.number != item.number:
            yield f"{name} {item.number} → {new.number} models".lstrip()
    elif new.renumbered:
        yield f"{name} {how_many(item)} → {new.number or 1}".lstrip()
    if holds_units(item.option.compiled):
        return
    kept, whose = {each.old: each for each in new.inner}, name and f"{name} "
    if gone := [_named(each) for each in item.items if each not in kept]:
        yield f"{whose}without {listed(gone)}"
    if added := [_short(each) for each in new.inner if not each.old]:
        yield f"{whose}now with {listed(added)}"
    for each in item.items:
        if each in kept:
            # The model inside a character is the character.
            yield from _edits(
                each,
                kept[each],
                name
                if each.option.name == item.option.name and not kept[each].renumbered
                else each.option.name,
            )


def _short(new: Picked) -> str:
    wording = new.shortest
    return with_brackets(wording.name, wording.options)


def _named(item: RosterItem) -> str:
    return counted(item.option.name, item.number, item.copies)


def _effects(before: Outcome, after: Outcome) -> Iterator[str]:
    """The totals that were out of bounds, as they are now."""
    now = {each.category: each for each in shares(after)}
    for old in shares(before):
        if not old.kept and (new := now.get(old.category)) and new.points != old.points:
            if new.points < old.points and new.maximum is not None:
                yield f"{new.category} fall to {format_number(new.points)} of {format_number(new.maximum)}"
            elif new.minimum is not None:
                yield (
                    f"{new.category} rise to {format_number(new.points)} "
                    f"of the {format_number(new.minimum)} needed"
                )
    if before.limit is not None and after.limit is not None and before.costs[POINTS] > before.limit:
        yield f"the army falls to {format_number(after.costs[POINTS])} of {format_number(after.limit)}"
