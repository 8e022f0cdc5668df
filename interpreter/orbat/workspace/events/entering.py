"""Enters the files that players sent into an event. Each becomes a row, or a note says why it did not."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from orbat.base.text import fold, listed, printable
from orbat.formats.event_zips import files_in, is_event
from orbat.formats.text import UnreadableError
from orbat.workspace.event_files import why_passed_over
from orbat.workspace.events.folder import EventFolder, stem_of, tidy_name
from orbat.workspace.events.record import Player


class SentList(NamedTuple):
    name: str
    data: bytes


def unpacked(files: Iterable[SentList]) -> tuple[list[SentList], list[str]]:
    """The lists among the files and in their zips, and notes that name everything else."""
    lists: list[SentList] = []
    passed_over: dict[str, list[str]] = {}
    for file in (inner for each in files for inner in _members(each)):
        if why := why_passed_over(file.name, file.data):
            passed_over.setdefault(why, []).append(printable(file.name))
        else:
            lists.append(file)
    return lists, [f"Not taken for lists ({why}): {listed(names)}." for why, names in passed_over.items()]


def enter_files(event: EventFolder, files: Iterable[SentList]) -> list[str]:
    """Returns the notes.

    A file with a known name may be a correction, or come from a second player who also wrote `list.txt`.
    So it gets a row of its own until the organiser says which.
    """
    lists, notes = unpacked(files)
    earlier = {fold(each.name): each for each in event.players}
    by_file = {version.sent_as: each for each in event.players for version in each.lists}
    stems = Counter(fold(stem_of(each.name)) for each in lists)
    repeated = []
    for file in lists:
        name = stem_of(file.name)
        if stems[fold(name)] > 1:
            name = tidy_name(PurePosixPath(file.name).parent.name.removesuffix(".zip")) or name
        namesake = by_file.get(file.name) or earlier.get(fold(name))
        if namesake and _has_sent(event, namesake, file.data):
            repeated.append(printable(file.name))
        else:
            _add_player(event, name, file, namesake)
    if repeated:
        notes.append(
            f"Not added again, because the same list came under the same name before: {listed(repeated)}. "
            "If another player sent it too, paste it under their name."
        )
    return notes


def enter_text(event: EventFolder, name: str, text: str) -> None:
    namesake = next((each for each in event.players if fold(each.name) == fold(name)), None)
    _add_player(event, name, SentList("", text.encode()), namesake)


def merge(event: EventFolder, correction: Player, player: Player) -> None:
    """Makes one row's list the corrected list of another player."""
    player.lists += correction.lists
    player.book = correction.book or player.book
    event.record.players.remove(correction)
    redirect_questions(event, correction.name, player.name)


def redirect_questions(event: EventFolder, old_name: str, new_name: str) -> None:
    for each in event.record.players:
        if each.may_replace == old_name:
            each.may_replace = "" if each.name == new_name else new_name


def _add_player(event: EventFolder, name: str, file: SentList, namesake: Player | None) -> None:
    version = event.store(name, file.data, file.name)
    player = Player(event.unused_name(name), [version], may_replace=namesake.name if namesake else "")
    event.record.players.append(player)


def _has_sent(event: EventFolder, player: Player, data: bytes) -> bool:
    """Whether it is the last list that came from the player, whatever the organiser has made of it since."""
    last_sent = next((each for each in reversed(player.lists) if not each.change), player.current)
    with suppress(UnreadableError):
        return event.content(last_sent) == data
    return False


def _members(file: SentList) -> Iterator[SentList]:
    """A zip that cannot be opened stays one file, and its row says what is wrong."""
    members: dict[str, bytes] = {}
    with suppress(UnreadableError):
        members = files_in(file.data, file.name) if is_event(file.data, file.name) else {}
    yield from [SentList(f"{file.name}/{path}", data) for path, data in members.items()] or [file]
