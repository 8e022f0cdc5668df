"""Spells the units and options of a roster, for every tool that writes one.

A unit of an imported game is written short, with its size in front and nothing that is compulsory: `25
Pikemen: Shield` for `Pikemen: 25 Pikeman (Pike, Shield)`. Whether that is read as meant depends on the whole
list, so the writer offers several ways, and rewrite/ tries them in turn.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple, assert_never

from attrs import evolve, field, frozen

from orbat.base.numbers import Exact, format_number
from orbat.describe.english_clauses import main_category
from orbat.describe.picks import numbered_name
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.roster_items import RosterItem, within
from orbat.roster.matching import Matcher, is_imported, told_apart
from orbat.roster.named_sizes import units_of_size
from orbat.roster.placing.compulsory import Needs
from orbat.roster.placing.counts import holds_models, variable_models
from orbat.roster.tokens import Tokens

INDENT = "  "


@frozen
class WrittenLine:
    """One line, with those `below` it. `name` includes its count, and `options` stand after its colon.

    An item for several units may be written as a line for each. `lines_alike` is then how many there are.
    """

    item: RosterItem = field(eq=False)
    name: str
    options: tuple[str, ...] = ()
    below: tuple["WrittenLine", ...] = ()
    lines_alike: int = 1

    @property
    def line(self) -> str:
        return with_options(self.name, self.options)

    def lines(self, spell: Callable[["WrittenLine"], list[str]] = lambda each: [each.line]) -> list[str]:
        """This line and those below it, indented. `spell` may decorate each, or put others above it."""
        return [*spell(self), *(INDENT + line for each in self.below for line in each.lines(spell))]


class PricePlace(Enum):
    IN_FRONT = auto()
    AFTER_NAME = auto()
    AT_END = auto()


@frozen
class PriceStyle:
    """What stands `before` and `after` the figure of a price, and where the price stands in its line."""

    before: str = " ["
    after: str = " pts]"
    place: PricePlace = PricePlace.AT_END

    def line(self, name: str, options: Sequence[str], price: Exact | None) -> str:
        """A line such as `9 Samurai: Spear [90 pts]`. A price of nothing is left out."""
        stated = f"{self.before}{format_number(price)}{self.after}" if price else ""
        match self.place:
            case PricePlace.IN_FRONT:
                return stated + ", ".join([name, *options])
            case PricePlace.AFTER_NAME:
                return with_options(name + stated, options)
            case PricePlace.AT_END:
                return with_options(name, options) + stated
            case _:
                assert_never(self.place)


# One way to write an item: on one line, on a line for each of its copies, or not at all.
Way = tuple[WrittenLine, ...]


class _ShortStyle(NamedTuple):
    """How short an imported unit is written.

    `flat` uses no brackets. `counted` puts a `1` before what only one of several models takes. `sure` leaves
    out only what the reader supplies in every army. `sized` is the model whose number stands in front of the
    unit.
    """

    flat: bool = False
    counted: bool = False
    sure: bool = False
    sized: Option | None = None


_SHORT_STYLES = (
    _ShortStyle(flat=True),
    _ShortStyle(flat=True, counted=True),
    _ShortStyle(),
    _ShortStyle(flat=True, sure=True),
    _ShortStyle(counted=True, sure=True),
)


class RosterWriter:
    def __init__(self, matcher: Matcher, needs: Needs) -> None:
        self._matcher, self._needs = matcher, needs
        self.sure_name = cache(self._sure_name)

    def _sure_name(self, option: Option, holder: CompiledEntry) -> str | None:
        """A name for the option that the reader takes for nothing else, such as `Shield in Heavy`."""

        def meant(name: str) -> list[Option]:
            tokens = Tokens(name)
            found = self._matcher.under(holder, tokens, 0)
            return found.best if found and found.end == tokens.count else []

        if (meanings := meant(option.name)) == [option]:
            return option.name
        ways = (*told_apart(meanings), *(aka + option.suffix for aka in option.resolved.akas))
        return next((way for way in ways if meant(way) == [option]), None)

    def name(self, option: Option, holder: CompiledEntry) -> str:
        return self.sure_name(option, holder) or option.name

    def counted(self, item: RosterItem, holder: CompiledEntry) -> str:
        name = self.name(item.option, holder)
        if item.option.entry.size:
            return units_of_size(how_many(item), name)
        return numbered_name(name, item.number, item.copies)

    def bracketed(self, item: RosterItem, holder: CompiledEntry) -> str:
        """The item as one option among others: `Champion (Charm)`."""
        inner = [self.bracketed(each, item.option.compiled) for each in item.items]
        return with_brackets(self.counted(item, holder), inner)

    def on_one_line(self, item: RosterItem, holder: CompiledEntry) -> WrittenLine:
        """The item and all its options on one line. Only the units of a force stand below it."""
        compiled, name = item.option.compiled, self.counted(item, holder)
        if compiled.is_force:
            return WrittenLine(item, name, (), tuple(self.on_one_line(each, compiled) for each in item.items))
        return WrittenLine(item, name, tuple(self.bracketed(each, compiled) for each in item.items))

    def in_full(
        self,
        item: RosterItem,
        holder: CompiledEntry,
        fits: Callable[[RosterItem], bool] = lambda item: not item.items,
    ) -> WrittenLine:
        """An option that `fits` stands after the colon, and any other has a line of its own."""
        compiled, inner = item.option.compiled, item.items
        # The order of picks can change their prices, so only the first few go after the colon.
        cut = next((at for at, each in enumerate(inner) if compiled.is_force or not fits(each)), len(inner))
        options = tuple(self.counted(each, compiled) for each in inner[:cut])
        below = tuple(self.in_full(each, compiled, fits) for each in inner[cut:])
        return WrittenLine(item, self.counted(item, holder), options, below)

    def plainly(self, item: RosterItem, holder: CompiledEntry) -> WrittenLine:
        """The item with a line for each option."""
        return self.in_full(item, holder, lambda item: False)

    def shortest(self, item: RosterItem, holder: CompiledEntry) -> WrittenLine:
        """The item on one short line for a person to read. It is not meant to be read back."""
        if not is_imported(item.option.entry) or item.option.compiled.is_force:
            return self.on_one_line(item, holder)
        return next(self._short(item, holder))

    def size(self, unit: RosterItem) -> int:
        """The number that stands in front of an imported unit, or else 1."""
        return self._sizes(unit)[1][0] or 1

    def ways(self, item: RosterItem, holder: CompiledEntry) -> list[Way]:
        """The ways to write a unit, or an item that a force takes, from the shortest to the surest."""
        ways: list[Way] = [()] if is_unwritten(item) else []
        if is_imported(item.option.entry):
            # A number in front of such a unit is its models, so several are surest on a line each.
            times = how_many(item) if holds_models(item.option) else 1
            one = evolve(item, number=None, copies=1) if holds_models(item.option) else item
            short = list(self._short(one, holder))
            if times > 1:
                ways.append((evolve(short[0], item=item, name=numbered_name(short[0].name, None, times)),))
            long = [self.in_full(each, holder) for each in (self._without_supplied(one), one)]
            # A legal namesake would be read in place of an illegal unit, unless its category tells.
            category = main_category(item.option.resolved)
            told = [evolve(each, name=f"{each.name} ({category.name})") for each in short] if category else []
            for each in (*short, *long, self.plainly(one, holder), *told):
                ways.append((evolve(each, item=item, lines_alike=times),) * times)
        else:
            ways += [(self.in_full(item, holder),), (self.plainly(item, holder),)]
        return list(dict.fromkeys(ways))

    def army(self, items: Sequence[RosterItem], way_of: Callable[[RosterItem], Way]) -> list[WrittenLine]:
        """`way_of` gives the way to write each unit. An imported book's only force is left out."""
        army = self._matcher.army
        forces = [each for each in army.options.values() if each.compiled.is_force and not each.suffix]
        lines = self.parts(items, army, way_of)
        is_only = len(forces) == 1 and [(each.option, how_many(each)) for each in items] == [(forces[0], 1)]
        has_units = is_only and any(each.option.compiled.is_unit for each in items[0].items)
        return list(lines[0].below) if self._matcher.imported and has_units else lines

    def parts(
        self, items: Sequence[RosterItem], holder: CompiledEntry, way_of: Callable[[RosterItem], Way]
    ) -> list[WrittenLine]:
        """The lines of the army's or a force's items. Each force among them has a line."""
        lines: list[WrittenLine] = []
        for item in items:
            if item.option.compiled.is_force:
                below = tuple(self.parts(item.items, item.option.compiled, way_of))
                lines.append(WrittenLine(item, self.counted(item, holder), (), below))
            else:
                lines += way_of(item)
        return lines

    def _without_supplied(self, item: RosterItem) -> RosterItem:
        """A copy without what the reader would supply. Its models stay, as no size stands in front."""
        models = variable_models(item.option, self._needs) if holds_models(item.option) else []
        kept = (each for each in item.items if each.option in models or not self._is_supplied(each, item))
        return evolve(item, items=list(map(self._without_supplied, kept)))

    def _short(self, item: RosterItem, holder: CompiledEntry) -> Iterator[WrittenLine]:
        name, (model, sizes) = self.name(item.option, holder), self._sizes(item)
        for style in _SHORT_STYLES:
            words = tuple(self._words([(item, 1)], style._replace(sized=model)))
            for size in sizes:
                head = numbered_name(name, size, how_many(item)) if model else self.counted(item, holder)
                yield WrittenLine(item, head, words)

    def _sizes(self, unit: RosterItem) -> tuple[Option | None, list[int | None]]:
        """The unit's rank-and-file model, and the sizes to try: with its other models, or without."""
        variable = variable_models(unit.option, self._needs) if holds_models(unit.option) else []
        numbers = Counter[Option]()
        for each in unit.items:
            if each.option in variable or each.option.entry.sort == "model":
                numbers[each.option] += how_many(each)
        model = max((each for each in numbers if each in variable), key=numbers.__getitem__, default=None)
        if model is None:
            return None, [None]
        listed = sum(number for each, number in numbers.items() if each in variable)
        needed = {each for need in self._needs.of(unit.option.compiled) for each in need.options}
        usual = sum(number for each, number in numbers.items() if each in variable or each in needed)
        sizes = dict.fromkeys([usual, sum(numbers.values()), listed, numbers[model]])
        return model, [None, 1] if list(sizes) == [1] else list(sizes)

    def _words(self, holders: list[tuple[RosterItem, int]], style: _ShortStyle) -> list[str]:
        """The options of several items of one entry. `holders` has each item with its number."""
        compiled, everyone = holders[0][0].option.compiled, sum(number for _, number in holders)
        groups: dict[tuple[Option, RosterItem | None], list[tuple[RosterItem, int]]] = {}
        unnamed = set[Option]()
        for holder, number in holders:
            for each in holder.items:
                if each.option is style.sized or self._is_wrapper(each, holder, style.sure):
                    unnamed.add(each.option)
                elif self._is_supplied(each, holder, style.sure):
                    continue
                is_alone = each.items and not (style.flat or each.option in unnamed)
                group = groups.setdefault((each.option, each if is_alone else None), [])
                group.append((each, number * how_many(each)))
        words, inner_style = list[str](), style._replace(sized=None)
        for (option, _), group in groups.items():
            first, total = group[0][0], sum(number for _, number in group)
            if option in unnamed:
                words += self._words(group, inner_style)
                continue
            is_plain = total == everyone or (total == 1 and not style.counted)
            name = numbered_name(self.name(option, compiled), None if is_plain else total)
            name = self.counted(first, compiled) if option.per_model or option.resolved.sized else name
            if style.flat:
                words += [name, *self._words(group, inner_style)]
            else:
                words.append(with_brackets(name, self._words([(first, 1)], inner_style)))
        return words

    def _is_wrapper(self, item: RosterItem, holder: RosterItem, sure: bool) -> bool:
        """Whether it is only there for what is inside it, which the reader then finds without it."""
        option = item.option
        if all(self._is_supplied(each, item, sure) for each in item.items):
            return False
        if self._is_compulsory(item, holder, sure):
            return True
        is_choice = any(option in need.options for need in self._needs.of(holder.option.compiled))
        is_free = option.entry.sort == "item" and option.prices[0] == 0 and how_many(item) == 1
        return is_free and not (sure or is_choice or option.resolved.notes)

    def _is_supplied(self, item: RosterItem, holder: RosterItem, sure: bool = True) -> bool:
        inside = (self._is_supplied(each, item, sure) for each in item.items)
        return self._is_compulsory(item, holder, sure) and all(inside)

    def _is_compulsory(self, item: RosterItem, holder: RosterItem, sure: bool) -> bool:
        if item.option.included:
            return item.number is None or not item.option.listings
        need = self._needs.compulsory(holder.option.compiled).get(item.option)
        if need is None or (sure and not (need.is_fixed and len(need.defaults) == 1)):
            return False
        taken = sum(how_many(each) for each in holder.items if each.option in need.options)
        return need.minimum in (None, taken)


def with_options(name: str, options: Sequence[str]) -> str:
    return f"{name}: {', '.join(options)}" if options else name


def with_brackets(name: str, options: Sequence[str]) -> str:
    return f"{name} ({', '.join(options)})" if options else name


def how_many(item: RosterItem) -> int:
    """How many there are under one holder. The number of a sized unit is its models, and does not count."""
    return item.copies * (1 if item.option.resolved.sized else item.number or 1)


def is_unwritten(item: RosterItem) -> bool:
    """Whether the reader supplied all of it."""
    return all(each.implied for each in within([item]))
