"""All that the army book says, in chapters. The templates only lay it out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from attrs import evolve, frozen

from orbat.base.spans import Span
from orbat.base.text import joined
from orbat.check.checker import Checker
from orbat.check.game_setup import spoken
from orbat.describe.phrasing import as_written
from orbat.describe.rules import sentence
from orbat.exchange.print.contents import Contents
from orbat.exchange.print.entries import Entries, Entry, Line
from orbat.exchange.print.options import home_of
from orbat.exchange.print.profiles import Note
from orbat.exchange.print.repeats import Repeats
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Operator
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.tools.diff.changes import Comparison
from orbat.tools.diff.telling import told

_OTHERS = {"force": "Forces", "unit": "Other units", "model": "Models"}
_MOST_EXCEPTIONS = 3
_MOST_ITEMS_IN_FRONT = 100


@frozen
class Section:
    """`entries` are set out in full, `items` as a price list, and `texts` as a glossary."""

    title: str = ""
    subtitle: str = ""
    lines: tuple[Line, ...] = ()
    entries: tuple[Entry, ...] = ()
    items: tuple[Entry, ...] = ()
    texts: tuple[Note, ...] = ()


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
    contents = Contents(ruleset)
    entries = Entries(Checker(ruleset), comparison.changes if comparison else (), contents)
    sheets, outermost = contents.entries, contents.outermost
    shared, told_apart = _shared_rules([each for each in outermost if each.symbol.sort != "item"], entries)
    homes: dict[str, list[Entry]] = {
        title: [] for title in (*(c.name for c in book.categories), *_OTHERS.values())
    }
    # The book's own troops come before those that it shares with other books.
    troops = (each for each in outermost if each.symbol.sort != "item")
    for resolved in sorted(troops, key=lambda each: each.symbol.span.source != book.symbol.span.source):
        home = home_of(resolved)
        homes.setdefault(home.name if home else _OTHERS[resolved.symbol.sort], []).append(
            entries.entry(resolved, told_apart)
        )
    changes = [line for line in told(comparison) if not line.startswith("new note")] if comparison else []
    # Forces say how an army is chosen, so they come before what they hold.
    homes = {_OTHERS["force"]: [], **homes}
    main = [
        _chapter(contents.captions.label(title), [Section(entries=tuple(found))])
        for title, found in homes.items()
    ]
    items = [each for each in outermost if each.symbol.sort == "item"]
    main.insert(
        1 if len(items) <= _MOST_ITEMS_IN_FRONT else len(main),
        _chapter("Equipment", _price_lists(items, entries, contents)),
    )
    glossary = sorted(entries.glossary, key=lambda text: (text.name.casefold(), text.name))
    chapters = [
        _chapter(
            "What the house rules change",
            [Section(lines=tuple(Line(sentence(each), changed=True) for each in changes))],
        ),
        _chapter(
            "Army selection",
            [Section(lines=tuple(entries.lines(book.army))), _settings(ruleset, entries), *shared],
        ),
        *_without_repeats(main),
        _chapter("Special rules", [Section(texts=tuple(glossary))]),
        _chapter("Terms", [Section(lines=tuple(_terms(book.army, sheets, entries)))]),
    ]
    return ArmyBook(
        book.symbol.name,
        book.symbol.name,
        tuple(variant.name for variant in ruleset.variants),
        ruleset.fingerprint,
        tuple(
            note.text
            for note in sorted(book.army.notes, key=lambda note: note.span.source != book.symbol.span.source)
        ),
        tuple(chapter for chapter in chapters if chapter.sections),
    )


def _chapter(title: str, sections: Iterable[Section]) -> Chapter:
    return Chapter(
        title, tuple(each for each in sections if each.lines or each.entries or each.items or each.texts)
    )


def _without_repeats(chapters: list[Chapter]) -> Iterator[Chapter]:
    repeats = Repeats()
    for chapter in chapters:
        sections = (
            evolve(each, entries=tuple(map(repeats.shortened, each.entries))) for each in chapter.sections
        )
        yield evolve(chapter, sections=tuple(sections))


def _settings(ruleset: Ruleset, entries: Entries) -> Section:
    lines = []
    for setting in ruleset.settings:
        value, name = spoken(setting.default), setting.symbol.name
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


def _shared_rules(sheets: list[ResolvedEntry], entries: Entries) -> tuple[list[Section], set[clauses.Rule]]:
    """A rule of a whole kind is told once, with the army's, and not under each entry."""
    # A variant's replacement is resolved anew for each entry, so rules are gathered by their place.
    holders: defaultdict[Span, dict[ResolvedEntry, clauses.Rule]] = defaultdict(dict)
    for resolved in sheets:
        for rule in resolved.rules:
            holders[rule.span][resolved] = rule
    by_subject: defaultdict[str, list[Line]] = defaultdict(list)
    told_apart: set[clauses.Rule] = set()
    for bound in holders.values():
        lines = {entries.rule(rule, resolved) for resolved, rule in bound.items()}
        symbols = {resolved.symbol for resolved in bound}
        spared = {
            kind.name: [
                resolved.symbol.name
                for resolved in sheets
                if kind in resolved.kinds and resolved.symbol not in symbols
            ]
            for kind in frozenset.intersection(*(resolved.kinds for resolved in bound))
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
    return [
        Section(f"Every {entries.english.label(kind).removeprefix('Any ')}", lines=tuple(lines))
        for kind, lines in by_subject.items()
    ], told_apart


def _price_lists(sheets: list[ResolvedEntry], entries: Entries, contents: Contents) -> Iterator[Section]:
    """One for each set of kinds. What is true of all its items is said once, above them."""
    by_kinds: defaultdict[frozenset[Symbol], list[Entry]] = defaultdict(list)
    for resolved in sheets:
        listed_by = resolved.kinds & contents.lists if contents.captions.imported else frozenset()
        by_kinds[listed_by or frozenset(entries.kinds(resolved))].append(entries.entry(resolved, ()))
    for kinds, items in sorted(by_kinds.items(), key=lambda pair: not pair[0]):
        title, *wider = [
            contents.captions.label(kind.name)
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


def _terms(army: ResolvedEntry, sheets: list[ResolvedEntry], entries: Entries) -> list[Line]:
    """Prices and bounds keep the names of their `define`s, so these are spelt out, and what is shown."""
    terms = set()
    for resolved in (army, *sheets):
        prices = [cost.price for tier in resolved.costs for cost in tier]
        prices += (choice.price for offer in resolved.offers for choice in offer.choices if choice.price)
        bounded: list[clauses.Offer | clauses.Limit] = [*resolved.offers, *chain(*resolved.limits)]
        waiting = [figure for price in prices for figure in price.values()]
        waiting += (bound for each in bounded for bound in (each.minimum, each.maximum) if bound)
        english = entries.english if resolved is army else entries.english.at_pick()
        terms |= {Line(sentence(english.quantity(show.value)), show.label) for show in resolved.shows}
        for node in model.everything_in(*waiting):
            if isinstance(node, model.Arithmetic) and node.operator is Operator.DEFINE:
                terms.add(Line(sentence(english.quantity(node.operands[0])), as_written(node.span)))
    return sorted(terms, key=lambda line: (line.name.casefold(), line.text))
