"""Reads a roster's text into orders. Every word is either understood or reported."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.engine.plans import Engine
from orbat.roster.items import HeaderLine, Roster
from orbat.roster.lines import split_lines
from orbat.roster.matching import Matcher
from orbat.roster.plain import PlainReader

if TYPE_CHECKING:
    from orbat.roster.placing.compulsory import Needs
    from orbat.roster.placing.context import Trial
    from orbat.roster.placing.kits import Kits

# Makes the trial for a roster's header lines, and the limit that the caller gives.
Trials = Callable[[dict[str, HeaderLine], Exact | None], "Trial"]

_MAX_FORCES_TRIED = 3


class Reader:
    """Neither way of reading raises. The stages are imported late, as a plain roster needs none."""

    def __init__(self, engine: Engine, trials: Trials) -> None:
        self._engine, self._trials = engine, trials
        self.matcher = Matcher(engine)
        self._plain = PlainReader(self.matcher)

    def read(self, text: str, points: Exact | None = None) -> Roster:
        return self._plain.read(split_lines(text)) or self.read_in_stages(text, points)

    def read_in_stages(self, text: str, points: Exact | None = None) -> Roster:
        """Where an imported army names no force, it is the first that its units fit."""
        first, fits, has_choice = self._read(text, points, 0)
        for skip in range(1, _MAX_FORCES_TRIED):
            if fits or not has_choice:
                break
            other, fits, has_choice = self._read(text, points, skip)
            if fits:
                return other
        return first

    @cached_property
    def needs(self) -> "Needs":
        from orbat.roster.placing.compulsory import Needs

        return Needs(self._engine)

    @cached_property
    def _kits(self) -> "Kits":
        from orbat.roster.placing.kits import Kits

        return Kits(self.needs)

    def _read(self, text: str, points: Exact | None, skip: int) -> tuple[Roster, bool, bool]:
        """Also gives whether the force that was supplied fits, and whether there is another to try."""
        from orbat.roster.layouts.recognition import outline_of
        from orbat.roster.placing.army import ArmyReading
        from orbat.roster.placing.context import Context
        from orbat.roster.placing.forces import Forces
        from orbat.roster.questions import OtherBookError, Questions, TooBigError

        matcher, kits, questions = self.matcher, self._kits, Questions()
        outline = outline_of(text, matcher.header_keys, matcher.in_name)
        roster = Roster(layout=outline.layout.app)
        if outline.problem and (matcher.imported or not outline.lines):
            roster.findings.append(Finding("unreadable", outline.problem))
            return roster, False, False
        trial = self._trials(roster.header, points)
        context = Context(matcher, kits.needs, kits, trial, outline.layout, roster, questions)
        forces = Forces(context, skip)
        reading = ArmyReading(outline, context, forces, points)
        try:
            reading.read()
        except OtherBookError as error:
            roster.findings.append(Finding(error.code, error.message, error.line))
            return roster, False, False
        except TooBigError as error:
            roster.items.clear()
            roster.findings.append(Finding("too-big", str(error)))
        roster.findings += questions.findings()
        roster.findings.sort(key=lambda finding: finding.line or limits.ROSTER_BYTES)
        roster.passed_over.sort(key=lambda each: each.line)
        return (
            roster,
            (forces.has_choice or skip > 0) and reading.found_all_units and forces.implied_fits(),
            forces.has_choice,
        )
