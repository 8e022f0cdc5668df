"""Prices, offers and what taking something does, as the army book words them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import evolve

from orbat.checking.checker import Checker
from orbat.comparing import phrasing
from orbat.comparing.fixed import fixed_price
from orbat.engine.plans import Option
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Sheet, Tiers
from orbat.model.things import Thing
from orbat.printing.cards import amounts, price_of
from orbat.printing.english import English, joined
from orbat.roster.orders import Order, Roster

# A kind with more entries than this is named, and the reader finds them in its list.
_MOST_WRITTEN_OUT = 5


class Options:
    def __init__(self, checker: Checker, english: English) -> None:
        self._english = english.at_pick()
        self._checker, self._planner, self._ruleset = checker, checker.planner, checker.ruleset
        self._members: defaultdict[tuple[Thing, Thing], list[Thing]] = defaultdict(list)
        for book in self._ruleset.books.values():
            for sheet in (each for each in book.sheets.values() if not is_inner(each)):
                for group in {*sheet.kinds, home_of(sheet) or sheet.thing}:
                    self._members[book.thing, group].append(sheet.thing)

    def members(self, kind: Thing, book: Thing | None = None) -> list[Thing]:
        return self._members[book or self._ruleset.main.thing, kind]

    def bans_on(self, sheet: Sheet) -> Iterator[clauses.Ban]:
        for ban in self._ruleset.main.army.bans:
            if isinstance(ban.picks, model.Named) and ban.picks.things & {sheet.thing, *sheet.kinds}:
                yield ban

    def price(self, priced: Sheet | Option) -> str:
        """Nothing where no price is given: a bundle or a better stat is not free for having none."""
        costs, sized = priced.costs, (priced if isinstance(priced, Sheet) else priced.sheet).sized
        if not costs:
            return ""
        if (fixed := fixed_price(_deciding(costs), self._planner)) is None:
            return self._varying(costs, priced)
        price = amounts({currency: amount for amount, currency in fixed})
        basis = " for all models" if costs[0][0].for_all_models else " per model" * sized
        return price + basis if price else "free"

    def _varying(self, costs: Tiers[clauses.Cost], priced: Sheet | Option) -> str:
        said = [cost for tier in costs for cost in tier]
        sized = (priced if isinstance(priced, Sheet) else priced.sheet).sized
        if all(not cost.when and _reads_as_written(*cost.price.values()) for cost in said):
            return phrasing.cost_words(costs, self._planner, sized)
        english, words = self._english, list[str]()
        for cost in said:
            figures = (each for each in cost.price.values() if not _is(each, 0))
            price = " + ".join(dict.fromkeys(self._figure(each, english) for each in figures)) or "free"
            price += " for all models" if cost.for_all_models else " per model" * sized
            words.append(price + (f" if {english.condition(cost.when)}" if cost.when else ""))
            if not (cost.when or _builds_on(cost)):
                break
        else:
            words.append("free")
        return "; otherwise ".join(words)

    def _figure(self, value: model.Quantity, english: English) -> str:
        return phrasing.expression_words(value) if _reads_as_written(value) else english.quantity(value)

    def price_alone(self, sheet: Sheet) -> str:
        """What a unit that is priced by a formula comes to in a roster with nothing else in it."""
        option = self._planner.army.plan.options.get((sheet.thing, None))
        if option is None or sheet.sized or fixed_price(sheet.costs, self._planner) is not None:
            return ""
        figures = (
            part for tier in option.costs for cost in tier for part in (cost.when, *cost.price.values())
        )
        if any(
            isinstance(node, model.AgreedLimit | model.SettingValue) for node in model.everything_in(*figures)
        ):
            return ""
        army = self._checker.check_roster(Roster(orders=[Order(option, 1)])).army
        bought = [pick for pick in army.children if pick.option is option and pick.bought] if army else []
        return price_of(bought[0], self._planner) if bought else ""

    def offer(self, offer: clauses.Offer, holder: Sheet, english: English) -> str:
        options = self._planner.plan(holder).options
        groups: defaultdict[object, list[clauses.Choice]] = defaultdict(list)
        for choice in offer.choices:
            groups[(choice.by, choice.book, choice.category) if choice.by else choice].append(choice)
        words: list[str] = []
        lists: list[str] = []
        shown: list[clauses.Choice] = []
        for choices in groups.values():
            listed = [options[choice.thing, choice.category] for choice in choices]
            in_a_list = all(each.costs == each.sheet.costs and not is_inner(each.sheet) for each in listed)
            if len(choices) > _MOST_WRITTEN_OUT and in_a_list:
                lists.append(self._kind(choices))
            else:
                choices = [evolve(choice, by=None, price=None, book=None) for choice in choices]
                words += map(self._choice, choices, listed)
            shown += choices
        then = "; ".join(self.clause(clause, english.at_pick()) for clause in offer.block)
        proviso, then = english.proviso(offer), then and f". For what is taken so: {then}"
        bounds = {"at least": offer.least, "at most": offer.most}
        if _reads_as_written(*bounds.values()) or offer.given_up:
            opening = phrasing.offer_opening(evolve(offer, choices=tuple(shown)))
            return _taking(opening, words, lists, offer.apart) + proviso + then
        verb = "each model " * offer.each_model + ("must" if offer.must else "may")
        how_many = "; ".join(f"{word} {english.quantity(each)}" for word, each in bounds.items() if each)
        choices_said = joined([*words, *(f"anything from {each}" for each in lists)], "or")
        return f"{verb} take {choices_said}{proviso}: {how_many}{then}"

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
                words = f"counts as {clause.thing.name}"
            case _:
                return phrasing.clause_words(clause, self._ruleset)
        return words + english.proviso(clause)

    def _change(self, change: clauses.StatChange, english: English) -> str:
        match change.value:
            case model.Arithmetic(operator="+", operands=(model.Usual(), step)):
                if isinstance(step, model.Arithmetic) and step.operator == "-":
                    amount = english.quantity(step.operands[0])
                    is_roll = change.stat in self._ruleset.rolls and amount == "1"
                    return f"goes down by {amount}" + ", as from 5+ to 4+" * is_roll
                return f"goes up by {english.quantity(step)}"
            case model.Literal(value=int()) if change.stat in self._ruleset.rolls:
                return f"becomes {english.quantity(change.value)}+"
            case model.Stat(picks=model.Place(word="this")) if change.value.stat is change.stat:
                return "becomes the one given here"
        return f"becomes {english.quantity(change.value)}"

    def _choice(self, choice: clauses.Choice, option: Option) -> str:
        banned = any(not ban.when for ban in self.bans_on(option.sheet))
        price = "banned" if banned else self.price(option)
        return phrasing.choice_words(choice) + (price and f" ({price})")

    def _kind(self, choices: list[clauses.Choice]) -> str:
        first, listed = choices[0], {choice.thing for choice in choices}
        assert first.by
        left_out = joined(
            [each.name for each in self.members(first.by, first.book) if each not in listed], "and"
        )
        words = phrasing.choice_words(first).replace(
            first.by.name, f"the {self._english.label(first.by.name)} list", 1
        )
        return words + (left_out and f" (but not {left_out})")


def each_once(offers: Iterable[clauses.Offer]) -> Iterator[clauses.Offer]:
    """An entry may list again what its kind lists, only to price it. That is one option to a reader."""
    seen: set[object] = set()
    for offer in offers:
        if offer.apart and not (offer.must or offer.when or offer.block or offer.given_up):
            keys = {(each.thing, each.category, offer.each_model): each for each in offer.choices}
            fresh = tuple(each for key, each in keys.items() if key not in seen)
            seen.update(keys)
            if not fresh:
                continue
            offer = offer if len(fresh) == len(offer.choices) else evolve(offer, choices=fresh)
        yield offer


def _deciding(costs: Tiers[clauses.Cost]) -> Tiers[clauses.Cost]:
    """Without the prices that the first takes the place of, if it does so always and in every currency."""
    first = costs[0][0]
    covers = all(cost.price.keys() <= first.price.keys() for tier in costs for cost in tier)
    return costs[:1] if covers and not (_builds_on(first) or first.when) else costs


def _builds_on(cost: clauses.Cost) -> bool:
    return any(isinstance(node, model.Usual) for node in model.everything_in(*cost.price.values()))


def _is(value: model.Quantity, number: int) -> bool:
    return isinstance(value, model.Literal) and value.value == number


def _reads_as_written(*values: model.Node | None) -> bool:
    """Such as `1 per 5 models` or `30 points + Kit`: nothing in it is a condition."""
    for value in filter(None, values):
        if isinstance(value, model.Arithmetic) and value.operator == "define":
            continue
        if isinstance(value, model.Condition) or not _reads_as_written(*model.parts(value)):
            return False
    return True


def _taking(opening: str, named: list[str], lists: list[str], apart: bool) -> str:
    """`opening` is as the language has it, such as `may take up to 3 of`."""
    verb = opening.removesuffix(" of")
    if len(named) + len(lists) == 1 and " swap " not in opening:
        if lists:
            return f"{verb} from {lists[0]}"
        return f"{verb if verb[-1].isdigit() else opening} {named[0]}"
    if apart and opening.endswith("may take"):
        opening += " any of"
    choices = [*named, *(f"anything from {each}" for each in lists)]
    return f"{opening} {joined(choices, 'or' if opening.endswith(('one of', ' for')) else 'and')}"


def is_inner(sheet: Sheet) -> bool:
    """Declared inside an entry, and so printed there."""
    return bool(sheet.thing.owner and sheet.thing.owner.is_entry)


def home_of(sheet: Sheet) -> Thing | None:
    """The category under which a book lists it."""
    labels = [label for tier in sheet.categories for label in tier]
    return next((label.thing for label in labels if not label.when), labels[0].thing if labels else None)
