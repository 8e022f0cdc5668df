"""Keeps points, models and units apart, and decides in which of them a selection is measured.

In `Levy ≥ 20 models`, the selection Levy has no dimension at first. It takes that of the other side.
"""

import re
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from orbat.base.spans import Span
from orbat.compiler.resolve.expressions.environment import Environment, Invalid
from orbat.compiler.resolve.expressions.namesakes import counted_once
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.clauses import Price
from orbat.model.expressions import Quantity
from orbat.model.operators import Metric, Operator
from orbat.model.symbols import PLAIN, POINTS, is_currency

# The dimensions of a quantity that contains an `Unmeasured`, and of a `MixedPrice`. No ruleset has either.
UNKNOWN = "?"
MIXED = "several currencies"


@frozen(eq=False, slots=False)
class Unmeasured(Quantity):
    """A selection that is used as a number, before its dimension is known."""

    picks: model.Selection


@frozen(eq=False, slots=False)
class MixedPrice(Quantity):
    """A sum in several currencies, such as `30 points + 1 Support`. Only a price may be one."""

    shares: Price


def quantity(expression: tree.Expression, env: Environment) -> Quantity:
    node = env.resolve(expression)
    if isinstance(node, Quantity):
        return node
    if isinstance(node, model.Selection):
        return Unmeasured(expression.span, UNKNOWN, node)
    text = expression.span.text
    hint = f"To make a number of it, write `(if {text} then 1 else 0)`."
    return env.error(expression.span, f"`{text}` is true or false, not a number.", hint)


def standalone_quantity(expression: tree.Expression, env: Environment) -> Quantity:
    """A quantity with no other to take a dimension from, so a selection in it is counted."""
    found = quantity(expression, env)
    return to_dimension(found, PLAIN if found.dimension in (UNKNOWN, MIXED) else found.dimension, env)


def to_price(found: Quantity, env: Environment) -> Price:
    if isinstance(found, MixedPrice):
        return found.shares
    currency = found.dimension if _has_currency(found) else POINTS
    return {currency: to_dimension(found, currency, env)}


def _has_currency(found: Quantity) -> bool:
    return found.dimension != UNKNOWN and is_currency(found.dimension)


def combine(
    span: Span, operands: list[Quantity], env: Environment, build: Callable[[str, list[Quantity]], Quantity]
) -> Quantity:
    """Brings the operands to one dimension, and calls `build`. For mixed prices, it does so per currency."""
    currencies = {operand.dimension for operand in operands if _has_currency(operand)}
    if MIXED in currencies or len(currencies) > 1:
        prices = [to_price(operand, env) for operand in operands]
        shares = {}
        for currency in dict.fromkeys(currency for price in prices for currency in price):
            zero = model.Literal(span, currency, 0)
            shares[currency] = build(currency, [price.get(currency, zero) for price in prices])
        return MixedPrice(span, MIXED, shares)
    dimension = common_dimension(span, operands, env)
    if dimension is None:
        return Invalid(span)
    if dimension != UNKNOWN:
        operands = [to_dimension(each, dimension, env) for each in operands]
    return build(dimension, operands)


def common_dimension(span: Span, operands: Sequence[Quantity], env: Environment) -> str | None:
    """None if there is a mistake, which has then been reported."""
    if any(isinstance(operand, Invalid) for operand in operands):
        return None
    known = [operand for operand in operands if operand.dimension not in (PLAIN, UNKNOWN)]
    for other in known[1:]:
        if other.dimension != known[0].dimension:
            first, second = (f"{each.dimension} (`{each.span.text}`)" for each in (known[0], other))
            hint = "Measure both in the same way, with `points of`, `models of`, `units of` or `count of`."
            env.error(span, f"This mixes {first} with {second}.", hint, "dimension")
            return None
    if known:
        return known[0].dimension
    return UNKNOWN if any(operand.dimension == UNKNOWN for operand in operands) else PLAIN


def to_dimension(found: Quantity, dimension: str, env: Environment, compared_with: str = "") -> Quantity:
    """`compared_with` is the plain number on the other side of a comparison, which a hint may quote."""
    if isinstance(found, MixedPrice):
        hint = "Only a price can be in several currencies. Give each a rule of its own."
        return env.error(found.span, f"This mixes {' with '.join(found.shares)}.", hint, "dimension")
    if found.dimension == dimension or isinstance(found, Invalid):
        return found
    if found.dimension == PLAIN:
        if isinstance(found, model.Literal) and not isinstance(found.value, str):
            return evolve(found, dimension=dimension)
        return model.Arithmetic(found.span, dimension, Operator.AS, (found,))
    if found.dimension != UNKNOWN:
        wanted = dimension or "a plain number"
        message = f"`{found.span.text}` is in {found.dimension}, but here it must be {wanted}."
        hint = f"To turn one into the other, multiply, as in `2 {dimension} × …`."
        return env.error(found.span, message, hint if is_currency(dimension) else "", "dimension")
    converted = env.state.converted
    if (found, dimension) not in converted:
        converted[found, dimension] = _measure_selections(found, dimension, env, compared_with)
    return converted[found, dimension]


def _measure_selections(found: Quantity, dimension: str, env: Environment, compared_with: str) -> Quantity:
    def convert(part: Quantity) -> Quantity:
        return to_dimension(part, dimension, env, compared_with)

    match found:
        case Unmeasured():
            return _measure(found, dimension, env, compared_with)
        case model.Arithmetic(operator=Operator.MULTIPLY | Operator.DIVIDE | Operator.PERCENT):
            operands = tuple(convert(part) if part.dimension == UNKNOWN else part for part in found.operands)
            return evolve(found, dimension=dimension, operands=operands)
        case model.Arithmetic():
            return evolve(found, dimension=dimension, operands=tuple(map(convert, found.operands)))
        case model.If():
            return model.If(found.span, dimension, found.test, convert(found.then), convert(found.otherwise))
    raise AssertionError(f"{type(found).__name__} always has a dimension")


def _measure(found: Unmeasured, dimension: str, env: Environment, number: str) -> Quantity:
    span = found.span
    if dimension != PLAIN:
        metric = Metric.COST if is_currency(dimension) else Metric(dimension)
        return model.Measure(span, dimension, metric, found.picks)
    if not _needs_a_dimension(found.picks):
        return model.Measure(span, PLAIN, Metric.COUNT, counted_once(found.picks))
    hint = f"Write `points of {span.text}`, or `models of`, `units of` or `count of`."
    if re.fullmatch(r"0\.\d\d?", number):
        hint = f"For a share of the points limit, write `{int(number[2:].ljust(2, '0'))}%`."
    elif number:
        hint = f"Did you mean `{number}%`, `{number} points`, `{number} models` or `{number} units`?"
    return env.error(span, f"It is not clear how `{span.text}` is to be measured.", hint, "dimension")


def _needs_a_dimension(picks: model.Selection) -> bool:
    """Whether it has a category or a word like `this`. An author rarely means to count those picks."""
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
