"""The tools call points what the game calls them."""

from orbat.tools.diff.releases import compare_releases

BOOK = """rulebook "Bowl"
currency TV as points
category Team
unit Ogre in Team
  cost 140 points
  limit 1
"""


def test_fix_and_diff_give_prices_in_the_games_currency(tmp_path, orbat_command):
    (tmp_path / "old.orbat").write_text(BOOK)
    (tmp_path / "new.orbat").write_text(BOOK.replace("140", "150"))
    (tmp_path / "team.txt").write_text("Points: 500\nOgre\nOgre\n")
    compared = orbat_command("diff", "old.orbat", "new.orbat", "team.txt").stdout
    assert "280 → 300 TV" in compared
    assert "points" not in compared
    assert "1 line and 140 TV" in orbat_command("fix", "team.txt", "-r", "old.orbat").stderr


def test_an_update_does_too():
    [change] = compare_releases({"bowl.orbat": BOOK}, {"bowl.orbat": BOOK.replace("140", "150")})
    assert change.words == "Ogre: cost 140 → 150 TV"
