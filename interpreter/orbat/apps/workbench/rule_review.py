"""Reviews a rulebook file while it is typed: its problems, what it changes, and the effect on a roster."""

import os
from contextlib import suppress

from orbat.apps.workbench.replies import EffectOnRoster, LintProblem, LintReply
from orbat.apps.workbench.requests import LintRequest
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import Problem, RulebookError
from orbat.check.outcome import Outcome
from orbat.model.ruleset import Ruleset
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.counterparts import Counterparts
from orbat.tools.diff.rosters import effect_on_roster
from orbat.tools.diff.scope import SameDeclarations, VariantScope
from orbat.tools.diff.summary import summarise
from orbat.tools.lint.linter import lint
from orbat.workspace.author_files import LoadedFile
from orbat.workspace.lookup import Reference

_UNCHECKED = "These house rules do not say which rulebook they are for, so the names in them are not checked."
_HOW_TO_CHECK = 'Add `of "BOOK"` to this line, or open a roster.'


class RuleReview:
    """`roster` is the text of the roster that is open, if any, and `home` its folder."""

    def __init__(self, request: LintRequest, rulebooks: FolderRulebooks, roster: str, home: str) -> None:
        self._request, self._rulebooks, self._roster, self._home = request, rulebooks, roster, home
        self._file = rulebooks.folder.reference(request.file)
        self._place = os.path.realpath(rulebooks.folder.root / request.file)
        self._stack = rulebooks.references(roster, home)

    def reply(self) -> LintReply:
        # The page asks for the problems first, and then again with the comparison.
        key = LoadedFile, self._file, self._stack
        loaded, problems = self._rulebooks.keep(key, self._load_and_lint)
        reply = LintReply(list(map(_lint_problem, problems)), changes=None, effect=None)
        has_errors = any(problem.severity == "error" for problem in problems)
        if self._request.compare and loaded.resolutions and not has_errors:
            self._request.raise_if_cancelled()
            with suppress(RulebookError):
                if loaded.role == "variant":
                    self._compare_variant(loaded, reply)
                else:
                    self._compare_with_saved(loaded, reply)
        return reply

    def _load_and_lint(self) -> tuple[LoadedFile, tuple[Problem, ...]]:
        """House rules that the roster names are laid over the books before them in its header."""
        loader, stack = self._rulebooks.file_loader, self._stack
        index = next((index for index, each in enumerate(stack) if self._is_this_file(each)), 0)
        loaded = loader.load(stack[index] if index else self._file, stack[:index], is_lazy=True)
        if not loaded.resolutions and stack:
            loaded = loader.load(self._file, stack, is_lazy=True)
        self._request.raise_if_cancelled()
        problems = lint(loaded, loader)
        if not loaded.resolutions and (heading := loaded.file.heading):
            problems += (Problem("unchecked", _UNCHECKED, heading.span, _HOW_TO_CHECK, severity="warning"),)
        return loaded, problems

    def _is_this_file(self, reference: Reference) -> bool:
        return self._rulebooks.draft_place(reference) == self._place

    def _compare_variant(self, loaded: LoadedFile, reply: LintReply) -> None:
        """Its effect is that of adding it to all the other house rules of the roster."""
        after = loaded.resolutions[0]
        before = self._rulebooks.file_loader.resolve_without_last(after)
        if before.ruleset and after.ruleset:
            scope = VariantScope(before, after) if after.is_lazy else None
            reply.changes = summarise(self._diff(before.ruleset, after.ruleset, scope))
        variants = self._stack[1:]
        others = [each for each in variants if not self._is_this_file(each)]
        is_used = len(others) < len(variants)
        without, with_it = self._check(others), self._check([*variants] if is_used else [*others, self._file])
        # The roster may use them already, through other house rules that are `of` these.
        if with_it.engine and not (without.engine and self._uses_file(without.engine.ruleset)):
            effect = _effect(without, with_it, SameDeclarations())
            effect.summary = effect.summary if is_used else f"If it used these house rules: {effect.summary}"
            reply.effect = effect

    def _compare_with_saved(self, loaded: LoadedFile, reply: LintReply) -> None:
        rulebooks, drafts = self._rulebooks, self._rulebooks.drafts
        if not (books := (self._file,) if loaded.role == "rulebook" else self._stack):
            return
        after, outcome = rulebooks.ruleset(books), rulebooks.check(self._roster, self._home)
        rulebooks.drafts = {place: text for place, text in drafts.items() if place != self._place}
        reply.changes = summarise(self._diff(rulebooks.ruleset(books), after, None))
        saved = rulebooks.check(self._roster, self._home)
        if saved.engine and outcome.engine:
            old, new = saved.engine.ruleset, outcome.engine.ruleset
            if old.fingerprint != new.fingerprint or self._uses_file(new):
                reply.effect = _effect(saved, outcome, Counterparts(old, new))

    def _uses_file(self, ruleset: Ruleset) -> bool:
        return any(each.span.source.place == self._place for each in (*ruleset.books, *ruleset.variants))

    def _diff(self, before: Ruleset, after: Ruleset, scope: VariantScope | None) -> RulesetDiff:
        # Comparing whole imported books takes seconds, and the review of the next keystroke must not wait.
        return RulesetDiff(before, after, self._request.raise_if_cancelled, scope)

    def _check(self, variants: list[Reference]) -> Outcome:
        self._request.raise_if_cancelled()
        return self._rulebooks.check_with(self._roster, self._home, variants)


def _effect(before: Outcome, after: Outcome, counterparts: Counterparts) -> EffectOnRoster:
    found = effect_on_roster(before, after, counterparts)
    return EffectOnRoster(found.summary, found.reasons)


def _lint_problem(problem: Problem) -> LintProblem:
    file, line, start, end = None, None, 0, 0
    if span := problem.span:
        file, line = span.source.link or span.source.name, span.line
        start, end = (len(span.source.text[:at].encode("utf-16-le")) // 2 for at in (span.start, span.end))
    hint = problem.hint or None
    return LintProblem(problem.severity, problem.code, problem.message, hint, file, line, start, end)
