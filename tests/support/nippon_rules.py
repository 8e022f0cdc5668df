"""The Nippon army list stated a second time, in plain Python, for the interpreter to be compared with.

It was written from the list's facts and not from the rulebook, and must never import `orbat`.
"""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass
class Unit:
    """`size` is a regiment's troopers. `champion` is None, or the list of what its champion carries."""

    name: str
    size: int | None = None
    options: list[str] = field(default_factory=list)
    champion: list[str] | None = None


@dataclass
class Army:
    """`allies` holds the units of each contingent under its name, such as `Empire Allies`."""

    limit: int | Fraction
    units: list[Unit]
    allies: dict[str, list[Unit]] = field(default_factory=dict)
    special_characters_agreed: bool = False


@dataclass
class Judgement:
    """If the faults include `not offered`, an option has no price, so the amounts are meaningless."""

    faults: set[str]
    total: Fraction
    categories: dict[str, Fraction]

    @property
    def verdict(self):
        return "illegal" if self.faults else "legal"


EQUIPMENT = {
    "Hand Weapon": 0, "Lance": 2, "Double-handed Weapon": 2, "Spear": 1, "Halberd": 2, "Daisho": 1,
    "Bow": 2, "Longbow": 3, "Handgun": 3, "Pistol": 2, "Sling": 1, "Javelin": 1, "Shuriken": 1,
    "Padded Armour": 2, "Yori": 3, "Oyori": 4, "Warhorse": 3,
}  # fmt: skip
ARMOURS = ("Padded Armour", "Yori", "Oyori")
RIDDEN = {"Ki-Rin": 75, "Temple Dog": 85, "Dragon": 450, "Griffon": 150}
COMMAND = ("Standard Bearer", "Musician")

MAGIC_WEAPONS = {"Heron Katana": 20, "Dawn Blade": 40, "Oni Cleaver": 75}
MAGIC_ARMOURS = {"Jade Armour": 25, "Ghost Armour": 50}
MAGIC_STANDARDS = {"Sun Banner": 25, "Storm Banner": 50}
ARCANA = {"Dispel Scroll": 25}
COMMON_MAGIC = MAGIC_WEAPONS | MAGIC_ARMOURS | {"Fox Charm": 10, "Moon Amulet": 35}
MAGIC = COMMON_MAGIC | ARCANA | MAGIC_STANDARDS


@dataclass
class Character:
    points: int
    magic_items: int
    comes_with: tuple[str, ...] = ()
    may_take: tuple[str, ...] = (*EQUIPMENT, "Ki-Rin", "Temple Dog", "Dragon")
    magic: tuple[str, ...] = tuple(COMMON_MAGIC)


@dataclass
class Regiment:
    """It may take one thing from each group in `choices`."""

    per_model: int | Fraction
    champion: int
    comes_with: tuple[str, ...] = ()
    choices: tuple[tuple[str, ...], ...] = ()
    magic_standard: bool = False
    minimum: int = 5
    free_command: bool = False


@dataclass
class Single:
    """A war machine or a monster: a price and no options."""

    points: int
    category: str


NIPPON = {
    "Daimyo": Character(111, 3, ("Daisho", "Oyori")),
    "Samurai Hero": Character(85, 2, ("Daisho", "Oyori")),
    "Yamabushi Hero": Character(95, 2, ("Daisho", "Oyori")),
    "Battle Standard Bearer": Character(80, 1, magic=(*COMMON_MAGIC, *MAGIC_STANDARDS)),
    "Shikenja": Character(56, 1, magic=(*COMMON_MAGIC, *ARCANA)),
    "Master Shikenja": Character(190, 3, magic=(*COMMON_MAGIC, *ARCANA)),
    "Red Ronin": Character(160, 0, ("Daisho", "Yori"), may_take=(), magic=()),
    "Samurai": Regiment(
        Fraction(19, 2),
        38,
        choices=(("Spear", "Halberd", "Double-handed Weapon", "Daisho"), ("Bow", "Longbow"), ARMOURS),
        magic_standard=True,
    ),
    "Samurai Cavalry": Regiment(
        22, 38, ("Warhorse",), (("Lance", "Daisho"), ("Longbow",), ("Yori", "Oyori")), magic_standard=True
    ),
    "Daimyo's Guard": Regiment(
        14, 38, ("Yori",), (("Halberd", "Double-handed Weapon"),), magic_standard=True, free_command=True
    ),
    "Ashigaru": Regiment(
        5, 30, choices=(("Spear", "Halberd"), ("Bow", "Sling", "Javelin"), ("Padded Armour",))
    ),
    "Ashigaru Handgunners": Regiment(8, 30, ("Handgun",), (("Padded Armour",),)),
    "Shinobi": Regiment(
        Fraction(15, 2), 30, choices=(("Shuriken",), ("Pistol",), ("Padded Armour",)), minimum=3
    ),
    "Cannon": Single(95, "War Machines"),
    "Rocket Battery": Single(60, "War Machines"),
    "Ki-Rin": Single(75, "Monsters"),
    "Temple Dog": Single(85, "Monsters"),
    "Dragon": Single(450, "Monsters"),
    "Oni": Single(60, "Monsters"),
}
ALLIES = {
    "Empire Allies": {
        "Empire General": Character(100, 3, may_take=("Griffon",)),
        "Empire Hero": Character(65, 2, may_take=("Griffon",)),
        "Halberdiers": Regiment(7, 30, ("Halberd",)),
        "Handgunners": Regiment(8, 30, ("Handgun",)),
        "Great Cannon": Single(95, "War Machines"),
        "Griffon": Single(150, "Monsters"),
    },
    "Dwarf Allies": {
        "Dwarf Lord": Character(160, 3, may_take=()),
        "Dwarf Hero": Character(104, 2, may_take=()),
        "Dwarf Warriors": Regiment(10, 48),
        "Ironbreakers": Regiment(20, 48),
        "Stone Thrower": Single(80, "War Machines"),
    },
}
LIMITS = {
    "Daimyo": 1, "Battle Standard Bearer": 1, "Red Ronin": 1, "Daimyo's Guard": 1, "Shinobi": 2,
    "Rocket Battery": 2, "Empire General": 1, "Dwarf Lord": 1, "Ironbreakers": 1,
}  # fmt: skip
AT_MOST = {
    "Characters": Fraction(1, 2),
    "War Machines": Fraction(1, 4),
    "Monsters": Fraction(1, 4),
    "Allies": Fraction(1, 4),
}
AT_LEAST = {"Regiments": Fraction(1, 4)}


