"""Drafts the units of an army at random, as a player might choose them, with little regard for the rules.

The draft is a set of candidates that are marked as `wanted`. The solver keeps as near to it as the rules
allow. Its sums are only guesses, so they are floats, in ticks.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from random import Random

from orbat.check.category_bars import CategoryTotal, category_bars
from orbat.check.outcome import Outcome
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.entries import Option
from orbat.engine.picks import TICKS, EvaluationError, StepLimitError
from orbat.model.symbols import POINTS
from orbat.roster.writer import how_many
from orbat.tools.solve.draft.collection import OwnedCollection
from orbat.tools.solve.draft.equipment import EquipmentDraft
from orbat.tools.solve.encode.candidates import CandidateItem
from orbat.tools.solve.encode.game_index import has_separate_picks, included_count
from orbat.tools.solve.search.task import SolveTask

_MAX_UNITS = 48
_MAX_SPARES = 20
_MAX_FORCE_DEPTH = 3
# A game without points is drafted as if it had this limit, and as if this many free units would fill it.
_NOMINAL_LIMIT, _FREE_UNITS = 1000, 8
_ALLIES_CHANCE = 0.3
# How much more is spent on the rank and file than on another category.
_CORE_WEIGHT = 3
# A category's last unit may take it this far past its budget.
_OVERSPEND = 1.3


class UnitDraft:
    def __init__(self, task: SolveTask, seed: int, owned: OwnedCollection | None) -> None:
        self._task, self._candidates, self._game = task, task.candidates, task.game
        self._random = Random(seed)
        self._limit = float(task.game.limits.get(POINTS) or (task.outcome.limit or _NOMINAL_LIMIT) * TICKS)
        self._equipment = EquipmentDraft(task.candidates, self._random, self._limit, owned)
        self._shares = {each.category: each for each in _shares(task)}
        self._fielded = Counter(each.option.resolved for each in task.candidates.root.walk())

    def add_candidates(self) -> None:
        root = self._candidates.root
        for candidate in [each for each in root.walk() if each.item and not each.compiled.is_force]:
            self._equipment.add_spares(candidate)
        self._draft_under(root, self._limit - float(self._task.outcome.costs.get(POINTS, 0) * TICKS), 0)

    def _draft_under(self, holder: CandidateItem, budget: float, depth: int) -> float:
        """Drafts into the army or a force, and returns what that would cost."""
        options = [
            each
            for each in self._candidates.options(holder.compiled)
            if each.compiled.is_unit or (each.compiled.is_force and depth < _MAX_FORCE_DEPTH)
            if self._candidates.may_add(holder, each)
        ]
        for option in dict.fromkeys(each for _, each in holder.compiled.has if has_separate_picks(each)):
            self._name_included(holder, option)
        self._random.shuffle(options)
        options.sort(key=lambda each: self._fielded[each.resolved])
        units = [each for each in options if not _is_detachment(each) and each.offered_by and not each.swap]
        forces = [each for each in holder.inner if _is_detachment(each.option)]
        if not forces:
            needed = _detachments_needed(list(filter(_is_detachment, options)), bool(units))
            forces = [self._add(holder, each, wanted=True) for each in needed]
        share = budget / (len(forces) + bool(units) or 1)
        spent = sum(self._draft_under(each, share, depth + 1) for each in forces)
        spent += self._draft_by_category(holder, units, budget - spent, depth)
        self._add_spares(holder, [*units, *(each for each in options if each.swap)])
        return spent

    def _name_included(self, holder: CandidateItem, option: Option) -> None:
        """The units that a fixed list comes with are named, because a player wants to see the whole army."""
        named = sum(how_many(each.item) for each in holder.inner if each.item and each.option is option)
        if self._candidates.can_name(holder, option):
            for _ in range(min(included_count(holder.compiled, option) - named, _MAX_UNITS)):
                self._equipment.equip(self._add(holder, option, wanted=True))

    def _add(self, holder: CandidateItem, option: Option, wanted: bool) -> CandidateItem:
        candidate = self._candidates.add(holder, option)
        candidate.wanted = int(wanted)
        # Where each copy needs a slot of its own, the draft makes enough slots without repeats.
        candidate.may_repeat &= not (wanted and self._game.tells_copies_apart)
        self._fielded[option.resolved] += candidate.wanted
        return candidate

    def _draft_by_category(
        self, holder: CandidateItem, options: list[Option], budget: float, depth: int
    ) -> float:
        """Keeps adding a unit to whichever category has the most left to spend."""
        groups: dict[str, list[Option]] = {}
        for option in options:
            groups.setdefault(_category(option), []).append(option)
        budgets = self._category_budgets(groups, budget, depth)
        queues = {name: self._in_turn(holder, group) for name, group in groups.items()}
        spent = 0.0
        drafted: list[CandidateItem] = []
        while budgets and spent < budget and len(drafted) < _MAX_UNITS:
            name = max(budgets, key=budgets.__getitem__)
            room = min(budget - spent, max(budgets[name], 0) * _OVERSPEND)
            tried = islice(queues[name], len(groups[name]))
            drawn = next((each for each in tried if self._equipment.lowest_cost(each) <= room), None)
            if drawn is None:
                left = max(budgets.pop(name), 0)
                budgets = {each: amount + left / len(budgets) for each, amount in budgets.items()}
                continue
            drafted.append(candidate := self._add(holder, drawn, wanted=True))
            if drawn.compiled.is_force:
                cost = self._draft_under(candidate, room / _OVERSPEND, depth + 1)
            else:
                cost = self._equipment.equip(candidate)
            cost = cost or self._limit / _FREE_UNITS
            spent += cost
            budgets[name] = -1 if drawn.compiled.is_force else budgets[name] - cost
        if len(drafted) == _MAX_UNITS and spent and not self._game.order_matters:
            # A very large army repeats the units that it has.
            for each in drafted:
                each.may_repeat, each.wanted = True, round(budget / spent)
            return budget
        return spent

    def _category_budgets(
        self, groups: dict[str, list[Option]], budget: float, depth: int
    ) -> dict[str, float]:
        weights = {}
        for name, group in groups.items():
            minimum = self._shares[name].minimum if name in self._shares else None
            is_allies = all(each.compiled.is_force for each in group)
            if not is_allies or minimum or len(groups) == 1 or self._random.random() < _ALLIES_CHANCE:
                is_core = minimum or sum(each.resolved.sized for each in group) * 2 > len(group)
                weight = _CORE_WEIGHT if is_core else min(1.5, len(group) ** 0.5 / 2)
                weights[name] = weight * self._random.uniform(0.7, 1.3)
        known = self._shares if depth == 0 else {}
        spent = {name: float(known[name].points * TICKS) if name in known else 0 for name in weights}
        budgets = {}
        for name, weight in weights.items():
            target = (budget + sum(spent.values())) * weight / sum(weights.values())
            if name in known and (maximum := known[name].maximum) is not None:
                target = min(target, float(maximum * TICKS) * 0.8)
            budgets[name] = target - spent[name]
        return budgets

    def _in_turn(self, holder: CandidateItem, group: list[Option]) -> Iterator[Option]:
        """Goes round the options, so that none comes twice before all have come once."""
        skipped = 0
        for option in cycle(group):
            has_room = self._candidates.has_room(holder, option, self._fielded[option.resolved])
            if has_room and self._equipment.models_left(holder, option) > 0:
                skipped = 0
                yield option
            elif (skipped := skipped + 1) > len(group):
                return

    def _add_spares(self, holder: CandidateItem, options: list[Option]) -> None:
        """Adds units that the solver may use where the rules need them, or where the draft falls short."""
        drafted = Counter(each.option for each in holder.inner if not each.item)
        units = [each for each in options if has_separate_picks(each) and each.compiled.is_unit]
        units.sort(key=lambda each: (not self._game.is_likely_needed(each), drafted[each]))
        for option in units[: _MAX_SPARES // 3 if _category(holder.option) else _MAX_SPARES]:
            is_needed, is_sized = self._game.is_likely_needed(option), option.resolved.sized
            is_useful = is_needed or is_sized or not drafted[option]
            if is_useful and self._candidates.has_room(holder, option, drafted[option]):
                self._equipment.equip(spare := self._add(holder, option, wanted=False))
                spare.may_repeat |= is_needed and not is_sized


def _category(option: Option) -> str:
    category = option.category or option.compiled.top_category
    return category.name if category and option.compiled.is_force == option.compiled.closes else ""


def _is_detachment(option: Option) -> bool:
    """Whether it is a force that only groups units. Allies, by contrast, have a category of their own."""
    return option.compiled.is_force and not _category(option)


def _detachments_needed(options: list[Option], has_units: bool) -> list[Option]:
    """Those that the rules demand by name. Failing that, the broadest, if the army cannot do without one."""
    required = [each for each in options if any(by.offer.must for by in each.offered_by)]
    by_name = [each for each in options if any(by.offer.must and by.offer.apart for by in each.offered_by)]
    if by_name or not options or (has_units and not required):
        return by_name
    return [max(options, key=lambda each: len(each.compiled.options))]


def _shares(task: SolveTask) -> list[CategoryTotal]:
    """Each category's points and bounds. A roster with only a header has no army, so one is built."""
    if task.outcome.army or task.roster.items:
        return category_bars(task.outcome)
    engine = task.checker.engine
    with suppress(TooManyPicksError, EvaluationError, StepLimitError):
        return category_bars(Outcome((), engine, build_army([], engine, task.setup, [])))
    return []
