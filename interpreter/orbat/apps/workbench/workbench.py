"""What each route of the API does. Of HTTP it knows only the statuses, so it can run with no server."""

import base64
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path

from orbat.apps.workbench.asking import Json, Refusal, Request, clean, refusal_for
from orbat.apps.workbench.contents import contents
from orbat.apps.workbench.edits import edited
from orbat.apps.workbench.events import table
from orbat.apps.workbench.folder import BUNDLED, Folder
from orbat.apps.workbench.loads import Loads, Terms
from orbat.apps.workbench.notation import Manuscript, notation_of
from orbat.apps.workbench.rules import review
from orbat.apps.workbench.solves import solve
from orbat.apps.workbench.view import view
from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.problems import RulebookError
from orbat.base.text import listed
from orbat.base.version import VERSION
from orbat.check.explanation import explain
from orbat.check.outcome import Outcome
from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.exchange.event.results import Result, result_of
from orbat.exchange.print.forum import as_list, as_text
from orbat.exchange.print.pages import as_html
from orbat.exchange.print.roster_sheet import Unprintable, roster_sheet
from orbat.formats.reading import max_bytes, roster_text
from orbat.formats.text import UnreadableError
from orbat.formats.zips import files_in, is_event, why_not_a_list
from orbat.rewrite.headers import with_book, with_header
from orbat.roster.header import number_in
from orbat.tools.scaffold.drafts import rulebook_text
from orbat.workspace.imported.index import is_saved
from orbat.workspace.lookup import SUFFIX

_MOST_ROSTERS = 10_000


