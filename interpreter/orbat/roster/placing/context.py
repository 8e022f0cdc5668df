"""What every step of placing works with while one list is read."""

from typing import Protocol

from attrs import field, frozen

from orbat.base.findings import Finding
from orbat.engine.picks import Pick
from orbat.engine.roster_items import Roster, RosterItem
from orbat.roster.layouts.outline import AppLayout
from orbat.roster.matching import Matcher
from orbat.roster.placing.compulsory import Needs
from orbat.roster.placing.loadouts import EquipmentIndex
from orbat.roster.questions import Questions


class ArmyTrial(Protocol):
    """Prices and checks a possible reading as an army. The checker provides it."""

    def priced(self, items: list[RosterItem]) -> Pick | None:
        """The army's own pick, or None if it cannot be priced."""

    def errors(self, items: list[RosterItem]) -> list[Finding]: ...


@frozen
class ReadingContext:
    matcher: Matcher
    needs: Needs
    equipment: EquipmentIndex
    trial: ArmyTrial
    layout: AppLayout
    roster: Roster
    questions: Questions = field(factory=Questions)

    @property
    def is_export(self) -> bool:
        return bool(self.layout.app)
