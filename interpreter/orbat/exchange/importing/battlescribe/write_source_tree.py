"""Records a data file's entries, groups and links as the apps know them, so that a roster can be saved.

`workspace/imported/source_tree.py` reads the record, and says what its keys mean.
"""

import json
from collections.abc import Iterable, Mapping

from .plan_game import PlannedCategory
from .read_nodes import GROUP, LINKS, DataFile, DataNode, GameData

_TYPES = {GROUP: "group", "forceEntry": "force"}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class SourceTreeWriter:
    """Make it before the game is planned, because planning moves nodes."""

    def __init__(self, game: GameData) -> None:
        self._game = game
        # For each file, its root entries and forces, and then the entries that only a link can reach.
        self._nodes = {file: (self._lines(file, False), self._lines(file, True)) for file in game.files}
        modifiers = (node for node in game.all("modifier") if node.get("field") == "category")
        self._modified_categories = {node.get("value") for node in modifiers}

    def text(self, file: DataFile, categories: Mapping[str, PlannedCategory]) -> str:
        """JSON with a line for each node at the top, so that a new release of the data changes few lines."""
        roots, shared = self._nodes[file]
        declared = (
            _encode([node.id, node.name, categories[node.id].name, node.id in self._modified_categories])
            for node in file.root.all("categoryEntry")
            if node.id in categories
        )
        parts = {
            "forNewRecruit": _encode(file.is_for_new_recruit),
            "visible": _encode([each.slug for each in file.visible]),
            "imports": _encode([each.slug for each in dict.fromkeys([*file.imports, self._game.system])]),
            "costTypes": _encode({node.id: node.get("name", "") for node in file.root.all("costType")}),
            "categories": _array(declared),
            "roots": roots,
            "shared": shared,
        }
        return "{\n" + ",\n".join(f'"{key}":{value}' for key, value in parts.items()) + "\n}\n"

    def _lines(self, file: DataFile, shared: bool) -> str:
        nodes = (node for node in file.root.children if node.is_option and node.shared == shared)
        return _array(_encode(self._record(node)) for node in nodes)

    def _record(self, node: DataNode) -> dict[str, object]:
        record: dict[str, object] = {"id": node.id}
        if node.tag not in LINKS:
            record["name"], record["type"] = node.name, _TYPES.get(node.tag) or node.get("type", "upgrade")
        elif target := self._game.target(node):
            record["target"] = [target.file.slug, target.id]
        if node.flag("collective"):
            record["collective"] = True
        categories, options = list[str](), list[object]()
        for child in node.children:
            if child.tag == "categoryLink":
                categories.append(child.get("targetId", ""))
                if child.flag("primary"):
                    record.setdefault("primary", categories[-1])
            elif child.is_option:
                options.append(self._record(child))
        lists = {"categories": categories, "options": options}
        return record | {key: value for key, value in lists.items() if value}


def _array(lines: Iterable[str]) -> str:
    return "[\n" + ",\n".join(lines) + "]"
