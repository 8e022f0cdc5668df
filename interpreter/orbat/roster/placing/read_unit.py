"""Makes the readings of one unit: which entry it is, what its numbers mean, and what it costs."""

from functools import partial

from orbat.base.numbers import divide
from orbat.base.text import listed
from orbat.engine import pricing
from orbat.engine.entries import Option
from orbat.engine.picks import TICKS
from orbat.engine.roster_items import RosterItem, within
from orbat.roster.counts_and_prices import WrittenCount
from orbat.roster.matching import is_imported, told_apart
from orbat.roster.named_sizes import of_that_many_models, without_models
from orbat.roster.names import key_of, short_key, without_gloss
from orbat.roster.phrases import NameMention, PhraseParser, mention_with_counts
from orbat.roster.placing import counts, readings
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.counts import basic_cost, holds_models, looks_like_price, variable_models
from orbat.roster.placing.line_tree import TokenLine, UnitBlock
from orbat.roster.placing.loadouts import LoadoutFinder
from orbat.roster.placing.option_meanings import OptionReader
from orbat.roster.placing.readings import Choices, DraftItem, Meaning, Reading
from orbat.roster.questions import UnclearError, not_understood, which_is_meant

_OTHER_HEADING = 0.5
_UNLIKELY = 9
_MAX_ROUNDS = 5
# What a reading takes apart from its words, counted in words.
_FIXED_WORK = 10


