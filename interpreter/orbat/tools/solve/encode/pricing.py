"""What each slot costs, and which category that is charged to."""

from collections.abc import Callable

from orbat.base.numbers import divide
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import C, Tiers
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.game_index import categories
from orbat.tools.solve.encode.linear import FALSE, TRUE, UNKNOWN, ZERO, Amount, Lit, total
from orbat.tools.solve.encode.slots import Army, Slot

# Categories, each with when it is the one. Exactly one of the literals holds.
Charge = dict[Symbol | None, Lit]
_NOWHERE: Charge = {None: TRUE}


def bound(tiers: Tiers[C], figure: Callable[[C], model.Quantity | None], slot: Slot) -> tuple[Lit, Amount]:
    """Whether the clause that holds among these rivals gives a figure, and that figure."""
    space, algebra = slot.frame.space, slot.frame.space.algebra
    has, value = FALSE, ZERO
    for tier in reversed(tiers):
        had, frame = has, slot.frame.replacing(value)
        for clause in reversed(tier):
            test, node = space.holds(clause, slot), figure(clause)
            own = FALSE if node is None else had if space.needs_usual(node) else TRUE
            has = algebra.any([algebra.both(test, own), algebra.both(~test, has)])
            value = algebra.either(
                test, space.number(node, slot, frame) if node and test != FALSE else ZERO, value
            )
    return has, value


def _priced(tiers: Tiers[clauses.Cost], slot: Slot, currency: str, whole: bool) -> Amount:
    """For one model, or with `whole` for all of a sized unit's."""
    if not tiers:
        return ZERO
    space, algebra, size = slot.frame.space, slot.frame.space.algebra, slot.size
    holding = [(cost, test) for cost in tiers[0] if (test := space.holds(cost, slot)) != FALSE]
    settled = any(test == TRUE for _, test in holding)
    value = ZERO if settled else _priced(tiers[1:], slot, currency, whole)
    for cost, test in reversed(holding):
        own = ZERO
        if node := cost.price.get(currency):
            usual = (
                _priced(tiers[1:], slot, currency, cost.for_all_models) if space.needs_usual(node) else None
            )
            own = space.number(node, slot, slot.frame.replacing(usual))
        if cost.for_all_models and not whole:
            own = own * divide(1, size.base) if size.fixed else UNKNOWN
        elif whole and not cost.for_all_models:
            own = algebra.times(own, size)
        value = algebra.either(test, own, value)
    return value


def price(slot: Slot, place: int, whole: bool = False) -> Amount:
    """Of one of the slot, without what is inside it. It means nothing where the slot is not there."""
    space = slot.frame.space
    if slot.bought is None:
        return ZERO
    if (fixed := slot.option.prices[place]) is not None:
        return slot.size * fixed if whole else Amount(fixed)
    currency = space.scope.atlas.currencies[place]
    found = space.once(
        (slot, place, whole), lambda: _priced(slot.option.costs, slot, currency, whole), UNKNOWN
    )
    return (
        found if space.scope.atlas.prices(slot.option, place)[0] < 0 else space.algebra.never_negative(found)
    )


def list_price(slot: Slot) -> Amount:
    if slot.compiled.list_price is not None:
        return Amount(slot.compiled.list_price)
    space = slot.frame.space
    currency = space.scope.atlas.currencies[0]
    return space.once(
        (slot, "list"), lambda: _priced(slot.compiled.resolved.costs, slot, currency, False), UNKNOWN
    )


def cost(slot: Slot, number: Amount, place: int) -> Amount:
    """Of so many of the slot, without what is inside it."""
    each = slot.gap.costs[place] if slot.gap else price(slot, place, whole=slot.compiled.sized)
    algebra = slot.frame.space.algebra
    if (
        slot.gap
        and number.nonzero is not None
        and not number.doubts
        and number.terms.keys() == {slot.gap.there}
    ):
        return each
    return algebra.times(number, each)


def cost_of_one(holder: Slot, place: int) -> Amount:
    """With what is inside it."""
    space = holder.frame.space

    def work() -> Amount:
        own = price(holder, place, whole=holder.compiled.sized)
        inside = (cost(each, space.within(each, holder), place) for each in holder.inside)
        return space.algebra.compact(total([own, *inside]))

    return space.once((holder, "cost", place), work, UNKNOWN)


def agreed_limit(army: Army, currency: str) -> tuple[Lit, Amount]:
    """Whether there is a limit, and what it is."""
    root, space = army.root, army.root.frame.space
    if army.outer is None and currency in space.setup.limits:
        return TRUE, Amount(space.setup.limits[currency])

    def work() -> tuple[Lit, Amount]:
        stated = space.setup.overruled.get(currency)
        has, value = (TRUE, Amount(stated[0])) if stated else space.open_limits.get(currency, (FALSE, ZERO))
        has, value = agreed_limit(army.outer.army, currency) if army.outer else (has, value)
        for limit, _, _, of_force in reversed(root.compiled.set_limits):
            if limit.value.dimension == currency:
                frame = army.outer if of_force and army.outer else root.frame
                test = space.test(limit.when, root, frame) if limit.when else TRUE
                has = space.algebra.any([test, has])
                value = space.algebra.either(test, space.number(limit.value, root, frame), value)
        return has, value

    return space.once((army, currency), work, (TRUE, UNKNOWN))


