"""What each pick costs, and which category that is charged to."""

from orbat.base.numbers import Exact
from orbat.engine.clause_precedence import decide
from orbat.engine.picks import Army, Frame, Pick
from orbat.model.symbols import Symbol


def price(pick: Pick, currency: int) -> Exact:
    """The price of one of the pick, in ticks. `currency` is an index into the ruleset's; points are 0."""
    known = pick.prices[currency]
    if known is None:
        known = pick.frame.state.once(
            (pick, currency),
            lambda: decide(pick.option.pricing[currency], pick, pick.frame, 0)[1],
            f"the price of {pick.compiled.name}",
        )
        prices = pick.prices = list(pick.prices)
        prices[currency] = known
    return known


def list_price(pick: Pick) -> Exact:
    compiled = pick.compiled
    if compiled.list_price is not None:
        return compiled.list_price
    return pick.frame.state.once(
        (pick, "list price"),
        lambda: decide(compiled.pricing, pick, pick.frame, 0)[1],
        f"the list price of {compiled.name}",
    )


def cost_of_all(pick: Pick, currency: int) -> Exact:
    """The cost of all of this pick in the army, including everything inside it."""
    cost = price(pick, currency) * pick.size * pick.total
    for inner in pick.inside:
        each = inner.prices[currency]
        if each != 0:
            cost += (each or price(inner, currency)) * inner.size * inner.total
    return cost


def agreed_limit(army: Army, currency: str, frame: Frame) -> Exact | None:
    """The limit in ticks, or None where nobody has given one."""
    root = army.root
    if currency in army.agreed or not (root.compiled.set_limits or army.outer):
        return army.agreed.get(currency)

    def work() -> Exact | None:
        for limit, when, value, of_force in root.compiled.set_limits:
            # A force's own `set` divides up the limit of the army around it.
            inner = army.outer if of_force and army.outer else root.frame
            if limit.value.dimension == currency and (when is None or when(root, inner)):
                return value(root, inner)
        return agreed_limit(army.outer.army, currency, frame) if army.outer else army.stated.get(currency)

    return frame.state.once((army, currency), work, f"the {currency} limit")


def category(pick: Pick, frame: Frame) -> Symbol | None:
    """The category that the pick's points are charged to, within the frame's view."""
    view, parent = frame.view, pick.parent
    if pick is view or parent is None:
        return None
    if (closed := closing_force(parent, frame)) is not None:
        return _declared(closed, True)
    return _declared(pick, parent is view or parent.compiled.is_force) or category(parent, frame)


def closing_force(pick: Pick, frame: Frame) -> Pick | None:
    """The outermost force around the pick, within the view, that charges its contents to its category."""
    closing, force = None, pick.force
    while force is not None and force is not frame.view and force.parent:
        if force.compiled.charges_contents and _declared(force, True):
            closing = force
        force = force.parent.force
    return closing


def _declared(pick: Pick, at_top: bool) -> Symbol | None:
    compiled = pick.compiled
    if pick.option.charged_as:
        return _overruled(pick) if pick.option.charged_when else pick.option.charged_as
    if not compiled.shifts_category:
        return compiled.top_category if at_top or compiled.is_force else compiled.charged_to

    def work() -> Symbol | None:
        own = decide(compiled.categories, pick, pick.frame, None)[1] if at_top or compiled.is_force else None
        return own or decide(compiled.charges, pick, pick.frame, None)[1]

    return pick.frame.state.once((pick, "category", at_top), work, f"the category of {compiled.name}")


def _overruled(pick: Pick) -> Symbol | None:
    """The category of an offer's `as`, or that of a house rule whose condition holds."""

    def work() -> Symbol | None:
        holding = (label.symbol for label, when in pick.option.charged_when if when(pick, pick.frame))
        return next(holding, pick.option.charged_as)

    return pick.frame.state.once((pick, "category"), work, f"the category of {pick.compiled.name}")


def own_categories(pick: Pick) -> set[Symbol | None]:
    """The categories that its own clauses name for it, even if its points go to another."""
    assert pick.parent
    at_top = pick.parent.parent is None or pick.parent.compiled.is_force
    return {decide(pick.compiled.categories, pick, pick.frame, None)[1], _declared(pick, at_top)}


def category_totals(frame: Frame, currency: int) -> dict[Symbol | None, Exact]:
    """What is charged to each category in the frame's view."""
    key = ("totals", currency)
    if key not in frame.memo:
        totals: dict[Symbol | None, Exact] = {}
        _add_up(frame.view, None, totals, currency)
        frame.memo[key] = totals
    found: dict[Symbol | None, Exact] = frame.memo[key]
    return found


def _add_up(holder: Pick, charged: Symbol | None, totals: dict[Symbol | None, Exact], currency: int) -> None:
    at_top = holder.parent is None or holder.compiled.is_force
    for pick in holder.children:
        own = _declared(pick, at_top) if at_top or pick.option.may_charge else None
        goes_to = own or charged
        if own and pick.compiled.charges_contents:
            cost = cost_of_all(pick, currency)
        else:
            each = pick.prices[currency]
            cost = each != 0 and (each or price(pick, currency)) * pick.size * pick.total
            if pick.children:
                _add_up(pick, goes_to, totals, currency)
        if cost:
            totals[goes_to] = totals.get(goes_to, 0) + cost
