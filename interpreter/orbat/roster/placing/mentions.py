"""What each name on a unit's lines may mean: a pick, a word that buys nothing, or something to ask about."""

import re
from collections.abc import Iterator
from functools import partial

from orbat.common.numbers import Exact, divide
from orbat.common.words import listed
from orbat.engine.options import Option
from orbat.engine.picks import TICKS
from orbat.roster.matching import Route, is_imported, told_apart
from orbat.roster.names import EXACT, SHORTENED, key_of, short_key, words_of
from orbat.roster.orders import PassedOver
from orbat.roster.phrases import Link, Mention
from orbat.roster.placing import counts
from orbat.roster.placing.compulsory import is_for_few
from orbat.roster.placing.context import Context
from orbat.roster.placing.holders import Holders, Place
from orbat.roster.placing.nodes import Node
from orbat.roster.placing.readings import Meaning, Reading
from orbat.roster.questions import UnclearError, not_understood, quoted

_Meanings = Iterator[Meaning[Node | None]]

_LABELS = frozenset(
    map(
        key_of,
        "options,equipment,gear,wargear,weapons,upgrades,mount,armour,armor,items,magic items,command,"  # noqa: SIM905
        "selections,enhancements,spells,lore".split(","),
    )
)
_NOTHING = re.compile(r"(?i)on foot|(?:no|without) \D+|\+")
_ALL_COMMAND = key_of("full command")
_COMMAND_MODELS = 3
_NEAR_NAMES = 4
# So little that two near names which both give the stated price count as equally likely.
NEAR_RANK = 0.002
_DISTANCE = 0.1
_SAYS_NOTHING, _NAMED_AGAIN, _GLOSS, _NEAR, _PASSED_OVER, _LAST_RESORT = 0.5, 3, 3, 10, 15, 20


