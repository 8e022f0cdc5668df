"""Finds the house rules for a kind that an older, nearer clause hides, and lets them overrule it."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from attrs import evolve, frozen

from orbat.base.text import fold
from orbat.compiler.resolve.entries import strictness
from orbat.compiler.resolve.entries.ranked_clauses import ClausesByType, RankedClause
from orbat.compiler.resolve.statements.blocks import Block, ResolvedBlock
from orbat.compiler.resolve.statements.rules import UsualRule, rules_among
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Cost, Including, Label, Limit, Offer, ProfileValue, Rule, RuleChange
from orbat.model.ruleset import HiddenClause
from orbat.model.symbols import Symbol

_Ranked = RankedClause[Any]


@frozen
class Exceptions:
    """`found` has the entry's clauses as they are written, and `kinds` gives a symbol with its kinds."""

    entry: Symbol
    found: ClausesByType
    kinds: Callable[[Symbol], Collection[Symbol]]

    def unsettled(self) -> Iterator[HiddenClause]:
        for block, about, distance, rank in self.found.blocks:
            for clause in block.clauses if block.module.is_house_rules else ():
                house = RankedClause(clause, block, about, distance, rank)
                is_open = clause.house_rule and not clause.house_rule.exceptions
                if is_open and (exception := self._hiding(house)) and self._stricter_part(house):
                    yield HiddenClause(clause, exception.span, self.entry)

    def overruled(self, ranked: list[_Ranked], unsettled_too: bool) -> list[_Ranked]:
        """The clauses of one type, with each that allows no exceptions moved into the entry's own block."""
        raised: dict[_Ranked, Clause] = {}
        for house in (each for each in ranked if each.clause.house_rule):
            says = house.clause.house_rule.exceptions
            if not ((says or unsettled_too) and self._hiding(house)):
                continue
            if part := house.clause if says else self._stricter_part(house):
                raised[house] = part
                # What the house rules themselves say for a nearer kind still comes first.
                for other in ranked:
                    if other.distance and _is_rival(house.clause, other.clause) and _follows(other, house):
                        raised.setdefault(other, other.clause)
        if not raised:
            return ranked
        own = [each for each in ranked if not each.distance]
        for each, clause in raised.items():
            own.append(
                RankedClause(clause, each.block, self.entry, 0, (each.file_order, False, -each.distance))
            )
        inherited = (each for each in ranked if each.distance and each not in raised)
        return [*sorted(own, key=lambda each: each.rank), *inherited]

    def _hiding(self, house: _Ranked) -> Clause | None:
        """The exception that hides the house rule. There is none if a house rule has dealt with the entry."""
        if not house.distance or house.clause.house_rule.exceptions == "keep exceptions":
            return None
        rivals = self._rivals(house.clause)
        if any(_follows(each, house) and _always_decides(each.clause) for each in rivals):
            return None
        older = (each for each in rivals if each.file_order < house.file_order)
        nearer = (each.clause for each in older if each.distance < house.distance)
        return next((each for each in nearer if _differs(house.clause, each)), None)

    def _rivals(self, house: Clause) -> list[_Ranked]:
        """The clauses that could apply in its place, or take away what it gives."""
        ranked = self.found.ranked
        found: list[_Ranked] = []
        match house:
            case Cost(each=False) | Limit() | ProfileValue() | RuleChange():
                found += ranked(type(house))
            case Label(word="in" | "charged to"):
                found += ranked(Label, house.word)
            case Including(word="has"):
                return [
                    each for each in ranked(Label, "has no") if self._overlap(each.clause.symbol, house.entry)
                ]
            case Offer():
                if house.must:
                    found += ranked(Label, "may not take")
                if any(choice.price for choice in house.choices):
                    found += ranked(Offer)
                return [each for each in found if self._concerns(each.clause, house)]
        return [each for each in found if _is_rival(house, each.clause)]

    def _concerns(self, other: Offer | Label, house: Offer) -> bool:
        if isinstance(other, Label):
            return any(self._overlap(other.symbol, choice.symbol) for choice in house.choices)
        fixed = (each.symbol for each in other.choices if clauses.ignores_usual(each.price))
        return any(self._overlap(one, each.symbol) for one in fixed for each in house.choices if each.price)

    def _overlap(self, first: Symbol, second: Symbol) -> bool:
        """Whether the two names may stand for the same entry."""
        if not (first.is_entry or second.is_entry) or "category" in (first.sort, second.sort):
            return True
        return first in self.kinds(second) or second in self.kinds(first)

    def _stricter_part(self, house: _Ranked) -> Clause | None:
        """The house rule without what only loosens the older clauses. None if nothing is left of it."""
        clause: Clause = house.clause
        match clause:
            case Limit():
                return strictness.stricter_limit(clause, self._replaced(house))
            case Cost():
                return clause if strictness.may_be_dearer(clause, self._replaced(house)) else None
            case RuleChange(replacement=Rule(advice=False) as new):
                test = strictness.stricter_test(new.test, self._replaced_tests(house))
                return evolve(clause, replacement=evolve(new, test=test)) if test else None
            case RuleChange():
                return None
        return clause

    def _replaced(self, house: _Ranked) -> list[Any]:
        """What the book and earlier variants say for the kind. Empty if the book may say nothing."""
        in_book = self._in_book(house)
        return [*in_book, *self._in_earlier_variants(house)] if in_book else []

    def _in_book(self, house: _Ranked) -> list[Any]:
        """It is empty unless one of the book's clauses for the kind always applies."""
        rivals = [each for each in self._rivals_for_kind(house) if not each.clause.house_rule]
        plain = [each for each in rivals if not each.clause.when]
        if not plain:
            return []
        latest = max(plain, key=lambda each: (-each.distance, each.rank))
        conditional = (
            each.clause for each in rivals if each.clause.when and each.distance <= latest.distance
        )
        return [*conditional, latest.clause]

    def _in_earlier_variants(self, house: _Ranked) -> list[Any]:
        earlier = (each for each in self._rivals_for_kind(house) if each.file_order < house.file_order)
        return [each.clause for each in earlier if each.clause.house_rule]

    def _rivals_for_kind(self, house: _Ranked) -> list[_Ranked]:
        return [each for each in self._rivals(house.clause) if each.distance >= house.distance]

    def _replaced_tests(self, house: RankedClause[RuleChange]) -> list[model.Condition | None]:
        """None stands for a rule that was dropped."""
        if changes := self._in_book(house):
            in_book: Rule | None = changes[-1].replacement
        else:
            declared = rules_among((*self.found.all(Rule), *self.found.all(Offer)))
            named = (each for each in declared if fold(each.name) == fold(house.clause.name))
            in_book = house.clause.original or next(named, None)
        rules = [in_book, *(each.replacement for each in self._in_earlier_variants(house))]
        return [rule.test if rule else None for rule in rules]


