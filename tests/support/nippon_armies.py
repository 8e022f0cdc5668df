"""Random Nippon armies that just keep or just break each rule, and their roster text.

`legal_armies()` have no fault, `armies(fault)` have that one of `FAULTS`, and `armies()` is a mix.
"""

from fractions import Fraction

from hypothesis import strategies as st

from support import nippon_rules as rules
from support.nippon_rules import Army, Character, Regiment, Unit, judge

ENTRIES = rules.NIPPON | rules.ALLIES["Empire Allies"] | rules.ALLIES["Dwarf Allies"]
REGIMENTS = [name for name, entry in rules.NIPPON.items() if isinstance(entry, Regiment)]
MOUNTS = ("Warhorse", "Ki-Rin", "Temple Dog", "Dragon")
# The smallest difference between two prices.
STEP = Fraction(1, 2)


def roster_text(army):
    limit = army.limit if army.limit % 1 == 0 else float(army.limit)
    lines = [f"Points: {limit}"]
    if army.special_characters_agreed:
        lines.append("Special characters agreed: yes")
    lines.append("")
    for unit in army.units:
        lines += _unit_lines(unit)
    for contingent, units in army.allies.items():
        lines += [contingent, *(f"  {line}" for unit in units for line in _unit_lines(unit))]
    return "\n".join(lines) + "\n"


def _unit_lines(unit):
    def line(name, options):
        return f"{name}: {', '.join(options)}" if options else name

    lines = [line(unit.name if unit.size is None else f"{unit.size} {unit.name}", unit.options)]
    return lines if unit.champion is None else [*lines, line("  Champion", unit.champion)]