class Mentions:
    """Places the names under one unit. `size` is the count before the unit's own name, if that is repeated."""

    def __init__(self, context: Context, reading: Reading, head: Mention, unit: Node) -> None:
        self._context, self._matcher, self._reading = context, context.matcher, reading
        self._head, self._unit = head, unit
        self._holders = Holders(context, unit)
        self._holders.nodes[head] = unit
        self.size: int | None = None

    def place_all(self) -> None:
        # What nothing may take so far may be for a pick that is named later, such as a mount.
        postponed: list[Mention] = []
        for mention in self._head.inner:
            self._place(mention, postponed)
        for mention in postponed:
            self._place(mention, None)

    def _place(self, mention: Mention, postponed: list[Mention] | None) -> None:
        around = self._holders.around(mention)
        meanings = list(self._as_picks(mention, mention.routes, around))
        meanings += self._as_nothing(
            mention, around, is_offered=not all(each.needs_proof for each in meanings)
        )
        if all(each.needs_proof or each.penalty >= _LAST_RESORT for each in meanings):
            if postponed is not None and mention.routes:
                postponed.append(mention)
                return
            meanings += self._as_unoffered(mention, around)
        elif self._context.is_export and mention.routes and min(mention.routes.values()) >= SHORTENED:
            meanings += self._as_near(mention, around)
        try:
            node = self._reading.choose(mention, meanings, partial(_which, mention))
        except UnclearError as error:
            error.line = error.line or mention.line
            self._reading.questions.append(error)
            return
        if node:
            self._holders.nodes[mention] = node
            for inner in mention.inner:
                self._place(inner, postponed)

    def _as_picks(
        self, mention: Mention, routes: dict[Route, int], around: list[tuple[Node, float]]
    ) -> _Meanings:
        is_gloss = mention.gloss and self._context.layout.glosses and mention.parent and mention.parent.routes
        is_gloss = is_gloss and mention.parent is not self._head
        places = [
            place._replace(penalty=place.penalty + _DISTANCE * distance + _GLOSS * bool(is_gloss))
            for route, distance in routes.items()
            for place in self._holders.places(route, around)
        ]
        places.sort(key=lambda place: place.penalty)
        has_given = False
        for place in places:
            option, penalty = place.rest[-1], place.penalty
            holder = place.rest[-2] if len(place.rest) > 1 else place.node.option
            same = place.node.last(option) if len(place.rest) == 1 else None
            imported = is_imported(option.entry)
            is_given = imported and option.included and not (option.listings and (mention.count or 1) > 1)
            # What is given once and named twice may be given and also chosen, under two entries.
            penalty += _SAYS_NOTHING * (is_given and (bool(same and same.named) or (mention.count or 1) > 1))
            if is_given and has_given and not mention.inner:
                continue
            has_given |= is_given and not place.needs_proof
            what = self._describe(option, holder, places)
            if same and same.named and imported and not is_given and not (mention.counts and same.number):
                if self._context.is_export and self._context.needs.maximum(option) == 1:
                    is_priced = (
                        option.prices[0] != 0
                        and self._context.needs.compulsory(holder.plan).get(option) is None
                    )
                    yield Meaning(
                        penalty + _NAMED_AGAIN - _SAYS_NOTHING, what, partial(_same, same), is_priced
                    )
                penalty += _NAMED_AGAIN
            namesake = (
                (place.node, place.rest[:-1], short_key(option.name), option.prices[0]) if imported else None
            )
            yield Meaning(
                penalty, what, partial(self._add, mention, place, is_given), place.needs_proof, namesake
            )

    def _describe(self, option: Option, holder: Option, places: list[Place]) -> str:
        if len(places) == 1:
            return option.name
        options = list(dict.fromkeys(place.rest[-1] for place in places))
        if len({(place.node, place.rest[:-1]) for place in places}) > 1:
            return f"for {holder.name}"
        return told_apart(options, option)[0]

    def _as_nothing(self, mention: Mention, around: list[tuple[Node, float]], is_offered: bool) -> _Meanings:
        """Words that only repeat what the unit is or has, or that label what follows."""
        parent, text, context = around[0][0], mention.text, self._context
        nothing = Meaning[Node | None](_SAYS_NOTHING, "nothing", partial(_same, parent))
        if not text:
            if context.layout.loadouts:
                yield nothing
            return
        if not mention.routes or mention.parent is not self._head or self._unit.option.sheet.sized:
            for node in dict.fromkeys([parent, self._unit]):
                if self._is_own_name(text, node.option, is_offered):
                    is_inside = any(len(route) == len(node.route) + 1 for route in mention.routes)
                    is_size = node.option.sheet.sized and node.number is None and mention.counts
                    if is_size or not is_inside:
                        yield Meaning(
                            -1 if is_size else _SAYS_NOTHING, "its size", partial(self._repeat, mention, node)
                        )
                        return
        if mention.gloss and context.layout.glosses and mention.parent is not self._head:
            yield nothing._replace(
                penalty=_SAYS_NOTHING if mention.parent and mention.parent.routes else _GLOSS
            )
        elif (mention.counts and not context.is_export) or (
            mention.price and mention.price.points and not mention.inner
        ):
            return
        elif _NOTHING.fullmatch(text) or self._is_label(mention):
            yield nothing._replace(penalty=_NAMED_AGAIN if mention.routes else _SAYS_NOTHING)
        elif not mention.routes or (context.is_export and not is_offered):
            if any(self._matcher.traits(node.option.plan).whole(text) for node in self._described(parent)):
                yield nothing._replace(penalty=_NEAR - 1, needs_proof=False)

    def _is_own_name(self, text: str, option: Option, is_offered: bool) -> bool:
        if is_offered and not option.sheet.sized:
            return short_key(text) == short_key(option.name)
        return bool(self._matcher.own(option).whole(text))

    def _described(self, parent: Node) -> list[Node]:
        """The picks whose kinds and rules a word may repeat."""
        if not self._context.is_export:
            return list(dict.fromkeys([parent, self._unit]))
        nodes = [self._unit]
        for node in nodes:
            nodes += node.inner
            nodes += [Node(each, 0) for each in self._context.needs.compulsory(node.option.plan) if node.line]
        return nodes

    def _is_label(self, mention: Mention) -> bool:
        """As in `Mount: Warhorse`, or the first word of `Wizard [Level 2 Wizard]`."""
        if not mention.inner:
            return False
        first, words = mention.inner[0], set(words_of(mention.text))
        return (
            (not mention.routes and key_of(mention.text) in _LABELS)
            or (self._context.is_export and words < set(words_of(first.text)))
            or (
                not mention.routes
                and any(self._matcher.traits(route[-1].plan).whole(mention.text) for route in first.routes)
            )
        )

    def _as_unoffered(self, mention: Mention, around: list[tuple[Node, float]]) -> _Meanings:
        context, text = self._context, mention.text
        if not text:
            yield Meaning(_LAST_RESORT, "", partial(_raise, not_understood(f"{mention.count} with")))
            return
        if key_of(text) == _ALL_COMMAND and not mention.counts:
            yield from self._as_command(mention)
        known = self._matcher.entries.whole(text)
        near = list(self._as_near(mention, around)) if context.is_export else []
        yield from near
        if known or mention.routes:
            holder = around[-1 if mention.link is Link.EITHER else 0][0]
            best = [entry for entry, distance in known.items() if distance == min(known.values())]
            strays = [holder.option.plan.stray(route[-1].sheet) for route in mention.routes][:1]
            strays = strays or self._matcher.strays(holder.option.plan, best)
            # An app names a free weapon that the data leaves out, to put an enchantment in its brackets.
            holds_more = any(each.link is Link.INSIDE and each.routes for each in mention.inner)
            if (
                context.is_export
                and holds_more
                and self._unit.stated
                and not any(each.prices[0] for each in strays)
            ):
                if all(each.entry.sort == "item" for each in strays) and not context.layout.totals:
                    yield Meaning(
                        _PASSED_OVER, "nothing", partial(self._pass_over, mention, around[0][0]), True
                    )
            for option in strays[:1] if self._matcher.imported else strays:
                place = Place(0, holder, (option,), False, False)
                yield Meaning(_LAST_RESORT, option.name, partial(self._add, mention, place, False))
            return
        is_priced = mention.price and mention.price.points and not mention.inner
        if (
            context.is_export
            and not is_priced
            and (not near or mention.inner)
            and not self._matcher.units.whole(text)
        ):
            yield Meaning(_PASSED_OVER, "nothing", partial(self._pass_over, mention, around[0][0]), True)
        yield Meaning(_LAST_RESORT, "", partial(self._unknown, mention, bool(near)))

    def _as_near(self, mention: Mention, around: list[tuple[Node, float]]) -> _Meanings:
        names = self._matcher.inside(self._unit.option.plan)
        for rank, name in enumerate(names.near(mention.text)[:_NEAR_NAMES]):
            routes = {route: EXACT for route in names.meanings[name] if route not in mention.routes}
            for meaning in self._as_picks(mention, routes, around):
                take = partial(self._take_near, mention, name, meaning)
                what = meaning.what if meaning.what.startswith("for ") else name
                yield Meaning(
                    _NEAR + rank * NEAR_RANK + meaning.penalty / 5, what, take, True, meaning.namesake
                )

    def _as_command(self, mention: Mention) -> _Meanings:
        """Imported data has no entry for all of a unit's command, but offers its three parts together."""
        plan = self._unit.option.plan
        options = [each for each in plan.options.values() if is_imported(each.entry) and each.offered_by]
        marked = [each for each in options if self._matcher.traits(each.plan).whole("command")]
        groups = (
            [marked]
            if marked
            else [[each for each in options if terms in each.offered_by] for terms in plan.terms]
        )
        for group in groups:
            singles = [each for each in group if self._context.needs.maximum(each) == 1]
            models = [each for each in singles if each.entry.sort == "model"]
            parts = models if len(models) == _COMMAND_MODELS else singles
            if len(parts) == _COMMAND_MODELS:
                is_sure = bool(marked) or parts is models
                what = listed(each.name for each in parts)
                yield Meaning(_GLOSS, what, partial(self._add_command, mention, parts), not is_sure)

    def _add_command(self, mention: Mention, parts: list[Option]) -> Node:
        for option in parts:
            self._unit.reach((option,), mention.line).named = True
        return self._unit

    def _add(self, mention: Mention, place: Place, is_given: bool) -> Node:
        option, layout = place.rest[-1], self._context.layout
        holder = place.node.reach(place.rest[:-1], mention.line)
        self._check_bearer(mention, place, holder)
        same = holder.last(option)
        node = (
            same
            if same and (not same.named or (is_given and same.is_given))
            else holder.add(option, mention.line)
        )
        node.named, node.is_given, node.line = True, is_given, mention.line
        self._holders.latest = node
        numbers, price = list(mention.counts), mention.price
        basic = None if option.prices[0] is None else divide(option.prices[0], TICKS)
        if numbers and not numbers[-1].sure and not price and numbers[-1].number == basic:
            if basic >= counts.SMALLEST_BARE_PRICE or (
                self._head.counts and self._unit.stated == self._head.count
            ):
                node.stated = numbers.pop().number
        node.copies, node.number = counts.copies_and_number(
            numbers, mention.in_front, option.name, option.sheet.sized
        )
        if node.number and not is_given and holder.number in (None, 1) and is_imported(option.entry):
            given = (
                each.number or 1
                for each, other in holder.option.plan.has
                if other is not option and short_key(other.name) == short_key(option.name)
            )
            is_beyond = node.number > (self._context.needs.maximum(option) or node.number)
            node.number = max(1, node.number - sum(given)) if is_beyond else node.number
        parent = self._holders.nodes[mention.parent] if mention.parent else self._unit
        node.is_total = layout.totals or (holder is not parent and not place.lifted) or not holder.named
        if mention.parent and not mention.parent.text and mention.parent is not self._head:
            node.number = (node.number or 1) * (mention.parent.count or 1)
        elif layout.totals and node.number is None and holder.named and (holder.number or 1) > 1:
            node.number = None if option.per_model or holder is self._unit else 1
        elif node.number is None and not is_given and self._may_be_several(holder):
            self._choose_bearers(mention, node)
        if price:
            self._state(node, mention, counts.basic_cost(option, node.number))
        return node

    def _may_be_several(self, holder: Node) -> bool:
        is_model = holder.parent is self._unit and is_imported(holder.option.entry)
        if holder.number is not None:
            return is_model and holder.number > 1 and self._context.is_export
        return is_model and self._context.needs.maximum(holder.option) != 1

    def _choose_bearers(self, mention: Mention, node: Node) -> None:
        """An option with no count is for every model, unless only a few may have it."""
        is_few = is_for_few(node.option)
        meanings = [
            Meaning(_NAMED_AGAIN * is_few, "for every model", lambda: False, is_few),
            Meaning(_NAMED_AGAIN * (not is_few), "for one model", lambda: True, not is_few),
        ]
        if self._reading.choose((mention, "bearers"), meanings, partial(_which, mention)):
            node.number, node.is_total = 1, True

    def _state(self, node: Node, mention: Mention, basic: Exact | None) -> None:
        assert mention.price
        if not (self._context.is_export and self._matcher.imported):
            counts.check_price(mention.price, basic, bool(mention.counts) or node.option.sheet.sized)
            node.stated = mention.price.points

    def _check_bearer(self, mention: Mention, place: Place, holder: Node) -> None:
        option, model = place.rest[-1], self._holders.nodes[mention.parent] if mention.parent else self._unit
        is_for_all = option.per_model and option.listings
        is_for_all = is_for_all or (holder.option.entry.sort == "model" and not model.is_within(holder))
        is_after_model = place.lifted and mention.link is Link.WITH and model.option.entry.sort == "model"
        if is_after_model and is_for_all and not self._context.is_export:
            name = model.option.name
            raise UnclearError(
                f"Is {option.name} for {name} alone, who may not take it, or for every model? "
                f"For every model, put it before {name}.",
                "ambiguous",
            )

    def _repeat(self, mention: Mention, node: Node) -> Node:
        name, count = node.option.name, mention.count
        again = f"Is this the {name} of line {node.line} again, or another"
        if node.option.sheet.sized:
            is_known = node.number is not None and not (self._context.is_export and node.number in (1, count))
            if is_known or count is None or len(mention.counts) > 1:
                raise UnclearError(
                    f"{again} unit? Give each unit one line with all its models, as in `10 {name}`."
                )
            node.number = counts.copies_and_number(mention.counts, mention.in_front, name, True)[1]
        elif not self._context.is_export and not (mention.gloss and count is None):
            raise UnclearError(f"{again}? Give another a line of its own, with no bullet.")
        elif node is self._unit and count:
            self.size = (self.size or 0) + count
        if mention.price and node.stated is None:
            node.stated = mention.price.points
        return node

    def _take_near(self, mention: Mention, name: str, meaning: Meaning[Node | None]) -> Node | None:
        self._reading.warnings.append((near_message(mention.text, name), mention.line))
        return meaning.take()

    def _pass_over(self, mention: Mention, parent: Node) -> Node:
        self._reading.passed_over.append(PassedOver(mention.text, mention.line))
        return parent

    def _unknown(self, mention: Mention, is_near: bool) -> None:
        names = self._matcher.inside(self._unit.option.plan)
        near = names.near(mention.text)[:1] if is_near else []
        error = self._context.questions.unknown(mention.text, names.meanings, likely=near)
        self._reading.near_misses += [error] * is_near
        raise error


def near_message(written: str, name: str) -> str:
    return f"`{quoted(written)}` is read as {name}, because the line then costs what it says."


def _same(node: Node) -> Node:
    return node


def _raise(error: UnclearError) -> None:
    raise error


def _which(mention: Mention, meanings: list[str]) -> UnclearError:
    name, meanings = quoted(mention.text), list(dict.fromkeys(meanings))
    if meanings[0].startswith("for "):
        first = meanings[0].removeprefix("for ")
        message = f"Is {name} {listed(meanings, 'or')}? Say whose it is, as in `{first} ({name})`."
    else:
        message = f"{name} could be {listed(sorted(meanings), 'or')}. Which is meant?"
    return UnclearError(message, "ambiguous", mention.line)
