"""Reads a whole list: its lines are sorted and grouped, each unit is placed, and the sums are held together."""

from orbat.common import limits
from orbat.common.numbers import Exact, divide, written
from orbat.engine import ledger
from orbat.engine.picks import TICKS
from orbat.model.things import POINTS
from orbat.roster.header import number_in
from orbat.roster.layouts.outline import Outline
from orbat.roster.orders import HeaderLine, Total, within
from orbat.roster.placing.blocks import Block
from orbat.roster.placing.context import Context
from orbat.roster.placing.forces import Forces
from orbat.roster.placing.search import Result, Search
from orbat.roster.placing.sorting import Sorting
from orbat.roster.placing.units import Unit
from orbat.roster.questions import TooBigError, UnclearError


class ArmyReading:
    """Fills in the context's roster. `points` is the limit that the caller gives. Raises `TooBigError`."""

    def __init__(self, outline: Outline, context: Context, forces: Forces, points: Exact | None) -> None:
        self._outline, self._context, self._forces, self._points = outline, context, forces, points
        self._roster, self._army = context.roster, forces.army
        self._search = Search(context)
        self._results: dict[Block, Result] = {}

    def read(self) -> None:
        context, outline, roster = self._context, self._outline, self._roster
        sorting = Sorting(context, self._forces, outline)
        sorting.read()
        self._set_limit(sorting.limit, sorting.title_limit)
        if outline.total:
            roster.totals.append(outline.total)
        self._place_units()
        results = list(self._results.values())
        if not context.questions and not any(result.reading.questions for result in results):
            self._supply_forces()
            self._search.settle(results, self._army)
        roster.orders = self._army.orders()
        for result in results:
            self._report(result)
        roster.lines.update((each.order, [each.order.line]) for each in self._army.forces if each.order.line)
        if context.is_export and not context.questions:
            self._check_total()

    def _set_limit(self, limit: Total | None, hinted: Total | None) -> None:
        header = self._roster.header
        if limit and POINTS in header and number_in(header[POINTS].value) != limit.stated:
            message = f"The limit here is {written(limit.stated)}, but the line `Points:` is what counts."
            self._context.questions.warn("overruled", message, limit.line)
        if limit := limit or (hinted if self._points is None else None):
            header.setdefault(POINTS, HeaderLine("Points", written(limit.stated), limit.line))

    def _place_units(self) -> None:
        blocks = list(self._army.blocks)
        attached = {each for block in blocks for each in block.attached}
        room = limits.PICKS
        # What a whole force takes comes first, because it can change its units' prices.
        for block in sorted(blocks, key=lambda each: not each.is_item):
            if block not in attached:
                self._place(block)
                room -= sum(1 for _ in within([block.order] if block.order else []))
                if room < 0:
                    raise TooBigError(limits.TOO_MANY_PICKS)
                for error in self._results[block].reading.questions:
                    self._context.questions.ask(error, error.line)
                self._results[block].reading.questions.clear()

    def _place(self, block: Block) -> None:
        """Units that are attached to it are read on trust, which its price must then prove."""
        units = [Unit(each, self._context) for each in block.attached]
        readings = [unit.reading({}, trusting=True, priced=True) for unit in units]
        attached = sum(each.cost or 0 for each in readings)
        result = self._results[block] = self._search.best(Unit(block, self._context), attached)
        reading = result.reading
        is_proved = reading.stated is not None and reading.cost == reading.stated - attached
        for unit, trusted in zip(units, readings, strict=True):
            self._results[unit.block] = other = (
                Result(unit, trusted) if is_proved else self._search.best(unit)
            )
            other.use(other.reading)

    def _supply_forces(self) -> None:
        if not self._context.matcher.imported:
            return
        stated = self._roster.header.get(POINTS)
        limit = self._points or (stated and number_in(stated.value)) or self._stated_sum() or self._cost()
        for force in self._army.forces:
            if force.parent is self._army:
                self._forces.supply_items(force, limit)
            if force is self._forces.implied and self._forces.has_choice:
                name = force.order.option.name
                message = (
                    f"The list names no force, so it is checked as {name}. For another, give its name a line."
                )
                self._context.questions.warn("implied-force", message, None)

    def _report(self, result: Result) -> None:
        reading, block, questions = result.reading, result.unit.block, self._context.questions
        for error in reading.questions:
            questions.ask(error, error.line)
        for message, line in reading.warnings:
            questions.warn("near-name", message, line)
        self._roster.passed_over += reading.passed_over
        if block.order:
            self._roster.lines[block.order] = block.lines
            attached = sum(self._results[each].reading.cost or 0 for each in block.attached)
            block.order.stated = None if reading.stated is None else reading.stated - attached

    def _stated_sum(self) -> Exact:
        units = (result.reading.stated for result in self._results.values())
        return sum(
            filter(
                None,
                (
                    *units,
                    *(
                        force.order.stated
                        for force in self._army.forces
                        if not any(
                            self._results[block].reading.stated
                            for block in force.blocks
                            if block in self._results
                        )
                    ),
                ),
            )
        )

    def _cost(self) -> Exact:
        root = self._context.trial.priced(self._army.orders())
        return divide(ledger.cost_of_all(root, 0), TICKS) if root else 0

    def _check_total(self) -> None:
        """An app's total is the sum of its lines, so if they come to less, some have been cut off."""
        total = max(self._roster.totals, key=lambda each: each.stated, default=None)
        if total and (lines := self._stated_sum()) and lines < total.stated and self._cost() < total.stated:
            message = (
                f"The list says that it costs {written(total.stated)} points, but its lines come to "
                f"{written(lines)}. Is a unit missing? If not, correct the total."
            )
            self._context.questions.ask(UnclearError(message), total.line)
