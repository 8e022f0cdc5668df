"""Which entries can stand above or below which. A set of entries is an int, with a bit for each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from operator import or_

from orbat.exchange.importing.battlescribe.plan_entries import Layout
from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.plan_types import Body, Entry, Group
from orbat.exchange.importing.battlescribe.read_nodes import Node


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def bits(entries: Iterable[Entry]) -> int:
    return union(entry.bit for entry in entries)


class Reach:
    """`by_node` and `by_id` give the entries that an entry, a link or a group of the source leads to."""

    def __init__(self, layout: Layout) -> None:
        self._entries = entries = layout.entries
        self.everything = (1 << len(entries)) - 1
        self.forces = bits(each for each in entries if each.is_force)
        self.selections = self.everything & ~self.forces
        self.roots = bits(each for each in entries if each.is_root)
        self._in_body = cache(lambda body: self.in_group(body.top))
        self.holders = cache(self._holders)
        self.children = self._spread(self._children)
        self.parents = self._spread(self._parents)
        self.below = self._spread(self._closure(self._children))
        self.above = self._spread(self._closure(self._parents))
        self.written_in = cache(lambda part: bits(each for each in entries if each.part is part))
        self.visible: Callable[[Part], int] = cache(lambda part: union(map(self.written_in, part.sees)))
        self.company: Callable[[Part], int] = cache(lambda part: union(map(self.written_in, part.company)))
        self.by_node = defaultdict[Node, int](int)
        for entry in entries:
            for node in (*entry.nodes, *entry.groups):
                self.by_node[node] |= entry.bit
        self.by_id = defaultdict[str, int](int)
        for node, found in self.by_node.items():
            self.by_id[node.id] |= found

    def each(self, entries: int) -> Iterator[Entry]:
        digits, place = f"{entries:b}"[::-1], -1
        while (place := digits.find("1", place + 1)) >= 0:
            yield self._entries[place]

    def in_group(self, group: Group) -> int:
        pools = (self._in_body(each.pool) for each in group.with_inner() if each.pool)
        return bits(member.entry for member in group.all_members()) | union(pools)

    def _holders(self, body: Body) -> int:
        """What nothing offers yet could come to stand anywhere."""
        if body.root_of:
            return 0 if body.is_army else self.forces
        if body.pool_in:
            return union(self.holders(site) for site, _, _ in body.sites) or self.selections
        return bits(body.users)

    def _children(self, entry: Entry) -> int:
        return union(map(self._in_body, entry.bodies)) | (self.roots if entry.is_force else 0)

    def _parents(self, entry: Entry) -> int:
        return union(map(self.holders, entry.holders)) if entry.holders else self.everything

    def _closure(self, step: Callable[[Entry], int]) -> Callable[[Entry], int]:
        @cache
        def beyond(near: int) -> int:
            if near in (self.everything, self.selections):
                return self.everything
            return near | union(beyond(step(each)) for each in self.each(near))

        return lambda entry: beyond(step(entry))

    def _spread(self, of_one: Callable[[Entry], int]) -> Callable[[int], int]:
        return cache(lambda entries: union(map(of_one, self.each(entries))))
