"""Which options have a rule that keeps them from this pick, as one people's relics are kept from another's.

Imported games offer hundreds of these. The answer only tidies a list: no verdict depends on it.
"""

from contextlib import suppress

from orbat.apps.workbench.ranks import FAILURES, Rank
from orbat.engine.options import Option
from orbat.engine.plans import Engine
from orbat.model import expressions as model


class Belonging:
    def __init__(self, holder: Rank, engine: Engine) -> None:
        self._compiler = engine.compiler
        self._picks = [pick for rank in holder.chain() for pick in rank.picks[:1]] if holder.picks else []
        self._known: dict[object, bool] = {}

    def suits(self, option: Option) -> bool:
        with suppress(*FAILURES):
            rules = option.resolved.rules if self._picks and option.resolved.symbol.sort != "force" else ()
            return not any(self._fails(rule.test) for rule in rules if not (rule.when or rule.advice))
        return True

    def _fails(self, test: model.Condition) -> bool:
        """Only where that is plain from what the option would stand in, without adding it."""
        holder = self._picks[0]
        match test:
            case model.Logic(operator="and" | "define"):
                return any(map(self._fails, test.operands))
            case model.Logic(operator="or"):
                return all(map(self._fails, test.operands))
            case model.Exists(picks=model.Narrowed(how="with", picks=outer, by=model.Place(word="this"))):
                return self._is_outside(outer)
            case model.Exists(
                picks=model.Narrowed(
                    how="is", picks=model.Place(word="force"), by=model.Named() | model.Either()
                )
            ):
                return not self._compiler.condition(test)(holder, holder.frame)
        return False

    def _is_outside(self, outer: model.Selection) -> bool:
        if isinstance(outer, model.Either):
            return all(map(self._is_outside, outer.members))
        if not isinstance(outer, model.Named):
            return False
        if outer.symbols not in self._known:
            found = self._compiler.selection(outer)(self._picks[0], self._picks[0].frame)
            self._known[outer.symbols] = not any(pick in found for pick in self._picks)
        return self._known[outer.symbols]
