"""What each route of the API does. It uses HTTP's statuses, but can run with no server."""

import base64
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, Literal, get_args

from attrs import evolve

from orbat.apps.workbench import replies, requests, saving
from orbat.apps.workbench.checkers import checker_for
from orbat.apps.workbench.club_terms import with_fixed_terms
from orbat.apps.workbench.edits import apply_edit, set_header
from orbat.apps.workbench.event_routes import EventRoutes
from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.folder import Folder, list_files
from orbat.apps.workbench.games import GameRoutes, OnProgress
from orbat.apps.workbench.opening import StartRequest, cannot_check, converted, start_roster
from orbat.apps.workbench.own_files import OwnFileRoutes
from orbat.apps.workbench.replies import Json
from orbat.apps.workbench.requests import RequestError, SentFile, checked_text, required, uploaded_bytes
from orbat.apps.workbench.roster_view import roster_view
from orbat.apps.workbench.rule_change import ChangeReply, ChangeRequest, change_rule
from orbat.apps.workbench.rule_owners import rules_used
from orbat.apps.workbench.rule_review import RuleReview
from orbat.apps.workbench.rulebooks import FolderRulebooks, HeaderOverrides
from orbat.apps.workbench.sharing import LinkRoutes
from orbat.base import limits
from orbat.base.advice import advising_page
from orbat.base.findings import Finding
from orbat.base.optional_packages import how_to_install, is_installed
from orbat.base.problems import RulebookError
from orbat.base.text import listed
from orbat.base.version import VERSION
from orbat.check.explain import explain
from orbat.check.outcome import Outcome
from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.exchange.event.csv_report import format_csv
from orbat.exchange.event.results import EventResults, RosterResult, result_of
from orbat.exchange.print.forum import as_text
from orbat.exchange.print.render import as_html
from orbat.exchange.print.roster_sheet import UnprintableError, roster_sheet
from orbat.exchange.print.saved_roster import as_saved_roster
from orbat.formats.detect import is_app_file
from orbat.formats.event_zips import files_in, is_event, why_not_a_list
from orbat.formats.roster_text import max_bytes, roster_text
from orbat.formats.text import UnreadableError
from orbat.rewrite.headers import with_book
from orbat.roster.header import number_in
from orbat.tools.scaffold.new_files import rulebook_text
from orbat.tools.solve.interface import SearchControl
from orbat.workspace.lookup import SUFFIX, bundled

_Job = Literal["check", "lint", "event", "solve"]

_MAX_SEED = 2**31 - 1


