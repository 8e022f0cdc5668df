"""The questions that the reader asks about lines that it cannot read for sure.

Their number is limited, so that a file of rubbish gets a quick answer.
"""

from collections.abc import Iterable, Sequence

from attrs import evolve

from orbat.base.findings import Finding
from orbat.base.text import fold, listed, nearest, printable, suggesting

MAX_QUESTIONS = 100
_MAX_SUGGESTIONS = 20
_LONGEST_QUOTE = 60


class UnclearError(Exception):
    """A line cannot be read. With no `line`, it is the one that is being read."""

    def __init__(
        self,
        message: str,
        code: str = "unclear",
        line: int | None = None,
        at_fault: str = "",
        meant: Sequence[str] = (),
    ) -> None:
        self.message, self.code, self.line = message, code, line
        self.at_fault, self.meant = at_fault, tuple(meant)


class OtherBookError(UnclearError):
    """The whole list seems to be for another rulebook."""


class TooBigError(Exception):
    """The rest of the roster is not read. The text is the whole message."""


class Questions:
    def __init__(self) -> None:
        self._lines: dict[Finding, list[int | None]] = {}
        self._asked = 0

    def __bool__(self) -> bool:
        return self._asked > 0

    def ask(self, error: UnclearError, line: int | None) -> None:
        self._asked += 1
        if self._asked > MAX_QUESTIONS:
            message = f"Reading stopped at the limit of {MAX_QUESTIONS} things that were not understood."
            raise TooBigError(message)
        finding = Finding(error.code, error.message, at_fault=error.at_fault, meant=error.meant)
        self._lines.setdefault(finding, []).append(error.line or line)

    def warn(self, code: str, message: str, line: int | None) -> None:
        self._lines.setdefault(Finding(code, message, severity="warning"), []).append(line)

    def unknown(
        self, name: str, offered: Iterable[str], advice: str = "", likely: Sequence[str] = ()
    ) -> UnclearError:
        """The question about an unknown name. It suggests a near `offered` name, or else a `likely` one."""
        others = (each for each in offered if fold(each) != fold(name))
        likely = (nearest(name, others, 3) if self._asked < _MAX_SUGGESTIONS else []) or likely
        message = f"The rulebook has nothing called {quoted(name)}. {suggesting(likely)}".rstrip()
        return UnclearError(message + advice, "unknown-name", at_fault=name, meant=likely)

    def unknown_lines(self) -> list[int]:
        lines = (line for each, lines in self._lines.items() if each.code == "unknown-name" for line in lines)
        return sorted(set(filter(None, lines)))

    def findings(self) -> list[Finding]:
        """The same question about several lines is asked once."""
        found = []
        for finding, lines in self._lines.items():
            first, *others = dict.fromkeys(lines)
            also = f" The same goes for line{'s' if others[1:] else ''} {listed(map(str, others))}."
            found.append(evolve(finding, line=first, message=finding.message + (also if others else "")))
        return found


def quoted(text: str) -> str:
    return printable(text[:_LONGEST_QUOTE]) + ("…" if len(text) > _LONGEST_QUOTE else "")


def which_is_meant(text: str, meanings: Iterable[str], line: int | None = None) -> UnclearError:
    meanings = list(meanings)
    message = f"{quoted(text)} could be {listed(meanings, 'or')}. Which is meant?"
    return UnclearError(message, "ambiguous", line, at_fault=text, meant=meanings)


def not_understood(text: str, line: int | None = None) -> UnclearError:
    """The question about words that are no name. It gives advice on numbers only if there is one."""
    advice = "Take it out, or put `# ` in front of it."
    if any(map(str.isdecimal, text)):
        advice = "Put a count in front of its name, and `pts` after a price."
    return UnclearError(f"What is `{quoted(text)}` on this line? {advice}", line=line, at_fault=text)
