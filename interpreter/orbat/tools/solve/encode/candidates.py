"""The part of all rosters that a model spells out. It starts small, and is widened where that helps."""

from collections.abc import Iterable, Iterator
from functools import cache

from attrs import define, field

from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.roster.items import RosterItem
from orbat.roster.writer import Writer, how_many
from orbat.tools.solve.encode.game_index import Atlas

_DEEPEST = 12
_CHOICES_OF_A_MUST = 4
_MOST_APART = 32
_ROUNDS, _SMALL = 4, 50


@define(eq=False)
class Candidate:
    """Something that the roster may name: an `order` that it has now, or else something new.

    A new unit is just one, unless it may be `several` alike. `wanted` is how many a draft would like, and
    `size` how many models. One that `replaces` an order takes over its line, and the lines under it.
    A new one that `mirrors` an order is one of its copies set apart, or an option that such a copy keeps.
    """

    option: Option
    item: RosterItem | None = None
    inner: list["Candidate"] = field(factory=list)
    several: bool = False
    wanted: int = 0
    size: int = 0
    replaces: RosterItem | None = None
    mirrors: RosterItem | None = None
    apart: bool = False

    @property
    def compiled(self) -> CompiledEntry:
        return self.option.compiled

    @property
    def is_new(self) -> bool:
        return not (self.item or self.replaces)

    @property
    def typed(self) -> RosterItem | None:
        """Without one, it could be any pick of its option."""
        return self.item or self.mirrors

    def walk(self) -> Iterator["Candidate"]:
        yield self
        for each in self.inner:
            yield from each.walk()


def holds_units(compiled: CompiledEntry) -> bool:
    return compiled.sort in ("army", "force")


def stands_alone(option: Option) -> bool:
    """Whether each of several is a pick of its own."""
    return option.resolved.symbol.sort in ("unit", "force") and not option.per_model


class Scope:
    """`cap` bounds the numbers that no rule does. New lines keep their order unless it `reorders`."""

    def __init__(self, atlas: Atlas, items: list[RosterItem], writer: Writer) -> None:
        self.atlas, self.cap, self.reorders = atlas, 100, False
        self.writer, self.choices = writer, cache(self._choices)
        self.root = Candidate(atlas.engine.army, inner=list(map(_existing, items)))

    def name(self, holder: CompiledEntry, option: Option) -> str | None:
        return self.writer.sure_name(option, holder)

    def _choices(self, holder: CompiledEntry) -> list[Option]:
        """All that naming under it could change anything."""
        return [
            option
            for option in holder.options.values()
            if option.offered_by or not self.atlas.is_leaf(option.compiled)
        ]

    def may_add(self, holder: CompiledEntry, option: Option) -> bool:
        ceiling = self.atlas.ceiling(holder, option)
        return (not ceiling or ceiling.maximum > 0) and self.name(holder, option) is not None

    def add(self, holder: Candidate, option: Option) -> Candidate:
        self.atlas.clock.check()
        candidate = Candidate(option, several=self.atlas.is_leaf(option.compiled))
        holder.inner.append(candidate)
        return candidate

    def furnish(self, holders: Iterable[Candidate], room: int) -> None:
        """Gives each what it must take, and then all its options, level by level, while there is room."""
        level = list(holders)
        for holder in level:
            self.equip(holder)
        for _ in range(_DEEPEST):
            lacking = {holder: self._lacking(holder) for holder in level}
            for holder in sorted(level, key=lambda each: len(lacking[each])):
                if len(lacking[holder]) > room:
                    break
                for option in lacking[holder]:
                    if self.may_add(holder.compiled, option):
                        room -= self.equip(self.add(holder, option))
            level = [
                each
                for holder in level
                for each in holder.inner
                if not each.item and each.compiled is not holder.compiled
            ]

    def _lacking(self, holder: Candidate) -> list[Option]:
        there = {each.option for each in holder.inner if each.is_new or not stands_alone(each.option)}
        return [option for option in self.choices(holder.compiled) if option not in there]

    def equip(self, holder: Candidate, depth: int = 0) -> int:
        """Adds a few ways to meet each `must take`, and gives how many candidates that makes in all."""
        made = 1
        for terms in holder.compiled.required if depth < _DEEPEST else ():
            there = {each.option for each in holder.inner}
            options = [each for each in self.choices(holder.compiled) if terms in each.offered_by]
            if terms.offer.apart or there.isdisjoint(options):
                options = [
                    each for each in options if each not in there and self.may_add(holder.compiled, each)
                ]
                for option in options if terms.offer.apart else options[: max(1, _CHOICES_OF_A_MUST - depth)]:
                    made += self.equip(self.add(holder, option), depth + 1)
        return made

    def widen(self, lacks: Iterable[tuple[Candidate, tuple[Option, ...]]], room: int) -> bool:
        """Spells out more of these options. Gives whether there was any more to spell out."""
        added, widened = [], False
        for holder, options in lacks:
            for option in options:
                copies = [
                    each for each in holder.inner if each.option is option and each.is_new and not each.typed
                ]
                if stands_alone(option) and not all(each.several for each in copies):
                    widened = True
                    for each in copies:
                        each.several = True
                elif self.name(holder.compiled, option) is not None:
                    for _ in range(min(max(1, len(copies)), 8)):
                        added.append(self.add(holder, option))
                        added[-1].several |= bool(copies)
        self.furnish(added, room)
        return widened or bool(added)

    def set_apart(self, holder: Candidate, item: RosterItem) -> bool:
        """Lets more of the order's copies differ from the rest. Gives whether any more could."""
        if self.name(holder.compiled, item.option) is None:
            return False
        before = sum(each.apart and each.mirrors is item for each in holder.inner)
        parts = [_mirror(item, True) for _ in range(min(how_many(item) - 1 - before, _MOST_APART))]
        holder.inner += parts
        return bool(parts)

    def is_worth_a_round(self, rounds: int) -> bool:
        """After so many that had an answer to better or to prove best. Small models are tried for longer."""
        return rounds <= _ROUNDS or (rounds <= 4 * _ROUNDS and sum(1 for _ in self.root.walk()) < _SMALL)

    def tidy(self) -> None:
        """Puts what is new in the order of the book: by category, and then as its offers have it."""
        ranks: dict[object, int] = {
            each: place for place, each in enumerate(self.atlas.engine.ruleset.main.categories)
        }
        for holder in self.root.walk():
            places = {option: place for place, option in enumerate(holder.compiled.options.values())}
            by_category = holds_units(holder.compiled)
            new = [
                (
                    by_category and ranks.get(each.compiled.top_category, len(ranks)),
                    places[each.option],
                    place,
                    each,
                )
                for place, each in enumerate(holder.inner)
                if not each.item
            ]
            holder.inner = [
                *(each for each in holder.inner if each.item),
                *(each[-1] for each in sorted(new)),
            ]


def _mirror(item: RosterItem, apart: bool = False) -> Candidate:
    return Candidate(item.option, inner=list(map(_mirror, item.items)), mirrors=item, apart=apart)


def _existing(item: RosterItem) -> Candidate:
    return Candidate(item.option, item, list(map(_existing, item.items)))
