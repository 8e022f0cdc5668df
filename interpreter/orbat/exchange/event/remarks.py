"""Prepares a roster's findings for display, alike for the terminal, the event's table and its page."""

from typing import NamedTuple

from orbat.base.findings import Finding, gravest_first
from orbat.base.problems import Severity
from orbat.check.outcome import Outcome
from orbat.describe.names import rule_title

_LONGEST_QUOTE = 100
_LONGEST_MESSAGE = 1000
# A file that is no roster at all has a finding on every line.
_MAX_REMARKS = 1000


class DisplayedFinding(NamedTuple):
    """A finding ready to show. `detail` goes below the `message`. `quotes` pair a place with its line."""

    severity: Severity
    rule: str | None
    message: str
    detail: str
    quotes: tuple[tuple[str, str], ...]


def remarks_on(
    name: str, text: str, outcome: Outcome, with_source: bool = False
) -> tuple[DisplayedFinding, ...]:
    """A player is told only where a rule stands. `with_source` quotes it too, for its author."""
    findings = gravest_first(outcome.findings)
    lines = text.split("\n") if findings else []
    return tuple(_remark(finding, name, lines, with_source) for finding in findings[:_MAX_REMARKS])


def rules_of(outcome: Outcome) -> str:
    """Names the rules that were applied, such as `Nippon + Club Night (rules f0e263f291c4)`."""
    if not outcome.engine:
        return ""
    ruleset = outcome.engine.ruleset
    titles = " + ".join(each.name for each in (ruleset.main.symbol, *ruleset.variants))
    return f"{titles} (rules {ruleset.fingerprint})"


def shortened(text: str, maximum: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= maximum else f"{words[: maximum - 1]}…"


def _remark(finding: Finding, name: str, lines: list[str], with_source: bool) -> DisplayedFinding:
    quotes = []
    if finding.line and finding.line <= len(lines):
        quotes.append((f"{name}:{finding.line}", lines[finding.line - 1]))
    is_quoted = with_source or finding.code == "rulebook"
    if source := finding.source:
        quotes.append((source.where, source.source.line_text(source.line) if is_quoted else ""))
    if finding.replaces:
        quotes.append((f"in place of {finding.replaces.where}", finding.replaces.text if is_quoted else ""))
    first, below = finding.sentences
    return DisplayedFinding(
        finding.severity,
        rule_title(finding),
        shortened(first, _LONGEST_MESSAGE),
        shortened(below, _LONGEST_MESSAGE),
        tuple((place, shortened(line[:_LONGEST_MESSAGE], _LONGEST_QUOTE)) for place, line in quotes),
    )
