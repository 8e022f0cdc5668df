"""The picks that an army may have, and the standpoint from which an expression looks at them.

These are `engine.picks` over again, with amounts where that has numbers.
"""

from collections.abc import Hashable, Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

from attrs import define, field

from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.decision_variables import Gap, Wish
from orbat.tools.solve.encode.linear import ONE, TRUE, ZERO, Amount, Lit

if TYPE_CHECKING:
    from orbat.tools.solve.encode.roster_model import Space


@define(eq=False)
class Slot:
    """A pick, if it is `there`; else all its numbers are 0. With a `gap` it stands for all that that holds.

    One slot is `split` into that many picks by the interpreter. `bought` is None for what comes free.
    """

    option: Option
    parent: "Slot | None"
    there: Lit = TRUE
    number: Amount = ONE
    total: Amount = ONE
    size: Amount = ONE
    models: Amount = ZERO
    bought: Amount | None = None
    several: bool = False
    split: bool = False
    wish: Wish | None = None
    gap: Gap | None = None
    index: int = -1
    unit: "Slot | None" = None
    force: "Slot | None" = None
    children: list["Slot"] = field(factory=list)
    inside: list["Slot"] = field(factory=list)
    frame: "Frame" = field(init=False)

    @property
    def compiled(self) -> CompiledEntry:
        return self.option.compiled

    def is_in(self, other: "Slot") -> bool:
        return other.index < self.index <= (other.inside[-1].index if other.inside else other.index)


# Slots, each with how many of it are meant. For a gap that is 0, and perhaps more.
Found = dict[Slot, Amount]


def perhaps(slot: Slot) -> Amount:
    return Amount(more=frozenset([slot.there]))


@define(eq=False)
class Army:
    root: Slot
    outer: "Frame | None" = None
    _home: Slot | None = None

    @property
    def home(self) -> Slot:
        """What `force` means outside any force: the army less its forces."""
        if self._home is None:
            self._home = home = copy(self.root)
            home.children = list(filter(_at_home, home.children))
            home.inside = list(filter(_at_home, home.inside))
        return self._home


def _at_home(slot: Slot) -> bool:
    only_forces = slot.gap and all(option.compiled.is_force for option in slot.gap.beside)
    return slot.force is None and not only_forces


@define(eq=False)
class Frame:
    space: "Space"
    army: Army
    view: Slot
    memo: dict[Hashable, Any] = field(factory=dict)
    bound: Mapping[Symbol, Slot] = field(factory=dict)
    usual: Amount | None = None

    def binding(self, bound: Mapping[Symbol, Slot]) -> "Frame":
        return Frame(self.space, self.army, self.view, self.memo, bound) if bound else self

    def replacing(self, usual: Amount | None) -> "Frame":
        return Frame(self.space, self.army, self.view, self.memo, self.bound, usual)

    def entering(self, slot: Slot) -> "Frame":
        """The frame of the slot's own block."""
        inner = slot.frame
        if inner.army is not self.army and not slot.compiled.is_force:
            inner = self.army.root.frame
        return inner.binding(self.bound)
