"""CP-SAT's variables and constraints as plain data, so that any build of the solver can be given them."""

from collections.abc import Sequence

from attrs import define, field

from orbat.tools.solve.encode.linear import CpLiteral, Linear

NO_LOWER_BOUND = -(2**63)


@define
class AnyOf:
    literals: Sequence[CpLiteral]


@define
class AllOf:
    """It applies only where all the literals that are `given` hold."""

    literals: Sequence[CpLiteral]
    given: Sequence[CpLiteral] = ()


@define
class SumWithin:
    """The weighted sum of the variables is from `low` to `high`, where all that are `given` hold."""

    variables: Sequence[int]
    coefficients: Sequence[int]
    low: int
    high: int
    given: Sequence[CpLiteral]


@define
class Product:
    """`target` is the product of the operands. All their numbers are whole."""

    target: Linear
    operands: Sequence[Linear]


@define
class Maximum:
    """`target` is the greatest of the operands. All their numbers are whole."""

    target: Linear
    operands: Sequence[Linear]


Constraint = AnyOf | AllOf | SumWithin | Product | Maximum


@define(eq=False)
class CpProblem:
    """A variable is an index into `domains`, which has its lowest and highest value. Both lists only grow."""

    domains: list[tuple[int, int]] = field(factory=list)
    constraints: list[Constraint] = field(factory=list)
