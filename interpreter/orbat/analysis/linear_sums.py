"""Decides whether two expressions mean the same, by reading a quantity as a linear sum of unknowns."""

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction

from orbat.base.numbers import Exact, is_huge
from orbat.base.spans import Span
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective, Operator, Sign
from orbat.model.symbols import Symbol

# The multiple of each unknown figure, by its signature. The constant part is under CONSTANT.
Sum = dict[int, Exact]
CONSTANT = -1

# The fields that do not affect what a clause means.
_UNSAID = ("span", "replaces", "original", "rank", "house_rule")


def identity(symbol: Symbol) -> Hashable:
    """The same for one declaration in two loads."""
    return symbol.name if symbol.sort == "variable" else (symbol.span.source.place, symbol.span.start)


class Sums:
    """`is_zero` knows the figures that are 0 in every army."""

    def __init__(self, is_zero: Callable[[model.Quantity], bool] = lambda figure: False) -> None:
        self._is_zero = is_zero
        self._numbers: dict[Hashable, int] = {}
        self._signatures: dict[object, int] = {}
        self._sums: dict[model.Quantity, Sum] = {}
        self.figures: dict[int, model.Quantity] = {}

    def signature(self, value: model.Expression | clauses.Clause | clauses.Choice) -> int:
        """A number that is equal for two values that mean the same."""
        if value not in self._signatures:
            if isinstance(value, model.Quantity) and not _is_text(value):
                said: Hashable = value.dimension, frozenset(self.of(value).items())
                self._signatures[value] = self._numbers.setdefault(said, len(self._numbers))
            elif isinstance(value, model.Logic) and value.operator is Connective.DEFINE:
                self._signatures[value] = self.signature(value.operands[0])
            elif isinstance(value, model.Comparison) and value.sign in (Sign.AT_LEAST, Sign.MORE):
                turned = model.Comparison(value.span, value.sign.mirrored, value.right, value.left)
                self._signatures[value] = self._as_written(turned)
            else:
                self._signatures[value] = self._as_written(value)
        return self._signatures[value]

    def _as_written(self, value: object) -> int:
        said = type(value), *(self._part(part) for name, part in vars(value).items() if name not in _UNSAID)
        return self._numbers.setdefault(said, len(self._numbers))

    def _part(self, part: object) -> Hashable:
        match part:
            case model.Expression() | clauses.Clause() | clauses.Choice():
                return self.signature(part)
            case Symbol():
                return identity(part)
            case tuple():
                return tuple(map(self._part, part))
            case frozenset():
                return frozenset(map(self._part, part))
            case Mapping():
                return frozenset(map(self._part, part.items()))
        return None if isinstance(part, Span) else part

    def of(self, node: model.Quantity) -> Sum:
        if node not in self._sums:
            found = self._worked_out(node)
            if found is None or any(map(is_huge, found.values())):
                self.figures[figure := self._as_written(node)] = node
                found = {figure: 1}
            self._sums[node] = found
        return self._sums[node]

    def difference(self, left: model.Quantity, right: model.Quantity) -> Sum:
        return _added([self.of(left), _times(self.of(right), -1)])

    def _worked_out(self, node: model.Quantity) -> Sum | None:
        if isinstance(node, model.Literal) and not isinstance(node.value, str):
            return _times({CONSTANT: 1}, node.value)
        if not isinstance(node, model.Arithmetic):
            return {} if self._is_zero(node) else None
        parts = [self.of(operand) for operand in node.operands]
        first, last = _constant(parts[0]), _constant(parts[-1])
        whole = 100 if node.operator is Operator.PERCENT else 1
        match node.operator:
            case Operator.DEFINE | Operator.AS | Operator.ADD:
                return _added(parts)
            case Operator.NEGATE:
                return _times(parts[0], -1)
            case Operator.MULTIPLY | Operator.PERCENT if first is not None:
                return _times(parts[1], Fraction(first, whole))
            case Operator.MULTIPLY | Operator.PERCENT if last is not None:
                return _times(parts[0], Fraction(last, whole))
            case Operator.DIVIDE if last:
                return _times(parts[0], Fraction(1, last))
        return None


def _is_text(node: model.Quantity) -> bool:
    return isinstance(node, model.Literal) and isinstance(node.value, str)


def _constant(total: Sum) -> Exact | None:
    return total.get(CONSTANT, 0) if total.keys() <= {CONSTANT} else None


def _times(total: Sum, factor: Exact) -> Sum:
    return {figure: multiple * factor for figure, multiple in total.items()} if factor else {}


def _added(parts: list[Sum]) -> Sum:
    total: Sum = {}
    for part in parts:
        for figure, multiple in part.items():
            total[figure] = total.get(figure, 0) + multiple
    return {figure: multiple for figure, multiple in total.items() if multiple}
