"""What is kept of each roster once it is checked: a few plain values, and none of its army."""

from collections.abc import Iterator

from attrs import frozen

from orbat.checking.agreement import spoken
from orbat.checking.outcome import Outcome, Verdict
from orbat.common.findings import UNDECIDED, Finding
from orbat.common.numbers import Exact, written
from orbat.common.problems import Severity
from orbat.engine.picks import unscaled
from orbat.model.things import POINTS

_LONGEST_QUOTE = 100
_LONGEST_MESSAGE = 1000
# A file that is no roster at all has a finding on every line.
_MOST_REMARKS = 1000


@frozen
class Remark:
    """A finding ready to show. `say` is the rule's own words, and `quotes` are places with their lines."""

    severity: Severity
    rule: str | None
    message: str
    say: str
    quotes: tuple[tuple[str, str], ...]


@frozen
class Result:
    """`points` is None where the roster could not be priced in full, and `limit` where none was given.

    `rules` names the books with their fingerprint. `choices` are the settings and other limits that the
    header chose, and `overruled` is whether it asked for anything that it did not get.
    """

    file: str
    army: str
    title_lines: tuple[str, ...]
    verdict: Verdict
    points: Exact | None
    limit: Exact | None
    rules: str
    has_variants: bool
    choices: tuple[str, ...]
    overruled: bool
    errors: int
    warnings: int
    remarks: tuple[Remark, ...]

    @property
    def first_reason(self) -> str:
        if not self.remarks:
            return ""
        first = self.remarks[0]
        return first.message if first.severity == "error" else f"Warning: {first.message}"

    @property
    def spent(self) -> str:
        """`981.5 of 1000`."""
        if self.points is None:
            return ""
        return written(self.points) + ("" if self.limit is None else f" of {written(self.limit)}")

    @property
    def unshown(self) -> int:
        return self.errors + self.warnings - len(self.remarks)


def result_of(name: str, text: str, outcome: Outcome) -> Result:
    codes = {finding.code for finding in outcome.findings}
    errors = sum(finding.severity == "error" for finding in outcome.findings)
    verdict = outcome.verdict
    # What keeps a roster undecided comes before what is wrong with it.
    findings = sorted(outcome.findings, key=lambda each: (each.severity, each.code not in UNDECIDED))
    lines = text.split("\n") if findings else []
    return Result(
        name,
        shortened(outcome.title or next(iter(outcome.title_lines), ""), _LONGEST_QUOTE),
        tuple(shortened(line, _LONGEST_QUOTE) for line in outcome.title_lines[:_MOST_REMARKS]),
        verdict,
        None if verdict == "undecided" else outcome.costs.get(POINTS),
        None if verdict == "undecided" or "no-limit" in codes else outcome.limit,
        rules_of(outcome),
        bool(outcome.planner and outcome.planner.ruleset.variants),
        tuple(_choices(outcome)),
        "overruled" in codes,
        errors,
        len(findings) - errors,
        tuple(_remark(finding, name, lines) for finding in findings[:_MOST_REMARKS]),
    )


def rules_of(outcome: Outcome) -> str:
    """`Nippon + Club Night (rules f0e263f291c4)`."""
    if not outcome.planner:
        return ""
    ruleset = outcome.planner.ruleset
    titles = " + ".join(each.name for each in (ruleset.main.thing, *ruleset.variants))
    return f"{titles} (rules {ruleset.fingerprint})"


def shortened(text: str, most: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= most else f"{words[: most - 1]}…"


def _choices(outcome: Outcome) -> Iterator[str]:
    if not (outcome.army and outcome.planner):
        return
    frame = outcome.army.frame
    for currency, limit in frame.army.agreed.items():
        if currency != POINTS:
            yield f"{currency}: {written(unscaled(limit, currency))}"
    for setting in outcome.planner.ruleset.settings:
        if (value := frame.muster.settings[setting.thing]) != setting.default:
            yield f"{setting.thing.name}: {spoken(value)}"


def _remark(finding: Finding, name: str, lines: list[str]) -> Remark:
    quotes = []
    if finding.line and finding.line <= len(lines):
        quotes.append((f"{name}:{finding.line}", lines[finding.line - 1]))
    if source := finding.source:
        quotes.append((source.where, source.source.line_text(source.line)))
    if finding.replaces:
        quotes.append((f"in place of {finding.replaces.where}", finding.replaces.text))
    return Remark(
        finding.severity,
        finding.rule,
        shortened(finding.message, _LONGEST_MESSAGE),
        " ".join(filter(None, (finding.say, finding.citation and f"({finding.citation})"))),
        tuple((place, shortened(line[:_LONGEST_MESSAGE], _LONGEST_QUOTE)) for place, line in quotes),
    )
