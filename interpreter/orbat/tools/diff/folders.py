"""An imported folder stands for its books, so two releases of a game are compared book by book."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from orbat.formats.text import UnreadableError
from orbat.workspace.imported.game import Library
from orbat.workspace.imported.index import is_imported_folder
from orbat.workspace.loader import load_ruleset


class Pairing(NamedTuple):
    """`names` are as given, with each folder replaced by its book. A folder that lacks it is in `missing`."""

    title: str
    names: list[str]
    missing: list[str]
    rosters: list[str]


def book_by_book(names: Sequence[str], rosters: Mapping[str, str]) -> list[Pairing]:
    """With `rosters`, which are texts by name, only the books that they are for."""
    libraries = {
        name: Library(name, (), None, load_ruleset) for name in names if name and is_imported_folder(name)
    }
    files = {name: {each.key(book): book.file for book in each.books} for name, each in libraries.items()}
    titles = {each.key(book): book.title for each in libraries.values() for book in each.books}
    by_book: dict[str, list[str]] = {} if rosters else {id: [] for id in titles}
    strays: list[str] = []
    for roster, text in rosters.items():
        found = []
        for library in libraries.values():
            with suppress(UnreadableError):
                found.append(library.key(library.book_of(text)))
        (by_book.setdefault(found[0], []) if found else strays).append(roster)
    # One that fits no book is checked with the first, and the report says what is wrong with it.
    for first in list(by_book or titles)[:1] if strays else ():
        by_book.setdefault(first, []).extend(strays)
    return [
        Pairing(
            titles[id],
            [os.path.join(name, files[name].get(id, "")) if name in files else name for name in names],
            [name for name in files if id not in files[name]],
            own,
        )
        for id, own in by_book.items()
    ]
