"""The names that may stand in each place of a roster, indexed when they are first needed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain

from orbat.base.text import HEADER_KEYS, fold
from orbat.engine.entries import CompiledEntry, Engine, Option
from orbat.model.ruleset import Book
from orbat.model.symbols import POINTS, Symbol
from orbat.roster.counts_and_prices import PointsSpelling
from orbat.roster.header import CONVERSION_KEYS
from orbat.roster.named_sizes import names_of_size
from orbat.roster.names import NameIndex, NameMatch, words_of
from orbat.roster.tokens import Tokens, spelling

# The options that lead from a unit down to something inside it, such as (Champion, Relics, Charm).
Route = tuple[Option, ...]

_DEEPEST_ROUTE = 5
_MAX_ROUTES = 20_000
_LONGEST_NOTE_TITLE = 60


class Matcher:
    """The name indexes of one ruleset."""

    def __init__(self, engine: Engine) -> None:
        self.army_option, self.army = engine.army, engine.army.compiled
        self.ruleset = ruleset = engine.ruleset
        settings = (each.symbol.name for each in ruleset.settings)
        keys = (*map(str.capitalize, HEADER_KEYS), *CONVERSION_KEYS, *settings)
        self.header_keys = {fold(key): key for key in (*ruleset.currencies, ruleset.points_name, *keys)}
        self.currencies = [spelling(name) for name in ruleset.currencies if name != POINTS]
        if (own_name := ruleset.points_name) != POINTS:
            self.currencies.append(PointsSpelling(spelling(own_name)))
        self.imported = is_imported(ruleset.main.symbol)
        self.offered, self.inside = cache(self._offered), cache(self._inside)
        self.choices, self.own, self.traits = cache(self._choices), cache(self._own), cache(self._traits)
        # Many units hold the same entries, such as a long list of upgrades.
        self._names_under = cache(lambda holder: list(_named_options(holder)))
        self._holders_under = cache(lambda holder: list(filter(_holds_anything, holder.options.values())))

    def _offered(self, holder: CompiledEntry) -> NameIndex[Option]:
        """What may stand directly under the holder."""
        return NameIndex(_named_options(holder))

    def _inside(self, unit: CompiledEntry) -> NameIndex[Route]:
        """What may stand in the unit at any depth, nearest first."""
        named: list[tuple[str, Route]] = []
        holders: list[tuple[CompiledEntry, Route]] = [(unit, ())]
        for holder, route in holders:
            named += [(name, (*route, option)) for name, option in self._names_under(holder)]
            if len(route) + 1 < _DEEPEST_ROUTE and len(named) < _MAX_ROUTES:
                holders += [
                    (option.compiled, (*route, option))
                    for option in self._holders_under(holder)
                    if all(each.resolved is not option.resolved for each in route)
                ]
        return NameIndex(named)

    def _choices(self, force: CompiledEntry) -> NameIndex[Route]:
        """What an imported force's own items offer, such as the detachments of its `Detachment`."""
        imported = (each for each in force.options.values() if is_imported(each.entry))
        items = (each for each in imported if each.entry.sort == "item" and each.resolved.offers)
        named = ((name, (item, option)) for item in items for name, option in _named_options(item.compiled))
        return NameIndex(named)

    def _own(self, option: Option) -> NameIndex[Option]:
        return NameIndex((name, option) for name in (option.name, option.entry.name, *option.resolved.akas))

    def _traits(self, compiled: CompiledEntry) -> NameIndex[str]:
        """The words that say what an entry is: its kinds and categories, and imported profiles and rules."""
        resolved = compiled.resolved
        labels = chain(*resolved.categories, resolved.conditional_kinds)
        names = [kind.name for kind in resolved.kinds] + [label.symbol.name for label in labels]
        if is_imported(resolved.symbol):
            names += [note.text[:_LONGEST_NOTE_TITLE].partition(":")[0] for note in resolved.notes]
        return NameIndex((name, name) for name in sorted(names))

    def under(self, holder: CompiledEntry, tokens: Tokens, at: int) -> NameMatch[Option] | None:
        return self.offered(holder).longest(tokens, at)

    def starts_name(self, tokens: Tokens, at: int) -> bool:
        """Whether a name that starts with a figure or a sign, such as `1. Company`, stands here."""
        return self._unusual.longest(tokens, at) is not None

    def strays(self, holder: CompiledEntry, entries: Iterable[tuple[Book, Symbol]]) -> list[Option]:
        """Options for entries that the holder is not offered, for the checker to report."""
        entries = list(entries)
        books = {choice.book for each in holder.offers for choice in each.offer.choices}
        books.add(holder.resolved.book)
        entries = [(book, entry) for book, entry in entries if book.symbol in books] or entries
        # Entries that share a name are all equally out of place, so there is nothing to ask.
        by_name = {fold(entry.name): (book, entry) for book, entry in reversed(entries)}
        return [holder.stray(book.entries[entry]) for book, entry in by_name.values()]

    def in_name(self, text: str, at: int) -> bool:
        """Whether the `#` at this place belongs to one of the rulebook's names."""
        return any(
            at >= place and text[at - place : at - place + len(name)].lower() == name
            for name, place in self._hashed
        )

    @cached_property
    def entries(self) -> NameIndex[tuple[Book, Symbol]]:
        return NameIndex(self._entries())

    @cached_property
    def units(self) -> NameIndex[Option]:
        """What a line of its own may name: what the army takes, and what an imported book's forces take."""
        holders, seen = [self.army], set[Symbol]()
        named: dict[str, Option] = {}
        for holder in holders:
            named = dict(_named_options(holder)) | named
            for option in holder.options.values() if self.imported else ():
                # A force with a price of its own is a set of fixed units, and a game may have a hundred.
                is_open = option.entry.sort == "force" and not option.suffix and not option.prices[0]
                if is_open and option.entry not in seen:
                    seen.add(option.entry)
                    holders.append(option.compiled)
        return NameIndex(named.items())

    @cached_property
    def words(self) -> dict[str, str]:
        """Each word of the name of an entry or of a unit's kind, with one such name."""
        names = [name for name, _ in self._entries()]
        if not self.imported:
            entries = self.ruleset.main.entries.values()
            names += sorted({kind.name for resolved in entries for kind in resolved.kinds})
        return {word: name for name in reversed(names) for word in words_of(name) if word.isalpha()}

    @cached_property
    def categories(self) -> NameIndex[Symbol]:
        books = self.ruleset.books.values()
        return NameIndex((category.name, category) for book in books for category in book.categories)

    @cached_property
    def _unusual(self) -> NameIndex[None]:
        return NameIndex((name, None) for name, _ in self._entries() if not name[:1].isalpha())

    @cached_property
    def _hashed(self) -> set[tuple[str, int]]:
        names = {name.lower() for name, _ in self._entries() if "#" in name}
        return {(name, place) for name in names for place, sign in enumerate(name) if sign == "#"}

    def _entries(self) -> Iterator[tuple[str, tuple[Book, Symbol]]]:
        for book in self.ruleset.books.values():
            for entry in book.entries:
                # An imported book has thousands of entries, which are not unpacked just for their akas.
                for name in (entry.name, *(() if is_imported(entry) else book.entries[entry].akas)):
                    yield name, (book, entry)


