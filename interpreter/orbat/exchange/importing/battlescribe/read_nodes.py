"""BattleScribe data as plain nodes, without the elements that only wrap a list."""

from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from orbat.base import limits
from orbat.exchange.importing.phrases import tidy
from orbat.formats.text import UnreadableError

_WRAPPERS = frozenset(
    """associations attributeTypes attributes catalogueLinks categoryEntries categoryLinks characteristicTypes
    characteristics conditionGroups conditions constraints costTypes costs entryLinks forceEntries
    forceEntryLinks formatRules infoGroups infoLinks localConditionGroups modifierGroups modifiers
    profileTypes profiles publications repeats rules selectionEntries selectionEntryGroups
    sharedForceEntries sharedInfoGroups sharedProfiles sharedRules sharedSelectionEntries
    sharedSelectionEntryGroups""".split()  # noqa: SIM905
)
# They say nothing that a roster or a reader depends on.
_PASSED_OVER = frozenset({"attribute", "attributeType", "comment", "formatRule", "publication"})

GROUP = "selectionEntryGroup"
ENTRIES = ("selectionEntry", "forceEntry")
LINKS = ("entryLink", "forceEntryLink")
INFOS = ("rule", "profile", "infoGroup")
_KNOWN = frozenset(
    """alias catalogue catalogueLink categoryEntry categoryLink characteristic characteristicType condition
    conditionGroup constraint cost costType description entryLink forceEntry forceEntryLink gameSystem
    infoGroup infoLink localConditionGroup modifier modifierGroup profile profileType readme repeat rule
    selectionEntry selectionEntryGroup""".split()  # noqa: SIM905
)
_TARGETS = {
    "entryLink": ("selectionEntry", GROUP, "entryLink"),
    "forceEntryLink": ("forceEntry", "forceEntryLink"),
    "infoLink": INFOS,
}


def is_id(word: str) -> bool:
    """The apps make ids of digits and letters. Anything else is a keyword, if perhaps a newer one."""
    return any(map(str.isdigit, word))


def _split(element: Element) -> list[Element]:
    """A constraint of the type `exactly` is a minimum and a maximum with one id."""
    if element.get("type") != "exactly" or not element.tag.endswith("constraint"):
        return [element]
    bounds = [Element(element.tag, element.attrib | {"type": sort}) for sort in ("min", "max")]
    for each in bounds:
        each.extend(element)
    return bounds


class Node:
    """A `shared` one stands where only a link can reach it."""

    __slots__ = ("attributes", "children", "file", "get", "id", "parent", "shared", "tag", "text")

    def __init__(self, element: Element, file: "File", parent: "Node | None", shared: bool) -> None:
        self.tag = element.tag.rpartition("}")[2]
        self.attributes, self.get = element.attrib, element.attrib.get
        self.id = self.get("id", "")
        self.text = (element.text or "").strip()
        self.file, self.parent, self.shared = file, parent, shared
        self.children: list[Node] = []

    @property
    def name(self) -> str:
        return self.get("name", "").strip()

    @property
    def entry_type(self) -> str:
        """As a query sees it: a model that is `crew` or a `mount` is not counted as a `model`."""
        return self.get("subType") or self.get("type", "upgrade")

    def flag(self, attribute: str) -> bool:
        return self.get(attribute, "").lower() in ("true", "1")

    def all(self, *tags: str) -> list["Node"]:
        return [child for child in self.children if child.tag in tags]

    def modifiers(self) -> Iterator["Node"]:
        """In the order in which they apply: those in groups come last."""
        yield from self.all("modifier")
        for group in self.all("modifierGroup"):
            yield from group.modifiers()

    def unknown(self) -> list["Node"]:
        return [child for child in self.children if child.tag not in _KNOWN]

    def upwards(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class File:
    """A game system or a catalogue. `sees` is itself and all that it links to, nearest first."""

    def __init__(self, source: str, element: Element) -> None:
        self.source = source
        self.slug = ""
        self.nodes: list[Node] = []
        self.root = self._node(element, None, False, 0)
        self.title = tidy(self.root.name or source)
        self.sees: list[File] = [self]
        # Those whose root entries it offers, itself first.
        self.imports: list[File] = [self]
        # Only New Recruit's editor writes a `type` on the root.
        self.is_for_new_recruit = bool(self.root.get("type"))
        self.is_playable = self.root.tag == "catalogue" and not self.root.flag("library")

    def _node(self, element: Element, parent: Node | None, shared: bool, depth: int) -> Node:
        if depth >= limits.NESTING:
            raise UnreadableError(f"{self.source} nests its entries past the limit of {limits.NESTING} deep.")
        node = Node(element, self, parent, shared)
        self.nodes.append(node)
        for child in element:
            tag = child.tag.rpartition("}")[2]
            for each in child if tag in _WRAPPERS else (child,):
                if each.tag.rpartition("}")[2] not in _PASSED_OVER:
                    node.children += (
                        self._node(one, node, tag.startswith("shared"), depth + 1) for one in _split(each)
                    )
        return node

    @cached_property
    def by_id(self) -> dict[str, Node]:
        return {node.id: node for node in reversed(self.nodes) if node.id and node.tag != "constraint"}


class Game:
    """`files` are the game system and then its catalogues, each after those that it links to."""

    def __init__(self, system: File, catalogues: list[File]) -> None:
        self.system = system
        self.files = [system]
        self._by_id = {file.root.id: file for file in catalogues}
        for file in catalogues:
            self._take_in(file, ())
            file.is_for_new_recruit |= system.is_for_new_recruit
        self.everywhere = {id: node for file in reversed(self.files) for id, node in file.by_id.items()}

    def _take_in(self, file: File, trail: tuple[File, ...]) -> None:
        if file in trail:
            chain = " → ".join(each.title for each in (*trail[trail.index(file) :], file))
            raise UnreadableError(f"These catalogues link to each other in a cycle: {chain}.")
        if len(trail) >= limits.NESTING - 1:
            raise UnreadableError(
                f"{trail[0].title} links to catalogues past the limit of {limits.NESTING} deep."
            )
        if file not in self.files:
            for linked in self.linked(file).values():
                self._take_in(linked, (*trail, file))
            seen = (each for linked in self.linked(file).values() for each in linked.sees[:-1])
            file.sees = [*dict.fromkeys([file, *seen]), self.system]
            imported = (each for link, each in self.linked(file).items() if link.flag("importRootEntries"))
            file.imports = [*dict.fromkeys([file, *(each for one in imported for each in one.imports)])]
            self.files.append(file)

    def linked(self, file: File) -> dict[Node, File]:
        links = ((link, self._by_id.get(link.get("targetId", ""))) for link in file.root.all("catalogueLink"))
        return {link: linked for link, linked in links if linked}

    def find(self, id: str, file: File) -> Node | None:
        """The nearest, since catalogues that began as copies of each other share ids."""
        return next((each.by_id[id] for each in file.sees if id in each.by_id), None)

    def target(self, link: Node) -> Node | None:
        found = self.find(link.get("targetId", ""), link.file)
        return found if found and found.tag in _TARGETS[link.tag] else None

    def route(self, node: Node) -> tuple[Node, ...]:
        """An entry or a group, and then the links that lead to it, innermost first. Empty if one dangles."""
        route = [node]
        while route[0].tag in LINKS:
            if (target := self.target(route[0])) is None:
                return ()
            if target in route or len(route) > limits.NESTING:
                raise UnreadableError(f"{node.file.source} has a cycle of links at {node.name or node.id}.")
            route.insert(0, target)
        return tuple(route)
