"""Chooses among the readings of a unit, or asks the player.

A reading is certain if it is the only one, if it alone costs what the list says, or if all that remain cost
the same and break the same rules.
"""

from heapq import heappop, heappush
from itertools import count, islice, product
from typing import NamedTuple

from attrs import define, field

from orbat.base.numbers import Exact, format_number
from orbat.engine.roster_items import RosterItem, within
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.line_tree import ForceBlock
from orbat.roster.placing.read_unit import UnitReader
from orbat.roster.placing.readings import Alternative, Choices, Reading

# How many words are placed again for one unit and for one list, and how many whole armies are judged.
UNIT_BUDGET, LIST_BUDGET, ARMY_BUDGET = 2_000, 20_000, 64
_TIED = 0.01
_NAMESAKE_PENALTY = 3
_MAX_TIES = 12


@define(eq=False)
class ChosenReading:
    """`ties` are as likely and cost the same. Each comes with the choice that it differs in."""

    unit: UnitReader
    reading: Reading
    ties: list[tuple[Reading, Alternative]] = field(factory=list)

    @property
    def is_chosen(self) -> bool:
        """Whether it means another of the data's copies of the unit than the one nearest to the name."""
        return "name" in self.reading.choices and not self.unit.block.is_near

    def use(self, reading: Reading) -> None:
        """Puts this reading into the army, to keep it or only to try it."""
        self.unit.block.item = reading.item

    def keep(self, reading: Reading) -> None:
        """Takes this reading for good, in the place of the chosen one and its ties."""
        self.reading, self.ties = reading, []
        self.use(reading)


class PriceDifference(NamedTuple):
    line: int
    name: str
    cost: Exact
    stated: Exact

    @property
    def text(self) -> str:
        return f"{self.name} costs {format_number(self.cost)} points, not {format_number(self.stated)}"


