"""Which entries an army book has, and which of them stand inside another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from orbat.describe.english_clauses import is_inner, main_category
from orbat.exchange.print.entry_notes import NoteSorter
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol


class BookContents:
    """`entries` are the book's own entries, and those of its libraries that a roster can reach.

    Each is either `outermost`, or printed `inside` another. `lists` are the kinds that some offer names.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        book, self.sorter = ruleset.main, NoteSorter(ruleset)
        files = {each.span.source for each in (book.symbol, *ruleset.variants)}
        waiting = [
            book.army,
            *(resolved for symbol, resolved in book.entries.items() if symbol.span.source in files),
        ]
        holders: dict[ResolvedEntry, set[ResolvedEntry]] = {resolved: set() for resolved in waiting}
        self.lists: set[Symbol] = set()
        while waiting:
            resolved = waiting.pop()
            for choice in _named_in((*resolved.offers, *resolved.has, *resolved.brings)):
                if choice.by:
                    self.lists.add(choice.by)
                if found := book.entries.get(choice.symbol):
                    if found not in holders:
                        waiting.append(found)
                    holders.setdefault(found, set()).add(resolved)
        self.entries = [resolved for resolved in book.entries.values() if resolved in holders]
        self.inside: defaultdict[ResolvedEntry, list[ResolvedEntry]] = defaultdict(list)
        self.outermost: list[ResolvedEntry] = []
        above = {resolved: self._holder(resolved, holders[resolved], ruleset) for resolved in self.entries}
        for resolved, holder in above.items():
            is_placed = holder in above and not _is_in_a_cycle(resolved, above)
            (self.inside[holder] if holder and is_placed else self.outermost).append(resolved)

    def _holder(
        self, resolved: ResolvedEntry, holders: set[ResolvedEntry], ruleset: Ruleset
    ) -> ResolvedEntry | None:
        """The entry to print it inside. Imported games often declare separately what only one entry uses."""
        if resolved.symbol.owner and is_inner(resolved):
            return ruleset.main.entries.get(resolved.symbol.owner)
        if (
            not self.sorter.imported
            or len(holders) != 1
            or main_category(resolved)
            or resolved.kinds & self.lists
        ):
            return None
        [holder] = holders
        return None if {resolved.symbol.sort, holder.symbol.sort} & {"force", "army"} else holder


def _is_in_a_cycle(start: ResolvedEntry, above: dict[ResolvedEntry, ResolvedEntry | None]) -> bool:
    seen, resolved = set(), above[start]
    while resolved and resolved not in seen:
        seen.add(resolved)
        resolved = above.get(resolved)
    return start in seen


def _named_in(block: Iterable[clauses.Clause]) -> Iterator[clauses.Choice]:
    for clause in block:
        if isinstance(clause, clauses.Including):
            yield clauses.Choice(clause.span, clause.entry)
        elif isinstance(clause, clauses.Offer):
            yield from clause.choices
            yield from _named_in(clause.block)
