"""Runs the tests in rulebook files. A test that cannot run is never skipped: it fails, or its file does."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import frozen

from orbat.base.findings import Finding
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.check.reasons import why_false
from orbat.check.trace import Trace
from orbat.compiler.syntax import tree
from orbat.describe.values import format_value
from orbat.engine.picks import EvaluationError, StepLimitError
from orbat.formats.text import UnreadableError
from orbat.model import expressions as model
from orbat.model.ruleset import Expectation, Test
from orbat.tools.test.coverage import Coverage
from orbat.workspace.author_files import FileLoader
from orbat.workspace.games import find_game
from orbat.workspace.lookup import FoundFile, Reference, References, find, references_under
from orbat.workspace.named_rules import game_of_variant
from orbat.workspace.rulebook_store import RulebookStore


@frozen
class Mismatch:
    span: Span
    expected: str
    actual: str


def mismatches(test: Test, outcome: Outcome) -> Iterator[Mismatch]:
    words = {expectation.word for expectation in test.expectations}
    if outcome.verdict == "undecided" and not words & {"legal", "illegal", "undecided"}:
        # If a line could not be read, the totals are not those of the army that the test means.
        yield Mismatch(test.span, "a roster that can be judged", "undecided")
        return
    for expectation in test.expectations:
        if actual := _actual_if_unmet(expectation, outcome):
            yield Mismatch(expectation.span, expectation.span.text.removeprefix("expect").strip(), actual)


def _actual_if_unmet(expectation: Expectation, outcome: Outcome) -> str:
    """What happened instead, or an empty string if the expectation is met."""
    if expectation.test is not None:
        return _why_false(expectation.test, outcome)
    if expectation.word == "broken":
        rules = (each.rule for each in outcome.findings if each.code != "unworkable")
        broken = dict.fromkeys(filter(None, rules))
        if set(map(fold, broken)) == set(map(fold, expectation.texts)):
            return ""
        return f"broken {_quoted(broken)}" if broken else "no rule is broken"
    if expectation.word == "message":
        findings = outcome.findings
        unsaid = [words for words in expectation.texts if not any(_says(each, words) for each in findings)]
        return f"no message says {_quoted(unsaid)}" if unsaid else ""
    return "" if outcome.verdict == expectation.word else outcome.verdict


def _says(finding: Finding, words: str) -> bool:
    """A message puts a condition into English, so the whole condition as it is written counts too."""
    wanted, clause = fold(words), fold(finding.source.text if finding.source else "")
    is_condition = clause.endswith((f'": {wanted}', f" when {wanted}", f" unless {wanted}"))
    return bool(wanted) and (is_condition or wanted in fold(finding.message) or wanted in fold(finding.say))


def _why_false(condition: model.Condition, outcome: Outcome) -> str:
    if outcome.army is None or outcome.engine is None:
        return "the roster has no price"
    compiler, army = outcome.engine.compiler, outcome.army
    try:
        if compiler.condition(condition)(army, army.frame):
            return ""
        if isinstance(condition, model.Comparison) and condition.left.span == condition.right.span:
            # `expect 235 points` has only the one figure.
            return format_value(compiler.value(condition.left)(army, army.frame), condition.left.dimension)
        return " ".join(reason.text for reason in why_false(Trace(condition, compiler, army, army.frame)))
    except EvaluationError as error:
        return f"it cannot be worked out: {error}"
    except (StepLimitError, RecursionError):
        return "it is too much work to find out"


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts)


@frozen
class TestResult:
    """The test passed if there are no mismatches. The lines of `findings` are lines of the test's file."""

    name: str
    span: Span
    mismatches: tuple[Mismatch, ...]
    findings: tuple[Finding, ...] = ()


@frozen
class _TestedFile:
    """`served` are the rulebooks that the file is, or is a variant of."""

    reference: Reference
    found: FoundFile
    heading: tree.Heading | None
    served: list[Reference]


