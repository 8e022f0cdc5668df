"""Checks rosters against one ruleset: reads the text, builds the army, prices it, and applies the rules."""

from collections.abc import Iterable
from functools import partial

from attrs import evolve

from orbat.base import limits
from orbat.base.findings import UNDECIDED, Finding, without_repeats
from orbat.base.numbers import Exact
from orbat.base.problems import Problem
from orbat.check.doubts import doubts_about, warnings_for_every_roster
from orbat.check.exceptions import ExceptionChecker
from orbat.check.game_setup import game_setup
from orbat.check.guesses import GuessChecker
from orbat.check.outcome import UNCHARGED, Outcome
from orbat.check.rules import RuleChecker
from orbat.check.written_prices import check_written_prices
from orbat.engine import pricing
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.entries import Engine
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.engine.roster_items import GameSetup, HeaderLine, Roster, RosterItem
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.roster.reader import RosterReader


class Checker:
    def __init__(self, ruleset: Ruleset, engine: Engine | None = None) -> None:
        """`engine` is the ruleset's, if one has been made already."""
        self.ruleset = ruleset
        self.engine = engine or Engine(ruleset)
        self._rules = RuleChecker(self.engine)
        self.reader = RosterReader(self.engine, partial(_TrialChecker, self.engine, self._rules))
        self._exceptions = ExceptionChecker(self.engine)
        self._guesses = GuessChecker(self.engine, self._rules)
        self._warnings = list(map(as_finding, warnings_for_every_roster(ruleset)))

    def check(self, text: str, points: Exact | None = None) -> Outcome:
        """A bad roster gives findings, and never an exception. `points` overrides the header's limit."""
        if len(text) > limits.ROSTER_BYTES:
            message = f"This roster is larger than the limit of {limits.ROSTER_BYTES // 1_000_000} MB."
            return Outcome((Finding("too-big", message),), self.engine)
        return self.check_roster(self.reader.read(text, points), points)

    def check_roster(self, roster: Roster, points: Exact | None = None) -> Outcome:
        setup = game_setup(self.ruleset, roster.header, points)
        findings = [*roster.findings, *setup.findings]
        title = roster.header["army"].value if "army" in roster.header else ""
        title_lines, passed_over = tuple(roster.title), tuple(roster.passed_over)
        outcome = Outcome((), self.engine, None, title, title_lines, roster.layout, passed_over)
        try:
            outcome = self._price_and_check(roster, setup, outcome, findings)
        except TooManyPicksError as error:
            findings.append(Finding("too-big", str(error)))
        except EvaluationError as error:
            findings.append(Finding("unworkable", f"This roster cannot be worked out: {error}."))
        except (StepLimitError, RecursionError):
            message = f"Checking this roster is past the limit of {limits.STEPS:,} steps of work."
            findings.append(Finding("too-big", message))
        findings += (each for each in self._warnings if evolve(each, severity="error") not in findings)
        errors_first = sorted(dict.fromkeys(findings), key=lambda each: each.severity)
        return evolve(outcome, findings=tuple(errors_first))

    def _price_and_check(
        self, roster: Roster, setup: GameSetup, outcome: Outcome, findings: list[Finding]
    ) -> Outcome:
        # With a line unread, a rule might seem broken only because that line is missing, so none is checked.
        understood = not any(each.code in UNDECIDED and each.severity == "error" for each in findings)
        if understood and not roster.items and not (roster.header and self.engine.army.compiled.has):
            findings.append(Finding("unreadable", "This roster is empty: it lists no units."))
            return outcome
        root = build_army(roster.items, self.engine, setup, findings)
        if not self._rules.price(root, findings):
            return outcome
        if understood:
            broken: list[Finding] = []
            try:
                self._rules.check(root, setup, broken)
            finally:
                findings += _without_needless_questions(without_repeats(broken))
            findings[:] = self._guesses.check(root, roster.items, setup, findings)
            is_legal = all(each.severity != "error" for each in findings)
            findings += self._exceptions.check(root, roster.items, setup, is_legal)
            for problem in doubts_about(root, self.engine) if is_legal else ():
                findings.append(evolve(as_finding(problem), severity="error"))
            findings += check_written_prices(root, roster, self.ruleset.points_name)
        currencies = enumerate(self.ruleset.currencies)
        costs = {name: unscaled(pricing.cost_of_all(root, place), name) for place, name in currencies}
        limit = pricing.agreed_limit(root.frame.army, POINTS, root.frame)
        limit = costs[POINTS] if limit is None else unscaled(limit, POINTS)
        return evolve(outcome, army=root, limit=limit, costs=costs, categories=self._categories(root))

    def _categories(self, root: Pick) -> dict[str, Exact]:
        ticks: dict[str, Exact] = {category.name: 0 for category in self.ruleset.main.categories}
        for category, total in pricing.category_totals(root.frame, 0).items():
            name = category.name if category else UNCHARGED
            ticks[name] = ticks.get(name, 0) + total
        return {name: unscaled(total, POINTS) for name, total in ticks.items()}


class _TrialChecker:
    """Tries out the possible readings of an unclear roster, so that the reader can choose among them."""

    def __init__(
        self, engine: Engine, rules: RuleChecker, header: dict[str, HeaderLine], points: Exact | None
    ) -> None:
        self._engine, self._rules, self._header, self._points = engine, rules, header, points
        # By the length of the header, which grows while the roster is read.
        self._setups: dict[int, GameSetup] = {}

    def priced(self, items: list[RosterItem]) -> Pick | None:
        return self._run(items, [], check_rules=False)

    def errors(self, items: list[RosterItem]) -> list[Finding]:
        findings: list[Finding] = []
        self._run(items, findings, check_rules=True)
        return [each for each in dict.fromkeys(findings) if each.severity == "error"]

    def _run(self, items: list[RosterItem], findings: list[Finding], check_rules: bool) -> Pick | None:
        if len(self._header) not in self._setups:
            self._setups[len(self._header)] = game_setup(self._engine.ruleset, self._header, self._points)
        setup = self._setups[len(self._header)]
        try:
            root = build_army(items, self._engine, setup, findings)
            if not self._rules.price(root, findings):
                return None
            if check_rules:
                self._rules.check(root, setup, findings)
        except (TooManyPicksError, EvaluationError, StepLimitError, RecursionError):
            # It needs no message, because the real check stops at the same place and says why.
            findings.append(Finding("unworkable", ""))
            return None
        return root


def _without_needless_questions(found: Iterable[Finding]) -> list[Finding]:
    """A question for the author of the rules is only a warning if the roster is illegal in any case."""
    found = list(found)
    if not any(each.severity == "error" and each.code not in UNDECIDED for each in found):
        return found
    return [evolve(each, severity="warning") if each.code == "rulebook" else each for each in found]


def as_finding(problem: Problem) -> Finding:
    """A rulebook's problem as part of a roster's report."""
    message = f"{problem.message} {problem.hint}".rstrip()
    return Finding("rulebook", message, severity=problem.severity, source=problem.span)
