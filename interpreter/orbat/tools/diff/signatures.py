"""Numbers clauses and expressions so that two get the same signature if they mean the same.

It reads every field of the model except those named here, so a new field is compared without being added.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping

from attrs import evolve

from orbat.base.text import fold
from orbat.describe.clauses import as_written, quote
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective, Operator, Sign
from orbat.model.symbols import Symbol
from orbat.tools.diff.counterparts import Counterparts

_ModelNode = model.Expression | clauses.Clause | clauses.Choice

# Like a span, these say only how a clause was written. The order that `rank` gives is compared separately.
_IGNORED_FIELDS: dict[type, str] = {
    clauses.Rule: "replaces",
    clauses.Offer: "replaces",
    clauses.Choice: "by",
    clauses.StatChange: "rank",
}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", '"': "", " ": ""}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


class Signatures:
    """Expressions share their parts, so each part is numbered once, and a whole is keyed by those numbers."""

    def __init__(self, counterparts: Counterparts) -> None:
        self._counterparts = counterparts
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[_ModelNode | Symbol, int] = {}

    def of(self, value: object) -> int:
        if isinstance(value, Symbol):
            if value not in self._known:
                self._known[value] = self._number(("symbol", self._counterparts.key(value)))
        elif not isinstance(value, _ModelNode):
            return self._number(self._plain(value))
        elif value not in self._known:
            part = _canonical(value)
            fields = ((name, self._field(part, name, content)) for name, content in _fields(part).items())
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

    def _field(self, part: _ModelNode, name: str, content: object) -> Hashable:
        if not isinstance(content, tuple):
            return self.of(content)
        if name == "block":
            return self.in_any_order(content), self.of(_overlapping_offers(content))
        # The order in `and` and `or` does matter: one operand may guard the next against a division by zero.
        if name in ("choices", "members") or (
            isinstance(part, model.Arithmetic) and part.operator.row.is_commutative
        ):
            return self.in_any_order(content)
        return self.of(content)

    def redefined_words(
        self, old: Iterable[clauses.Clause], new: Iterable[clauses.Clause]
    ) -> list[tuple[str, str, str]]:
        """Words that have a new meaning, such as a `define`'s name, each with its old and new definition."""
        before: dict[tuple[type, str], list[model.Expression]] = {}
        for node in _nodes(old):
            before.setdefault((type(node), normalised(as_written(node.span))), []).append(node)
        found = set()
        for node in _nodes(new):
            namesakes = before.get((type(node), normalised(as_written(node.span))), [])
            if any(self.of(namesake) == self.of(node) for namesake in namesakes):
                continue
            for namesake in (namesake for namesake in namesakes if _operator(namesake) == _operator(node)):
                for was, now in zip(model.parts(namesake), model.parts(node), strict=False):
                    words = quote(was), quote(now)
                    if self.of(was) != self.of(now) and normalised(words[0]) != normalised(words[1]):
                        found.add((as_written(node.span), *words))
        return sorted(found)


def normalised(words: str) -> str:
    """The form in which two ways of typing the same words are equal."""
    return _SIGN.sub(lambda found: _SIGNS[found[0]], fold(words))


def _fields(part: _ModelNode) -> dict[str, object]:
    left_out = "span", _IGNORED_FIELDS.get(type(part))
    return {name: content for name, content in vars(part).items() if name not in left_out}


def _operator(node: model.Expression) -> Operator | Connective | None:
    return node.operator if isinstance(node, model.Arithmetic | model.Logic) else None


def _canonical(part: _ModelNode) -> _ModelNode:
    match part:
        case model.Arithmetic(operator=Operator.DEFINE) | model.Logic(operator=Connective.DEFINE):
            return _canonical(part.operands[0])
        case model.Arithmetic(operator=Operator.AS) if isinstance(
            inner := _canonical(part.operands[0]), model.Literal
        ):
            return evolve(inner, dimension=part.dimension)
        case model.Comparison() if part.sign in (Sign.AT_LEAST, Sign.MORE):
            return evolve(part, sign=part.sign.mirrored, left=part.right, right=part.left)
        case clauses.Offer() if len(part.choices) == 1:
            return evolve(part, apart=False)
    return part


def _overlapping_offers(block: tuple[clauses.Clause, ...]) -> list[clauses.Offer]:
    """The offers that share an entry with another. Their order matters, as the first sets a price."""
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


def _nodes(block: Iterable[clauses.Clause]) -> set[model.Expression]:
    return model.everything_in(*_expressions(tuple(block)))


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
