"""What is wrong with a roster, or worth a warning."""

from collections.abc import Iterable

from attrs import field, frozen

from orbat.base.problems import Severity
from orbat.base.spans import Span

# Errors with these codes mean that the roster could not be judged, not that it breaks a rule.
UNDECIDED = frozenset(
    {"ambiguous", "header", "rulebook", "too-big", "unclear", "unknown-name", "unreadable", "unworkable"}
)


@frozen
class Finding:
    """`line` is in the roster, and `source` in the rulebook. `rule` is None for a built-in check.

    `say` and `citation` are the rule's own words, and `replaces` is the rule that a house rule replaced.
    `meant` are the replacements that the message suggests for the words `at_fault`, best first.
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


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    """First what makes the roster undecided, as that may explain the rest; then errors; then warnings."""
    return sorted(findings, key=lambda each: (each.severity, each.code not in UNDECIDED))


def own_words(say: str, citation: str) -> str:
    return " ".join(filter(None, (say, citation and f"({citation})")))
