"""The least that one pick can cost, with what it must take and with every refund that it may."""

from math import inf
from typing import TYPE_CHECKING

from orbat.base.intervals import Bound
from orbat.engine.arithmetic import literal_value
from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.model.symbols import PLAIN

if TYPE_CHECKING:
    from orbat.tools.solve.encode.game_index import Atlas


class Floors:
    def __init__(self, atlas: "Atlas") -> None:
        self._atlas = atlas
        self._inside: dict[tuple[CompiledEntry, int], Bound] = {}

    def floor(self, option: Option, place: int = 0) -> Bound:
        """Of one that is bought. `place` is the currency's."""
        own, key = self._atlas.prices(option, place)[0], (option.compiled, place)
        if key not in self._inside:
            # This stands while a pick that may hold its own like is being worked out.
            self._inside[key] = -inf if self._atlas.estimates.refunds else 0
            self._inside[key] = self._required(*key) + self._refunded(*key)
        return -inf if own < 0 and option.resolved.sized else own + self._inside[key]

    def _required(self, compiled: CompiledEntry, place: int) -> Bound:
        minimum: Bound = 0
        counted: set[Option] = set()
        for terms in compiled.required:
            offer = terms.offer
            options = [each for each in compiled.options.values() if terms in each.counted_by]
            number = (
                literal_value(offer.minimum) if offer.minimum and offer.minimum.dimension == PLAIN else None
            )
            if options and number and number > 0 and not offer.when and counted.isdisjoint(options):
                counted.update(options)
                minimum += number * max(0, min(self.floor(each, place) for each in options))
        return minimum

    def _refunded(self, compiled: CompiledEntry, place: int) -> Bound:
        atlas = self._atlas
        maximum: Bound = 0
        for option in compiled.options.values() if atlas.estimates.refunds else ():
            if option.resolved.brings and any(map(atlas.may_refund, atlas.beside(compiled, option))):
                return -inf
            if not atlas.may_refund(option):
                continue
            ceiling = atlas.ceiling(compiled, option)
            if option.included or (self.floor(option, place) < 0 and (option.per_model or not ceiling)):
                return -inf
            if ceiling and ceiling.maximum and self.floor(option, place) < 0:
                maximum += ceiling.maximum * self.floor(option, place)
        return maximum
