"""Puts orders into words. An imported unit is short: its size in front, and nothing that is compulsory.

Whether a wording is read as meant depends on the whole list, so a caller tries them in turn.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from attrs import evolve, field, frozen

from orbat.engine.options import Option
from orbat.engine.plans import Plan, Planner
from orbat.roster.items import Order, within
from orbat.roster.matching import Matcher, is_imported, told_apart
from orbat.roster.placing.compulsory import Needs
from orbat.roster.placing.sizes import holds_models, variable_models
from orbat.roster.tokens import Tokens

INDENT = "  "


@frozen
class Wording:
    """One line, with those `below` it. `name` has its count, and `options` stand after its colon.

    An order for several units may be written as that many `lines_alike`.
    """

    order: Order = field(eq=False)
    name: str
    options: tuple[str, ...] = ()
    below: tuple["Wording", ...] = ()
    lines_alike: int = 1

    @property
    def line(self) -> str:
        return with_options(self.name, self.options)

    def lines(self) -> list[str]:
        return [self.line, *(INDENT + line for each in self.below for line in each.lines())]


# How one order is written: once, once for each of its copies, or not at all.
Way = tuple[Wording, ...]


class _Style(NamedTuple):
    """`flat` has no brackets, and `counted` has a count on what only one of several models takes.

    With `sure`, only what the reader supplies in every army is left out. `sized` is the model whose
    number stands in front of the unit.
    """

    flat: bool = False
    counted: bool = False
    sure: bool = False
    sized: Option | None = None


_SHORT_STYLES = (
    _Style(flat=True),
    _Style(flat=True, counted=True),
    _Style(),
    _Style(flat=True, sure=True),
    _Style(counted=True, sure=True),
)


class Writer:
    def __init__(self, planner: Planner, matcher: Matcher) -> None:
        self._matcher, self._needs = matcher, Needs(planner)
        self.sure_name = cache(self._sure_name)

    def _sure_name(self, option: Option, holder: Plan) -> str | None:
        """A way to write it that the reader takes for nothing else."""

        def meant(name: str) -> list[Option]:
            tokens = Tokens(name)
            found = self._matcher.under(holder, tokens, 0)
            return found.best if found and found.end == tokens.count else []

        if (rivals := meant(option.name)) == [option]:
            return option.name
        ways = (*told_apart(rivals), *(aka + option.suffix for aka in option.sheet.akas))
        return next((way for way in ways if meant(way) == [option]), None)

    def name(self, option: Option, holder: Plan) -> str:
        return self.sure_name(option, holder) or option.name

    def counted(self, order: Order, holder: Plan) -> str:
        return counted(self.name(order.option, holder), order.number, order.copies)

    def bracketed(self, order: Order, holder: Plan) -> str:
        """As an option among others."""
        inner = [self.bracketed(each, order.option.plan) for each in order.orders]
        return with_brackets(self.counted(order, holder), inner)

    def on_one_line(self, order: Order, holder: Plan) -> Wording:
        """With all that it has. Only the units of a force stand below it."""
        plan, name = order.option.plan, self.counted(order, holder)
        if plan.is_force:
            return Wording(order, name, (), tuple(self.on_one_line(each, plan) for each in order.orders))
        return Wording(order, name, tuple(self.bracketed(each, plan) for each in order.orders))

    def in_full(
        self, order: Order, holder: Plan, fits: Callable[[Order], bool] = lambda order: not order.orders
    ) -> Wording:
        """An option that `fits` stands after the colon, and any other has a line of its own."""
        plan, inner = order.option.plan, order.orders
        # The order of picks can change their prices, so only the first few go after the colon.
        cut = next((at for at, each in enumerate(inner) if plan.is_force or not fits(each)), len(inner))
        options = tuple(self.counted(each, plan) for each in inner[:cut])
        below = tuple(self.in_full(each, plan, fits) for each in inner[cut:])
        return Wording(order, self.counted(order, holder), options, below)

    def plainly(self, order: Order, holder: Plan) -> Wording:
        """With a line for each option."""
        return self.in_full(order, holder, lambda order: False)

    def shortest(self, order: Order, holder: Plan) -> Wording:
        """On one line, for a person to read. Unlike one of `ways`, it is not meant to be read back."""
        if not is_imported(order.option.entry) or order.option.plan.is_force:
            return self.on_one_line(order, holder)
        return next(self._short(order, holder))

    def size(self, unit: Order) -> int:
        """The number that stands in front of an imported unit, or else 1."""
        return self._sizes(unit)[1][0] or 1

    def ways(self, order: Order, holder: Plan) -> list[Way]:
        """For a unit, or for an item that a force takes: from the shortest to the surest."""
        ways: list[Way] = [()] * is_unwritten(order)
        if is_imported(order.option.entry):
            # A number in front of such a unit is its models, so several are surest on a line each.
            times = how_many(order) if holds_models(order.option) else 1
            one = evolve(order, number=None, copies=1) if holds_models(order.option) else order
            short = list(self._short(one, holder))
            if times > 1:
                ways.append((evolve(short[0], order=order, name=counted(short[0].name, None, times)),))
            for each in (*short, *self._long(one, holder)):
                ways.append((evolve(each, order=order, lines_alike=times),) * times)
        else:
            ways += [(self.in_full(order, holder),), (self.plainly(order, holder),)]
        return list(dict.fromkeys(ways))

    def army(self, orders: Sequence[Order], way_of: Callable[[Order], Way]) -> list[Wording]:
        """`way_of` gives each unit's. The force goes without saying if the book has no other."""
        army = self._matcher.army
        forces = [each for each in army.options.values() if each.plan.is_force and not each.suffix]
        wordings = self.parts(orders, army, way_of)
        is_only = len(forces) == 1 and [(each.option, how_many(each)) for each in orders] == [(forces[0], 1)]
        has_units = is_only and any(each.option.plan.is_unit for each in orders[0].orders)
        return list(wordings[0].below) if self._matcher.imported and has_units else wordings

    def parts(self, orders: Sequence[Order], holder: Plan, way_of: Callable[[Order], Way]) -> list[Wording]:
        """Of an army or a force. Each force among them has a line."""
        wordings: list[Wording] = []
        for order in orders:
            if order.option.plan.is_force:
                below = tuple(self.parts(order.orders, order.option.plan, way_of))
                wordings.append(Wording(order, self.counted(order, holder), (), below))
            else:
                wordings += way_of(order)
        return wordings

    def _long(self, order: Order, holder: Plan) -> Iterator[Wording]:
        yield self.in_full(self._without_supplied(order), holder)
        yield self.in_full(order, holder)
        yield self.plainly(order, holder)

    def _without_supplied(self, order: Order) -> Order:
        """Its models stay, as nothing in front of the unit says how many there are."""
        models = variable_models(order.option, self._needs) if holds_models(order.option) else []
        kept = (
            each for each in order.orders if each.option in models or not self._is_supplied(each, order, True)
        )
        return evolve(order, orders=list(map(self._without_supplied, kept)))

    def _short(self, order: Order, holder: Plan) -> Iterator[Wording]:
        name, (model, sizes) = self.name(order.option, holder), self._sizes(order)
        for style in _SHORT_STYLES:
            words = tuple(self._words([(order, 1)], style._replace(sized=model)))
            for size in sizes:
                head = counted(name, size, how_many(order)) if model else self.counted(order, holder)
                yield Wording(order, head, words)

    def _sizes(self, unit: Order) -> tuple[Option | None, list[int | None]]:
        """Its rank and file, and the numbers that may stand for them: with its other models, or without."""
        variable = variable_models(unit.option, self._needs) if holds_models(unit.option) else []
        numbers: dict[Option, int] = {}
        for each in unit.orders:
            if each.option in variable or each.option.entry.sort == "model":
                numbers[each.option] = numbers.get(each.option, 0) + how_many(each)
        model = max((each for each in numbers if each in variable), key=numbers.__getitem__, default=None)
        if model is None:
            return None, [None]
        listed = sum(number for each, number in numbers.items() if each in variable)
        needed = {each for need in self._needs.of(unit.option.plan) for each in need.options}
        usual = sum(number for each, number in numbers.items() if each in variable or each in needed)
        sizes = dict.fromkeys([usual, sum(numbers.values()), listed, numbers[model]])
        return model, [None, 1] if list(sizes) == [1] else list(sizes)

    def _words(self, holders: list[tuple[Order, int]], style: _Style) -> list[str]:
        """The options of some picks of one entry, each with how many there are of it."""
        plan, everyone = holders[0][0].option.plan, sum(number for _, number in holders)
        groups: dict[tuple[Option, Order | None], list[tuple[Order, int]]] = {}
        unnamed = set[Option]()
        for holder, number in holders:
            for each in holder.orders:
                if each.option is style.sized or self._is_wrapper(each, holder, style.sure):
                    unnamed.add(each.option)
                elif self._is_supplied(each, holder, style.sure):
                    continue
                is_alone = each.orders and not (style.flat or each.option in unnamed)
                group = groups.setdefault((each.option, each if is_alone else None), [])
                group.append((each, number * how_many(each)))
        words, inner_style = list[str](), style._replace(sized=None)
        for (option, _), group in groups.items():
            first, total = group[0][0], sum(number for _, number in group)
            if option in unnamed:
                words += self._words(group, inner_style)
                continue
            is_plain = total == everyone or (total == 1 and not style.counted)
            name = counted(self.name(option, plan), None if is_plain else total, 1)
            name = self.counted(first, plan) if option.per_model or option.sheet.sized else name
            if style.flat:
                words += [name, *self._words(group, inner_style)]
            else:
                words.append(with_brackets(name, self._words([(first, 1)], inner_style)))
        return words

    def _is_wrapper(self, order: Order, holder: Order, sure: bool) -> bool:
        """Whether it is only there for what is inside it, which the reader then finds without it."""
        option = order.option
        if all(self._is_supplied(each, order, sure) for each in order.orders):
            return False
        if self._is_compulsory(order, holder, sure):
            return True
        is_choice = any(option in need.options for need in self._needs.of(holder.option.plan))
        is_free = option.entry.sort == "item" and option.prices[0] == 0 and how_many(order) == 1
        return is_free and not (sure or is_choice or option.sheet.notes)

    def _is_supplied(self, order: Order, holder: Order, sure: bool) -> bool:
        return self._is_compulsory(order, holder, sure) and all(
            self._is_supplied(each, order, sure) for each in order.orders
        )

    def _is_compulsory(self, order: Order, holder: Order, sure: bool) -> bool:
        if order.option.included:
            return order.number is None or not order.option.listings
        need = self._needs.compulsory(holder.option.plan).get(order.option)
        if need is None or (sure and not (need.is_fixed and len(need.defaults) == 1)):
            return False
        taken = sum(how_many(each) for each in holder.orders if each.option in need.options)
        return need.minimum in (None, taken)


def counted(name: str, number: int | None, copies: int) -> str:
    return f"{f'{copies}x ' * (copies > 1)}{f'{number} ' * bool(number)}{name}"


def with_options(name: str, options: Sequence[str]) -> str:
    return f"{name}: {', '.join(options)}" if options else name


def with_brackets(name: str, options: Sequence[str]) -> str:
    return f"{name} ({', '.join(options)})" if options else name


def how_many(order: Order) -> int:
    """Of the order under one holder. The number of a sized unit is its models, and so does not count."""
    return order.copies * (1 if order.option.sheet.sized else order.number or 1)


def is_unwritten(order: Order) -> bool:
    """Whether the reader supplied all of it."""
    return all(each.implied for each in within([order]))
