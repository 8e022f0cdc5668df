"""Finds the house rules that an older, nearer clause hides, and lets them overrule it.

What an offer's `at` or an `each costs` hides depends on where the pick is taken: see `model/offer_prices.py`.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice
from typing import Any

from attrs import evolve, frozen

from orbat.base.text import fold
from orbat.compiler.resolve.entries import strictness
from orbat.compiler.resolve.entries.house_changes import HouseChange, HouseChanges, is_a_plain_rule
from orbat.compiler.resolve.entries.ranked_clauses import RankedClause, overrides
from orbat.compiler.resolve.expressions.fixed_settings import as_fixed
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.statements.blocks import ClauseKey, ResolvedBlock
from orbat.compiler.resolve.statements.rules import UsualRule, rules_among
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import (
    Clause,
    Cost,
    HouseRule,
    Including,
    Label,
    Limit,
    Offer,
    ProfileValue,
    Rule,
    RuleChange,
    SetLimit,
    StatChange,
)
from orbat.model.operators import Anchor
from orbat.model.ruleset import HiddenClause
from orbat.model.symbols import Symbol

_Ranked = RankedClause[Any]

_CAN_BE_HIDDEN: tuple[ClauseKey, ...] = (
    *((each, None) for each in (Cost, Limit, RuleChange, Offer, ProfileValue, SetLimit)),
    (Including, "has"),
    (Label, "in"),
    (Label, "charged to"),
    (Label, "has no"),
    (Label, "may not take"),
)


@frozen
class Exceptions:
    """`kinds` gives a symbol with its kinds, and `files` has the place of each file in the book's order."""

    entry: Symbol
    changes: HouseChanges
    kinds: Callable[[Symbol], Collection[Symbol]]
    files: Mapping[Module, int]

    def unsettled(self) -> Iterator[HiddenClause]:
        for change in (each for key in _CAN_BE_HIDDEN for each in self.changes.of_type(key)):
            is_open = not change.house_rule.exceptions
            if is_open and (exception := self._hiding(change)) and self._stricter_part(change):
                yield HiddenClause(change.clause, change.house_rule, exception.span, self.entry)
        for value, house_rule, setting in self._hidden_stats():
            if not house_rule.exceptions:
                yield HiddenClause(value, house_rule, setting.span, self.entry)

    def overruled(self, key: ClauseKey, ranked: list[_Ranked], assumes_no_exceptions: bool) -> list[_Ranked]:
        """The clauses of one type, with each that allows no exceptions moved into the entry's own block."""
        if ranked and key == (StatChange, None):
            said = ("no exceptions", None) if assumes_no_exceptions else ("no exceptions",)
            gone = {
                setting for _, house_rule, setting in self._hidden_stats() if house_rule.exceptions in said
            }
            return [each for each in ranked if each.clause not in gone]
        if not ranked or key not in _CAN_BE_HIDDEN:
            return ranked
        raised: dict[Clause, _Ranked] = {}
        copied: set[Clause] = set()
        for change in self.changes.of_type(key):
            says = change.house_rule.exceptions
            if not ((says or assumes_no_exceptions) and (exception := self._hiding(change))):
                continue
            if not (part := change.clause if says else self._stricter_part(change)):
                continue
            if change.is_redefined and isinstance(part, Offer | Including):
                # The book's own exception must still find the line that it removes.
                copied.add(change.clause)
                if isinstance(part, Offer) and isinstance(exception, Offer):
                    part = evolve(part, replaces=True)
            raised[change.clause] = self._as_own(evolve(change.ranked, clause=part), change.house_rule)
            for other in self._raised_with(change, key):
                raised.setdefault(other.clause, self._as_own(other, change.house_rule))
        if not raised:
            return ranked
        kept = [each for each in ranked if each.clause in copied or each.clause not in raised]
        own = [*(each for each in kept if not each.distance), *raised.values()]
        return [*sorted(own, key=lambda each: each.rank), *(each for each in kept if each.distance)]

    def _hidden_stats(self) -> Iterator[tuple[ProfileValue, HouseRule, StatChange]]:
        """Each new stat, with an older `set` by which the entry gives itself a value outright."""
        for change in self.changes.brought((ProfileValue, None)):
            value = change.clause
            assert isinstance(value, ProfileValue)
            for other in self.changes.found.ranked(StatChange):
                is_older = self.changes.order(other) < change.house_rule.order
                if is_older and other.clause.stat is value.stat and self._sets_its_own(other.clause):
                    yield value, change.house_rule, other.clause

    def _sets_its_own(self, setting: StatChange) -> bool:
        own = (Anchor.THIS, Anchor.UNIT) if self.entry.sort == "unit" else (Anchor.THIS,)
        is_own = isinstance(setting.picks, model.Place) and setting.picks.word in own
        return is_own and not model.has_usual(setting.value)

    def _raised_with(self, change: HouseChange, key: ClauseKey) -> Iterator[_Ranked]:
        """What came before the clause by right still does. A book's `usual` keeps the meaning that it had."""
        clause = change.clause
        keeps_usual = change.is_redefined and not clause.when and clauses.uses_usual(clause)
        for other in self._rivals(change):
            is_in_place = not other.distance and self.changes.order(other) >= change.house_rule.order
            if is_in_place or not isinstance(other.clause, key[0]):
                continue
            if self._follows(other, change) or (keeps_usual and not _comes_first(other, change.ranked)):
                yield other

    def _as_own(self, ranked: _Ranked, house_rule: HouseRule) -> _Ranked:
        """As if the variant had it in the entry's block, before what it really says there."""
        own = self.changes.brought_by(ranked)
        if own and own.order >= house_rule.order:
            house_rule = own
        block = ranked.block
        if house_rule is not ranked.clause.house_rule:
            block = amendment(block.target, ranked.clause, house_rule, self.files)
        rank = self.files[block.module], False, -ranked.distance, *ranked.rank
        return RankedClause(ranked.clause, block, self.entry, 0, rank)

    def _hiding(self, change: HouseChange) -> Clause | None:
        """The exception that hides the house rule. There is none if a house rule has dealt with the entry."""
        if change.house_rule.exceptions == "keep exceptions":
            return None
        rivals = self._rivals(change)
        if any(self._follows(each, change) and _always_decides(each.clause) for each in rivals):
            return None
        older = (each for each in rivals if not self._is_as_new(each, change))
        first = (each.clause for each in older if _comes_first(each, change.ranked))
        return next((each for each in first if _differs(change.clause, each)), None)

    def _is_as_new(self, other: _Ranked, change: HouseChange) -> bool:
        """A clause that uses the same replaced `define` or fixed setting has been changed along with it."""
        redefined = other.clause.redefined
        if redefined and change.house_rule in redefined.by:
            return True
        return self.changes.order(other) >= change.house_rule.order

    def _follows(self, other: _Ranked, change: HouseChange) -> bool:
        """Whether the other takes precedence over the changed clause, and is no exception to it."""
        if other.about is change.ranked.about and other.rank > change.ranked.rank:
            return True
        return _comes_first(other, change.ranked) and self._is_as_new(other, change)

    def _rivals(self, change: HouseChange) -> list[_Ranked]:
        """The clauses that could apply in its place, or take away what it gives."""
        ranked, house = self.changes.found.ranked, change.clause
        found: list[_Ranked] = []
        match house:
            case Cost(each=False) | Limit() | ProfileValue() | SetLimit():
                found += ranked(type(house))
            case Label(word="in" | "charged to"):
                found += ranked(Label, house.word)
            case RuleChange():
                found += [*ranked(RuleChange), *self._rules_out_of_reach(change.ranked)]
            case Including():
                found += ranked(Label, "has no")
            case Label(word="has no"):
                found += _out_of_reach(change.ranked, ranked(Including, "has"))
            case Label(word="may not take"):
                found += _out_of_reach(change.ranked, ranked(Offer))
            case Offer(replaces=True):
                found += _out_of_reach(change.ranked, ranked(Offer))
            case Offer():
                found += (each for each in ranked(Offer) if each.clause.replaces)
        if isinstance(house, Offer) and house.must:
            found += ranked(Label, "may not take")
        return [each for each in found if each.clause is not house and self._is_rival(house, each.clause)]

    def _rules_out_of_reach(self, change: RankedClause[RuleChange]) -> list[_Ranked]:
        """The rules of that name, if all of them are too near for the change."""
        if change.clause.original:
            return []
        named = [
            each for each in self.changes.found.ranked(Rule) if self._is_rival(change.clause, each.clause)
        ]
        return named if len(_out_of_reach(change, named)) == len(named) else []

    def _is_rival(self, house: Clause, other: Clause) -> bool:
        """Whether the two are about the same stat, rule, currency or entry."""
        match house, other:
            case ProfileValue(stat=ours), ProfileValue(stat=theirs):
                return ours is theirs
            case RuleChange(name=our_name), RuleChange(name=their_name) | Rule(name=their_name):
                return fold(our_name) == fold(their_name)
            case SetLimit(value=our_value), SetLimit(value=their_value):
                return our_value.dimension == their_value.dimension
            case _, Cost(each=True):
                return False
            case Offer() | Including() | Label(word="has no" | "may not take"), _:
                return any(self._overlap(one, each) for one in _named(house) for each in _named(other))
        return True

    def _overlap(self, first: Symbol, second: Symbol) -> bool:
        """Whether the two names may stand for the same entry."""
        if not (first.is_entry or second.is_entry) or "category" in (first.sort, second.sort):
            return True
        return first in self.kinds(second) or second in self.kinds(first)

    def _stricter_part(self, change: HouseChange) -> Clause | None:
        """The house rule without what only loosens the older clauses. None if nothing is left of it."""
        if change.formerly:
            return strictness.stricter_than_it_was(
                as_fixed(change.clause), change.formerly, change.house_rule
            )
        is_replacement = change.house_rule is change.clause.house_rule and not is_a_plain_rule(change.clause)
        old = self._replaced(change) if is_replacement else []
        # A line that only repeats the book can be meant for nothing but the exceptions.
        is_repeated = strictness.only_repeats(change.clause, old)
        return change.clause if is_repeated else strictness.stricter_part(change.clause, old)

    def _replaced(self, change: HouseChange) -> list[Clause]:
        """What the book and earlier variants say for the kind. Empty if the book may say nothing."""
        house = change.ranked
        rivals = [each for each in self._rivals(change) if not _comes_first(each, house)]
        in_book = _that_may_apply([each for each in rivals if not self.changes.brought_by(each)])
        if isinstance(house.clause, RuleChange):
            in_book = in_book[-1:] or self._declared(house.clause)
        earlier = (each.clause for each in rivals if 0 <= self.changes.order(each) < change.house_rule.order)
        old = [*in_book, *earlier] if in_book else []
        return [*old, *(former for each in old if each.redefined for former in each.redefined.formerly)]

    def _declared(self, change: RuleChange) -> list[Clause]:
        if change.original:
            return [change.original]
        declared = rules_among((*self.changes.found.all(Rule), *self.changes.found.all(Offer)))
        return list(islice((each for each in declared if self._is_rival(change, each)), 1))


