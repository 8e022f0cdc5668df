"""What the solver chooses: which candidates the roster names, how many of each, and which gaps it uses.

Whatever a roster could name that no candidate covers is in some gap, and only the relaxed model may use a
gap. So every legal roster is a solution of the relaxed model, which is what makes its proofs hold.
"""

from itertools import pairwise

from attrs import define, field

from orbat.engine.entries import Option
from orbat.engine.picks import TICKS
from orbat.engine.roster_items import RosterItem
from orbat.roster.writer import how_many
from orbat.tools.solve.encode import restrictions
from orbat.tools.solve.encode.candidates import CandidateItem, CandidateTree
from orbat.tools.solve.encode.game_index import PossibleContents, UpperBound, has_separate_picks, holds_units
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, CpLiteral, Linear, one_if, total
from orbat.tools.solve.encode.model_builder import ModelBuilder

# The most copies that a new candidate stands for where each copy needs a slot.
_MAX_COPIES = 8


@define(eq=False)
class Gap:
    """Further picks of `options` under a holder. `costs` are by currency, with all that is inside them."""

    holder: CandidateItem
    options: tuple[Option, ...]
    with_brought: tuple[Option, ...]
    contents: PossibleContents
    present: CpLiteral
    # Whether a new candidate stands for the first such pick, so that the gap holds only later ones.
    has_candidate: bool
    # Whether the picks may be just more copies of that candidate, which need no line of their own.
    may_share_line: bool
    costs: list[Linear] = field(init=False)


@define(eq=False)
class Decision:
    """The variables for one candidate. `size` is the number of models in a sized unit."""

    candidate: CandidateItem
    present: CpLiteral
    count: Linear
    size: Linear
    inner: list["Decision"] = field(factory=list)
    gaps: list[Gap] = field(factory=list)
    # For an `each model` option, `count` is per model, and this is how many that makes in all.
    number: Linear | None = None
    # Where the order of lines matters, new lines are written in the order of this.
    position: Linear = ZERO


@define(eq=False)
class CopyGap:
    """If it is present, more copies of the item differ from the rest than have been split off."""

    holder: CandidateItem
    item: RosterItem
    present: CpLiteral


