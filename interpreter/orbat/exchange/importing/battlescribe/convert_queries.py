"""Converts a query into the simplest Orbat selection that means the same in its place.

A query is what a condition, a repeat or a constraint counts.
"""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from attrs import frozen

from orbat.model.operators import Sign
from orbat.model.symbols import POINTS

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .convert_scopes import ARMY, QueryContext, QueryScope
from .plan_game import Selector
from .plan_sized_units import is_option_of_each_model
from .read_nodes import LIMIT_PREFIX, DataNode, is_id
from .text_conditions import NAMES, BoolExpr, CompareExpr, MemberExpr, format_test, format_union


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
