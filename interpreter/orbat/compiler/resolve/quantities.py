"""Resolves measures and arithmetic."""

from collections.abc import Callable

from attrs import evolve

from orbat.base.spans import Span
from orbat.compiler.resolve.context import Argument, Context, Faulty
from orbat.compiler.resolve.dimensions import MIXED, OPEN, Mixed, closed, combine, quantity, settle
from orbat.compiler.resolve.selections import narrow, place
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.expressions import Quantity
from orbat.model.operators import Aggregate, Anchor, Metric, Narrowing, Operator
from orbat.model.symbols import MODELS, PLAIN, POINTS, UNITS, is_currency

MEASURES = {
    "points of": (Metric.COST, POINTS),
    "models of": (Metric.MODELS, MODELS),
    "units of": (Metric.UNITS, UNITS),
    "count of": (Metric.COUNT, PLAIN),
    "price of": (Metric.PRICE, POINTS),
    "list price of": (Metric.LIST_PRICE, POINTS),
}
GATHERINGS = ("sum of in", "least in", "greatest in", "distinct in", "distinct")
FUNCTIONS = {each.row.spelling: each for each in Operator if each.row.is_function}


def arithmetic(span: Span, operator: Operator, operands: list[Quantity], context: Context) -> Quantity:
    return combine(
        span,
        operands,
        context,
        lambda dimension, parts: model.Arithmetic(span, dimension, operator, tuple(parts)),
    )


def measure(operation: tree.Operation, context: Context) -> Quantity:
    what, dimension = MEASURES[operation.operator]
    return model.Measure(operation.span, dimension, what, context.selection(operation.operands[0]))


def as_given(expression: tree.Expression, context: Context) -> tuple[tree.Expression, Context]:
    """A `define`'s parameter may stand for a stat or a currency, so look through it to the argument."""
    while isinstance(expression, tree.Name):
        if not isinstance(bound := context.binding(expression), Argument):
            break
        expression, context = bound.expression, evolve(bound.caller, holder=context.holder, wide=context.wide)
    return expression, context


def _sorts_called(expression: tree.Expression, context: Context) -> set[str]:
    """What a bare name could be. A parameter of a `define` that is only being checked is `unread`."""
    if not isinstance(expression, tree.Name):
        return set()
    if (bound := context.binding(expression)) is not None:
        return {"unread" if isinstance(bound, Faulty) else "variable"}
    return {symbol.sort for symbol in context.scope.called(expression.text)}


def _dimension_named(expression: tree.Expression, context: Context, hint: str) -> str | None:
    expression, context = as_given(expression, context)
    if isinstance(expression, tree.Keyword) and expression.word in (POINTS, MODELS, UNITS):
        return expression.word
    sorts = _sorts_called(expression, context)
    if "unread" in sorts:
        return None
    if not isinstance(expression, tree.Name) or (sorts and "currency" not in sorts):
        context.fault(expression.span, f"{expression.span.text} is not a currency.", hint)
    elif not sorts:
        context.scope.unknown(expression, ("currency",), (POINTS, MODELS, UNITS))
    elif currency := context.scope.one(expression, ("currency",)):
        return currency.name
    return None


def amount(operation: tree.Operation, context: Context) -> Quantity:
    number, unit = operation.operands
    assert isinstance(number, tree.Number)
    hint = f"To count picks write `{unit.span.text} ≥ {number.span.text}`, or multiply with ×."
    dimension = _dimension_named(unit, context, hint)
    return model.Literal(operation.span, dimension, number.value) if dimension else Faulty(unit.span, PLAIN)


def agreed(operation: tree.Operation, context: Context) -> Quantity:
    """`points limit`, `points spent`, and the same of another currency."""
    span = operation.span
    currency = _dimension_named(operation.operands[0], context, "") if operation.operands else POINTS
    if currency is None:
        return Faulty(span, PLAIN)
    if operation.operator.endswith("limit"):
        return model.AgreedLimit(span, currency)
    return model.Measure(span, currency, Metric.COST, model.Place(span, Anchor.ARMY))


def figure_of(operation: tree.Operation, context: Context) -> Quantity:
    """`Wounds of this`, or `Support of army`."""
    picks = context.selection(operation.operands[1])
    name, caller = as_given(operation.operands[0], context)
    if not isinstance(name, tree.Name):
        return context.fault(name.span, f"`{name.span.text}` is not a stat or a currency.")
    if "unread" in _sorts_called(name, caller) or not (
        symbol := caller.scope.one(name, ("stat", "currency"))
    ):
        return Faulty(name.span, PLAIN)
    if symbol.sort == "currency":
        return model.Measure(operation.span, symbol.name, Metric.COST, picks)
    return model.Stat(operation.span, PLAIN, symbol, picks)


