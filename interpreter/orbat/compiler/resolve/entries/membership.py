"""Which of a book's entries a kind or a category stands for, found without going through all of them."""

from collections.abc import Collection, Iterable
from functools import cache

from orbat.compiler.resolve.entries.inheritance import Inheritance
from orbat.model.clauses import Label, Members
from orbat.model.symbols import Symbol


class Membership:
    """`places` has the book's own entries, each with its place in the order of their declarations."""

    def __init__(self, entries: Iterable[Symbol], inheritance: Inheritance) -> None:
        self.places = {entry: place for place, entry in enumerate(entries)}
        self._inheritance, self._index = inheritance, inheritance.index
        self._of_group, self._by_owner = cache(self._find_members), cache(self._group_by_owner)
        self._without: dict[tuple[Collection[Symbol], Symbol], Members] = {}
        self._fixed_category = cache(self._find_fixed_category)
        self.is_ever_given = cache(self._is_ever_given)

    def members(self, symbol: Symbol) -> Collection[Symbol]:
        """The entries that an entry, a kind or a category stands for in this book."""
        return (symbol,) if symbol.is_entry else self._of_group(symbol)

    def _is_ever_given(self, kind: Symbol) -> bool:
        """Whether a line gives some entry the kind, if only under a condition. It stops at the first."""
        targets = [target for way in ("is", "is when") for target in self._index.naming(way, kind)]
        reached = map(self._inheritance.clauses, self.candidates(targets))
        return any(label.symbol is kind for found in reached for label in found.all(Label, "is"))

    def candidates(self, targets: Iterable[Symbol]) -> list[Symbol]:
        """Every entry that a block about one of these reaches, and perhaps some others, in order."""
        waiting = list(dict.fromkeys(targets))
        seen = set(waiting)
        for symbol in waiting:
            for target in self._index.naming("is", symbol) if symbol.sort == "kind" else ():
                if target not in seen:
                    seen.add(target)
                    waiting.append(target)
        return sorted(seen & self.places.keys(), key=self.places.__getitem__)

    def groups_of(self, entry: Symbol) -> list[Symbol]:
        """The symbols by which an offer can list it: its own, its kinds and its category."""
        return [*self._inheritance.kinds(entry), *self._fixed_category(entry)]

    def public(self, group: Symbol) -> Members:
        """The members that any offer of the group lists."""
        return self._by_owner(group)[0]

    def private(self, group: Symbol) -> dict[Symbol, list[Symbol]]:
        """By their owner, the members that only an offer within sight of their declaration lists."""
        return self._by_owner(group)[1]

    def without(self, entries: Collection[Symbol], removed: Symbol) -> Collection[Symbol]:
        """Those that `removed` does not stand for. Offers that shared `entries` share the result too."""
        gone = self.members(removed)
        fewer, more = sorted((entries, gone), key=len)
        if not any(entry in more for entry in fewer):
            return entries
        if (entries, removed) not in self._without:
            self._without[entries, removed] = Members(entry for entry in entries if entry not in gone)
        return self._without[entries, removed]

    def _find_members(self, group: Symbol) -> Members:
        if group.sort == "kind":
            found = (each for each in self.candidates([group]) if group in self._inheritance.kinds(each))
        else:
            candidates = self.candidates(self._index.naming("in", group))
            found = (each for each in candidates if group in self._fixed_category(each))
        return Members(found)

    def _group_by_owner(self, group: Symbol) -> tuple[Members, dict[Symbol, list[Symbol]]]:
        public, private = [], dict[Symbol, list[Symbol]]()
        for entry in self.members(group):
            if entry.owner is None or entry.owner in self._inheritance.kinds(entry):
                public.append(entry)
            else:
                private.setdefault(entry.owner, []).append(entry)
        return Members(public), private

    def _find_fixed_category(self, entry: Symbol) -> list[Symbol]:
        """A unit's category when no condition applies, if it has one. An offer of that lists the unit."""
        if entry.sort != "unit":
            return []
        labels = self._inheritance.clauses(entry).ranked(Label, "in")
        tiers = self._inheritance.tiers([each for each in labels if not each.clause.when], entry)
        return [tiers[0][0].symbol] if tiers else []
