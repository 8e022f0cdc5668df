"""What holds for every army of one game: what can stand under what, at what least price, and how often."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from math import inf

from attrs import frozen

from orbat.analysis.bounds import Bounds
from orbat.base.intervals import NOT_NEGATIVE, UNBOUNDED, Bound, Interval
from orbat.base.numbers import Exact
from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry, Engine
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import PLAIN, POINTS, Symbol, Value
from orbat.tools.solve.encode import restrictions
from orbat.tools.solve.encode.price_steps import price_step, shared_step
from orbat.tools.solve.encode.restrictions import Cause
from orbat.tools.solve.floors import Floors
from orbat.tools.solve.interface import Clock
from orbat.tools.solve.traits import Traits


@frozen
class Ceiling:
    """No legal army has more, because of `cause`."""

    maximum: int
    cause: Cause | None


@frozen(eq=False)
class Contents:
    """What may be at or below some options. Each cost is a multiple of its `steps`, where that is known."""

    labels: frozenset[Symbol]
    changed_stats: frozenset[Symbol]
    charges: frozenset[Symbol]
    steps: tuple[Exact | None, ...]
    refunds: bool


class Atlas:
    def __init__(
        self, engine: Engine, agreed: Mapping[str, Exact], settings: Mapping[Symbol, Value], clock: Clock
    ) -> None:
        self.engine, self.currencies, self.clock = engine, engine.ruleset.currencies, clock
        self.beside, self.contents, self.is_leaf = (
            cache(self._beside),
            cache(self._contents),
            cache(self._is_leaf),
        )
        self.ceiling, self._own = cache(self._ceiling), cache(self._own_contents)
        self.brought_under, self._under = cache(self._brought_under), cache(self._options_under)
        self.prices, self.steps = cache(self._prices), cache(self._price_steps)
        self.owned: Callable[[CompiledEntry, Option], Ceiling | None] = lambda holder, option: None
        self.plans = self.below(engine.army.compiled)
        traits = Traits(engine, self.plans)
        self.ordered, self.tells_apart, self.asked_for = traits.ordered, traits.tells_apart, traits.asked_for
        self.floor = Floors(self).floor
        self.limits = self._settled(agreed, settings)
        # A member of a team has a limit of its own, so no one figure stands for `points limit`.
        known = {} if engine.has_teams else self.limits
        self.estimates = Bounds(known, settings, refunds=False)
        options = [option for compiled in self.plans for option in self._under(compiled)]
        if any(map(self._is_refund, options)):
            self.estimates = Bounds(known, settings, refunds=True)
            self.prices.cache_clear()
        self.is_free = all(self.prices(option) == (0, 0) for option in options)

    def _settled(self, agreed: Mapping[str, Exact], settings: Mapping[Symbol, Value]) -> dict[str, Exact]:
        limits = dict(agreed)
        for limit in self.engine.army.resolved.set_limits:
            low, high = Bounds({}, settings, refunds=True).of(limit.value)
            rivals = [
                each
                for each in self.engine.army.resolved.set_limits
                if each.value.dimension == limit.value.dimension
            ]
            if limit is rivals[0] and not limit.when and low == high and not isinstance(low, float):
                limits.setdefault(limit.value.dimension, low)
        return limits

    def _options_under(self, compiled: CompiledEntry) -> list[Option]:
        return list(
            dict.fromkeys(
                each for option in compiled.options.values() for each in self.beside(compiled, option)
            )
        )

    def below(self, top: CompiledEntry) -> list[CompiledEntry]:
        """It, and every plan that can be inside it."""
        found, seen = [top], {top}
        for compiled in found:
            self.clock.check()
            new = [
                each
                for each in dict.fromkeys(option.compiled for option in self._under(compiled))
                if each not in seen
            ]
            seen.update(new)
            found += new
        return found

    def breadth(self, compiled: CompiledEntry) -> int:
        """Roughly how many candidates it takes to spell out one pick of it."""
        return 1 + sum(len(each.options) for each in self.below(compiled))

    def brought(self, holder: CompiledEntry, bringer: Option, entry: Symbol) -> Option:
        return holder.stray(self.engine.ruleset.books[bringer.resolved.book].entries[entry])

    def _beside(self, holder: CompiledEntry, option: Option) -> tuple[Option, ...]:
        """It, and all that it may bring."""
        found = [option]
        for each in found:
            for brought in each.resolved.brings:
                if all(brought.entry is not other.resolved.symbol for other in found):
                    found.append(self.brought(holder, each, brought.entry))
        return tuple(found)

    def _brought_under(self, holder: CompiledEntry) -> frozenset[Option]:
        return frozenset(
            each for option in holder.options.values() for each in self.beside(holder, option)[1:]
        )

    def _is_leaf(self, compiled: CompiledEntry) -> bool:
        """Whether all picks of it are alike."""
        found, seen = [compiled], {compiled}
        for each in found:
            if each.sized or each.terms or any(option.resolved.brings for _, option in each.has):
                return False
            found += [option.compiled for _, option in each.has if option.compiled not in seen]
            seen.update(found)
        return True

    def _prices(self, option: Option, place: int = 0) -> Interval:
        """Of one that is bought, or of one model."""
        if (fixed := option.prices[place]) is not None:
            return fixed, fixed
        low, high = (
            self.estimates.of_tiers(option.costs, lambda cost: cost.price.get(self.currencies[place]), (0, 0))
            or UNBOUNDED
        )
        if any(cost.for_all_models for tier in option.costs for cost in tier):
            # A model's share of such a price depends on the size, and so does any discount on it.
            discounted = any(_is_discount(cost) for tier in option.costs for cost in tier)
            return (-inf if low < 0 or discounted else 0), inf
        return low, high

    def _is_refund(self, option: Option) -> bool:
        return any(self.prices(option, place)[0] < 0 for place in range(len(self.currencies)))

    def may_refund(self, option: Option) -> bool:
        """Whether it, or anything inside it, can cost less than nothing."""
        return option.compiled in self._refunding or self._is_refund(option)

    @cached_property
    def _refunding(self) -> set[CompiledEntry]:
        """Found upwards from each refund, as to look down from each option takes long in a large book."""
        holders: dict[CompiledEntry, list[CompiledEntry]] = {}
        for compiled in self.plans:
            for option in self._under(compiled):
                holders.setdefault(option.compiled, []).append(compiled)
        waiting = [compiled for compiled in self.plans if any(map(self._is_refund, self._under(compiled)))]
        found = set(waiting)
        while waiting:
            new = set(holders.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found

    def _own_contents(self, compiled: CompiledEntry) -> Contents:
        """Of one pick, and the prices of what stands directly under it."""
        options = self._under(compiled)
        return Contents(
            compiled.labels | {label.symbol for label, _ in compiled.conditional_kinds},
            frozenset(compiled.stat_changes),
            frozenset(each for option in options for each in categories(option, compiled.is_force)),
            self._steps(list(map(self.steps, options))),
            any(map(self._is_refund, options)),
        )

    def _contents(self, options: tuple[Option, ...]) -> Contents:
        plans = [*dict.fromkeys(option.compiled for option in options)]
        parts = [self._own(each) for each in {inner for compiled in plans for inner in self.below(compiled)}]
        return Contents(
            frozenset().union(*(part.labels for part in parts)),
            frozenset().union(*(part.changed_stats for part in parts)),
            frozenset().union(*(part.charges for part in parts)),
            self._steps([*map(self.steps, options), *(part.steps for part in parts)]),
            any(part.refunds for part in parts) or any(map(self._is_refund, options)),
        )

    def _price_steps(self, option: Option) -> tuple[Exact | None, ...]:
        """By currency, a number of which its cost is always a multiple."""
        return tuple(
            price_step(option.costs, currency, self._grains[currency]) if fixed is None else fixed
            for currency, fixed in zip(self.currencies, option.prices, strict=True)
        )

    @cached_property
    def _grains(self) -> dict[str, Exact | None]:
        """By currency, a number of which every price is a multiple, also one that is made of others."""
        costs = {
            tiers
            for compiled in self.plans
            for each in self._under(compiled)
            for tiers in (each.costs, each.resolved.costs)
        }
        if any(cost.for_all_models for tiers in costs for tier in tiers for cost in tier):
            return dict.fromkeys(self.currencies)
        steps = {
            currency: [price_step(tiers, currency, 0) for tiers in costs] for currency in self.currencies
        }
        return {currency: shared_step(found) for currency, found in steps.items()}

    def _steps(self, prices: list[tuple[Exact | None, ...]]) -> tuple[Exact | None, ...]:
        return tuple(shared_step({each[place] for each in prices}) for place in range(len(self.currencies)))

    def affordable(self, option: Option, models: bool = False) -> Ceiling | None:
        """How many of it, or of its `models`, the points can buy."""
        if self.estimates.refunds or option.included or POINTS not in self.limits:
            return None
        price = self.prices(option)[0] if models else self.floor(option)
        return (
            Ceiling(int(self.limits[POINTS] // price), restrictions.of_spending(POINTS))
            if price > 0
            else None
        )

    def _ceiling(self, holder: CompiledEntry, option: Option) -> Ceiling | None:
        """How many a roster can name under one holder; if it is for each model, how many for each."""
        found = [self.affordable(option), self.owned(holder, option), *self._offered(holder, option)]
        limits = option.resolved.limits
        if limits and all(
            each.maximum.dimension == PLAIN for tier in limits for each in tier if each.maximum
        ):
            maximum = (self.estimates.of_tiers(limits, lambda limit: limit.maximum, None) or UNBOUNDED)[1]
            found.append(_ceiling(maximum, restrictions.of_limit(option.resolved)))
        return min(filter(None, reversed(found)), key=lambda each: each.maximum, default=None)

    def _offered(self, holder: CompiledEntry, option: Option) -> Iterator[Ceiling | None]:
        given = sum(
            1 if each.resolved.sized else said.number or 1 for said, each in holder.has if each is option
        )
        if given and holder.sized and not option.per_model:
            return
        if not option.offered_by:
            yield Ceiling(given, None)
        for terms in option.counted_by:
            offer = terms.offer
            if (
                offer.maximum
                and offer.maximum.dimension == PLAIN
                and (not offer.when or option.offered_by == [terms])
            ):
                each = option.swap[1].number if option.swap else 1
                maximum = max(0, self.estimates.of(offer.maximum)[1]) * each + given
                yield _ceiling(maximum, restrictions.of_offer(offer, holder.name))


def categories(option: Option, at_top: bool) -> list[Symbol]:
    """Those that a pick may itself be charged to."""
    resolved = option.resolved
    tiers = (
        (*resolved.categories, *resolved.charges)
        if at_top or resolved.symbol.sort == "force"
        else resolved.charges
    )
    return [option.category] if option.category else [label.symbol for tier in tiers for label in tier]


def _ceiling(maximum: Bound, cause: Cause) -> Ceiling | None:
    return None if isinstance(maximum, float) else Ceiling(max(0, maximum // 1), cause)


def _is_discount(cost: clauses.Cost) -> bool:
    """Whether it can take the usual price below zero."""
    bounds = Bounds(refunds=False, unknown_limit=NOT_NEGATIVE)
    return any(model.has_usual(part) and bounds.of(part, NOT_NEGATIVE)[0] < 0 for part in cost.price.values())
