"""A roster as a tree that pairs each item of its text with the picks that the engine makes from it.

The page shows the picks, but a click has to change the items.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import define, field

from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.check.game_setup import game_setup
from orbat.describe.picks import costs_of, count_of
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.entries import Option
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.engine.roster_items import Roster, RosterItem
from orbat.rewrite.read_back import writer_of

# These stop an army from being built or priced. A menu can ignore them, as the check reports them.
BUILD_ERRORS = (TooManyPicksError, EvaluationError, StepLimitError, RecursionError)


@define(eq=False)
class RosterNode:
    """`path` leads to it by indexes into `children`. A node that is not `written` came with another pick."""

    item: RosterItem
    path: tuple[int, ...]
    parent: "RosterNode | None"
    picks: list[Pick]
    written: bool = True
    children: list["RosterNode"] = field(factory=list)

    @property
    def option(self) -> Option:
        return self.item.option

    @property
    def holds_units(self) -> bool:
        return self.parent is None or self.option.compiled.is_force

    @property
    def count(self) -> int:
        if self.option.resolved.sized or not self.picks:
            return self.item.number or 1
        return sum(pick.number for pick in self.picks)

    def find(self, path: Sequence[int]) -> "RosterNode":
        """Follows the path as far as it exists."""
        if path and 0 <= path[0] < len(self.children):
            return self.children[path[0]].find(path[1:])
        return self

    def up_to_root(self) -> Iterator["RosterNode"]:
        """This node, its parent, and so on."""
        yield self
        if self.parent:
            yield from self.parent.up_to_root()

    def unwritten_links(self) -> list[tuple[RosterItem, RosterItem]]:
        """The (parent, child) items to add to the text before anything can be written under this node."""
        return [
            (each.parent.item, each.item) for each in self.up_to_root() if each.parent and not each.written
        ]


class RosterTree:
    """`root.item.items` is the roster's own list, so changing an item in the tree changes the roster."""

    def __init__(self, roster: Roster, checker: Checker, points: Exact | None = None) -> None:
        self.engine, self.writer, self.lines = checker.engine, writer_of(checker), roster.lines
        self.reader = checker.reader
        self._setup = game_setup(checker.ruleset, roster.header, points)
        army, item_ids = self._build_army(roster.items)
        self.size = len(army.inside) if army else 0
        root_item = RosterItem(self.engine.army, None, items=roster.items)
        self.root = RosterNode(root_item, (), None, [army] if army else [])
        self._add_children(self.root, item_ids)

    def costs(self, picks: list[Pick]) -> dict[str, Exact] | None:
        """Their total in each currency, or None if there are none or they cannot be priced."""
        with suppress(*BUILD_ERRORS):
            return costs_of(picks, self.engine) if picks else None
        return None

    def try_adding(self, parent: RosterNode, item: RosterItem) -> list[Pick]:
        """The picks that the item would make and bring under `parent`. The roster is left as it was."""
        additions = [(parent.item, item), *parent.unwritten_links()]
        for outer, inner in additions:
            outer.items.append(inner)
        army, item_ids = self._build_army(self.root.item.items)
        for outer, _ in additions:
            outer.items.pop()
        item_id = item_ids.get(item)
        made = [pick for pick in army.inside if pick.line == item_id] if army else []
        return [pick for pick in made if pick.parent is made[0].parent]

    def try_removing(self, node: RosterNode) -> Pick | None:
        """The pick of its parent as it would be without it. The roster is left as it was."""
        if not (node.parent and node.written):
            return None
        items = node.parent.item.items
        place = items.index(node.item)
        del items[place]
        army, item_ids = self._build_army(self.root.item.items)
        items.insert(place, node.item)
        wanted = item_ids.get(node.parent.item), node.parent.option
        return (
            next((pick for pick in army.inside if (pick.line, pick.option) == wanted), None) if army else None
        )

    def _build_army(self, items: list[RosterItem]) -> tuple[Pick | None, dict[RosterItem, int]]:
        """A pick records only its item's line, which items can share, so each gets an id as its line."""
        item_ids: dict[RosterItem, int] = {}

        def with_id(item: RosterItem) -> RosterItem:
            item_id = item_ids[item] = len(item_ids) + 1
            return RosterItem(item.option, item_id, item.number, item.copies, list(map(with_id, item.items)))

        with suppress(*BUILD_ERRORS):
            return build_army(list(map(with_id, items)), self.engine, self._setup, []), item_ids
        return None, item_ids

    def _add_children(self, parent: RosterNode, item_ids: dict[RosterItem, int]) -> None:
        """First a node for each written item, and then one for each pick that is left over."""
        made: dict[tuple[int | None, Option], list[Pick]] = {}
        for pick in parent.picks[0].children if parent.picks else ():
            made.setdefault((pick.line, pick.option), []).append(pick)
        found = [(item, made.pop((item_ids[item], item.option), []), True) for item in parent.item.items]
        found += [(_item_for(pick), [pick], False) for picks in made.values() for pick in picks]
        for index, (item, picks, written) in enumerate(found):
            parent.children.append(RosterNode(item, (*parent.path, index), parent, picks, written))
            self._add_children(parent.children[-1], item_ids)


def _item_for(pick: Pick) -> RosterItem:
    """The item that would name an included pick in the text without changing the army."""
    counted = pick.compiled.sized or (pick.number > 1 and not pick.option.per_model)
    return RosterItem(pick.option, None, count_of(pick) if counted else None)
