"""Finds the clauses of one entry that house rules have written, brought to it, or changed.

A variant can write a clause itself, give the entry a kind that has the clause, or replace a `define` or fix a
setting that the clause uses. An exception can hide the clause in each case.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, filterfalse
from typing import Any

from attrs import evolve, frozen

from orbat.compiler.resolve.entries import strictness
from orbat.compiler.resolve.entries.ranked_clauses import ClausesByType, RankedClause
from orbat.compiler.resolve.expressions.fixed_settings import as_fixed, truth_of
from orbat.compiler.resolve.statements.blocks import Block, ClauseKey
from orbat.compiler.resolve.statements.rules import rules_among
from orbat.model import clauses
from orbat.model.clauses import Clause, HouseRule, Label, Offer, Rule, RuleChange
from orbat.model.symbols import Symbol

# For each kind that an entry has only because of a house rule, that house rule.
GivenKinds = Mapping[Symbol, HouseRule]


@frozen(eq=False)
class HouseChange:
    """A clause where it is written, and the house rule that is responsible for it.

    `formerly` is None unless that is a `replace define` or a `set`. It then has the earlier meanings of the
    clause, and is empty if they cannot be compared with it.
    """

    ranked: RankedClause[Any]
    house_rule: HouseRule
    formerly: tuple[Clause, ...] | None = None

    @property
    def clause(self) -> Clause:
        clause: Clause = self.ranked.clause
        return clause

    @property
    def is_redefined(self) -> bool:
        return self.formerly is not None


@frozen
class HouseChanges:
    """`found` has the entry's clauses as they are written."""

    found: ClausesByType
    given_kinds: GivenKinds
    redefines: bool

    def brought_by(self, ranked: RankedClause[Clause]) -> HouseRule | None:
        """The house rule without which the entry would not have the clause."""
        return deciding_house_rule(ranked.clause.house_rule, self.given_kinds.get(ranked.about))

    def order(self, ranked: RankedClause[Clause]) -> int:
        return clauses.order_of(self.brought_by(ranked))

    def brought(self, key: ClauseKey) -> Iterator[HouseChange]:
        """Those that it has because of a house rule, in its own block too."""
        for ranked in self._written(key):
            if house_rule := self.brought_by(ranked):
                yield HouseChange(ranked, house_rule)

    def _written(self, key: ClauseKey) -> list[RankedClause[Clause]]:
        """It leaves alone the lines of an imported file that no house rule can have touched."""
        return [
            RankedClause(clause, block, about, distance, rank)
            for block, about, distance, rank in self.found.blocks
            if self.redefines or block.module.is_house_rules or about in self.given_kinds
            for clause in _clauses(block, key)
        ]

    def of_type(self, key: ClauseKey) -> Iterator[HouseChange]:
        """Those that a nearer clause of the same type could hide."""
        written = self._written(key)
        for ranked in written:
            if ranked.distance and (house_rule := self.brought_by(ranked)):
                yield HouseChange(ranked, house_rule)
            if self.redefines:
                changes = _redefined(ranked, written)
                yield from (each for each in changes if each.house_rule.order > self.order(ranked))


def _clauses(block: Block, key: ClauseKey) -> Iterator[Clause]:
    """An exception to a rule is a `replace` or a `drop`, so a rule competes as a replacement of itself."""
    yield from block.of_type(key)
    if key == (RuleChange, None):
        for rule in rules_among((*block.of_type((Rule, None)), *block.of_type((Offer, None)))):
            change = RuleChange(rule.span, rule.name, rule.advice, rule, rule)
            yield evolve(change, house_rule=rule.house_rule, redefined=rule.redefined)


def is_a_plain_rule(clause: Clause) -> bool:
    """Whether it is a rule that stands as a replacement of itself."""
    return isinstance(clause, RuleChange) and clause.replacement is clause.original is not None


