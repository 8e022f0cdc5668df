"""Works what a pick comes with, what is brought and what is swapped into its wishes."""

from typing import TYPE_CHECKING

from attrs import define, evolve

from orbat.base import limits
from orbat.engine.options import Option
from orbat.model import clauses
from orbat.roster.writer import how_many
from orbat.tools.solve.encode import restrictions
from orbat.tools.solve.encode.decision_variables import Gap, Wish
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, Amount, Lit, one_if, total
from orbat.tools.solve.encode.slots import Slot

if TYPE_CHECKING:
    from orbat.tools.solve.encode.roster_model import Space


@define
class Supply:
    """`number` of an option under one holder. `questions` are to be answered at the slot that it becomes."""

    option: Option
    number: Amount
    bought: Amount | None
    size: Amount
    wish: Wish | None = None
    questions: tuple[tuple[clauses.Including, Lit], ...] = ()


class Supplies:
    def __init__(self, space: "Space", holder: Slot) -> None:
        self._space, self._algebra, self._holder = space, space.algebra, holder
        self._wishes = holder.wish.inner if holder.wish else []
        self._gaps = holder.wish.gaps if holder.wish else []

    def all(self) -> list[Supply]:
        """What comes with the holder stands first."""
        algebra, holder = self._algebra, self._holder
        given = [
            Supply(
                option,
                one_if(self._ask(said, holder)) * (1 if option.resolved.sized else said.number or 1),
                None,
                Amount(said.number or 0),
            )
            for said, option in holder.compiled.has
        ]
        wanted = [
            Supply(
                wish.candidate.option,
                count := algebra.only_if(holder.there, wish.count),
                count,
                wish.size,
                wish,
            )
            for wish in self._wishes
        ]
        self._bring(given, wanted)
        models = holder.size
        if not holder.compiled.sized and any(each.option.per_model for each in wanted):
            models = self._model_picks(given, wanted)
        wanted = [self._for_each_model(each, models) for each in wanted]
        return self._settled(given, wanted, models)

    def _ask(self, said: clauses.Including, holder: Slot) -> Lit:
        if not said.when:
            return holder.there
        self._space.questions.append((said, answer := self._algebra.choice(holder.there), holder))
        return answer

    def _bring(self, given: list[Supply], wanted: list[Supply]) -> None:
        algebra, holder = self._algebra, self._holder
        bringers = [
            each
            for each in (*given, *(each for each in wanted if not each.option.included))
            if each.option.resolved.brings
        ]
        if not bringers:
            return
        unclaimed: dict[Option, Amount] = {}
        for each in wanted:
            unclaimed[each.option] = unclaimed.get(each.option, ZERO) + each.number
        for bringer in bringers:
            for said in bringer.option.resolved.brings:
                option = self._space.scope.atlas.brought(holder.compiled, bringer.option, said.entry)
                holds = algebra.choice(holder.there) if said.when else TRUE
                bringer.questions += ((said, holds),) if said.when else ()
                each_time = 1 if option.resolved.sized or option.per_model else said.number or 1
                needed = algebra.only_if(holds, bringer.number) * each_time
                named = unclaimed.get(option, ZERO) + self._drawn(option, needed)
                missing = algebra.greatest([needed - named, ZERO]) if named is not ZERO else needed
                unclaimed[option] = named - needed + missing
                if option.per_model:
                    missing = one_if(algebra.some(missing))
                wanted.append(Supply(option, missing, missing, Amount(said.number or 1)))
                if option.resolved.brings and len(bringers) < limits.NESTING:
                    bringers.append(wanted[-1])
                elif option.resolved.brings:
                    self._space.faithful = False

    def _drawn(self, option: Option, maximum: Amount) -> Amount:
        """How many of what is supplied anyway a gap takes over, by naming it or by swapping it away."""
        gaps = [gap.there for gap in self._gaps if any(_draws_on(each, option) for each in gap.beside)]
        if not gaps:
            return ZERO
        drawn = self._algebra.count(self._algebra.any(gaps), 0, int(self._algebra.bounds(maximum)[1]))
        self._algebra.insist(drawn, maximum)
        return drawn.doubted(maximum.more)

    def _model_picks(self, given: list[Supply], wanted: list[Supply]) -> Amount:
        others = self._settled(given, [each for each in wanted if not each.option.per_model], ONE, trial=True)
        picks = total(each.number for each in others if each.option.compiled.sort == "model")
        return self._algebra.greatest(
            [picks.doubted(gap.there for gap in self._gaps if _has_models(gap)), ONE]
        )

    def _for_each_model(self, supply: Supply, models: Amount) -> Supply:
        algebra, option, wish = self._algebra, supply.option, supply.wish
        number = supply.number
        if option.per_model and not option.resolved.sized:
            there = algebra.some(number)
            number = algebra.times(number, models)
            item = wish and wish.candidate.typed
            if option.included and item and item.number:
                # What comes with the unit anyway may be named for just some of its models.
                number = algebra.either(algebra.choice(there), Amount(how_many(item)), number)
            number = Amount(number.base, number.terms, number.more, number.less, there)
        if wish and option.per_model:
            # Several slots may share the wish, and any of them that is there tells its number.
            wish.number = number if wish.number is None else algebra.greatest([wish.number, number])
        return evolve(supply, number=number)

    def _settled(
        self, given: list[Supply], wanted: list[Supply], models: Amount, trial: bool = False
    ) -> list[Supply]:
        algebra, holder = self._algebra, self._holder
        stock: dict[Option, Amount] = {}
        for each in given:
            stock[each.option] = stock.get(each.option, ZERO) + algebra.times(each.number, holder.size)
        self._swap(stock, wanted, trial)
        sizes = {each.option: each.size for each in given}
        questions = {each.option: each.questions for each in given}
        result: list[Supply] = []
        for supply in wanted:
            if supply.option in stock:
                result += self._from_stock(supply, stock, sizes[supply.option], models, result)
            else:
                result.append(supply)
        rest = [
            Supply(
                option,
                left - self._drawn(option, left),
                None,
                Amount(sizes[option].base or 1),
                None,
                questions[option],
            )
            for option, left in stock.items()
        ]
        return [*rest, *result]

    def _swap(self, stock: dict[Option, Amount], wanted: list[Supply], trial: bool) -> None:
        algebra, holder, had = self._algebra, self._holder, dict(stock)
        for option in dict.fromkeys(each.option for each in wanted if each.option.swap):
            assert option.swap
            offer, choice = option.swap
            assert offer.given_up
            given_up = holder.compiled.options[offer.given_up.symbol, None]
            count = total(each.number for each in wanted if each.option is option)
            count = algebra.greatest([count - had.get(option, ZERO), ZERO])
            swaps = algebra.ceiling(count, Amount(choice.number))
            left = stock.get(given_up, ZERO) - swaps * offer.given_up.number
            stock[given_up] = algebra.greatest([left, ZERO])
            if not trial:
                asked = self._space.asked(restrictions.of_offer(offer, holder.compiled.name))
                algebra.insist(ZERO, left, [asked])
                whole = [asked, *(~gap.there for gap in self._gaps if option in gap.beside)]
                algebra.insist(swaps * choice.number, count, whole)

    def _from_stock(
        self, supply: Supply, stock: dict[Option, Amount], size: Amount, models: Amount, before: list[Supply]
    ) -> list[Supply]:
        """What a roster repeats is not bought; only what it asks for beyond that."""
        algebra, option, left = self._algebra, supply.option, stock[supply.option]
        assert supply.bought is not None
        fitting = (
            algebra.only_if(algebra.equal(supply.size, size), supply.number)
            if option.resolved.sized
            else supply.number
        )
        free = algebra.minimum([left, fitting])
        paid = algebra.greatest([supply.number - left, supply.number - fitting, ZERO])
        if (bare := self._is_bare(supply)) != FALSE:
            repeats = [
                algebra.some(each.number) for each in before if each.option is option and each.bought is None
            ]
            if repeats and not self._space.scope.atlas.is_leaf(option.compiled):
                # The interpreter merges the options of such repeats, so here each names its number.
                self._space.faithful &= not (supply.wish and supply.wish.candidate.typed)
                algebra.clause([~bare, ~algebra.any(repeats), self._space.loose])
            covered = algebra.both(bare, algebra.any([algebra.some(left), *repeats]))
            free, paid = algebra.either(covered, left, free), algebra.only_if(~covered, paid)
        stock[option] = left - free
        bought = algebra.ceiling(paid, models) if option.per_model and option.offered_by else paid
        return [evolve(supply, number=free, bought=None), evolve(supply, number=paid, bought=bought)]

    def _is_bare(self, supply: Supply) -> Lit:
        """An item with no number means all of it that comes with the holder."""
        item = supply.wish and supply.wish.candidate.typed
        if supply.option.resolved.symbol.sort != "item" or (item and (item.number or item.copies > 1)):
            return FALSE
        return self._algebra.equal(supply.bought or ZERO, ONE)


def _draws_on(option: Option, supplied: Option) -> bool:
    given_up = option.swap and option.swap[0].given_up
    return option is supplied or bool(given_up and given_up.symbol is supplied.resolved.symbol)


def _has_models(gap: Gap) -> bool:
    return any(option.compiled.sort == "model" or option.swap for option in gap.beside)
