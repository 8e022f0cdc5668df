"""Gives a drafted unit a likely size and a little equipment. Prices here are guesses, in ticks."""

from collections import Counter
from math import inf
from random import Random

from orbat.engine.entries import CompiledOffer, Option
from orbat.model.ruleset import ResolvedEntry
from orbat.tools.solve.draft.collection import OwnedCollection
from orbat.tools.solve.encode.candidates import CandidateItem, CandidateTree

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


class EquipmentDraft:
    def __init__(
        self, candidates: CandidateTree, random: Random, limit: float, owned: OwnedCollection | None
    ) -> None:
        self._candidates, self._game, self._random = candidates, candidates.game, random
        self._limit, self._owned = limit, owned
        self._models_used: Counter[ResolvedEntry] = Counter()
        for each in candidates.root.walk():
            if each.item and each.option.resolved.sized:
                self._models_used[each.option.resolved] += (each.item.number or 1) * each.item.copies

    def _price(self, option: Option) -> float:
        """The price of one pick, or of one model of a sized unit."""
        if option.resolved.sized and any(cost.for_all_models for tier in option.costs for cost in tier):
            return self._limit / 100
        return max(0.0, float(self._game.price_range(option)[0]))

    def lowest_cost(self, option: Option) -> float:
        if option.compiled.is_force:
            return self._limit / 20
        models = _SIZES[0] if option.resolved.sized else 1
        return max(float(self._game.min_cost(option)), self._price(option) * models)

    def models_left(self, holder: CandidateItem, option: Option) -> float:
        """How many of the owned models of a sized unit are not yet used."""
        owned = self._owned and option.resolved.sized and self._owned.maximum(holder.compiled, option)
        return owned.maximum - self._models_used[option.resolved] if owned else inf

    def _random_size(self, price: float) -> int:
        """One of the usual sizes, as far as a unit's share of the points allows."""
        fitting = self._limit * self._random.uniform(*_UNIT_SHARE) / price if price and self._limit else 10
        sizes = [size for size in _SIZES if size <= fitting]
        return self._random.choice(sizes[-3:]) if sizes else max(1, min(_SIZES[0], round(fitting * 2)))

    def equip(self, candidate: CandidateItem, depth: int = 0, optional_depth: int = 0) -> float:
        """Returns what one of it would cost. `optional_depth` counts the optional picks above it."""
        per_model, once, offers = self._price(candidate.option), 0.0, candidate.compiled.offers
        # The shuffle is drawn even where it is not used, so that each seed keeps its army.
        shuffled = self._random.sample(offers, len(offers))
        if is_heading(candidate.option):
            offers = shuffled
        for offer in offers if depth < _MAX_DEPTH else ():
            for inner in self._add_from_offer(candidate, offer, optional_depth):
                is_required = inner.wanted and (offer.offer.must or is_heading(inner.option))
                cost = self.equip(inner, depth + 1, optional_depth + (0 if is_required else 1)) * inner.wanted
                if inner.option.per_model:
                    per_model += cost
                else:
                    once += cost
        if candidate.option.resolved.sized:
            size = self._random_size(per_model)
            left = self.models_left(self._candidates.root, candidate.option)
            candidate.wanted_size = int(left) if 0 < left < size + _SIZES[0] else size
            self._models_used[candidate.option.resolved] += candidate.wanted_size * candidate.wanted
        return per_model * (candidate.wanted_size or 1) + once

    def add_spares(self, candidate: CandidateItem) -> None:
        """The draft wants no change to a unit that the roster has, but one may use up the last few points."""
        self._candidates.add_options([candidate], _SHORT_LIST * 3)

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
        if is_heading(holder.option):
            return [] if any(each.wanted for each in holder.inner) else fair[:1]
        if apart and len(options) <= _FEW:
            return [each for each in fair if self._random.random() < _OPTION_CHANCE / (1 + depth)]
        return fair[:1] if self._random.random() < _OPTION_CHANCE / (1 + 2 * depth) else []

    def _is_worth_buying(self, option: Option) -> bool:
        is_upgrade = option.prices[0] != 0 or is_heading(option)
        return is_upgrade and self.lowest_cost(option) <= self._limit * _OPTION_SHARE


def is_heading(option: Option) -> bool:
    """A free item with options of its own only groups them, and is pointless with nothing under it."""
    return option.compiled.sort == "item" and option.prices[0] == 0 and bool(option.compiled.offers)
