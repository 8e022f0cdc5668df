"""What is wrong with a roster, or worth a warning."""

import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from attrs import field, frozen

from orbat.base.numbers import Exact
from orbat.base.problems import Severity
from orbat.base.spans import Span

# Errors with these codes mean that the roster could not be judged, not that it breaks a rule.
UNDECIDED = frozenset(
    {
        "ambiguous",
        "exception",
        "header",
        "rulebook",
        "too-big",
        "unclear",
        "unknown-name",
        "unreadable",
        "unworkable",
    }
)

_BROKEN = ("rule", "advice", "limit", "offer")


class Excess(NamedTuple):
    """What goes over a bound, and by how much. Under one is negative.

    `counted` tells one fault from another: the picks' places in the army, or what was sought where.
    """

    counted: Hashable
    dimension: str
    amount: Exact


@frozen
class Finding:
    """`line` is in the roster, and `source` in the rulebook. `rule` is None for a built-in check.

    `say` and `citation` are the rule's own words, and `replaces` is the rule that a house rule replaced.
    `meant` are the replacements that the message suggests for the words `at_fault`, best first. `pick` is
    the place in the army of the pick that is not offered, or whose rule is broken.
    """

    code: str
    message: str
    line: int | None = None
    severity: Severity = "error"
    rule: str | None = None
    source: Span | None = None
    say: str = ""
    citation: str = ""
    replaces: Span | None = None
    at_fault: str = field(default="", eq=False)
    meant: tuple[str, ...] = field(default=(), eq=False)
    excess: Excess | None = field(default=None, eq=False)
    pick: int | None = field(default=None, eq=False)

    @property
    def sentences(self) -> tuple[str, str]:
        """What to show first and what below it. The rule's own words come before the figures."""
        if self.say:
            return own_words(self.say, self.citation), self.message
        return self.message, own_words("", self.citation)


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    """First what makes the roster undecided, as that may explain the rest; then errors; then warnings."""
    return sorted(findings, key=lambda each: (each.severity, each.code not in UNDECIDED))


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """Tells each fault once, though a rule on every pick of a kind finds it at each of them.

    An import often says one thing in several places. So of its bounds on the same picks only the one that is
    missed by most is told, and none of its rules for a pick that is not offered at all. An author's rules
    are each told, since their names mean something.
    """
    kept: dict[object, Finding] = {}
    not_offered = {each.pick for each in findings if each.code == "not-offered"} - {None}
    for finding in findings:
        is_imported = finding.source is not None and finding.source.source.imported
        if is_imported and finding.code == "rule" and finding.pick in not_offered:
            continue
        fault: object = finding if finding.code not in _BROKEN else (finding.message, finding.line)
        if excess := finding.excess:
            fault = (
                excess.counted,
                excess.dimension,
                excess.amount > 0,
                None if is_imported else finding.message,
            )
        key = fault, finding.severity, None if is_imported else (finding.code, finding.rule)
        if key not in kept or _weight(finding) > _weight(kept[key]):
            kept[key] = finding
    return list(kept.values())


def _weight(finding: Finding) -> tuple[Exact, bool]:
    amount = finding.excess.amount if finding.excess else 0
    return max(amount, -amount), bool(finding.say)


def with_quotation_marks(message: str) -> str:
    """For a page or a letter. A finding marks the words that it quotes with backticks, as Markdown does."""
    return re.sub("`([^`]*)`", r"“\1”", message)


def own_words(say: str, citation: str) -> str:
    return " ".join(filter(None, (say, citation and f"({citation})")))
