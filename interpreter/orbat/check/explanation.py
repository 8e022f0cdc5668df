"""Explains an outcome after the event, so a check that is not explained pays nothing for it."""

from typing import Any

from attrs import frozen

from orbat.base import limits
from orbat.base.findings import UNDECIDED
from orbat.base.numbers import for_json
from orbat.base.spans import Span
from orbat.check.explain_prices import Sum, sums
from orbat.check.explain_rules import Ruling, rulings
from orbat.check.outcome import Outcome
from orbat.engine.picks import EvaluationError, StepLimitError


@frozen
class Explanation:
    """`gap` says what is left out and why, and is empty if nothing is."""

    prices: tuple[Sum, ...] = ()
    rules: tuple[Ruling, ...] = ()
    gap: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "prices": [_sum(each) for each in self.prices],
            "rules": [_ruling(each) for each in self.rules],
            "gap": self.gap or None,
        }


def explain(outcome: Outcome) -> Explanation:
    root, engine = outcome.army, outcome.engine
    if root is None or engine is None:
        return Explanation(gap="There is nothing to explain until the roster can be priced.")
    prices: list[Sum] = []
    rules: list[Ruling] = []
    gap = ""
    # It has a budget of its own, and leaves the roster's as it found it.
    state = root.frame.state
    left, state.steps = state.steps, limits.STEPS
    try:
        prices.extend(sums(root, engine))
        if _was_judged(outcome):
            rules.extend(rulings(root, engine))
        else:
            gap = "No rule is judged until every line of the roster is understood."
    except (StepLimitError, RecursionError):
        gap = f"The rest is left out: explaining it is past the limit of {limits.STEPS:,} steps of work."
    except EvaluationError as error:
        gap = f"The rest is left out: {error}."
    finally:
        state.steps = left
    return Explanation(tuple(prices), tuple(rules), gap)


def _was_judged(outcome: Outcome) -> bool:
    unread = UNDECIDED - {"unworkable"}
    return not any(each.code in unread and each.severity == "error" for each in outcome.findings)


def _sum(found: Sum) -> dict[str, Any]:
    return {
        "name": found.name,
        "line": found.line,
        "currency": found.currency,
        "cost": for_json(found.cost),
        "working": found.working,
        "charged": {category: for_json(cost) for category, cost in found.charged.items()},
        "steps": [{"text": step.text, "source": _place(step.source)} for step in found.steps],
        "inside": [_sum(inner) for inner in found.inside],
    }


def _ruling(ruling: Ruling) -> dict[str, Any]:
    return {
        "rule": ruling.rule,
        "advice": ruling.advice,
        "of": ruling.of,
        "line": ruling.line,
        "result": ruling.result,
        "figures": list(ruling.figures),
        "source": _place(ruling.source),
    }


def _place(span: Span) -> dict[str, Any]:
    return {"file": span.source.name, "line": span.line}
