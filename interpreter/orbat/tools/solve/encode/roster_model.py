"""Puts together one CP-SAT model of the legal rosters that a tree of candidates allows."""

from collections.abc import Iterable, Mapping
from typing import assert_never

from orbat.engine.picks import TICKS
from orbat.engine.roster_items import GameSetup
from orbat.model import expressions as model
from orbat.model.symbols import Symbol, Value
from orbat.tools.solve.encode import conditions, legality, measures, pricing, quantities, selections, stats
from orbat.tools.solve.encode.build_army import add_slots_under
from orbat.tools.solve.encode.candidates import CandidateTree
from orbat.tools.solve.encode.decision_variables import Decisions
from orbat.tools.solve.encode.linear import UNKNOWN, CpLiteral, Linear, one_if
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.slots import Encoder, SelectedSlots, Slot, SlotFrame


class RosterModel(Encoder):
    """The solver chooses each setting that is not in `settings`, and the limits in `free_currencies`.

    With `keep`, the roster may only grow. `switchable` is for explaining why there is no army.
    """

    def __init__(
        self,
        candidates: CandidateTree,
        setup: GameSetup,
        settings: Mapping[Symbol, Value],
        free_currencies: Iterable[str],
        keep: bool,
        switchable: bool,
    ) -> None:
        super().__init__(ModelBuilder(switchable), candidates, setup, _encode_expression)
        self.keeps_roster = keep
        for setting in self.game.ruleset.settings:
            if setting.symbol in settings:
                self.settings[setting.symbol] = self.value(settings[setting.symbol])
            else:
                self.settings[setting.symbol] = self._any_value(setting.default, setting.choices)
        for currency in free_currencies:
            self.free_limits[currency] = self.builder.new_bool(), self._any_value(0, ()) * TICKS

        self.decisions = Decisions(self.builder, candidates, keep)
        self.root.decision = self.decisions.root
        add_slots_under(self.root, [])
        self.advice_followed = legality.require_legal(self, with_advice=keep and not switchable)
        self.spent = pricing.cost_of_one(self.root, 0)

    def _any_value(self, default: Value, choices: tuple[str, ...]) -> Linear:
        builder = self.builder
        if isinstance(default, bool):
            return one_if(builder.new_bool())
        if isinstance(default, str):
            codes = [self.value(choice).constant for choice in choices]
            return builder.new_int(min(codes), max(codes))
        return builder.new_int(0, 10_000 + max(default, 0) // 1).inexact([builder.relaxed], [builder.relaxed])


def _encode_expression(
    expression: model.Expression, slot: Slot, frame: SlotFrame
) -> SelectedSlots | Linear | CpLiteral:
    node = model.concrete(expression)
    match node:
        case model.Named():
            return selections.named(node, frame)
        case model.Place():
            return selections.place(node, slot, frame)
        case model.Either():
            return selections.either(node, slot, frame)
        case model.Narrowed() | model.Where():
            return selections.narrowed(node, slot, frame)
        case model.Related():
            return selections.related(node, slot, frame)
        case model.Measure():
            return measures.measure(node, slot, frame)
        case model.Literal():
            return quantities.literal(node, frame)
        case model.AgreedLimit():
            return quantities.agreed_limit(node, frame)
        case model.Usual():
            return frame.usual or UNKNOWN
        case model.SettingValue():
            return frame.encoder.settings[node.setting]
        case model.Stat():
            return stats.stat(node, slot, frame)
        case model.Arithmetic():
            return quantities.arithmetic(node, slot, frame)
        case model.Per():
            return quantities.per(node, slot, frame)
        case model.Gathered():
            return quantities.gathered(node, slot, frame)
        case model.If():
            return quantities.conditional(node, slot, frame)
        case model.Truth():
            return conditions.truth(node, frame)
        case model.Comparison():
            return conditions.comparison(node, slot, frame)
        case model.Logic():
            return conditions.logic(node, slot, frame)
        case model.Exists():
            return selections.is_any(frame.select(node.picks, slot), frame)
        case model.Matches():
            return conditions.matches(node, slot, frame)
        case model.Each():
            return conditions.each(node, slot, frame)
        case _:
            assert_never(node)
