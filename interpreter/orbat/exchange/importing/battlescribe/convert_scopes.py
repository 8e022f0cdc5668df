"""Converts the scope of a query, which says where it counts, as seen from the block that the query is in."""

import re
from functools import cached_property
from typing import NamedTuple

from attrs import define

from orbat.describe.names import TOP_LEVEL
from orbat.model.operators import Sign

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .plan_game import GamePlan, PlannedCategory
from .plan_modules import OutputModule
from .plan_nesting import union
from .read_nodes import DataNode, is_id
from .text_conditions import BoolExpr, CompareExpr, MemberExpr, format_union

TYPE_SCOPES = ("unit", "model", "upgrade", "model-or-unit")
_MAX_LEVELS_TO_UNIT = 8
_NOT_UPGRADE = "non-upgrade-entry"
_SCOPES = (
    *("self", "parent", "ancestor", "root-entry", "primary-category", "force", "primary-catalogue", "roster"),
    *(_NOT_UPGRADE, *TYPE_SCOPES),
)
# `header` is an entry in the app's list of what can be added, and so never a pick.
CHILD_KEYWORDS = ("any", "mount", "crew", "force", "roster", "header", *TYPE_SCOPES)
_KEYWORD = re.compile("[a-z]+([-A-Z][a-z]+)*")


class QueryScope(NamedTuple):
    """`text` selects the scope in Orbat. `entries` are those that it can be, and are none for the army."""

    text: str
    entries: int
    always_exists: bool = True
    # A count includes the scope's own picks as well as those inside them.
    counts_itself: bool = False
    # It is a force's root entries of one category, which count as its direct children.
    is_slot: bool = False
    # It is the subject of its context.
    is_subject: bool = False

    @property
    def exists(self) -> BoolExpr:
        return self.always_exists or CompareExpr(f"count of {self.text}", Sign.AT_LEAST, "1")


ARMY = QueryScope("army", 0)


