"""Clauses in a player's words, as plain text.

Fixed prices and limits are worked out, so `usual - 0.5` reads as `4.5 points per model`. Any other
expression keeps its author's own wording, with the names of its `define`s.
"""

import re
from collections.abc import Iterable

from attrs import evolve

from orbat.analysis.bounds import Amount, fixed_limit, fixed_price
from orbat.base.spans import Span
from orbat.describe.values import format_setting, format_value
from orbat.engine.picks import scale
from orbat.engine.plans import Engine
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Ruleset, Setting, Tiers

_COMMENT = re.compile(r'("[^"\n]*"|“[^”\n]*”)|#.*')

NO_LIMIT = "any number"


def as_written(span: Span) -> str:
    """On one line, without the comments that brackets may hold."""
    text = span.source.text[span.start : span.end]
    return " ".join(_COMMENT.sub(lambda found: found[1] or "", text).split())


def expression_words(node: model.Expression) -> str:
    if isinstance(node, model.Literal) and not isinstance(node.value, str):
        return amount_words((node.value, node.dimension))
    return as_written(node.span)


def amount_words(amount: Amount) -> str:
    number, dimension = amount
    return format_value(number * scale(dimension), dimension)


def condition_words(clause: clauses.Clause) -> str:
    """` when this has Mount`, with its leading space, or nothing."""
    return f" {as_written(clause.when.span)}" if clause.when else ""


def price_words(price: clauses.Price) -> str:
    return " + ".join(dict.fromkeys(map(expression_words, price.values())))


def cost_words(costs: Tiers[clauses.Cost], engine: Engine, sized: bool = False) -> str:
    """`4.5 points per model`, `free`, or `5 points when …, otherwise 4 points`."""
    basis = _basis(costs[0][0], sized) if costs else " per model" * sized
    if (amounts := fixed_price(costs, engine.ruleset)) is not None:
        return (" + ".join(map(amount_words, amounts)) or ("0 points" if sized else "free")) + basis
    first = ", or ".join(
        price_words(cost.price) + _basis(cost, sized) + condition_words(cost) for cost in costs[0]
    )
    figures = [share for cost in costs[0] for share in cost.price.values()]
    return _falling_back(first, costs[0][0], figures, cost_words(costs[1:], engine, sized))


def _basis(cost: clauses.Cost, sized: bool) -> str:
    return " for all models" if cost.for_all_models else " per model" * sized


def limit_words(limits: Tiers[clauses.Limit], engine: Engine) -> str:
    """`2`, `8 to 24` or `any number`."""
    if (bounds := fixed_limit(limits)) is not None:
        return " to ".join(amount_words(bound) for bound in bounds if bound) or NO_LIMIT
    first = ", or ".join(_bounds(limit) + condition_words(limit) for limit in limits[0])
    figures = [bound for limit in limits[0] for bound in (limit.minimum, limit.maximum) if bound]
    return _falling_back(first, limits[0][0], figures, limit_words(limits[1:], engine))


def category_words(labels: Tiers[clauses.Label]) -> str:
    """Of an entry's `in`, or of its `charged to`."""
    if not labels:
        return "none"
    first = ", or ".join(label.symbol.name + condition_words(label) for label in labels[0])
    return _falling_back(first, labels[0][0], [], category_words(labels[1:]))


def _falling_back(words: str, clause: clauses.Clause, figures: list[model.Quantity], rest: str) -> str:
    if model.has_usual(*figures):
        return f"{words}, where usual is {rest}"
    return f"{words}, otherwise {rest}" if clause.when else words


def _bounds(limit: clauses.Limit) -> str:
    return (
        " to ".join(expression_words(bound) for bound in (limit.minimum, limit.maximum) if bound) or NO_LIMIT
    )


def profile_words(values: Iterable[clauses.ProfileValue], ruleset: Ruleset) -> str:
    """One stat's values, the strongest first."""
    return ", otherwise ".join(
        format_setting(each.value)
        + "+" * (each.stat in ruleset.rolls and not isinstance(each.value, str))
        + condition_words(each)
        for each in values
    )


def setting_words(setting: Setting) -> str:
    return format_setting(setting.default) + (", fixed" if setting.fixed else " unless agreed otherwise")


