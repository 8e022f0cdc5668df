"""A small imported game with nested units, so that `20 Pikemen` means a unit that holds 20 of Pikeman."""

from support.battlescribe_xml import (
    Imported,
    catalogue,
    entry,
    force_entry,
    group,
    maximum,
    minimum,
    system,
    unit,
)

EXPORT = """\
===
Border Watch [250 pts]
Game, North
===

++ Core Units [150 pts] ++

Captain [50 pts]
- Lance

20 Pikemen [100 pts]  # the old guard
- Musician

++ Rare Units [100 pts] ++

Cannon [100 pts]

---
Created with "Old World Builder"
"""


def _one(name, *children, **more):
    return entry(name, maximum(1, id=f"{name} max"), *children, **more)


def _model(name, fewest, greatest, *children, id=None, **more):
    bounds = minimum(fewest, id=f"{name} min"), maximum(greatest, id=f"{name} max")
    return entry(id or name, *bounds, *children, type="model", name=name, **more)


def nested_game(folder, forces=("Patrol",)):
    relics = _one("Relics", _one("Old Sword", points=20), _one("Lucky Coin", points=5))
    orders = group("Orders", minimum(1), maximum(1), _one("Advance", points=15), _one("Hold", points=10))
    north = catalogue(
        unit("Captain", _model("Captain", 1, 1, _one("Lance", points=5), relics, id="man", points=45)),
        unit(
            "Pikemen",
            _model("Pikeman", 10, 40, _one("Shield", points=1), points=5),
            _one("Musician"),
            _one("Champion", _one("Charm", points=3), points=6),
        ),
        unit("Cannon", _model("Gun", 1, 1, points=100), _model("Crew", 3, 3), slot="Rare"),
        unit("Scout", orders, points=2, slot="Rare"),
    )
    south = catalogue(
        unit("Riders", _model("Rider", 5, 10, points=12)),
        unit("far", name="Scout", points=9),
        id="south",
    )
    return Imported(folder, north, south, game=system(forces=list(map(force_entry, forces))))
