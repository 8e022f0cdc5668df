"""Checks rosters against one ruleset: read, muster, price, judge."""

from functools import partial

from attrs import evolve

from orbat.base import limits
from orbat.base.findings import UNDECIDED, Finding
from orbat.base.numbers import Exact
from orbat.base.problems import Problem
from orbat.check.game_setup import GameSetup, game_setup
from orbat.check.outcome import UNCHARGED, Outcome
from orbat.check.rules import RuleChecker
from orbat.check.stated_prices import stated_prices
from orbat.check.trial import Trial
from orbat.engine import pricing
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.engine.plans import Engine
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.roster.items import Roster
from orbat.roster.reader import Reader


class Checker:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.engine = Engine(ruleset)
        self._judge = RuleChecker(self.engine)
        self.reader = Reader(self.engine, partial(Trial, self.engine, self._judge))
        self._warnings = list(map(as_finding, ruleset.warnings))

    def check(self, text: str, points: Exact | None = None) -> Outcome:
        """Never raises for a bad roster."""
        if len(text) > limits.ROSTER_BYTES:
            message = f"This roster is larger than the limit of {limits.ROSTER_BYTES // 1_000_000} MB."
            return Outcome((Finding("too-big", message),), self.engine)
        return self.check_roster(self.reader.read(text, points), points)

    def check_roster(self, roster: Roster, points: Exact | None = None) -> Outcome:
        setup = game_setup(self.ruleset, roster.header, points)
        findings = [*roster.findings, *setup.findings]
        title = roster.header["army"].value if "army" in roster.header else ""
        outcome = Outcome(
            (), self.engine, None, title, tuple(roster.title), roster.layout, tuple(roster.passed_over)
        )
        try:
            outcome = self._price_and_judge(roster, setup, outcome, findings)
        except TooManyPicksError as error:
            findings.append(Finding("too-big", str(error)))
        except EvaluationError as error:
            findings.append(Finding("unworkable", f"This roster cannot be worked out: {error}."))
        except (StepLimitError, RecursionError):
            message = f"Checking this roster is past the limit of {limits.STEPS:,} steps of work."
            findings.append(Finding("too-big", message))
        findings += self._warnings
        return evolve(
            outcome, findings=tuple(sorted(dict.fromkeys(findings), key=lambda each: each.severity))
        )

    def _price_and_judge(
        self, roster: Roster, setup: GameSetup, outcome: Outcome, findings: list[Finding]
    ) -> Outcome:
        # With a line unread, any rule might seem broken for want of it, so none is judged.
        understood = not any(each.code in UNDECIDED and each.severity == "error" for each in findings)
        if understood and not roster.items and not (roster.header and self.engine.army.compiled.has):
            findings.append(Finding("unreadable", "This roster is empty: it lists no units."))
            return outcome
        root = build_army(roster.items, self.engine, setup, findings)
        if not self._judge.price(root, findings):
            return outcome
        if understood:
            self._judge.judge(root, setup, findings)
            findings += stated_prices(root, roster)
        costs = {
            name: unscaled(pricing.cost_of_all(root, place), name)
            for place, name in enumerate(self.ruleset.currencies)
        }
        limit = pricing.agreed_limit(root.frame.army, POINTS, root.frame)
        limit = costs[POINTS] if limit is None else unscaled(limit, POINTS)
        return evolve(outcome, army=root, limit=limit, costs=costs, categories=self._categories(root))

    def _categories(self, root: Pick) -> dict[str, Exact]:
        ticks: dict[str, Exact] = {category.name: 0 for category in self.ruleset.main.categories}
        for category, total in pricing.category_totals(root.frame, 0).items():
            name = category.name if category else UNCHARGED
            ticks[name] = ticks.get(name, 0) + total
        return {name: unscaled(total, POINTS) for name, total in ticks.items()}


def as_finding(problem: Problem) -> Finding:
    """A rulebook's problem as part of a roster's report."""
    message = f"{problem.message} {problem.hint}".rstrip()
    return Finding("rulebook", message, severity=problem.severity, source=problem.span)
