"""What each click does to a roster's orders."""

from contextlib import suppress

from orbat.apps.workbench.asking import Refusal
from orbat.apps.workbench.notation import Manuscript, unplaced
from orbat.apps.workbench.ranks import FAILURES, Parade, Rank
from orbat.apps.workbench.requests import RosterEdit, required
from orbat.apps.workbench.starters import starter
from orbat.base import limits
from orbat.base.text import fold
from orbat.engine.arithmetic import literal_value
from orbat.engine.options import CompiledOffer, Option
from orbat.model.symbols import PLAIN
from orbat.roster.items import RosterItem

_STALE = "The roster has changed since that was shown. Please try again."


def apply_edit(manuscript: Manuscript, edit: RosterEdit, focus: list[int]) -> tuple[str, list[int]]:
    """The new text, and the way to the pick that should then be open."""
    parade = Parade(manuscript.roster, manuscript.notation.engine)
    action, at, name = edit.do, edit.at, edit.name
    rank, opened = parade.army.find(at), parade.army.find(focus)
    if list(rank.at) != at or (action not in ("take", "drop") and rank.option.name != name):
        raise Refusal(_STALE, 409)
    wanted = [each.item for each in opened.chain()]
    if action == "take":
        item = _take(parade, rank, _named(manuscript, rank, name))
        wanted[:0] = [item] * rank.holds_units
    elif action == "drop":
        option = _named(manuscript, rank, name)
        rank.item.items[:] = [each for each in rank.item.items if each.option is not option]
    elif rank.holder is None or not (rank.written or action == "count"):
        raise Refusal(f"{name} comes with the army or another pick, so it stays as it is.", 422)
    elif action == "count":
        _count(rank, required(edit.count, "count"))
    elif action == "copy":
        wanted.insert(0, unplaced(rank.item))
        rank.holder.item.items.insert(rank.at[-1] + 1, wanted[0])
    else:
        rank.holder.item.items.remove(rank.item)
    written = manuscript.rewritten()
    army = RosterItem(parade.army.option, None, items=written.roster.items)
    ways = (_way_to(written.read_as[item], army) for item in wanted if item in written.read_as)
    return written.text, next((way for way in ways if way is not None), [])


def allows_one(terms: CompiledOffer) -> bool:
    maximum = terms.offer.maximum
    return bool(maximum and maximum.dimension == PLAIN and literal_value(maximum) == 1)


def is_open(terms: CompiledOffer, holder: Rank) -> bool:
    """An offer whose condition cannot be worked out is shown, and the check says what is wrong."""
    with suppress(*FAILURES):
        return not (terms.when and holder.picks) or terms.when(holder.picks[0], holder.picks[0].frame)
    return True


def _named(manuscript: Manuscript, holder: Rank, name: str) -> Option:
    compiled = holder.option.compiled
    for option in compiled.options.values():
        if fold(manuscript.notation.writer.name(option, compiled)) == fold(name):
            return option
    raise Refusal(f"{compiled.name} is not offered {name}.", 422)


def _take(parade: Parade, holder: Rank, option: Option) -> RosterItem:
    item = starter(parade, holder, option)
    choices = {
        terms
        for terms in option.counted_by
        if allows_one(terms) and not (terms.offer.apart or holder.holds_units) and is_open(terms, holder)
    }
    _write(holder)
    items = holder.item.items
    items[:] = [*(each for each in items if choices.isdisjoint(each.option.counted_by)), item]
    return item


def _count(rank: Rank, count: int) -> None:
    if not 1 <= count <= limits.PICKS:
        raise Refusal(f"A number must be from 1 to {limits.PICKS:,}.", 422)
    _write(rank)
    sized = rank.option.resolved.sized
    # In `5 Archers: 5 Bow` the second number means all of them, and must go on meaning that.
    unit = rank if sized else rank.holder if rank.option.compiled.sort == "model" else None
    if unit:
        models = (
            unit.count
            if sized
            else sum(each.count for each in unit.ranks if each.option.compiled.sort == "model")
        )
        for each in unit.ranks:
            if each.option.per_model and each.item.number == models:
                each.item.number = None
    rank.item.number = count if sized or count > 1 else None
    rank.item.copies = rank.item.copies if sized else 1


def _write(rank: Rank) -> None:
    """A pick that came with another has to be named before anything can be said of it."""
    for each in rank.chain():
        if each.holder and not each.written:
            each.holder.item.items.append(each.item)


def _way_to(item: RosterItem, holder: RosterItem) -> list[int] | None:
    if item is holder:
        return []
    for place, inner in enumerate(holder.items):
        if (way := _way_to(item, inner)) is not None:
            return [place, *way]
    return None
