"""Random rulebooks so small that every army can be listed, to compare the solver with brute force."""

from collections import Counter
from dataclasses import dataclass
from itertools import permutations, product

from hypothesis import strategies as st

from orbat.engine import pricing
from orbat.engine.picks import TICKS

_PREAMBLE = """\
rulebook "Small"
category Core, Rare
stat Might
kind Gear, Troop
item Bow is Gear
  cost {bow} points
item Axe is Gear
  cost {axe} points
  set Might of parent: usual + 1
item Kit
  brings Bow
model Boss
  charged to Rare
  cost 3 points + list price of own Gear in unit
"""
_FORCE = """\
force Band{}
  must take 1 to 2 of Scout
  rule "Scouts": Gear ≤ 1
unit Scout is Troop in Core
  cost {} points
  profile Might 2
  may take Axe
army
  may not take Scout
"""
_SCOUTS = [(1, ("Scout",)), (1, ("Scout (Axe)",)), (2, ("2 Scout",)), (2, ("Scout", "Scout (Axe)"))]
# Each offer, with every choice of options that it allows and some that it does not.
_OFFERS = {
    "": [[]],
    "may take Bow": [[], ["Bow"]],
    "may take Bow, Kit": [[], ["Bow"], ["Kit"], ["Kit", "Bow"]],
    "may take one of Gear": [[], ["Bow"], ["Axe"], ["Bow", "Axe"]],
    "must take one of Bow at 1 point, Axe": [[], ["Bow"], ["Axe"]],
    "may take up to 2 of Axe": [[], ["Axe"], ["2 Axe"]],
    "may take Axe when army has Boss": [[], ["Axe"]],
    "each model may take Bow": [[], ["Bow"]],
    "has Axe": [[]],
    "has Bow\n  may swap Bow for Axe": [[], ["Axe"]],
    "may take Boss": [[], ["Boss"]],
    "has Bow when this has Boss\n  may take Boss": [[], ["Boss"]],
}
_PRICES = [
    "cost {0} points",
    "cost {0} points",
    "cost {0}.5 points",
    "cost {1} points per model",
    "cost {1}.5 points per model",
    "cost {0} points + 1 point × count of Gear",
    "cost {0} points + 2 points × count of earlier Troop",
    "cost {0} points\n  cost 12 points when Troop in army > 1",
]
_PICKS = [
    "Foot",
    "Horse",
    "Troop",
    "Gear",
    "Bow",
    "Boss",
    "Core",
    "Rare",
    "(Foot, Axe)",
    "Troop with Gear",
    "Troop without Bow",
]
_PICKS += [
    "Troop except Foot",
    "Troop in force",
    "Core in any force",
    "Gear in Horse",
    "own Troop in army",
    "Troop where (Might > 2)",
    "copies of Troop with Axe",
]
_COUNTS = [
    "count of {}",
    "models of {}",
    "units of {}",
    "distinct {}",
    "sum of Might in {}",
    "greatest Might in {}",
]
_UNIT_RULES = [
    "unit ≥ 2 models",
    "unit ≤ 2 models",
    "this ≤ 50%",
    "this has Gear",
    "Might ≤ 2",
    "count of Troop except this ≥ 1",
]
_SIGNS = st.sampled_from(["≤", "≥", "=", "<", ">", "≠"])


@dataclass(frozen=True)
class Unit:
    name: str
    size: int | None
    options: tuple[str, ...]
    minimum: float

    def __str__(self):
        return f"{self.size or ''} {self.name}{': ' * bool(self.options)}{', '.join(self.options)}".strip()


@dataclass(frozen=True)
class Book:
    text: str
    limit: int
    units: tuple[Unit, ...]

    @property
    def ordered(self):
        return "earlier" in self.text

    def roster(self, army):
        return "".join(f"{line}\n" for line in (f"Points: {self.limit}", *army))

    def armies(self, left=None, start=0):
        """Every army that might fit the points limit, and in every order if the order affects prices."""
        left = self.limit if left is None else left
        for place, unit in enumerate(self.units[start:], start):
            if unit.minimum <= left:
                yield (unit,)
                yield from (
                    (unit, *rest) for rest in self.armies(left - unit.minimum, 0 if self.ordered else place)
                )


