"""A made-up BattleScribe game that is structured like real data, for testing the lists that apps export."""

from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference
from support.battlescribe_xml import (
    Imported,
    catalogue,
    category,
    category_link,
    condition,
    entry,
    force_entry,
    group,
    hide,
    maximum,
    minimum,
    modifier,
    repeat,
    system,
    unit,
)


def item(id, *children, points=0, limit=1, **more):
    return entry(id, maximum(limit), *children, points=points, **more)


def given(id, owner):
    """Equipment that its owner always has."""
    return entry(f"{id} of {owner}", minimum(1), maximum(1), name=id)


def model(id, *children, points=0, number=(1, 1), **more):
    bounds = [minimum(number[0])] * bool(number[0]) + [maximum(number[1])]
    return entry(id, *bounds, *children, type="model", points=points, **more)


def _north():
    marshal = model(
        "the marshal",
        given("Hand Weapon", "marshal"),
        item("General"),
        group("Weapons", maximum(1), entry("Lance", points=4), entry("Great Axe", points=6)),
        group(
            "Armour",
            minimum(1),
            maximum(1),
            entry("Light Armour"),
            entry("Plate Armour", points=7),
            defaultSelectionEntryId="Light Armour",
        ),
        group(
            "Mounts",
            maximum(1),
            entry("Courser", item("Barding", points=3), type="model", points=12),
            entry("Wyvern", given("Fangs", "wyvern"), type="model", points=130),
        ),
        item("Relics", item("Ember Blade", points=40), item("° Rune of Ice", points=15, limit=2)),
        points=90,
        name="Marshal",
    )
    pikeman = model(
        "Pikeman",
        given("Hand Weapon", "pikeman"),
        item("Shield", points=1),
        group("Pole arms", maximum(1), entry("Halberd", points=2), entry("Long Spear", points=1)),
        points=5,
        number=(10, 40),
    )
    runes = group(
        "Runes",
        entry("Rune of Ash", points=9),
        hide(condition("equalTo", 0, "Pike Company", "Runes Allowed")),
    )
    command = (
        model("Sergeant", item("Fox Charm", points=10), points=5, number=(0, 1)),
        model("Ensign", item("Reed Banner", points=25), runes, points=6, number=(0, 1)),
        item("Runes Allowed", category_link("NO EXPORT")),
        model("Drummer", points=4, number=(0, 1)),
    )
    crew = model("Gun Crew", given("Hand Weapon", "crew"), number=(3, 3))
    gun = model("the bombard", crew, points=125, name="Bombard")
    raiders = (
        model("Raider Chief", given("Axe", "chief"), given("Pistol", "chief")),
        group(
            "Raider models",
            minimum(4),
            maximum(9),
            entry("Raider", given("Axe", "raider"), given("Pistol", "raider"), type="model"),
            model("Raider w/ flail", given("Flail", "flail"), given("Pistol", "flail"), number=(0, 2)),
            defaultSelectionEntryId="Raider",
        ),
        modifier("increment", "pts", 15, repeat(1, "self", "model")),
    )
    return catalogue(
        unit("Marshal", marshal, slot="Rare"),
        unit("Pike Company", pikeman, *command),
        unit("Bombard", gun, item("Limber", points=5), maximum(2, "force"), slot="Rare"),
        unit("Raiders", *raiders, points=5),
        id="north",
        name="Order - Marsh Kingdoms",
    )


def imported(folder):
    south = catalogue(
        unit("Ash Lord", points=110, slot="Rare"),
        unit("Ash Hounds", model("Ash Hound", points=8, number=(1, 12))),
        unit("Bombard (Ash)", points=140, slot="Rare", name="Bombard"),
        id="south",
        name="Chaos - Ash Raiders",
    )
    game = system(
        category("NO EXPORT"), forces=[force_entry("1. Open War"), force_entry("2. Siege", slots=("Core",))]
    )
    return Imported(folder, _north(), south, game=game)


def books(game):
    return GameChecker([Reference(str(game.folder))])
