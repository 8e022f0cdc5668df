"""Reads a whole list: classifies and groups its lines, reads each unit, and checks an export's sums."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact, divide, format_number
from orbat.engine import pricing
from orbat.engine.entries import Engine, Option
from orbat.engine.picks import TICKS
from orbat.engine.roster_items import HeaderLine, Roster, Total, within
from orbat.model.symbols import POINTS
from orbat.roster.header import number_in
from orbat.roster.layouts.outline import AppLayout, Outline
from orbat.roster.layouts.recognition import outline_of
from orbat.roster.lines import RosterLine
from orbat.roster.matching import Matcher
from orbat.roster.placing.choose_reading import ChosenReading, ReadingChooser
from orbat.roster.placing.classify_lines import LineClassifier
from orbat.roster.placing.compulsory import Needs
from orbat.roster.placing.context import ArmyTrial, ReadingContext
from orbat.roster.placing.forces import ForceFinder
from orbat.roster.placing.line_tree import ForceBlock, UnitBlock
from orbat.roster.placing.loadouts import EquipmentIndex
from orbat.roster.placing.read_unit import UnitReader
from orbat.roster.questions import OtherBookError, TooBigError, UnclearError, quoted

# Makes the trial for a roster's header lines and the caller's limit.
TrialFactory = Callable[[dict[str, HeaderLine], Exact | None], ArmyTrial]

_MAX_FORCES_TRIED = 3
_SEVERAL = 5


class StagedReader:
    """The full reader, for any list that is not in the plain form."""

    def __init__(self, engine: Engine, matcher: Matcher, trials: TrialFactory) -> None:
        self._matcher, self._trials = matcher, trials
        self.needs = Needs(engine)
        self._equipment = EquipmentIndex(self.needs)

    def read(self, text: str, points: Exact | None = None) -> Roster:
        """Where an imported army names no force, it is read in the first one that its units fit."""
        matcher, first = self._matcher, None
        for skip in range(_MAX_FORCES_TRIED):
            outline = outline_of(text, matcher.header_keys, matcher.in_name)
            roster = Roster(layout=outline.layout.app)
            first = first or roster
            if outline.problem and (matcher.imported or not outline.lines):
                roster.findings.append(Finding("unreadable", outline.problem))
                break
            trial = self._trials(roster.header, points)
            context = ReadingContext(matcher, self.needs, self._equipment, trial, outline.layout, roster)
            forces = ForceFinder(context, skip)
            reading = _ArmyReading(outline, context, forces, points)
            try:
                reading.read()
            except OtherBookError as error:
                roster.findings.append(Finding(error.code, error.message, error.line))
                break
            if forces.is_one_of_several and reading.found_all_units and forces.implied_fits():
                return roster
            if not forces.has_choice:
                break
        assert first
        return first

    def first_forces(self, header: dict[str, HeaderLine], main: Option | None = None) -> list[Option]:
        """The force in which an imported army's first unit would stand, after any force around it.

        `main` is the outermost force, if the player has chosen one.
        """
        trial, roster = self._trials(header, None), Roster(header)
        context = ReadingContext(self._matcher, self.needs, self._equipment, trial, AppLayout(), roster)
        return ForceFinder(context).for_first_unit(main)


class _ArmyReading:
    """Fills in the context's roster. `points` is a limit that the caller gives."""

    def __init__(
        self, outline: Outline, context: ReadingContext, forces: ForceFinder, points: Exact | None
    ) -> None:
        self._outline, self._context, self._forces, self._points = outline, context, forces, points
        self._roster, self._army = context.roster, forces.army
        last = next((line for line in reversed(outline.lines) if line.text), None)
        self._chooser = ReadingChooser(context, last.number if last and outline.layout.footer else None)
        self.found_all_units = False
        self._results: dict[UnitBlock, ChosenReading] = {}

    def read(self) -> None:
        """Raises `OtherBookError`."""
        roster = self._roster
        try:
            self._read_lines()
        except TooBigError as error:
            roster.items.clear()
            roster.findings.append(Finding("too-big", str(error)))
        roster.findings += self._context.questions.findings()
        roster.findings.sort(key=lambda finding: finding.line or limits.ROSTER_BYTES)
        roster.passed_over.sort(key=lambda each: each.line)

    def _read_lines(self) -> None:
        context, outline, roster = self._context, self._outline, self._roster
        classifier = LineClassifier(context, self._forces, outline)
        classifier.read()
        self.found_all_units = not context.questions
        self._set_limit(classifier.limit, classifier.titles.limit)
        if outline.total:
            roster.totals.append(outline.total)
        self._check_book()
        self._place_units()
        self._ask_about_prices()
        self._ask_about_brackets()
        results = list(self._results.values())
        if not context.questions and not any(result.reading.questions for result in results):
            self._supply_forces()
            self._chooser.settle(results, self._army)
        has_force = any(map(_is_typed, self._army.forces))
        is_empty = not has_force and all(block.in_app_header for block in self._results)
        roster.items = [] if is_empty else self._army.items()
        for result in results:
            self._report(result)
        roster.lines.update((each.item, [each.item.line]) for each in self._army.forces if each.item.line)
        if context.is_export and not context.questions:
            self._check_titles(classifier.titles.like_units, classifier.sum)
            self._check_total(classifier.sum)
            self._check_subtotals(classifier.subtotals)

    def _set_limit(self, limit: Total | None, hinted: Total | None) -> None:
        header = self._roster.header
        if limit and POINTS in header and number_in(header[POINTS].value) != limit.stated:
            here = format_number(limit.stated)
            message = f"The limit here is {here}, but the line `Points:` is what counts."
            self._context.questions.warn("overruled", message, limit.line)
        if limit := limit or (hinted if self._points is None else None):
            header.setdefault(POINTS, HeaderLine("Points", format_number(limit.stated), limit.line))

    def _check_book(self) -> None:
        """If most units are unknown, the list is probably for another book, and one finding says so."""
        unknown = self._context.questions.unknown_lines()
        exact = (block for block in self._army.blocks if not block.is_near)
        known = sum(any(each.offered_by for each in block.options) for block in exact)
        if len(unknown) >= _SEVERAL and len(unknown) > 2 * known:
            book = self._context.matcher.ruleset.main.symbol.name
            problem = f"{book} has nothing for {len(unknown)} of this list's lines, from this one on."
            raise OtherBookError(f"{problem} Is the list for another rulebook?", "unknown-name", unknown[0])

    def _place_units(self) -> None:
        blocks = list(self._army.blocks)
        attached = {each for block in blocks for each in block.attached}
        room = limits.PICKS
        # What a whole force takes comes first, because it can change its units' prices.
        for block in sorted(blocks, key=lambda each: not each.is_item):
            if block not in attached:
                self._place(block)
                room -= sum(1 for _ in within([block.item] if block.item else []))
                if room < 0:
                    raise TooBigError(limits.TOO_MANY_PICKS)
                for error in self._results[block].reading.questions:
                    self._context.questions.ask(error, error.line)
                self._results[block].reading.questions.clear()

    def _place(self, block: UnitBlock) -> None:
        """Reads one unit. Units attached to it keep their likeliest reading if its price then agrees."""
        units = [UnitReader(each, self._context) for each in block.attached]
        readings = [unit.reading({}, allows_unproved=True, priced=True) for unit in units]
        attached = sum(each.cost or 0 for each in readings)
        result = self._results[block] = self._chooser.best(UnitReader(block, self._context), attached)
        reading = result.reading
        is_proved = reading.stated is not None and reading.cost == reading.stated - attached
        for unit, trusted in zip(units, readings, strict=True):
            other = ChosenReading(unit, trusted) if is_proved else self._chooser.best(unit)
            other.use(other.reading)
            self._results[unit.block] = other

    def _ask_about_prices(self) -> None:
        """One question covers all prices that differ, as the likely cause is another release of the data."""
        differences = sorted(self._chooser.differences, key=lambda each: each.line)
        if differences:
            first, *others = dict.fromkeys(each.text for each in differences)
            more = [*others[:_SEVERAL], "and more differ"] if len(others) > _SEVERAL else others
            found = "; ".join([f"As it is read, {first} as the list says", *more])
            question = "Is something missing, or was the list made with another release of the game's data?"
            message = f"{found}. {question} If nothing is missing, correct the prices."
            line, _, cost, stated = differences[0]
            self._ask_about_price(message, line, stated, cost)

    def _ask_about_brackets(self) -> None:
        """If one line's `(190)` is a price, a large number in brackets on another is hardly a count."""
        if any(result.reading.bracket_is_price for result in self._results.values()):
            question = "Is the number in brackets a price, as on other lines?"
            for block, result in self._results.items():
                if result.reading.bracket_is_price is False:
                    self._ask(f"{question} Write the number of models in front.", block.head.line.number)

    def _supply_forces(self) -> None:
        if not self._context.matcher.imported:
            return
        stated = self._roster.header.get(POINTS)
        limit = self._points or (stated and number_in(stated.value)) or self._stated_sum() or self._cost()
        for force in self._army.forces:
            if force.parent is self._army:
                self._forces.supply_items(force, limit)
                self._forces.supply_switches(force)
                if self._context.is_export and (choice := self._forces.supply_choice(force)):
                    message = f"The list is checked with {choice.name}, which one of its options needs."
                    self._context.questions.warn("assumed", message, None)
            if force is self._forces.implied and self._forces.is_one_of_several:
                message = f"The list names no force, so it is checked as {force.item.option.name}."
                self._context.questions.warn("assumed", f"{message} For another, give its name a line.", None)

    def _report(self, result: ChosenReading) -> None:
        reading, block, questions = result.reading, result.unit.block, self._context.questions
        for error in reading.questions:
            questions.ask(error, error.line)
        for message, line in reading.warnings:
            questions.warn("near-name", message, line)
        self._roster.passed_over += reading.passed_over
        if block.item and result.is_chosen:
            name = block.item.option.name
            message = f"The list does not say which {block.name} it means, so it is checked as {name}."
            questions.warn("assumed", message, block.head.line.number)
        if block.item:
            self._roster.lines[block.item] = block.lines
            attached = sum(self._results[each].reading.cost or 0 for each in block.attached)
            block.item.stated = None if reading.stated is None else reading.stated - attached

    def _stated_sum(self) -> Exact:
        """The sum of the stated prices. A force's own counts only if none of its units has one."""
        units = {block: result.reading.stated or 0 for block, result in self._results.items()}
        forces = (force for force in self._army.forces if not any(map(units.get, force.blocks)))
        return sum(units.values()) + sum(force.item.stated or 0 for force in forces)

    def _cost(self) -> Exact:
        root = self._context.trial.priced(self._army.items())
        return divide(pricing.cost_of_all(root, 0), TICKS) if root else 0

    def _check_titles(self, titles: list[RosterLine], total: Total | None) -> None:
        """A title that is named like a unit is accepted only if the other lines make up the list's total."""
        for line in titles if not total or total.stated < self._stated_sum() else ():
            message = f"Is `{quoted(line.text)}` the list's name or a unit? Write `Army:` in front of a name."
            self._ask(message, line.number)

    def _check_total(self, total: Total | None) -> None:
        """An app's total is the sum of its lines, so if they come to less, some have been cut off."""
        if not total:
            return
        matcher, lines = self._context.matcher, self._stated_sum()
        # An imported game with no house rules has the app's own prices, so no other total can be right.
        has_same_prices = matcher.imported and not matcher.ruleset.variants
        if lines >= total.stated and not has_same_prices:
            return
        cost = self._cost()
        if cost < total.stated or (cost > total.stated and has_same_prices):
            found = cost if has_same_prices else lines or cost
            question = "Is a unit missing?" if found < total.stated else "Is a line there twice?"
            says = f"The list says that it costs {format_number(total.stated)} points"
            problem = f"{says}, but its lines come to {format_number(found)}."
            message = f"{problem} {question} If not, correct the total."
            self._ask_about_price(message, total.line, total.stated, found)

    def _check_subtotals(self, headings: list[tuple[int, Exact | None]]) -> None:
        results = self._results.items()
        units = sorted((block.head.line.number, result.reading.stated or 0) for block, result in results)
        for (line, stated), (end, _) in pairwise([*headings, (limits.ROSTER_BYTES, None)]):
            under = units[bisect_left(units, (line,)) : bisect_left(units, (end,))]
            lines = sum(price for _, price in under)
            if stated and lines < stated and (lines or not under) and not self._context.questions:
                says = f"This heading says {format_number(stated)} points"
                problem = f"{says}, but the lines under it come to {format_number(lines)}."
                message = f"{problem} Is a unit missing? If not, correct the heading."
                self._ask_about_price(message, line, stated, lines)

    def _ask_about_price(self, message: str, line: int, stated: Exact, found: Exact) -> None:
        question = UnclearError(message, at_fault=format_number(stated), meant=[format_number(found)])
        self._context.questions.ask(question, line)

    def _ask(self, message: str, line: int) -> None:
        self._context.questions.ask(UnclearError(message), line)


def _is_typed(force: ForceBlock) -> bool:
    return not force.item.implied and (not force.by_layout or force.item.stated is not None)
