"""Reads a roster's lines into orders. Every line is either understood or reported."""

import re
from functools import partial

from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.words import fold
from orbat.engine.plans import Planner
from orbat.roster import margins
from orbat.roster.doubts import Doubt, Doubts, GivenUp, quoted
from orbat.roster.entries import Entries
from orbat.roster.figures import too_long
from orbat.roster.header import header_line
from orbat.roster.lines import Line, split_lines, undress
from orbat.roster.matching import Matcher
from orbat.roster.orders import HeaderLine, Roster, Total
from orbat.roster.title import MOST_TITLE_LINES, Candidate, Title
from orbat.roster.tokens import Tokens

_MARKDOWN_HEADING = re.compile(r"#{2,6} ")


class Reader:
    def __init__(self, planner: Planner) -> None:
        self._matcher = Matcher(planner)

    def read(self, text: str) -> Roster:
        """Never raises."""
        reading = _Reading(self._matcher)
        try:
            reading.read(text)
        except GivenUp as error:
            reading.roster.orders.clear()
            reading.roster.findings.append(Finding("too-big", str(error)))
        reading.roster.findings.sort(key=lambda finding: finding.line or limits.ROSTER_BYTES)
        return reading.roster


class _Reading:
    def __init__(self, matcher: Matcher) -> None:
        self.roster = Roster()
        self._matcher = matcher
        self._doubts = Doubts(self.roster.findings, matcher)
        self._entries = Entries(matcher, self.roster.orders, self._doubts)
        self._outline = self._entries.outline
        self._title: list[Candidate] = []
        self._rules = 0
        # How many rules and blank lines came before the first unit, once there is one.
        self._top: tuple[int, int] | None = None
        self._lone_numbers: list[Total] = []

    def read(self, text: str) -> None:
        read_plain = self._entries.read_plain
        for number, raw in enumerate(split_lines(text), 1):
            if not raw:
                self._outline.breaks += 1
            elif not read_plain(raw, number):
                try:
                    self._line(undress(raw, number, self._matcher.in_name))
                except Doubt as doubt:
                    self._doubts.add(doubt, number)
            if self._top is None and self._entries.last_line:
                self._top = self._rules, self._outline.breaks
        if self._title:
            top = self._top or (self._rules, self._outline.breaks)
            Title(self._matcher, self.roster, self._doubts).read(self._title, *top)
        for lone in self._lone_numbers:
            if lone is self._lone_numbers[-1] and lone.line > self._entries.last_line:
                self.roster.totals.append(lone)
            else:
                message = "What is this number for? Put a price or a count on its unit's own line."
                self._doubts.add(Doubt(message), lone.line)
        self._entries.finish()

    def _line(self, line: Line) -> None:
        if not line.text:
            self._between(line)
            return
        header = header_line(line, self._matcher.header_keys)
        if header and self._top is None:
            self._header(header)
            return
        tokens = Tokens(line.text)
        if any(map(too_long, tokens.keys)):
            raise Doubt(f"A number may have at most {limits.DIGITS} digits.", "too-big")
        heading = margins.heading(tokens, line.number, self._matcher)
        read_entry = partial(self._entries.read, line, tokens)
        # `Heroes` is the category, not the plural of a unit called Hero.
        if read_entry(exact=bool(heading and heading[1])):
            return
        if heading:
            self.roster.headings.append(heading[0])
            self._outline.close(self._outline.holder_at(line.indent))
        elif header:
            advice = " If it is what the army costs, write `Total:`." * (fold(header.key) == "points")
            raise Doubt(f"`{quoted(line.text)}` must stand above the first unit.{advice}", "header")
        elif (total := margins.total(tokens, self._matcher)) is not None:
            self.roster.totals.append(Total(total, line.number))
            self._outline.breaks += 1
        elif self._top and (total := margins.lone_number(tokens, self._matcher)) is not None:
            self._lone_numbers.append(Total(total, line.number))
        elif self._top and margins.is_footer(tokens, self._matcher):
            self._outline.breaks += 1
        elif (line.framed and not self._top) or not self._entries.read_stray(line, tokens):
            self._unknown(line, tokens)

    def _between(self, line: Line) -> None:
        self._rules += line.rule.startswith(("==", "++", "══"))
        marks = _MARKDOWN_HEADING.match(line.comment)
        self._outline.breaks += bool(marks or not line.comment)
        if marks and self._entries.names_unit(Tokens(undress(line.comment[marks.end() :], 0).text)):
            raise Doubt(
                f"Is `{quoted(line.comment)}` part of the army? A `#` starts a comment: "
                "take them all off to keep the line, or leave just one to leave it out."
            )

    def _header(self, line: HeaderLine) -> None:
        self._outline.breaks += 1
        first = self.roster.header.setdefault(fold(line.key), line)
        if first is not line and fold(first.value) != fold(line.value):
            values = f"{quoted(first.value)} on line {first.line}, and {quoted(line.value)} here"
            raise Doubt(f"{line.key} is given twice: {values}.", "header")

    def _unknown(self, line: Line, tokens: Tokens) -> None:
        if self._top is None and len(self._title) < MOST_TITLE_LINES:
            self._title.append(Candidate(line, self._rules, self._outline.breaks))
        else:
            raise self._entries.unknown(line, tokens)
