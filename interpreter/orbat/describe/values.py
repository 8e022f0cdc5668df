"""Puts single values, and a value beside its bound, into words."""

import re

from orbat.base.numbers import Exact, format_number
from orbat.engine.picks import unscaled
from orbat.model.operators import Sign
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import MODELS, POINTS, UNITS, Symbol, Value

_PARTICIPLES = {Sign.AT_MOST: "allowed", Sign.AT_LEAST: "needed", Sign.EQUAL: "needed"}


def format_amount(number: Exact, dimension: str) -> str:
    """`300 points`, `1 model` or `3`. A currency is given in whole units, not in ticks."""
    unit = dimension.removesuffix("s") if number == 1 and dimension in (POINTS, MODELS, UNITS) else dimension
    return f"{format_number(number)} {unit}".rstrip()


def format_value(value: Value, dimension: str) -> str:
    """The same, for a value as the engine holds it: text, or a number with currencies in ticks."""
    return value if isinstance(value, str) else format_amount(unscaled(value, dimension), dimension)


def format_without_unit(value: Value, dimension: str) -> str:
    return value if isinstance(value, str) else format_number(unscaled(value, dimension))


def format_amount_of(value: Value, dimension: str, what: str) -> str:
    """`3 Cannon`, `55 points of Relic` or `no Cannon`."""
    return f"{format_value(value, dimension)} {'of ' if dimension else ''}{what}" if value else f"no {what}"


def format_setting(value: Value) -> str:
    """A setting's value as a roster's header writes it: `yes`, `Winter` or `4.5`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else format_number(value)


def format_stat(stat: Symbol, value: Value, ruleset: Ruleset) -> str:
    """A dice roll is held as a number, and gets its plus sign back here: `5+`."""
    is_roll = stat in ruleset.rolls and not isinstance(value, str)
    return format_setting(value) + ("+" if is_roll else "")


def compare_with_bound(
    measured: str, found: Value, sign: Sign, bound: Value, dimension: str, working: str = ""
) -> str:
    """`<measured>; at most 250 are allowed (25% of 1000). That is 50 over.` The bracket is the `working`."""
    shown = format_without_unit(bound, dimension)
    if isinstance(found, str) or isinstance(bound, str):
        return state_requirement(measured, sign, shown, working)
    excess = _excess(found, sign, bound, dimension)
    if sign not in _PARTICIPLES:
        return state_requirement(measured, sign, shown, working) + excess
    if not bound and sign is not Sign.AT_LEAST:
        allowed = "none is allowed"
    else:
        allowed = f"{sign.english} {shown} {'is' if shown == '1' else 'are'} {_PARTICIPLES[sign]}"
    return f"{measured}; {allowed}{in_brackets(working)}.{excess}"


def state_requirement(measured: str, sign: Sign, bound: str, working: str) -> str:
    """For a value that does not count things: `<measured>; it must be at most 1275 (Year).`"""
    must = {Sign.EQUAL: "be", Sign.UNEQUAL: "not be"}.get(sign, f"be {sign.english}")
    return f"{measured}; it must {must} {bound}{in_brackets(working)}."


def _excess(found: Exact, sign: Sign, bound: Exact, dimension: str) -> str:
    if found > bound and sign.sets_maximum:
        return f" That is {format_without_unit(found - bound, dimension)} over."
    if found < bound and sign.sets_minimum:
        return f" That is {format_without_unit(bound - found, dimension)} short."
    return ""


def in_brackets(words: str) -> str:
    """` (words)` with its leading space, or nothing if there are no words."""
    return f" ({words})" if words else ""


def capitalised(words: str) -> str:
    """Only the first letter is changed, even if it stands after opening brackets."""
    return re.sub(r"^\(*.", lambda start: start[0].upper(), words)


def sentence(words: str) -> str:
    return f"{capitalised(words)}."
