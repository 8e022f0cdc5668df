"""Exact numbers: whole where they can be, fractions where they must be."""

from fractions import Fraction

from orbat.base.limits import NUMBER_BITS

Exact = int | Fraction

_MAX_DECIMALS = 12


def exact(digits: str) -> Exact:
    return int(digits) if digits.isdecimal() else simplest(Fraction(digits))


def simplest(value: Exact) -> Exact:
    return value.numerator if value.denominator == 1 else value


def divide(dividend: Exact, divisor: Exact) -> Exact:
    quotient, remainder = divmod(dividend, divisor)
    return Fraction(dividend, divisor) if remainder else quotient


def is_huge(value: Exact) -> bool:
    return value.numerator.bit_length() > NUMBER_BITS or value.denominator.bit_length() > NUMBER_BITS


def format_number(value: Exact) -> str:
    """`12`, `4.5` or `66 2/3`: never rounded, so a figure at a bound cannot look like the bound."""
    if value < 0:
        return f"-{format_number(-value)}"
    whole, part = divmod(value, 1)
    if not part:
        return str(whole)
    decimals = part * 10**_MAX_DECIMALS
    if decimals.denominator == 1:
        return f"{whole}.{decimals.numerator:0{_MAX_DECIMALS}d}".rstrip("0")
    return f"{whole} {part}" if whole else str(part)


def for_json(value: Exact) -> int | float:
    return value.numerator if value.denominator == 1 else float(value)