class ReadingChooser:
    """`last_line` is the one where the text ends, if it has lost its app's footer.

    `differences` are the prices of an export that no reading gives.
    """

    def __init__(self, context: ReadingContext, last_line: int | None) -> None:
        self._context, self._last_line = context, last_line
        self.differences: list[PriceDifference] = []
        self._words_left, self._armies_left = LIST_BUDGET, ARMY_BUDGET

    def best(self, unit: UnitReader, attached: Exact = 0) -> ChosenReading:
        """`attached` is the part of the unit's stated price that is for other units."""
        first = unit.reading({}, allows_unproved=True, priced=self._is_free(unit))
        has_price = first.stated is not None or self._is_free(unit)
        result = self._proved(unit, first, attached) if has_price else None
        if not result:
            reading = unit.reading({}, allows_unproved=False) if first.needs_proof else first
            result = ChosenReading(unit, reading)
            causes = [each for each in reading.questions if each not in reading.near_misses]
            reading.questions = causes or reading.questions
            self._find_ties(result, None)
            self._check_price(result, attached)
        result.use(result.reading)
        return result

    def settle(self, results: list[ChosenReading], army: ForceBlock) -> None:
        """Asks about tied readings if they make the whole army break different rules."""
        self._choose_namesakes(results, army)
        tied = [result for result in results if result.ties]
        expected = self._broken(army, {}) if tied else None
        for result in tied:
            for other, alternative in result.ties:
                if self._armies_left <= 0 or self._broken(army, {result: other}) != expected:
                    result.reading.questions.append(alternative.question())
                    break
        are_all_open = len(tied) > 1 and not any(result.reading.questions for result in tied)
        if are_all_open and self._broken(army, {result: result.ties[0][0] for result in tied}) != expected:
            tied[0].reading.questions.append(tied[0].ties[0][1].question())

    def _is_free(self, unit: UnitReader) -> bool:
        """An app prints no price for a free item of its header, or for a unit whose force has one price."""
        block = unit.block
        is_unpriced = block.in_app_header or block.is_item or block.force.item.stated is not None
        return self._context.is_export and self._context.matcher.imported and is_unpriced

    def _agrees(self, unit: UnitReader, reading: Reading, attached: Exact) -> bool:
        stated = 0 if reading.stated is None and self._is_free(unit) else reading.stated
        return stated is not None and not reading.questions and reading.cost == stated - attached

    def _proved(self, unit: UnitReader, first: Reading, attached: Exact) -> ChosenReading | None:
        """The likeliest reading that costs what the list says."""
        waiting: list[tuple[float, int, Choices, Alternative]] = []
        seen, turn = set[frozenset[object]](), count()
        reading, extra_penalty = first, 0.0
        for _ in range(1 + UNIT_BUDGET // unit.words):
            if self._agrees(unit, reading, attached):
                result = ChosenReading(unit, reading)
                self._find_ties(result, attached)
                while waiting and waiting[0][0] - extra_penalty < _TIED and len(result.ties) < _MAX_TIES:
                    _, _, choices, alternative = heappop(waiting)
                    if self._agrees(unit, other := self._read(unit, choices, True), attached):
                        result.ties.append((other, alternative))
                return result
            for each in reading.alternatives:
                choices = reading.choices_with(each)
                if (key := frozenset(choices.items())) not in seen:
                    seen.add(key)
                    further = extra_penalty + each.extra_penalty + _NAMESAKE_PENALTY * each.is_namesake
                    heappush(waiting, (further, next(turn), choices, each))
            if not waiting or self._words_left <= 0:
                break
            extra_penalty, _, choices, _ = heappop(waiting)
            reading = self._read(unit, choices, True)
        return None

    def _find_ties(self, result: ChosenReading, attached: Exact | None) -> None:
        """With `attached`, the stated price is evidence, so a reading that costs otherwise is no tie."""
        unit, reading = result.unit, result.reading
        tied = [each for each in reading.alternatives if each.extra_penalty < _TIED and not each.is_namesake]
        if not tied or reading.questions:
            return
        if reading.cost is None:
            reading.cost = self._read(unit, reading.choices, reading.allows_unproved).cost
        for place, each in enumerate(tied):
            if place >= _MAX_TIES or self._words_left <= 0:
                reading.questions.append(each.question())
                return
            other = self._read(unit, reading.choices_with(each), reading.allows_unproved)
            is_possible = attached is not None or not other.needs_proof
            if is_possible and other.cost == reading.cost and not other.questions:
                result.ties.append((other, each))
            elif attached is None and not other.needs_proof:
                reading.questions.append(each.question())
                return

    def _check_price(self, result: ChosenReading, attached: Exact) -> None:
        """An app works its prices out, so in an export one that differs may mean that the unit is misread."""
        reading, context, block = result.reading, self._context, result.unit.block
        if not context.is_export or reading.questions or reading.stated is None or reading.cost is None:
            return
        assert reading.item
        cost, name = reading.cost + attached, reading.item.option.name
        is_repriced = cost != reading.stated and _is_repriced(reading.item)
        is_cut = cost < reading.stated and self._last_line in block.lines
        if is_cut or (context.matcher.imported and cost != reading.stated and not is_repriced):
            self.differences.append(PriceDifference(block.head.line.number, name, cost, reading.stated))

    def _read(self, unit: UnitReader, choices: Choices, allows_unproved: bool) -> Reading:
        self._words_left -= unit.words
        return unit.reading(choices, allows_unproved, priced=True)

    def _broken(self, army: ForceBlock, instead: dict[ChosenReading, Reading]) -> list[tuple[str, str]]:
        """The rules that the army would break with these readings `instead` of the chosen ones."""
        self._armies_left -= 1
        for result, reading in instead.items():
            result.use(reading)
        errors = self._context.trial.errors(army.items())
        for result in instead:
            result.use(result.reading)
        return sorted((each.code, each.rule or "") for each in errors)

    def _choose_namesakes(self, results: list[ChosenReading], army: ForceBlock) -> None:
        """Of the data's copies of a thing, takes those that break the fewest rules. No list can say which."""
        undecided = {
            result: [each for each in result.reading.alternatives if each.is_namesake] for result in results
        }
        if not any(undecided.values()) or not (errors := self._context.trial.errors(army.items())):
            return
        fewest, lines = len(errors), {each.line for each in errors}

        def keep_if_better(readings: dict[ChosenReading, Reading]) -> None:
            nonlocal fewest
            if fewest and (broken := len(self._broken(army, readings))) < fewest:
                fewest = broken
                for result, reading in readings.items():
                    result.keep(reading)

        for result, namesakes in undecided.items():
            for each in namesakes if lines.intersection(result.unit.block.lines) else ():
                if fewest and self._armies_left > 0 and (other := self._namesake(result, each)):
                    keep_if_better({result: other})
        # Which category a unit stands in shows only in the army's shares.
        ways: dict[ChosenReading, list[Reading]] = {}
        for result, namesakes in undecided.items() if fewest else ():
            others = [self._namesake(result, each) for each in namesakes if each.key == "name"]
            if any(others):
                ways[result] = [result.reading, *filter(None, others)]
        for readings in islice(product(*ways.values()), 1, max(self._armies_left // 2, 1)):
            keep_if_better(dict(zip(ways, readings, strict=True)))

    def _namesake(self, result: ChosenReading, alternative: Alternative) -> Reading | None:
        reading = result.reading
        other = self._read(result.unit, reading.choices_with(alternative), reading.allows_unproved)
        if reading.cost is None:
            reading.cost = self._read(result.unit, reading.choices, reading.allows_unproved).cost
        may_differ = alternative.key == "size" and reading.stated is None
        is_same = (may_differ or other.cost == reading.cost) and other.needs_proof <= reading.needs_proof
        return other if is_same and not other.questions else None


def _is_repriced(unit: RosterItem) -> bool:
    """Whether a house rule changes its price. An option that one withdraws loses its offer's price."""
    options = [each.option for each in within([unit])]
    if any(not clause.span.source.imported for each in options for tier in each.costs for clause in tier):
        return True
    has_stray = any(not (each.offered_by or each.included) for each in options)
    return has_stray and any(each.resolved.has_withdrawals for each in options)
