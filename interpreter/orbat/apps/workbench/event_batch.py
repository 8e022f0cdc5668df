"""The route that checks many lists at once, and keeps nothing of them."""

import base64
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from orbat.apps.workbench import replies, requests
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.job_rulebooks import JobRulebooks
from orbat.apps.workbench.requests import (
    RequestError,
    SentFile,
    required,
    uploaded_bytes,
)
from orbat.apps.workbench.rulebooks import FolderRulebooks, HeaderOverrides, overrides_in
from orbat.base.findings import Finding
from orbat.base.text import listed
from orbat.check.outcome import Outcome
from orbat.exchange.event.csv_report import format_csv
from orbat.exchange.event.results import EventResults, RosterResult, result_of
from orbat.formats.event_zips import files_in, is_event, why_not_a_list
from orbat.formats.text import UnreadableError
from orbat.workspace.lookup import SUFFIX, bundled


class EventBatchRoutes:
    def __init__(self, folder: Folder, jobs: JobRulebooks) -> None:
        self._folder, self._jobs = folder, jobs
        self.routes: dict[str, Callable[[Any], object]] = {"event": self._event}

    def _event(self, request: requests.EventRequest) -> replies.EventReply:
        overrides = overrides_in(request)
        skipped: list[str] = []
        files = (file for sent in request.rosters for file in _unzip(sent, skipped))
        with closing(EventResults(overrides.names_rules)) as register:
            with self._jobs.rulebooks("event", request) as rulebooks:
                for file in takewhile(lambda _: not request.cancelled.is_set(), files):
                    register.add(self._event_result(file, rulebooks, overrides))
            cautions = [*_hidden_bundled_books(self._folder), *register.cautions(suggest_flags=False)]
            if skipped:
                cautions.append(f"Not taken for rosters: {listed(skipped)}.")
            rows = [_event_row(result, register) for result in register]
            summary = [register.count, *register.rules_used()]
            return replies.EventReply(
                rows, summary, cautions, "".join(format_csv(register)), register.figures
            )

    def _event_result(
        self, file: SentFile, rulebooks: FolderRulebooks, overrides: HeaderOverrides
    ) -> RosterResult:
        """A file that cannot be read gets a result that says why, so it never stops the others."""
        name = file.path or required(file.name, "name")
        try:
            text, _ = self._folder.read_sent(file)
            return result_of(name, text, rulebooks.check(text, self._folder.home_of(file.path), overrides))
        except (RequestError, UnreadableError) as error:
            message = f"{error} {getattr(error, 'hint', '')}".rstrip()
            return result_of(name, "", Outcome((Finding("unreadable", message),)))


def _unzip(file: SentFile, skipped: list[str]) -> Iterator[SentFile]:
    """Yields each list in a zip, and adds its other files to `skipped`. Any other file is yielded itself."""
    members: dict[str, bytes] = {}
    # The error is raised again, and reported, when the file is read as a roster.
    with suppress(RequestError, UnreadableError):
        name, data = required(file.name, "name"), uploaded_bytes(file)
        members = files_in(data, name) if is_event(data, name) else {}
    lists = [path for path in members if not why_not_a_list(path)]
    skipped += [f"{name}/{path}" for path in members if why_not_a_list(path)]
    for path in lists:
        yield SentFile(name=f"{name}/{path}", data=base64.b64encode(members[path]).decode())
    if not lists:
        yield file


def _hidden_bundled_books(folder: Folder) -> Iterator[str]:
    """A player may have sent their own house rules under the file name of the event's pack."""
    books = bundled()
    for path in folder.paths():
        book = books.get(PurePosixPath(path).stem.casefold()) if path.endswith(SUFFIX) else None
        with suppress(UnreadableError):
            if book and folder.read(path)[0] != book.read_text("utf-8"):
                yield f"{path} has the name of a bundled file but other rules, so it may hide that file."


def _event_row(result: RosterResult, register: EventResults) -> replies.EventRow:
    rules = register.label(result) if register.rules_differ else ""
    findings = [replies.EventFinding(*remark) for remark in result.remarks]
    shown = [result.shown.get(label, "") for label in register.figures]
    return replies.EventRow(
        result.file,
        result.army,
        result.verdict,
        result.spent,
        rules,
        result.first_reason,
        findings,
        result.book,
        shown,
    )
