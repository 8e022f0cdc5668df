"""What a clause says once a `set` has fixed its settings, so that it can be compared with what it said."""

from collections.abc import Hashable, Mapping
from functools import cache
from typing import Any

from attrs import evolve

from orbat.model import expressions as model
from orbat.model.clauses import Cost, Rule, RuleChange, expressions_of
from orbat.model.operators import Connective, Operator
from orbat.model.ruleset import C
from orbat.model.symbols import Symbol, Value


def as_fixed(clause: C) -> C:
    """The clause with the values of the settings by which house rules have changed it."""
    by = clause.redefined.by if clause.redefined else ()
    values = dict(each.fixes for each in by if each.fixes)
    return with_values(clause, values) if values else clause


def with_values(clause: C, values: Mapping[Symbol, Value]) -> C:
    """It leaves alone the prices and the block of an offer."""

    @cache
    def fixed(node: model.Expression) -> Any:
        if (setting := model.setting_of(node)) and setting in values:
            if isinstance(node, model.Quantity):
                return model.Literal(node.span, node.dimension, values[setting])
            return model.Truth(node.span, bool(values[setting]))
        return _simplified(model.substituted(node, lambda part: None if part is node else fixed(part)))

    changes = {name: fixed(each) for name, each in vars(clause).items() if isinstance(each, model.Expression)}
    if isinstance(clause, Cost):
        changes["price"] = {currency: fixed(amount) for currency, amount in clause.price.items()}
    elif isinstance(clause, RuleChange) and clause.replacement:
        changes["replacement"] = with_values(clause.replacement, values)
    return evolve(clause, **changes)


def formulas_of(clause: C) -> list[model.Expression]:
    rule: Rule | None = clause.replacement if isinstance(clause, RuleChange) else None
    return [*expressions_of(clause), *(expressions_of(rule) if rule else ())]


def meaning_with(clause: C, values: Mapping[Symbol, Value]) -> Hashable:
    """It is equal for two sets of values under which the clause says the same."""

    @cache
    def digest(node: model.Expression) -> int:
        if isinstance(node, model.Truth | model.Literal):
            return hash(repr(node.value))
        setting = model.setting_of(node)
        return hash((node.span, *map(digest, model.parts(node)), setting))

    fixed = with_values(clause, values)
    if truth_of(fixed.when) is False:
        return None
    formulas = formulas_of(fixed)
    # The settings in an offer's prices are still there.
    in_prices = {values.get(each) for each in map(model.setting_of, model.everything_in(*formulas)) if each}
    return *map(digest, formulas), frozenset(in_prices)


def truth_of(test: model.Condition | None) -> bool | None:
    """None unless it is the same for every roster."""
    return test.value if isinstance(test, model.Truth) and isinstance(test.value, bool) else None


def _simplified(node: model.Expression) -> model.Expression:
    match node:
        case model.If() if (holds := truth_of(node.test)) is not None:
            return node.then if holds else node.otherwise
        case model.Arithmetic(operator=Operator.DEFINE, operands=(model.Literal() as literal,)):
            return literal
        case model.Comparison(left=model.Literal(value=left), right=model.Literal(value=right)):
            if isinstance(left, str) == isinstance(right, str):
                return model.Truth(node.span, node.sign.holds(left, right))
        case model.Logic():
            return _simplified_logic(node)
    return node


def _simplified_logic(node: model.Logic) -> model.Condition:
    truths = list(map(truth_of, node.operands))
    first, last = truths[0], truths[-1]
    match node.operator:
        case Connective.DEFINE | Connective.NOT if first is not None:
            return model.Truth(node.span, first == (node.operator is Connective.DEFINE))
        case Connective.AND | Connective.OR:
            deciding = node.operator is Connective.OR
            if deciding in truths or None not in truths:
                return model.Truth(node.span, deciding if deciding in truths else not deciding)
            rest = tuple(each for each in node.operands if truth_of(each) is None)
            return evolve(node, operands=rest) if rest[1:] else rest[0]
        case Connective.WHEN | Connective.UNLESS if last is not None:
            applies = last == (node.operator is Connective.WHEN)
            return node.operands[0] if applies else model.Truth(node.span, True)
        case Connective.IF if first is not None:
            return node.operands[1 if first else -1]
    return node