class UnitReader:
    def __init__(self, block: UnitBlock, context: ReadingContext) -> None:
        self.block, self._context = block, context
        self._phrases: dict[Option, tuple[NameMention, list[UnclearError]]] = {}
        self._line = block.head.line.number
        self.words = _FIXED_WORK + sum(each.tokens.count for each in (block.head, *block.details)) // 2

    def reading(self, choices: Choices, allows_unproved: bool, priced: bool = False) -> Reading:
        """Its cost is worked out if the list states one, or if it is wanted `priced`."""
        reading = Reading(choices, allows_unproved)
        try:
            option = reading.choose("name", self._names(reading), self._which)
            head, errors = self._phrases.get(option) or self._phrases.setdefault(option, self._read(option))
            reading.questions += errors
            root = DraftItem(option, self._line, named=True, stated=head.price and head.price.points)
            self._count(reading, head, root)
            size = OptionReader(self._context, reading, head, root).place_all()
            number = root.number or size
            if holds_models(option) and number:
                root.number = None
                self._size(reading, root, number)
            reading.item, reading.stated = root.item(), root.stated
            self._complete(reading, priced)
            self._check(reading, head, bool(number))
        except UnclearError as error:
            error.line = error.line or self._line
            reading.questions.append(error)
        return reading

    def _names(self, reading: Reading) -> list[Meaning[Option]]:
        block, options = self.block, list(self.block.options)
        if block.end and any(each.entry.size for each in options):
            head, _ = mention_with_counts(block.head.tokens, self._line, block.opening, block.end)
            options = of_that_many_models(options, head.counts)
        if len(options) == 1 and not block.is_near:
            return [Meaning(0, "", lambda: options[0])]
        meanings = []
        for option in options:
            distance = block.options[option]
            is_told = bool(block.heading) and (self._context.is_export or is_imported(option.entry))
            is_elsewhere = is_told and block.heading.isdisjoint(option.possible_categories)
            step = readings.NEAR_RANK_PENALTY if block.is_near else readings.DISTANCE_PENALTY
            penalty = step * distance + (_OTHER_HEADING if is_elsewhere else 0)
            namesake = (short_key(option.name), is_elsewhere) if _is_namesake(option) else None
            take = partial(self._take_name, reading, option)
            meanings.append(Meaning(penalty, told_apart(options, option)[0], take, block.is_near, namesake))
        if block.is_near:
            meanings.append(Meaning(len(options), "", self._unknown))
        return meanings

    def _take_name(self, reading: Reading, option: Option) -> Option:
        if self.block.is_near:
            reading.note_near(self.block.name, option.name, self._line)
        return option

    def _unknown(self) -> Option:
        raise self._context.questions.unknown(self.block.name, self._context.matcher.units.meanings)

    def _which(self, meanings: list[str]) -> UnclearError:
        return which_is_meant(self.block.name or self.block.head.line.text, sorted(set(meanings)), self._line)

    def _read(self, option: Option) -> tuple[NameMention, list[UnclearError]]:
        """Cuts the unit's lines into phrases, by the names that this entry has inside it."""
        block, matcher, errors = self.block, self._context.matcher, list[UnclearError]()
        phrases = PhraseParser(matcher, option)
        head, at = NameMention("", self._line), 0
        if block.end:
            head, at = mention_with_counts(block.head.tokens, self._line, block.opening, block.end)
        head.price = block.head.price
        mentions: dict[TokenLine | None, NameMention] = {}
        for row in (block.head, *block.details):
            try:
                if row is block.head:
                    mentions[row] = head
                    phrases.rest(row.tokens, at, head)
                elif parent := mentions.get(row.parent):
                    line = row.line.number
                    first = mentions[row] = phrases.detail(row.tokens, row.start, line, parent, row.link)
                    first.price = first.price or row.price
            except UnclearError as error:
                error.line = row.line.number
                errors.append(error)
        if self._context.layout.loadouts and is_imported(option.entry):
            errors += LoadoutFinder(head, option, self._context.equipment).regroup()
        return head, errors

    def _count(self, reading: Reading, head: NameMention, root: DraftItem) -> None:
        numbers, option = head.counts, root.option
        basic = basic_cost(option, None)

        def as_price() -> list[WrittenCount]:
            root.stated, reading.bracket_is_price = numbers[-1].number, True
            return numbers[:-1]

        def as_count() -> list[WrittenCount]:
            if len(numbers) == 1 and basic and looks_like_price(numbers[0].number, basic):
                raise not_understood(f"({numbers[0].number})")
            if numbers[-1].number >= counts.SMALLEST_BARE_PRICE:
                reading.bracket_is_price = False
            return numbers

        is_models = bool(numbers) and numbers[-1].number == option.entry.models
        if numbers and not numbers[-1].sure and not head.price and not is_models:
            meanings = [Meaning(0, "a price", as_price, True), Meaning(1, "a count", as_count)]
            numbers = reading.choose("count", meanings, self._which)
        if option.entry.size:
            numbers = without_models(numbers, head.in_front, head.text, option)
        tokens, needs = self.block.head.tokens, self._context.needs
        has_models = len(numbers) > 1 and holds_models(option) and bool(variable_models(option, needs))
        has_size = option.resolved.sized or has_models
        root.copies, root.number = counts.copies_and_number(numbers, head.in_front, option.name, has_size)
        # A spreadsheet's row may begin with the price.
        is_column = self.block.opening.start == 1 and root.number and "\t" in tokens.gap_before(1)
        if is_column and root.number and basic and looks_like_price(root.number, basic):
            raise not_understood(tokens.keys[0])

    def _size(self, reading: Reading, root: DraftItem, number: int) -> None:
        meanings = list(counts.sizes(root, number, self._context.needs, self._context.is_export))
        if all(each.needs_proof for each in meanings):
            question = f"Which models are these {number} {root.option.name}?"
            error = UnclearError(f"{question} List them after a colon, each with its number.")
            meanings.append(Meaning(_UNLIKELY, "", partial(readings.give_up, error)))

        def which(ways: list[str]) -> UnclearError:
            question = f"Is `{number} {root.option.name}` {listed(dict.fromkeys(ways), 'or')}?"
            advice = "Put each number before the name of its model, and give each unit a line of its own."
            return UnclearError(f"{question} {advice}", "ambiguous", self._line)

        reading.choose("size", meanings, which)

    def _complete(self, reading: Reading, priced: bool) -> None:
        """Adds what is compulsory, and finds the cost."""
        context, item = self._context, reading.item
        assert item
        depends = context.needs.supply(item, context.is_export)
        is_evidence = reading.alternatives or context.is_export or holds_models(item.option)
        if not (depends or priced or reading.needs_proof or (reading.stated is not None and is_evidence)):
            return
        for _ in range(_MAX_ROUNDS):
            if not (root := context.trial.priced(self.block.force.around([item]))):
                return
            picks = [pick for pick in root.inside if pick.origin is item]
            reading.cost = divide(sum(pricing.cost_of_all(pick, 0) for pick in picks), TICKS)
            if not (depends and picks and context.needs.supply_by_rules(picks[0], context.is_export)):
                return
            context.needs.supply(item, context.is_export)

    def _check(self, reading: Reading, head: NameMention, is_counted: bool) -> None:
        item, context = reading.item, self._context
        assert item
        option = item.option
        for each in within([item]):
            if each.option.resolved.sized and each.number is None and not reading.questions:
                raise _ask_how_many(each)
        if head.price and head.price.points != reading.cost:
            basic = reading.cost if holds_models(option) else basic_cost(option, item.number)
            counts.check_price(head.price, basic, is_counted or option.resolved.sized)
        is_proved = reading.stated is not None and reading.stated == reading.cost
        if holds_models(option) and not (is_counted or context.is_export or is_proved or reading.questions):
            supplied = {each.option for each in item.items if each.implied and (each.number or 1) > 1}
            exact = (need.options for need in context.needs.of(option.compiled) if need.is_exact)
            if supplied and supplied.difference(*exact).intersection(variable_models(option, context.needs)):
                raise _ask_how_many(item)
        has_stray = any(not (each.option.offered_by or each.option.included) for each in item.items)
        if self.block.may_list_units and has_stray:
            raise UnclearError("Does this line list several units? Give each a line of its own.")


def _ask_how_many(item: RosterItem) -> UnclearError:
    advice = f"Write the number in front, as in `10 {item.option.name}`."
    return UnclearError(f"How many models has {item.option.name}? {advice}", line=item.line)


def _is_namesake(option: Option) -> bool:
    """Whether its name has no gloss, or only a number or category that the import added to tell it apart."""
    name = option.entry.name
    gloss = key_of(name.removeprefix(without_gloss(name))).lstrip("|")
    categories = [key_of(each.name) for each in option.possible_categories]
    return is_imported(option.entry) and (not gloss or gloss.isdecimal() or gloss in categories)
