"""Finds the one rulebook that a command needs, where the user may have named a whole game."""

from orbat.workspace.imported.index import GameIndex
from orbat.workspace.lookup import Reference, game_folder, unreadable_rulebook


def book_names(game: str) -> dict[str, str] | None:
    """The title of each of the game's rulebooks, by its name for `-r`. None if this is not a game."""
    folder = game_folder(Reference(game))
    if folder is None:
        return None
    prefix = game.rstrip("/\\")
    return {f"{prefix}/{book.file}": book.title for book in GameIndex(folder).books}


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
