"""Finds the data's loadouts again, where an app lists models under one name with all their equipment.

`9x Raider` with seven axes and two flails may be seven `Raider` and two `Raider w/ flail` in the data.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from attrs import define, field

from orbat.engine.entries import Option
from orbat.roster.counts_and_prices import WrittenCount
from orbat.roster.matching import Route
from orbat.roster.names import EXACT, key_of, short_key, words_of
from orbat.roster.phrases import Link, NameMention
from orbat.roster.placing.compulsory import Needs, Quota, quotas
from orbat.roster.questions import UnclearError

# Equipment, by the key of its name.
Equipment = Counter[str]

_DEEPEST = 3
_LOADOUT = re.compile(r"(?i) (?:w/|with) ?.*| \(.*")
_WITH = re.compile(r"(?i) (?:w/|with) ?(.+)")
_MAX_STEPS = 400
_DEEPEST_MODEL = 3


class EquipmentIndex:
    """The equipment that an app prints for each entry of imported data."""

    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.given, self.choices = cache(self._given), cache(self._choices)
        self.possible, self._places = cache(self._possible), cache(self._places_by_key)

    def choices_for(self, holder: Option, kit: Equipment) -> list[tuple[Option, Equipment]]:
        """The holder's choices that hold some of this equipment."""
        places, choices = self._places(holder), self.choices(holder)
        return [choices[place] for place in sorted({place for key in kit for place in places.get(key, ())})]

    def _places_by_key(self, holder: Option) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, (_, kit) in enumerate(self.choices(holder)):
            places.setdefault(next(iter(kit)), []).append(place)
        return places

    def _given(self, holder: Option, depth: int = 0) -> Equipment:
        """The equipment that the holder always has."""
        parts = [(option, each.number or 1) for each, option in holder.compiled.has if not each.when]
        needs = self.needs.of(holder.compiled)
        parts += [(need.options[0], need.minimum) for need in needs if need.minimum and not need.options[1:]]
        kit = Equipment()
        for option, number in parts if depth < _DEEPEST else ():
            if option.entry.sort == "item":
                inside = self._given(option, depth + 1) or {short_key(option.name): 1}
                kit.update({key: each * number for key, each in inside.items()})
        return kit

    def _choices(self, holder: Option) -> list[tuple[Option, Equipment]]:
        """Each item that the holder may choose, with the equipment that it is printed as. Largest first."""
        given, choices = self.given(holder), []
        needs = self.needs.of(holder.compiled)
        fixed = {
            need.options[0] for need in needs if len(need.options) == 1 and need.minimum and need.is_exact
        }
        for option in holder.compiled.options.values():
            if option.entry.sort == "item" and option.offered_by:
                own = short_key(option.name)
                inside = self.given(option) if option.resolved.has or option.resolved.offers else None
                if inside:
                    is_given = inside.keys() <= given.keys() and option in self.needs.compulsory(
                        holder.compiled
                    )
                    if not (is_given and option in fixed):
                        choices.append((option, inside))
                if not (inside and own in inside) and option not in fixed:
                    choices.append((option, Equipment({own: 1})))

        def rank(choice: tuple[Option, Equipment]) -> tuple[int, bool, bool]:
            option, kit = choice
            is_needed = any(each.offer.must and not each.offer.when for each in option.offered_by)
            return -kit.total(), short_key(option.name) not in kit, not is_needed

        return sorted(choices, key=rank)

    def _possible(self, holder: Option) -> frozenset[str]:
        """All the equipment that the holder may carry."""
        own = (short_key(option.name) for option in holder.compiled.options.values())
        return frozenset(own).union(self.given(holder), *(kit for _, kit in self.choices(holder)))


@define
class _ModelGroup:
    """Some models, with their equipment as `kit`. `others` are the names that are no plain equipment.

    `repeated` is the part of the kit that is named again on one line, as an app may do with what a model
    always has.
    """

    source: NameMention
    models: int
    kit: Equipment = field(factory=Counter)
    repeated: Equipment = field(factory=Counter)
    sources: dict[str, NameMention] = field(factory=dict)
    others: list[NameMention] = field(factory=list)

    def add(self, other: "_ModelGroup") -> None:
        self.kit, self.others = self.kit + other.kit, self.others + other.others
        self.repeated += other.repeated
        self.sources |= other.sources


