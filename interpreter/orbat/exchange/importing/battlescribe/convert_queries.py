"""Converts a query and its scope into the simplest Orbat selection that means the same in its place.

A query is what a condition, a repeat or a constraint counts.
"""

import re
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from attrs import define, frozen

from orbat.describe.names import TOP_LEVEL
from orbat.model.operators import Sign
from orbat.model.symbols import POINTS

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .plan_game import GamePlan, PlannedCategory, Selector
from .plan_modules import OutputModule
from .plan_nesting import union
from .plan_sized_units import is_option_of_each_model
from .read_nodes import LIMIT_PREFIX, DataNode, is_id
from .text_conditions import NAMES, BoolExpr, CompareExpr, MemberExpr, format_test, format_union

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


class QueryTarget(NamedTuple):
    """The entries to count: those that `id` can mean, or else the set `entries`."""

    id: str = ""
    entries: int = 0
    # What to name a kind after, if the set needs one.
    title: DataNode | str = "Chosen entry"
    # A condition that each counted pick must meet.
    where: BoolExpr = True
    # Only the picks that come before this one in the roster are counted.
    is_earlier: bool = False

    def matching(self, at: QueryContext) -> int:
        return at.plan.matching(self.id) if self.id else self.entries

    def filtered(self, names: Selector) -> Selector:
        if self.where is not True:
            names = (f"({format_union(names)} where ({format_test(self.where)}))",)
        return (f"earlier {format_union(names)}",) if self.is_earlier else names


_ANYTHING = QueryTarget("any")


@frozen
class CountedPicks:
    """`text` selects the picks. If there is a `holder`, `holder has names` asks whether there are any."""

    text: str
    names: Selector
    holder: str = ""
    is_category: bool = False
    # The text is a number already, and no selection.
    is_number: bool = False
    # The text with `NAMES` in the place of the `bare_names`, if further names could stand there too.
    pattern: str = ""
    bare_names: Selector = ()

    @property
    def number(self) -> str:
        """Their count, for use in arithmetic."""
        return self.text if self.is_number else f"count of {self.text}"

    @property
    def count(self) -> str:
        """Their count, for comparing with a number. A bare category there would mean its points."""
        return f"count of {self.text}" if self.is_category else self.text


@frozen
class QueryMeasure:
    """The number of `picks`, or with a `currency` their cost."""

    picks: str
    currency: str = ""

    @property
    def text(self) -> str:
        return f"{self.currency} spent" if self.currency and self.picks == ARMY.text else self.after_per

    @property
    def after_per(self) -> str:
        """The form that can follow `per 1`."""
        return f"{self.currency} of {self.picks}" if self.currency else self.picks


def currency_of(query: DataNode, at: QueryContext) -> str | None:
    """None if the query counts picks, and empty if it names a cost type that does not exist."""
    field = query.get("field", "selections")
    if field in ("selections", "forces"):
        return None
    currency = at.plan.currencies.get(field.removeprefix(LIMIT_PREFIX), "")
    if not currency and query.tag != "modifier":
        if not is_id(field) and not query.is_of_limit:
            raise UnconvertibleError(query, f"a {query.tag} that counts {field}")
        at.plan.log.broken(query, f"a {query.tag} on a cost type that does not exist")
    return currency and format_currency(currency)


def format_currency(currency: str) -> str:
    return currency if currency == POINTS else format_name(currency)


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


def target_of(query: DataNode) -> QueryTarget:
    return QueryTarget(query.get("childId") or "any")


def select_picks(
    query: DataNode, target: QueryTarget, scope: QueryScope | None, at: QueryContext, deep: bool | None = None
) -> CountedPicks | None:
    """The picks that a query counts, or None if there can be none.

    `deep` is whether to count nested picks. By default the query's own flag decides.
    """
    converted: dict[object, CountedPicks | None] = at.plan.converted_queries
    if (key := (query, target, scope, at.place_of(query), deep)) not in converted:
        converted[key] = _select_picks(query, target, scope, at, deep)
    return converted[key]


