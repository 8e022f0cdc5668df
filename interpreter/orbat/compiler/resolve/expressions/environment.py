"""Where an expression stands, which decides what its names mean. Every resolving function takes this."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from attrs import define, evolve, field, frozen

from orbat.base import limits
from orbat.base.problems import Problems, Related
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.linking.name_lookup import NameScope, StatValues
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.indexed_file import IndexedFile
from orbat.compiler.syntax.parser import StatementParser
from orbat.model import expressions as model
from orbat.model.clauses import HouseRule
from orbat.model.ruleset import Setting
from orbat.model.symbols import PLAIN, Symbol, Value

# What the enclosing block is about, and so what `this` means.
Holder = Literal["army", "force", "pick"]

TOO_DEEP = f"Written out in full, this nests more than {limits.EXPRESSION_DEPTH} operations deep."


@frozen(eq=False, slots=False)
class Invalid(model.Quantity, model.Selection, model.Condition):
    """Replaces an expression whose mistake is reported. It fits anywhere, so no second message follows."""

    dimension: str = PLAIN


class ExpressionSizeError(Exception):
    """An expression is too large or too deep. This ends the resolving of its statement."""


@frozen
class DefineArgument:
    """An argument of a `define`. It is resolved where the body uses it, but with the caller's names."""

    expression: tree.Expression
    caller: "Environment"


class ExpandedDefine(NamedTuple):
    body: model.Expression
    depth: int
    replacements_used: tuple[HouseRule, ...]


