"""The routes that list the imported games, fetch a published one, and import data that was dropped."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from attrs import define, field

from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.imported_games import imported_games
from orbat.apps.workbench.requests import ApiRequest, RequestError, SentFile, required, uploaded_bytes
from orbat.base.problems import RulebookError
from orbat.base.progress import Progress, Step
from orbat.exchange.importing.published.sources import known_games
from orbat.formats.event_zips import is_event
from orbat.formats.text import UnreadableError
from orbat.workspace.data_files import Download, is_game_data
from orbat.workspace.game_origin import read_origin
from orbat.workspace.imported.index import GameIndex
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.installed_games import installed_game, plain_name
from orbat.workspace.lookup import bundled


@define
class TitledName:
    """`name` is what a header or a request calls it."""

    name: str
    title: str


@define
class ListedGame:
    """An `installed` game is kept where `orbat get` puts it. One with a `version` can be updated."""

    name: str
    title: str
    installed: bool
    version: str
    books: list[TitledName]


@define
class GamesReply:
    """`published` are the games that can be fetched by a short name."""

    games: list[ListedGame]
    published: list[TitledName]


@define(kw_only=True)
class JobRequest(ApiRequest):
    """`job` is any text. While the request is open, /api/progress says how far that job has got."""

    job: str = ""


@define(kw_only=True)
class GetRequest(JobRequest):
    game: str


@define(kw_only=True)
class FilesRequest(ApiRequest):
    files: list[SentFile] = field(factory=list)


@define(kw_only=True)
class ImportRequest(JobRequest):
    """`name` is that of the game's folder. A game that is there already is refused without `replace`."""

    files: list[SentFile]
    name: str
    replace: bool = False


@define
class GameReply:
    """`changes` is what an update changed, as `last-update.txt` has it."""

    name: str
    summary: str
    changes: str


@define
class ProgressReply:
    """`percent` is null if the length of the step is not known."""

    step: str
    percent: int | None


@define
class IdentifyReply:
    """Whether the files are a game's data, one roster, or the lists of an event."""

    kind: Literal["game", "roster", "event"]


# Is told each step of a job, where no other request can be answered while the job runs.
OnProgress = Callable[[str, ProgressReply], None]


class GameRoutes:
    def __init__(self, folder: Folder, on_progress: OnProgress | None = None) -> None:
        self._folder, self._on_progress = folder, on_progress
        self._steps: dict[str, Step] = {}
        self.routes: dict[str, Callable[[Any], object]] = {
            "games": self._games,
            "get": self._get,
            "identify": self._identify,
            "import": self._import,
            "progress": self._progress,
        }

    def _games(self, request: ApiRequest) -> GamesReply:
        games = []
        for name, place in imported_games(self._folder).items():
            # A damaged game says so when a roster names it.
            with suppress(RulebookError):
                games.append(listed_game(name, place))
        published = [TitledName(each.name, each.title) for each in known_games()]
        return GamesReply(games, [] if self._folder.is_site else published)

    def _get(self, request: GetRequest) -> GameReply:
        if self._folder.is_site:
            raise RequestError(
                "This page asks no other site for anything. Give it the game's zip instead.", 422
            )
        # Imported here, so that the workbench starts without waiting for the importer.
        from orbat.exchange.importing.published.get_game import get_game
        from orbat.tools.diff.releases import release_report

        with self._watched(request) as progress:
            got = get_game(request.game, progress=progress)
        version = f"{got.origin.version} of {got.origin.source}"
        if got.conversion is None:
            return GameReply(got.name, f"{got.name} is up to date, at {version}.", "")
        summary = f"Got {got.name}: {_rulebooks(got.conversion.books)}, from {version}."
        changes = release_report("What changed", got.changes) if got.changes else ""
        return GameReply(got.name, summary, changes)

    def _identify(self, request: FilesRequest) -> IdentifyReply:
        files = _downloads(request.files)
        # A damaged file says so when it is read as a list.
        with suppress(UnreadableError):
            if any(map(is_game_data, files)):
                return IdentifyReply("game")
            if len(files) == 1 and is_event(files[0].content, files[0].name):
                return IdentifyReply("event")
        return IdentifyReply("roster" if len(files) == 1 else "event")

    def _import(self, request: ImportRequest) -> GameReply:
        # Imported here, so that the workbench starts without waiting for the importer.
        from orbat.exchange.importing.write_game import convert_game, write_game

        self._folder.ensure_rules_are_free()
        name = plain_name(request.name)
        place = self._place_for(name, request.replace)
        files = [each for each in _downloads(request.files) if is_game_data(each)]
        if not files:
            raise RequestError("There is no game's data among these files.", 422)
        with self._watched(request) as progress:
            done = convert_game(files, progress)
            progress(Step("Saving"))
            write_game(done, place, overwrite=False)
        return GameReply(name, f"Imported {name}: {_rulebooks(done.books)}.", "")

    def _place_for(self, name: str, replace: bool) -> Path:
        place = self._folder.root / name
        is_game = bool(name) and self._folder.holds(place) and is_imported_folder(str(place))
        if not name or name == "std" or name in bundled() or (os.path.lexists(place) and not is_game):
            raise RequestError(f"The game cannot be called “{name}” here. Choose another name.", 422)
        # Refuses a name that cannot be a folder's on every system.
        self._folder.locate_to_write(f"{name}/book.orbat")
        is_fetched_by_club = self._folder.is_site and installed_game(name)
        if is_fetched_by_club or any(path.startswith(f"{name}/") for path in self._folder.published):
            raise RequestError(f"The club has a game called {name}. Choose another name.", 422)
        if name in imported_games(self._folder) and not replace:
            raise RequestError(f"You already have a game called {name}.", 409)
        return place

    def _progress(self, request: JobRequest) -> ProgressReply:
        step = self._steps.get(request.job, Step("Starting"))
        return ProgressReply(step.title, 100 * step.done // step.total if step.total else None)

    @contextmanager
    def _watched(self, request: JobRequest) -> Iterator[Progress]:
        """The job ends at its next step if the caller has gone. Nothing is written before the last one."""

        def note(step: Step) -> None:
            request.raise_if_cancelled()
            self._steps[request.job] = step
            if self._on_progress:
                self._on_progress(request.job, self._progress(request))

        try:
            yield note
        finally:
            self._steps.pop(request.job, None)


def listed_game(name: str, place: str) -> ListedGame:
    index, origin = GameIndex(place), read_origin(Path(place))
    systems = dict.fromkeys(each.title for each in index.files if each.id in {it.game for it in index.books})
    books = [TitledName(str(PurePosixPath(name, each.file)), each.title) for each in index.books]
    is_installed = installed_game(name) == place
    return ListedGame(
        name,
        title=", ".join(systems) or name,
        installed=is_installed,
        version=origin.version if origin and is_installed else "",
        books=sorted(books, key=lambda book: book.title.casefold()),
    )


def _rulebooks(books: list[str]) -> str:
    return f"{len(books)} rulebook{'' if len(books) == 1 else 's'}"


def _downloads(files: list[SentFile]) -> list[Download]:
    return [Download(PurePosixPath(required(each.name, "name")).name, uploaded_bytes(each)) for each in files]
