"""Conditions and repeats. What the place alone settles is settled here, and not written."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise

from orbat.base.numbers import Exact, format_number
from orbat.exchange.importing.battlescribe import convert_queries
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_queries import LIMIT, Picks, Wanted
from orbat.exchange.importing.battlescribe.convert_scopes import Scope, Standpoint
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import (
    Adjusted,
    Amount,
    Comparison,
    Membership,
    Repeated,
    Test,
    all_of,
    any_of,
    choice,
    figure,
    negated,
    product,
    said,
    term,
    total,
)
from orbat.formats.xml import number

_SIGNS: dict[str, tuple[str, Callable[[Exact, Exact], bool]]] = {
    "atLeast": ("≥", operator.ge),
    "atMost": ("≤", operator.le),
    "equalTo": ("=", operator.eq),
    "notEqualTo": ("≠", operator.ne),
    "greaterThan": (">", operator.gt),
    "lessThan": ("<", operator.lt),
}
_COMPARING_GROUPS = {
    "greater": ">",
    "greaterOrEqual": "≥",
    "less": "<",
    "lessOrEqual": "≤",
    "equal": "=",
    "notEqual": "≠",
}
_OPERATIONS: dict[str, Callable[[Amount, Amount], Amount]] = {
    "add": total,
    "subtract": lambda left, right: total(left, product(-1, right)),
    "multiply": product,
    "divide": lambda left, right: Adjusted("/", left, right),
    "modulo": lambda left, right: Adjusted("modulo", left, right),
    "min": lambda left, right: Adjusted("least of", left, right),
    "max": lambda left, right: Adjusted("greatest of", left, right),
}
_ANY_ORDER = ("add", "multiply", "min", "max", "equal", "notEqual")
_CONDITIONS = ("condition", "conditionGroup", "localConditionGroup")

# What the pick is known to be so far, by category id, while its own categories are worked out.
Known = Mapping[str, Test]


def value_of(node: Node, attribute: str = "value", default: str = "") -> Exact:
    if (value := number(node.get(attribute, default))) is None:
        raise Unconvertible(node, f"the {attribute} `{node.get(attribute, '')}`, which is no number")
    return value


def holds(node: Node, at: Standpoint, known: Known | None = None) -> Test:
    """All the conditions of a modifier or a modifier group."""
    if known or node not in at.tests:
        test = all_of(*_parts(node, at, known or {}))
        if known:
            return test
        at.tests[node] = test
    return at.tests[node]


def _parts(node: Node, at: Standpoint, known: Known) -> list[Test]:
    for unknown in node.unknown():
        raise Unconvertible(node, f"the element {unknown.tag}")
    return [_test(each, at, known) for each in node.all(*_CONDITIONS)]


def _test(node: Node, at: Standpoint, known: Known) -> Test:
    sort = node.get("type", "")
    if node.tag == "conditionGroup" and sort in _COMPARING_GROUPS:
        pairs = pairwise(_operands(node, at))
        return all_of(*(_comparison(left, _COMPARING_GROUPS[sort], right) for left, right in pairs))
    if node.tag == "conditionGroup":
        return _group(node, _parts(node, at, known))
    if sort in ("always", "never"):
        return sort == "always"
    if sort in ("instanceOf", "notInstanceOf"):
        is_known = node.get("scope") == "self" and node.get("childId") in known
        test = known[node.get("childId", "")] if is_known else _instance(node, at)
        return test if sort == "instanceOf" else negated(test)
    if sort not in _SIGNS:
        raise Unconvertible(node, f"a condition of the type {sort}")
    if node.tag == "localConditionGroup":
        scope = at.scope(node)
        inner = Standpoint(at.words, at.part, at.reach.selections)
        test = holds(node, inner)
        return _compared(node, Wanted("any", where="" if test is True else said(test)), scope, at)
    if not node.get("childId") and not node.get("field", "").startswith(LIMIT):
        return False
    return _compared(node, convert_queries.asked_for(node), at.scope(node), at)


def _group(node: Node, tests: list[Test]) -> Test:
    match node.get("type", "and"):
        case "and":
            return all_of(*tests)
        case "or":
            return any_of(*tests) if tests else True
        case "not":
            return negated(all_of(*tests)) if tests else True
        case "count" if node.get("min") or node.get("max"):
            met = term(total(*(choice(test, 1, 0) for test in tests)))
            bounds = [
                (sign, value_of(node, word)) for sign, word in (("≥", "min"), ("≤", "max")) if node.get(word)
            ]
            return all_of(
                *(Comparison(met, sign, format_number(value)) for sign, value in bounds if value >= 0)
            )
    raise Unconvertible(node, f"a group of conditions of the type {node.get('type')}")


def _comparison(left: Amount, sign: str, right: Amount) -> Test:
    if isinstance(left, Exact) and isinstance(right, Exact):
        return dict(_SIGNS.values())[sign](left, right)
    return Comparison(term(left), sign, term(right))


def _operands(group: Node, at: Standpoint) -> list[Amount]:
    """The numbers that the members of an arithmetic or a comparison group stand for."""
    members, sort = group.all(*_CONDITIONS), group.get("type")
    if len(members) < 2 or group.unknown():
        raise Unconvertible(group, f"a group of the type {sort} without two numbers")
    if sort not in _ANY_ORDER and len({each.tag for each in members}) > 1:
        # The file keeps conditions and groups in separate lists, so it does not say which comes first.
        raise Unconvertible(group, f"a group of the type {sort} that mixes conditions and groups")
    return [_number(each, at) for each in members]


def _number(node: Node, at: Standpoint) -> Amount:
    sort = node.get("type", "")
    if node.tag == "conditionGroup" and sort in _OPERATIONS:
        return reduce(_OPERATIONS[sort], _operands(node, at))
    if node.tag != "condition" or sort not in _SIGNS or node.flag("percentValue"):
        raise Unconvertible(node, f"a condition of the type {sort} where a number is needed")
    currency = convert_queries.currency_of(node, at)
    if currency and node.get("field", "").startswith(LIMIT):
        return Repeated(1, f"1 {currency}")
    measured = convert_queries.quantity(node, convert_queries.asked_for(node), at.scope(node), at)
    # `1 per 1` makes a plain number, so that points and counts can meet.
    return (
        Repeated(1, f"1 {measured.replace(' spent', ' of army') if currency else measured}")
        if measured
        else 0
    )


def _compared(node: Node, wanted: Wanted, scope: Scope | None, at: Standpoint) -> Test:
    (sign, meets), value = _SIGNS[node.get("type", "")], value_of(node)
    currency, is_share = convert_queries.currency_of(node, at), node.flag("percentValue")
    if currency and node.get("field", "").startswith(LIMIT) and not is_share:
        return Comparison(f"{currency} limit", sign, figure(value, currency))
    if currency is None and not is_share:
        found = convert_queries.picks(node, wanted, scope, at)
        if found and value <= 1 and meets(1, value) == meets(2, value):
            return meets(0, value) if meets(0, value) == meets(1, value) else _any(found, meets(1, value))
        return Comparison(found.count, sign, format_number(value)) if found else meets(0, value)
    if not (measured := convert_queries.quantity(node, wanted, scope, at)):
        return meets(0, value)
    if is_share and value:
        # Of nothing at all, the share is 0.
        base = convert_queries.share_base(node, scope, at)
        share = Comparison(measured, sign, f"{format_number(value)}% of {base}")
        empty = Comparison(base, "=", "0")
        return any_of(empty, share) if meets(0, value) else all_of(negated(empty), share)
    return Comparison(measured, sign, figure(value, currency or ""))


def _any(found: Picks, wanted: bool) -> Test:
    test = present(found)
    return test if wanted else negated(test)


def present(found: Picks | None) -> Test:
    if found is None:
        return False
    return Membership(found.holder, "has", found.names) if found.holder else Comparison(found.count, ">", "0")


def _instance(node: Node, at: Standpoint) -> Test:
    word, id = node.get("scope", "self"), node.get("childId", "")
    if any(book.file.root.id == id for book in at.words.parts.books):
        return _of_catalogue(id, word, at)
    if word == "ancestor":
        return _in_one(id, at)
    if word in ("roster", "primary-catalogue"):
        return False
    if word == "primary-category":
        return id in at.words.categories and is_one(at.root, id, at)
    if word == "self" and at.is_group:
        return is_one(at.this, id, at)
    scope = at.scope(node)
    return is_one(None if scope and scope.is_slot else scope, id, at)


def is_one(scope: Scope | None, id: str, at: Standpoint) -> Test:
    words = at.words
    if scope is None or not scope.entries:
        return bool(scope) and id == "roster"
    maybe = at.reach.everything if id == "any" else words.matching(id)
    always = words.categories[id].always if id in words.categories else maybe
    if not scope.entries & maybe:
        return False
    if not scope.entries & ~always:
        # An entry's bounds are about what it would be, even while there is none of it.
        return scope.exists if not scope.text.startswith("own ") else True
    return Membership(scope.text, "is", words.words_for(id, scope.entries, at.part))


def _in_one(id: str, at: Standpoint) -> Test:
    """Whether one of the picks or forces that it stands in is this."""
    reach, wanted = at.reach, at.words.matching(id)
    here = is_one(at.this, id, at) if at.is_holder else False
    if (node := at.words.game.everywhere.get(id)) and "Group" in node.tag + node.get("type", ""):
        here = any_of(here, bool(at.subject & wanted) if at.is_holder else is_one(at.this, id, at))
    if not at.above & wanted:
        return here
    if not wanted & reach.selections and not at.entries & reach.forces and not reach.parents(reach.forces):
        return is_one(Scope("force", reach.forces), id, at)
    if not at.above & ~at.parents & wanted and not reach.above(at.parents) & wanted:
        return any_of(here, is_one(Scope("parent", at.parents), id, at))
    return any_of(here, Membership("this", "within", at.words.words_for(id, at.above, at.part)))


def _of_catalogue(id: str, word: str, at: Standpoint) -> Test:
    """Only a force is of a catalogue, and only the books that take this file in can be asking."""
    is_force = not at.entries & at.reach.selections
    holders = at.entries if at.is_holder else at.parents
    if word not in ("primary-catalogue", "force", "ancestor", "parent", "self"):
        return False
    if (word == "parent" and not holders & at.reach.forces) or (word == "self" and not is_force):
        return False
    books = [book for book in at.words.parts.books if at.part in book.sees]
    wanted = [book for book in books if book.file.root.id == id]
    if not wanted or wanted == books:
        return bool(wanted)
    kind = tuple(map(at.words.army, wanted))
    return Membership("force", "is", kind) if at.entries else Membership("army", "has", kind)


def repeated(repeat: Node, each: Exact, at: Standpoint) -> Amount:
    """`each` for every time that the repeat applies."""
    step, each = value_of(repeat, default="1"), each * value_of(repeat, "repeats", "1")
    currency, scope = convert_queries.currency_of(repeat, at), at.scope(repeat)
    rounding = " rounded up" * repeat.flag("roundUp")
    if step <= 0 or not each or currency == "":
        return 0
    if repeat.get("field", "").startswith(LIMIT) and not repeat.flag("percentValue"):
        return Repeated(each, f"{format_number(step)} {currency}{rounding}")
    if not (measured := convert_queries.quantity(repeat, convert_queries.asked_for(repeat), scope, at)):
        return 0
    if repeat.flag("percentValue"):
        found = (
            None if currency else convert_queries.picks(repeat, convert_queries.asked_for(repeat), scope, at)
        )
        measured = found.figure if found else measured
        measured = f"(100 × {measured} / greatest of ({convert_queries.share_base(repeat, scope, at)}, 1))"
    elif measured == "models of unit" or (measured == "models of parent" and not at.entries & at.words.units):
        return Repeated(each, f"{format_number(step)} model{'s' * (step != 1)}{rounding}")
    elif measured.endswith(" spent"):
        measured = f"{currency} of army"
    return Repeated(
        each, f"{format_number(step)} {measured}{rounding}" if step != 1 or currency else measured
    )
