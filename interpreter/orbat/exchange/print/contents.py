"""Which entries an army book has, and which of them stand inside another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from orbat.exchange.print.captions import Captions
from orbat.exchange.print.options import home_of, is_inner
from orbat.model import clauses
from orbat.model.ruleset import Ruleset, Sheet
from orbat.model.symbols import Thing


class Contents:
    """`sheets` are the book's own entries, and those of its libraries that a roster can reach.

    `lists` are the kinds that some offer names, and so the reader has to find.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        book, self.captions = ruleset.main, Captions(ruleset)
        files = {each.span.source for each in (book.thing, *ruleset.variants)}
        waiting = [book.army, *(sheet for thing, sheet in book.sheets.items() if thing.span.source in files)]
        holders: dict[Sheet, set[Sheet]] = {sheet: set() for sheet in waiting}
        self.lists: set[Thing] = set()
        while waiting:
            sheet = waiting.pop()
            for choice in _named_in((*sheet.offers, *sheet.has, *sheet.brings)):
                self.lists |= {choice.by} if choice.by else set()
                if found := book.sheets.get(choice.thing):
                    waiting += [] if found in holders else [found]
                    holders.setdefault(found, set()).add(sheet)
        self.sheets = [sheet for sheet in book.sheets.values() if sheet in holders]
        self.inside: defaultdict[Sheet, list[Sheet]] = defaultdict(list)
        self.outermost: list[Sheet] = []
        above = {sheet: self._holder(sheet, holders[sheet], ruleset) for sheet in self.sheets}
        for sheet, holder in above.items():
            is_placed = holder in above and not _leads_back(sheet, above)
            (self.inside[holder] if holder and is_placed else self.outermost).append(sheet)

    def _holder(self, sheet: Sheet, holders: set[Sheet], ruleset: Ruleset) -> Sheet | None:
        """Imported data often declares apart what only one entry uses, such as a regiment's captain."""
        if sheet.thing.owner and is_inner(sheet):
            return ruleset.main.sheets.get(sheet.thing.owner)
        if not self.captions.imported or len(holders) != 1 or home_of(sheet) or sheet.kinds & self.lists:
            return None
        [holder] = holders
        return None if {sheet.thing.sort, holder.thing.sort} & {"force", "army"} else holder


def _leads_back(start: Sheet, above: dict[Sheet, Sheet | None]) -> bool:
    seen, sheet = set(), above[start]
    while sheet and sheet not in seen:
        seen.add(sheet)
        sheet = above.get(sheet)
    return start in seen


def _named_in(said: Iterable[clauses.Clause]) -> Iterator[clauses.Choice]:
    for clause in said:
        if isinstance(clause, clauses.Including):
            yield clauses.Choice(clause.span, clause.entry)
        elif isinstance(clause, clauses.Offer):
            yield from clause.choices
            yield from _named_in(clause.block)
