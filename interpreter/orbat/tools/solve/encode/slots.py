"""Slots, which are the picks that an army may have, and the context in which expressions are encoded.

This mirrors `engine/picks.py`. Where a pick has a number, its slot has a linear expression.
"""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from functools import cache, cached_property
from typing import Any, TypeVar, cast

from attrs import define, field

from orbat.engine.entries import CompiledEntry, Option
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import Symbol, Value
from orbat.tools.solve.encode.decision_variables import Decision, Gap
from orbat.tools.solve.encode.game_index import SolverGameIndex, possible_labels
from orbat.tools.solve.encode.linear import ONE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import ModelTooLargeError

T = TypeVar("T")
_Encode = Callable[[model.Expression, "Slot", "SlotFrame"], Any]

# Text is only ever compared for equality, so each text is encoded as a number that no stat has.
_FIRST_TEXT_CODE = -1_000_003
_IN_PROGRESS = object()


@define(eq=False)
class Slot:
    """A pick, if it is `present`. Otherwise all its numbers are 0. A `gap` has one slot for all it holds.

    `number` is how many are inside one of its parent, and `total` how many are in the whole army.
    `bought` is None for what comes free. `inside` lists all the slots below it, in the order of `index`.
    """

    option: Option
    parent: "Slot | None"
    present: CpLiteral = TRUE
    number: Linear = ONE
    total: Linear = ONE
    size: Linear = ONE
    models: Linear = ZERO
    bought: Linear | None = None
    may_be_several: bool = False
    # Whether the engine would make a separate pick of each of its `number`.
    separate_picks: bool = False
    decision: Decision | None = None
    gap: Gap | None = None
    index: int = -1
    unit: "Slot | None" = None
    # The forces at or above it, and the slots above it that may be several. The nearest come first.
    forces: tuple["Slot", ...] = ()
    multiples_above: tuple["Slot", ...] = ()
    children: list["Slot"] = field(factory=list)
    inside: list["Slot"] = field(factory=list)
    frame: "SlotFrame" = field(init=False)
    _counts: dict["Slot | None", Linear] = field(factory=dict)

    @property
    def compiled(self) -> CompiledEntry:
        return self.option.compiled

    @property
    def encoder(self) -> "Encoder":
        return self.frame.encoder

    @property
    def builder(self) -> ModelBuilder:
        return self.frame.encoder.builder

    @property
    def unknown_count(self) -> Linear:
        """How many of anything a gap holds: 0, or perhaps more if it is present."""
        return Linear(more_if=frozenset([self.present]))

    def is_in(self, other: "Slot") -> bool:
        return other.index < self.index <= (other.inside[-1].index if other.inside else other.index)

    def holds(self, clause: clauses.Clause) -> CpLiteral:
        """Whether the `when` of one of its clauses holds."""
        return self.frame.test(clause.when, self) if clause.when else TRUE

    def count_in(self, holder: "Slot | None") -> Linear:
        """How many of it are in one of a holder above it, or in the whole army if that is None."""
        if holder not in self._counts:
            number = self.number
            for above in self.multiples_above:
                if holder is None or above.index > holder.index:
                    number = self.builder.times(number, above.number)
            is_total = (number.constant, number.terms) == (self.total.constant, self.total.terms)
            self._counts[holder] = self.total if holder is not None and is_total else number
        return self._counts[holder]

    def count_in_several(self, holder: "Slot", number: Linear) -> Linear:
        """How many of it are in `number` of a holder, which may be the slot itself."""
        if self is holder:
            return number
        if number is holder.total:
            return self.total
        return self.count_in(holder) if number is ONE else self.builder.times(self.count_in(holder), number)


# The value of a selection: slots, each with how many of it are selected.
SelectedSlots = dict[Slot, Linear]


@define(eq=False, slots=False)
class SlotArmy:
    """The whole army, or a force that is an army of its own and stands in the frame `outer`."""

    root: Slot
    outer: "SlotFrame | None" = None

    @cached_property
    def home(self) -> Slot:
        """What `force` means outside any force: the army without its forces."""
        home = copy(self.root)
        home.children = list(filter(_is_outside_forces, home.children))
        home.inside = list(filter(_is_outside_forces, home.inside))
        return home


def _is_outside_forces(slot: Slot) -> bool:
    only_forces = slot.gap and all(option.compiled.is_force for option in slot.gap.with_brought)
    return not slot.forces and not only_forces


