"""Writes each pick's cost out as a sum of the prices that the check stored."""

from collections.abc import Iterator, Mapping

from attrs import frozen

from orbat.base.numbers import Exact, divide, format_number
from orbat.base.spans import Span
from orbat.check.outcome import UNCHARGED
from orbat.check.workings import Workings
from orbat.describe.picks import cost_of, pick_name
from orbat.engine import pricing
from orbat.engine.picks import TICKS, Pick
from orbat.engine.plans import Engine
from orbat.engine.precedence import CompiledTiers, decide
from orbat.model import clauses
from orbat.model import expressions as model


@frozen
class Step:
    """How one price in a sum was found, where it is not simply the entry's printed price."""

    text: str
    source: Span


@frozen
class Sum:
    """One pick in one currency. `inside` are the sums of the terms that are sums themselves.

    `charged` is by category. It is given for points, and adds up to `cost`.
    """

    name: str
    line: int | None
    currency: str
    cost: Exact
    working: str
    charged: Mapping[str, Exact]
    steps: tuple[Step, ...]
    inside: tuple["Sum", ...]


def sums(root: Pick, engine: Engine) -> Iterator[Sum]:
    """Each top-level pick in points, and in any other currency that it costs."""
    adders = [_Adder(root, engine, place) for place in range(len(engine.ruleset.currencies))]
    for pick in root.children:
        yield from (adder.sum(pick) for adder in adders if adder is adders[0] or adder.has_a_price(pick))


class _Adder:
    def __init__(self, root: Pick, engine: Engine, place: int) -> None:
        self._army = root.frame
        self._compiler = engine.compiler
        self._place = place
        self._currency = engine.ruleset.currencies[place]

    def has_a_price(self, pick: Pick) -> bool:
        return any(self._price(each) for each in (pick, *pick.inside))

    def sum(self, pick: Pick) -> Sum:
        self._army.state.spend(1 + len(pick.inside))
        # What was bought is shown even at 0 points, since a player will look for it.
        parts = [
            inner
            for inner in pick.children
            if self.has_a_price(inner) or (inner.bought and not self._place and not inner.compiled.brings)
        ]
        nested = [inner for inner in parts if self._is_a_sum(inner)]
        steps = [
            step
            for each in (pick, *parts)
            if each is pick or not self._is_a_sum(each)
            for step in self._steps(each)
        ]
        cost, terms = cost_of(pick, self._place), self._terms(pick, parts)
        return Sum(
            pick_name(pick),
            pick.line,
            self._currency,
            cost,
            terms if terms == format_number(cost) else f"{terms} = {format_number(cost)}",
            {} if self._place else self._charged(pick),
            tuple(dict.fromkeys(steps)),
            tuple(map(self.sum, nested)),
        )

    def _price(self, pick: Pick) -> Exact:
        return divide(pricing.price(pick, self._place), TICKS)

    def _is_a_sum(self, pick: Pick) -> bool:
        return pick.compiled.sized or any(map(self._price, pick.inside))

    def _terms(self, pick: Pick, parts: list[Pick]) -> str:
        price, lump, own, others = self._price(pick), [], [], []
        if self._is_for_all_models(pick):
            lump.append(f"{_signed(price * pick.size)} for all models")
        elif price or not parts or pick.compiled.sized:
            own.append(_signed(price))
        for inner in parts:
            cost = cost_of(inner, self._place)
            if pick.compiled.sized and inner.option.per_model and inner.number == pick.size:
                own.append(f"{_signed(divide(cost, pick.size))} {inner.option.name}")
            elif inner.number > 1 and not self._is_a_sum(inner):
                others.append(f"{inner.number} × {_signed(self._price(inner))} {inner.option.name}")
            else:
                others.append(f"{_signed(cost)} {inner.option.name}")
        terms = lump + ([_times(pick.size, own)] if pick.compiled.sized and own else own) + others
        return _times(pick.number, terms) if pick.number > 1 else " + ".join(terms)

    def _is_for_all_models(self, pick: Pick) -> bool:
        if not (pick.compiled.sized and pick.bought):
            return False
        clause = decide(pick.option.pricing[self._place], pick, pick.frame, 0)[0]
        return bool(clause and clause.for_all_models)

    def _charged(self, pick: Pick) -> dict[str, Exact]:
        ticks: dict[str, Exact] = {}
        for each in (pick, *pick.inside):
            if cost := pricing.price(each, self._place) * each.size * each.total:
                category = pricing.category(each, self._army)
                name = category.name if category else UNCHARGED
                ticks[name] = ticks.get(name, 0) + cost
        holders = pick.total // pick.number
        return {name: divide(total, TICKS * holders) for name, total in ticks.items()}

    def _steps(self, pick: Pick) -> Iterator[Step]:
        if pick.bought:
            yield from self._decided(pick.option.name, pick.option.pricing[self._place], pick, False)

    def _decided(
        self, what: str, tiers: CompiledTiers[clauses.Cost, Exact], pick: Pick, always: bool
    ) -> Iterator[Step]:
        clause, ticks = decide(tiers, pick, pick.frame, 0)
        if clause is None or (figure := clause.price.get(self._currency)) is None:
            return
        is_plain = isinstance(figure, model.Literal)
        if is_plain and len(tiers) == 1 and not (always or clause.when):
            return
        place = next(at for at, tier in enumerate(tiers) if any(rival.clause is clause for rival in tier))
        weaker, frame = tiers[place + 1 :], pick.frame
        needs_usual = "usual" in self._compiler.needs(figure)
        models = pick.size if clause.for_all_models else 1
        if needs_usual:
            frame = frame.replacing(decide(weaker, pick, frame, 0)[1] * models)
        working = Workings(self._compiler).working(figure, pick, frame) or figure.span.text
        condition = f" ({clause.when.span.text})" if clause.when else ""
        yield Step(
            f"{what} is {format_number(divide(ticks * models, TICKS))}: {working}{condition}", clause.span
        )
        if needs_usual:
            yield from self._decided("its usual price", weaker, pick, True)


def _times(number: int, terms: list[str]) -> str:
    return f"{number} × {terms[0]}" if len(terms) == 1 else f"{number} × ({' + '.join(terms)})"


def _signed(amount: Exact) -> str:
    """In brackets where a minus or a fraction such as `66 2/3` would be misread in a sum."""
    text = format_number(amount)
    return f"({text})" if amount < 0 or "/" in text else text
