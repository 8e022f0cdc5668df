"""Puts clauses into words that stay close to the author's, for `orbat diff` and the editor.

A price or a limit that is the same in every roster is worked out, so `usual - 0.5` reads as `4.5 points per
model`. Any other expression is quoted as written. The army book's fuller English is in english_clauses.py.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import frozen

from orbat.analysis.bounds import fixed_limit, fixed_price
from orbat.base.spans import Span
from orbat.describe.picks import numbered_name
from orbat.describe.values import format_amount, format_setting, format_stat
from orbat.engine.entries import Engine, Option
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.currencies import unit_of
from orbat.model.ruleset import C, Ruleset, Setting, Tiers

NO_LIMIT = "any number"
FREE = "free"

_STRING_OR_COMMENT = re.compile(r'("[^"\n]*"|“[^”\n]*”)|#.*')


class ClauseText(NamedTuple):
    """A clause as a label and the words after it, such as `limit` and `1 to 3`."""

    label: str
    words: str
    separator: str = " "

    def __str__(self) -> str:
        return self.label + self.separator + self.words


@frozen
class ClauseDescriber:
    """The methods up to `_range` are the style, which the army book's subclass replaces."""

    ruleset: Ruleset

    # What stands between the clauses of one tier.
    _OR = ", or "

    def _before_weaker(self, tier: Sequence[clauses.Clause]) -> str:
        return ", where usual is " if any(map(builds_on_usual, tier)) else ", otherwise "

    def figure(self, node: model.Quantity) -> str:
        return quote(node)

    def guard(self, clause: clauses.Clause) -> str:
        """` when this has Mount` with its leading space, or nothing."""
        return f" {as_written(clause.when.span)}" if clause.when else ""

    def _amounts(self, price: clauses.Price) -> str:
        return " + ".join(dict.fromkeys(map(self.figure, price.values())))

    def _range(self, minimum: model.Quantity | None, maximum: model.Quantity | None) -> str:
        if minimum and not maximum:
            return f"at least {self.figure(minimum)}"
        return " to ".join(self.figure(bound) for bound in (minimum, maximum) if bound) or NO_LIMIT

    def price(self, costs: Tiers[clauses.Cost], sized: bool) -> str:
        """`4.5 points per model`, `free`, or `5 points when …, otherwise 4 points`."""
        on_models = any(cost.on_models for tier in costs for cost in tier)
        if (amounts := None if on_models else fixed_price(costs, self.ruleset)) is None:
            strongest = [self._amounts(cost.price) + price_basis(cost, sized) for cost in costs[0]]
            if len(costs) == 1 and costs[0][0].on_models:
                return self._tiers(costs, strongest, lambda weaker: "the price of its models")
            return self._tiers(costs, strongest, lambda weaker: self.price(weaker, sized))
        parts = (format_amount(number, unit_of(currency, self.ruleset)) for number, currency in amounts)
        words = " + ".join(parts) or (format_amount(0, self.ruleset.points_name) if sized else FREE)
        return words + price_basis(costs[0][0] if costs else None, sized)

    def limit(self, limits: Tiers[clauses.Limit]) -> str:
        """`2`, `8 to 24` or `any number`."""
        if (bounds := fixed_limit(limits)) is None:
            strongest = [self._range(limit.minimum, limit.maximum) for limit in limits[0]]
            return self._tiers(limits, strongest, self.limit)
        literals = (bound and model.Literal(limits[0][0].span, bound[1], bound[0]) for bound in bounds)
        return self._range(*literals)

    def category(self, labels: Tiers[clauses.Label], otherwise: str = "none") -> str:
        """For an entry's `in` clauses, or its `charged to` clauses."""
        if not labels:
            return otherwise
        strongest = [label.symbol.name for label in labels[0]]
        return self._tiers(labels, strongest, lambda weaker: self.category(weaker, otherwise))

    def _tiers(self, tiers: Tiers[C], strongest: list[str], rest: Callable[[Tiers[C]], str]) -> str:
        """The words for the strongest tier, and the `rest` if it has a condition or builds on `usual`."""
        words = self._OR.join(text + self.guard(each) for text, each in zip(strongest, tiers[0], strict=True))
        if tiers[0][0].when or any(map(builds_on_usual, tiers[0])):
            words += self._before_weaker(tiers[0]) + rest(tiers[1:])
        return words

    def profile(self, values: Sequence[clauses.ProfileValue]) -> dict[str, str]:
        """By the stat's name and in the order of the ruleset's stats, its values, the strongest first."""
        by_stat = {stat: [each for each in values if each.stat is stat] for stat in self.ruleset.stats}
        return {stat.name: self.alternatives(same) for stat, same in by_stat.items() if same}

    def alternatives(self, alternatives: Iterable[clauses.Clause]) -> str:
        """Clauses of which the first that holds decides, without their label."""
        return ", otherwise ".join(self.clause(each).words for each in alternatives)

    def included(self, included: Iterable[clauses.Including]) -> str:
        """`Sword, 2 Pistol`, for `has`, `brings` or `default` clauses."""
        return ", ".join(self.clause(each).words for each in included)

    def offer(self, offer: clauses.Offer, by_entry: bool = False) -> ClauseText:
        """Its label is `may` or `must`. With `by_entry`, each kind is written out as its entries."""
        named = {each: each.symbol if by_entry else each.by or each.symbol for each in offer.choices}
        listed = (self.choice(each, symbol.name) for each, symbol in named.items())
        action = _offer_action(offer, names_a_kind=not by_entry and any(each.by for each in offer.choices))
        block = "; ".join(str(self.clause(clause)) for clause in offer.block)
        words = f"{action} {', '.join(dict.fromkeys(listed))}{self.guard(offer)}"
        return ClauseText(offer_verb(offer), f"{words} (then: {block})" if block else words)

    def choice(self, choice: clauses.Choice, name: str) -> str:
        """One thing that an offer lists. `name` is that of the entry, or of the kind that it is listed by."""
        words = _counted(choice.number, name)
        if choice.book:
            words += f" from {choice.book.name}"
        if choice.category:
            words += f" as {choice.category.name}"
        return words if choice.price is None else f"{words} at {self._amounts(choice.price)}"

    def clause(self, clause: clauses.Clause) -> ClauseText:
        """Any one clause, by itself."""
        separator = " "
        match clause:
            case clauses.Offer():
                return self.offer(clause)
            case clauses.Rule():
                label = f"{'advice' if clause.advice else 'rule'} {clause.name}"
                words, separator = quote(clause.test), ": "
                words += ", in each force" if isinstance(clause.test, model.EachForce) else ""
            case clauses.Including():
                label, words = clause.word, numbered_name(clause.entry.name, clause.number)
            case clauses.ProfileValue():
                label, words = clause.stat.name, format_stat(clause.stat, clause.value, self.ruleset)
            case clauses.Cost():
                label, words = "cost", self._amounts(clause.price) + price_basis(clause, clause.per_model)
            case clauses.Limit():
                label, words = "limit", self._range(clause.minimum, clause.maximum)
            case clauses.Label():
                label, words = clause.word, clause.symbol.name
            case clauses.Text():
                label, words = clause.word, f'"{clause.text}"'
            case clauses.Unlock():
                label, words = f"{clause.subject} unlocks", clause.words
            case clauses.Ban():
                label, words = "ban", as_written(clause.span)
            case clauses.Show():
                label, words, separator = f"show {clause.label}", quote(clause.value), ": "
            case clauses.Print():
                label, _, words = as_written(clause.span).partition(" ")
                return ClauseText(label, words)
            case clauses.SetLimit():
                label, words, separator = f"set {clause.value.dimension} limit", quote(clause.value), ": "
            case clauses.StatChange():
                whose = "" if clause.picks.span == clause.span else f" of {quote(clause.picks)}"
                label, words, separator = f"set {clause.stat.name}{whose}", quote(clause.value), ": "
            case _:
                return ClauseText("", as_written(clause.span), "")
        return ClauseText(label, words + self.guard(clause), separator)


