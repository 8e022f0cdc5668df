"""Checks the lists of a kept event a few at a time, and keeps each result while it holds."""

import json
import time
from contextlib import suppress
from typing import get_args

from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.check.outcome import Verdict
from orbat.exchange.event.players import PlayerResult, player_result
from orbat.workspace.events.checker import EventChecker
from orbat.workspace.events.folder import EventFolder
from orbat.workspace.events.record import Player
from orbat.workspace.files import replacing

_VERDICTS_FILE = ".verdicts.json"


class _SavedRulebooks(FolderRulebooks):
    """Notes every path that it has looked at, since a result outlasts the load that gave it."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self._seen: dict[str, object] = {}

    @property
    def has_changed(self) -> bool:
        return any(self._stamp(path) != stamp for path, stamp in self._seen.items())

    def _watch(self, path: str) -> None:
        super()._watch(path)
        if path not in self._seen:
            self._seen[path] = self._stamp(path)


class EventChecks:
    """The results for one event under one set of terms. Drafts play no part, as `orbat check` sees none."""

    def __init__(self, folder: Folder, event: EventFolder) -> None:
        self._rulebooks = _SavedRulebooks(folder)
        self._made_for = event.path, event.record.terms
        self._results: dict[object, PlayerResult] = {}
        self.checker = EventChecker(self._rulebooks, event.path, event.record.terms, str(folder.root))

    def hold_for(self, event: EventFolder) -> bool:
        # A missing game may turn up anywhere, and looking again costs little.
        is_same = self._made_for == (event.path, event.record.terms) and not self.checker.problem
        return is_same and not self._rulebooks.has_changed

    def result(self, event: EventFolder, player: Player) -> PlayerResult:
        key = _key(event, player)
        if key not in self._results:
            self._results[key] = player_result(player.name, self.checker.check(event, player))
        return self._results[key]

    def results_within(self, event: EventFolder, seconds: float) -> dict[str, PlayerResult]:
        """By player: those that are known, and as many more as there is time for, but at least one."""
        found, deadline = {}, None
        for player in event.players:
            is_known = _key(event, player) in self._results
            if is_known or self.checker.problem or deadline is None or time.monotonic() < deadline:
                deadline = deadline if is_known or deadline else time.monotonic() + seconds
                found[player.name] = self.result(event, player)
        return found


def _key(event: EventFolder, player: Player) -> object:
    return player.name, player.book, player.current, event.stamp(player.current)


class VerdictChanges:
    """For each list, its last verdict and any before it that the organiser has not dismissed.

    They are kept in a hidden file of the event, because a game is often updated while the workbench is off.
    """

    def __init__(self, event: EventFolder) -> None:
        self._path = event.path / _VERDICTS_FILE
        self._verdicts: dict[str, list[Verdict]] = {}
        with suppress(OSError, ValueError, AttributeError, TypeError):
            stored = json.loads(self._path.read_bytes()).items()
            self._verdicts = {file: each for file, each in stored if each and {*each} <= {*get_args(Verdict)}}
        self._saved = dict(self._verdicts)

    def before(self, player: Player, checked: PlayerResult) -> Verdict | None:
        """Notes the verdict, and returns the one that it replaced."""
        file, verdict = player.current.file, checked.result.verdict
        known = self._verdicts.get(file, [])
        verdicts = known if known[-1:] == [verdict] else [*known[-1:], verdict]
        # While the rules do not load every list is undecided, which is not worth remembering.
        if checked.result.rules:
            self._verdicts[file] = verdicts
        return verdicts[0] if len(verdicts) > 1 else None

    def dismiss(self) -> None:
        self._verdicts = {file: verdicts[-1:] for file, verdicts in self._verdicts.items()}

    def save(self) -> None:
        """An event in a folder that cannot be written is still shown."""
        if self._verdicts != self._saved and not self._path.is_symlink():
            with suppress(OSError), replacing(self._path, sync=False) as stream:
                stream.write(json.dumps(self._verdicts).encode())
