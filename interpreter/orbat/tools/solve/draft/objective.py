"""The penalty for an army that differs from the draft, or that a player would find odd."""

from collections.abc import Iterator

from orbat.rewrite.line_map import LineMap
from orbat.roster.writer import how_many
from orbat.tools.solve.draft.equipment import is_heading
from orbat.tools.solve.encode.decision_variables import Decision
from orbat.tools.solve.encode.game_index import holds_units
from orbat.tools.solve.encode.linear import Linear, count_true, one_if, total
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.search.edit_distance import LineCounts

# The penalty for each fault.
SPENDING_NOTHING = 20_000
_IGNORED_ADVICE, _EMPTY_FORCE, _EDITED_LINE = 2000, 2000, 500
_MISSING_UNIT, _OTHER_UNIT, _FURTHER_COPY = 100, 120, 60
_MISSING_OPTION, _OTHER_OPTION = 12, 40
# This one is shared among the models of a unit, so one model matters more in a small unit.
_WRONG_SIZE = 100

_USUAL_SIZE = 15


def penalty(model: RosterModel, line_map: LineMap) -> Linear:
    advice = count_true(~each for each in model.advice_followed) * _IGNORED_ADVICE
    lines = LineCounts(model, line_map).changed * _EDITED_LINE
    return total([advice, lines, *_penalties_under(model.decisions.root, model.builder)])


def _penalties_under(holder: Decision, builder: ModelBuilder) -> Iterator[Linear]:
    for decision in holder.inner:
        candidate, present, item = decision.candidate, one_if(decision.present), decision.candidate.item
        is_force = candidate.compiled.is_force
        is_unit = candidate.compiled.is_unit and holds_units(holder.candidate.compiled)
        if candidate.wanted and not is_force:
            yield (one_if(holder.present) - present) * (_MISSING_UNIT if is_unit else _MISSING_OPTION)
        elif candidate.is_split_off:
            yield present * _EDITED_LINE
        elif not item:
            yield present * (_OTHER_UNIT if is_unit else _OTHER_OPTION)
        count = how_many(item) if item and not candidate.option.per_model else candidate.wanted or 1
        if count > 1:
            yield from _wrong_number(decision.count, present, count, builder)
        else:
            yield (decision.count.as_exact() - present) * (_FURTHER_COPY + (_OTHER_UNIT if is_unit else 0))
        yield decision.position
        if candidate.option.resolved.sized:
            size = (item and item.number) or candidate.wanted_size or _USUAL_SIZE
            yield from _wrong_number(decision.size, present, size, builder)
        if (is_force or is_heading(candidate.option)) and decision.inner and not item:
            is_empty = builder.all([decision.present, *(~each.present for each in decision.inner)])
            yield one_if(is_empty) * (_EMPTY_FORCE if is_force else _OTHER_OPTION)
        yield from _penalties_under(decision, builder)


def _wrong_number(number: Linear, present: Linear, wanted: int, builder: ModelBuilder) -> Iterator[Linear]:
    """A model or two matter little. Each one beyond a quarter of what is wanted matters much more."""
    beyond_quarter = builder.new_int(0, max(0, builder.bounds(number)[1], wanted))
    distance = builder.distance(number.as_exact() - present * wanted)
    builder.require_at_most(distance, beyond_quarter + Linear(wanted // 4))
    yield distance * max(3, _WRONG_SIZE // wanted)
    yield beyond_quarter * max(10, 3 * _WRONG_SIZE // wanted)
