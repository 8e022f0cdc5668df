"""Reads a roster's text into roster items. Every word is either understood or reported."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from orbat.base.numbers import Exact
from orbat.engine.entries import Engine
from orbat.engine.roster_items import Roster
from orbat.roster.lines import split_lines
from orbat.roster.matching import Matcher
from orbat.roster.plain_form import PlainReader

if TYPE_CHECKING:
    from orbat.roster.placing.read_army import StagedReader, TrialFactory


class RosterReader:
    """It never raises: what it cannot read becomes a finding of the roster."""

    def __init__(self, engine: Engine, trials: "TrialFactory") -> None:
        self._engine, self._trials = engine, trials
        self.matcher = Matcher(engine)
        self._plain = PlainReader(self.matcher)
        self._read: Callable[[str, Exact | None], Roster] = self._read_afresh

    def remember(self, texts: int) -> None:
        """From now on, each of the last few texts gives the same roster again, so do not change that."""
        self._read = lru_cache(texts)(self._read_afresh)

    def read(self, text: str, points: Exact | None = None) -> Roster:
        """`points` is a limit that the caller gives."""
        return self._read(text, points)

    def _read_afresh(self, text: str, points: Exact | None) -> Roster:
        return self._plain.read(split_lines(text)) or self.stages.read(text, points)

    @cached_property
    def stages(self) -> "StagedReader":
        # Imported late for a quick start: a roster in the plain form needs none of layouts/ or placing/.
        from orbat.roster.placing.read_army import StagedReader

        return StagedReader(self._engine, self.matcher, self._trials)
