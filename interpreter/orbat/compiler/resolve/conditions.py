"""Resolves the expressions that are true or false."""

from collections.abc import Iterator
from itertools import pairwise

from attrs import evolve

from orbat.base import limits
from orbat.base.spans import Span
from orbat.base.text import did_you_mean, fold, listed
from orbat.compiler.resolve.context import Context, Faulty
from orbat.compiler.resolve.dimensions import OPEN, combine, common_dimension, quantity, settle
from orbat.compiler.resolve.quantities import GATHERINGS, as_given
from orbat.compiler.resolve.selections import is_this, narrow
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.expressions import Condition
from orbat.model.operators import Connective, Narrowing, Operator, Relation, Sign
from orbat.model.symbols import PLAIN, Symbol, Value

SIGNS = {sign.value for sign in Sign}
MEMBERSHIP = ("is", "is not", "has", "has no")


def logic(span: Span, operator: str, operands: tuple[tree.Expression, ...], context: Context) -> Condition:
    return model.Logic(span, Connective(operator), tuple(map(context.condition, operands)))


def comparisons(chain: tree.Chain, context: Context) -> Condition:
    signs = set(chain.operators)
    if len(chain.operators) == 1:
        return _comparison(
            chain.span, Sign(chain.operators[0]), chain.operands[0], chain.operands[1], context
        )
    if len(chain.operators) > 2 or not (signs <= {"≤", "<"} or signs <= {"≥", ">"}):
        hint = "Join them with `and`. Only a range such as `1 ≤ Levy ≤ 3` may be written in one."
        return context.fault(chain.span, "These comparisons run into one another.", hint)
    # `5 ≤ Levy ≤ 20 models` measures models on both sides.
    dimension = common_dimension(chain.span, [quantity(each, context) for each in chain.operands], context)
    if dimension is None:
        return Faulty(chain.span, PLAIN)
    halves = [
        _comparison(left.span.to(right.span), Sign(sign), left, right, context, dimension)
        for sign, (left, right) in zip(chain.operators, pairwise(chain.operands), strict=True)
    ]
    return model.Logic(chain.span, Connective.AND, tuple(halves))


def _comparison(
    span: Span, sign: Sign, left: tree.Expression, right: tree.Expression, context: Context, given: str = ""
) -> Condition:
    if sign in (Sign.EQUAL, Sign.UNEQUAL) and isinstance(right, tree.Keyword) and right.word in ("yes", "no"):
        test = context.condition(left)
        return (
            test
            if (sign is Sign.EQUAL) == (right.word == "yes")
            else model.Logic(span, Connective.NOT, (test,))
        )
    first = quantity(left, context)
    second = text_for(first, right, context) or quantity(right, context)
    dimension = given or common_dimension(span, [first, second], context)
    if dimension is None:
        return Faulty(span, PLAIN)
    dimension = PLAIN if dimension == OPEN else dimension
    beside = "".join(side.span.text for side in (left, right) if isinstance(side, tree.Number))
    sides = (settle(side, dimension, context, beside) for side in (first, second))
    return model.Comparison(span, sign, *sides)


def text_for(
    subject: model.Expression, expression: tree.Expression, context: Context
) -> model.Quantity | None:
    """A name that stands for one of the values which this stat or setting can take."""
    name, context = as_given(expression, context)
    if not isinstance(name, tree.Name) or context.binding(name):
        return None
    value: Value | None
    while isinstance(subject, model.Arithmetic) and subject.operator is Operator.DEFINE:
        subject = subject.operands[0]
    if isinstance(subject, model.Stat):
        owner, texts = subject.stat, context.shared.stats.texts(subject.stat)
        value = context.shared.stats.value(owner, name.text)
    elif isinstance(subject, model.SettingValue):
        owner, texts = subject.setting, list(context.shared.settings[subject.setting].choices)
        value = next((text for text in texts if fold(text) == fold(name.text)), None)
    else:
        return None
    if value is not None:
        return model.Literal(name.span, PLAIN, value)
    if not texts or any(
        each.sort in ("stat", "setting", "define") for each in context.scope.called(name.text)
    ):
        return None
    hint = did_you_mean(name.text, texts) or f"It can be {listed(texts, 'or')}."
    return context.fault(name.span, f"{owner.name} is never {name.span.text}.", hint, "unknown-name")


