"""Each category's points beside the bounds that the army's rules put on it, for a bar or a chart."""

from collections.abc import Iterator
from contextlib import suppress

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.check.outcome import Outcome
from orbat.engine.compiler import Compiler
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.model import expressions as model
from orbat.model.operators import Connective, Metric, Sign
from orbat.model.symbols import POINTS


@frozen
class Share:
    """`points` is what the rules count, which includes picks that are in it as a second category."""

    category: str
    points: Exact
    minimum: Exact | None = None
    maximum: Exact | None = None

    @property
    def kept(self) -> bool:
        return (self.minimum is None or self.points >= self.minimum) and (
            self.maximum is None or self.points <= self.maximum
        )


def shares(outcome: Outcome) -> list[Share]:
    if not (outcome.army and outcome.engine):
        return []
    found = {name: Share(name, points) for name, points in outcome.categories.items()}
    root, compiler = outcome.army, outcome.engine.compiler
    for rule, *_ in root.compiled.rules:
        with suppress(EvaluationError, StepLimitError):
            for name, measure, sign, bound in (
                () if rule.advice else _bounds(rule.test, root, compiler, set())
            ):
                points, value = (
                    unscaled(compiler.number(each)(root, root.frame), POINTS) for each in (measure, bound)
                )
                share = found.get(name, Share(name, points))
                minimum = max(value, share.minimum or value) if sign is not Sign.AT_MOST else share.minimum
                maximum = (
                    min(value, value if share.maximum is None else share.maximum)
                    if sign is not Sign.AT_LEAST
                    else share.maximum
                )
                found[name] = Share(name, points, minimum, maximum)
    return list(found.values())


def _bounds(
    test: model.Condition, root: Pick, compiler: Compiler, seen: set[model.Condition]
) -> Iterator[tuple[str, model.Quantity, Sign, model.Quantity]]:
    if test in seen:
        return
    seen.add(test)
    match test:
        case model.Logic(operator=Connective.AND | Connective.DEFINE):
            for part in test.operands:
                yield from _bounds(part, root, compiler, seen)
        case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(rule, guard)):
            if compiler.condition(guard)(root, root.frame) == (test.operator is Connective.WHEN):
                yield from _bounds(rule, root, compiler, seen)
        case model.Comparison() if test.sign in (Sign.AT_MOST, Sign.AT_LEAST, Sign.EQUAL):
            if name := _category(test.left):
                yield name, test.left, test.sign, test.right
            elif name := _category(test.right):
                yield name, test.right, test.sign.mirrored, test.left


def _category(side: model.Quantity) -> str | None:
    match side:
        case model.Measure(what=Metric.COST, dimension="points", picks=model.Named(symbols=symbols)):
            names = {symbol.name for symbol in symbols}
            return (
                names.pop() if len(names) == 1 and all(each.sort == "category" for each in symbols) else None
            )
    return None
