"""The answers that an organiser can give to the question about a line of a player's list."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from orbat.base.findings import UNDECIDED, Finding, gravest_first
from orbat.check.outcome import Outcome
from orbat.exchange.event.remarks import shortened
from orbat.formats.detect import is_app_file
from orbat.roster.lines import strip_markup

_ABOUT_WORDS = ("unknown-name", "ambiguous", "unclear")
_LONGEST_QUOTE = 100
_MAX_TRIALS = 24
_PRICE = re.compile(r"\d+(\.\d+)?")
_SEPARATOR_BEFORE = re.compile(r"\s*[,;:]\s*(\d+x? +)?$")
_SEPARATOR_AFTER = re.compile(r"^\s*[,;]\s*")


class Answer(NamedTuple):
    """`text` takes the place of `length` lines from `line` on. `change` tells the player what was done."""

    label: str
    change: str
    line: int
    text: str
    length: int = 1
    needs_trial: bool = False

    def applied_to(self, roster: str) -> str:
        lines = roster.split("\n")
        lines[self.line - 1 : self.line - 1 + self.length] = [self.text]
        return "\n".join(lines)


def offered_answers(roster: str, outcome: Outcome, check: Callable[[str], Outcome]) -> list[list[Answer]]:
    """For each finding, gravest first.

    The meanings of an ambiguous word cannot all be written in its place, so such answers are tried with
    `check`. A question for which no trial is left gets them once the earlier ones are settled.
    """
    trials = iter(range(_MAX_TRIALS))

    def settles(answer: Answer, finding: Finding) -> bool:
        if not answer.needs_trial:
            return True
        if next(trials, None) is None:
            return False
        findings = check(answer.applied_to(roster)).findings
        new = _questions(findings, answer) - _questions(outcome.findings, answer)
        return not new and finding not in findings

    lines = [] if is_app_file(roster) else roster.split("\n")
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
    if _is_about_price(finding):
        yield from _correcting_price(finding, number, line)
        return
    if finding.at_fault:
        yield from _changing_words(finding, number, line)
    else:
        # With no words to replace, the meanings are forces, whose name goes above their units.
        for force in finding.meant:
            change = f"The units from line {number} are put in {force}."
            yield Answer(force, change, number, f"{force}\n{line}", needs_trial=True)
    yield _leaving_out(number, lines)


def _is_about_price(finding: Finding) -> bool:
    return bool(finding.meant) and all(map(_PRICE.fullmatch, (finding.at_fault, *finding.meant)))


def _correcting_price(finding: Finding, number: int, line: str) -> Iterator[Answer]:
    """The number may also stand there as a count or a limit, and the trials tell which is the price."""
    stated, cost = finding.at_fault, finding.meant[0]
    digits = "[,. ]?".join(map(re.escape, stated)) if stated.isdecimal() and stated[3:] else re.escape(stated)
    change = f"On line {number}, the price {stated} is corrected to {cost}."
    for found in re.finditer(rf"(?<![\d.]){digits}(?!\.?\d)", line):
        text = line[: found.start()] + cost + line[found.end() :]
        yield Answer(f"Correct it to {cost}", change, number, text, needs_trial=True)


def _changing_words(finding: Finding, number: int, line: str) -> Iterator[Answer]:
    pattern = r"\s+".join(map(re.escape, finding.at_fault.split()))
    found = re.search(rf"(?<![^\W\d]){pattern}(?![^\W\d])", line, re.IGNORECASE)
    if not found:
        return
    before, words, after = line[: found.start()], _quoted(found[0]), line[found.end() :]
    for meant in finding.meant:
        change = f"On line {number}, {words} is read as {meant}."
        yield Answer(meant, change, number, before + meant + after, needs_trial=finding.code == "ambiguous")
    if (rest := _without(before, after)) is not None:
        yield Answer(f"Leave out {words}", f"On line {number}, {words} is left out.", number, rest)


def _leaving_out(number: int, lines: list[str]) -> Answer:
    """A unit's options go with it, or they would be read as those of the unit above."""
    head = strip_markup(lines[number - 1], number)

    def is_under(raw: str) -> bool:
        line = strip_markup(raw, 0)
        return bool(line.text) and (line.indent, bool(line.bullet)) > (head.indent, bool(head.bullet))

    block = [lines[number - 1], *takewhile(is_under, lines[number:])]
    text = "\n".join(f"# {each}" for each in block)
    label, change = "Leave out the line", f"Line {number}, {_quoted(block[0])}, is left out"
    if block[1:]:
        label, change = f"Leave out these {len(block)} lines", f"{change}, with what stands under it"
    return Answer(label, f"{change}.", number, text, len(block))


def _without(before: str, after: str) -> str | None:
    """The line without one of its options. None if the words are not one in a list of them."""
    if before[-1:] + after[:1] in ("()", "[]"):
        return before[:-1].rstrip() + after[1:]
    if before.endswith(("(", "[")) and (following := _SEPARATOR_AFTER.match(after)):
        return before + after[following.end() :]
    separator = _SEPARATOR_BEFORE.search(before)
    if not separator:
        return None
    kept = before[: separator.start()]
    if following := _SEPARATOR_AFTER.match(after):
        return f"{kept}{separator[0].strip()[0]} {after[following.end() :]}"
    return kept + after


def _quoted(words: str) -> str:
    return f"“{shortened(words, _LONGEST_QUOTE)}”"