def gathered(operation: tree.Operation, context: Context) -> Quantity:
    span, how, first = operation.span, Aggregate(operation.operator.split()[0]), operation.operands[0]
    if len(operation.operands) == 1:
        return model.Gathered(span, PLAIN, how, None, context.selection(first))
    picks = context.selection(operation.operands[1])
    name, caller = as_given(first, context)
    sorts = _sorts_called(name, caller)
    if isinstance(name, tree.Name) and "stat" in sorts and (stat := caller.scope.one(name, ("stat",))):
        this = model.Place(name.span, Anchor.THIS)
        return model.Gathered(span, PLAIN, how, model.Stat(name.span, PLAIN, stat, this), picks)
    if how is Aggregate.DISTINCT and isinstance(
        entries := context.over_army().at_pick().read(first), model.Selection
    ):
        entries = context.over_army().selection(first)
        return model.Gathered(span, PLAIN, how, None, narrow(span, Narrowing.IN, entries, picks))
    figure = closed(first, evolve(context.at_pick(), usual=None))
    return model.Gathered(span, PLAIN if how is Aggregate.DISTINCT else figure.dimension, how, figure, picks)


def function(operation: tree.Operation, context: Context) -> Quantity:
    group = operation.operands[0]
    assert isinstance(group, tree.Group)
    operands = [quantity(member, context) for member in group.members]
    operator = FUNCTIONS[operation.operator]
    if len(operands) > 1 and not operator.row.is_commutative:
        return context.fault(group.span, f"`{operation.operator}` takes only one number at a time.")
    return arithmetic(operation.span, operator, operands, context)


def total(chain: tree.Chain, context: Context) -> Quantity:
    terms = [quantity(operand, context) for operand in chain.operands]
    signed = [
        arithmetic(term.span, Operator.NEGATE, [term], context) if sign == "-" else term
        for sign, term in zip(("+", *chain.operators), terms, strict=True)
    ]
    return arithmetic(chain.span, Operator.ADD, signed, context)


def product(operation: tree.Operation, context: Context) -> Quantity:
    left, right = (quantity(operand, context) for operand in operation.operands)
    operator = Operator.DIVIDE if operation.operator == "/" else Operator.MULTIPLY
    return _product(operation.span, operator, left, right, context)


def _product(span: Span, operator: Operator, left: Quantity, right: Quantity, context: Context) -> Quantity:
    if isinstance(left, Faulty) or isinstance(right, Faulty):
        return Faulty(span, PLAIN)
    if isinstance(left, Mixed):
        return _each_currency(left, lambda share: _product(span, operator, share, right, context))
    if isinstance(right, Mixed):
        return _each_currency(right, lambda share: _product(span, operator, left, share, context))
    # In a price, `5 × Rune` is 5 for each rune, and not five times what the runes cost.
    counts = context.in_price and operator is Operator.MULTIPLY
    if right.dimension == OPEN and (counts or operator is Operator.DIVIDE or left.dimension != PLAIN):
        right = settle(right, PLAIN, context)
    if left.dimension == OPEN and (counts or right.dimension != PLAIN):
        left = settle(left, right.dimension if operator is Operator.DIVIDE else PLAIN, context)
    if operator is Operator.DIVIDE and left.dimension == PLAIN:
        left = settle(left, right.dimension, context)
    dimension = _product_dimension(operator, left.dimension, right.dimension)
    if dimension is None:
        verb = "divided" if operator is Operator.DIVIDE else "multiplied"
        message = f"{left.dimension or 'A plain number'} cannot be {verb} by {right.dimension}."
        return context.fault(span, message[0].upper() + message[1:], code="dimension")
    return model.Arithmetic(span, dimension, operator, (left, right))


def _each_currency(mixed: Mixed, change: Callable[[Quantity], Quantity]) -> Quantity:
    return Mixed(mixed.span, MIXED, {currency: change(share) for currency, share in mixed.shares.items()})


def _product_dimension(operator: Operator, left: str, right: str) -> str | None:
    """A price may be multiplied or divided by a number of models or units, and stays a price."""
    if right == PLAIN or (is_currency(left) and not is_currency(right)):
        return left
    if operator is Operator.DIVIDE:
        return PLAIN if left == right else None
    return right if left == PLAIN or (is_currency(right) and not is_currency(left)) else None


def share(operation: tree.Operation, context: Context) -> Quantity:
    percent, *base = (quantity(operand, context) for operand in operation.operands)
    whole = base[0] if base else model.AgreedLimit(operation.span, POINTS)
    return _product(operation.span, Operator.PERCENT, settle(percent, PLAIN, context), whole, context)


def per(node: tree.Per, context: Context) -> Quantity:
    span, base = node.base.span, node.base
    size = node.step.value if node.step else 1
    if not size:
        return context.fault(node.span, "Nothing can be counted per 0.")
    counted: Quantity
    if isinstance(base, tree.Keyword) and base.word == MODELS:
        counted = model.Measure(span, MODELS, Metric.MODELS, place(span, Anchor.UNIT, context))
    elif isinstance(base, tree.Keyword) and base.word == UNITS:
        around = {"army": Anchor.ARMY, "force": Anchor.THIS}.get(context.holder, Anchor.FORCE)
        counted = model.Measure(span, UNITS, Metric.UNITS, model.Place(span, around))
    elif (isinstance(base, tree.Keyword) and base.word == POINTS) or "currency" in _sorts_called(
        base, context
    ):
        counted = model.AgreedLimit(span, _dimension_named(base, context, "") or POINTS)
    else:
        counted = closed(base, context)
    each = closed(node.amount, context)
    step = model.Literal(node.step.span if node.step else span, counted.dimension, size)
    return model.Per(node.span, each.dimension, each, step, counted, node.rounded_up)
