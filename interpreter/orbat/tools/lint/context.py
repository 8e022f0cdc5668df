"""What the checks share about the file that is being linted, as it is resolved in one book."""

from collections.abc import Container, Hashable, Iterable
from functools import cached_property

from orbat.analysis.always_true_or_false import Certainty
from orbat.analysis.bounds import Bounds, constant
from orbat.analysis.linear_sums import identity
from orbat.base.intervals import NOT_NEGATIVE
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.resolver import Resolution
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import with_blocks
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import POINTS, Symbol
from orbat.workspace.author_files import LoadedFile


class LintContext:
    """`whole` is false for a library, because the books that use it may offer or use what it declares.

    With `only`, the checks look at no entry whose `identity` is not in it.
    """

    def __init__(
        self, loaded: LoadedFile, resolution: Resolution, whole: bool, only: Container[Hashable] | None = None
    ) -> None:
        assert resolution.ruleset
        self.resolution, self.ruleset = resolution, resolution.ruleset
        self.whole = whole
        self.entries = [each for book in self.ruleset.books.values() for each in _entries_of(book, only)]
        self.main_entries = _entries_of(self.ruleset.main, only)
        self._place = loaded.file.source.place
        self.certainty = Certainty(self.is_empty, lambda: self._has_refunds)

    def owns(self, span: Span) -> bool:
        return span.source.place == self._place

    def warning(
        self, code: str, span: Span, message: str, hint: str = "", related: Iterable[tuple[str, Span]] = ()
    ) -> Problem:
        """A warning goes in the linted file if that is involved at all, so that it can be silenced there."""
        others = list(related)
        own = next((each for each in others if self.owns(each[1])), None)
        if own and not self.owns(span):
            others[others.index(own)], span = ("see also", span), own[1]
        return Problem(code, message, span, hint, tuple(others), "warning")

    @cached_property
    def declared(self) -> list[Symbol]:
        modules = (each for each in self.resolution.modules if self.owns(each.symbol.span))
        return [symbol for module in modules for symbol in module.symbols.values()]

    @cached_property
    def written(self) -> list[clauses.Clause]:
        """The clauses of the linted file, as they are written there."""
        blocks = (block for block in self.resolution.blocks if self.owns(block.span))
        return [clause for block in blocks for clause in with_blocks(block.clauses)]

    def _is_filled(self, kind: Symbol) -> bool:
        builders = (self.resolution.builders[book] for book in self.ruleset.books)
        return kind in self.ruleset.conditional_kinds or any(each.members(kind) for each in builders)

    def is_empty(self, symbol: Symbol) -> bool:
        """Whether it is a kind that no entry has. `any item` and the like are declared in no file."""
        is_unfilled = symbol.sort == "kind" and bool(symbol.span.source.name) and not self._is_filled(symbol)
        return self.whole and is_unfilled and not self._unloaded.has_entry_of(symbol.name)

    @cached_property
    def _unloaded(self) -> UnloadedFiles:
        modules = self.resolution.modules
        return UnloadedFiles([game for module in modules for game, _ in module.games], modules)

    def affordable(self, choice: clauses.Choice, offer: clauses.Offer) -> int | None:
        """How many of it fit into an offer such as `up to 50 points of`, if that is sure."""
        if not offer.maximum or offer.maximum.dimension != POINTS or offer.each_model or offer.given_up:
            return None
        resolved = self.main_book_entry(choice.symbol)
        if not resolved or resolved.sized or not resolved.costs:
            return None
        cost = resolved.costs[0][0]
        price, maximum = constant(cost.price.get(POINTS)), constant(offer.maximum)
        if not price or maximum is None or cost.when or choice.symbol in self._repriced or self._has_refunds:
            return None
        return int(maximum // price)

    def main_book_entry(self, entry: Symbol) -> ResolvedEntry | None:
        """The entry in the main book. None if an ally's book has it too, and may change it."""
        books = [book for book in self.ruleset.books.values() if entry in book.entries]
        return books[0].entries[entry] if books == [self.ruleset.main] else None

    @cached_property
    def _repriced(self) -> set[Symbol]:
        offers = (each for resolved in self.entries for each in with_blocks(resolved.offers))
        choices = (one for each in offers if isinstance(each, clauses.Offer) for one in each.choices)
        return {choice.symbol for choice in choices if choice.price is not None}

    @cached_property
    def _has_refunds(self) -> bool:
        """Whether any price can be negative. A library cannot know that, and nor can a lazy load."""
        prices: list[model.Quantity] = []
        for clause in with_blocks(each for block in self.resolution.blocks for each in block.clauses):
            if isinstance(clause, clauses.Cost):
                prices += clause.price.values()
            elif isinstance(clause, clauses.Offer):
                prices += [part for choice in clause.choices for part in (choice.price or {}).values()]
        bounds = Bounds(refunds=False, unknown_limit=NOT_NEGATIVE)
        is_unknown = not self.whole or self.resolution.is_lazy
        return is_unknown or any(bounds.of(price, NOT_NEGATIVE)[0] < 0 for price in prices)


def _entries_of(book: Book, only: Container[Hashable] | None) -> list[ResolvedEntry]:
    return [
        book.army,
        *(book.entries[each] for each in book.entries if only is None or identity(each) in only),
    ]
