"""Writes an army into a list's text: in place if that is read back as meant, and otherwise afresh."""

from collections.abc import Mapping, Sequence

from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.rewrite.afresh import afresh
from orbat.rewrite.in_place import InPlace
from orbat.rewrite.text import ListText
from orbat.rewrite.trying import Written, unread_lines
from orbat.roster.items import Roster, RosterItem, within
from orbat.workspace.imported.index import is_json


class UnreadLineError(Exception):
    """A line that would be written again has words that are not understood, and they would be lost."""

    def __init__(self, line: int | None) -> None:
        self.line = line


def is_spelt_out(text: ListText) -> bool:
    """Whether each order has words of its own in a typed list, so that they can be changed one by one."""
    roster = text.roster
    return not (roster.layout or text.matcher.imported or any(each.implied for each in within(roster.items)))


def rewritten(
    checker: Checker,
    text: ListText,
    army: Sequence[RosterItem],
    was: Mapping[RosterItem, RosterItem],
    points: Exact | None = None,
) -> Written | None:
    """`was` leads from each unit and force that is not new to the one of the text that it stands for.

    None if no wording is read as meant. Raises `UnreadLineError`.
    """
    roster, unread = text.roster, unread_lines(text.roster)
    was = {new: old for new, old in was.items() if old in roster.lines or not old.line}
    if not is_json(text.text):
        in_place = InPlace(checker, text, army, was, points)
        for line in (each for each in unread if each in in_place.touched):
            raise UnreadLineError(line)
        found = in_place.written()
        if not (found or unread) and in_place.misread:
            found = InPlace(checker, text, army, was, points, in_place.misread).written()
        if found and _keeps_figures(checker, roster, found.roster, points):
            return found
    if unread:
        raise UnreadLineError(unread[0])
    found = afresh(checker, text, army, was, points)
    limits = (terms_of(each).get("points") for each in (roster, found.roster if found else roster))
    return found._replace(is_afresh=True) if found and len(set(limits)) == 1 else None


def terms_of(roster: Roster) -> dict[str, str]:
    return {key: each.value for key, each in roster.header.items()}


def _keeps_figures(checker: Checker, old: Roster, new: Roster, points: Exact | None) -> bool:
    """A typed list may keep a sum that has gone stale, as it is the player's own. An export may not."""
    if terms_of(new) != terms_of(old):
        return False
    return not old.layout or _misprices(checker, new, points) <= _misprices(checker, old, points)


def _misprices(checker: Checker, roster: Roster, points: Exact | None) -> int:
    return sum(each.code == "stated-price" for each in checker.check_roster(roster, points).findings)
