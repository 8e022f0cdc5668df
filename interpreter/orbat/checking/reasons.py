"""Says why a condition fails, by asking the same compiled functions that judged it for their figures."""

from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from orbat.checking.wording import against, bare, figure, so_many
from orbat.common.words import listed
from orbat.engine.compiler import Compiler
from orbat.engine.conditions import visits
from orbat.engine.picks import Frame, Pick
from orbat.engine.selections import locator
from orbat.model import expressions as model
from orbat.model.ruleset import Setting
from orbat.model.things import POINTS, Value, is_currency

_MIRRORED = {"≤": "≥", "≥": "≤", "<": ">", ">": "<", "=": "=", "≠": "≠"}
_READINGS = (model.Measure, model.Stat, model.SettingValue, model.Gathered, model.AgreedLimit)
_MOST_READINGS = 6


@frozen
class Reason:
    line: int | None
    text: str


class Reasons:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler

    def why_false(self, node: model.Condition, pick: Pick, frame: Frame) -> list[Reason]:
        """One reason for each thing that would have to change."""
        match node:
            case model.Comparison():
                return [self.comparison(node, pick, frame)]
            case model.Each():
                test = self._compiler.condition(node.test)
                failing = (at for at in visits(node, self._compiler)(pick, frame) if not test(*at))
                return [reason for at in failing for reason in self.why_false(node.test, *at)]
            case model.Logic(operator="and" | "define"):
                failing_parts = (part for part in node.operands if not self._holds(part, pick, frame))
                return [reason for part in failing_parts for reason in self.why_false(part, pick, frame)]
            case model.Logic(operator="or"):
                ways = [self.why_false(part, pick, frame)[0] for part in node.operands]
                return [Reason(ways[0].line, " Or: ".join(way.text for way in ways))]
            case model.Logic(operator="when" | "unless", operands=(rule, guard)):
                scope = f" This applies {node.operator} {guard.span.text}."
                if node.operator == "unless" and (setting := self._setting(guard)):
                    name = setting.thing.name
                    scope = f" This applies unless the roster says `{name}: yes`."
                    scope = f" The rules set {name} to no." if setting.fixed else scope
                return [
                    Reason(reason.line, reason.text + scope) for reason in self.why_false(rule, pick, frame)
                ]
            case model.Logic(operator="if", operands=(test_node, then, otherwise)):
                return self.why_false(then if self._holds(test_node, pick, frame) else otherwise, pick, frame)
        return [self.fact(node, pick, frame)]

    def fact(self, node: model.Condition, pick: Pick, frame: Frame) -> Reason:
        """How things stand with a condition that has no figures."""
        inner = node.operands[0] if isinstance(node, model.Logic) and node.operator == "not" else node
        found = inner.picks if isinstance(inner, model.Exists) else None
        if isinstance(found, model.Narrowed) and isinstance(found.picks, model.Place):
            subject, holds = locator(found.picks)(pick, frame), self._holds(inner, pick, frame)
            verb = {"with": ("has no", "has"), "is": ("is no", "is")}[found.how][holds]
            text = f"{subject.plan.name} {verb} {found.by.span.text}."
            line = pick.line or (self._first_line(found.by, pick, frame) if holds else None)
            return Reason(
                line, text if subject is pick or pick.parent is None else f"{pick.plan.name}: {text}"
            )
        outcome = "holds" if self._holds(node, pick, frame) else "does not hold"
        return Reason(pick.line, f"`{node.span.text}` {outcome} for {_name(pick)}.")

    def comparison(self, node: model.Comparison, pick: Pick, frame: Frame) -> Reason:
        """Its figures, whether it holds or not."""
        left, sign, right = node.left, node.sign, node.right
        if _is_a_bound(left) and not _is_a_bound(right):
            left, sign, right = right, _MIRRORED[sign], left
        found, bound = (self._compiler.value(side)(pick, frame) for side in (left, right))
        measured = self._measured(left, found, pick, frame)
        text = against(measured, found, sign, bound, left.dimension, self.working(right, pick, frame))
        counted = next(
            (each for each in self._readings(left, pick, frame) if isinstance(each, model.Measure)), None
        )
        return Reason(pick.line or (self._first_line(counted.picks, pick, frame) if counted else None), text)

    def working(self, bound: model.Quantity, pick: Pick, frame: Frame) -> str:
        """How a bound was reached: `25% of 1000`, or its words and the figures in them."""
        if isinstance(bound, model.Literal):
            return ""
        if (
            isinstance(bound, model.Arithmetic)
            and bound.operator == "%"
            and isinstance(bound.operands[1], model.AgreedLimit)
        ):
            share, limit = (
                bare(self._compiler.value(each)(pick, frame), each.dimension) for each in bound.operands
            )
            return f"{share}% of {limit}"
        return bound.span.text + self._figures(bound, pick, frame)

    def _figures(self, node: model.Quantity, pick: Pick, frame: Frame) -> str:
        readings = {
            _called(each): bare(self._compiler.value(each)(pick, frame), each.dimension)
            for each in islice(self._readings(node, pick, frame), _MOST_READINGS)
            if each.span != node.span or (isinstance(node, model.Arithmetic) and node.operator == "define")
        }
        return (
            f", where {listed(f'{name} is {value}' for name, value in readings.items())}" if readings else ""
        )

    def _readings(self, node: model.Quantity, pick: Pick, frame: Frame) -> Iterator[model.Quantity]:
        waiting, seen = [node], set()
        while waiting:
            if (part := waiting.pop()) in seen:
                continue
            seen.add(part)
            if isinstance(part, _READINGS):
                yield part
            elif isinstance(part, model.If):
                waiting.append(part.then if self._holds(part.test, pick, frame) else part.otherwise)
            else:
                waiting += reversed(
                    [inner for inner in model.parts(part) if isinstance(inner, model.Quantity)]
                )

    def _measured(self, node: model.Quantity, value: Value, pick: Pick, frame: Frame) -> str:
        """`Levy has 4 models` where the quantity is simple enough, and otherwise its own words."""
        amount = figure(value, node.dimension)
        counted = isinstance(node, model.Measure) and node.what not in ("price", "list price")
        distinct = isinstance(node, model.Gathered) and node.figure is None
        if isinstance(node, model.Measure | model.Gathered) and (counted or distinct):
            picks, holder = node.picks, frame.army.root
            if isinstance(picks, model.Place) and node.dimension:
                verb = "costs" if is_currency(node.dimension) else "has"
                return f"{locator(picks)(pick, frame).plan.name} {verb} {amount}"
            match picks:
                case model.Narrowed(how="in" | "own", picks=inner, by=model.Place() as place):
                    picks, holder = inner, locator(place)(pick, frame)
            if isinstance(picks, model.Named):
                categories = sorted({each.name for each in picks.things if each.sort == "category"})
                if (
                    holder.parent is None
                    and node.dimension == POINTS
                    and len(categories) == len(picks.things)
                ):
                    return f"{listed(categories)} cost {amount}"
                what = f"different {picks.span.text}" if distinct else picks.span.text
                return f"{holder.plan.name} has {so_many(value, node.dimension, what)}"
        whose = f"For {pick.plan.name}, " if pick.parent else ""
        return f"{whose}`{node.span.text}` is {amount}{self._figures(node, pick, frame)}"

    def _setting(self, node: model.Condition) -> Setting | None:
        settings = self._compiler.ruleset.settings if isinstance(node, model.Truth) else ()
        return next((each for each in settings if each.thing is getattr(node, "value", None)), None)

    def _holds(self, node: model.Condition, pick: Pick, frame: Frame) -> bool:
        return self._compiler.condition(node)(pick, frame)

    def _first_line(self, picks: model.Selection, pick: Pick, frame: Frame) -> int | None:
        return next((each.line for each in self._compiler.selection(picks)(pick, frame)), None)


def _is_a_bound(node: model.Quantity) -> bool:
    return isinstance(node, model.Literal | model.Per | model.AgreedLimit) or (
        isinstance(node, model.Arithmetic) and node.operator == "%"
    )


def _called(reading: model.Quantity) -> str:
    if isinstance(reading, model.AgreedLimit):
        return f"the {reading.dimension} limit"
    if (
        isinstance(reading, model.Measure)
        and reading.span == reading.picks.span
        and reading.what in ("count", "models", "units")
    ):
        return (
            f"the number of {reading.span.text}"
            if reading.what == "count" or reading.span.text == reading.what
            else f"{reading.what} of {reading.span.text}"
        )
    return reading.span.text


def _name(pick: Pick) -> str:
    return pick.plan.name if pick.parent else "the army"
