"""Adds what a roster may leave out: the only thing that imported data allows, or a book's `default`.

An imported `Cannon` is read as `Cannon: Gun, 3 Crew` if it can have nothing else.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import ceil

from attrs import evolve, frozen

from orbat.analysis.bounds import constant_count, count_range
from orbat.engine.entries import CompiledEntry, CompiledOffer, Engine, Option
from orbat.engine.picks import ConditionFn, EvaluationError, NumberFn, Pick
from orbat.engine.roster_items import RosterItem
from orbat.model import expressions
from orbat.model.operators import Anchor, Sign
from orbat.model.symbols import PLAIN
from orbat.roster.placing.switches import HiddenSwitches

# How `orbat import` ends the name of a rule that demands an entry.
MINIMUM = " minimum"
_DEEPEST = 8
_FEW = 3

# What one maximum counts: all the picks of an offer, or those of one option if each has its own.
Quota = tuple[CompiledOffer, Option | None]
# An option that a rule demands: when it does, how many there are, and how many there must be.
_Demand = tuple[Option, ConditionFn | None, NumberFn, NumberFn]


@frozen
class CompiledDefault:
    option: Option
    number: int | None = None
    when: ConditionFn | None = None


@frozen(eq=False)
class Need:
    """A minimum on some options. `minimum` is None if it depends on the roster, or holds only sometimes.

    `free` is the only one of the options that costs nothing, which an app may leave out. If it `waits`, one
    of its options can be needed by itself, and would then take the place of the default.
    """

    offer: CompiledOffer
    options: tuple[Option, ...]
    minimum: int | None
    defaults: tuple[CompiledDefault, ...]
    free: Option | None
    waits: bool = False

    @property
    def is_fixed(self) -> bool:
        has_same_defaults = not self.waits and not any(default.when for default in self.defaults)
        return self.minimum is not None and has_same_defaults

    @property
    def is_exact(self) -> bool:
        minimum, maximum = self.offer.offer.minimum, self.offer.offer.maximum
        return bool(minimum and maximum and minimum.span.text == maximum.span.text)


class Needs:
    """The minimums of each entry of one ruleset."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.of, self.compulsory, self.maximum = cache(self._of), cache(self._compulsory), cache(maximum)
        self._suppliable = cache(lambda key: [each for each in self.of(key) if each.defaults or each.free])
        self._demands, self._switches = cache(self._demanded), HiddenSwitches(engine)

    def supply(self, item: RosterItem, is_export: bool, depth: int = 0) -> bool:
        """Adds all that does not depend on the roster. Gives whether anything is left that does."""
        compiled = item.option.compiled
        if depth > _DEEPEST:
            return False
        depends = bool(self._switches.of(compiled) or (is_export and self._demands(compiled)))
        for need in self._suppliable(compiled):
            if need.is_fixed:
                self._meet(item, need, need.minimum or 0, list(need.defaults), is_export)
            else:
                depends = True
        for _, option in compiled.has:
            is_missing = option.resolved.offers and not any(each.option is option for each in item.items)
            if is_missing and any(need.is_fixed and need.defaults for need in self.of(option.compiled)):
                item.items.append(RosterItem(option, item.line, implied=True))
        for inner in item.items:
            if inner.option.resolved.offers or inner.option.resolved.has:
                depends |= self.supply(inner, is_export, depth + 1)
        return depends

    def supply_by_rules(self, unit: Pick, is_export: bool) -> bool:
        """Adds what depends on the roster to the roster items of a unit's picks. Gives whether it did."""
        added = False
        for pick in (unit, *unit.inside):
            if not isinstance(item := pick.origin, RosterItem):
                continue
            for need in self._suppliable(pick.compiled):
                with suppress(EvaluationError):
                    if not need.is_fixed and (minimum := _minimum_for(need.offer, pick)):
                        defaults = [each for each in need.defaults if _applies(each.when, pick)]
                        added |= self._meet(item, need, minimum, defaults, is_export)
        added = added or any(self._switches.turn_on(pick) for pick in (unit, *unit.inside))
        return added or (is_export and any(self._meet_demands(pick) for pick in unit.inside))

    def _meet_demands(self, pick: Pick) -> bool:
        """Gives as many of the pick's models as are needed a free item that a rule demands for its unit."""
        item, holder = pick.origin, pick.parent and pick.parent.origin
        for option, when, found, wanted in self._demands(pick.compiled):
            if not isinstance(item, RosterItem) or not isinstance(holder, RosterItem):
                break
            with suppress(EvaluationError):
                missing = ceil(wanted(pick, pick.frame) - found(pick, pick.frame))
                if missing > 0 and _applies(when, pick) and not item.items:
                    if missing < (item.number or 1):
                        item.number = (item.number or 1) - missing
                        holder.items.append(item := evolve(item.copy(), number=missing))
                    item.items.append(RosterItem(option, item.line, implied=True))
                    return True
        return False

    def _demanded(self, compiled: CompiledEntry) -> list[_Demand]:
        """The importer's rules for a minimum of one of a model's options in its own unit."""
        demands, number = [], self._engine.compiler.number
        for rule, when, _ in compiled.rules if compiled.sort == "model" else ():
            test, name = rule.test, rule.name.removesuffix(MINIMUM)
            if name != rule.name and rule.span.source.imported and isinstance(test, expressions.Comparison):
                parts = expressions.everything_in(test.left)
                places = {each.word for each in parts if isinstance(each, expressions.Place)}
                named = (each for each in compiled.options.values() if each.name == name)
                free = [each for each in named if each.prices[0] == 0]
                if free and test.sign is Sign.AT_LEAST and places and places <= {Anchor.PARENT, Anchor.UNIT}:
                    demands.append((free[0], when, number(test.left), number(test.right)))
        return demands

    def _meet(
        self, holder: RosterItem, need: Need, minimum: int, defaults: list[CompiledDefault], is_export: bool
    ) -> bool:
        """Adds defaults until the holder has the minimum. Gives whether it added any."""
        taken = [each for each in holder.items if each.option in need.options]
        missing = minimum - sum(each.times_bought for each in taken)
        if missing <= 0 or any(map(_is_counted_model, taken)):
            return False
        uncounted = [each for each in taken if each.number is None and each.option.entry.sort != "item"]
        if uncounted and (self.maximum(uncounted[0].option) or minimum) >= missing + 1:
            uncounted[0].number, uncounted[0].implied = missing + 1, True
            return True
        added = False
        for default in defaults or ([CompiledDefault(need.free)] if is_export and need.free else []):
            same = [each for each in taken if each.option is default.option]
            number = min(missing, self._room(holder, default.option))
            number = min(number, default.number or number) if len(defaults) > 1 else number
            if number <= 0 or any(each.number and not each.implied for each in same):
                continue
            if same and same[0].number is None:
                same[0].number = number + 1
            else:
                holder.items.append(RosterItem(default.option, holder.line, number if number > 1 else None))
                holder.items[-1].implied = True
            missing, added = missing - number, True
        return added

    def _room(self, holder: RosterItem, option: Option) -> int:
        """How many more the holder may take, as far as that does not depend on the roster."""
        room = 1_000
        for (offer, only), maximum in quotas(option):
            taken = (each for each in holder.items if offer in each.option.offered_by)
            taken = (each for each in taken if only is None or each.option is only)
            room = min(room, maximum - sum(each.times_bought for each in taken))
        return room

    def _of(self, compiled: CompiledEntry) -> list[Need]:
        """The entry's needs. Small groups come first, as what meets them also counts towards larger ones."""
        needs = sorted(self._needs(compiled), key=lambda need: len(need.options))
        # With no default, a group of models is filled up with the one that it must have anyway.
        singles = (need for need in needs if len(need.options) == 1 and need.defaults and need.minimum != 1)
        basic = [need.defaults[0] for need in singles if need.defaults[0].option.entry.sort == "model"]
        sometimes = {need.options[0] for need in needs if len(need.options) == 1 and need.minimum is None}
        for at, need in enumerate(needs):
            defaults = need.defaults or tuple(each for each in basic if each.option in need.options)
            rivals = sometimes.intersection(need.options).difference(each.option for each in defaults)
            needs[at] = evolve(need, defaults=defaults, waits=bool(rivals and need.options[1:]))
        return needs

    def _needs(self, compiled: CompiledEntry) -> Iterator[Need]:
        for required in compiled.required:
            offer = required.offer
            if offer.minimum is None or offer.minimum.dimension != PLAIN or offer.given_up:
                continue
            options = [compiled.options[choice.symbol, choice.category] for choice in offer.choices]
            for group in [[option] for option in options] if offer.apart else [options]:
                by_entry = {option.entry: option for option in group}
                defaults = [
                    CompiledDefault(by_entry[each.entry], each.number, self._engine.test(each))
                    for each in compiled.resolved.defaults
                    if each.entry in by_entry
                ]
                free: list[Option] = []
                # In a book written by hand, `must take` means that the player has to say so.
                if offer.span.source.imported and len(group) == 1:
                    defaults = [CompiledDefault(group[0])]
                elif offer.span.source.imported and not defaults:
                    free = [each for each in group if each.entry.sort == "item" and each.prices[0] == 0]
                minimum = None if offer.when else _fixed_number(offer.minimum)
                only_free = free[0] if len(free) == 1 else None
                yield Need(required, tuple(group), minimum, tuple(defaults), only_free)

    def _compulsory(self, compiled: CompiledEntry) -> dict[Option, Need]:
        """What the entry is given unless a roster chooses otherwise."""
        needs = (need for need in reversed(self.of(compiled)) if need.minimum != 0)
        return {default.option: need for need in needs for default in need.defaults}