class Workbench:
    """Any thread may ask. Slow work has lanes of its own, each with its own books, so checks never wait."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Folder(folder)
        self._lanes = {
            name: (threading.Lock(), Loads(self._folder)) for name in ("check", "lint", "event", "solve")
        }
        self._routes: dict[str, Callable[[Request], Json]] = {
            "about": self._about,
            "files": self._files,
            "read": self._read,
            "save": self._save,
            "new": self._new,
            "check": self._check,
            "build": self._build,
            "print": self._print,
            "fix": partial(self._solve, "fix"),
            "fill": partial(self._solve, "fill"),
            "lint": self._lint,
            "event": self._event,
        }

    def answer(self, route: str, body: bytes, abandoned: threading.Event | None = None) -> tuple[int, Json]:
        """The status, and the reply. Slow work ends early once `abandoned` is set."""
        try:
            if route not in self._routes:
                raise Refusal(f"There is no such route. There are: {', '.join(self._routes)}.", 404)
            return 200, self._routes[route](Request.parse(body, abandoned))
        except Refusal as refusal:
            return refusal.status, {"error": str(refusal)}
        except UnreadableError as error:
            return 422, {"error": f"{error.message} {error.hint}".rstrip()}
        except (Unprintable, RulebookError) as error:
            return 422, {"error": str(error)}

    def _about(self, request: Request) -> Json:
        return {"version": VERSION, "folder": str(self._folder.root)}

    def _files(self, request: Request) -> Json:
        return {"files": contents(self._folder), "keywords": KEYWORDS}

    def _read(self, request: Request) -> Json:
        """A BattleScribe roster comes as a typed one, which is then no version of that file."""
        text, version = self._sent_file(request)
        if not is_saved(text) or (request.maybe("path", str) or "").endswith(SUFFIX):
            return {"text": text, "version": version}
        with self._lane("check", request) as loads:
            return {
                "text": _typed(loads.check(text, str(self._folder.root), Terms()), self._folder),
                "version": None,
            }

    def _save(self, request: Request) -> Json:
        path, text = request.need("path", str), request.need("text", str)
        return {"version": self._folder.save(path, text, request.maybe("version", str))}

    def _new(self, request: Request) -> Json:
        return {"text": rulebook_text(self._folder.locate(request.need("path", str)))}

    def _check(self, request: Request) -> Json:
        with self._lane("check", request) as loads:
            outcome = loads.check(_roster(request), self._home(request), _terms(request))
            report = outcome.to_dict(request.maybe("path", str))
            return report | (
                {"explanation": explain(outcome).to_dict()} if request.maybe("explain", bool) else {}
            )

    def _build(self, request: Request) -> Json:
        text, home, focus = _roster(request), self._home(request), request.several("focus", int)
        if is_saved(text):
            raise Refusal(
                "This is a BattleScribe roster. Open or drop its file, and it becomes a typed one.", 422
            )
        with self._lane("check", request) as loads:
            for edit in map(Request, request.several("edits", dict)):
                if edit.need("do", str) == "header":
                    text = with_header(text, edit.need("name", str), edit.need("value", str))
                    text = clean(text, "This roster", limits.ROSTER_BYTES)
                elif engine := loads.engine(text, home):
                    notation = notation_of(engine)
                    text, focus = edited(Manuscript(text, notation), edit, focus)
                    if notation.matcher.imported:
                        text = with_book(text, engine.ruleset, loads.check(text, home, Terms()))
                else:
                    raise Refusal("Nothing can be picked until the roster's rulebook loads.", 422)
            outcome = loads.check(text, home, Terms())
            report = outcome.to_dict(request.maybe("path", str))
            return {"text": text, "report": report, **view(text, outcome, focus)}

    def _print(self, request: Request) -> Json:
        text, home, form = _roster(request), self._home(request), request.maybe("format", str) or "html"
        if form not in ("html", "txt", "md"):
            raise Refusal("`format` must be html, txt or md.")
        with self._lane("check", request) as loads:
            outcome = loads.check(text, home, _terms(request))
            if form == "html":
                return {"text": as_html("roster", roster_sheet(outcome, text))}
            return {"text": as_text(outcome, home, markdown=form == "md")}

    def _lint(self, request: Request) -> Json:
        path = request.need("file", str)
        roster = _roster(request) if request.maybe("text", str) else ""
        if self._folder.locate(path).suffix != SUFFIX:
            raise Refusal(f"`file` must end in {SUFFIX}.")
        with self._lane("lint", request) as loads:
            return review(loads, path, roster, self._home(request), request)

    def _event(self, request: Request) -> Json:
        terms, rosters = _terms(request), request.several("rosters", dict, _MOST_ROSTERS)
        with self._lane("event", request) as loads:
            skipped: list[str] = []
            unzipped = (each for sent in rosters for each in _unzipped(Request(sent), skipped))
            wanted = takewhile(lambda _: not request.abandoned.is_set(), unzipped)
            results = (self._result(each, loads, terms) for each in wanted)
            reply = table(results, terms.variants is not None, self._folder)
            if skipped:
                reply["cautions"].append(f"Not taken for rosters: {listed(skipped)}.")
            return reply

    def _solve(self, job: str, request: Request) -> Json:
        text, terms = _roster(request), _terms(request)
        with self._lane("solve", request) as loads:
            check = partial(loads.check, home=self._home(request), terms=terms)
            return solve(job, request, text, check, terms.points)

    def _result(self, roster: Request, loads: Loads, terms: Terms) -> Result:
        """One bad file never stops the others."""
        name = roster.maybe("path", str) or roster.need("name", str)
        try:
            text, _ = self._sent_file(roster)
            return result_of(name, text, loads.check(text, self._home(roster), terms))
        except (Refusal, UnreadableError) as error:
            message = f"{error} {getattr(error, 'hint', '')}".rstrip()
            return result_of(name, "", Outcome((Finding("unreadable", message),)))

    def _sent_file(self, request: Request) -> tuple[str, str | None]:
        if (path := request.maybe("path", str)) is not None:
            return self._folder.read(path)
        return roster_text(request.data("data"), request.need("name", str)), None

    def _home(self, request: Request) -> str:
        path = request.maybe("path", str)
        return str(
            self._folder.root
            if not path or path.startswith(BUNDLED)
            else _real(self._folder.locate(path).parent)
        )

    @contextmanager
    def _lane(self, name: str, request: Request) -> Iterator[Loads]:
        given = Request(request.maybe("drafts", dict) or {})
        drafts = {
            str(_real(self._folder.locate(path))): clean(given.need(path, str), path, limits.RULEBOOK_BYTES)
            for path in given.fields
        }
        lock, loads = self._lanes[name]
        with lock:
            request.ensure_wanted()
            loads.drafts = drafts
            yield loads


def _real(place: Path) -> Path:
    return Path(os.path.realpath(place))


def _unzipped(sent: Request, skipped: list[str]) -> Iterator[Request]:
    """A request for each list in a zip of them, or else the request itself. Other files go to `skipped`."""
    files: dict[str, bytes] = {}
    # A file that cannot be read gets a row that says why.
    with suppress(Refusal, UnreadableError):
        name, data = sent.need("name", str), sent.data("data")
        files = files_in(data, name) if is_event(data, name) else {}
    lists = [path for path in files if not why_not_a_list(path)]
    skipped += [f"{name}/{path}" for path in files if why_not_a_list(path)]
    for path in lists:
        yield Request({"name": f"{name}/{path}", "data": base64.b64encode(files[path]).decode()})
    if not lists:
        yield sent


def _roster(request: Request) -> str:
    text = request.need("text", str)
    return clean(text, "This roster", max_bytes(text))


def _terms(request: Request) -> Terms:
    given = request.fields.get("points")
    points = number_in(str(given)) if isinstance(given, str | int | float) else None
    if given is not None and (points is None or points < 0):
        raise Refusal("The points must be a number, such as 2000.")
    variants = None if request.maybe("variants", list) is None else tuple(request.several("variants", str))
    return Terms(request.maybe("rulebook", str), variants, points)


def _typed(outcome: Outcome, folder: Folder) -> str:
    """Without the prices and the verdict of a forum's list, which would go stale at the first click."""
    if outcome.verdict == "undecided" or not outcome.engine:
        raise refusal_for(outcome)
    return as_list(outcome, str(folder.root))