def _select_picks(
    query: DataNode, target: QueryTarget, scope: QueryScope | None, at: QueryContext, deep: bool | None
) -> CountedPicks | None:
    if deep is None:
        deep = query.flag("includeChildSelections") or query.get("scope") == "ancestor"
    counts_picks = currency_of(query, at) is None
    if scope is None:
        return None
    found = None if scope.is_slot and not deep else _select_inside(query, target, scope, at, deep)
    if query.get("field") == "forces":
        return found
    if scope.counts_itself and query.tag != "modifier":
        found = _add_scope_itself(found, target, scope, at)
    units = at.plan.sized_units_by_id.get(target.id, 0)
    if not (units and counts_picks) or (at.is_group and query.get("scope") == "self"):
        return found
    if target.where is not True or target.is_earlier:
        raise UnconvertibleError(query, "conditions on each model of a unit that has only one kind of model")

    # The models of a sized unit are picks in the data but not in Orbat, so they are added to the count.
    models = []
    if scope.entries & units and (deep or not scope.is_slot):
        models.append(f"models of {scope.text}")
        if scope.entries & ~units:
            names = at.plan.selector(units, scope.entries, at.module, "Sized Unit")
            models[0] += f" where (this is {format_union(names)})"
    if deep and (inner := _select_inside(query, QueryTarget("", units, "Sized Unit"), scope, at, True)):
        models.append(f"models of {inner.text}")
    if not models:
        return found
    if len(models) == 1 and not found and not query.is_percent:
        return CountedPicks(models[0], (), is_number=True)
    # `1 per` turns a number of models into a plain number, which can be added to other counts.
    terms = [*([found.number] if found else []), *(f"1 per {each}" for each in models)]
    return CountedPicks(f"({' + '.join(terms)})", (), is_number=True)


def _add_scope_itself(
    inside: CountedPicks | None, target: QueryTarget, scope: QueryScope, at: QueryContext
) -> CountedPicks | None:
    if not target.matching(at) & scope.entries:
        return inside
    if target.id:
        names = at.plan.selector_for_id(target.id, scope.entries, at.module)
    else:
        names = at.plan.selector(target.entries, scope.entries, at.module, target.title)
    also = "" if target.where is True else f" and ({format_test(target.where)})"
    itself = f"{scope.text} where (this is {format_union(names)}{also})"
    return CountedPicks(f"({itself}, {inside.text})" if inside else f"({itself})", names, is_category=True)


def _select_inside(
    query: DataNode, target: QueryTarget, scope: QueryScope, at: QueryContext, deep: bool
) -> CountedPicks | None:
    nesting, plan = at.nesting, at.plan
    counts_forces = query.get("field") == "forces"
    if counts_forces and target.id == "any":
        target = QueryTarget("force")
    entries = target.matching(at) & (nesting.forces if counts_forces else nesting.everything)
    is_category = target.id in plan.categories

    # The options of a sized unit's models are its children in Orbat, but were its grandchildren in the data.
    has_model_options = not deep and entries & plan.options_of_each_model
    skips_model_options = has_model_options and query.parent and not is_option_of_each_model(query)
    if skips_model_options:
        entries &= ~plan.options_of_each_model
    is_in_group = at.is_group and query.get("scope", "self") == "self"
    if is_in_group:
        scope = at.this
        entries &= at.subject | nesting.below(at.subject) if deep else at.subject

    # Find the entries that can be in the scope, and whether it matters if nested picks are counted.
    subforces = nesting.children(scope.entries) & nesting.forces if scope.entries else nesting.forces
    asks_for_subforces = query.flag("includeChildForces") or query.get("scope") == "primary-catalogue"
    needs_subforces = not scope.entries or not entries & nesting.selections
    enters_subforces = bool(subforces) and (asks_for_subforces or needs_subforces)
    skips_subforces = bool(subforces) and not enters_subforces
    loaded = nesting.everything if enters_subforces else nesting.loaded_with(at.module)
    direct = (nesting.children(scope.entries) if scope.entries else nesting.roots | nesting.forces) & loaded
    nested = nesting.below(direct & nesting.selections) & loaded
    if not entries & nested and (deep or not is_category or scope.entries & nesting.forces):
        # Both ways count the same picks, so take the one that is shorter to write.
        deep = not skips_subforces
    among = direct | nested if deep else direct
    among |= nesting.forces if enters_subforces else 0
    if not entries & among and not is_category:
        return None

    if is_in_group or not target.id or (skips_model_options and not is_category):
        names = plan.selector(entries, among, at.module, target.title)
    else:
        names = plan.selector_for_id(target.id, among, at.module)
    if not names:
        return None
    if is_category and query.get("scope") != "self" and _decides_category(query, target.id):
        names = (f"earlier {names[0]}",)

    holder = scope.text
    if not deep or skips_subforces:
        if enters_subforces and scope.entries:
            holder = f"({holder}, any force in {holder})"
        elif enters_subforces:
            holder = "(army, any force)" if entries & nesting.forces else "any force"
        picks = format_union(target.filtered((NAMES,)))
        if deep and (holder == "force" or (holder == "this" and not scope.entries & nesting.selections)):
            pattern = plan.in_this_force(picks)
        elif deep:
            pattern = f"({without_subforces(picks, holder)})"
        else:
            pattern = f"own {picks}" if holder == "this" else f"own {picks} in {holder}"
        text = pattern.replace(NAMES, format_union(names))
        return CountedPicks(text, target.filtered(names), "", is_category, pattern=pattern, bare_names=names)
    names = target.filtered(names)
    text = format_union(names)
    # In a pick's block, a bare name of units would read as a slip for the units of the whole army.
    could_mislead = not entries & ~plan.units and scope.entries & nesting.selections
    is_implied = holder == at.this.text and target.where is True and not (could_mislead or target.is_earlier)
    return CountedPicks(text if is_implied else f"{text} in {holder}", names, holder, is_category)