@define(eq=False)
class SlotFrame:
    """Where an expression is encoded. Categories are counted as if `view` were the whole army.

    `bound` has the names that enclosing `each` expressions bind, and `usual` the value of that keyword.
    """

    encoder: "Encoder"
    army: SlotArmy
    view: Slot
    memo: dict[Hashable, Any] = field(factory=dict)
    bound: Mapping[Symbol, Slot] = field(factory=dict)
    usual: Linear | None = None

    @property
    def builder(self) -> ModelBuilder:
        return self.encoder.builder

    @property
    def game(self) -> SolverGameIndex:
        return self.encoder.game

    def binding(self, bound: Mapping[Symbol, Slot]) -> "SlotFrame":
        return SlotFrame(self.encoder, self.army, self.view, self.memo, bound) if bound else self

    def with_usual(self, usual: Linear | None) -> "SlotFrame":
        return SlotFrame(self.encoder, self.army, self.view, self.memo, self.bound, usual)

    def entering(self, slot: Slot) -> "SlotFrame":
        """The frame in which `this` is the slot."""
        inner = slot.frame
        if inner.army is not self.army and not slot.compiled.is_force:
            inner = self.army.root.frame
        return inner.binding(self.bound)

    def select(self, node: model.Selection, slot: Slot) -> SelectedSlots:
        return cast(SelectedSlots, self._encode(node, slot))

    def number(self, node: model.Quantity, slot: Slot) -> Linear:
        try:
            return cast(Linear, self._encode(node, slot))
        except ModelTooLargeError:
            return UNKNOWN

    def test(self, node: model.Condition, slot: Slot) -> CpLiteral:
        try:
            return cast(CpLiteral, self._encode(node, slot))
        except ModelTooLargeError:
            return self.builder.new_bool()

    def _encode(self, node: model.Expression, slot: Slot) -> Any:
        key: Hashable = node
        if needs := self.encoder.needs(node):
            bound = tuple(self.bound.items())
            key = (node, slot if "this" in needs else None, self.usual if "usual" in needs else None, bound)
        if key not in self.memo:
            self.game.deadline.check()
            self.memo[key] = self.encoder.encode(node, slot, self)
        return self.memo[key]


class Encoder:
    """What all the frames of one model share. `encode` encodes any sort of expression, with no caching."""

    def __init__(self, task: SolveTask, builder: ModelBuilder, encode: _Encode) -> None:
        self.task, self.game, self.builder, self.encode = task, task.game, builder, encode
        self.needs, self.split_categories = self.game.engine.compiler.needs, cache(_split_categories)
        self.root = Slot(task.candidates.root.option, None)
        self.root.frame = SlotFrame(self, SlotArmy(self.root), self.root)
        self.settings: dict[Symbol, Linear] = {}
        self.text_codes: dict[str, int] = {}
        # For each currency whose limit the solver chooses: whether there is a limit, and what it is.
        self.free_limits: dict[str, tuple[CpLiteral, Linear]] = {}
        # The `when` of a `has` or a `brings` needs the finished army, so a literal stands in until then.
        self.pending_conditions: list[tuple[clauses.Including, CpLiteral, Slot]] = []
        self._results: dict[Hashable, Any] = {}

    def value(self, value: Value) -> Linear:
        if isinstance(value, str):
            return Linear(self.text_codes.setdefault(value, _FIRST_TEXT_CODE - len(self.text_codes)))
        return Linear(int(value) if isinstance(value, bool) else value)

    @cached_property
    def _by_label(self) -> dict[Symbol | None, list[Slot]]:
        """The gaps are listed under None."""
        found: dict[Symbol | None, list[Slot]] = {}
        for slot in self.root.inside:
            labels = possible_labels(slot.compiled) | slot.option.possible_categories
            for label in [None] if slot.gap else labels:
                found.setdefault(label, []).append(slot)
        return found

    def labelled(self, symbols: frozenset[Symbol], holder: Slot) -> list[Slot]:
        """The slots inside the holder that may be of one of these entries, kinds or categories."""
        slots = {slot for symbol in symbols for slot in self._by_label.get(symbol, ())}
        categories, _ = self.split_categories(symbols)
        for each in self._by_label.get(None, ()):
            if each.gap and (categories or not symbols.isdisjoint(each.gap.contents.labels)):
                slots.add(each)
        return sorted((slot for slot in slots if slot.is_in(holder)), key=lambda slot: slot.index)

    def once(self, key: Hashable, compute: Callable[[], T], fallback: T) -> T:
        """Caches a result. `fallback` stands for one that is too large, or that depends on itself.

        Both branches of an `if` are encoded, so a value may seem circular even where the engine finds it not.
        """
        if key not in self._results:
            self._results[key] = _IN_PROGRESS
            try:
                self._results[key] = compute()
            except ModelTooLargeError:
                self._results[key] = fallback
        result: T = self._results[key]
        return fallback if result is _IN_PROGRESS else result

    def literal_once(self, key: Hashable, compute: Callable[[], CpLiteral]) -> CpLiteral:
        """Breaks a circular condition with a new Boolean variable, later constrained to equal the result."""
        if self._results.get(key) is _IN_PROGRESS:
            return self.once((key, "placeholder"), self.builder.new_bool, TRUE)
        is_first = key not in self._results
        if (literal := self.once(key, compute, None)) is None:
            return self.builder.new_bool()
        if is_first and (key, "placeholder") in self._results:
            self.builder.require_same(literal, self._results[key, "placeholder"])
        return literal


def _split_categories(symbols: frozenset[Symbol]) -> tuple[frozenset[Symbol], frozenset[Symbol]]:
    """The categories among the symbols, and the rest."""
    categories = frozenset(symbol for symbol in symbols if symbol.sort == "category")
    return categories, symbols - categories
