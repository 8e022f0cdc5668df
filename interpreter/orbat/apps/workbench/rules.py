"""What an author needs while typing a rule: what is wrong with the file, and what it changes."""

import os
from contextlib import suppress

from orbat.apps.workbench.asking import Json, Request
from orbat.apps.workbench.loads import Loads, Terms
from orbat.base.problems import Problem, RulebookError
from orbat.check.checker import Checker
from orbat.model.ruleset import Ruleset
from orbat.tools.diff.changes import Comparison
from orbat.tools.diff.rosters import effect
from orbat.tools.diff.telling import told
from orbat.tools.lint.linter import lint
from orbat.tools.lint.subjects import Subject
from orbat.workspace.lookup import Reference


def review(loads: Loads, path: str, roster: str, home: str, request: Request) -> Json:
    """The file is among the drafts. Where the roster's header names it, it is judged over that book."""
    root, stack = str(loads.folder.root), loads.references(roster, home, Terms())
    place = os.path.realpath(loads.folder.root / path)
    at = next((at for at, each in enumerate(stack) if loads.draft_place(each) == place), 0)
    subject = loads.opener.open(stack[at] if at else Reference(path, root, root), stack[:at])
    request.ensure_wanted()
    problems = lint(subject, loads.opener)
    answer: Json = {"problems": list(map(_problem, problems)), "changes": None, "effect": None}
    if request.maybe("compare", bool) is False or any(problem.severity == "error" for problem in problems):
        return answer
    request.ensure_wanted()
    with suppress(RulebookError):
        if pair := _before_and_after(loads, subject, stack):
            # Comparing imported books takes seconds, and the next key's mistakes must not wait for that.
            comparison = Comparison(*pair, before_each=request.ensure_wanted)
            answer["changes"] = told(comparison)
            if stack and loads.opener.find(stack[0]).source.place == pair[1].main.symbol.span.source.place:
                before, after = (Checker(each).check(roster) for each in pair)
                found = effect(before, after, comparison.identities)
                answer["effect"] = {"summary": found.summary, "reasons": found.reasons}
    return answer


def _before_and_after(
    loads: Loads, subject: Subject, stack: tuple[Reference, ...]
) -> tuple[Ruleset, Ruleset] | None:
    """A variant is compared with what lies beneath it, and any other file with itself as it was saved."""
    if not subject.resolutions or (after := subject.resolutions[0].ruleset) is None:
        return None
    if subject.role == "variant":
        before = loads.opener.without_last(subject.resolutions[0]).ruleset
        return (before, after) if before else None
    root = str(loads.folder.root)
    books = [Reference(subject.found.source.name, root, root)] if subject.role == "rulebook" else stack
    if not books:
        return None
    after, drafts = loads.ruleset(books), loads.drafts
    loads.drafts = {place: text for place, text in drafts.items() if place != subject.found.source.place}
    return loads.ruleset(books), after


def _problem(problem: Problem) -> Json:
    """`start` and `end` count characters as JavaScript does, in UTF-16."""
    span = problem.span
    start, end = (
        (len(span.source.text[:offset].encode("utf-16-le")) // 2 for offset in (span.start, span.end))
        if span
        else (0, 0)
    )
    return {
        "severity": problem.severity,
        "code": problem.code,
        "message": problem.message,
        "hint": problem.hint or None,
        "file": span and span.source.name,
        "line": span and span.line,
        "start": start,
        "end": end,
    }
