"""Which categories an entry is in, and which of them takes its points."""

from collections.abc import Iterable

from orbat.exchange.importing.battlescribe import convert_modifiers
from orbat.exchange.importing.battlescribe.categories import Category, is_remote
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_modifiers import Effect, Sources
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.battlescribe.text_statements import Block
from orbat.exchange.importing.phrases import Test, all_of, any_of, name, negated, when


class Memberships:
    """By category id: when the entry is in each, and when each is its primary."""

    def __init__(self, words: Vocabulary, links: list[Node]) -> None:
        self._words = words
        self._within: dict[str, Test] = {}
        self._primary: dict[str, Test] = {}
        for link in links:
            if (id := link.get("targetId", "")) not in words.categories:
                words.tally.broken(link, "a link to a category that does not exist")
                continue
            self._within[id] = True
            self._primary = {id: True} if link.flag("primary") else self._primary
        self._home = next(iter(self._primary), "")
        # When a primary is taken away, and when another is given.
        self._gaps: list[Test] = []
        self._moves: list[Test] = [False]

    def change(self, sources: Sources, others: Iterable[Effect]) -> None:
        own = [
            (each, at)
            for node, at in sources
            for each in node.modifiers()
            if each.get("field") == "category" and not is_remote(each)
        ]
        changed = [each.get("value", "") for each, _ in own]
        for modifier, at in own:
            # Asking for a category that is itself still being settled would go round in a circle.
            self._apply(
                convert_modifiers.effect(modifier, at, {id: self._within.get(id, False) for id in changed})
            )
        for effect in others:
            self._apply(effect)

    def _apply(self, effect: Effect) -> None:
        how, id, test = effect.modifier.get("type"), effect.modifier.get("value", ""), effect.applies
        if how not in ("add", "remove", "set-primary", "unset-primary"):
            raise Unconvertible(effect.modifier, f"a modifier of the type {how} on a category")
        if id not in self._words.categories:
            return
        if how == "remove":
            self._within[id] = all_of(self._within.get(id, False), negated(test))
        elif how != "unset-primary":
            self._within[id] = any_of(self._within.get(id, False), test)
        if how == "set-primary":
            self._moves.append(test)
            self._home = id if test is True else self._home
            mine = any_of(self._primary.get(id, False), test)
            self._primary = {other: all_of(was, negated(test)) for other, was in self._primary.items()} | {
                id: mine
            }
        elif how != "add" and id in self._primary:
            self._gaps.append(test)
            self._primary[id] = all_of(self._primary[id], negated(test))

    def write(self, block: Block, is_root: bool) -> Category | None:
        """Gives the category in the heading, which holds while no other does. One that can lapse has none."""
        categories = self._words.categories
        primary = {id: test for id, test in self._primary.items() if is_root and test is not False}
        is_sure = self._home in primary and all(each in self._moves for each in self._gaps)
        home = self._home if is_sure else ""
        for id, test in primary.items():
            if id == home:
                block.category = name(categories[id].name)
            else:
                block.clauses.append(f"in {name(categories[id].name)}{when(test)}")
        for id, within in self._within.items():
            if within is False or primary.get(id) == within:
                continue
            if within is True:
                block.kinds.append(name(categories[id].name))
            else:
                block.clauses.append(f"is {name(categories[id].name)}{when(within)}")
        return categories[home] if home else None
