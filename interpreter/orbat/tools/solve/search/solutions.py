"""Turns the solver's answer into a checked roster, and says in a player's words what it changed."""

from collections.abc import Iterator, Mapping

from attrs import define, field, frozen

from orbat.base import limits
from orbat.base.numbers import divide, format_number
from orbat.base.text import fold, listed
from orbat.check.category_bars import category_bars
from orbat.check.outcome import Outcome
from orbat.describe.picks import item_name, numbered_name
from orbat.describe.values import format_setting
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.picks import TICKS
from orbat.engine.roster_items import HeaderLine, RosterItem
from orbat.model.symbols import POINTS
from orbat.rewrite.change import RosterChange
from orbat.rewrite.read_back import pair_exactly
from orbat.rewrite.rewriter import rewrite
from orbat.rewrite.stated import without_verdict
from orbat.roster.writer import RosterWriter, how_many, with_brackets
from orbat.tools.solve.encode.decision_variables import Decision
from orbat.tools.solve.encode.game_index import has_separate_picks, holds_units
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.search.cp_sat import SolverResult


@define(eq=False)
class ChosenItem:
    """An item of the new roster. `number` and `copies` are as they are to be written."""

    decision: Decision
    writer: RosterWriter
    holder: CompiledEntry
    number: int | None
    copies: int
    inner: list["ChosenItem"]

    @property
    def option(self) -> Option:
        return self.decision.candidate.option

    @property
    def old(self) -> RosterItem | None:
        return self.decision.candidate.item

    @property
    def renumbered(self) -> bool:
        return self.old is not None and (self.number, self.copies) != (self.old.number, self.old.copies)

    def walk(self) -> Iterator["ChosenItem"]:
        yield self
        for each in self.inner:
            yield from each.walk()

    @property
    def with_options(self) -> str:
        line = self.writer.shortest(self.as_item({}), self.holder)
        return with_brackets(line.name, line.options)

    @property
    def _is_emptied(self) -> bool:
        """Whether it is a free item that was only there for what has now gone from it."""
        is_free = self.option.compiled.sort == "item" and self.option.prices[0] == 0
        return bool(is_free and self.old and self.old.implied and self.old.items and not self.inner)

    def as_item(self, made: dict["ChosenItem", RosterItem]) -> RosterItem:
        """Notes in `made` the roster item that it and each pick inside it has become."""
        inner = [each.as_item(made) for each in self.inner if not each._is_emptied]
        implied = bool(self.old and self.old.implied and not self.renumbered)
        made[self] = RosterItem(self.option, None, self.number, self.copies, inner, implied=implied)
        return made[self]


@frozen
class Solution:
    """A roster, with the interpreter's `outcome`. The roster as it was given has an empty `result`."""

    result: SolverResult
    army: list[ChosenItem]
    text: str
    outcome: Outcome
    lines: Mapping[ChosenItem, int | None] = field(factory=dict)
    is_afresh: bool = False


def write_and_check(model: RosterModel, result: SolverResult) -> Solution | None:
    """The roster may be illegal. None if no text is read back as this army."""
    task, army = model.task, _chosen_under(model.decisions.root, result, model.task.candidates.writer)
    made: dict[ChosenItem, RosterItem] = {}
    items = [each.as_item(made) for each in army]
    was = {new: each.old for each, new in made.items() if each.old}
    replaces = {new: old for each, new in made.items() if (old := each.decision.candidate.replaces)}
    text, ordered = task.line_map.text, task.game.order_matters
    change = RosterChange(text, items, was, task.points, replaces, fewest_lines=True, keeps_order=ordered)
    written = rewrite(task.checker, change)
    if not written or len(written.text) > limits.ROSTER_BYTES:
        return None
    lines = {each: written.read_as[new].line for each, new in made.items() if new in written.read_as}
    written.roster.header |= chosen_header(model, result)
    outcome = task.checker.check_roster(written.roster, task.points)
    new_text = written.text if written.text == text.text else without_verdict(written.text)
    return Solution(result, army, new_text, outcome, lines, written.is_afresh)


def chosen_header(model: RosterModel, result: SolverResult) -> dict[str, HeaderLine]:
    """The settings and limits that the solver has chosen, as a header would give them."""
    values, texts = {}, {code: text for text, code in model.text_codes.items()}
    for setting in model.task.ruleset.settings:
        if setting.symbol not in model.task.settings:
            number = result.value(model.settings[setting.symbol])
            is_switch = isinstance(setting.default, bool)
            values[setting.symbol.name] = bool(number) if is_switch else texts.get(int(number), number)
    for currency, (has_limit, limit) in model.free_limits.items():
        if result.holds(has_limit):
            values[currency] = divide(result.value(limit), TICKS)
    return {fold(name): HeaderLine(name, format_setting(value), 1) for name, value in values.items()}


def _chosen_under(holder: Decision, result: SolverResult, writer: RosterWriter) -> list[ChosenItem]:
    found: list[ChosenItem] = []
    present = (each for each in holder.inner if result.holds(each.present))
    for decision in sorted(present, key=lambda each: result.value(each.position)):
        inner = _chosen_under(decision, result, writer)
        chosen = ChosenItem(decision, writer, holder.candidate.compiled, *_numbers(decision, result), inner)
        if found and _can_share_line(found[-1], chosen):
            found[-1].number = (found[-1].number or 1) + (chosen.number or 1)
        else:
            found.append(chosen)
    return found


def _can_share_line(first: ChosenItem, second: ChosenItem) -> bool:
    """Whether two new units can share a line, as in `2 Cannon`."""
    option = first.option
    plain = has_separate_picks(option) and option.compiled.is_unit and not option.resolved.sized
    return (
        plain
        and option is second.option
        and all(each.decision.candidate.is_new for each in (first, second))
        and pair_exactly(first.as_item({}).items, second.as_item({}).items) is not None
    )


def _numbers(decision: Decision, result: SolverResult) -> tuple[int | None, int]:
    option, old = decision.candidate.option, decision.candidate.original
    count = int(result.value(decision.count))
    if option.resolved.sized:
        return int(result.value(decision.size)), count
    number = int(result.value(decision.number)) if decision.number else count
    if old and (old.number or old.copies > 1):
        if number == how_many(old):
            return old.number, old.copies
        if option.per_model or option.included:
            return number, 1
    return number if count > 1 else None, 1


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
        where = force and f" to {force}"
        if holds_units(new.option.compiled):
            name = numbered_name(new.writer.name(new.option, new.holder), new.number, new.copies)
            yield f"Added {name}{where}"
            yield from _unit_changes([], new.inner, new.option.name)
        else:
            yield f"Added {new.with_options}{where}"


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
    if added := [each.with_options for each in new.inner if not each.old]:
        yield f"{subject}now with {listed(added)}"
    for each in (each for each in item.items if each in kept):
        # In an imported game a character holds a model of the same name, which is not named again.
        is_itself = each.option.name == item.option.name and not kept[each].renumbered
        yield from _edits(each, kept[each], name if is_itself else each.option.name)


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