def judge(army):
    faults = set()
    categories = {category: Fraction(0) for category in (*AT_MOST, *AT_LEAST)}
    for unit in army.units:
        for category, points in _charges(unit, NIPPON[unit.name], faults):
            categories[category] += points
    for contingent, units in army.allies.items():
        for unit in units:
            for category, points in _charges(unit, ALLIES[contingent][unit.name], faults):
                categories["Allies"] += points
                if category == "Monsters":
                    faults.add("not offered")
    total = sum(categories.values())

    if total > army.limit:
        faults.add("over the points limit")
    for category, share in AT_MOST.items():
        if categories[category] > share * army.limit:
            faults.add(f"too much in {category}")
    for category, share in AT_LEAST.items():
        if categories[category] < share * army.limit:
            faults.add(f"too little in {category}")

    everyone = army.units + [unit for units in army.allies.values() for unit in units]
    taken = Counter(unit.name for unit in everyone)
    if taken["Daimyo"] == 0:
        faults.add("no general")
    if any(taken[name] > limit for name, limit in LIMITS.items()):
        faults.add("entry over its limit")
    if taken["Red Ronin"] and not army.special_characters_agreed:
        faults.add("special character not agreed")
    carried = Counter(name for unit in everyone for name in unit.options + (unit.champion or []))
    if any(carried[name] > 1 for name in MAGIC if name != "Dispel Scroll"):
        faults.add("magic item twice")
    return Judgement(faults, total, categories)


def _charges(unit, entry, faults):
    """What a unit costs, as pairs of a category and points. What is wrong with it is added to `faults`."""
    if isinstance(entry, Character):
        return [("Characters", _character(unit, entry, faults))]
    if isinstance(entry, Regiment):
        return _regiment(unit, entry, faults)
    if unit.options:
        faults.add("not offered")
    return [(entry.category, Fraction(entry.points))]


def _character(unit, entry, faults):
    points = Fraction(entry.points)
    bought = [name for name in unit.options if name not in ("Hand Weapon", *entry.comes_with)]
    for name in bought:
        if name in entry.magic:
            points += MAGIC[name]
        elif name in entry.may_take:
            points += EQUIPMENT[name] if name in EQUIPMENT else RIDDEN[name]
            if bought.count(name) > 1:
                faults.add("option twice")
        else:
            faults.add("not offered")

    carried = [*entry.comes_with, *bought]
    mounts = [name for name in carried if name == "Warhorse" or name in RIDDEN]
    if len(mounts) > 1:
        faults.add("two mounts")
    if "Lance" in carried and not mounts:
        faults.add("lance on foot")
    if _how_many(carried, ARMOURS) > 1:
        faults.add("two armours")
    if _how_many(carried, MAGIC) > entry.magic_items:
        faults.add("too many magic items")
    if _how_many(carried, MAGIC_WEAPONS) > 1:
        faults.add("two magic weapons")
    if _how_many(carried, MAGIC_ARMOURS) > 1:
        faults.add("two magic armours")
    return points


def _regiment(unit, entry, faults):
    bought = [name for name in unit.options if name not in ("Hand Weapon", *entry.comes_with)]
    equipment = [name for name in bought if any(name in group for group in entry.choices)]
    command = [name for name in bought if name in COMMAND]
    standards = [name for name in bought if name in MAGIC_STANDARDS and entry.magic_standard]
    if len(equipment) + len(command) + len(standards) < len(bought):
        faults.add("not offered")
    if any(_how_many(equipment, group) > 1 for group in entry.choices):
        faults.add("two of one choice")
    if len(set(command)) < len(command):
        faults.add("option twice")
    if len(standards) > 1:
        faults.add("two magic standards")
    if standards and "Standard Bearer" not in command:
        faults.add("magic standard without a bearer")
    if unit.size + (unit.champion is not None) < entry.minimum:
        faults.add("regiment too small")

    trooper = Fraction(entry.per_model) + sum(EQUIPMENT[name] for name in equipment)
    points = unit.size * trooper + sum(MAGIC_STANDARDS[name] for name in standards)
    if not entry.free_command:
        points += len(command) * trooper
    if unit.champion is None:
        return [("Regiments", points)]

    champion = Fraction(entry.champion) + sum(EQUIPMENT[name] for name in (*entry.comes_with, *equipment))
    for name in unit.champion:
        if name in COMMON_MAGIC:
            champion += COMMON_MAGIC[name]
        else:
            faults.add("not offered")
    if _how_many(unit.champion, MAGIC) > 1:
        faults.add("champion with two magic items")
    return [("Regiments", points), ("Characters", champion)]


def _how_many(names, among):
    return sum(name in among for name in names)
