"""Adds what a roster may leave out: the only thing that imported data allows, or a book's `default`.

An imported `Cannon` is read as `Cannon: Gun, 3 Crew` if it can have nothing else.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import ceil

from attrs import evolve, frozen

from orbat.analysis.bounds import constant_count
from orbat.engine.entries import CompiledEntry, CompiledOffer, Engine, Option
from orbat.engine.picks import ConditionFn, EvaluationError, NumberFn, Pick
from orbat.engine.roster_items import RosterItem
from orbat.model import expressions
from orbat.model.operators import Anchor, Sign
from orbat.model.symbols import PLAIN, Symbol

# How `orbat import` ends the name of a rule that demands an entry.
MINIMUM = " minimum"
_DEEPEST = 8
_FEW = 3

# What one maximum counts: all the picks of an offer, or those of one option if each has its own.
Quota = tuple[CompiledOffer, Option | None]
# An option that a rule demands: when it does, how many there are, and how many there must be.
_Demand = tuple[Option, ConditionFn | None, NumberFn, NumberFn]

# The name that `orbat import` gives to a rule that hides an entry, and the end of one that hides a group.
AVAILABILITY = "Availability"
# The category by which data keeps an entry out of exports.
_UNPRINTED = "NO EXPORT"


@frozen
class CompiledDefault:
    option: Option
    number: int | None = None
    when: ConditionFn | None = None


@frozen(eq=False)
class Need:
    """A minimum on some options. `minimum` is None if it depends on the roster, or holds only sometimes.

    `free` is the only one of the options that costs nothing, which an app may leave out.
    """

    offer: CompiledOffer
    options: tuple[Option, ...]
    minimum: int | None
    defaults: tuple[CompiledDefault, ...]
    free: Option | None

    @property
    def is_fixed(self) -> bool:
        return self.minimum is not None and not any(default.when for default in self.defaults)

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
        self._demands, self._switches = cache(self._demanded), _HiddenSwitches(engine)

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
        for at, need in enumerate(needs):
            if not need.defaults:
                needs[at] = evolve(need, defaults=tuple(d for d in basic if d.option in need.options))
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
    """How many of the option a holder may take. None if there is no limit, or it depends on the roster."""
    if len(option.offered_by) == 1:
        return _fixed_number(option.offered_by[0].offer.maximum)
    return min((allowed for _, allowed in quotas(option)), default=None)


def quotas(option: Option) -> list[tuple[Quota, int]]:
    """The maximums that the option counts towards, where they are numbers of picks that always hold."""
    return [
        ((each, option if each.offer.apart else None), maximum)
        for each in option.offered_by
        if not each.when and (maximum := _fixed_number(each.offer.maximum)) is not None
    ]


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


class _HiddenSwitches:
    """Supplies a unit's switches: free items that make an app show further options, and are not printed."""

    def __init__(self, engine: Engine) -> None:
        self._books = engine.ruleset.books
        self.of = cache(self._of)

    def turn_on(self, pick: Pick) -> bool:
        """Adds a switch that one of the pick's options needs. Gives whether it did."""
        with suppress(EvaluationError):
            for switch in self._needed(pick) if self.of(pick.compiled) else ():
                holder: Pick | None = pick
                while holder and holder.unit and (switch, None) not in holder.compiled.options:
                    holder = holder.parent
                if holder and holder.unit and isinstance(item := holder.origin, RosterItem):
                    option = holder.compiled.options[switch, None]
                    if option.prices[0] == 0 and not any(each.option is option for each in item.items):
                        item.items.append(RosterItem(option, item.line, implied=True))
                        return True
        return False

    def _needed(self, pick: Pick) -> Iterator[Symbol]:
        switches = self.of(pick.compiled)
        for rule, when, test in pick.compiled.rules:
            if rule.test in switches and _applies(when, pick) and not test(pick, pick.frame):
                yield from switches[rule.test]
        for each in (offer for inner in pick.children if inner.bought for offer in inner.option.offered_by):
            if each.offer.when and each.offer.when in switches and not _applies(each.when, pick):
                yield from switches[each.offer.when]

    def _of(self, compiled: CompiledEntry) -> dict[expressions.Condition, list[Symbol]]:
        """The conditions of the entry's rules and offers that ask for switches."""
        entries = self._books[compiled.resolved.book].entries

        def is_switch(symbol: Symbol) -> bool:
            is_item = symbol.span.source.imported and symbol.sort == "item" and symbol in entries
            return is_item and any(kind.name == _UNPRINTED for kind in entries[symbol].kinds)

        conditions = [rule.test for rule, _, _ in compiled.rules if rule.name.endswith(AVAILABILITY.lower())]
        conditions += [each.offer.when for each in compiled.offers if each.offer.when]
        switches = {each: list(filter(is_switch, symbols_in(each))) for each in conditions}
        return {condition: symbols for condition, symbols in switches.items() if symbols}


def symbols_in(*nodes: expressions.Expression | None) -> list[Symbol]:
    """All the symbols that the expressions name, sorted by name."""
    parts = expressions.everything_in(*nodes)
    symbols = {symbol for part in parts if isinstance(part, expressions.Named) for symbol in part.symbols}
    return sorted(symbols, key=lambda symbol: symbol.name)
