"""Resolves each operator: first those that give picks, then those that give a number, then conditions."""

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
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.expressions import Condition, Quantity
from orbat.model.operators import Aggregate, Anchor, Connective, Metric, Narrowing, Operator, Relation, Sign
from orbat.model.symbols import MODELS, PLAIN, POINTS, UNITS, Sort, Symbol, Value, is_currency

_MEASURES: dict[tree.OperatorWords, tuple[Metric, str]] = {
    "points of": (Metric.COST, POINTS),
    "models of": (Metric.MODELS, MODELS),
    "units of": (Metric.UNITS, UNITS),
    "count of": (Metric.COUNT, PLAIN),
    "price of": (Metric.PRICE, POINTS),
    "list price of": (Metric.LIST_PRICE, POINTS),
}
# Inside these, `this` means each pick in turn.
_WITH_OWN_THIS: tuple[tree.OperatorWords, ...] = ("each in :", "where", *get_args(tree.AggregateOperator))


# Selections


def bare_name(span: Span, symbols: frozenset[Symbol], env: Environment) -> model.Selection:
    """In an entry's block, a name by itself counts only inside the pick: `Lance` means `Lance in this`."""
    picks = model.Named(span, symbols)
    if env.army_wide or env.holder == "army":
        return picks
    return model.Narrowed(span, Narrowing.IN, picks, model.Place(span, Anchor.THIS))


def has_implied_this(picks: model.Narrowed) -> bool:
    """Whether `bare_name` added the `in this`, which then has no text of its own."""
    return picks.by.span == picks.picks.span


def anchor(span: Span, word: Anchor, env: Environment) -> model.Selection:
    if env.holder == "army" and word is Anchor.THIS:
        return model.Place(span, Anchor.ARMY)
    if (env.holder, word) in (("army", Anchor.UNIT), ("force", Anchor.UNIT), ("army", Anchor.PARENT)):
        hint = "Put this in the block of an entry or a kind, or start the rule with `each unit in army:`."
        return env.error(span, f"There is no {word.value} here: this is about the whole {env.holder}.", hint)
    return model.Place(span, word)


def union(brackets: tree.Brackets, env: Environment) -> model.Selection:
    """`(A, B)`. If its members are only names, they become one `Named`, which is quicker to evaluate."""
    members = [env.selection(member) for member in brackets.members]
    if any(isinstance(member, Invalid) for member in members):
        return Invalid(brackets.span)
    if symbols := _symbols_of(members):
        return model.Named(brackets.span, symbols)
    bare = [each.picks for each in members if isinstance(each, model.Narrowed) and has_implied_this(each)]
    if len(bare) == len(members) and (symbols := _symbols_of(bare)):
        return bare_name(brackets.span, symbols, env)
    return model.Either(brackets.span, tuple(members))


def _symbols_of(members: list[model.Selection]) -> frozenset[Symbol] | None:
    named = [member.symbols for member in members if isinstance(member, model.Named)]
    return frozenset().union(*named) if len(named) == len(members) else None


def is_this(expression: tree.Expression) -> bool:
    """Nothing inside a pick can contain that pick, so in `Knights has this` the name covers the army."""
    return isinstance(expression, tree.Keyword) and expression.word == "this"


def narrowing(operation: tree.Operation, env: Environment) -> model.Selection:
    """`A in B`, `own A in B`, `A with B`, `A without B` and `A except B`."""
    how, (left, right) = Narrowing(operation.operator), operation.operands
    is_army_wide = how is Narrowing.IN or (how is not Narrowing.EXCEPT and is_this(right))
    if how is Narrowing.IN and isinstance(left, tree.Operation) and left.operator == "own":
        how, left = Narrowing.OWN, left.operands[0]
    picks = (env.over_army() if is_army_wide else env).selection(left)
    by = env.over_army().selection(right)
    is_one_pick = isinstance(picks, model.Place)
    if how is Narrowing.EXCEPT and is_one_pick and not isinstance(by, model.Place | Invalid):
        whole, part = left.span.text, right.span.text
        message = f"`except` leaves out whole picks, so it cannot take {part} out of `{whole}`."
        hint = (
            f"Subtract, as in `points of {whole} - points of {part} in {whole}`, "
            f"or end the rule with `unless unit is {part}`."
        )
        return env.error(operation.span, message, hint)
    return narrow(operation.span, how, picks, by)


def narrow(span: Span, how: Narrowing, picks: model.Selection, by: model.Selection) -> model.Selection:
    if isinstance(picks, Invalid) or isinstance(by, Invalid):
        return Invalid(span)
    return model.Narrowed(span, how, picks, by)


def where(operation: tree.Operation, env: Environment) -> model.Selection:
    picks = env.selection(operation.operands[0])
    test = env.at_each_pick().condition(operation.operands[1])
    return picks if isinstance(picks, Invalid) else model.Where(operation.span, picks, test)


