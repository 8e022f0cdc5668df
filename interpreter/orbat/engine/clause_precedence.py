"""Chooses which of several competing clauses applies to a pick, such as its own `cost` or its kind's."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from orbat.engine.closures import Compiler
from orbat.engine.picks import ConditionFn, EvaluationError, Frame, Pick
from orbat.model.ruleset import C, Tiers
from orbat.model.symbols import Value

V = TypeVar("V")


class CompiledClause(Generic[C, V]):
    __slots__ = ("clause", "needs_usual", "value", "when")

    def __init__(
        self, clause: C, when: ConditionFn | None, value: Callable[[Pick, Frame], V], needs_usual: bool
    ) -> None:
        self.clause = clause
        self.when = when
        self.value = value
        self.needs_usual = needs_usual


CompiledTiers = Sequence[Sequence[CompiledClause[C, V]]]


def compile_tiers(
    tiers: Tiers[C], compiler: Compiler, value_of: Callable[[C], tuple[Callable[[Pick, Frame], V], bool]]
) -> CompiledTiers[C, V]:
    """`value_of` gives a clause's value as a function, and whether that needs `usual`."""
    return [
        [
            CompiledClause(
                clause, compiler.condition(clause.when) if clause.when else None, *value_of(clause)
            )
            for clause in tier
        ]
        for tier in tiers
    ]


def decide(tiers: CompiledTiers[C, V], pick: Pick, frame: Frame, default: V) -> tuple[C | None, V]:
    """The clause that applies, and its value. If there is no usual value, `usual + 1` has none either."""
    for place, tier in enumerate(tiers):
        holding = [candidate for candidate in tier if candidate.when is None or candidate.when(pick, frame)]
        if not holding:
            continue
        first = holding[0]
        if any(candidate.needs_usual for candidate in holding):
            usual: Value | None = decide(tiers[place + 1 :], pick, frame, default)[1]  # type: ignore[assignment]
            if usual is None:
                return first.clause, default
            frame = frame.replacing(usual)
        value = first.value(pick, frame)
        for other in holding[1:]:
            if other.value(pick, frame) != value:
                both = " and ".join(
                    f"`{each.clause.span.text}` ({each.clause.span.where})" for each in (first, other)
                )
                raise EvaluationError(f"{both} both hold")
        return first.clause, value
    return None, default
