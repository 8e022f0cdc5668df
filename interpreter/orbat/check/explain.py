"""What `--explain` adds: how each price adds up, and each rule's figures, whether it is kept or broken.

It is worked out after the check, so a check that is not explained pays nothing for it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import filterfalse, islice
from typing import Any, Literal

from attrs import asdict, frozen

from orbat.base import limits
from orbat.base.findings import UNDECIDED
from orbat.base.numbers import Exact, divide, for_json, format_number
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.check.facts import because, state_facts
from orbat.check.measurements import MAX_INPUTS_SHOWN, Measurements
from orbat.check.outcome import UNCHARGED, Outcome, span_to_dict
from orbat.check.reasons import state_comparison, why_false
from orbat.check.trace import Trace, trace_rule
from orbat.describe.names import name_of
from orbat.describe.picks import cost_of, option_name, pick_name
from orbat.describe.values import sentence
from orbat.engine import pricing
from orbat.engine.clause_precedence import CompiledTiers, decide
from orbat.engine.closures import Compiler
from orbat.engine.entries import Engine
from orbat.engine.picks import TICKS, EvaluationError, Frame, Pick, StepLimitError
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.currencies import unit_of
from orbat.model.operators import Connective, Metric, Operator

RuleResult = Literal["kept", "broken", "not applied", "unworkable"]

# Wording a figure is far more work than finding it. Charging for that keeps an explanation readably short.
_STEPS_PER_FIGURE = 100
_UNREAD = UNDECIDED - {"unworkable"}


@frozen
class PriceStep:
    """How one price in a sum was reached, if it is not simply the entry's printed price."""

    text: str
    source: Span


@frozen
class PriceSum:
    """One pick in one currency. `inside` are the sums of the terms that are sums themselves.

    `charged` is by category. It is given for points, and adds up to `cost`.
    """

    name: str
    line: int | None
    currency: str
    cost: Exact
    working: str
    charged: Mapping[str, Exact]
    steps: tuple[PriceStep, ...]
    inside: tuple["PriceSum", ...]


@frozen
class ExplainedRule:
    """One rule at one pick. `of` is the pick's name, or None for a rule of the whole army."""

    rule: str
    advice: bool
    of: str | None
    line: int | None
    result: RuleResult
    figures: tuple[str, ...]
    source: Span


@frozen
class Explanation:
    """`gap` says what is left out and why. It is empty if nothing is."""

    prices: tuple[PriceSum, ...] = ()
    rules: tuple[ExplainedRule, ...] = ()
    gap: str = ""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, value_serializer=_as_json) | {"gap": self.gap or None}


def _as_json(_owner: object, _field: object, value: object) -> object:
    if isinstance(value, Span):
        return span_to_dict(value)
    if isinstance(value, Fraction):
        return for_json(value)
    return list(value) if isinstance(value, tuple) else value


def explain(outcome: Outcome) -> Explanation:
    root, engine = outcome.army, outcome.engine
    if root is None or engine is None:
        return Explanation(gap="There is nothing to explain until the roster can be priced.")
    prices: list[PriceSum] = []
    rules: list[ExplainedRule] = []
    gap = ""
    # Explaining has a budget of steps of its own, and leaves the roster's as it found it.
    state = root.frame.state
    steps_left, state.steps = state.steps, limits.STEPS
    try:
        prices.extend(_price_sums(root, engine))
        if any(each.code in _UNREAD and each.severity == "error" for each in outcome.findings):
            gap = "No rule is judged until every line of the roster is understood."
        else:
            rules.extend(_explained_rules(root, engine.compiler))
    except (StepLimitError, RecursionError):
        gap = f"The rest is left out: explaining it is past the limit of {limits.STEPS:,} steps of work."
    except EvaluationError as error:
        gap = f"The rest is left out: {error}."
    finally:
        state.steps = steps_left
    return Explanation(tuple(prices), tuple(rules), gap)


def _explained_rules(root: Pick, compiler: Compiler) -> Iterator[ExplainedRule]:
    """In the order in which they are checked: the army's rules, and then each pick's."""
    for pick in (root, *root.inside):
        for rule, *_ in pick.compiled.rules:
            result, figures = _result_and_figures(rule, pick, compiler)
            of = pick.option.name if pick.parent else None
            yield ExplainedRule(rule.name, rule.advice, of, pick.line, result, tuple(figures), rule.span)


