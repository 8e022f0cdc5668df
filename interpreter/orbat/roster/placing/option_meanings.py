"""What each name on a unit's lines may mean: an option, a word that buys nothing, or something unknown.

In `Knight: Mount: Warhorse, no shield`, only Warhorse is an option. `Mount` is a label, and `no shield` buys
nothing.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from orbat.base.text import listed
from orbat.engine.entries import Option
from orbat.engine.roster_items import PassedOver
from orbat.roster.matching import Route, is_imported, told_apart
from orbat.roster.named_sizes import refuse_other_size
from orbat.roster.names import EXACT, SHORTENED, key_of, short_key, words_of
from orbat.roster.phrases import Link, NameMention
from orbat.roster.placing import readings
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.place_option import OptionPlacer, OptionPosition, PossibleHolders
from orbat.roster.placing.readings import DraftItem, Meaning, Reading, ask_which, give_up
from orbat.roster.questions import UnclearError, not_understood, quoted
from orbat.roster.tokens import Tokens

_Meaning = Meaning[DraftItem]
_Meanings = Iterator[_Meaning]

_LABELS = frozenset(
    key_of(label)
    for label in (
        *("options", "equipment", "gear", "wargear", "weapons", "upgrades", "mount", "armour", "armor"),
        *("items", "magic items", "command", "selections", "enhancements", "spells", "lore"),
    )
)
# The sign is what is left of an armour value such as `4+`.
_NOTHING = re.compile(r"(?i)on foot|(?:no|without) (\D+)|\+")
_ALL_COMMAND = key_of("full command")
_COMMAND_PARTS = 3
_NEAR_NAMES = 4
# Penalties, from the likeliest meaning to the one that is taken only if there is no other.
_SAYS_NOTHING, _NAMED_AGAIN, _GLOSS, _TRAIT, _NEAR, _PASSED_OVER, _LAST_RESORT = 0.5, 3, 3, 9, 10, 15, 20


class OptionReader:
    """Chooses a meaning for each name under one unit, and applies it."""

    def __init__(self, context: ReadingContext, reading: Reading, head: NameMention, unit: DraftItem) -> None:
        self._context, self._matcher, self._reading = context, context.matcher, reading
        self._head, self._unit = head, unit
        self._placer = OptionPlacer(context, reading, head, unit)

    def place_all(self) -> int | None:
        """Gives the unit's size, if a line under it repeats its name to say that."""
        # An option that nothing may take so far may be for something that is named later, such as a mount.
        # That is not tried in a list typed for a handwritten book, where position says whose an option is.
        postponed: list[NameMention] = []
        may_postpone = self._context.is_export or self._matcher.imported
        for mention in self._head.inner:
            self._place(mention, postponed if may_postpone else None)
        for mention in postponed:
            self._place(mention, None)
        return self._placer.size

    def _place(self, mention: NameMention, postponed: list[NameMention] | None) -> None:
        around = self._placer.around(mention)
        meanings = list(self._as_picks(mention, mention.routes, around))
        is_offered = not all(each.needs_proof for each in meanings)
        meanings += self._as_nothing(mention, around[0][0], is_offered)
        if all(each.needs_proof for each in meanings):
            if postponed is not None and mention.routes:
                postponed.append(mention)
                return
            meanings += self._as_unoffered(mention, around)
        elif self._context.is_export and mention.routes and min(mention.routes.values()) >= SHORTENED:
            meanings += self._as_near(mention, around)
        try:
            if self._unit.option.entry.size and not mention.routes:
                units = chain.from_iterable(self._matcher.units.meanings.values())
                refuse_other_size(self._unit.option, mention.text, units)
            self._placer.nodes[mention] = self._reading.choose(mention, meanings, partial(ask_which, mention))
        except UnclearError as error:
            error.line = error.line or mention.line
            self._reading.questions.append(error)
            return
        for inner in mention.inner:
            self._place(inner, postponed)

    def _as_picks(self, mention: NameMention, routes: dict[Route, int], around: PossibleHolders) -> _Meanings:
        gloss = _GLOSS if self._is_gloss(mention) and mention.parent and mention.parent.routes else 0
        places = [
            place._replace(penalty=place.penalty + readings.DISTANCE_PENALTY * distance + gloss)
            for route, distance in routes.items()
            for place in self._placer.places(route, around)
        ]
        has_given, is_several = False, (mention.count or 1) > 1
        for place in sorted(places, key=lambda place: place.penalty):
            option, penalty, what = place.rest[-1], place.penalty, _described(place, places)
            take = partial(self._placer.add, mention, place, False)
            if not is_imported(option.entry):
                yield Meaning(penalty, what, take, place.needs_proof)
                continue
            same = place.node.last(option) if len(place.rest) == 1 else None
            if option.included and not (option.listings and is_several):
                # It makes no difference which of the picks that have it anyway is meant.
                if has_given and not mention.inner:
                    continue
                has_given |= not place.needs_proof
                # What is given once and named twice may be given and also chosen, under two entries.
                penalty += _SAYS_NOTHING * (is_several or bool(same and same.named))
                take = partial(self._placer.add, mention, place, True)
            elif same and same.named and not (mention.counts and same.number):
                penalty += _NAMED_AGAIN
                if self._context.is_export and self._context.needs.maximum(option) == 1:
                    is_compulsory = option in self._context.needs.compulsory(place.holder.compiled)
                    is_priced = option.prices[0] != 0 and not is_compulsory
                    # No price can show that a free option was taken only once.
                    if is_priced or is_compulsory:
                        yield Meaning(penalty - _SAYS_NOTHING, what, partial(_unchanged, same), is_priced)
            namesake = place.node, place.rest[:-1], short_key(option.name), option.prices[0]
            yield Meaning(penalty, what, take, place.needs_proof, namesake)

    def _as_nothing(self, mention: NameMention, parent: DraftItem, is_offered: bool) -> _Meanings:
        """The meanings of words that only repeat what the unit is or has, or that label what follows."""
        text, context = mention.text, self._context
        unchanged, pass_over = partial(_unchanged, parent), partial(self._pass_over, mention, parent)
        is_priced = bool(mention.price and mention.price.points and not mention.inner)
        if not text:
            if context.layout.loadouts:
                yield Meaning(_SAYS_NOTHING, "nothing", unchanged)
        elif repeat := self._as_repeat(mention, parent, is_offered):
            yield repeat
        elif self._is_gloss(mention):
            explains = bool(mention.parent and mention.parent.routes)
            may_cost = any(route[-1].prices[0] != 0 for route in mention.routes)
            if not (explains and may_cost):
                needs_proof = may_cost or (self._unit.stated is None and not self._is_trait(text, parent))
                yield Meaning(_SAYS_NOTHING if explains else _GLOSS, "nothing", pass_over, needs_proof)
        elif is_priced or (mention.counts and not context.is_export):
            return
        elif self._says_none(text) or self._is_label(mention):
            take = unchanged if mention.inner or text == "+" else pass_over
            yield Meaning(_NAMED_AGAIN if mention.routes else _SAYS_NOTHING, "nothing", take)
        elif (not mention.routes or (context.is_export and not is_offered)) and self._is_trait(text, parent):
            yield Meaning(_TRAIT, "nothing", pass_over)

    def _as_repeat(self, mention: NameMention, parent: DraftItem, is_offered: bool) -> _Meaning | None:
        if mention.routes and mention.parent is self._head and not self._unit.option.resolved.sized:
            return None
        for node in dict.fromkeys([parent, self._unit]):
            option = node.option
            if is_offered and not option.resolved.sized:
                is_own = short_key(mention.text) == short_key(option.name)
            else:
                is_own = bool(self._matcher.own(option).whole(mention.text))
            is_size = option.resolved.sized and node.number is None and bool(mention.counts)
            is_inside = any(len(route) == len(node.route) + 1 for route in mention.routes)
            # `Dragon: Dragon` is a dragon with another, as far as a typed list can tell.
            is_option = mention.line == node.line and not (mention.gloss or self._context.is_export)
            if is_own and (is_size or not (is_inside or (is_option and not option.resolved.sized))):
                take = partial(self._placer.repeat, mention, node)
                return Meaning(-1 if is_size else _SAYS_NOTHING, "its size", take)
        return None

    def _says_none(self, text: str) -> bool:
        """Whether the words only deny an option. `no shield` does, but `no shield but a Dragon` does not."""
        if not (found := _NOTHING.fullmatch(text)):
            return False
        tokens, entries = Tokens(found[1] or ""), self._matcher.entries
        later = (entries.longest(tokens, at, whole=False) for at in range(1, tokens.count))
        return not tokens.count or bool(entries.whole(tokens.text)) or (tokens.count < 3 and not any(later))

    def _is_gloss(self, mention: NameMention) -> bool:
        return mention.gloss and self._context.layout.glosses and mention.parent is not self._head

    def _is_label(self, mention: NameMention) -> bool:
        """Whether it only introduces what follows, as in `Mount: Warhorse` or `Wizard [Level 2 Wizard]`."""
        if not mention.inner:
            return False
        first, text = mention.inner[0], mention.text
        if self._context.is_export and set(words_of(text)) < set(words_of(first.text)):
            return True
        kinds = (self._matcher.traits(route[-1].compiled).whole(text) for route in first.routes)
        return not mention.routes and (key_of(text) in _LABELS or any(kinds))

    def _is_trait(self, text: str, parent: DraftItem) -> bool:
        """Whether it is a kind or a rule of what it follows. An app lists those of all of a unit together."""
        options = [parent.option, self._unit.option]
        if self._context.is_export:
            options = [node.option for node in self._unit.within()]
            compulsory = self._context.needs.compulsory
            options += [each for option in options for each in compulsory(option.compiled)]
        return any(self._matcher.traits(option.compiled).whole(text) for option in dict.fromkeys(options))

    def _as_unoffered(self, mention: NameMention, around: PossibleHolders) -> _Meanings:
        text, is_export = mention.text, self._context.is_export
        if not text:
            yield Meaning(_LAST_RESORT, "", partial(give_up, not_understood(f"{mention.count} with")))
            return
        if key_of(text) == _ALL_COMMAND and not mention.counts:
            yield from self._as_command(mention)
        near = list(self._as_near(mention, around)) if is_export else []
        yield from near
        holder = around[-1 if mention.link is Link.EITHER else 0][0]
        if strays := self._strays(mention, holder):
            for option in strays:
                place = OptionPosition(0, holder, (option,), False, False)
                yield Meaning(_LAST_RESORT, option.name, partial(self._placer.add, mention, place, False))
            # An app names a free weapon that the data leaves out, to put an enchantment in its brackets.
            is_free = all(each.entry.sort == "item" and not each.prices[0] for each in strays)
            has_inner = any(each.link is Link.INSIDE and each.routes for each in mention.inner)
            is_label = is_free and has_inner and not self._context.layout.totals
        else:
            yield Meaning(_LAST_RESORT, "", partial(self._unknown, mention, bool(near)))
            # The unit's own price proves it, but only imported data leaves its options' prices uncompared.
            is_priced = mention.price and mention.price.points and not self._matcher.imported
            is_label = bool(mention.inner or not (near or is_priced)) and not self._matcher.units.whole(text)
        # Under an item of the whole force, such as a choice of spells, every name is a choice.
        if is_export and is_label and self._unit.option.entry.sort != "item":
            take = partial(self._pass_over_with_warning, mention, around[0][0], not strays)
            yield Meaning(_PASSED_OVER, "nothing", take, True)

    def _strays(self, mention: NameMention, holder: DraftItem) -> list[Option]:
        """The entries of that name, none of which is offered here. They make the roster illegal."""
        compiled = holder.option.compiled
        if mention.routes:
            return [compiled.stray(next(iter(mention.routes))[-1].resolved)]
        known = self._matcher.entries.whole(mention.text)
        nearest = (each for each, distance in known.items() if distance == min(known.values()))
        strays = self._matcher.strays(compiled, nearest)
        return strays[:1] if self._matcher.imported else strays

    def _as_near(self, mention: NameMention, around: PossibleHolders) -> _Meanings:
        names = self._matcher.inside(self._unit.option.compiled)
        for rank, name in enumerate(names.near(mention.text)[:_NEAR_NAMES]):
            routes = {route: EXACT for route in names.meanings[name] if route not in mention.routes}
            for meaning in self._as_picks(mention, routes, around):
                take = partial(self._take_near, mention, name, meaning)
                what = meaning.what if meaning.what.startswith("for ") else name
                penalty = _NEAR + rank * readings.NEAR_RANK_PENALTY
                penalty += meaning.penalty * (_PASSED_OVER - _NEAR) / _LAST_RESORT
                yield Meaning(penalty, what, take, True, meaning.namesake)

    def _as_command(self, mention: NameMention) -> _Meanings:
        """`Full command` is no entry in imported data, which offers its three parts together instead."""
        compiled, maximum = self._unit.option.compiled, self._context.needs.maximum
        imported = (each for each in compiled.options.values() if is_imported(each.entry))
        options = [each for each in imported if maximum(each) == 1]
        marked = [each for each in options if self._matcher.traits(each.compiled).whole("command")]
        apart = (each for each in compiled.offers if each.offer.apart)
        by_offer = ([each for each in options if offer in each.offered_by] for offer in apart)
        for group in [marked] if marked else by_offer:
            models = [each for each in group if each.entry.sort == "model"]
            parts = models if len(models) == _COMMAND_PARTS else group
            if len(parts) == _COMMAND_PARTS:
                what, is_sure = listed(each.name for each in parts), bool(marked) or parts is models
                yield Meaning(_GLOSS, what, partial(self._add_command, mention, parts), not is_sure)
                if len({each.prices[0] for each in parts}) == 1:
                    question = UnclearError(f"Is `{quoted(mention.text)}` {what}? Then write those names.")
                    yield Meaning(_LAST_RESORT - 1, what, partial(give_up, question))

    def _add_command(self, mention: NameMention, parts: list[Option]) -> DraftItem:
        for option in parts:
            self._unit.reach((option,), mention.line).named = True
        return self._unit

    def _take_near(self, mention: NameMention, name: str, meaning: Meaning[DraftItem]) -> DraftItem:
        self._reading.note_near(mention.text, name, mention.line)
        return meaning.take()

    def _pass_over(self, mention: NameMention, parent: DraftItem) -> DraftItem:
        self._reading.passed_over.append(PassedOver(mention.text, mention.line))
        return parent

    def _pass_over_with_warning(self, mention: NameMention, parent: DraftItem, is_unknown: bool) -> DraftItem:
        message = f"`{quoted(mention.text)}` is passed over, because the line costs what it says without it."
        self._reading.warnings.append((message, mention.line))
        self._reading.passed_over.append(PassedOver(mention.text, mention.line, is_unknown))
        return parent

    def _unknown(self, mention: NameMention, is_near: bool) -> DraftItem:
        names = self._matcher.inside(self._unit.option.compiled)
        # A misspelt unit on the line below another is first taken for one of its options.
        near = (names.near(mention.text) or self._matcher.units.near(mention.text))[:_NEAR_NAMES]
        error = self._context.questions.unknown(mention.text, names.meanings, likely=near)
        if is_near:
            self._reading.near_misses.append(error)
        raise error


def _described(place: OptionPosition, places: list[OptionPosition]) -> str:
    """The words by which a question tells this position from the others."""
    if len(places) == 1:
        return place.rest[-1].name
    if len({(each.node, each.rest[:-1]) for each in places}) > 1:
        return f"for {place.holder.name}"
    return told_apart(list(dict.fromkeys(each.rest[-1] for each in places)), place.rest[-1])[0]


def _unchanged(node: DraftItem) -> DraftItem:
    return node
