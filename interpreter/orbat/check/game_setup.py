"""The points limit and the settings of one game.

The caller decides first, then the rulebook's `set` lines, and only then the roster's header.
"""

import re
from collections.abc import Iterator

from attrs import evolve

from orbat.base.findings import Finding
from orbat.base.numbers import Exact, simplest
from orbat.base.text import fold, listed
from orbat.describe.values import format_setting
from orbat.engine.picks import TICKS
from orbat.engine.roster_items import GameSetup, HeaderLine
from orbat.model.ruleset import Ruleset, Setting
from orbat.model.symbols import POINTS, Value
from orbat.roster.header import NOT_CONVERTED, WHEN_CONVERTED, names_in, number_in

_TRUTHS = {"yes": True, "no": False, "true": True, "false": False, "y": True, "n": False}


def game_setup(ruleset: Ruleset, header: dict[str, HeaderLine], points: Exact | None) -> GameSetup:
    setup = GameSetup()
    for currency in ruleset.currencies:
        given = points if currency == POINTS else None
        line = _points_line(ruleset, header, setup) if currency == POINTS else header.get(fold(currency))
        _set_limit(currency, line, given, ruleset, setup)
    for setting in ruleset.settings:
        line = header.get(fold(setting.symbol.name))
        setup.settings[setting.symbol] = _setting(setting, line, setup) if line else setting.default
    setup.findings += _warn_of_other_books(ruleset, header)
    setup.findings += _conversion_remarks(header)
    return setup


def _conversion_remarks(header: dict[str, HeaderLine]) -> Iterator[Finding]:
    if line := header.get(fold(NOT_CONVERTED)):
        lacking = f"This list lacks part of the file that it was converted from: {line.value}"
        message = f"{lacking} Add what you want in its place, and then delete this line."
        yield Finding("unknown-name", message, line.line)
    if line := header.get(fold(WHEN_CONVERTED)):
        yield Finding("converted", f"When this list was converted: {line.value}", line.line, "warning")


def _points_line(ruleset: Ruleset, header: dict[str, HeaderLine], setup: GameSetup) -> HeaderLine | None:
    """A game's own name for its points does for `Points` in the key, and for `pts` after the number."""
    name = ruleset.points_name
    found = (header[key] for key in dict.fromkeys((POINTS, fold(name))) if key in header)
    lines = [
        evolve(each, value=re.sub(rf"(?i)\s*{re.escape(name)}$", "", each.value)) if name != POINTS else each
        for each in found
    ]
    if len({number_in(each.value) for each in lines}) > 1:
        message = f"`Points` and `{name}` are the same limit, and the roster gives two. Keep one."
        setup.findings.append(Finding("header", message, lines[1].line))
    return lines[0] if lines else None


def _set_limit(
    currency: str, line: HeaderLine | None, given: Exact | None, ruleset: Ruleset, setup: GameSetup
) -> None:
    stated = number_in(line.value) if line else None
    if line and (stated is None or stated < 0):
        message = f"{line.key} must be a number, such as `{line.key}: 2000`, not `{line.value}`."
        setup.findings.append(Finding("header", message, line.line, "error" if given is None else "warning"))
        stated = None
    if given is not None:
        setup.limits[currency] = simplest(given * TICKS)
    if line is None or stated is None:
        return
    if given is not None or any(limit.value.dimension == currency for limit in ruleset.main.army.set_limits):
        setup.overruled[currency] = simplest(stated * TICKS), line
    else:
        setup.limits[currency] = simplest(stated * TICKS)


def _setting(setting: Setting, line: HeaderLine, setup: GameSetup) -> Value:
    value: Value | None
    if setting.choices:
        value = next((choice for choice in setting.choices if fold(choice) == fold(line.value)), None)
        allowed = listed(setting.choices, "or")
    elif isinstance(setting.default, bool):
        value, allowed = _TRUTHS.get(fold(line.value)), "yes or no"
    else:
        value, allowed = number_in(line.value), "a number"
    name = setting.symbol.name
    if setting.fixed and value != setting.default:
        fixed = format_setting(setting.default)
        message = f"The roster says {name}: {line.value}, but the rules set it to {fixed}."
        setup.findings.append(Finding("overruled", message, line.line, "warning", source=setting.fixed))
    elif value is None:
        setup.findings.append(Finding("header", f"{name} must be {allowed}, not `{line.value}`.", line.line))
    return setting.default if setting.fixed or value is None else value


def _warn_of_other_books(ruleset: Ruleset, header: dict[str, HeaderLine]) -> Iterator[Finding]:
    used = [ruleset.main.symbol, *ruleset.variants]
    stems, names = {file_stem(each.span.source.name) for each in used}, [each.name for each in used]
    for key in ("rulebook", "house rules"):
        for name in names_in(header[key].value) if key in header else ():
            if file_stem(name) not in stems and fold(name) not in map(fold, names):
                message = f"The roster names {name}, but was checked against {listed(names)}."
                yield Finding("overruled", message, header[key].line, "warning")


def file_stem(name: str) -> str:
    """The form in which two ways to name one rulebook's file are equal."""
    return fold(name.replace("\\", "/").rpartition("/")[2].removesuffix(".orbat"))
