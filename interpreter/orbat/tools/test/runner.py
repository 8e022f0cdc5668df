"""Runs the tests of the files asked for. None is passed over: it fails, or its file is reported."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from attrs import frozen

from orbat.base.findings import Finding
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Span
from orbat.check.checker import Checker
from orbat.compiler.syntax import tree
from orbat.tools.test.coverage import Coverage
from orbat.tools.test.expectations import Miss, misses
from orbat.tools.test.subjects import Books, Subject, files_named, open_subject
from orbat.workspace.loader import load_ruleset
from orbat.workspace.lookup import Reference

_BOOKS_KEPT = 8


@frozen
class Result:
    """It passed if it has no misses. The lines of `findings` are lines of the test's file."""

    name: str
    span: Span
    misses: tuple[Miss, ...]
    findings: tuple[Finding, ...] = ()


class Runner:
    """`problems` are what loading the files reported, each once however many books met it."""

    def __init__(self) -> None:
        self.coverage = Coverage()
        self.problems: dict[str, Problem] = {}
        self._seen: set[str] = set()
        self._loaded: set[tuple[str, Books]] = set()
        self._load = lru_cache(_BOOKS_KEPT)(_load)

    @property
    def all_loaded(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems.values())

    def run(self, names: Iterable[str]) -> Iterator[Result]:
        for name in names:
            try:
                references = files_named(name)
            except RulebookError as error:
                self._note(error.diagnostics)
                continue
            for reference in references:
                yield from self._run_file(reference)

    def _run_file(self, reference: Reference) -> Iterator[Result]:
        try:
            subject = open_subject(reference)
            if subject.found.source.place in self._seen:
                return
            self._seen.add(subject.found.source.place)
            for books in subject.stacks():
                self._checker(subject, books)
        except RulebookError as error:
            self._note(error.diagnostics)
            return
        for test in subject.tests:
            try:
                yield self._run_test(subject, test)
            except RulebookError as error:
                self._note(error.diagnostics)
                yield _not_run(test, "books that load", error.diagnostics[0].message)

    def _run_test(self, subject: Subject, written: tree.Test) -> Result:
        if (books := subject.books_for(written)) is None:
            why = "is a library" if subject.role == "library" else "serves more than one rulebook"
            return _not_run(written, f"a `Rulebook: NAME` line, because this file {why}", "there is none")
        checker = self._checker(subject, books)
        place = subject.found.source.place, written.span.start
        test = next((t for t in checker.ruleset.tests if (t.span.source.place, t.span.start) == place), None)
        if test is None:
            return _not_run(written, "a rulebook that uses this file", f"{books[0].name} does not")
        # Blank lines in front make the roster's line numbers those of the file.
        outcome = checker.check("\n" * test.span.line + test.roster)
        self.coverage.add_outcome(outcome)
        return Result(test.name, written.span, tuple(misses(test, outcome)), outcome.findings)

    def _checker(self, subject: Subject, books: Books) -> Checker:
        checker = self._load(books)
        if (loaded := (subject.found.source.place, books)) not in self._loaded:
            self._loaded.add(loaded)
            self._note(checker.ruleset.warnings)
            self.coverage.add_rules(subject, checker.ruleset)
        return checker

    def _note(self, problems: Iterable[Problem]) -> None:
        self.problems.update((str(problem), problem) for problem in problems)


def _load(books: Books) -> Checker:
    return Checker(load_ruleset(books))


def _not_run(test: tree.Test, expected: str, actual: str) -> Result:
    return Result(test.name, test.span, (Miss(test.span, expected, actual),))
