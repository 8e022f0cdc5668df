"""Figures and bounds in a player's words."""

from orbat.base.numbers import Exact, format_number
from orbat.engine.picks import unscaled
from orbat.model.operators import Sign
from orbat.model.symbols import MODELS, POINTS, UNITS, Value

_BOUNDS = {Sign.AT_MOST: "allowed", Sign.AT_LEAST: "needed", Sign.EQUAL: "needed"}


def format_value(value: Value, dimension: str) -> str:
    """`300 points`, `1 model` or `3`, from a value as the engine holds it."""
    if isinstance(value, str):
        return value
    number = unscaled(value, dimension)
    unit = dimension.removesuffix("s") if number == 1 and dimension in (POINTS, MODELS, UNITS) else dimension
    return f"{format_number(number)} {unit}".rstrip()


def format_setting(value: Value) -> str:
    """A setting's or a stat's value as a roster's header writes it: `yes`, `Winter` or `4.5`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else format_number(value)


def so_many(value: Value, dimension: str, of: str) -> str:
    """`3 Cannon` or `55 points of Relic`."""
    return f"{format_value(value, dimension)} {'of ' if dimension else ''}{of}" if value else f"no {of}"


def format_without_unit(value: Value, dimension: str) -> str:
    return value if isinstance(value, str) else format_number(unscaled(value, dimension))


def against(measured: str, found: Value, sign: Sign, bound: Value, dimension: str, working: str = "") -> str:
    """`<measured>; at most 250 are allowed (25% of 1000). That is 50 over.`"""
    shown = format_without_unit(bound, dimension)
    if isinstance(found, str) or isinstance(bound, str):
        return spelt_out(measured, sign, shown, working)
    if sign not in _BOUNDS:
        return spelt_out(measured, sign, shown, working) + _miss(found, sign, bound, dimension)
    if not bound and sign is not Sign.AT_LEAST:
        allowed = "none is allowed"
    else:
        allowed = f"{sign.english} {shown} {'is' if shown == '1' else 'are'} {_BOUNDS[sign]}"
    return f"{measured}; {allowed}{f' ({working})' if working else ''}.{_miss(found, sign, bound, dimension)}"


def spelt_out(measured: str, sign: Sign, bound: str, working: str) -> str:
    """For a figure that is no number of things: `<measured>; it must be at most 1275 (Year).`"""
    must = {Sign.EQUAL: "be", Sign.UNEQUAL: "not be"}.get(sign, f"be {sign.english}")
    return f"{measured}; it must {must} {bound}{f' ({working})' if working else ''}."


def _miss(found: Exact, sign: Sign, bound: Exact, dimension: str) -> str:
    if found > bound and sign.sets_maximum:
        return f" That is {format_without_unit(found - bound, dimension)} over."
    if found < bound and sign.sets_minimum:
        return f" That is {format_without_unit(bound - found, dimension)} short."
    return ""