def amendment(
    target: Symbol, clause: Clause, house_rule: HouseRule, files: Collection[Module]
) -> ResolvedBlock:
    """A block in which the house rule's own file has the clause."""
    module = next(each for each in files if each.file.source is house_rule.heading.source)
    return ResolvedBlock(module, house_rule.heading, target, (clause,), amends=True)


def _that_may_apply(rivals: list[_Ranked]) -> list[Clause]:
    """It is empty unless one of them always applies, which then comes last."""
    plain = [each for each in rivals if not each.clause.when]
    if not plain:
        return []
    latest = max(plain, key=lambda each: (-each.distance, each.rank))
    conditional = (each.clause for each in rivals if each.clause.when and each.distance <= latest.distance)
    return [*conditional, latest.clause]


def _comes_first(other: _Ranked, house: _Ranked) -> bool:
    """Whether it is nearer, or else a special case in the same block or in an equally near kind."""
    if other.distance != house.distance:
        return other.distance < house.distance
    competes = type(other.clause) is type(house.clause) and not isinstance(house.clause, Offer | RuleChange)
    is_beside = other.about is not house.about or other.rank == house.rank
    return competes and is_beside and bool(other.clause.when) and not house.clause.when


def _out_of_reach(removal: _Ranked, others: list[_Ranked]) -> list[_Ranked]:
    return [each for each in others if not overrides(removal, each)]


def _named(clause: Clause) -> list[Symbol]:
    if isinstance(clause, Offer):
        return [choice.symbol for choice in clause.choices]
    assert isinstance(clause, Including | Label)
    return [clause.entry if isinstance(clause, Including) else clause.symbol]


def _always_decides(clause: Clause) -> bool:
    if isinstance(clause, RuleChange) and clause.replacement:
        return not any(isinstance(node, UsualRule) for node in model.everything_in(clause.replacement.test))
    if isinstance(clause, Offer):
        return clause.replaces and not clause.when
    return not (clause.when or clauses.uses_usual(clause))


def _differs(house: Clause, exception: Clause) -> bool:
    match house, exception:
        case _, Cost(price=price):
            return clauses.may_ignore_usual(price)
        case Label(symbol=ours), Label(symbol=theirs):
            return ours is not theirs
        case ProfileValue(value=our_value), ProfileValue(value=their_value):
            return our_value != their_value
    return True
