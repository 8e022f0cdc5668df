"""Finds which of a game's books a list is for, from its faction line or its units, without loading any."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain

from orbat.roster.counts_and_prices import price_in_front
from orbat.roster.layouts.outline import Outline
from orbat.roster.lines import Role, RosterLine
from orbat.roster.names import ShortKeys, key_of, without_gloss, words_of
from orbat.roster.phrases import openings, possible_ends
from orbat.roster.tokens import Tokens
from orbat.workspace.imported.index import GameIndex, ImportedFile

_PARTS = re.compile(r" [-–] |[,|:()]")
# A catalogue's title may end in its edition: `Marsh Kingdoms 2021 Beta 3`.
_EDITION = re.compile(r" v?\d.*")
_ALLIES = re.compile(r"(?i)\ball(?:y|ies|ied)\b")
_TITLE_LINES = 4
_LINES_READ = 400
_MIN_SIMILARITY = 0.88


class Factions:
    def __init__(self, index: GameIndex) -> None:
        self._index, self._books = index, index.books
        # A title such as `Order - Marsh Kingdoms - Reed Guard` goes from the general to the particular.
        self._title_parts = {
            book: [_EDITION.sub("", without_gloss(part)) for part in book.title.split(" - ")]
            for book in index.books
        }

    def main(self, outline: Outline) -> list[ImportedFile]:
        """The list's own book. The result may also be empty, or have several books that fit equally well."""
        lines = [line for line in outline.lines if line.text and line.role is not Role.HEADER][:_LINES_READ]
        forces = [line.book for line in lines if line.role is Role.FORCE and line.book and not line.level]
        if named := self._book_named(forces[:1] or [line.text for line in lines if line.role is Role.TERM]):
            return [named]
        votes = self._votes(lines[: _start_of_allies(lines)])
        # A title is free text, so it counts only if that book has about as many of the units as any other.
        titles = [line.text for line in lines[:_TITLE_LINES] if line.role in (Role.UNMARKED, Role.TITLE)]
        most = max(votes.values(), default=0)
        if (titled := self._book_named(titles)) and votes[titled] >= most - 1:
            return [titled]
        return self._base_faction([book for book in self._books if votes[book] == most]) if votes else []

    def companions(self, outline: Outline, main: ImportedFile) -> list[ImportedFile]:
        """The books that its other forces are from."""
        forces = [line.book for line in outline.lines if line.role is Role.FORCE and line.book]
        found = [self._book_named([force]) for force in forces]
        lines = [line for line in outline.lines if line.text]
        if allies := lines[_start_of_allies(lines) + 1 :]:
            votes = self._votes([line for line in allies if main not in self._books_with_unit(line)])
            found += self._base_faction([book for book in votes if votes[book] == max(votes.values())])[:1]
        return [book for book in dict.fromkeys(found) if book and book is not main and book.game == main.game]

    def _book_named(self, texts: list[str]) -> ImportedFile | None:
        """The book whose title these texts name. A later text wins, as a sub-faction follows its faction."""
        hints = [_EDITION.sub("", part).strip() for text in texts for part in _PARTS.split(text[:300])]
        hints = [hint for hint in hints if hint]
        ranks = {}
        for book, (*outer, last) in self._title_parts.items():
            others = sum(any(_is_similar(part, hint) for hint in hints) for part in outer)
            places = [
                at
                for at, hint in enumerate(hints)
                if _is_similar(last, hint) or (others and set(words_of(last)) < set(words_of(hint)))
            ]
            if places:
                is_exact = any(key_of(last) == key_of(each) for each in hints)
                ranks[book] = (places[0], is_exact, others, -len(outer))
        best = [book for book, rank in ranks.items() if rank == max(ranks.values())]
        return best[0] if len(best) == 1 else None

    def _votes(self, lines: list[RosterLine]) -> Counter[ImportedFile]:
        """For each book, how many of the lines start with one of its units."""
        return Counter(book for line in lines for book in self._books_with_unit(line))

    def _books_with_unit(self, line: RosterLine) -> set[ImportedFile]:
        """The books that have the unit with which the line starts."""
        if line.role not in (Role.UNIT, Role.UNMARKED):
            return set()
        tokens = Tokens(line.text[:300])
        price = price_in_front(tokens, ())
        start = openings(tokens, price.end if price else 0)[-1].start
        keys = (key_of(tokens.written(start, end)) for end in possible_ends(tokens, start))
        files = next(filter(None, map(self._files_by_entry.get, keys)), [])
        return {book for book in self._books if not {book.file, *book.uses}.isdisjoint(files)}

    @cached_property
    def _files_by_entry(self) -> ShortKeys[str]:
        files = {file for book in self._books for file in (book.file, *book.uses)}
        return ShortKeys(
            (name, file)
            for file in sorted(files)
            for name in {
                name for name, owner in chain(*self._index.names_in_file(file).values()) if not owner
            }
        )

    def _base_faction(self, books: list[ImportedFile]) -> list[ImportedFile]:
        """Narrows a faction and the sub-factions that build on it down to the faction."""

        def builds_on(book: ImportedFile, base: ImportedFile) -> bool:
            uses_it = any(file.startswith(f"{base.file}-") or file == base.file for file in book.uses)
            return book is base or book.title.startswith(f"{base.title} - ") or uses_it

        bases = [base for base in books if all(builds_on(book, base) for book in books)]
        return [min(bases, key=lambda book: len(book.title))] if bases else books


def _start_of_allies(lines: list[RosterLine]) -> int:
    """The index of the heading under which the allies stand, or the end of the list if there is none."""
    found = (at for at, line in enumerate(lines) if line.role is Role.HEADING and _ALLIES.search(line.text))
    return next(found, len(lines))


def _is_similar(part: str, hint: str) -> bool:
    ours, theirs = key_of(part), key_of(hint)
    return abs(len(ours) - len(theirs)) < 3 and SequenceMatcher(None, ours, theirs).ratio() >= _MIN_SIMILARITY
