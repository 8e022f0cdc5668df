"""Which forces can hold which root entries, and what their categories must come to there."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from orbat.base.numbers import Exact
from orbat.exchange.importing.battlescribe import convert_constraints, convert_modifiers
from orbat.exchange.importing.battlescribe.categories import Category, is_remote
from orbat.exchange.importing.battlescribe.convert_queries import Wanted
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.plan_types import Entry
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import Membership, Test, listing, name, negated, when

_FORCE_SCOPES = ("force", "roster", "primary-catalogue", "self")


class Slots:
    """`homes` holds the category that each root unit is in unless a condition moves it."""

    def __init__(self, words: Vocabulary) -> None:
        self._words, self._reach = words, words.reach
        self._linking = defaultdict[Category, int](int)
        self._open = 0
        self.army_rules = defaultdict[Part, list[str]](list)
        self.homes: dict[Entry, Category] = {}
        self._view = cache(lambda part: Standpoint(words, part, self._reach.forces))
        for force in self._reach.each(self._reach.forces):
            slots = [self._category(link) for node in force.nodes for link in node.all("categoryLink")]
            self._open |= 0 if slots else force.bit
            for category in filter(None, slots):
                self._linking[category] |= force.bit

    def _category(self, link: Node) -> Category | None:
        return self._words.categories.get(link.get("targetId", ""))

    def _holding(self, entry: Entry) -> int:
        """The forces with a slot for a category that can be the entry's primary."""
        found = 0
        for category in self._words.primary_categories(entry.bit):
            found |= self._linking[category]
        return found

    def _among(self, forces: int, at: Standpoint) -> Test:
        present = self._reach.forces & self._reach.company(at.part)
        if not present & ~forces or not present & forces:
            return bool(present & forces)
        return Membership("this", "is", self._words.words(forces, present, at.part, "Fitting Force"))

    def needs(self, entry: Entry, at: Standpoint) -> Test:
        """Whether a least binds in this force. BattleScribe asks for no root entry that has no slot."""
        return self._among(self._holding(entry), at)

    def offers(self, force: tuple[Node, ...]) -> Iterator[str]:
        slots = (self._category(link) for node in force for link in node.all("categoryLink"))
        if names := [name(each.name) for each in dict.fromkeys(slots) if each and each.takes_points]:
            yield listing("may take any number of", names)

    def other_offers(self, roots: list[Entry], part: Part) -> Iterator[str]:
        """For the root entries that the forces do not offer by their category."""
        by_test = defaultdict[Test, list[str]](list)
        for entry in roots:
            covered = self._linking[self.homes[entry]] if entry in self.homes else 0
            allowed = (self._holding(entry) or self._reach.forces) | self._open | covered
            if self._among(allowed & ~covered, self._view(part)) is not False:
                by_test[self._among(allowed, self._view(part))].append(name(entry.name))
        for test, names in by_test.items():
            yield listing("may take any number of", names) + when(test)

    def rules(self, node: Node, forces: Standpoint) -> list[str]:
        """Of a force's link to a category, or of the category itself, for the block of those forces."""
        id = node.get("targetId") or node.id
        if not (category := self._words.categories.get(id)):
            self._words.tally.broken(node, "a link to a category that does not exist")
            return []
        at = Standpoint(self._words, forces.part, forces.entries, category.maybe, is_group=True)
        found: list[str] = []
        for constraint in node.all("constraint"):
            found += self._words.tally.attempt(lambda: self._rule(constraint, node, id, at))  # noqa: B023
        # With nothing to lift, hiding a category changes only how a list is shown.
        for modifier in node.modifiers():
            if modifier.get("field") == "hidden" and not is_remote(modifier):
                self._words.tally.done(modifier)
        return found

    def _rule(self, constraint: Node, node: Node, id: str, at: Standpoint) -> Iterator[str]:
        category, reach = self._words.categories[id], self._reach
        scope = self._words.game.everywhere.get(constraint.get("scope", ""))
        is_in_force = node.tag == "categoryLink" and constraint.get("scope") == "parent"
        is_in_force |= constraint.get("scope") == "parent" and not category.maybe & ~reach.roots
        is_in_force |= constraint.get("scope") in _FORCE_SCOPES or bool(scope and scope.tag == "forceEntry")
        if not is_in_force:
            at = Standpoint(self._words, at.part, category.maybe)
        if not (bound := convert_constraints.bound(constraint, [(node, at)])):
            return
        shown = negated(convert_modifiers.hidden([(node, at)])) if bound.is_least else True
        opening = "" if is_in_force else f"each pick in {name(category.name)}: "
        is_fixed = shown is True and bound.test is True and isinstance(bound.amount, Exact)
        if (
            is_fixed
            and constraint.get("scope") == "roster"
            and reach.forces.bit_count() == 1
            and at.part is self._words.parts.system
        ):
            # Every roster has the game's only force, so this is simply a rule of the army.
            army = Standpoint(self._words, at.part, 0)
            self.army_rules[at.part] += convert_constraints.rule(bound, Wanted(id), category.name, army)
        else:
            yield from convert_constraints.rule(bound, Wanted(id), category.name, at, shown, opening)
