"""BattleScribe's categories. One that is some unit's primary takes points; any other is only a kind."""

from collections import defaultdict

from attrs import define

from orbat.exchange.importing.battlescribe.plan_entries import Layout
from orbat.exchange.importing.battlescribe.plan_modules import Part, Parts
from orbat.exchange.importing.battlescribe.plan_names import Names
from orbat.exchange.importing.battlescribe.plan_types import Entry
from orbat.exchange.importing.battlescribe.read_nodes import Game, Node


@define(eq=False)
class Category:
    """`nodes` declare it. `always` are the entries that are sure to be in it, and `maybe` all that can be."""

    nodes: list[Node]
    part: Part
    name: str = ""
    takes_points: bool = False
    always: int = 0
    maybe: int = 0


def categories(game: Game, parts: Parts, layout: Layout, names: Names) -> dict[str, Category]:
    """By id, which catalogues that began as copies of each other share."""
    declared, users = defaultdict[str, list[Node]](list), defaultdict[str, set[Part]](set)
    for file in game.files:
        for node in file.nodes:
            if node.tag == "categoryEntry" and node.id:
                declared[node.id].append(node)
            elif node.tag not in (
                "categoryLink",
                "modifier",
                "condition",
                "repeat",
                "constraint",
                "association",
            ):
                continue
            # A modifier that reaches other entries is written in their files, wherever they are.
            reaches = any(each.tag == "modifier" and is_remote(each) for each in node.upwards())
            mentioned = (node.id, *map(node.get, ("targetId", "childId", "scope", "value")))
            for id in filter(None, (*mentioned, *node.get("affects", "").split("."))):
                users[id].add(parts.system if reaches else parts.shared[file])
    found = {}
    for id, nodes in declared.items():
        part = parts.seen_by_all(parts.shared[nodes[0].file], users[id])
        found[id] = Category(nodes, part, names.for_kind(nodes[0].name, part, "category"))
    for entry in layout.entries:
        _enrol(entry, found)
    return found


def is_remote(modifier: Node) -> bool:
    """Whether it changes other entries than its own."""
    owner = next(each for each in modifier.upwards() if not each.tag.startswith("modifier"))
    is_root = owner.parent is owner.file.root and not owner.shared
    own_scopes = ("self", "root-entry") if is_root else ("self",)
    return modifier.get("scope", "self") not in own_scopes or modifier.get("affects", "") not in ("", "self")


def linked(entry: Entry) -> list[Node]:
    """A force's links are its slots, and say nothing of what it is itself."""
    nodes = () if entry.is_force else (*entry.groups, *entry.nodes)
    return [link for node in nodes for link in node.all("categoryLink")]


def primary_ids(entry: Entry) -> list[str]:
    """The categories that can be its primary, by a link or by a modifier."""
    changes = (each for node in entry.nodes for each in node.modifiers())
    return [
        *(link.get("targetId", "") for link in linked(entry) if link.flag("primary")),
        *(each.get("value", "") for each in changes if each.get("type") == "set-primary"),
    ]


def _enrol(entry: Entry, found: dict[str, Category]) -> None:
    for link in linked(entry):
        if category := found.get(link.get("targetId", "")):
            category.always |= entry.bit
            category.maybe |= entry.bit
            category.takes_points |= entry.is_root and link.flag("primary")
    for node in (*entry.groups, *entry.nodes):
        for modifier in node.modifiers():
            if modifier.get("field") == "category" and not is_remote(modifier):
                change(found.get(modifier.get("value", "")), modifier, entry.bit, entry.is_root)


def change(category: Category | None, modifier: Node, entries: int, has_root: bool) -> None:
    """Takes note that the modifier may apply to these entries."""
    if category and modifier.get("type") == "remove":
        category.always &= ~entries
    elif category and modifier.get("type") != "unset-primary":
        category.maybe |= entries
        category.takes_points |= has_root and modifier.get("type") == "set-primary"
