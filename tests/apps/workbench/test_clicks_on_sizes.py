"""Named sizes in the workbench."""

import pytest

from support.paths import CHECKOUT
from support.workbench import RouteCaller

HEAD = "Rulebook: shield-wall\n\n"


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("", {"do": "take", "at": [], "name": "Spearmen Horde"}, "Spearmen Horde\n"),
        ("Trolls Regiment\n", {"do": "count", "at": [0], "count": 3}, "3x Trolls Regiment\n"),
        ("2 Trolls Regiment\n", {"do": "count", "at": [0], "count": 3}, "3x Trolls Regiment\n"),
        ("10 Oathsworn\n", {"do": "take", "at": [0], "name": "Banner"}, "Oathsworn Regiment: Banner\n"),
    ],
)
def test_a_click_writes_a_size_that_reads_back(before, edit, after):
    ask = RouteCaller(CHECKOUT / "rulebooks/cookbook")
    edit = {"name": "Trolls Regiment"} | edit
    assert ask("build", text=HEAD + before, edits=[edit])["text"].rstrip() == (HEAD + after).rstrip()
