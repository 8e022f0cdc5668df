"""Edits to a file that the editor has not opened must fit the lines that the editor will see in it."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")

BOOK = 'rulebook "B"\ncategory Troops\nunit ‸Levy in Troops\n  cost 4 points\n'


@pytest.mark.parametrize("sign", ["\u2028", "\u2029", "\x85", "\r\n"], ids=ascii)
async def test_a_rename_counts_lines_as_the_editor_does(editor, sign):
    closed = {
        "club.orbat": f'variant "Club" of "book"\n# one{sign}# two\nban Levy\n# the end\n',
        "a.roster": f"Rulebook: book\n# one{sign}Levy\nLevy\n# the end\n",
    }
    for name, text in closed.items():
        editor.save(name, text)
    editor.save("book.orbat", BOOK.replace("‸", ""))
    await editor.write("book.orbat", BOOK)
    renamed = await editor.renamed("Militia")
    for name, text in closed.items():
        assert renamed[name] == text.replace("Levy", "Militia")