class Runner:
    """`problems` are what loading the files reported, each once, however many books have it."""

    def __init__(self) -> None:
        self.coverage = Coverage()
        self.problems: dict[str, Problem] = {}
        self._store = RulebookStore()
        self._places_seen: set[str] = set()
        self._loaded: set[tuple[str, References]] = set()

    @property
    def all_loaded(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems.values())

    def run(self, names: Iterable[str]) -> Iterator[TestResult]:
        for name in names:
            try:
                references = references_under(name)
            except RulebookError as error:
                self._note(error.diagnostics)
                continue
            for reference in references:
                try:
                    yield from self._run_file(reference)
                except RulebookError as error:
                    self._note(error.diagnostics)

    def _run_file(self, reference: Reference) -> Iterator[TestResult]:
        loader, found = FileLoader(), find(reference)
        file = loader.parse(found.source)
        if any(problem.severity == "error" for problem in file.problems):
            raise RulebookError(file.problems)
        if found.source.place in self._places_seen:
            return
        self._places_seen.add(found.source.place)
        tested = _TestedFile(reference, found, file.heading, loader.books_served(reference, found))
        # Load it with each of its books, so that mistakes are reported even if it has no tests.
        for book in tested.served:
            self._checker(tested, (book,) if book == reference else (book, reference))
        for test in (each for each in file.statements if isinstance(each, tree.Test)):
            try:
                yield self._run_test(tested, test)
            except RulebookError as error:
                self._note(error.diagnostics)
                yield _not_run(test, "books that load", error.diagnostics[0].message)

    def _run_test(self, tested: _TestedFile, written: tree.Test) -> TestResult:
        books = self._books_for(tested, written)
        if books is None:
            why = "serves more than one rulebook" if tested.heading else "is a library"
            return _not_run(written, f"a `Rulebook: NAME` line, because this file {why}", "there is none")
        if find_game(books[0]):
            try:
                checker = self._store.game_checker(books).checker_for(written.roster)
            except UnreadableError as error:
                return _not_run(written, "a roster for one of the game's rulebooks", error.full_message)
        else:
            checker = self._checker(tested, books)
        test = _as_resolved(written, checker)
        if test is None:
            return _not_run(written, "a rulebook that uses this file", f"{books[0].name} does not")
        # Blank lines in front make the roster's line numbers those of the file.
        outcome = checker.check("\n" * test.span.line + test.roster)
        self.coverage.add_outcome(outcome)
        return TestResult(test.name, written.span, tuple(mismatches(test, outcome)), outcome.findings)

    def _books_for(self, tested: _TestedFile, test: tree.Test) -> References | None:
        """What to check the test's roster against, or None if it must name a rulebook and does not."""

        def is_tested_file(reference: Reference) -> bool:
            return find(reference).source.place == tested.found.source.place

        book, variants = self._store.books_for(test.roster, tested.found.folder, confined=False)
        if tested.heading and tested.heading.word == "variant" and not any(map(is_tested_file, variants)):
            variants = (tested.reference, *variants)
        if game := game_of_variant(tested.reference, find):
            return (game.reference, *variants)
        if book:
            return (tested.reference if is_tested_file(book) else book, *variants)
        return (tested.served[0], *variants) if len(tested.served) == 1 else None

    def _checker(self, tested: _TestedFile, books: References) -> Checker:
        checker, place = self._store.checker(books), tested.found.source.place
        if (place, books) not in self._loaded:
            self._loaded.add((place, books))
            self._note(checker.ruleset.warnings)
            self.coverage.add_rules(place, checker.ruleset)
        return checker

    def _note(self, problems: Iterable[Problem]) -> None:
        self.problems.update((str(problem), problem) for problem in problems)


def _not_run(test: tree.Test, expected: str, actual: str) -> TestResult:
    return TestResult(test.name, test.span, (Mismatch(test.span, expected, actual),))


def draft_passes(path: Path, text: str) -> bool:
    """Whether a file with this text would pass its own tests. Raises `RulebookError` if it would not load."""
    store, place = RulebookStore(), os.path.realpath(path)
    store.drafts = {place: text}
    draft = Reference(str(path))
    game = game_of_variant(draft, store.find)
    checkers = store.game_checker((game.reference, draft) if game else (draft,))
    for written in store.file_loader.parse(store.find(draft).source).statements:
        if isinstance(written, tree.Test):
            checker = checkers.checker_for(written.roster)
            test = _as_resolved(written, checker)
            if test is None or any(mismatches(test, checker.check(test.roster))):
                return False
    return True


def _as_resolved(written: tree.Test, checker: Checker) -> Test | None:
    place = written.span.source.place, written.span.start
    return next((t for t in checker.ruleset.tests if (t.span.source.place, t.span.start) == place), None)
