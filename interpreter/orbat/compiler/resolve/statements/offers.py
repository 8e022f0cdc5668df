"""Resolves offers (`may take`, `must take`, `may swap` and `from`), and the prices and amounts in clauses."""

from collections.abc import Iterator
from typing import assert_never

from attrs import evolve

from orbat.base.spans import Span
from orbat.compiler.resolve.expressions import dimensions
from orbat.compiler.resolve.expressions.dimensions import quantity, standalone_quantity, to_dimension
from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.linking.name_lookup import SELECTABLE, Sorts
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.expressions import Quantity
from orbat.model.symbols import ENTRY_SORTS, PLAIN, POINTS, Symbol

_Range = tuple[Quantity | None, Quantity | None]


def resolve_price(expression: tree.Expression, env: Environment) -> clauses.Price:
    """In a price, `usual` means the replaced price in every currency."""

    def usual(span: Span) -> Quantity:
        shares = {currency: model.Usual(span, currency) for currency in (POINTS, *env.scope.currencies)}
        return dimensions.MixedPrice(span, dimensions.MIXED, shares) if len(shares) > 1 else shares[POINTS]

    found = dimensions.to_price(quantity(expression, evolve(env, usual=usual, in_price=True)), env)
    # `usual - 10%` reads as a discount, but it would take off a tenth of the points limit.
    if "%" in expression.span.text and model.has_usual(*found.values()):
        for node in model.everything_in(*found.values()):
            if isinstance(node, model.AgreedLimit) and node.span.text.endswith("%"):
                hint = f"Write `{node.span.text} of usual`, or `{node.span.text} of points limit`."
                env.error(node.span, "It is not clear what this is a share of.", hint)
    return found


def whole_number(number: tree.Number | None, env: Environment) -> int | None:
    if number is None:
        return None
    if not isinstance(number.value, int) or number.value < 1:
        env.error(number.span, "This must be a whole number, 1 or more.")
        return None
    return number.value


def resolve_offer(statement: tree.Offer, holder: Symbol, env: Environment) -> clauses.Offer | None:
    """The offer without its block, or None if one of its names is unknown."""

    def choice(written: tree.Choice, sorts: Sorts) -> clauses.Choice | None:
        symbol = env.scope.one(written.name, sorts, holder)
        own_price = resolve_price(written.price, env.at_pick()) if written.price else None
        category = env.scope.one(written.category, ("category",)) if written.category else None
        number = whole_number(written.number, env) or 1
        return clauses.Choice(written.span, symbol, own_price, category, number) if symbol else None

    choices = tuple(filter(None, (choice(written, SELECTABLE) for written in statement.choices)))
    given_up = choice(statement.given_up, ENTRY_SORTS) if statement.given_up else None
    minimum, maximum = _offer_range(statement, env)
    apart = statement.how_many.wording == "any of" if statement.how_many else not statement.given_up
    for each in choices:
        if apart and statement.must and not each.symbol.is_entry:
            hint = f"Write `must take one of {each.symbol.name}`."
            env.error(each.span, f"It is not clear how many of {each.symbol.name} must be taken.", hint)
        elif apart and each.symbol.has_sizes:
            hint = f"Write `may take one of {each.symbol.name}`."
            env.error(each.span, f"This would allow {each.symbol.name} once in each of its sizes.", hint)
    if len(choices) < len(statement.choices):
        return None
    return clauses.Offer(
        statement.span,
        choices,
        minimum,
        maximum,
        apart=apart,
        must=statement.must,
        each_model=statement.each_model,
        given_up=given_up,
        replaces=statement.replaces,
    )


def _offer_range(statement: tree.Offer, env: Environment) -> _Range:
    how_many, must = statement.how_many, statement.must
    one = model.Literal((how_many or statement).span, PLAIN, 1)
    if how_many is None or how_many.wording == "one of":
        return one if must else None, one
    bounds = [standalone_quantity(bound, env) for bound in how_many.bounds]
    match how_many.wording:
        case "any of" | "any number of" | "up to of" if must:
            hint = "Write `must take one of`, `must take 1 to 3 of` or `must take at least 1 of`."
            env.error(how_many.span, "This does not say how many must be taken.", hint)
            return None, None
        case "of" if not must:
            number = bounds[0].span.text
            hint = f"Write `up to {number} of`, or for all or none `{number} to {number} of`."
            env.error(how_many.span, "This could mean exactly that many, or a maximum of that many.", hint)
            return None, None
        case "any number of":
            return None, None
        case "any of":
            return None, one
        case "up to of":
            return None, bounds[0]
        case "at least of":
            return bounds[0], None
        case "of":
            return bounds[0], bounds[0]
        case "to of":
            return in_one_dimension(how_many.span, bounds[0], bounds[1], env)
    assert_never(how_many.wording)


def in_one_dimension(span: Span, minimum: Quantity, maximum: Quantity, env: Environment) -> _Range:
    """In `5 to 10 models`, the minimum is in models too."""
    dimension = dimensions.common_dimension(span, [minimum, maximum], env)
    if dimension is None:
        return None, None
    return to_dimension(minimum, dimension, env), to_dimension(maximum, dimension, env)


def resolve_from(statement: tree.From, env: Environment) -> Iterator[clauses.Clause]:
    if not (scope := env.scope.of_book(statement.book)):
        return
    book = scope.module.symbol
    if not statement.categories:
        yield clauses.Whole(statement.span, book)
        return
    categories = [(name, scope.one(name, ("category",))) for name in statement.categories]
    choices = (clauses.Choice(name.span, category, book=book) for name, category in categories if category)
    yield clauses.Offer(statement.span, tuple(choices))
