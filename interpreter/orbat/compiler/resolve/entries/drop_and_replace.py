"""Applies the clauses that remove or replace others: `drop`, `replace`, `has no` and `may not take`."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from attrs import evolve, frozen

from orbat.base.problems import Problems
from orbat.base.text import fold
from orbat.compiler.resolve.entries import inheritance
from orbat.compiler.resolve.entries.inheritance import are_unordered
from orbat.compiler.resolve.entries.membership import Membership
from orbat.compiler.resolve.entries.ranked_clauses import ClausesByType, RankedClause, overrides
from orbat.compiler.resolve.statements.blocks import ClauseKey
from orbat.compiler.resolve.statements.rules import UsualRule, rules_among
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Choices, Clause, Dropping, Including, Label, Offer, Rule, RuleChange
from orbat.model.symbols import Symbol

# For each rule that is changed, its replacement, or None if it is dropped.
ChangedRules = dict[Rule, Rule | None]
_RankedOffer = RankedClause[Offer]


def _drops(drop: Dropping, clause: Clause) -> bool:
    names: Iterable[Symbol | str] = ()
    match clause:
        case clauses.Ban(picks=model.Named(symbols=symbols)) if drop.word == "ban":
            names = symbols
        case Including(word=drop.word):
            names = [clause.entry]
        case Label(word=drop.word):
            names = [clause.symbol]
        case clauses.StatChange() if drop.word == "set":
            names = [clause.stat]
        case clauses.Text(word=drop.word):
            names = [fold(clause.text)]
        case clauses.Show() if drop.word == "show":
            names = [fold(clause.label)]
    return not drop.names.isdisjoint(names)


@frozen
class ChangeApplier:
    """Each method takes the clauses of one entry, and adds the changes that find a target to `effective`."""

    membership: Membership
    effective: set[Clause]
    problems: Problems

    def apply_drops(self, found: ClausesByType) -> ClausesByType:
        def without_dropped(_: ClauseKey, ranked: list[RankedClause[Any]]) -> list[RankedClause[Any]]:
            for change in drops:
                gone = [
                    each for each in ranked if _drops(change.clause, each.clause) and overrides(change, each)
                ]
                if gone:
                    self.effective.update([change.clause, *(each.clause for each in gone)])
                    ranked = [each for each in ranked if each not in gone]
            return ranked

        drops = found.ranked(Dropping)
        return found.filtered(without_dropped) if drops else found

    def apply_has_no(self, found: ClausesByType) -> tuple[Including, ...]:
        removals, members = found.ranked(Label, "has no"), self.membership.members
        kept = []
        for ranked in found.ranked(Including, "has"):
            naming_it = (each for each in removals if ranked.clause.entry in members(each.clause.symbol))
            if removing := [each.clause for each in naming_it if overrides(each, ranked)]:
                self.effective.update(removing)
            else:
                kept.append(ranked.clause)
        return tuple(kept)

    def apply_to_offers(self, offers: Sequence[_RankedOffer], found: ClausesByType) -> list[_RankedOffer]:
        """Applies `replace` and then `may not take`. The offers must already list entries, and not kinds."""
        kept = [each for each in offers if not each.clause.replaces]
        replacements = (each for each in offers if each.clause.replaces)
        for change in sorted(replacements, key=lambda each: (each.file_order, -each.distance, each.rank)):
            if old := self._offer_to_replace(change, kept):
                if old.clause.replaces and old.about is change.about and are_unordered(old, change):
                    inheritance.report_clash(old, change, "the same offer", self.problems)
                kept[kept.index(old)] = change
        for removal in found.ranked(Label, "may not take"):
            kept = [self._without(removal, each) if overrides(removal, each) else each for each in kept]
        return kept

    def _offer_to_replace(self, change: _RankedOffer, offers: list[_RankedOffer]) -> _RankedOffer | None:
        """The offer that lists exactly the same entries, or else the only one that lists any of them.

        Of several that list the same entries, it is the one that differs only in its numbers and prices.
        """

        def entries(offer: _RankedOffer) -> set[Symbol]:
            return {choice.symbol for choice in offer.clause.choices}

        listed, span = entries(change), change.clause.span
        overlapping = [each for each in offers if overrides(change, each) and listed & entries(each)]
        same = [each for each in overlapping if entries(each) == listed]
        found = [each for each in same if _form(each.clause) == _form(change.clause)] or same or overlapping
        if found:
            # `change` holds a copy of the clause, so find the original.
            self.effective.update(each for each in change.block.clauses if each.span == span)
        if len(found) > 1:
            message = f"{len(found)} offers list some of these, so it is not clear which is replaced."
            hint = "Withdraw them with `may not take`, or list exactly what one of them lists."
            related = [("it could be this", each.clause.span) for each in found]
            self.problems.error("ambiguous", span, message, hint, related)
        return found[0] if len(found) == 1 else None

    def _without(self, removal: RankedClause[Label], offer: _RankedOffer) -> _RankedOffer:
        symbol = removal.clause.symbol
        groups = clauses.choice_groups(offer.clause)
        choices = Choices(
            (choice, () if choice.symbol is symbol else self.membership.without(entries, symbol))
            for choice, entries in groups
        )
        if all(len(old) == len(new) for (_, old), (_, new) in zip(groups, choices.groups, strict=True)):
            return offer
        if removal.rank == offer.rank and removal.about is offer.about and not choices:
            inheritance.report_clash(offer, removal, f"whether {symbol.name} may be taken", self.problems)
        self.effective.add(removal.clause)
        must = offer.clause.must and bool(choices)
        return evolve(offer, clause=evolve(offer.clause, choices=choices, must=must))

    def apply_to_rules(self, found: ClausesByType) -> ChangedRules:
        """The nearest change to a rule wins, and then the latest."""
        changed: ChangedRules = {}
        last_change: dict[Rule, RankedClause[RuleChange]] = {}
        for change in sorted(found.ranked(RuleChange), key=lambda each: (-each.distance, each.rank)):
            if not (rule := self._rule_to_change(change, found)):
                continue
            last = last_change.get(rule)
            is_equally_near = last and last.distance == change.distance
            if last and is_equally_near and (last.about is not change.about or are_unordered(last, change)):
                inheritance.report_clash(last, change, f'the rule "{rule.name}"', self.problems)
            new = change.clause.replacement
            changed[rule] = new and evolve(_replace_rule(changed.get(rule) or rule, new), when=rule.when)
            last_change[rule] = change
        return changed

    def _rule_to_change(self, change: RankedClause[RuleChange], declared: ClausesByType) -> Rule | None:
        wanted = change.clause
        named = [
            (ranked, rule)
            for ranked in (*declared.ranked(Rule), *declared.ranked(Offer))
            for rule in rules_among([ranked.clause])
            if (rule is wanted.original if wanted.original else fold(rule.name) == fold(wanted.name))
        ]
        not_nearer = [rule for ranked, rule in named if ranked.distance >= change.distance]
        found = not_nearer or [rule for ranked, rule in named if overrides(change, ranked)]
        if not found:
            return None
        self.effective.add(wanted)
        if len(found) > 1:
            related = [("it could be this", rule.span) for rule in found]
            message = f'{len(found)} rules of {change.about.name} are called "{wanted.name}".'
            self.problems.error("ambiguous", wanted.span, message, "Give them different names.", related)
            return None
        if found[0].advice != wanted.advice:
            word, what = ("advice", "advice") if found[0].advice else ("rule", "a rule")
            hint = f"Write `{word}` here. To turn one into the other, drop it and add a new one."
            related = [("declared", found[0].span)]
            self.problems.error("no-target", wanted.span, f'"{wanted.name}" is {what}.', hint, related)
        return found[0]


def _form(offer: Offer) -> Hashable:
    bounds = {each.dimension for each in (offer.minimum, offer.maximum) if each}
    categories = {choice.category for choice, _ in clauses.choice_groups(offer)}
    given_up, when = offer.given_up and offer.given_up.symbol, offer.when and fold(offer.when.span.text)
    return offer.must, offer.apart, frozenset(bounds), frozenset(categories), given_up, when


def _replace_rule(old: Rule, new: Rule) -> Rule:
    """The new rule, with the old one's test in the place of each `usual`."""
    test = new.test
    if any(isinstance(node, UsualRule) for node in model.everything_in(test)):
        test = model.substituted(test, lambda node: old.test if isinstance(node, UsualRule) else None)
    return evolve(new, test=test, replaces=old)
