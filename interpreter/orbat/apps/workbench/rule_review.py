"""Reviews a rulebook file while it is typed: its problems, what it changes, and the effect on a roster."""

import os
from contextlib import suppress

from orbat.apps.workbench.loads import Loads, Terms
from orbat.apps.workbench.replies import EffectOnRoster, LintProblem, LintReply
from orbat.apps.workbench.requests import LintRequest
from orbat.base.problems import Problem, RulebookError
from orbat.check.checker import Checker
from orbat.model.ruleset import Ruleset
from orbat.tools.diff.changes import Comparison
from orbat.tools.diff.rosters import effect
from orbat.tools.diff.telling import told
from orbat.tools.lint.linter import lint
from orbat.tools.lint.subjects import Subject
from orbat.workspace.lookup import Reference


def review_rules(request: LintRequest, loads: Loads, roster: str, home: str) -> LintReply:
    """If the roster's header names the file as house rules, it is linted on top of the books before it."""
    root, books = str(loads.folder.root), loads.references(roster, home, Terms())
    place = os.path.realpath(loads.folder.root / request.file)
    index = next((index for index, each in enumerate(books) if loads.draft_place(each) == place), 0)
    subject = loads.opener.open(books[index] if index else Reference(request.file, root, root), books[:index])
    request.raise_if_cancelled()
    problems = lint(subject, loads.opener)
    reply = LintReply(list(map(_lint_problem, problems)), changes=None, effect=None)
    if not request.compare or any(problem.severity == "error" for problem in problems):
        return reply
    request.raise_if_cancelled()
    with suppress(RulebookError):
        if pair := _before_and_after(loads, subject, books):
            # Comparing imported books takes seconds, and the review of the next keystroke must not wait.
            comparison = Comparison(*pair, before_each=request.raise_if_cancelled)
            reply.changes = told(comparison)
            if books and loads.opener.find(books[0]).source.place == pair[1].main.symbol.span.source.place:
                before, after = (Checker(each).check(roster) for each in pair)
                found = effect(before, after, comparison.identities)
                reply.effect = EffectOnRoster(found.summary, found.reasons)
    return reply


def _before_and_after(
    loads: Loads, subject: Subject, roster_books: tuple[Reference, ...]
) -> tuple[Ruleset, Ruleset] | None:
    """A variant is compared with the rules that it changes, and any other file with its saved text."""
    if not subject.resolutions or (after := subject.resolutions[0].ruleset) is None:
        return None
    if subject.role == "variant":
        before = loads.opener.without_last(subject.resolutions[0]).ruleset
        return (before, after) if before else None
    root = str(loads.folder.root)
    books = [Reference(subject.found.source.name, root, root)] if subject.role == "rulebook" else roster_books
    if not books:
        return None
    after, drafts = loads.ruleset(books), loads.drafts
    loads.drafts = {place: text for place, text in drafts.items() if place != subject.found.source.place}
    return loads.ruleset(books), after


def _lint_problem(problem: Problem) -> LintProblem:
    file, line, start, end = None, None, 0, 0
    if span := problem.span:
        file, line = span.source.name, span.line
        start, end = (len(span.source.text[:at].encode("utf-16-le")) // 2 for at in (span.start, span.end))
    hint = problem.hint or None
    return LintProblem(problem.severity, problem.code, problem.message, hint, file, line, start, end)
