"""Gathers the API's routes, and answers a request. It uses HTTP's statuses, but can run with no server."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

from orbat.apps.workbench import replies, requests
from orbat.apps.workbench.event_batch import EventBatchRoutes
from orbat.apps.workbench.event_routes import EventRoutes
from orbat.apps.workbench.file_routes import FileRoutes
from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.games import GameRoutes, OnProgress
from orbat.apps.workbench.job_rulebooks import JobRulebooks
from orbat.apps.workbench.own_files import OwnFileRoutes
from orbat.apps.workbench.replies import Json
from orbat.apps.workbench.requests import RequestError
from orbat.apps.workbench.roster_routes import RosterRoutes
from orbat.apps.workbench.rule_routes import RuleRoutes
from orbat.apps.workbench.sharing import LinkRoutes
from orbat.base.advice import advising_page
from orbat.base.problems import RulebookError
from orbat.exchange.print.roster_sheet import UnprintableError
from orbat.formats.text import UnreadableError
from orbat.tools.solve.interface import SearchControl


class Workbench:
    """Safe to call from any thread.

    The annotations of a route's method give the types of its request and its reply.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        published: Sequence[replies.ListedFile] | None = None,
        on_progress: OnProgress | None = None,
        search: SearchControl | None = None,
        terms: FixedTerms | None = None,
    ) -> None:
        self._folder = Folder(folder, published, terms)
        jobs = JobRulebooks(self._folder)
        self.routes: dict[str, Callable[[Any], object]] = {
            **FileRoutes(self._folder, jobs).routes,
            **RosterRoutes(self._folder, jobs, search or SearchControl()).routes,
            **RuleRoutes(self._folder, jobs).routes,
            **EventBatchRoutes(self._folder, jobs).routes,
            **EventRoutes(self._folder).routes,
            **LinkRoutes(self._folder, jobs).routes,
            **GameRoutes(self._folder, on_progress).routes,
            **OwnFileRoutes(self._folder).routes,
        }

    def answer(self, route: str, body: bytes, cancelled: threading.Event | None = None) -> tuple[int, Json]:
        """Returns the status and the reply. Slow work ends early once `cancelled` is set."""
        if route not in self.routes:
            return 404, {"error": f"There is no such route. There are: {', '.join(self.routes)}."}
        handle = self.routes[route]
        try:
            request = requests.parse_request(body, handle.__annotations__["request"])
            self._folder.ensure_is(request.expected_folder)
            if cancelled:
                request.cancelled = cancelled
            with advising_page():
                return 200, replies.to_json(handle(request), handle.__annotations__["return"])
        except RequestError as error:
            return error.status, {"error": str(error)}
        except UnreadableError as error:
            return 422, {"error": error.full_message}
        except (UnprintableError, RulebookError) as error:
            return 422, {"error": str(error)}
