"""One unit of a roster as a player needs it at the table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from attrs import evolve, frozen

from orbat.check.figures import shown, stats
from orbat.describe.picks import costs_of, format_costs, pick_name
from orbat.engine.picks import Pick
from orbat.engine.plans import Engine
from orbat.exchange.print.captions import Captions
from orbat.exchange.print.profiles import Note, Profile, Stats, layouts_of, one_of_each_name, profile_of

_LONGEST_ON_A_CARD = 400
_LONGEST_REPEATED = 80


@frozen
class Part:
    """A model, mount or other pick with a line of its own. Its price is part of its unit's."""

    name: str
    price: str
    equipment: str
    depth: int


@frozen
class Card:
    """A force has `cards`, and any other pick `parts`."""

    name: str
    kinds: str
    price: str
    equipment: str
    parts: tuple[Part, ...]
    profile: Profile
    figures: tuple[Note, ...]
    notes: tuple[str, ...]
    cards: tuple["Card", ...]


class Cards:
    """`notes` are for the end of the sheet: those on equipment, and named rules that are long or shared."""

    def __init__(self, army: Pick, engine: Engine) -> None:
        self._engine, self.captions = engine, Captions(engine.ruleset)
        self._of = {
            pick: self.captions.of(pick.compiled.resolved, _stats(pick, engine)) for pick in army.inside
        }
        self._layouts = layouts_of(row for each in self._of.values() for _, row in each.rows)
        sheets = {(pick.compiled.resolved, has_card(pick)): caption for pick, caption in self._of.items()}
        uses = Counter(text for caption in sheets.values() for text in set(caption.texts))
        self.notes = one_of_each_name(
            {
                text: uses[text]
                for (_, is_card), caption in sheets.items()
                for text in caption.texts
                if not is_card
                or len(text.text) > (_LONGEST_REPEATED if uses[text] > 1 else _LONGEST_ON_A_CARD)
            }
        )
        for (resolved, is_card), caption in sheets.items():
            self.notes.update(Note(resolved.symbol.name, note) for note in caption.notes if not is_card)

    def of(self, picks: Iterable[Pick]) -> tuple[Card, ...]:
        """Neighbours that are alike share a card."""
        cards = []
        for card, run in groupby(picks, self._card):
            first, *others = run
            if others:
                times = 1 + len(others)
                card = evolve(card, name=f"{times} × {card.name}", price=price_of(first, self._engine, times))
            cards.append(card)
        return tuple(cards)

    def _card(self, pick: Pick) -> Card:
        engine, caption = self._engine, self._of[pick]
        own = [each for child in pick.children if not has_card(child) for each in (child, *child.inside)]
        figures = [
            Note(label if each is pick else f"{each.compiled.name}, {label}", value)
            for each in (pick, *own)
            for label, value in shown(each, engine)
        ]
        # A profile starts with the troops, whatever they carry.
        rows = [pick, *sorted(own, key=lambda each: each.compiled.sort == "item")]
        profile = profile_of((row for each in rows for row in self._of[each].rows), self._layouts)
        names = {each.compiled.name for each in own}
        texts = [text for each in rows for text in self._of[each].texts]
        if elsewhere := [text.name for text in texts if text in self.notes and text.name not in names]:
            figures.append(Note("Rules", ", ".join(dict.fromkeys(elsewhere))))
        here = dict.fromkeys(text for text in texts if text not in self.notes)
        return Card(
            pick_name(pick),
            self.captions.labels(caption.kinds),
            price_of(pick, engine),
            _equipment(pick),
            tuple(_parts(pick, engine, 0)),
            evolve(profile, remarks=(*profile.remarks, *here)),
            tuple(dict.fromkeys(figures)),
            caption.notes,
            self.of(filter(has_card, pick.children)),
        )


def price_of(pick: Pick, engine: Engine, times: int = 1) -> str:
    return format_costs(costs_of([pick] * times, engine))


amounts = format_costs


def has_card(pick: Pick) -> bool:
    holder = pick.parent
    return bool(holder and (not holder.parent or (holder.compiled.is_force and pick.compiled.sort != "item")))


def _stats(pick: Pick, engine: Engine) -> Stats:
    """Without what an item only hands on: the save of a suit of armour is in its wearer's row."""
    handed_on = {stat.name for stat in pick.compiled.stat_changes} if pick.compiled.sort == "item" else ()
    return [(stat, value) for stat, value in stats(pick, engine) if stat not in handed_on]


def _is_part(pick: Pick) -> bool:
    return pick.compiled.sort != "item" or bool(pick.children)


def _equipment(pick: Pick) -> str:
    return ", ".join(pick_name(each) for each in pick.children if not _is_part(each))


def _parts(holder: Pick, engine: Engine, depth: int) -> Iterator[Part]:
    for pick in holder.children:
        if _is_part(pick) and not has_card(pick):
            yield Part(pick_name(pick), price_of(pick, engine), _equipment(pick), depth)
            yield from _parts(pick, engine, depth + 1)