def as_written(span: Span, replacements: Mapping[Span, str] | None = None) -> str:
    """The author's text on one line, without comments. Each replaced span must lie inside it."""
    source, text, done = span.source.text, "", span.start
    for part, words in sorted((replacements or {}).items(), key=lambda pair: pair[0].start):
        text, done = text + source[done : part.start] + words, part.end
    text += source[done : span.end]
    return " ".join(_STRING_OR_COMMENT.sub(lambda found: found[1] or "", text).split())


def quote(node: model.Expression) -> str:
    """An expression as written, except that a plain number is given its unit."""
    if isinstance(node, model.Literal) and not isinstance(node.value, str):
        return format_amount(node.value, node.dimension)
    return as_written(node.span)


def figures_in(clause: clauses.Clause) -> Iterable[model.Quantity | None]:
    """The quantities of a `cost` or a `limit`."""
    if isinstance(clause, clauses.Cost):
        return clause.price.values()
    return (clause.minimum, clause.maximum) if isinstance(clause, clauses.Limit) else ()


def builds_on_usual(clause: clauses.Clause) -> bool:
    return model.has_usual(*figures_in(clause))


def price_basis(cost: clauses.Cost | None, sized: bool) -> str:
    if cost and cost.for_all_models:
        return " for all models"
    return " per model" if sized else ""


