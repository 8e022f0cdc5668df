"""Translates conditions, quantities and selections into plain English, for the army book.

It reads the resolved expressions that the checker runs, so the book cannot disagree with a verdict.
"""

from collections.abc import Callable
from typing import Self, assert_never

from attrs import evolve, field, frozen

from orbat.base.numbers import format_number
from orbat.base.text import joined, listed
from orbat.describe.clauses import as_written, quote
from orbat.describe.names import shown_name
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Anchor, Connective, Metric, Narrowing, Operator, Relation, Sign
from orbat.model.shapes import as_told, is_armywide, unwrapped
from orbat.model.symbols import ENTRY_SORTS, MODELS, PLAIN, POINTS, UNITS, Symbol, any_of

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
_ANY_CHOICE = frozenset(map(any_of, ("unit", "model", "item")))
_INFIX = (Operator.ADD, Operator.MULTIPLY, Operator.DIVIDE)
# A chain of `define`s can double in length at every step, so a long one is called by its name instead.
_LONGEST_DEFINITION = 400


@frozen
class English:
    # What `force` means outside any force.
    home: str = "the army"
    # Whether the expression stands in an entry's block. There, a name that ranges over the army says so.
    in_pick: bool = False
    # Gives the name to print for a kind or a category.
    label: Callable[[str], str] = str
    # What `parent` is known to be.
    holder: Anchor = Anchor.PARENT
    # The units that are priced by the model, and their kinds.
    sized: frozenset[Symbol] = frozenset()
    # In a finding, gives the name of the pick that `this`, `parent` or the like is there.
    pick_name: Callable[[model.Place], str] | None = None
    _cache: dict[object, str] = field(factory=dict, alias="cache")

    def at_pick(self) -> Self:
        return evolve(self, in_pick=True, pick_name=None)

    # Conditions

    def rule(self, rule: clauses.Rule) -> str:
        return self.condition(rule.test, "should" if rule.advice else "must") + self.guard(rule)

    def guard(self, clause: clauses.Clause) -> str:
        """The clause's `when`, with its leading space, or nothing."""
        if not clause.when:
            return ""
        # A `when` is held like a `define`, but has no name to stand for it however long it is.
        when = clause.when
        if isinstance(when, model.Logic) and when.operator is Connective.DEFINE:
            when = when.operands[0]
        test = self.condition(when)
        # "Only if" would mislead before an "otherwise", and after "may not be taken".
        is_category = isinstance(clause, clauses.Label) and clause.word != "is"
        would_mislead = is_category or isinstance(clause, clauses.Cost | clauses.Limit | clauses.Ban)
        return f" if {test}" if would_mislead else f" (only if {test})"

    def condition(self, node: model.Condition, verb: str = "", holds: bool = True) -> str:
        """A demand if there is a `verb` such as `must`, else a statement. Without `holds` it is negated."""
        test = model.concrete(node)
        match test:
            case model.Logic():
                return self._logic(test, verb, holds)
            case model.Comparison():
                return self._comparison(test, test.sign if holds else test.sign.negated, verb)
            case model.Truth():
                return _truth(test.value, verb, holds)
            case model.Exists():
                return self._exists(test.picks, verb, holds)
            case model.HasStat():
                has = f"{verb or 'does'} not have" if not holds else f"{verb} have" if verb else "has"
                return f"{self._scoped(test.picks)} {has} the stat {test.stat.name}"
            case model.Matches() | model.Each() if not holds:
                return f"it {_be(verb)} untrue that ({self.condition(test)})"
            case model.Matches():
                return f"{self._scoped(test.left)} {_be(verb)} the same as {self._scoped(test.right)}"
            case model.Unlocked():
                return f"{'everything' if holds else 'not everything'} that needs a slot {_be(verb)} unlocked"
            case model.EachForce():
                return f"in each force, {self.at_pick().condition(test.test, verb)}"
            case model.Each():
                called = f" (call it “{test.variable.name}”)" if test.variable else ""
                rest = self.at_pick().condition(test.test, verb)
                return f"for each {self._scoped(test.picks)}{called}: {rest}"
            case _:
                assert_never(test)

    def _subcondition(self, test: model.Condition, verb: str = "", holds: bool = True) -> str:
        """A condition inside another expression, in brackets if it has several parts."""
        words = self.condition(test, verb, holds)
        while isinstance(test, model.Logic) and len(test.operands) == 1:
            test = test.operands[0]
        return f"({words})" if isinstance(test, model.Logic | model.Each) else words

    def _logic(self, test: model.Logic, verb: str, holds: bool) -> str:
        first, last, part = test.operands[0], test.operands[-1], self._subcondition
        match test.operator:
            case Connective.DEFINE:
                called = self._too_long(test, "a further condition", "“{}”")
                name = f"{called} {_be(verb)} {'true' if holds else 'false'}"
                return self._defined((test, verb, holds), lambda: self.condition(first, verb, holds), name)
            case Connective.NOT:
                return self.condition(first, verb, not holds)
            case Connective.AND | Connective.OR:
                if holds and (found := self._list_of_values(test, verb)):
                    return found
                if len(test.operands) == 1:
                    return self.condition(first, verb, holds)
                parts = [part(each, verb, holds) for each in test.operands]
                if (test.operator is Connective.AND) == holds:
                    return ", and ".join(parts)
                return f"either {', or '.join(parts)}"
            case _ if not holds:
                return f"it {_be(verb)} untrue that ({self.condition(test)})"
            case Connective.WHEN:
                return f"if {part(last)}, {part(first, verb)}"
            case Connective.UNLESS:
                return f"{part(first, verb)}, unless {part(last)}"
            case Connective.IF:
                return f"if {part(first)}, {part(test.operands[1], verb)}; otherwise {part(last, verb)}"
            case _:
                assert_never(test.operator)

    def _list_of_values(self, test: model.Logic, verb: str) -> str:
        """`150 ≤ x ≤ 300 or x = 500` as "x must be 150 to 300 or 500". Nothing for any other shape."""
        subjects: set[str] = set()
        values = []
        for part in test.operands if test.operator is Connective.OR else (test,):
            if not (found := _as_range(part)):
                return ""
            subjects.update(self.quantity(subject) for subject, _ in found)
            values.append(" to ".join(self._bare_count(value) for _, value in found))
        return f"{subjects.pop()} {_be(verb)} {joined(values, 'or')}" if len(subjects) == 1 else ""

    def _bare_count(self, value: model.Literal) -> str:
        """After "the number of models", a value does not say "models" again."""
        if value.dimension in (MODELS, UNITS) and not isinstance(value.value, str):
            return format_number(value.value)
        return self.quantity(value)

    def _comparison(self, test: model.Comparison, sign: Sign, verb: str) -> str:
        left, sign, right = _subject_first(test, sign)
        bound = self._term(right) if isinstance(unwrapped(right), model.If) else self.quantity(right)
        is_text = isinstance(right, model.Literal) and isinstance(right.value, str)
        if sign is Sign.LESS and isinstance(left, model.Measure) and left.what.is_count:
            bound = f"fewer than {bound}"
        elif not (is_text and sign is Sign.EQUAL):
            bound = f"{sign.english} {bound}"
        match left, right:
            case model.Measure(what=Metric.COUNT), model.Literal(value=number) if sign is not Sign.UNEQUAL:
                if number == 0 and sign in (Sign.AT_MOST, Sign.EQUAL):
                    return f"there {_be(verb)} no {self._scoped(left.picks)}"
                be = _be(verb) if verb or number == 1 else "are"
                return f"there {be} {bound} {self._counted(left.picks, number)}"
            case model.Measure(what=Metric.MODELS, picks=model.Place()), model.Literal(dimension="models"):
                return f"{self.picks(left.picks)} {f'{verb} have' if verb else 'has'} {bound}"
            case model.Gathered(figure=None), model.Literal(value=1) if sign is Sign.AT_MOST:
                return f"there {_be(verb)} at most one sort of {self._scoped(left.picks)}"
            case model.Measure(what=Metric.COST, dimension="points"), _ if verb:
                return f"{self._scoped(left.picks)} {verb} cost {bound}"
        return f"{self.quantity(left)} {_be(verb)} {bound}"

    def _exists(self, picks: model.Selection, verb: str, holds: bool) -> str:
        some = "some" if holds else "no"
        if not (isinstance(picks, model.Narrowed) and picks.how in (Narrowing.IS, Narrowing.WITH)):
            return f"there {_be(verb)} {some} {self._scoped(picks)}"
        infinitive, does = ("count as", "counts as") if picks.how is Narrowing.IS else ("have", "has")
        if not isinstance(picks.picks, model.Place):
            if verb:
                does = f"{verb if holds else 'may'} {infinitive}"
            return f"{some} {self._scoped(picks.picks)} {does} {self._bracketed(picks.by)}"
        if not holds:
            does = f"{verb or 'does'} not {infinitive}"
        elif verb:
            does = f"{verb} {infinitive}"
        return f"{self.picks(picks.picks)} {does} {self._bracketed(picks.by)}"

    # Quantities

    def quantity(self, node: model.Quantity) -> str:
        value = model.concrete(node)
        match value:
            case model.Literal():
                return value.value if isinstance(value.value, str) else quote(value)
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
                return f"{self._term(value.amount)} for each {self._step(value)}"
            case model.Gathered():
                return self._gathered(value)
            case model.If():
                then, other = self._term(value.then), self._term(value.otherwise)
                return f"{then} if {self._subcondition(value.test)}, otherwise {other}"
            case _:
                assert_never(value)

    def stat(self, name: str, picks: model.Selection) -> str:
        whose = self._scoped(picks)
        if isinstance(picks, model.Place) and isinstance(picks.word, Anchor) and self._is_short(picks.word):
            return f"its {name}" if picks.word is Anchor.THIS else f"{whose}'s {name}"
        return f"the {name} of {whose}"

    def _is_short(self, word: Anchor) -> bool:
        """Whether the place is called by a word or two, and so can take an apostrophe."""
        return not self.pick_name and (
            word is not Anchor.FORCE or self.in_pick or self.home == _PLACES[Anchor.ARMY]
        )

    def _step(self, rate: model.Per) -> str:
        """What follows "for each": `Levy`, or `full 500 points of the limit`."""
        step = self.quantity(rate.step)
        is_one = isinstance(rate.step, model.Literal) and rate.step.value == 1
        match rate.base:
            case model.Measure(what=Metric.COUNT, picks=picks):
                if is_one:
                    return self._counted(picks, 1)
                each = f"{step} {self._counted(picks)}"
            case model.Measure(what=Metric.MODELS | Metric.UNITS as what, picks=picks):
                if is_one:
                    return f"{'model' if what is Metric.MODELS else 'unit'} in {self._scoped(picks)}"
                each = f"{step} in {self._scoped(picks)}"
            case model.AgreedLimit():
                each = f"{step} of the limit"
            case base:
                each = f"{step} of {self._term(base)}"
        return f"{each} (a part counts too)" if rate.rounded_up else f"full {each}"

    def _measure(self, value: model.Measure) -> str:
        picks = self._scoped(value.picks)
        match value.what:
            case Metric.COST:
                currency = POINTS if value.dimension == POINTS else f"total {value.dimension}"
                return f"the {currency} spent on {picks}"
            case Metric.COUNT:
                return f"the number of {self._counted(value.picks)}"
            case Metric.MODELS | Metric.UNITS:
                return f"the number of {value.what.value} in {picks}"
            case Metric.PRICE | Metric.LIST_PRICE:
                word = value.picks.word if isinstance(value.picks, model.Place) else None
                if word is Anchor.UNIT or (word is Anchor.PARENT and self.holder is Anchor.UNIT):
                    picks = f"one model of {picks}"
                elif not isinstance(word, Anchor):
                    picks = f"one of each {picks}"
                elif self.sized and word is Anchor.PARENT:
                    picks += " (of one model, if it is priced by the model)"
                return f"the {value.what.value} of {picks}"
            case _:
                assert_never(value.what)

    def _gathered(self, value: model.Gathered) -> str:
        picks = self._scoped(value.picks)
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
        core = unwrapped(first)
        if operator is Operator.DEFINE:
            return self._defined(
                value, lambda: self.quantity(first), self._too_long(value, "a further figure", "“{}”")
            )
        if operator is Operator.AS:
            needs_unit = value.dimension != PLAIN and isinstance(core, model.Stat)
            return self.quantity(first) + (f", in {value.dimension}" if needs_unit else "")
        if operator is Operator.ADD:
            added = [self._addend(each) for each in value.operands if not _negated(each)]
            taken = [f"minus {self._term(each)}" for each in map(_negated, value.operands) if each]
            return f"{operator.row.english(*added)} {' '.join(taken)}".strip()
        if operator.row.needs_whole_units and isinstance(core, model.Arithmetic) and core.operator in _INFIX:
            # The comma before "rounded up" marks its end as well as a bracket would.
            return operator.row.english(self.quantity(first))
        return operator.row.english(*map(self._term, value.operands))

    def _addend(self, value: model.Quantity) -> str:
        match unwrapped(value):
            case model.If(test=test, then=then, otherwise=model.Literal(value=0)):
                return f"({self._term(then)} if {self._subcondition(test)})"
        return self._term(value)

    def _term(self, value: model.Quantity) -> str:
        """A quantity inside another, in brackets if it has several parts."""
        core = unwrapped(value)
        is_percent = isinstance(core, model.Arithmetic) and core.operator is Operator.PERCENT
        compound = isinstance(core, model.If | model.Per | model.Arithmetic) and not is_percent
        return f"({self.quantity(value)})" if compound else self.quantity(value)

    # Selections

    def picks(self, picks: model.Selection) -> str:
        return self._defined(picks, lambda: self._picks(picks), self._too_long(picks, "certain choices"))

    def _scoped(self, picks: model.Selection) -> str:
        """The selection, followed by "in the army" where a reader might think that it means this pick's."""
        return self.picks(picks) + (" in the army" if self.in_pick and is_armywide(picks) else "")

    def _counted(self, picks: model.Selection, number: object = None) -> str:
        """The selection after a number. `3 Levy` is three models in a roster, so say "units of Levy"."""
        named = picks
        while isinstance(named, model.Narrowed | model.Where | model.Related):
            named = named.picks
        symbols = named.symbols if isinstance(named, model.Named) else frozenset()
        if symbols & self.sized and all(symbol.sort == "unit" for symbol in symbols - self.sized):
            return f"{'unit' if number == 1 else 'units'} of {self._scoped(picks)}"
        return self._scoped(picks)

    def _picks(self, node: model.Selection) -> str:
        picks = model.concrete(node)
        match picks:
            case model.Named():
                return joined(self.alternatives(picks), "or")
            case model.Place():
                return self.pick_name(picks) if self.pick_name else self._place(picks.word)
            case model.Either():
                return joined(self.alternatives(picks), "or")
            case model.Narrowed() if (whole := as_told(picks)) is not picks:
                return self._picks(whole)
            case model.Where() if words := self._picks_of_kinds(picks):
                return words
            case model.Narrowed():
                how = _NARROWINGS.get(picks.how, picks.how.value)
                return f"{self._narrowed_further(picks.picks)} {how} {self._bracketed(picks.by)}"
            case model.Where():
                return f"{self._narrowed_further(picks.picks)} (where {self.at_pick().condition(picks.test)})"
            case model.Related(how=Relation.COPIES):
                return f"copies of {self._bracketed(picks.picks)}"
            case model.Related():
                return f"{picks.how.value} in {self.picks(picks.picks)}"
            case _:
                assert_never(picks)

    def alternatives(self, picks: model.Selection) -> list[str]:
        """The words for each member of `(A, B)`."""
        if isinstance(picks, model.Named):
            return ["choice"] if picks.symbols >= _ANY_CHOICE else sorted(set(map(self.name, picks.symbols)))
        if not isinstance(picks, model.Either):
            return [self.picks(picks)]
        kinds = [self._kinds_sought(each) for each in picks.members]
        common = [each for each in kinds[0] if each[1] and all(each in others for others in kinds)]
        if common and all(len(each) == 2 for each in kinds):
            others = (_is_or_not(*one) for each in kinds for one in each if one != common[0])
            return [f"{common[0][0]} that is {listed(dict.fromkeys(others), 'or')}"]
        return list(dict.fromkeys(map(self._bracketed, picks.members)))

    def _kinds_sought(self, picks: model.Selection) -> list[tuple[str, bool]]:
        """The kinds in `A where (this is B and this is not C)`, each with whether the picks have it."""
        match picks:
            case model.Where(picks=model.Named(symbols=symbols) as named, test=test):
                is_and = isinstance(test, model.Logic) and test.operator is Connective.AND
                kinds = list(
                    map(_kind_of_this, test.operands if isinstance(test, model.Logic) and is_and else (test,))
                )
                if all(kinds):
                    own = [] if symbols >= _ANY_CHOICE else [(self.picks(named), True)]
                    return own + [(self._bracketed(kind), holds) for kind, holds in filter(None, kinds)]
        return []

    def _picks_of_kinds(self, picks: model.Where) -> str:
        """Such a selection as "A that is not B". Nothing for any other."""
        kinds = sorted(self._kinds_sought(picks), key=lambda kind: not kind[1])
        if not kinds:
            return ""
        noun = kinds.pop(0)[0] if kinds[0][1] else "choice"
        return f"{noun} that is {joined([_is_or_not(*each) for each in kinds], 'and')}" if kinds else noun

    def _place(self, word: Anchor | Symbol) -> str:
        if isinstance(word, Symbol):
            return f"“{word.name}”"
        if word is Anchor.PARENT:
            return _PLACES[self.holder]
        return self.home if word is Anchor.FORCE and not self.in_pick else _PLACES[word]

    def _narrowed_further(self, picks: model.Selection) -> str:
        """Without brackets in `Levy other than Lord with Bow`, anyone would take the bow to be the lord's."""
        ends_in_a_name = isinstance(picks, model.Narrowed) and not isinstance(picks.by, model.Place)
        return f"({self.picks(picks)})" if ends_in_a_name else self.picks(picks)

    def name(self, symbol: Symbol) -> str:
        called = shown_name(symbol) if symbol.is_entry else self.label(shown_name(symbol))
        return next((sort for sort in ENTRY_SORTS if symbol is any_of(sort)), called)

    def _bracketed(self, picks: model.Selection) -> str:
        parts = picks.members if isinstance(picks, model.Either) else (picks,)
        plain = all(isinstance(each, model.Named | model.Place) for each in parts)
        return self.picks(picks) if plain else f"({self.picks(picks)})"

    def _too_long(self, node: model.Expression, vaguely: str, form: str = "{}") -> str:
        """A book quotes what is too long to spell out. A finding never quotes source."""
        return vaguely if self.pick_name else form.format(as_written(node.span))

    def _defined(self, node: object, spell_out: Callable[[], str], name: str) -> str:
        """Spells out once what a `define` may stand for, or gives its `name` if that would be too long."""
        key = node, self.in_pick, self.holder
        if key not in self._cache:
            words = spell_out()
            self._cache[key] = words if len(words) <= _LONGEST_DEFINITION else name
        return self._cache[key]


