"""Folds the modifiers of one field, with their conditions and repeats, into one expression for its value.

A condition whose answer follows from its place alone becomes a constant.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise

from attrs import evolve, frozen

from orbat.base import limits
from orbat.base.numbers import Exact, format_number, simplest
from orbat.formats.xml import number
from orbat.model.operators import Sign

from . import convert_queries as queries
from . import text_amounts
from .conversion_log import UnconvertibleError
from .convert_queries import QueryContext, QueryScope, QueryTarget
from .read_nodes import DataNode
from .text_amounts import BinaryExpr, IfExpr, NumberExpr, PerExpr, compare, if_else, product, total
from .text_conditions import BoolExpr, CompareExpr, MemberExpr, all_of, any_of, negated, operands_of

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
_KnownCategories = Mapping[str, BoolExpr]

# Each modifier can nest a value once more, or double its length.
_MAX_SIZE = 40_000
_MAX_DEPTH = 100
# Orbat has no powers, so they are written out, up to these sizes.
_MAX_REPEATS = 20
_MAX_EXPONENT = 8

# The nodes whose modifiers apply, such as an entry and its link, each with the context for its conditions.
Modified = Sequence[tuple[DataNode, QueryContext]]


def value_of(node: DataNode, attribute: str = "value", default: str = "") -> Exact:
    if (value := number(node.get(attribute, default))) is None:
        raise UnconvertibleError(node, f"the {attribute} `{node.get(attribute, '')}`, which is no number")
    return value


def _convert_conditions(node: DataNode, at: QueryContext, known: _KnownCategories | None) -> BoolExpr:
    """When all the conditions of a modifier or a modifier group hold."""
    if known:
        return all_of(*_members(node, at, known))
    if node not in at.converted_conditions:
        at.converted_conditions[node] = all_of(*_members(node, at, {}))
    return at.converted_conditions[node]


def _members(node: DataNode, at: QueryContext, known: _KnownCategories) -> list[BoolExpr]:
    if unknown := node.unknown_children():
        raise UnconvertibleError(node, f"the element {unknown[0].tag}")
    return [_condition(each, at, known) for each in node.all(*_CONDITION_TAGS)]


def _condition(node: DataNode, at: QueryContext, known: _KnownCategories) -> BoolExpr:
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
        return test if type == "instanceOf" else negated(test)
    if type not in _CONDITION_SIGNS:
        raise UnconvertibleError(node, f"a condition of the type {type}")
    if node.tag == "localConditionGroup":
        # It counts the picks in its scope that meet its own conditions.
        scope = at.scope(node)
        test = _convert_conditions(node, QueryContext(at.plan, at.module, at.nesting.selections), None)
        return _comparison(node, QueryTarget("any", where=test), scope, at)
    if not child_id and not node.is_of_limit:
        return False
    return _comparison(node, queries.target_of(node), at.scope(node), at)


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
            for attribute, sign in (("min", Sign.AT_LEAST), ("max", Sign.AT_MOST)):
                if group.get(attribute) and (value := value_of(group, attribute)) >= 0:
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
    word, id = node.get("scope", "self"), node.get("childId", "")
    if any(book.file.root.id == id for book in at.plan.modules.rulebooks):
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
    return False if scope and scope.is_slot else at.scope_is(scope, id)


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
    books = [book for book in at.plan.modules.rulebooks if at.module in book.visible]
    wanted = [book for book in books if book.file.root.id == id]
    if not wanted or wanted == books:
        return bool(wanted)
    kinds = tuple(map(at.plan.force_kind, wanted))
    return MemberExpr("force", "is", kinds) if at.entries else MemberExpr("army", "has", kinds)


def _convert_repeat(repeat: DataNode, each: Exact, at: QueryContext) -> NumberExpr:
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


@frozen
class ModifierEffect:
    """A modifier in one context. If it has repeats, `times` multiplies a value by their number."""

    modifier: DataNode
    test: BoolExpr
    times: Callable[[Exact], NumberExpr] | None = None

    @property
    def repeats(self) -> NumberExpr:
        return self.times(1) if self.times else 1

    @property
    def applies(self) -> BoolExpr:
        """When it applies at least once."""
        return all_of(self.test, compare(self.repeats, Sign.MORE, 0))


def effect_of(
    modifier: DataNode, at: QueryContext, known: _KnownCategories | None = None, *, is_logged: bool = True
) -> ModifierEffect:
    """Combines the conditions and repeats of the modifier with those of the groups around it."""
    around = [modifier]
    while (parent := around[0].parent) and parent.tag == "modifierGroup":
        around.insert(0, parent)
    test = all_of(*(_convert_conditions(each, at, known) for each in around))
    levels = [repeats for each in around if (repeats := each.all("repeat"))]

    def times(value: Exact) -> NumberExpr:
        amount = total(*(_convert_repeat(each, value, at) for each in levels[-1]))
        for outer in levels[:-1]:
            amount = BinaryExpr("×", amount, total(*(_convert_repeat(each, 1, at) for each in outer)))
        return amount

    if is_logged:
        at.plan.log.converted(modifier)
    return ModifierEffect(modifier, test, times if levels else None)


def effects_on(modified: Modified, field: str) -> Iterator[ModifierEffect]:
    return (effect_of(modifier, at) for node, at in modified for modifier in node.own_modifiers(field))


def when_shown(modified: Modified, from_others: Iterable[ModifierEffect] = ()) -> BoolExpr:
    """When an entry, a group or a category is not hidden."""
    hidden: BoolExpr = any(node.flag("hidden") for node, _ in modified)
    for index, effect in enumerate((*effects_on(modified, "hidden"), *from_others)):
        modifier = effect.modifier
        if modifier.get("type") != "set":
            raise UnconvertibleError(modifier, f"a modifier of the type {modifier.get('type')} on hidden")
        applies = effect.applies
        hidden = any_of(hidden, applies) if modifier.flag("value") else all_of(hidden, negated(applies))
        if index > _MAX_DEPTH:
            _check_size(hidden, modifier)
    return negated(hidden)


def modified_amount(base: Exact, effects: Iterable[ModifierEffect]) -> NumberExpr:
    value: NumberExpr = base
    for effect in sorted(effects, key=lambda each: each.modifier.rank()):
        value = _apply(value, effect)
        _check_size(value, effect.modifier)
    return value


def _apply(value: NumberExpr, effect: ModifierEffect) -> NumberExpr:
    if isinstance(value, IfExpr):
        earlier, required = operands_of(value.test), operands_of(effect.test)
        # If the modifier can apply in only one branch of the value, it is written inside that branch.
        if set(earlier) <= set(required):
            rest = all_of(*(each for each in required if each not in earlier))
            return if_else(value.test, _apply(value.then, evolve(effect, test=rest)), value.otherwise)
        if not set(map(negated, earlier)).isdisjoint(required):
            return if_else(value.test, value.then, _apply(value.otherwise, effect))
    type, operand = effect.modifier.get("type"), value_of(effect.modifier)
    match type:
        case "increment" | "decrement":
            operand = operand if type == "increment" else -operand
            step = effect.times(operand) if effect.times else operand
            if isinstance(value, Exact) and isinstance(step, Exact):
                return if_else(effect.test, value + step, value)
            return total(value, if_else(effect.test, step, 0))
        case "set":
            return if_else(effect.applies, operand, value)
        case "floor" | "ceil":
            if isinstance(value, Exact):
                clamped: NumberExpr = max(value, operand) if type == "floor" else min(value, operand)
            else:
                clamped = BinaryExpr("greatest of" if type == "floor" else "least of", value, operand)
            return if_else(effect.applies, clamped, value)
        case "multiply" if not effect.times:
            if isinstance(value, Exact):
                return if_else(effect.test, value * operand, value)
            return BinaryExpr("×", value, if_else(effect.test, operand, 1))
        case "divide" if operand and not effect.times:
            return BinaryExpr("/", value, if_else(effect.test, operand, 1))
    if (applies := effect.applies) is False:
        return value
    if (changed := _apply_repeatedly(type, value, operand, effect.repeats)) is None:
        what = "repeated modifier" if effect.times else "modifier"
        raise UnconvertibleError(effect.modifier, f"a {what} of the type {type}")
    return if_else(applies, changed, value)


def _apply_repeatedly(type: str | None, value: NumberExpr, by: Exact, times: NumberExpr) -> NumberExpr | None:
    """The value after a modifier has applied `times` times, at least once. None if that cannot be written."""
    match type:
        case "multiply" | "exponent":
            return product(value, _tabulate(times, lambda count: by**count))
        case "divide" if by:
            return BinaryExpr("/", value, _tabulate(times, lambda count: by**count))
        case "modulo" if by:
            return BinaryExpr("modulo", value, by)
        case "power" if times == 1 and by in range(_MAX_EXPONENT + 1):
            return reduce(product, [value] * int(by)) if by else 1
        case "triangular":
            return total(value, product(product(Fraction(by, 2), times), total(times, 1)))
        case "cumulative-add":
            return total(value, product(Fraction(by, 2), total(times, 1)))
        case "cumulative-multiply":
            return product(value, _tabulate(times, lambda count: by * _geometric_sum(by, count)))
        case "cumulative-power":
            # The first costs the value and each further one `by` times the last, shared evenly among them.
            whole = product(value, _tabulate(times, lambda count: _geometric_sum(by, count)))
            return whole if times == 1 else BinaryExpr("/", whole, times)
    return None


def _geometric_sum(base: Exact, count: int) -> Exact:
    return sum(base**exponent for exponent in range(count))


def _tabulate(times: NumberExpr, factor: Callable[[int], Exact]) -> NumberExpr:
    """Writes out the factor for each number of repeats, as `if times ≤ 1 then … else if …`.

    With more repeats than are written out it divides by zero, which leaves the roster undecided.
    """
    if times == 1:
        return factor(1)
    factors = [factor(1)]
    while len(factors) < _MAX_REPEATS and _can_be_written(following := factor(len(factors) + 1)):
        factors.append(following)
    amount: NumberExpr = BinaryExpr("/", factors[-1], if_else(compare(times, Sign.EQUAL, len(factors)), 1, 0))
    for count in range(len(factors) - 1, 0, -1):
        amount = if_else(compare(times, Sign.AT_MOST, count), simplest(factors[count - 1]), amount)
    return amount


def _can_be_written(value: Exact) -> bool:
    digits = format_number(value).lstrip("-").replace(".", "")
    return digits.isdecimal() and len(digits) <= limits.DIGITS


def _check_size(value: NumberExpr | BoolExpr, modifier: DataNode) -> None:
    size, depth = text_amounts.size_and_depth(value)
    if size > _MAX_SIZE or depth > _MAX_DEPTH:
        raise UnconvertibleError(modifier, "more modifiers on one value than a line can hold")
