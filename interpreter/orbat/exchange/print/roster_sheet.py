"""All that a roster's sheet says, as text and plain numbers. The templates only lay it out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from attrs import evolve, frozen

from orbat.base.findings import Finding, gravest_first, with_quotation_marks
from orbat.base.numbers import Exact, format_number
from orbat.check.category_bars import category_bars
from orbat.check.outcome import UNCHARGED, Outcome, Verdict
from orbat.describe.names import rule_title
from orbat.describe.notes import Printed, printed_picks
from orbat.describe.picks import costs_of, format_costs, numbered_name, shown_number, shown_values
from orbat.describe.values import format_setting
from orbat.engine import pricing
from orbat.engine.entries import Engine
from orbat.engine.picks import EvaluationError, Pick, StepLimitError, unscaled
from orbat.exchange.print import profiles
from orbat.exchange.print.profiles import NamedText, NoteSorter, SortedNotes, StatBlock
from orbat.formats.detect import is_saved_roster
from orbat.model.currencies import unit_of
from orbat.model.symbols import POINTS

_LONGEST_QUOTE = 160
_LONGEST_ON_A_CARD = 400
_LONGEST_REPEATED = 80
_LONGEST_OF_EQUIPMENT = 30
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
    detail: str
    quote: str


@frozen
class CardPart:
    """A model, mount or other pick with a line of its own. Its price is part of its unit's."""

    name: str
    price: str
    equipment: str
    depth: int


