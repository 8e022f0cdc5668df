"""The roster that a solution stands for."""

from collections.abc import Hashable, Iterable, Iterator

from attrs import define

from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry
from orbat.roster.items import RosterItem
from orbat.roster.writer import Wording, Writer, counted, how_many
from orbat.tools.solve.candidates import Scope, stands_alone
from orbat.tools.solve.running import Run
from orbat.tools.solve.wishes import Wish


@define(eq=False)
class Picked:
    """An order of the new roster. `number` and `copies` are as they are to be written."""

    wish: Wish
    writer: Writer
    holder: CompiledEntry
    number: int | None
    copies: int
    inner: list["Picked"]

    @property
    def option(self) -> Option:
        return self.wish.candidate.option

    @property
    def old(self) -> RosterItem | None:
        return self.wish.candidate.item

    @property
    def renumbered(self) -> bool:
        return self.old is not None and (self.number, self.copies) != (self.old.number, self.old.copies)

    @property
    def counted(self) -> str:
        return counted(self.name, self.number, self.copies)

    @property
    def bracketed(self) -> str:
        return self.writer.bracketed(self.as_order({}), self.holder)

    @property
    def lines(self) -> list[str]:
        return self.writer.on_one_line(self.as_order({}), self.holder).lines()

    @property
    def shortest(self) -> Wording:
        return self.writer.shortest(self.as_order({}), self.holder)

    @property
    def name(self) -> str:
        return self.writer.name(self.option, self.holder)

    @property
    def _is_emptied(self) -> bool:
        """Whether it is a free item that was only there for what has now gone from it."""
        is_free = self.option.compiled.sort == "item" and self.option.prices[0] == 0
        return bool(is_free and self.old and self.old.implied and self.old.items and not self.inner)

    def as_order(self, made: dict["Picked", RosterItem]) -> RosterItem:
        """Notes in `made` what it and each pick inside it has become."""
        inner = [each.as_order(made) for each in self.inner if not each._is_emptied]
        implied = bool(self.old and self.old.implied and not self.renumbered)
        made[self] = RosterItem(self.option, None, self.number, self.copies, inner, implied=implied)
        return made[self]


def picked_in(holder: Wish, run: Run, scope: Scope) -> list[Picked]:
    picks = [
        Picked(
            wish,
            scope.writer,
            holder.candidate.compiled,
            *_numbers(wish, run),
            picked_in(wish, run, scope),
        )
        for wish in sorted(holder.inner, key=lambda each: run.value(each.place))
        if run.holds(wish.there)
    ]
    merged: list[Picked] = []
    for picked in picks:
        if merged and _are_twins(merged[-1], picked):
            merged[-1].number = (merged[-1].number or 1) + (picked.number or 1)
        else:
            merged.append(picked)
    return merged


def _are_twins(first: Picked, second: Picked) -> bool:
    """Whether two new units can share a line, as in `2 Cannon`."""
    option = first.option
    plain = stands_alone(option) and option.compiled.is_unit and not option.resolved.sized
    return (
        plain
        and option is second.option
        and all(each.wish.candidate.is_new for each in (first, second))
        and shape(first.inner) == shape(second.inner)
    )


def _numbers(wish: Wish, run: Run) -> tuple[int | None, int]:
    option, old = wish.candidate.option, wish.candidate.typed
    count = int(run.value(wish.count))
    if option.resolved.sized:
        return int(run.value(wish.size)), count
    number = int(run.value(wish.number)) if wish.number else count
    if old and (old.number or old.copies > 1):
        if number == how_many(old):
            return old.number, old.copies
        if option.per_model or option.included:
            return number, 1
    return number if count > 1 else None, 1


def every(army: Iterable[Picked]) -> Iterator[Picked]:
    for each in army:
        yield each
        yield from every(each.inner)


def shape(items: Iterable[Picked | RosterItem]) -> list[tuple[int, str, int, int, tuple[Hashable, ...]]]:
    """What a roster asks for, whatever its order and wording."""
    shapes = (
        (
            id(each.option.resolved),
            each.option.name,
            each.number or 0,
            each.copies,
            tuple(shape(each.inner if isinstance(each, Picked) else each.items)),
        )
        for each in items
    )
    return sorted(shapes)