def _result_and_figures(rule: clauses.Rule, pick: Pick, compiler: Compiler) -> tuple[RuleResult, list[str]]:
    pick.frame.state.spend(_STEPS_PER_FIGURE)
    try:
        if (trace := trace_rule(rule, pick, compiler)) is None:
            assert rule.when
            return "not applied", [_not_applied(Trace(rule.when, compiler, pick, pick.frame))]
        if not trace.holds:
            return "broken", list(_figures(trace))
        return "not applied" if trace.is_waived else "kept", list(_figures(trace))
    except EvaluationError as error:
        return "unworkable", [f"It cannot be worked out: {error}."]


def _not_applied(guard: Trace) -> str:
    facts = because([guard])
    return f"It does not apply, because {facts}." if facts else "It does not apply."


def _figures(trace: Trace) -> Iterator[str]:
    trace.frame.state.spend(_STEPS_PER_FIGURE)
    guard = trace.guard
    if guard and not trace.parts:
        yield _not_applied(guard)
        if isinstance(guard.node, model.Comparison):
            yield f"For that: {state_comparison(guard).text}"
    elif trace.parts:
        if guard and trace.connective is Connective.IF:
            yield sentence(state_facts(guard))
        for index, part in enumerate(trace.parts):
            first, *others = _figures(part)
            yield f"Or: {first}" if index and trace.connective is Connective.OR else first
            yield from others
    elif isinstance(trace.node, model.Each):
        yield f"There is no {trace.node.picks.span.text} to check."
    elif isinstance(trace.node, model.Unlocked):
        all_fit = f"Everything in {name_of(trace.pick)} that needs a slot has one."
        yield from [all_fit] if trace.holds else (reason.text for reason in why_false(trace))
    elif isinstance(trace.node, model.Comparison):
        yield state_comparison(trace).text
    else:
        yield sentence(state_facts(trace))


def _price_sums(root: Pick, engine: Engine) -> Iterator[PriceSum]:
    """Each top-level pick in points, and in any other currency that it costs."""
    ruleset = engine.ruleset
    shown = (
        (index, it) for index, it in enumerate(ruleset.currencies) if it not in ruleset.hidden_currencies
    )
    points, *others = (_SumWriter(root.frame, engine.compiler, name, index) for index, name in shown)
    for pick in root.children:
        yield points.sum(pick)
        yield from (writer.sum(pick) for writer in others if writer.has_a_price(pick))


