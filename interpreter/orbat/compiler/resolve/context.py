"""Where an expression stands, which decides what its names mean."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count

from attrs import define, evolve, field, frozen

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.resolve.names import Scope
from orbat.compiler.resolve.stats import StatValues
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.ruleset import Setting
from orbat.model.symbols import PLAIN, Symbol


class Faulty(model.Quantity, model.Selection, model.Condition):
    """Stands for what has been reported. It fits anywhere, so one mistake gives one message."""


class TooBig(Exception):
    """Ends the resolving of one statement."""


def too_deep() -> TooBig:
    return TooBig(f"Written out in full, this nests more than {limits.EXPRESSION_DEPTH} operations deep.")


@frozen
class Argument:
    """What a `define` was given, to be read where the `define` uses it but with the caller's names."""

    expression: tree.Expression
    caller: "Context"


@define
class Shared:
    """What all the files of one load have in common."""

    problems: Problems
    stats: StatValues
    dispatch: Callable[[tree.Expression, "Context"], model.Expression]
    defines: dict[Symbol, tuple[tree.Define, Scope]] = field(factory=dict)
    settings: dict[Symbol, Setting] = field(factory=dict)
    resolved_defines: dict[tuple[Symbol, str, bool, bool], tuple[model.Expression, int]] = field(factory=dict)
    settled: dict[tuple[model.Expression, str], model.Quantity] = field(factory=dict)
    ranks: Iterator[int] = field(factory=count)
    # For a replaced `define`, what `usual` stands for in it.
    usual_defines: dict[Symbol, Symbol] = field(factory=dict)
    too_big: set[Symbol] = field(factory=set)
    deepest: int = 0
    depth: int = 0
    parts: int = 0
    spare_parts: int = limits.LOAD_PARTS


@frozen
class Context:
    """`holder` is `army`, `force` or `pick`. Where `wide`, a bare name ranges over the army."""

    shared: Shared
    scope: Scope
    holder: str = "army"
    wide: bool = False
    bound: Mapping[str, Symbol | Argument | Faulty] = field(factory=dict)
    usual: Callable[[Span], model.Expression] | None = None
    defining: tuple[Symbol, ...] = ()
    in_price: bool = False

    def binding(self, name: tree.Name) -> Symbol | Argument | Faulty | None:
        """What an `each` or a `define` calls so. In `each levy in Levy`, the spelling tells the two apart."""
        if not self.bound or name.text in self.bound:
            return self.bound.get(name.text)
        alike = (bound for text, bound in self.bound.items() if fold(text) == fold(name.text))
        return None if self.scope.called(name.text) else next(alike, None)

    def read(self, expression: tree.Expression) -> model.Expression:
        shared = self.shared
        shared.parts += 1
        if shared.parts > limits.EXPRESSION_PARTS:
            raise TooBig(f"Written out in full, this has more than {limits.EXPRESSION_PARTS:,} parts.")
        if not shared.depth:
            shared.spare_parts += limits.LOAD_PARTS_EACH
        elif self.defining:
            shared.spare_parts -= 1
            if shared.spare_parts < 0:
                raise TooBig(
                    f"Written out in full, this rulebook's `define`s have more than {limits.LOAD_PARTS:,} "
                    f"parts, and {limits.LOAD_PARTS_EACH} more for each expression in it."
                )
        shared.depth += 1
        try:
            self.reach(shared.depth)
            return shared.dispatch(expression, self)
        finally:
            shared.depth -= 1

    def reach(self, depth: int) -> None:
        self.shared.deepest = max(self.shared.deepest, depth)
        if depth > limits.EXPRESSION_DEPTH:
            raise too_deep()

    def selection(self, expression: tree.Expression) -> model.Selection:
        node = self.read(expression)
        if isinstance(node, model.Selection):
            return node
        hint = "Name an entry, a kind or a category, or write `this`, `parent`, `unit`, `force` or `army`."
        return self.fault(expression.span, f"`{expression.span.text}` does not name any picks.", hint)

    def condition(self, expression: tree.Expression) -> model.Condition:
        node = (evolve(self, in_price=False) if self.in_price else self).read(expression)
        if isinstance(node, model.Condition):
            return node
        text = expression.span.text
        hint = f"Compare it with something, as in `{text} ≥ 1`."
        if isinstance(node, model.Selection):
            hint = f"Write `army has {text}` or `{text} ≥ 1`. After `is` or `has`, write (A, B) for either."
        return self.fault(expression.span, f"`{text}` is not something that is true or false.", hint)

    def over_army(self) -> "Context":
        return self if self.wide else evolve(self, wide=True)

    def at_pick(self) -> "Context":
        return evolve(self, holder="pick", wide=False)

    def fault(self, span: Span, message: str, hint: str = "", code: str = "meaning") -> Faulty:
        self.shared.problems.error(code, span, message, hint)
        return Faulty(span, PLAIN)
