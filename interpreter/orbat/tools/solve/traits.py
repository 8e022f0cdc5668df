"""What a rulebook's expressions do at all, which decides how much a model has to spell out."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from orbat.engine.plans import CompiledEntry, Engine
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Narrowing
from orbat.model.symbols import Symbol


class Traits:
    def __init__(self, engine: Engine, plans: list[CompiledEntry]) -> None:
        self._engine, self._plans = engine, plans

    @cached_property
    def _nodes(self) -> set[model.Expression]:
        bans = [ban for book in self._engine.ruleset.books.values() for ban in book.army.bans]
        said = {clause for compiled in self._plans for clause in _clauses(compiled)}
        return model.everything_in(*(node for clause in (*said, *bans) for node in _figures(clause)))

    @cached_property
    def asked_for(self) -> frozenset[Symbol]:
        """What a rule of an army or a force names, or a limit requires. An army may well need one."""
        tests = (
            rule.test
            for compiled in self._plans
            if compiled.sort in ("army", "force")
            for rule, *_ in compiled.rules
        )
        named = (node.symbols for node in model.everything_in(*tests) if isinstance(node, model.Named))
        required = (book.required for book in self._engine.ruleset.books.values())
        return frozenset(
            each for symbols in (*named, *required) for each in symbols if each.sort != "category"
        )

    @cached_property
    def ordered(self) -> bool:
        """Whether the order of a roster's lines can matter."""
        return any(isinstance(node, model.Narrowed) and node.how is Narrowing.EARLIER for node in self._nodes)

    @cached_property
    def tells_apart(self) -> bool:
        """Whether a rule can treat one of two equal units otherwise than the other."""
        needs = self._engine.compiler.needs
        return self.ordered or any(
            (isinstance(node, model.Place) and isinstance(node.word, Symbol))
            or (
                isinstance(node, model.Narrowed)
                and node.how in (Narrowing.IS, Narrowing.EXCEPT)
                and needs(node.by)
                and not isinstance(node.picks, model.Place)
                and not needs(node.picks)
            )
            for node in self._nodes
        )


def _clauses(compiled: CompiledEntry) -> Iterable[clauses.Clause]:
    resolved = compiled.resolved
    yield from (
        each
        for tiers in (resolved.costs, resolved.categories, resolved.charges, resolved.limits)
        for tier in tiers
        for each in tier
    )
    yield from (
        each[0]
        for said in (compiled.rules, compiled.questions, compiled.conditional_kinds, compiled.set_limits)
        for each in said
    )
    yield from (terms.offer for terms in compiled.terms)
    yield from (change.clause for changes in compiled.stat_changes.values() for change in changes)
    yield from resolved.profile


def _figures(clause: clauses.Clause) -> Iterator[model.Expression]:
    yield from (value for value in vars(clause).values() if isinstance(value, model.Expression))
    if isinstance(clause, clauses.Cost):
        yield from clause.price.values()
    if isinstance(clause, clauses.Offer):
        yield from (figure for choice in clause.choices for figure in (choice.price or {}).values())
