"""Sends each sort of expression to the function that compiles it."""

from collections.abc import Callable
from typing import Any, assert_never

from orbat.engine import conditions, measures, quantities, selections, unlocks
from orbat.engine.closures import Compiler
from orbat.engine.picks import Frame, Pick
from orbat.model import expressions as model


def build(expression: model.Expression, compiler: Compiler) -> Callable[[Pick, Frame], Any]:
    node = model.concrete(expression)
    match node:
        case model.Named():
            return selections.named(node, compiler)
        case model.Place():
            return selections.place(node, compiler)
        case model.Either():
            return selections.either(node, compiler)
        case model.Narrowed():
            return selections.narrowed(node, compiler)
        case model.Where():
            return selections.where(node, compiler)
        case model.Related():
            return selections.related(node, compiler)
        case model.Measure():
            return measures.measure(node, compiler)
        case model.Literal():
            return quantities.literal(node, compiler)
        case model.AgreedLimit():
            return quantities.agreed_limit(node, compiler)
        case model.Usual():
            return quantities.usual(node, compiler)
        case model.SettingValue():
            return quantities.setting(node, compiler)
        case model.Stat():
            return quantities.stat(node, compiler)
        case model.Arithmetic():
            return quantities.arithmetic(node, compiler)
        case model.Per():
            return quantities.per(node, compiler)
        case model.Gathered():
            return quantities.gathered(node, compiler)
        case model.If():
            return quantities.conditional(node, compiler)
        case model.Truth():
            return conditions.truth(node, compiler)
        case model.Comparison():
            return conditions.comparison(node, compiler)
        case model.Logic():
            return conditions.logic(node, compiler)
        case model.Exists():
            return conditions.exists(node, compiler)
        case model.HasStat():
            return conditions.has_stat(node, compiler)
        case model.Matches():
            return conditions.matches(node, compiler)
        case model.Each():
            return conditions.each(node, compiler)
        case model.Unlocked():
            return unlocks.unlocked(node, compiler)
        case _:
            assert_never(node)