class Decisions:
    """Makes the variables for a tree of candidates. With `keep`, nothing in the roster may go or shrink."""

    def __init__(self, builder: ModelBuilder, candidates: CandidateTree, keep: bool) -> None:
        self._builder, self._candidates, self._game, self._keep = builder, candidates, candidates.game, keep
        self.all: list[Decision] = []
        self.gaps: list[Gap] = []
        self.copy_gaps: list[CopyGap] = []
        # Each of these holds where a count stands for a number above its variable's maximum.
        self.overflows: list[CpLiteral] = []
        self.root = Decision(candidates.root, TRUE, ONE, ONE)
        self._add_inner(self.root)

    def _add_inner(self, holder: Decision) -> None:
        self._game.deadline.check()
        by_option: dict[Option, list[Decision]] = {}
        for candidate in holder.candidate.inner:
            decision = self._new_decision(holder, candidate)
            self.all.append(decision)
            holder.inner.append(decision)
            if not candidate.replaces:
                by_option.setdefault(candidate.option, []).append(decision)
            if candidate.inner or self._candidates.options(candidate.compiled):
                self._add_inner(decision)
        if self._candidates.reorders:
            self._add_positions([each for each in holder.inner if each.candidate.is_new])
        self._add_gaps(holder, by_option)
        for decision in holder.inner:
            if item := self._item_to_keep(decision.candidate):
                self._keep_copies(holder, decision, item)

    def _new_decision(self, holder: Decision, candidate: CandidateItem) -> Decision:
        builder, option, item = self._builder, candidate.option, candidate.original
        kept = builder.enforced(restrictions.KEEPING) if self._item_to_keep(candidate) else FALSE
        present = holder.present if kept == TRUE else builder.new_bool(holder.present)
        old_count = how_many(item) if item and not option.per_model else 1
        bound = self._game.max_count(holder.candidate.compiled, option)
        if item and not (option.offered_by or option.included):
            count = one_if(present)
        elif self._is_open_ended(candidate):
            count = self._open_ended_count(present, old_count, bound)
        elif has_separate_picks(option) and (item or not candidate.may_repeat):
            keeps_all = item and kept == TRUE and not self._copies_may_differ(item)
            count = builder.new_count(present, old_count if keeps_all else 1, old_count)
        else:
            maximum = min(bound.maximum if bound else self._candidates.count_cap, _MAX_COPIES)
            count = builder.new_count(present, 1, max(old_count, maximum))
        size, old_size = ONE, 1
        if option.resolved.sized:
            old_size = (item and item.number) or 1
            size = self._open_ended_count(present, old_size, self._game.max_affordable(option, models=True))
        if candidate.is_split_off and self._game.order_matters:
            # Proofs assume that the new picks of an option can be put in any order, and this one cannot.
            builder.can_prove = False
        if item and self._keep:
            builder.require(present, [kept, holder.present])
            builder.require_at_most(Linear(old_size), size, [builder.enforced(restrictions.KEEPING), present])
        return Decision(candidate, present, count, size)

    def _is_open_ended(self, candidate: CandidateItem) -> bool:
        """Whether one count can stand for any number of the candidate."""
        if self._game.needs_slot_per_copy(candidate.option):
            return False
        return not has_separate_picks(candidate.option) or (candidate.may_repeat and not candidate.original)

    def _open_ended_count(self, present: CpLiteral, old: int, bound: UpperBound | None) -> Linear:
        """In the relaxed model, its maximum also stands for any higher number that the rules may allow."""
        builder, cap = self._builder, self._candidates.count_cap
        if bound and bound.maximum <= 100 * cap:
            maximum, may_overflow = max(old, bound.maximum), ~builder.enforced(bound.restriction)
        else:
            maximum, may_overflow = 2 * old + cap, TRUE
        count = builder.new_count(present, 1, maximum)
        if may_overflow == FALSE:
            return count
        self.overflows.append(overflows := builder.new_bool(builder.relaxed))
        builder.require(may_overflow, [overflows])
        builder.require_at_most(Linear(maximum), count, [overflows])
        return count.inexact([overflows]).with_nonzero(present)

    def _add_positions(self, new: list[Decision]) -> None:
        last: dict[Option, Decision] = {}
        for decision in new if len({each.candidate.option for each in new}) > 1 else ():
            decision.position = self._builder.new_int(0, len(new) - 1)
            if before := last.get(decision.candidate.option):
                self._builder.require_at_most(before.position, decision.position)
            last[decision.candidate.option] = decision

    def _item_to_keep(self, candidate: CandidateItem) -> RosterItem | None:
        return candidate.original if self._keep and not candidate.is_split_off else None

    def _copies_may_differ(self, item: RosterItem) -> bool:
        return how_many(item) > 1 and not (item.option.per_model or self._game.is_leaf(item.option.compiled))

    def _keep_copies(self, holder: Decision, decision: Decision, item: RosterItem) -> None:
        """A roster with `Boss` and `Boss: Sword` also keeps the item `2 Boss`."""
        builder, option = self._builder, item.option
        given = [builder.enforced(restrictions.KEEPING), holder.present]
        old_count = Linear(1 if option.per_model else how_many(item))
        copies = [each for each in holder.inner if each.candidate.copy_of is item and each is not decision]
        if self._copies_may_differ(item) and len(copies) < how_many(item) - 1:
            copy_gap = CopyGap(holder.candidate, item, builder.new_bool(builder.relaxed))
            self.copy_gaps.append(copy_gap)
            alike = total(each.count for each in holder.inner if each.candidate.option is option)
            no_gaps = (~gap.present for gap in holder.gaps if option in gap.options)
            builder.require_at_most(old_count, alike, [*given, *no_gaps])
            given.append(~copy_gap.present)
        builder.require_at_most(old_count, total(each.count for each in (decision, *copies)), given)
        # Symmetry breaking: the copies are interchangeable, so the earlier ones are used first.
        for before, after in pairwise(copies):
            builder.require(before.present, [after.present])

    def _add_gaps(self, holder: Decision, by_option: dict[Option, list[Decision]]) -> None:
        """The options of a unit that have no new candidate share one gap, to keep the model small."""
        sharing = []
        for option in self._candidates.options(holder.candidate.compiled):
            decisions = by_option.get(option, [])
            if (needed := self._needs_gap(holder, option, decisions)) == FALSE:
                continue
            new = [each for each in decisions if not each.candidate.original]
            if new or holds_units(holder.candidate.compiled) or needed != TRUE:
                self._add_gap(holder, (option,), needed, new)
            else:
                sharing.append(option)
        if sharing:
            self._add_gap(holder, tuple(sharing), TRUE, [])

    def _needs_gap(self, holder: Decision, option: Option, decisions: list[Decision]) -> CpLiteral:
        """Whether a legal roster could have picks of the option that these decisions do not cover."""
        game = self._game
        bound, is_leaf = game.max_count(holder.candidate.compiled, option), game.is_leaf(option.compiled)
        if is_leaf and any(self._is_open_ended(each.candidate) for each in decisions):
            return FALSE
        if not bound:
            return TRUE
        covered = 0
        for decision in decisions:
            if not decision.candidate.original:
                covered += int(self._builder.bounds(decision.count)[1]) if is_leaf else 1
            elif not (game.order_matters or decision.candidate.is_split_off) and bound.maximum == 1:
                covered += 1
        return ~self._builder.enforced(bound.restriction) if covered >= bound.maximum else TRUE

    def _add_gap(
        self, holder: Decision, options: tuple[Option, ...], needed: CpLiteral, new: list[Decision]
    ) -> None:
        builder, game, compiled = self._builder, self._game, holder.candidate.compiled
        present = builder.new_bool(holder.present)
        # Symmetry breaking: the candidates stand for the first picks, so a gap is used only after them.
        for literal in (builder.relaxed, needed, *(each.present for each in new)):
            builder.require(literal, [present])
        with_repeats = (each for option in options for each in game.with_brought(compiled, option))
        reached = tuple(dict.fromkeys(with_repeats))
        candidates = (each.candidate for each in new)
        shares = any(has_separate_picks(each.option) and not self._is_open_ended(each) for each in candidates)
        gap = Gap(holder.candidate, options, reached, game.contents(reached), present, bool(new), shares)
        gap.costs = [self._gap_cost(gap, currency) for currency in range(len(game.currencies))]
        holder.gaps.append(gap)
        self.gaps.append(gap)

    def _gap_cost(self, gap: Gap, currency: int) -> Linear:
        """Any whole number of price steps, from the cost of the cheapest option upwards."""
        builder, game, present = self._builder, self._game, gap.present
        step = gap.contents.steps[currency]
        if step == 0:
            return ZERO
        cheapest = min(game.min_cost(option, currency) for option in gap.options)
        brought = game.brought_under(gap.holder.compiled)
        may_be_free = any(each.included or each in brought for each in gap.options)
        minimum = 0 if may_be_free else cheapest
        brings = any(each.resolved.brings for each in gap.options)
        if isinstance(minimum, float) or (gap.contents.refunds and (may_be_free or cheapest < 0 or brings)):
            return ZERO.inexact([present], [present])
        if step is None:
            return (one_if(present) * minimum).inexact([present])
        limit = game.limits.get(game.currencies[currency])
        fewest = -(-minimum // step)
        most = max(fewest, (100 * self._candidates.count_cap * TICKS if limit is None else limit) // step + 1)
        steps = builder.new_count(present, fewest, most)
        may_overflow = TRUE
        if limit is not None and not game.bounds.refunds:
            may_overflow = ~builder.enforced(restrictions.of_spending(game.currencies[currency]))
        overflows = builder.new_bool(builder.both(present, may_overflow))
        builder.require_at_most(Linear(most), steps, [overflows])
        return (steps * step).inexact([overflows])
