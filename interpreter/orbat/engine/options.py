"""What can be inside a pick: its compiled offers, and each entry that it may take or comes with."""

from functools import cached_property
from typing import TYPE_CHECKING

from orbat.base.numbers import Exact
from orbat.engine import arithmetic
from orbat.engine.precedence import CompiledTiers
from orbat.engine.prices import literal_price
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Narrowing
from orbat.model.ruleset import ResolvedEntry, Tiers
from orbat.model.symbols import PLAIN, Symbol

if TYPE_CHECKING:
    from orbat.engine.plans import CompiledEntry, Engine


class CompiledOffer:
    """If `one_is_fine`, taking a single choice satisfies the offer, so no more checking is needed."""

    __slots__ = ("maximum", "minimum", "offer", "one_is_fine", "when")

    def __init__(self, offer: clauses.Offer, engine: "Engine") -> None:
        self.offer = offer
        self.when = engine.test(offer)
        self.minimum = engine.compiler.number(offer.minimum) if offer.minimum else None
        self.maximum = engine.compiler.number(offer.maximum) if offer.maximum else None
        minimum, maximum = arithmetic.literal_value(offer.minimum), arithmetic.literal_value(offer.maximum)
        self.one_is_fine = (
            all(bound is None or bound.dimension == PLAIN for bound in (offer.minimum, offer.maximum))
            and (offer.minimum is None or (minimum is not None and minimum <= 1))
            and (offer.maximum is None or (maximum is not None and maximum >= 1))
            and not (offer.given_up or (offer.apart and offer.must))
        )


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
        return frozenset([self.category] if self.category else labels)

    @cached_property
    def costs(self) -> Tiers[clauses.Cost]:
        """The prices that the holder's offers set with `at`, and then the entry's own."""
        at = [
            clauses.Cost(choice.span, choice.price, when=offer.when and model.at_parent(offer.when))
            for offer, choice in self.listings
            if choice.price is not None
        ]
        return (*((cost,) for cost in at), *self.resolved.costs)

    @cached_property
    def pricing(self) -> list[CompiledTiers[clauses.Cost, Exact]]:
        return [self._engine.pricing(self.costs, currency) for currency in self._engine.ruleset.currencies]

    @cached_property
    def prices(self) -> tuple[Exact | None, ...]:
        """By currency; None where it depends on the roster."""
        return tuple(literal_price(self.costs, currency) for currency in self._engine.ruleset.currencies)

    @cached_property
    def needs_supplies(self) -> bool:
        return bool(self.included or self.for_model_picks or self.swap or self.resolved.brings)

    @cached_property
    def one_by_one(self) -> bool:
        """Whether each copy must be a pick of its own, because the price uses `earlier`."""
        figures = (part for tier in self.costs for cost in tier for part in (cost.when, *cost.price.values()))
        nodes = model.everything_in(*figures)
        return any(isinstance(node, model.Narrowed) and node.how is Narrowing.EARLIER for node in nodes)