def category(slot: Slot, view: Slot) -> Charge:
    """Where the slot's points go if the view is taken as the whole army."""
    parent, space = slot.parent, slot.frame.space
    if slot is view or parent is None:
        return _NOWHERE
    key = (slot, view)
    if key not in space.charges:
        own = _first(
            _closing(parent, view), _declared(slot, parent is view or parent.compiled.is_force), slot
        )
        space.charges[key] = _first(own, category(parent, view), slot) if None in own else own
    return space.charges[key]


def is_open(slot: Slot, view: Slot) -> Lit:
    """Whether no force at or above it takes all that is inside to its own category."""
    return _closing(slot, view).get(None, FALSE)


def _closing(slot: Slot, view: Slot) -> Charge:
    found, force = _NOWHERE, slot.force
    while force is not None and force is not view and force.parent:
        found = _first(_declared(force, True), found, slot) if force.compiled.closes else found
        force = force.parent.force
    return found


def _first(charge: Charge, otherwise: Charge, slot: Slot) -> Charge:
    if len(charge) == 1:
        return otherwise if None in charge else charge
    algebra = slot.frame.space.algebra
    rest = charge.get(None, FALSE)
    merged = {
        each: algebra.any(
            [charge.get(each, FALSE) if each else FALSE, algebra.both(rest, otherwise.get(each, FALSE))]
        )
        for each in (*charge, *otherwise)
    }
    return {each: literal for each, literal in merged.items() if literal != FALSE}


def _declared(slot: Slot, at_top: bool) -> Charge:
    compiled, space = slot.compiled, slot.frame.space
    if slot.option.category:
        return {slot.option.category: TRUE}
    at_top = at_top or compiled.is_force
    if not compiled.shifts_category:
        return {compiled.top_category if at_top else compiled.charged_to: TRUE}
    found = _NOWHERE
    for tier in reversed(
        (*compiled.resolved.categories, *compiled.resolved.charges) if at_top else compiled.resolved.charges
    ):
        for label in reversed(tier):
            test = space.asks((slot, label), lambda label=label: space.holds(label, slot))  # type: ignore[misc]
            own = {
                each: literal for each, literal in ((label.symbol, test), (None, ~test)) if literal != FALSE
            }
            found = _first(own, found, slot)
    return found


def possible_categories(slot: Slot, view: Slot) -> list[Symbol | None]:
    """Those that anything in a gap may be charged to."""
    if (key := (slot, view)) not in (known := slot.frame.space.possible):
        known[key] = _possible_categories(slot, view)
    return known[key]


def _possible_categories(slot: Slot, view: Slot) -> list[Symbol | None]:
    assert slot.gap
    assert slot.parent
    closing = _closing(slot.parent, view)
    found: list[Symbol | None] = [each for each in closing if each]
    if None not in closing:
        return found
    at_top, atlas = slot.parent is view or slot.parent.compiled.is_force, slot.frame.space.scope.atlas
    closed = True
    for option in slot.gap.beside:
        found += (own := categories(option, at_top))
        certain = bool(own) and not option.compiled.shifts_category
        found += () if certain else category(slot.parent, view)
        closed = closed and certain and option.compiled.closes
    inner = () if closed else sorted(atlas.contents(slot.gap.beside).charges, key=lambda each: each.name)
    return list(dict.fromkeys([*found, *inner]))


def share(slot: Slot, wanted: Symbol, view: Slot, place: int) -> Amount:
    """What one holder's gap charges to a category."""
    assert slot.gap
    space, whole = slot.frame.space, slot.gap.costs[place]

    def divided() -> dict[Symbol | None, Amount]:
        possible = possible_categories(slot, view)
        if len(possible) == 1:
            return dict.fromkeys(possible, whole)
        if slot.gap and slot.gap.contents.refunds:
            return dict.fromkeys(possible, ZERO.doubted([slot.gap.there], [slot.gap.there]))
        if not whole.terms:
            return dict.fromkeys(possible, ZERO.doubted(whole.more))
        if slot.gap and slot.gap.there in whole.more:
            return dict.fromkeys(possible, ZERO.doubted(whole.more))
        step = (slot.gap and slot.gap.contents.steps[place]) or 1
        parts = {
            each: space.algebra.number(0, space.algebra.bounds(whole)[1] // step) * step for each in possible
        }
        space.algebra.equate(total(parts.values()), whole)
        return {each: part.doubted(whole.more) for each, part in parts.items()}

    shares = space.once((slot, view, "shares", place), divided, None)
    return UNKNOWN if shares is None else shares.get(wanted, ZERO)
