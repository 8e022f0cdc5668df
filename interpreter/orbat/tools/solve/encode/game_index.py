"""What holds for every army of one game: what can be inside what, at what price, and how many times.

Prices are in ticks, as in the engine. A `currency` that is a number is an index into `currencies`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from math import inf
from typing import TypeVar

from attrs import frozen

from orbat.analysis.bounds import Bounds, constant_count
from orbat.base.intervals import NOT_NEGATIVE, UNBOUNDED, Bound, Interval, only_value
from orbat.base.numbers import Exact
from orbat.engine.entries import CompiledEntry, Engine, Option
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Narrowing
from orbat.model.symbols import PLAIN, POINTS, Symbol, Value
from orbat.tools.solve.encode import restrictions
from orbat.tools.solve.encode.price_steps import price_step, shared_step
from orbat.tools.solve.encode.restrictions import Restriction
from orbat.tools.solve.interface import Deadline

# For each currency, a number of which a cost is always a multiple, if one is known.
_Steps = tuple[Exact | None, ...]
_Settings = Mapping[Symbol, Value]
T = TypeVar("T")


@frozen
class UpperBound:
    """No legal army has more than `maximum` of something, because of `restriction`."""

    maximum: int
    restriction: Restriction | None


@frozen(eq=False)
class PossibleContents:
    """What some options, and anything inside them, may be, change, be charged to and cost."""

    labels: frozenset[Symbol]
    changed_stats: frozenset[Symbol]
    categories: frozenset[Symbol]
    steps: _Steps
    refunds: bool


class SolverGameIndex:
    def __init__(
        self, engine: Engine, agreed: Mapping[str, Exact], settings: _Settings, deadline: Deadline
    ) -> None:
        self.engine, self.ruleset, self.deadline = engine, engine.ruleset, deadline
        self.currencies = engine.ruleset.currencies
        # The caches belong to this index, so that they are freed with it.
        self.with_brought, self.brought_under = cache(self._with_brought), cache(self._brought_under)
        self.price_range, self.max_count = cache(self._price_range), cache(self._max_count)
        self.contents, self.is_leaf = cache(self._contents), cache(self._is_leaf)
        self._options_under, self._steps = cache(self._find_options_under), cache(self._find_steps)
        self._own_contents = cache(self._find_own_contents)
        self._min_inside: dict[tuple[CompiledEntry, int], Bound] = {}
        # `fill --owned` replaces this with what the player's collection allows.
        self.max_owned: Callable[[CompiledEntry, Option], UpperBound | None] = lambda holder, option: None

        self.entries = self._entries_below(engine.army.compiled)
        self._options = [option for each in self.entries for option in self._options_under(each)]
        self.limits = _known_limits(engine, agreed, settings)
        # A member of a team has a limit of its own, so no one value stands for `points limit`.
        known = {} if engine.has_teams else self.limits
        self.bounds = Bounds(known, settings, refunds=False)
        if any(map(self._is_refund, self._options)):
            self.bounds = Bounds(known, settings, refunds=True)
            self.price_range.cache_clear()
        self.has_no_prices = all(self.price_range(option) == (0, 0) for option in self._options)

    # What can be inside what

    def _find_options_under(self, holder: CompiledEntry) -> list[Option]:
        options = (each for option in holder.options.values() for each in self.with_brought(holder, option))
        return list(dict.fromkeys(options))

    def _entries_below(self, top: CompiledEntry) -> list[CompiledEntry]:
        """The entry, and every entry that can be inside it."""
        return list(reachable([top], self._entries_under))

    def _entries_under(self, holder: CompiledEntry) -> list[CompiledEntry]:
        self.deadline.check()
        return [option.compiled for option in self._options_under(holder)]

    def breadth(self, compiled: CompiledEntry) -> int:
        """Roughly how many candidates it takes to spell out one pick of the entry."""
        return 1 + sum(len(each.options) for each in self._entries_below(compiled))

    def brought(self, holder: CompiledEntry, bringer: Option, entry: Symbol) -> Option:
        return holder.stray(self.ruleset.books[bringer.resolved.book].entries[entry])

    def _with_brought(self, holder: CompiledEntry, option: Option) -> tuple[Option, ...]:
        """The option, and all that it may put beside itself through `brings`."""
        found = [option]
        for each in found:
            for brought in each.resolved.brings:
                if all(brought.entry is not other.resolved.symbol for other in found):
                    found.append(self.brought(holder, each, brought.entry))
        return tuple(found)

    def _brought_under(self, holder: CompiledEntry) -> frozenset[Option]:
        options = holder.options.values()
        return frozenset(each for option in options for each in self.with_brought(holder, option)[1:])

    def _is_leaf(self, compiled: CompiledEntry) -> bool:
        """Whether all picks of the entry are alike, because it has no size and nothing to choose."""
        for each in reachable([compiled], lambda holder: (option.compiled for _, option in holder.has)):
            if each.sized or each.offers or any(option.resolved.brings for _, option in each.has):
                return False
        return True

    def _find_own_contents(self, compiled: CompiledEntry) -> PossibleContents:
        """The labels and stat changes of one pick, with the prices of what stands directly under it."""
        options = self._options_under(compiled)
        return PossibleContents(
            possible_labels(compiled),
            frozenset(compiled.stat_changes),
            frozenset(each for option in options for each in own_categories(option, compiled.is_force)),
            self._shared_steps(list(map(self._steps, options))),
            any(map(self._is_refund, options)),
        )

    def _contents(self, options: tuple[Option, ...]) -> PossibleContents:
        tops = {option.compiled for option in options}
        parts = list(map(self._own_contents, {each for top in tops for each in self._entries_below(top)}))
        return PossibleContents(
            frozenset().union(*(part.labels for part in parts)),
            frozenset().union(*(part.changed_stats for part in parts)),
            frozenset().union(*(part.categories for part in parts)),
            self._shared_steps([*map(self._steps, options), *(part.steps for part in parts)]),
            any(part.refunds for part in parts) or any(map(self._is_refund, options)),
        )

    # Prices

    def _price_range(self, option: Option, currency: int = 0) -> Interval:
        """The price of one that is bought, or of one model of a sized unit."""
        if (fixed := option.prices[currency]) is not None:
            return fixed, fixed
        name, costs = self.currencies[currency], [cost for tier in option.costs for cost in tier]
        low, high = self.bounds.of_tiers(option.costs, lambda cost: cost.price.get(name), (0, 0)) or UNBOUNDED
        if any(cost.for_all_models for cost in costs):
            # A model's share of such a price depends on the size, and so does any discount on it.
            return (-inf if low < 0 or any(map(_is_discount, costs)) else 0), inf
        return low, high

    def _is_refund(self, option: Option) -> bool:
        return any(self.price_range(option, currency)[0] < 0 for currency in range(len(self.currencies)))

    def _may_refund(self, option: Option) -> bool:
        """Whether the option, or anything inside it, can cost less than nothing."""
        return option.compiled in self._holders_of_refunds or self._is_refund(option)

    @cached_property
    def _holders_of_refunds(self) -> set[CompiledEntry]:
        """This looks upwards from each refund, because looking down from each option is slow."""
        holders: dict[CompiledEntry, list[CompiledEntry]] = {}
        for compiled in self.entries:
            for option in self._options_under(compiled):
                holders.setdefault(option.compiled, []).append(compiled)
        refunding = [each for each in self.entries if any(map(self._is_refund, self._options_under(each)))]
        return set(reachable(refunding, lambda each: holders.get(each, ())))

    def _find_steps(self, option: Option) -> _Steps:
        return tuple(
            price_step(option.costs, name, self._step_of_all_prices[name]) if fixed is None else fixed
            for name, fixed in zip(self.currencies, option.prices, strict=True)
        )

    @cached_property
    def _step_of_all_prices(self) -> dict[str, Exact | None]:
        costs = {tiers for option in self._options for tiers in (option.costs, option.resolved.costs)}
        if any(cost.for_all_models for tiers in costs for tier in tiers for cost in tier):
            return dict.fromkeys(self.currencies)
        steps = {name: [price_step(tiers, name, 0) for tiers in costs] for name in self.currencies}
        return {name: shared_step(found) for name, found in steps.items()}

    def _shared_steps(self, steps: list[_Steps]) -> _Steps:
        return tuple(shared_step({each[index] for each in steps}) for index in range(len(self.currencies)))

    def min_cost(self, option: Option, currency: int = 0) -> Bound:
        """The least that one bought pick can cost, with what it must take and every refund that it may."""
        own, key = self.price_range(option, currency)[0], (option.compiled, currency)
        if key not in self._min_inside:
            # An entry may contain itself, so a safe answer is stored before the real one is worked out.
            self._min_inside[key] = -inf if self.bounds.refunds else 0
            self._min_inside[key] = self._cost_of_required(*key) + self._cost_of_refunds(*key)
        return -inf if own < 0 and option.resolved.sized else own + self._min_inside[key]

    def _cost_of_required(self, holder: CompiledEntry, currency: int) -> Bound:
        cost: Bound = 0
        counted: set[Option] = set()
        for required in holder.required:
            number = constant_count(required.offer.minimum)
            options = [each for each in holder.options.values() if required in each.counted_by]
            if options and number and number > 0 and not required.offer.when and counted.isdisjoint(options):
                counted.update(options)
                cost += number * max(0, min(self.min_cost(each, currency) for each in options))
        return cost

    def _cost_of_refunds(self, holder: CompiledEntry, currency: int) -> Bound:
        cost: Bound = 0
        for option in holder.options.values() if self.bounds.refunds else ():
            if option.resolved.brings and any(map(self._may_refund, self.with_brought(holder, option))):
                return -inf
            if not self._may_refund(option):
                continue
            bound = self.max_count(holder, option)
            if option.included or (self.min_cost(option, currency) < 0 and (option.per_model or not bound)):
                return -inf
            if bound and bound.maximum and self.min_cost(option, currency) < 0:
                cost += bound.maximum * self.min_cost(option, currency)
        return cost

    # How many there can be

    def max_affordable(self, option: Option, models: bool = False) -> UpperBound | None:
        """How many picks of the option, or how many of its `models`, the points can buy."""
        if self.bounds.refunds or option.included or POINTS not in self.limits:
            return None
        price = self.price_range(option)[0] if models else self.min_cost(option)
        if price <= 0:
            return None
        return UpperBound(int(self.limits[POINTS] // price), restrictions.of_spending(POINTS))

    def _max_count(self, holder: CompiledEntry, option: Option) -> UpperBound | None:
        """How many a roster can name under one holder. For an `each model` option, how many per model."""
        found = [self.max_affordable(option), self.max_owned(holder, option), *self._offered(holder, option)]
        limits = option.resolved.limits
        dimensions = {each.maximum.dimension for tier in limits for each in tier if each.maximum}
        if limits and dimensions <= {PLAIN}:
            maximum = (self.bounds.of_tiers(limits, lambda limit: limit.maximum, None) or UNBOUNDED)[1]
            found.append(_upper_bound(maximum, restrictions.of_limit(option.resolved)))
        return min(filter(None, reversed(found)), key=lambda each: each.maximum, default=None)

    def _offered(self, holder: CompiledEntry, option: Option) -> Iterator[UpperBound | None]:
        included = included_count(holder, option)
        if included and holder.sized and not option.per_model:
            return
        if not option.offered_by:
            yield UpperBound(included, None)
        per_swap = option.swap[1].number if option.swap else 1
        for counter in option.counted_by:
            offer = counter.offer
            always_applies = not offer.when or option.offered_by == [counter]
            if offer.maximum and offer.maximum.dimension == PLAIN and always_applies:
                maximum = max(0, self.bounds.of(offer.maximum)[1]) * per_swap + included
                yield _upper_bound(maximum, restrictions.of_offer(offer, holder.name))

    # What the rulebook's expressions can do, which decides how much a model has to spell out

    @cached_property
    def _expressions(self) -> set[model.Expression]:
        found = {clause for compiled in self.entries for clause in _clauses_of(compiled)}
        found.update(ban for book in self.ruleset.books.values() for ban in book.army.bans)
        return model.everything_in(*(node for clause in found for node in clauses.expressions_of(clause)))

    @cached_property
    def _likely_needed(self) -> frozenset[Symbol]:
        tests = (rule.test for each in self.entries if holds_units(each) for rule, *_ in each.rules)
        named = (node.symbols for node in model.everything_in(*tests) if isinstance(node, model.Named))
        required = (book.required for book in self.ruleset.books.values())
        return frozenset(each for group in (*named, *required) for each in group if each.sort != "category")

    def is_likely_needed(self, option: Option) -> bool:
        """Whether a rule of an army or a force names it, or a limit requires it."""
        return not self._likely_needed.isdisjoint(option.compiled.labels)

    @cached_property
    def order_matters(self) -> bool:
        """Whether the order of a roster's lines can change a price or a verdict."""
        nodes = self._expressions
        return any(isinstance(node, model.Narrowed) and node.how is Narrowing.EARLIER for node in nodes)

    @cached_property
    def tells_copies_apart(self) -> bool:
        return self.order_matters or any(map(self._singles_out_a_pick, self._expressions))

    def _singles_out_a_pick(self, node: model.Expression) -> bool:
        """Whether it can treat one of two equal units differently, as `Knights except this` does."""
        match node:
            case model.Place(word=Symbol()):
                return True
            case model.Narrowed(how=Narrowing.IS | Narrowing.IS_OR_HAS | Narrowing.EXCEPT):
                needs = self.engine.compiler.needs
                return bool(needs(node.by)) and not (isinstance(node.picks, model.Place) or needs(node.picks))
        return False

    def needs_slot_per_copy(self, option: Option) -> bool:
        """Whether `3 Cannon` must be three slots, where one slot with the number 3 would be smaller."""
        if has_separate_picks(option) and self.tells_copies_apart:
            return True
        return option.one_by_one and not option.per_model


