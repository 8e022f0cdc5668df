"""The roster that the solver is to work on, read and checked, with all that its searches share."""

from collections.abc import Iterable
from functools import cached_property

from orbat.base.findings import UNDECIDED, Finding
from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.check.game_setup import game_setup
from orbat.formats.detect import is_saved_roster
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.rewrite.line_map import LineMap
from orbat.rewrite.read_back import writer_of
from orbat.rewrite.text import ListText
from orbat.tools.solve.encode.candidates import CandidateTree
from orbat.tools.solve.encode.game_index import SolverGameIndex
from orbat.tools.solve.interface import Deadline, RefusedInputError, SearchControl


class SolveTask:
    """Raises `RefusedInputError` unless every line is understood, so that no answer rests on a guess.

    With `any_header`, the solver chooses the settings and the other limits that a header could give.
    """

    def __init__(
        self,
        ruleset: Ruleset,
        text: str,
        points: Exact | None,
        control: SearchControl,
        any_header: bool = False,
    ) -> None:
        if is_saved_roster(text):
            raise RefusedInputError("Only a typed roster can be worked on, and this one is XML or JSON.")
        self.ruleset, self.text, self.points = ruleset, text, points
        self.deadline, self.report_progress = Deadline(control), control.progress
        self.solver = control.solver
        self.checker = Checker(ruleset)
        self.outcome = self.checker.check(text, points)
        too_big = [each for each in self.outcome.findings if each.code == "too-big"]
        refuse_undecided("This roster is past a limit.", too_big)
        self.picks = self.outcome.army.inside if self.outcome.army else ()
        self.roster = self.checker.reader.read(text, points)
        self.setup = game_setup(ruleset, self.roster.header, points)
        findings = [*self.roster.findings, *self.setup.findings]
        refuse_undecided("Some of this roster cannot be read, and nothing is guessed.", findings)
        fixed = {each.symbol for each in ruleset.settings if each.fixed or not any_header}
        self.settings = {each: value for each, value in self.setup.settings.items() if each in fixed}
        self.free_currencies = [each for each in ruleset.currencies if any_header and each != POINTS]

    @cached_property
    def game(self) -> SolverGameIndex:
        return SolverGameIndex(self.checker.engine, self.setup.limits, self.settings, self.deadline)

    @cached_property
    def candidates(self) -> CandidateTree:
        return CandidateTree(self.game, self.roster.items, writer_of(self.checker))

    @cached_property
    def line_map(self) -> LineMap:
        return LineMap(ListText(self.text, self.roster, self.checker.reader.matcher))


def refuse_undecided(summary: str, findings: Iterable[Finding]) -> None:
    errors = [each for each in findings if each.severity == "error" and each.code in UNDECIDED]
    if errors:
        reasons = (f"Line {each.line}: {each.message}" if each.line else each.message for each in errors)
        raise RefusedInputError(summary, *reasons)