def _is_rival(house: Clause, other: Clause) -> bool:
    """For two clauses of one type, whether only one of them can apply."""
    match house, other:
        case ProfileValue(stat=ours), ProfileValue(stat=theirs):
            return ours is theirs
        case RuleChange(name=our_name), RuleChange(name=their_name):
            return fold(our_name) == fold(their_name)
        case _, Cost(each=True):
            return False
    return True


def _follows(other: _Ranked, house: _Ranked) -> bool:
    """Whether the other is a house rule that takes precedence over this one."""
    if other.distance == house.distance:
        return other.about is house.about and other.file_order > house.file_order
    return other.distance < house.distance and other.file_order >= house.file_order


def _always_decides(clause: Clause) -> bool:
    if isinstance(clause, RuleChange) and clause.replacement:
        return not any(isinstance(node, UsualRule) for node in model.everything_in(clause.replacement.test))
    is_partial = isinstance(clause, Offer) or model.has_usual(*clauses.expressions_of(clause))
    return not (clause.when or is_partial)


def _differs(house: Clause, exception: Clause) -> bool:
    match house, exception:
        case _, Cost(price=price):
            return clauses.ignores_usual(price)
        case Label(symbol=ours), Label(symbol=theirs):
            return ours is not theirs
        case ProfileValue(value=our_value), ProfileValue(value=their_value):
            return our_value != their_value
    return True


def hidden_kinds(
    entry: Symbol, blocks: list[tuple[Block, int]], kinds: Collection[Symbol]
) -> Iterator[tuple[ResolvedBlock, HiddenClause]]:
    """Each `is` or `is not` of a house rule that an older line undoes. Blocks come with their order."""
    for block, order in blocks:
        if not (block.module.is_house_rules and isinstance(block, ResolvedBlock)) or block.target is entry:
            continue
        for label in block.kind_labels:
            is_kept = not label.house_rule or label.house_rule.exceptions == "keep exceptions"
            if is_kept or (label.symbol in kinds) == (label.word == "is"):
                continue
            opposed = [
                (other, other_order)
                for each, other_order in blocks
                for other in each.kind_labels
                if other.symbol is label.symbol and other.word != label.word
            ]
            if opposed and all(other_order < order for _, other_order in opposed):
                yield block, HiddenClause(label, opposed[0][0].span, entry)
