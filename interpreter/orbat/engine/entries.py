"""Compiles entries, with their offers and the options that those give, when a roster first uses them."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from itertools import chain
from typing import TypeVar

from orbat.base.numbers import Exact, divide
from orbat.base.text import fold
from orbat.engine import quantities
from orbat.engine.clause_precedence import CompiledTiers, compile_tiers
from orbat.engine.closures import Compiler
from orbat.engine.dispatch import build
from orbat.engine.picks import ConditionFn, Frame, NumberFn, Pick
from orbat.engine.stats import CompiledStatChange
from orbat.model import clauses, offer_prices
from orbat.model import expressions as model
from orbat.model.operators import Narrowing
from orbat.model.ruleset import C, HiddenClause, ResolvedEntry, Ruleset, Tiers
from orbat.model.symbols import PLAIN, POINTS, Symbol, Value, any_of


class CompiledOffer:
    """If `one_is_fine`, taking a single choice satisfies the offer, so no more checking is needed."""

    def __init__(self, offer: clauses.Offer, engine: "Engine") -> None:
        self.offer = offer
        self._engine = engine
        minimum, maximum = quantities.literal_value(offer.minimum), quantities.literal_value(offer.maximum)
        self.one_is_fine = (
            all(bound is None or bound.dimension == PLAIN for bound in (offer.minimum, offer.maximum))
            and (offer.minimum is None or (minimum is not None and minimum <= 1))
            and (offer.maximum is None or (maximum is not None and maximum >= 1))
            and not (offer.given_up or (offer.apart and offer.must))
        )

    @cached_property
    def when(self) -> ConditionFn | None:
        return self._engine.test(self.offer)

    @cached_property
    def minimum(self) -> NumberFn | None:
        return self._engine.compiler.number(self.offer.minimum) if self.offer.minimum else None

    @cached_property
    def maximum(self) -> NumberFn | None:
        return self._engine.compiler.number(self.offer.maximum) if self.offer.maximum else None


class Option:
    """An entry as one holder may take it, which decides its price and its category there.

    `offered_by` are the offers that allow it. `counted_by` adds those that list the entry without this
    option's `as`, because it uses up their maximum too.
    """

    def __init__(self, engine: "Engine", book: Symbol, entry: Symbol, category: Symbol | None = None) -> None:
        self._engine = engine
        self._book = book
        self.entry = entry
        self.category = category
        self.offered_by: list[CompiledOffer] = []
        self.counted_by: list[CompiledOffer] = []
        self.listings: list[tuple[clauses.Offer, clauses.Choice]] = []
        self.at_top = False
        self.per_model = False
        self.included = False
        self.for_model_picks = False
        self.swap: tuple[clauses.Offer, clauses.Choice] | None = None
        # A force of a companion book is written with that book's title.
        self.suffix = f" as {category.name}" if category else ""

    @cached_property
    def resolved(self) -> ResolvedEntry:
        """Looked up only when needed, because most options are never taken."""
        book = self._engine.ruleset.books[self._book]
        return book.army if self.entry.sort == "army" else book.entries[self.entry]

    @cached_property
    def may_charge(self) -> bool:
        return bool(self.category or self.resolved.charges or self.entry.sort == "force")

    @cached_property
    def hidden_categories(self) -> list[HiddenClause]:
        """The house rules' categories for the entry, if the `as` of an older offer comes before them."""
        listings = [(offer, choice) for offer, choice in self.listings if choice.category]
        if not listings:
            return []
        newest = max(clauses.order_of(offer.house_rule) for offer, _ in listings)
        found = []
        for label in chain(*(self.resolved.categories if self.at_top else ()), *self.resolved.charges):
            is_new = clauses.order_of(label.house_rule) > newest
            if label.house_rule and is_new and (label.when or label.symbol is not self.category):
                found.append(HiddenClause(label, label.house_rule, listings[0][1].span, self.entry))
            if not label.when:
                break
        return found

    @cached_property
    def _overruling(self) -> list[clauses.Label]:
        """Those of the `hidden_categories` that allow no exceptions."""
        said = ("no exceptions", None) if self._engine.assumes_no_exceptions else ("no exceptions",)
        found = (each.clause for each in self.hidden_categories if each.house_rule.exceptions in said)
        return [each for each in found if isinstance(each, clauses.Label)]

    @cached_property
    def charged_as(self) -> Symbol | None:
        """Its `category`, unless a house rule always overrules that."""
        return self.category if all(label.when for label in self._overruling) else None

    @cached_property
    def charged_when(self) -> list[tuple[clauses.Label, ConditionFn]]:
        """The house rules that come before `charged_as` while their conditions hold."""
        condition = self._engine.compiler.condition
        return [(each, condition(each.when)) for each in self._overruling if each.when and self.charged_as]

    @property
    def categories_as(self) -> list[Symbol]:
        """Where its points can go, if it has a `charged_as`."""
        return [*(label.symbol for label, _ in self.charged_when), *filter(None, [self.charged_as])]

    @property
    def name(self) -> str:
        return self.entry.name + self.suffix

    @cached_property
    def compiled(self) -> "CompiledEntry":
        return self._engine.compiled(
            self.resolved, tuple(clause for offer, _ in self.listings for clause in offer.block)
        )

    @cached_property
    def possible_categories(self) -> frozenset[Symbol]:
        labels = (
            label.symbol for tier in (*self.resolved.categories, *self.resolved.charges) for label in tier
        )
        return frozenset(self.categories_as or labels)

    @cached_property
    def offer_prices(self) -> list[clauses.Cost]:
        return offer_prices.set_by_offers(self.listings)

    @cached_property
    def costs(self) -> Tiers[clauses.Cost]:
        """The prices that the holder's offers set with `at`, and the entry's own."""
        return offer_prices.in_order(
            self.offer_prices, self.resolved.costs, self._engine.assumes_no_exceptions
        )

    @cached_property
    def pricing(self) -> list[CompiledTiers[clauses.Cost, Exact]]:
        return [self._engine.pricing(self.costs, currency) for currency in self._engine.ruleset.currencies]

    @cached_property
    def prices(self) -> tuple[Exact | None, ...]:
        """By currency; None where it depends on the roster."""
        if not self.costs:
            return self._engine.free
        return tuple(_literal_price(self.costs, currency) for currency in self._engine.ruleset.currencies)

    @cached_property
    def needs_supplies(self) -> bool:
        return bool(self.included or self.for_model_picks or self.swap or self.resolved.brings)

    @cached_property
    def one_by_one(self) -> bool:
        """Whether each copy must be a pick of its own, because the price uses `earlier`."""
        figures = (part for tier in self.costs for cost in tier for part in (cost.when, *cost.price.values()))
        nodes = model.everything_in(*figures)
        return any(isinstance(node, model.Narrowed) and node.how is Narrowing.EARLIER for node in nodes)


