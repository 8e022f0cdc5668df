"""Each kind of job has its own lock and its own loaded rulebooks, so a check never waits for a slow job."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from orbat.apps.workbench import requests
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.requests import checked_text
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base import limits

_Job = Literal["check", "lint", "event", "solve"]


class JobRulebooks:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._stores = {job: (threading.Lock(), FolderRulebooks(folder)) for job in get_args(_Job)}

    @contextmanager
    def rulebooks(self, job: _Job, request: requests.ApiRequest) -> Iterator[FolderRulebooks]:
        """Waits for the job's rulebooks to be free, and lays the request's drafts over them."""
        for path in request.drafts:
            self._folder.ensure_unpublished(path)
        drafts = {
            self._folder.place_of(path): checked_text(text, path, limits.RULEBOOK_BYTES)
            for path, text in request.drafts.items()
        }
        lock, rulebooks = self._stores[job]
        with lock:
            request.raise_if_cancelled()
            rulebooks.drafts = drafts
            yield rulebooks
