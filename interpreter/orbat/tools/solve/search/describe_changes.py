"""Says in a player's words what the solver changed, and what that did to the totals."""

from collections.abc import Iterator

from orbat.base.numbers import format_number
from orbat.base.text import listed
from orbat.check.category_bars import category_bars
from orbat.check.outcome import Outcome
from orbat.describe.picks import item_name
from orbat.engine.roster_items import RosterItem
from orbat.model.symbols import POINTS
from orbat.roster.writer import how_many, with_brackets
from orbat.tools.solve.encode.game_index import holds_units
from orbat.tools.solve.search.chosen_items import ChosenItem
from orbat.tools.solve.search.roster_search import Solution
from orbat.tools.solve.search.task import SolveTask


def describe_changes(task: SolveTask, solution: Solution) -> tuple[str, ...]:
    sentences = list(_unit_changes(task.roster.items, solution.army, ""))
    effects = list(_effects(task.outcome, solution.outcome))
    if len(sentences) == 1 and effects:
        sentences = [f"{sentences[0]}, so {listed(effects)}"]
    elif sentences and effects:
        sentences.append(f"So {listed(effects)}")
    stale = {each.line for each in solution.outcome.findings if each.code == "stated-price" and each.line}
    if sentences and stale:
        lines = f"{'lines' if len(stale) > 1 else 'line'} {listed(map(str, sorted(stale)))}"
        sentences.append(f"The points written on {lines} are not the real ones")
    if solution.is_afresh:
        sentences.append("The list could not be changed in place, so all of it is written in the plain form")
    return tuple(f"{each}." for each in sentences)


def _unit_changes(before: list[RosterItem], after: list[ChosenItem], force: str) -> Iterator[str]:
    """`force` is the name of the force that holds them, and is empty for the army itself."""
    kept = {each.old: each for each in after}
    for item in before:
        if (new := kept.get(item)) is None:
            yield f"Removed {item_name(item)}{_which_line(item, before)}{force and f' from {force}'}"
            continue
        if holds_units(item.option.compiled):
            yield from _unit_changes(item.items, new.inner, item.option.name)
        if edits := list(_edits(item, new, "")):
            yield f"{item.option.name}{_which_line(item, before)}: {', '.join(edits)}"
    for new in (each for each in after if not each.old):
        is_force = holds_units(new.option.compiled)
        yield f"Added {new.counted if is_force else _new_name(new)}{force and f' to {force}'}"
        if is_force:
            yield from _unit_changes([], new.inner, new.option.name)


def _which_line(item: RosterItem, siblings: list[RosterItem]) -> str:
    """The line is given only where the name alone does not say which is meant."""
    has_namesakes = any(each.option is item.option and each.line != item.line for each in siblings)
    return f" (line {item.line})" if item.line and has_namesakes else ""


def _edits(item: RosterItem, new: ChosenItem, name: str) -> Iterator[str]:
    """`name` is empty for the unit itself."""
    subject = name and f"{name} "
    if item.option.resolved.sized:
        if new.copies != item.copies:
            yield f"{subject}{item.copies} → {new.copies} units"
        if new.number != item.number:
            yield f"{subject}{item.number} → {new.number} models"
    elif new.renumbered:
        yield f"{subject}{how_many(item)} → {new.number or 1}"
    if holds_units(item.option.compiled):
        return
    kept = {each.old: each for each in new.inner}
    if removed := [item_name(each) for each in item.items if each not in kept]:
        yield f"{subject}without {listed(removed)}"
    if added := [_new_name(each) for each in new.inner if not each.old]:
        yield f"{subject}now with {listed(added)}"
    for each in (each for each in item.items if each in kept):
        # In an imported game a character holds a model of the same name, which is not named again.
        is_itself = each.option.name == item.option.name and not kept[each].renumbered
        yield from _edits(each, kept[each], name if is_itself else each.option.name)


def _new_name(new: ChosenItem) -> str:
    line = new.shortest
    return with_brackets(line.name, line.options)


def _effects(before: Outcome, after: Outcome) -> Iterator[str]:
    """The totals that were out of bounds, as they are now."""
    now = {each.category: each for each in category_bars(after)}
    for old in category_bars(before):
        if not old.kept and (new := now.get(old.category)) and new.points != old.points:
            points = format_number(new.points)
            if new.points < old.points and new.maximum is not None:
                yield f"{new.category} fall to {points} of {format_number(new.maximum)}"
            elif new.minimum is not None:
                yield f"{new.category} rise to {points} of the {format_number(new.minimum)} needed"
    if before.limit is not None and after.limit is not None and before.costs[POINTS] > before.limit:
        yield f"the army falls to {format_number(after.costs[POINTS])} of {format_number(after.limit)}"
