"""Builds one entry from its own block, the blocks of its kinds, and every amendment."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, groupby, pairwise

from attrs import evolve, fields_dict

from orbat.base.text import fold, listed
from orbat.compiler.resolve.entries.drop_and_replace import ChangeApplier, ChangedRules
from orbat.compiler.resolve.entries.house_changes import deciding_house_rule
from orbat.compiler.resolve.entries.inheritance import Inheritance
from orbat.compiler.resolve.entries.prices_on_models import may_vary, models_of_unit, with_models_as_usual
from orbat.compiler.resolve.entries.ranked_clauses import RankedClause
from orbat.compiler.resolve.entries.strictness import is_proportional
from orbat.model import clauses
from orbat.model.clauses import Cost, Including, Label, Offer, SetLimit, choice_groups, uses_usual
from orbat.model.ruleset import C, HiddenClause, ResolvedEntry, Tiers
from orbat.model.symbols import Symbol


class EntryBuilder:
    """Has an attribute for each field of `ResolvedEntry`, which resolves only the lines that it needs."""

    # The book's builder gives these to the army.
    unlocks, unlock_rule = (), None

    def __init__(
        self,
        symbol: Symbol,
        book: Symbol,
        inheritance: Inheritance,
        changes: ChangeApplier,
        expand_offer: Callable[[Offer, Symbol, ChangedRules], Offer],
    ) -> None:
        self.symbol, self.book = symbol, book
        self._inheritance, self._changes, self._expand_offer = inheritance, changes, expand_offer
        self._problems = inheritance.problems
        self._found = changes.apply_drops(inheritance.clauses(symbol))

    def build(self) -> ResolvedEntry:
        self._inheritance.note_additions(self.symbol)
        return ResolvedEntry(**{name: getattr(self, name) for name in fields_dict(ResolvedEntry)})

    @property
    def kinds(self) -> frozenset[Symbol]:
        return frozenset(self._inheritance.kinds(self.symbol)) - {self.symbol}

    @property
    def conditional_kinds(self) -> tuple[Label, ...]:
        return tuple(label for label in self._found.all(Label, "is") if label.when)

    @property
    def sized(self) -> bool:
        return any(cost.sizes for cost in chain(*self.costs))

    @cached_property
    def costs(self) -> Tiers[Cost]:
        written = list(map(self._with_house_rule, self._found.ranked(Cost)))
        on_top = [each for each in written if each.clause.each]
        competing = [each for each in written if not each.clause.each]
        tiers = self._inheritance.tiers(competing, self.symbol)
        for _, together in groupby(on_top[::-1], key=lambda each: each.block):
            tiers = self._inheritance.tiers(list(together)[::-1], self.symbol) + tiers
        in_force = list(chain(*tiers))
        self._check_sizing(in_force, written)
        if self.symbol.sort != "unit":
            return tiers
        relative = list(filter(uses_usual, in_force))
        new = [cost for cost in in_force if self._is_new_price(cost, written)]
        is_free = all(cost.when or cost in relative or cost in new for cost in in_force)
        return self._with_prices_of_models(tiers, relative, new) if is_free and (relative or new) else tiers

    def _with_house_rule(self, ranked: RankedClause[C]) -> RankedClause[C]:
        """A clause that comes with a kind that a house rule gives is as new as one that it writes."""
        clause = ranked.clause
        giving_the_kind = self._inheritance.house_rule_giving(self.symbol, ranked.block.target)
        house_rule = deciding_house_rule(clause.house_rule, giving_the_kind)
        if house_rule is clause.house_rule:
            return ranked
        self._inheritance.effective.add(clause)
        return evolve(ranked, clause=evolve(clause, house_rule=house_rule))

    def _is_new_price(self, cost: Cost, written: list[RankedClause[Cost]]) -> bool:
        """Whether it is an author's outright price for an imported unit that has none of its own."""
        if not self.symbol.span.source.imported or cost.span.source.imported or uses_usual(cost):
            return False
        return all(each.clause.when for each in written if each.clause.span.source.imported)

    def _with_prices_of_models(
        self, tiers: Tiers[Cost], relative: list[Cost], new: list[Cost]
    ) -> Tiers[Cost]:
        """A model that gets the same clause as the unit is left out, or it would be charged twice."""
        models = models_of_unit(self.offers)
        theirs = {each: {cost.span for cost in self._inheritance.clauses(each).all(Cost)} for each in models}
        priced = frozenset(each for each in models if theirs[each])
        for cost in (*relative, *new):
            if models and (cost.sizes or (cost in new and may_vary(self.offers, priced))):
                message = (
                    f"{self.symbol.name} is priced by the models inside it, each of which has its own price."
                )
                names = listed(sorted(each.name for each in priced or models), "or")
                hint = f"Amend {names}, or write a sum such as `cost usual + 1 point × models of this`."
                self._problems.error("meaning", cost.span, message, hint)

        def adapted(cost: Cost) -> Cost:
            included = frozenset(each for each in models if cost.span not in theirs[each])
            return with_models_as_usual(cost, included) if cost in relative or cost in new else cost

        return tuple(tuple(map(adapted, tier)) for tier in tiers)

    @property
    def categories(self) -> Tiers[Label]:
        return self._category_tiers(self._found.ranked(Label, "in"))

    @property
    def charges(self) -> Tiers[Label]:
        return self._category_tiers(self._found.ranked(Label, "charged to"))

    def _category_tiers(self, labels: list[RankedClause[Label]]) -> Tiers[Label]:
        marked = [each if each.clause.house_rule else self._with_house_rule(each) for each in labels]
        return self._inheritance.tiers(marked, self.symbol)

    @property
    def limits(self) -> Tiers[clauses.Limit]:
        limits = self._inheritance.tiers(self._found.ranked(clauses.Limit), self.symbol)
        self._check_one_sided_limits(limits)
        return limits

    @property
    def limited_with(self) -> Symbol | None:
        """A limit counts all sizes of a unit together, unless it is written for one size."""
        if self.symbol.span.source.imported:
            return self._copies_limited_together()
        unit = next((kind for kind in self._inheritance.kinds(self.symbol) if kind.has_sizes), None)
        if not (unit and self.limits):
            return None
        ranked = self._found.ranked(clauses.Limit)
        target = next(each.block.target for each in ranked if each.clause.span == self.limits[0][0].span)
        size = self.symbol.size
        return None if target is self.symbol or (size and fold(target.name) == fold(size.name)) else unit

    def _copies_limited_together(self) -> Symbol | None:
        """So does a house rule's limit that reaches an imported unit in each of its categories."""
        if not (self.limits and self.limits[0][0].house_rule and (unit := self.one_unit)):
            return None
        span, copies = self.limits[0][0].span, self._changes.membership.members(unit)
        limits = (self._inheritance.clauses(each).all(clauses.Limit) for each in copies)
        is_shared = len(copies) > 1 and all(any(each.span == span for each in own) for own in limits)
        return unit if is_shared else None

    def _check_one_sided_limits(self, limits: Tiers[clauses.Limit]) -> None:
        """An entry has one limit. So `limit at least 1` would remove a maximum, which nobody means by it."""
        strongest_first = (each.clause for each in _strongest_first(self._found.ranked(clauses.Limit)))
        for limit, other in pairwise(strongest_first):
            if limit.minimum and not limit.maximum and other.maximum:
                lost, both = "maximum", f"{limit.minimum.span.text} to usual"
            elif limit.maximum and not limit.minimum and other.minimum and not other.maximum:
                lost, both = "minimum", f"usual to {limit.maximum.span.text}"
            else:
                continue
            if any(limit in tier for tier in limits):
                message = f"This would replace the other limit on {self.symbol.name}, and remove its {lost}."
                hint = f"To keep that, write `limit {both}`. In one block, give both numbers in one line."
                self._problems.error("clash", limit.span, message, hint, [("the other", other.span)])

    @property
    def has(self) -> tuple[Including, ...]:
        return self._changes.apply_has_no(self._found)

    @property
    def brings(self) -> tuple[Including, ...]:
        return self._found.all(Including, "brings")

    @property
    def defaults(self) -> tuple[Including, ...]:
        """Only those that one of its offers lists."""
        defaults = [each.clause for each in _strongest_first(self._found.ranked(Including, "default"))]
        offers = (each.clause for each in self._ranked_offers) if defaults else ()
        listed = [entries for offer in offers for _, entries in choice_groups(offer)]
        return tuple(default for default in defaults if any(default.entry in entries for entries in listed))

    @property
    def offers(self) -> tuple[Offer, ...]:
        return tuple(each.clause for each in self._ranked_offers if each.clause.choices or each.clause.must)

    @property
    def has_withdrawals(self) -> bool:
        return any(each.house_rule for each in self._found.all(Label, "may not take"))

    @property
    def rules(self) -> tuple[clauses.Rule, ...]:
        farthest_first = sorted(self._found.ranked(clauses.Rule), key=lambda each: -each.distance)
        changed = self._changed_rules
        return tuple(filter(None, (changed.get(each.clause, each.clause) for each in farthest_first)))

    @property
    def profile(self) -> tuple[clauses.ProfileValue, ...]:
        values = self._found.ranked(clauses.ProfileValue)
        return self._inheritance.tiers_by(lambda value: value.stat, values, self.symbol)

    @property
    def stat_changes(self) -> tuple[clauses.StatChange, ...]:
        return self._found.all(clauses.StatChange)

    @property
    def shows(self) -> tuple[clauses.Show, ...]:
        return self._found.all(clauses.Show)

    @property
    def prints(self) -> tuple[clauses.Print, ...]:
        return self._found.all(clauses.Print)

    @property
    def akas(self) -> tuple[str, ...]:
        return tuple(each.text for each in self._found.all(clauses.Text, "aka"))

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(each.text for each in self._found.all(clauses.Text, "id"))

    @property
    def notes(self) -> tuple[clauses.Text, ...]:
        return self._found.all(clauses.Text, "note")

    @property
    def bans(self) -> tuple[clauses.Ban, ...]:
        return self._found.all(clauses.Ban)

    @property
    def set_limits(self) -> tuple[SetLimit, ...]:
        limits = self._found.ranked(SetLimit)
        return self._inheritance.tiers_by(lambda limit: limit.value.dimension, limits, self.symbol)

    @property
    def whole(self) -> Symbol | None:
        wholes = self._found.all(clauses.Whole)
        for other in wholes[1:]:
            message = f"{self.symbol.name} can be a whole army of only one book."
            self._problems.error("clash", other.span, message, related=[("the other", wholes[0].span)])
        return wholes[0].book if wholes else None

    @property
    def one_unit(self) -> Symbol | None:
        return next((each.kind for each in self._found.all(clauses.OneUnit)), None)

    @cached_property
    def hidden(self) -> tuple[HiddenClause, ...]:
        return self._inheritance.hidden(self.symbol)

    @cached_property
    def without_exceptions(self) -> ResolvedEntry | None:
        if not self.hidden:
            return None
        inheritance = self._inheritance.without_exceptions
        changes = evolve(self._changes, effective=inheritance.effective, problems=inheritance.problems)
        return EntryBuilder(self.symbol, self.book, inheritance, changes, self._expand_offer).build()

    @cached_property
    def _changed_rules(self) -> ChangedRules:
        return self._changes.apply_to_rules(self._found)

    @cached_property
    def _ranked_offers(self) -> list[RankedClause[Offer]]:
        offers = []
        for each in self._found.ranked(Offer):
            # Only an offer's block can hold a rule.
            changed = self._changed_rules if each.clause.block else {}
            offers.append(evolve(each, clause=self._expand_offer(each.clause, self.symbol, changed)))
        offers = _strongest_first(self._changes.apply_to_offers(offers, self._found)) if offers else []
        self._inheritance.check_prices(offers)
        return list(map(self._with_house_rule, offers))

    def _check_sizing(self, in_force: list[Cost], costs: list[RankedClause[Cost]]) -> None:
        """Whether a unit is sized decides what a roster's number means, so it may not change unnoticed."""
        entry = self.symbol
        amended = any(each.block.amends and each.clause in in_force for each in costs)
        relevant = (each.clause for each in costs if amended or each.clause in in_force)
        if not (sizing := next((cost for cost in relevant if cost.sizes), None)):
            return
        if entry.sort != "unit":
            message = f"{entry.name} is not a unit, so it cannot be priced per model."
            self._problems.error("misplaced", entry.span, message, related=[("its cost", sizing.span)])
        elif entry.size:
            message = f"{entry.size.unit.name} has named sizes, and each has one price for all its models."
            hint = "Write a sum, as in `cost usual + 1 point × models of this`."
            self._problems.error("meaning", sizing.span, message, hint)
            return
        original = next((each.clause for each in costs if not each.block.amends), None)
        if sizing in in_force or (original and original.sizes):
            for cost in (cost for cost in in_force if not (cost.sizes or is_proportional(cost))):
                message = f"{entry.name} is sized, and this cost does not say what it is for."
                hint = "End it with `per model`, or with `for all models`."
                self._problems.error("meaning", cost.span, message, hint, [("it is sized", sizing.span)])


def _strongest_first(found: Iterable[RankedClause[C]]) -> list[RankedClause[C]]:
    """Nearest first, then latest first, and then one with a condition before one without."""
    latest_first = sorted(found, key=lambda each: (each.rank, bool(each.clause.when)), reverse=True)
    return sorted(latest_first, key=lambda each: each.distance)
