"""Works out which entries can be above or below which, so that a query can be simplified for its place.

Here and in the `convert_*` files, a set of entries is an int that has the `bit` of each.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from operator import or_

from .plan_layout import PlacedGroup, PlannedBody, PlannedEntry
from .plan_modules import OutputModule
from .read_nodes import DataNode

_ByModule = Callable[[OutputModule], int]


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def set_of(entries: Iterable[PlannedEntry]) -> int:
    return union(entry.bit for entry in entries)


class EntryNesting:
    """`children`, `parents`, `below` and `above` each map a set of entries to another."""

    def __init__(self, entries: list[PlannedEntry]) -> None:
        self._entries = entries
        self.everything = (1 << len(entries)) - 1
        self.forces = set_of(each for each in entries if each.is_force)
        self.selections = self.everything & ~self.forces
        self.roots = set_of(each for each in entries if each.is_root)
        self._in_body = cache(lambda body: self.in_group(body.top))
        self.holders = cache(self._holders)
        children, parents = cache(self._children), cache(self._parents)
        # Most entries have no options, and many units can offer the same thousand of those.
        holders = set_of(each for each in entries if children(each))
        self.children = self._for_sets(children, holders)
        self.parents = self._for_sets(parents, self.everything)
        self.below = self._for_sets(self._transitive(children, holders), holders)
        self.above = self._for_sets(self._transitive(parents, self.everything), self.everything)
        by_module = defaultdict[OutputModule, int](int)
        for entry in entries:
            by_module[entry.module] |= entry.bit
        declared_in = by_module.__getitem__
        # The entries that a module can name, and those that can be in one roster with its own.
        self.visible: _ByModule = cache(lambda module: union(map(declared_in, module.visible)))
        self.loaded_with: _ByModule = cache(lambda module: union(map(declared_in, module.loaded_with)))
        # The entries that an entry, a link or a group of the data leads to.
        self.by_node = defaultdict[DataNode, int](int)
        for entry in entries:
            for node in (*entry.nodes, *entry.groups):
                self.by_node[node] |= entry.bit
        self.by_id = defaultdict[str, int](int)
        for node, found in self.by_node.items():
            self.by_id[node.id] |= found

    def each(self, entries: int) -> Iterator[PlannedEntry]:
        if entries:
            # The entries of a set are mostly close together, so the zeros before them are skipped at once.
            start = (entries & -entries).bit_length() - 1
            digits, index = f"{entries >> start:b}"[::-1], -1
            while (index := digits.find("1", index + 1)) >= 0:
                yield self._entries[start + index]

    def first(self, entries: int) -> PlannedEntry:
        lowest_bit = entries & -entries
        return self._entries[lowest_bit.bit_length() - 1]

    def in_group(self, group: PlacedGroup) -> int:
        shared = (self._in_body(each.shared_body) for each in group.all_groups() if each.shared_body)
        return set_of(member.entry for member in group.all_members()) | union(shared)

    def _holders(self, body: PlannedBody) -> int:
        """The entries that offer the body. A house rule could put a group that none offers anywhere."""
        if body.root_in:
            return 0 if body.is_army else self.forces
        if body.shared_in:
            return union(self.holders(linker) for linker, _, _ in body.linked_from) or self.selections
        return set_of(body.owners)

    def _children(self, entry: PlannedEntry) -> int:
        return union(map(self._in_body, entry.bodies)) | (self.roots if entry.is_force else 0)

    def _parents(self, entry: PlannedEntry) -> int:
        return union(map(self.holders, entry.holders)) if entry.holders else self.everything

    def _transitive(self, step: Callable[[PlannedEntry], int], only: int) -> Callable[[PlannedEntry], int]:
        @cache
        def reachable(start: int) -> int:
            if start in (self.everything, self.selections):
                return self.everything
            return start | union(reachable(step(each)) for each in self.each(start & only))

        return cache(lambda entry: reachable(step(entry)))

    def _for_sets(self, for_one: Callable[[PlannedEntry], int], only: int) -> Callable[[int], int]:
        """`only` are the entries for which the answer can be more than the empty set."""
        return cache(lambda entries: union(map(for_one, self.each(entries & only))))