def included_words(included: clauses.Including) -> str:
    return _numbered(included.number or 0, included.entry.name) + condition_words(included)


def rule_words(rule: clauses.Rule) -> str:
    """What it demands, without its name."""
    return expression_words(rule.test) + condition_words(rule)


def rule_title(rule: clauses.Rule) -> str:
    return f"{'advice' if rule.advice else 'rule'} {rule.name}"


def offer_opening(offer: clauses.Offer) -> str:
    """All that stands before the choices: `each model may take one of`, or `may swap 2 Bow for`."""
    minimum, maximum = (bound and expression_words(bound) for bound in (offer.minimum, offer.maximum))
    if offer.apart or (
        maximum == "1" and len(offer.choices) == 1 and minimum == ("1" if offer.must else None)
    ):
        how_many = "any of" if any(choice.by for choice in offer.choices) else ""
    elif maximum == "1" and minimum == ("1" if offer.must else None):
        how_many = "one of"
    elif minimum and maximum:
        how_many = f"{minimum} of" if minimum == maximum and offer.must else f"{minimum} to {maximum} of"
    else:
        how_many = (
            f"at least {minimum} of" if minimum else f"up to {maximum} of" if maximum else "any number of"
        )
    verb = ("each model " if offer.each_model else "") + ("must" if offer.must else "may")
    if given_up := offer.given_up:
        how_many = "" if how_many == "one of" else how_many
        words = [verb, "swap", how_many, _numbered(given_up.number, given_up.symbol.name, 1), "for"]
    else:
        words = [verb, "take", how_many]
    return " ".join(filter(None, words))


def choice_words(choice: clauses.Choice) -> str:
    """One entry of an offer, or the kind by which the offer lists it."""
    return (
        _numbered(choice.number, (choice.by or choice.symbol).name, 1)
        + (f" from {choice.book.name}" if choice.book else "")
        + (f" as {choice.category.name}" if choice.category else "")
        + (f" at {price_words(choice.price)}" if choice.price is not None else "")
    )


def offer_words(offer: clauses.Offer, ruleset: Ruleset, by_entry: bool = False) -> str:
    """With `by_entry`, each kind is written out as its entries."""
    if by_entry:
        offer = evolve(offer, choices=tuple(evolve(choice, by=None) for choice in offer.choices))
    choices = ", ".join(dict.fromkeys(map(choice_words, offer.choices)))
    block = "; ".join(clause_words(clause, ruleset) for clause in offer.block)
    return f"{offer_opening(offer)} {choices}{condition_words(offer)}" + (
        f" (then: {block})" if block else ""
    )


def clause_words(clause: clauses.Clause, ruleset: Ruleset) -> str:
    """Any one clause, on its own."""
    match clause:
        case clauses.Offer():
            return offer_words(clause, ruleset)
        case clauses.Rule():
            return f"{rule_title(clause)}: {rule_words(clause)}"
        case clauses.Including():
            return f"{clause.word} {included_words(clause)}"
        case clauses.ProfileValue():
            return f"{clause.stat.name} {profile_words([clause], ruleset)}"
        case clauses.Cost():
            words = f"cost {price_words(clause.price)}{_basis(clause, clause.per_model)}"
        case clauses.Limit():
            words = f"limit {_bounds(clause)}"
        case clauses.Label():
            words = f"{clause.word} {clause.symbol.name}"
        case clauses.Text():
            words = f'{clause.word} "{clause.text}"'
        case clauses.Ban():
            words = f"ban {as_written(clause.span)}"
        case clauses.Show():
            words = f"show {clause.label}: {expression_words(clause.value)}"
        case clauses.SetLimit():
            words = f"set {clause.value.dimension} limit: {expression_words(clause.value)}"
        case clauses.StatChange():
            whose = "" if clause.picks.span == clause.span else f" of {expression_words(clause.picks)}"
            words = f"set {clause.stat.name}{whose}: {expression_words(clause.value)}"
        case _:
            return as_written(clause.span)
    return words + condition_words(clause)


def _numbered(number: int, name: str, unspoken: int = 0) -> str:
    return name if number == unspoken else f"{number} {name}"
