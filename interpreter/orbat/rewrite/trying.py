"""Finds, for each unit of a list, the first of its wordings that is read back as meant."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.rewrite.sameness import Pairing
from orbat.roster.items import Roster, RosterItem
from orbat.roster.writer import Writer

T = TypeVar("T")


class Written(NamedTuple):
    """`roster` is the text as it is read, and `read_as` leads there from each wanted unit and force."""

    text: str
    roster: Roster
    read_as: Mapping[RosterItem, RosterItem]
    is_afresh: bool = False


class Trying(Generic[T]):
    """`ways` are for the units that have to be written, the best first. `chosen` is the one in use.

    `read_as` has those that were read as meant in the last try.
    """

    def __init__(
        self,
        checker: Checker,
        army: Sequence[RosterItem],
        ways: Mapping[RosterItem, Sequence[T]],
        points: Exact | None,
    ) -> None:
        self._reader, self._army, self._points = checker.reader, army, points
        self._left = {item: list(each) for item, each in ways.items()}
        self.read_as: Mapping[RosterItem, RosterItem] = {}

    def chosen(self, item: RosterItem) -> T:
        return self._left[item][0]

    def written(
        self, compose: Callable[[], str], unread: int = 0, spare: Container[RosterItem] = ()
    ) -> Written | None:
        """`compose` makes the list of what is chosen. `unread` is how many questions it may still raise.

        What is `spare` was only implied, and the reader may now imply something else.
        """
        while True:
            roster = self._reader.read(text := compose(), self._points)
            lines = unread_lines(roster)
            unsure = {each for each, own in roster.lines.items() if not set(own).isdisjoint(lines)}
            pairing = Pairing(self._army, roster.items, spare=spare)
            self.read_as = pairing.read_as
            if pairing.is_whole and len(lines) == unread:
                return Written(text, roster, pairing.read_as)
            sure = Pairing(
                self._army, roster.items, {each for each in unsure if not each.option.compiled.is_force}
            )
            misread = [each for each in self._left if each not in sure.read_as]
            # While the reader has a question about a unit, it supplies nothing to the forces.
            misread = [each for each in misread if not each.implied] or misread
            if not misread or any(len(self._left[each]) == 1 for each in misread):
                return None
            for item in misread:
                del self._left[item][0]


def unread_lines(roster: Roster) -> list[int | None]:
    return [finding.line for finding in roster.findings if finding.severity == "error"]


@lru_cache(8)
def writer_of(checker: Checker) -> Writer:
    return Writer(checker.engine, checker.reader.matcher)