@define(eq=False, slots=False)
class QueryContext:
    """Where a query is written: in the block of one of `entries`, or of the army if there are none.

    BattleScribe puts the bounds of an option on the option, but Orbat puts them in the block of its holder.
    There the option's entries are the `subject`, and what BattleScribe calls `parent` is Orbat's `this`.
    A parameter of this type is called `at`.
    """

    plan: GamePlan
    module: OutputModule
    entries: int
    subject: int = 0
    is_group: bool = False
    _parents: int | None = None

    def __attrs_post_init__(self) -> None:
        self.nesting = self.plan.nesting
        self.is_holder = bool(self.subject) or self.is_group
        self.this = QueryScope("this", self.entries) if self.entries else ARMY
        self.converted_conditions: dict[DataNode, BoolExpr] = {}
        self._found_scopes: dict[tuple[str, bool, bool, bool], QueryScope | None] = {}
        self._found_nearest: dict[tuple[int, str, bool, bool], QueryScope | None] = {}

    @cached_property
    def parents(self) -> int:
        return self.nesting.parents(self.entries) if self._parents is None else self._parents

    @cached_property
    def above(self) -> int:
        return self.parents | self.nesting.above(self.parents)

    @cached_property
    def _whole_subject(self) -> QueryScope | None:
        return self._subject(self.subject)

    @property
    def own_scope(self) -> QueryScope | None:
        """What the data calls `self`."""
        return self._whole_subject if self.is_holder else self.this

    @property
    def root(self) -> QueryScope | None:
        return self._nearest(self.nesting.roots, "root", is_certain=True)

    def scope(self, node: DataNode) -> QueryScope | None:
        """The scope of a query or a modifier, or None if it cannot exist here."""
        refuse_unknown_target(node, self)
        word = node.get("scope", "self")
        key = (word, node.tag == "modifier", node.is_in_info, node.file.is_for_new_recruit)
        if key not in self._found_scopes:
            found = self._scope(node)
            is_inclusive = word == "ancestor" or (word.endswith("-self") and word != "self-self")
            self._found_scopes[key] = found._replace(counts_itself=True) if found and is_inclusive else found
        return self._found_scopes[key]

    def place_of(self, query: DataNode) -> object:
        """All that a query's picks depend on besides its scope. It is a key for converting the query once."""
        return self if query.get("scope", "self") == "self" else (self.module, self.this.text)

    def _scope(self, node: DataNode) -> QueryScope | None:
        word, is_query = node.get("scope", "self").removesuffix("-self"), node.tag != "modifier"
        match word:
            case "self":
                return self.own_scope
            case "parent" if self.is_holder:
                return self.this
            case "parent":
                return QueryScope("parent", self.parents) if self.parents else ARMY
            case "roster":
                return ARMY
            case "force" | "primary-catalogue" if not self.entries:
                return self._subject(self.subject)
            case "force" | "primary-catalogue":
                is_force = not self.entries & self.nesting.selections
                return self.this if is_force else QueryScope("force", self.nesting.forces)
            case "primary-category" if is_query:
                return self._primary_slot()
            case "primary-category" | "root-entry":
                return self.root
            case "ancestor":
                # BattleScribe counts nothing in this scope.
                return self.root if is_query and node.file.is_for_new_recruit else None
        if word == _NOT_UPGRADE:
            return self._nearest_not_upgrade(node)
        refuse_unknown_scope(node, self)
        category = self.plan.categories.get(word)
        # A type without `-self` is looked for above the entry. On a profile or a rule, the entry is above.
        skips_self = node.get("scope") in TYPE_SCOPES and not node.is_in_info
        found = self._nearest(self.plan.matching(word), word, not category, skips_self)
        if found is None and category and category.takes_points and is_query and self.entries:
            return self._slot([f"own {format_name(category.name)} in force"], [category])
        return found

    def _nearest_not_upgrade(self, node: DataNode) -> QueryScope:
        """Where there is no such entry, New Recruit takes the roster."""
        wanted = self.nesting.selections & ~self.plan.matching("upgrade")
        skips_self = node.get("scope") == _NOT_UPGRADE and not node.is_in_info
        found = self._nearest(wanted, "root", True, skips_self)
        if found and not found.always_exists and not found.is_subject:
            raise UnconvertibleError(node, f"the scope {_NOT_UPGRADE} where it has several meanings")
        return found or ARMY

    def _primary_slot(self) -> QueryScope | None:
        """The root entries of the force that are in the same category as this pick's own root entry."""
        if (root := self.root) is None or not self.entries:
            return None
        if not (categories := self.plan.primary_categories(root.entries)):
            return root
        names = [format_name(each.name) for each in categories]
        if len(names) == 1:
            return self._slot([f"own {names[0]} in force"], categories)
        selections = [f"own {each} in (force with ({root.text} where (this is {each})))" for each in names]
        return self._slot(selections, categories)

    def _slot(self, selections: list[str], categories: list[PlannedCategory]) -> QueryScope:
        entries = union(each.maybe for each in categories) & self.nesting.roots
        return QueryScope(f"({', '.join(selections)})", entries, counts_itself=True, is_slot=True)

    def _subject(self, entries: int) -> QueryScope | None:
        among = self.nesting.children(self.entries) if self.entries else self.nesting.forces
        if not (names := self.plan.selector(entries, among | entries, self.module, "Chosen entry")):
            return None
        text = f"own {format_union(names)}" + ("" if self.entries else " in army")
        return QueryScope(text, entries, always_exists=False, is_subject=True)

    def _nearest(self, wanted: int, id: str, is_certain: bool, skips_self: bool = False) -> QueryScope | None:
        if (key := (wanted, id, is_certain, skips_self)) not in self._found_nearest:
            self._found_nearest[key] = self._find_nearest(*key)
        return self._found_nearest[key]

    def _find_nearest(self, wanted: int, id: str, is_certain: bool, skips_self: bool) -> QueryScope | None:
        """The pick of a `wanted` entry that this pick is inside, or else is itself.

        `is_certain` is false for a category, since a modifier can move one of its entries out of it.
        """
        if self.subject & wanted and not self.is_group and not skips_self:
            return self._subject(self.subject & wanted)
        # In a holder's block, `this` is already above the subject.
        entries = 0 if skips_self and not self.is_holder else self.entries
        around = entries | self.above
        if not wanted & around:
            return None
        if is_certain:
            if entries and not entries & ~wanted:
                return self.this
            if not entries & wanted and not self.parents & ~wanted:
                return QueryScope("parent", self.parents)
            if (entries or not self.entries & self.plan.units) and (units := self._nearest_units(wanted)):
                return QueryScope("unit", units)
        if id == "root":
            names = format_union(self.plan.selector(wanted, around, self.module, TOP_LEVEL))
        else:
            names = format_union(self.plan.selector_for_id(id, around, self.module))
        selections = [f"this where (this is {names})"] if entries & wanted else []
        selections += [f"{names} with this"] if self.above & wanted else []
        return QueryScope(f"({', '.join(selections)})", wanted & around, always_exists=False)

    def _nearest_units(self, wanted: int) -> int:
        """The entries that Orbat's `unit` can be here, provided that it is always the nearest of `wanted`."""
        units, level, found = self.plan.units, self.entries, 0
        for step in range(_MAX_LEVELS_TO_UNIT):
            found, level = found | level & units, level & ~units
            if level & (wanted | self.nesting.forces) or found & ~wanted:
                return 0
            if not level:
                return found
            level = self.parents if step == 0 and level == self.entries else self.nesting.parents(level)
        return 0

    def scope_is(self, scope: QueryScope | None, id: str) -> BoolExpr:
        """Whether the scope is the entry, or is of the type or in the category, that has this id."""
        if scope is None or not scope.entries:
            return bool(scope) and id == "roster"
        maybe = self.nesting.everything if id == "any" else self.plan.matching(id)
        always = self.plan.categories[id].always if id in self.plan.categories else maybe
        if not scope.entries & maybe:
            return False
        if not scope.entries & ~always:
            # An option's bounds depend on what it would be, even while none of it is taken.
            return scope.is_subject or scope.exists
        return MemberExpr(scope.text, "is", self.plan.selector_for_id(id, scope.entries, self.module))


def refuse_unknown_scope(query: DataNode, at: QueryContext) -> None:
    word = query.get("scope", "self").removesuffix("-self")
    if word not in _SCOPES and word not in at.plan.game.by_id and not is_id(word):
        raise UnconvertibleError(query, f"the scope {word}")


def refuse_unknown_target(query: DataNode, at: QueryContext) -> None:
    """An id that is missing counts 0, as in the apps. A keyword that is new to Orbat could count anything."""
    id = query.get("childId", "")
    is_known = id in at.plan.game.by_id or id in CHILD_KEYWORDS
    if not is_known and query.file.is_for_new_recruit and _KEYWORD.fullmatch(id):
        raise UnconvertibleError(query, f"a {query.tag} that asks for {id}")
    # A maximum holds without the picks that are associated, if it holds with them.
    if query.flag("traverseAssociationGroup") and query.get("type") != "max":
        raise UnconvertibleError(query, f"a {query.tag} that counts associated picks")
