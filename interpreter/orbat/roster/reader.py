"""Reads a roster's lines into orders. Every line is either understood or reported."""

import re

from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.words import fold
from orbat.engine.plans import Planner
from orbat.roster import margins
from orbat.roster.doubts import Doubt, Doubts, GivenUp, quoted
from orbat.roster.entries import Entries
from orbat.roster.figures import too_long
from orbat.roster.header import header_line
from orbat.roster.lines import Line, split_lines, strip_markup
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
        self._lone: Total | None = None
        self._lists = 0

    def read(self, text: str) -> None:
        read_plain = self._entries.read_plain
        for number, raw in enumerate(split_lines(text), 1):
            if not raw:
                self._outline.breaks += 1
            elif self._lists or not read_plain(raw, number):
                try:
                    self._line(strip_markup(raw, number, self._matcher.in_name))
                except Doubt as doubt:
                    self._doubts.add(doubt, number)
            if self._top is None and self._entries.last_line:
                self._top = self._rules, self._outline.breaks
        if self._title:
            top = self._top or (self._rules, self._outline.breaks)
            Title(self._matcher, self.roster, self._doubts).read(self._title, *top, self._outline.top_level)
        if self._lone and self._lone.line > self._entries.last_line:
            self.roster.totals.append(self._lone)
        else:
            self._next_lone(None)
        self._entries.finish()

    def _line(self, line: Line) -> None:
        line.rank += 2 * max(0, self._lists + line.lists[0])
        self._lists = max(0, self._lists + line.lists[1])
        if not line.text:
            self._between(line)
            return
        header = header_line(line, self._matcher.header_keys)
        if header and self._top is None:
            self._header(header)
            return
        tokens = self._tokens(line)
        heading = margins.heading(tokens, line.number, self._matcher)
        # `Heroes` is the category, not the plural of a unit called Hero.
        if self._entries.read(line, tokens, exact=bool(heading and heading[1])):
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
            self._next_lone(Total(total, line.number))
        elif self._top and margins.is_footer(tokens, self._matcher):
            self._outline.breaks += 1
        elif self._read_after_heading(line, tokens):
            pass
        elif (line.framed and not self._top) or not self._entries.read_stray(line, tokens):
            self._unknown(line, tokens)

    def _next_lone(self, lone: Total | None) -> None:
        """A line with only a number is the total if it is the last one."""
        if self._lone:
            message = "What is this number for? Put a price or a count on its unit's own line."
            self._doubts.add(Doubt(message), self._lone.line)
        self._lone = lone

    def _tokens(self, line: Line) -> Tokens:
        if "\v" in line.text or "\f" in line.text:
            raise Doubt("This line holds a word processor's line or page break. Press Enter there instead.")
        tokens = Tokens(line.text)
        if any(map(too_long, tokens.keys)):
            raise Doubt(f"A number may have at most {limits.DIGITS} digits.", "too-big")
        if "(" * (limits.NESTING + 1) in line.text or "[" * (limits.NESTING + 1) in line.text:
            raise Doubt(f"Brackets may be nested at most {limits.NESTING} deep.", "too-big")
        # What looked like a bullet may begin a name: `1. Kompanie`.
        if line.bullet[:1].isdecimal() or line.bullet[-1:].strip():
            whole = Tokens(line.bullet + line.text)
            if self._matcher.entries.longest(whole, 0):
                line.rank -= 1 if line.bullet[0].isdecimal() else 2
                return whole
        return tokens

    def _read_after_heading(self, line: Line, tokens: Tokens) -> bool:
        if not (rest := margins.after_heading(tokens, self._matcher)):
            return False
        holder = self._outline.holder_at(line.indent)
        self._outline.close(holder)
        if not self._entries.read(line, Tokens(rest), exact=False):
            return False
        if holder.orders and any(
            not order.option.offered_by and not order.option.included for order in holder.orders[-1].orders
        ):
            raise Doubt("Does this line list several units? Give each a line of its own.")
        return True

    def _between(self, line: Line) -> None:
        self._rules += line.rule.startswith(("==", "++", "══"))
        marks = _MARKDOWN_HEADING.match(line.comment)
        self._outline.breaks += bool(marks or not line.comment)
        if marks and self._entries.names_unit(Tokens(strip_markup(line.comment[marks.end() :], 0).text)):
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
            self._title.append(Candidate(line, self._rules, self._outline.breaks, bool(self.roster.headings)))
        else:
            raise self._entries.unknown(line, tokens)