V = TypeVar("V")


class Engine:
    """A ruleset compiled once, for any number of rosters.

    If it `assumes_no_exceptions`, an offer's `at` or `as` hides no house rule that says nothing about them.
    """

    def __init__(self, ruleset: Ruleset, assumes_no_exceptions: bool = False) -> None:
        self.ruleset, self.assumes_no_exceptions = ruleset, assumes_no_exceptions
        self.compiler = Compiler(ruleset, build)
        self.free: tuple[Exact, ...] = (0,) * len(ruleset.currencies)
        self._entries: dict[tuple[ResolvedEntry, tuple[clauses.Clause, ...]], CompiledEntry] = {}
        self.has_teams = any(book.teams for book in ruleset.books.values())
        self.army = Option(self, ruleset.main.symbol, ruleset.main.army.symbol)

    def compiled(self, resolved: ResolvedEntry, block: tuple[clauses.Clause, ...] = ()) -> "CompiledEntry":
        if (resolved, block) not in self._entries:
            self._entries[resolved, block] = CompiledEntry(self, resolved, block)
        return self._entries[resolved, block]

    def test(self, clause: clauses.Clause) -> ConditionFn | None:
        return self.compiler.condition(clause.when) if clause.when else None

    def pricing(self, costs: Tiers[clauses.Cost], currency: str) -> CompiledTiers[clauses.Cost, Exact]:
        tiers = self.figures(costs, lambda cost: cost.price.get(currency), 0)
        for candidate in (
            candidate for tier in tiers for candidate in tier if candidate.clause.for_all_models
        ):
            candidate.value = _per_model(candidate.value)
        return tiers

    def figures(
        self, tiers: Tiers[C], figure_of: Callable[[C], model.Quantity | None], default: V
    ) -> CompiledTiers[C, Exact | V]:
        def value(clause: C) -> tuple[Callable[[Pick, Frame], Exact | V], bool]:
            if (figure := figure_of(clause)) is None:
                return (lambda pick, frame: default), False
            return self.compiler.number(figure), "usual" in self.compiler.needs(figure)

        return compile_tiers(tiers, self.compiler, value)


