"""Turns orders into the tree of picks that rules look at."""

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.check.game_setup import Agreement
from orbat.engine.included_items import count_of, supplies
from orbat.engine.options import Option
from orbat.engine.picks import Army, Frame, Muster, Pick, Test, Unworkable
from orbat.engine.plans import Planner
from orbat.model import clauses
from orbat.roster.items import Order

_Question = tuple[clauses.Including, int | None]
_NOTHING: list[Pick] = []
_MOST_ROUNDS = 8


class TooMany(Exception):
    """The roster is past a limit. The text is the whole message."""


def muster(orders: list[Order], planner: Planner, agreement: Agreement, findings: list[Finding]) -> Pick:
    """The army's own pick, with all the others inside it.

    A `has … when …` can only be judged on a finished army, so that is built until the answers settle.
    """
    assumed: set[_Question] = set()
    for _ in range(_MOST_ROUNDS):
        builder = _Builder(planner, assumed)
        root = builder.army(orders, agreement)
        answers = {(question, test(pick, pick.frame)) for question, test, pick in builder.questions}
        holding = {question for question, answer in answers if answer}
        if any((question, False) in answers for question in holding):
            raise Unworkable("picks on one line come with different things; give each a line of its own")
        if holding == assumed:
            findings += builder.findings
            return root
        assumed = holding
    raise Unworkable("what its picks come with depends on itself")


class _Builder:
    def __init__(self, planner: Planner, assumed: set[_Question]) -> None:
        self._planner = planner
        self._assumed = assumed
        self._room = limits.PICKS
        self._made: list[Pick] = []
        self.questions: list[tuple[_Question, Test, Pick]] = []
        self.findings: list[Finding] = []

    def army(self, orders: list[Order], agreement: Agreement) -> Pick:
        root, option = Pick(), self._planner.army
        root.option, root.plan, root.prices = option, option.plan, self._planner.free
        root.parent = root.unit = root.force = root.line = root.stated = root.origin = None
        root.number = root.total = root.size = 1
        root.models = root.bought = 0
        root.index = -1
        root.frame = Frame(Muster(agreement.settings), Army(root, agreement.limits), root, {}, {})
        root.frame.army.stated = {currency: limit for currency, (limit, _) in agreement.overruled.items()}
        self._fill(root, Order(option, None, orders=orders), 0)
        return root

    def _holds(self, included: clauses.Including, order: Order) -> bool:
        return included.when is None or (included, order.line) in self._assumed

    def _fill(self, holder: Pick, own: Order, depth: int) -> None:
        if depth > limits.NESTING:
            raise TooMany(limits.PICKS_TOO_DEEP)
        plan, orders, start = holder.plan, own.orders, len(self._made)
        holder.children = []
        for included, test in plan.questions:
            self.questions.append(((included, own.line), test, holder))
        if plan.is_plain and not any([order.option.needs_supplies for order in orders]):  # noqa: C419
            for _, option in plan.has if holder.size else ():
                self._add(holder, option, None, holder.size, 0, depth)
            for order in orders:
                option = order.option
                if order.number is None and order.copies == 1:
                    self._add(holder, option, order, holder.size if option.per_model else 1, 1, depth)
                else:
                    supply = count_of(order, holder, holder.size, self.findings)
                    self._supply(holder, order, supply.count, supply.bought, depth)
        else:
            for supply in supplies(holder, own, self._planner, self._holds, self.findings):
                self._supply(holder, supply.order, supply.count, supply.bought, depth)
        holder.inside = self._made[start:]

    def _supply(self, holder: Pick, order: Order, count: int, bought: int, depth: int) -> None:
        option = order.option
        if (
            count == 1
            or option.per_model
            or not (option.plan.is_unit or option.plan.is_force or option.one_by_one)
        ):
            self._add(holder, option, order, count, bought, depth)
            return
        if count > self._room:
            raise TooMany(limits.TOO_MANY_PICKS)
        for _ in range(count):
            self._add(holder, option, order, 1, min(bought, 1), depth)

    def _add(
        self, holder: Pick, option: Option, order: Order | None, number: int, bought: int, depth: int
    ) -> None:
        pick = Pick()
        plan = pick.plan = option.plan
        pick.option, pick.parent, pick.number, pick.bought = option, holder, number, bought
        pick.total = total = number * holder.total
        pick.prices = option.prices if bought else self._planner.free
        pick.line = order.line if order else holder.line
        pick.stated, pick.origin = order.stated if order else None, order
        pick.size, pick.models = 1, 0
        pick.unit, pick.force, pick.frame = holder.unit, holder.force, holder.frame
        pick.index = len(self._made)
        self._made.append(pick)
        holder.children.append(pick)
        self._room -= holder.total if option.per_model else total
        if self._room < 0:
            raise TooMany(limits.TOO_MANY_PICKS)
        if plan.sort != "item":
            self._place(pick, holder, order)
        if plan.has or plan.questions or (order and order.orders):
            self._fill(pick, order or Order(option, pick.line), depth + 1)
        else:
            pick.children = pick.inside = _NOTHING

    def _place(self, pick: Pick, holder: Pick, order: Order | None) -> None:
        plan, outer = pick.plan, holder.frame
        if plan.is_unit:
            pick.unit = pick
            # Only a saved roster can hold a sized unit with no models.
            size = order.number if plan.sized and order else None
            pick.size = pick.models = 1 if size is None else size
        elif plan.is_force:
            pick.unit, pick.force = None, pick
            army = Army(pick, {}, outer) if plan.army else outer.army
            pick.frame = Frame(outer.muster, army, pick, {}, {})
        else:
            pick.models = 1
            # A unit that is not sized is one model only while it has no model picks.
            if pick.unit and not pick.unit.plan.sized:
                pick.unit.models = 0
