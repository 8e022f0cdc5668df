"""Converts the `scope` of a query into the simplest Orbat selection that means the same in its place."""

from functools import cached_property

from attrs import evolve, frozen

from orbat.model.operators import Sign

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .plan_game import GamePlan
from .plan_nesting import union
from .plan_types import OutputModule, PlannedCategory
from .read_nodes import DataNode, is_id, is_in_info
from .text_conditions import BoolExpr, CompareExpr, MemberExpr, format_union

TYPE_SCOPES = ("unit", "model", "upgrade", "model-or-unit")
_MAX_LEVELS_TO_UNIT = 8


@frozen
class QueryScope:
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


class QueryContext:
    """Where a query is written: in the block of one of `entries`, or of the army if there are none.

    BattleScribe puts the bounds of an option on the option, but Orbat puts them in the block of its holder.
    There the option's entries are the `subject`, and what BattleScribe calls `parent` is Orbat's `this`.
    A parameter of this type is called `at`.
    """

    def __init__(
        self,
        plan: GamePlan,
        module: OutputModule,
        entries: int,
        subject: int = 0,
        *,
        is_group: bool = False,
        parents: int | None = None,
    ) -> None:
        self.plan, self.nesting, self.module = plan, plan.nesting, module
        self.entries, self.subject, self.is_group = entries, subject, is_group
        self._parents = parents
        self.is_holder = bool(subject) or is_group
        self.this = QueryScope("this", entries) if entries else ARMY
        self.converted_conditions: dict[DataNode, BoolExpr] = {}

    @cached_property
    def parents(self) -> int:
        return self.nesting.parents(self.entries) if self._parents is None else self._parents

    @cached_property
    def above(self) -> int:
        return self.parents | self.nesting.above(self.parents)

    @property
    def root(self) -> QueryScope | None:
        return self._nearest(self.nesting.roots, "root", is_certain=True)

    def scope(self, node: DataNode) -> QueryScope | None:
        """The scope of a query or a modifier, or None if it cannot exist here."""
        found, word = self._scope(node), node.get("scope", "self")
        is_inclusive = word == "ancestor" or (word.endswith("-self") and word != "self-self")
        return evolve(found, counts_itself=True) if found and is_inclusive else found

    def _scope(self, node: DataNode) -> QueryScope | None:
        word, is_query = node.get("scope", "self").removesuffix("-self"), node.tag != "modifier"
        match word:
            case "self":
                return self._subject(self.subject) if self.is_holder else self.this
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
        if word not in TYPE_SCOPES and word not in self.plan.game.by_id and not is_id(word):
            raise UnconvertibleError(node, f"the scope {word}")
        category = self.plan.categories.get(word)
        # A type without `-self` is looked for above the entry. On a profile or a rule, the entry is above.
        skips_self = node.get("scope") in TYPE_SCOPES and not is_in_info(node)
        found = self._nearest(self.plan.matching(word), word, not category, skips_self)
        if found is None and category and category.takes_points and is_query and self.entries:
            return self._slot([f"own {format_name(category.name)} in force"], [category])
        return found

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
            names = format_union(self.plan.selector(wanted, around, self.module, "Root entry"))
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
