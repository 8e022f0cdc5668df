"""Sends each expression to the code that resolves it, and looks up names and `define`s."""

from collections.abc import Callable

from attrs import evolve

from orbat.compiler.resolve import conditions, quantities, selections
from orbat.compiler.resolve.context import Argument, Context, Faulty, TooBig, too_deep
from orbat.compiler.resolve.dimensions import quantity
from orbat.compiler.resolve.names import SELECTABLE
from orbat.compiler.resolve.rewording import reworded
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Connective, Operator
from orbat.model.symbols import PLAIN, Sort, Symbol, any_of

_OPERATIONS: dict[str, Callable[[tree.Operation, Context], model.Expression]] = {
    **dict.fromkeys(selections.NARROWING, selections.narrowed),
    **dict.fromkeys(selections.RELATIVE, selections.relative),
    "where": selections.where,
    **dict.fromkeys(quantities.MEASURES, quantities.measure),
    **dict.fromkeys(quantities.GATHERINGS, quantities.gathered),
    **dict.fromkeys(quantities.FUNCTIONS, quantities.function),
    **dict.fromkeys(("points limit", "points spent", "limit", "spent"), quantities.agreed),
    **dict.fromkeys(("×", "/"), quantities.product),
    **dict.fromkeys(("%", "% of"), quantities.share),
    "amount": quantities.amount,
    "of": quantities.figure_of,
    **dict.fromkeys(conditions.MEMBERSHIP, conditions.membership),
    "matches": conditions.matches,
    "each in :": conditions.for_each,
    "if then else": conditions.conditional,
}


def dispatch(expression: tree.Expression, context: Context) -> model.Expression:
    span = expression.span
    match expression:
        case tree.Name():
            return _name(expression, context)
        case tree.Number():
            return model.Literal(span, PLAIN, expression.value)
        case tree.Keyword():
            return _keyword(expression, context)
        case tree.Operation(operator="not" | "when" | "unless"):
            return conditions.logic(span, expression.operator, expression.operands, context)
        case tree.Operation(operator="-"):
            return quantities.arithmetic(
                span, Operator.NEGATE, [quantity(expression.operands[0], context)], context
            )
        case tree.Operation():
            return _OPERATIONS[expression.operator](expression, context)
        case tree.Chain(operators=("and" | "or" as operator, *_)):
            return conditions.logic(span, operator, expression.operands, context)
        case tree.Chain() if expression.operators[0] in conditions.SIGNS:
            return conditions.comparisons(expression, context)
        case tree.Chain():
            return quantities.total(expression, context)
        case tree.Group(members=(only,)):
            return context.read(only)
        case tree.Group():
            return selections.either(expression, context)
        case tree.Per():
            return quantities.per(expression, context)
        case tree.Call():
            define = context.scope.one(expression.name, ("define",))
            return (
                _expand(define, expression, expression.arguments, context) if define else Faulty(span, PLAIN)
            )
    raise AssertionError(f"The grammar gave {expression}")


def _keyword(keyword: tree.Keyword, context: Context) -> model.Expression:
    span, word = keyword.span, keyword.word
    if word in ("yes", "no"):
        return model.Truth(span, word == "yes")
    if word == "undecided":
        return model.Truth(span, None)
    if word.startswith("any "):
        return selections.here(model.Named(span, frozenset([any_of(word.removeprefix("any "))])), context)
    if word == "free":
        return model.Literal(span, PLAIN, 0)
    if word != "usual":
        return selections.place(span, Anchor(word), context)
    if context.defining and (old := context.shared.usual_defines.get(context.defining[-1])):
        return _expand(old, keyword, context.shared.defines[context.defining[-1]][0].parameters, context)
    if context.usual is None:
        hint = "It can stand in `cost`, `at`, `limit`, a stat's `set`, and after `replace`."
        return context.fault(
            span, "`usual` means the value that is replaced, and nothing is replaced here.", hint
        )
    return context.usual(span)


