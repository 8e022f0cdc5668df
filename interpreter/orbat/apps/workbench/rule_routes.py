"""The routes that review and change the user's own rules."""

from collections.abc import Callable
from typing import Any

from orbat.apps.workbench import replies, requests
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.job_rulebooks import JobRulebooks
from orbat.apps.workbench.requests import RequestError, roster_in
from orbat.apps.workbench.rule_change import ChangeReply, ChangeRequest, change_rule
from orbat.workspace.lookup import SUFFIX


class RuleRoutes:
    def __init__(self, folder: Folder, jobs: JobRulebooks) -> None:
        self._folder, self._jobs = folder, jobs
        self.routes: dict[str, Callable[[Any], object]] = {"lint": self._lint, "change": self._change}

    def _lint(self, request: requests.LintRequest) -> replies.LintReply:
        # Imported here, so that a first verdict does not wait for the compiler.
        from orbat.apps.workbench.rule_review import RuleReview

        self._folder.ensure_rules_are_free()
        roster = roster_in(request)
        if self._folder.locate(request.file).suffix != SUFFIX:
            raise RequestError(f"`file` must end in {SUFFIX}.")
        with self._jobs.rulebooks("lint", request) as rulebooks:
            return RuleReview(request, rulebooks, roster, self._folder.home_of(request.path)).reply()

    def _change(self, request: ChangeRequest) -> ChangeReply:
        self._folder.ensure_rules_are_free()
        with self._jobs.rulebooks("check", request) as rulebooks:
            return change_rule(request, rulebooks, roster_in(request), self._folder.home_of(request.path))
