"""Puts orders into words. An imported unit is short: its size in front, and nothing that is compulsory.

Whether a wording is read as meant depends on the whole list, so a caller tries them in turn.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from attrs import evolve, field, frozen

from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry, Engine
from orbat.roster.items import RosterItem, within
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

    item: RosterItem = field(eq=False)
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
    def __init__(self, engine: Engine, matcher: Matcher) -> None:
        self._matcher, self._needs = matcher, Needs(engine)
        self.sure_name = cache(self._sure_name)

    def _sure_name(self, option: Option, holder: CompiledEntry) -> str | None:
        """A way to write it that the reader takes for nothing else."""

        def meant(name: str) -> list[Option]:
            tokens = Tokens(name)
            found = self._matcher.under(holder, tokens, 0)
            return found.best if found and found.end == tokens.count else []

        if (rivals := meant(option.name)) == [option]:
            return option.name
        ways = (*told_apart(rivals), *(aka + option.suffix for aka in option.resolved.akas))
        return next((way for way in ways if meant(way) == [option]), None)

    def name(self, option: Option, holder: CompiledEntry) -> str:
        return self.sure_name(option, holder) or option.name

    def counted(self, item: RosterItem, holder: CompiledEntry) -> str:
        return counted(self.name(item.option, holder), item.number, item.copies)

    def bracketed(self, item: RosterItem, holder: CompiledEntry) -> str:
        """As an option among others."""
        inner = [self.bracketed(each, item.option.compiled) for each in item.items]
        return with_brackets(self.counted(item, holder), inner)

    def on_one_line(self, item: RosterItem, holder: CompiledEntry) -> Wording:
        """With all that it has. Only the units of a force stand below it."""
        compiled, name = item.option.compiled, self.counted(item, holder)
        if compiled.is_force:
            return Wording(item, name, (), tuple(self.on_one_line(each, compiled) for each in item.items))
        return Wording(item, name, tuple(self.bracketed(each, compiled) for each in item.items))

    def in_full(
        self,
        item: RosterItem,
        holder: CompiledEntry,
        fits: Callable[[RosterItem], bool] = lambda item: not item.items,
    ) -> Wording:
        """An option that `fits` stands after the colon, and any other has a line of its own."""
        compiled, inner = item.option.compiled, item.items
        # The order of picks can change their prices, so only the first few go after the colon.
        cut = next((at for at, each in enumerate(inner) if compiled.is_force or not fits(each)), len(inner))
        options = tuple(self.counted(each, compiled) for each in inner[:cut])
        below = tuple(self.in_full(each, compiled, fits) for each in inner[cut:])
        return Wording(item, self.counted(item, holder), options, below)

    def plainly(self, item: RosterItem, holder: CompiledEntry) -> Wording:
        """With a line for each option."""
        return self.in_full(item, holder, lambda item: False)

    def shortest(self, item: RosterItem, holder: CompiledEntry) -> Wording:
        """On one line, for a person to read. Unlike one of `ways`, it is not meant to be read back."""
        if not is_imported(item.option.entry) or item.option.compiled.is_force:
            return self.on_one_line(item, holder)
        return next(self._short(item, holder))

    def size(self, unit: RosterItem) -> int:
        """The number that stands in front of an imported unit, or else 1."""
        return self._sizes(unit)[1][0] or 1

    def ways(self, item: RosterItem, holder: CompiledEntry) -> list[Way]:
        """For a unit, or for an item that a force takes: from the shortest to the surest."""
        ways: list[Way] = [()] * is_unwritten(item)
        if is_imported(item.option.entry):
            # A number in front of such a unit is its models, so several are surest on a line each.
            times = how_many(item) if holds_models(item.option) else 1
            one = evolve(item, number=None, copies=1) if holds_models(item.option) else item
            short = list(self._short(one, holder))
            if times > 1:
                ways.append((evolve(short[0], item=item, name=counted(short[0].name, None, times)),))
            for each in (*short, *self._long(one, holder)):
                ways.append((evolve(each, item=item, lines_alike=times),) * times)
        else:
            ways += [(self.in_full(item, holder),), (self.plainly(item, holder),)]
        return list(dict.fromkeys(ways))

    def army(self, items: Sequence[RosterItem], way_of: Callable[[RosterItem], Way]) -> list[Wording]:
        """`way_of` gives each unit's. The force goes without saying if the book has no other."""
        army = self._matcher.army
        forces = [each for each in army.options.values() if each.compiled.is_force and not each.suffix]
        wordings = self.parts(items, army, way_of)
        is_only = len(forces) == 1 and [(each.option, how_many(each)) for each in items] == [(forces[0], 1)]
        has_units = is_only and any(each.option.compiled.is_unit for each in items[0].items)
        return list(wordings[0].below) if self._matcher.imported and has_units else wordings

    def parts(
        self, items: Sequence[RosterItem], holder: CompiledEntry, way_of: Callable[[RosterItem], Way]
    ) -> list[Wording]:
        """Of an army or a force. Each force among them has a line."""
        wordings: list[Wording] = []
        for item in items:
            if item.option.compiled.is_force:
                below = tuple(self.parts(item.items, item.option.compiled, way_of))
                wordings.append(Wording(item, self.counted(item, holder), (), below))
            else:
                wordings += way_of(item)
        return wordings

    def _long(self, item: RosterItem, holder: CompiledEntry) -> Iterator[Wording]:
        yield self.in_full(self._without_supplied(item), holder)
        yield self.in_full(item, holder)
        yield self.plainly(item, holder)

    def _without_supplied(self, item: RosterItem) -> RosterItem:
        """Its models stay, as nothing in front of the unit says how many there are."""
        models = variable_models(item.option, self._needs) if holds_models(item.option) else []
        kept = (
            each for each in item.items if each.option in models or not self._is_supplied(each, item, True)
        )
        return evolve(item, items=list(map(self._without_supplied, kept)))

    def _short(self, item: RosterItem, holder: CompiledEntry) -> Iterator[Wording]:
        name, (model, sizes) = self.name(item.option, holder), self._sizes(item)
        for style in _SHORT_STYLES:
            words = tuple(self._words([(item, 1)], style._replace(sized=model)))
            for size in sizes:
                head = counted(name, size, how_many(item)) if model else self.counted(item, holder)
                yield Wording(item, head, words)

    def _sizes(self, unit: RosterItem) -> tuple[Option | None, list[int | None]]:
        """Its rank and file, and the numbers that may stand for them: with its other models, or without."""
        variable = variable_models(unit.option, self._needs) if holds_models(unit.option) else []
        numbers: dict[Option, int] = {}
        for each in unit.items:
            if each.option in variable or each.option.entry.sort == "model":
                numbers[each.option] = numbers.get(each.option, 0) + how_many(each)
        model = max((each for each in numbers if each in variable), key=numbers.__getitem__, default=None)
        if model is None:
            return None, [None]
        listed = sum(number for each, number in numbers.items() if each in variable)
        needed = {each for need in self._needs.of(unit.option.compiled) for each in need.options}
        usual = sum(number for each, number in numbers.items() if each in variable or each in needed)
        sizes = dict.fromkeys([usual, sum(numbers.values()), listed, numbers[model]])
        return model, [None, 1] if list(sizes) == [1] else list(sizes)

    def _words(self, holders: list[tuple[RosterItem, int]], style: _Style) -> list[str]:
        """The options of some picks of one entry, each with how many there are of it."""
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
            name = counted(self.name(option, compiled), None if is_plain else total, 1)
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

    def _is_supplied(self, item: RosterItem, holder: RosterItem, sure: bool) -> bool:
        return self._is_compulsory(item, holder, sure) and all(
            self._is_supplied(each, item, sure) for each in item.items
        )

    def _is_compulsory(self, item: RosterItem, holder: RosterItem, sure: bool) -> bool:
        if item.option.included:
            return item.number is None or not item.option.listings
        need = self._needs.compulsory(holder.option.compiled).get(item.option)
        if need is None or (sure and not (need.is_fixed and len(need.defaults) == 1)):
            return False
        taken = sum(how_many(each) for each in holder.items if each.option in need.options)
        return need.minimum in (None, taken)


def counted(name: str, number: int | None, copies: int) -> str:
    return f"{f'{copies}x ' * (copies > 1)}{f'{number} ' * bool(number)}{name}"


def with_options(name: str, options: Sequence[str]) -> str:
    return f"{name}: {', '.join(options)}" if options else name


def with_brackets(name: str, options: Sequence[str]) -> str:
    return f"{name} ({', '.join(options)})" if options else name


def how_many(item: RosterItem) -> int:
    """Of the order under one holder. The number of a sized unit is its models, and so does not count."""
    return item.copies * (1 if item.option.resolved.sized else item.number or 1)


def is_unwritten(item: RosterItem) -> bool:
    """Whether the reader supplied all of it."""
    return all(each.implied for each in within([item]))
