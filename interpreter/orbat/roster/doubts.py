"""What the reader has to ask about. There is a limit, so that a file of rubbish gets a quick answer."""

from collections.abc import Iterable

from orbat.common.findings import Finding
from orbat.common.words import listed, printable
from orbat.engine.plans import Plan
from orbat.roster.matching import Matcher

MOST_DOUBTS = 100
_MOST_SUGGESTIONS = 20
_LONGEST_QUOTE = 60


class Doubt(Exception):
    """The rest of a line cannot be read."""

    def __init__(self, message: str, code: str = "unclear") -> None:
        self.message = message
        self.code = code


class GivenUp(Exception):
    """The rest of the roster is not read. The text is the whole message."""


class Doubts:
    def __init__(self, findings: list[Finding], matcher: Matcher) -> None:
        self._findings = findings
        self._matcher = matcher

    def add(self, doubt: Doubt, line: int | None) -> None:
        if len(self._findings) >= MOST_DOUBTS:
            raise GivenUp(f"Reading stopped at the limit of {MOST_DOUBTS} things that were not understood.")
        self._findings.append(Finding(doubt.code, doubt.message, line))

    def warn(self, code: str, message: str, line: int) -> None:
        self._findings.append(Finding(code, message, line, "warning"))

    def unknown(self, name: str, holders: Iterable[Plan], advice: str = "") -> Doubt:
        likely = self._matcher.likely(name, holders) if len(self._findings) < _MOST_SUGGESTIONS else []
        hint = f" Did you mean {listed(likely, 'or')}?" if likely else ""
        return Doubt(f"The rulebook has nothing called {quoted(name)}.{hint}{advice}", "unknown-name")


def quoted(text: str) -> str:
    return printable(text[:_LONGEST_QUOTE]) + "…" * (len(text) > _LONGEST_QUOTE)
