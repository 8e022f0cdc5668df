"""Why a rule is broken, in a player's words: one reason for each thing that would have to change.

The check of a legal roster does not import this module.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from orbat.base.findings import Excess
from orbat.base.spans import Span
from orbat.base.text import listed, with_article
from orbat.check.facts import because, measurements_of, what_is_wrong
from orbat.check.measurements import Measurements
from orbat.check.trace import Trace
from orbat.describe import values
from orbat.describe.names import name_of, shown_name
from orbat.describe.picks import times
from orbat.engine.closures import Compiler
from orbat.engine.picks import EvaluationError, Frame, Pick
from orbat.engine.stats import stat_of
from orbat.engine.unlocks import Unplaced, unplaced
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Connective, Metric, Operator, Sign
from orbat.model.shapes import named_in_place, unwrapped


class Reason(NamedTuple):
    """`line` is the roster's line. `source`, `say` and `citation` are given if they are not the rule's."""

    line: int | None
    text: str
    excess: Excess | None = None
    source: Span | None = None
    say: str = ""
    citation: str = ""


def why_false(trace: Trace) -> list[Reason]:
    reasons: list[Reason] = []
    try:
        reasons.extend(_reasons(trace, (), set()))
    except EvaluationError:
        # The verdict never needed this figure, so the reasons that were found before it are enough.
        if not reasons:
            raise
    return reasons


def _reasons(trace: Trace, guards: Sequence[Trace], seen: set[Hashable]) -> Iterator[Reason]:
    """`guards` are the conditions after the `when`s and `unless`es that make this part apply."""
    if trace.key in seen:
        return
    seen.add(trace.key)
    node, failing = trace.node, [part for part in trace.parts if not part.holds]
    if trace.connective is Connective.OR and len(failing) > 1:
        ways = list(map(_failing_comparison, failing))
        if all(ways) and not node.span.source.imported:
            stated = [state_comparison(way) for way in ways if way]
            yield Reason(stated[0].line, " Or: ".join(way.text for way in stated) + applies_because(guards))
        else:
            yield _in_words(trace, guards)
    elif failing:
        inner = (*guards, trace.guard) if trace.guard else guards
        for part in failing:
            yield from _reasons(part, inner, seen)
    elif isinstance(node, model.Unlocked):
        for each in unplaced(node, trace.compiler, trace.pick, trace.frame):
            text = _why_no_slot(each, measurements_of(trace))
            say = " ".join(dict.fromkeys(grant.say for grant in each.grants if grant.say))
            citation = "; ".join(dict.fromkeys(grant.citation for grant in each.grants if grant.citation))
            yield Reason(each.pick.line, text, source=each.grants[0].span, say=say, citation=citation)
    elif isinstance(node, model.Comparison) and not _forbids_one(node):
        for reason in _duplicates(node, measurements_of(trace)) or [state_comparison(trace)]:
            yield reason._replace(text=reason.text + applies_because(guards))
    else:
        yield _in_words(trace, guards)


def _why_no_slot(left_over: Unplaced, at: Measurements) -> str:
    name, force = name_of(left_over.pick), name_of(at.pick)
    keys = (grant.keys for grant in left_over.grants if not isinstance(grant.keys, model.Place))
    unlocking = listed(dict.fromkeys(one for each in keys for one in at.english.alternatives(each)), "or")
    if not left_over.rivals:
        why = ", as nothing can unlock itself, even by way of others" if left_over.is_circular else ""
        text = f"{name} has no slot in {force}{why}."
        return f"{text} It is unlocked by {with_article(unlocking)}." if unlocking else text
    taken = Counter(map(name_of, left_over.rivals))
    rivals = listed(times(count, each) if count > 1 else each for each, count in taken.items())
    text = f"{name} has no slot in {force}: those that fit it are taken by {rivals}."
    return f"{text} Another {unlocking} would unlock one." if unlocking else text


def _forbids_one(node: model.Comparison) -> bool:
    """`Shield ≠ 1` is told as having a Shield, and not as a number that is wrong."""
    is_count = isinstance(node.left, model.Measure) and node.left.what is Metric.COUNT
    return (
        is_count
        and node.sign is Sign.UNEQUAL
        and isinstance(node.right, model.Literal)
        and node.right.value in (0, 1)
    )


def _failing_comparison(trace: Trace) -> Trace | None:
    """The comparison that a failing condition comes down to, if it does."""
    while not isinstance(trace.node, model.Comparison):
        if trace.connective not in (Connective.AND, Connective.DEFINE):
            return None
        trace = next(part for part in trace.parts if not part.holds)
    return trace


def _in_words(trace: Trace, guards: Sequence[Trace]) -> Reason:
    switches = [guard for guard in guards if _setting_to_change(guard)]
    line, words = what_is_wrong(trace, [guard for guard in guards if guard not in switches])
    return Reason(line, values.sentence(words) + applies_because(switches))


def applies_because(guards: Sequence[Trace]) -> str:
    """The sentences, each with a leading space, that say why a requirement applies to this roster."""
    advice = [_setting_to_change(guard) for guard in guards]
    facts = because(
        (guard for guard, said in zip(guards, advice, strict=True) if not said), only_if_telling=True
    )
    return (facts and f" This applies because {facts}.") + "".join(advice)


def _setting_to_change(guard: Trace) -> str:
    """If the guard is only a setting that is off, a sentence that says how to turn it on."""
    if isinstance(guard.node, model.Truth) and not guard.holds:
        for setting in guard.compiler.ruleset.settings:
            if setting.symbol is guard.node.value and setting.fixed:
                return f" The rules set {setting.symbol.name} to no."
            if setting.symbol is guard.node.value:
                return f" This applies unless the roster says `{setting.symbol.name}: yes`."
    return ""


def working(bound: model.Quantity, compiler: Compiler, pick: Pick, frame: Frame) -> str:
    """How a bound was reached: `25% of 1000`, or `as Year is less than 1300` where an `if` chose it."""
    words, tests = Measurements(compiler, pick, frame).working(bound), []
    while isinstance(bound := unwrapped(bound), model.If):
        tests.append(Trace(bound.test, compiler, pick, frame))
        bound = bound.then if tests[-1].holds else bound.otherwise
    # An import's formulas choose by the kind of game, which the player knows.
    facts = "" if words and bound.span.source.imported else because(tests)
    return ", ".join(filter(None, (words, facts and f"as {facts}")))


def state_comparison(trace: Trace) -> Reason:
    """What was measured and what is allowed, whether the comparison holds or not."""
    node, at = trace.node, measurements_of(trace)
    assert isinstance(node, model.Comparison)
    mirrored = _is_a_bound(node.left) and not _is_a_bound(node.right)
    (subject, found), sign, (bound, allowed) = trace.comparison(mirrored)
    measured, how = at.statement(subject, found), working(bound, at.compiler, at.pick, at.frame)
    if isinstance(subject, model.Stat | model.SettingValue):
        shown = values.format_without_unit(allowed, subject.dimension)
        text = values.state_requirement(measured, sign, shown, how)
    else:
        if (
            sign is Sign.MORE
            and allowed == 0
            and isinstance(subject, model.Measure)
            and subject.what.is_count
        ):
            sign, allowed = Sign.AT_LEAST, 1
        text = values.compare_with_bound(measured, found, sign, allowed, subject.dimension, how)
    excess = None
    if (
        isinstance(subject, model.Measure)
        and not isinstance(found, str)
        and not isinstance(allowed, str)
        and subject.what not in (Metric.PRICE, Metric.LIST_PRICE)
        and (counted := _counted(subject.picks, at))
    ):
        excess = Excess(counted, subject.dimension, found - allowed)
    return Reason(at.pick.line or _first_line(subject, at), values.capitalised(text), excess)


def _counted(picks: model.Selection, at: Measurements) -> Hashable:
    """What a fault is about: these picks, or if there are none, what was sought and in which pick."""
    if found := at.picks(picks):
        return frozenset(each.index for each in found)
    if not (sought := named_in_place(picks)):
        return None
    holder = at.locate(sought[1]) if sought[1] else at.frame.army.root
    return at.english.picks(sought[0]), holder.index if holder.parent else None


def _is_a_bound(node: model.Quantity) -> bool:
    return isinstance(node, model.Literal | model.Per | model.AgreedLimit) or (
        isinstance(node, model.Arithmetic) and node.operator is Operator.PERCENT
    )


def _first_line(node: model.Quantity, at: Measurements) -> int | None:
    for part in at.inputs(node):
        if isinstance(part, model.Measure | model.Gathered | model.Stat):
            return next((each.line for each in at.picks(part.picks)), None)
    return None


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
        alike.setdefault(
            stat_of(each, figure.stat) if figure else each.compiled.symbol.in_any_size, []
        ).append(each)
    reasons = []
    for value, group in alike.items():
        if (times := sum(picks[each] for each in group)) > 1 and value is not None:
            text = (
                f"{shown_name(group[0].compiled.symbol.in_any_size)} is taken {times} times; once is allowed."
            )
            if figure:
                names = listed(shown_name(each.compiled.symbol) for each in group)
                text = f"{names} have the same {figure.stat.name}, {value}."
            reasons.append(Reason(group[-1].line, text))
    return reasons
