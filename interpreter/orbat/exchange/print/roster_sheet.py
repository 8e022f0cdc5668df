"""All that a roster's sheet says, as text and plain numbers. The templates only lay it out."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from orbat.base.findings import Finding, gravest_first, own_words
from orbat.base.numbers import Exact, format_number
from orbat.check.category_bars import category_bars
from orbat.check.outcome import UNCHARGED, Outcome, Verdict
from orbat.describe.picks import shown_values
from orbat.describe.values import format_setting
from orbat.engine import pricing
from orbat.engine.entries import Engine
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.exchange.print.cards import Card, CardWriter, has_card
from orbat.exchange.print.entry_notes import NoteSorter
from orbat.exchange.print.stat_tables import NamedText
from orbat.formats.detect import is_saved_roster
from orbat.model.symbols import POINTS

_LONGEST_QUOTE = 160
_NOT_WHOLE = (
    "This may not be the whole roster. What is marked as an error below could not be understood or worked "
    "out, so units and options may be missing. Do not play from this sheet."
)


class UnprintableError(Exception):
    """The roster cannot be printed truthfully. The text is the whole message."""


@frozen
class SheetBar:
    """`length` and the `marks` for the bounds are percentages of the chart's width."""

    category: str
    points: str
    percent: str
    bounds: str
    kept: bool
    length: float
    marks: tuple[float, ...]


@frozen
class SheetFinding:
    """A finding. `quote` is its line of the roster."""

    severity: str
    heading: str
    message: str
    say: str
    quote: str


@frozen
class CardGroup:
    title: str
    cards: tuple[Card, ...]


@frozen
class RosterSheet:
    """If lines of the roster may be missing, it has a `caution` in place of its totals and its chart."""

    title: str
    rulebook: str
    variants: tuple[str, ...]
    fingerprint: str
    verdict: Verdict
    caution: str
    totals: tuple[str, ...]
    figures: tuple[NamedText, ...]
    bars: tuple[SheetBar, ...]
    findings: tuple[SheetFinding, ...]
    groups: tuple[CardGroup, ...]
    notes: tuple[NamedText, ...]


def roster_sheet(outcome: Outcome, text: str = "") -> RosterSheet:
    """`text` is the roster as typed, from which findings quote. Raises `UnprintableError`."""
    army, engine = priced(outcome)
    ruleset, whole = engine.ruleset, outcome.verdict != "undecided"
    lines = None if is_saved_roster(text) else text.split("\n")
    findings = gravest_first(outcome.findings)
    titles = (("Title", line) for line in outcome.title_lines)
    cards = CardWriter(army, engine)
    return RosterSheet(
        outcome.title or f"{ruleset.main.symbol.name} roster",
        ruleset.main.symbol.name,
        tuple(variant.name for variant in ruleset.variants),
        ruleset.fingerprint,
        outcome.verdict,
        "" if whole else _NOT_WHOLE,
        tuple(_totals(outcome)) if whole else (),
        tuple(
            NamedText(*each)
            for each in (*titles, *settings(outcome), *(shown_values(army, engine) if whole else ()))
        ),
        _bars(outcome, cards.sorter) if whole else (),
        tuple(_finding(finding, lines) for finding in findings),
        _groups(army, engine, cards),
        tuple(sorted(cards.notes, key=lambda note: (note.name.casefold(), note.text))),
    )


def priced(outcome: Outcome) -> tuple[Pick, Engine]:
    if not (outcome.army and outcome.engine):
        raise UnprintableError("This roster cannot be priced, so there is nothing to print.")
    return outcome.army, outcome.engine


def settings(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """The name and value of each setting that the players have changed."""
    army, engine = priced(outcome)
    for setting in engine.ruleset.settings:
        if (value := army.frame.state.settings[setting.symbol]) != setting.default:
            yield setting.symbol.name, format_setting(value)


def _totals(outcome: Outcome) -> Iterator[str]:
    army, _ = priced(outcome)
    for currency, cost in outcome.costs.items():
        limit = pricing.agreed_limit(army.frame.army, currency, army.frame)
        if limit is not None:
            yield f"{format_number(cost)} of {format_number(unscaled(limit, currency))} {currency}"
        elif cost:
            yield f"{format_number(cost)} {currency}"


def _groups(army: Pick, engine: Engine, cards: CardWriter) -> tuple[CardGroup, ...]:
    picks, heading = list(army.children), list[CardGroup]()
    if len(picks) == 1 and picks[0].compiled.is_force and _category(picks[0]) == UNCHARGED:
        # The force is the whole army, so its units can stand under their categories.
        [card] = cards.of(picks)
        picks, heading = list(filter(has_card, picks[0].children)), [CardGroup("", (evolve(card, cards=()),))]
    by_category: dict[str, list[Pick]] = {each.name: [] for each in engine.ruleset.main.categories}
    for pick in picks:
        by_category.setdefault(_category(pick), []).append(pick)
    groups = (
        CardGroup("" if title == UNCHARGED else cards.sorter.label(title), cards.of(found))
        for title, found in sorted(by_category.items(), key=lambda pair: pair[0] != UNCHARGED)
        if found
    )
    return (*heading, *groups)


def _category(pick: Pick) -> str:
    assert pick.parent
    try:
        category = pricing.category(pick, pick.parent.frame)
    except (EvaluationError, StepLimitError):
        return UNCHARGED
    return category.name if category else UNCHARGED


def _bars(outcome: Outcome, sorter: NoteSorter) -> tuple[SheetBar, ...]:
    limit = outcome.limit or 0
    width = max(limit, outcome.costs[POINTS])
    if width <= 0:
        return ()

    def along(points: Exact) -> float:
        return round(float(max(0, min(100, points * 100 / width))), 2)

    return tuple(
        SheetBar(
            sorter.label(bar.category),
            format_number(bar.points),
            f"{(bar.points * 200 + limit) // (2 * limit)}%" if limit else "",
            ", ".join(f"{sign.english} {format_number(bound)}" for sign, bound in bar.bounds.items()),
            bar.kept,
            along(bar.points),
            tuple(map(along, bar.bounds.values())),
        )
        for bar in category_bars(outcome)
        if bar.points or bar.bounds
    )


def _finding(finding: Finding, lines: Sequence[str] | None) -> SheetFinding:
    quote = ""
    if finding.line and lines is not None:
        words = " ".join("".join(lines[finding.line - 1 : finding.line]).split())
        words = f"{words[:_LONGEST_QUOTE]}…" if len(words) > _LONGEST_QUOTE else words
        quote = f"Line {finding.line}: {words}" if words else f"Line {finding.line}"
    say = own_words(finding.say, finding.citation)
    heading = finding.severity.capitalize() + (f", {finding.rule}" if finding.rule else "")
    return SheetFinding(finding.severity, heading, finding.message, say, quote)
