"""An event's results: a few plain values for each roster, and their totals.

They wait in a temporary file, so memory does not grow with the number of rosters.
"""

import pickle
from collections import Counter
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

from attrs import frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.text import listed
from orbat.check.outcome import Outcome, Verdict
from orbat.describe.values import format_setting
from orbat.engine.picks import unscaled
from orbat.exchange.event.remarks import DisplayedFinding, remarks_on, rules_of, shortened
from orbat.model.symbols import POINTS

_LONGEST_TITLE = 100


@frozen
class RosterResult:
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
    remarks: tuple[DisplayedFinding, ...]

    @property
    def first_reason(self) -> str:
        if not self.remarks:
            return ""
        first = self.remarks[0]
        reason = f"{first.message} {first.detail}".rstrip()
        return reason if first.severity == "error" else f"Warning: {reason}"

    @property
    def spent(self) -> str:
        """`981.5 of 1000`."""
        if self.points is None:
            return ""
        return format_number(self.points) + ("" if self.limit is None else f" of {format_number(self.limit)}")

    @property
    def unshown(self) -> int:
        """How many findings are left out of `remarks`."""
        return self.errors + self.warnings - len(self.remarks)


def result_of(name: str, text: str, outcome: Outcome) -> RosterResult:
    errors = sum(finding.severity == "error" for finding in outcome.findings)
    verdict = outcome.verdict
    return RosterResult(
        name,
        shortened(outcome.title or next(iter(outcome.title_lines), ""), _LONGEST_TITLE),
        tuple(shortened(line, _LONGEST_TITLE) for line in outcome.title_lines),
        verdict,
        None if verdict == "undecided" else outcome.costs.get(POINTS),
        outcome.limit if outcome.has_limit and verdict != "undecided" else None,
        rules_of(outcome),
        bool(outcome.engine and outcome.engine.ruleset.variants),
        tuple(_choices(outcome)),
        any(finding.code == "overruled" for finding in outcome.findings),
        errors,
        len(outcome.findings) - errors,
        remarks_on(name, text, outcome),
    )


def _choices(outcome: Outcome) -> Iterator[str]:
    if not (outcome.army and outcome.engine):
        return
    frame = outcome.army.frame
    for currency, limit in frame.army.agreed.items():
        if currency != POINTS:
            yield f"{currency}: {format_number(unscaled(limit, currency))}"
    for setting in outcome.engine.ruleset.settings:
        if (value := frame.state.settings[setting.symbol]) != setting.default:
            yield f"{setting.symbol.name}: {format_setting(value)}"


_BYTES_IN_MEMORY = 2_000_000


class EventResults:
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

    def add(self, result: RosterResult) -> None:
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

    def __iter__(self) -> Iterator[RosterResult]:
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

    def label(self, result: RosterResult) -> str:
        """The letter that stands for the rules that the roster was checked against."""
        return self._labels.get(result.rules, "")

    def rules_used(self) -> list[str]:
        if not self.rules_differ:
            return [f"Checked against {rules}." for rules in self._rules]
        return [f"{self._labels[rules]}: {rules}, {_rosters(count)}." for rules, count in self._rules.items()]

    def cautions(self, suggest_flags: bool = True) -> Iterator[str]:
        """A warning for each way in which the rosters' rules, limits or settings differed."""
        if self.rules_differ:
            yield "These rosters were not all checked against the same rules."
        if self._own_variants:
            rosters = _rosters(self._own_variants)
            caution = f"{rosters} named house rules in the header, and those were applied."
            advice = "To allow only the event's, pass --with VARIANT, or --with none."
            yield f"{caution} {advice}" if suggest_flags else caution
        if len(self._limits) > 1 or None in self._limits:
            limits = listed(
                f"{'none' if limit is None else format_number(limit)} ({_rosters(count)})"
                for limit, count in self._limits.most_common()
            )
            caution = f"The points limit was {limits}."
            yield f"{caution} To hold all to one, pass --points N." if suggest_flags else caution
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
