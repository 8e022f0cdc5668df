"""A resolved expression in plain English. It is what the checker runs, so the two cannot disagree."""

from collections.abc import Callable, Sequence

from attrs import evolve, field, frozen

from orbat.comparing.phrasing import amount_words, as_written
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.things import ENTRY_SORTS, PLAIN, POINTS, Thing, any_of

_SIGNS = {
    "≤": "at most",
    "≥": "at least",
    "=": "exactly",
    "≠": "other than",
    "<": "less than",
    ">": "more than",
}
_OPPOSITES = {"≤": ">", "≥": "<", "=": "≠", "≠": "=", "<": "≥", ">": "≤"}
_MIRRORED = str.maketrans("≤≥<>", "≥≤><")
_PLACES = {"this": "it", "parent": "its holder", "unit": "the unit", "force": "its force", "army": "the army"}
_NARROWINGS = {
    "own": "directly in",
    "except": "other than",
    "is": "that counts as",
    "earlier": "listed before",
}
_OPERATORS = {"×": "times", "/": "divided by"}
_ROUNDINGS = {
    "round": "rounded to the nearest whole number",
    "round up": "rounded up",
    "round down": "rounded down",
}
# Chains of `define` can double at every step, so a long one keeps its name.
_LONGEST_DEFINITION = 400


