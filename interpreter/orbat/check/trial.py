"""Tries a possible reading of a roster as an army, for the reader, which has to choose among several."""

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.check.game_setup import GameSetup, game_setup
from orbat.check.rules import RuleChecker
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.engine.plans import Engine
from orbat.roster.items import HeaderLine, RosterItem


class Trial:
    """What stops a trial is not reported here: it stops the real check too."""

    def __init__(
        self, engine: Engine, judge: RuleChecker, header: dict[str, HeaderLine], points: Exact | None
    ) -> None:
        self._engine, self._judge, self._header, self._points = engine, judge, header, points
        self._agreed: tuple[int, GameSetup] | None = None

    def priced(self, items: list[RosterItem]) -> Pick | None:
        return self._run(items, [], judged=False)

    def errors(self, items: list[RosterItem]) -> list[Finding]:
        findings: list[Finding] = []
        self._run(items, findings, judged=True)
        return [each for each in dict.fromkeys(findings) if each.severity == "error"]

    def _run(self, items: list[RosterItem], findings: list[Finding], judged: bool) -> Pick | None:
        # The header grows while the roster is read.
        if not self._agreed or self._agreed[0] != len(self._header):
            self._agreed = len(self._header), game_setup(self._engine.ruleset, self._header, self._points)
        setup = self._agreed[1]
        try:
            root = build_army(items, self._engine, setup, findings)
            if not self._judge.price(root, findings):
                return None
            if judged:
                self._judge.judge(root, setup, findings)
        except (TooManyPicksError, EvaluationError, StepLimitError, RecursionError):
            findings.append(Finding("unworkable", ""))
            return None
        return root
