"""Builds one book. Each entry is made from its own block, the blocks of its kinds, and every amendment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from attrs import evolve

from orbat.compiler.resolve.entries.drop_and_replace import ChangeApplier, ChangedRules
from orbat.compiler.resolve.entries.inheritance import ClausesByType, Inheritance, RankedClause
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.model import clauses
from orbat.model.clauses import Clause, Cost, Including, Label, Offer, SetLimit
from orbat.model.ruleset import Book, C, ResolvedEntry
from orbat.model.symbols import Symbol

_Builders = Mapping[Symbol, "BookBuilder"]


class BookBuilder:
    """`builders` are those of every book, for `from`."""

    def __init__(
        self, book: Symbol, symbols: list[Symbol], inheritance: Inheritance, builders: _Builders
    ) -> None:
        self._book = book
        self.entries = [symbol for symbol in symbols if symbol.is_entry]
        self._categories = tuple(symbol for symbol in symbols if symbol.sort == "category")
        self.inheritance = inheritance
        self._builders = builders
        self._problems = inheritance.problems
        self._changes = ChangeApplier(self.members, inheritance.effective, inheritance.problems)
        self._expanded_offers: dict[Offer, Offer] = {}
        self._members: defaultdict[Symbol, list[Symbol]] = defaultdict(list)
        for entry in self.entries:
            kinds = (kind for kind in inheritance.kinds(entry) if kind.sort == "kind")
            for group in (*kinds, *self._fixed_category(entry)):
                self._members[group].append(entry)

    def _fixed_category(self, entry: Symbol) -> list[Symbol]:
        """A unit's category when no condition applies, if it has one. An offer of that lists the unit."""
        if entry.sort != "unit":
            return []
        labels = ClausesByType(self.inheritance.clauses(entry)).ranked(Label, "in")
        tiers = self.inheritance.tiers([each for each in labels if not each.clause.when], entry)
        return [tiers[0][0].symbol] if tiers else []

    def members(self, symbol: Symbol) -> Sequence[Symbol]:
        """The entries that an entry, a kind or a category stands for in this book."""
        return (symbol,) if symbol.is_entry else self._members.get(symbol, ())

    def build(self) -> Book:
        army = self._entry(ARMY)
        entries = {entry: self._entry(entry) for entry in self.entries}
        top_level = self._top_level_offer(army, list(entries.values()))
        # A variant for several books can give this book an entry from another of them.
        waiting = [army, *entries.values()]
        for resolved in waiting:
            for entry in entries_inside(resolved):
                if entry not in entries:
                    entries[entry] = self._entry(entry)
                    waiting.append(entries[entry])
        required = [entry for entry in entries if any(each.minimum for each in chain(*entries[entry].limits))]
        teams = [resolved.symbol for resolved in entries.values() if resolved.whole]
        army = evolve(army, offers=(*army.offers, top_level))
        return Book(self._book, army, entries, self._categories, tuple(required), tuple(teams))

    def _top_level_offer(self, army: ResolvedEntry, entries: list[ResolvedEntry]) -> Offer:
        """Units that have a category and forces that no offer lists, unless the `army` block names them."""
        named = {choice.symbol for offer in army.offers for choice in offer.choices if not choice.category}
        named |= {included.entry for included in army.has}
        offered = set(_entries_named({offer for resolved in entries for offer in resolved.offers}))
        units = {each.symbol for each in entries if each.symbol.sort == "unit" and each.categories}
        forces = {each.symbol for each in entries if each.symbol.sort == "force"} - offered
        unnamed = (units | forces) - named
        allowed = [each.symbol for each in entries if each.symbol in unnamed and not each.symbol.owner]
        removed: set[Symbol] = set()
        for label in ClausesByType(self.inheritance.clauses(ARMY)).all(Label, "may not take"):
            gone = set(self.members(label.symbol))
            if label.symbol in removed or not gone.isdisjoint(allowed):
                self.inheritance.effective.add(label)
                removed.add(label.symbol)
            allowed = [entry for entry in allowed if entry not in gone]
        return Offer(self._book.span, tuple(clauses.Choice(entry.span, entry) for entry in allowed))

    def _entry(self, entry: Symbol) -> ResolvedEntry:
        changes = self._changes
        tiers, tiers_by = self.inheritance.tiers, self.inheritance.tiers_by
        everything = changes.apply_drops(self.inheritance.clauses(entry))
        self.inheritance.effective.update(each.clause for each in everything if _only_adds(each.clause))
        found = ClausesByType(everything)
        rules, offers = found.ranked(clauses.Rule), found.ranked(Offer)
        changed = changes.apply_to_rules(found)
        farthest_first = (each.clause for each in sorted(rules, key=lambda each: -each.distance))
        offers = [evolve(each, clause=self._expand_offer(each.clause, entry, changed)) for each in offers]
        offers = _strongest_first(changes.apply_to_offers(offers, found))
        self.inheritance.check_prices(offers)
        costs = tiers(found.ranked(Cost), entry)
        self._check_sizing(entry, list(chain(*costs)), found.ranked(Cost))
        return ResolvedEntry(
            entry,
            self._book,
            kinds=frozenset(self.inheritance.kinds(entry)) - {entry},
            conditional_kinds=tuple(label for label in found.all(Label, "is") if label.when),
            sized=any(cost.sizes for cost in chain(*costs)),
            costs=costs,
            categories=tiers(found.ranked(Label, "in"), entry),
            charges=tiers(found.ranked(Label, "charged to"), entry),
            limits=tiers(found.ranked(clauses.Limit), entry),
            has=changes.apply_has_no(found),
            brings=found.all(Including, "brings"),
            defaults=_offered_defaults(found, offers),
            offers=tuple(each.clause for each in offers if each.clause.choices or each.clause.must),
            rules=tuple(filter(None, (changed.get(rule, rule) for rule in farthest_first))),
            profile=tiers_by(lambda value: value.stat, found.ranked(clauses.ProfileValue), entry),
            stat_changes=found.all(clauses.StatChange),
            shows=found.all(clauses.Show),
            prints=found.all(clauses.Print),
            akas=tuple(each.text for each in found.all(clauses.Text, "aka")),
            ids=tuple(each.text for each in found.all(clauses.Text, "id")),
            notes=found.all(clauses.Text, "note"),
            bans=found.all(clauses.Ban),
            set_limits=tiers_by(lambda limit: limit.value.dimension, found.ranked(SetLimit), entry),
            whole=self._whole(entry, found.all(clauses.Whole)),
            one_unit=next((each.kind for each in found.all(clauses.OneUnit)), None),
        )

    def _whole(self, entry: Symbol, wholes: tuple[clauses.Whole, ...]) -> Symbol | None:
        for other in wholes[1:]:
            message = f"{entry.name} can be a whole army of only one book."
            self._problems.error("clash", other.span, message, related=[("the other", wholes[0].span)])
        return wholes[0].book if wholes else None

    def _expand_offer(self, offer: Offer, holder: Symbol, changed: ChangedRules) -> Offer:
        """Replaces each kind or category by its entries. An entry that is also named keeps its own price."""
        if offer in self._expanded_offers:
            return self._expanded_offers[offer]
        choices: dict[tuple[Symbol, Symbol | None], clauses.Choice] = {}
        same_for_every_holder = not offer.block
        for choice in offer.choices:
            builder = self._builders[choice.book] if choice.book else self
            for entry in builder.members(choice.symbol):
                is_public = entry.owner is None or entry.owner in builder.inheritance.kinds(entry)
                same_for_every_holder &= is_public
                key = entry, choice.category
                if entry is choice.symbol:
                    choices[key] = choice
                elif key not in choices and (is_public or self._can_name(holder, entry)):
                    choices[key] = evolve(choice, symbol=entry, by=choice.symbol)
        block: list[Clause] = []
        for clause in offer.block:
            if isinstance(clause, Offer):
                block.append(self._expand_offer(clause, holder, changed))
            elif kept := changed.get(clause, clause) if isinstance(clause, clauses.Rule) else clause:
                block.append(kept)
        expanded = evolve(offer, choices=tuple(choices.values()), block=tuple(block))
        if same_for_every_holder:
            self._expanded_offers[offer] = expanded
        return expanded

    def _can_name(self, holder: Symbol | None, entry: Symbol) -> bool:
        """Whether the entry is declared inside the holder, one of its kinds, or a block around it."""
        while holder and holder is not ARMY:
            if entry.owner in self.inheritance.kinds(holder):
                return True
            holder = holder.owner
        return False

    def _check_sizing(self, entry: Symbol, in_force: list[Cost], costs: list[RankedClause[Cost]]) -> None:
        """Whether a unit is sized decides what a roster's number means, so it may not change unnoticed."""
        amended = any(each.block.amends and each.clause in in_force for each in costs)
        relevant = (each.clause for each in costs if amended or each.clause in in_force)
        if not (sizing := next((cost for cost in relevant if cost.sizes), None)):
            return
        if entry.sort != "unit":
            message = f"{entry.name} is not a unit, so it cannot be priced per model."
            self._problems.error("misplaced", entry.span, message, related=[("its cost", sizing.span)])
        original = next((each.clause for each in costs if not each.block.amends), None)
        if sizing in in_force or (original and original.sizes):
            for cost in (cost for cost in in_force if not cost.sizes):
                message = f"{entry.name} is sized, and this cost does not say what it is for."
                hint = "End it with `per model`, or with `for all models`."
                self._problems.error("meaning", cost.span, message, hint, [("it is sized", sizing.span)])


