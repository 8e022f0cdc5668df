"""Points, models and units are never mixed, and a selection is measured in whichever it meets."""

import re
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from orbat.base.spans import Span
from orbat.compiler.resolve.context import Context, Faulty
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.clauses import Price
from orbat.model.expressions import Quantity
from orbat.model.operators import Metric, Operator
from orbat.model.symbols import PLAIN, POINTS, is_currency

# The dimension of a quantity that holds a selection which has not met a dimension yet.
OPEN = "?"
MIXED = "several currencies"


@frozen(eq=False, slots=False)
class Unmeasured(Quantity):
    picks: model.Selection


@frozen(eq=False, slots=False)
class Mixed(Quantity):
    """`30 points + 1 Support`, which only a price may be."""

    shares: Price


def quantity(expression: tree.Expression, context: Context) -> Quantity:
    node = context.read(expression)
    if isinstance(node, Quantity):
        return node
    if isinstance(node, model.Selection):
        return Unmeasured(expression.span, OPEN, node)
    text = expression.span.text
    hint = f"To make a number of it, write `(if {text} then 1 else 0)`."
    return context.fault(expression.span, f"`{text}` is true or false, not a number.", hint)


def closed(expression: tree.Expression, context: Context) -> Quantity:
    """A quantity that meets no other: a selection in it is counted."""
    found = quantity(expression, context)
    return settle(found, PLAIN if found.dimension in (OPEN, MIXED) else found.dimension, context)


def price(expression: tree.Expression, context: Context) -> Price:
    return _shares(quantity(expression, context), context)


def _shares(found: Quantity, context: Context) -> Price:
    if isinstance(found, Mixed):
        return found.shares
    currency = found.dimension if _is_money(found) else POINTS
    return {currency: settle(found, currency, context)}


def _is_money(found: Quantity) -> bool:
    return found.dimension != OPEN and is_currency(found.dimension)


def combine(
    span: Span,
    operands: Sequence[Quantity],
    context: Context,
    build: Callable[[str, list[Quantity]], Quantity],
) -> Quantity:
    """Join quantities of one dimension; prices in several currencies are joined currency by currency."""
    currencies = {operand.dimension for operand in operands if _is_money(operand)}
    if MIXED in currencies or len(currencies) > 1:
        prices = [_shares(operand, context) for operand in operands]
        shares = {
            currency: build(
                currency, [each.get(currency, model.Literal(span, currency, 0)) for each in prices]
            )
            for currency in dict.fromkeys(currency for each in prices for currency in each)
        }
        return Mixed(span, MIXED, shares)
    dimension = common_dimension(span, operands, context)
    if dimension is None:
        return Faulty(span, PLAIN)
    return build(
        dimension, [each if dimension == OPEN else settle(each, dimension, context) for each in operands]
    )


def common_dimension(span: Span, operands: Sequence[Quantity], context: Context) -> str | None:
    if any(isinstance(operand, Faulty) for operand in operands):
        return None
    firm = [operand for operand in operands if operand.dimension not in (PLAIN, OPEN)]
    for other in firm[1:]:
        if other.dimension != firm[0].dimension:
            message = (
                f"This mixes {firm[0].dimension} (`{firm[0].span.text}`) "
                f"with {other.dimension} (`{other.span.text}`)."
            )
            hint = "Measure both in the same way, with `points of`, `models of`, `units of` or `count of`."
            context.fault(span, message, hint, "dimension")
            return None
    if firm:
        return firm[0].dimension
    return OPEN if any(operand.dimension == OPEN for operand in operands) else PLAIN


def settle(found: Quantity, dimension: str, context: Context, beside: str = "") -> Quantity:
    """`found` in that dimension. `beside` is the plain number that it is compared with, for the hint."""
    if isinstance(found, Mixed):
        hint = "Only a price can be in several currencies. Give each a rule of its own."
        return context.fault(found.span, f"This mixes {' with '.join(found.shares)}.", hint, "dimension")
    if found.dimension == dimension or isinstance(found, Faulty):
        return found
    if found.dimension == PLAIN:
        if isinstance(found, model.Literal) and not isinstance(found.value, str):
            return evolve(found, dimension=dimension)
        return model.Arithmetic(found.span, dimension, Operator.AS, (found,))
    if found.dimension != OPEN:
        wanted = dimension or "a plain number"
        message = f"`{found.span.text}` is in {found.dimension}, but here it must be {wanted}."
        hint = (
            f"To turn one into the other, multiply, as in `2 {dimension} × …`."
            if is_currency(dimension)
            else ""
        )
        return context.fault(found.span, message, hint, "dimension")
    settled = context.shared.settled
    if (found, dimension) not in settled:
        settled[found, dimension] = _settle_open(found, dimension, context, beside)
    return settled[found, dimension]


def _settle_open(found: Quantity, dimension: str, context: Context, beside: str) -> Quantity:
    def inner(part: Quantity) -> Quantity:
        return settle(part, dimension, context, beside)

    match found:
        case Unmeasured():
            return measured(found.span, found.picks, dimension, context, beside)
        case model.Arithmetic(operator=Operator.MULTIPLY | Operator.DIVIDE | Operator.PERCENT):
            operands = tuple(inner(part) if part.dimension == OPEN else part for part in found.operands)
            return evolve(found, dimension=dimension, operands=operands)
        case model.Arithmetic():
            return evolve(found, dimension=dimension, operands=tuple(map(inner, found.operands)))
        case model.If():
            return evolve(
                found, dimension=dimension, then=inner(found.then), otherwise=inner(found.otherwise)
            )
    raise AssertionError(f"{type(found).__name__} is never left open")


def measured(
    span: Span, picks: model.Selection, dimension: str, context: Context, beside: str = ""
) -> Quantity:
    if dimension != PLAIN:
        return model.Measure(
            span, dimension, Metric.COST if is_currency(dimension) else Metric(dimension), picks
        )
    if not _needs_a_dimension(picks):
        return model.Measure(span, PLAIN, Metric.COUNT, picks)
    hint = f"Write `points of {span.text}`, or `models of`, `units of` or `count of`."
    if re.fullmatch(r"0\.\d\d?", beside):
        hint = f"For a share of the points limit, write `{int(beside[2:].ljust(2, '0'))}%`."
    elif beside:
        hint = f"Did you mean `{beside}%`, `{beside} points`, `{beside} models` or `{beside} units`?"
    return context.fault(span, f"It is not clear how `{span.text}` is to be measured.", hint, "dimension")


def _needs_a_dimension(picks: model.Selection) -> bool:
    waiting, seen = [picks], set()
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        match node:
            case model.Place():
                return True
            case model.Named() if any(symbol.sort == "category" for symbol in node.symbols):
                return True
            case model.Either():
                waiting += node.members
            case model.Narrowed() | model.Where():
                waiting.append(node.picks)
    return False
