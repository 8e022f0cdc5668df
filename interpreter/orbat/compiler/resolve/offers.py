"""Resolves `may take`, `must take`, `may swap` and `from`."""

from collections.abc import Callable, Iterator

from attrs import evolve

from orbat.base.spans import Span
from orbat.compiler.resolve import dimensions
from orbat.compiler.resolve.context import Context
from orbat.compiler.resolve.names import SELECTABLE
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import ENTRY_SORTS, PLAIN, POINTS, Symbol

Bounds = tuple[model.Quantity | None, model.Quantity | None]


def priced(expression: tree.Expression, context: Context) -> clauses.Price:
    """A price, in which `usual` stands for the replaced one in every currency."""

    def usual(span: Span) -> model.Quantity:
        shares = {currency: model.Usual(span, currency) for currency in (POINTS, *context.scope.currencies)}
        return dimensions.Mixed(span, dimensions.MIXED, shares) if len(shares) > 1 else shares[POINTS]

    price = dimensions.price(expression, evolve(context, usual=usual, in_price=True))
    if "%" in expression.span.text:
        _refuse_a_bare_share(price, context)
    return price


def _refuse_a_bare_share(price: clauses.Price, context: Context) -> None:
    """`usual - 10%` reads as a discount, but would take off a tenth of the points limit."""
    nodes = model.everything_in(*price.values())
    if any(isinstance(node, model.Usual) for node in nodes):
        for node in nodes:
            if isinstance(node, model.AgreedLimit) and node.span.text.endswith("%"):
                hint = f"Write `{node.span.text} of usual`, or `{node.span.text} of points limit`."
                context.fault(node.span, "It is not clear what this is a share of.", hint)


def whole_number(number: tree.Number | None, context: Context) -> int | None:
    if number is None:
        return None
    if not isinstance(number.value, int) or number.value < 1:
        context.fault(number.span, "This must be a whole number, 1 or more.")
        return None
    return number.value


def offer(
    statement: tree.Offer,
    holder: Symbol,
    context: Context,
    read_block: Callable[[tree.Statement], tuple[clauses.Clause, ...]],
) -> Iterator[clauses.Offer]:
    def choice(written: tree.Choice, sorts: tuple[str, ...]) -> clauses.Choice | None:
        symbol = context.scope.one(written.name, sorts, holder)
        price = priced(written.price, context.at_pick()) if written.price else None
        category = context.scope.one(written.category, ("category",)) if written.category else None
        number = whole_number(written.number, context) or 1
        return clauses.Choice(written.span, symbol, price, category, number) if symbol else None

    choices = tuple(filter(None, (choice(written, SELECTABLE) for written in statement.choices)))
    given_up = choice(statement.given_up, ENTRY_SORTS) if statement.given_up else None
    minimum, maximum = _bounds(statement, context)
    wording = statement.how_many.wording if statement.how_many else ""
    apart = wording == "any of" or not (wording or statement.given_up)
    for group in choices if apart and statement.must else ():
        if not group.symbol.is_entry:
            hint = f"Write `must take one of {group.symbol.name}`."
            context.fault(group.span, f"It is not clear how many of {group.symbol.name} must be taken.", hint)
    block = read_block(statement)
    if len(choices) == len(statement.choices):
        yield clauses.Offer(
            statement.span,
            choices,
            minimum,
            maximum,
            apart=apart,
            must=statement.must,
            each_model=statement.each_model,
            given_up=given_up,
            block=block,
            replaces=statement.replaces,
        )


def _bounds(statement: tree.Offer, context: Context) -> Bounds:
    how_many, must = statement.how_many, statement.must
    one = model.Literal(how_many.span if how_many else statement.span, PLAIN, 1)
    if how_many is None or how_many.wording == "one of":
        return one if must else None, one
    bounds = [dimensions.closed(bound, context) for bound in how_many.bounds]
    match how_many.wording, must:
        case ("any of" | "any number of" | "up to of", True):
            hint = "Write `must take one of`, `must take 1 to 3 of` or `must take at least 1 of`."
            context.fault(how_many.span, "This does not say how many must be taken.", hint)
        case ("of", False):
            number = bounds[0].span.text
            hint = f"Write `up to {number} of`, or for all or none `{number} to {number} of`."
            context.fault(how_many.span, "This could mean exactly so many, or at most so many.", hint)
        case ("any of", _):
            return None, one
        case ("up to of", _):
            return None, bounds[0]
        case ("at least of", _):
            return bounds[0], None
        case ("of", _):
            return bounds[0], bounds[0]
        case ("to of", _):
            return same_dimension(how_many.span, bounds[0], bounds[1], context)
    return None, None


def same_dimension(span: Span, minimum: model.Quantity, maximum: model.Quantity, context: Context) -> Bounds:
    """`5 to 10 models` is models at both ends."""
    dimension = dimensions.common_dimension(span, [minimum, maximum], context)
    if dimension is None:
        return None, None
    return dimensions.settle(minimum, dimension, context), dimensions.settle(maximum, dimension, context)


def from_book(statement: tree.From, context: Context) -> Iterator[clauses.Clause]:
    if not (scope := context.scope.of_book(statement.book)):
        return
    book = scope.module.symbol
    if not statement.categories:
        yield clauses.Whole(statement.span, book)
        return
    categories = [(name, scope.one(name, ("category",))) for name in statement.categories]
    choices = (clauses.Choice(name.span, category, book=book) for name, category in categories if category)
    yield clauses.Offer(statement.span, tuple(choices))
