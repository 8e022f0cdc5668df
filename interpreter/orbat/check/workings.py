"""A quantity in a player's words, with the figures that the compiled functions give for its parts."""

from collections.abc import Iterator
from itertools import islice

from orbat.base.text import listed
from orbat.describe.values import format_value, format_without_unit, so_many
from orbat.engine.compiler import Compiler
from orbat.engine.picks import Frame, Pick
from orbat.engine.selections import locator
from orbat.model import expressions as model
from orbat.model.operators import Metric, Narrowing, Operator
from orbat.model.symbols import POINTS, UNITS, Value, is_currency

_READINGS = (model.Measure, model.Stat, model.SettingValue, model.Gathered, model.AgreedLimit, model.Usual)
_MOST_READINGS = 6


class Workings:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler

    def working(self, bound: model.Quantity, pick: Pick, frame: Frame) -> str:
        """How a bound was reached: `25% of 1000`, or its words and the figures in them."""
        match bound:
            case model.Literal():
                return ""
            case model.Arithmetic(operator=Operator.PERCENT, operands=(share, model.AgreedLimit() as limit)):
                return f"{self._bare(share, pick, frame)}% of {self._bare(limit, pick, frame)}"
            case model.Arithmetic(operator=Operator.AS, operands=(inner,)):
                return self.working(inner, pick, frame)
            case model.If():
                holds = self._compiler.condition(bound.test)(pick, frame)
                branch = self.working(bound.then if holds else bound.otherwise, pick, frame)
                because = f"as {bound.test.span.text}" if holds else ""
                return ", ".join(filter(None, (branch, because))) or f"unless {bound.test.span.text}"
        return _called(bound) + self._figures(bound, pick, frame)

    def measured(self, node: model.Quantity, value: Value, pick: Pick, frame: Frame) -> str:
        """`Levy has 4 models` where the quantity is simple enough, and otherwise its own words."""
        amount = format_value(value, node.dimension)
        counted = isinstance(node, model.Measure) and node.what not in (Metric.PRICE, Metric.LIST_PRICE)
        distinct = isinstance(node, model.Gathered) and node.figure is None
        if isinstance(node, model.Stat) and isinstance(node.picks, model.Place):
            return f"{node.stat.name} of {locator(node.picks)(pick, frame).compiled.name} is {amount}"
        if isinstance(node, model.Measure | model.Gathered) and (counted or distinct):
            picks, holder = _own_force(node.picks), frame.army.root
            if isinstance(picks, model.Place) and node.dimension:
                verb = "costs" if is_currency(node.dimension) else "has"
                return f"{locator(picks)(pick, frame).compiled.name} {verb} {amount}"
            match picks:
                case model.Narrowed(how=Narrowing.IN | Narrowing.OWN, picks=inner, by=model.Place() as place):
                    picks, holder = inner, locator(place)(pick, frame)
            if isinstance(picks, model.Named):
                categories = [each.name for each in picks.symbols if each.sort == "category"]
                if not holder.parent and node.dimension == POINTS and len(categories) == len(picks.symbols):
                    return f"{listed(sorted(set(categories)))} cost {amount}"
                sheets = [self._compiler.ruleset.main.entries.get(each) for each in picks.symbols]
                if counted and value and not node.dimension and all(each and each.sized for each in sheets):
                    return f"{holder.compiled.name} has {so_many(value, UNITS, picks.span.text)}"
                what = f"different {picks.span.text}" if distinct else picks.span.text
                return f"{holder.compiled.name} has {so_many(value, node.dimension, what)}"
        whose = f"For {pick.compiled.name}, " if pick.parent else ""
        return f"{whose}`{node.span.text}` is {amount}{self._figures(node, pick, frame)}"

    def readings(self, node: model.Quantity, pick: Pick, frame: Frame) -> Iterator[model.Quantity]:
        """The parts that are read from the roster, leaving out the branch that an `if` did not take."""
        waiting, seen = [node], set()
        while waiting:
            if (part := waiting.pop()) in seen:
                continue
            seen.add(part)
            if isinstance(part, _READINGS):
                yield from () if isinstance(part, model.Usual) and frame.usual is None else (part,)
            elif isinstance(part, model.If):
                waiting.append(
                    part.then if self._compiler.condition(part.test)(pick, frame) else part.otherwise
                )
            else:
                waiting += [inner for inner in model.parts(part) if isinstance(inner, model.Quantity)][::-1]

    def _figures(self, node: model.Quantity, pick: Pick, frame: Frame) -> str:
        named = isinstance(node, model.Arithmetic) and node.operator is Operator.DEFINE
        readings = {
            _called(each): self._bare(each, pick, frame)
            for each in islice(self.readings(node, pick, frame), _MOST_READINGS)
            if each.span != node.span or named
        }
        figures = listed(f"{name} is {value}" for name, value in readings.items())
        return f", where {figures}" if figures else ""

    def _bare(self, node: model.Quantity, pick: Pick, frame: Frame) -> str:
        return format_without_unit(self._compiler.value(node)(pick, frame), node.dimension)


def _own_force(picks: model.Selection) -> model.Selection:
    """`X in force except (X in (any force in force))` is told as what that force has."""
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


def _called(reading: model.Quantity) -> str:
    text = reading.span.text
    if isinstance(reading, model.AgreedLimit):
        return f"the {reading.dimension} limit"
    if isinstance(reading, model.Measure) and not text.startswith(f"{reading.what.value} of"):
        if reading.what is Metric.COUNT or text == reading.what.value:
            return f"the number of {text}"
        if reading.what in (Metric.MODELS, Metric.UNITS):
            return f"{reading.what.value} of {text}"
    return text
