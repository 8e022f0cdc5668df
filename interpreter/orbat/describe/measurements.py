"""Says what a quantity or a selection comes to in one roster, and how that was worked out."""

from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from orbat.base.text import listed
from orbat.describe.values import format_amount_of, format_value, format_without_unit
from orbat.engine.compiler import Compiler
from orbat.engine.conditions import make_up
from orbat.engine.picks import Frame, Pick, Picks
from orbat.engine.selections import locator
from orbat.model import expressions as model
from orbat.model.operators import Metric, Narrowing, Operator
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

    def working(self, node: model.Quantity) -> str:
        """How a value was reached: `25% of 1000`, or the author's words and the inputs in them."""
        match node:
            case model.Literal():
                return ""
            case model.Arithmetic(
                operator=Operator.PERCENT, operands=(percent, model.AgreedLimit() as limit)
            ):
                return f"{self._number(percent)}% of {self._number(limit)}"
            case model.Arithmetic(operator=Operator.AS, operands=(inner,)):
                return self.working(inner)
            case model.If() if self.holds(node.test):
                return ", ".join(filter(None, (self.working(node.then), f"as {node.test.span.text}")))
            case model.If():
                return self.working(node.otherwise) or f"unless {node.test.span.text}"
        return _name_of(node) + self._where_inputs_are(node)

    def statement(self, node: model.Quantity, value: Value) -> str:
        """`Levy has 4 models` if the quantity is simple enough. Otherwise it is quoted, with its value."""
        amount = format_value(value, node.dimension)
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
        amount = format_value(value, node.dimension)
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
        what, dimension = picks.span.text, node.dimension
        entries = map(self.compiler.ruleset.main.entries.get, picks.symbols)
        if isinstance(node, model.Gathered):
            what = f"different {what}"
        elif not dimension and all(each and each.sized for each in entries):
            # "3 Levy" would be taken for three models.
            dimension = UNITS
        return f"{holder.compiled.name} has {format_amount_of(value, dimension, what)}"

    def contents(self, node: model.Selection) -> str:
        """`2 Pistol and Sword`, or `nothing`."""
        counts = make_up(self.picks(node)).items()
        names = (f"{count} {entry.name}" if count > 1 else entry.name for entry, count in counts)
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
        values = {
            _name_of(each): self._number(each)
            for each in islice(self.inputs(node), _MAX_INPUTS_SHOWN)
            if each.span != node.span or is_define
        }
        words = listed(f"{name} is {value}" for name, value in values.items())
        return f", where {words}" if words else ""

    def _number(self, node: model.Quantity) -> str:
        return format_without_unit(self.value(node), node.dimension)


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


def _name_of(node: model.Quantity) -> str:
    """The author's words, and what they measure if that was left unsaid: `Levy` is `the number of Levy`."""
    text = node.span.text
    if isinstance(node, model.AgreedLimit):
        return f"the {node.dimension} limit"
    if isinstance(node, model.Measure) and not text.startswith(f"{node.what.value} of"):
        if node.what is Metric.COUNT or text == node.what.value:
            return f"the number of {text}"
        if node.what in (Metric.MODELS, Metric.UNITS):
            return f"{node.what.value} of {text}"
    return text
