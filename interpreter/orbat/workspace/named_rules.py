"""Keeps to the rules that a call names. A roster's header only chooses among the books that they cover."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from orbat.base.advice import advice
from orbat.base.problems import Problem, RulebookError
from orbat.base.text import fold, listed
from orbat.check.game_setup import file_stem
from orbat.workspace import lookup
from orbat.workspace.games import Game, find_game, names_in
from orbat.workspace.headings import heading_of
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.installed_games import installed_game
from orbat.workspace.lookup import SUFFIX, Finder, Reference


class HeaderError(RulebookError):
    """A roster's header does not say what to check it against."""

    def __init__(self, message: str) -> None:
        super().__init__([Problem("header", message)])


class NamedRules:
    """`rulebook` and `variants` are what `-r` and `--with` name. Methods raise `RulebookError`."""

    def __init__(self, rulebook: Reference | None, variants: Sequence[Reference], find: Finder) -> None:
        self._find = find
        self._rulebook, self.variants = rulebook, tuple(variants)
        if rulebook and (game := game_of_variant(rulebook, find)):
            self._rulebook, self.variants = game.reference, (rulebook, *variants)
        self._covered = list(covered_by(self.variants, find))
        self._stand_ins = list(self._find_stand_ins([*filter(None, [rulebook]), *variants]))

    def book_for(self, name: str | None) -> Reference | None:
        """The rulebook or game for a roster whose header has this name. None if it must have one."""
        if self._rulebook:
            return self._rulebook
        choices = [each.reference if isinstance(each, Game) else each for each in self._covered]
        for choice, covered in zip(choices, self._covered, strict=True):
            if name and self._is_called(name, covered):
                return choice
        if len(set(choices)) == 1 and (not name or isinstance(self._covered[0], Game)):
            return choices[0]
        if not name:
            return None
        # Nobody can send one of these. The load finds out whether the variants suit it.
        own = Reference(name, None)
        with suppress(RulebookError):
            if lookup.game_folder(own) or heading_of(self._find(own).source).word == "rulebook":
                return own
        for variant in self.variants:
            # If the variant is missing, that is the thing to report.
            self._find(variant)
        names = listed(dict.fromkeys(file_stem(each.name) for each in choices), "or")
        hint = (
            f"It may name {names}."
            if names
            else advice(
                "To allow it, name it with -r, or after `of` in the variant.",
                "To allow it, name it after `of` in the variant.",
            )
        )
        raise HeaderError(f"The roster names {name}, which is not a rulebook that these rules cover. {hint}")

    def _is_called(self, name: str, covered: Reference | Game) -> bool:
        if isinstance(covered, Game):
            return bool(book_called(name, covered)) or file_stem(name) == file_stem(covered.folder)
        if file_stem(name) == file_stem(covered.name):
            return True
        with suppress(RulebookError):
            source = self._find(covered).source
            return file_stem(name) == file_stem(source.place) or fold(name) == fold(heading_of(source).title)
        return False

    def refuse_stand_ins(self, roster_folder: str) -> None:
        """A file beside a roster may have come with it, so it may not hide a book or a game."""
        for place in self._stand_ins:
            if place.parent == Path(os.path.realpath(roster_folder)):
                name = place.name.removesuffix(SUFFIX)
                raise HeaderError(
                    f"The rules name {name}, but {place.name} in the roster's folder has that name too, "
                    f"and may have come with it. Move it away, or write ./{place.name} to mean it."
                )

    def _find_stand_ins(self, named: list[Reference]) -> Iterator[Path]:
        seen: set[str] = set()
        for reference in named:
            yield from filter(None, [self._stand_in_for(reference)])
            with suppress(RulebookError):
                file = self._find(reference)
                # A copy of a bundled book has copies of that book's allies beside it.
                is_own = not (file.source.imported or file_stem(file.source.place) in lookup.bundled())
                if is_own and file.source.place not in seen:
                    seen.add(file.source.place)
                    named += (*map(file.beside, heading_of(file.source).bases), *names_in(file))

    def _stand_in_for(self, reference: Reference) -> Path | None:
        """The file or folder that the name leads to, if it hides a book or a game of that name."""
        first = reference.name.replace("\\", "/").partition("/")[0]
        if reference.folder is None or "\0" in first or first in ("", ".", "..") or first.endswith(SUFFIX):
            return None
        folder = Path(os.path.realpath(reference.folder), first)
        file = folder.with_name(first + SUFFIX)
        if installed_game(first) and not lookup.installed_folder(reference):
            return file if first == reference.name and not is_imported_folder(str(folder)) else folder
        if first != reference.name:
            return None
        is_bundled = first.casefold() in lookup.bundled()
        if is_imported_folder(str(folder)):
            return folder if is_bundled or os.path.isfile(file) else None
        if is_bundled:
            return file if lookup.hides_bundled(reference) else None
        return file if os.path.isfile(file) and self._has_a_rulebook(folder) else None

    def _has_a_rulebook(self, folder: Path) -> bool:
        for path in folder.glob(f"*{SUFFIX}"):
            with suppress(RulebookError):
                if heading_of(self._find(Reference(path.name, str(folder))).source).word == "rulebook":
                    return True
        return False


def covered_by(variants: Sequence[Reference], find: Finder) -> Iterator[Reference | Game]:
    """The rulebooks and games that the variants are `of`, also through other variants."""
    waiting, seen = list(variants), set[str]()
    for reference in waiting:
        is_base = reference not in variants
        if is_base and (game := find_game(reference, find)):
            yield game
            continue
        try:
            file = find(reference)
        except RulebookError:
            # The load says where the missing file is named.
            yield from [reference] if is_base else []
            continue
        if file.source.place not in seen:
            seen.add(file.source.place)
            heading = heading_of(file.source)
            waiting += map(file.beside, heading.bases)
            yield from [reference] if is_base and heading.word == "rulebook" else []


def game_of_variant(variant: Reference, find: Finder) -> Game | None:
    """The game, if this is a variant of one whole game and of nothing else."""
    covered = list(covered_by([variant], find))
    return covered[0] if len(covered) == 1 and isinstance(covered[0], Game) else None


def book_called(name: str, game: Game) -> str | None:
    """The game's rulebook that a header means by this name, which may be its title."""
    by_file = (each for each in game.books if fold(each) == file_stem(name))
    by_title = [each for each, title in game.books.items() if fold(title) == fold(name)]
    return next(by_file, by_title[0] if len(by_title) == 1 else None)
