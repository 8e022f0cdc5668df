"""Puts a trace into words: why a condition fails, and how one comparison or fact stands."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from orbat.base.text import listed
from orbat.check.trace import Trace
from orbat.describe.measurements import Measurements
from orbat.describe.values import compare_with_bound, format_without_unit, state_requirement
from orbat.engine.picks import EvaluationError, Pick
from orbat.engine.stats import stat_of
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Connective, Metric, Narrowing, Operator


class Reason(NamedTuple):
    """`line` is the line of the roster that it is about."""

    line: int | None
    text: str


def why_false(trace: Trace) -> list[Reason]:
    """One reason for each thing that would have to change."""
    reasons: list[Reason] = []
    try:
        for reason in _reasons(trace, set()):
            reasons.append(reason)
    except EvaluationError:
        # The verdict never needed this figure, so the reasons that were found before it are enough.
        if not reasons:
            raise
    return reasons


def _reasons(trace: Trace, seen: set[Hashable]) -> Iterator[Reason]:
    if trace.key in seen:
        return
    seen.add(trace.key)
    match trace.node:
        case model.Logic(operator=Connective.OR):
            ways = [way for part in trace.parts for way in islice(_reasons(part, seen), 1)]
            if ways:
                yield Reason(ways[0].line, " Or: ".join(way.text for way in ways))
        case model.Logic(operator=Connective.NOT, operands=(model.Exists() | model.Matches(),)):
            yield state_fact(trace, ending=", which is not allowed.")
        case model.Logic() | model.Each() if trace.parts:
            for part in (part for part in trace.parts if not part.holds):
                yield from (Reason(line, text + _scope(trace)) for line, text in _reasons(part, seen))
        case model.Comparison():
            yield from _duplicates(trace.node, trace.at) or [state_comparison(trace)]
        case _:
            yield state_fact(trace)


def _scope(trace: Trace) -> str:
    """For a `when` or an `unless`, a sentence that says when the requirement applies."""
    if not (trace.guard and trace.connective in (Connective.WHEN, Connective.UNLESS)):
        return ""
    guard = trace.guard.node
    if trace.connective is Connective.UNLESS and isinstance(guard, model.Truth):
        for setting in trace.at.compiler.ruleset.settings:
            if setting.symbol is guard.value and setting.fixed:
                return f" The rules set {setting.symbol.name} to no."
            if setting.symbol is guard.value:
                return f" This applies unless the roster says `{setting.symbol.name}: yes`."
    return f" This applies {trace.connective.value} {guard.span.text}."


def state_comparison(trace: Trace) -> Reason:
    """What was measured and what is allowed, whether the comparison holds or not."""
    node, at = trace.node, trace.at
    assert isinstance(node, model.Comparison)
    found, sign, bound = trace.comparison(mirrored=_is_a_bound(node.left) and not _is_a_bound(node.right))
    measured, working, dimension = at.statement(*found), at.working(bound.node), found.node.dimension
    if isinstance(found.node, model.Stat | model.SettingValue):
        text = state_requirement(measured, sign, format_without_unit(bound.value, dimension), working)
    else:
        text = compare_with_bound(measured, found.value, sign, bound.value, dimension, working)
    return Reason(at.pick.line or _first_line(found.node, at), text)


def _is_a_bound(node: model.Quantity) -> bool:
    return isinstance(node, model.Literal | model.Per | model.AgreedLimit) or (
        isinstance(node, model.Arithmetic) and node.operator is Operator.PERCENT
    )


def _first_line(node: model.Quantity, at: Measurements) -> int | None:
    for part in at.inputs(node):
        if isinstance(part, model.Measure | model.Gathered | model.Stat):
            return next((each.line for each in at.picks(part.picks)), None)
    return None


def state_fact(trace: Trace, ending: str = ".") -> Reason:
    """How things stand with a condition that has no figures."""
    node, at, line = trace.node, trace.at, trace.at.pick.line
    whose = at.pick.compiled.name if at.pick.parent else "the army"
    match node.operands[0] if isinstance(node, model.Logic) and node.operator is Connective.NOT else node:
        case model.Exists(picks=model.Narrowed(how=how, picks=model.Place() as place, by=by)):
            line, words = _membership(at.locate(place), how, by, at)
        case model.Matches(left=left, right=right):
            first, second = at.contents(left), at.contents(right)
            other = (
                f"and so is `{right.span.text}`"
                if first == second
                else f"but `{right.span.text}` is {second}"
            )
            words = f"For {whose}, `{left.span.text}` is {first}, {other}"
        case _:
            words = f"`{node.span.text}` {'holds' if trace.holds else 'does not hold'} for {whose}"
    return Reason(line, words + ending)


def _membership(
    subject: Pick, how: Narrowing, by: model.Selection, at: Measurements
) -> tuple[int | None, str]:
    """The line and the words for `subject has by`, or `subject is by`."""
    members, name, is_has = at.picks(by), by.span.text, how is Narrowing.WITH
    at.frame.state.spend(len(subject.inside))
    found = [each for each in (subject.inside if is_has else [subject]) if each in members]
    what = name if found else f"no {name}"
    if is_has and found and (names := listed(dict.fromkeys(each.compiled.name for each in found))) != name:
        what = f"{names} ({name})"
    whose = "" if subject is at.pick or at.pick.parent is None else f"{at.pick.compiled.name}: "
    line = at.pick.line or next((each.line for each in found), None)
    return line, f"{whose}{subject.compiled.name} {'has' if is_has else 'is'} {what}"


def _duplicates(node: model.Comparison, at: Measurements) -> list[Reason]:
    """`count of S ≤ distinct S` says that nothing comes twice, so this names what does."""
    match node.left, node.right:
        case model.Measure(what=Metric.COUNT) as counted, model.Gathered(how=Aggregate.DISTINCT) as distinct:
            picks, figure = at.picks(counted.picks), distinct.figure
        case _:
            return []
    if picks.keys() != at.picks(distinct.picks).keys() or not isinstance(figure, model.Stat | None):
        return []
    alike: dict[Hashable, list[Pick]] = {}
    for each in picks:
        alike.setdefault(stat_of(each, figure.stat) if figure else each.compiled.symbol, []).append(each)
    reasons = []
    for value, group in alike.items():
        if (times := sum(picks[each] for each in group)) > 1 and value is not None:
            text = f"{group[0].compiled.name} is taken {times} times; once is allowed."
            if figure:
                names = listed(each.compiled.name for each in group)
                text = f"{names} have the same {figure.stat.name}, {value}."
            reasons.append(Reason(group[-1].line, text))
    return reasons
