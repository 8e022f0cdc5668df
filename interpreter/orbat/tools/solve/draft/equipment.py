"""Gives a drafted unit a likely size and a little equipment."""

from collections import Counter
from random import Random

from orbat.engine.options import CompiledOffer, Option
from orbat.engine.plans import CompiledEntry
from orbat.model.ruleset import ResolvedEntry
from orbat.tools.solve.draft.collection import Collection
from orbat.tools.solve.encode.candidates import Candidate, Scope

_SIZES = (5, 6, 8, 10, 12, 15, 16, 20, 24, 25, 30)
# Parts of the limit: what one unit may cost, and one option.
_UNIT_SHARE = (0.08, 0.16)
_OPTION_SHARE = 0.1
_FEW = 4
_DEEPEST = 8
# Options that are not wanted but at hand, for each offer. A unit with no more than `_ALL` has them all.
_SPARES = 2
_ALL = 14


class Outfitter:
    def __init__(self, scope: Scope, random: Random, limit: float, owned: Collection | None) -> None:
        self._scope, self._atlas, self._random = scope, scope.atlas, random
        self._limit, self._owned = limit, owned
        self._models: Counter[ResolvedEntry] = Counter()
        for each in scope.root.walk():
            if each.item and each.option.resolved.sized:
                self._models[each.option.resolved] += (each.item.number or 1) * each.item.copies

    def price(self, option: Option) -> float:
        """A guess, for one pick or one model."""
        if option.resolved.sized and any(cost.for_all_models for tier in option.costs for cost in tier):
            return self._limit / 100
        return max(0.0, float(self._atlas.prices(option)[0]))

    def minimum(self, option: Option) -> float:
        if option.compiled.is_force:
            return self._limit / 20
        return max(
            float(self._atlas.floor(option)), self.price(option) * (_SIZES[0] if option.resolved.sized else 1)
        )

    def has_more(self, holder: Candidate, option: Option) -> bool:
        return self._left(holder.compiled, option) > 0

    def _left(self, holder: CompiledEntry, option: Option) -> float:
        owned = self._owned and option.resolved.sized and self._owned.maximum(holder, option)
        return owned.maximum - self._models[option.resolved] if owned else float("inf")

    def size(self, price: float) -> int:
        """The usual sizes, as far as a unit's part of the points allows."""
        fitting = self._limit * self._random.uniform(*_UNIT_SHARE) / price if price and self._limit else 10
        sizes = [size for size in _SIZES if size <= fitting]
        return self._random.choice(sizes[-3:]) if sizes else max(1, min(_SIZES[0], round(fitting * 2)))

    def outfit(self, candidate: Candidate, depth: int = 0, extras: int = 0) -> float:
        """Gives what one of it would cost. `extras` is how many of the picks above it are optional."""
        each_model, once = self.price(candidate.option), 0.0
        offers = self._random.sample(candidate.compiled.terms, len(candidate.compiled.terms))
        for terms in (
            (offers if is_heading(candidate.option) else candidate.compiled.terms) if depth < _DEEPEST else ()
        ):
            for inner in self._choose(candidate, terms, extras):
                cost = (
                    self.outfit(
                        inner,
                        depth + 1,
                        extras + (not (inner.wanted and (terms.offer.must or is_heading(inner.option)))),
                    )
                    * inner.wanted
                )
                each_model, once = (
                    (each_model + cost, once) if inner.option.per_model else (each_model, once + cost)
                )
        if candidate.option.resolved.sized:
            size, left = self.size(each_model), self._left(self._scope.root.compiled, candidate.option)
            candidate.size = int(left) if 0 < left < size + _SIZES[0] else size
            self._models[candidate.option.resolved] += candidate.size * candidate.wanted
        return each_model * (candidate.size or 1) + once

    def leave_room(self, candidate: Candidate) -> None:
        """A unit that the roster has wants nothing, but may be what takes up the last few points."""
        self._scope.furnish([candidate], _ALL * 3)

    def _choose(self, holder: Candidate, terms: CompiledOffer, depth: int) -> list[Candidate]:
        there, offer = {each.option for each in holder.inner}, terms.offer
        options = [
            each
            for each in self._scope.choices(holder.compiled)
            if terms in each.offered_by and each not in there
        ]
        options = [
            each
            for each in options
            if offer.must or not (each.included or each.resolved.brings or each.compiled is holder.compiled)
        ]
        self._random.shuffle(options)
        options = [each for each in options if self._scope.may_add(holder.compiled, each)]
        liked = self._liked(holder, terms, options, depth)
        spares = (
            len(options)
            if len(holder.compiled.options) <= _ALL and depth < 1
            else _SPARES * (offer.must + (depth < 1))
        )
        chosen = {*liked, *[each for each in options if each not in liked][:spares]}
        asked = (each for each in options if not self._atlas.asked_for.isdisjoint(each.compiled.labels))
        chosen.update(sorted(asked, key=self.price)[:_SPARES] if depth < 2 else ())
        added = [
            self._scope.add(holder, each) for each in self._scope.choices(holder.compiled) if each in chosen
        ]
        for candidate in (each for each in added if each.option in liked):
            ceiling = self._atlas.ceiling(holder.compiled, candidate.option)
            in_ranks = (
                holder.compiled.is_unit
                and candidate.compiled.sort == "model"
                and (not ceiling or ceiling.maximum > _FEW)
            )
            candidate.wanted = self.size(self.price(candidate.option)) if in_ranks and offer.must else 1
        return added

    def _liked(
        self, holder: Candidate, terms: CompiledOffer, options: list[Option], depth: int
    ) -> list[Option]:
        offer = terms.offer
        if self._owned:
            options = sorted(
                options, key=lambda each: not (self._owned and self._owned.lists(holder.compiled, each))
            )
        if offer.must:
            return options if offer.apart else options[:1]
        if self._owned:
            listed = [each for each in options if self._owned.lists(holder.compiled, each)]
            return listed if offer.apart else listed[:1]
        dearest = self._limit * _OPTION_SHARE
        fair = [
            each
            for each in options
            if (each.prices[0] != 0 or is_heading(each)) and self.minimum(each) <= dearest
        ]
        if is_heading(holder.option):
            return [] if any(each.wanted for each in holder.inner) else fair[:1]
        if offer.apart and len(options) <= _FEW:
            return [each for each in fair if self._random.random() < 0.55 / (1 + depth)]
        return fair[:1] if self._random.random() < 0.55 / (1 + 2 * depth) else []


def is_heading(option: Option) -> bool:
    """A free item with options of its own only groups them, and is pointless with nothing under it."""
    return option.compiled.sort == "item" and option.prices[0] == 0 and bool(option.compiled.terms)
