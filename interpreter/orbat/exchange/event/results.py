"""An event's results: a few plain values for each roster, and their totals.

They wait in a temporary file, so memory does not grow with the number of rosters.
"""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile

from attrs import field, frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.text import listed
from orbat.check.outcome import Outcome, Verdict
from orbat.describe.picks import shown_values
from orbat.describe.values import format_setting
from orbat.engine.picks import unscaled
from orbat.exchange.event.remarks import DisplayedFinding, remarks_on, rules_of, shortened
from orbat.model.symbols import POINTS

_LONGEST_TITLE = 100


@frozen
class RosterResult:
    """`points` is None where the roster could not be priced in full, and `limit` where none was given.

    `rules` names the books with their `fingerprint`. `shown` has the army's `show` figures. `choices` are the
    settings and other limits that the header chose, and `overruled` is whether it asked for anything that it
    did not get.
    """

    file: str
    army: str
    title_lines: tuple[str, ...]
    verdict: Verdict
    points: Exact | None
    limit: Exact | None
    rules: str
    book: str
    variants: tuple[str, ...]
    fingerprint: str
    shown: dict[str, str]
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
    verdict, engine = outcome.verdict, outcome.engine
    # A roster with a line unread has no score, as it has no price.
    shown = shown_values(outcome.army, engine) if outcome.army and engine and verdict != "undecided" else []
    return RosterResult(
        name,
        shortened(outcome.title or next(iter(outcome.title_lines), ""), _LONGEST_TITLE),
        tuple(shortened(line, _LONGEST_TITLE) for line in outcome.title_lines),
        verdict,
        None if verdict == "undecided" else outcome.costs.get(POINTS),
        outcome.limit if outcome.has_limit and verdict != "undecided" else None,
        rules_of(outcome),
        engine.ruleset.main.symbol.name if engine else "",
        tuple(each.name for each in engine.ruleset.variants) if engine else (),
        engine.ruleset.fingerprint if engine else "",
        dict(shown),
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


@frozen
class _RulesUsed:
    """One fingerprint, the first result that has it, and the number of rosters for each of its rulebooks."""

    label: str
    first: RosterResult
    books: Counter[str] = field(factory=Counter)

    @property
    def name(self) -> str:
        if len(self.books) == 1:
            return self.first.rules
        variants = " + ".join(self.first.variants)
        return f"{variants} (rules {self.first.fingerprint}), over {len(self.books)} rulebooks"


_BYTES_IN_MEMORY = 2_000_000


class EventResults:
    """All the results of an event, with their totals. Add every result first, and then iterate at will.

    `names_rules` is whether the organiser chose the rules, which overrules the rosters' headers.
    `figures` are the labels of the `show` lines that any of the armies has. A kept event has a name, `event`.
    Its rows are players, and its `notes` are about them.
    """

    def __init__(self, names_rules: bool, event: str = "", notes: Sequence[str] = ()) -> None:
        self.title = event or "Roster check"
        self.first_heading = "Player" if event else "File"
        self.notes = notes
        self._is_kept_event = bool(event)
        self._names_rules = names_rules
        self._spool = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._limits: Counter[Exact | None] = Counter()
        self._choices: Counter[str] = Counter()
        self._own_variants = 0
        self._overruled = 0
        self._rules: dict[str, _RulesUsed] = {}
        self.figures: list[str] = []
        self.verdicts = Counter({"legal": 0, "illegal": 0, "undecided": 0})

    def add(self, result: RosterResult) -> None:
        pickle.dump(result, self._spool)
        self.verdicts[result.verdict] += 1
        self._choices.update(result.choices)
        self._overruled += result.overruled
        self._own_variants += bool(result.variants) and not self._names_rules
        if result.points is not None:
            self._limits[result.limit] += 1
        self.figures += [label for label in result.shown if label not in self.figures]
        if result.fingerprint:
            used = self._rules.setdefault(result.fingerprint, _RulesUsed(_letters(len(self._rules)), result))
            used.books[result.book] += 1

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
        """A kept event has one pack for all, so there only the rulebooks can differ."""
        return len(self._rules) > 1 and not self._is_kept_event

    def label(self, result: RosterResult) -> str:
        """The letter that stands for the rules that the roster was checked against."""
        return self._rules[result.fingerprint].label if result.fingerprint else ""

    @property
    def shows_books(self) -> bool:
        """Whether one set of rules covers several rulebooks, so that its name does not tell a roster's."""
        if self._is_kept_event:
            return len(self._books()) > 1
        return any(len(used.books) > 1 for used in self._rules.values())

    def _books(self) -> set[str]:
        return {book for used in self._rules.values() for book in used.books}

    def rules_used(self) -> list[str]:
        if self._is_kept_event and len(self._rules) > 1:
            packs = listed(
                dict.fromkeys(name for used in self._rules.values() for name in used.first.variants)
            )
            return [f"Checked against each list's own rulebook, with {packs or 'no house rules'}."]
        if not self.rules_differ:
            return [f"Checked against {used.name}." for used in self._rules.values()]
        return [
            f"{used.label}: {used.name}, {_rosters(used.books.total())}." for used in self._rules.values()
        ]

    def cautions(self, suggest_flags: bool = True) -> Iterator[str]:
        """A warning for each way in which the rosters' rules, limits or settings differed."""
        suggest_flags &= not self._is_kept_event
        if self.rules_differ:
            yield "These rosters were not all checked against the same rules."
        if self._own_variants:
            rosters = _rosters(self._own_variants)
            caution = f"{rosters} named house rules in the header, and those were applied."
            advice = "To allow only the event's, name them with -r or --with."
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
