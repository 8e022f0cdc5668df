"""Puts prices, limits and other clauses into the full English of the army book."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from attrs import evolve, frozen

from orbat.analysis.availability import bans_on, categories_everywhere
from orbat.analysis.bounds import fixed_price
from orbat.base.text import joined
from orbat.describe.clauses import FREE, NO_LIMIT, ClauseDescriber, as_written, figures_in, price_basis, quote
from orbat.describe.english import English
from orbat.describe.notes import read_note
from orbat.describe.picks import format_costs
from orbat.engine.entries import Option
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Edit
from orbat.model.operators import Anchor, Operator
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import MODELS, PLAIN, POINTS, UNITS, Symbol

# A longer price is a sentence, and gets a line of its own.
LONGEST_PRICE = 40
_MAX_FORCES_NAMED = 3


@frozen
class EnglishDescriber(ClauseDescriber):
    """Describes the clauses in one entry's block. `sized` is whether that entry is priced by the model."""

    english: English
    sized: bool = False

    _OR = "; otherwise "

    def _before_weaker(self, tier: Sequence[clauses.Clause]) -> str:
        says_usual = not tier[0].when and reads_as_written(*figures_in(tier[0]))
        return super()._before_weaker(tier) if says_usual else "; otherwise "

    def figure(self, node: model.Quantity, counts_units: bool = False) -> str:
        """A simple quantity is clearest as written. With `counts_units`, `2` becomes `2 units`."""
        if not reads_as_written(node):
            return self.english.quantity(node)
        if isinstance(node, model.Literal):
            return _in_units(node) if counts_units else quote(node)
        replacements = {}
        for rate in _rates_written_in(node):
            if counts_units and isinstance(rate.amount, model.Literal):
                replacements[rate.amount.span] = _in_units(rate.amount)
            if quote(rate.step) == "1 model" and rate.base.span.text in ("model", MODELS):
                replacements[rate.step.span.to(rate.base.span)] = "model"
        return as_written(node.span, replacements)

    def guard(self, clause: clauses.Clause) -> str:
        return self.english.guard(clause)

    def _amounts(self, price: clauses.Price) -> str:
        paid = {unit: one for unit, one in price.items() if not isinstance(one, model.Literal) or one.value}
        return super()._amounts(paid) or FREE

    def _range(self, minimum: model.Quantity | None, maximum: model.Quantity | None) -> str:
        low = minimum and self.figure(minimum)
        if not maximum:
            return f"at least {low} in the army" if low else NO_LIMIT
        # For a unit that is priced by the model, "at most 2" could be taken for two models.
        high = self.figure(maximum, counts_units=self.sized)
        if low in (None, "0"):
            return f"at most {high} in the army"
        # `usual` is the usual minimum in one bound, and the usual maximum in the other.
        is_exact = low == self.figure(maximum) and not model.has_usual(maximum)
        return f"{'exactly' if is_exact else f'{low} to'} {high} in the army"

    def sentence_for(self, clause: clauses.Clause) -> str:
        """Any one clause. One that has no sentence of its own keeps the author's words."""
        english = self.english
        match clause:
            case clauses.Rule():
                return english.rule(clause)
            case clauses.StatChange():
                words = f"{english.stat(clause.stat.name, clause.picks)} {self._stat_change(clause)}"
            case clauses.SetLimit():
                words = f"the {clause.value.dimension} limit is {english.quantity(clause.value)}"
            case clauses.Unlock():
                words = f"each {clause.subject} unlocks {clause.words}"
            case clauses.Ban():
                words = f"no {english.picks(clause.picks)} may be taken"
            case clauses.Label(word="is"):
                words = f"counts as {clause.symbol.name}"
            case clauses.Text(word="note", when=model.Condition() as when):
                return f"if {english.condition(when)}: {str(read_note(clause.text)).rstrip('.')}"
            case clauses.Print():
                return self._print(clause) + (f" if {english.condition(clause.when)}" if clause.when else "")
            case _:
                return str(ClauseDescriber(self.ruleset).clause(clause))
        return words + self.guard(clause)

    def _print(self, change: clauses.Print) -> str:
        subject, part = change.subject, change.part or clauses.PrintedPart.NAME
        whose = (
            self.english.picks(subject) if isinstance(subject, model.Selection) else subject or "its profile"
        )
        what = f"the {part if isinstance(part, str) else part.value} of {whose}"
        value = (
            self.english.quantity(change.amount)
            if change.amount
            else f"“{''.join(change.texts[:1]).strip(' ,')}”"
        )
        match change.edit:
            case Edit.HIDE:
                return f"{whose} does not apply"
            case Edit.SET:
                return f"{what} becomes {value}"
            case Edit.APPEND | Edit.PREPEND:
                return f"{what} gains {value}"
            case Edit.ADD | Edit.SUBTRACT:
                return f"{what} goes {'up' if change.edit is Edit.ADD else 'down'} by {value}"
            case Edit.AT_LEAST | Edit.AT_MOST:
                return f"{what} is at {'least' if change.edit is Edit.AT_LEAST else 'most'} {value}"
            case Edit.REPLACE:
                return f"{what} has {value} in place of “{change.texts[1]}”"
        assert_never(change.edit)

    def _stat_change(self, change: clauses.StatChange) -> str:
        quantity, is_roll = self.english.quantity, change.stat in self.ruleset.rolls
        match change.value:
            case model.Arithmetic(operator=Operator.ADD, operands=(model.Usual(), step)):
                if not (isinstance(step, model.Arithmetic) and step.operator is Operator.NEGATE):
                    return f"goes up by {quantity(step)}"
                amount = quantity(step.operands[0])
                return f"goes down by {amount}" + (", as from 5+ to 4+" if is_roll and amount == "1" else "")
            case model.Literal(value=int()) if is_roll:
                return f"becomes {quantity(change.value)}+"
            case model.Stat(picks=model.Place(word=Anchor.THIS)) if change.value.stat is change.stat:
                return "becomes the one given here"
        return f"becomes {quantity(change.value)}"


