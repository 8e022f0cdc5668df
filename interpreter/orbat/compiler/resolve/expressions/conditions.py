"""Resolves the operators that give true or false, and `if`, which may give either a condition or a number."""

from collections.abc import Iterator
from itertools import pairwise
from typing import get_args

from attrs import evolve

from orbat.base import limits
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.compiler.resolve.expressions import dimensions
from orbat.compiler.resolve.expressions.dimensions import UNKNOWN, combine, quantity, to_dimension
from orbat.compiler.resolve.expressions.environment import Environment, Invalid
from orbat.compiler.resolve.expressions.selections import is_this, narrow
from orbat.compiler.resolve.linking.name_lookup import StatValues
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.expressions import Condition, Quantity
from orbat.model.operators import Anchor, Connective, Narrowing, Operator, Relation, Sign
from orbat.model.symbols import PLAIN, Symbol, Value, any_of

# Inside these, `this` means each pick in turn.
_WITH_OWN_THIS: tuple[tree.OperatorWords, ...] = ("each in :", "where", *get_args(tree.AggregateOperator))


def comparisons(chain: tree.Chain, env: Environment) -> Condition:
    """One comparison, or a range such as `1 ≤ Levy ≤ 3`."""
    if len(chain.operators) == 1:
        return _comparison(chain.span, Sign(chain.operators[0]), chain.operands[0], chain.operands[1], env)
    signs = set(chain.operators)
    if len(chain.operators) > 2 or not (signs <= {"≤", "<"} or signs <= {"≥", ">"}):
        hint = "Join them with `and`. Only a range such as `1 ≤ Levy ≤ 3` may be written in one."
        return env.error(chain.span, "These comparisons run into one another.", hint)
    # `5 ≤ Levy ≤ 20 models` measures models on both sides.
    dimension = dimensions.common_dimension(chain.span, [quantity(each, env) for each in chain.operands], env)
    if dimension is None:
        return Invalid(chain.span)
    halves = [
        _comparison(left.span.to(right.span), Sign(sign), left, right, env, dimension)
        for sign, (left, right) in zip(chain.operators, pairwise(chain.operands), strict=True)
    ]
    return model.Logic(chain.span, Connective.AND, tuple(halves))


def _comparison(
    span: Span, sign: Sign, left: tree.Expression, right: tree.Expression, env: Environment, given: str = ""
) -> Condition:
    """`given` is the dimension, if the caller has already decided it."""
    if sign in (Sign.EQUAL, Sign.UNEQUAL) and isinstance(right, tree.Keyword) and right.word in ("yes", "no"):
        test = env.condition(left)
        is_negated = (sign is Sign.EQUAL) != (right.word == "yes")
        return model.Logic(span, Connective.NOT, (test,)) if is_negated else test
    first = quantity(left, env)
    second = text_value(first, right, env) or quantity(right, env)
    dimension = given or dimensions.common_dimension(span, [first, second], env)
    if dimension is None:
        return Invalid(span)
    dimension = PLAIN if dimension == UNKNOWN else dimension
    number = "".join(side.span.text for side in (left, right) if isinstance(side, tree.Number))
    sides = (to_dimension(side, dimension, env, number) for side in (first, second))
    return model.Comparison(span, sign, *sides)


def text_value(subject: Quantity, expression: tree.Expression, env: Environment) -> Quantity | None:
    """Reads a name as a value of the stat or setting `subject`, as in `Enemy = Orcs`. None if it is not."""
    name, env = env.follow_arguments(expression)
    if not isinstance(name, tree.Name) or env.binding(name):
        return None
    value: Value | None
    while isinstance(subject, model.Arithmetic) and subject.operator is Operator.DEFINE:
        subject = subject.operands[0]
    if isinstance(subject, model.Stat):
        owner, texts = subject.stat, env.state.stats.texts(subject.stat)
        value = env.state.stats.value(owner, name.text)
        if value is None:
            value = StatValues(env.scope.unloaded.modules(name.text)).value(owner, name.text)
    elif isinstance(subject, model.SettingValue):
        owner, texts = subject.setting, list(env.state.settings[subject.setting].choices)
        value = next((text for text in texts if fold(text) == fold(name.text)), None)
    else:
        return None
    if value is not None:
        return model.Literal(name.span, PLAIN, value)
    if not texts or any(each.sort in ("stat", "setting", "define") for each in env.scope.called(name.text)):
        return None
    hint = f"It can be {listed(texts, 'or')}."
    problem = Problem("unknown-name", f"{owner.name} is never {name.span.text}.", name.span, hint)
    env.state.problems.add(problem.with_suggestion(name.text, texts))
    return Invalid(name.span)


