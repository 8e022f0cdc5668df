"""Sketches an army as a player might, heedless of the rules. The solver keeps as near it as it can."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from random import Random

from orbat.check.outcome import Outcome
from orbat.check.shares import Share, shares
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.options import Option
from orbat.engine.picks import TICKS, EvaluationError, StepLimitError
from orbat.model.symbols import POINTS
from orbat.roster.writer import how_many
from orbat.tools.solve.draft.collection import Collection
from orbat.tools.solve.draft.equipment import Outfitter
from orbat.tools.solve.encode.candidates import Candidate, stands_alone
from orbat.tools.solve.search.task import Question

_MOST_UNITS = 48
_MOST_RESERVES = 20
_DEEPEST_FORCE = 3
# A game without points is drafted as if it had this limit, and a free unit as if it cost a part of it.
_NOMINAL, _FREE_UNITS = 1000, 8
# How often an army has allies or the like, and how much likelier the rank and file are than the rest.
_ALLIED = 0.3
_BACKBONE = 3


class Draft:
    """Its sums are only guesses, and so are floats, in ticks."""

    def __init__(self, question: Question, seed: int, owned: Collection | None) -> None:
        self._question, self._scope, self._random = question, question.scope, Random(seed)
        self._limit = float(question.atlas.limits.get(POINTS) or (question.outcome.limit or _NOMINAL) * TICKS)
        self.outfitter = Outfitter(self._scope, self._random, self._limit, owned)
        self._shares = {each.category: each for each in _shares(question)}
        self._fielded = Counter(each.option.resolved for each in self._scope.root.walk())

    def sketch(self) -> None:
        root = self._scope.root
        for candidate in [each for each in root.walk() if each.item and not each.compiled.is_force]:
            self.outfitter.leave_room(candidate)
        left = self._limit - float(self._question.outcome.costs.get(POINTS, 0) * TICKS)
        self._recruit(root, left, 0)

    def _recruit(self, holder: Candidate, budget: float, depth: int) -> float:
        """Into the army or a force. Gives what the draft would cost."""
        options = [
            each for each in self._scope.choices(holder.compiled) if self._may_add(holder, each, depth)
        ]
        for option in dict.fromkeys(each for _, each in holder.compiled.has if stands_alone(each)):
            self._write_out(holder, option)
        self._random.shuffle(options)
        options.sort(key=lambda each: self._fielded[each.resolved])
        hosts = [each for each in options if each.compiled.is_force and not _category(each)]
        units = [each for each in options if each not in hosts and each.offered_by and not each.swap]
        fielded = [each for each in holder.inner if each.compiled.is_force and not _category(each.option)]
        if hosts and not fielded:
            needed = [
                each
                for each in hosts
                if any(terms.offer.must and terms.offer.apart for terms in each.offered_by)
            ]
            if needed or not units or any(terms.offer.must for each in hosts for terms in each.offered_by):
                fielded = [
                    self._add(holder, each, wanted=True)
                    for each in needed or [max(hosts, key=lambda each: len(each.compiled.options))]
                ]
        share = budget / (len(fielded) + bool(units) or 1)
        spent = sum(self._recruit(each, share, depth + 1) for each in fielded)
        spent += self._by_category(holder, units, budget - spent, depth)
        self._reserves(holder, [*units, *(each for each in options if each.swap)], depth)
        return spent

    def _may_add(self, holder: Candidate, option: Option, depth: int) -> bool:
        fits = option.compiled.is_unit or (option.compiled.is_force and depth < _DEEPEST_FORCE)
        return fits and self._scope.may_add(holder.compiled, option)

    def _write_out(self, holder: Candidate, option: Option) -> None:
        """What a fixed list comes with is named, because a player wants to see the whole army."""
        given = sum(
            1 if option.resolved.sized else said.number or 1
            for said, each in holder.compiled.has
            if each is option
        )
        named = sum(how_many(each.item) for each in holder.inner if each.item and each.option is option)
        for _ in range(min(given - named, _MOST_UNITS) if self._scope.name(holder.compiled, option) else 0):
            self.outfitter.outfit(self._add(holder, option, wanted=True))

    def _add(self, holder: Candidate, option: Option, wanted: bool) -> Candidate:
        candidate = self._scope.add(holder, option)
        candidate.wanted = int(wanted)
        # Where each of several needs a slot, a draft has enough slots as it is.
        candidate.several &= not (wanted and self._scope.atlas.tells_apart)
        self._fielded[option.resolved] += wanted
        return candidate

    def _by_category(self, holder: Candidate, options: list[Option], budget: float, depth: int) -> float:
        groups: dict[str, list[Option]] = {}
        for option in options:
            groups.setdefault(_category(option), []).append(option)
        wants = self._wants(groups, budget, depth)
        decks = {name: self._deck(holder, group) for name, group in groups.items()}
        spent = 0.0
        drafted: list[Candidate] = []
        while wants and spent < budget and len(drafted) < _MOST_UNITS:
            name = max(wants, key=wants.__getitem__)
            room = min(budget - spent, max(wants[name], 0) * 1.3)
            drawn = next(
                (
                    each
                    for each, _ in zip(decks[name], groups[name], strict=False)
                    if self.outfitter.minimum(each) <= room
                ),
                None,
            )
            if drawn is None:
                left = wants.pop(name)
                wants = {each: want + max(left, 0) / len(wants) for each, want in wants.items()}
                continue
            drafted.append(candidate := self._add(holder, drawn, wanted=True))
            cost = (
                self._recruit(candidate, room / 1.3, depth + 1)
                if drawn.compiled.is_force
                else self.outfitter.outfit(candidate)
            )
            cost = cost or self._limit / _FREE_UNITS
            spent, wants[name] = spent + cost, -1 if drawn.compiled.is_force else wants[name] - cost
        if len(drafted) == _MOST_UNITS and spent and not self._scope.atlas.ordered:
            for each in drafted:
                each.several, each.wanted = True, round(budget / spent)
            return budget
        return spent

    def _wants(self, groups: dict[str, list[Option]], budget: float, depth: int) -> dict[str, float]:
        """What to spend on each category."""
        weights = {}
        for name, group in groups.items():
            share = self._shares.get(name, Share(name, 0))
            forces = all(each.compiled.is_force for each in group)
            if not forces or share.minimum or len(groups) == 1 or self._random.random() < _ALLIED:
                backbone = share.minimum or sum(each.resolved.sized for each in group) * 2 > len(group)
                weights[name] = (
                    _BACKBONE if backbone else min(1.5, len(group) ** 0.5 / 2)
                ) * self._random.uniform(0.7, 1.3)
        known = self._shares if depth == 0 else {}
        there = {name: float(known[name].points * TICKS) if name in known else 0 for name in weights}
        wants = {}
        for name, weight in weights.items():
            want = (budget + sum(there.values())) * weight / sum(weights.values())
            if name in known and (maximum := known[name].maximum) is not None:
                want = min(want, float(maximum * TICKS) * 0.8)
            wants[name] = want - there[name]
        return wants

    def _deck(self, holder: Candidate, group: list[Option]) -> Iterator[Option]:
        """Each in turn, so that nothing comes twice before all have come once."""
        passed = 0
        for option in cycle(group):
            ceiling = self._scope.atlas.ceiling(holder.compiled, option)
            if (not ceiling or self._fielded[option.resolved] < ceiling.maximum) and self.outfitter.has_more(
                holder, option
            ):
                passed = 0
                yield option
            elif (passed := passed + 1) > len(group):
                return

    def _reserves(self, holder: Candidate, options: list[Option], depth: int) -> None:
        """Units that the solver may call on where the rules ask for them, or the draft falls short."""
        drafted = Counter(each.option for each in holder.inner if not each.item)
        units = sorted(
            (each for each in options if stands_alone(each) and each.compiled.is_unit),
            key=lambda each: (self._scope.atlas.asked_for.isdisjoint(each.compiled.labels), drafted[each]),
        )
        for option in units[: _MOST_RESERVES // (1 + 2 * bool(_category(holder.option)))]:
            ceiling = self._scope.atlas.ceiling(holder.compiled, option)
            asked = not self._scope.atlas.asked_for.isdisjoint(option.compiled.labels)
            if (not drafted[option] or option.resolved.sized or asked) and (
                not ceiling or drafted[option] < ceiling.maximum
            ):
                self.outfitter.outfit(reserve := self._add(holder, option, wanted=False))
                reserve.several |= asked and not option.resolved.sized


def _category(option: Option) -> str:
    category = option.category or option.compiled.top_category
    return category.name if category and option.compiled.is_force == option.compiled.closes else ""


def _shares(question: Question) -> list[Share]:
    if question.outcome.army or question.roster.items:
        return shares(question.outcome)
    engine = question.checker.engine
    with suppress(TooManyPicksError, EvaluationError, StepLimitError):
        return shares(Outcome((), engine, build_army([], engine, question.setup, [])))
    return []
