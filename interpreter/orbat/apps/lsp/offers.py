"""What a pick may take, and at what price."""

from orbat.analysis.constants import fixed_limit
from orbat.describe import phrasing
from orbat.engine.options import Option
from orbat.engine.plans import CompiledEntry, Engine
from orbat.model import expressions as model


def on_offer(holder: CompiledEntry, engine: Engine) -> list[Option]:
    """Also what it comes with, if that has options of its own. What no roster may have is left out."""
    return [
        option
        for option in holder.options.values()
        if (option.offered_by or option.compiled.options) and not _is_forbidden(option, holder, engine)
    ]


def price_of(option: Option, engine: Engine) -> str:
    """Under its holder, where an offer may set the price, or it may come free."""
    if option.included and not option.listings:
        return "included"
    if not option.costs and (option.resolved.offers or option.resolved.symbol.sort == "force"):
        return "what is in it"
    words = phrasing.cost_words(option.costs, engine, option.resolved.sized)
    words += " for each model" * (option.per_model and words != "free")
    if brought := ", ".join(map(phrasing.included_words, option.resolved.brings)):
        return f"the price of {brought}" if words == "free" else f"{words}, and the price of {brought}"
    return words


def _is_forbidden(option: Option, holder: CompiledEntry, engine: Engine) -> bool:
    resolved, ruleset = option.resolved, engine.ruleset
    labels = {resolved.symbol, *resolved.kinds}
    # Inside another pick, an entry follows its parent's category and not its own.
    if holder is engine.army.compiled and len(option.possible_categories) == 1:
        labels |= option.possible_categories
    # In a team game, the bans that hold depend on the army in which the holder stands.
    books = (ruleset.books[resolved.book], *(() if engine.has_teams else (ruleset.main,)))
    bans = (ban for book in books for ban in book.army.bans if not ban.when)
    if any(isinstance(ban.picks, model.Named) and ban.picks.symbols & labels for ban in bans):
        return True
    bounds = fixed_limit(resolved.limits, engine)
    return bool(bounds and bounds[1] and bounds[1][0] == 0)