@frozen
class English:
    """`home` is what `force` means outside any force. In a pick, a name that ranges over the army says so.

    `label` gives the name to print for a kind or a category, and `holder` is what `parent` is called.
    """

    home: str = "the army"
    in_pick: bool = False
    label: Callable[[str], str] = str
    holder: str = _PLACES["parent"]
    _said: dict[object, str] = field(factory=dict, alias="said")

    def at_pick(self) -> "English":
        return evolve(self, in_pick=True)

    def rule(self, rule: clauses.Rule) -> str:
        return self.condition(rule.test, "should" if rule.advice else "must") + self.proviso(rule)

    def proviso(self, clause: clauses.Clause) -> str:
        """With its leading space, or nothing."""
        return f" (only if {self.condition(clause.when)})" if clause.when else ""

    def condition(self, test: model.Condition, verb: str = "", holds: bool = True) -> str:
        """A demand if there is a `verb` such as `must`, and otherwise a statement."""
        be = f"{verb} be" if verb else "is"
        match test:
            case model.Logic(operator="define", operands=(inner,)):
                name = f"“{as_written(test.span)}” {be} {'true' if holds else 'false'}"
                return self._defined((test, verb, holds), lambda: self.condition(inner, verb, holds), name)
            case model.Logic(operator="not", operands=(inner,)):
                return self.condition(inner, verb, not holds)
            case model.Logic(operator="and" | "or") if holds and (found := self._values(test, be)):
                return found
            case model.Logic(operator="and" | "or"):
                parts = [self._clause(each, verb, holds, len(test.operands) > 1) for each in test.operands]
                if (test.operator == "and") == holds or len(parts) == 1:
                    return ", and ".join(parts)
                return f"either {', or '.join(parts)}"
            case model.Comparison():
                return self._comparison(test, test.sign if holds else _OPPOSITES[test.sign], verb)
            case model.Truth(value=None):
                return "the roster cannot be judged, and is undecided"
            case model.Truth(value=bool(value)) if verb:
                return "this always holds" if value == holds else "this is not allowed"
            case model.Truth(value=bool(value)):
                return "always" if value == holds else "never"
            case model.Truth(value=Thing() as setting):
                return f"“{setting.name}” {be} {'yes' if holds else 'no'}"
            case model.Exists():
                return self._exists(test.picks, verb, holds)
            case _ if not holds:
                return f"it {be} untrue that ({self.condition(test)})"
            case model.Logic(operator="when", operands=(demand, guard)):
                return f"if {self._clause(guard)}, {self._clause(demand, verb)}"
            case model.Logic(operator="unless", operands=(demand, guard)):
                return f"{self._clause(demand, verb)}, unless {self._clause(guard)}"
            case model.Logic(operator="if", operands=(guard, then, other)):
                branches = f"{self._clause(then, verb)}; otherwise {self._clause(other, verb)}"
                return f"if {self._clause(guard)}, {branches}"
            case model.Matches():
                return f"{self.counted(test.left)} {be} the same as {self.counted(test.right)}"
            case model.Each():
                called = f" (call it “{test.variable.name}”)" if test.variable else ""
                rest = self.at_pick().condition(test.test, verb)
                return f"for each {self.counted(test.picks)}{called}: {rest}"
        raise AssertionError(test)

    def _clause(self, test: model.Condition, verb: str = "", holds: bool = True, nested: bool = True) -> str:
        words, core = self.condition(test, verb, holds), test
        while isinstance(core, model.Logic) and len(core.operands) == 1:
            core = core.operands[0]
        return f"({words})" if nested and isinstance(core, model.Logic | model.Each) else words

    def _values(self, test: model.Logic, be: str) -> str:
        """`150 ≤ x ≤ 300 or x = 500` names its subject once. Nothing if the test has another shape."""
        ranges = [_range(each) for each in (test.operands if test.operator == "or" else (test,))]
        subjects = {self.quantity(each[0]) for each in ranges if each}
        if len(subjects) != 1 or not all(ranges):
            return ""
        values = [" to ".join(map(self.quantity, each[1:])) for each in ranges if each]
        return f"{subjects.pop()} {be} {joined(values, 'or')}"

    def _comparison(self, test: model.Comparison, sign: str, verb: str) -> str:
        left, sign, right = _subject_first(test, sign)
        text = isinstance(right, model.Literal) and isinstance(right.value, str)
        bound = self._term(right) if isinstance(_core(right), model.If) else self.quantity(right)
        counted = isinstance(left, model.Measure) and left.what in ("count", "models", "units")
        words = "fewer than" if counted and sign == "<" else _SIGNS[sign]
        bound = bound if text and sign == "=" else f"{words} {bound}"
        be = f"{verb} be" if verb else "is"
        match left, right:
            case model.Measure(what="count"), model.Literal(value=0) if sign in "≤=":
                return f"there {be} no {self.counted(left.picks)}"
            case model.Measure(what="count"), model.Literal(value=number) if sign != "≠":
                return f"there {'are' if not verb and number != 1 else be} {bound} {self.counted(left.picks)}"
            case model.Measure(what="models", picks=model.Place() as place), model.Literal(
                dimension="models"
            ):
                return f"{self.picks(place)} {f'{verb} have' if verb else 'has'} {bound}"
            case model.Gathered(figure=None), model.Literal(value=1) if sign == "≤":
                return f"there {be} at most one sort of {self.counted(left.picks)}"
            case model.Measure(what="cost", dimension="points"), _ if verb:
                return f"{self.counted(left.picks)} {verb} cost {bound}"
        return f"{self.quantity(left)} {be} {bound}"

    def _exists(self, picks: model.Selection, verb: str, holds: bool) -> str:
        if not (isinstance(picks, model.Narrowed) and picks.how in ("is", "with")):
            return f"there {f'{verb} be' if verb else 'is'} {'some' if holds else 'no'} {self.counted(picks)}"
        plain, stated = ("count as", "counts as") if picks.how == "is" else ("have", "has")
        what = self._bracketed(picks.by)
        if not isinstance(picks.picks, model.Place):
            does = f"{verb if holds else 'may'} {plain}" if verb else stated
            return f"{'some' if holds else 'no'} {self.counted(picks.picks)} {does} {what}"
        does = f"{verb or 'does'} not {plain}" if not holds else f"{verb} {plain}" if verb else stated
        return f"{self.picks(picks.picks)} {does} {what}"

    def quantity(self, value: model.Quantity) -> str:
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
        raise AssertionError(value)

    def stat(self, name: str, picks: model.Selection) -> str:
        whose = self.counted(picks)
        if isinstance(picks, model.Place) and whose in _PLACES.values():
            return f"its {name}" if whose == "it" else f"{whose}'s {name}"
        return f"the {name} of {whose}"

    def _per(self, value: model.Per) -> str:
        step = self.quantity(value.step)
        if isinstance(value.step, model.Literal) and value.step.value == 1:
            match value.base:
                case model.Measure(what="count", picks=picks):
                    return f"{self._term(value.amount)} for each {self.counted(picks)}"
                case model.Measure(what="models" | "units" as what, picks=picks):
                    return f"{self._term(value.amount)} for each {what[:-1]} in {self.counted(picks)}"
        match value.base:
            case model.Measure(what="count", picks=picks):
                each = f"{step} {self.counted(picks)}"
            case model.Measure(what="models" | "units", picks=picks):
                each = f"{step} in {self.counted(picks)}"
            case model.AgreedLimit():
                each = f"{step} of the limit"
            case base:
                each = f"{step} of {self._term(base)}"
        each = f"{each} (a part counts too)" if value.rounded_up else f"full {each}"
        return f"{self._term(value.amount)} for each {each}"

    def _measure(self, value: model.Measure) -> str:
        picks = self.counted(value.picks)
        if value.what == "cost":
            return f"the {'' if value.dimension == POINTS else 'total '}{value.dimension} spent on {picks}"
        if value.what in ("price", "list price"):
            several = (
                "one model of "
                if picks == _PLACES["unit"]
                else ""
                if picks in _PLACES.values()
                else "one of each "
            )
            return f"the {value.what} of {several}{picks}"
        return f"the number of {'' if value.what == 'count' else f'{value.what} in '}{picks}"

    def _gathered(self, value: model.Gathered) -> str:
        picks = self.counted(value.picks)
        match value.figure:
            case None:
                return f"the number of different {picks}"
            case model.Stat(picks=model.Place(word="this"), stat=stat):
                figure = stat.name
            case other:
                figure = f"value of ({self.at_pick().quantity(other)})"
        how = {"sum": "total", "least": "lowest", "greatest": "highest", "distinct": "number of different"}
        among = "in" if isinstance(value.picks, model.Place) else "among"
        return f"the {how[value.how]} {figure} {among} {picks}"

    def _arithmetic(self, value: model.Arithmetic) -> str:
        operator, first = value.operator, value.operands[0]
        if operator == "define":
            return self._defined(value, lambda: self.quantity(first), f"“{as_written(value.span)}”")
        if operator == "as":
            unit = "" if value.dimension == PLAIN else f", in {value.dimension}"
            return self.quantity(first) + unit * isinstance(_core(first), model.Stat)
        if operator == "+":
            signed = (
                f"minus {self._term(taken)}" if (taken := _taken_away(each)) else f"plus {self._addend(each)}"
                for each in sorted(value.operands, key=lambda each: bool(_taken_away(each)))
            )
            return " ".join(signed).removeprefix("plus ")
        terms = [self._term(each) for each in value.operands]
        if operator == "%":
            return f"{terms[0]}% of {terms[1]}"
        if operator in ("least", "greatest"):
            return f"the {'lower' if operator == 'least' else 'higher'} of {joined(terms, 'and')}"
        if operator in _ROUNDINGS:
            return f"{self.quantity(first) if _is_sum(first) else terms[0]}, {_ROUNDINGS[operator]}"
        return f"minus {terms[0]}" if operator == "-" else f" {_OPERATORS[operator]} ".join(terms)

    def _addend(self, value: model.Quantity) -> str:
        match _core(value):
            case model.If(test=test, then=then, otherwise=model.Literal(value=0)):
                return f"({self._term(then)} if {self._clause(test)})"
        return self._term(value)

    def _term(self, value: model.Quantity) -> str:
        core = _core(value)
        compound = isinstance(core, model.If | model.Per) or (
            isinstance(core, model.Arithmetic) and core.operator != "%"
        )
        return f"({self.quantity(value)})" if compound else self.quantity(value)

    def counted(self, picks: model.Selection) -> str:
        return self.picks(picks) + " in the army" * (self.in_pick and _is_armywide(picks))

    def picks(self, picks: model.Selection) -> str:
        return self._defined(picks, lambda: self._picks(picks), as_written(picks.span))

    def _picks(self, picks: model.Selection) -> str:
        match picks:
            case model.Named():
                return joined(sorted({self._name(thing) for thing in picks.things}), "or")
            case model.Place(word="parent"):
                return self.holder
            case model.Place(word=str(word)):
                return self.home if word == "force" and not self.in_pick else _PLACES[word]
            case model.Place(word=Thing() as variable):
                return f"“{variable.name}”"
            case model.Either():
                return joined([self._bracketed(each) for each in picks.members], "or")
            case model.Narrowed():
                how = _NARROWINGS.get(picks.how, picks.how)
                return f"{self.picks(picks.picks)} {how} {self._bracketed(picks.by)}"
            case model.Where():
                return f"{self.picks(picks.picks)} (where {self.at_pick().condition(picks.test)})"
            case model.Related(how="copies"):
                return f"copies of {self._bracketed(picks.picks)}"
            case model.Related():
                return f"{picks.how} in {self.picks(picks.picks)}"
        raise AssertionError(picks)

    def _name(self, thing: Thing) -> str:
        called = thing.name if thing.is_entry else self.label(thing.name)
        return next((sort for sort in ENTRY_SORTS if thing is any_of(sort)), called)

    def _bracketed(self, picks: model.Selection) -> str:
        parts = picks.members if isinstance(picks, model.Either) else (picks,)
        plain = all(isinstance(each, model.Named | model.Place) for each in parts)
        return self.picks(picks) if plain else f"({self.picks(picks)})"

    def _defined(self, key: object, spell_out: Callable[[], str], name: str) -> str:
        if (key := (key, self.in_pick, self.holder)) not in self._said:
            words = spell_out()
            self._said[key] = words if len(words) <= _LONGEST_DEFINITION else name
        return self._said[key]


