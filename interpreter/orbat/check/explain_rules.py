"""Each rule's figures, kept or broken, from the same compiled functions that judged it."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from orbat.base.spans import Span
from orbat.check.reasons import Reasons
from orbat.engine.conditions import visits
from orbat.engine.picks import ConditionFn, EvaluationError, Frame, Pick
from orbat.engine.plans import Engine
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective

Result = Literal["kept", "broken", "not applied", "unworkable"]

# Wording a figure is far more work than finding it, and this keeps an explanation to a readable length.
_STEPS_A_FIGURE = 100


@frozen
class Ruling:
    """One rule at one pick. `of` is the pick's name, or None for a rule of the whole army."""

    rule: str
    advice: bool
    of: str | None
    line: int | None
    result: Result
    figures: tuple[str, ...]
    source: Span


def rulings(root: Pick, engine: Engine) -> Iterator[Ruling]:
    """In the order in which they are judged: the army's rules, then each pick's."""
    teller = _Teller(engine)
    for pick in (root, *root.inside):
        for rule, when, test in pick.compiled.rules:
            result, figures = teller.judged(rule, when, test, pick)
            of = pick.option.name if pick.parent else None
            yield Ruling(rule.name, rule.advice, of, pick.line, result, tuple(figures), rule.span)


class _Teller:
    def __init__(self, engine: Engine) -> None:
        self._compiler = engine.compiler
        self._reasons = Reasons(engine.compiler)

    def judged(
        self, rule: clauses.Rule, when: ConditionFn | None, test: ConditionFn, pick: Pick
    ) -> tuple[Result, list[str]]:
        frame, node = pick.frame, rule.test
        frame.state.spend(_STEPS_A_FIGURE)
        try:
            if rule.when and when and not when(pick, frame):
                return "not applied", [f"It applies only {rule.when.span.text}."]
            if not test(pick, frame):
                return "broken", list(self._figures(node, pick, frame))
            while isinstance(node, model.Logic) and node.operator is Connective.DEFINE:
                node = node.operands[0]
            result: Result = "not applied" if self._is_waived(node, pick, frame) else "kept"
            return result, list(self._figures(node, pick, frame))
        except EvaluationError as error:
            return "unworkable", [f"It cannot be worked out: {error}."]

    def _figures(self, node: model.Condition, pick: Pick, frame: Frame) -> Iterator[str]:
        """Only the parts that were looked at: one that is passed over may have no answer."""
        frame.state.spend(_STEPS_A_FIGURE)
        match node:
            case model.Comparison():
                yield self._reasons.comparison(node, pick, frame).text
            case model.Each():
                visited = list(visits(node, self._compiler)(pick, frame))
                if not visited:
                    yield f"There is no {node.picks.span.text} to check."
                for at in visited:
                    yield from self._figures(node.test, *at)
            case model.Logic(operator=Connective.AND | Connective.DEFINE):
                for part in node.operands:
                    try:
                        yield from self._figures(part, pick, frame)
                    except EvaluationError:
                        # The rule has an answer, so an earlier part failed and guards this one.
                        return
            case model.Logic(operator=Connective.OR):
                for place, part in enumerate(node.operands):
                    for line, text in enumerate(self._figures(part, pick, frame)):
                        yield f"Or: {text}" if place and not line else text
                    if self._holds(part, pick, frame):
                        return
            case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(rule, guard)):
                if self._is_waived(node, pick, frame):
                    only = "only when" if node.operator is Connective.WHEN else "unless"
                    yield f"It applies {only} {guard.span.text}."
                    yield from self._numbers(guard, pick, frame)
                else:
                    yield from self._figures(rule, pick, frame)
            case model.Logic(operator=Connective.IF, operands=(test, then, otherwise)):
                yield self._reasons.fact(test, pick, frame).text
                yield from self._figures(then if self._holds(test, pick, frame) else otherwise, pick, frame)
            case _:
                yield self._reasons.fact(node, pick, frame).text

    def _numbers(self, guard: model.Condition, pick: Pick, frame: Frame) -> Iterator[str]:
        if isinstance(guard, model.Comparison):
            yield f"For that: {self._reasons.comparison(guard, pick, frame).text}"

    def _is_waived(self, node: model.Condition, pick: Pick, frame: Frame) -> bool:
        return (
            isinstance(node, model.Logic)
            and node.operator in (Connective.WHEN, Connective.UNLESS)
            and self._holds(node.operands[1], pick, frame) != (node.operator is Connective.WHEN)
        )

    def _holds(self, node: model.Condition, pick: Pick, frame: Frame) -> bool:
        return self._compiler.condition(node)(pick, frame)