def relative(operation: tree.Operation, env: Environment) -> model.Selection:
    """`own A`, `earlier A` and `copies of A`."""
    span, how = operation.span, operation.operator
    picks = env.over_army().selection(operation.operands[0])
    if how == "copies of":
        return picks if isinstance(picks, Invalid) else model.Related(span, Relation.COPIES, picks)
    if how == "earlier" and env.holder == "army":
        return env.error(span, "`earlier` needs a pick to be earlier than.", "Use it in an entry's block.")
    return narrow(span, Narrowing(how), picks, anchor(span, Anchor.THIS, env))


# Quantities


def arithmetic(span: Span, operator: Operator, operands: list[Quantity], env: Environment) -> Quantity:
    """For an operator whose operands and result all have the same dimension."""

    def build(dimension: str, parts: list[Quantity]) -> Quantity:
        return model.Arithmetic(span, dimension, operator, tuple(parts))

    return combine(span, operands, env, build)


def measure(operation: tree.Operation, env: Environment) -> Quantity:
    metric, dimension = _MEASURES[operation.operator]
    return model.Measure(operation.span, dimension, metric, env.selection(operation.operands[0]))


def _possible_sorts(expression: tree.Expression, env: Environment) -> set[Sort]:
    """What a name could mean. While a `define` is checked without arguments, its parameters are `unread`."""
    if not isinstance(expression, tree.Name):
        return set()
    if (bound := env.binding(expression)) is not None:
        return {"unread" if isinstance(bound, Invalid) else "variable"}
    return {symbol.sort for symbol in env.scope.called(expression.text)}


def _dimension_named(expression: tree.Expression, env: Environment, hint: str = "") -> str | None:
    expression, env = env.follow_arguments(expression)
    if isinstance(expression, tree.Keyword) and expression.word in (POINTS, MODELS, UNITS):
        return expression.word
    sorts = _possible_sorts(expression, env)
    if "unread" in sorts:
        return None
    if not isinstance(expression, tree.Name) or (sorts and "currency" not in sorts):
        env.error(expression.span, f"{expression.span.text} is not a currency.", hint)
    elif not sorts:
        env.scope.report_unknown(expression, ("currency",), (POINTS, MODELS, UNITS))
    elif currency := env.scope.one(expression, ("currency",)):
        return currency.name
    return None


def amount(operation: tree.Operation, env: Environment) -> Quantity:
    """`5 points`, `10 models` or `2 Support`."""
    number, name = operation.operands
    assert isinstance(number, tree.Number)
    hint = f"To count picks write `{name.span.text} ≥ {number.span.text}`, or multiply with ×."
    dimension = _dimension_named(name, env, hint)
    return model.Literal(operation.span, dimension, number.value) if dimension else Invalid(name.span)


def limit_or_spent(operation: tree.Operation, env: Environment) -> Quantity:
    """`points limit`, `points spent`, and the same for another currency."""
    span = operation.span
    currency = _dimension_named(operation.operands[0], env) if operation.operands else POINTS
    if currency is None:
        return Invalid(span)
    if operation.operator in ("points limit", "limit"):
        return model.AgreedLimit(span, currency)
    return model.Measure(span, currency, Metric.COST, model.Place(span, Anchor.ARMY))


def stat_or_currency_of(operation: tree.Operation, env: Environment) -> Quantity:
    """`Wounds of this`, or `Support of army`."""
    picks = env.selection(operation.operands[1])
    name, caller = env.follow_arguments(operation.operands[0])
    if not isinstance(name, tree.Name):
        return env.error(name.span, f"`{name.span.text}` is not a stat or a currency.")
    if "unread" in _possible_sorts(name, caller):
        return Invalid(name.span)
    if not (symbol := caller.scope.one(name, ("stat", "currency"))):
        return Invalid(name.span)
    if symbol.sort == "currency":
        return model.Measure(operation.span, symbol.name, Metric.COST, picks)
    return model.Stat(operation.span, PLAIN, symbol, picks)


def aggregate(operation: tree.Operation, env: Environment) -> Quantity:
    """`sum of x in S`, the same with `least`, `greatest` or `distinct`, and `distinct S`."""
    span, how, first = operation.span, Aggregate(operation.operator.split()[0]), operation.operands[0]
    picks = env.selection(operation.operands[-1])
    if len(operation.operands) == 1:
        return model.Gathered(span, PLAIN, how, None, picks)
    name, caller = env.follow_arguments(first)
    sorts = _possible_sorts(name, caller)
    if isinstance(name, tree.Name) and "stat" in sorts and (stat := caller.scope.one(name, ("stat",))):
        this = model.Place(name.span, Anchor.THIS)
        return model.Gathered(span, PLAIN, how, model.Stat(name.span, PLAIN, stat, this), picks)
    if how is Aggregate.DISTINCT and isinstance(env.at_pick().resolve(first), model.Selection):
        entries = env.over_army().selection(first)
        return model.Gathered(span, PLAIN, how, None, narrow(span, Narrowing.IN, entries, picks))
    figure = dimensions.standalone_quantity(first, env.at_each_pick())
    return model.Gathered(span, PLAIN if how is Aggregate.DISTINCT else figure.dimension, how, figure, picks)


