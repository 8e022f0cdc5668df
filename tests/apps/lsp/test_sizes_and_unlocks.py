"""The editor on a book with named sizes and unlocks."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")

BOOK = """rulebook "Sizes"
category Troops
kind Troop, Horde
unit Thane in Troops
table of units in Troops with sizes Troop (10), Horde (40)
  | name  | Troop | Horde |
  | Pikes | 65    | 165   |
unit Bows in Troops
  size Horde: 150 points
Horde unlocks 1 Thane
rule "Few": Pikes Horde at most 3
test "Three ways"
  Pikes Horde
  Horde of Pikes
  40 Pikes
  Thane
  expect legal
"""


@pytest.mark.parametrize(("old", "new"), [("Pikes", "Spears"), ("Horde", "Throng"), ("Thane", "Jarl")])
async def test_a_rename_reaches_the_names_of_sizes(editor, old, new):
    await editor.write("sizes.orbat", BOOK.replace(old, f"‸{old}", 1))
    assert await editor.renamed(new) == {"sizes.orbat": BOOK.replace(old, new)}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Troop unlocks 1 ‸", "Thane"),
        ("ban ‸", "Pikes Horde"),
        ("Troop ‸", "unlocks"),
        ("unit A\n  ‸", "size"),
    ],
)
async def test_completion(editor, typed, expected):
    await editor.write("sizes.orbat", BOOK + typed)
    assert expected in await editor.completions()
