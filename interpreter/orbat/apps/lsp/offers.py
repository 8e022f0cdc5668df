"""What a pick may take, and at what price."""

from orbat.describe import phrasing
from orbat.engine.options import Option
from orbat.engine.plans import Engine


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
