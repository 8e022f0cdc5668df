"""Evaluates expressions at one pick, and says in a player's words what a quantity comes to and how."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from attrs import frozen

from orbat.base.numbers import format_number
from orbat.base.text import listed
from orbat.describe import values
from orbat.describe.english import English
from orbat.describe.names import name_of, shown_name
from orbat.describe.picks import numbered_name
from orbat.engine import pricing
from orbat.engine.closures import Compiler
from orbat.engine.conditions import make_up
from orbat.engine.picks import TICKS, Frame, Pick, Picks
from orbat.engine.selections import locator
from orbat.model import expressions as model
from orbat.model.currencies import unit_of
from orbat.model.operators import Metric, Operator
from orbat.model.shapes import named_in_place, unwrapped
from orbat.model.symbols import ENTRY_SORTS, POINTS, UNITS, Value, any_of, is_currency

# The quantities that are read from the roster. All others are constants, or are computed from these.
_INPUTS = (model.Measure, model.Stat, model.SettingValue, model.Gathered, model.AgreedLimit, model.Usual)
MAX_INPUTS_SHOWN = 6
# A longer name of a kind is a sentence, such as "0-1 Giant per 1,000 points", and cannot follow a number.
_LONGEST_NOUN = 32
_SORTS = frozenset(map(any_of, ENTRY_SORTS))
_MAX_ZEROS_SHOWN = 3
_LONGEST_FORMULA = 160


def names_of(picks: Picks | list[Pick]) -> str:
    return listed(dict.fromkeys(shown_name(each.compiled.symbol) for each in picks))


@frozen
class Measurements:
    """It uses the same compiled functions as the check."""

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

    def unit(self, node: model.Quantity) -> str:
        return unit_of(node.dimension, self.compiler.ruleset)

    def number(self, node: model.Quantity) -> str:
        return values.format_without_unit(self.value(node), node.dimension)

    @property
    def english(self) -> English:
        """It calls `this`, `parent` and the like by the names of the picks that they are here."""
        return English(pick_name=lambda place: name_of(self.locate(place)))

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

    def deciding_part(self, node: model.Quantity) -> model.Quantity:
        """What is left of a quantity without the branches, bounds and zeros that play no part here."""
        while True:
            match node := unwrapped(node):
                case model.If():
                    node = node.then if self.holds(node.test) else node.otherwise
                case model.Arithmetic(operator=Operator.LEAST | Operator.GREATEST):
                    value = self.value(node)
                    node = next(each for each in node.operands if self.value(each) == value)
                case model.Arithmetic(operator=Operator.ADD) if len(terms := self._terms(node)) == 1:
                    node = terms[0]
                case _:
                    return node

    def _terms(self, total: model.Arithmetic) -> list[model.Quantity]:
        return [each for each in total.operands if not isinstance(each, model.If) or self.value(each)]

    # Bounds

    def working(self, bound: model.Quantity) -> str:
        """How a bound was reached, such as `25% of 1000`. Nothing if it is a plain number."""
        match node := self.deciding_part(bound):
            case model.Literal():
                return ""
            case model.Arithmetic(operator=Operator.PERCENT, operands=(share, model.AgreedLimit() as limit)):
                return f"{self.number(share)}% of {self._limit(limit)}"
            case model.Per(
                amount=model.Literal(value=1, dimension="points"),
                base=model.AgreedLimit(dimension="points") as limit,
            ):
                # One point for every four is how an import says a share.
                percent = round(100 * TICKS / Fraction(self.value(node.step)), 2)
                return f"{format_number(percent)}% of {self._limit(limit)}"
            case model.Per(base=model.AgreedLimit() as limit):
                return f"{self._formula(node)} of {self._limit(limit)}"
        if isinstance(node, _INPUTS):
            return self._formula(node)
        formula = self._formula(node)
        if len(formula) > _LONGEST_FORMULA:
            return f"as {self._inputs_are(node)}"
        return ", where ".join(filter(None, (formula, self._inputs_are(node))))

    def _limit(self, limit: model.AgreedLimit) -> str:
        if pricing.agreed_limit(self.frame.army, limit.dimension, self.frame) is not None:
            return self.number(limit)
        return f"the {self.number(limit)} spent, as the roster gives no {self.unit(limit)} limit"

    def _formula(self, quantity: model.Quantity, depth: int = 0) -> str:
        """`1 + 1 per Reinforced`. A chain of `define`s can double at every step, so it is cut short."""
        node = self.deciding_part(quantity)
        if depth > MAX_INPUTS_SHOWN or (depth and not any(self.inputs(node))):
            return values.format_value(self.value(node), self.unit(node))

        def part(inner: model.Quantity) -> str:
            deciding = self.deciding_part(inner)
            is_sum = isinstance(deciding, model.Arithmetic) and deciding.operator is Operator.ADD
            words = self._formula(deciding, depth + 1)
            return f"({words})" if is_sum and any(self.inputs(deciding)) else words

        match node:
            case model.Per(base=base):
                is_count = isinstance(base, model.Measure) and base.what is Metric.COUNT
                step = values.format_value(self.value(node.step), self.unit(node.step))
                if isinstance(base, model.Measure) and is_count:
                    step = self._counted(base.picks) if step == "1" else f"{step} {self._counted(base.picks)}"
                elif not node.step.dimension:
                    step = f"{step} of {part(base)}"
                return f"{part(node.amount)} per {step}{' or part of it' if node.rounded_up else ''}"
            case model.Arithmetic(operator=Operator.ADD):
                words = ""
                for term in self._terms(node):
                    match unwrapped(term):
                        case model.Arithmetic(operator=Operator.NEGATE, operands=(inner,)):
                            words += f" - {part(inner)}"
                        case _:
                            words += f" + {part(term)}" if words else part(term)
                return words.strip() or "0"
            case model.Arithmetic(operator=Operator.MULTIPLY | Operator.DIVIDE):
                return f" {node.operator.row.spelling} ".join(map(part, node.operands))
            case model.Arithmetic():
                return node.operator.row.english(*map(part, node.operands))
            case model.Measure(what=Metric.COUNT):
                return f"the number of {self._counted(node.picks)}"
            case model.Literal():
                return values.format_value(self.value(node), self.unit(node))
            case model.AgreedLimit():
                return f"the {self.unit(node)} limit"
            case model.Usual():
                return "the usual number"
            case model.SettingValue():
                return node.setting.name
        return self.english.quantity(node)

    def _counted(self, picks: model.Selection) -> str:
        found = named_in_place(picks)
        return self.english.picks(found[0] if found else picks)

    def _inputs_are(self, node: model.Quantity) -> str:
        """`the army has 3 Hero and no Horde`."""
        by_subject: dict[str, dict[str, None]] = {}
        inputs = {each: self.value(each) for each in islice(self.inputs(node), MAX_INPUTS_SHOWN)}
        if len(inputs) > _MAX_ZEROS_SHOWN and any(inputs.values()):
            inputs = {each: value for each, value in inputs.items() if value}
        for each, value in inputs.items():
            subject, rest = self._input_is(each, value)
            by_subject.setdefault(subject, {})[rest] = None
        return listed(f"{subject} {listed(rests)}" for subject, rests in by_subject.items())

    # What was measured

    def statement(self, quantity: model.Quantity, value: Value) -> str:
        """`Levy has 4 models`, or for a formula, its value and what went into it."""
        if isinstance(node := unwrapped(quantity), _INPUTS):
            return " ".join(self._input_is(node, value))
        inputs, amount = self._inputs_are(node), values.format_value(value, self.unit(quantity))
        return f"{inputs}, which this rule counts as {amount}" if inputs else f"this rule counts {amount}"

    def _input_is(self, node: model.Quantity, value: Value) -> tuple[str, str]:
        """The subject with its verb, and the rest of the statement."""
        amount = values.format_value(value, self.unit(node))
        match node:
            case model.AgreedLimit():
                return f"the {self.unit(node)} limit is", self._limit(node)
            case model.Stat(picks=model.Place() as place):
                return f"{node.stat.name} of {name_of(self.locate(place))} is", amount
            case model.Measure(what=Metric.PRICE | Metric.LIST_PRICE):
                pass
            case model.Measure(picks=model.Place() as place) if node.dimension:
                return (
                    f"{name_of(self.locate(place))} {'costs' if is_currency(node.dimension) else 'has'}",
                    amount,
                )
            case model.Measure() | model.Gathered(figure=None) if found := named_in_place(node.picks):
                return self._possession(node, value, *found)
            case model.Measure() if counted := self.picks(node.picks):
                # What a longer selection found tells a player more than how it looked.
                if is_currency(node.dimension):
                    return f"{names_of(counted)} {'cost' if len(counted) > 1 else 'costs'}", amount
                return f"this rule counts {names_of(counted)} as", amount
        return f"{self._formula(node)} is", amount

    def _possession(
        self,
        node: model.Measure | model.Gathered,
        value: Value,
        named: model.Selection,
        place: model.Place | None,
    ) -> tuple[str, str]:
        """`the army has` and `3 Cannon`."""
        root, unit = self.frame.army.root, self.unit(node)
        holder = name_of(self.locate(place) if place else root)
        symbols = named.symbols if isinstance(named, model.Named) else frozenset()
        what, counted = self.english.picks(named), self.picks(node.picks)
        are_categories = symbols and all(each.sort == "category" for each in symbols)
        if are_categories and node.dimension == POINTS and not root.parent and holder == name_of(root):
            return f"{listed(sorted(set(map(shown_name, symbols))))} cost", values.format_value(value, unit)
        if symbols and symbols <= _SORTS and value != 1:
            what += "s"
        if isinstance(node, model.Gathered):
            what = f"different {what}"
        elif not unit and counted and all(each.compiled.sized for each in counted):
            # "3 Levy" would be taken for three models.
            unit = UNITS
        if value and unit == UNITS and symbols == {any_of("unit")}:
            return f"{holder} has", values.format_value(value, unit)
        kinds = (shown_name(each) for each in symbols if not each.is_entry)
        names = {shown_name(each.compiled.symbol) for each in counted}
        if len(names) == 1 and [each.name.rpartition(" (")[0] for each in symbols if each.sort == "kind"] == [
            *names
        ]:
            # An import's kind for one entry in one place, such as `Magic Standard (Unit Options)`.
            what = names.pop()
        elif counted and any(len(name) > _LONGEST_NOUN or name[0].isdigit() for name in kinds):
            return (
                f"{holder} has",
                f"{names_of(counted)}, which is {values.format_value(value, unit)} of “{what}”",
            )
        return f"{holder} has", values.format_amount_of(value, unit, what)

    def contents(self, node: model.Selection) -> str:
        """`2 Pistol and Sword`, or `nothing`."""
        counts = make_up(self.picks(node)).items()
        names = (numbered_name(shown_name(entry), count if count > 1 else None) for entry, count in counts)
        return listed(sorted(names)) or "nothing"
