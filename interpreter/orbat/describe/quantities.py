"""Figures and selections in plain English."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self, assert_never

from attrs import evolve, field, frozen

from orbat.base.text import joined
from orbat.describe.phrasing import amount_words, as_written
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Anchor, Metric, Narrowing, Operator, Relation
from orbat.model.symbols import ENTRY_SORTS, PLAIN, POINTS, Symbol, any_of

_PLACES = {
    Anchor.THIS: "it",
    Anchor.PARENT: "its holder",
    Anchor.UNIT: "the unit",
    Anchor.FORCE: "its force",
    Anchor.ARMY: "the army",
}
_NARROWINGS = {
    Narrowing.OWN: "directly in",
    Narrowing.EXCEPT: "other than",
    Narrowing.IS: "that counts as",
    Narrowing.EARLIER: "listed before",
}
_AGGREGATES = {
    Aggregate.SUM: "total",
    Aggregate.LEAST: "lowest",
    Aggregate.GREATEST: "highest",
    Aggregate.DISTINCT: "number of different",
}
# Chains of `define` can double at every step, so a long one keeps its name.
_LONGEST_DEFINITION = 400


@frozen
class Quantities(ABC):
    """`home` is what `force` means outside any force. In a pick, a name that ranges over the army says so.

    `label` gives the name to print for a kind or a category, and `holder` is what `parent` is called.
    `sized` are the units that are priced by the model, and their kinds.
    """

    home: str = "the army"
    in_pick: bool = False
    label: Callable[[str], str] = str
    holder: str = _PLACES[Anchor.PARENT]
    sized: frozenset[Symbol] = frozenset()
    _said: dict[object, str] = field(factory=dict, alias="said")

    def at_pick(self) -> Self:
        return evolve(self, in_pick=True)

    @abstractmethod
    def condition(self, node: model.Condition, verb: str = "", holds: bool = True) -> str:
        """Conditions and figures stand inside one another."""

    def _clause(self, test: model.Condition, verb: str = "", holds: bool = True, nested: bool = True) -> str:
        words, core = self.condition(test, verb, holds), test
        while isinstance(core, model.Logic) and len(core.operands) == 1:
            core = core.operands[0]
        return f"({words})" if nested and isinstance(core, model.Logic | model.Each) else words

    def quantity(self, node: model.Quantity) -> str:
        value = model.concrete(node)
        match value:
            case model.Literal(value=given):
                return given if isinstance(given, str) else amount_words((given, value.dimension))
            case model.AgreedLimit():
                return f"the {value.dimension} limit"
            case model.Usual():
                return "what it would be otherwise"
            case model.SettingValue():
                return f"the agreed {value.setting.name}"
            case model.Stat():
                return self.stat(value.stat.name, value.picks)
            case model.Measure():
                return self._measure(value)
            case model.Arithmetic():
                return self._arithmetic(value)
            case model.Per():
                return self._per(value)
            case model.Gathered():
                return self._gathered(value)
            case model.If():
                then, other = self._term(value.then), self._term(value.otherwise)
                return f"{then} if {self._clause(value.test)}, otherwise {other}"
            case _:
                assert_never(value)

    def stat(self, name: str, picks: model.Selection) -> str:
        whose = self.counted(picks)
        if isinstance(picks, model.Place) and whose in _PLACES.values():
            return f"its {name}" if whose == "it" else f"{whose}'s {name}"
        return f"the {name} of {whose}"

    def _per(self, value: model.Per) -> str:
        step = self.quantity(value.step)
        if isinstance(value.step, model.Literal) and value.step.value == 1:
            match value.base:
                case model.Measure(what=Metric.COUNT, picks=picks):
                    return f"{self._term(value.amount)} for each {self.numbered(picks, 1)}"
                case model.Measure(what=Metric.MODELS | Metric.UNITS as what, picks=picks):
                    return f"{self._term(value.amount)} for each {what.value[:-1]} in {self.counted(picks)}"
        match value.base:
            case model.Measure(what=Metric.COUNT, picks=picks):
                each = f"{step} {self.numbered(picks)}"
            case model.Measure(what=Metric.MODELS | Metric.UNITS, picks=picks):
                each = f"{step} in {self.counted(picks)}"
            case model.AgreedLimit():
                each = f"{step} of the limit"
            case base:
                each = f"{step} of {self._term(base)}"
        each = f"{each} (a part counts too)" if value.rounded_up else f"full {each}"
        return f"{self._term(value.amount)} for each {each}"

    def _measure(self, value: model.Measure) -> str:
        picks = self.counted(value.picks)
        if value.what is Metric.COST:
            return f"the {'' if value.dimension == POINTS else 'total '}{value.dimension} spent on {picks}"
        if value.what in (Metric.PRICE, Metric.LIST_PRICE):
            several = (
                "one model of "
                if picks == _PLACES[Anchor.UNIT]
                else ""
                if picks in _PLACES.values()
                else "one of each "
            )
            is_holder = isinstance(value.picks, model.Place) and value.picks.word is Anchor.PARENT
            one = " (of one model, if it is priced by the model)" * (
                is_holder and not several and bool(self.sized)
            )
            return f"the {value.what.value} of {several}{picks}{one}"
        if value.what is Metric.COUNT:
            return f"the number of {self.numbered(value.picks)}"
        return f"the number of {value.what.value} in {picks}"

    def _gathered(self, value: model.Gathered) -> str:
        picks = self.counted(value.picks)
        match value.figure:
            case None:
                return f"the number of different {picks}"
            case model.Stat(picks=model.Place(word=Anchor.THIS), stat=stat):
                figure = stat.name
            case other:
                figure = f"value of ({self.at_pick().quantity(other)})"
        among = "in" if isinstance(value.picks, model.Place) else "among"
        return f"the {_AGGREGATES[value.how]} {figure} {among} {picks}"

    def _arithmetic(self, value: model.Arithmetic) -> str:
        operator, first = value.operator, value.operands[0]
        if operator is Operator.DEFINE:
            return self._defined(value, lambda: self.quantity(first), f"“{as_written(value.span)}”")
        if operator is Operator.AS:
            unit = "" if value.dimension == PLAIN else f", in {value.dimension}"
            return self.quantity(first) + unit * isinstance(core_of(first), model.Stat)
        if operator is Operator.ADD:
            signed = (
                f"minus {self._term(taken)}" if (taken := _taken_away(each)) else f"plus {self._addend(each)}"
                for each in sorted(value.operands, key=lambda each: bool(_taken_away(each)))
            )
            return " ".join(signed).removeprefix("plus ")
        if operator.row.needs_whole_units and _is_sum(first):
            return operator.row.english(self.quantity(first))
        return operator.row.english(*map(self._term, value.operands))

    def _addend(self, value: model.Quantity) -> str:
        match core_of(value):
            case model.If(test=test, then=then, otherwise=model.Literal(value=0)):
                return f"({self._term(then)} if {self._clause(test)})"
        return self._term(value)

    def _term(self, value: model.Quantity) -> str:
        core = core_of(value)
        compound = isinstance(core, model.If | model.Per) or (
            isinstance(core, model.Arithmetic) and core.operator is not Operator.PERCENT
        )
        return f"({self.quantity(value)})" if compound else self.quantity(value)

    def counted(self, picks: model.Selection) -> str:
        return self.picks(picks) + " in the army" * (self.in_pick and _is_armywide(picks))

    def numbered(self, picks: model.Selection, number: object = None) -> str:
        """`3 Levy` is three models in a roster, so where a rule counts units it says so."""
        named = picks
        while isinstance(named, model.Narrowed | model.Where | model.Related):
            named = named.picks
        symbols = named.symbols if isinstance(named, model.Named) else frozenset()
        if symbols & self.sized and all(symbol.sort == "unit" for symbol in symbols - self.sized):
            return f"{'unit' if number == 1 else 'units'} of {self.counted(picks)}"
        return self.counted(picks)

    def picks(self, picks: model.Selection) -> str:
        return self._defined(picks, lambda: self._picks(picks), as_written(picks.span))

    def _picks(self, node: model.Selection) -> str:
        picks = model.concrete(node)
        match picks:
            case model.Named():
                return joined(sorted({self._name(symbol) for symbol in picks.symbols}), "or")
            case model.Place():
                return self._place(picks.word)
            case model.Either():
                return joined([self._bracketed(each) for each in picks.members], "or")
            case model.Narrowed():
                how = _NARROWINGS.get(picks.how, picks.how.value)
                return f"{self._narrowed_further(picks.picks)} {how} {self._bracketed(picks.by)}"
            case model.Where():
                test = self.at_pick().condition(picks.test)
                return f"{self._narrowed_further(picks.picks)} (where {test})"
            case model.Related(how=Relation.COPIES):
                return f"copies of {self._bracketed(picks.picks)}"
            case model.Related():
                return f"{picks.how.value} in {self.picks(picks.picks)}"
            case _:
                assert_never(picks)

    def _place(self, word: Anchor | Symbol) -> str:
        if isinstance(word, Symbol):
            return f"“{word.name}”"
        if word is Anchor.PARENT:
            return self.holder
        return self.home if word is Anchor.FORCE and not self.in_pick else _PLACES[word]

    def _narrowed_further(self, picks: model.Selection) -> str:
        """In `Levy other than Lord with Bow`, anyone would take the bow to be the lord's."""
        ends_in_a_name = isinstance(picks, model.Narrowed) and not isinstance(picks.by, model.Place)
        return f"({self.picks(picks)})" if ends_in_a_name else self.picks(picks)

    def _name(self, symbol: Symbol) -> str:
        called = symbol.name if symbol.is_entry else self.label(symbol.name)
        return next((sort for sort in ENTRY_SORTS if symbol is any_of(sort)), called)

    def _bracketed(self, picks: model.Selection) -> str:
        parts = picks.members if isinstance(picks, model.Either) else (picks,)
        plain = all(isinstance(each, model.Named | model.Place) for each in parts)
        return self.picks(picks) if plain else f"({self.picks(picks)})"

    def _defined(self, key: object, spell_out: Callable[[], str], name: str) -> str:
        if (key := (key, self.in_pick, self.holder)) not in self._said:
            words = spell_out()
            self._said[key] = words if len(words) <= _LONGEST_DEFINITION else name
        return self._said[key]


def core_of(value: model.Quantity) -> model.Quantity:
    while isinstance(value, model.Arithmetic) and value.operator in (Operator.DEFINE, Operator.AS):
        value = value.operands[0]
    return value


def _taken_away(value: model.Quantity) -> model.Quantity | None:
    while isinstance(value, model.Arithmetic) and value.operator is Operator.AS:
        value = value.operands[0]
    return (
        value.operands[0]
        if isinstance(value, model.Arithmetic) and value.operator is Operator.NEGATE
        else None
    )


def _is_sum(value: model.Quantity) -> bool:
    """Plain arithmetic, whose end a comma marks as well as a bracket would."""
    return isinstance(core := core_of(value), model.Arithmetic) and core.operator in (
        Operator.ADD,
        Operator.MULTIPLY,
        Operator.DIVIDE,
    )


def _is_armywide(picks: model.Selection) -> bool:
    while isinstance(picks, model.Where) or (
        isinstance(picks, model.Narrowed)
        and picks.how not in (Narrowing.IN, Narrowing.OWN, Narrowing.EARLIER)
    ):
        picks = picks.picks
    return isinstance(picks, model.Named) or (
        isinstance(picks, model.Related) and picks.how is Relation.COPIES
    )
