"""What each slot costs, and what the army may spend. This mirrors `engine/pricing.py`."""

from collections.abc import Callable

from orbat.base.numbers import divide
from orbat.model import clauses, offer_prices
from orbat.model import expressions as model
from orbat.model.operators import Operator
from orbat.model.ruleset import C, Tiers
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode import categories, restrictions
from orbat.tools.solve.encode.game_index import reachable
from orbat.tools.solve.encode.linear import FALSE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear, total
from orbat.tools.solve.encode.slots import Slot, SlotArmy


def winning_value(
    tiers: Tiers[C], quantity_of: Callable[[C], model.Quantity | None], slot: Slot
) -> tuple[CpLiteral, Linear]:
    """Whether the clause that takes precedence gives a value, and that value."""
    builder = slot.builder
    has_value, value = FALSE, ZERO
    for tier in reversed(tiers):
        has_usual, frame = has_value, slot.frame.with_usual(value)
        for clause in reversed(tier):
            test, node, gives_value = slot.holds(clause), quantity_of(clause), FALSE
            if node:
                gives_value = has_usual if "usual" in slot.encoder.needs(node) else TRUE
            has_value = builder.any([builder.both(test, gives_value), builder.both(~test, has_value)])
            value = builder.if_else(test, frame.number(node, slot) if node and test != FALSE else ZERO, value)
    return has_value, value


def _price_from(tiers: Tiers[clauses.Cost], slot: Slot, currency: int, all_models: bool) -> Linear:
    if not tiers:
        return ZERO
    applying = [(cost, test) for cost in tiers[0] if (test := slot.holds(cost)) != FALSE]
    one_always_applies = any(test == TRUE for _, test in applying)
    value = ZERO if one_always_applies else _price_from(tiers[1:], slot, currency, all_models)
    for cost, test in reversed(applying):
        own, usual = ZERO, None
        if node := cost.price.get(slot.frame.game.currencies[currency]):
            if "usual" in slot.encoder.needs(node):
                usual = _price_from(tiers[1:], slot, currency, cost.for_all_models)
            own = slot.frame.with_usual(usual).number(node, slot)
        if cost.for_all_models and not all_models:
            own = own * divide(1, slot.size.constant) if slot.size.fixed else UNKNOWN
        elif all_models and not cost.for_all_models:
            own = slot.builder.times(own, slot.size)
        value = slot.builder.if_else(test, own, value)
    return value


def price(slot: Slot, currency: int, all_models: bool = False) -> Linear:
    """The price of one, without what is inside it. It means nothing where the slot is not present.

    For a sized unit it is the price of one model, unless `all_models` is asked for.
    """
    if slot.bought is None:
        return ZERO
    if (fixed := slot.option.prices[currency]) is not None:
        return slot.size * fixed if all_models else Linear(fixed)
    key, costs = (slot, currency, all_models), slot.option.costs
    found = slot.encoder.once(key, lambda: _price_from(costs, slot, currency, all_models), UNKNOWN)
    may_be_refund = slot.frame.game.price_range(slot.option, currency)[0] < 0
    return found if may_be_refund else slot.builder.never_negative(found)


def require_settled_price(slot: Slot) -> None:
    """A roster is undecided if a house rule would change the price but for an exception."""
    option, builder = slot.option, slot.builder
    resolved, offered = option.resolved, option.offer_prices
    own = (resolved.without_exceptions or resolved).costs
    behind = offer_prices.hidden_costs(offered, own)
    by_offer = any(each.exception in offered for each in behind)
    by_entry = (each.clause for each in resolved.hidden if isinstance(each.clause, clauses.Cost))
    if not (hidden := [*(each.cost for each in behind), *by_entry]):
        return
    tiers = offer_prices.in_order(offered, own, assumes_no_exceptions=True)
    given = [builder.enforced(restrictions.of_house_rule(hidden[0])), slot.present]
    for currency in range(len(option.prices)):
        old, new = price(slot, currency, resolved.sized), _price_from(tiers, slot, currency, resolved.sized)
        builder.require_at_most(new, old, given)
        if by_offer:
            builder.require_at_most(old, new, given)


def require_no_division_by_zero(slot: Slot) -> None:
    """A roster is undecided, and so not legal, if the `cost` that applies to a pick divides by 0."""
    builder, given = slot.builder, [slot.present]
    for cost in (cost for tier in slot.option.costs for cost in tier):
        applies = slot.holds(cost)
        for node in reachable(cost.price.values(), _operands):
            if isinstance(node, model.Arithmetic) and node.operator is Operator.DIVIDE:
                is_zero = builder.equal(slot.frame.number(node.operands[-1], slot), ZERO)
                builder.require(~is_zero, [*given, applies])
        if applies == TRUE:
            return
        given.append(~applies)


