"""Sorts the files of a club's folder into those that a site publishes and those that it leaves out."""

import os
import re
from collections.abc import Sequence
from enum import Enum
from pathlib import Path, PurePosixPath

from attrs import define, field

from orbat.apps.site.out_folder import assets_of_site
from orbat.apps.workbench.folder import FROM_LINK, ROSTER, SAVED, Folder
from orbat.apps.workbench.requests import RequestError
from orbat.formats.text import UnreadableError
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events.folder import LISTS
from orbat.workspace.game_origin import ORIGIN
from orbat.workspace.imported_folders import IDS, INDEX, RECORD, TREE, has_ids, is_imported_folder
from orbat.workspace.lookup import SUFFIX

EXAMPLE = "example"
_DRAFT = re.compile(r"(?<![^\W\d_])(drafts?|backups?|bak|copy)(?![^\W\d_])", re.IGNORECASE)
_INDEX_FILES = (INDEX, RECORD, ORIGIN, IDS.format("*"), TREE.format("*"))


class Reason(Enum):
    """Why a file is left out. Each value is what such files are called."""

    LIST = "Players' lists"
    EVENT = "Events"
    DRAFT = "Drafts and backups"
    OTHER_PACK = "House rules that the event does not use"
    FROM_LINK = "Rules that came in a shared link"
    HIDDEN = "Hidden files"
    LINK = "Links to folders, to hidden files or out of the folder"
    BAD_NAME = "Files with names that a site cannot use"
    SITE = "Sites"
    OTHER = "Other files"


@define
class SortedFiles:
    """All are by their paths in the folder. In `left_out`, a path that ends in `/` is a whole folder.

    `on_request` are rules that are left out, unless an option or a published file names them.
    """

    published: list[str] = field(factory=list)
    on_request: set[str] = field(factory=set)
    left_out: dict[str, Reason] = field(factory=dict)

    def include(self, path: str) -> None:
        self.on_request.remove(path)
        del self.left_out[path]
        self.published.append(path)

    def hold_back(self, path: str, reason: Reason) -> None:
        self.published.remove(path)
        self.left_out[path] = reason
        self.on_request.add(path)


def is_list(path: str) -> bool:
    return path.lower().endswith((ROSTER, *SAVED))


def is_rules(path: str) -> bool:
    return path.endswith(SUFFIX)


def is_index_file(path: str) -> bool:
    """Whether it is among those that an import writes for saved rosters, and to notice edits."""
    return any(Path(path).match(pattern) for pattern in _INDEX_FILES)


def sort_files(folder: Folder, lists: Sequence[Path] = ()) -> SortedFiles:
    """`lists` are lists, or folders of them, to publish besides the examples. Raises `UnreadableError`."""

    def refuse(error: OSError) -> None:
        raise UnreadableError(f"{error.filename} cannot be read: {error.strerror}.")

    files, wanted = SortedFiles(), [Path(os.path.realpath(each)) for each in lists]
    for parent, inner, names in os.walk(folder.root, onerror=refuse):
        for name in sorted(inner):
            if reason := _reason_for_folder(Path(parent, name)):
                files.left_out[f"{folder.path_of(Path(parent, name))}/"] = reason
                inner.remove(name)
        inner.sort()
        for place in (Path(parent, name) for name in sorted(names)):
            path = folder.path_of(place)
            if reason := _why_never(folder, place):
                files.left_out[path] = reason
            elif is_list(path) and any(map(place.is_relative_to, wanted)):
                files.published.append(path)
            elif reason := _why_not_by_default(folder, place):
                files.left_out[path] = reason
                if not is_list(path):
                    files.on_request.add(path)
            else:
                files.published.append(path)
    for given, place in zip(lists, wanted, strict=True):
        if not any((folder.root / path).is_relative_to(place) for path in filter(is_list, files.published)):
            raise UnreadableError(
                f"{given} is not a list that can be published, or a folder of them.",
                f"A list must be inside the folder, and its name must end in {ROSTER} or {SAVED[-1]}.",
            )
    return files


def _reason_for_folder(place: Path) -> Reason | None:
    if place.name.startswith("."):
        return Reason.HIDDEN
    if Path(os.path.realpath(place)) != place:
        return Reason.LINK
    if place.name == LISTS and (place.parent / EVENT_FILE).exists():
        return Reason.EVENT
    return None if assets_of_site(place) is None else Reason.SITE


def _why_never(folder: Folder, place: Path) -> Reason | None:
    path = folder.path_of(place)
    if place.name.startswith("."):
        return Reason.HIDDEN
    if not folder.holds(place):
        return Reason.LINK
    if not place.is_file():
        return Reason.OTHER
    if is_index_file(path) and is_imported_folder(str(place.parent.parent)):
        return None
    if not (is_rules(path) or is_list(path)):
        return Reason.EVENT if place.name == EVENT_FILE else Reason.OTHER
    try:
        folder.locate(path)
    except RequestError:
        return Reason.LINK if place.is_symlink() else Reason.BAD_NAME
    return None


def _why_not_by_default(folder: Folder, place: Path) -> Reason | None:
    path = PurePosixPath(folder.path_of(place))
    # The folder itself may be an event's, and then its pack is what the site is for.
    if any((folder.root / above / EVENT_FILE).exists() for above in path.parents[:-1]):
        return Reason.EVENT
    # The name of an imported file is a faction's, whatever words it has.
    is_imported = is_index_file(str(path)) or has_ids(str(place))
    if _DRAFT.search(str(path.parent if is_imported else path)):
        return Reason.DRAFT
    if is_list(path.name):
        return None if path.name.lower().startswith(EXAMPLE) else Reason.LIST
    return Reason.FROM_LINK if path.name.startswith(FROM_LINK) else None
