"""Compares a roster's outcome with what its test expects."""

from collections.abc import Iterable, Iterator

from attrs import frozen

from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.check.outcome import Outcome
from orbat.check.reasons import why_false
from orbat.check.trace import Trace
from orbat.describe.values import format_value
from orbat.engine.picks import EvaluationError, StepLimitError
from orbat.model import expressions as model
from orbat.model.ruleset import Expectation, Test


@frozen
class Mismatch:
    span: Span
    expected: str
    actual: str


def mismatches(test: Test, outcome: Outcome) -> Iterator[Mismatch]:
    words = {expectation.word for expectation in test.expectations}
    if outcome.verdict == "undecided" and not words & {"legal", "illegal", "undecided"}:
        # If a line could not be read, the totals are not those of the army that the test means.
        yield Mismatch(test.span, "a roster that can be judged", "undecided")
        return
    for expectation in test.expectations:
        if actual := _actual_if_unmet(expectation, outcome):
            yield Mismatch(expectation.span, expectation.span.text.removeprefix("expect").strip(), actual)


def _actual_if_unmet(expectation: Expectation, outcome: Outcome) -> str:
    """What happened instead, or an empty string if the expectation is met."""
    if expectation.test is not None:
        return _why_false(expectation.test, outcome)
    if expectation.word == "broken":
        broken = dict.fromkeys(
            each.rule for each in outcome.findings if each.rule and each.code != "unworkable"
        )
        if set(map(fold, broken)) == set(map(fold, expectation.texts)):
            return ""
        return f"broken {_quoted(broken)}" if broken else "no rule is broken"
    if expectation.word == "message":
        said = [fold(text) for each in outcome.findings for text in (each.message, each.say)]
        unsaid = [
            words for words in expectation.texts if not fold(words) or not any(fold(words) in t for t in said)
        ]
        return f"no message says {_quoted(unsaid)}" if unsaid else ""
    return "" if outcome.verdict == expectation.word else outcome.verdict


def _why_false(condition: model.Condition, outcome: Outcome) -> str:
    if outcome.army is None or outcome.engine is None:
        return "the roster has no price"
    compiler, army = outcome.engine.compiler, outcome.army
    try:
        if compiler.condition(condition)(army, army.frame):
            return ""
        if isinstance(condition, model.Comparison) and condition.left.span == condition.right.span:
            # `expect 235 points` has only the one figure.
            return format_value(compiler.value(condition.left)(army, army.frame), condition.left.dimension)
        return " ".join(reason.text for reason in why_false(Trace(condition, compiler, army, army.frame)))
    except EvaluationError as error:
        return f"it cannot be worked out: {error}"
    except (StepLimitError, RecursionError):
        return "it is too much work to find out"


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts)