def _name(name: tree.Name, context: Context) -> model.Expression:
    span = name.span
    match context.binding(name):
        case Symbol() as variable:
            return model.Place(span, variable)
        case Argument(expression=expression, caller=caller):
            return evolve(caller, holder=context.holder, wide=context.wide).read(expression)
        case Faulty() as unknown:
            return unknown
    found = context.scope.all(name, (*SELECTABLE, "define", "setting", "stat"))
    if pickable := frozenset(symbol for symbol in found if symbol.sort in SELECTABLE):
        return selections.here(model.Named(span, pickable), context)
    sorts: list[Sort] = [symbol.sort for symbol in found if symbol.sort != "stat"] or ["stat"]
    if not found or not (symbol := context.scope.one(name, sorts)):
        return Faulty(span, PLAIN)
    if symbol.sort == "define":
        return _expand(symbol, name, (), context)
    if symbol.sort == "stat":
        if context.holder == "army":
            hint = f"Say whose, as in `{name.text} of General`, or write `sum of {name.text} in army`."
            return context.fault(span, f"{name.text} is a stat, and the army has none of its own.", hint)
        return model.Stat(span, PLAIN, symbol, model.Place(span, Anchor.THIS))
    if symbol not in context.shared.settings:
        return Faulty(span, PLAIN)
    if isinstance(context.shared.settings[symbol].default, bool):
        return model.Truth(span, symbol)
    return model.SettingValue(span, PLAIN, symbol)


def _expand(
    define: Symbol, use: tree.Expression, arguments: tuple[tree.Expression, ...], context: Context
) -> model.Expression:
    shared = context.shared
    statement, scope = shared.defines[define]
    if define in context.defining:
        _report_circle(context.defining[context.defining.index(define) :], context)
        return Faulty(use.span, PLAIN)
    # After one refusal the load has failed, and writing out more would only repeat it.
    if define in shared.too_big or (shared.too_big and arguments):
        return Faulty(use.span, PLAIN)
    if len(arguments) != len(statement.parameters):
        form = ", ".join(parameter.text for parameter in statement.parameters)
        hint = f"Write it as `{define.name}({form})`." if form else "Write it without brackets."
        message = (
            f"{define.name} takes {len(statement.parameters)} in brackets, and has {len(arguments)} here."
        )
        return context.fault(use.span, message, hint)
    key = (define, context.holder, context.wide, context.in_price)
    if key in shared.resolved_defines:
        body, height = shared.resolved_defines[key]
        context.reach(shared.depth + height)
    else:
        bound = {
            parameter.text: Argument(argument, context)
            for parameter, argument in zip(statement.parameters, arguments, strict=True)
        }
        inner = evolve(context, scope=scope, bound=bound, usual=None, defining=(*context.defining, define))
        deepest, shared.deepest = shared.deepest, shared.depth
        given = {parameter: argument.expression for parameter, argument in bound.items()}
        try:
            with shared.problems.reached_from(use.span):
                body = inner.read(reworded(statement.body, given) if given else statement.body)
        except (TooBig, RecursionError) as error:
            shared.too_big.add(define)
            raise error if isinstance(error, TooBig) else too_deep() from None
        if not arguments:
            shared.resolved_defines[key] = (body, shared.deepest - shared.depth)
        context.reach(deepest)
    if isinstance(body, Faulty | model.Selection):
        return body
    if isinstance(body, model.Condition):
        return model.Logic(use.span, Connective.DEFINE, (body,))
    assert isinstance(body, model.Quantity)
    return quantities.arithmetic(use.span, Operator.DEFINE, [body], context)


def _report_circle(circle: tuple[Symbol, ...], context: Context) -> None:
    """Start from the first one declared, so that the circle is reported once wherever it was entered."""
    start = circle.index(min(circle, key=lambda define: define.span.start))
    circle = circle[start:] + circle[:start]
    chain = " → ".join(each.name for each in (*circle, circle[0]))
    context.shared.problems.error(
        "cycle",
        circle[0].span,
        f"{circle[0].name} is defined by way of itself: {chain}.",
        "One of them has to be written without the others.",
        [("the circle goes through", define.span) for define in circle[1:]],
    )


def check_define(define: Symbol, context: Context) -> None:
    """Finds the mistakes in a `define`, whether or not anything uses it."""
    statement, _ = context.shared.defines[define]
    unknown = {parameter.text: Faulty(parameter.span, PLAIN) for parameter in statement.parameters}
    if len(unknown) < len(statement.parameters):
        context.fault(statement.name.span, "Two of the names in its brackets are the same.", code="duplicate")
    evolve(context.at_pick(), bound=unknown, defining=(define,)).read(statement.body)