def reachable(starts: Iterable[T], next_of: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """The starts and all that they lead to, each once, the nearest first."""
    found, seen = list(starts), set()
    for each in found:
        if each not in seen:
            seen.add(each)
            yield each
            found += next_of(each)


def holds_units(compiled: CompiledEntry) -> bool:
    return compiled.sort in ("army", "force")


def has_separate_picks(option: Option) -> bool:
    """Whether the engine makes a pick for each copy. `2 Cannon` is two picks, but `2 Spear` is one."""
    return option.resolved.symbol.sort in ("unit", "force") and not option.per_model


def possible_labels(compiled: CompiledEntry) -> frozenset[Symbol]:
    return compiled.labels | {label.symbol for label, _ in compiled.conditional_kinds}


def included_count(holder: CompiledEntry, option: Option) -> int:
    """How many picks of the option the holder may come with."""
    numbers = [clause.number or 1 for clause, each in holder.has if each is option]
    return len(numbers) if option.resolved.sized else sum(numbers)


def own_categories(option: Option, at_top: bool) -> list[Symbol]:
    """The categories that a pick may itself be charged to. `at_top` is directly in an army or a force."""
    if option.charged_as:
        return option.categories_as
    resolved = option.resolved
    declared = resolved.categories if at_top or resolved.symbol.sort == "force" else ()
    return [label.symbol for tier in (*declared, *resolved.charges) for label in tier]


def _known_limits(engine: Engine, agreed: Mapping[str, Exact], settings: _Settings) -> dict[str, Exact]:
    """The limits that the players agreed, and those that the rulebook always sets to a constant."""
    limits, bounds = dict(agreed), Bounds({}, settings)
    deciding = {each.value.dimension: each for each in reversed(engine.army.resolved.set_limits)}
    for currency, limit in deciding.items():
        if not limit.when and (value := only_value(bounds.of(limit.value))) is not None:
            limits.setdefault(currency, value)
    return limits


def _upper_bound(maximum: Bound, restriction: Restriction) -> UpperBound | None:
    return None if isinstance(maximum, float) else UpperBound(max(0, maximum // 1), restriction)


def _is_discount(cost: clauses.Cost) -> bool:
    """Whether it can take the usual price below zero."""
    bounds = Bounds(refunds=False, unknown_limit=NOT_NEGATIVE)
    return any(model.has_usual(part) and bounds.of(part, NOT_NEGATIVE)[0] < 0 for part in cost.price.values())


def _clauses_of(compiled: CompiledEntry) -> Iterable[clauses.Clause]:
    resolved = compiled.resolved
    for tier in (*resolved.costs, *resolved.categories, *resolved.charges, *resolved.limits):
        yield from tier
    for rows in (
        compiled.rules,
        compiled.conditional_includes,
        compiled.conditional_kinds,
        compiled.set_limits,
    ):
        yield from (row[0] for row in rows)
    yield from (each.offer for each in compiled.offers)
    yield from (change.clause for changes in compiled.stat_changes.values() for change in changes)
    yield from resolved.profile
