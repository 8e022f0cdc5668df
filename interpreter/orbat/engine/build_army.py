"""Builds the army, a tree of picks, from a roster's items."""

from collections.abc import Iterator

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.engine.entries import CompiledEntry, Engine, Option
from orbat.engine.included_items import contents_of, count_of
from orbat.engine.model_counts import adds_a_model
from orbat.engine.picks import Army, ConditionFn, EvalState, EvaluationError, Frame, Pick
from orbat.engine.roster_items import GameSetup, RosterItem
from orbat.model import clauses

_Question = tuple[clauses.Including, int | None]
_NOTHING: list[Pick] = []
_MAX_ROUNDS = 8


class TooManyPicksError(Exception):
    """The roster is past a limit. The text is the whole message."""


def build_army(items: list[RosterItem], engine: Engine, setup: GameSetup, findings: list[Finding]) -> Pick:
    """Returns the root pick, which stands for the army.

    The condition of a `has … when …` needs a finished army. So the army is built again with the last
    answers, until they stop changing.
    """
    assumed: set[_Question] = set()
    for _ in range(_MAX_ROUNDS):
        builder = _Builder(engine, assumed)
        root = builder.army(items, setup)
        answers = {(question, test(pick, pick.frame)) for question, test, pick in builder.questions}
        holding = {question for question, answer in answers if answer}
        if any((question, False) in answers for question in holding):
            raise EvaluationError("picks on one line come with different things; give each a line of its own")
        if holding == assumed:
            findings += builder.findings
            return root
        assumed = holding
    raise EvaluationError("what its picks come with depends on itself")


class _Builder:
    def __init__(self, engine: Engine, assumed: set[_Question]) -> None:
        self._engine = engine
        self._assumed = assumed
        self._room = limits.PICKS
        self._made: list[Pick] = []
        self.questions: list[tuple[_Question, ConditionFn, Pick]] = []
        self.findings: list[Finding] = []

    def army(self, items: list[RosterItem], setup: GameSetup) -> Pick:
        root, option = Pick(), self._engine.army
        root.option, root.compiled, root.prices = option, option.compiled, self._engine.free
        root.parent = root.unit = root.force = root.line = root.stated = root.origin = None
        root.number = root.total = root.size = 1
        root.models = root.bought = 0
        root.index = -1
        root.frame = Frame(EvalState(setup.settings), Army(root, setup.limits), root, {}, {})
        root.frame.army.stated = {currency: limit for currency, (limit, _) in setup.overruled.items()}
        self._fill(root, RosterItem(option, None, items=items), 0)
        return root

    def _holds(self, included: clauses.Including, item: RosterItem) -> bool:
        return included.when is None or (included, item.line) in self._assumed

    def _fill(self, holder: Pick, own: RosterItem, depth: int) -> None:
        if depth > limits.NESTING:
            raise TooManyPicksError(limits.PICKS_TOO_DEEP)
        compiled, items, start = holder.compiled, own.items, len(self._made)
        holder.children = []
        for included, test in compiled.conditional_includes:
            self.questions.append(((included, own.line), test, holder))
        if compiled.is_plain and not any([item.option.needs_supplies for item in items]):  # noqa: C419
            for _, option in compiled.has if holder.size else ():
                self._add(holder, option, None, holder.size, 0, depth)
            for item in items:
                option = item.option
                if item.number is None and item.copies == 1:
                    self._add(holder, option, item, holder.size if option.per_model else 1, 1, depth)
                else:
                    counted = count_of(item, holder, holder.size, self.findings)
                    self._add_counted(holder, item, counted.count, counted.bought, depth)
        else:
            for counted in contents_of(holder, own, self._engine, self._holds, self.findings):
                self._add_counted(holder, counted.item, counted.count, counted.bought, depth)
        holder.inside = self._made[start:]

    def _add_counted(self, holder: Pick, item: RosterItem, count: int, bought: int, depth: int) -> None:
        option = item.option
        if (
            count == 1
            or option.per_model
            or not (option.compiled.is_unit or option.compiled.is_force or option.one_by_one)
        ):
            self._add(holder, option, item, count, bought, depth)
            return
        if count > self._room:
            raise TooManyPicksError(limits.TOO_MANY_PICKS)
        for _ in range(count):
            self._add(holder, option, item, 1, min(bought, 1), depth)

    def _add(
        self, holder: Pick, option: Option, item: RosterItem | None, number: int, bought: int, depth: int
    ) -> None:
        pick = Pick()
        compiled = pick.compiled = option.compiled
        pick.option, pick.parent, pick.number, pick.bought = option, holder, number, bought
        pick.total = total = number * holder.total
        pick.prices = option.prices if bought else self._engine.free
        pick.line = item.line if item else holder.line
        pick.stated, pick.origin = item.stated if item else None, item
        pick.size, pick.models = 1, 0
        pick.unit, pick.force, pick.frame = holder.unit, holder.force, holder.frame
        pick.index = len(self._made)
        self._made.append(pick)
        holder.children.append(pick)
        self._room -= holder.total if option.per_model else total
        if self._room < 0:
            raise TooManyPicksError(limits.TOO_MANY_PICKS)
        if compiled.sort != "item":
            self._place(pick, holder, item)
        if compiled.has or compiled.conditional_includes or (item and item.items):
            self._fill(pick, item or RosterItem(option, pick.line), depth + 1)
        else:
            pick.children = pick.inside = _NOTHING

    def _place(self, pick: Pick, holder: Pick, item: RosterItem | None) -> None:
        compiled, outer = pick.compiled, holder.frame
        if compiled.is_unit:
            pick.unit = pick
            # Only a saved roster can hold a sized unit with no models.
            size = item.number if compiled.sized and item else None
            pick.size = 1 if size is None else size
            pick.models = compiled.symbol.models or pick.size
        elif compiled.is_force:
            pick.unit, pick.force = None, pick
            army = Army(pick, {}, outer) if compiled.army else outer.army
            pick.frame = Frame(outer.state, army, pick, {}, {})
        else:
            pick.models = int(adds_a_model(pick.option, _entries_around(pick)))
            # A unit that is not sized is one model only while it has no model picks.
            if pick.unit and not (pick.unit.compiled.sized or pick.unit.compiled.symbol.models):
                pick.unit.models = 0


def _entries_around(pick: Pick) -> Iterator[CompiledEntry]:
    while pick.parent:
        pick = pick.parent
        yield pick.compiled
