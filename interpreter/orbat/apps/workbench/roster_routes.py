"""The routes that check, build, print and solve one roster."""

import base64
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal

from attrs import evolve

from orbat.apps.workbench import replies, requests
from orbat.apps.workbench.checkers import checker_for
from orbat.apps.workbench.club_terms import with_fixed_terms
from orbat.apps.workbench.edits import apply_edit, set_header
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.job_rulebooks import JobRulebooks
from orbat.apps.workbench.opening import StartRequest, cannot_check, converted, start_roster
from orbat.apps.workbench.requests import (
    RequestError,
    checked_text,
    required,
    roster_in,
)
from orbat.apps.workbench.roster_view import roster_view
from orbat.apps.workbench.rule_owners import rules_used
from orbat.apps.workbench.rulebooks import overrides_in
from orbat.base import limits
from orbat.base.optional_packages import how_to_install, is_installed
from orbat.check.explain import explain
from orbat.exchange.print.forum import as_text
from orbat.exchange.print.roster_sheet import roster_sheet
from orbat.exchange.print.saved_roster import as_saved_roster
from orbat.formats.detect import is_app_file
from orbat.rewrite.headers import with_book
from orbat.tools.solve.interface import SearchControl

_MAX_SEED = 2**31 - 1


class RosterRoutes:
    def __init__(self, folder: Folder, jobs: JobRulebooks, search: SearchControl) -> None:
        self._folder, self._jobs = folder, jobs
        self._search = search
        self.routes: dict[str, Callable[[Any], object]] = {
            "check": self._check,
            "build": self._build,
            "start": self._start,
            "print": self._print,
            "rosz": self._rosz,
            "fix": self._fix,
            "fill": self._fill,
        }

    def _check(self, request: requests.CheckRequest) -> replies.CheckReport:
        with self._jobs.rulebooks("check", request) as rulebooks:
            outcome = rulebooks.check(
                roster_in(request), self._folder.home_of(request.path), overrides_in(request)
            )
            report = outcome.to_dict(request.path)
            if request.explain:
                report["explanation"] = explain(outcome).to_dict()
            return replies.CheckReport(report)

    def _build(self, request: requests.BuildRequest) -> replies.BuildReply:
        text, home, focus = roster_in(request), self._folder.home_of(request.path), request.focus
        with self._jobs.rulebooks("check", request) as rulebooks:
            # An edit to an imported game's roster checks the new text, and the reply needs the same check.
            check = lru_cache(1)(partial(rulebooks.check, home=home))
            engine_of = partial(rulebooks.engine, home=home)
            sent = text
            if is_app_file(text):
                # It has no lines to change, so the first click turns it into the list that is shown.
                text = converted(text, check(text), home)
            for edit in request.edits:
                text = with_fixed_terms(text, rulebooks, home)
                if edit.do == "header":
                    text = set_header(text, engine_of, edit.name, required(edit.value, "value"))
                    text = with_fixed_terms(text, rulebooks, home)
                    text = checked_text(text, "This roster", limits.ROSTER_BYTES)
                elif engine := engine_of(text):
                    checker = checker_for(engine)
                    text, focus = apply_edit(text, checker, edit, focus)
                    if checker.reader.matcher.imported:
                        text = with_book(text, engine.ruleset, check(text))
                else:
                    raise RequestError("Nothing can be picked until the roster's rulebook loads.", 422)
            outcome = check(text if request.edits else sent)
            return roster_view(text, request.path, outcome, rulebooks, focus, request.with_army)

    def _start(self, request: StartRequest) -> replies.TextReply:
        with self._jobs.rulebooks("check", request) as rulebooks:
            return replies.TextReply(start_roster(request, rulebooks))

    def _print(self, request: requests.PrintRequest) -> replies.TextReply:
        # Imported here, because jinja2 is slow to import.
        from orbat.exchange.print.render import as_html

        text, home = roster_in(request), self._folder.home_of(request.path)
        with self._jobs.rulebooks("check", request) as rulebooks:
            outcome = rulebooks.check(text, home, overrides_in(request))
            if request.format == "html":
                sheet, rules = roster_sheet(outcome, text), rules_used(rulebooks, outcome)
                if rules and not rules.is_clubs:
                    # The sheet names its rules by their titles, which anyone can copy.
                    sheet = evolve(sheet, caution=f"{rules.label}. {sheet.caution}".rstrip())
                return replies.TextReply(as_html("roster", sheet))
            return replies.TextReply(as_text(outcome, home, markdown=request.format == "md"))

    def _rosz(self, request: requests.RosterRequest) -> replies.RoszReply:
        text = roster_in(request)
        with self._jobs.rulebooks("check", request) as rulebooks:
            saved = as_saved_roster(rulebooks.check(text, self._folder.home_of(request.path)), text)
        return replies.RoszReply(base64.b64encode(saved.zipped("roster")).decode(), saved.warnings)

    def _fix(self, request: requests.SolveRequest) -> replies.SolveReply:
        return self._solve("fix", request)

    def _fill(self, request: requests.SolveRequest) -> replies.SolveReply:
        return self._solve("fill", request)

    def _solve(self, goal: Literal["fix", "fill"], request: requests.SolveRequest) -> replies.SolveReply:
        text, home, overrides = roster_in(request), self._folder.home_of(request.path), overrides_in(request)
        if not 0 <= request.seed <= _MAX_SEED:
            raise RequestError(f"`seed` must be from 0 to {_MAX_SEED}.")
        if not (self._search.solver or is_installed("solve")):
            raise RequestError(how_to_install("solve", goal.capitalize()), 422)
        # Imported here because the solver is an optional extra, and slow to load.
        from orbat.tools.solve.fill import fill
        from orbat.tools.solve.fix import fix

        with self._jobs.rulebooks("solve", request) as rulebooks:
            outcome = rulebooks.check(text, home, overrides)
            if outcome.engine is None:
                raise cannot_check(outcome)
            ruleset, control = outcome.engine.ruleset, evolve(self._search, stop=request.cancelled)
            limit = rulebooks.limit(overrides.points)
            if goal == "fix":
                answer = fix(ruleset, text, limit, control=control)
            else:
                answer = fill(ruleset, text, limit, request.seed, control=control)
            solved = answer.text
            if solved:
                solved = with_book(solved, ruleset, rulebooks.check(solved, home, overrides))
            return replies.SolveReply(answer.status, solved, answer.summary, answer.changes, answer.reasons)
