"""An event's folder: `event.toml`, and a folder of lists in which no file is ever changed or deleted.

A list is read only if a search of that folder finds it, and is written only under a name made here. So
neither a player's file name nor a line of `event.toml` can lead anywhere else.
"""

import os
import re
from collections.abc import Container, Iterator
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath

from orbat.base import limits
from orbat.base.text import fold, listed, printable
from orbat.formats.event_zips import why_not_a_list
from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError
from orbat.workspace.event_files import EVENT_FILE, RosterFiles, find_rosters, is_report
from orbat.workspace.events.record import EventRecord, ListVersion, Player, parse_record, record_text
from orbat.workspace.files import numbered, read_bytes, read_text, replacing
from orbat.workspace.installed_games import plain_name

LISTS = "lists"
_LONGEST_NAME = 80
_LONGEST_STEM = 40
_LONGEST_SENT_NAME = 200
_SUFFIX = re.compile(r"\.[a-z0-9]{1,6}\Z")


def tidy_name(words: str) -> str:
    """A player's or an event's name as one short line."""
    return printable(" ".join(words.split()))[:_LONGEST_NAME].strip()


def stem_of(file: str) -> str:
    return tidy_name(PurePosixPath(file.replace("\\", "/")).stem) or "Player"


def create_event(parent: Path, record: EventRecord) -> Path:
    """Returns the new folder. Its ending keeps it apart from games, and from names that Windows reserves."""
    stem = f"{plain_name(record.name)[:_LONGEST_STEM]}-event".strip("-").replace("event-event", "event")
    folder = parent / next(name for name in numbered(stem) if not os.path.lexists(parent / name))
    (folder / LISTS).mkdir(parents=True)
    _write_record(folder, record)
    return folder


class EventFolder:
    """The event as it is on disk now. A file in the folder of lists that no player has is a new player's.

    Changes are made to `record`, and then kept by `save`. Reading raises `UnreadableError`.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self._lists = self.path / LISTS
        name = f"{self.path.name}/{EVENT_FILE}"
        for each in (self.path / EVENT_FILE, self._lists):
            if each.is_symlink():
                raise UnreadableError(f"{self.path.name}/{each.name} is a link, so it is not used.")
        self.record = parse_record(read_text(self.path / EVENT_FILE, name, limits.RULEBOOK_BYTES), name)
        self._found = find_rosters([str(self._lists)]) if self._lists.is_dir() else RosterFiles()
        self._places = {self._file_at(each): each for each in self._found.rosters if each != str(self._lists)}
        known = {version.file for player in self.record.players for version in player.lists}
        for file in self._places:
            if file not in known:
                self.record.players.append(Player(self.unused_name(stem_of(file)), [ListVersion(file)]))

    @property
    def players(self) -> list[Player]:
        """Those who are not removed, in order of name, with `Player 9` before `Player 10`."""

        def order(player: Player) -> str:
            return re.sub(r"\d+", lambda number: number[0].zfill(_LONGEST_NAME), fold(player.name))

        return sorted((each for each in self.record.players if not each.removed), key=order)

    @property
    def files(self) -> list[str]:
        return [str(self.path / EVENT_FILE), *self._found.files]

    def player(self, name: str) -> Player | None:
        return next((each for each in self.record.players if each.name == name), None)

    def unused_name(self, name: str) -> str:
        taken = {fold(each.name) for each in self.record.players}
        return next(each for each in numbered(name, " ") if fold(each) not in taken)

    def notes(self) -> Iterator[str]:
        """Names each file that looks like a list, or stands among the lists, but is not checked."""
        for why, places in self._found.passed_over.items():
            yield f"Not taken for lists ({why}): {listed(map(self._file_at, places))}."
        beside = [each for each in sorted(self.path.iterdir()) if each.is_file() and each.name != EVENT_FILE]
        if strays := [
            each.name for each in beside if not (why_not_a_list(each.name) or is_report(str(each)))
        ]:
            yield f"Not checked, because only the folder `{LISTS}` holds lists: {listed(strays)}."

    def content(self, version: ListVersion) -> bytes:
        place = self._places.get(version.file)
        if place is None:
            raise UnreadableError(
                f"The list {printable(version.file)} is not in the event's folder of lists."
            )
        if place in self._found.refused:
            raise UnreadableError(self._found.refused[place].replace(f"{self._lists}{os.sep}", ""))
        zipped = self._found.content(place)
        return read_bytes(Path(place), version.file, limits.SAVED_ROSTER_BYTES) if zipped is None else zipped

    def text(self, version: ListVersion) -> str:
        return roster_text(self.content(version), version.sent_as or version.file)

    def stamp(self, version: ListVersion) -> object:
        """Changes whenever the list's file does."""
        place = self._places.get(version.file, "")
        try:
            status = os.stat(self._found.zipped.get(place, (place,))[0])
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def store(self, owner: str, data: bytes, sent_as: str = "", change: str = "") -> ListVersion:
        """Writes a list to a new file. Its name has a number, so it is never one that Windows reserves."""
        suffix = _SUFFIX.search(sent_as.casefold())
        ending = suffix[0] if suffix and not why_not_a_list(f"list{suffix[0]}") else ".txt"
        stem = plain_name(owner)[:_LONGEST_STEM].strip("-") or "list"
        named = {version.file for player in self.record.players for version in player.lists}
        file = self._unused_file(stem, ending, named)
        self._lists.mkdir(exist_ok=True)
        with replacing(self._lists / file, sync=False) as stream:
            stream.write(data)
        self._places[file] = str(self._lists / file)
        added = datetime.now().astimezone().strftime("%Y-%m-%d %H:%M")
        return ListVersion(file, printable(sent_as)[-_LONGEST_SENT_NAME:], added, change)

    def save(self) -> None:
        _write_record(self.path, self.record)

    def _unused_file(self, stem: str, ending: str, named: Container[str]) -> str:
        files = (f"{stem}-{number}{ending}" for number in count(1))
        return next(file for file in files if file not in named and not os.path.lexists(self._lists / file))

    def _file_at(self, place: str) -> str:
        return printable(place.removeprefix(f"{self._lists}{os.sep}").replace(os.sep, "/"))


def _write_record(folder: Path, record: EventRecord) -> None:
    with replacing(folder / EVENT_FILE) as stream:
        stream.write(record_text(record).encode())
