"""All that the army book says, in chapters. The templates only lay it out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from attrs import evolve, frozen

from orbat.checking.agreement import spoken
from orbat.checking.checker import Checker
from orbat.common.spans import Span
from orbat.comparing.changes import Comparison
from orbat.comparing.phrasing import as_written
from orbat.comparing.telling import told
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Ruleset, Sheet
from orbat.model.things import Thing
from orbat.printing.english import joined, sentence
from orbat.printing.entries import Entries, Entry, Line
from orbat.printing.options import home_of

_OTHERS = {"force": "Forces", "unit": "Other units", "model": "Models"}
_MOST_EXCEPTIONS = 3
_MOST_REPEATED = 4


@frozen
class Section:
    """`entries` are set out in full, and `items` as a price list."""

    title: str = ""
    subtitle: str = ""
    lines: tuple[Line, ...] = ()
    entries: tuple[Entry, ...] = ()
    items: tuple[Entry, ...] = ()


@frozen
class Chapter:
    title: str
    sections: tuple[Section, ...]


@frozen
class ArmyBook:
    title: str
    rulebook: str
    variants: tuple[str, ...]
    fingerprint: str
    notes: tuple[str, ...]
    chapters: tuple[Chapter, ...]


def army_book(ruleset: Ruleset, base: Ruleset | None = None) -> ArmyBook:
    """`base` is the same book without its variants. What differs from it is marked."""
    comparison = Comparison(base, ruleset) if base else None
    book = ruleset.main
    entries = Entries(Checker(ruleset), comparison.changes if comparison else ())
    sheets = _in_use(ruleset)
    outermost = [sheet for sheet in sheets if not (sheet.thing.owner and sheet.thing.owner.is_entry)]
    shared, told_apart = _shared_rules([each for each in outermost if each.thing.sort != "item"], entries)
    homes: dict[str, list[Entry]] = {
        title: [] for title in (*(c.name for c in book.categories), *_OTHERS.values())
    }
    # The book's own troops come before those that it shares with other books.
    troops = (each for each in outermost if each.thing.sort != "item")
    for sheet in sorted(troops, key=lambda each: each.thing.span.source != book.thing.span.source):
        home = home_of(sheet)
        homes.setdefault(home.name if home else _OTHERS[sheet.thing.sort], []).append(
            entries.entry(sheet, told_apart)
        )
    changes = [line for line in told(comparison) if not line.startswith("new note")] if comparison else []
    chapters = [
        _chapter(
            "What the house rules change",
            [Section(lines=tuple(Line(sentence(each), changed=True) for each in changes))],
        ),
        _chapter(
            "Army selection",
            [Section(lines=tuple(entries.lines(book.army))), _settings(ruleset, entries), *shared],
        ),
        _chapter(
            "Equipment", _price_lists([each for each in outermost if each.thing.sort == "item"], entries)
        ),
        *(
            _chapter(title, [Section(entries=tuple(_without_repeats(found)))])
            for title, found in homes.items()
        ),
        _chapter("Terms", [Section(lines=tuple(_terms(book.army, sheets, entries)))]),
    ]
    return ArmyBook(
        book.thing.name,
        book.thing.name,
        tuple(variant.name for variant in ruleset.variants),
        ruleset.fingerprint,
        tuple(
            note.text
            for note in sorted(book.army.notes, key=lambda note: note.span.source != book.thing.span.source)
        ),
        tuple(chapter for chapter in chapters if chapter.sections),
    )


def _chapter(title: str, sections: Iterable[Section]) -> Chapter:
    return Chapter(title, tuple(each for each in sections if each.lines or each.entries or each.items))


def _without_repeats(entries: list[Entry]) -> Iterator[Entry]:
    """A long list of options that an entry above has word for word is not set out again."""
    first_with: dict[tuple[Line, ...], Entry] = {}
    for entry in entries:
        options = tuple(line for line in entry.lines if line.topic == "Options")
        if len(options) > _MOST_REPEATED and (first := first_with.setdefault(options, entry)) is not entry:
            as_above = Line(f"As for {first.name}.", topic="Options", changed=any(o.changed for o in options))
            lines = dict.fromkeys(as_above if line in options else line for line in entry.lines)
            entry = evolve(entry, lines=tuple(lines))
        yield entry


def _in_use(ruleset: Ruleset) -> list[Sheet]:
    """The book's own entries, and of its libraries' those that a roster can reach."""
    book = ruleset.main
    files = {each.span.source for each in (book.thing, *ruleset.variants)}
    waiting = [book.army, *(sheet for thing, sheet in book.sheets.items() if thing.span.source in files)]
    reached = set(waiting)
    while waiting:
        for thing in _named_in((*(sheet := waiting.pop()).offers, *sheet.has, *sheet.brings)):
            if (found := book.sheets.get(thing)) and found not in reached:
                reached.add(found)
                waiting.append(found)
    return [sheet for sheet in book.sheets.values() if sheet in reached]


def _named_in(said: Iterable[clauses.Clause]) -> Iterator[Thing]:
    for clause in said:
        if isinstance(clause, clauses.Including):
            yield clause.entry
        elif isinstance(clause, clauses.Offer):
            yield from (choice.thing for choice in clause.choices)
            yield from _named_in(clause.block)


def _settings(ruleset: Ruleset, entries: Entries) -> Section:
    lines = []
    for setting in ruleset.settings:
        value, name = spoken(setting.default), setting.thing.name
        others = (
            joined([each for each in setting.choices if each != setting.default], "or") or "something else"
        )
        words = (
            f"{value}, fixed by the rules"
            if setting.fixed
            else f"{value}, unless the players agree on {others}"
        )
        lines.append(
            Line(sentence(words), name, changed=entries.changed(ruleset.main.army, f"setting {name}"))
        )
    return Section("To agree before the game", lines=tuple(lines))


def _shared_rules(sheets: list[Sheet], entries: Entries) -> tuple[list[Section], set[clauses.Rule]]:
    """A rule of a whole kind is told once, with the army's, and not under each entry."""
    # A variant's replacement is resolved anew for each entry, so rules are gathered by their place.
    holders: defaultdict[Span, dict[Sheet, clauses.Rule]] = defaultdict(dict)
    for sheet in sheets:
        for rule in sheet.rules:
            holders[rule.span][sheet] = rule
    by_subject: defaultdict[str, list[Line]] = defaultdict(list)
    told_apart: set[clauses.Rule] = set()
    for bound in holders.values():
        lines = {entries.rule(rule, sheet) for sheet, rule in bound.items()}
        things = {sheet.thing for sheet in bound}
        spared = {
            kind.name: [
                sheet.thing.name for sheet in sheets if kind in sheet.kinds and sheet.thing not in things
            ]
            for kind in frozenset.intersection(*(sheet.kinds for sheet in bound))
        }
        kind = min(spared, key=lambda name: (len(spared[name]), name), default=None)
        if (
            kind
            and len(bound) > len(lines) == 1
            and len(spared[kind]) <= min(_MOST_EXCEPTIONS, len(bound) - 1)
        ):
            [line] = lines
            exceptions = joined(spared[kind], "or")
            by_subject[kind].append(evolve(line, text=line.text + (exceptions and f" Not for {exceptions}.")))
            told_apart.update(bound.values())
    return [Section(f"Every {kind}", lines=tuple(lines)) for kind, lines in by_subject.items()], told_apart