def is_imported(symbol: Symbol) -> bool:
    return symbol.span.source.imported


def told_apart(options: list[Option], only: Option | None = None) -> list[str]:
    """A distinct name for each option, or for `only` one: `Shield in Halberdiers` if they share a name."""
    ways = {option: [option.name, *_qualified(option)] for option in options}
    uses = Counter(fold(way) for each in ways.values() for way in each)
    wanted = [ways[only]] if only else ways.values()
    return sorted({next((way for way in each if uses[fold(way)] == 1), each[0]) for each in wanted})


def written_names(holder: CompiledEntry) -> list[str]:
    return [name for option in holder.options.values() for name in (option.name, *option.resolved.akas)]


def _named_options(holder: CompiledEntry) -> Iterator[tuple[str, Option]]:
    sharing_a_name = {option for alike in holder.names.values() if len(alike) > 1 for option in alike}
    for option in holder.options.values():
        yield option.name, option
        for aka in option.resolved.akas:
            # An entry's own name hides another's `aka`.
            if option in holder.names[fold(aka + option.suffix)]:
                yield aka + option.suffix, option
        if size := option.entry.size:
            yield from ((name, option) for name in dict.fromkeys(names_of_size(option, size)))
        # An import names its entries apart, so only the units of its other books need more.
        if not is_imported(option.entry) or (
            option in sharing_a_name and len(holder.names[fold(option.name)]) > 1
        ):
            yield from ((name, option) for name in _qualified(option))


def _qualified(option: Option) -> Iterator[str]:
    if owner := option.entry.owner:
        yield f"{option.name} in {owner.name}"
    if option.entry.sort == "unit":
        yield f"{option.name} from {option.resolved.book.name}"


def _holds_anything(option: Option) -> bool:
    resolved = option.resolved
    return bool(resolved.offers or resolved.has or any(offer.block for offer, _ in option.listings))
