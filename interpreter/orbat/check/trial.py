"""Tries a possible reading of a roster as an army, for the reader, which has to choose among several."""

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.check.game_setup import Agreement, agree
from orbat.check.rules import Judge
from orbat.engine.build_army import TooMany, muster
from orbat.engine.picks import Exhausted, Pick, Unworkable
from orbat.engine.plans import Planner
from orbat.roster.items import HeaderLine, Order


class Trial:
    """What stops a trial is not reported here: it stops the real check too."""

    def __init__(
        self, planner: Planner, judge: Judge, header: dict[str, HeaderLine], points: Exact | None
    ) -> None:
        self._planner, self._judge, self._header, self._points = planner, judge, header, points
        self._agreed: tuple[int, Agreement] | None = None

    def priced(self, orders: list[Order]) -> Pick | None:
        return self._run(orders, [], judged=False)

    def errors(self, orders: list[Order]) -> list[Finding]:
        findings: list[Finding] = []
        self._run(orders, findings, judged=True)
        return [each for each in dict.fromkeys(findings) if each.severity == "error"]

    def _run(self, orders: list[Order], findings: list[Finding], judged: bool) -> Pick | None:
        # The header grows while the roster is read.
        if not self._agreed or self._agreed[0] != len(self._header):
            self._agreed = len(self._header), agree(self._planner.ruleset, self._header, self._points)
        agreement = self._agreed[1]
        try:
            root = muster(orders, self._planner, agreement, findings)
            if not self._judge.price(root, findings):
                return None
            if judged:
                self._judge.judge(root, agreement, findings)
        except (TooMany, Unworkable, Exhausted, RecursionError):
            findings.append(Finding("unworkable", ""))
            return None
        return root