def _price_lists(sheets: list[Sheet], entries: Entries) -> Iterator[Section]:
    """One for each set of kinds. What is true of all its items is said once, above them."""
    by_kinds: defaultdict[frozenset[Thing], list[Entry]] = defaultdict(list)
    for sheet in sheets:
        by_kinds[sheet.kinds].append(entries.entry(sheet, ()))
    for kinds, items in sorted(by_kinds.items(), key=lambda pair: not pair[0]):
        title, *wider = [
            kind.name
            for kind in sorted(kinds, key=lambda kind: (len(entries.options.members(kind)), kind.name))
        ] or ["Other options" if len(by_kinds) > 1 else ""]
        common = [
            line for line in items[0].lines if len(items) > 1 and all(line in item.lines for item in items)
        ]
        yield Section(
            title,
            f"also on the {joined(wider, 'and')} list{'s' * (len(wider) > 1)}" if wider else "",
            tuple(evolve(line, name=line.name or "Each") for line in common),
            items=tuple(
                evolve(item, lines=tuple(each for each in item.lines if each not in common)) for item in items
            ),
        )


def _terms(army: Sheet, sheets: list[Sheet], entries: Entries) -> list[Line]:
    """Prices and bounds keep the names of their `define`s, so these are spelt out, and what is shown."""
    terms = set()
    for sheet in (army, *sheets):
        prices = [cost.price for tier in sheet.costs for cost in tier]
        prices += (choice.price for offer in sheet.offers for choice in offer.choices if choice.price)
        bounded: list[clauses.Offer | clauses.Limit] = [*sheet.offers, *chain(*sheet.limits)]
        waiting = [figure for price in prices for figure in price.values()]
        waiting += (bound for each in bounded for bound in (each.least, each.most) if bound)
        english = entries.english if sheet is army else entries.english.at_pick()
        terms |= {Line(sentence(english.quantity(show.value)), show.label) for show in sheet.shows}
        for node in model.everything_in(*waiting):
            if isinstance(node, model.Arithmetic) and node.operator == "define":
                terms.add(Line(sentence(english.quantity(node.operands[0])), as_written(node.span)))
    return sorted(terms, key=lambda line: (line.name.casefold(), line.text))
