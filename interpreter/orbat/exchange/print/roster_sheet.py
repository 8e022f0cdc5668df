"""All that a roster's sheet says, as text and plain numbers. The templates only lay it out."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from orbat.base.findings import Finding, gravest_first, own_words
from orbat.base.numbers import Exact, format_number
from orbat.check.figures import shown
from orbat.check.game_setup import spoken
from orbat.check.outcome import UNCHARGED, Outcome, Verdict
from orbat.check.shares import Share, shares
from orbat.engine import pricing
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.engine.plans import Engine
from orbat.exchange.print.captions import Captions
from orbat.exchange.print.cards import Card, Cards, has_card
from orbat.exchange.print.profiles import Note
from orbat.model.symbols import POINTS
from orbat.workspace.imported.index import is_saved

_LONGEST_QUOTE = 160
_NOT_WHOLE = (
    "This may not be the whole roster. What is marked as an error below could not be understood or worked "
    "out, so units and options may be missing. Do not play from this sheet."
)


class Unprintable(Exception):
    """Nothing true can be printed. The text is the whole message."""


@frozen
class Bar:
    """`length` and `marks`, the bounds, are in hundredths of the chart's width."""

    category: str
    points: str
    percent: str
    bounds: str
    kept: bool
    length: float
    marks: tuple[float, ...]


@frozen
class Remark:
    """A finding. `quote` is its line of the roster."""

    severity: str
    heading: str
    message: str
    say: str
    quote: str


@frozen
class Group:
    title: str
    cards: tuple[Card, ...]


@frozen
class RosterSheet:
    """Where lines may be missing from it, it has a `caution`, and no total and no chart."""

    title: str
    rulebook: str
    variants: tuple[str, ...]
    fingerprint: str
    verdict: Verdict
    caution: str
    totals: tuple[str, ...]
    figures: tuple[Note, ...]
    bars: tuple[Bar, ...]
    findings: tuple[Remark, ...]
    groups: tuple[Group, ...]
    notes: tuple[Note, ...]


def roster_sheet(outcome: Outcome, text: str = "") -> RosterSheet:
    """`text` is the roster as typed, from which findings quote. Raises `Unprintable`."""
    army, engine = priced(outcome)
    ruleset, whole = engine.ruleset, outcome.verdict != "undecided"
    lines = None if is_saved(text) else text.split("\n")
    findings = gravest_first(outcome.findings)
    titles = (("Title", line) for line in outcome.title_lines)
    cards = Cards(army, engine)
    return RosterSheet(
        outcome.title or f"{ruleset.main.symbol.name} roster",
        ruleset.main.symbol.name,
        tuple(variant.name for variant in ruleset.variants),
        ruleset.fingerprint,
        outcome.verdict,
        "" if whole else _NOT_WHOLE,
        tuple(totals(outcome)) if whole else (),
        tuple(Note(*each) for each in (*titles, *settings(outcome), *(shown(army, engine) if whole else ()))),
        _bars(outcome, cards.captions) if whole else (),
        tuple(_remark(finding, lines) for finding in findings),
        _groups(army, engine, cards),
        tuple(sorted(cards.notes, key=lambda note: (note.name.casefold(), note.text))),
    )


def priced(outcome: Outcome) -> tuple[Pick, Engine]:
    if not (outcome.army and outcome.engine):
        raise Unprintable("This roster cannot be priced, so there is nothing to print.")
    return outcome.army, outcome.engine


def settings(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """Those that the players have changed."""
    army, engine = priced(outcome)
    for setting in engine.ruleset.settings:
        if (value := army.frame.state.settings[setting.symbol]) != setting.default:
            yield setting.symbol.name, spoken(value)


def totals(outcome: Outcome) -> Iterator[str]:
    army, _ = priced(outcome)
    for currency, cost in outcome.costs.items():
        limit = pricing.agreed_limit(army.frame.army, currency, army.frame)
        if limit is not None:
            yield f"{format_number(cost)} of {format_number(unscaled(limit, currency))} {currency}"
        elif cost:
            yield f"{format_number(cost)} {currency}"


def _groups(army: Pick, engine: Engine, cards: Cards) -> tuple[Group, ...]:
    picks, heading = list(army.children), list[Group]()
    if len(picks) == 1 and picks[0].compiled.is_force and _category(picks[0]) == UNCHARGED:
        # The force is the whole army, so its units can stand under their categories.
        [card] = cards.of(picks)
        picks, heading = list(filter(has_card, picks[0].children)), [Group("", (evolve(card, cards=()),))]
    by_category: dict[str, list[Pick]] = {each.name: [] for each in engine.ruleset.main.categories}
    for pick in picks:
        by_category.setdefault(_category(pick), []).append(pick)
    groups = (
        Group("" if title == UNCHARGED else cards.captions.label(title), cards.of(found))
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


def _bars(outcome: Outcome, captions: Captions) -> tuple[Bar, ...]:
    limit = outcome.limit or 0
    width = max(limit, outcome.costs[POINTS])
    if width <= 0:
        return ()

    def along(points: Exact) -> float:
        return round(float(max(0, min(100, points * 100 / width))), 2)

    return tuple(
        Bar(
            captions.label(share.category),
            format_number(share.points),
            f"{(share.points * 200 + limit) // (2 * limit)}%" if limit else "",
            ", ".join(_bounds(share)),
            share.kept,
            along(share.points),
            tuple(along(bound) for bound in (share.minimum, share.maximum) if bound is not None),
        )
        for share in shares(outcome)
        if share.points or share.minimum is not None or share.maximum is not None
    )


def _bounds(share: Share) -> Iterator[str]:
    for words, bound in (("at least", share.minimum), ("at most", share.maximum)):
        if bound is not None:
            yield f"{words} {format_number(bound)}"


def _remark(finding: Finding, lines: Sequence[str] | None) -> Remark:
    quote = ""
    if finding.line and lines is not None:
        words = " ".join("".join(lines[finding.line - 1 : finding.line]).split())
        words = words[:_LONGEST_QUOTE] + "…" * (len(words) > _LONGEST_QUOTE)
        quote = f"Line {finding.line}: {words}" if words else f"Line {finding.line}"
    say = own_words(finding.say, finding.citation)
    heading = finding.severity.capitalize() + (f", {finding.rule}" if finding.rule else "")
    return Remark(finding.severity, heading, finding.message, say, quote)
