"""Finds what differs between two rulesets, as one difference for each entry and property."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations

from attrs import evolve, frozen

from orbat.base.text import fold
from orbat.describe.clauses import quote
from orbat.describe.values import in_brackets
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Operator
from orbat.model.ruleset import Book, ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.tools.diff.counterparts import Counterparts, Pair, Signatures, books_in_play, normalised, paired
from orbat.tools.diff.properties import Aspect, HolderOffers, Property, PropertyReader, offer_changes
from orbat.tools.diff.scope import VariantScope


@frozen
class Difference:
    """`old` is None for what is new, and `new` for what is gone. `entry` is None for the army or the book.

    `book` and `entry` are the new ruleset's, unless they are gone. `cause` is the clause that made the
    difference, if a single one did.
    """

    book: Book
    entry: ResolvedEntry | None
    label: str
    old: str | None
    new: str | None
    aspect: Aspect = Aspect.OTHER
    cause: clauses.Clause | None = None


class RulesetDiff:
    """`changes` is empty only if the two rulesets price and judge every roster alike.

    `before_each` is called before each entry is compared, and may raise to give up. If the two differ only in
    their variants, a `scope` saves going through the entries that those cannot reach.
    """

    def __init__(
        self,
        old: Ruleset,
        new: Ruleset,
        before_each: Callable[[], None] = lambda: None,
        scope: VariantScope | None = None,
    ) -> None:
        self.old, self.new, self._before_each, self._scope = old, new, before_each, scope
        self.counterparts = scope or Counterparts(old, new)
        self._signatures = Signatures(self.counterparts)
        self._old, self._new = PropertyReader(old, self._signatures), PropertyReader(new, self._signatures)
        # For each entry that was compared, the old entry.
        self.kept: dict[ResolvedEntry, ResolvedEntry] = {}
        self.changes = list(dict.fromkeys(self._compare_rulesets()))

    def kept_of_kind(self, kind: Symbol, book: Book) -> Iterable[ResolvedEntry]:
        """The entries of this kind in a new book that the old one has too."""
        if self._scope:
            return self._scope.kept_of_kind(kind, book)
        return (each for each in self.kept if each.book is book.symbol and kind in each.kinds)

    @cached_property
    def _in_both(self) -> set[int]:
        if self._scope:
            return set(map(self._signatures.of, self._scope.entries_in_both))
        pairs = [pair for pairs in self.counterparts.entries.values() for pair in pairs]
        before, after = ({self._signatures.of(pair[side]) for pair in pairs if pair[side]} for side in (0, 1))
        return before & after

    def _compare_rulesets(self) -> Iterator[Difference]:
        main = self.new.main
        for pair in _pair_up(self._old.of_ruleset(), self._new.of_ruleset()):
            yield from self._compare(pair, main, None)
        for old, new in self.counterparts.books:
            if old and new:
                yield from self._compare_books(old, new)
            else:
                names = old.symbol.name if old else None, new.symbol.name if new else None
                yield Difference(main, None, "allied book", *names)
        yield from self._reordered_stat_changes()

    def _compare_books(self, old: Book, new: Book) -> Iterator[Difference]:
        pairs = _pair_up(self._old.of_book(old), self._new.of_book(new))
        for pair in chain(pairs, self._pair_offers(old.army, new.army)):
            yield from self._compare(pair, new, None)
        for before, after in self.counterparts.entries[new]:
            if before and after:
                yield from self._compare_entries(old.entries[before], new.entries[after], new)
            elif after:
                added = new.entries[after]
                yield Difference(new, added, "entry", None, self._new.outline(added), Aspect.ENTRY)
            elif before:
                removed = old.entries[before]
                yield Difference(new, removed, "entry", self._old.outline(removed), None, Aspect.ENTRY)

    def _compare_entries(self, old: ResolvedEntry, new: ResolvedEntry, book: Book) -> Iterator[Difference]:
        self._before_each()
        self.kept[new] = old
        if self.counterparts.key(old.symbol) != self.counterparts.key(new.symbol):
            files = old.symbol.span.source.name, new.symbol.span.source.name
            yield Difference(book, new, "counted with its namesakes in", *files)
        pairs = _pair_up(self._old.of_entry(old), self._new.of_entry(new))
        for pair in chain(pairs, self._pair_offers(old, new)):
            yield from self._compare(pair, book, new)

    def _pair_offers(self, old: ResolvedEntry, new: ResolvedEntry) -> Iterator[Pair[Property]]:
        in_both = self._in_both
        return offer_changes(HolderOffers(old, self._old, in_both), HolderOffers(new, self._new, in_both))

    def _compare(self, pair: Pair[Property], book: Book, entry: ResolvedEntry | None) -> Iterator[Difference]:
        old, new = pair
        if not (old and new):
            only = old or new
            assert only
            words = old.words if old else None, new.words if new else None
            yield Difference(book, entry, only.label, *words, only.aspect, next(iter(only.sources), None))
            return
        if old.signature == new.signature:
            return
        change = Difference(book, entry, new.label, old.phrase, new.phrase, new.aspect, self._cause(old, new))
        redefined = self._signatures.redefined_words(old.sources, new.sources)
        yield from (Difference(book, entry, *each, Aspect.DEFINE) for each in redefined)
        match old.sources, new.sources:
            case (clauses.Rule() as was,), (clauses.Rule() as now,):
                change = self._narrowed_rule_change(was, now, change)
            case (clauses.Unlock(grant=gave),), (clauses.Unlock(grant=gives),) if gave and gives:
                reworded = evolve(gave, say=gives.say, citation=gives.citation)
                if self._signatures.of(reworded) == self._signatures.of(gives):
                    change = _change_of_wording(gave, gives, change)
        if normalised(change.old or "") != normalised(change.new or ""):
            yield change
        elif not redefined:
            yield evolve(change, new=f"{change.new}, where a name now stands for something else")

    def _cause(self, old: Property, new: Property) -> clauses.Clause | None:
        """The one clause that was added, or else the one that was removed."""
        for these, those in ((new.sources, old.sources), (old.sources, new.sources)):
            known = set(map(self._signatures.of, those))
            if unmatched := [clause for clause in these if self._signatures.of(clause) not in known]:
                return unmatched[0] if len(unmatched) == 1 else None
        return None

    def _narrowed_rule_change(self, old: clauses.Rule, new: clauses.Rule, change: Difference) -> Difference:
        """Gives only the bound, or only the `say` and `source` texts, if nothing else differs."""
        signature_of, was, now = self._signatures.of, old.test, new.test
        if signature_of(old.when) != signature_of(new.when):
            return change
        if signature_of(was) == signature_of(now):
            return _change_of_wording(old, new, change)
        if not (isinstance(was, model.Comparison) and isinstance(now, model.Comparison)):
            return change
        if (was.sign, signature_of(was.left)) == (now.sign, signature_of(now.left)):
            return evolve(change, old=quote(was.right), new=quote(now.right))
        return change

    def _holders(self, ruleset: Ruleset, compared: Iterable[ResolvedEntry]) -> Iterable[ResolvedEntry]:
        if self._scope:
            return (*(book.army for book in ruleset.books.values()), *compared)
        return (each for book in books_in_play(ruleset) for each in (book.army, *book.entries.values()))

    def _reordered_stat_changes(self) -> Iterator[Difference]:
        """Here the order of lines matters: to double and then add is not to add and then double."""
        old = self._old.compounding_changes(self._holders(self.old, self.kept.values()))
        for stat, changes in self._new.compounding_changes(self._holders(self.new, self.kept)).items():
            if all(map(_only_adds, changes)):
                continue
            before = old.get(stat, ())
            pairs = paired(before, changes, lambda change: [self._signatures.of(change)])
            kept = [(before.index(was), now) for was, now in pairs if was and now]
            for (first_was_at, first), (second_was_at, second) in combinations(kept, 2):
                if first_was_at > second_was_at and not (_only_adds(first) and _only_adds(second)):
                    one, other = map(self._new.describer.clause, (first, second))
                    orders = f"{other}, then {one}", f"{one}, then {other}"
                    yield Difference(self.new.main, None, f"order of changes to {first.stat.name}", *orders)


def _pair_up(old: Iterable[Property], new: Iterable[Property]) -> list[Pair[Property]]:
    """First those that are unchanged, then clauses with only a new label, then those with a new value."""
    return paired(
        old,
        new,
        lambda each: [(fold(each.label), each.signature)],
        lambda each: [(each.slot, each.signature)] if each.sources else [],
        lambda each: [] if each.slot is None else [(fold(each.label), each.slot)],
    )


def _only_adds(change: clauses.StatChange) -> bool:
    value = change.value
    if not (isinstance(value, model.Arithmetic) and value.operator is Operator.ADD):
        return False
    usual = [node for node in model.everything_in(value) if isinstance(node, model.Usual)]
    return len(usual) == 1 and usual[0] in value.operands


def _change_of_wording(
    old: clauses.Rule | model.Grant, new: clauses.Rule | model.Grant, change: Difference
) -> Difference:
    before, after = (f'"{each.say}"{in_brackets(each.citation)}' for each in (old, new))
    return evolve(change, label=f"wording of {change.label}", old=before, new=after)
