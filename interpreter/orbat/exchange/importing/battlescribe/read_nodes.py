"""BattleScribe's XML as a tree of plain nodes, with the links between entries and between catalogues."""

import sys
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from xml.etree.ElementTree import Element

from orbat.base import limits
from orbat.formats.text import UnreadableError, tidy

# Elements that only wrap a list. Their children become children of their parent.
_WRAPPERS = frozenset(
    """associations attributeTypes attributes catalogueLinks categoryEntries categoryLinks characteristicTypes
    characteristics conditionGroups conditions constraints costTypes costs entryLinks forceEntries
    forceEntryLinks formatRules infoGroups infoLinks localConditionGroups modifierGroups modifiers
    profileTypes profiles publications repeats rules selectionEntries selectionEntryGroups
    sharedForceEntries sharedInfoGroups sharedProfiles sharedRules sharedSelectionEntries
    sharedSelectionEntryGroups""".split()  # noqa: SIM905
)
# Elements that change no price, no verdict and nothing that a player reads.
_IGNORED = frozenset({"attribute", "attributeType", "comment", "formatRule", "publication"})
_KNOWN = frozenset(
    """alias catalogue catalogueLink categoryEntry categoryLink characteristic characteristicType condition
    conditionGroup constraint cost costType description entryLink forceEntry forceEntryLink gameSystem
    infoGroup infoLink localConditionGroup modifier modifierGroup profile profileType readme repeat rule
    selectionEntry selectionEntryGroup""".split()  # noqa: SIM905
)

GROUP = "selectionEntryGroup"
LINKS = ("entryLink", "forceEntryLink")
_OPTIONS = ("selectionEntry", "forceEntry", GROUP, *LINKS)
INFOS = ("rule", "profile", "infoGroup")
INFOS_AND_LINKS = (*INFOS, "infoLink")
_LINK_TARGETS = {
    "entryLink": ("selectionEntry", GROUP, "entryLink"),
    "forceEntryLink": ("forceEntry", "forceEntryLink"),
    "infoLink": INFOS,
}
_MANY_CHILDREN = 30
_FORCE_SCOPES = ("force", "roster", "primary-catalogue")
# A field with this prefix is the roster's limit for a cost type, and not what the roster spends.
LIMIT_PREFIX = "limit::"

# New Recruit applies modifiers by type, in this order. Arithmetic that is not listed has rank 2.
_RANKS = {"set": 0, "append": 1, "prepend": 1, "floor": 3, "ceil": 3, "replace": 4}
_RANKS |= dict.fromkeys(("cumulative-add", "cumulative-multiply", "cumulative-power"), 4)


