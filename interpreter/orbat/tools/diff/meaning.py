"""What a clause or an expression means, as a number that is equal wherever the meaning is.

It reads every field of the model but those named here, so a new field is compared from its first day.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping

from attrs import evolve

from orbat.base.text import fold
from orbat.describe.phrasing import as_written, expression_words
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective, Operator, Sign
from orbat.model.symbols import Symbol
from orbat.tools.diff.identities import Identities

Part = model.Expression | clauses.Clause | clauses.Choice

# Beside its span, what says only how a clause was written. The order that `rank` gives is compared by itself.
_INCIDENTAL: dict[type, str] = {
    clauses.Rule: "replaces",
    clauses.Offer: "replaces",
    clauses.Choice: "by",
    clauses.StatChange: "rank",
}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", '"': "", " ": ""}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


class Meanings:
    """Expressions share their parts, so each is numbered once and stands in its users by that number."""

    def __init__(self, identities: Identities) -> None:
        self._identities = identities
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[Part | Symbol, int] = {}

    def of(self, value: object) -> int:
        if isinstance(value, Symbol):
            if value not in self._known:
                self._known[value] = self._number(("thing", self._identities.key(value)))
        elif not isinstance(value, Part):
            return self._number(self._plain(value))
        elif value not in self._known:
            part = _plainest(value)
            fields = ((name, self._field(part, name, held)) for name, held in _fields(part).items())
            self._known[value] = self._number((type(part).__name__, *fields))
        return self._known[value]

    def in_any_order(self, values: Iterable[object]) -> int:
        return self._number(("any order", *sorted(map(self.of, values))))

    def _number(self, meaning: Hashable) -> int:
        return self._numbers.setdefault(meaning, len(self._numbers))

    def _plain(self, value: object) -> Hashable:
        match value:
            case str():
                return "text", fold(value)
            case bool():
                return "truth", value
            case tuple() | list():
                return "in order", *map(self.of, value)
            case frozenset():
                return "set", self.in_any_order(value)
            case Mapping():
                return "set", self.in_any_order(value.items())
        return "figure", value

    def _field(self, part: Part, name: str, held: object) -> Hashable:
        if not isinstance(held, tuple):
            return self.of(held)
        if name == "block":
            return self.in_any_order(held), self.of(_contending(held))
        # Not `and` and `or`: the first of their operands may guard the second against a division by zero.
        if name in ("choices", "members") or (
            isinstance(part, model.Arithmetic) and part.operator.row.is_commutative
        ):
            return self.in_any_order(held)
        return self.of(held)

    def hidden_changes(
        self, old: Iterable[clauses.Clause], new: Iterable[clauses.Clause]
    ) -> list[tuple[str, str, str]]:
        """Where the same words have a new meaning: those words, and what they stood for and stand for."""
        before: dict[tuple[type, str], list[model.Expression]] = {}
        for node in _nodes(old):
            before.setdefault((type(node), wording(as_written(node.span))), []).append(node)
        found = set()
        for node in _nodes(new):
            twins = before.get((type(node), wording(as_written(node.span))), [])
            if any(self.of(twin) == self.of(node) for twin in twins):
                continue
            for twin in (twin for twin in twins if _operator(twin) == _operator(node)):
                for was, now in zip(model.parts(twin), model.parts(node), strict=False):
                    words = expression_words(was), expression_words(now)
                    if self.of(was) != self.of(now) and wording(words[0]) != wording(words[1]):
                        found.add((as_written(node.span), *words))
        return sorted(found)


def wording(words: str) -> str:
    """The form in which two ways of typing the same words are equal."""
    return _SIGN.sub(lambda found: _SIGNS[found[0]], fold(words))


def _fields(part: Part) -> dict[str, object]:
    left_out = "span", _INCIDENTAL.get(type(part))
    return {name: held for name, held in vars(part).items() if name not in left_out}


def _operator(node: model.Expression) -> Operator | Connective | None:
    return node.operator if isinstance(node, model.Arithmetic | model.Logic) else None


def _plainest(part: Part) -> Part:
    match part:
        case model.Arithmetic(operator=Operator.DEFINE) | model.Logic(operator=Connective.DEFINE):
            return _plainest(part.operands[0])
        case model.Arithmetic(operator=Operator.AS) if isinstance(
            inner := _plainest(part.operands[0]), model.Literal
        ):
            return evolve(inner, dimension=part.dimension)
        case model.Comparison() if part.sign in (Sign.AT_LEAST, Sign.MORE):
            return evolve(part, sign=part.sign.mirrored, left=part.right, right=part.left)
        case clauses.Offer() if len(part.choices) == 1:
            return evolve(part, apart=False)
    return part


def _contending(block: tuple[clauses.Clause, ...]) -> list[clauses.Offer]:
    """The offers that list an entry which another lists too: there the first sets the price."""
    offers = [
        (each, {choice.symbol for choice in each.choices})
        for each in block
        if isinstance(each, clauses.Offer)
    ]
    return [
        offer
        for offer, listed in offers
        if any(other is not offer and listed & also for other, also in offers)
    ]


def _nodes(said: Iterable[clauses.Clause]) -> set[model.Expression]:
    return model.everything_in(*_expressions(tuple(said)))


def _expressions(value: object) -> Iterator[model.Expression]:
    match value:
        case model.Expression():
            yield value
        case clauses.Clause() | clauses.Choice():
            yield from _expressions(tuple(_fields(value).values()))
        case Mapping():
            yield from value.values()
        case tuple():
            for each in value:
                yield from _expressions(each)
