"""Words for how one roster stands: why a condition fails, and what a quantity comes to and how.

The check of a legal roster does not import this module.
"""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from attrs import frozen

from orbat.base.text import listed
from orbat.check.trace import Trace
from orbat.describe import values
from orbat.describe.picks import numbered_name
from orbat.engine.closures import Compiler
from orbat.engine.conditions import make_up
from orbat.engine.picks import EvaluationError, Frame, Pick, Picks
from orbat.engine.selections import locator
from orbat.engine.stats import stat_of
from orbat.model import expressions as model
from orbat.model.currencies import unit_of
from orbat.model.operators import Aggregate, Connective, Metric, Narrowing, Operator
from orbat.model.symbols import POINTS, UNITS, Value, is_currency

# The quantities that are read from the roster. All others are constants, or are computed from these.
_INPUTS = (model.Measure, model.Stat, model.SettingValue, model.Gathered, model.AgreedLimit, model.Usual)
_MAX_INPUTS_SHOWN = 6


@frozen
class Measurements:
    """Evaluates expressions at one pick, with the same compiled functions that the check uses."""

    compiler: Compiler
    pick: Pick
    frame: Frame

    def value(self, node: model.Quantity) -> Value:
        return self.compiler.value(node)(self.pick, self.frame)

    def holds(self, node: model.Condition) -> bool:
        return self.compiler.condition(node)(self.pick, self.frame)

    def picks(self, node: model.Selection) -> Picks:
        return self.compiler.selection(node)(self.pick, self.frame)

    def locate(self, place: model.Place) -> Pick:
        return locator(place)(self.pick, self.frame)

    def _unit(self, node: model.Quantity) -> str:
        return unit_of(node.dimension, self.compiler.ruleset)

    def working(self, node: model.Quantity) -> str:
        """How a value was reached: `25% of 1000`, or the author's words and the inputs in them."""
        match node:
            case model.Literal():
                return ""
            case model.Arithmetic(operator=Operator.PERCENT, operands=(share, model.AgreedLimit() as limit)):
                return f"{self._number(share)}% of {self._number(limit)}"
            case model.Arithmetic(operator=Operator.AS, operands=(inner,)):
                return self.working(inner)
            case model.If() if self.holds(node.test):
                return ", ".join(filter(None, (self.working(node.then), f"as {node.test.span.text}")))
            case model.If():
                return self.working(node.otherwise) or f"unless {node.test.span.text}"
        return _name_of(node, self._unit(node)) + self._where_inputs_are(node)

    def statement(self, node: model.Quantity, value: Value) -> str:
        """`Levy has 4 models` if the quantity is simple enough. Otherwise it is quoted, with its value."""
        amount = values.format_value(value, self._unit(node))
        match node:
            case model.Stat(picks=model.Place() as place):
                return f"{node.stat.name} of {self.locate(place).compiled.name} is {amount}"
            case model.Measure(what=Metric.PRICE | Metric.LIST_PRICE):
                pass
            case model.Measure() | model.Gathered(figure=None) if words := self._possession(node, value):
                return words
        whose = f"For {self.pick.compiled.name}, " if self.pick.parent else ""
        return f"{whose}`{node.span.text}` is {amount}{self._where_inputs_are(node)}"

    def _possession(self, node: model.Measure | model.Gathered, value: Value) -> str:
        """`The army has 3 Cannon`, or nothing if the selection is more than a name in a place."""
        picks, holder = _without_inner_forces(node.picks), self.frame.army.root
        amount = values.format_value(value, self._unit(node))
        match picks:
            case model.Place() if node.dimension:
                verb = "costs" if is_currency(node.dimension) else "has"
                return f"{self.locate(picks).compiled.name} {verb} {amount}"
            case model.Narrowed(how=Narrowing.IN | Narrowing.OWN, picks=inner, by=model.Place() as place):
                picks, holder = inner, self.locate(place)
        if not isinstance(picks, model.Named):
            return ""
        are_categories = all(each.sort == "category" for each in picks.symbols)
        if are_categories and node.dimension == POINTS and not holder.parent:
            return f"{listed(sorted({each.name for each in picks.symbols}))} cost {amount}"
        what, dimension = picks.span.text, self._unit(node)
        entries = map(self.compiler.ruleset.main.entries.get, picks.symbols)
        if isinstance(node, model.Gathered):
            what = f"different {what}"
        elif not dimension and all(each and each.sized for each in entries):
            # "3 Levy" would be taken for three models.
            dimension = UNITS
        return f"{holder.compiled.name} has {values.format_amount_of(value, dimension, what)}"

    def contents(self, node: model.Selection) -> str:
        """`2 Pistol and Sword`, or `nothing`."""
        counts = make_up(self.picks(node)).items()
        names = (numbered_name(entry.name, count if count > 1 else None) for entry, count in counts)
        return listed(sorted(names)) or "nothing"

    def inputs(self, node: model.Quantity) -> Iterator[model.Quantity]:
        """The parts that are read from the roster, leaving out the branch that an `if` did not take."""
        waiting, seen = [node], set()
        while waiting:
            if (part := waiting.pop()) in seen:
                continue
            seen.add(part)
            if isinstance(part, model.If):
                waiting.append(part.then if self.holds(part.test) else part.otherwise)
            elif not isinstance(part, _INPUTS):
                waiting += [inner for inner in model.parts(part) if isinstance(inner, model.Quantity)][::-1]
            elif self.frame.usual is not None or not isinstance(part, model.Usual):
                yield part

    def _where_inputs_are(self, node: model.Quantity) -> str:
        is_define = isinstance(node, model.Arithmetic) and node.operator is Operator.DEFINE
        inputs = {
            _name_of(each, self._unit(each)): self._number(each)
            for each in islice(self.inputs(node), _MAX_INPUTS_SHOWN)
            if each.span != node.span or is_define
        }
        words = listed(f"{name} is {value}" for name, value in inputs.items())
        return f", where {words}" if words else ""

    def _number(self, node: model.Quantity) -> str:
        return values.format_without_unit(self.value(node), node.dimension)


