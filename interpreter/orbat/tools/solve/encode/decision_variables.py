"""What the solver chooses: a roster's orders, with variables for numbers.

A model spells out only its candidates. All else that a roster could name is a `Gap`, which is known only by
what it might hold and by what it costs, and which is open only to a `loose` model. Every legal roster is
therefore a solution of the loose model, and that is what makes a proof from it hold for them all.
"""

from itertools import pairwise
from typing import TYPE_CHECKING

from attrs import define, field

from orbat.engine.options import Option
from orbat.engine.picks import TICKS
from orbat.roster.items import RosterItem
from orbat.roster.writer import how_many
from orbat.tools.solve.encode import restrictions
from orbat.tools.solve.encode.candidates import Candidate, holds_units, stands_alone
from orbat.tools.solve.encode.game_index import Ceiling, Contents
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, Amount, Lit, one_if, total
from orbat.tools.solve.encode.restrictions import Cause

if TYPE_CHECKING:
    from orbat.tools.solve.encode.roster_model import Space

KEEPING = Cause("Keeping all that the roster has", say="`orbat fix` can change that.")
_MOST_UNROLLED = 8


@define(eq=False)
class Gap:
    """Further picks of `options` under a holder. `costs` are by currency, with all that is inside them.

    It is `fresh` if no new candidate stands for the first of them. With `alike`, they may merely be more of
    a candidate, and so need no line of their own.
    """

    holder: Candidate
    options: tuple[Option, ...]
    beside: tuple[Option, ...]
    contents: Contents
    there: Lit
    costs: list[Amount]
    fresh: bool
    alike: bool


@define(eq=False)
class Wish:
    """`count` is how many, or how many for each model. Then `number` is how many that makes.

    New ones are written in the order of their `place`, where order matters at all.
    """

    candidate: Candidate
    there: Lit
    count: Amount
    size: Amount
    inner: list["Wish"] = field(factory=list)
    gaps: list[Gap] = field(factory=list)
    number: Amount | None = None
    place: Amount = ZERO


@define(eq=False)
class Split:
    """If it is `there`, more copies of the order differ from the rest than the model sets apart."""

    holder: Candidate
    item: RosterItem
    there: Lit


