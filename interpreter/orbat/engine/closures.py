"""Compiles each expression to a closure once, however many rules share it."""

from collections.abc import Callable
from typing import Any

from orbat.base.numbers import Exact
from orbat.engine.picks import ConditionFn, EvaluationError, Frame, NumberFn, Pick, SelectionFn, ValueFn
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Operator
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import Symbol

Builder = Callable[[model.Expression, "Compiler"], Callable[[Pick, Frame], Any]]

_MAY_BE_TEXT = (model.Stat, model.SettingValue, model.Usual)


class Compiler:
    def __init__(self, ruleset: Ruleset, build: Builder) -> None:
        self.ruleset = ruleset
        self._build = build
        self._compiled: dict[model.Expression, Callable[[Pick, Frame], Any]] = {}
        self._needs: dict[model.Expression, frozenset[str | Symbol]] = {}
        self.shortcuts: dict[model.Expression, Any] = {}

    def selection(self, node: model.Selection) -> SelectionFn:
        return self._compile(node)

    def condition(self, node: model.Condition) -> ConditionFn:
        return self._compile(node)

    def value(self, node: model.Quantity) -> ValueFn:
        """A number, or the text of a stat or a setting."""
        return self._compile(node)

    def number(self, node: model.Quantity) -> NumberFn:
        value = self._compile(node)
        if not _may_be_text(node):
            return value

        def number(pick: Pick, frame: Frame) -> Exact:
            found: Exact | str = value(pick, frame)
            if isinstance(found, str):
                raise EvaluationError(f'{node.span.text} is "{found}", which is no number')
            return found

        return number

    def needs(self, node: model.Expression) -> frozenset[str | Symbol]:
        """The free variables of the expression: `this`, `usual`, and the names that an `each` has bound."""
        if node not in self._needs:
            self._needs[node] = self._find_needs(node)
        return self._needs[node]

    def _find_needs(self, node: model.Expression) -> frozenset[str | Symbol]:
        match node:
            case model.Place(word=word):
                return frozenset(
                    () if word is Anchor.ARMY else (word if isinstance(word, Symbol) else "this",)
                )
            case model.Usual():
                return frozenset(("usual",))
            case model.Each():
                return self.needs(node.picks) | (self.needs(node.test) - {"this", node.variable})
            case model.Where():
                return self.needs(node.picks) | (self.needs(node.test) - {"this"})
            case model.Gathered() if node.figure:
                return self.needs(node.picks) | (self.needs(node.figure) - {"this"})
        return frozenset().union(*map(self.needs, model.parts(node)))

    def _compile(self, node: model.Expression) -> Callable[[Pick, Frame], Any]:
        if node not in self._compiled:
            run = self._build(node, self)
            costly = not isinstance(
                node, model.Literal | model.Place | model.Truth | model.SettingValue | model.Comparison
            )
            self._compiled[node] = _memoized(node, run) if costly and not self.needs(node) else run
        return self._compiled[node]


def _memoized(node: model.Expression, run: Callable[[Pick, Frame], Any]) -> Callable[[Pick, Frame], Any]:
    """Caches a result that depends only on the army, so a rule on every unit computes it once."""

    def memoized(pick: Pick, frame: Frame) -> Any:
        memo = frame.memo
        if node not in memo:
            memo[node] = run(pick, frame)
        return memo[node]

    return memoized


def _may_be_text(node: model.Quantity) -> bool:
    while isinstance(node, model.Arithmetic) and node.operator is Operator.DEFINE:
        node = node.operands[0]
    literal_text = isinstance(node, model.Literal) and isinstance(node.value, str)
    return literal_text or isinstance(node, (*_MAY_BE_TEXT, model.If))
