"""An event's results. They wait in a temporary file, so memory does not grow with the number of rosters."""

import pickle
from collections import Counter
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

from orbat.base.numbers import Exact, format_number
from orbat.base.text import listed
from orbat.exchange.event.results import Result

_BYTES_IN_MEMORY = 2_000_000


class Register:
    """All the results of an event, with their totals. Add every result first, and then iterate at will.

    `variants_given` is whether the organiser chose the house rules, which overrules the rosters' headers.
    """

    def __init__(self, variants_given: bool) -> None:
        self._variants_given = variants_given
        self._spool = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._limits: Counter[Exact | None] = Counter()
        self._choices: Counter[str] = Counter()
        self._own_variants = 0
        self._overruled = 0
        self._labels: dict[str, str] = {}
        self._rules: Counter[str] = Counter()
        self.verdicts = Counter({"legal": 0, "illegal": 0, "undecided": 0})

    def add(self, result: Result) -> None:
        pickle.dump(result, self._spool)
        self.verdicts[result.verdict] += 1
        self._choices.update(result.choices)
        self._overruled += result.overruled
        self._own_variants += result.has_variants and not self._variants_given
        if result.points is not None:
            self._limits[result.limit] += 1
        if result.rules:
            self._rules[result.rules] += 1
            self._labels.setdefault(result.rules, _letters(len(self._labels)))

    def __iter__(self) -> Iterator[Result]:
        self._spool.seek(0)
        for _ in range(self.verdicts.total()):
            yield pickle.load(self._spool)

    def close(self) -> None:
        self._spool.close()

    @property
    def count(self) -> str:
        parts = ", ".join(f"{number} {verdict}" for verdict, number in self.verdicts.items())
        return f"{_rosters(self.verdicts.total())}: {parts}."

    @property
    def rules_differ(self) -> bool:
        return len(self._rules) > 1

    def label(self, result: Result) -> str:
        """The letter that stands for the rules that the roster was checked against."""
        return self._labels.get(result.rules, "")

    def rules_used(self) -> list[str]:
        if not self.rules_differ:
            return [f"Checked against {rules}." for rules in self._rules]
        return [f"{self._labels[rules]}: {rules}, {_rosters(count)}." for rules, count in self._rules.items()]

    def cautions(self) -> Iterator[str]:
        """A warning for each way in which the rosters' rules, limits or settings differed."""
        if self.rules_differ:
            yield "These rosters were not all checked against the same rules."
        if self._own_variants:
            yield (
                f"{_rosters(self._own_variants)} named house rules in the header, and those were applied. "
                "To allow only the event's, pass --with VARIANT, or --with none."
            )
        if len(self._limits) > 1 or None in self._limits:
            limits = listed(
                f"{'none' if limit is None else format_number(limit)} ({_rosters(count)})"
                for limit, count in self._limits.most_common()
            )
            yield f"The points limit was {limits}. To hold all to one, pass --points N."
        if self._choices:
            choices = listed(f"`{choice}` ({_rosters(count)})" for choice, count in self._choices.items())
            yield f"Headers chose {choices}. To decide for everyone, `set` it in the event's house rules."
        if self._overruled:
            yield f"In {_rosters(self._overruled)} the header asked for other terms, and was overruled."


def _rosters(count: int) -> str:
    return "1 roster" if count == 1 else f"{count} rosters"


def _letters(index: int) -> str:
    """A, B, … Z, AA, AB."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
