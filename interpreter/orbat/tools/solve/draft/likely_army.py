"""What `fill` would like an army to be: one drafted at random, with little regard for the rules.

The draft is a set of candidates that are marked as `wanted`. The solver keeps as near to it as the rules
allow, by minimising `penalty`. The draft's sums are only guesses, so they are floats, in ticks.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from math import inf
from random import Random

from orbat.check.category_bars import CategoryTotal, category_bars
from orbat.check.outcome import Outcome
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.entries import CompiledOffer, Option
from orbat.engine.picks import TICKS, EvaluationError, StepLimitError
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import POINTS
from orbat.roster.writer import how_many
from orbat.tools.solve.draft.owned_models import OwnedCollection
from orbat.tools.solve.encode.candidates import CandidateItem
from orbat.tools.solve.encode.decision_variables import Decision
from orbat.tools.solve.encode.game_index import has_separate_picks, holds_units, included_count
from orbat.tools.solve.encode.linear import Linear, count_true, one_if, total
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.search.edit_distance import LineCounts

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

_SIZES = (5, 6, 8, 10, 12, 15, 16, 20, 24, 25, 30)
# What one unit and one option may cost, as shares of the points limit.
_UNIT_SHARE = (0.08, 0.16)
_OPTION_SHARE = 0.1
_OPTION_CHANCE = 0.55
_FEW = 4
_MAX_DEPTH = 8
# Spares are candidates that the draft does not want, but that the solver may use. Each offer gets a few,
# and a unit with a short list of options gets them all.
_SPARES = 2
_SHORT_LIST = 14

# The penalty for each fault.
SPENDING_NOTHING = 20_000
_IGNORED_ADVICE, _EMPTY_FORCE, _EDITED_LINE = 2000, 2000, 500
_MISSING_UNIT, _OTHER_UNIT, _FURTHER_COPY = 100, 120, 60
_MISSING_OPTION, _OTHER_OPTION = 12, 40
# This one is shared among the models of a unit, so one model matters more in a small unit.
_WRONG_SIZE = 100

_USUAL_SIZE = 15


class ArmyDraft:
    def __init__(self, task: SolveTask, seed: int, owned: OwnedCollection | None) -> None:
        self._task, self._candidates, self._game = task, task.candidates, task.game
        self._random, self._owned = Random(seed), owned
        self._limit = float(task.game.limits.get(POINTS) or (task.outcome.limit or _NOMINAL_LIMIT) * TICKS)
        self._shares = {each.category: each for each in _shares(task)}
        self._fielded = Counter(each.option.resolved for each in task.candidates.root.walk())
        self._models_used: Counter[ResolvedEntry] = Counter()
        for each in task.candidates.root.walk():
            if each.item and each.option.resolved.sized:
                self._models_used[each.option.resolved] += (each.item.number or 1) * each.item.copies

    def add_candidates(self) -> None:
        root = self._candidates.root
        for candidate in [each for each in root.walk() if each.item and not each.compiled.is_force]:
            # No change is wanted to a unit that the roster has, but one may use up the last few points.
            self._candidates.add_options([candidate], _SHORT_LIST * 3)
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
        spent += self._draft_units(holder, units, budget - spent, depth)
        self._add_spares(holder, [*units, *(each for each in options if each.swap)])
        return spent

    def _name_included(self, holder: CandidateItem, option: Option) -> None:
        """The units that a fixed list comes with are named, because a player wants to see the whole army."""
        named = sum(how_many(each.item) for each in holder.inner if each.item and each.option is option)
        if self._candidates.can_name(holder, option):
            for _ in range(min(included_count(holder.compiled, option) - named, _MAX_UNITS)):
                self._equip(self._add(holder, option, wanted=True))

    def _add(self, holder: CandidateItem, option: Option, wanted: bool) -> CandidateItem:
        candidate = self._candidates.add(holder, option)
        candidate.wanted = int(wanted)
        # Where each copy needs a slot of its own, the draft makes enough slots without repeats.
        candidate.may_repeat &= not (wanted and self._game.tells_copies_apart)
        self._fielded[option.resolved] += candidate.wanted
        return candidate

    def _draft_units(self, holder: CandidateItem, options: list[Option], budget: float, depth: int) -> float:
        """Keeps adding a unit to whichever category has the most left to spend."""
        groups: dict[str, list[Option]] = {}
        for option in options:
            groups.setdefault(_category(option), []).append(option)
        budgets = self._budgets(groups, budget, depth)
        queues = {name: self._in_turn(holder, group) for name, group in groups.items()}
        spent = 0.0
        drafted: list[CandidateItem] = []
        while budgets and spent < budget and len(drafted) < _MAX_UNITS:
            name = max(budgets, key=budgets.__getitem__)
            room = min(budget - spent, max(budgets[name], 0) * _OVERSPEND)
            tried = islice(queues[name], len(groups[name]))
            drawn = next((each for each in tried if self._lowest_cost(each) <= room), None)
            if drawn is None:
                left = max(budgets.pop(name), 0)
                budgets = {each: amount + left / len(budgets) for each, amount in budgets.items()}
                continue
            drafted.append(candidate := self._add(holder, drawn, wanted=True))
            if drawn.compiled.is_force:
                cost = self._draft_under(candidate, room / _OVERSPEND, depth + 1)
            else:
                cost = self._equip(candidate)
            cost = cost or self._limit / _FREE_UNITS
            spent += cost
            budgets[name] = -1 if drawn.compiled.is_force else budgets[name] - cost
        if len(drafted) == _MAX_UNITS and spent and not self._game.order_matters:
            # A very large army repeats the units that it has.
            for each in drafted:
                each.may_repeat, each.wanted = True, round(budget / spent)
            return budget
        return spent

    def _budgets(self, groups: dict[str, list[Option]], budget: float, depth: int) -> dict[str, float]:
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
            if has_room and self._models_left(holder, option) > 0:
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
                self._equip(spare := self._add(holder, option, wanted=False))
                spare.may_repeat |= is_needed and not is_sized

    # Sizes and equipment

    def _price(self, option: Option) -> float:
        """The price of one pick, or of one model of a sized unit."""
        if option.resolved.sized and any(cost.for_all_models for tier in option.costs for cost in tier):
            return self._limit / 100
        return max(0.0, float(self._game.price_range(option)[0]))

    def _lowest_cost(self, option: Option) -> float:
        if option.compiled.is_force:
            return self._limit / 20
        models = _SIZES[0] if option.resolved.sized else 1
        return max(float(self._game.min_cost(option)), self._price(option) * models)

    def _models_left(self, holder: CandidateItem, option: Option) -> float:
        """How many of the owned models of a sized unit are not yet used."""
        owned = self._owned and option.resolved.sized and self._owned.maximum(holder.compiled, option)
        return owned.maximum - self._models_used[option.resolved] if owned else inf

    def _random_size(self, price: float) -> int:
        """One of the usual sizes, as far as a unit's share of the points allows."""
        fitting = self._limit * self._random.uniform(*_UNIT_SHARE) / price if price and self._limit else 10
        sizes = [size for size in _SIZES if size <= fitting]
        return self._random.choice(sizes[-3:]) if sizes else max(1, min(_SIZES[0], round(fitting * 2)))

    def _equip(self, candidate: CandidateItem, depth: int = 0, optional_depth: int = 0) -> float:
        """Returns what one of it would cost. `optional_depth` counts the optional picks above it."""
        per_model, once, offers = self._price(candidate.option), 0.0, candidate.compiled.offers
        # The shuffle is drawn even where it is not used, so that each seed keeps its army.
        shuffled = self._random.sample(offers, len(offers))
        if _is_heading(candidate.option):
            offers = shuffled
        for offer in offers if depth < _MAX_DEPTH else ():
            for inner in self._add_from_offer(candidate, offer, optional_depth):
                is_required = inner.wanted and (offer.offer.must or _is_heading(inner.option))
                optional = optional_depth if is_required else optional_depth + 1
                cost = self._equip(inner, depth + 1, optional) * inner.wanted
                if inner.option.per_model:
                    per_model += cost
                else:
                    once += cost
        if candidate.option.resolved.sized:
            size = self._random_size(per_model)
            left = self._models_left(self._candidates.root, candidate.option)
            candidate.wanted_size = int(left) if 0 < left < size + _SIZES[0] else size
            self._models_used[candidate.option.resolved] += candidate.wanted_size * candidate.wanted
        return per_model * (candidate.wanted_size or 1) + once

    def _add_from_offer(self, holder: CandidateItem, offer: CompiledOffer, depth: int) -> list[CandidateItem]:
        candidates, must, covered = self._candidates, offer.offer.must, {each.option for each in holder.inner}
        offered = [each for each in candidates.offered(holder, offer) if each not in covered]
        options = [
            each
            for each in offered
            if must or not (each.included or each.resolved.brings or each.compiled is holder.compiled)
        ]
        self._random.shuffle(options)
        options = [each for each in options if candidates.may_add(holder, each)]
        wanted = self._wanted(holder, offer, options, depth)
        spares = [each for each in options if each not in wanted]
        if depth > 0:
            spares = spares[:_SPARES] if must else []
        elif len(holder.compiled.options) > _SHORT_LIST:
            spares = spares[: 2 * _SPARES if must else _SPARES]
        if depth < 2:
            spares += sorted(filter(self._game.is_likely_needed, options), key=self._price)[:_SPARES]
        chosen = {*wanted, *spares}
        added = [candidates.add(holder, each) for each in offered if each in chosen]
        for each in (each for each in added if each.option in wanted):
            is_rank_and_file = must and holder.compiled.is_unit and each.compiled.sort == "model"
            is_many = is_rank_and_file and candidates.has_room(holder, each.option, _FEW)
            each.wanted = self._random_size(self._price(each.option)) if is_many else 1
        return added

    def _wanted(
        self, holder: CandidateItem, offer: CompiledOffer, options: list[Option], depth: int
    ) -> list[Option]:
        must, apart = offer.offer.must, offer.offer.apart
        if self._owned:
            listed = [each for each in options if self._owned.lists(holder.compiled, each)]
            options = listed + [each for each in options if must and each not in listed]
        if must or self._owned:
            return options if apart else options[:1]
        fair = [each for each in options if self._is_worth_buying(each)]
        if _is_heading(holder.option):
            return [] if any(each.wanted for each in holder.inner) else fair[:1]
        if apart and len(options) <= _FEW:
            return [each for each in fair if self._random.random() < _OPTION_CHANCE / (1 + depth)]
        return fair[:1] if self._random.random() < _OPTION_CHANCE / (1 + 2 * depth) else []

    def _is_worth_buying(self, option: Option) -> bool:
        is_upgrade = option.prices[0] != 0 or _is_heading(option)
        return is_upgrade and self._lowest_cost(option) <= self._limit * _OPTION_SHARE