def without_subforces(picks: str, holder: str) -> str:
    return f"{picks} in {holder} except ({picks} in (any force in {holder}))"


def _decides_category(query: DataNode, category: str) -> bool:
    """Whether the query decides membership of the category that it counts. The apps go pick by pick."""
    changes = [each for around in query.modifiers_around()[:1] for each in (around, *around.modifiers())]
    return any((each.get("field"), each.get("value")) == ("category", category) for each in changes)


def exists(found: CountedPicks | None) -> BoolExpr:
    if found is None:
        return False
    if found.holder:
        return MemberExpr(found.holder, "has", found.names)
    if found.pattern and not found.bare_names[0].startswith("earlier "):
        count = f"count of {found.pattern}" if found.is_category else found.pattern
        return MemberExpr(count, "counts", found.bare_names)
    return CompareExpr(found.count, Sign.MORE, "0")


def is_taken(target: QueryTarget, at: QueryContext) -> BoolExpr:
    """Whether one of the target's entries is directly inside this pick."""
    query = DataNode(Element("condition", scope="parent"), at.module.file, None, False)
    return exists(select_picks(query, target, at.this, at))


def picks_in_parent(target: QueryTarget, at: QueryContext) -> CountedPicks | None:
    """The target's picks that have the same parent as this pick."""
    query = DataNode(Element("condition", scope="parent"), at.module.file, None, False)
    return select_picks(query, target, at.scope(query), at)


def measure(
    query: DataNode, target: QueryTarget, scope: QueryScope | None, at: QueryContext, deep: bool | None = None
) -> QueryMeasure | None:
    """The count or the cost that a query measures, or None if that is always zero."""
    currency = currency_of(query, at)
    if currency == "" or scope is None:
        return None
    subforces = at.nesting.children(scope.entries) & at.nesting.forces
    omits_subforces = subforces and not query.flag("includeChildForces")
    is_in_group = at.is_group and query.get("scope") == "self"
    if currency and target == _ANYTHING and not omits_subforces and not is_in_group:
        return QueryMeasure(scope.text if scope.entries else ARMY.text, currency)
    if (found := select_picks(query, target, scope, at, deep)) is None:
        return None
    return QueryMeasure(found.text, currency) if currency else QueryMeasure(found.count)


def percent_base(query: DataNode, scope: QueryScope | None, at: QueryContext) -> str:
    """What a percentage is of: the roster's limit, or else everything in the scope."""
    currency = currency_of(query, at)
    if query.is_of_limit:
        return f"{currency} limit"
    if currency:
        return cost.text if (cost := measure(query, _ANYTHING, scope, at)) else "0"
    return picks.number if (picks := select_picks(query, _ANYTHING, scope, at)) else "0"
