"""A list that names no force is checked in one that is meant for an army of its size."""

import pytest

from support.battlescribe_xml import Imported, catalogue, force_entry, maximum, minimum, system, unit

LARGE = force_entry("Large", minimum(300, "roster", field="pts", includeChildSelections=True))
SMALL = force_entry("Small", maximum(299, "roster", field="pts", includeChildSelections=True))


@pytest.mark.parametrize("forces", [[LARGE, SMALL], [SMALL, LARGE]], ids=["large first", "small first"])
def test_the_force_is_one_for_that_many_points(tmp_path, forces):
    game = Imported(tmp_path, catalogue(unit("Guard", points=100)), game=system(forces=forces))
    for number, force in ((2, "Small"), (3, "Large")):
        report = game.book.check("Points: 500\n" + "Guard\n" * number).to_dict()
        assert report["verdict"] == "legal"
        assert f"checked as {force}." in report["findings"][0]["message"]
