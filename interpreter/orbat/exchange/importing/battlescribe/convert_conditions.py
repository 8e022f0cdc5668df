"""Converts a modifier's conditions and repeats. One that its place decides becomes a constant."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import pairwise

from orbat.base.numbers import Exact, format_number
from orbat.describe.names import TOP_LEVEL
from orbat.formats.xml import number
from orbat.model.operators import Sign

from . import convert_queries as queries
from . import text_amounts
from .conversion_log import UnconvertibleError
from .convert_queries import QueryTarget
from .convert_scopes import QueryContext, QueryScope, refuse_unknown_scope, refuse_unknown_target
from .read_nodes import DataNode
from .text_amounts import BinaryExpr, NumberExpr, PerExpr, compare, if_else, product, total
from .text_conditions import BoolExpr, CompareExpr, MemberExpr, all_of, any_of, negated

_CONDITION_SIGNS = {
    "atLeast": Sign.AT_LEAST,
    "atMost": Sign.AT_MOST,
    "equalTo": Sign.EQUAL,
    "notEqualTo": Sign.UNEQUAL,
    "greaterThan": Sign.MORE,
    "lessThan": Sign.LESS,
}
# New Recruit has groups of conditions that compare their members, or do arithmetic on them.
_GROUP_SIGNS = {
    "greaterOrEqual": Sign.AT_LEAST,
    "lessOrEqual": Sign.AT_MOST,
    "equal": Sign.EQUAL,
    "notEqual": Sign.UNEQUAL,
    "greater": Sign.MORE,
    "less": Sign.LESS,
}
_GROUP_ARITHMETIC: dict[str, Callable[[NumberExpr, NumberExpr], NumberExpr]] = {
    "add": total,
    "subtract": lambda left, right: total(left, product(-1, right)),
    "multiply": product,
    "divide": partial(BinaryExpr, "/"),
    "modulo": partial(BinaryExpr, "modulo"),
    "min": partial(BinaryExpr, "least of"),
    "max": partial(BinaryExpr, "greatest of"),
}
_COMMUTATIVE_GROUPS = ("add", "multiply", "min", "max", "equal", "notEqual")
_CONDITION_TAGS = ("condition", "conditionGroup", "localConditionGroup")

# While a pick's own categories are being worked out: by category id, when it is in each so far.
KnownCategories = Mapping[str, BoolExpr]


def value_of(node: DataNode, attribute: str = "value", default: str = "") -> Exact:
    if (value := number(node.get(attribute) or default)) is None:
        raise UnconvertibleError(node, f"the {attribute} `{node.get(attribute, '')}`, which is no number")
    return value


def convert_conditions(node: DataNode, at: QueryContext, known: KnownCategories | None) -> BoolExpr:
    """When all the conditions of a modifier or a modifier group hold."""
    if known:
        return all_of(*_members(node, at, known))
    if node not in at.converted_conditions:
        at.converted_conditions[node] = all_of(*_members(node, at, {}))
    return at.converted_conditions[node]


def _members(node: DataNode, at: QueryContext, known: KnownCategories) -> list[BoolExpr]:
    if unknown := node.unknown_children():
        raise UnconvertibleError(node, f"the element {unknown[0].tag}")
    is_in_selection, converted = at.entries & at.nesting.selections, at.plan.converted_queries
    tests: list[BoolExpr] = []
    for each in node.all(*_CONDITION_TAGS):
        if is_in_selection and each.asks_only_of_force():
            if (key := (each, at.module)) not in converted:
                converted[key] = _condition(each, at, known)
            tests.append(converted[key])
        else:
            tests.append(_condition(each, at, known))
    return tests


def _condition(node: DataNode, at: QueryContext, known: KnownCategories) -> BoolExpr:
    type, child_id = node.get("type", ""), node.get("childId", "")
    if node.tag == "conditionGroup" and type in _GROUP_SIGNS:
        pairs = pairwise(_operands(node, at))
        return all_of(*(compare(left, _GROUP_SIGNS[type], right) for left, right in pairs))
    if node.tag == "conditionGroup":
        return _logical_group(node, _members(node, at, known))
    if type in ("always", "never"):
        return type == "always"
    if type in ("instanceOf", "notInstanceOf"):
        is_known = node.get("scope") == "self" and child_id in known
        test = known[child_id] if is_known else _instance_of(node, at)
        if node.get("scope") == "ancestor" and node.file.is_for_new_recruit:
            # New Recruit counts an entry among its own ancestors.
            test = any_of(known[child_id] if child_id in known else _is_itself(child_id, at), test)
        return test if type == "instanceOf" else negated(test)
    if type not in _CONDITION_SIGNS:
        raise UnconvertibleError(node, f"a condition of the type {type}")
    if node.tag == "localConditionGroup":
        target, scope = picks_that_pass(node, at), at.scope(node)
        if target.is_earlier and (at.is_holder or (scope and scope.counts_itself)):
            raise UnconvertibleError(node, "a condition of the type before where it has no pick to go by")
        return _comparison(node, target, scope, at)
    if not child_id and not node.is_of_limit:
        refuse_unknown_scope(node, at)
        return False
    scope, converted = at.scope(node), at.plan.converted_queries
    if (key := (node, scope, at.place_of(node))) not in converted:
        converted[key] = _comparison(node, queries.target_of(node), scope, at)
    comparison: BoolExpr = converted[key]
    return comparison


def picks_that_pass(node: DataNode, at: QueryContext) -> QueryTarget:
    """What a local condition group counts or an association can join: the picks that meet its conditions."""
    if unknown := node.unknown_children():
        raise UnconvertibleError(node, f"the element {unknown[0].tag}")
    id, is_earlier, tests = node.get("childId") or "any", False, list[BoolExpr]()
    any_pick = QueryContext(at.plan, at.module, at.nesting.selections)
    for each in node.all(*_CONDITION_TAGS):
        asked = each.get("type"), each.get("scope", "self")
        if asked == ("before", "self") and each.get("childId", "any") == "any":
            is_earlier = True
        elif asked == ("instanceOf", "self") and id == "any" and _is_entry_or_category(each, at):
            id = each.get("childId", "")
        else:
            tests.append(_condition(each, any_pick, {}))
    return QueryTarget(id, where=all_of(*tests), is_earlier=is_earlier)


def _is_entry_or_category(condition: DataNode, at: QueryContext) -> bool:
    node = at.plan.game.by_id.get(condition.get("childId", ""))
    return bool(node and node.tag in ("selectionEntry", "categoryEntry"))


def _logical_group(group: DataNode, tests: list[BoolExpr]) -> BoolExpr:
    match group.get("type", "and"):
        case "and":
            return all_of(*tests)
        case "or":
            return any_of(*tests) if tests else True
        case "not":
            return negated(all_of(*tests)) if tests else True
        case "count" if group.get("min") or group.get("max"):
            met, bounds = text_amounts.format_term(total(*(if_else(test, 1, 0) for test in tests))), []
            for attribute, default, sign in (("min", "1", Sign.AT_LEAST), ("max", "-1", Sign.AT_MOST)):
                if (value := value_of(group, attribute, default)) >= 0:
                    bounds.append(CompareExpr(met, sign, format_number(value)))
            return all_of(*bounds)
    raise UnconvertibleError(group, f"a group of conditions of the type {group.get('type')}")


def _operands(group: DataNode, at: QueryContext) -> list[NumberExpr]:
    """The numbers that the members of an arithmetic or a comparison group stand for."""
    members, type = group.all(*_CONDITION_TAGS), group.get("type")
    if len(members) < 2 or group.unknown_children():
        raise UnconvertibleError(group, f"a group of the type {type} without two numbers")
    if type not in _COMMUTATIVE_GROUPS and len({each.tag for each in members}) > 1:
        # The file keeps conditions and groups in separate lists, so it does not say which comes first.
        raise UnconvertibleError(group, f"a group of the type {type} that mixes conditions and groups")
    return [_operand(each, at) for each in members]


def _operand(node: DataNode, at: QueryContext) -> NumberExpr:
    type = node.get("type", "")
    if node.tag == "conditionGroup" and type in _GROUP_ARITHMETIC:
        return reduce(_GROUP_ARITHMETIC[type], _operands(node, at))
    if node.tag != "condition" or type not in _CONDITION_SIGNS or node.is_percent:
        raise UnconvertibleError(node, f"a condition of the type {type} where a number is needed")
    # `1 per 1` makes a plain number, so that points and counts can be combined.
    if (currency := queries.currency_of(node, at)) and node.is_of_limit:
        return PerExpr(1, f"1 {currency}")
    measured = queries.measure(node, queries.target_of(node), at.scope(node), at)
    return PerExpr(1, f"1 {measured.after_per}") if measured else 0


def _comparison(node: DataNode, target: QueryTarget, scope: QueryScope | None, at: QueryContext) -> BoolExpr:
    sign, value = _CONDITION_SIGNS[node.get("type", "")], value_of(node)
    currency, holds_for_zero = queries.currency_of(node, at), sign.holds(0, value)
    if currency and node.is_of_limit and not node.is_percent:
        return CompareExpr(f"{currency} limit", sign, text_amounts.format_amount(value, currency))
    if currency is None and not node.is_percent:
        if not (found := queries.select_picks(node, target, scope, at)):
            return holds_for_zero
        if value > 1 or sign.holds(1, value) != sign.holds(2, value):
            return CompareExpr(found.count, sign, format_number(value))
        # Every count but zero gives the same answer.
        if holds_for_zero == sign.holds(1, value):
            return holds_for_zero
        return negated(queries.exists(found)) if holds_for_zero else queries.exists(found)
    if not (measured := queries.measure(node, target, scope, at)):
        return holds_for_zero
    if node.is_percent and value:
        # A share of nothing at all counts as 0%.
        base = queries.percent_base(node, scope, at)
        share = CompareExpr(measured.text, sign, f"{format_number(value)}% of {base}")
        is_empty = CompareExpr(base, Sign.EQUAL, "0")
        return any_of(is_empty, share) if holds_for_zero else all_of(negated(is_empty), share)
    return CompareExpr(measured.text, sign, text_amounts.format_amount(value, currency or ""))


def _instance_of(node: DataNode, at: QueryContext) -> BoolExpr:
    refuse_unknown_target(node, at)
    word, id = node.get("scope", "self"), node.get("childId", "")
    if id in at.plan.modules.rulebook_ids:
        refuse_unknown_scope(node, at)
        return _is_of_catalogue(id, word, at)
    if word == "ancestor":
        return _has_ancestor(id, at)
    if word in ("roster", "primary-catalogue"):
        return False
    if word == "primary-category":
        return id in at.plan.categories and at.scope_is(at.root, id)
    if word == "self" and at.is_group:
        return at.scope_is(at.this, id)
    scope = at.scope(node)
    if not scope or scope.is_slot:
        return False
    is_of_force = node.file.is_for_new_recruit and _is_root_entry_in(id, scope, at)
    return any_of(at.scope_is(scope, id), is_of_force)


def _is_root_entry_in(force_id: str, scope: QueryScope, at: QueryContext) -> BoolExpr:
    """In New Recruit, a root entry is also an instance of the force that it stands in."""
    nesting, force = at.nesting, at.plan.game.by_id.get(force_id)
    if not (force and force.tag == "forceEntry" and scope.entries & nesting.roots):
        return False
    is_root = scope.is_subject or scope.exists
    if scope.entries & ~nesting.roots:
        names = at.plan.selector(nesting.roots & scope.entries, scope.entries, at.module, TOP_LEVEL)
        is_root = MemberExpr(scope.text, "is", names)
    return all_of(is_root, at.scope_is(QueryScope("force", nesting.forces), force_id))


def _is_itself(id: str, at: QueryContext) -> BoolExpr:
    """Whether the entry that a condition is written on is an instance of the id. A group is no entry."""
    if at.is_group or not (at.subject or at.entries) & at.plan.matching(id):
        return False
    return at.scope_is(at.own_scope, id)


def _has_ancestor(id: str, at: QueryContext) -> BoolExpr:
    nesting, wanted = at.nesting, at.plan.matching(id)
    here = at.scope_is(at.this, id) if at.is_holder else False
    # A group is an ancestor of its entries.
    if (node := at.plan.game.by_id.get(id)) and "Group" in node.tag + node.get("type", ""):
        here = any_of(here, bool(at.subject & wanted) if at.is_holder else at.scope_is(at.this, id))
    if not at.above & wanted:
        return here
    forces = nesting.forces
    if not wanted & nesting.selections and not at.entries & forces and not nesting.parents(forces):
        return at.scope_is(QueryScope("force", forces), id)
    if not nesting.above(at.parents) & wanted:
        return any_of(here, at.scope_is(QueryScope("parent", at.parents), id))
    return any_of(here, MemberExpr("this", "within", at.plan.selector_for_id(id, at.above, at.module)))


def _is_of_catalogue(id: str, scope: str, at: QueryContext) -> BoolExpr:
    """Only a force belongs to a catalogue, and only to one whose rulebook uses this module."""
    is_force = not at.entries & at.nesting.selections
    holders = at.entries if at.is_holder else at.parents
    if scope not in ("primary-catalogue", "force", "ancestor", "parent", "self"):
        return False
    if (scope == "parent" and not holders & at.nesting.forces) or (scope == "self" and not is_force):
        return False
    if scope == "parent" and is_force and not at.is_holder:
        # A force may be from another catalogue than the force that it is in.
        wanted = [book for book in at.plan.modules.rulebooks if book.file.root.id == id]
        return MemberExpr("parent", "is", tuple(map(at.plan.force_kind, wanted)))
    books = [book for book in at.plan.modules.rulebooks if at.module in book.visible]
    wanted = [book for book in books if book.file.root.id == id]
    if not wanted or wanted == books:
        return bool(wanted)
    kinds = tuple(map(at.plan.force_kind, wanted))
    return MemberExpr("force", "is", kinds) if at.entries else MemberExpr("army", "has", kinds)


def convert_repeat(repeat: DataNode, each: Exact, at: QueryContext) -> NumberExpr:
    """The amount `each`, once for every time that the repeat applies."""
    step, each = value_of(repeat, default="1"), each * value_of(repeat, "repeats", "1")
    currency, scope = queries.currency_of(repeat, at), at.scope(repeat)
    if step <= 0 or not each or currency == "":
        return 0

    def per_step(what: str | None) -> PerExpr:
        return PerExpr(each, f"{format_number(step)} {what}{' rounded up' if repeat.flag('roundUp') else ''}")

    if repeat.is_of_limit and not repeat.is_percent:
        return per_step(currency)
    if not (measured := queries.measure(repeat, queries.target_of(repeat), scope, at)):
        return 0
    counted = measured.after_per
    if repeat.is_percent:
        found = None if currency else queries.select_picks(repeat, queries.target_of(repeat), scope, at)
        part = found.number if found else measured.text
        counted = f"(100 × {part} / greatest of ({queries.percent_base(repeat, scope, at)}, 1))"
    elif counted == "models of unit" or (counted == "models of parent" and not at.entries & at.plan.units):
        return per_step("model" if step == 1 else "models")
    return per_step(counted) if step != 1 or currency else PerExpr(each, counted)
