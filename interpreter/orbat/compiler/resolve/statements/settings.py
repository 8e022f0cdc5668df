"""Resolves the `set` lines that fix a setting, and marks the older clauses that they change."""

from collections.abc import Iterator

from attrs import evolve

from orbat.base.text import fold, listed
from orbat.compiler.resolve.expressions.environment import Environment, LoadState
from orbat.compiler.resolve.expressions.fixed_settings import formulas_of, meaning_with, with_values
from orbat.compiler.resolve.statements import exception_lines
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import HouseRule
from orbat.model.ruleset import Setting
from orbat.model.symbols import Symbol, Value


def literal_value(written: tree.Expression) -> Value | None:
    """The value of a setting. None if the expression is more than a number, `yes`, `no` or a name."""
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


def _value_for(setting: Setting, written: tree.Expression) -> Value | None:
    value = literal_value(written)
    if setting.choices:
        return next((choice for choice in setting.choices if fold(choice) == fold(str(value))), None)
    fits = not isinstance(value, str) and isinstance(value, bool) == isinstance(setting.default, bool)
    return value if fits else None


def resolve_set(statement: tree.SetValue, env: Environment) -> Iterator[clauses.SetSetting]:
    if statement.guard:
        env.error(statement.guard.span, "A setting cannot be set under a condition.", code="misplaced")
    for symbol in env.scope.all(statement.name, ("setting",)):
        if not (setting := env.state.settings.get(symbol)):
            continue
        if (value := _value_for(setting, statement.value)) is None:
            otherwise = "yes or no" if isinstance(setting.default, bool) else "a number"
            allowed = listed(setting.choices, "or") or otherwise
            env.error(statement.value.span, f"{symbol.name} must be {allowed}.")
        else:
            yield clauses.SetSetting(statement.span, symbol, value)


def set_lines(file: tree.File) -> Iterator[tree.SetValue]:
    for statement in file.statements:
        lines = statement.block if isinstance(statement, tree.Army) else (statement,)
        yield from (each for each in lines if isinstance(each, tree.SetValue) and each.picks is None)


def note_sets(env: Environment) -> None:
    """A clause is marked when it is resolved, so every `set` must be known before that."""
    state = env.state
    for line in set_lines(env.scope.module.file):
        house_rule = exception_lines.under(line, exception_lines.at_top(env), env).house_rule
        for setting in filter(None, map(state.settings.get, env.scope.called(line.name.text))):
            if (value := _value_for(setting, line.value)) is None:
                continue
            if house_rule:
                fixing = evolve(house_rule, fixes=(setting.symbol, value))
                state.fixed_by.setdefault(setting.symbol, []).append(fixing)
            else:
                state.fixed_in_book[setting.symbol] = value


def with_former_settings(clause: clauses.Clause, env: Environment) -> clauses.Clause:
    """If a later file's `set` changes what the clause says, it is `redefined` as by a `replace define`."""
    state = env.state
    if not state.fixed_by:
        return clause
    used = set(map(model.setting_of, model.everything_in(*formulas_of(clause))))
    sets = [each for setting, rules in state.fixed_by.items() if setting in used for each in rules]
    if not (later := [each for each in sets if each.order > env.file_rank]):
        return clause
    latest = {each.fixes[0]: each for each in later if each.fixes}
    now = dict(each.fixes for each in latest.values() if each.fixes)
    before = [
        {setting: _value_before(order, setting, state) for setting in now}
        for order in sorted({each.order for each in later})
    ]
    if all(meaning_with(clause, values) == meaning_with(clause, now) for values in before):
        return clause
    by: tuple[HouseRule, ...] = tuple(latest.values())
    formerly = tuple(with_values(evolve(clause, redefined=None), values) for values in before)
    if defines := clause.redefined:
        by = (*defines.by, *by)
        formerly = defines.formerly and (*(with_values(old, now) for old in defines.formerly), *formerly)
    return evolve(clause, redefined=clauses.Redefined(by, formerly))


def _value_before(order: int, setting: Symbol, state: LoadState) -> Value:
    earlier = [each.fixes[1] for each in state.fixed_by[setting] if each.fixes and each.order < order]
    return earlier[-1] if earlier else state.fixed_in_book.get(setting, state.settings[setting].default)
