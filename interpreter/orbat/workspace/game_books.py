"""Finds the rulebooks that a command needs, where the user may have named a whole game."""

from orbat.base.text import fold
from orbat.roster.names import key_of, short_key
from orbat.workspace.imported.index import GameIndex
from orbat.workspace.lookup import Reference, game_folder, unreadable_rulebook


def book_names(game: str) -> dict[str, str] | None:
    """The title of each of the game's rulebooks, by its name for `-r`. None if this is not a game."""
    folder = game_folder(Reference(game))
    if folder is None:
        return None
    prefix = game.rstrip("/\\")
    return {f"{prefix}/{book.file}": book.title for book in GameIndex(folder).books}


def books_with_unit(game: str, words: str) -> dict[str, str]:
    """Those of `book_names` that have a unit with this name, or else with these words in its name."""
    index = GameIndex(game_folder(Reference(game)) or game)
    files = {file for book in index.books for file in (book.file, *book.uses)}
    names = {
        file: {name for each in index.names_in_file(file).values() for name, owner in each if not owner}
        for file in files
    }
    # In a line of a roster, the name stands between the number and the options.
    words = words.partition(":")[0].lstrip("0123456789 ") or words
    key, part = key_of(words), fold(words)
    having = {file for file in files if any(short_key(name) == key for name in names[file])}
    having = having or {file for file in files if any(part in fold(name) for name in names[file])}
    found = {book.file for book in index.books if not having.isdisjoint((book.file, *book.uses))}
    return {
        name: title for name, title in (book_names(game) or {}).items() if name.rpartition("/")[2] in found
    }


def one_book(name: str) -> str:
    """The name itself, or the only rulebook of the game with that name. Raises `RulebookError`."""
    books = book_names(name)
    if books is None:
        return name
    if len(books) != 1:
        example = f"Name one of them, such as {min(books)}. " if books else ""
        raise unreadable_rulebook(
            f"{name} has {len(books)} rulebooks.", f"{example}`orbat show {name}` lists them."
        )
    return min(books)
