"""The equipment that an app prints for each entry of imported data."""

from collections import Counter
from functools import cache

from orbat.engine.options import Option
from orbat.roster.names import short_key
from orbat.roster.placing.compulsory import Needs

# Equipment, by the key of its name.
Kit = Counter[str]

_DEEPEST = 3


class Kits:
    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.given, self.choices, self.possible = (
            cache(self._given),
            cache(self._choices),
            cache(self._possible),
        )

        self._places = cache(self._places_by_key)

    def choices_for(self, holder: Option, kit: Kit) -> list[tuple[Option, Kit]]:
        """Those of its choices that hold some of this equipment."""
        places, choices = self._places(holder), self.choices(holder)
        return [choices[place] for place in sorted({place for key in kit for place in places.get(key, ())})]

    def _places_by_key(self, holder: Option) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, (_, kit) in enumerate(self.choices(holder)):
            places.setdefault(next(iter(kit)), []).append(place)
        return places

    def _given(self, holder: Option, depth: int = 0) -> Kit:
        """What it always has."""
        parts = [(option, each.number or 1) for each, option in holder.compiled.has if not each.when]
        parts += [
            (need.options[0], need.minimum)
            for need in self.needs.of(holder.compiled)
            if need.minimum and len(need.options) == 1
        ]
        kit = Kit()
        for option, number in parts if depth < _DEEPEST else ():
            if option.entry.sort == "item":
                inside = self._given(option, depth + 1) or {short_key(option.name): 1}
                kit.update({key: each * number for key, each in inside.items()})
        return kit

    def _choices(self, holder: Option) -> list[tuple[Option, Kit]]:
        """Each item that it may choose, by its own name or by what that holds. The largest come first."""
        given, choices = self.given(holder), []
        for option in holder.compiled.options.values():
            if option.entry.sort == "item" and option.offered_by:
                own = short_key(option.name)
                inside = self.given(option) if option.resolved.has or option.resolved.offers else Kit()
                if inside and not (
                    inside.keys() <= given.keys()
                    and option in self.needs.compulsory(holder.compiled)
                    and self._is_fixed(holder, option)
                ):
                    choices.append((option, inside))
                if own not in inside and not self._is_fixed(holder, option):
                    choices.append((option, Kit([own])))

        def rank(choice: tuple[Option, Kit]) -> tuple[int, bool, bool]:
            option, kit = choice
            is_needed = any(terms.offer.must and not terms.when for terms in option.offered_by)
            return -kit.total(), short_key(option.name) not in kit, not is_needed

        return sorted(choices, key=rank)

    def _is_fixed(self, holder: Option, option: Option) -> bool:
        needs = self.needs.of(holder.compiled)
        return any(need.options == (option,) and need.minimum and need.is_exact for need in needs)

    def _possible(self, holder: Option) -> frozenset[str]:
        """All that it may carry."""
        own = (short_key(option.name) for option in holder.compiled.options.values())
        return frozenset(
            [*own, *self.given(holder), *(key for _, kit in self.choices(holder) for key in kit)]
        )
