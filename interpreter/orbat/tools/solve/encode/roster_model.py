"""One CP-SAT model of the legal rosters in a scope, made from the expressions that the engine compiles."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar, assert_never

from orbat.check.game_setup import GameSetup
from orbat.engine.options import Option
from orbat.engine.picks import TICKS
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import Symbol, Value
from orbat.tools.solve.algebra import Algebra
from orbat.tools.solve.encode import conditions, legality, measures, pricing, quantities, selections
from orbat.tools.solve.encode.build_army import state
from orbat.tools.solve.encode.candidates import Scope, stands_alone
from orbat.tools.solve.encode.decision_variables import Wishes
from orbat.tools.solve.encode.linear import ONE, TRUE, UNKNOWN, Amount, Lit, one_if
from orbat.tools.solve.encode.restrictions import Cause
from orbat.tools.solve.encode.slots import Found, Frame, Slot
from orbat.tools.solve.interface import Clock, TooLarge

T = TypeVar("T")

# Text is only ever compared for equality, so each gets a number that no stat has.
_FIRST_TEXT = -1_000_003
_WORKING = object()


class Space:
    """Its solutions without `loose` are rosters, and with it they take in every legal roster besides.

    That holds unless it has met something that it cannot mirror, and is no longer `faithful`. A `blaming`
    model has a literal for each cause, under which alone that holds. A setting that is not given is chosen,
    and so is the limit, if any, in each of the `open_currencies`.
    """

    def __init__(
        self,
        scope: Scope,
        setup: GameSetup,
        settings: Mapping[Symbol, Value],
        clock: Clock,
        *,
        keep: bool = False,
        blaming: bool = False,
        open_currencies: Iterable[str] = (),
    ) -> None:
        self.scope, self.setup, self.clock, self._blaming = scope, setup, clock, blaming
        self.algebra, self.keeps = Algebra(), keep
        self.loose, self.faithful = self.algebra.choice(), True
        self.causes: dict[Cause, Lit] = {}
        self.texts: dict[str, int] = {}
        self.charges: dict[tuple[Slot, Slot], pricing.Charge] = {}
        self.possible: dict[tuple[Slot, Slot], list[Symbol | None]] = {}
        self.questions: list[tuple[clauses.Including, Lit, Slot]] = []
        self._answers: dict[Hashable, Any] = {}
        self._needs = scope.atlas.engine.compiler.needs
        self.sorted_out, self.within = cache(_sorted_out), cache(self._within)
        self.settings = {
            each.symbol: self.value(settings[each.symbol])
            if each.symbol in settings
            else self._any_value(each.default, each.choices)
            for each in scope.atlas.engine.ruleset.settings
        }
        self.open_limits = {
            each: (self.algebra.choice(), self._any_value(0, ()) * TICKS) for each in open_currencies
        }
        self.wishes = Wishes(self, keep)
        self.root = state(self, self.wishes.root)
        self._by_label: dict[Symbol, list[Slot]] = {}
        self._gaps = [slot for slot in self.root.inside if slot.gap]
        for slot in self.root.inside:
            if not slot.gap:
                kinds = (label.symbol for label, _ in slot.compiled.conditional_kinds)
                for label in (*slot.compiled.labels, *kinds, *slot.option.possible_categories):
                    self._by_label.setdefault(label, []).append(slot)
        self.advice = legality.judge(self, advised=keep and not blaming)
        self.spent = pricing.cost_of_one(self.root, 0)

    def _any_value(self, default: Value, choices: tuple[str, ...]) -> Amount:
        if isinstance(default, bool):
            return one_if(self.algebra.choice())
        if isinstance(default, str):
            codes = [self.value(choice).base for choice in choices]
            return self.algebra.number(min(codes), max(codes))
        return self.algebra.number(0, 10_000 + max(default, 0) // 1).doubted([self.loose], [self.loose])

    def asked(self, cause: Cause | None) -> Lit:
        if cause is None or not self._blaming:
            return TRUE
        if cause not in self.causes:
            self.causes[cause] = self.algebra.choice()
        return self.causes[cause]

    def unrolls(self, option: Option) -> bool:
        """Whether several of it need a slot each."""
        return (stands_alone(option) and self.scope.atlas.tells_apart) or (
            option.one_by_one and not option.per_model
        )

    def value(self, value: Value) -> Amount:
        if isinstance(value, str):
            return Amount(self.texts.setdefault(value, _FIRST_TEXT - len(self.texts)))
        return Amount(int(value) if isinstance(value, bool) else value)

    def _within(self, slot: Slot, holder: Slot | None) -> Amount:
        """How many of the slot are in one of a holder above it, or else in the whole army."""
        number, above = slot.number, slot.parent
        while above is not None and (holder is None or above.index != holder.index):
            number = self.algebra.times(number, above.number) if above.several else number
            above = above.parent
        if holder is not None and number.terms == slot.total.terms and number.base == slot.total.base:
            return slot.total
        return number

    def under(self, slot: Slot, holder: Slot, number: Amount) -> Amount:
        """How many of the slot are in so many of a holder at or above it."""
        if slot is holder:
            return number
        if number is holder.total:
            return slot.total
        return (
            self.within(slot, holder)
            if number is ONE
            else self.algebra.times(self.within(slot, holder), number)
        )

    def labelled(self, symbols: frozenset[Symbol], root: Slot) -> list[Slot]:
        """The slots of an army that may be of one of these."""
        slots = {slot for symbol in symbols for slot in self._by_label.get(symbol, ())}
        any_gap = bool(self.sorted_out(symbols)[0])
        slots.update(
            each
            for each in self._gaps
            if each.gap and (any_gap or not symbols.isdisjoint(each.gap.contents.labels))
        )
        return sorted((slot for slot in slots if slot.is_in(root)), key=lambda slot: slot.index)

    def once(self, question: Hashable, work: Callable[[], T], circular: T) -> T:
        """Both branches of an `if` are translated, so a figure may seem to need itself where it does not."""
        if question not in self._answers:
            self._answers[question] = _WORKING
            try:
                self._answers[question] = work()
            except TooLarge:
                self._answers[question] = circular
        answer: T = self._answers[question]
        return circular if answer is _WORKING else answer

    def asks(self, question: Hashable, work: Callable[[], Lit]) -> Lit:
        """A truth that seems to need itself gets a stand-in, which is tied to it once it is known."""
        if self._answers.get(question) is _WORKING:
            return self.once((question, "stand-in"), self.algebra.choice, TRUE)
        fresh, answer = question not in self._answers, self.once(question, work, None)
        if answer is None:
            return self.algebra.choice()
        if fresh and (question, "stand-in") in self._answers:
            self.algebra.same(answer, self._answers[question, "stand-in"])
        return answer

    def needs_usual(self, node: model.Quantity) -> bool:
        return "usual" in self._needs(node)

    def holds(self, clause: clauses.Clause, slot: Slot) -> Lit:
        return self.test(clause.when, slot, slot.frame) if clause.when else TRUE

    def select(self, node: model.Selection, slot: Slot, frame: Frame) -> Found:
        found: Found = self._translate(node, slot, frame)
        return found

    def number(self, node: model.Quantity, slot: Slot, frame: Frame) -> Amount:
        try:
            amount: Amount = self._translate(node, slot, frame)
        except TooLarge:
            return UNKNOWN
        return amount

    def test(self, node: model.Condition, slot: Slot, frame: Frame) -> Lit:
        try:
            literal: Lit = self._translate(node, slot, frame)
        except TooLarge:
            return self.algebra.choice()
        return literal

    def _translate(self, node: model.Expression, slot: Slot, frame: Frame) -> Any:
        needs = self._needs(node)
        key: Hashable = node
        if needs:
            bound = tuple(frame.bound.items()) if frame.bound else None
            key = (node, slot if "this" in needs else None, frame.usual if "usual" in needs else None, bound)
        if key not in frame.memo:
            self.clock.check()
            frame.memo[key] = _translated(node, slot, frame)
        return frame.memo[key]


def _translated(expression: model.Expression, slot: Slot, frame: Frame) -> Found | Amount | Lit:
    node = model.concrete(expression)
    match node:
        case model.Named():
            return selections.named(node, slot, frame)
        case model.Place():
            return selections.place(node, slot, frame)
        case model.Either():
            return selections.either(node, slot, frame)
        case model.Narrowed() | model.Where():
            return selections.narrowed(node, slot, frame)
        case model.Related():
            return selections.related(node, slot, frame)
        case model.Measure():
            return measures.measure(node, slot, frame)
        case model.Literal():
            return quantities.literal(node, slot, frame)
        case model.AgreedLimit():
            return quantities.agreed_limit(node, slot, frame)
        case model.Usual():
            return quantities.usual(node, slot, frame)
        case model.SettingValue():
            return quantities.setting(node, slot, frame)
        case model.Stat():
            return quantities.stat(node, slot, frame)
        case model.Arithmetic():
            return quantities.arithmetic(node, slot, frame)
        case model.Per():
            return quantities.per(node, slot, frame)
        case model.Gathered():
            return quantities.gathered(node, slot, frame)
        case model.If():
            return quantities.conditional(node, slot, frame)
        case model.Truth():
            return conditions.truth(node, slot, frame)
        case model.Comparison():
            return conditions.comparison(node, slot, frame)
        case model.Logic():
            return conditions.logic(node, slot, frame)
        case model.Exists():
            return conditions.exists(node, slot, frame)
        case model.Matches():
            return conditions.matches(node, slot, frame)
        case model.Each():
            return conditions.each(node, slot, frame)
        case _:
            assert_never(node)


def _sorted_out(symbols: frozenset[Symbol]) -> tuple[frozenset[Symbol], frozenset[Symbol]]:
    """The categories among them, and the rest."""
    categories = frozenset(symbol for symbol in symbols if symbol.sort == "category")
    return categories, symbols - categories