def membership(operation: tree.Operation, context: Context) -> Condition:
    span, (left, right) = operation.span, operation.operands
    verb, *negation = operation.operator.split()
    context = context.over_army() if verb == "has" and is_this(right) else context
    subject = context.read(left)
    test: Condition
    if isinstance(subject, Faulty):
        return subject
    if verb == "is" and isinstance(subject, model.Quantity):
        options = right.members if isinstance(right, tree.Group) else (right,)
        test = model.Logic(
            span, Connective.OR, tuple(_comparison(span, Sign.EQUAL, left, each, context) for each in options)
        )
    else:
        picks = subject if isinstance(subject, model.Selection) else context.selection(left)
        by = context.over_army().selection(right)
        test = model.Exists(span, narrow(span, Narrowing.IS if verb == "is" else Narrowing.WITH, picks, by))
    return model.Logic(span, Connective.NOT, (test,)) if negation else test


def matches(operation: tree.Operation, context: Context) -> Condition:
    return model.Matches(operation.span, *map(context.selection, operation.operands))


def for_each(operation: tree.Operation, context: Context) -> Condition:
    binder, source, body = operation.operands
    picks, inner, variable = context.selection(source), evolve(context.at_pick(), usual=None), None
    if isinstance(binder, tree.Name):
        variable = Symbol("variable", binder.text, binder.span)
        inner = evolve(inner, bound={**context.bound, binder.text: variable})
        words = {each.span.text: each for each in _plain_words(body)}
        if context.holder != "army" and "this" in words and binder.text in words:
            hint = f"Name the block's own pick first: `each mine in this: each {binder.text} in …`."
            context.fault(words["this"].span, f"Here `this` and `{binder.text}` are the same pick.", hint)
    elif binder.span.text in ("unit", "force"):
        picks = model.Related(source.span, Relation(binder.span.text), picks)
        inner = evolve(inner, holder="force") if binder.span.text == "force" else inner
    else:
        hint = "Write `each unit in …`, or give each pick a name of your own, as in `each relic in Relic: …`."
        context.fault(binder.span, f"`each {binder.span.text} in` is not a form that Orbat has.", hint)
        return Faulty(operation.span, PLAIN)
    return model.Each(operation.span, variable, picks, inner.condition(body))


def _plain_words(expression: tree.Expression, depth: int = 0) -> Iterator[tree.Expression]:
    """Its names and keywords, but for those in a part that has a `this` of its own."""
    operator = expression.operator if isinstance(expression, tree.Operation) else ""
    if isinstance(expression, tree.Name | tree.Keyword):
        yield expression
    elif operator not in ("each in :", "where", *GATHERINGS) and depth < limits.EXPRESSION_DEPTH:
        for value in vars(expression).values():
            for part in value if isinstance(value, tuple) else (value,):
                yield from _plain_words(part, depth + 1) if isinstance(part, tree.Expression) else ()


def conditional(operation: tree.Operation, context: Context) -> model.Expression:
    span, test = operation.span, context.condition(operation.operands[0])
    branches = [context.read(branch) for branch in operation.operands[1:]]
    tests = [branch for branch in branches if isinstance(branch, Condition)]
    if any(isinstance(branch, Faulty) for branch in branches):
        return Faulty(span, PLAIN)
    if len(tests) == 2:
        return model.Logic(span, Connective.IF, (test, *tests))
    values = [
        branch if isinstance(branch, model.Quantity) else quantity(syntax, context)
        for branch, syntax in zip(branches, operation.operands[1:], strict=True)
    ]
    return combine(span, values, context, lambda dimension, both: model.If(span, dimension, test, *both))