@frozen
class Card:
    """One unit as a player needs it at the table. A force has `cards` inside it, and others have `parts`."""

    name: str
    kinds: str
    price: str
    equipment: str
    parts: tuple[CardPart, ...]
    profile: StatBlock
    figures: tuple[NamedText, ...]
    notes: tuple[str, ...]
    cards: tuple["Card", ...]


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
    cards = _CardWriter(army, engine)
    titles = (("Title", line) for line in outcome.other_titles)
    figures = (*titles, *settings(outcome), *(shown_values(army, engine) if whole else ()))
    return RosterSheet(
        outcome.title or f"{ruleset.main.symbol.name} roster",
        ruleset.main.symbol.name,
        tuple(variant.name for variant in ruleset.variants),
        ruleset.fingerprint,
        outcome.verdict,
        "" if whole else _NOT_WHOLE,
        tuple(_totals(outcome)) if whole else (),
        tuple(NamedText(*each) for each in figures),
        _bars(outcome) if whole else (),
        tuple(_finding(finding, lines) for finding in gravest_first(outcome.findings)),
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
    army, engine = priced(outcome)
    for currency, cost in outcome.shown_costs.items():
        unit = unit_of(currency, engine.ruleset)
        limit = pricing.agreed_limit(army.frame.army, currency, army.frame)
        if limit is not None:
            yield f"{format_number(cost)} of {format_number(unscaled(limit, currency))} {unit}"
        elif cost:
            yield f"{format_number(cost)} {unit}"


def _groups(army: Pick, engine: Engine, cards: "_CardWriter") -> tuple[CardGroup, ...]:
    picks, heading = list(army.children), list[CardGroup]()
    if len(picks) == 1 and picks[0].compiled.is_force and _category(picks[0]) == UNCHARGED:
        # The force is the whole army, so its units can be listed under their categories.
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
    with suppress(EvaluationError, StepLimitError):
        if pick.parent and (category := pricing.category(pick, pick.parent.frame)):
            return category.name
    return UNCHARGED


def _bars(outcome: Outcome) -> tuple[SheetBar, ...]:
    limit = outcome.limit or 0
    width = max(limit, outcome.costs[POINTS])
    if width <= 0:
        return ()

    def along(points: Exact) -> float:
        return round(float(max(0, min(100, points * 100 / width))), 2)

    return tuple(
        SheetBar(
            bar.label,
            format_number(bar.points),
            f"{(bar.points * 200 + limit) // (2 * limit)}%" if limit else "",
            ", ".join(
                (
                    *(f"{sign.english} {format_number(at)}" for sign, at in bar.bounds.items()),
                    *bar.count_words,
                )
            ),
            bar.kept,
            along(bar.points),
            tuple(map(along, bar.bounds.values())),
        )
        for bar in category_bars(outcome)
        if bar.points or bar.is_bounded
    )


def _finding(finding: Finding, lines: Sequence[str] | None) -> SheetFinding:
    quote = ""
    if finding.line and lines is not None:
        words = " ".join("".join(lines[finding.line - 1 : finding.line]).split())
        words = f"{words[:_LONGEST_QUOTE]}…" if len(words) > _LONGEST_QUOTE else words
        quote = f"Line {finding.line}: {words}" if words else f"Line {finding.line}"
    heading = ", ".join(filter(None, (finding.severity.capitalize(), rule_title(finding))))
    message, detail = finding.sentences
    # What a rule says is its author's text, which stays as it was typed.
    if not (finding.rule or finding.say):
        message = with_quotation_marks(message)
    return SheetFinding(finding.severity, heading, message, detail, quote)


class _CardWriter:
    """`notes` are for the end of the sheet: those on equipment, and named rules that are long or shared."""

    def __init__(self, army: Pick, engine: Engine) -> None:
        self._engine, self.sorter = engine, NoteSorter(engine.ruleset)
        self._sorted = {pick: self._sort(pick, each) for pick, each in printed_picks(army, engine).items()}
        self._column_sets = profiles.column_sets(self._sorted.values())
        # Two picks of one entry count once, unless their notes differ.
        by_entry = {
            (pick.compiled.resolved, notes.texts, notes.notes, has_card(pick)): notes
            for pick, notes in self._sorted.items()
        }
        uses = Counter(text for notes in by_entry.values() for text in set(notes.texts))
        at_the_end = {
            text: uses[text]
            for (*_, is_card), notes in by_entry.items()
            for text in notes.texts
            if len(text.text) > _longest_on_a_card(is_card, uses[text])
        }
        self.notes = profiles.one_of_each_name(at_the_end)
        for (*_, is_card), notes in by_entry.items():
            self.notes.update(NamedText(notes.name, note) for note in notes.notes if not is_card)

    def _sort(self, pick: Pick, printed: Printed) -> SortedNotes:
        """Leaves out what an item only passes on: the save of a suit of armour is in its wearer's row."""
        handed_on = {stat.name for stat in pick.compiled.stat_changes} if pick.compiled.sort == "item" else ()
        stats = [(stat, value) for stat, value in printed.profile.stats if stat not in handed_on]
        return self.sorter.of(
            pick.compiled.resolved, evolve(printed, profile=evolve(printed.profile, stats=stats))
        )

    def _name(self, pick: Pick) -> str:
        name = numbered_name(self._sorted[pick].name + pick.option.suffix, shown_number(pick))
        return f"{name} ({models})" if (models := pick.compiled.symbol.models) else name

    def _equipment(self, pick: Pick) -> str:
        return ", ".join(self._name(each) for each in pick.children if not _is_part(each))

    def of(self, picks: Iterable[Pick]) -> tuple[Card, ...]:
        """Identical picks that follow each other share one card."""
        cards = []
        for card, run in groupby(picks, self._card):
            first, *others = run
            if others:
                times = 1 + len(others)
                card = evolve(card, name=f"{times} × {card.name}", price=self._price(first, times))
            cards.append(card)
        return tuple(cards)

    def _price(self, pick: Pick, times: int = 1) -> str:
        return format_costs(costs_of([pick] * times, self._engine), self._engine.ruleset)

    def _parts(self, holder: Pick, depth: int = 0) -> Iterator[CardPart]:
        for pick in holder.children:
            if _is_part(pick) and not has_card(pick):
                yield CardPart(self._name(pick), self._price(pick), self._equipment(pick), depth)
                yield from self._parts(pick, depth + 1)

    def _card(self, pick: Pick) -> Card:
        notes = self._sorted[pick]
        own = [each for child in pick.children if not has_card(child) for each in (child, *child.inside)]
        figures = [
            NamedText(label if each is pick else f"{each.compiled.name}, {label}", value)
            for each in (pick, *own)
            for label, value in shown_values(each, self._engine)
        ]
        # A profile starts with the troops, whatever they carry.
        rows = [pick, *sorted(own, key=lambda each: each.compiled.sort == "item")]
        named_stats = (row for each in rows for row in self._sorted[each].rows)
        names = {each.compiled.name for each in own}
        texts = [text for each in rows for text in self._sorted[each].texts]
        if elsewhere := [text.name for text in texts if text in self.notes and text.name not in names]:
            figures.append(NamedText("Rules", ", ".join(dict.fromkeys(elsewhere))))
        here = _one_line_for_each_name(text for text in texts if text not in self.notes)
        return Card(
            self._name(pick),
            self.sorter.labels(notes.kinds),
            self._price(pick),
            self._equipment(pick),
            tuple(self._parts(pick)),
            profiles.stat_block(named_stats, self._column_sets, here),
            tuple(dict.fromkeys(figures)),
            notes.notes,
            self.of(filter(has_card, pick.children)),
        )


def _one_line_for_each_name(texts: Iterable[NamedText]) -> list[NamedText]:
    """Short texts of one name share a line, as the base sizes of a rider and his mount do."""
    lines: dict[object, NamedText] = {}
    for text in dict.fromkeys(texts):
        key = text.name if len(text.text) <= _LONGEST_OF_EQUIPMENT else text
        lines[key] = NamedText(text.name, f"{lines[key].text}, {text.text}") if key in lines else text
    return list(lines.values())


def _longest_on_a_card(is_card: bool, uses: int) -> int:
    """A longer text goes to the end of the sheet. `is_card` is whether it is the unit's own."""
    if not is_card:
        return _LONGEST_OF_EQUIPMENT
    return _LONGEST_REPEATED if uses > 1 else _LONGEST_ON_A_CARD


def has_card(pick: Pick) -> bool:
    """Whether it stands directly in the army, or is more than an item and stands directly in a force."""
    holder = pick.parent
    return bool(holder and (not holder.parent or (holder.compiled.is_force and pick.compiled.sort != "item")))


def _is_part(pick: Pick) -> bool:
    return pick.compiled.sort != "item" or bool(pick.children)
