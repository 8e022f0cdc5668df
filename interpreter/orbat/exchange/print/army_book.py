"""All that the army book says, in chapters. The templates only lay it out."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from attrs import evolve, frozen

from orbat.base.spans import Span
from orbat.base.text import joined
from orbat.describe.clauses import as_written
from orbat.describe.english_clauses import main_category
from orbat.describe.values import format_setting, sentence
from orbat.exchange.print.book_entries import BookEntry, BookLine, EntryWriter, Rules
from orbat.exchange.print.book_sizes import with_sizes_together
from orbat.exchange.print.profiles import NamedText, StatBlock
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Operator
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.properties import Aspect
from orbat.tools.diff.summary import summarise

_OTHERS = {"force": "Forces", "unit": "Other units", "model": "Models"}
_MAX_EXCEPTIONS = 3
# A longer list of equipment goes after the troops.
_MAX_ITEMS_IN_FRONT = 100
# Anything longer than this is not printed a second time.
_MAX_OPTIONS = 4
_MAX_LETTERS = 250

# The long entries and lists of options that the book has given so far, and where.
_Printed = dict[object, str]


@frozen
class BookSection:
    """`entries` are set out in full, `items` as a price list, and `texts` as a glossary."""

    title: str = ""
    subtitle: str = ""
    lines: tuple[BookLine, ...] = ()
    entries: tuple[BookEntry, ...] = ()
    items: tuple[BookEntry, ...] = ()
    texts: tuple[NamedText, ...] = ()


@frozen
class Chapter:
    title: str
    sections: tuple[BookSection, ...]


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
    book = ruleset.main
    diff = RulesetDiff(base, ruleset) if base else None
    writer = EntryWriter(ruleset, diff.changes if diff else ())
    troops = [each for each in writer.contents.outermost if each.symbol.sort != "item"]
    items = [each for each in writer.contents.outermost if each.symbol.sort == "item"]
    shared_sections, shared_rules = _shared_rules(troops, writer)

    def is_borrowed(span: Span) -> bool:
        """What the book has from its libraries comes after its own."""
        return span.source != book.symbol.span.source

    # Forces say how an army is chosen, so they come before what they hold.
    titles = (_OTHERS["force"], *(category.name for category in book.categories), *_OTHERS.values())
    by_title: dict[str, list[BookEntry]] = {title: [] for title in titles}
    own_first = sorted(troops, key=lambda each: is_borrowed(each.symbol.span))
    for resolved, entry in with_sizes_together(own_first, writer, shared_rules):
        category = main_category(resolved)
        title = category.name if category else _OTHERS[resolved.symbol.sort]
        by_title.setdefault(title, []).append(entry)
    main, printed = [], _Printed()
    for title, found in by_title.items():
        entries = tuple(_shortened(entry, printed) for entry in found)
        main.append(_chapter(writer.sorter.label(title), BookSection(entries=entries)))
    equipment = _chapter("Equipment", *_price_lists(items, writer))
    main.insert(1 if len(items) <= _MAX_ITEMS_IN_FRONT else len(main), equipment)
    army_rules = BookSection(lines=tuple(writer.lines(book.army)))
    glossary = sorted(writer.glossary, key=lambda text: (text.name.casefold(), text.name))
    chapters = [
        _chapter("What the house rules change", BookSection(lines=_changes(diff) if diff else ())),
        _chapter("Army selection", army_rules, _settings(ruleset, writer), *shared_sections),
        *main,
        _chapter("Special rules", BookSection(texts=tuple(glossary))),
        _chapter("Terms", BookSection(lines=_terms(book.army, writer))),
    ]
    notes = (note for note in book.army.notes if not note.when)
    return ArmyBook(
        book.symbol.name,
        book.symbol.name,
        tuple(variant.name for variant in ruleset.variants),
        ruleset.fingerprint,
        tuple(note.text for note in sorted(notes, key=lambda note: is_borrowed(note.span))),
        tuple(chapter for chapter in chapters if chapter.sections),
    )


def _changes(diff: RulesetDiff) -> tuple[BookLine, ...]:
    """A new note on the whole army is left out, because the book opens with it."""
    changes = (each for each in diff.changes if each.aspect is not Aspect.NOTE or each.entry or each.old)
    return tuple(BookLine(sentence(line), changed=True) for line in summarise(diff, changes))


def _chapter(title: str, *sections: BookSection) -> Chapter:
    filled = (each for each in sections if each.lines or each.entries or each.items or each.texts)
    return Chapter(title, tuple(filled))


def _settings(ruleset: Ruleset, writer: EntryWriter) -> BookSection:
    lines = []
    for setting in ruleset.settings:
        value, name = format_setting(setting.default), setting.symbol.name
        choices = [each for each in setting.choices if each != setting.default]
        others = joined(choices, "or") or "something else"
        terms = "fixed by the rules" if setting.fixed else f"unless the players agree on {others}"
        changed = writer.changed(ruleset.main.army, f"setting {name}")
        lines.append(BookLine(sentence(f"{value}, {terms}"), name, changed=changed))
    return BookSection("To agree before the game", lines=tuple(lines))


def _shared_rules(entries: list[ResolvedEntry], writer: EntryWriter) -> tuple[list[BookSection], Rules]:
    """A rule of a whole kind is given once, after the army's. This returns those sections, and the rules."""
    # A variant's replacement is resolved anew for each entry, so rules are gathered by their span.
    holders: defaultdict[Span, dict[ResolvedEntry, clauses.Rule]] = defaultdict(dict)
    for resolved in entries:
        for rule in resolved.rules:
            holders[rule.span][resolved] = rule
    by_subject: defaultdict[Symbol, list[BookLine]] = defaultdict(list)
    shared_rules: set[clauses.Rule] = set()
    for by_entry in holders.values():
        lines = {writer.rule(rule, resolved) for resolved, rule in by_entry.items()}
        if len(lines) > 1 or len(by_entry) == 1:
            continue
        spared = {
            kind: [each.symbol.name for each in entries if kind in each.kinds and each not in by_entry]
            for kind in frozenset.intersection(*(resolved.kinds for resolved in by_entry))
        }
        kind = min(spared, key=lambda each: (len(spared[each]), each.name), default=None)
        if (
            kind
            and writer.sorter.may_be_named(kind)
            and len(spared[kind]) <= min(_MAX_EXCEPTIONS, len(by_entry) - 1)
        ):
            [line] = lines
            exceptions = joined(spared[kind], "or")
            by_subject[kind].append(evolve(line, text=line.text + (exceptions and f" Not for {exceptions}.")))
            shared_rules.update(by_entry.values())
    sections = [
        BookSection(f"Every {writer.describer.english.name(kind)}", lines=tuple(lines))
        for kind, lines in by_subject.items()
    ]
    return sections, shared_rules


