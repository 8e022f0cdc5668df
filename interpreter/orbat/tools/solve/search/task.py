"""A roster as the solver is handed it: read, checked, and found fit to work on."""

from collections.abc import Iterable
from functools import cached_property

from orbat.base.findings import UNDECIDED, Finding
from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.check.game_setup import game_setup
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.rewrite.text import ListText
from orbat.rewrite.trying import writer_of
from orbat.tools.solve.encode.candidates import Scope
from orbat.tools.solve.encode.game_index import Atlas
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.interface import Clock, Refused
from orbat.tools.solve.layout import Layout
from orbat.workspace.books import is_saved


class Question:
    """Raises `Refused` unless every line is understood, because no guess may be built on.

    With `any_settings`, the solver chooses the settings and the other limits that a header could.
    """

    def __init__(
        self, ruleset: Ruleset, text: str, points: Exact | None, clock: Clock, any_settings: bool = False
    ) -> None:
        if is_saved(text):
            raise Refused("Only a typed roster can be worked on, and this one is XML or JSON.")
        self.text, self.points, self.clock = text, points, clock
        self.checker = Checker(ruleset)
        self.reader = self.checker.reader
        self.outcome = self.checker.check(text, points)
        too_big = [each for each in self.outcome.findings if each.code == "too-big"]
        refuse_doubts("This roster is past a limit.", too_big)
        self.roster = self.reader.read(text, points)
        self.setup = game_setup(ruleset, self.roster.header, points)
        refuse_doubts(
            "Some of this roster cannot be read, and nothing is guessed.",
            [*self.roster.findings, *self.setup.findings],
        )
        fixed = {each.symbol for each in ruleset.settings if each.fixed or not any_settings}
        self.settings = {each: value for each, value in self.setup.settings.items() if each in fixed}
        self._open = [each for each in ruleset.currencies if any_settings and each != POINTS]

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.checker.engine, self.setup.limits, self.settings, self.clock)

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.atlas, self.roster.items, writer_of(self.checker))

    @cached_property
    def layout(self) -> Layout:
        return Layout(ListText(self.text, self.roster, self.reader.matcher))

    def space(self, keep: bool = False, blaming: bool = False) -> Space:
        space = Space(
            self.scope,
            self.setup,
            self.settings,
            self.clock,
            keep=keep,
            blaming=blaming,
            open_currencies=self._open,
        )
        if not (self.roster.header and self.checker.engine.army.compiled.has):
            army = space.wishes.root
            space.algebra.clause([*(each.there for each in army.inner), *(each.there for each in army.gaps)])
        return space


def refuse_doubts(summary: str, findings: Iterable[Finding]) -> None:
    doubts = [each for each in findings if each.severity == "error" and each.code in UNDECIDED]
    if doubts:
        raise Refused(
            summary, *(f"Line {each.line}: {each.message}" if each.line else each.message for each in doubts)
        )
