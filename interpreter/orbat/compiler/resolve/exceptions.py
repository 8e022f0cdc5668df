"""Applies the clauses that take something away from an entry: exceptions and house rules alike."""

from collections.abc import Callable, Sequence

from attrs import evolve

from orbat.base.problems import Problems
from orbat.base.text import fold
from orbat.compiler.resolve.droppings import drops
from orbat.compiler.resolve.lineage import Said
from orbat.compiler.resolve.rivals import clash, report_clash
from orbat.compiler.resolve.rule_changes import declared_rules
from orbat.compiler.resolve.rules import replaced
from orbat.model import clauses
from orbat.model.symbols import Symbol

Members = Callable[[Symbol], Sequence[Symbol]]


def _overrides(change: Said[clauses.Clause], said: Said[clauses.Clause]) -> bool:
    """What stands nearer is an exception and is kept, unless a later file amends its kind."""
    if change.distance == said.distance:
        return change.rank >= said.rank
    return change.distance < said.distance or (change.layer.amends and change.rank // 2 > said.rank // 2)


class Exceptions:
    """For one entry. Each change that finds something to change is added to `reached`."""

    def __init__(self, members: Members, reached: set[clauses.Clause], problems: Problems) -> None:
        self._members = members
        self._reached = reached
        self._problems = problems

    def left(self, everything: list[Said[clauses.Clause]]) -> list[Said[clauses.Clause]]:
        """The clauses that no `drop` takes away."""
        for change in list(everything):
            if isinstance(dropping := change.clause, clauses.Dropping):
                gone = [
                    said for said in everything if drops(dropping, said.clause) and _overrides(change, said)
                ]
                self._reached.update([dropping, *(said.clause for said in gone)] if gone else [])
                everything = [said for said in everything if said not in gone]
        return everything

    def has(
        self, included: Sequence[Said[clauses.Including]], removals: Sequence[Said[clauses.Label]]
    ) -> tuple[clauses.Including, ...]:
        kept = []
        for said in included:
            removing = [
                removal.clause
                for removal in removals
                if said.clause.entry in self._members(removal.clause.symbol) and _overrides(removal, said)
            ]
            self._reached.update(removing)
            if not removing:
                kept.append(said.clause)
        return tuple(kept)

    def offers(
        self, offers: Sequence[Said[clauses.Offer]], removals: Sequence[Said[clauses.Label]]
    ) -> list[Said[clauses.Offer]]:
        """`offers` have their kinds written out as entries."""
        kept = [said for said in offers if not said.clause.replaces]
        done: dict[clauses.Offer, Said[clauses.Offer]] = {}
        for change in sorted(offers, key=lambda said: (said.rank // 2, -said.distance, said.rank)):
            if change.clause.replaces and (old := self._offer_replaced(change, kept)):
                if old.clause in done and old.about is change.about and clash(old, change):
                    report_clash(old, change, "the same offer", self._problems)
                kept[kept.index(old)] = done[change.clause] = change
        for removal in removals:
            kept = [self._without(removal, said) if _overrides(removal, said) else said for said in kept]
        return kept

    def _offer_replaced(
        self, change: Said[clauses.Offer], kept: list[Said[clauses.Offer]]
    ) -> Said[clauses.Offer] | None:
        listed = {choice.symbol for choice in change.clause.choices}
        found = [
            said
            for said in kept
            if _overrides(change, said) and any(choice.symbol in listed for choice in said.clause.choices)
        ]
        same = [said for said in found if {choice.symbol for choice in said.clause.choices} == listed]
        found = same or found
        if found:
            self._reached.update(each for each in change.layer.clauses if each.span == change.clause.span)
        if len(found) > 1:
            self._problems.error(
                "ambiguous",
                change.clause.span,
                f"{len(found)} offers list some of these, so it is not clear which is replaced.",
                "Withdraw them with `may not take`, or list exactly what one of them lists.",
                [("it could be this", said.clause.span) for said in found],
            )
        return found[0] if len(found) == 1 else None

    def _without(self, removal: Said[clauses.Label], said: Said[clauses.Offer]) -> Said[clauses.Offer]:
        gone = {removal.clause.symbol, *self._members(removal.clause.symbol)}
        choices = tuple(each for each in said.clause.choices if gone.isdisjoint((each.symbol, each.by)))
        if len(choices) == len(said.clause.choices):
            return said
        if removal.rank == said.rank and removal.about is said.about and not choices:
            report_clash(said, removal, f"whether {removal.clause.symbol.name} may be taken", self._problems)
        self._reached.add(removal.clause)
        return evolve(
            said, clause=evolve(said.clause, choices=choices, must=said.clause.must and bool(choices))
        )

    def rules(
        self,
        declared: Sequence[Said[clauses.Rule | clauses.Offer]],
        changes: Sequence[Said[clauses.RuleChange]],
    ) -> dict[clauses.Rule, clauses.Rule | None]:
        """What has become of each rule that is changed. The nearest change wins, and then the latest."""
        rules = (
            [(said, rule) for said in declared for rule in declared_rules((said.clause,))] if changes else []
        )
        outcome: dict[clauses.Rule, clauses.Rule | None] = {}
        last: dict[clauses.Rule, Said[clauses.RuleChange]] = {}
        for change in sorted(changes, key=lambda said: (-said.distance, said.rank)):
            if not (rule := self._rule_changed(change, rules)):
                continue
            before = last.get(rule)
            if (
                before
                and before.distance == change.distance
                and (before.about is not change.about or clash(before, change))
            ):
                report_clash(before, change, f'the rule "{rule.name}"', self._problems)
            new = change.clause.replacement
            outcome[rule] = new and evolve(replaced(outcome.get(rule) or rule, new), when=rule.when)
            last[rule] = change
        return outcome

    def _rule_changed(
        self, change: Said[clauses.RuleChange], rules: Sequence[tuple[Said[clauses.Clause], clauses.Rule]]
    ) -> clauses.Rule | None:
        wanted = change.clause
        named = [
            (said, rule)
            for said, rule in rules
            if (rule is wanted.original if wanted.original else fold(rule.name) == fold(wanted.name))
        ]
        found = [rule for said, rule in named if said.distance >= change.distance] or [
            rule for said, rule in named if _overrides(change, said)
        ]
        if not found:
            return None
        self._reached.add(wanted)
        if len(found) > 1:
            related = [("it could be this", rule.span) for rule in found]
            message = f'{len(found)} rules of {change.about.name} are called "{wanted.name}".'
            self._problems.error("ambiguous", wanted.span, message, "Give them different names.", related)
            return None
        if found[0].advice != wanted.advice:
            word = "advice" if found[0].advice else "rule"
            hint = f"Write `{word}` here. To turn one into the other, drop it and add a new one."
            message = f'"{wanted.name}" is {"advice" if found[0].advice else "a rule"}.'
            self._problems.error("no-target", wanted.span, message, hint, [("declared", found[0].span)])
        return found[0]