def is_or_has(operation: tree.Operation, env: Environment) -> Condition:
    span, (left, right) = operation.span, operation.operands
    how = Narrowing.IS if operation.operator in ("is", "is not") else Narrowing.WITH
    if how is Narrowing.WITH and is_this(right):
        env = env.over_army()
    subject = env.resolve(left)
    test: Condition
    if isinstance(subject, Invalid):
        return subject
    if how is Narrowing.IS and isinstance(subject, Quantity):
        values = right.members if isinstance(right, tree.Brackets) else (right,)
        equalities = tuple(_comparison(span, Sign.EQUAL, left, value, env) for value in values)
        test = model.Logic(span, Connective.OR, equalities)
    else:
        picks = subject if isinstance(subject, model.Selection) else env.selection(left)
        test = model.Exists(span, narrow(span, how, picks, env.over_army().selection(right)))
    return model.Logic(span, Connective.NOT, (test,)) if operation.operator in ("is not", "has no") else test


def has_stat(operation: tree.Operation, env: Environment) -> model.Expression:
    """`S has stat Range` in all its forms, and the selection `S with stat Range` or `without` it."""
    span, words, picks = operation.span, operation.operator.split(), env.selection(operation.operands[0])
    name, caller = env.follow_arguments(operation.operands[1])
    if not isinstance(name, tree.Name):
        return env.error(name.span, f"`{name.span.text}` is not a stat.")
    is_blank = isinstance(caller.binding(name), Invalid)
    if is_blank or not (stat := caller.scope.one(name, ("stat",))) or isinstance(picks, Invalid):
        return Invalid(span)
    is_condition = words[0] == "has"
    test: Condition = model.HasStat(
        span, picks if is_condition else model.Place(span, Anchor.THIS), stat, "own" in words
    )
    if "no" in words or "without" in words:
        test = model.Logic(span, Connective.NOT, (test,))
    return test if is_condition else model.Where(span, picks, test)


def with_another_value(operation: tree.Operation, env: Environment) -> model.Selection:
    """`S with stat Range other than "Melee"`. The value may be several in brackets."""
    span, (subject, stat, written) = operation.span, operation.operands
    this, inner = tree.Keyword(span, "this"), env.at_each_pick()
    has_it = inner.condition(tree.Operation(span, "has own stat", (this, stat)))
    if isinstance(has_it, Invalid):
        return has_it
    own_value = tree.Operation(stat.span, "of", (stat, this))
    values = written.members if isinstance(written, tree.Brackets) else (written,)
    differs = (_comparison(span, Sign.UNEQUAL, own_value, value, inner) for value in values)
    anything = model.Named(span, frozenset(map(any_of, ("unit", "model", "item"))))
    holders = model.Where(span, anything, model.Logic(span, Connective.AND, (has_it, *differs)))
    return narrow(span, Narrowing.IS_OR_HAS, env.selection(subject), holders)


def for_each(operation: tree.Operation, env: Environment) -> Condition:
    name, source, body = operation.operands
    picks, inner, variable = env.selection(source), env.at_each_pick(), None
    match name:
        case tree.Name():
            variable = Symbol("variable", name.text, name.span)
            inner = evolve(inner, bound={**env.bound, name.text: variable})
            words = {each.span.text: each for each in _names_and_keywords(body)}
            if env.holder != "army" and "this" in words and name.text in words:
                hint = f"Name the block's own pick first: `each mine in this: each {name.text} in …`."
                env.error(words["this"].span, f"Here `this` and `{name.text}` are the same pick.", hint)
        case tree.Keyword(word="unit"):
            picks = model.Related(source.span, Relation.UNIT, picks)
        case tree.Keyword(word="force"):
            picks, inner = model.Related(source.span, Relation.FORCE, picks), evolve(inner, holder="force")
        case _:
            message = f"`each {name.span.text} in` is not a form that Orbat has."
            example = "`each relic in Relic: …`"
            hint = f"Write `each unit in …`, or give each pick a name of your own, as in {example}."
            return env.error(name.span, message, hint)
    return model.Each(operation.span, variable, picks, inner.condition(body))


def _names_and_keywords(expression: tree.Expression, depth: int = 0) -> Iterator[tree.Expression]:
    """Leaves out any part of the expression in which `this` has another meaning."""
    has_own_this = isinstance(expression, tree.Operation) and expression.operator in _WITH_OWN_THIS
    if isinstance(expression, tree.Name | tree.Keyword):
        yield expression
    elif not has_own_this and depth < limits.EXPRESSION_DEPTH:
        for value in vars(expression).values():
            for part in value if isinstance(value, tuple) else (value,):
                if isinstance(part, tree.Expression):
                    yield from _names_and_keywords(part, depth + 1)


def if_then_else(operation: tree.Operation, env: Environment) -> model.Expression:
    span, test = operation.span, env.condition(operation.operands[0])
    branches = [env.resolve(branch) for branch in operation.operands[1:]]
    tests = [branch for branch in branches if isinstance(branch, Condition)]
    if any(isinstance(branch, Invalid) for branch in branches):
        return Invalid(span)
    if len(tests) == 2:
        return model.Logic(span, Connective.IF, (test, *tests))
    values = [
        branch if isinstance(branch, Quantity) else quantity(syntax, env)
        for branch, syntax in zip(branches, operation.operands[1:], strict=True)
    ]
    return combine(span, values, env, lambda dimension, both: model.If(span, dimension, test, *both))