def maximum(option: Option) -> int | None:
    """The most of the option that a holder may take in any roster. None if there is no such limit."""
    return min((allowed for _, allowed in quotas(option)), default=None)


def quotas(option: Option) -> list[tuple[Quota, int]]:
    """The maximums that always bind the option, each with the most picks that it allows in any roster."""
    offers = [each for each in option.offered_by if not each.when or len(option.offered_by) == 1]
    return [
        ((each, option if each.offer.apart else None), most)
        for each in offers
        if (most := _most_allowed(each)) is not None
    ]


def _most_allowed(offer: CompiledOffer) -> int | None:
    most = count_range(offer.offer.maximum)[1]
    return None if isinstance(most, float) else ceil(most)


def fewest_needed(option: Option) -> int:
    """How many of the option a holder must take in every roster."""
    offers = (each.offer for each in option.offered_by if not each.when)
    own = (each for each in offers if each.apart or len(each.choices) == 1)
    return max((ceil(max(count_range(each.minimum)[0], 0)) for each in own), default=0)


def is_for_few(option: Option) -> bool:
    """Whether a rule allows so few that it cannot be meant for every model of a unit, as with a banner."""
    tests = (rule.test for rule, when, _ in option.compiled.rules if not when)
    comparisons = (test for test in tests if isinstance(test, expressions.Comparison))
    bounds = (test.right for test in comparisons if test.sign is Sign.AT_MOST)
    return any(0 < (_fixed_number(bound) or 0) <= _FEW for bound in bounds)


def _fixed_number(bound: expressions.Quantity | None) -> int | None:
    number = constant_count(bound)
    return None if number is None else ceil(number)


def _applies(when: ConditionFn | None, pick: Pick) -> bool:
    return not when or when(pick, pick.frame)


def _minimum_for(offer: CompiledOffer, pick: Pick) -> int:
    return ceil(offer.minimum(pick, pick.frame)) if offer.minimum and _applies(offer.when, pick) else 0


def _is_counted_model(item: RosterItem) -> bool:
    return item.number is not None and not item.implied and item.option.entry.sort != "item"