def _price_lists(entries: list[ResolvedEntry], writer: EntryWriter) -> Iterator[BookSection]:
    """One list for each set of kinds. What is true of all its items is said once, above them."""
    by_kinds: defaultdict[frozenset[Symbol], list[BookEntry]] = defaultdict(list)
    for resolved in entries:
        listed_by = resolved.kinds & writer.contents.lists if writer.sorter.imported else frozenset()
        by_kinds[listed_by or frozenset(writer.notes[resolved].kinds)].append(writer.entry(resolved))
    untitled = "Other options" if len(by_kinds) > 1 else ""
    for kinds, items in sorted(by_kinds.items(), key=lambda pair: not pair[0]):
        narrowest_first = sorted(kinds, key=lambda kind: (len(writer.describer.members(kind)), kind.name))
        title, *wider = [writer.describer.english.name(kind) for kind in narrowest_first] or [untitled]
        subtitle = f"also on the {joined(wider, 'and')} {'lists' if wider[1:] else 'list'}" if wider else ""
        candidates = items[0].lines if len(items) > 1 else ()
        common = [line for line in candidates if all(line in item.lines for item in items)]
        above = tuple(evolve(line, name=line.name or "Each") for line in common)
        rest = (evolve(item, lines=tuple(one for one in item.lines if one not in common)) for item in items)
        yield BookSection(title, subtitle, above, items=tuple(rest))


def _terms(army: ResolvedEntry, writer: EntryWriter) -> tuple[BookLine, ...]:
    """Explains each `show` line, and each `define` whose name appears in a price or a bound."""
    terms = set()
    for resolved in (army, *writer.contents.entries):
        prices = [cost.price for tier in resolved.costs for cost in tier]
        prices += (choice.price for offer in resolved.offers for choice in offer.choices if choice.price)
        bounded: list[clauses.Offer | clauses.Limit] = [*resolved.offers, *chain(*resolved.limits)]
        waiting = [figure for price in prices for figure in price.values()]
        waiting += (bound for each in bounded for bound in (each.minimum, each.maximum) if bound)
        english = writer.describer.english if resolved is army else writer.describer.english.at_pick()
        terms |= {BookLine(sentence(english.quantity(show.value)), show.label) for show in resolved.shows}
        for node in model.everything_in(*waiting):
            if isinstance(node, model.Arithmetic) and node.operator is Operator.DEFINE:
                terms.add(BookLine(sentence(english.quantity(node.operands[0])), as_written(node.span)))
    return tuple(sorted(terms, key=lambda line: (line.name.casefold(), line.text)))


def _shortened(entry: BookEntry, printed: _Printed, holder: str = "") -> BookEntry:
    """Replaces long text that the book has already given by a reference. Entries must come in book order.

    `holder` is the name of the outermost entry that this one is printed in.
    """
    if holder and _size(entry) > _MAX_LETTERS:
        if entry in printed:
            as_above = BookLine(f"As under {printed[entry]}.", changed=_is_changed(entry))
            return evolve(entry, profile=StatBlock(), lines=(as_above,), notes=(), inner=())
        printed[entry] = holder
    lines, options = entry.lines, tuple(line for line in entry.lines if line.topic == "Options")
    if len(options) > _MAX_OPTIONS or (holder and _letters(options) > _MAX_LETTERS):
        if options in printed:
            changed = any(each.changed for each in options)
            as_above = BookLine(f"As for {printed[options]}.", topic="Options", changed=changed)
            lines = tuple(dict.fromkeys(as_above if line in options else line for line in lines))
        printed.setdefault(options, f"{entry.name} under {holder}" if holder else entry.name)
    inner = tuple(_shortened(each, printed, holder or entry.name) for each in entry.inner)
    return evolve(entry, lines=lines, inner=inner)


def _letters(lines: tuple[BookLine, ...]) -> int:
    return sum(len(line.text) for line in lines)


def _size(entry: BookEntry) -> int:
    texts = (*entry.notes, *(each.text for each in entry.profile.remarks))
    return _letters(entry.lines) + sum(map(len, texts)) + sum(map(_size, entry.inner))


def _is_changed(entry: BookEntry) -> bool:
    is_changed_inside = any(each.changes or _is_changed(each) for each in entry.inner)
    return is_changed_inside or any(line.changed for line in entry.lines)