def joined(words: Sequence[str], last: str) -> str:
    """All of them, however many: a rule that was cut short would be another rule."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def _subject_first(test: model.Comparison, sign: str) -> tuple[model.Quantity, str, model.Quantity]:
    if isinstance(test.left, model.Literal):
        return test.right, sign.translate(_MIRRORED), test.left
    return test.left, sign, test.right


def _range(test: model.Condition) -> tuple[model.Quantity, ...]:
    """A figure and the one value that it has, or the two that it lies between."""
    parts = test.operands if isinstance(test, model.Logic) and test.operator == "and" else (test,)
    said = [_subject_first(each, each.sign) for each in parts if isinstance(each, model.Comparison)]
    match said if len(said) == len(parts) else []:
        case [(figure, "=", model.Literal() as value)]:
            return figure, value
        case [(figure, "≥", model.Literal() as least), (same, "≤", model.Literal() as most)]:
            return (figure, least, most) if English().quantity(figure) == English().quantity(same) else ()
    return ()


def _core(value: model.Quantity) -> model.Quantity:
    while isinstance(value, model.Arithmetic) and value.operator in ("define", "as"):
        value = value.operands[0]
    return value


def _taken_away(value: model.Quantity) -> model.Quantity | None:
    return value.operands[0] if isinstance(value, model.Arithmetic) and value.operator == "-" else None


def _is_sum(value: model.Quantity) -> bool:
    """Plain arithmetic, whose end a comma marks as well as a bracket would."""
    return isinstance(core := _core(value), model.Arithmetic) and core.operator in ("+", "×", "/")


def _is_armywide(picks: model.Selection) -> bool:
    while isinstance(picks, model.Where) or (
        isinstance(picks, model.Narrowed) and picks.how not in ("in", "own", "earlier")
    ):
        picks = picks.picks
    return isinstance(picks, model.Named) or (isinstance(picks, model.Related) and picks.how == "copies")
