"""The cards of a roster's sheet. Each shows one unit as a player needs it at the table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from attrs import evolve, frozen

from orbat.describe.picks import costs_of, format_costs, pick_name, shown_values, stats_of
from orbat.engine.entries import Engine
from orbat.engine.picks import Pick
from orbat.exchange.print.entry_notes import NoteSorter
from orbat.exchange.print.stat_tables import (
    NamedText,
    StatBlock,
    Stats,
    column_sets,
    one_of_each_name,
    stat_block,
)

_LONGEST_ON_A_CARD = 400
_LONGEST_REPEATED = 80


@frozen
class CardPart:
    """A model, mount or other pick with a line of its own. Its price is part of its unit's."""

    name: str
    price: str
    equipment: str
    depth: int


@frozen
class Card:
    """The card of a force has `cards` inside it. That of any other pick has `parts`."""

    name: str
    kinds: str
    price: str
    equipment: str
    parts: tuple[CardPart, ...]
    profile: StatBlock
    figures: tuple[NamedText, ...]
    notes: tuple[str, ...]
    cards: tuple["Card", ...]


class CardWriter:
    """`notes` are for the end of the sheet: those on equipment, and named rules that are long or shared."""

    def __init__(self, army: Pick, engine: Engine) -> None:
        self._engine, self.sorter = engine, NoteSorter(engine.ruleset)
        self._sorted = {
            pick: self.sorter.of(pick.compiled.resolved, _stats(pick, engine)) for pick in army.inside
        }
        self._column_sets = column_sets(row for each in self._sorted.values() for _, row in each.rows)
        by_entry = {(pick.compiled.resolved, has_card(pick)): notes for pick, notes in self._sorted.items()}
        uses = Counter(text for notes in by_entry.values() for text in set(notes.texts))
        self.notes = one_of_each_name(
            {
                text: uses[text]
                for (_, is_card), notes in by_entry.items()
                for text in notes.texts
                if not is_card
                or len(text.text) > (_LONGEST_REPEATED if uses[text] > 1 else _LONGEST_ON_A_CARD)
            }
        )
        for (resolved, is_card), notes in by_entry.items():
            self.notes.update(NamedText(resolved.symbol.name, note) for note in notes.notes if not is_card)

    def of(self, picks: Iterable[Pick]) -> tuple[Card, ...]:
        """Identical picks that follow each other share one card."""
        cards = []
        for card, run in groupby(picks, self._card):
            first, *others = run
            if others:
                times = 1 + len(others)
                price = format_costs(costs_of([first] * times, self._engine))
                card = evolve(card, name=f"{times} × {card.name}", price=price)
            cards.append(card)
        return tuple(cards)

    def _card(self, pick: Pick) -> Card:
        engine, notes = self._engine, self._sorted[pick]
        own = [each for child in pick.children if not has_card(child) for each in (child, *child.inside)]
        figures = [
            NamedText(label if each is pick else f"{each.compiled.name}, {label}", value)
            for each in (pick, *own)
            for label, value in shown_values(each, engine)
        ]
        # A profile starts with the troops, whatever they carry.
        rows = [pick, *sorted(own, key=lambda each: each.compiled.sort == "item")]
        profile = stat_block((row for each in rows for row in self._sorted[each].rows), self._column_sets)
        names = {each.compiled.name for each in own}
        texts = [text for each in rows for text in self._sorted[each].texts]
        if elsewhere := [text.name for text in texts if text in self.notes and text.name not in names]:
            figures.append(NamedText("Rules", ", ".join(dict.fromkeys(elsewhere))))
        here = dict.fromkeys(text for text in texts if text not in self.notes)
        return Card(
            pick_name(pick),
            self.sorter.labels(notes.kinds),
            format_costs(costs_of([pick], engine)),
            _equipment(pick),
            tuple(_parts(pick, engine, 0)),
            evolve(profile, remarks=(*profile.remarks, *here)),
            tuple(dict.fromkeys(figures)),
            notes.notes,
            self.of(filter(has_card, pick.children)),
        )


def has_card(pick: Pick) -> bool:
    """Whether it stands directly in the army, or is more than an item and stands directly in a force."""
    holder = pick.parent
    return bool(holder and (not holder.parent or (holder.compiled.is_force and pick.compiled.sort != "item")))


def _stats(pick: Pick, engine: Engine) -> Stats:
    """Leaves out what an item only passes on: the save of a suit of armour is in its wearer's row."""
    handed_on = {stat.name for stat in pick.compiled.stat_changes} if pick.compiled.sort == "item" else ()
    return [(stat, value) for stat, value in stats_of(pick, engine) if stat not in handed_on]


def _is_part(pick: Pick) -> bool:
    return pick.compiled.sort != "item" or bool(pick.children)


def _equipment(pick: Pick) -> str:
    return ", ".join(pick_name(each) for each in pick.children if not _is_part(each))


def _parts(holder: Pick, engine: Engine, depth: int) -> Iterator[CardPart]:
    for pick in holder.children:
        if _is_part(pick) and not has_card(pick):
            yield CardPart(pick_name(pick), format_costs(costs_of([pick], engine)), _equipment(pick), depth)
            yield from _parts(pick, engine, depth + 1)