def _redefined(ranked: RankedClause[Clause], others: list[RankedClause[Clause]]) -> Iterator[HouseChange]:
    clause = ranked.clause
    competes = isinstance(clause, clauses.Cost | clauses.Limit | clauses.SetLimit)
    beside = [each.clause for each in others if each.about is ranked.about] if competes else []
    if clause.redefined and not _never_applies(as_fixed(clause)):
        formerly = clause.redefined.formerly
        if _has_a_new_condition(clause):
            # It may now apply in the place of any clause beside it.
            formerly = _former_meanings(beside) if any(not each.when for each in beside) else ()
        yield from (HouseChange(ranked, each, formerly) for each in clause.redefined.by)
    for other in () if clause.when else beside:
        # It applies wherever a special case beside it no longer does.
        if other.redefined and _may_apply_less(other):
            yield from (HouseChange(ranked, each, _former_meanings([other])) for each in other.redefined.by)


def _former_meanings(found: list[Clause]) -> tuple[Clause, ...]:
    """Those that could apply. It is empty if some of them are not known."""
    meanings = [each.redefined.formerly if each.redefined else (each,) for each in found]
    return tuple(filterfalse(_never_applies, chain(*meanings))) if all(meanings) else ()


def _never_applies(clause: Clause) -> bool:
    return truth_of(clause.when) is False


def _may_apply_less(clause: Clause) -> bool:
    formerly = clause.redefined.formerly if clause.redefined else ()
    applied = not all(map(_never_applies, formerly))
    return applied and _has_a_new_condition(clause) and not truth_of(as_fixed(clause).when)


def _has_a_new_condition(clause: Clause) -> bool:
    if not (clause.redefined and (when := as_fixed(clause).when)):
        return False
    formerly = (old.when for old in clause.redefined.formerly if old.when)
    return not all(strictness.say_the_same(when, each) for each in formerly)


def deciding_house_rule(inner: HouseRule | None, outer: HouseRule | None) -> HouseRule | None:
    """Of two house rules that are both needed, the later. In one file, the one that mentions exceptions."""
    needed = [each for each in (inner, outer) if each]
    return max(needed, key=lambda each: (each.order, bool(each.exceptions)), default=None)


def kinds_given(
    entry: Symbol,
    kinds: Collection[Symbol],
    from_book: Collection[Symbol],
    blocks_of: Callable[[Symbol], Iterable[Block]],
) -> GivenKinds:
    """`kinds` has the entry and then its kinds, nearest first. Those `from_book` it would have anyway."""
    given: dict[Symbol, HouseRule] = {}
    for current in kinds:
        latest = {
            label.symbol: label.house_rule if changes_kinds(block, entry) else None
            for block in blocks_of(current)
            for label in block.kind_labels
            if label.word == "is" and label.symbol in kinds and label.symbol not in from_book
        }
        for kind, own in latest.items():
            if house_rule := deciding_house_rule(own, given.get(current)):
                given.setdefault(kind, house_rule)
    return given


def changes_kinds(block: Block, entry: Symbol) -> bool:
    """The kinds with which a variant declares a new entry are no change to it."""
    return block.module.is_house_rules and (block.amends or block.target is not entry)


def hidden_kinds(
    entry: Symbol, blocks: Iterable[Block], kinds: Collection[Symbol], given: GivenKinds
) -> Iterator[tuple[Label, HouseRule, Label]]:
    """Each `is` or `is not` that a house rule is responsible for, with the older line that undoes it."""
    labels = [
        (label, deciding_house_rule(label.house_rule, given.get(block.target)), block)
        for block in blocks
        for label in block.kind_labels
    ]
    for label, house_rule, block in labels:
        if not house_rule or house_rule.exceptions == "keep exceptions" or block.target is entry:
            continue
        if (label.symbol in kinds) == (label.word == "is"):
            continue
        opposed = {
            other: clauses.order_of(cause)
            for other, cause, _ in labels
            if other.symbol is label.symbol and other.word != label.word
        }
        if opposed and max(opposed.values()) < house_rule.order:
            yield label, house_rule, next(iter(opposed))
