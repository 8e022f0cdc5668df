"""The block of an entry or a kind, before it is laid out."""

from attrs import define, field


@define
class Block:
    """`kinds` and `category` go in the heading. `texts` are the kinds that hold shared rules text."""

    kinds: list[str] = field(factory=list)
    category: str = ""
    cost: str = ""
    profile: list[str] = field(factory=list)
    clauses: list[str] = field(factory=list)
    texts: list[str] = field(factory=list)
    notes: list[str] = field(factory=list)

    @property
    def lists(self) -> tuple[list[str], ...]:
        return self.kinds, self.profile, self.clauses, self.texts, self.notes

    def add(self, other: "Block") -> "Block":
        for ours, theirs in zip(self.lists, other.lists, strict=True):
            ours += theirs
        self.category, self.cost = self.category or other.category, self.cost or other.cost
        return self


def share_out(kind: Block, entries: list[Block]) -> None:
    """Leaves in the kind what all its entries say, and takes that out of them."""
    for ours, *theirs in zip(kind.lists, *(each.lists for each in entries), strict=True):
        common = set(ours).intersection(*theirs)
        ours[:] = [each for each in ours if each in common]
        for said in theirs:
            said[:] = [each for each in said if each not in common]
    if all(each.cost != kind.cost for each in entries):
        kind.cost = ""
    for each in entries:
        each.cost = "" if each.cost == kind.cost else each.cost or "free"
