"""Turns the solver's answer into roster items, and has them written into the roster's text."""

from collections.abc import Iterable, Iterator

from attrs import define

from orbat.base import limits
from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.describe.picks import numbered_name
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.roster_items import RosterItem
from orbat.rewrite.change import RosterChange
from orbat.rewrite.read_back import RewrittenRoster, pair_exactly
from orbat.rewrite.rewriter import rewrite
from orbat.rewrite.text import ListText
from orbat.roster.writer import RosterWriter, WrittenLine, how_many
from orbat.tools.solve.encode.candidates import CandidateTree
from orbat.tools.solve.encode.decision_variables import Decision
from orbat.tools.solve.encode.game_index import has_separate_picks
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

    @property
    def counted(self) -> str:
        return numbered_name(self.writer.name(self.option, self.holder), self.number, self.copies)

    @property
    def bracketed(self) -> str:
        return self.writer.bracketed(self.as_item({}), self.holder)

    @property
    def shortest(self) -> WrittenLine:
        return self.writer.shortest(self.as_item({}), self.holder)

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


def chosen_under(holder: Decision, result: SolverResult, candidates: CandidateTree) -> list[ChosenItem]:
    picks = [
        ChosenItem(
            decision,
            candidates.writer,
            holder.candidate.compiled,
            *_numbers(decision, result),
            chosen_under(decision, result, candidates),
        )
        for decision in sorted(holder.inner, key=lambda each: result.value(each.position))
        if result.holds(decision.present)
    ]
    merged: list[ChosenItem] = []
    for chosen in picks:
        if merged and _can_share_line(merged[-1], chosen):
            merged[-1].number = (merged[-1].number or 1) + (chosen.number or 1)
        else:
            merged.append(chosen)
    return merged


def write_solution(
    army: list[ChosenItem], checker: Checker, text: ListText, points: Exact | None, ordered: bool
) -> tuple[RewrittenRoster, dict[ChosenItem, int | None]] | None:
    """The roster's new text, and the line of each pick in it. None if no text is read back as this army.

    `ordered` is whether the order of the lines can change a price or a verdict.
    """
    made: dict[ChosenItem, RosterItem] = {}
    items = [each.as_item(made) for each in army]
    was = {new: each.old for each, new in made.items() if each.old}
    replaces = {new: old for each, new in made.items() if (old := each.decision.candidate.replaces)}
    change = RosterChange(text, items, was, points, replaces, fewest_lines=True, keeps_order=ordered)
    written = rewrite(checker, change)
    if not written or len(written.text) > limits.ROSTER_BYTES:
        return None
    return written, {each: written.read_as[new].line for each, new in made.items() if new in written.read_as}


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


def all_chosen(army: Iterable[ChosenItem]) -> Iterator[ChosenItem]:
    for each in army:
        yield each
        yield from all_chosen(each.inner)
