"""What `--explain` adds: how each price adds up, and each rule's figures, whether it is kept or broken.

It is worked out after the check, so a check that is not explained pays nothing for it.
"""

from collections.abc import Iterator
from typing import Any, Literal

from attrs import asdict, frozen

from orbat.base import limits
from orbat.base.findings import UNDECIDED
from orbat.base.spans import Span
from orbat.check.explain_prices import PriceSum, price_sums
from orbat.check.outcome import Outcome, span_to_dict
from orbat.check.reasons import state_comparison, state_fact
from orbat.check.trace import Trace, trace_rule
from orbat.engine.compiler import Compiler
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective

RuleResult = Literal["kept", "broken", "not applied", "unworkable"]

# Wording a figure is far more work than finding it. Charging for that keeps an explanation readably short.
_STEPS_PER_FIGURE = 100


@frozen
class ExplainedRule:
    """One rule at one pick. `of` is the pick's name, or None for a rule of the whole army."""

    rule: str
    advice: bool
    of: str | None
    line: int | None
    result: RuleResult
    figures: tuple[str, ...]
    source: Span

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self, recurse=False)
        return fields | {"figures": list(self.figures), "source": span_to_dict(self.source)}


@frozen
class Explanation:
    """`gap` says what is left out and why. It is empty if nothing is."""

    prices: tuple[PriceSum, ...] = ()
    rules: tuple[ExplainedRule, ...] = ()
    gap: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "prices": [each.to_dict() for each in self.prices],
            "rules": [each.to_dict() for each in self.rules],
            "gap": self.gap or None,
        }


def explain(outcome: Outcome) -> Explanation:
    root, engine = outcome.army, outcome.engine
    if root is None or engine is None:
        return Explanation(gap="There is nothing to explain until the roster can be priced.")
    prices: list[PriceSum] = []
    rules: list[ExplainedRule] = []
    gap = ""
    # Explaining has a budget of steps of its own, and leaves the roster's as it found it.
    state = root.frame.state
    steps_left, state.steps = state.steps, limits.STEPS
    try:
        prices.extend(price_sums(root, engine))
        if _was_judged(outcome):
            rules.extend(_explained_rules(root, engine.compiler))
        else:
            gap = "No rule is judged until every line of the roster is understood."
    except (StepLimitError, RecursionError):
        gap = f"The rest is left out: explaining it is past the limit of {limits.STEPS:,} steps of work."
    except EvaluationError as error:
        gap = f"The rest is left out: {error}."
    finally:
        state.steps = steps_left
    return Explanation(tuple(prices), tuple(rules), gap)


def _was_judged(outcome: Outcome) -> bool:
    unread = UNDECIDED - {"unworkable"}
    return not any(each.code in unread and each.severity == "error" for each in outcome.findings)


def _explained_rules(root: Pick, compiler: Compiler) -> Iterator[ExplainedRule]:
    """In the order in which they are checked: the army's rules, and then each pick's."""
    for pick in (root, *root.inside):
        for rule, *_ in pick.compiled.rules:
            result, figures = _result_and_figures(rule, pick, compiler)
            of = pick.option.name if pick.parent else None
            yield ExplainedRule(rule.name, rule.advice, of, pick.line, result, tuple(figures), rule.span)


def _result_and_figures(rule: clauses.Rule, pick: Pick, compiler: Compiler) -> tuple[RuleResult, list[str]]:
    pick.frame.state.spend(_STEPS_PER_FIGURE)
    try:
        if (trace := trace_rule(rule, pick, compiler)) is None:
            assert rule.when
            only = "" if rule.when.span.text.startswith("unless") else "only "
            return "not applied", [f"It applies {only}{rule.when.span.text}."]
        if not trace.holds:
            return "broken", list(_figures(trace))
        return "not applied" if trace.is_waived else "kept", list(_figures(trace))
    except EvaluationError as error:
        return "unworkable", [f"It cannot be worked out: {error}."]


def _figures(trace: Trace) -> Iterator[str]:
    trace.at.frame.state.spend(_STEPS_PER_FIGURE)
    guard = trace.guard
    if guard and not trace.parts:
        only = "only when" if trace.connective is Connective.WHEN else "unless"
        yield f"It applies {only} {guard.node.span.text}."
        if isinstance(guard.node, model.Comparison):
            yield f"For that: {state_comparison(guard).text}"
    elif trace.parts:
        if guard and trace.connective is Connective.IF:
            yield state_fact(guard).text
        for index, part in enumerate(trace.parts):
            first, *others = _figures(part)
            yield f"Or: {first}" if index and trace.connective is Connective.OR else first
            yield from others
    elif isinstance(trace.node, model.Each):
        yield f"There is no {trace.node.picks.span.text} to check."
    elif isinstance(trace.node, model.Comparison):
        yield state_comparison(trace).text
    else:
        yield state_fact(trace).text
