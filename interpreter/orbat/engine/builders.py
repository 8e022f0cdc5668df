"""The function that compiles each sort of expression."""

from orbat.engine import arithmetic, conditions, measures, selections
from orbat.engine.compiler import Builder
from orbat.model import expressions as model

BUILDERS: dict[type[model.Expression], Builder] = {
    model.Named: selections.named,
    model.Place: selections.place,
    model.Either: selections.either,
    model.Narrowed: selections.narrowed,
    model.Where: selections.where,
    model.Related: selections.related,
    model.Measure: measures.measure,
    model.Literal: arithmetic.literal,
    model.AgreedLimit: arithmetic.agreed_limit,
    model.Usual: arithmetic.usual,
    model.SettingValue: arithmetic.setting,
    model.Stat: arithmetic.stat,
    model.Arithmetic: arithmetic.arithmetic,
    model.Per: arithmetic.per,
    model.Gathered: arithmetic.gathered,
    model.If: arithmetic.conditional,
    model.Truth: conditions.truth,
    model.Comparison: conditions.comparison,
    model.Logic: conditions.logic,
    model.Exists: conditions.exists,
    model.Matches: conditions.matches,
    model.Each: conditions.each,
}
