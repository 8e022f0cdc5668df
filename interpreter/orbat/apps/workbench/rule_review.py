"""Reviews a rulebook file while it is typed: its problems, what it changes, and the effect on a roster."""

import os
from contextlib import suppress

from orbat.apps.workbench.replies import EffectOnRoster, LintProblem, LintReply
from orbat.apps.workbench.requests import LintRequest
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import Problem, RulebookError
from orbat.check.checker import Checker
from orbat.model.ruleset import Ruleset
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.rosters import effect_on_roster
from orbat.tools.diff.summary import summarise
from orbat.tools.lint.linter import lint
from orbat.workspace.author_files import LoadedFile
from orbat.workspace.lookup import Reference, References


def review_rules(request: LintRequest, rulebooks: FolderRulebooks, roster: str, home: str) -> LintReply:
    """If the roster's header names the file as house rules, it is linted on top of the books before it."""
    root, books = str(rulebooks.folder.root), rulebooks.references(roster, home)
    place = os.path.realpath(rulebooks.folder.root / request.file)
    index = next((index for index, each in enumerate(books) if rulebooks.draft_place(each) == place), 0)
    file = books[index] if index else Reference(request.file, root, root)
    loaded = rulebooks.file_loader.load(file, books[:index])
    request.raise_if_cancelled()
    problems = lint(loaded, rulebooks.file_loader)
    reply = LintReply(list(map(_lint_problem, problems)), changes=None, effect=None)
    if not request.compare or any(problem.severity == "error" for problem in problems):
        return reply
    request.raise_if_cancelled()
    with suppress(RulebookError):
        if pair := _before_and_after(rulebooks, loaded, books):
            # Comparing imported books takes seconds, and the review of the next keystroke must not wait.
            comparison = RulesetDiff(*pair, before_each=request.raise_if_cancelled)
            reply.changes = summarise(comparison)
            if books and rulebooks.find(books[0]).source.place == pair[1].main.symbol.span.source.place:
                before, after = (Checker(each).check(roster) for each in pair)
                found = effect_on_roster(before, after, comparison.counterparts)
                reply.effect = EffectOnRoster(found.summary, found.reasons)
    return reply


def _before_and_after(
    rulebooks: FolderRulebooks, loaded: LoadedFile, roster_books: References
) -> tuple[Ruleset, Ruleset] | None:
    """A variant is compared with the rules that it changes, and any other file with its saved text."""
    if not loaded.resolutions or (after := loaded.resolutions[0].ruleset) is None:
        return None
    if loaded.role == "variant":
        before = rulebooks.file_loader.resolve_without_last(loaded.resolutions[0]).ruleset
        return (before, after) if before else None
    root = str(rulebooks.folder.root)
    books = [Reference(loaded.found.source.name, root, root)] if loaded.role == "rulebook" else roster_books
    if not books:
        return None
    after, drafts = rulebooks.ruleset(books), rulebooks.drafts
    rulebooks.drafts = {place: text for place, text in drafts.items() if place != loaded.found.source.place}
    return rulebooks.ruleset(books), after


def _lint_problem(problem: Problem) -> LintProblem:
    file, line, start, end = None, None, 0, 0
    if span := problem.span:
        file, line = span.source.name, span.line
        start, end = (len(span.source.text[:at].encode("utf-16-le")) // 2 for at in (span.start, span.end))
    hint = problem.hint or None
    return LintProblem(problem.severity, problem.code, problem.message, hint, file, line, start, end)
