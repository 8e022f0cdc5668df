"""Puts one unit at a time into an otherwise empty army, to see what it costs and what it may take."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from math import ceil

from attrs import frozen

from orbat.analysis.availability import Availability, available_options
from orbat.base import limits
from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.check.game_setup import game_setup
from orbat.describe.english_clauses import main_category
from orbat.engine.build_army import build_army
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.picks import Pick
from orbat.engine.roster_items import Roster, RosterItem
from orbat.menus.new_items import new_item
from orbat.menus.roster_tree import BUILD_ERRORS, RosterNode, RosterTree
from orbat.menus.trials import is_hidden
from orbat.model.symbols import Symbol
from orbat.rewrite.read_back import is_read_as, unread_lines, writer_of
from orbat.roster.placing.compulsory import Need
from orbat.roster.placing.counts import holds_models, variable_models
from orbat.roster.writer import INDENT, how_many

_MAX_FORCE_DEPTH = 3
_MAX_CHOICES_MADE = 40
_MAX_SIZE = 40

# The forces around a unit, outermost first.
Forces = tuple[Option, ...]


@frozen
class Listing:
    """A unit, and where it can be taken. One that is not `usual` needs something else in the army first."""

    option: Option
    forces: Forces
    usual: bool


@frozen
class Sample:
    """An army that holds one unit and its forces. `node` is the unit's, or else the innermost force's."""

    tree: RosterTree
    node: RosterNode


class Samples:
    def __init__(self, checker: Checker) -> None:
        self.checker, self._writer = checker, writer_of(checker)
        self._needs = checker.reader.stages.needs
        self._setup = game_setup(checker.ruleset, {}, None)

    @cached_property
    def listings(self) -> list[Listing]:
        """Each unit once, in the first force that offers it outright, or else in the first that may."""
        found: dict[tuple[Symbol, Symbol | None], Listing] = {}
        for forces, is_offered in self.forces.items():
            holder = self._pick(forces, None)
            availability = holder and Availability(holder, self.checker.engine)
            for option in available_options(self._holder(forces), self.checker.engine):
                key = option.entry, option.category
                if not option.compiled.is_force and not (key in found and found[key].usual):
                    usual = is_offered and bool(availability and availability.offers(option))
                    if usual or key not in found:
                        found[key] = Listing(option, forces, usual)
        return list(found.values())

    @cached_property
    def forces(self) -> dict[Forces, bool]:
        """The army and then each force once, with whether an empty army is offered it. No allied books."""
        found, seen = {Forces(): True}, set[Symbol]()
        waiting = [Forces()]
        while waiting:
            outer = waiting.pop(next((at for at, each in enumerate(waiting) if found[each]), 0))
            holder = self._pick(outer, None)
            for option in available_options(self._holder(outer), self.checker.engine):
                is_own = option.entry.sort == "force" and not option.resolved.whole and not option.suffix
                if is_own and option.entry not in seen and len(outer) < _MAX_FORCE_DEPTH:
                    seen.add(option.entry)
                    is_offered = bool(holder and Availability(holder, self.checker.engine).offers(option))
                    found[*outer, option] = (
                        found[outer] and is_offered and not self._is_hidden((*outer, option))
                    )
                    waiting.append((*outer, option))
        return dict(sorted(found.items(), key=lambda pair: not pair[1]))

    def smallest(self, listing: Listing) -> Sample:
        """The unit at its minimum size. Where it must choose, it has the default or else the cheapest."""
        empty = self.around(listing.forces, None)
        item = new_item(empty.tree, empty.node, listing.option)
        for _ in range(_MAX_CHOICES_MADE):
            pick = self._pick(listing.forces, item)
            if not pick or not self._make_a_choice(pick):
                break
        return self.around(listing.forces, item)

    def around(self, forces: Forces, item: RosterItem | None) -> Sample:
        tree = RosterTree(Roster(items=_nested(forces, item)), self.checker)
        return Sample(tree, tree.root.find([0] * (len(forces) + bool(item))))

    def typed(self, text: str) -> Sample | None:
        """The first unit of the text, if all of the text can be read as a roster."""
        roster = self.checker.reader.read(text[: limits.ROSTER_BYTES])
        if unread_lines(roster):
            return None
        tree = RosterTree(roster, self.checker)
        units = (node for node in _outermost(tree.root) if node.written and not node.item.implied)
        return next((Sample(tree, node) for node in units), None)

    def lines(self, sample: Sample) -> list[str]:
        """The shortest text that is read back as this unit at this price. Empty if there is none.

        Its forces and its category stand above it only if the reader would not find them by itself.
        """
        item, (*nodes, _) = sample.node.item, list(sample.node.up_to_root())[1:]
        forces = tuple(node.option for node in reversed(nodes))
        ways = self._writer.ways(item, self._holder(forces))
        texts = [[line for each in way for line in each.lines()] for way in ways if way]
        category = main_category(item.option.resolved)
        headed = [[category.name, *own] for own in texts] if category else []
        for candidates, named in product((texts, headed), range(len(forces) + 1)):
            above = [
                INDENT * depth + self._writer.name(forces[at], self._holder(forces[:at]))
                for depth, at in enumerate(range(len(forces) - named, len(forces)))
            ]
            for own in candidates:
                lines = [*above, *(INDENT * named + line for line in own)]
                if (read := self.typed("\n".join(lines))) and _is_same(read, sample):
                    return lines
        return []

    def prices_by_size(self, sample: Sample) -> dict[int, dict[str, Exact] | None]:
        """For a unit whose models are free, the price with each number of further models that changes it."""
        unit, prices = sample.node, {0: sample.tree.costs(sample.node.picks)}
        variable = variable_models(unit.option, self._needs) if holds_models(unit.option) else []
        for model in [
            each for each in unit.children if each.option in variable and not any(each.option.prices)
        ][:1]:
            for more in range(1, min(_MAX_SIZE, self._needs.maximum(model.option) or 0) - model.count + 1):
                for pick in sample.tree.try_adding(unit, RosterItem(model.option, None, more))[:1]:
                    if (price := sample.tree.costs([pick.parent or pick])) not in prices.values():
                        prices[more] = price
        del prices[0]
        return prices

    def _holder(self, forces: Forces) -> CompiledEntry:
        return (forces[-1] if forces else self.checker.engine.army).compiled

    def _pick(self, forces: Forces, item: RosterItem | None) -> Pick | None:
        """The item's pick, or else that of the innermost force."""
        items = _nested(forces, item)
        with suppress(*BUILD_ERRORS, StopIteration):
            pick = build_army(items, self.checker.engine, self._setup, [])
            for _ in range(len(forces) + bool(item)):
                pick = next(each for each in pick.children if each.origin is items[0])
                items = items[0].items
            return pick
        return None

    def _is_hidden(self, forces: Forces) -> bool:
        pick = self._pick(forces, None)
        return pick is None or is_hidden(pick)

    def _make_a_choice(self, unit: Pick) -> bool:
        """Adds one option that the unit, or something in it, is short of. Returns whether there was one."""
        for pick in (unit, *unit.inside):
            if not isinstance(item := pick.origin, RosterItem):
                continue
            for need in self._needs.of(pick.compiled):
                taken = [each for each in item.items if each.option in need.options]
                missing = _minimum(need, pick) - sum(each.times_bought for each in taken)
                for option in self._candidates(need, pick) if missing > 0 else ():
                    same = next((each for each in taken if each.option is option), None)
                    has = same.times_bought if same else 0
                    is_counted = not (option.per_model or option.resolved.sized)
                    most = (self._needs.maximum(option) or has + missing) if is_counted else 1
                    if (number := min(has + missing, most)) > has:
                        if same is None:
                            item.items.append(same := RosterItem(option, None))
                        same.number = number if number > 1 else None
                        return True
        return False

    def _candidates(self, need: Need, holder: Pick) -> list[Option]:
        availability, defaults = (
            Availability(holder, self.checker.engine),
            [each.option for each in need.defaults],
        )
        offered = (each for each in need.options if availability.offers(each))
        return sorted(
            offered, key=lambda each: (each not in defaults, each.prices[0] is None, each.prices[0] or 0)
        )


def _nested(forces: Forces, item: RosterItem | None) -> list[RosterItem]:
    items = [item] if item else []
    for force in reversed(forces):
        items = [RosterItem(force, None, items=items)]
    return items


def _outermost(holder: RosterNode) -> Iterator[RosterNode]:
    for node in holder.children:
        yield from _outermost(node) if node.holds_units else [node]


def _minimum(need: Need, pick: Pick) -> int:
    offer = need.offer
    with suppress(*BUILD_ERRORS):
        if offer.minimum and (offer.when is None or offer.when(pick, pick.frame)):
            return ceil(offer.minimum(pick, pick.frame))
    return 0


def _is_same(read: Sample, wanted: Sample) -> bool:
    """It must stand where it is offered. What the reader supplies besides may differ, if it is free."""
    return (
        bool(read.node.option.offered_by) >= bool(wanted.node.option.offered_by)
        and is_read_as(wanted.node.item, read.node.item)
        and how_many(read.node.item) == how_many(wanted.node.item)
        and read.tree.costs(read.node.picks) == wanted.tree.costs(wanted.node.picks)
    )
