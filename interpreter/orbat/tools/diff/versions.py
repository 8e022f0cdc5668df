"""Works out which rulesets the names on the command line of `orbat diff` stand for."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from orbat.base.problems import Problem, RulebookError
from orbat.compiler.resolve.resolver import Resolution
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import Ruleset
from orbat.roster.header import books_named
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.scope import PackScope
from orbat.workspace.author_files import FileLoader
from orbat.workspace.cached_load import load_ruleset, without_collection
from orbat.workspace.games import Game, find_game
from orbat.workspace.headings import heading_of
from orbat.workspace.imported.game import ImportedGame
from orbat.workspace.lookup import Reference, find
from orbat.workspace.named_rules import book_called, game_of_variant

# A book, and then its variants.
References = list[Reference]


def versions(old: str, new: str, book: str | None, variants: Sequence[str]) -> tuple[References, References]:
    """The files of the old version and of the new. Raises `RulebookError` if either does not load.

    With a `book`, both names are variants to lay over it. The `variants` are laid over both versions.
    """

    def load(*names: str) -> References:
        references = [Reference(name) for name in (*names, *variants)]
        load_ruleset(references)
        return references

    if book:
        return load(book, old), load(book, new)
    before, after = _load_by_itself(old), _load_by_itself(new)
    if before and after:
        # A variant of one book also serves any book that uses that one.
        with suppress(RulebookError):
            if after.variants and not before.variants:
                return load(old), load(old, new)
            if before.variants and not after.variants:
                return load(new, old), load(new)
        return load(old), load(new)
    if before:
        return load(old), load(old, new)
    if after:
        return load(new, old), load(new)
    message = f"{old} and {new} are both variants, and neither says which one rulebook to compare them over."
    raise RulebookError([Problem("wrong-file", message, hint="Name the rulebook with `-r BOOK`.")])


def _load_by_itself(name: str) -> Ruleset | None:
    """None for a variant that has to be laid over something."""
    try:
        return load_ruleset([Reference(name)])
    except RulebookError as error:
        first, *others = error.diagnostics
        if first.code == "wrong-file" and first.span and first.span.text.startswith("variant") and not others:
            return None
        raise


class BookPair(NamedTuple):
    """`names` are as given, with each folder replaced by this book's file. `missing` folders lack it."""

    title: str
    names: list[str]
    missing: list[str]
    rosters: list[str]


@without_collection()
def compare_one_book(pair: BookPair, variants: Sequence[str], loader: FileLoader) -> RulesetDiff:
    """An imported book is resolved only where the variants of either side reach it."""
    old, new, book = pair.names
    if book:
        stacks = [book, old], [book, new]
    else:
        is_old_the_book = heading_of(loader.find(Reference(old)).source).word == "rulebook"
        stacks = ([old], [old, new]) if is_old_the_book else ([new, old], [new])
    before, after = _with_the_same_books([[*map(Reference, (*each, *variants))] for each in stacks], loader)
    if before.ruleset and after.ruleset and before.is_lazy and after.is_lazy:
        return RulesetDiff(before.ruleset, after.ruleset, scope=PackScope(before, after))
    old_files, new_files = versions(old, new, book, variants)
    return RulesetDiff(load_ruleset(old_files), load_ruleset(new_files))


def _with_the_same_books(stacks: list[References], loader: FileLoader) -> list[Resolution]:
    """A variant may need other books of the game, whose names and settings are no change of its making."""
    found = [loader.resolve(each, is_lazy=True) for each in stacks]
    books = [loader.other_books(each) if each.is_lazy else [] for each in found]
    return [
        loader.resolve([*stack, *lacking], is_lazy=True)
        if (lacking := [each for each in other if each not in own])
        else resolution
        for stack, resolution, own, other in zip(stacks, found, books, reversed(books), strict=True)
    ]


def with_game_of_variants(old: str, new: str, book: str | None) -> list[str]:
    """The three names. Two variants of a whole game are compared over it, unless a `book` is given."""
    games = [] if book else [game_of_variant(Reference(name), find) for name in (old, new)]
    game = games[0] if games and all(games) else None
    return [old, new, os.path.join(game.reference.folder or "", game.reference.name) if game else book or ""]


class _GameBooks(NamedTuple):
    """Each book's file and title by a key that holds across releases, and the key of a roster's book."""

    files: dict[str, str]
    titles: dict[str, str]
    key_for: Callable[[str], str | None]


def _books_of(game: Game) -> _GameBooks:
    if not game.is_imported:
        files = {name: name for name in game.books}
        return _GameBooks(files, game.books, lambda text: book_called(books_named(text)[0] or "", game))
    imported = ImportedGame(game.folder, (), None, load_ruleset)

    def key_for(text: str) -> str | None:
        with suppress(UnreadableError):
            return imported.key(imported.book_of(text))
        return None

    books = {imported.key(book): book for book in imported.books}
    titles = {key: book.title for key, book in books.items()}
    return _GameBooks({key: book.file for key, book in books.items()}, titles, key_for)


def book_by_book(names: Sequence[str], rosters: Mapping[str, str]) -> list[BookPair]:
    """A game is compared book by book.

    `rosters` are texts by file name. If there are any, only the books that they are for are compared.
    """
    games = {name: _books_of(game) for name in names if (game := find_game(Reference(name)))}
    files = {name: each.files for name, each in games.items()}
    titles = {key: title for each in games.values() for key, title in each.titles.items()}
    by_book: dict[str, list[str]] = {} if rosters else {id: [] for id in titles}
    unmatched: list[str] = []
    for roster, text in rosters.items():
        found = [key for game in games.values() if (key := game.key_for(text))]
        (by_book.setdefault(found[0], []) if found else unmatched).append(roster)
    # A roster that fits no book is checked with the first, and the report says what is wrong with it.
    if unmatched and titles:
        by_book.setdefault(next(iter(by_book or titles)), []).extend(unmatched)
    pairs = []
    for id, own in by_book.items():
        paths = [os.path.join(name, files[name].get(id, "")) if name in files else name for name in names]
        pairs.append(BookPair(titles[id], paths, [name for name in files if id not in files[name]], own))
    return pairs
