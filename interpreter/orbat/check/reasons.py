"""Says why a condition fails, by asking the same compiled functions that judged it for their figures."""

from collections.abc import Hashable, Iterator
from itertools import islice

from attrs import frozen

from orbat.base.text import listed
from orbat.check.workings import Workings
from orbat.describe.values import against, format_without_unit, spelt_out
from orbat.engine.compiler import Compiler
from orbat.engine.conditions import make_up, visits
from orbat.engine.picks import EvaluationError, Frame, Pick
from orbat.engine.selections import locator
from orbat.engine.stats import stat_of
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Connective, Metric, Narrowing, Operator
from orbat.model.ruleset import Setting


@frozen
class Reason:
    line: int | None
    text: str


class Reasons:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._workings = Workings(compiler)
        self.working = self._workings.working

    def why_false(self, node: model.Condition, pick: Pick, frame: Frame) -> list[Reason]:
        """One reason for each thing that would have to change."""
        reasons: list[Reason] = []
        try:
            for reason in self._reasons(node, pick, frame, set()):
                reasons.append(reason)
        except EvaluationError:
            # The verdict never needed this part: an earlier one failed, and may be its guard.
            if not reasons:
                raise
        return reasons

    def _reasons(
        self, node: model.Condition, pick: Pick, frame: Frame, told: set[Hashable]
    ) -> Iterator[Reason]:
        # A `define` may be reached in many ways, and is explained once.
        if (key := (node, pick, *frame.bound.values())) in told:
            return
        told.add(key)
        match node:
            case model.Comparison():
                yield from self._repeats(node, pick, frame) or [self.comparison(node, pick, frame)]
            case model.Each():
                for at in visits(node, self._compiler)(pick, frame):
                    yield from () if self._holds(node.test, *at) else self._reasons(node.test, *at, told)
            case model.Logic(operator=Connective.AND | Connective.DEFINE):
                for part in node.operands:
                    yield from (
                        () if self._holds(part, pick, frame) else self._reasons(part, pick, frame, told)
                    )
            case model.Logic(operator=Connective.OR):
                ways = [
                    way for part in node.operands for way in islice(self._reasons(part, pick, frame, told), 1)
                ]
                yield from (Reason(first.line, " Or: ".join(way.text for way in ways)) for first in ways[:1])
            case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(rule, guard)):
                scope = self._scope(node.operator, guard)
                yield from (
                    Reason(each.line, each.text + scope) for each in self._reasons(rule, pick, frame, told)
                )
            case model.Logic(operator=Connective.IF, operands=(test, then, otherwise)):
                yield from self._reasons(
                    then if self._holds(test, pick, frame) else otherwise, pick, frame, told
                )
            case model.Logic(operator=Connective.NOT, operands=(model.Exists() | model.Matches(),)):
                fact = self.fact(node, pick, frame)
                yield Reason(fact.line, f"{fact.text.removesuffix('.')}, which is not allowed.")
            case _:
                yield self.fact(node, pick, frame)

    def _scope(self, operator: Connective, guard: model.Condition) -> str:
        if operator is Connective.UNLESS and (setting := self._setting(guard)):
            if setting.fixed:
                return f" The rules set {setting.symbol.name} to no."
            return f" This applies unless the roster says `{setting.symbol.name}: yes`."
        return f" This applies {operator.value} {guard.span.text}."

    def fact(self, node: model.Condition, pick: Pick, frame: Frame) -> Reason:
        """How things stand with a condition that has no figures."""
        match node.operands[0] if isinstance(node, model.Logic) and node.operator is Connective.NOT else node:
            case model.Exists(picks=model.Narrowed(how=how, picks=model.Place() as place, by=by)):
                return self._membership(locator(place)(pick, frame), how, by, pick, frame)
            case model.Matches(left=left, right=right):
                first, second = (self._make_up(side, pick, frame) for side in (left, right))
                joint = "and so is" if first == second else "but"
                rest = "" if first == second else f" is {second}"
                return Reason(
                    pick.line,
                    f"For {_name(pick)}, `{left.span.text}` is {first}, {joint} `{right.span.text}`{rest}.",
                )
        outcome = "holds" if self._holds(node, pick, frame) else "does not hold"
        return Reason(pick.line, f"`{node.span.text}` {outcome} for {_name(pick)}.")

    def _membership(
        self, subject: Pick, how: Narrowing, by: model.Selection, pick: Pick, frame: Frame
    ) -> Reason:
        members, name = self._compiler.selection(by)(pick, frame), by.span.text
        frame.state.spend(len(subject.inside))
        found = [each for each in (subject.inside if how is Narrowing.WITH else [subject]) if each in members]
        verb = "has" if how is Narrowing.WITH else "is"
        names = listed(dict.fromkeys(each.compiled.name for each in found)) if how is Narrowing.WITH else name
        what = f"no {name}" if not found else names if names == name else f"{names} ({name})"
        whose = "" if subject is pick or pick.parent is None else f"{pick.compiled.name}: "
        line = pick.line or next((each.line for each in found), None)
        return Reason(line, f"{whose}{subject.compiled.name} {verb} {what}.")

    def _make_up(self, picks: model.Selection, pick: Pick, frame: Frame) -> str:
        counted = make_up(self._compiler.selection(picks)(pick, frame))
        names = (f"{count} {entry.name}" if count > 1 else entry.name for entry, count in counted.items())
        return listed(sorted(names)) or "nothing"

    def comparison(self, node: model.Comparison, pick: Pick, frame: Frame) -> Reason:
        """Its figures, whether it holds or not."""
        left, sign, right = node.left, node.sign, node.right
        if _is_a_bound(left) and not _is_a_bound(right):
            left, sign, right = right, sign.mirrored, left
        found, bound = (self._compiler.value(side)(pick, frame) for side in (left, right))
        measured, working = (
            self._workings.measured(left, found, pick, frame),
            self.working(right, pick, frame),
        )
        if isinstance(left, model.Stat | model.SettingValue):
            text = spelt_out(measured, sign, format_without_unit(bound, left.dimension), working)
        else:
            text = against(measured, found, sign, bound, left.dimension, working)
        return Reason(pick.line or self._first_line(left, pick, frame), text)

    def _repeats(self, node: model.Comparison, pick: Pick, frame: Frame) -> list[Reason]:
        """`count of S ≤ distinct S` says that nothing comes twice, so name what does."""
        match node.left, node.right:
            case model.Measure(what=Metric.COUNT) as counted, model.Gathered(
                how=Aggregate.DISTINCT, figure=figure
            ) as different:
                picks = self._compiler.selection(counted.picks)(pick, frame)
            case _:
                return []
        same_picks = picks.keys() == self._compiler.selection(different.picks)(pick, frame).keys()
        if not same_picks or not (figure is None or isinstance(figure, model.Stat)):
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

    def _setting(self, node: model.Condition) -> Setting | None:
        wanted = node.value if isinstance(node, model.Truth) else None
        return next((each for each in self._compiler.ruleset.settings if each.symbol is wanted), None)

    def _holds(self, node: model.Condition, pick: Pick, frame: Frame) -> bool:
        return self._compiler.condition(node)(pick, frame)

    def _first_line(self, node: model.Quantity, pick: Pick, frame: Frame) -> int | None:
        for reading in self._workings.readings(node, pick, frame):
            if isinstance(reading, model.Measure | model.Gathered | model.Stat):
                return next(
                    (each.line for each in self._compiler.selection(reading.picks)(pick, frame)), None
                )
        return None


def _is_a_bound(node: model.Quantity) -> bool:
    return isinstance(node, model.Literal | model.Per | model.AgreedLimit) or (
        isinstance(node, model.Arithmetic) and node.operator is Operator.PERCENT
    )


def _name(pick: Pick) -> str:
    return pick.compiled.name if pick.parent else "the army"
