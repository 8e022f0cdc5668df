"""What a rulebook's expressions do at all, which decides how much a model has to spell out."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from orbat.engine.plans import Plan, Planner
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import Thing


class Traits:
    def __init__(self, planner: Planner, plans: list[Plan]) -> None:
        self._planner, self._plans = planner, plans

    @cached_property
    def _nodes(self) -> set[model.Node]:
        bans = [ban for book in self._planner.ruleset.books.values() for ban in book.army.bans]
        said = {clause for plan in self._plans for clause in _clauses(plan)}
        return model.everything_in(*(node for clause in (*said, *bans) for node in _figures(clause)))

    @cached_property
    def asked_for(self) -> frozenset[Thing]:
        """What a rule of an army or a force names, or a limit requires. An army may well need one."""
        tests = (
            rule.test for plan in self._plans if plan.sort in ("army", "force") for rule, *_ in plan.rules
        )
        named = (node.things for node in model.everything_in(*tests) if isinstance(node, model.Named))
        required = (book.required for book in self._planner.ruleset.books.values())
        return frozenset(each for things in (*named, *required) for each in things if each.sort != "category")

    @cached_property
    def ordered(self) -> bool:
        """Whether the order of a roster's lines can matter."""
        return any(isinstance(node, model.Narrowed) and node.how == "earlier" for node in self._nodes)

    @cached_property
    def tells_apart(self) -> bool:
        """Whether a rule can treat one of two equal units otherwise than the other."""
        needs = self._planner.compiler.needs
        return self.ordered or any(
            (isinstance(node, model.Place) and isinstance(node.word, Thing))
            or (
                isinstance(node, model.Narrowed)
                and node.how in ("is", "except")
                and needs(node.by)
                and not isinstance(node.picks, model.Place)
                and not needs(node.picks)
            )
            for node in self._nodes
        )


def _clauses(plan: Plan) -> Iterable[clauses.Clause]:
    sheet = plan.sheet
    yield from (
        each
        for tiers in (sheet.costs, sheet.categories, sheet.charges, sheet.limits)
        for tier in tiers
        for each in tier
    )
    yield from (
        each[0]
        for said in (plan.rules, plan.questions, plan.conditional_kinds, plan.set_limits)
        for each in said
    )
    yield from (terms.offer for terms in plan.terms)
    yield from (change.clause for changes in plan.stat_changes.values() for change in changes)
    yield from sheet.profile


def _figures(clause: clauses.Clause) -> Iterator[model.Node]:
    yield from (value for value in vars(clause).values() if isinstance(value, model.Node))
    if isinstance(clause, clauses.Cost):
        yield from clause.price.values()
    if isinstance(clause, clauses.Offer):
        yield from (figure for choice in clause.choices for figure in (choice.price or {}).values())