class _ArmyBuilder:
    """Builds a legal army at random, which the functions in `_SPOILERS` then break in one way."""

    def __init__(self, random):
        self.random = random
        self.army = Army(0, [])
        self.spare_magic = dict.fromkeys(rules.MAGIC)

    def one(self, among):
        return self.random.choice(list(among))

    def some(self, among, maximum):
        return self.random.sample(list(among), self.random.randint(0, min(maximum, len(among))))

    def sometimes(self):
        return self.random.randint(0, 2) == 2

    def all_units(self):
        return self.army.units + [unit for units in self.army.allies.values() for unit in units]

    def add(self, name, *options, size=None, champion=None):
        entry = ENTRIES[name]
        size = size or (entry.minimum if isinstance(entry, Regiment) else None)
        unit = Unit(name, size, list(options), champion)
        contingent = next((each for each, entries in rules.ALLIES.items() if name in entries), None)
        (self.army.allies.setdefault(contingent, []) if contingent else self.army.units).append(unit)
        self.army.special_characters_agreed |= name == "Red Ronin"
        return unit

    def has_room_for(self, name):
        return name not in rules.LIMITS or sum(u.name == name for u in self.all_units()) < rules.LIMITS[name]

    def with_room(self, names):
        return self.one(name for name in names if self.has_room_for(name))

    def claim(self, *items):
        """Takes magic items away from whoever has them, to be given to another."""
        for unit in self.all_units():
            unit.options = [name for name in unit.options if name not in items]
            unit.champion = unit.champion and [name for name in unit.champion if name not in items]
        return list(items)

    def magic(self, offered, maximum):
        chosen = []
        for _ in range(self.random.randint(0, maximum)):
            kinds = [kind for kind in (rules.MAGIC_WEAPONS, rules.MAGIC_ARMOURS) if set(kind) & set(chosen)]
            spare = [n for n in offered if n in self.spare_magic and not any(n in kind for kind in kinds)]
            if spare:
                chosen.append(self.one(spare))
                if chosen[-1] not in rules.ARCANA:
                    del self.spare_magic[chosen[-1]]
        return chosen

    def add_with_options(self, name):
        entry, unit = ENTRIES[name], self.add(name)
        if isinstance(entry, Character):
            mounts = [each for each in entry.may_take if each == "Warhorse" or each in rules.RIDDEN]
            armours = [] if "Oyori" in entry.comes_with else [a for a in entry.may_take if a in rules.ARMOURS]
            unit.options = self.some(mounts, 1) if self.sometimes() else []
            barred = (*mounts, *rules.ARMOURS, "" if unit.options else "Lance")
            unit.options += self.some([each for each in entry.may_take if each not in barred], 3)
            unit.options += self.some(armours, 1) + self.magic(entry.magic, entry.magic_items)
        elif isinstance(entry, Regiment):
            unit.options = [each for group in entry.choices for each in self.some(group, 1)]
            unit.options += self.some(rules.COMMAND, 2)
            if entry.magic_standard and "Standard Bearer" in unit.options:
                unit.options += self.magic(rules.MAGIC_STANDARDS, 1)
            unit.champion = self.magic(rules.COMMON_MAGIC, 1) if self.sometimes() else None
            unit.size = entry.minimum - (unit.champion is not None) + self.one((0, 0, 1, 6, 15, 22))

    def add_random_units(self):
        self.add_with_options("Daimyo")
        for _ in range(self.random.randint(1, 8)):
            self.add_with_options(self.with_room(name for name in ENTRIES if name != "Griffon"))

    def limits(self):
        """The lowest and the highest points limit at which the total and every share are legal."""
        judged = judge(self.army)
        minimum = max(
            judged.total, *(judged.categories[name] / share for name, share in rules.AT_MOST.items())
        )
        return minimum, judged.categories["Regiments"] / rules.AT_LEAST["Regiments"]

    def settle_limit(self):
        minimum, maximum = self.limits()
        while minimum > maximum:
            self.add("Samurai", size=5 + int(minimum - maximum) // 30)
            minimum, maximum = self.limits()
        self.army.limit = self.one((minimum, maximum, minimum + (maximum - minimum) // 2))

    def overspend(self, category):
        """Adds units until this category decides the lowest legal limit, and returns one just below it."""
        filler = {"Characters": "Master Shikenja", "War Machines": "Cannon", "Monsters": "Dragon"}
        while True:
            self.settle_limit()
            edge = judge(self.army).categories[category] / rules.AT_MOST[category]
            if edge == self.limits()[0]:
                return edge - STEP
            self.add(filler.get(category, "Great Cannon"))

    def overspend_in_all(self):
        self.settle_limit()
        short = self.limits()[0] - judge(self.army).total
        self.add("Ashigaru", size=5 + int(short) // 5)
        return judge(self.army).total - STEP

    def underspend(self):
        self.settle_limit()
        return self.limits()[1] + STEP


def _no_general(builder):
    del builder.army.units[0]
    builder.add(builder.with_room(("Samurai Hero", "Empire General", "Dwarf Lord")))


def _over_its_limit(builder):
    name = builder.one(rules.LIMITS)
    while builder.has_room_for(name):
        builder.add(name)
    builder.add(name)


def _not_agreed(builder):
    if builder.has_room_for("Red Ronin"):
        builder.add("Red Ronin")
    builder.army.special_characters_agreed = False


def _magic_item_twice(builder):
    [item] = builder.claim(builder.one(rules.COMMON_MAGIC | rules.MAGIC_STANDARDS))
    for _ in range(2):
        if item in rules.MAGIC_STANDARDS:
            builder.add("Samurai", "Standard Bearer", item)
        elif builder.sometimes():
            builder.add(builder.one(("Ashigaru", "Halberdiers", "Dwarf Warriors")), champion=[item])
        else:
            builder.add(builder.one(("Samurai Hero", "Empire Hero", "Dwarf Hero")), item)


def _not_offered(builder):
    """Any option on any unit or champion, for as long as the plain rules find it on offer."""
    options = [*rules.EQUIPMENT, *rules.MAGIC, *rules.RIDDEN, *rules.COMMAND]
    for _ in range(5):
        unit = builder.one(builder.all_units())
        if unit.champion is not None and builder.sometimes():
            unit.champion += builder.claim(builder.one(("Pistol", "Dispel Scroll", "Sun Banner", "Ki-Rin")))
        else:
            unit.options.append(builder.one(options))
        if "not offered" in judge(builder.army).faults:
            return
    builder.add("Griffon")


def _too_many_magic_items(builder):
    name = builder.with_room(
        n for n, entry in ENTRIES.items() if isinstance(entry, Character) and entry.magic
    )
    items = ("Fox Charm", "Moon Amulet", "Jade Armour", "Dawn Blade")[: ENTRIES[name].magic_items + 1]
    builder.add(name, *builder.claim(*items))


def _two_of_one_choice(builder):
    name = builder.with_room(n for n in REGIMENTS if any(len(group) > 1 for group in ENTRIES[n].choices))
    builder.add(name, *builder.random.sample(builder.one(g for g in ENTRIES[name].choices if len(g) > 1), 2))


def _too_small(builder):
    name = builder.with_room(name for name, entry in ENTRIES.items() if isinstance(entry, Regiment))
    led = builder.sometimes()
    command = builder.some(rules.COMMAND, 1)
    builder.add(name, *command, size=ENTRIES[name].minimum - 1 - led, champion=[] if led else None)


def _two(builder, among):
    return builder.claim(*builder.random.sample(list(among), 2))


def _hero(builder):
    return builder.one(("Samurai Hero", "Master Shikenja", "Empire Hero", "Dwarf Hero"))


_RULE_BREAKERS = {
    "no general": _no_general,
    "entry over its limit": _over_its_limit,
    "special character not agreed": _not_agreed,
    "magic item twice": _magic_item_twice,
    "not offered": _not_offered,
    "too many magic items": _too_many_magic_items,
    "two of one choice": _two_of_one_choice,
    "regiment too small": _too_small,
    "option twice": lambda m: m.add(
        *m.one((("Shikenja", "Bow", "Bow"), ("Samurai", "Musician", "Musician")))
    ),
    "two mounts": lambda m: m.add("Samurai Hero", *m.random.sample(MOUNTS, 2)),
    "lance on foot": lambda m: m.add(m.one(("Yamabushi Hero", "Shikenja")), "Lance"),
    "two armours": lambda m: m.add(
        *m.one((("Samurai Hero", "Yori"), ("Shikenja", "Padded Armour", "Oyori")))
    ),
    "two magic weapons": lambda m: m.add(_hero(m), *_two(m, rules.MAGIC_WEAPONS)),
    "two magic armours": lambda m: m.add(_hero(m), *_two(m, rules.MAGIC_ARMOURS)),
    "two magic standards": lambda m: m.add("Samurai", "Standard Bearer", *_two(m, rules.MAGIC_STANDARDS)),
    "magic standard without a bearer": lambda m: m.add("Samurai Cavalry", "Musician", *m.claim("Sun Banner")),
    "champion with two magic items": lambda m: m.add("Ashigaru", champion=_two(m, rules.COMMON_MAGIC)),
}
_WRONG_LIMITS = {
    "over the points limit": _ArmyBuilder.overspend_in_all,
    "too little in Regiments": _ArmyBuilder.underspend,
    **{f"too much in {name}": lambda builder, name=name: builder.overspend(name) for name in rules.AT_MOST},
}
FAULTS = (*_RULE_BREAKERS, *_WRONG_LIMITS)


def random_army(random, fault=None, at_the_edge=False):
    """`at_the_edge` moves a wrong limit back by half a point, which makes the army just legal."""
    builder = _ArmyBuilder(random)
    builder.add_random_units()
    if fault in _WRONG_LIMITS:
        limit = _WRONG_LIMITS[fault](builder)
        back = -STEP if fault == "too little in Regiments" else STEP
        builder.army.limit = limit + back * at_the_edge
    else:
        if fault:
            _RULE_BREAKERS[fault](builder)
        builder.settle_limit()
    return builder.army


def legal_armies():
    edges = st.none() | st.sampled_from(list(_WRONG_LIMITS))
    return st.builds(random_army, st.randoms(), edges, at_the_edge=st.just(True))


def armies(fault=None):
    if fault:
        return st.builds(random_army, st.randoms(), st.just(fault))
    return st.one_of(legal_armies(), st.sampled_from(FAULTS).flatmap(armies))
