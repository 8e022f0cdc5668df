"""Resolves settings, and the `set` with which an event fixes one."""

from collections.abc import Iterator

from orbat.base.text import HEADER_KEYS, fold, listed
from orbat.compiler.resolve.context import Context
from orbat.compiler.syntax import tree
from orbat.model.clauses import SetSetting
from orbat.model.ruleset import Setting
from orbat.model.symbols import Symbol, Value


def setting(statement: tree.Setting, symbol: Symbol, context: Context) -> Setting:
    if fold(symbol.name) in HEADER_KEYS:
        context.fault(
            symbol.span, f"A roster's header already has a line called {symbol.name}.", code="duplicate"
        )
    default = _literal(statement.default)
    assert default is not None
    return Setting(symbol, default, tuple(choice.text for choice in statement.choices))


def set_setting(statement: tree.SetValue, context: Context) -> Iterator[SetSetting]:
    if statement.condition:
        context.fault(
            statement.condition.span, "A setting cannot be set under a condition.", code="misplaced"
        )
    for symbol in context.scope.all(statement.name, ("setting",)):
        if not (declared := context.shared.settings.get(symbol)):
            continue
        value = _literal(statement.value)
        if declared.choices:
            value = next((choice for choice in declared.choices if fold(choice) == fold(str(value))), None)
        elif isinstance(value, str) or isinstance(value, bool) != isinstance(declared.default, bool):
            value = None
        if value is None:
            allowed = listed(declared.choices, "or") or (
                "yes or no" if isinstance(declared.default, bool) else "a number"
            )
            context.fault(statement.value.span, f"{symbol.name} must be {allowed}.")
        else:
            yield SetSetting(statement.span, symbol, value)


def _literal(written: tree.Expression) -> Value | None:
    match written:
        case tree.Number():
            return written.value
        case tree.Operation(operator="-", operands=(tree.Number() as number,)):
            return -number.value
        case tree.Keyword(word="yes" | "no"):
            return written.word == "yes"
        case tree.Name():
            return written.text
    return None
