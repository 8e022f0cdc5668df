"""Keeps true what a list says about itself once it has changed: its sums and its printed verdict."""

import re

from orbat.base.text import fold
from orbat.check.checker import Checker
from orbat.check.written_prices import WrongPrice, wrong_prices
from orbat.engine.roster_items import Roster, within
from orbat.model.symbols import POINTS
from orbat.rewrite.prices import repriced
from orbat.rewrite.text import ListText
from orbat.roster.header import number_in
from orbat.roster.lines import strip_markup

_VERDICT = re.compile(
    r"^ *#{1,6} (?:Legal|Illegal)(?:, by rules \w+)?\.? *(?:\n|\Z)"
    r"(?P<limit> *#{1,6} Check it with .*\n?)?"
    r"(?: *#{1,6} (?:error|warning): .*\n?)*",
    re.MULTILINE,
)


def without_verdict(text: str) -> str:
    """The text without the comments in which a printed list gives its verdict and its findings."""
    shorter, found = _VERDICT.subn(lambda verdict: verdict["limit"] or "", text)
    return shorter.rstrip("\n") + "\n" if found else text


def with_sums_corrected(checker: Checker, before: ListText, after: ListText) -> str:
    """Corrects each price, subtotal and total that the change has made wrong.

    One that was wrong before is left, since it may show that a line is missing.
    """
    wrong = _wrong_prices(checker, after.roster)
    old_lines = (each.line for each in _wrong_prices(checker, before.roster)) if wrong else ()
    were_wrong = {before.lines[line] for line in old_lines if line}
    corrected: dict[int, list[str]] = {}
    for _, real, stated, line in wrong:
        if line and after.lines[line] not in were_wrong:
            (words,) = corrected.get(line, [after.lines[line]])
            corrected[line] = [repriced(words, stated, real)]
    return after.changed(corrected, {})


def with_total_named(checker: Checker, text: ListText) -> str:
    """`Points: 396` below the units could be a limit. If it is what they cost, it becomes `Total: 396`."""
    renamed = {}
    for line in (each.line for each in text.roster.findings if each.code == "header" and each.line):
        key, _, value = strip_markup(text.lines[line], line).text.partition(":")
        is_below = any(own[0] < line for own in text.roster.lines.values() if own)
        stated = number_in(value) if is_below and fold(key) == POINTS else None
        if stated is not None and stated == checker.check_roster(text.roster).costs.get(POINTS):
            renamed[line] = [text.lines[line].replace(key.strip(), "Total", 1)]
    return text.changed(renamed, {})


def _wrong_prices(checker: Checker, roster: Roster) -> list[WrongPrice]:
    stated = (each.stated is not None for each in within(roster.items))
    has_sums = roster.totals or any(each.stated is not None for each in roster.headings) or any(stated)
    army = checker.check_roster(roster).army if has_sums else None
    return list(wrong_prices(army, roster)) if army else []
