"""What a pick may take, in groups, each thing with the price that it would have there."""

from functools import cache, lru_cache, partial

from orbat.analysis.availability import Availability, available_options
from orbat.apps.workbench.asking import Json
from orbat.apps.workbench.edits import allows_one, is_open
from orbat.apps.workbench.headings import bound_of, is_plain, title_of
from orbat.apps.workbench.notation import Notation
from orbat.apps.workbench.ranks import Parade, Rank
from orbat.apps.workbench.starters import starter
from orbat.base.numbers import Exact
from orbat.engine.arithmetic import literal_value
from orbat.engine.options import CompiledOffer, Option
from orbat.engine.picks import unscaled
from orbat.engine.plans import CompiledEntry, Engine
from orbat.exchange.event.remarks import shortened
from orbat.exchange.print.cards import amounts
from orbat.exchange.print.options import home_of
from orbat.model.ruleset import ResolvedEntry
from orbat.roster.items import RosterItem

# A price that depends on the roster is found by trying it. This many picks may be mustered for one answer.
_TRIAL_PICKS = 6000
_LONGEST_NOTE = 160
_LONG = 16


class Menus:
    def __init__(self, parade: Parade, notation: Notation) -> None:
        self._parade, self._notation = parade, notation
        self._room = _TRIAL_PICKS
        self._availability = cache(partial(Availability, engine=parade.engine))

    def catalogue(self, holder: Rank) -> list[Json]:
        """For the army or a force, by category."""
        item = {each.name: place for place, each in enumerate(self._parade.engine.ruleset.main.categories)}
        groups: dict[str, list[Json]] = {}
        for option in holder.option.compiled.options.values():
            if self._offers(option, holder):
                category = option.category or home_of(option.resolved)
                title = category.name if category else f"{option.resolved.symbol.sort.capitalize()}s"
                groups.setdefault(title, []).append(self._choice(option, holder))
        titles = sorted(groups, key=lambda title: item.get(title, len(item)))
        return [{"title": title, "bound": "", "choices": groups[title]} for title in titles]

    def only_forces(self, holder: Rank) -> bool:
        offered = _ever_offered(_holders(holder), self._parade.engine)
        return bool(offered) and all(option.compiled.is_force for option in offered)

    def options(self, holder: Rank) -> list[Json]:
        """By offer. What the pick has is always there, so that it can be taken off again."""
        had: dict[Option, list[Rank]] = {}
        for rank in holder.ranks:
            had.setdefault(rank.option, []).append(rank)
        groups: dict[CompiledOffer | str, Json] = {}
        for option in dict.fromkeys((*holder.option.compiled.options.values(), *had)):
            offers, ranks = self._offers(option, holder), had.get(option, [])
            if offers:
                telling = (terms for terms in offers if not is_plain(terms))
                narrowest = min(telling, key=lambda terms: len(terms.offer.choices), default=None)
                key: CompiledOffer | str = narrowest or "Options"
            elif ranks:
                bought = any(pick.bought for each in ranks for pick in each.picks)
                key = "Not allowed here" if bought else "Comes with"
            else:
                continue
            taken = [self._taken(rank, offered=bool(offers)) for rank in ranks]
            if key not in groups:
                groups[key] = _heading(key, option, holder) | {"choices": []}
            groups[key]["choices"].append(self._choice(option, holder, ranks) | {"taken": taken})
        return [groups[key] for key in sorted(groups, key=_precedence)]

    def _taken(self, rank: Rank, offered: bool) -> Json:
        return {
            "at": rank.at,
            "name": rank.option.name,
            "count": rank.count if has_count(rank, offered) else None,
            "written": rank.written,
            "options": self.options(rank) if rank.option.compiled.terms or rank.item.items else [],
        }

    def _offers(self, option: Option, holder: Rank) -> list[CompiledOffer]:
        if option not in _ever_offered(_holders(holder), self._parade.engine):
            return []
        return self._availability(holder.picks[0]).offers(option) if holder.picks else option.offered_by

    def _choice(self, option: Option, holder: Rank, ranks: list[Rank] | None = None) -> Json:
        return {
            "name": self._notation.writer.name(option, holder.option.compiled),
            "label": option.name,
            "price": self._price(option, holder, ranks or []),
            "note": _note(option.resolved),
        }

    def _price(self, option: Option, holder: Rank, ranks: list[Rank]) -> str:
        picks = [pick for rank in ranks for pick in rank.picks]
        if picks and not any(pick.bought for pick in picks):
            return "included"
        each = option.resolved.sized or option.per_model
        item = RosterItem(option, None) if each else self._starter(option, holder)
        if (ticks := _fixed_ticks(item)) is not None:
            return _words(tuple(ticks), option, self._parade.engine)
        if option.resolved.sized and not picks:
            return "varies"
        if not picks and self._room > 0:
            self._room -= self._parade.size + 1
            picks = self._parade.trial(holder, item)
        costs = self._parade.costs(picks) if picks else None
        if costs is None:
            return "varies"
        # What a bundle has brought shows its own price.
        return amounts(costs) or ("" if option.resolved.brings else "free")

    def _starter(self, option: Option, holder: Rank) -> RosterItem:
        """Working one out is slow, and it hardly ever differs from one roster to the next."""
        known = _starters(self._parade.engine)
        if option not in known:
            known[option] = starter(self._parade, holder, option)
        return known[option]


