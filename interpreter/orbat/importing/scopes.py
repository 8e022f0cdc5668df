"""Says BattleScribe's scopes in Orbat's words, as simply as the place allows."""

from functools import cached_property

from attrs import frozen

from orbat.importing.data import Node, is_id
from orbat.importing.parts import Part
from orbat.importing.phrases import Comparison, Test, either
from orbat.importing.tally import Unconvertible
from orbat.importing.vocabulary import Vocabulary, Words

_FORCE_WIDE = ("force", "primary-catalogue")
_TYPES = ("unit", "model", "upgrade", "model-or-unit")


@frozen
class Scope:
    """`entries` are those that it can be. Only a scope that is `sure` is there in every roster."""

    text: str
    entries: int
    sure: bool = True

    @property
    def exists(self) -> Test:
        return self.sure or Comparison(f"count of {self.text}", "≥", "1")


class Standpoint:
    """The block of one of `entries`, or of the army if there are none.

    An entry's bounds are written in its holder's block. There the entries that the source speaks from are
    the `subject`, and its `parent` is Orbat's `this`.
    """

    def __init__(
        self,
        words: Vocabulary,
        part: Part,
        entries: int,
        subject: int = 0,
        *,
        is_group: bool = False,
        parents: int | None = None,
    ) -> None:
        self.words, self.reach, self.part = words, words.reach, part
        self.entries, self.subject, self.is_group = entries, subject, is_group
        self._parents = parents
        self.is_holder = bool(subject) or is_group
        self.tests: dict[Node, Test] = {}

    @cached_property
    def parents(self) -> int:
        return self.reach.parents(self.entries) if self._parents is None else self._parents

    @cached_property
    def above(self) -> int:
        return self.parents | self.reach.above(self.parents)

    @property
    def this(self) -> Scope:
        return Scope("this" if self.entries else "army", self.entries)

    def scope(self, node: Node) -> Scope | None:
        """None if nothing here can be it."""
        word, reach = node.get("scope", "self").removesuffix("-self"), self.reach
        if word == "self" and not self.is_holder:
            return self.this
        if word == "self":
            return self._subject(self.subject)
        if word == "parent":
            if self.is_holder:
                return self.this
            return Scope("parent", self.parents) if self.parents else Scope("army", 0)
        if word == "roster":
            return Scope("army", 0)
        if word in _FORCE_WIDE:
            if not self.entries:
                return self._subject(self.subject)
            is_force = not self.entries & reach.selections
            return Scope("this", self.entries) if is_force else Scope("force", reach.forces)
        if word in ("root-entry", "primary-category"):
            return self._nearest(reach.roots, "root", True)
        if word == "ancestor":
            return None
        if word not in _TYPES and word not in self.words.game.everywhere and not is_id(word):
            raise Unconvertible(node, f"the scope {word}")
        return self._nearest(self.words.matching(word), word, word not in self.words.categories)

    def _subject(self, entries: int) -> Scope | None:
        among = self.reach.children(self.entries) if self.entries else self.reach.forces
        names = self.words.words(entries, among | entries, self.part, "Chosen entry")
        return (
            Scope(f"own {either(names)}" + ("" if self.entries else " in army"), entries, False)
            if names
            else None
        )

    def _nearest(self, wanted: int, id: str, is_fixed: bool) -> Scope | None:
        """The pick of `wanted` that this one is, or is in."""
        entries, reach = self.entries, self.reach
        if self.subject & wanted and not self.is_group:
            return self._subject(self.subject & wanted)
        around = entries | self.above
        if not wanted & around:
            return None
        if is_fixed and not entries & ~wanted:
            return self.this
        if is_fixed and not entries & wanted and not self.parents & ~wanted:
            return Scope("parent", self.parents)
        if is_fixed and (units := self._units(wanted)):
            return Scope("unit", units)
        names = either(self._called(wanted, id, around))
        ways = [f"this where (this is {names})"] if entries & wanted else []
        ways += [f"{names} with this"] if self.above & wanted else []
        return Scope(f"({', '.join(ways)})", wanted & around & reach.everything, False)

    def _called(self, wanted: int, id: str, among: int) -> Words:
        if id == "root":
            return self.words.words(wanted, among, self.part, "Root entry")
        return self.words.words_for(id, among, self.part)

    def _units(self, wanted: int) -> int:
        """Those that `unit` can be here, if it is always the nearest of `wanted`."""
        units, level, found = self.words.units, self.entries, 0
        for step in range(8):
            found, level = found | level & units, level & ~units
            if level & (wanted | self.reach.forces) or found & ~wanted:
                return 0
            if not level:
                return found
            level = self.parents if step == 0 and level == self.entries else self.reach.parents(level)
        return 0
