"""What the server does for someone who writes a variant of a whole game."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")

HEADING = 'variant "Cup" of "game"\n'


@pytest.fixture(autouse=True)
def _game(editor):
    (editor.folder / "game").mkdir()
    editor.save("game/north.orbat", 'rulebook "North"\ncategory Troops\nunit Tank in Troops\n')
    editor.save(
        "game/south.orbat", 'rulebook "South"\ncategory Troops\nunit Camel in Troops\n  cost 9 points\n'
    )


async def test_only_a_name_that_no_book_has_is_marked(editor):
    problems = await editor.write("cup.orbat", HEADING + "ban Tank, Camel, Tnak\n")
    assert [editor.under(each.range) for each in problems] == ["Tnak"]


async def test_the_names_of_every_book_are_offered(editor):
    await editor.write("cup.orbat", HEADING + "ban ‸")
    assert {"Tank", "Camel"} <= set(await editor.completions())


async def test_a_test_is_read_with_the_book_that_it_names(editor):
    await editor.write("cup.orbat", HEADING + 'test "a"\n  Rulebook: south\n  Ca‸mel\n  expect legal\n')
    assert "9 points" in (await editor.ask("hover")).contents.value
