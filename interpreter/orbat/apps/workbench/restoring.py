"""Adds the files of a backup to the folder. Nothing that is there is ever replaced."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from orbat.apps.workbench.folder import ROSTER, SAVED, Folder
from orbat.apps.workbench.moved_names import content_after
from orbat.apps.workbench.own_items import hides_other_rules, item_of
from orbat.apps.workbench.requests import RequestError, too_large
from orbat.base import limits
from orbat.formats.archives import ByteBudget, file_names, is_zip, unpack
from orbat.workspace.events.folder import LISTS
from orbat.workspace.files import numbered, replacing
from orbat.workspace.lookup import SUFFIX

# The page's name for a backup starts so. One that was unpacked and zipped again is in a folder of that name.
_BACKUP = "orbat-backup"

_Files = dict[str, bytes]


class Restored(NamedTuple):
    """`renamed` has the new path of each that was added under another name, by its path in the backup."""

    added: list[str]
    renamed: dict[str, str]
    known: list[str]
    left_out: list[str]


def restore(folder: Folder, data: bytes, name: str, drafts: Mapping[str, str]) -> Restored:
    """A path that has one of the `drafts` counts as taken too."""
    items, left_out = _items_in(folder, _unpacked(data, name))
    if not items:
        raise RequestError(f"{name} is not a backup: it has no army, rules or event in it.", 422)
    spare_names = {item: _spare_names(item, item not in items[item], items) for item in items}
    moves: dict[str, str] = {}
    while True:
        # What names a renamed file changes with it, and so may no longer be what the folder has.
        placed = {item: _placed(item, files, moves) for item, files in items.items()}
        known = [item for item in items if _is_there(folder, placed[item])]
        new = [item for item in items if item not in known]
        blocked = [item for item in new if _is_taken(folder, moves.get(item, item), placed[item], drafts)]
        if not blocked:
            break
        moves |= {item: next(spare_names[item]) for item in blocked}
    for item in new:
        for path, content in placed[item].items():
            (folder.root / path).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder.root / path, sync=False) as stream:
                stream.write(content)
    added = [item for item in new if item not in moves]
    return Restored(added, {item: moves[item] for item in new if item in moves}, known, left_out)


def _unpacked(data: bytes, name: str) -> _Files:
    if len(data) > limits.BACKUP_BYTES:
        raise too_large(name, limits.BACKUP_BYTES)
    if not is_zip(data):
        raise RequestError(f"{name} is not a backup, which is a zip.", 422)
    if len(file_names(data, name)) > limits.BACKUP_FILES:
        raise RequestError(f"{name} has more than the limit of {limits.BACKUP_FILES:,} files.", 413)
    members = unpack(data, name, ("",), ByteBudget(limits.BACKUP_BYTES))
    files = {path.replace("\\", "/").removeprefix("./"): content for path, content in members}
    if len(tops := {path.partition("/")[:2] for path in files}) == 1:
        top, slash = tops.pop()
        if slash and top.startswith(_BACKUP):
            return {path.partition("/")[2]: content for path, content in files.items()}
    return files


def _items_in(folder: Folder, files: _Files) -> tuple[dict[str, _Files], list[str]]:
    """The files of each army, rulebook, game and event, and the paths of all others."""
    items: dict[str, _Files] = defaultdict(dict)
    left_out = []
    for path, content in files.items():
        item = item_of(path, files.__contains__)
        is_usable = item != path or path.lower().endswith((ROSTER, SUFFIX, *SAVED))
        above = map(str, PurePosixPath(path).parents)
        is_in_a_file = any(each in files or os.path.isfile(folder.root / each) for each in above)
        if is_usable and not is_in_a_file and _is_good_name(folder, path):
            items[item][path] = content
        else:
            left_out.append(path)
    return dict(items), left_out


def _is_good_name(folder: Folder, path: str) -> bool:
    try:
        # A game and an event have files of other kinds too, so only the name is judged.
        folder.locate_to_write(path + ROSTER)
    except RequestError:
        return False
    return True


def _spare_names(item: str, is_folder: bool, items: Mapping[str, _Files]) -> Iterator[str]:
    """None is that of anything in the backup, the item itself included."""
    stem, suffix = (item, "") if is_folder else os.path.splitext(item)
    return (name + suffix for name in numbered(stem) if name + suffix not in items)


def _placed(item: str, files: _Files, moves: Mapping[str, str]) -> _Files:
    new = moves.get(item, item)
    return {
        new + path.removeprefix(item): content
        if _is_list(item, path)
        else content_after(moves, path, content)
        for path, content in files.items()
    }


def _is_list(item: str, path: str) -> bool:
    """The players' lists of an event must stay as they were sent."""
    return path.startswith(f"{item}/{LISTS}/")


def _is_there(folder: Folder, files: _Files) -> bool:
    places = {folder.root / path: content for path, content in files.items()}
    return all(os.path.isfile(place) and place.read_bytes() == places[place] for place in places)


def _is_taken(folder: Folder, item: str, files: _Files, drafts: Mapping[str, str]) -> bool:
    has_other_draft = any(drafts[path].encode() != files[path] for path in files.keys() & drafts)
    is_folder = item not in files
    return os.path.lexists(folder.root / item) or has_other_draft or hides_other_rules(item, is_folder)
