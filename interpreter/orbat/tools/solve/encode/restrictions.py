"""The things that a rulebook or a player demands of an army, named so that a conflict can be explained."""

from attrs import field, frozen

from orbat.base.spans import Span
from orbat.model import clauses
from orbat.model.ruleset import Doubt, ResolvedEntry


@frozen
class Restriction:
    """`words` can stand in the middle of a sentence.

    An explanation names `preferred` ones where it can: a rule tells a player more than an offer does.
    """

    words: str
    span: Span | None = None
    detail: str = field(default="", eq=False)
    preferred: bool = False

    @property
    def title(self) -> str:
        return self.words[0].upper() + self.words[1:]

    def __str__(self) -> str:
        place = f" ({self.span.where})" if self.span else ""
        return f"{self.title}{place}: {self.detail}" if self.detail else f"{self.title}{place}."


KEEPING = Restriction("keeping all that the roster has", detail="Fix can change that.")


def of_rule(rule: clauses.Rule) -> Restriction:
    return Restriction(f'the rule "{rule.name}"', rule.span, rule.say or rule.test.span.text, preferred=True)


def of_offer(offer: clauses.Offer, holder: str) -> Restriction:
    return Restriction(f"what {holder} {'must' if offer.must else 'may'} take", offer.span, offer.span.text)


def of_limit(resolved: ResolvedEntry) -> Restriction:
    span = resolved.limits[0][0].span
    return Restriction(f"the limit on {resolved.symbol.name}", span, span.text, preferred=True)


def of_ban(ban: clauses.Ban) -> Restriction:
    return Restriction(f"the ban on {ban.span.text}", ban.span, preferred=True)


def of_house_rule(clause: clauses.Clause) -> Restriction:
    detail = "The variant does not say whether an exception to it stands."
    return Restriction(f"the house rule `{clause.span.text}`", clause.span, detail, preferred=True)


def of_doubt(doubt: Doubt) -> Restriction:
    return Restriction("an unclear line", doubt.problem.span, doubt.problem.message, preferred=True)


def of_spending(currency: str) -> Restriction:
    return Restriction(f"the {currency} limit", preferred=True)
