"""The units that a repair should complete. To delete one is often the smaller change, but is never meant."""

from orbat.rewrite.sameness import units_in
from orbat.roster.items import RosterItem
from orbat.roster.matching import is_imported
from orbat.roster.placing.compulsory import MINIMUM
from orbat.tools.solve.search.task import Question

# How `orbat import` ends the names of the rules on a sized unit's models.
_SIZE = " size"


def incomplete_units(question: Question) -> list[RosterItem]:
    """The imported ones that have too few or too many of something, such as models."""
    lines = {
        each.line
        for each in question.outcome.findings
        if each.severity == "error" and (each.code == "offer" or (each.rule or "").endswith((MINIMUM, _SIZE)))
    }
    return [
        unit
        for unit, _ in units_in(question.roster.items, question.checker.engine.army.compiled)
        if is_imported(unit.option.entry) and not lines.isdisjoint(question.roster.lines.get(unit, ()))
    ]
