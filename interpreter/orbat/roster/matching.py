"""Finds what a name in a roster stands for: first among what its parent has or may take."""

from functools import cached_property

from orbat.common.findings import Finding
from orbat.common.words import fold, listed, nearest
from orbat.engine.plans import Option, Plan, Planner
from orbat.model.ruleset import Sheet


class Matcher:
    def __init__(self, planner: Planner) -> None:
        self.planner = planner

    @cached_property
    def _everywhere(self) -> dict[str, list[Sheet]]:
        sheets: dict[str, list[Sheet]] = {}
        for book in self.planner.ruleset.books.values():
            for sheet in book.sheets.values():
                for name in dict.fromkeys(map(fold, (sheet.thing.name, *sheet.akas))):
                    sheets.setdefault(name, []).append(sheet)
        return sheets

    def candidates(self, key: str, holder: Plan) -> list[Option]:
        """`key` is a folded name. An entry that the holder is not offered makes the roster illegal later."""
        if offered := holder.names.get(key):
            return offered
        sheets = self._everywhere.get(key, [])
        books = {holder.sheet.book, *(option.sheet.book for option in holder.options.values())}
        nearest_books = [sheet for sheet in sheets if sheet.book in books] or sheets
        return [
            holder.stray(sheet)
            for sheet in {sheet.thing: sheet for sheet in reversed(nearest_books)}.values()
        ]

    def why_not(self, name: str, holder: Plan, line: int) -> Finding:
        """For a name that is not exactly one thing."""
        if found := self.candidates(fold(name), holder):
            return Finding(
                "ambiguous",
                f"{name} could be {listed(sorted(each.name for each in found), 'or')}. Which is meant?",
                line,
            )
        offered = [name for option in holder.options.values() for name in (option.name, *option.sheet.akas)]
        likely = nearest(name, offered, 3) or nearest(
            name, (sheets[0].thing.name for sheets in self._everywhere.values()), 3
        )
        hint = f" Did you mean {listed(likely, 'or')}?" if likely else ""
        return Finding("unknown-name", f"The rulebook has nothing called {name}.{hint}", line)
