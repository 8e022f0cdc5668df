"""The answers that an organiser can give to the question about a line of a player's list."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from orbat.base.findings import UNDECIDED, Finding, gravest_first
from orbat.check.outcome import Outcome
from orbat.exchange.event.remarks import shortened
from orbat.formats.detect import is_saved_roster

_ABOUT_WORDS = ("unknown-name", "ambiguous", "unclear")
_LONGEST_QUOTE = 100
_MAX_TRIALS = 24
_SEPARATOR_BEFORE = re.compile(r"\s*[,;:]\s*(\d+x? +)?$")
_SEPARATOR_AFTER = re.compile(r"^\s*[,;]\s*")


class Answer(NamedTuple):
    """`text` takes the place of the `line`. `change` tells the history and the player what was done."""

    label: str
    change: str
    line: int
    text: str

    def applied_to(self, roster: str) -> str:
        lines = roster.split("\n")
        lines[self.line - 1] = self.text
        return "\n".join(lines)


def offered_answers(roster: str, outcome: Outcome, check: Callable[[str], Outcome]) -> list[list[Answer]]:
    """For each finding, gravest first.

    The meanings of an ambiguous word cannot all be written in its place, so each is tried with `check`. A
    question for which no trial is left gets those answers once the earlier ones are settled.
    """
    trials = iter(range(_MAX_TRIALS))

    def settles(answer: Answer, finding: Finding) -> bool:
        if finding.code != "ambiguous" or answer.label not in finding.meant:
            return True
        if next(trials, None) is None:
            return False
        findings = check(answer.applied_to(roster)).findings
        new = _questions(findings, answer) - _questions(outcome.findings, answer)
        return not new and finding not in findings

    lines = [] if is_saved_roster(roster) else roster.split("\n")
    return [
        [answer for answer in _answers_to(finding, lines) if settles(answer, finding)]
        for finding in gravest_first(outcome.findings)
    ]


def _questions(findings: Iterable[Finding], answer: Answer) -> set[str]:
    return {each.message for each in findings if each.code in UNDECIDED and each.line == answer.line}


def _answers_to(finding: Finding, lines: list[str]) -> Iterator[Answer]:
    if finding.code not in _ABOUT_WORDS or not finding.line or finding.line > len(lines):
        return
    number, line = finding.line, lines[finding.line - 1]
    pattern = r"\s+".join(map(re.escape, finding.at_fault.split()))
    found = pattern and re.search(rf"(?<![^\W\d]){pattern}(?![^\W\d])", line, re.IGNORECASE)
    if found:
        before, words, after = line[: found.start()], _quoted(found[0]), line[found.end() :]
        for meant in finding.meant:
            yield Answer(
                meant, f"On line {number}, {words} is read as {meant}.", number, before + meant + after
            )
        if (rest := _without(before, after)) is not None:
            yield Answer(f"Leave out {words}", f"On line {number}, {words} is left out.", number, rest)
    elif not finding.at_fault:
        for meant in finding.meant:
            yield Answer(
                meant, f"The units from line {number} are put in {meant}.", number, f"{meant}\n{line}"
            )
    yield Answer("Leave out the line", f"Line {number}, {_quoted(line)}, is left out.", number, f"# {line}")


def _without(before: str, after: str) -> str | None:
    """The line without one of its options. None if the words are not one in a list of them."""
    separator = _SEPARATOR_BEFORE.search(before)
    if not separator:
        return None
    kept = before[: separator.start()]
    if following := _SEPARATOR_AFTER.match(after):
        return f"{kept}{separator[0].strip()[0]} {after[following.end() :]}"
    return kept + after


def _quoted(words: str) -> str:
    return f"“{shortened(words, _LONGEST_QUOTE)}”"
