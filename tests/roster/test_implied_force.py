"""A list that names no force is checked in one that fits it, with only the switches that that force has."""

import pytest

from support.battlescribe_xml import (
    Imported,
    catalogue,
    category_link,
    condition,
    entry,
    force_entry,
    hide,
    maximum,
    minimum,
    system,
    unit,
)

LARGE = force_entry("Large", minimum(300, "roster", field="pts", includeChildSelections=True))
SMALL = force_entry("Small", maximum(299, "roster", field="pts", includeChildSelections=True))


@pytest.mark.parametrize("forces", [[LARGE, SMALL], [SMALL, LARGE]], ids=["large first", "small first"])
def test_the_force_is_one_for_that_many_points(tmp_path, forces):
    game = Imported(tmp_path, catalogue(unit("Guard", points=100)), game=system(forces=forces))
    for number, force in ((2, "Small"), (3, "Large")):
        report = game.book.check("Points: 500\n" + "Guard\n" * number).to_dict()
        assert report["verdict"] == "legal"
        assert f"checked as {force}." in report["findings"][0]["message"]


def test_a_switch_of_another_force_is_not_turned_on(tmp_path):
    switch = entry("Show Relics", maximum(1), hide(condition("notInstanceOf", 1, "force", "Campaign")))
    options = entry("Options", category_link("Rare", primary=True), switch)
    relic = entry("Relic", maximum(1), hide(condition("lessThan", 1, "roster", "Show Relics")))
    data = system(forces=[force_entry("Patrol"), force_entry("Campaign")])
    game = Imported(tmp_path, catalogue(options, unit("Guard", relic, points=100)), game=data)
    for roster in ("Guard", "Campaign\n  Guard: Relic"):
        assert game.book.check(f"Points: 500\n{roster}").verdict == "legal"
