"""What stands above a group of options: what they are, and how many may be taken."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache

from attrs import evolve

from orbat.apps.workbench.ranks import FAILURES, Rank
from orbat.describe.phrasing import offer_opening
from orbat.engine.options import CompiledOffer
from orbat.engine.picks import NumberFn, unscaled
from orbat.model.expressions import Literal, Quantity


@lru_cache(20_000)
def title_of(terms: CompiledOffer) -> str:
    """The kind by which the offer lists most of its choices, or its two kinds."""
    kinds = Counter(choice.by.name if choice.by else "" for choice in terms.offer.choices)
    if all(kinds) and len(kinds) < 3:
        return ", ".join(kinds)
    return next((name for name, count in kinds.items() if 2 * count > kinds.total()), "")


def is_plain(terms: CompiledOffer) -> bool:
    """Whether there is nothing to say of it but that its choices may be taken."""
    offer = terms.offer
    return not (offer.must or offer.given_up or title_of(terms)) and (offer.apart or len(offer.choices) == 1)


def bound_of(terms: CompiledOffer, holder: Rank) -> str:
    """`may take up to 3`, with the figures as they work out for this pick."""

    def here(bound: Quantity | None, reckon: NumberFn | None) -> Quantity | None:
        with suppress(*FAILURES):
            if bound and reckon and holder.picks:
                value = unscaled(reckon(holder.picks[0], holder.picks[0].frame), bound.dimension)
                return Literal(bound.span, bound.dimension, value)
        return bound

    offer = terms.offer
    worked_out = evolve(
        offer, minimum=here(offer.minimum, terms.minimum), maximum=here(offer.maximum, terms.maximum)
    )
    return offer_opening(worked_out).removesuffix(" of")