def option_price(option: Option, engine: Engine) -> str:
    """What an entry costs under one holder, where an offer may set the price or it may be included."""
    if option.included and not option.listings:
        return "included"
    if not option.costs and (option.resolved.offers or option.resolved.symbol.sort == "force"):
        return "what is in it"
    describer = ClauseDescriber(engine.ruleset)
    price, brought = describer.price(option.costs, option.resolved.sized), option.resolved.brings
    if price == FREE:
        return f"the price of {describer.included(brought)}" if brought else FREE
    if option.per_model:
        price += " for each model"
    return f"{price}, and the price of {describer.included(brought)}" if brought else price


def describe_setting(setting: Setting) -> str:
    return format_setting(setting.default) + (", fixed" if setting.fixed else " unless agreed otherwise")


def offer_verb(offer: clauses.Offer) -> str:
    return ("each model " if offer.each_model else "") + ("must" if offer.must else "may")


def offer_quota(offer: clauses.Offer, names_a_kind: bool) -> str:
    """How many choices the offer allows: `one`, `any`, `2 to 4`. It is empty if each may be taken once."""
    minimum, maximum = (bound and quote(bound) for bound in (offer.minimum, offer.maximum))
    is_one = maximum == "1" and minimum == ("1" if offer.must else None)
    if offer.apart or (is_one and len(offer.choices) == 1):
        return "any" if names_a_kind else ""
    if is_one:
        return "" if offer.given_up else "one"
    if minimum and maximum:
        return minimum if minimum == maximum and offer.must else f"{minimum} to {maximum}"
    if minimum:
        return f"at least {minimum}"
    return f"up to {maximum}" if maximum else NO_LIMIT


def offer_opening(offer: clauses.Offer) -> str:
    """A heading for the choices: `each model may take one`, `may take up to 3` or `may swap 2 Bow for`."""
    names_a_kind = any(choice.by for choice in offer.choices)
    return f"{offer_verb(offer)} {_offer_action(offer, names_a_kind, before_choices=False)}"


def _offer_action(offer: clauses.Offer, names_a_kind: bool, before_choices: bool = True) -> str:
    """What stands between the verb and the choices: `take up to 3 of`, or `swap 2 Bow for`."""
    quota = offer_quota(offer, names_a_kind)
    if quota and (before_choices or offer.given_up):
        quota += " of"
    if given_up := offer.given_up:
        return f"swap {quota}".rstrip() + f" {_counted(given_up.number, given_up.symbol.name)} for"
    return f"take {quota}".rstrip()


def _counted(number: int, name: str) -> str:
    return numbered_name(name, None if number == 1 else number)
