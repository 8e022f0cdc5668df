"""Works out each entry's sheet in one book, from its own block, its kinds' and every amendment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import evolve

from orbat.base.problems import Problems
from orbat.compiler.resolve import rivals
from orbat.compiler.resolve.exceptions import Exceptions
from orbat.compiler.resolve.layers import ARMY
from orbat.compiler.resolve.lineage import Lineage, Said
from orbat.model import clauses
from orbat.model.ruleset import C, ResolvedEntry, Tiers
from orbat.model.symbols import Symbol

RuleOutcomes = Mapping[clauses.Rule, clauses.Rule | None]


class _Sorted:
    """An entry's clauses by what they say, nearest first."""

    def __init__(self, said: Iterable[Said[clauses.Clause]]) -> None:
        self._by_sort: defaultdict[tuple[type, str], list[Any]] = defaultdict(list)
        for each in said:
            self._by_sort[type(each.clause), getattr(each.clause, "word", "")].append(each)

    def said(self, sort: type[C], word: str = "") -> list[Said[C]]:
        return self._by_sort.get((sort, word), [])

    def all(self, sort: type[C], word: str = "") -> tuple[C, ...]:
        return tuple(each.clause for each in self.said(sort, word))


class Binder:
    """Makes the sheets of one book. `reached` gathers the changes that turn out to change something."""

    def __init__(
        self,
        book: Symbol,
        entries: list[Symbol],
        lineage: Lineage,
        binders: Mapping[Symbol, "Binder"],
        reached: set[clauses.Clause],
        problems: Problems,
    ) -> None:
        self.book = book
        self.entries = entries
        self.lineage = lineage
        self._binders = binders
        self._reached = reached
        self._problems = problems
        self._members: defaultdict[Symbol, list[Symbol]] = defaultdict(list)
        self._refused_at_top: set[Symbol] = set()
        self._written_out: dict[clauses.Offer, clauses.Offer] = {}
        for entry in entries:
            kinds = lineage.kinds(entry)
            categories = [
                said
                for said in _Sorted(lineage.said(entry)).said(clauses.Label, "in")
                if not said.clause.when
            ]
            home = self._tiers(categories, entry) if entry.sort == "unit" else ()
            for group in dict.fromkeys([*kinds, *(tier[0].symbol for tier in home)]):
                if group.sort == "kind" or (home and group is home[0][0].symbol):
                    self._members[group].append(entry)

    def members(self, symbol: Symbol) -> Sequence[Symbol]:
        """The entries that a name stands for in this book."""
        return (symbol,) if symbol.is_entry else self._members.get(symbol, ())

    def resolved(self, entry: Symbol) -> ResolvedEntry:
        exceptions = Exceptions(self.members, self._reached, self._problems)
        everything = exceptions.left(self.lineage.said(entry))
        said = _Sorted(everything)
        outcomes = exceptions.rules(
            [*said.said(clauses.Rule), *said.said(clauses.Offer)], said.said(clauses.RuleChange)
        )
        offers = [
            evolve(each, clause=self._offer(each.clause, entry, outcomes))
            for each in said.said(clauses.Offer)
        ]
        offers = exceptions.offers(offers, said.said(clauses.Label, "may not take"))
        offers.sort(key=lambda each: (each.distance, -each.rank, not each.clause.when))
        self._check_prices(offers)
        costs = self._tiers(said.said(clauses.Cost), entry)
        self._check_sizing(entry, costs, said.said(clauses.Cost))
        self._reached.update(each.clause for each in everything if _only_adds(each.clause))
        farthest_first = sorted(said.said(clauses.Rule), key=lambda each: -each.distance)
        return ResolvedEntry(
            entry,
            self.book,
            kinds=frozenset(self.lineage.kinds(entry)) - {entry},
            conditional_kinds=tuple(label for label in said.all(clauses.Label, "is") if label.when),
            sized=any(cost.sizes for tier in costs for cost in tier),
            costs=costs,
            categories=self._tiers(said.said(clauses.Label, "in"), entry),
            charges=self._tiers(said.said(clauses.Label, "charged to"), entry),
            limits=self._tiers(said.said(clauses.Limit), entry),
            has=exceptions.has(said.said(clauses.Including, "has"), said.said(clauses.Label, "has no")),
            brings=exceptions.has(said.said(clauses.Including, "brings"), ()),
            defaults=_defaults(said.said(clauses.Including, "default"), offers),
            offers=tuple(each.clause for each in offers if each.clause.choices or each.clause.must),
            rules=tuple(filter(None, (outcomes.get(each.clause, each.clause) for each in farthest_first))),
            profile=self._profile(said.said(clauses.ProfileValue), entry),
            stat_changes=said.all(clauses.StatChange),
            shows=said.all(clauses.Show),
            akas=tuple(aka.text for aka in said.all(clauses.Text, "aka")),
            ids=tuple(each.text for each in said.all(clauses.Text, "id")),
            notes=said.all(clauses.Text, "note"),
            bans=said.all(clauses.Ban),
            set_limits=self._set_limits(said.said(clauses.SetLimit), entry),
            whole=self._whole(entry, said.all(clauses.Whole)),
        )

    def left_at_top(self, offer: clauses.Offer) -> clauses.Offer:
        """What stands at the top level without an offer of its own, less what the army `may not take`."""
        for said in _Sorted(self.lineage.said(ARMY)).said(clauses.Label, "may not take"):
            gone = set(self.members(said.clause.symbol))
            left = tuple(choice for choice in offer.choices if choice.symbol not in gone)
            if len(left) < len(offer.choices) or (gone and said.clause.symbol in self._refused_at_top):
                self._reached.add(said.clause)
                self._refused_at_top.add(said.clause.symbol)
            offer = evolve(offer, choices=left)
        return offer

    def _tiers(self, said: Sequence[Said[C]], entry: Symbol) -> Tiers[C]:
        return rivals.tiers(said, entry, self._reached, self._problems) if said else ()

    def _profile(
        self, values: list[Said[clauses.ProfileValue]], entry: Symbol
    ) -> tuple[clauses.ProfileValue, ...]:
        by_stat: defaultdict[Symbol, list[Said[clauses.ProfileValue]]] = defaultdict(list)
        for value in values:
            by_stat[value.clause.stat].append(value)
        return tuple(
            value for each in by_stat.values() for tier in self._tiers(each, entry) for value in tier
        )

    def _set_limits(
        self, limits: list[Said[clauses.SetLimit]], entry: Symbol
    ) -> tuple[clauses.SetLimit, ...]:
        currencies = dict.fromkeys(limit.clause.value.dimension for limit in limits)
        groups = ([limit for limit in limits if limit.clause.value.dimension == each] for each in currencies)
        return tuple(limit for group in groups for tier in self._tiers(group, entry) for limit in tier)

    def _whole(self, entry: Symbol, wholes: tuple[clauses.Whole, ...]) -> Symbol | None:
        for other in wholes[1:]:
            message = f"{entry.name} can be a whole army of only one book."
            self._problems.error("clash", other.span, message, related=[("the other", wholes[0].span)])
        return wholes[0].book if wholes else None

    def _offer(self, offer: clauses.Offer, holder: Symbol, outcomes: RuleOutcomes) -> clauses.Offer:
        """The offer with each kind written out. One named by itself wins over its kind, for its price."""
        if offer in self._written_out:
            return self._written_out[offer]
        choices: dict[tuple[Symbol, Symbol | None], clauses.Choice] = {}
        shared = not offer.block
        for choice in offer.choices:
            binder = self._binders[choice.book] if choice.book else self
            for entry in binder.members(choice.symbol):
                is_open = entry.owner is None or entry.owner in binder.lineage.kinds(entry)
                shared &= is_open
                if entry is choice.symbol:
                    choices[entry, choice.category] = choice
                elif is_open or self._can_name(holder, entry):
                    choices.setdefault(
                        (entry, choice.category), evolve(choice, symbol=entry, by=choice.symbol)
                    )
        block = (
            self._offer(clause, holder, outcomes) if isinstance(clause, clauses.Offer)
            else outcomes.get(clause, clause) if isinstance(clause, clauses.Rule)
            else clause
            for clause in offer.block
        )  # fmt: skip
        written_out = evolve(offer, choices=tuple(choices.values()), block=tuple(filter(None, block)))
        if shared:
            self._written_out[offer] = written_out
        return written_out

    def _can_name(self, holder: Symbol | None, entry: Symbol) -> bool:
        while entry.owner and holder and holder is not ARMY and entry.owner not in self.lineage.kinds(holder):
            holder = holder.owner
        return entry.owner is None or (holder is not None and holder is not ARMY)

    def _check_prices(self, offers: list[Said[clauses.Offer]]) -> None:
        first: dict[object, tuple[Said[clauses.Offer], clauses.Choice]] = {}
        for said in offers:
            for choice in said.clause.choices if not said.clause.when else ():
                if choice.price is not None:
                    nearest, other = first.setdefault((choice.symbol, choice.category), (said, choice))
                    equal = nearest.distance == said.distance and (
                        nearest.rank == said.rank or nearest.about is not said.about
                    )
                    if equal and not rivals.same_price(other, choice):
                        rivals.report_clash(
                            nearest, said, f"the price of {choice.symbol.name}", self._problems
                        )

    def _check_sizing(
        self, entry: Symbol, costs: Tiers[clauses.Cost], said: list[Said[clauses.Cost]]
    ) -> None:
        """Whether a unit is sized decides what a roster's number means, so it may not change unnoticed."""
        in_force = [cost for tier in costs for cost in tier]
        amended = any(each.layer.amends and each.clause in in_force for each in said)
        sized = next(
            (each.clause for each in said if each.clause.sizes and (amended or each.clause in in_force)),
            None,
        )
        if sized and entry.sort != "unit":
            message = f"{entry.name} is not a unit, so it cannot be priced per model."
            self._problems.error("misplaced", entry.span, message, related=[("its cost", sized.span)])
        original = next((each.clause for each in said if not each.layer.amends), None)
        for cost in in_force if sized and (sized in in_force or (original and original.sizes)) else ():
            if sized and not cost.sizes:
                message = f"{entry.name} is sized, and this cost does not say what it is for."
                related = [("it is sized", sized.span)]
                self._problems.error(
                    "meaning",
                    cost.span,
                    message,
                    "End it with `per model`, or with `for all models`.",
                    related,
                )


def _defaults(
    said: Sequence[Said[clauses.Including]], offers: Sequence[Said[clauses.Offer]]
) -> tuple[clauses.Including, ...]:
    """Those that an offer lists, nearest first. One with a condition stands before one without."""
    listed = {choice.symbol for offer in offers for choice in offer.clause.choices} if said else set()
    ordered = sorted(said, key=lambda each: (each.distance, -each.rank, not each.clause.when))
    return tuple(each.clause for each in ordered if each.clause.entry in listed)


def _only_adds(clause: clauses.Clause) -> bool:
    match clause:
        case clauses.Cost() | clauses.Limit() | clauses.ProfileValue() | clauses.RuleChange():
            return False
        case clauses.Dropping() | clauses.Ban():
            return False
        case clauses.Label():
            return clause.word == "is"
        case clauses.Offer():
            return not clause.replaces
    return True
