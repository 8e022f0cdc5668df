"""The units and options that a model spells out. The tree starts small, and is widened where that helps."""

from collections.abc import Iterable, Iterator
from functools import cache

from attrs import define, field

from orbat.engine.entries import CompiledEntry, CompiledOffer, Option
from orbat.engine.roster_items import RosterItem
from orbat.roster.writer import RosterWriter, how_many
from orbat.tools.solve.encode.game_index import SolverGameIndex, has_separate_picks, holds_units

_MAX_DEPTH = 12
_OPTIONS_PER_MUST_TAKE = 4
_MAX_SPLIT_OFF = 32
_ROUNDS, _SMALL_TREE = 4, 50


@define(eq=False)
class CandidateItem:
    """Something that the roster may name: an `item` that it has now, or else something new."""

    option: Option
    item: RosterItem | None = None
    inner: list["CandidateItem"] = field(factory=list)
    # A new unit stands for one pick, unless it may be repeated, as in `3 Cannon`.
    may_repeat: bool = False
    # How many of it the draft would like, and with how many models.
    wanted: int = 0
    wanted_size: int = 0
    # The item whose line it takes over, keeping the lines under that.
    replaces: RosterItem | None = None
    # One Boss can be split off `2 Boss: Drum`, to get other options. It and its Drum are copies of items.
    copy_of: RosterItem | None = None
    is_split_off: bool = False

    @property
    def compiled(self) -> CompiledEntry:
        return self.option.compiled

    @property
    def is_new(self) -> bool:
        return not (self.item or self.replaces)

    @property
    def original(self) -> RosterItem | None:
        """The item that it is or copies. A candidate without one can stand for any pick of its option."""
        return self.item or self.copy_of

    def walk(self) -> Iterator["CandidateItem"]:
        yield self
        for each in self.inner:
            yield from each.walk()


class CandidateTree:
    """`count_cap` bounds the numbers that no rule bounds. New lines keep their order unless it `reorders`."""

    def __init__(self, game: SolverGameIndex, items: list[RosterItem], writer: RosterWriter) -> None:
        self.game, self.writer = game, writer
        self.count_cap, self.reorders = 100, False
        self.options = cache(self._options)
        self.root = CandidateItem(game.engine.army, inner=list(map(_existing, items)))

    def _options(self, holder: CompiledEntry) -> list[Option]:
        """The options that it makes any difference to name under the holder."""
        options = holder.options.values()
        return [each for each in options if each.offered_by or not self.game.is_leaf(each.compiled)]

    def offered(self, holder: CandidateItem, offer: CompiledOffer) -> list[Option]:
        return [each for each in self.options(holder.compiled) if offer in each.offered_by]

    def can_name(self, holder: CandidateItem, option: Option) -> bool:
        """Whether the option has a name that the roster reader cannot take for anything else."""
        return self.writer.sure_name(option, holder.compiled) is not None

    def has_room(self, holder: CandidateItem, option: Option, taken: int) -> bool:
        """Whether a legal army might have more than `taken` of the option there."""
        bound = self.game.max_count(holder.compiled, option)
        return not bound or taken < bound.maximum

    def may_add(self, holder: CandidateItem, option: Option) -> bool:
        return self.has_room(holder, option, 0) and self.can_name(holder, option)

    def add(self, holder: CandidateItem, option: Option) -> CandidateItem:
        self.game.deadline.check()
        candidate = CandidateItem(option, may_repeat=self.game.is_leaf(option.compiled))
        holder.inner.append(candidate)
        return candidate

    def add_options(self, holders: Iterable[CandidateItem], room: int) -> None:
        """Gives each holder what it must take, and then its options, level by level, up to about `room`."""
        level = list(holders)
        for holder in level:
            self.add_required(holder)
        for _ in range(_MAX_DEPTH):
            missing = {holder: self._missing_options(holder) for holder in level}
            for holder in sorted(level, key=lambda each: len(missing[each])):
                if len(missing[holder]) > room:
                    break
                for option in missing[holder]:
                    if self.may_add(holder, option):
                        room -= self.add_required(self.add(holder, option))
            level = [
                each
                for holder in level
                for each in holder.inner
                if not each.item and each.compiled is not holder.compiled
            ]

    def _missing_options(self, holder: CandidateItem) -> list[Option]:
        covered = {each.option for each in holder.inner if each.is_new or not has_separate_picks(each.option)}
        return [option for option in self.options(holder.compiled) if option not in covered]

    def add_required(self, holder: CandidateItem, depth: int = 0) -> int:
        """Adds a few ways to meet each `must take`. Returns the number of new candidates, plus the holder."""
        made = 1
        for required in holder.compiled.required if depth < _MAX_DEPTH else ():
            covered, options = {each.option for each in holder.inner}, self.offered(holder, required)
            if required.offer.apart or covered.isdisjoint(options):
                options = [each for each in options if each not in covered and self.may_add(holder, each)]
                if not required.offer.apart:
                    options = options[: max(1, _OPTIONS_PER_MUST_TAKE - depth)]
                made += sum(self.add_required(self.add(holder, each), depth + 1) for each in options)
        return made

    def widen(self, missing: Iterable[tuple[CandidateItem, Option]], room: int) -> bool:
        """Spells out more of each option under its holder. Returns whether there was more to spell out."""
        added, widened = [], False
        for holder, option in missing:
            new = (each for each in holder.inner if each.is_new and not each.original)
            alike = [each for each in new if each.option is option]
            if has_separate_picks(option) and not all(each.may_repeat for each in alike):
                widened = True
                for each in alike:
                    each.may_repeat = True
            elif self.can_name(holder, option):
                for _ in range(min(max(1, len(alike)), 8)):
                    added.append(self.add(holder, option))
                    added[-1].may_repeat |= bool(alike)
        self.add_options(added, room)
        return widened or bool(added)

    def split_off(self, holder: CandidateItem, item: RosterItem) -> bool:
        """Lets more of the item's copies differ from the rest. Returns whether there were any more."""
        if not self.can_name(holder, item.option):
            return False
        before = sum(each.is_split_off and each.copy_of is item for each in holder.inner)
        copies = [_copy(item, True) for _ in range(min(how_many(item) - 1 - before, _MAX_SPLIT_OFF))]
        holder.inner += copies
        return bool(copies)

    def is_worth_a_round(self, rounds: int) -> bool:
        """`rounds` counts those since the first answer was found. A small tree gets more of them."""
        return rounds <= _ROUNDS or (rounds <= 4 * _ROUNDS and sum(1 for _ in self.root.walk()) < _SMALL_TREE)

    def sort(self) -> None:
        """Puts what is new after the roster's own items, by category and then in the order of the offers."""
        ranks: dict[object, int] = {each: rank for rank, each in enumerate(self.game.ruleset.main.categories)}
        for holder in self.root.walk():
            places = {option: place for place, option in enumerate(holder.compiled.options.values())}
            new = [each for each in holder.inner if not each.item]
            new.sort(key=lambda each: places[each.option])
            if holds_units(holder.compiled):
                new.sort(key=lambda each: ranks.get(each.compiled.top_category, len(ranks)))
            holder.inner = [each for each in holder.inner if each.item] + new


def _copy(item: RosterItem, is_split_off: bool = False) -> CandidateItem:
    inner = list(map(_copy, item.items))
    return CandidateItem(item.option, inner=inner, copy_of=item, is_split_off=is_split_off)


def _existing(item: RosterItem) -> CandidateItem:
    return CandidateItem(item.option, item, list(map(_existing, item.items)))