class DataNode:
    """One XML element. If it is `shared`, it is in a list of shared things and only a link can reach it."""

    __slots__ = (
        "_by_tags",
        "_is_of_force",
        "_modifiers",
        "_unknown",
        "attributes",
        "children",
        "file",
        "get",
        "id",
        "is_in_info",
        "name",
        "parent",
        "shared",
        "tag",
        "text",
    )

    def __init__(self, element: Element, file: "DataFile", parent: "DataNode | None", shared: bool) -> None:
        self.tag = tag_of(element)
        self.attributes, self.get = element.attrib, element.attrib.get
        self.id, self.name = self.get("id", ""), self.get("name", "").strip()
        self.text = (element.text or "").strip()
        self.file, self.parent, self.shared = file, parent, shared
        # Whether the node is part of a profile or of rules text.
        self.is_in_info: bool = self.tag in INFOS_AND_LINKS or (parent is not None and parent.is_in_info)
        self.children: list[DataNode] = []
        self._unknown: Nodes | None = None
        self._modifiers: tuple[DataNode, ...] | None = None
        self._is_of_force: bool | None = None
        self._by_tags: dict[tuple[str, ...], list[DataNode]] | None = None

    def set_children(self, children: list["DataNode"]) -> None:
        self.children, self._modifiers, self._by_tags, self._unknown = children, None, None, None

    @property
    def entry_type(self) -> str:
        """The type that a query sees: a model that is `crew` or a `mount` is not counted as a `model`."""
        return self.get("subType") or self.get("type", "upgrade")

    @property
    def is_option(self) -> bool:
        return self.tag in _OPTIONS

    @property
    def is_group(self) -> bool:
        """Whether it is a group of entries, or a link to one."""
        return GROUP in (self.tag, self.get("type"))

    @property
    def is_minimum(self) -> bool:
        return self.get("type") == "min"

    @property
    def is_percent(self) -> bool:
        return self.flag("percentValue")

    @property
    def is_of_limit(self) -> bool:
        return self.get("field", "").startswith(LIMIT_PREFIX)

    @property
    def affects(self) -> list[str]:
        """The words of a modifier's `affects`, such as `self.entries.recursive`."""
        return self.get("affects", "").split(".")

    @property
    def is_cross_entry(self) -> bool:
        """Whether a modifier changes other entries than the one that it is written on."""
        if "scope" not in self.attributes and "affects" not in self.attributes:
            return False
        owner = next(each for each in self.upwards() if not each.tag.startswith("modifier"))
        is_root = owner.parent is owner.file.root and not owner.shared
        own_scopes = ("self", "root-entry") if is_root else ("self",)
        return self.get("scope", "self") not in own_scopes or self.get("affects", "") not in ("", "self")

    def rank(self) -> int:
        """The key for a stable sort of modifiers. BattleScribe applies them in the order of the file."""
        return _RANKS.get(self.get("type", ""), 2) if self.file.is_for_new_recruit else 2

    def fits_offer(self, of_group: bool = False) -> bool:
        """Whether a constraint is a plain bound within one parent, which `may take up to …` can express."""
        is_local = self.get("scope") in (("parent", "self") if of_group else ("parent",))
        is_plain = not (self.is_percent or self.is_of_limit or self.get("message"))
        return is_local and is_plain and self.get("childId", "any") == "any"

    def flag(self, attribute: str) -> bool:
        value = self.get(attribute, "false")
        return value != "false" and (value == "true" or value.lower() in ("true", "1"))

    def all(self, *tags: str) -> list["DataNode"]:
        if not self.children:
            return []
        if len(self.children) < _MANY_CHILDREN:
            return [child for child in self.children if child.tag in tags]
        # Each link to a large group looks through its children, which must not take long every time.
        self._by_tags = self._by_tags or {}
        if tags not in self._by_tags:
            self._by_tags[tags] = [child for child in self.children if child.tag in tags]
        return list(self._by_tags[tags])

    def modifiers(self) -> tuple["DataNode", ...]:
        """In the order in which BattleScribe applies them: those in groups come last."""
        if self._modifiers is None:
            grouped = [each for group in self.all("modifierGroup") for each in group.modifiers()]
            self._modifiers = (*self.all("modifier"), *grouped)
        return self._modifiers

    def modifiers_on(self, field: str) -> list["DataNode"]:
        return [each for each in self.modifiers() if each.get("field") == field]

    def own_modifiers(self, field: str) -> list["DataNode"]:
        """The modifiers of one field that change this node, and not other entries."""
        if not (modifiers := self.modifiers()):
            return []
        return [each for each in modifiers if each.get("field") == field and not each.is_cross_entry]

    def modifiers_around(self) -> list["DataNode"]:
        """The modifier and the modifier groups that the node is, or is inside, innermost first."""
        return [each for each in self.upwards() if each.tag.startswith("modifier")]

    def guards(self) -> list["DataNode"]:
        """The conditions and repeats of a modifier, and those of the groups around it."""
        children = (child for each in self.modifiers_around() for child in each.children)
        return [child for child in children if not child.tag.startswith("modifier")]

    def asks_only_of_force(self) -> bool:
        """Whether a condition, or a group of them, means the same at every selection of a force."""
        if self._is_of_force is None:
            if self.tag == "conditionGroup":
                self._is_of_force = all(each.asks_only_of_force() for each in self.children)
            else:
                self._is_of_force = self.tag == "condition" and self.get("scope") in _FORCE_SCOPES
        return self._is_of_force

    def unknown_children(self) -> "Nodes":
        if self._unknown is None:
            self._unknown = tuple([child for child in self.children if child.tag not in _KNOWN])
        return self._unknown

    def descendants(self) -> Iterator["DataNode"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def upwards(self) -> Iterator["DataNode"]:
        """This node and then its ancestors."""
        node: DataNode | None = self
        while node:
            yield node
            node = node.parent


Nodes = tuple[DataNode, ...]


class DataFile:
    """A game system or a catalogue. `slug` is the stem of the names of its Orbat files."""

    def __init__(self, file_name: str, element: Element) -> None:
        self.file_name = file_name
        self.slug = ""
        self.nodes: list[DataNode] = []
        self.root = self._add_node(element, None, False, 0)
        self.title = tidy(self.root.name or file_name)
        # This file and all that it links to, nearest first.
        self.visible: list[DataFile] = [self]
        # This file and those whose root entries it imports.
        self.imports: list[DataFile] = [self]
        # Only New Recruit's editor writes a `type` on the root.
        self.is_for_new_recruit = bool(self.root.get("type"))
        self.is_playable = self.root.tag == "catalogue" and not self.root.flag("library")

    def _add_node(self, element: Element, parent: DataNode | None, shared: bool, depth: int) -> DataNode:
        if depth >= limits.NESTING:
            raise UnreadableError(
                f"{self.file_name} nests its entries past the limit of {limits.NESTING} deep."
            )
        node = DataNode(element, self, parent, shared)
        self.nodes.append(node)
        for child in element:
            tag = tag_of(child)
            for unwrapped in child if tag in _WRAPPERS else (child,):
                for each in _normalised(unwrapped):
                    node.children.append(self._add_node(each, node, tag.startswith("shared"), depth + 1))
        return node

    @cached_property
    def by_id(self) -> dict[str, DataNode]:
        return {node.id: node for node in reversed(self.nodes) if node.id and node.tag != "constraint"}


class GameData:
    """`files` are the game system and then its catalogues, each after those that it links to."""

    def __init__(self, system: DataFile, catalogues: list[DataFile]) -> None:
        self.system = system
        self.files = [system]
        self._catalogues = {file.root.id: file for file in catalogues}
        for file in catalogues:
            self._add_file(file, ())
            file.is_for_new_recruit |= system.is_for_new_recruit
        self.nodes = [node for file in self.files for node in file.nodes]
        self.by_id = {id: node for file in reversed(self.files) for id, node in file.by_id.items()}

    def _add_file(self, file: DataFile, trail: tuple[DataFile, ...]) -> None:
        if file in trail:
            chain = " → ".join(each.title for each in (*trail[trail.index(file) :], file))
            raise UnreadableError(f"These catalogues link to each other in a cycle: {chain}.")
        if len(trail) >= limits.NESTING - 1:
            raise UnreadableError(
                f"{trail[0].title} links to catalogues past the limit of {limits.NESTING} deep."
            )
        if file in self.files:
            return
        visible, imports = [file], [file]
        for link, linked in self.linked_files(file).items():
            self._add_file(linked, (*trail, file))
            visible += linked.visible[:-1]
            if link.flag("importRootEntries"):
                imports += linked.imports
        file.visible, file.imports = [*dict.fromkeys(visible), self.system], [*dict.fromkeys(imports)]
        self.files.append(file)

    def all(self, tag: str) -> list[DataNode]:
        return [node for node in self.nodes if node.tag == tag]

    def linked_files(self, file: DataFile) -> dict[DataNode, DataFile]:
        """The catalogue that each of the file's links leads to. A link that dangles is left out."""
        ids = {link: link.get("targetId", "") for link in file.root.all("catalogueLink")}
        return {link: self._catalogues[id] for link, id in ids.items() if id in self._catalogues}

    def find(self, id: str, file: DataFile) -> DataNode | None:
        """The nearest node with the id. Catalogues that began as copies of each other share ids."""
        for each in file.visible:
            if id in each.by_id:
                return each.by_id[id]
        return None

    def target(self, link: DataNode) -> DataNode | None:
        found = self.find(link.get("targetId", ""), link.file)
        return found if found and found.tag in _LINK_TARGETS[link.tag] else None

    def route(self, node: DataNode) -> Nodes:
        """The entry or group that a node leads to, then the links back to the node. Empty if one dangles."""
        route = [node]
        while route[0].tag in LINKS:
            if (target := self.target(route[0])) is None:
                return ()
            if target in route or len(route) > limits.NESTING:
                where = node.name or node.id
                raise UnreadableError(f"{node.file.file_name} has a cycle of links at {where}.")
            route.insert(0, target)
        return tuple(route)


def children_of(nodes: Iterable[DataNode], *tags: str) -> list[DataNode]:
    return [child for node in nodes for child in node.all(*tags)]


def modifiers_of(nodes: Iterable[DataNode]) -> list[DataNode]:
    return [modifier for node in nodes for modifier in node.modifiers()]


def modifies(nodes: Iterable[DataNode], *fields: str) -> bool:
    """Whether one of the nodes has a modifier of one of the fields."""
    return any(each.get("field") in fields for each in modifiers_of(nodes))


def has_minimum(nodes: Iterable[DataNode]) -> bool:
    return any(each.is_minimum for each in children_of(nodes, "constraint"))


def is_id(word: str) -> bool:
    """The apps' ids contain digits. Any other word is a keyword, though perhaps one that is unknown here."""
    return any(map(str.isdigit, word))


def tag_of(element: Element) -> str:
    """The tag without its XML namespace."""
    return _local_name(element.tag)


@lru_cache(1 << 10)
def _local_name(tag: str) -> str:
    # Interned, since tags are compared millions of times and equal strings are then the same object.
    return sys.intern(tag.rpartition("}")[2])


def _normalised(element: Element) -> list[Element]:
    """Drops an ignored element, and splits a constraint of the type `exactly` into a `min` and a `max`."""
    if tag_of(element) in _IGNORED:
        return []
    if element.get("type") != "exactly" or not element.tag.endswith("constraint"):
        return [element]
    bounds = [Element(element.tag, element.attrib | {"type": sort}) for sort in ("min", "max")]
    for each in bounds:
        each.extend(element)
    return bounds