class LoadoutFinder:
    def __init__(self, head: NameMention, unit: Option, equipment: EquipmentIndex) -> None:
        self._head, self._unit, self._needs = head, unit, equipment.needs
        self._equipment = equipment
        self._questions: list[UnclearError] = []
        self._models = list(_model_routes(unit, ()))
        self._taken = Counter[Quota]()

    def regroup(self) -> list[UnclearError]:
        """Rewrites the names under the head so that each stands for exactly one of the unit's options.

        Gives a question for each piece of equipment of which there is more than any loadout has.
        """
        head, listed = self._head, self._unnested(self._head)
        head.inner, own = [], _ModelGroup(self._head, 1)
        groups: list[tuple[_ModelGroup, list[Route]]] = []
        for mention in listed:
            variants = self._variants(mention)
            if variants or (not mention.text and not self._models):
                groups += [(group, variants) for group in self._groups(mention)]
            elif groups and self._is_flattened(mention, groups[-1][0]):
                self._carry(groups[-1][0], mention, 1)
            else:
                self._carry(own, mention, 1)
        for group, _ in (each for each in groups if not each[1]):
            own.add(group)
        if not groups and self._models and head.count in (None, 1):
            # A unit of one model has no line for it.
            kit = Equipment({key: n for key, n in own.kit.items() if not self._fits(key, self._unit)})
            own.kit -= kit
            if kit:
                model = _ModelGroup(NameMention("", head.line), 1, kit, own.repeated, own.sources)
                groups.append((model, self._models))
        # The groups with the fewest ways go first, so that the others take what is left.
        groups = sorted((each for each in groups if each[1]), key=lambda each: len(each[1]))
        sizes = dict.fromkeys(route[0] for _, variants in groups for route in variants if route[1:])
        ways = (self._composition(groups, size) for size in sizes or [None])
        for (group, _), counts in zip(groups, min(ways, key=lambda way: way[0])[1], strict=True):
            self._place(group, counts)
        self._equip(own, [(head, (), self._unit, 1)], own.kit - self._equipment.given(self._unit))
        return self._questions

    def _composition(
        self, groups: list[tuple[_ModelGroup, list[Route]]], size: Option | None
    ) -> tuple[float, list[dict[Route, int]]]:
        """How badly the groups fit, and their models. Those may be inside an item that fixes the `size`."""
        self._taken.clear()
        misfit, counts, models = 0.0, list[dict[Route, int]](), Counter[Option]()
        for group, variants in groups:
            fitting = [route for route in variants if len(route) == 1 or route[0] is size]
            score, best = self._best_counts(group, fitting or variants)
            misfit += score + group.models * (not fitting)
            counts.append(best)
            for route, number in best.items():
                models[route[-1]] += number
                for quota, _ in quotas(route[-1]):
                    self._taken[quota] += number
        for need in self._needs.of(size.compiled) if size else ():
            misfit += max(0, (need.minimum or 0) - sum(models[each] for each in need.options))
        return misfit, counts

    def _unnested(self, holder: NameMention) -> list[NameMention]:
        """`2 with A, 3 with B` is two groups side by side."""
        found = []
        for mention in holder.inner:
            found.append(mention)
            while not mention.text and (later := next((m for m in mention.inner if not m.text), None)):
                mention.inner.remove(later)
                found.append(mention := later)
        return found

    def _is_flattened(self, mention: NameMention, above: _ModelGroup) -> bool:
        """Whether it is a model's equipment whose indentation was lost."""
        key = _key(mention)
        is_below = mention.line > above.source.line and bool(mention.counts) and not above.source.inner
        return is_below and key is not None and not self._fits(key, self._unit)

    def _fits(self, key: str, holder: Option) -> bool:
        return key in self._equipment.possible(holder)

    def _variants(self, mention: NameMention) -> list[Route]:
        """The models that a name may stand for."""
        if not mention.counts or not self._models:
            return []
        if not mention.text:
            return self._models
        key = _model_key(mention.text)
        named = [route for route in mention.routes if route in self._models]
        same = [route for route in self._models if _model_key(route[-1].name) == key]
        is_single = len(named) == 1 and same == named and self._needs.maximum(named[0][-1]) == mention.count
        if named and (is_single or _LOADOUT.search(mention.text)):
            return named
        is_equipment = mention.routes and not named and not same
        if is_equipment or not (named or same or mention.inner):
            return []
        words = set(words_of(mention.text))
        alike = [route for route in self._models if words & set(words_of(route[-1].name))]
        return list(dict.fromkeys([*named, *same, *alike])) if named or same else self._models

    def _groups(self, mention: NameMention) -> Iterator[_ModelGroup]:
        inner, models = self._unnested(mention), mention.count or 1
        rest = _ModelGroup(mention, models)
        for each in inner:
            if each.text:
                is_for_each = not mention.text or (each.line == mention.line and not each.counts)
                self._carry(rest, each, models if is_for_each else 1)
            elif (size := min(each.count or 1, rest.models)) > 0:
                group, rest.models = _ModelGroup(mention, size), rest.models - size
                for item in each.inner:
                    self._carry(group, item, size)
                last = group
                yield group
        if rest.models:
            yield rest
        else:
            last.add(rest)

    def _carry(self, group: _ModelGroup, mention: NameMention, times: int) -> None:
        """Adds a name to what the group carries. A line of several names has the others inside its first."""
        beside = [each for each in mention.inner if each.link is Link.EITHER]
        mention.inner = [each for each in mention.inner if each not in beside]
        if (key := _key(mention) or self._key_by_loadout(mention.text)) and not mention.inner:
            group.kit[key] += (mention.count or 1) * times
            first = group.sources.setdefault(key, mention)
            group.repeated[key] += times * (first is not mention and not mention.counts)
        elif not self._has_strayed(mention, group):
            group.others.append(mention)
        for each in beside:
            self._carry(group, each, times)

    def _key_by_loadout(self, name: str) -> str | None:
        """For `flail`, the item that only a `Raider w/ flail` has, whatever the data calls it."""
        models, given = [route[-1] for route in self._models], self._equipment.given
        for model in models:
            if (found := _WITH.search(model.name)) and key_of(found[1]) == key_of(name):
                others = (given(each) for each in models if each.name != model.name)
                own = set(given(model)).difference(*others)
                return own.pop() if len(own) == 1 else None
        return None

    def _has_strayed(self, mention: NameMention, group: _ModelGroup) -> bool:
        """A model's or the unit's own name can stray into a model's equipment, and says nothing there."""
        is_model = not mention.counts and any(route in self._models for route in mention.routes)
        is_own = key_of(mention.text) in (key_of(group.source.text), short_key(self._unit.name))
        is_repeat = all(_key(each) in group.kit for each in mention.inner)
        return group.source is not self._head and (is_model or is_own) and is_repeat

    def _place(self, group: _ModelGroup, counts: dict[Route, int]) -> None:
        holders, left = [], Counter(group.kit)
        for route, number in counts.items():
            option = route[-1]
            mention = _exactly(route, number, group.source)
            self._head.adopt(mention, Link.INSIDE)
            holders.append((mention, route, option, number))
            left -= Counter({key: n * number for key, n in self._equipment.given(option).items()})
        self._equip(group, holders, left)

    def _best_counts(self, group: _ModelGroup, variants: list[Route]) -> tuple[float, dict[Route, int]]:
        """How many of each variant best explain the equipment."""
        if len(variants) == 1 and not variants[0][1:]:
            return 0, {variants[0]: group.models}
        key, equipment = _model_key(group.source.text), self._equipment
        compulsory = self._needs.compulsory(self._unit.compiled)
        # The variants with another name than the group's, unless all have.
        others = {each for each in variants if _model_key(each[-1].name) != key} - group.source.routes.keys()
        others = set() if others == set(variants) else others
        ordered = sorted(variants, key=lambda route: (route in others, -len(equipment.given(route[-1]))))
        best: tuple[tuple[float, ...], dict[Route, int]] | None = None
        steps = _MAX_STEPS

        def judge(counts: dict[Route, int], left: Equipment) -> None:
            nonlocal best
            options = [route[-1] for route in counts]
            missing = sum(-n for n in left.values() if n < 0) if group.kit else 0
            extra = +left
            lost = sum(n for key, n in extra.items() if not any(self._fits(key, each) for each in options))
            strangers = sum(n for route, n in counts.items() if route in others)
            unusual = sum(n for route, n in counts.items() if route[0] not in compulsory)
            score = (lost + missing + self._over(counts) + 2 * strangers, extra.total(), len(counts), unusual)
            if best is None or score < best[0]:
                best = score, counts

        def without(kit: Equipment, route: Route, models: int) -> Equipment:
            rest = Counter(kit)
            rest.subtract({each: n * models for each, n in equipment.given(route[-1]).items()})
            return rest

        def extend(at: int, counts: dict[Route, int], models: int, left: Equipment) -> None:
            nonlocal steps
            steps -= 1
            if counts:
                # The data can give a variant more than the app prints, which leaves too little for the rest.
                usual = max(counts, key=counts.__getitem__)
                judge({**counts, usual: counts[usual] + models}, without(left, usual, models))
            for place, route in enumerate(ordered[at:], at):
                given = equipment.given(route[-1])
                fits = min((left[each] // n for each, n in given.items()), default=models)
                most = min(fits, models, self._room(route[-1]))
                for number in dict.fromkeys([models, *range(most, 0, -1)]):
                    rest = without(left, route, number)
                    if number == models:
                        judge({**counts, route: number}, rest)
                    elif steps > 0 and not (best and best[0][:2] == (0, 0)):
                        extend(place + 1, {**counts, route: number}, models - number, rest)

        extend(0, {}, group.models, group.kit)
        assert best
        return best[0][0], best[1]

    def _over(self, counts: dict[Route, int]) -> int:
        """By how many models they break the maximum that they break most."""
        taken, over = Counter(self._taken), 0
        for route, number in counts.items():
            for quota, maximum in quotas(route[-1]):
                taken[quota] += number
                over = max(over, taken[quota] - maximum)
        return over

    def _room(self, option: Option) -> int:
        return min((maximum - self._taken[quota] for quota, maximum in quotas(option)), default=1_000)

    def _equip(
        self, group: _ModelGroup, holders: list[tuple[NameMention, Route, Option, int]], left: Equipment
    ) -> None:
        """Gives the holders the options that make up what is left. The rest is placed like any other name."""
        for mention, route, option, number in holders:
            taken = Counter[Quota]()
            for choice, kit in self._equipment.choices_for(option, left):
                limits = quotas(choice)
                room = min((maximum * number - taken[key] for key, maximum in limits), default=1_000)
                if (copies := min(room, *(left[key] // n for key, n in kit.items()))) > 0:
                    source = group.sources[next(iter(kit))]
                    mention.adopt(_exactly((*route, choice), copies, source), Link.INSIDE)
                    left -= Counter({key: n * copies for key, n in kit.items()})
                    taken.update({key: copies for key, _ in limits})

        def is_given(key: str) -> bool:
            return any(key in self._equipment.given(option) for _, _, option, _ in holders)

        for key, number in left.items():
            source, listed = group.sources[key], group.kit[key]
            if number == listed:
                holder = next((each for each in holders if self._fits(key, each[2])), holders[0])
                source.counts, source.in_front = [WrittenCount(number, True, 0)], 1
                holder[0].adopt(source, Link.INSIDE)
            elif number > group.repeated[key] or not is_given(key):
                message = (
                    f"{self._unit.name} has {listed} {source.text}, but the loadouts that fit the rest "
                    f"of its equipment have {listed - number}. Is the number right?"
                )
                self._questions.append(UnclearError(message, line=source.line))
        for mention in group.others:
            holders[0][0].adopt(mention, Link.INSIDE)


def _model_routes(holder: Option, route: Route) -> Iterator[Route]:
    for option in holder.compiled.options.values():
        if option.entry.sort != "item":
            yield (*route, option)
            continue
        is_required = option.included or any(each.offer.must for each in option.offered_by)
        if is_required and option.resolved.offers and len(route) + 1 < _DEEPEST_MODEL:
            yield from _model_routes(option, (*route, option))


def _model_key(name: str) -> str:
    """The key of a model's name without its loadout, so that `Raider w/ flail` is a `Raider`."""
    return key_of(_LOADOUT.sub("", name))


def _key(mention: NameMention) -> str | None:
    """The key of the equipment that the mention names, or None if it names something else."""
    route = min(mention.routes, key=mention.routes.__getitem__, default=None)
    return short_key(route[-1].name) if route and route[-1].entry.sort == "item" else None


def _exactly(route: Route, number: int, source: NameMention) -> NameMention:
    return NameMention(route[-1].name, source.line, {route: EXACT}, [WrittenCount(number, True, 0)], 1)
