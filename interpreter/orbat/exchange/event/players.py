"""The result for each player of a kept event, and the table that they make together."""

import hashlib
from collections.abc import Iterable, Sequence
from os.path import basename
from typing import NamedTuple

from attrs import frozen

from orbat.base.findings import gravest_first
from orbat.base.problems import Severity
from orbat.base.text import fold, joined
from orbat.describe.picks import count_of
from orbat.engine.picks import Pick
from orbat.exchange.event.results import EventResults, RosterResult, result_of
from orbat.workspace.events.checker import CheckedList
from orbat.workspace.events.folder import EventFolder

# Warnings that the list was judged otherwise than its player may think.
_EXPLAINING = ("overruled", "assumed", "near-name", "revision")


class Fault(NamedTuple):
    """A finding without the place of its rule, which means nothing to a player. `quote` is its line."""

    severity: Severity
    code: str
    text: str
    line: int | None
    quote: str


@frozen
class PlayerResult:
    """`digest` is equal for lists of the same army, and empty for a file that cannot be read."""

    result: RosterResult
    faults: tuple[Fault, ...]
    digest: str
    likely_books: Sequence[str] | None

    @property
    def name(self) -> str:
        return self.result.file

    @property
    def reasons(self) -> list[Fault]:
        """The first fault, and each warning that may explain the verdict."""
        return [each for at, each in enumerate(self.faults) if not at or each.code in _EXPLAINING]


def player_result(name: str, checked: CheckedList) -> PlayerResult:
    result = result_of(name, checked.text, checked.outcome)
    faults = []
    for finding, remark in zip(gravest_first(checked.outcome.findings), result.remarks, strict=False):
        heading = f"{remark.rule}: " if remark.rule and not finding.say else ""
        if finding.code == "rulebook" and finding.source:
            heading = (
                f"In the rules, on line {finding.source.line} of {basename(finding.source.source.name)}: "
            )
        text = f"{heading}{remark.message} {remark.detail}".rstrip()
        quote = dict(remark.quotes).get(f"{name}:{finding.line}", "")
        faults.append(Fault(finding.severity, finding.code, text, finding.line if quote else None, quote))
    return PlayerResult(result, tuple(faults), _digest(checked, result), checked.likely_books)


def identical_lists(players: Iterable[PlayerResult]) -> list[list[str]]:
    """The names in each group of players who have the same army."""
    groups: dict[str, list[str]] = {}
    for each in players:
        groups.setdefault(each.digest, []).append(each.name)
    return [names for digest, names in groups.items() if digest and len(names) > 1]


def event_table(event: EventFolder, players: Sequence[PlayerResult]) -> EventResults:
    """The caller closes it."""
    notes = [f"{joined(names, 'and')} have identical lists." for names in identical_lists(players)]
    notes += [
        f"{each.name} may be a corrected list from {each.may_replace}. Until that is settled, both count."
        for each in event.players
        if each.may_replace
    ]
    table = EventResults(names_rules=True, event=event.record.name, notes=[*notes, *event.notes()])
    for each in players:
        table.add(each.result)
    return table


def _digest(checked: CheckedList, result: RosterResult) -> str:
    """Titles, order and layout do not make two lists differ, where they could be read."""
    army = checked.outcome.army
    is_read = army is not None and result.verdict != "undecided"
    content = f"{result.book} {_picks(army)}" if army and is_read else fold(checked.text)
    return content and hashlib.sha256(content.encode(errors="replace")).hexdigest()


def _picks(holder: Pick) -> str:
    return ",".join(sorted(f"{count_of(it)} {it.compiled.name}({_picks(it)})" for it in holder.children))