def entries_inside(resolved: ResolvedEntry) -> Iterator[Symbol]:
    """The entries of its own book that it has, brings or offers."""
    return _entries_named((*resolved.has, *resolved.brings, *resolved.offers))


def _entries_named(found: Iterable[Clause]) -> Iterator[Symbol]:
    for clause in found:
        if isinstance(clause, Including):
            yield clause.entry
        elif isinstance(clause, Offer):
            yield from (choice.symbol for choice in clause.choices if choice.book is None)
            yield from _entries_named(clause.block)


def _strongest_first(found: Iterable[RankedClause[C]]) -> list[RankedClause[C]]:
    """Nearest first, then latest first, and then one with a condition before one without."""
    latest_first = sorted(found, key=lambda each: (each.rank, bool(each.clause.when)), reverse=True)
    return sorted(latest_first, key=lambda each: each.distance)


def _offered_defaults(found: ClausesByType, offers: list[RankedClause[Offer]]) -> tuple[Including, ...]:
    defaults = found.ranked(Including, "default")
    listed = {choice.symbol for offer in offers for choice in offer.clause.choices} if defaults else set()
    return tuple(each.clause for each in _strongest_first(defaults) if each.clause.entry in listed)


def _only_adds(clause: Clause) -> bool:
    """Whether it has an effect on any entry that it reaches, whatever else that entry has."""
    if isinstance(clause, Label):
        return clause.word == "is"
    if isinstance(clause, Offer):
        return not clause.replaces
    competes = isinstance(clause, Cost | clauses.Limit | clauses.ProfileValue)
    return not competes and not isinstance(clause, clauses.RuleChange | clauses.Dropping | clauses.Ban)
