"""The routes that list, rename, delete and restore a player's own files in a site, which has no file manager.

A site keeps nothing of a request that fails, so one that changes several files changes all or none.
"""

import os
import posixpath
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

from attrs import define, field

from orbat.apps.workbench.folder import Folder, list_files
from orbat.apps.workbench.games import listed_game
from orbat.apps.workbench.moved_names import content_after, text_after
from orbat.apps.workbench.own_items import GAME_INDEX, hides_other_rules, own_items
from orbat.apps.workbench.requests import ApiRequest, RequestError, SentFile, required, uploaded_bytes
from orbat.base.problems import RulebookError
from orbat.base.text import printable
from orbat.formats.text import UnreadableError
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events.folder import EventFolder
from orbat.workspace.files import replacing
from orbat.workspace.installed_games import plain_name
from orbat.workspace.lookup import SUFFIX

# A header could not name a file with one of these in its name.
_NOT_IN_A_HEADER = re.compile(r"[/,#]")
_LONGEST_NAME = 80


@define
class OwnItem:
    """`path` is that of a file, or of a game's or an event's folder."""

    path: str
    kind: Literal["army", "rules", "game", "event"]
    title: str


@define
class OwnItemsReply:
    items: list[OwnItem]


@define(kw_only=True)
class ItemRequest(ApiRequest):
    path: str


@define(kw_only=True)
class UnsavedRequest(ApiRequest):
    """`texts` are the page's armies and rules by path. An army that has no file may have any key."""

    texts: dict[str, str] = field(factory=dict)


@define(kw_only=True)
class MoveRequest(UnsavedRequest):
    """`name` is the new one, without a folder or a suffix."""

    path: str
    name: str


@define(kw_only=True)
class FollowRequest(UnsavedRequest):
    """`moves` has the new path of each file or folder that the page moves itself, by its old one."""

    moves: dict[str, str]


@define
class MoveReply:
    """The `texts` are as they are once they name the new paths."""

    moves: dict[str, str]
    texts: dict[str, str]


@define
class PathsReply:
    paths: list[str]


@define(kw_only=True)
class RestoreRequest(UnsavedRequest):
    file: SentFile


@define
class RestoreReply:
    """Paths in the backup. The folder had the `known` already, and others in place of the `renamed`."""

    added: list[str]
    renamed: dict[str, str]
    known: list[str]
    left_out: list[str]


class OwnFileRoutes:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.routes: dict[str, Callable[[Any], object]] = {
            "own_items": self._items,
            "own_users": self._users,
            "own_move": self._move,
            "own_follow": self._follow,
            "own_delete": self._delete,
            "own_restore": self._restore,
        }

    def _items(self, request: ApiRequest) -> OwnItemsReply:
        titles = {file.path: file.title for file in list_files(self._folder)[0]}
        return OwnItemsReply([self._described(path, titles.get(path, "")) for path in self._own_items()])

    def _described(self, path: str, title: str) -> OwnItem:
        place = self._folder.root / path
        if place.is_file():
            return OwnItem(path, "rules" if path.endswith(SUFFIX) else "army", title)
        is_game = (place / GAME_INDEX).is_file()
        # One that is damaged is listed all the same, so that it can be deleted.
        with suppress(RulebookError, UnreadableError):
            title = listed_game(path, str(place)).title if is_game else EventFolder(place).record.name
        return OwnItem(path, "game" if is_game else "event", title)

    def _users(self, request: ItemRequest) -> PathsReply:
        """The saved armies, rules and events that name it: those that would change if it were renamed."""
        self._ensure_own(request.path)
        changed = self._contents_after({request.path: f"old-{request.path}"})
        return PathsReply([path.removesuffix(f"/{EVENT_FILE}") for path in changed])

    def _move(self, request: MoveRequest) -> MoveReply:
        self._ensure_own(request.path)
        new = self._new_path(request)
        reply = self._follow(FollowRequest(moves={request.path: new}, texts=request.texts))
        (self._folder.root / request.path).rename(self._folder.root / new)
        return reply

    def _follow(self, request: FollowRequest) -> MoveReply:
        for path, content in self._contents_after(request.moves).items():
            with replacing(self._folder.root / path, sync=False) as stream:
                stream.write(content)
        texts = {path: text_after(request.moves, path, text) for path, text in request.texts.items()}
        return MoveReply(request.moves, texts)

    def _new_path(self, request: MoveRequest) -> str:
        old, name = request.path, request.name.strip()
        is_file = (self._folder.root / old).is_file()
        suffix = posixpath.splitext(old)[1] if is_file else ""
        name = name.removesuffix(suffix) if is_file else plain_name(name)
        if not name or len(name) > _LONGEST_NAME or _NOT_IN_A_HEADER.search(name):
            raise RequestError(f"A name has from 1 to {_LONGEST_NAME} letters, and no `/`, `,` or `#`.", 422)
        new = posixpath.join(posixpath.dirname(old), name + suffix)
        self._folder.locate_to_write(new if is_file else f"{new}/book{SUFFIX}")
        is_taken = os.path.lexists(self._folder.root / new) or new in request.texts
        if new != old and (is_taken or hides_other_rules(new, not is_file)):
            raise RequestError(f"The name {name} is taken. Choose another.", 409)
        return new

    def _delete(self, request: ItemRequest) -> PathsReply:
        self._ensure_own(request.path)
        place = self._folder.root / request.path
        if place.is_dir():
            shutil.rmtree(place)
        else:
            place.unlink()
        return PathsReply([request.path])

    def _restore(self, request: RestoreRequest) -> RestoreReply:
        # Imported here, so that a site starts without waiting for it.
        from orbat.apps.workbench.restoring import restore

        self._ensure_site()
        name, data = printable(required(request.file.name, "name")), uploaded_bytes(request.file)
        try:
            return RestoreReply(*restore(self._folder, data, name, request.texts))
        except OSError as error:
            raise RequestError(f"{name} cannot be restored: {error.strerror}.", 422) from None

    def _contents_after(self, moves: dict[str, str]) -> dict[str, bytes]:
        """The new content of each file that names what is moved."""
        changed = {}
        for path in self._files_that_name_rules():
            content = (self._folder.root / path).read_bytes()
            if (new := content_after(moves, path, content)) != content:
                changed[path] = new
        return changed

    def _files_that_name_rules(self) -> Iterator[str]:
        for item in self._own_items():
            paths = (item, f"{item}/{EVENT_FILE}")
            yield from (path for path in paths if os.path.isfile(self._folder.root / path))

    def _own_items(self) -> list[str]:
        self._ensure_site()
        return own_items(self._folder)

    def _ensure_own(self, path: str) -> None:
        if path not in self._own_items():
            raise RequestError(f"You have nothing of your own called {printable(path)}.", 404)

    def _ensure_site(self) -> None:
        if not self._folder.is_site:
            raise RequestError("Only a site does this. Use your file manager for this folder.", 403)