def has_count(rank: Rank, offered: bool = True) -> bool:
    """Whether its number is the player's to choose."""
    option, limits = rank.option, rank.option.resolved.limits
    if option.per_model or option.compiled.is_force or not offered:
        return False
    unique = bool(limits and not limits[0][0].when and literal_value(limits[0][0].maximum) == 1)
    once = unique or any(allows_one(terms) and not terms.when for terms in option.counted_by)
    return option.resolved.sized or rank.count > 1 or not once


def _precedence(key: CompiledOffer | str) -> int:
    """What it has, then what it must choose, and the long lists last."""
    if isinstance(key, str):
        return 0 if key == "Comes with" else 2
    return 1 if key.offer.must else 2 if len(key.offer.choices) <= _LONG else 3


def _heading(key: CompiledOffer | str, first: Option, holder: Rank) -> Json:
    if isinstance(key, str):
        return {"title": key, "bound": ""}
    # A group of weapons may lie within an allowance for all magic items.
    wider = (each for each in first.offered_by if each is not key and each.maximum and title_of(each))
    within = (f"{bound_of(each, holder)} of {title_of(each)}" for each in wider if is_open(each, holder))
    return {"title": title_of(key), "bound": "; ".join((bound_of(key, holder), *within))}


@lru_cache(20_000)
def _note(resolved: ResolvedEntry) -> str:
    return shortened(" ".join(note.text for note in resolved.notes), _LONGEST_NOTE)


@lru_cache(2000)
def _ever_offered(holders: tuple[CompiledEntry, ...], engine: Engine) -> frozenset[Option]:
    return frozenset(available_options(holders, engine))


def _holders(holder: Rank) -> tuple[CompiledEntry, ...]:
    return tuple(each.option.compiled for each in holder.chain())


@lru_cache(8)
def _starters(engine: Engine) -> dict[Option, RosterItem]:
    return {}


@lru_cache(20_000)
def _words(ticks: tuple[Exact, ...], option: Option, engine: Engine) -> str:
    named = zip(engine.ruleset.currencies, ticks, strict=True)
    price = amounts({name: unscaled(tick, name) for name, tick in named})
    if not price:
        return "" if option.compiled.is_force else "free"
    return f"{price} a model" if option.resolved.sized or option.per_model else price


def _fixed_ticks(item: RosterItem) -> list[Exact] | None:
    parts = [None if item.option.resolved.brings else item.option.prices, *map(_fixed_ticks, item.items)]
    total: list[Exact] = [0] * len(item.option.prices)
    for part in parts:
        for place, tick in enumerate(part or [None]):
            if tick is None:
                return None
            total[place] += tick * (item.number or 1)
    return total
