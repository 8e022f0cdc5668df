"""Works out which rulesets the names on the command line of `orbat diff` stand for."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from orbat.base.problems import Problem, RulebookError
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import Ruleset
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.imported.game import ImportedGame
from orbat.workspace.lookup import Reference, game_folder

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


def book_by_book(names: Sequence[str], rosters: Mapping[str, str]) -> list[BookPair]:
    """Two imported releases of a game are compared book by book.

    `rosters` are texts by file name. If there are any, only the books that they are for are compared.
    """
    folders = {name: folder for name in names if (folder := game_folder(Reference(name)))}
    games = {name: ImportedGame(folder, (), None, load_ruleset) for name, folder in folders.items()}
    files = {name: {each.key(book): book.file for book in each.books} for name, each in games.items()}
    titles = {each.key(book): book.title for each in games.values() for book in each.books}
    by_book: dict[str, list[str]] = {} if rosters else {id: [] for id in titles}
    unmatched: list[str] = []
    for roster, text in rosters.items():
        found = []
        for game in games.values():
            with suppress(UnreadableError):
                found.append(game.key(game.book_of(text)))
        (by_book.setdefault(found[0], []) if found else unmatched).append(roster)
    # A roster that fits no book is checked with the first, and the report says what is wrong with it.
    if unmatched and titles:
        by_book.setdefault(next(iter(by_book or titles)), []).extend(unmatched)
    pairs = []
    for id, own in by_book.items():
        paths = [os.path.join(name, files[name].get(id, "")) if name in files else name for name in names]
        pairs.append(BookPair(titles[id], paths, [name for name in files if id not in files[name]], own))
    return pairs