@st.composite
def _comparisons(draw):
    picks, sign = st.sampled_from(_PICKS), draw(_SIGNS)
    if draw(st.booleans()):
        bound = draw(
            st.sampled_from(
                ["25%", "50%", "12 points", "points spent / 2", "points of Foot", "1 per 2 Troop × 10 points"]
            )
        )
        return f"points of ({draw(picks)}) {sign} {bound}"
    measure = draw(st.sampled_from(_COUNTS))
    left, right = (measure.format(f"({draw(picks)})") for _ in range(2))
    return f"{left} {sign} {draw(st.sampled_from(['1', '2', '3', right, f'round up (({right}) / 2)']))}"


@st.composite
def _conditions(draw):
    shape = draw(
        st.sampled_from(["{}", "{}", "{}", "{} or {}", "{} when {}", "each x in Troop: {2}", "not ({})"])
    )
    first, second = draw(_comparisons()), draw(_comparisons())
    return shape.replace("{2}", draw(st.sampled_from(_UNIT_RULES))).format(first, second)


@st.composite
def books(draw):
    limit = draw(st.integers(10, 26))
    text, units = _PREAMBLE.format(bow=draw(st.integers(0, 3)), axe=draw(st.integers(1, 4))), []
    for name in ("Foot", "Horse"):
        whole, each = draw(st.integers(7, 13)), draw(st.integers(6, 8))
        price, offer = (
            draw(st.sampled_from(_PRICES)).format(whole, each),
            draw(st.sampled_from(list(_OFFERS))),
        )
        clauses = [price, offer, f"profile Might {draw(st.integers(1, 3))}"]
        clauses.append(draw(st.sampled_from(["", "", "limit 1", "limit 1 to 2", "limit 1 per 10 points"])))
        clauses.append(draw(st.sampled_from(["", "", "", *(f'rule "Own": {each}' for each in _UNIT_RULES)])))
        text += f"unit {name} is Troop in {draw(st.sampled_from(['Core', 'Rare']))}\n"
        text += "".join(f"  {clause}\n" for clause in clauses if clause)
        sizes = range(1, limit // each + 1) if "per model" in price else [None]
        units += [
            Unit(name, size, tuple(options), size * each if size else min(whole, 12))
            for size, options in product(sizes, _OFFERS[offer])
        ]
    if draw(st.integers(0, 3)) == 0:
        text += _FORCE.format(draw(st.sampled_from(["", " in Rare"])), cost := draw(st.integers(7, 11)))
        units += [Unit("Band", None, scouts, cost * count) for count, scouts in _SCOUTS]
    for place, condition in enumerate(draw(st.lists(_conditions(), max_size=2))):
        text += f'rule "Rule {place}": {condition}\n'
    return Book(text, limit, tuple(units))


def itemised(outcome):
    """For each unit: the cost of each entry in it."""
    units = []
    for unit in outcome.army.children:
        costs = Counter()
        for pick in (unit, *unit.inside):
            costs[pick.compiled.name] += pricing.price(pick, 0) * pick.size * pick.total / TICKS
        units.append(costs)
    return units


def distance(old, old_costs, new, new_costs):
    """The fewest lines, and then points, that must change to turn one list of units into the other."""
    scores = []
    for places in set(permutations([*range(len(new)), *[None] * len(old)], len(old))):
        pairs = [(at, place) for at, place in enumerate(places) if place is not None]
        if any(old[at].name != new[place].name for at, place in pairs):
            continue
        gone = [at for at, place in enumerate(places) if place is None]
        added = [place for place in range(len(new)) if place not in places]
        edited = sum(old[at] != new[place] for at, place in pairs)
        moved = sum(sum(old_costs[at].values()) for at in gone) + sum(
            sum(new_costs[at].values()) for at in added
        )
        for at, place in pairs:
            moved += sum(
                abs(old_costs[at][name] - new_costs[place][name])
                for name in {*old_costs[at], *new_costs[place]}
            )
        scores.append((edited + max(len(gone), len({new[place] for place in added})), moved))
    return min(scores)