def function(node: tree.Function, env: Environment) -> Quantity:
    operands, row = [quantity(member, env) for member in node.operands.members], node.operator.row
    if len(operands) > 1 and not row.is_commutative:
        return env.error(node.operands.span, f"`{row.spelling}` takes only one number at a time.")
    return arithmetic(node.span, node.operator, operands, env)


def total(chain: tree.Chain, env: Environment) -> Quantity:
    terms = [quantity(operand, env) for operand in chain.operands]
    signed = [
        arithmetic(term.span, Operator.NEGATE, [term], env) if sign == "-" else term
        for sign, term in zip(("+", *chain.operators), terms, strict=True)
    ]
    return arithmetic(chain.span, Operator.ADD, signed, env)


def product(operation: tree.Operation, env: Environment) -> Quantity:
    left, right = (quantity(operand, env) for operand in operation.operands)
    operator = Operator.DIVIDE if operation.operator == "/" else Operator.MULTIPLY
    return _product(operation.span, operator, left, right, env)


def percentage(operation: tree.Operation, env: Environment) -> Quantity:
    """`25% of x`. Without `of`, it is a share of the points limit."""
    percent, *base = (quantity(operand, env) for operand in operation.operands)
    whole = base[0] if base else model.AgreedLimit(operation.span, POINTS)
    return _product(operation.span, Operator.PERCENT, to_dimension(percent, PLAIN, env), whole, env)


def _product(span: Span, operator: Operator, left: Quantity, right: Quantity, env: Environment) -> Quantity:
    if isinstance(left, Invalid) or isinstance(right, Invalid):
        return Invalid(span)
    if isinstance(left, dimensions.MixedPrice):
        shares = {name: _product(span, operator, share, right, env) for name, share in left.shares.items()}
        return dimensions.MixedPrice(left.span, dimensions.MIXED, shares)
    if isinstance(right, dimensions.MixedPrice):
        shares = {name: _product(span, operator, left, share, env) for name, share in right.shares.items()}
        return dimensions.MixedPrice(right.span, dimensions.MIXED, shares)
    divides = operator is Operator.DIVIDE
    # In a price, `5 × Rune` is 5 for each rune, and not five times what the runes cost.
    counts = env.in_price and operator is Operator.MULTIPLY
    if right.dimension == UNKNOWN and (counts or divides or left.dimension != PLAIN):
        right = to_dimension(right, PLAIN, env)
    if left.dimension == UNKNOWN and (counts or right.dimension != PLAIN):
        left = to_dimension(left, right.dimension if divides else PLAIN, env)
    if divides and left.dimension == PLAIN:
        left = to_dimension(left, right.dimension, env)
    dimension = _product_dimension(divides, left.dimension, right.dimension)
    if dimension is None:
        verb = "divided" if divides else "multiplied"
        message = f"{left.dimension or 'A plain number'} cannot be {verb} by {right.dimension}."
        return env.error(span, message[0].upper() + message[1:], code="dimension")
    return model.Arithmetic(span, dimension, operator, (left, right))


def _product_dimension(divides: bool, left: str, right: str) -> str | None:
    """A price may be multiplied or divided by a number of models or units, and stays a price."""
    if right == PLAIN or (is_currency(left) and not is_currency(right)):
        return left
    if divides:
        return PLAIN if left == right else None
    return right if left == PLAIN or (is_currency(right) and not is_currency(left)) else None


def per(node: tree.Per, env: Environment) -> Quantity:
    step_size = node.step.value if node.step else 1
    if not step_size:
        return env.error(node.span, "Nothing can be counted per 0.")
    base = _base_of_per(node.base, env)
    each = dimensions.standalone_quantity(node.amount, env)
    step = model.Literal((node.step or node.base).span, base.dimension, step_size)
    return model.Per(node.span, each.dimension, each, step, base, node.rounded_up)


def _base_of_per(base: tree.Expression, env: Environment) -> Quantity:
    """`per 5 models` counts in the unit, `per 2 units` in the force, and `per 500 points` in the limit."""
    span = base.span
    match base:
        case tree.Keyword(word="models"):
            return model.Measure(span, MODELS, Metric.MODELS, anchor(span, Anchor.UNIT, env))
        case tree.Keyword(word="units"):
            around = {"army": Anchor.ARMY, "force": Anchor.THIS, "pick": Anchor.FORCE}[env.holder]
            return model.Measure(span, UNITS, Metric.UNITS, model.Place(span, around))
        case tree.Keyword(word="points"):
            return model.AgreedLimit(span, POINTS)
    if "currency" in _possible_sorts(base, env):
        return model.AgreedLimit(span, _dimension_named(base, env) or POINTS)
    return dimensions.standalone_quantity(base, env)


# Conditions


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
