"""The things that a rulebook or a player asks of an army, each of which may be to blame if there is none."""

from attrs import field, frozen

from orbat.base.spans import Span
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry


@frozen
class Cause:
    """Rules, limits and bans are `outright`, and tell a player more than an offer does."""

    words: str
    span: Span | None = None
    say: str = field(default="", eq=False)
    outright: bool = False

    def __str__(self) -> str:
        place = f" ({self.span.where})" if self.span else ""
        return f"{self.words}{place}: {self.say}" if self.say else f"{self.words}{place}."


def of_rule(rule: clauses.Rule) -> Cause:
    return Cause(f'The rule "{rule.name}"', rule.span, rule.say or rule.test.span.text, outright=True)


def of_offer(offer: clauses.Offer, holder: str) -> Cause:
    return Cause(f"What {holder} {'must' if offer.must else 'may'} take", offer.span, offer.span.text)


def of_limit(resolved: ResolvedEntry) -> Cause:
    span = resolved.limits[0][0].span
    return Cause(f"The limit on {resolved.symbol.name}", span, span.text, outright=True)


def of_spending(currency: str) -> Cause:
    return Cause(f"The {currency} limit", outright=True)
