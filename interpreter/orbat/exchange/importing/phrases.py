"""Conditions and amounts on their way to being text. What is known already is worked out at once."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from attrs import evolve, frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.text import printable
from orbat.compiler.syntax.tokens import is_plain_name

_WIDTH = 100
_ENDLESS = -(10**15)
_OPPOSITES = {"≤": ">", ">": "≤", "≥": "<", "<": "≥", "=": "≠", "≠": "="}


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", printable(" ".join(text.split())))


def quoted(text: str) -> str:
    return '"' + tidy(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


@lru_cache(1 << 16)
def name(text: str) -> str:
    return text if is_plain_name(text) else quoted(text)


def either(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


@frozen
class Comparison:
    left: str
    sign: str
    right: str


@frozen
class Membership:
    """`verb` is `is`, `has`, or `within` for a subject that one of the names has."""

    subject: str
    verb: str
    names: tuple[str, ...]
    holds: bool = True


@frozen
class Junction:
    word: str
    parts: tuple["Test", ...]


Test = bool | Comparison | Membership | Junction


def negated(test: Test) -> Test:
    match test:
        case Comparison():
            return Comparison(test.left, _OPPOSITES[test.sign], test.right)
        case Membership():
            return evolve(test, holds=not test.holds)
        case Junction():
            return Junction("or" if test.word == "and" else "and", tuple(map(negated, test.parts)))
    return not test


def all_of(*tests: Test) -> Test:
    return _joined("and", tests)


def any_of(*tests: Test) -> Test:
    return _joined("or", tests)


def parts_of(test: Test, word: str = "and") -> tuple[Test, ...]:
    return test.parts if isinstance(test, Junction) and test.word == word else (test,)


def _joined(word: str, tests: Iterable[Test]) -> Test:
    decisive, parts = word == "or", dict[object, Test]()
    for part in (part for test in tests for part in parts_of(test, word)):
        if part is decisive:
            return decisive
        if isinstance(part, Membership) and part.holds is decisive:
            # `force is A or force is B` is `force is (A, B)`.
            same = parts.get((part.subject, part.verb))
            names = (*same.names, *part.names) if isinstance(same, Membership) else part.names
            parts[part.subject, part.verb] = evolve(part, names=tuple(dict.fromkeys(names)))
        elif not isinstance(part, bool):
            parts[part] = part
    return (
        Junction(word, tuple(parts.values())) if len(parts) > 1 else next(iter(parts.values()), not decisive)
    )


def said(test: Test) -> str:
    match test:
        case Comparison():
            return f"{test.left} {test.sign} {test.right}"
        case Membership(verb="within"):
            return f"{either(test.names)} has {'' if test.holds else 'no '}{test.subject}"
        case Membership():
            verb = test.verb if test.holds else {"is": "is not", "has": "has no"}[test.verb]
            return f"{test.subject} {verb} {either(test.names)}"
        case Junction():
            words = (f"({said(part)})" if isinstance(part, Junction) else said(part) for part in test.parts)
            return f" {test.word} ".join(words)
    return "yes" if test else "no"


def when(test: Test) -> str:
    """What ends a clause that holds only so far."""
    if test is True:
        return ""
    if all(isinstance(part, Membership) and not part.holds for part in parts_of(test)):
        return f" unless {said(negated(test))}"
    return f" when {said(test)}"


@frozen
class Choice:
    test: Test
    then: "Amount"
    otherwise: "Amount"


@frozen
class Total:
    terms: tuple["Amount", ...]


@frozen
class Repeated:
    """`per` is what follows that word."""

    each: Exact
    per: str


@frozen
class Adjusted:
    """`how` is `×`, `/`, `modulo`, `least of` or `greatest of`."""

    how: str
    amount: "Amount"
    by: "Amount"


Amount = Exact | Choice | Total | Repeated | Adjusted


def choice(test: Test, then: Amount, otherwise: Amount) -> Amount:
    if isinstance(test, bool) or then == otherwise:
        return then if test else otherwise
    if isinstance(otherwise, Choice) and otherwise.then == then:
        return Choice(any_of(otherwise.test, test), then, otherwise.otherwise)
    return Choice(test, then, otherwise)


def total(*amounts: Amount) -> Amount:
    terms = [term for each in amounts for term in (each.terms if isinstance(each, Total) else (each,))]
    fixed = sum(term for term in terms if isinstance(term, Exact))
    terms = [*([fixed] if fixed else []), *(term for term in terms if not isinstance(term, Exact))]
    return Total(tuple(terms)) if len(terms) > 1 else terms[0] if terms else 0


def product(first: Amount, second: Amount) -> Amount:
    if isinstance(first, Exact) and isinstance(second, Exact):
        return first * second
    return second if first == 1 else first if second == 1 else Adjusted("×", first, second)


def without(amount: Amount, unwanted: Callable[[Exact], bool]) -> tuple[Test, Amount]:
    """When the amount is none of the unwanted numbers, and what it is then."""
    if not isinstance(amount, Choice):
        return not (isinstance(amount, Exact) and unwanted(amount)), amount
    (first, then), (second, otherwise) = without(amount.then, unwanted), without(amount.otherwise, unwanted)
    if first is False:
        return all_of(negated(amount.test), second), otherwise
    if second is False:
        return all_of(amount.test, first), then
    test = all_of(any_of(negated(amount.test), first), any_of(amount.test, second))
    return test, choice(amount.test, then, otherwise)


def may_be_negative(amount: Amount) -> bool:
    return _lowest(amount) < 0


def _lowest(amount: Amount) -> Exact:
    match amount:
        case Choice():
            return min(_lowest(amount.then), _lowest(amount.otherwise))
        case Total():
            return sum(map(_lowest, amount.terms))
        case Repeated():
            return 0 if amount.each >= 0 else _ENDLESS
        case Adjusted(how="greatest of"):
            return max(_lowest(amount.amount), _lowest(amount.by))
        case Adjusted():
            return 0 if min(_lowest(amount.amount), _lowest(amount.by)) >= 0 else _ENDLESS
    return amount


def size(value: Amount | Test) -> tuple[int, int]:
    """How many parts it has when written, and how deep they nest."""
    match value:
        case Choice():
            # What follows `else` needs no brackets, so it may run on further.
            parts, depth = size(value.otherwise)
            inner = [size(value.then), (parts, depth - 1)]
        case Total():
            inner = list(map(size, value.terms))
        case Adjusted():
            inner = [size(value.amount), size(value.by)] * (2 if value.how == "modulo" else 1)
        case Junction():
            inner = list(map(size, value.parts))
        case _:
            return 1, 0
    return 1 + sum(parts for parts, _ in inner), 2 + max(depth for _, depth in inner)


def listing(opening: str, items: Iterable[str]) -> str:
    """A statement that ends in a list, which goes on over several lines if it is long."""
    lines = [opening]
    for place, item in enumerate(items):
        lines[-1] += "," * bool(place)
        if place and len(lines[-1]) + len(item) > _WIDTH:
            lines.append("   ")
        lines[-1] += f" {item}"
    return "\n".join(lines)


def figure(amount: Amount, unit: str = "") -> str:
    match amount:
        case Choice():
            return (
                f"if {said(amount.test)} then {term(amount.then, unit)} else {figure(amount.otherwise, unit)}"
            )
        case Total():
            terms = (term(each, unit) for each in amount.terms)
            first, *others = sorted(terms, key=lambda each: each[0] == "-")
            return first + "".join(f" - {each[1:]}" if each[0] == "-" else f" + {each}" for each in others)
        case Repeated():
            return f"{figure(amount.each, unit)} per {amount.per}"
        case Adjusted(how="×" | "/"):
            return f"{bracketed(amount.amount, unit)} {amount.how} {bracketed(amount.by)}"
        case Adjusted(how="modulo"):
            quotient = f"round down ({bracketed(amount.amount)} / {bracketed(amount.by)})"
            return f"({term(amount.amount, unit)} - {bracketed(amount.by, unit)} × {quotient})"
        case Adjusted():
            return f"{amount.how} ({figure(amount.amount, unit)}, {figure(amount.by, unit)})"
    is_one = abs(amount) == 1 and unit in ("points", "models")
    return f"{format_number(amount)} {unit[:-1] if is_one else unit}".rstrip()


def term(amount: Amount, unit: str = "") -> str:
    """As a part of a sum or a side of a comparison."""
    return f"({figure(amount, unit)})" if isinstance(amount, Choice) else figure(amount, unit)


def bracketed(amount: Amount, unit: str = "") -> str:
    return figure(amount, unit) if isinstance(amount, Exact) and amount >= 0 else f"({figure(amount, unit)})"
