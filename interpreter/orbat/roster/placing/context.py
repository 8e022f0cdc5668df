"""What every step of placing works with."""

from typing import Protocol

from attrs import frozen

from orbat.base.findings import Finding
from orbat.engine.picks import Pick
from orbat.roster.items import Roster, RosterItem
from orbat.roster.layouts.outline import Layout
from orbat.roster.matching import Matcher
from orbat.roster.placing.compulsory import Needs
from orbat.roster.placing.loadouts import Kits
from orbat.roster.questions import Questions


class Trial(Protocol):
    """Tries a possible reading as an army. The checker provides it."""

    def priced(self, items: list[RosterItem]) -> Pick | None:
        """The army's own pick, or None if it cannot be priced."""

    def errors(self, items: list[RosterItem]) -> list[Finding]: ...


@frozen
class Context:
    matcher: Matcher
    needs: Needs
    kits: Kits
    trial: Trial
    layout: Layout
    roster: Roster
    questions: Questions

    @property
    def is_export(self) -> bool:
        return bool(self.layout.app)
