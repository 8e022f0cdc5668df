"""Sends each expression to the function that resolves it, and resolves single names and keywords."""

from typing import assert_never

from attrs import evolve

from orbat.compiler.resolve.expressions import conditions, quantities, selections
from orbat.compiler.resolve.expressions.defines import expand_define
from orbat.compiler.resolve.expressions.dimensions import quantity
from orbat.compiler.resolve.expressions.environment import DefineArgument, Environment, Invalid
from orbat.compiler.resolve.linking.name_lookup import SELECTABLE, Sorts
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Connective, Operator
from orbat.model.symbols import PLAIN, Symbol, any_of


def resolve_expression(expression: tree.Expression, env: Environment) -> model.Expression:
    """Call this through `Environment.resolve`, which also enforces the bounds on size and depth."""
    span = expression.span
    match expression:
        case tree.Name():
            return _name(expression, env)
        case tree.Number():
            return model.Literal(span, PLAIN, expression.value)
        case tree.Keyword():
            return _keyword(expression, env)
        case tree.Operation():
            return _operation(expression, env)
        case tree.Function():
            return quantities.function(expression, env)
        case tree.Chain(operators=("and" | "or" as word, *_)):
            return model.Logic(span, Connective(word), tuple(map(env.condition, expression.operands)))
        case tree.Chain(operators=("+" | "-", *_)):
            return quantities.total(expression, env)
        case tree.Chain():
            return conditions.comparisons(expression, env)
        case tree.Brackets(members=(only,)):
            return env.resolve(only)
        case tree.Brackets():
            return selections.union(expression, env)
        case tree.Per():
            return quantities.per(expression, env)
        case tree.Call():
            define = env.scope.one(expression.name, ("define",))
            return expand_define(define, span, expression.arguments, env) if define else Invalid(span)
    raise AssertionError(f"Nothing resolves {expression}")


def _operation(node: tree.Operation, env: Environment) -> model.Expression:
    match node.operator:
        case "amount":
            return quantities.amount(node, env)
        case "in" | "with" | "without" | "except" | "that is or has":
            return selections.narrowing(node, env)
        case "own" | "earlier" | "copies of":
            return selections.relative(node, env)
        case "where":
            return selections.where(node, env)
        case "points of" | "models of" | "units of" | "count of" | "price of" | "list price of":
            return quantities.measure(node, env)
        case "sum of in" | "least in" | "greatest in" | "distinct in" | "distinct":
            return quantities.aggregate(node, env)
        case "points limit" | "points spent" | "limit" | "spent":
            return quantities.limit_or_spent(node, env)
        case "of":
            return quantities.stat_or_currency_of(node, env)
        case "×" | "/":
            return quantities.product(node, env)
        case "%" | "% of":
            return quantities.percentage(node, env)
        case "-":
            return quantities.arithmetic(node.span, Operator.NEGATE, [quantity(node.operands[0], env)], env)
        case "not" | "when" | "unless":
            return model.Logic(node.span, Connective(node.operator), tuple(map(env.condition, node.operands)))
        case "is" | "is not" | "has" | "has no":
            return conditions.is_or_has(node, env)
        case "has stat" | "has no stat" | "has own stat" | "has no own stat" | "with stat" | "without stat":
            return conditions.has_stat(node, env)
        case "with stat other than":
            return conditions.with_another_value(node, env)
        case "matches":
            return model.Matches(node.span, *map(env.selection, node.operands))
        case "each in :":
            return conditions.for_each(node, env)
        case "if then else":
            return conditions.if_then_else(node, env)
    assert_never(node.operator)


def _keyword(keyword: tree.Keyword, env: Environment) -> model.Expression:
    span = keyword.span
    match keyword.word:
        case "this" | "parent" | "unit" | "force" | "army":
            return selections.anchor(span, Anchor(keyword.word), env)
        case "any unit" | "any model" | "any item" | "any force":
            return selections.bare_name(span, frozenset([any_of(keyword.word.removeprefix("any "))]), env)
        case "yes" | "no":
            return model.Truth(span, keyword.word == "yes")
        case "undecided":
            return model.Truth(span, None)
        case "free":
            return model.Literal(span, PLAIN, 0)
        case "usual":
            if env.expanding and (old := env.state.usual_defines.get(env.expanding[-1])):
                replacement, _ = env.state.defines[env.expanding[-1]]
                return expand_define(old, span, replacement.parameters, env)
            if env.usual:
                return env.usual(span)
            hint = "It can stand in `cost`, `at`, `limit`, a stat's `set`, and after `replace`."
            message = "`usual` means the value that is replaced, and nothing is replaced here."
            return env.error(span, message, hint)
        case "points" | "models" | "units" | "model" | "item" | "profile":
            raise AssertionError(f"The grammar has `{keyword.word}` only as part of a longer expression")
    assert_never(keyword.word)


def _name(name: tree.Name, env: Environment) -> model.Expression:
    span = name.span
    match env.binding(name):
        case Symbol() as variable:
            return model.Place(span, variable)
        case DefineArgument(expression=expression, caller=caller):
            return evolve(caller, holder=env.holder, army_wide=env.army_wide).resolve(expression)
        case Invalid() as unknown:
            return unknown
    found = env.scope.all(name, (*SELECTABLE, "define", "setting", "stat"))
    if selectable := frozenset(symbol for symbol in found if symbol.sort in SELECTABLE):
        return selections.bare_name(span, selectable, env)
    # A stat may share its name with something else, and then gives way to it.
    sorts: Sorts = tuple(symbol.sort for symbol in found if symbol.sort != "stat") or ("stat",)
    if not found or not (symbol := env.scope.one(name, sorts)):
        return Invalid(span)
    if symbol.sort == "define":
        return expand_define(symbol, span, (), env)
    if symbol.sort == "stat":
        if env.holder == "army":
            hint = f"Say whose, as in `{name.text} of General`, or write `sum of {name.text} in army`."
            return env.error(span, f"{name.text} is a stat, and the army has none of its own.", hint)
        return model.Stat(span, PLAIN, symbol, model.Place(span, Anchor.THIS))
    if symbol not in env.state.settings:
        return Invalid(span)
    if isinstance(env.state.settings[symbol].default, bool):
        return model.Truth(span, symbol)
    return model.SettingValue(span, PLAIN, symbol)