class BookDescriber:
    """What all the entries of one army book share. `label` gives the name to print for a kind."""

    def __init__(self, ruleset: Ruleset, label: Callable[[str], str], imported: bool) -> None:
        self.ruleset, self._imported = ruleset, imported
        self.english = English(_home_force(ruleset), label=label, sized=_sized_symbols(ruleset))
        self._categories = categories_everywhere(ruleset)
        self._members: defaultdict[tuple[Symbol, Symbol], list[Symbol]] = defaultdict(list)
        for book in ruleset.books.values():
            for resolved in (each for each in book.entries.values() if not is_inner(each)):
                kinds = (kind for kind in resolved.kinds if kind.sort != "category")
                for group in (*kinds, main_category(resolved) or resolved.symbol):
                    self._members[book.symbol, group].append(resolved.symbol)

    def inside(self, resolved: ResolvedEntry) -> EnglishDescriber:
        """The describer for the clauses in this entry's block."""
        english = self.english if resolved is self.ruleset.main.army else self.english.at_pick()
        # An imported entry is only ever taken where it is declared, so its holder is known.
        owner = resolved.symbol.owner
        if self._imported and owner and owner.sort == "unit" and resolved.symbol.sort != "unit":
            english = evolve(english, holder=Anchor.UNIT)
        elif self._imported and main_category(resolved):
            english = evolve(english, holder=Anchor.FORCE)
        return EnglishDescriber(self.ruleset, english, resolved.sized)

    def members(self, group: Symbol, book: Symbol | None = None) -> list[Symbol]:
        """The entries that the book lists under a kind or a category."""
        return self._members[book or self.ruleset.main.symbol, group]

    def bans_on(self, resolved: ResolvedEntry) -> Iterator[clauses.Ban]:
        return bans_on(resolved, self.ruleset, self._categories[resolved])

    def price(self, priced: ResolvedEntry | Option, each: bool = False) -> str:
        """It is empty if there is no `cost`: a bundle is not free just because it has none of its own.

        With `each`, a plain price in points says that it is for each one taken.
        """
        costs, resolved = priced.costs, priced if isinstance(priced, ResolvedEntry) else priced.resolved
        if not costs:
            return ""
        first = costs[0][0]
        names_all = all(cost.price.keys() <= first.price.keys() for tier in costs for cost in tier)
        always_decides = names_all and not (first.when or model.has_usual(*first.price.values()))
        if (amounts := fixed_price(costs[:1] if always_decides else costs, self.ruleset)) is None:
            return self.inside(resolved).price(costs, resolved.sized)
        fixed, basis = {currency: amount for amount, currency in amounts}, price_basis(first, resolved.sized)
        if each and not basis and list(fixed) == [POINTS]:
            basis = " each"
        return words + basis if (words := format_costs(fixed, self.ruleset)) else FREE


def reads_as_written(*values: model.Expression | None) -> bool:
    """Whether they are as clear as `1 per 5 models` or `30 points + Kit`, with no condition and no place."""
    for value in filter(None, values):
        if isinstance(value, model.Arithmetic) and value.operator is Operator.DEFINE:
            continue
        if isinstance(value, model.Place) and value.span.text in ("this", "parent"):
            return False
        if isinstance(value, model.Condition | model.Narrowed) or not reads_as_written(*model.parts(value)):
            return False
    return True


def _rates_written_in(node: model.Expression) -> Iterator[model.Per]:
    """The `per` expressions in its own text, and so not those in a `define` that it uses."""
    if isinstance(node, model.Per):
        yield node
    elif isinstance(node, model.Arithmetic) and node.operator is not Operator.DEFINE:
        for operand in node.operands:
            yield from _rates_written_in(operand)


def _in_units(count: model.Literal) -> str:
    return quote(evolve(count, dimension=UNITS) if count.dimension == PLAIN else count)


def _home_force(ruleset: Ruleset) -> str:
    forces = [symbol.name for symbol in ruleset.main.entries if symbol.sort == "force"]
    left_out = joined(forces, "or") if len(forces) <= _MAX_FORCES_NAMED else "its forces"
    return f"the army (not counting {left_out})" if forces else "the army"


def _sized_symbols(ruleset: Ruleset) -> frozenset[Symbol]:
    """The units that are priced by the model, and those of their kinds that only units have."""
    entries = [each for book in ruleset.books.values() for each in book.entries.values()]
    mixed = {kind for each in entries if each.symbol.sort != "unit" for kind in each.kinds}
    sized = {symbol for each in entries if each.sized for symbol in (each.symbol, *each.kinds)}
    return frozenset(symbol for symbol in sized - mixed if symbol.sort != "category")


def is_inner(resolved: ResolvedEntry) -> bool:
    """Whether it is declared inside another entry, and so is printed there."""
    return bool(resolved.symbol.owner and resolved.symbol.owner.is_entry)


def main_category(resolved: ResolvedEntry) -> Symbol | None:
    """The category under which an army book or a menu lists the entry."""
    labels = [label for tier in resolved.categories for label in tier]
    return next((label.symbol for label in labels if not label.when), labels[0].symbol if labels else None)
