"""What would come of adding an option: whether it would be allowed there, and what it would do to the price.

Where the holder alone does not tell, the army is built again with the option in it.
"""

from contextlib import suppress
from functools import cache, lru_cache, partial

from orbat.analysis.availability import Availability, available_options, is_open
from orbat.base.numbers import Exact
from orbat.engine.entries import CompiledEntry, CompiledOffer, Engine, Option
from orbat.engine.picks import Pick
from orbat.engine.quantities import literal_value
from orbat.engine.roster_items import RosterItem
from orbat.menus.new_items import new_item
from orbat.menus.roster_tree import BUILD_ERRORS, RosterNode, RosterTree
from orbat.model import clauses
from orbat.model.symbols import PLAIN
from orbat.roster.placing.forces import AVAILABILITY

# To keep a click quick, one menu builds at most this many picks. After that an option is judged on the roster
# as it stands, and its price is not known.
_MAX_TRIAL_PICKS = 12_000


class Trials:
    """For one state of one roster."""

    def __init__(self, tree: RosterTree) -> None:
        self._tree, self._engine = tree, tree.engine
        self._picks_left = _MAX_TRIAL_PICKS
        self._availability = cache(partial(Availability, engine=tree.engine))
        self.added = cache(self._try_adding)

    def candidates(self, parent: RosterNode) -> frozenset[Option]:
        """What it may take in some roster."""
        return _available_options(parent.option.compiled, self._engine)

    def is_ruled_out(self, option: Option, parent: RosterNode) -> bool:
        """Whether nothing else that the player takes could make it allowed here."""
        return option not in self.candidates(parent) or any(
            self._availability(holder).is_ruled_out(option) for holder in parent.picks[:1]
        )

    def offers(self, option: Option, parent: RosterNode, taken: list[Pick]) -> list[CompiledOffer]:
        """The offers through which it may be taken now. `taken` are the picks of it that the parent has."""
        if self.is_ruled_out(option, parent):
            return []
        if not parent.picks:
            return option.offered_by
        holder = parent.picks[0]
        if not taken and self._needs_trial(option, parent):
            taken = self.added(option, parent)
        for pick in taken[:1]:
            if is_hidden(pick):
                return []
            holder = pick.parent or holder
        has_room = parent.holds_units or self._has_room(option, holder)
        return self._availability(holder).offers(option) if has_room else []

    def item(self, option: Option, parent: RosterNode) -> RosterItem:
        """Cached for the rulebook: it is slow to work out, and hardly ever differs between rosters."""
        known = _new_item_cache(self._engine)
        if option not in known:
            known[option] = new_item(self._tree, parent, option)
        return known[option]

    def change_in_unit(
        self, option: Option, parent: RosterNode, taken: list[RosterNode]
    ) -> dict[str, Exact] | None:
        """What the parent's unit costs with the option, less what it costs without. None if not known."""
        now = parent.picks[0]
        if taken:
            with_it, without = now, self._tree.try_removing(taken[0]) if self._spend() else None
        else:
            with_it, without = next((each.parent for each in self.added(option, parent)), None) or now, now
        if without is None or without is with_it:
            return None
        after, before = (self._tree.costs([each.unit or each]) for each in (with_it, without))
        return (
            {currency: after[currency] - before[currency] for currency in after} if after and before else None
        )

    def _needs_trial(self, option: Option, parent: RosterNode) -> bool:
        holder = parent.picks[0]
        availability = self._availability(holder)
        may_hide = (rule for rule in option.resolved.rules if _hides(rule))
        return (
            availability.has_condition(option)
            or any(availability.is_kept(rule, option) is not True for rule in may_hide)
            or not (parent.holds_units or _has_fixed_bounds(option) or self._has_room(option, holder))
        )

    def _has_room(self, option: Option, holder: Pick) -> bool:
        """Whether one of it fits under each maximum, if nothing else is taken."""
        prices = dict(zip(self._engine.ruleset.currencies, option.prices, strict=True))
        for offer in option.counted_by:
            with suppress(*BUILD_ERRORS):
                if (bound := offer.offer.maximum) and offer.maximum and is_open(offer, holder):
                    needed = 1 if bound.dimension == PLAIN else prices.get(bound.dimension) or 0
                    if offer.maximum(holder, holder.frame) < needed:
                        return False
        return True

    def _try_adding(self, option: Option, parent: RosterNode) -> list[Pick]:
        """The picks that it would make. There are none if that cannot be found out."""
        return self._tree.try_adding(parent, self.item(option, parent)) if self._spend() else []

    def _spend(self) -> bool:
        self._picks_left -= self._tree.size + 1
        return self._picks_left >= 0


def is_hidden(pick: Pick) -> bool:
    """Whether it breaks a rule by which an imported game says that it is not shown."""
    for rule, when, test in pick.compiled.rules:
        with suppress(*BUILD_ERRORS):
            if _hides(rule) and (not when or when(pick, pick.frame)) and not test(pick, pick.frame):
                return True
    return False


def _hides(rule: clauses.Rule) -> bool:
    return rule.name.lower().endswith(AVAILABILITY.lower())


def _has_fixed_bounds(option: Option) -> bool:
    bounds = (each.offer.maximum for each in option.counted_by)
    return all(bound is None or literal_value(bound) is not None for bound in bounds)


@lru_cache(2000)
def _available_options(holder: CompiledEntry, engine: Engine) -> frozenset[Option]:
    return frozenset(available_options(holder, engine))


@lru_cache(8)
def _new_item_cache(engine: Engine) -> dict[Option, RosterItem]:
    return {}
