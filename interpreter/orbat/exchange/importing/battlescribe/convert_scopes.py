"""Says BattleScribe's scopes in Orbat's words, as simply as the place allows."""

from functools import cached_property

from attrs import evolve, frozen

from orbat.exchange.importing.battlescribe.categories import Category
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary, Words
from orbat.exchange.importing.battlescribe.plan_modules import Part
from orbat.exchange.importing.battlescribe.plan_nesting import union
from orbat.exchange.importing.battlescribe.read_nodes import INFOS, Node, is_id
from orbat.exchange.importing.phrases import Comparison, Test, either, name

_FORCE_WIDE = ("force", "primary-catalogue")
TYPE_SCOPES = ("unit", "model", "upgrade", "model-or-unit")


@frozen
class Scope:
    """`entries` are those that it can be. Only a scope that is `sure` is there in every roster.

    With `counts_itself`, a count takes in the scope's own picks as well as those inside them. A scope that
    `is_slot` is the root entries of one category in a force, which are then its direct children.
    """

    text: str
    entries: int
    sure: bool = True
    counts_itself: bool = False
    is_slot: bool = False

    @property
    def exists(self) -> Test:
        return self.sure or Comparison(f"count of {self.text}", "≥", "1")


def _skips_own_entry(query: Node) -> bool:
    """A type scope without `-self` starts above its entry. On a profile or a rule, the entry is above."""
    is_on_text = any(each.tag in (*INFOS, "infoLink") for each in query.upwards())
    return query.get("scope") in TYPE_SCOPES and not is_on_text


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

    @property
    def root(self) -> Scope | None:
        return self._nearest(self.reach.roots, "root", True)

    def scope(self, node: Node) -> Scope | None:
        """None if nothing here can be it."""
        found, word = self._scope(node), node.get("scope", "self")
        is_inclusive = word == "ancestor" or (word.endswith("-self") and word != "self-self")
        return evolve(found, counts_itself=True) if found and is_inclusive else found

    def _scope(self, node: Node) -> Scope | None:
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
        is_query = node.tag != "modifier"
        if word == "primary-category" and is_query:
            return self._primary_slot()
        if word in ("root-entry", "primary-category"):
            return self.root
        if word == "ancestor":
            # In BattleScribe nothing is counted there.
            return self.root if is_query and node.file.is_for_new_recruit else None
        if word not in TYPE_SCOPES and word not in self.words.game.everywhere and not is_id(word):
            raise Unconvertible(node, f"the scope {word}")
        category = self.words.categories.get(word)
        found = self._nearest(self.words.matching(word), word, not category, _skips_own_entry(node))
        if found is None and category and category.takes_points and is_query and self.entries:
            return self._slot([f"own {name(category.name)} in force"], [category])
        return found

    def _primary_slot(self) -> Scope | None:
        """The root entries of the force that are in the same category as this pick's own root entry."""
        if (root := self.root) is None or not self.entries:
            return None
        if not (categories := self.words.primary_categories(root.entries)):
            return root
        names = [name(each.name) for each in categories]
        if len(names) == 1:
            return self._slot([f"own {names[0]} in force"], categories)
        return self._slot(
            [f"own {each} in (force with ({root.text} where (this is {each})))" for each in names], categories
        )

    def _slot(self, selections: list[str], categories: list[Category]) -> Scope:
        entries = union(each.maybe for each in categories) & self.reach.roots
        return Scope(f"({', '.join(selections)})", entries, counts_itself=True, is_slot=True)

    def _subject(self, entries: int) -> Scope | None:
        among = self.reach.children(self.entries) if self.entries else self.reach.forces
        names = self.words.words(entries, among | entries, self.part, "Chosen entry")
        return (
            Scope(f"own {either(names)}" + ("" if self.entries else " in army"), entries, False)
            if names
            else None
        )

    def _nearest(self, wanted: int, id: str, is_fixed: bool, skips_own: bool = False) -> Scope | None:
        """The pick of `wanted` that this one is in, or else is itself unless it `skips_own`."""
        reach = self.reach
        if self.subject & wanted and not self.is_group and not skips_own:
            return self._subject(self.subject & wanted)
        # In a holder's block, `this` is already above the entry that the source speaks from.
        entries = 0 if skips_own and not self.is_holder else self.entries
        around = entries | self.above
        if not wanted & around:
            return None
        if is_fixed and entries and not entries & ~wanted:
            return self.this
        if is_fixed and not entries & wanted and not self.parents & ~wanted:
            return Scope("parent", self.parents)
        if is_fixed and (entries or not self.entries & self.words.units) and (units := self._units(wanted)):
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
