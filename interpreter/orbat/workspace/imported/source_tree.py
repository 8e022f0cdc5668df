"""An imported game's entries, groups and links as the apps know them. Only saving a roster reads this."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from attrs import frozen

from orbat.formats.text import UnreadableError
from orbat.workspace.imported.index import IMPORT_AGAIN, read_json
from orbat.workspace.imported_folders import TREE


@frozen(eq=False)
class SourceNode:
    """An entry, a group, a force or a link. A link has no `type`, and no `target` if it dangles.

    `target` is a file and an id. `categories` and `primary` are ids.
    """

    id: str
    name: str
    type: str
    target: tuple[str, str] | None
    is_collective: bool
    categories: tuple[str, ...]
    primary: str
    options: tuple["SourceNode", ...]


_Nodes = tuple[SourceNode, ...]


@frozen
class SourceCategory:
    """`kind` is its name in the rulebooks. If it `is_modified`, the links alone do not say what is in it."""

    id: str
    name: str
    kind: str
    is_modified: bool


@frozen(eq=False)
class SourceFile:
    """`visible` are the files that it links to, and `imports` those whose `roots` it takes. Both have itself.

    `cost_types` are names by id.
    """

    is_for_new_recruit: bool
    visible: tuple[str, ...]
    imports: tuple[str, ...]
    cost_types: dict[str, str]
    categories: tuple[SourceCategory, ...]
    roots: _Nodes
    by_id: dict[str, SourceNode]


@frozen
class Place:
    """An entry or a group as one holder reaches it.

    `route` is its node and then the links to it, and `groups` are the nodes of the groups around it.
    `links` are the ids of all the links crossed since the force, outermost first. `group_id` is the
    path of ids to the innermost group, or empty.
    """

    route: _Nodes
    links: tuple[str, ...]
    groups: _Nodes
    group_id: str

    @property
    def node(self) -> SourceNode:
        return self.route[0]

    @property
    def entry_id(self) -> str:
        return "::".join((*self.links, self.node.id))


class SourceTree:
    """Reads each file when it is first needed. The methods raise `UnreadableError`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.file = cache(self._read)
        self.inside = cache(self._inside)
        self.roots = cache(self._roots)

    def _roots(self, book: str) -> list[Place]:
        """The forces and root entries that an army of the book can have."""
        own = self.file(book)
        return [
            place
            for file in own.visible
            for place in self._places(self.file(file).roots, (), (), "")
            # A catalogue has the forces of all that it links to, even without their root entries.
            if file in own.imports or place.node.type == "force"
        ]

    def _inside(self, holder: Place) -> list[Place]:
        """The entries that the holder offers, through any groups."""
        return list(self._offered_by(holder, (), ""))

    def _offered_by(self, holder: Place, groups: _Nodes, group_id: str) -> Iterator[Place]:
        # A link may add options to those of its target. They are reached without crossing that link.
        for uncrossed, node in enumerate(holder.route):
            links = holder.links[: len(holder.links) - uncrossed]
            yield from self._places(node.options, links, groups, group_id)

    def _places(
        self, nodes: _Nodes, links: tuple[str, ...], groups: _Nodes, group_id: str
    ) -> Iterator[Place]:
        for route in filter(None, map(self._route, nodes)):
            place = Place(route, (*links, *(link.id for link in reversed(route[1:]))), groups, group_id)
            if place.node.type != "group":
                yield place
            elif place.node in groups:
                raise self._damaged(os.path.dirname(TREE))
            else:
                yield from self._offered_by(place, (*groups, *route), place.entry_id)

    def _route(self, node: SourceNode) -> _Nodes:
        """Empty if a link dangles."""
        route = [node]
        while target := route[0].target:
            found = self.file(target[0]).by_id.get(target[1])
            if found is None or found in route:
                raise self._damaged(TREE.format(target[0]))
            route.insert(0, found)
        return tuple(route) if route[0].type else ()

    def _read(self, file: str) -> SourceFile:
        name = TREE.format(os.path.basename(file))
        if not os.path.exists(path := os.path.join(self._folder, name)):
            raise UnreadableError(
                f"{self._folder} lacks some ids that the apps need, as an older Orbat did not keep them.",
                IMPORT_AGAIN,
            )
        try:
            record, by_id = read_json(path), dict[str, SourceNode]()
            roots = tuple(_node(each, by_id) for each in record["roots"])
            for each in record["shared"]:
                _node(each, by_id)
            return SourceFile(
                bool(record["forNewRecruit"]),
                tuple(map(str, record["visible"])),
                tuple(map(str, record["imports"])),
                {id: str(title) for id, title in record["costTypes"].items()},
                tuple(_category(*each) for each in record["categories"]),
                roots,
                by_id,
            )
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise self._damaged(name) from None

    def _damaged(self, name: str) -> UnreadableError:
        return UnreadableError(f"{os.path.join(self._folder, name)} is damaged.", IMPORT_AGAIN)


def _category(id: object, name: object, kind: object, is_modified: object) -> SourceCategory:
    return SourceCategory(str(id), str(name), str(kind), bool(is_modified))


def _node(record: dict[str, Any], by_id: dict[str, SourceNode]) -> SourceNode:
    target = record.get("target")
    node = SourceNode(
        str(record["id"]),
        str(record.get("name", "")),
        str(record.get("type", "")),
        (str(target[0]), str(target[1])) if target else None,
        bool(record.get("collective")),
        tuple(map(str, record.get("categories", ()))),
        str(record.get("primary", "")),
        tuple(_node(each, by_id) for each in record.get("options", ())),
    )
    by_id.setdefault(node.id, node)
    return node
