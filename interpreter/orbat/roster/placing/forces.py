"""Finds the force that a unit stands in where the list does not say, and what a whole force takes.

Imported data puts every unit in a force, but a typed list may be just `20 Pikemen`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.engine.entries import Option
from orbat.engine.picks import EvaluationError, Pick
from orbat.engine.roster_items import RosterItem, within
from orbat.roster.counts_and_prices import first_price
from orbat.roster.matching import is_imported
from orbat.roster.names import key_of, without_gloss
from orbat.roster.phrases import NameStart, first_name
from orbat.roster.placing.compulsory import MINIMUM
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.line_tree import ForceBlock, TokenLine, UnitBlock
from orbat.roster.placing.switches import conditions_of, symbols_in
from orbat.roster.questions import UnclearError

# The name that `orbat import` gives to a rule that hides an entry.
AVAILABILITY = "Availability"
_MAX_CHOICES_TRIED = 8
_SWITCH = re.compile(r"Show |.* are visible$")
_BATTLE_SIZE = re.compile(r"(?i)\b(\d{3,5}) points?\b")


class ForceFinder:
    """`implied` is the force that was supplied, and `has_choice` is whether the book has a further one.

    `skip` is how many of the book's forces have already been tried in vain.
    """

    def __init__(self, context: ReadingContext, skip: int = 0) -> None:
        self._context, self._skip = context, skip
        self.army = ForceBlock(RosterItem(context.matcher.army_option, None))
        self.implied: ForceBlock | None = None
        self.has_choice = False

    @property
    def is_one_of_several(self) -> bool:
        return self.has_choice or self._skip > 0

    def main(self) -> ForceBlock:
        """The last force at the top level. An imported army that has none yet is given its book's first."""
        last = next((part for part in reversed(self.army.parts) if isinstance(part, ForceBlock)), None)
        if last or not self._context.matcher.imported:
            return last or self.army
        options = [each for each in self.army.offered_forces if not each.suffix]
        available = islice((each for each in options if self.is_available(self.army, each)), self._skip, None)
        if not (option := next(available, None) or next(iter(options), None)):
            return self.army
        self.implied = self.army.open(RosterItem(option, None, implied=True))
        self.has_choice = next(available, None) is not None
        return self.implied

    def for_first_unit(self, chosen: Option | None) -> list[Option]:
        """The main force, and then the force inside it if that is where most of the book's units go."""
        main = self.army.open(RosterItem(chosen, None)) if chosen else self.main()
        if main is self.army:
            return []
        outer = main.item.option
        own = (each for each in main.offered_forces if not each.suffix and not each.prices[0])
        roomier = (each for each in own if _units_offered(each) > 2 * _units_offered(outer))
        inner = next((each for each in roomier if self.is_available(main, each)), None)
        return [outer, inner] if inner else [outer]

    def named(self, holder: ForceBlock, name: str, book: str = "", near: bool = False) -> Option | None:
        """The force with this name, or with `near` the nearest name. It may be of another `book`."""
        names = self._context.matcher.offered(holder.item.option.compiled)
        meanings = names.whole(name)
        if near and not meanings:
            meanings = {each: 0 for nearest in names.near(name)[:1] for each in names.meanings[nearest]}
        forces = (each for each in sorted(meanings, key=meanings.__getitem__) if each.entry.sort == "force")
        force, key = next(forces, None), key_of(book)
        if not force or key in ("", key_of(self._context.matcher.ruleset.main.symbol.name)):
            return force
        others = (each for each in holder.offered_forces if each.entry is force.entry)
        return next((each for each in others if key in key_of(each.suffix)), force)

    def drop_unused(self) -> None:
        """Drops a force that was supplied only to try a line in, so that the list can still name one."""
        if self.implied and not self.implied.parts:
            self.army.parts.remove(self.implied)
            self.implied, self.has_choice = None, False

    def inner_force_for(self, row: TokenLine, outer: ForceBlock, heading: str) -> ForceBlock | None:
        """The only force that could be opened for this unit. Under a heading, those of other books count."""
        context, matcher = self._context, self._context.matcher
        if not (matcher.imported or context.is_export):
            return None
        holders = [outer, self.army] if outer.parent and heading else [outer]
        fitting = [
            (holder, option)
            for holder in holders
            for option in holder.offered_forces
            if (heading or not option.suffix)
            and not option.prices[0]
            and first_name(matcher.offered(option.compiled), row.tokens, row.openings)
        ]
        fitting = [each for each in fitting if key_of(each[1].entry.name) in key_of(heading)] or fitting
        fitting = [each for each in fitting if self.is_available(*each)] or fitting
        names = list(dict.fromkeys(option.entry.name for _, option in fitting))
        if len(names) > 1:
            advice = "Put its name on a line above its units."
            question = f"Which force is this in: {listed(names, 'or')}? {advice}"
            raise UnclearError(question, "ambiguous", meant=names)
        if not fitting:
            return None
        holder, option = fitting[0]
        same = (part for part in holder.parts if isinstance(part, ForceBlock) and part.item.option is option)
        return next(same, None) or holder.open(RosterItem(option, None, implied=True))

    def is_available(self, holder: ForceBlock, option: Option, inside: Option | None = None) -> bool:
        """Whether the app that the data was written for would show it, or the choice `inside` it."""
        last = RosterItem(inside or option, None)
        if not any(rule.name == AVAILABILITY for rule, _, _ in last.option.compiled.rules):
            return True
        army = holder.around([RosterItem(option, None, items=[last]) if inside else last])
        pick = next((pick for pick in self._picks(army) if pick.origin is last), None)
        return not pick or AVAILABILITY not in _broken_rules(pick, {AVAILABILITY})

    def implied_fits(self) -> bool:
        """Whether the force that was supplied is offered the units, and what the whole army takes."""
        force = self.implied
        if force and any(not each.offered_by for block in force.blocks for each in block.options):
            return False
        if force and self._is_for_another_size(force.item.option):
            return False
        if not force or not force.army_choices:
            return True
        lines = {line for block in force.army_choices for line in block.lines}
        errors = (each for each in self._context.trial.errors(force.around([])) if each.line in lines)
        return not any(each.rule == AVAILABILITY or each.code == "not-offered" for each in errors)

    def _is_for_another_size(self, force: Option) -> bool:
        """Whether the army breaks a bound on the force itself, as in one for games of 1500 points or more."""
        bounds = {rule.span for rule in force.resolved.rules if rule.name.startswith(force.entry.name)}
        bounds |= {limit.span for tier in force.resolved.limits for limit in tier}
        errors = self._context.trial.errors(self.army.items()) if bounds else []
        return any(each.source in bounds for each in errors)

    def supply_items(self, force: ForceBlock, limit: Exact) -> None:
        """Adds each free item that an imported force must have once, and no app prints."""
        compiled = force.item.option.compiled
        taken = {block.item.option for block in force.army_choices if block.item}
        wanted = {
            option.name + MINIMUM: option
            for option in compiled.options.values()
            if option.entry.sort == "item" and option not in taken and is_imported(option.entry)
        }
        if not any(rule.name in wanted for rule, _, _ in compiled.rules):
            return
        pick = next((pick for pick in self._picks(force.around([])) if pick.compiled is compiled), None)
        for name in _broken_rules(pick, set(wanted)) if pick else ():
            if wanted[name].prices[0] == 0:
                item = RosterItem(wanted[name], None, implied=True)
                if size := self._size(force, item, limit):
                    item.items.append(RosterItem(size, None, implied=True))
                self._context.needs.supply(item, self._context.is_export)
                force.supplied.append(item)

    def supply_switches(self, force: ForceBlock) -> None:
        """Switches on what shows the army's units in the app, such as `Show Allies`. No list says that."""
        units = [block.item for block in force.blocks if block.item]
        entries = dict.fromkeys(unit.option.compiled for unit in units)
        symbols = symbols_in(*(each for compiled in entries for each in conditions_of(compiled)))
        choices = self._context.matcher.choices(force.item.option.compiled).meanings
        for name in sorted(symbol.name for symbol in symbols if _SWITCH.match(symbol.name)):
            for item, switch in choices.get(name, [])[:1]:
                if not self._is_offered(force, item, switch):
                    continue
                holder = next((each for each in (*force.supplied, *units) if each.option is item), None)
                if not holder:
                    force.supplied.append(holder := RosterItem(item, None, implied=True))
                if switch.prices[0] == 0 and not any(each.option is switch for each in holder.items):
                    holder.items.append(RosterItem(switch, holder.line, implied=True))

    def _is_offered(self, force: ForceBlock, item: Option, switch: Option) -> bool:
        """Some switches are only for another force, such as that of a campaign."""
        offers = (
            each for each in item.resolved.offers if switch.entry in {one.symbol for one in each.choices}
        )
        if not any(offer.when for offer in offers):
            return True
        tried = RosterItem(switch, None)
        army = force.around([RosterItem(item, None, items=[tried])])
        places = {pick.index for pick in self._picks(army) if pick.origin is tried}
        errors = self._context.trial.errors(army)
        return not any(each.code == "not-offered" and each.pick in places for each in errors)

    def supply_choice(self, force: ForceBlock) -> Option | None:
        """Adds a free choice of the whole army that an option of one of its units needs, and gives it.

        Some exports print only units. A vampire's bloodline then shows which one the army has.
        """
        trial, compiled = self._context.trial, force.item.option.compiled
        taken = {each.option for each in force.items()}
        choices = self._context.matcher.choices(compiled).meanings.values()
        free = (route for routes in choices for route in routes if all(each.prices[0] == 0 for each in route))
        routes = {choice.entry: (item, choice) for item, choice in free if item not in taken}
        if not routes or force.army_choices or not (errors := trial.errors(self.army.items())):
            return None
        lines = {each.line for each in errors}
        at_fault = dict.fromkeys(each.option.compiled for each in within(force.items()) if each.line in lines)
        named = symbols_in(*(each for entry in at_fault for each in conditions_of(entry)))
        best, fewest = None, len(errors)
        for item, choice in [routes[each] for each in named if each in routes][:_MAX_CHOICES_TRIED]:
            inside = [RosterItem(choice, None, implied=True)]
            force.supplied.append(tried := RosterItem(item, None, items=inside, implied=True))
            if (broken := len(trial.errors(self.army.items()))) < fewest:
                best, fewest = tried, broken
            force.supplied.pop()
        if best:
            force.supplied.append(best)
        return best.items[0].option if best else None

    def _size(self, force: ForceBlock, item: RosterItem, limit: Exact) -> Option | None:
        """Of choices such as `Incursion (1000 Point limit)`, the smallest that holds the army."""
        options = item.option.compiled.options.values()
        sizes = {each: int(found[1]) for each in options if (found := _BATTLE_SIZE.search(each.name))}
        available = (each for each in sizes if self.is_available(force, item.option, each))
        return min(available, key=lambda each: (sizes[each] < limit, abs(sizes[each] - limit)), default=None)

    def _picks(self, army: list[RosterItem]) -> Iterable[Pick]:
        root = self._context.trial.priced(army)
        return root.inside if root else ()