class Workbench:
    """Safe to call from any thread.

    Each kind of job has its own lock and its own loaded rulebooks, so a check never waits for a slow job.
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
        self._search = search or SearchControl()
        self._folder = Folder(folder, published, terms)
        self._stores = {job: (threading.Lock(), FolderRulebooks(self._folder)) for job in get_args(_Job)}
        self.routes: dict[str, Callable[[Any], object]] = {
            "about": self._about,
            "files": self._files,
            "read": self._read,
            "save": self._save,
            "uses": self._uses,
            "rename": self._rename,
            "compare": self._compare,
            "new": self._new,
            "check": self._check,
            "build": self._build,
            "start": self._start,
            "print": self._print,
            "rosz": self._rosz,
            "fix": self._fix,
            "fill": self._fill,
            "lint": self._lint,
            "change": self._change,
            "event": self._event,
            **EventRoutes(self._folder).routes,
            **LinkRoutes(self._folder, partial(self._rulebooks, "check")).routes,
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

    def _about(self, request: requests.ApiRequest) -> replies.AboutReply:
        return replies.AboutReply(VERSION, str(self._folder.root))

    def _files(self, request: requests.ApiRequest) -> replies.FilesReply:
        files, stamp = list_files(self._folder)
        return replies.FilesReply(files, KEYWORDS, stamp)

    def _read(self, request: requests.ReadRequest) -> replies.ReadReply:
        """An app's file becomes a typed roster. That has no version, since it cannot be saved back."""
        text, version = self._read_file(request)
        if not is_app_file(text) or (request.path or "").endswith(SUFFIX):
            return replies.ReadReply(text, version)
        root = str(self._folder.root)
        with self._rulebooks("check", request) as rulebooks:
            return replies.ReadReply(converted(text, rulebooks.check(text, root), root), None)

    def _start(self, request: StartRequest) -> replies.TextReply:
        with self._rulebooks("check", request) as rulebooks:
            return replies.TextReply(start_roster(request, rulebooks))

    def _save(self, request: requests.SaveRequest) -> replies.SaveReply:
        return replies.SaveReply(self._folder.save(request.path, request.text, request.version))

    def _uses(self, request: saving.UsesRequest) -> saving.UsesReply:
        text, home = _roster_text(request), self._folder.home_of(request.path)
        with self._rulebooks("check", request) as rulebooks:
            return saving.files_used(rulebooks, text, home, request.file)

    def _rename(self, request: saving.RenameRequest) -> saving.RenameReply:
        text, home = _roster_text(request), self._folder.home_of(request.path)
        self._folder.locate_to_write(request.to)
        with self._rulebooks("check", request) as rulebooks:
            if request.file:
                return saving.plan_rules_rename(rulebooks, text, home, request.file, request.to)
            return saving.plan_roster_move(rulebooks, text, home, self._folder.home_of(request.to))

    def _compare(self, request: saving.CompareRequest) -> saving.CompareReply:
        return saving.compare_with_file(self._folder, request.path, request.text)

    def _new(self, request: requests.NewRequest) -> replies.TextReply:
        return replies.TextReply(rulebook_text(self._folder.locate_to_write(request.path)))

    def _check(self, request: requests.CheckRequest) -> replies.CheckReport:
        with self._rulebooks("check", request) as rulebooks:
            outcome = rulebooks.check(
                _roster_text(request), self._folder.home_of(request.path), _overrides(request)
            )
            report = outcome.to_dict(request.path)
            if request.explain:
                report["explanation"] = explain(outcome).to_dict()
            return replies.CheckReport(report)

    def _build(self, request: requests.BuildRequest) -> replies.BuildReply:
        text, home, focus = _roster_text(request), self._folder.home_of(request.path), request.focus
        with self._rulebooks("check", request) as rulebooks:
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

    def _print(self, request: requests.PrintRequest) -> replies.TextReply:
        text, home = _roster_text(request), self._folder.home_of(request.path)
        with self._rulebooks("check", request) as rulebooks:
            outcome = rulebooks.check(text, home, _overrides(request))
            if request.format == "html":
                sheet, rules = roster_sheet(outcome, text), rules_used(rulebooks, outcome)
                if rules and not rules.is_clubs:
                    # The sheet names its rules by their titles, which anyone can copy.
                    sheet = evolve(sheet, caution=f"{rules.label}. {sheet.caution}".rstrip())
                return replies.TextReply(as_html("roster", sheet))
            return replies.TextReply(as_text(outcome, home, markdown=request.format == "md"))

    def _rosz(self, request: requests.RosterRequest) -> replies.RoszReply:
        text = _roster_text(request)
        with self._rulebooks("check", request) as rulebooks:
            saved = as_saved_roster(rulebooks.check(text, self._folder.home_of(request.path)), text)
        return replies.RoszReply(base64.b64encode(saved.zipped("roster")).decode(), saved.warnings)

    def _fix(self, request: requests.SolveRequest) -> replies.SolveReply:
        return self._solve("fix", request)

    def _fill(self, request: requests.SolveRequest) -> replies.SolveReply:
        return self._solve("fill", request)

    def _solve(self, goal: Literal["fix", "fill"], request: requests.SolveRequest) -> replies.SolveReply:
        text, home, overrides = _roster_text(request), self._folder.home_of(request.path), _overrides(request)
        if not 0 <= request.seed <= _MAX_SEED:
            raise RequestError(f"`seed` must be from 0 to {_MAX_SEED}.")
        if not (self._search.solver or is_installed("solve")):
            raise RequestError(how_to_install("solve", goal.capitalize()), 422)
        # Imported here because the solver is an optional extra, and slow to load.
        from orbat.tools.solve.fill import fill
        from orbat.tools.solve.fix import fix

        with self._rulebooks("solve", request) as rulebooks:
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

    def _change(self, request: ChangeRequest) -> ChangeReply:
        self._folder.ensure_rules_are_free()
        with self._rulebooks("check", request) as rulebooks:
            return change_rule(request, rulebooks, _roster_text(request), self._folder.home_of(request.path))

    def _lint(self, request: requests.LintRequest) -> replies.LintReply:
        self._folder.ensure_rules_are_free()
        roster = _roster_text(request)
        if self._folder.locate(request.file).suffix != SUFFIX:
            raise RequestError(f"`file` must end in {SUFFIX}.")
        with self._rulebooks("lint", request) as rulebooks:
            return RuleReview(request, rulebooks, roster, self._folder.home_of(request.path)).reply()

    def _event(self, request: requests.EventRequest) -> replies.EventReply:
        overrides = _overrides(request)
        skipped: list[str] = []
        files = (file for sent in request.rosters for file in _unzip(sent, skipped))
        with closing(EventResults(overrides.names_rules)) as register:
            with self._rulebooks("event", request) as rulebooks:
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
            text, _ = self._read_file(file)
            return result_of(name, text, rulebooks.check(text, self._folder.home_of(file.path), overrides))
        except (RequestError, UnreadableError) as error:
            message = f"{error} {getattr(error, 'hint', '')}".rstrip()
            return result_of(name, "", Outcome((Finding("unreadable", message),)))

    def _read_file(self, file: SentFile) -> tuple[str, str | None]:
        """Returns the text and the version. An uploaded file has no version."""
        if file.path is not None:
            return self._folder.read(file.path)
        return roster_text(uploaded_bytes(file), required(file.name, "name")), None

    @contextmanager
    def _rulebooks(self, job: _Job, request: requests.ApiRequest) -> Iterator[FolderRulebooks]:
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


def _roster_text(request: requests.RosterRequest | requests.LintRequest) -> str:
    return checked_text(request.text, "This roster", max_bytes(request.text))


def _overrides(request: requests.TermsRequest) -> HeaderOverrides:
    given = request.points
    points = number_in(str(given)) if isinstance(given, str | int | float) else None
    if given is not None and (points is None or points < 0):
        raise RequestError("The points must be a number, such as 2000.")
    return HeaderOverrides(request.rulebook, request.variants, points)
