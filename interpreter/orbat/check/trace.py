"""Which parts of a condition apply at one pick, and how each of them came out.

A broken rule's findings, `--explain` and the category bars are all read from this one tree. Its answers come
from the compiled functions that gave the verdict. The verdict itself needs no trace, and a branch is built
only when it is looked at.
"""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import assert_never

from orbat.engine.closures import Compiler
from orbat.engine.conditions import visits
from orbat.engine.picks import EvaluationError, Frame, Pick
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective, Sign
from orbat.model.symbols import Value

# One side of a comparison, and its value. Currencies are in ticks.
_Side = tuple[model.Quantity, Value]


class Trace:
    """A condition at one pick. Its properties raise `EvaluationError` if the condition has no answer."""

    def __init__(self, node: model.Condition, compiler: Compiler, pick: Pick, frame: Frame) -> None:
        self.node, self.compiler, self.pick, self.frame = node, compiler, pick, frame
        self.connective = node.operator if isinstance(node, model.Logic) else None

    @property
    def key(self) -> Hashable:
        """A `define` can be reached in many ways. Its traces then have the same key."""
        return self.node, self.pick, *self.frame.bound.values()

    @cached_property
    def holds(self) -> bool:
        return self.compiler.condition(self.node)(self.pick, self.frame)

    @cached_property
    def guard(self) -> "Trace | None":
        """The condition after `when`, `unless` or `if`, which decides what else applies."""
        match self.node:
            case model.Logic(operator=Connective.WHEN | Connective.UNLESS, operands=(_, guard)):
                return self._inner(guard)
            case model.Logic(operator=Connective.IF, operands=(guard, _, _)):
                return self._inner(guard)
        return None

    @property
    def is_waived(self) -> bool:
        """Whether a `when` or an `unless` has switched the whole condition off."""
        if self.connective is Connective.DEFINE:
            return self.parts[0].is_waived
        return self.guard is not None and not self.parts

    @cached_property
    def parts(self) -> list["Trace"]:
        """The conditions directly inside this one that apply. A `not` is told in one piece, and has none."""
        node = self.node
        if isinstance(node, model.Each):
            visited = visits(node, self.compiler)(self.pick, self.frame)
            return [Trace(node.test, self.compiler, pick, frame) for pick, frame in visited]
        if not isinstance(node, model.Logic):
            return []
        operands = [self._inner(operand) for operand in node.operands]
        guard_holds = self.guard is not None and self.guard.holds
        match node.operator:
            case Connective.DEFINE:
                return operands
            case Connective.AND:
                return list(_while_answerable(operands))
            case Connective.OR:
                return list(_until_one_holds(operands))
            case Connective.NOT:
                return []
            case Connective.WHEN:
                return [operands[0]] if guard_holds else []
            case Connective.UNLESS:
                return [] if guard_holds else [operands[0]]
            case Connective.IF:
                return [operands[1] if guard_holds else operands[2]]
            case _:
                assert_never(node.operator)

    def comparison(self, mirrored: bool = False) -> tuple[_Side, Sign, _Side]:
        """The figures of a comparison. `mirrored` says the same with the sides changed round."""
        node = self.node
        assert isinstance(node, model.Comparison)
        sides = node.left, node.right
        left, right = ((side, self.compiler.value(side)(self.pick, self.frame)) for side in sides)
        return (right, node.sign.mirrored, left) if mirrored else (left, node.sign, right)

    def _inner(self, node: model.Condition) -> "Trace":
        return Trace(node, self.compiler, self.pick, self.frame)


def trace_rule(rule: clauses.Rule, pick: Pick, compiler: Compiler) -> Trace | None:
    """None if the rule stands in the block of an offer whose `when` or `unless` switches it off."""
    applies = rule.when is None or compiler.condition(rule.when)(pick, pick.frame)
    return Trace(rule.test, compiler, pick, pick.frame) if applies else None


def _while_answerable(operands: Iterable[Trace]) -> Iterator[Trace]:
    """Goes on past a part that fails, but stops at one with no answer: `n > 0 and x / n ≤ 1` when n is 0."""
    for operand in operands:
        try:
            _ = operand.holds
        except EvaluationError:
            return
        yield operand


def _until_one_holds(operands: Iterable[Trace]) -> Iterator[Trace]:
    for operand in operands:
        yield operand
        if operand.holds:
            return
