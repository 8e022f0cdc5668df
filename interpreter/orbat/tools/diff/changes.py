"""What differs between two rulesets, as one change for each entry and aspect."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from attrs import evolve, frozen

from orbat.base.text import fold
from orbat.describe import phrasing
from orbat.describe.phrasing import NO_LIMIT
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Operator
from orbat.model.ruleset import Book, ResolvedEntry, Ruleset
from orbat.tools.diff.facts import Fact, Facts
from orbat.tools.diff.identities import Identities, paired
from orbat.tools.diff.meaning import Meanings, wording
from orbat.tools.diff.offers import Offered, offer_changes


@frozen
class Change:
    """`old` is None for what is new, and `new` for what is gone. `entry` is None for the army or the book.

    `book` and `entry` are the new ruleset's, unless they are gone. `cause` is the clause that made the
    change, where one alone did. With `defined`, the aspect is a phrase that now stands for something else.
    """

    book: Book
    entry: ResolvedEntry | None
    aspect: str
    old: str | None
    new: str | None
    cause: clauses.Clause | None = None
    defined: bool = False


class Comparison:
    """`changes` is empty only if the two rulesets price and judge every roster alike.

    `before_each` is called before each entry is compared, and may raise to give up.
    """

    def __init__(self, old: Ruleset, new: Ruleset, before_each: Callable[[], None] = lambda: None) -> None:
        self.old, self.new, self._before_each = old, new, before_each
        self.identities = Identities(old, new)
        self._meanings = Meanings(self.identities)
        self._old, self._new = Facts(old, self._meanings), Facts(new, self._meanings)
        pairs = [pair for pairs in self.identities.entries.values() for pair in pairs]
        before, after = ({self._meanings.of(pair[side]) for pair in pairs if pair[side]} for side in (0, 1))
        self._common = before & after
        # The sheets of the new ruleset that the old one has too, each with its old self.
        self.kept: dict[ResolvedEntry, ResolvedEntry] = {}
        self.changes = list(dict.fromkeys(self._all()))

    def _all(self) -> Iterator[Change]:
        yield from self._between(self._old.of_ruleset(), self._new.of_ruleset(), self.new.main, None)
        for old, new in self.identities.books:
            if old and new:
                yield from self._books(old, new)
            elif old:
                yield Change(self.new.main, None, "allied book", old.symbol.name, None)
            elif new:
                yield Change(self.new.main, None, "allied book", None, new.symbol.name)
        yield from self._reordered_stat_changes()

    def _books(self, old: Book, new: Book) -> Iterator[Change]:
        yield from self._between(self._old.of_book(old), self._new.of_book(new), new, None)
        yield from self._offers(old.army, new.army, new, None)
        for before, after in self.identities.entries[new]:
            if before and after:
                yield from self._entries(old.entries[before], new.entries[after], new)
            elif after:
                resolved = new.entries[after]
                yield Change(new, resolved, "entry", None, _outline(self._new.of_entry(resolved)))
            elif before:
                resolved = old.entries[before]
                yield Change(new, resolved, "entry", _outline(self._old.of_entry(resolved)), None)

    def _entries(self, old: ResolvedEntry, new: ResolvedEntry, book: Book) -> Iterator[Change]:
        self._before_each()
        self.kept[new] = old
        if self.identities.key(old.symbol) != self.identities.key(new.symbol):
            places = old.symbol.span.source.name, new.symbol.span.source.name
            yield Change(book, new, "counted with its namesakes in", *places)
        yield from self._between(self._old.of_entry(old), self._new.of_entry(new), book, new)
        yield from self._offers(old, new, book, new)

    def _offers(
        self, old: ResolvedEntry, new: ResolvedEntry, book: Book, entry: ResolvedEntry | None
    ) -> Iterator[Change]:
        before = Offered(old, self._old, self._meanings, self._common)
        after = Offered(new, self._new, self._meanings, self._common)
        for was, now in offer_changes(before, after, self._meanings):
            yield from self._change(was, now, book, entry)

    def _between(
        self, old: Iterable[Fact], new: Iterable[Fact], book: Book, entry: ResolvedEntry | None
    ) -> Iterator[Change]:
        for was, now in paired(
            old,
            new,
            lambda fact: [(fold(fact.aspect), fact.meaning)],
            lambda fact: [(fact.topic, fact.meaning)] if fact.said else [],
            lambda fact: [] if fact.topic is None else [(fold(fact.aspect), fact.topic)],
        ):
            yield from self._change(was, now, book, entry)

    def _change(
        self, old: Fact | None, new: Fact | None, book: Book, entry: ResolvedEntry | None
    ) -> Iterator[Change]:
        if not (old and new):
            if fact := old or new:
                words = old.words if old else None, new.words if new else None
                yield Change(book, entry, fact.aspect, *words, fact.said[0] if fact.said else None)
            return
        if old.meaning == new.meaning:
            return
        change = Change(book, entry, new.aspect, old.words, new.words, self._cause(old, new))
        hidden = self._meanings.hidden_changes(old.said, new.said)
        yield from (Change(book, entry, *each, defined=True) for each in hidden)
        match old.said, new.said:
            case (clauses.Rule() as was,), (clauses.Rule() as now,):
                change = self._rule_change(was, now, change)
        if wording(change.old or "") != wording(change.new or ""):
            yield change
        elif not hidden:
            yield evolve(change, new=f"{change.new}, where a name now stands for something else")

    def _cause(self, old: Fact, new: Fact) -> clauses.Clause | None:
        """The one clause that has come, or else the one that has gone."""
        for these, those in ((new.said, old.said), (old.said, new.said)):
            known = set(map(self._meanings.of, those))
            if novel := [clause for clause in these if self._meanings.of(clause) not in known]:
                return novel[0] if len(novel) == 1 else None
        return None

    def _rule_change(self, old: clauses.Rule, new: clauses.Rule, change: Change) -> Change:
        """Only the bound, if that is all that differs; the rule's own words, if its test is the same."""
        of, was, now = self._meanings.of, old.test, new.test
        if of(old.when) != of(new.when):
            return change
        if of(was) == of(now):
            texts = (
                f'"{rule.say}"' + (f" ({rule.citation})" if rule.citation else "") for rule in (old, new)
            )
            return evolve(change, aspect=f"wording of {change.aspect}", old=next(texts), new=next(texts))
        if (
            isinstance(was, model.Comparison)
            and isinstance(now, model.Comparison)
            and (was.sign, of(was.left)) == (now.sign, of(now.left))
        ):
            return evolve(
                change, old=phrasing.expression_words(was.right), new=phrasing.expression_words(now.right)
            )
        return change

    def _reordered_stat_changes(self) -> Iterator[Change]:
        """Here the order of lines counts: to double and then add is not to add and then double."""
        old = self._old.compounding_changes()
        for stat, changes in self._new.compounding_changes().items():
            if all(map(_only_adds, changes)):
                continue
            before = old.get(stat, [])
            pairs = paired(before, changes, lambda change: [self._meanings.of(change)])
            kept = [(before.index(was), now) for was, now in pairs if was and now]
            for (place, first), (later, second) in combinations(kept, 2):
                if place > later and not (_only_adds(first) and _only_adds(second)):
                    words = [phrasing.clause_words(each, self.new) for each in (first, second)]
                    items = ", then ".join(words[::-1]), ", then ".join(words)
                    yield Change(self.new.main, None, f"order of changes to {first.stat.name}", *items)


def _only_adds(change: clauses.StatChange) -> bool:
    value = change.value
    if not (isinstance(value, model.Arithmetic) and value.operator is Operator.ADD):
        return False
    usual = [node for node in model.everything_in(value) if isinstance(node, model.Usual)]
    return len(usual) == 1 and usual[0] in value.operands


def _outline(facts: Iterable[Fact]) -> str:
    """An entry in a line: its price, its place and its kinds."""
    found = list(facts)
    words = {fact.aspect: fact.words for fact in reversed(found) if fact.words not in ("none", NO_LIMIT)}
    kinds = ", ".join(fact.words for fact in found if fact.aspect == "is")
    parts = [words["cost"], "category" in words and f"in {words['category']}", kinds and f"is {kinds}"]
    return "; ".join(part for part in (*parts, "limit" in words and f"limit {words['limit']}") if part)