def _operands(node: model.Quantity) -> tuple[model.Quantity, ...]:
    return node.operands if isinstance(node, model.Arithmetic) else ()


def list_price(slot: Slot) -> Linear:
    if slot.compiled.list_price is not None:
        return Linear(slot.compiled.list_price)
    costs = slot.compiled.resolved.costs
    return slot.encoder.once((slot, "list price"), lambda: _price_from(costs, slot, 0, False), UNKNOWN)


def cost(slot: Slot, number: Linear, currency: int) -> Linear:
    """The cost of `number` of the slot, without what is inside it."""
    if not slot.gap:
        return slot.builder.times(number, price(slot, currency, all_models=slot.compiled.sized))
    if number.nonzero is not None and not number.inexact_if and number.terms.keys() == {slot.gap.present}:
        # A gap's cost is already 0 where it is not present.
        return slot.gap.costs[currency]
    return slot.builder.times(number, slot.gap.costs[currency])


def cost_of_one(holder: Slot, currency: int) -> Linear:
    """The cost of one of the slot, with what is inside it."""

    def compute() -> Linear:
        own = price(holder, currency, all_models=holder.compiled.sized)
        inside = (cost(each, each.count_in(holder), currency) for each in holder.inside)
        return holder.builder.compact(total([own, *inside]))

    return holder.encoder.once((holder, "cost", currency), compute, UNKNOWN)


def cost_in_category(slot: Slot, category: Symbol, view: Slot, currency: int) -> Linear:
    """What all of the slot charge to the category, without what is inside them."""
    if not slot.gap:
        test = categories.charged_to(slot, view).get(category, FALSE)
        return ZERO if test == FALSE else slot.builder.only_if(test, cost(slot, slot.total, currency))
    key = (slot, view, "shares", currency)
    shares = slot.encoder.once(key, lambda: _share_out(slot, view, currency), None)
    share = UNKNOWN if shares is None else shares.get(category, ZERO)
    is_single = slot.present == slot.gap.present and slot.total is slot.number
    return share if is_single else slot.builder.times(slot.total, share)


def _share_out(slot: Slot, view: Slot, currency: int) -> dict[Symbol | None, Linear]:
    """Lets the solver divide a gap's cost among the categories that it may be charged to."""
    assert slot.gap
    builder, gap, whole = slot.builder, slot.gap, slot.gap.costs[currency]
    possible = categories.possible_in_gap(slot, view)
    if len(possible) == 1:
        return dict.fromkeys(possible, whole)
    if gap.contents.refunds:
        return dict.fromkeys(possible, ZERO.inexact([gap.present], [gap.present]))
    if not whole.terms or gap.present in whole.more_if:
        return dict.fromkeys(possible, ZERO.inexact(whole.more_if))
    step = gap.contents.steps[currency] or 1
    parts = {each: builder.new_int(0, builder.bounds(whole)[1] // step) * step for each in possible}
    builder.require_equal(total(parts.values()), whole)
    return {each: part.inexact(whole.more_if) for each, part in parts.items()}


def agreed_limit(army: SlotArmy, currency: str) -> tuple[CpLiteral, Linear]:
    """Whether the army has a limit in the currency, and what it is."""
    root, encoder = army.root, army.root.encoder
    if army.outer is None and currency in encoder.task.setup.limits:
        return TRUE, Linear(encoder.task.setup.limits[currency])

    def compute() -> tuple[CpLiteral, Linear]:
        if army.outer:
            has_limit, value = agreed_limit(army.outer.army, currency)
        elif stated := encoder.task.setup.overruled.get(currency):
            has_limit, value = TRUE, Linear(stated[0])
        else:
            has_limit, value = encoder.free_limits.get(currency, (FALSE, ZERO))
        for limit, _, _, of_force in reversed(root.compiled.set_limits):
            if limit.value.dimension == currency:
                frame = army.outer if of_force and army.outer else root.frame
                test = frame.test(limit.when, root) if limit.when else TRUE
                has_limit = encoder.builder.any([test, has_limit])
                value = encoder.builder.if_else(test, frame.number(limit.value, root), value)
        return has_limit, value

    return encoder.once((army, currency), compute, (TRUE, UNKNOWN))