@define
class LoadState:
    """What all the files of one load share."""

    problems: Problems
    stats: StatValues
    # This is `dispatch.resolve_expression`, which cannot be imported here without a cycle.
    dispatch: Callable[[tree.Expression, "Environment"], model.Expression]
    modules: list[Module]
    settings: dict[Symbol, Setting] = field(factory=dict)
    defines: dict[Symbol, tuple[tree.Define, NameScope]] = field(factory=dict)
    # For each `define` of an indexed file that has not been used yet, what adds it to `defines`.
    deferred_defines: dict[Symbol, Callable[[], None]] = field(factory=dict)
    # For each `define` that is replaced, the earlier version, which `usual` means in it.
    usual_defines: dict[Symbol, Symbol] = field(factory=dict)
    # For each version of a `define` that a variant wrote, the house rule that it is.
    replacements: dict[Symbol, HouseRule] = field(factory=dict)
    # It grows by one of those whenever an expression uses it, however indirectly.
    replacements_used: list[HouseRule] = field(factory=list)
    # While this is set, each `define` means what it did before the file of that rank.
    defines_before: int | None = None
    # For each setting, the variants' `set` lines in order, and the value that the book itself sets.
    fixed_by: dict[Symbol, list[HouseRule]] = field(factory=dict)
    fixed_in_book: dict[Symbol, Value] = field(factory=dict)
    oversized_defines: set[Symbol] = field(factory=set)
    # Two caches: each `define` without arguments, and the results of `to_dimension`.
    expanded: dict[tuple[Symbol, Holder, bool, bool, int | None], ExpandedDefine] = field(factory=dict)
    converted: dict[tuple[model.Expression, str], model.Quantity] = field(factory=dict)
    # Counters for the bounds in base/limits.py. `parts` starts again at each statement.
    depth: int = 0
    deepest: int = 0
    parts: int = 0
    spare_parts: int = limits.LOAD_PARTS
    _parser: StatementParser | None = None

    def parser_for(self, file: IndexedFile) -> StatementParser:
        """All indexed files share one, because it remembers the lines that it has parsed."""
        self._parser = self._parser or StatementParser(file.grammar, self.problems)
        return self._parser

    def replacements_since(self, start: int) -> tuple[HouseRule, ...]:
        """Those that were used after `replacements_used` had this length."""
        return tuple(dict.fromkeys(self.replacements_used[start:]))

    def note_depth(self, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > limits.EXPRESSION_DEPTH:
            raise ExpressionSizeError(TOO_DEEP)


@frozen
class Environment:
    state: LoadState
    scope: NameScope
    # The file's place among the files of the load, and the block's place in the file.
    file_rank: int
    block_rank: int | None = None
    holder: Holder = "army"
    # A name by itself counts across the army here, and not only inside the pick.
    army_wide: bool = False
    # The variables of the enclosing `each`, and the parameters of the enclosing `define`.
    bound: Mapping[str, Symbol | DefineArgument | Invalid] = field(factory=dict)
    # Makes the node for `usual`, if that word is allowed here.
    usual: Callable[[Span], model.Expression] | None = None
    # The `define`s that are being expanded, outermost first.
    expanding: tuple[Symbol, ...] = ()
    in_price: bool = False
    # It is set throughout a file of house rules.
    house_rule: HouseRule | None = None

    def binding(self, name: tree.Name) -> Symbol | DefineArgument | Invalid | None:
        """The variable or parameter of that name. In `each levy in Levy`, letter case tells the two apart."""
        if not self.bound or name.text in self.bound:
            return self.bound.get(name.text)
        alike = (bound for text, bound in self.bound.items() if fold(text) == fold(name.text))
        return None if self.scope.called(name.text) else next(alike, None)

    def follow_arguments(self, expression: tree.Expression) -> tuple[tree.Expression, "Environment"]:
        """For a `define`'s parameter, its argument and the environment for that. Otherwise, the same."""
        env = self
        while isinstance(expression, tree.Name):
            if not isinstance(bound := env.binding(expression), DefineArgument):
                break
            expression = bound.expression
            env = evolve(bound.caller, holder=env.holder, army_wide=env.army_wide)
        return expression, env

    def resolve(self, expression: tree.Expression) -> model.Expression:
        state = self.state
        state.parts += 1
        if state.parts > limits.EXPRESSION_PARTS:
            message = f"Written out in full, this has more than {limits.EXPRESSION_PARTS:,} parts."
            raise ExpressionSizeError(message)
        if not state.depth:
            state.spare_parts += limits.LOAD_PARTS_EACH
        elif self.expanding:
            state.spare_parts -= 1
            if state.spare_parts < 0:
                raise ExpressionSizeError(
                    f"Written out in full, this rulebook's `define`s have more than {limits.LOAD_PARTS:,} "
                    f"parts, and {limits.LOAD_PARTS_EACH} more for each expression in it."
                )
        state.depth += 1
        try:
            state.note_depth(state.depth)
            return state.dispatch(expression, self)
        finally:
            state.depth -= 1

    def selection(self, expression: tree.Expression) -> model.Selection:
        node = self.resolve(expression)
        if isinstance(node, model.Selection):
            return node
        hint = "Name an entry, a kind or a category, or write `this`, `parent`, `unit`, `force` or `army`."
        return self.error(expression.span, f"`{expression.span.text}` does not name any picks.", hint)

    def condition(self, expression: tree.Expression) -> model.Condition:
        node = (evolve(self, in_price=False) if self.in_price else self).resolve(expression)
        if isinstance(node, model.Condition):
            return node
        text = expression.span.text
        hint = f"Compare it with something, as in `{text} ≥ 1`."
        if isinstance(node, model.Selection):
            hint = f"Write `army has {text}` or `{text} ≥ 1`. After `is` or `has`, write (A, B) for either."
        return self.error(expression.span, f"`{text}` is not something that is true or false.", hint)

    def inside(self, holder: Symbol, rank: int | None = None) -> "Environment":
        """For a block about the holder. Unless `rank` is given, it ranks where the holder is declared."""
        return evolve(
            self,
            holder=holder.sort if holder.sort in ("army", "force") else "pick",
            block_rank=holder.span.start if rank is None else rank,
        )

    def over_army(self) -> "Environment":
        return self if self.army_wide else evolve(self, army_wide=True)

    def at_pick(self) -> "Environment":
        return evolve(self, holder="pick", army_wide=False)

    def at_each_pick(self) -> "Environment":
        """For the part of `each`, `where` or `sum of` that is evaluated at every pick of a selection."""
        return evolve(self, holder="pick", army_wide=False, usual=None)

    def error(
        self, span: Span, message: str, hint: str = "", code: str = "meaning", related: Related = ()
    ) -> Invalid:
        self.state.problems.error(code, span, message, hint, related)
        return Invalid(span)