def _category(option: Option) -> str:
    category = option.category or option.compiled.top_category
    return category.name if category and option.compiled.is_force == option.compiled.charges_contents else ""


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


def _is_heading(option: Option) -> bool:
    """A free item with options of its own only groups them, and is pointless with nothing under it."""
    return option.compiled.sort == "item" and option.prices[0] == 0 and bool(option.compiled.offers)


def penalty(model: RosterModel) -> Linear:
    """For an army that differs from the draft, or that a player would find odd."""
    advice = count_true(~each for each in model.advice_followed) * _IGNORED_ADVICE
    lines = LineCounts(model).changed * _EDITED_LINE
    return total([advice, lines, *_penalties_under(model.decisions.root, model.builder)])


def _penalties_under(holder: Decision, builder: ModelBuilder) -> Iterator[Linear]:
    for decision in holder.inner:
        candidate, present, item = decision.candidate, one_if(decision.present), decision.candidate.item
        is_force = candidate.compiled.is_force
        is_unit = candidate.compiled.is_unit and holds_units(holder.candidate.compiled)
        if candidate.wanted and not is_force:
            yield (one_if(holder.present) - present) * (_MISSING_UNIT if is_unit else _MISSING_OPTION)
        elif candidate.is_split_off:
            yield present * _EDITED_LINE
        elif not item:
            yield present * (_OTHER_UNIT if is_unit else _OTHER_OPTION)
        count = how_many(item) if item and not candidate.option.per_model else candidate.wanted or 1
        if count > 1:
            yield from _wrong_number(decision.count, present, count, builder)
        else:
            yield (decision.count.as_exact() - present) * (_FURTHER_COPY + (_OTHER_UNIT if is_unit else 0))
        yield decision.position
        if candidate.option.resolved.sized:
            size = (item and item.number) or candidate.wanted_size or _USUAL_SIZE
            yield from _wrong_number(decision.size, present, size, builder)
        if (is_force or _is_heading(candidate.option)) and decision.inner and not item:
            is_empty = builder.all([decision.present, *(~each.present for each in decision.inner)])
            yield one_if(is_empty) * (_EMPTY_FORCE if is_force else _OTHER_OPTION)
        yield from _penalties_under(decision, builder)


def _wrong_number(number: Linear, present: Linear, wanted: int, builder: ModelBuilder) -> Iterator[Linear]:
    """A model or two matter little. Each one beyond a quarter of what is wanted matters much more."""
    beyond_quarter = builder.new_int(0, max(0, builder.bounds(number)[1], wanted))
    distance = builder.distance(number.as_exact() - present * wanted)
    builder.require_at_most(distance, beyond_quarter + Linear(wanted // 4))
    yield distance * max(3, _WRONG_SIZE // wanted)
    yield beyond_quarter * max(10, 3 * _WRONG_SIZE // wanted)
