"""The routes that list, read and save the folder's files."""

from collections.abc import Callable
from typing import Any

from orbat.apps.workbench import replies, requests, saving
from orbat.apps.workbench.folder import Folder, list_files
from orbat.apps.workbench.job_rulebooks import JobRulebooks
from orbat.apps.workbench.opening import converted
from orbat.apps.workbench.requests import roster_in
from orbat.base.version import VERSION
from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.formats.detect import is_app_file
from orbat.tools.scaffold.new_files import rulebook_text
from orbat.workspace.lookup import SUFFIX


class FileRoutes:
    def __init__(self, folder: Folder, jobs: JobRulebooks) -> None:
        self._folder, self._jobs = folder, jobs
        self.routes: dict[str, Callable[[Any], object]] = {
            "about": self._about,
            "files": self._files,
            "read": self._read,
            "save": self._save,
            "uses": self._uses,
            "rename": self._rename,
            "compare": self._compare,
            "new": self._new,
        }

    def _about(self, request: requests.ApiRequest) -> replies.AboutReply:
        return replies.AboutReply(VERSION, str(self._folder.root))

    def _files(self, request: requests.ApiRequest) -> replies.FilesReply:
        files, stamp = list_files(self._folder)
        return replies.FilesReply(files, KEYWORDS, stamp)

    def _read(self, request: requests.ReadRequest) -> replies.ReadReply:
        """An app's file becomes a typed roster. That has no version, since it cannot be saved back."""
        text, version = self._folder.read_sent(request)
        if not is_app_file(text) or (request.path or "").endswith(SUFFIX):
            return replies.ReadReply(text, version)
        root = str(self._folder.root)
        with self._jobs.rulebooks("check", request) as rulebooks:
            return replies.ReadReply(converted(text, rulebooks.check(text, root), root), None)

    def _save(self, request: requests.SaveRequest) -> replies.SaveReply:
        return replies.SaveReply(self._folder.save(request.path, request.text, request.version))

    def _uses(self, request: saving.UsesRequest) -> saving.UsesReply:
        text, home = roster_in(request), self._folder.home_of(request.path)
        with self._jobs.rulebooks("check", request) as rulebooks:
            return saving.files_used(rulebooks, text, home, request.file)

    def _rename(self, request: saving.RenameRequest) -> saving.RenameReply:
        text, home = roster_in(request), self._folder.home_of(request.path)
        self._folder.locate_to_write(request.to)
        with self._jobs.rulebooks("check", request) as rulebooks:
            if request.file:
                return saving.plan_rules_rename(rulebooks, text, home, request.file, request.to)
            return saving.plan_roster_move(rulebooks, text, home, self._folder.home_of(request.to))

    def _compare(self, request: saving.CompareRequest) -> saving.CompareReply:
        return saving.compare_with_file(self._folder, request.path, request.text)

    def _new(self, request: requests.NewRequest) -> replies.TextReply:
        return replies.TextReply(rulebook_text(self._folder.locate_to_write(request.path)))