def _without_inner_forces(picks: model.Selection) -> model.Selection:
    """Imported games say `X in force except (X in (any force in force))`, which is told as `X in force`."""
    match picks:
        case model.Narrowed(
            how=Narrowing.EXCEPT,
            picks=model.Narrowed(how=Narrowing.IN, picks=model.Named() as named, by=model.Place()) as whole,
            by=model.Narrowed(
                how=Narrowing.IN,
                picks=model.Named() as again,
                by=model.Narrowed(how=Narrowing.IN, picks=inner),
            ),
        ) if named.symbols == again.symbols and inner.span.text == "any force":
            return whole
    return picks


def _name_of(node: model.Quantity, unit: str) -> str:
    """The author's words, and what they measure if that was left unsaid: `Levy` is `the number of Levy`."""
    text = node.span.text
    if isinstance(node, model.AgreedLimit):
        return f"the {unit} limit"
    if isinstance(node, model.Measure) and not text.startswith(f"{node.what.value} of"):
        if node.what is Metric.COUNT or text == node.what.value:
            return f"the number of {text}"
        if node.what in (Metric.MODELS, Metric.UNITS):
            return f"{node.what.value} of {text}"
    return text


class Reason(NamedTuple):
    """`line` is the line of the roster that it is about."""

    line: int | None
    text: str


def why_false(trace: Trace) -> list[Reason]:
    """One reason for each thing that would have to change."""
    reasons: list[Reason] = []
    try:
        reasons.extend(_reasons(trace, set()))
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
            yield from _duplicates(trace.node, _measurements(trace)) or [state_comparison(trace)]
        case _:
            yield state_fact(trace)


def _measurements(trace: Trace) -> Measurements:
    return Measurements(trace.compiler, trace.pick, trace.frame)


def _scope(trace: Trace) -> str:
    """For a `when` or an `unless`, a sentence that says when the requirement applies."""
    if not (trace.guard and trace.connective in (Connective.WHEN, Connective.UNLESS)):
        return ""
    guard = trace.guard.node
    if trace.connective is Connective.UNLESS and isinstance(guard, model.Truth):
        for setting in trace.compiler.ruleset.settings:
            if setting.symbol is guard.value and setting.fixed:
                return f" The rules set {setting.symbol.name} to no."
            if setting.symbol is guard.value:
                return f" This applies unless the roster says `{setting.symbol.name}: yes`."
    return f" This applies {trace.connective.value} {guard.span.text}."


def state_comparison(trace: Trace) -> Reason:
    """What was measured and what is allowed, whether the comparison holds or not."""
    node, at = trace.node, _measurements(trace)
    assert isinstance(node, model.Comparison)
    mirrored = _is_a_bound(node.left) and not _is_a_bound(node.right)
    (subject, found), sign, (bound, allowed) = trace.comparison(mirrored)
    measured, working = at.statement(subject, found), at.working(bound)
    if isinstance(subject, model.Stat | model.SettingValue):
        shown = values.format_without_unit(allowed, subject.dimension)
        text = values.state_requirement(measured, sign, shown, working)
    else:
        text = values.compare_with_bound(measured, found, sign, allowed, subject.dimension, working)
    return Reason(at.pick.line or _first_line(subject, at), text)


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
    """States the facts behind a condition that compares no numbers."""
    node, at, line = trace.node, _measurements(trace), trace.pick.line
    whose = at.pick.compiled.name if at.pick.parent else "the army"
    match node.operands[0] if isinstance(node, model.Logic) and node.operator is Connective.NOT else node:
        case model.Exists(picks=model.Narrowed(how=how, picks=model.Place() as place, by=by)):
            line, words = _membership(at.locate(place), how, by, at)
        case model.Matches(left=left, right=right):
            first, second = at.contents(left), at.contents(right)
            other = f"`{right.span.text}`"
            rest = f"and so is {other}" if first == second else f"but {other} is {second}"
            words = f"For {whose}, `{left.span.text}` is {first}, {rest}"
        case _:
            words = f"`{node.span.text}` {'holds' if trace.holds else 'does not hold'} for {whose}"
    return Reason(line, words + ending)


def _membership(subject: Pick, how: Narrowing, by: model.Selection, at: Measurements) -> Reason:
    """States whether `subject` has, or is, `by`."""
    members, name, is_has = at.picks(by), by.span.text, how is Narrowing.WITH
    at.frame.state.spend(len(subject.inside))
    found = [each for each in (subject.inside if is_has else [subject]) if each in members]
    what = name if found else f"no {name}"
    if is_has and found and (names := listed(dict.fromkeys(each.compiled.name for each in found))) != name:
        what = f"{names} ({name})"
    whose = "" if subject is at.pick or at.pick.parent is None else f"{at.pick.compiled.name}: "
    line = at.pick.line or next((each.line for each in found), None)
    return Reason(line, f"{whose}{subject.compiled.name} {'has' if is_has else 'is'} {what}")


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
