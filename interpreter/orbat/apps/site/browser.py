"""Answers the page's requests inside a Web Worker, as the server does over HTTP."""

import json
import os
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from cattrs import structure

from orbat.apps.site import index
from orbat.apps.site.settings import Settings
from orbat.apps.workbench.games import ProgressReply
from orbat.apps.workbench.routes import Workbench
from orbat.tools.solve.interface import SearchControl
from orbat.workspace import disk_cache

# The same search takes several times as long in a browser.
_SEARCH_SECONDS = 30

# The workbench imports these only when it comes to them, but most visits do.
_USUAL_MODULES = (
    "encodings.unicode_escape",
    "orbat.apps.workbench.rule_review",
    "orbat.exchange.event.html_report",
    "orbat.exchange.print.render",
    "orbat.roster.layouts.recognition",
    "orbat.roster.placing.read_army",
    "orbat.rulebooks",
    "orbat.stdlib",
    "orbat.workspace.author_files",
    "orbat.workspace.imported.factions",
    "orbat.workspace.imported.game",
)


def import_usual_modules() -> None:
    """What this leaves imported is compiled beforehand, and downloaded before the first verdict."""
    for name in _USUAL_MODULES:
        import_module(name)


class SiteWorkbench:
    """`on_progress` is given a job's name, its step and how many percent of that are done.

    `solve` is JavaScript's `SerialisedSolver`, which gives an array of bytes.
    """

    def __init__(
        self,
        on_progress: Callable[[str, str, int | None], None],
        solve: Callable[[bytes, bytes], Iterable[int]],
    ) -> None:
        settings = structure(json.loads(Path(index.SETTINGS).read_bytes()), Settings)
        os.environ["ORBAT_GAMES"] = index.GAMES
        disk_cache.pin(Path(index.CACHE))

        def report(job: str, progress: ProgressReply) -> None:
            on_progress(job, progress.step, progress.percent)

        search = SearchControl(_SEARCH_SECONDS, solver=lambda *messages: bytes(solve(*messages)))
        self._workbench = Workbench(index.FOLDER, settings.published, report, search, settings.terms)

    def answer(self, route: str, body: str) -> str:
        """The status, a space, and the reply's JSON."""
        status, reply = self._workbench.answer(route, body.encode())
        return f"{status} {json.dumps(reply, separators=(',', ':'))}"
