"""What is kept of each roster once it is checked: a few plain values, and not its whole army."""

from collections.abc import Iterator

from attrs import frozen

from orbat.base.numbers import Exact, format_number
from orbat.check.game_setup import spoken
from orbat.check.outcome import Outcome, Verdict
from orbat.engine.picks import unscaled
from orbat.exchange.event.remarks import Remark, remarks_on, rules_of, shortened
from orbat.model.symbols import POINTS

_LONGEST_TITLE = 100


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
        return format_number(self.points) + ("" if self.limit is None else f" of {format_number(self.limit)}")

    @property
    def unshown(self) -> int:
        """How many findings are left out of `remarks`."""
        return self.errors + self.warnings - len(self.remarks)


def result_of(name: str, text: str, outcome: Outcome) -> Result:
    codes = {finding.code for finding in outcome.findings}
    errors = sum(finding.severity == "error" for finding in outcome.findings)
    verdict = outcome.verdict
    return Result(
        name,
        shortened(outcome.title or next(iter(outcome.title_lines), ""), _LONGEST_TITLE),
        tuple(shortened(line, _LONGEST_TITLE) for line in outcome.title_lines),
        verdict,
        None if verdict == "undecided" else outcome.costs.get(POINTS),
        outcome.limit if outcome.has_limit and verdict != "undecided" else None,
        rules_of(outcome),
        bool(outcome.engine and outcome.engine.ruleset.variants),
        tuple(_choices(outcome)),
        "overruled" in codes,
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
            yield f"{setting.symbol.name}: {spoken(value)}"