def read_army_choice(row: TokenLine, force: ForceBlock, context: ReadingContext, near: bool = False) -> bool:
    """Adds an item that the whole force takes, such as a detachment. Gives whether the line names one.

    The line may name the item, or only one of its choices.
    """
    matcher, tokens, compiled = context.matcher, row.tokens, force.item.option.compiled
    found = first_name(matcher.offered(compiled), tokens, row.openings[:1])
    meanings = found[1].meanings if found else {}
    items = {each: distance for each, distance in meanings.items() if each.entry.sort == "item"}
    if found and items and matcher.imported:
        # Apps print the label of a choice that was not made too.
        has_choice = any(map(str.isalpha, tokens.written(found[1].end, tokens.count)))
        if has_choice or not any(item.resolved.offers for item in items):
            force.add(UnitBlock(row, found[0], found[1].end, items, force, in_app_header=True))
        return True
    choices = matcher.choices(compiled)
    written = tokens.written(0, first_price(tokens, (), 1)[0])
    routes = choices.whole(written) or choices.whole(without_gloss(written))
    if near and not routes:
        routes = {route: 0 for name in choices.near(written)[:1] for route in choices.meanings[name]}
    if not routes:
        return False
    items = {route[0]: distance for route, distance in sorted(routes.items(), key=lambda each: -each[1])}
    for part in force.army_choices:
        if part.in_app_header and items.keys() & part.options.keys():
            if key_of(part.head.line.text) != key_of(row.line.text):
                row.parent = part.head
                part.details.append(row)
            return True
    force.add(UnitBlock(row, NameStart(0, []), 0, items, force, in_app_header=True))
    return True


def _units_offered(force: Option) -> int:
    return sum(each.entry.sort in ("unit", "model") for each in force.compiled.options.values())


def _broken_rules(pick: Pick, names: set[str]) -> Iterator[str]:
    for rule, when, test in pick.compiled.rules:
        with suppress(EvaluationError):
            if rule.name in names and (not when or when(pick, pick.frame)) and not test(pick, pick.frame):
                names = names - {rule.name}
                yield rule.name