class Wishes:
    """With `keep`, nothing that the roster has now may go or shrink."""

    def __init__(self, space: "Space", keep: bool) -> None:
        self._space, self._keep = space, keep
        self._algebra, self._scope, self._atlas = space.algebra, space.scope, space.scope.atlas
        self.all: list[Wish] = []
        self.gaps: list[Gap] = []
        self.beyond: list[Lit] = []
        self.splits: list[Split] = []
        self.root = Wish(self._scope.root, TRUE, ONE, ONE)
        self._fill(self.root)

    def _fill(self, holder: Wish) -> None:
        self._space.clock.check()
        compiled = holder.candidate.compiled
        by_option: dict[Option, list[Wish]] = {}
        for candidate in holder.candidate.inner:
            wish = self._wish(holder, candidate)
            self.all.append(wish)
            holder.inner.append(wish)
            if not candidate.replaces:
                by_option.setdefault(candidate.option, []).append(wish)
            if candidate.inner or self._scope.choices(candidate.compiled):
                self._fill(wish)
        if self._scope.reorders:
            self._order([each for each in holder.inner if each.candidate.is_new])
        lump = []
        for option in self._scope.choices(compiled):
            wishes = by_option.get(option, [])
            if (room := self._room(holder, option, wishes)) == FALSE:
                continue
            new = [each for each in wishes if not each.candidate.typed]
            if new or holds_units(compiled) or room != TRUE:
                self._gap(holder, (option,), room, new)
            else:
                lump.append(option)
        if lump:
            self._gap(holder, tuple(lump), TRUE, [])
        for wish in holder.inner:
            if item := self._to_keep(wish.candidate):
                self._keep_copies(holder, wish, item)

    def _to_keep(self, candidate: Candidate) -> RosterItem | None:
        return candidate.typed if self._keep and not candidate.apart else None

    def _may_differ(self, item: RosterItem) -> bool:
        option = item.option
        return how_many(item) > 1 and not (option.per_model or self._atlas.is_leaf(option.compiled))

    def _keep_copies(self, holder: Wish, wish: Wish, item: RosterItem) -> None:
        """`2 Boss` is kept by `Boss` and `Boss: Sword` too."""
        algebra, option = self._algebra, item.option
        given = [self._space.asked(KEEPING), holder.there]
        old = Amount(1 if option.per_model else how_many(item))
        parts = [each for each in holder.inner if each.candidate.mirrors is item and each is not wish]
        if self._may_differ(item) and len(parts) < how_many(item) - 1:
            self.splits.append(split := Split(holder.candidate, item, algebra.choice(self._space.loose)))
            alike = total(each.count for each in holder.inner if each.candidate.option is option)
            unseen = (~gap.there for gap in holder.gaps if option in gap.options)
            algebra.insist(old, alike, [*given, *unseen])
            given.append(~split.there)
        algebra.insist(old, total(each.count for each in (wish, *parts)), given)
        # They are interchangeable, and a proof need not try each in turn.
        for before, after in pairwise(parts):
            algebra.clause([~after.there, before.there])

    def _order(self, new: list[Wish]) -> None:
        last: dict[Option, Wish] = {}
        for wish in new if len({each.candidate.option for each in new}) > 1 else ():
            wish.place = self._algebra.number(0, len(new) - 1)
            if before := last.get(wish.candidate.option):
                self._algebra.insist(before.place, wish.place)
            last[wish.candidate.option] = wish

    def _wish(self, holder: Wish, candidate: Candidate) -> Wish:
        option, item = candidate.option, candidate.typed
        kept = self._space.asked(KEEPING) if self._to_keep(candidate) else FALSE
        there = holder.there if kept == TRUE else self._algebra.choice(holder.there)
        old = how_many(item) if item and not option.per_model else 1
        ceiling = self._atlas.ceiling(holder.candidate.compiled, option)
        if item and not (option.offered_by or option.included):
            count = one_if(there)
        elif self._is_open_ended(candidate):
            count = self._open_ended(there, old, ceiling)
        elif stands_alone(option) and (item or not candidate.several):
            whole = item and kept == TRUE and not self._may_differ(item)
            count = self._algebra.count(there, old if whole else 1, old)
        else:
            count = self._algebra.count(
                there, 1, max(old, min(ceiling.maximum if ceiling else self._scope.cap, _MOST_UNROLLED))
            )
        size = ONE
        if option.resolved.sized:
            size = self._open_ended(
                there, (item and item.number) or 1, self._atlas.affordable(option, models=True)
            )
        # New picks of an option are taken to be interchangeable in order, and one set apart is not.
        self._space.faithful &= not (candidate.apart and self._atlas.ordered)
        if item and self._keep:
            asked = self._space.asked(KEEPING)
            self._algebra.clause([~kept, ~holder.there, there])
            self._algebra.insist(
                Amount((item.number or 1) if option.resolved.sized else 1), size, [asked, there]
            )
        return Wish(candidate, there, count, size)

    def _is_open_ended(self, candidate: Candidate) -> bool:
        if self._space.unrolls(candidate.option):
            return False
        return not stands_alone(candidate.option) or (candidate.several and not candidate.typed)

    def _open_ended(self, there: Lit, old: int, ceiling: Ceiling | None) -> Amount:
        """A number whose greatest value also stands for any beyond it that the rules may allow."""
        algebra = self._algebra
        if ceiling and ceiling.maximum <= 100 * self._scope.cap:
            maximum, may_pass = max(old, ceiling.maximum), ~self._space.asked(ceiling.cause)
        else:
            maximum, may_pass = 2 * old + self._scope.cap, TRUE
        count = algebra.count(there, 1, maximum)
        if may_pass == FALSE:
            return count
        self.beyond.append(beyond := algebra.choice(self._space.loose))
        algebra.clause([~beyond, may_pass])
        algebra.insist(Amount(maximum), count, [beyond])
        return Amount(count.base, count.terms, frozenset([beyond]), nonzero=there)

    def _room(self, holder: Wish, option: Option, wishes: list[Wish]) -> Lit:
        """Whether a legal roster could have picks of the option that these do not cover."""
        atlas = self._atlas
        ceiling, leaf = atlas.ceiling(holder.candidate.compiled, option), atlas.is_leaf(option.compiled)
        if leaf and any(self._is_open_ended(each.candidate) for each in wishes):
            return FALSE
        if not ceiling:
            return TRUE
        covered = 0
        for wish in wishes:
            if not wish.candidate.typed:
                covered += int(self._algebra.bounds(wish.count)[1]) if leaf else 1
            elif not (atlas.ordered or wish.candidate.apart) and ceiling.maximum == 1:
                covered += 1
        return ~self._space.asked(ceiling.cause) if covered >= ceiling.maximum else TRUE

    def _gap(self, holder: Wish, options: tuple[Option, ...], room: Lit, new: list[Wish]) -> None:
        algebra, atlas, compiled = self._algebra, self._atlas, holder.candidate.compiled
        there = algebra.choice(holder.there)
        # The candidates can always be taken to be the first picks of their option.
        for needed in (self._space.loose, room, *(each.there for each in new)):
            algebra.clause([~there, needed])
        beside = tuple(dict.fromkeys(each for option in options for each in atlas.beside(compiled, option)))
        contents = atlas.contents(beside)
        may_be_free = any(option.included for option in options) or not atlas.brought_under(
            compiled
        ).isdisjoint(options)
        costs = [
            self._cost(there, options, contents, place, may_be_free) for place in range(len(atlas.currencies))
        ]
        alike = any(
            stands_alone(each.candidate.option) and not self._is_open_ended(each.candidate) for each in new
        )
        gap = Gap(holder.candidate, options, beside, contents, there, costs, not new, alike)
        holder.gaps.append(gap)
        self.gaps.append(gap)

    def _cost(
        self, there: Lit, options: tuple[Option, ...], contents: Contents, place: int, may_be_free: bool
    ) -> Amount:
        algebra, atlas = self._algebra, self._atlas
        currency, step = atlas.currencies[place], contents.steps[place]
        if step == 0:
            return ZERO
        floors = [atlas.floor(option, place) for option in options]
        minimum = 0 if may_be_free else min(floors)
        if isinstance(minimum, float) or (
            contents.refunds
            and (may_be_free or min(floors) < 0 or any(each.resolved.brings for each in options))
        ):
            return ZERO.doubted([there], [there])
        limit = atlas.limits.get(currency)
        if step is None:
            return (one_if(there) * minimum).doubted([there])
        fewest = -(-minimum // step)
        maximum = max(fewest, (100 * self._scope.cap * TICKS if limit is None else limit) // step + 1)
        steps = algebra.count(there, fewest, maximum)
        may_pass = (
            TRUE
            if limit is None or atlas.estimates.refunds
            else ~self._space.asked(restrictions.of_spending(currency))
        )
        beyond = algebra.choice(algebra.both(there, may_pass))
        algebra.insist(Amount(maximum), steps, [beyond])
        return (steps * step).doubted([beyond])
