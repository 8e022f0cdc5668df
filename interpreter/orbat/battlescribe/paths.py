"""Finds the entry that a saved roster names by a path of ids: the links crossed, and then the entry."""

from functools import lru_cache

from orbat.battlescribe.library import Library, Volume
from orbat.common import limits
from orbat.engine.plans import Option, Plan

_OPTIONS_KEPT = 4096


@lru_cache(_OPTIONS_KEPT)
def offered(holder: Plan, path: str, library: Library, book: Volume, suffix: str) -> Option | None:
    """The longest end of the path that is known decides."""
    ids, names = path.split("::")[-limits.NESTING :], library.names(book)
    for start in range(len(ids)):
        if option := _one_of(holder, names.get("::".join(ids[start:]), []), suffix):
            return option
    # A new revision may reach the same entry through another link.
    relinked = (called for key, called in names.items() if key.rpartition("::")[2] == ids[-1])
    found = {option for called in relinked if (option := _one_of(holder, called, suffix))}
    return found.pop() if len(found) == 1 else None


def _one_of(holder: Plan, places: list[list[str]], suffix: str) -> Option | None:
    """An entry that has been renamed since the import keeps its old name as an `id` or an `aka`."""
    options = [each for each in holder.options.values() if each.suffix == suffix] if places else []
    for is_renamed in (False, True):
        for name, owner in places:
            for option in options:
                sheet, thing = option.sheet, option.sheet.thing
                is_same = name == thing.name and owner == (thing.owner.name if thing.owner else "")
                if is_same or (is_renamed and name in (thing.name, *sheet.ids, *sheet.akas)):
                    return option
    return None
