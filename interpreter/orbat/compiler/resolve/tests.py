"""Resolves the `test` blocks of a file."""

from collections.abc import Iterator

from orbat.compiler.resolve.context import Context, TooBig
from orbat.compiler.resolve.dimensions import settle
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Metric, Sign
from orbat.model.ruleset import Expectation, Test
from orbat.model.symbols import POINTS


def tests(context: Context) -> Iterator[Test]:
    for statement in context.scope.module.file.statements:
        if not isinstance(statement, tree.Test):
            continue
        if not statement.block:
            hint = "End it with a line such as `expect legal` or `expect 235 points`."
            context.fault(statement.span, "This test expects nothing, so it could never fail.", hint)
        try:
            expected = [
                _expectation(line, context) for line in statement.block if isinstance(line, tree.Expect)
            ]
        except TooBig as error:
            context.fault(statement.span, str(error), code="too-big")
        else:
            yield Test(statement.span, statement.name, statement.roster, tuple(expected))


def _expectation(line: tree.Expect, context: Context) -> Expectation:
    if line.figure is None:
        return Expectation(line.span, line.word, tuple(text.text for text in line.texts))
    context.shared.parts = 0
    span, figure = line.figure.span, context.read(line.figure)
    if isinstance(figure, model.Quantity) and not isinstance(figure, model.Condition):
        # `expect 235 points` is about what the roster costs.
        currency = figure.dimension if figure.dimension in context.scope.currencies else POINTS
        spent = model.Measure(span, currency, Metric.COST, model.Place(span, Anchor.ARMY))
        return Expectation(
            line.span, "", test=model.Comparison(span, Sign.EQUAL, spent, settle(figure, currency, context))
        )
    return Expectation(line.span, "", test=context.condition(line.figure))