def _fixed_category(labels: Tiers[clauses.Label]) -> Symbol | None:
    return labels[0][0].symbol if labels else None


class CompiledEntry:
    """The reader looks inside many entries that a roster does not take, so most parts are compiled late."""

    def __init__(self, engine: Engine, resolved: ResolvedEntry, block: tuple[clauses.Clause, ...]) -> None:
        self._engine = engine
        self.resolved, self.symbol, self.name, self.sort = (
            resolved,
            resolved.symbol,
            resolved.symbol.name,
            resolved.symbol.sort,
        )
        self.labels = resolved.kinds | {resolved.symbol, any_of(self.sort)}
        self.is_unit, self.is_force, self.sized = self.sort == "unit", self.sort == "force", resolved.sized
        self.army = engine.ruleset.books[resolved.whole].army if resolved.whole else None
        self._sources, self._block = [resolved, *([self.army] if self.army else [])], block
        self.offers = [
            CompiledOffer(offer, engine) for offer in self._clauses(lambda s: s.offers, clauses.Offer)
        ]
        self.required = [compiled_offer for compiled_offer in self.offers if compiled_offer.offer.must]
        self.has_conditional_offers = any(compiled_offer.offer.when for compiled_offer in self.offers)
        self._has = self._clauses(lambda s: s.has, clauses.Including)
        self.brings = resolved.brings
        self.list_price = _literal_price(resolved.costs, POINTS)
        self.charged_to = _fixed_category(resolved.charges)
        self.top_category = _fixed_category(resolved.categories) or self.charged_to
        # A force with an `in` charges all that is inside it to that category. So does a free force with
        # a `charged to`. One that has a price charges only that price.
        self.charges_contents = self.is_force and bool(resolved.categories or self.list_price == 0)
        self.shifts_category = any(
            label.when for tier in (*resolved.categories, *resolved.charges) for label in tier
        )

    def _clauses(self, own: Callable[[ResolvedEntry], Iterable[C]], sort: type[C]) -> list[C]:
        return [
            *(each for each in self._block if isinstance(each, sort)),
            *(each for part in self._sources for each in own(part)),
        ]

    @cached_property
    def rules(self) -> list[tuple[clauses.Rule, ConditionFn | None, ConditionFn]]:
        rules = self._clauses(lambda s: s.rules, clauses.Rule)
        rules += filter(None, (each.unlock_rule for each in self._sources if each.symbol.sort == "army"))
        return [(rule, self._engine.test(rule), self._engine.compiler.condition(rule.test)) for rule in rules]

    @cached_property
    def conditional_includes(self) -> list[tuple[clauses.Including, ConditionFn]]:
        condition = self._engine.compiler.condition
        return [(each, condition(each.when)) for each in (*self._has, *self.brings) if each.when]

    @cached_property
    def conditional_kinds(self) -> list[tuple[clauses.Label, ConditionFn]]:
        condition = self._engine.compiler.condition
        return [(each, condition(each.when)) for each in self.resolved.conditional_kinds if each.when]

    @cached_property
    def shows(self) -> list[clauses.Show]:
        return self._clauses(lambda s: s.shows, clauses.Show)

    @cached_property
    def set_limits(self) -> list[tuple[clauses.SetLimit, ConditionFn | None, NumberFn, bool]]:
        return [
            (
                limit,
                self._engine.test(limit),
                self._engine.compiler.number(limit.value),
                part is self.resolved,
            )
            for part in self._sources
            for limit in part.set_limits
        ]

    @cached_property
    def stat_changes(self) -> dict[Symbol, list[CompiledStatChange]]:
        compiler, by_stat = self._engine.compiler, dict[Symbol, list[CompiledStatChange]]()
        for change in self._clauses(lambda s: s.stat_changes, clauses.StatChange):
            picks, value = compiler.selection(change.picks), compiler.value(change.value)
            compiled = CompiledStatChange(
                change, self._engine.test(change), picks, value, "usual" in compiler.needs(change.value)
            )
            by_stat.setdefault(change.stat, []).append(compiled)
        return by_stat

    @cached_property
    def pricing(self) -> CompiledTiers[clauses.Cost, Exact]:
        return self._engine.pricing(self.resolved.costs, POINTS)

    @cached_property
    def categories(self) -> CompiledTiers[clauses.Label, Symbol | None]:
        return self._labelled(self.resolved.categories)

    @cached_property
    def charges(self) -> CompiledTiers[clauses.Label, Symbol | None]:
        return self._labelled(self.resolved.charges)

    def _labelled(self, tiers: Tiers[clauses.Label]) -> CompiledTiers[clauses.Label, Symbol | None]:
        return compile_tiers(
            tiers, self._engine.compiler, lambda label: ((lambda pick, frame: label.symbol), False)
        )

    @cached_property
    def profile(self) -> dict[Symbol, list[tuple[Value, ConditionFn | None]]]:
        profile: dict[Symbol, list[tuple[Value, ConditionFn | None]]] = {}
        for line in self.resolved.profile:
            profile.setdefault(line.stat, []).append((line.value, self._engine.test(line)))
        return profile

    @cached_property
    def has(self) -> list[tuple[clauses.Including, Option]]:
        return [(included, self.options[included.entry, None]) for included in self._has]

    @cached_property
    def is_plain(self) -> bool:
        """Whether each `has` always gives exactly one per model, which allows a quicker way to build it."""
        return not any(
            each.when or each.number or option.resolved.brings for each, option in self.has
        ) and len({option for _, option in self.has}) == len(self.has)

    @cached_property
    def options(self) -> dict[tuple[Symbol, Symbol | None], Option]:
        """Everything that it comes with or may take, by entry and by the category of an offer's `as`.

        For a force from a companion book, that book takes the place of the category.
        """
        ruleset = self._engine.ruleset
        if not ruleset.companions or self.sort not in ("army", "force"):
            return self._own_options
        options = dict(self._own_options)
        for book in (ruleset.main, *(ruleset.books[each] for each in ruleset.companions)):
            same = book.entries.get(self.symbol) if self.is_force else book.army
            if same and book.symbol is not self.resolved.book:
                for theirs in self._engine.compiled(same)._own_options.values():
                    if theirs.entry.sort == "force":
                        option = options[theirs.entry, book.symbol] = copy(theirs)
                        option.suffix = f" from {book.symbol.name}"
                        ours = self._own_options.get((theirs.entry, None), theirs)
                        option.offered_by, option.counted_by = ours.offered_by, ours.counted_by
        return options

    def is_subdivision_of(self, holder: "CompiledEntry") -> bool:
        """Whether this force only groups the units of the force around it, as a regiment does.

        Imported data nests allies in the same way. But an ally is from another book, or mostly takes units
        that its holder could take itself.
        """
        if not self.may_be_part_of(holder):
            return False
        return 2 * len(self.units_by_category & holder.units_by_category) <= len(self.units_by_category)

    def may_be_part_of(self, holder: "CompiledEntry") -> bool:
        is_of_one_book = self.resolved.book is holder.resolved.book
        return holder.is_force and self.symbol.span.source.imported and is_of_one_book

    def is_ally_in(self, holder: "CompiledEntry") -> bool:
        return self.is_force and not self.is_subdivision_of(holder)

    def is_judged_by(self, rule: model.EachForce, holder: "CompiledEntry") -> bool:
        is_container = bool(self.options) and all(
            each.entry.sort == "force" and each.compiled.is_ally_in(self) for each in self.options.values()
        )
        return self.is_ally_in(holder) and (rule.with_containers or not is_container)

    @cached_property
    def units_by_category(self) -> frozenset[Symbol]:
        """Those of the categories that it offers. An import offers other units to any force, by name."""
        groups = (group for each in self.offers for group in clauses.choice_groups(each.offer))
        entries = (entry for choice, group in groups if choice.symbol.sort == "category" for entry in group)
        return frozenset(entry for entry in entries if entry.sort in ("unit", "model"))

    @cached_property
    def _own_options(self) -> dict[tuple[Symbol, Symbol | None], Option]:
        options: dict[tuple[Symbol, Symbol | None], Option] = {}
        own_offers = set(self.army.offers) if self.army else set()

        def option(entry: Symbol, category: Symbol | None, book: Symbol) -> Option:
            if (entry, category) not in options:
                options[entry, category] = Option(self._engine, book, entry, category)
            return options[entry, category]

        for compiled_offer in self.offers:
            offer = compiled_offer.offer
            book = self.army.book if self.army and offer in own_offers else self.resolved.book
            for choice in offer.choices:
                listed = option(choice.symbol, choice.category, choice.book or book)
                listed.at_top = self.sort in ("army", "force")
                listed.per_model |= offer.each_model
                listed.swap = (offer, choice) if offer.given_up else listed.swap
                listed.listings.append((offer, choice))
                listed.offered_by.append(compiled_offer)
        for included in self._has:
            book = self.army.book if self.army and included in self.army.has else self.resolved.book
            given = option(included.entry, None, book)
            given.included = True
            given.per_model = given.per_model if given.listings else self.sized
        for (entry, category), each in options.items():
            plain = options.get((entry, None)) if category else None
            each.for_model_picks = each.per_model and not self.sized
            each.counted_by = [*each.offered_by, *(plain.offered_by if plain else ())]
            each.listings += plain.listings if plain else []
        return options

    @cached_property
    def names(self) -> dict[str, list[Option]]:
        """The options by folded name. An entry's own name hides another's `aka`."""
        names: dict[str, list[Option]] = {}
        akas: dict[str, list[Option]] = {}
        for option in self.options.values():
            names.setdefault(fold(option.name), []).append(option)
            for aka in dict.fromkeys(fold(aka + option.suffix) for aka in option.resolved.akas):
                akas.setdefault(aka, []).append(option)
        return akas | names

    def stray(self, resolved: ResolvedEntry) -> Option:
        """The option for an entry, even one that nothing here offers."""
        return self.options.get((resolved.symbol, None)) or Option(
            self._engine, resolved.book, resolved.symbol
        )


def _per_model(whole: NumberFn) -> NumberFn:
    """A pick's price is per model, so a price `for all models` is divided among them, exactly."""

    def one(pick: Pick, frame: Frame) -> Exact:
        usual = None if frame.usual is None else frame.usual * pick.size
        return divide(whole(pick, frame.replacing(usual)), pick.size or 1)

    return one


def _literal_price(costs: Tiers[clauses.Cost], currency: str) -> Exact | None:
    if not costs:
        return 0
    cost = costs[0][0]
    return (
        None
        if cost.when or cost.for_all_models
        else quantities.literal_value(cost.price[currency])
        if currency in cost.price
        else 0
    )