@frozen
class _SumWriter:
    """Writes sums in one currency, which has this index among the ruleset's. Points have index 0."""

    _army: Frame
    _compiler: Compiler
    _currency: str
    _index: int

    def has_a_price(self, pick: Pick) -> bool:
        return any(self._price(each) for each in (pick, *pick.inside))

    def sum(self, pick: Pick) -> PriceSum:
        self._army.state.spend(1 + len(pick.inside))
        parts = [inner for inner in pick.children if self._is_a_term(inner)]
        plain = [each for each in (pick, *filterfalse(self._is_a_sum, parts)) if each.bought]
        steps = [step for each in plain for step in self._steps(each, each.option.pricing[self._index])]
        cost, terms = cost_of(pick, self._index), self._terms(pick, parts)
        working = terms if terms == format_number(cost) else f"{terms} = {format_number(cost)}"
        charged = {} if self._index else self._charged(pick)
        unique, inside = tuple(dict.fromkeys(steps)), tuple(map(self.sum, filter(self._is_a_sum, parts)))
        currency = unit_of(self._currency, self._compiler.ruleset)
        return PriceSum(pick_name(pick), pick.line, currency, cost, working, charged, unique, inside)

    def _is_a_term(self, pick: Pick) -> bool:
        """What was bought is shown even at 0 points, since a player will look for it."""
        return self.has_a_price(pick) or bool(pick.bought and not self._index and not pick.compiled.brings)

    def _price(self, pick: Pick) -> Exact:
        return divide(pricing.price(pick, self._index), TICKS)

    def _is_a_sum(self, pick: Pick) -> bool:
        return pick.compiled.sized or any(map(self._price, pick.inside))

    def _terms(self, pick: Pick, parts: list[Pick]) -> str:
        price, lump, own, others = self._price(pick), [], [], []
        if self._is_for_all_models(pick):
            lump.append(f"{_signed(price * pick.size)} for all models")
        elif price or not parts or pick.compiled.sized:
            own.append(_signed(price))
        for inner in parts:
            cost, name = cost_of(inner, self._index), option_name(inner.option)
            if pick.compiled.sized and inner.option.per_model and inner.number == pick.size:
                own.append(f"{_signed(divide(cost, pick.size))} {name}")
            elif inner.number > 1 and not self._is_a_sum(inner):
                others.append(f"{inner.number} × {_signed(self._price(inner))} {name}")
            else:
                others.append(f"{_signed(cost)} {name}")
        terms = lump + ([_times(pick.size, own)] if pick.compiled.sized and own else own) + others
        return _times(pick.number, terms) if pick.number > 1 else " + ".join(terms)

    def _is_for_all_models(self, pick: Pick) -> bool:
        if not (pick.compiled.sized and pick.bought):
            return False
        clause = decide(pick.option.pricing[self._index], pick, pick.frame, 0)[0]
        return bool(clause and clause.for_all_models)

    def _charged(self, pick: Pick) -> dict[str, Exact]:
        ticks: defaultdict[str, Exact] = defaultdict(int)
        for each in (pick, *pick.inside):
            if cost := pricing.price(each, self._index) * each.size * each.total:
                category = pricing.category(each, self._army)
                ticks[category.name if category else UNCHARGED] += cost
        holders = pick.total // pick.number
        return {name: divide(total, TICKS * holders) for name, total in ticks.items()}

    def _steps(
        self, pick: Pick, tiers: CompiledTiers[clauses.Cost, Exact], is_usual: bool = False
    ) -> Iterator[PriceStep]:
        """The clause that set the price, and those behind its `usual`, which are shown even if plain."""
        clause, ticks = decide(tiers, pick, pick.frame, 0)
        if clause is None or (figure := clause.price.get(self._currency)) is None:
            return
        is_plain = isinstance(figure, model.Literal)
        if is_plain and len(tiers) == 1 and not (is_usual or clause.when):
            return
        place = next(at for at, tier in enumerate(tiers) if any(each.clause is clause for each in tier))
        weaker, frame = tiers[place + 1 :], pick.frame
        needs_usual = "usual" in self._compiler.needs(figure)
        models = pick.size if clause.for_all_models else 1
        if needs_usual:
            frame = frame.replacing(decide(weaker, pick, frame, 0)[1] * models)
        working = _as_written(figure, Measurements(self._compiler, pick, frame)) or figure.span.text
        condition = f" ({clause.when.span.text})" if clause.when else ""
        what, price = "its usual price" if is_usual else pick.option.name, divide(ticks * models, TICKS)
        yield PriceStep(f"{what} is {format_number(price)}: {working}{condition}", clause.span)
        if needs_usual:
            yield from self._steps(pick, weaker, is_usual=True)


def _as_written(figure: model.Quantity, at: Measurements) -> str:
    """How a price was reached, in the author's own words, with the inputs in them. Nothing for a number."""
    match figure:
        case model.Literal():
            return ""
        case model.Arithmetic(operator=Operator.AS, operands=(inner,)):
            return _as_written(inner, at)
        case model.If() if at.holds(figure.test):
            return ", ".join(filter(None, (_as_written(figure.then, at), f"as {figure.test.span.text}")))
        case model.If():
            return _as_written(figure.otherwise, at) or f"unless {figure.test.span.text}"
    is_define = isinstance(figure, model.Arithmetic) and figure.operator is Operator.DEFINE
    inputs = (
        each for each in islice(at.inputs(figure), MAX_INPUTS_SHOWN) if each.span != figure.span or is_define
    )
    words = listed(
        dict.fromkeys(f"{_input_name(each, at.unit(each))} is {at.number(each)}" for each in inputs)
    )
    return _input_name(figure, at.unit(figure)) + (words and f", where {words}")


def _input_name(node: model.Quantity, unit: str) -> str:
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


def _times(number: int, terms: list[str]) -> str:
    return f"{number} × {terms[0]}" if len(terms) == 1 else f"{number} × ({' + '.join(terms)})"


def _signed(amount: Exact) -> str:
    """In brackets where a minus or a fraction such as `66 2/3` would be misread in a sum."""
    text = format_number(amount)
    return f"({text})" if amount < 0 or "/" in text else text
