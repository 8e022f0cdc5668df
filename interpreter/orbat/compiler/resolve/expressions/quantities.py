"""Resolves the operators that give a number: measures, stats and arithmetic."""

from orbat.base.spans import Span
from orbat.compiler.resolve.expressions import dimensions
from orbat.compiler.resolve.expressions.dimensions import UNKNOWN, combine, quantity, to_dimension
from orbat.compiler.resolve.expressions.environment import Environment, Invalid
from orbat.compiler.resolve.expressions.namesakes import counted_once
from orbat.compiler.resolve.expressions.selections import anchor, narrow
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.expressions import Quantity
from orbat.model.operators import Aggregate, Anchor, Metric, Narrowing, Operator
from orbat.model.symbols import MODELS, PLAIN, POINTS, UNITS, Sort, is_currency

_MEASURES: dict[tree.OperatorWords, tuple[Metric, str]] = {
    "points of": (Metric.COST, POINTS),
    "models of": (Metric.MODELS, MODELS),
    "units of": (Metric.UNITS, UNITS),
    "count of": (Metric.COUNT, PLAIN),
    "price of": (Metric.PRICE, POINTS),
    "list price of": (Metric.LIST_PRICE, POINTS),
}


def arithmetic(span: Span, operator: Operator, operands: list[Quantity], env: Environment) -> Quantity:
    """For an operator whose operands and result all have the same dimension."""

    def build(dimension: str, parts: list[Quantity]) -> Quantity:
        return model.Arithmetic(span, dimension, operator, tuple(parts))

    return combine(span, operands, env, build)


def measure(operation: tree.Operation, env: Environment) -> Quantity:
    metric, dimension = _MEASURES[operation.operator]
    picks = env.selection(operation.operands[0])
    if metric is Metric.COUNT:
        picks = counted_once(picks)
    return model.Measure(operation.span, dimension, metric, picks)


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
        return currency.dimension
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
        return model.Measure(operation.span, symbol.dimension, Metric.COST, picks)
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
