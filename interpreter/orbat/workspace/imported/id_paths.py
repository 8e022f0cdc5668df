"""Finds the entry that a saved roster names by a path of ids: the links crossed, and then the entry."""

from functools import lru_cache

from orbat.base import limits
from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.model.ruleset import Ruleset
from orbat.workspace.imported.game import Library
from orbat.workspace.imported.index import Volume

_OPTIONS_KEPT = 4096


@lru_cache(_OPTIONS_KEPT)
def offered(holder: CompiledEntry, path: str, library: Library, book: Volume, suffix: str) -> Option | None:
    """The longest end of the path that is known decides."""
    ids, names = path.split("::")[-limits.NESTING :], library.names(book)
    places = [place for start in range(len(ids)) for place in names.get("::".join(ids[start:]), ())]
    if option := _one_of(holder, places, suffix) or _renamed(holder, places, suffix):
        return option
    # A new revision may reach the same entry through another link.
    relinked = (called for key, called in names.items() if key.rpartition("::")[2] == ids[-1])
    found = {option for called in relinked if (option := _one_of(holder, called, suffix))}
    return found.pop() if len(found) == 1 else None


def misplaced(
    force: CompiledEntry, path: str, library: Library, book: Volume, ruleset: Ruleset
) -> Option | None:
    """A root entry that the book has, but this force may not take."""
    wanted = {name for name, owner in library.names(book).get(path, ()) if name and not owner}
    sheets = ruleset.books[force.resolved.book].entries
    entries = (symbol for symbol in (sheets if wanted else ()) if symbol.name in wanted and not symbol.owner)
    return next((force.stray(sheets[symbol]) for symbol in entries), None)


def is_own_model(path: str, library: Library, book: Volume) -> bool:
    """The model that a sized unit is made of is no entry, and so has no name."""
    return any(not name for name, _ in library.names(book).get(path.rpartition("::")[2], ()))


def _one_of(holder: CompiledEntry, places: list[list[str]], suffix: str) -> Option | None:
    options = [each for each in holder.options.values() if each.suffix == suffix] if places else []
    for name, owner in places:
        for option in options:
            if (entry := option.entry).name == name and owner == (entry.owner.name if entry.owner else ""):
                return option
    return None


def _renamed(holder: CompiledEntry, places: list[list[str]], suffix: str) -> Option | None:
    """An entry that has been renamed since the import keeps its old name as an `id` or an `aka`."""
    names = {name for name, _ in places}
    for option in holder.options.values() if names else ():
        resolved = option.resolved
        if option.suffix == suffix and not names.isdisjoint(
            (resolved.symbol.name, *resolved.ids, *resolved.akas)
        ):
            return option
    return None
