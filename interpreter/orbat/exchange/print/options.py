"""Prices, and what taking something does, as the army book words them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import evolve

from orbat.analysis.availability import bans_on, categories_everywhere
from orbat.analysis.bounds import fixed_limit, fixed_price
from orbat.check.checker import Checker
from orbat.describe import phrasing
from orbat.describe.rules import English
from orbat.engine.options import Option
from orbat.exchange.print.cards import amounts, price_of
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Operator
from orbat.model.ruleset import ResolvedEntry, Tiers
from orbat.model.symbols import Symbol
from orbat.roster.items import Roster, RosterItem

# A longer one is a sentence, and gets a line of its own.
LONGEST_PRICE = 40
_NO_LIMIT = "any number"
_PER_ONE = re.compile(r"\bper 1 models?\b")


class Options:
    def __init__(self, checker: Checker, english: English, imported: bool) -> None:
        self._english, self._imported = english, imported
        self._checker, self._engine, self._ruleset = checker, checker.engine, checker.ruleset
        self._categories = categories_everywhere(self._ruleset)
        self._members: defaultdict[tuple[Symbol, Symbol], list[Symbol]] = defaultdict(list)
        for book in self._ruleset.books.values():
            for resolved in (each for each in book.entries.values() if not is_inner(each)):
                kinds = (kind for kind in resolved.kinds if kind.sort != "category")
                for group in (*kinds, home_of(resolved) or resolved.symbol):
                    self._members[book.symbol, group].append(resolved.symbol)

    def english(self, resolved: ResolvedEntry) -> English:
        """For what stands in its block. An imported entry is only ever taken where it is declared."""
        if resolved is self._ruleset.main.army:
            return self._english
        english, owner = self._english.at_pick(), resolved.symbol.owner
        if self._imported and owner and owner.sort == "unit" and resolved.symbol.sort != "unit":
            return evolve(english, holder="the unit")
        return evolve(english, holder="its force") if self._imported and home_of(resolved) else english

    def members(self, kind: Symbol, book: Symbol | None = None) -> list[Symbol]:
        return self._members[book or self._ruleset.main.symbol, kind]

    def bans_on(self, resolved: ResolvedEntry) -> Iterator[clauses.Ban]:
        return bans_on(resolved, self._ruleset, self._categories[resolved])

    def price(self, priced: ResolvedEntry | Option) -> str:
        """Nothing where no price is given: a bundle or a better stat is not free for having none."""
        costs, resolved = priced.costs, priced if isinstance(priced, ResolvedEntry) else priced.resolved
        if not costs:
            return ""
        if (fixed := fixed_price(_deciding(costs), self._engine.ruleset)) is None:
            return self._varying(costs, resolved)
        price = amounts({currency: amount for amount, currency in fixed})
        basis = " for all models" if costs[0][0].for_all_models else " per model" * resolved.sized
        return price + basis if price else "free"

    def _varying(self, costs: Tiers[clauses.Cost], resolved: ResolvedEntry) -> str:
        said = [cost for tier in costs for cost in tier]
        sized = resolved.sized
        if all(not cost.when and reads_as_written(*cost.price.values()) for cost in said):
            return _PER_ONE.sub("per model", phrasing.cost_words(costs, self._engine, sized))
        english, words = self.english(resolved), list[str]()
        for cost in said:
            figures = (each for each in cost.price.values() if not _is(each, 0))
            price = " + ".join(dict.fromkeys(self._figure(each, english) for each in figures)) or "free"
            price += " for all models" if cost.for_all_models else " per model" * sized
            words.append(price)
        return _in_turn(zip(said, words, strict=True), "free", english)

    def limit(self, resolved: ResolvedEntry) -> str:
        """Nothing if it has none."""
        english, said = self.english(resolved), [limit for tier in resolved.limits for limit in tier]
        if (fixed := fixed_limit(resolved.limits)) is None:
            words = (
                _between(self._bound(each.minimum, english), self._bound(each.maximum, english), resolved)
                for each in said
            )
            return _in_turn(zip(said, words, strict=True), _NO_LIMIT, english)
        minimum, maximum = (bound and phrasing.amount_words(bound) for bound in fixed)
        return _between(minimum, maximum, resolved) if minimum or maximum else ""

    def _bound(self, value: model.Quantity | None, english: English) -> str | None:
        return None if value is None else self._figure(value, english)

    def categories(self, labels: Tiers[clauses.Label], resolved: ResolvedEntry, otherwise: str) -> str:
        said = ((label, label.symbol.name) for tier in labels for label in tier)
        return _in_turn(said, otherwise, self.english(resolved))

    def _figure(self, value: model.Quantity, english: English) -> str:
        return phrasing.expression_words(value) if reads_as_written(value) else english.quantity(value)

    def price_alone(self, resolved: ResolvedEntry) -> str:
        """What a unit that is priced by a formula comes to in a roster with nothing else in it."""
        option = self._engine.army.compiled.options.get((resolved.symbol, None))
        if option is None or resolved.sized or fixed_price(resolved.costs, self._engine.ruleset) is not None:
            return ""
        figures = (
            part for tier in option.costs for cost in tier for part in (cost.when, *cost.price.values())
        )
        if any(map(_is_agreed, model.everything_in(*figures))):
            return ""
        army = self._checker.check_roster(Roster(items=[RosterItem(option, 1)])).army
        bought = [pick for pick in army.children if pick.option is option and pick.bought] if army else []
        return price_of(bought[0], self._engine) if bought else ""

    def clause(self, clause: clauses.Clause, english: English) -> str:
        match clause:
            case clauses.Rule():
                return english.rule(clause)
            case clauses.StatChange():
                words = f"{english.stat(clause.stat.name, clause.picks)} {self._change(clause, english)}"
            case clauses.SetLimit():
                words = f"the {clause.value.dimension} limit is {english.quantity(clause.value)}"
            case clauses.Ban():
                words = f"no {english.picks(clause.picks)} may be taken"
            case clauses.Label(word="is"):
                words = f"counts as {clause.symbol.name}"
            case _:
                return phrasing.clause_words(clause, self._ruleset)
        return words + english.proviso(clause)

    def _change(self, change: clauses.StatChange, english: English) -> str:
        match change.value:
            case model.Arithmetic(operator=Operator.ADD, operands=(model.Usual(), step)):
                if isinstance(step, model.Arithmetic) and step.operator is Operator.NEGATE:
                    amount = english.quantity(step.operands[0])
                    is_roll = change.stat in self._ruleset.rolls and amount == "1"
                    return f"goes down by {amount}" + ", as from 5+ to 4+" * is_roll
                return f"goes up by {english.quantity(step)}"
            case model.Literal(value=int()) if change.stat in self._ruleset.rolls:
                return f"becomes {english.quantity(change.value)}+"
            case model.Stat(picks=model.Place(word=Anchor.THIS)) if change.value.stat is change.stat:
                return "becomes the one given here"
        return f"becomes {english.quantity(change.value)}"


def _deciding(costs: Tiers[clauses.Cost]) -> Tiers[clauses.Cost]:
    """Without the prices that the first takes the place of, if it does so always and in every currency."""
    first = costs[0][0]
    covers = all(cost.price.keys() <= first.price.keys() for tier in costs for cost in tier)
    return costs[:1] if covers and not (_builds_on(first) or first.when) else costs


def _in_turn(said: Iterable[tuple[clauses.Clause, str]], last: str, english: English) -> str:
    """Rival clauses and their words, the strongest first. `last` is what holds if none of them does."""
    words = []
    for clause, text in said:
        words.append(text + (f" if {english.condition(clause.when)}" if clause.when else ""))
        if not (clause.when or _builds_on(clause)):
            break
    else:
        words.append(last)
    return "; otherwise ".join(words)


def _between(minimum: str | None, maximum: str | None, resolved: ResolvedEntry) -> str:
    if not maximum:
        return f"at least {minimum} in the army" if minimum else _NO_LIMIT
    # `at most 2` of what is priced by the model could be taken for two models.
    number = re.match(r"\d+(?= per |$)", maximum)
    if number and resolved.sized:
        maximum = f"{number[0]} unit{'s' * (number[0] != '1')}{maximum[number.end() :]}"
    if not minimum or minimum == "0":
        return f"at most {maximum} in the army"
    is_exact = number and minimum == number.string
    return f"{'exactly' if is_exact else f'{minimum} to'} {maximum} in the army"


def _builds_on(clause: clauses.Clause) -> bool:
    figures: Iterable[model.Quantity | None] = ()
    if isinstance(clause, clauses.Cost):
        figures = clause.price.values()
    elif isinstance(clause, clauses.Limit):
        figures = clause.minimum, clause.maximum
    return model.has_usual(*figures)


def _is_agreed(node: model.Expression) -> bool:
    is_switch = isinstance(node, model.Truth) and isinstance(node.value, Symbol)
    return is_switch or isinstance(node, model.AgreedLimit | model.SettingValue)


def _is(value: model.Quantity, number: int) -> bool:
    return isinstance(value, model.Literal) and value.value == number


def reads_as_written(*values: model.Expression | None) -> bool:
    """Such as `1 per 5 models` or `30 points + Kit`: it has no condition and says no place."""
    for value in filter(None, values):
        if isinstance(value, model.Arithmetic) and value.operator is Operator.DEFINE:
            continue
        if isinstance(value, model.Place) and value.span.text in ("this", "parent"):
            return False
        if isinstance(value, model.Condition | model.Narrowed) or not reads_as_written(*model.parts(value)):
            return False
    return True


def is_inner(resolved: ResolvedEntry) -> bool:
    """Declared inside an entry, and so printed there."""
    return bool(resolved.symbol.owner and resolved.symbol.owner.is_entry)


def home_of(resolved: ResolvedEntry) -> Symbol | None:
    """The category under which a book lists it."""
    labels = [label for tier in resolved.categories for label in tier]
    return next((label.symbol for label in labels if not label.when), labels[0].symbol if labels else None)
