"""The entries that will be written, and the places in which each stands."""

from collections.abc import Iterator
from functools import cached_property

from attrs import define, field

from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.read_nodes import Node


@define(eq=False, slots=False)
class Shape:
    """One entry of the source. With several `entries`, it is written as their kind, which has a `name`.

    `common` is the entry that all its plain links lead to.
    """

    node: Node
    body: "Body"
    part: Part
    entries: list["Entry"] = field(factory=list)
    common: "Entry | None" = None
    name: str = ""


@define(eq=False, slots=False)
class Entry:
    """It is declared in its `home`. `nodes` are its shape's and its links', and `bit` stands for it in sets.

    `groups` are those around it that pass something on, and `body` is what its links add.
    """

    shape: Shape
    nodes: tuple[Node, ...]
    home: "Body | Part"
    groups: tuple[Node, ...]
    bit: int
    body: "Body | None"
    holders: list["Body"] = field(factory=list)
    name: str = ""
    sort: str = ""
    labels: list[str] = field(factory=list)

    @property
    def bodies(self) -> tuple["Body", ...]:
        return (self.shape.body, self.body) if self.body else (self.shape.body,)

    @property
    def is_force(self) -> bool:
        return self.shape.node.tag == "forceEntry"

    @property
    def is_root(self) -> bool:
        return not self.is_force and bool(self.holders and self.holders[0].root_of)

    @cached_property
    def part(self) -> Part:
        return self.home if isinstance(self.home, Part) else self.home.part


@define(eq=False)
class Member:
    """An entry in one place. `nodes` are its shape's and those of the links that lead to it here."""

    entry: Entry
    nodes: tuple[Node, ...]

    @property
    def is_common(self) -> bool:
        return self.entry is self.entry.shape.common


@define(eq=False)
class Group:
    """A group in one place. With a `pool`, what the group itself holds is there."""

    nodes: tuple[Node, ...]
    members: list[Member] = field(factory=list)
    groups: list["Group"] = field(factory=list)
    pool: "Body | None" = None
    dangling: list[Node] = field(factory=list)

    def with_inner(self) -> Iterator["Group"]:
        yield self
        for group in self.groups:
            yield from group.with_inner()

    def all_members(self) -> Iterator[Member]:
        """Those in pools are left out."""
        return (member for group in self.with_inner() for member in group.members)


@define(eq=False, slots=False)
class Body:
    """What stands under an entry, a link or a catalogue, or in a pool: a group that several places link to.

    A pool's `sites` are those places, each with whether something around it can hide it. Its entries are of
    the kind `name`. `seen` are the shapes in the body, and `pools` all that it reaches.
    """

    node: Node
    root_of: Part | None = None
    is_army: bool = False
    pool_in: Part | None = None
    top: Group = field(factory=lambda: Group(()))
    users: list[Entry] = field(factory=list)
    declared: list[Entry] = field(factory=list)
    seen: set[Node] = field(factory=set)
    pools: set["Body"] = field(factory=set)
    sites: list[tuple["Body", Group, bool]] = field(factory=list)
    name: str = ""

    @cached_property
    def part(self) -> Part:
        """A kind stays in its own file; anything else is written where its one user is."""
        if part := self.root_of or self.pool_in:
            return part
        return self.users[0].part if len(self.users) == 1 else self.users[0].shape.part


def is_local(constraint: Node, of_group: bool = False) -> bool:
    """Whether an offer's bounds can say it."""
    return (
        constraint.get("scope") in (("parent", "self") if of_group else ("parent",))
        and not constraint.flag("percentValue")
        and not constraint.get("field", "").startswith("limit::")
        and constraint.get("childId", "any") == "any"
    )
