"""The routes for kept events. Each change is written at once, to the event as it is on disk at the time."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, assert_never

from attrs import evolve

from orbat.apps.workbench import event_types as types
from orbat.apps.workbench.event_checks import EventChecks, VerdictChanges
from orbat.apps.workbench.event_choices import event_choices
from orbat.apps.workbench.event_views import answers_for, player_view, table_view
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.replies import TextReply
from orbat.apps.workbench.requests import RequestError, SentFile, checked_text, required, uploaded_bytes
from orbat.base import limits
from orbat.base.text import fold, printable
from orbat.exchange.event.csv_report import format_csv
from orbat.exchange.event.messages import message_for
from orbat.exchange.event.players import event_table
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events import entering
from orbat.workspace.events.entering import SentList
from orbat.workspace.events.folder import EventFolder, create_event, tidy_name
from orbat.workspace.events.record import EventRecord, EventTerms, Player, points_in
from orbat.workspace.lookup import SUFFIX

# After so long a request stops checking, so that the page shows progress and a click gets its turn.
_SECONDS_OF_CHECKING = 0.4
_BETWEEN_MESSAGES = f"\n{'-' * 60}\n\n"


class EventRoutes:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._latest_checks: EventChecks | None = None
        self.routes: dict[str, Callable[[Any], object]] = {
            "events": self._events,
            "event_terms": self._terms,
            "event_enter": self._enter,
            "event_edit": self._edit,
            "event_table": self._table,
            "event_dismiss": self._dismiss,
            "event_player": self._player,
            "event_export": self._export,
        }

    def _events(self, request: types.EventsRequest) -> types.EventsReply:
        home = self._locate(request.event) if request.event else self._folder.root / "new-event"
        return event_choices(self._folder, home)

    def _terms(self, request: types.EventTermsRequest) -> types.EventChanged:
        if request.event is None:
            record = EventRecord(
                _name(request.name or "", "event"), self._fixed(_with_terms(EventTerms(), request))
            )
            with self._lock, _writing():
                return types.EventChanged(self._folder.path_of(create_event(self._folder.root, record)), [])
        with self._changing(request.event) as event:
            if request.name is not None:
                event.record.name = _name(request.name, "event")
            event.record.terms = self._fixed(_with_terms(event.record.terms, request))
        return types.EventChanged(request.event, [])

    def _enter(self, request: types.EnterRequest) -> types.EventChanged:
        files = list(map(_sent_list, request.files))
        with self._changing(request.event) as event:
            if request.text is not None:
                entering.enter_text(event, _name(request.player, "player"), _list_text(request.text))
            return types.EventChanged(request.event, entering.enter_files(event, files))

    def _edit(self, request: types.PlayerEditRequest) -> types.EventChanged:
        edit, notes = request.edit, list[str]()
        with self._changing(request.event) as event:
            player = _player_in(event, request.player)
            if edit.do in ("answer", "edit", "revert") and edit.file != player.current.file:
                raise RequestError(f"The list of {player.name} has changed since it was shown.", 409)
            match edit.do:
                case "rename":
                    _rename(event, player, _name(edit.value, "player"))
                case "remove" | "restore":
                    player.removed, player.may_replace = edit.do == "remove", ""
                    entering.redirect_questions(event, player.name, "")
                case "book":
                    player.book = printable(edit.value)
                case "separate":
                    player.may_replace = ""
                case "merge":
                    correction, player = player, _player_in(event, edit.value)
                    if player is correction or player.removed:
                        raise RequestError("Choose another of the event's players.", 422)
                    entering.merge(event, correction, player)
                case "replace":
                    file, notes = _corrected_list(edit)
                    player.lists.append(event.store(player.name, file.data, file.name))
                case "edit":
                    data = _list_text(edit.value).encode()
                    player.lists.append(event.store(player.name, data, change="The text was edited."))
                case "answer":
                    self._answer(event, player, edit.answer, edit.value)
                case "revert":
                    _revert(player, edit.value)
                case _:
                    assert_never(edit.do)
            return types.EventChanged(request.event, notes, player.name)

    def _answer(self, event: EventFolder, player: Player, index: int, change: str) -> None:
        checker = self._checks(event).checker
        checked = checker.check(event, player)
        answers = [answer for each in answers_for(checked, player, checker) for answer in each]
        if not 0 <= index < len(answers) or answers[index].change != change:
            raise RequestError("That is no longer an answer to a question about this list.", 409)
        data = answers[index].applied_to(checked.text).encode()
        player.lists.append(event.store(player.name, data, change=change))

    def _table(self, request: types.TableRequest) -> types.TableReply:
        with self._reading(request.event) as event:
            checks = self._checks(event)
            return table_view(event, checks.checker, checks.results_within(event, _SECONDS_OF_CHECKING))

    def _dismiss(self, request: types.TableRequest) -> types.EventChanged:
        with self._reading(request.event) as event:
            changes = VerdictChanges(event)
            changes.dismiss()
            changes.save()
        return types.EventChanged(request.event, [])

    def _player(self, request: types.PlayerRequest) -> types.PlayerReply:
        with self._reading(request.event) as event:
            return player_view(event, _player_in(event, request.player), self._checks(event).checker)

    def _export(self, request: types.ExportRequest) -> TextReply:
        # Imported here, because jinja2 is slow to import.
        from orbat.exchange.event.html_report import format_html

        with self._reading(request.event) as event:
            checks, players = self._checks(event), event.players
            results = [checks.result(event, player) for player in players]
            if request.format == "messages":
                messages = (
                    message_for(event.record.name, *each) for each in zip(players, results, strict=True)
                )
                return TextReply(_BETWEEN_MESSAGES.join(messages))
            with closing(event_table(event, results)) as table:
                return TextReply(
                    "".join(format_csv(table) if request.format == "csv" else format_html(table))
                )

    def _checks(self, event: EventFolder) -> EventChecks:
        if not (self._latest_checks and self._latest_checks.hold_for(event)):
            self._latest_checks = EventChecks(self._folder, event)
        return self._latest_checks

    def _fixed(self, terms: EventTerms) -> EventTerms:
        """On an event's own site, the lists are checked under the site's terms, and the record says so."""

        def from_event(name: str) -> str:
            is_published = any(
                f"{path}/".startswith((f"{name}/", f"{name}{SUFFIX}/")) for path in self._folder.published
            )
            return f"../{name}" if is_published else name

        fixed = self._folder.terms
        if fixed and fixed.variants is not None:
            packs = tuple(map(from_event, fixed.variants)) or ("none",)
            terms = evolve(terms, game=from_event(fixed.rulebook or ""), packs=packs)
        return evolve(terms, points=points_in(fixed.points)) if fixed and fixed.points else terms

    def _locate(self, path: str) -> Path:
        place = self._folder.root / printable(path)
        if not self._folder.holds(place):
            raise RequestError(f"{printable(path)} leads outside the workbench's folder.", 403)
        if not os.path.isfile(place / EVENT_FILE):
            raise RequestError(f"There is no event in {printable(path)}.", 404)
        return place

    @contextmanager
    def _reading(self, path: str) -> Iterator[EventFolder]:
        with self._lock:
            event = EventFolder(self._locate(path))
            event.record.terms = self._fixed(event.record.terms)
            yield event

    @contextmanager
    def _changing(self, path: str) -> Iterator[EventFolder]:
        with self._reading(path) as event, _writing():
            yield event
            event.save()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RequestError(f"The event cannot be written: {error.strerror}.", 422) from None


def _with_terms(terms: EventTerms, request: types.EventTermsRequest) -> EventTerms:
    def chosen(name: str | None, old: str) -> str:
        return old if name is None else printable(name)

    game = chosen(request.game, terms.game)
    points = terms.points if request.points is None else points_in(request.points.strip())
    book = chosen(request.book, terms.book if game == terms.game else "")
    packs = terms.packs if request.pack is None else tuple(filter(None, [printable(request.pack)]))
    return EventTerms(game, packs, points, book)


def _name(words: str, whose: str) -> str:
    if not tidy_name(words):
        raise RequestError(f"Give the {whose} a name.", 422)
    return tidy_name(words)


def _list_text(text: str) -> str:
    if not text.strip():
        raise RequestError("The list is empty.", 422)
    return checked_text(text, "This list", limits.SAVED_ROSTER_BYTES)


def _sent_list(file: SentFile) -> SentList:
    return SentList(required(file.name, "name"), uploaded_bytes(file))


def _corrected_list(edit: types.PlayerEdit) -> tuple[SentList, list[str]]:
    if edit.upload is None:
        return SentList("", _list_text(edit.value).encode()), []
    lists, notes = entering.unpacked([_sent_list(edit.upload)])
    if len(lists) != 1:
        raise RequestError(" ".join([f"A player has one list, but this is {len(lists)}.", *notes]), 422)
    return lists[0], notes


def _player_in(event: EventFolder, name: str) -> Player:
    if player := event.player(name):
        return player
    raise RequestError(f"The event has no player called {printable(name)}.", 404)


def _rename(event: EventFolder, player: Player, name: str) -> None:
    for other in event.record.players:
        if other is not player and fold(other.name) == fold(name):
            which = "a removed player" if other.removed else "a player"
            raise RequestError(f"The event already has {which} called {other.name}.", 409)
    entering.redirect_questions(event, player.name, name)
    player.name, player.may_replace = name, ""


def _revert(player: Player, file: str) -> None:
    """Repeats the earlier list together with the changes that led to it, so that the message tells them."""
    files = [each.file for each in player.lists]
    if file not in files:
        raise RequestError(f"{player.name} has no list called {printable(file)}.", 404)
    end = files.index(file) + 1
    start = max((at for at in range(end) if not player.lists[at].change), default=0)
    player.lists += player.lists[start:end]