def _be(verb: str) -> str:
    return f"{verb} be" if verb else "is"


def _truth(value: bool | Symbol | None, verb: str, holds: bool) -> str:
    if value is None:
        return "the roster cannot be judged, and is undecided"
    if isinstance(value, Symbol):
        return f"“{value.name}” {_be(verb)} {'yes' if holds else 'no'}"
    if verb:
        return "this always holds" if value == holds else "this is not allowed"
    return "always" if value == holds else "never"


def _subject_first(test: model.Comparison, sign: Sign) -> tuple[model.Quantity, Sign, model.Quantity]:
    if isinstance(test.left, model.Literal):
        return test.right, sign.mirrored, test.left
    return test.left, sign, test.right


def _as_range(test: model.Condition) -> list[tuple[model.Quantity, model.Literal]]:
    """The subject and number of each comparison in `x = 5` or `1 ≤ x ≤ 3`. Empty for any other shape."""
    parts = test.operands if isinstance(test, model.Logic) and test.operator is Connective.AND else (test,)
    match [_subject_first(each, each.sign) if isinstance(each, model.Comparison) else None for each in parts]:
        case [(subject, Sign.EQUAL, model.Literal() as value)]:
            return [(subject, value)]
        case (one, Sign.AT_LEAST, model.Literal() as low), (other, Sign.AT_MOST, model.Literal() as high):
            return [(one, low), (other, high)]
    return []


def _negated(value: model.Quantity) -> model.Quantity | None:
    """The x of `-x`."""
    match value:
        case model.Arithmetic(operator=Operator.AS, operands=(inner,)):
            return _negated(inner)
        case model.Arithmetic(operator=Operator.NEGATE, operands=(inner,)):
            return inner
    return None


def _is_or_not(kind: str, holds: bool) -> str:
    return kind if holds else f"not {kind}"


def _kind_of_this(test: model.Condition) -> tuple[model.Selection, bool] | None:
    """The K of `this is K` or `this is not K`, and which of the two it is."""
    match test:
        case model.Logic(operator=Connective.NOT, operands=(inner,)) if found := _kind_of_this(inner):
            return found[0], not found[1]
        case model.Exists(
            picks=model.Narrowed(how=Narrowing.IS, picks=model.Place(word=Anchor.THIS), by=kind)
        ):
            return kind, True
    return None
