"""Positions are right in every encoding, and no document crashes the server."""

import random

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support.lsp_client import editing
from support.paths import CHECKOUT

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

BOOK = """\
rulebook "🐉"
category Troops
unit 𠮷 in Troops
  cost 2 × 3 points
  may take Bow
item Bow
rule "🐉 ≤ ×": 1 ≤ 2×𠮷 + Bow
"""
PIECES = [
    *'()"|#\n\r\t:,0-≤×𠮷\u2028\x85\x0c\ufeff\u200bİß',
    *("\n  ", " in ", "**", "[b]", '\ntest "x"\n  ', '\nuse "', "expect ", "\nRulebook: ", "each x in "),
]
ODD = {
    "nothing": "",
    "blank": " \n\t\n",
    "a NUL": "unit A\0",
    "only a mark": "\ufeff",
    "deep brackets": 'rule "r": ' + "(" * 3000,
    "deep blocks": "".join(" " * depth + "unit A\n" for depth in range(300)),
    "deep picks": "Rulebook: nippon\nDaimyo" + " (Dragon" * 500,
    "a long product": 'rulebook "r"\nrule "r": 1' + " × 1" * 3000,
    "itself": 'Rulebook: a\nuse "a"\nvariant "v" of "a"\ndefine x: x\nkind K is K',
    "huge numbers": "Rulebook: nippon\n999999999999 Cannon\n" + "9" * 5000 + " Samurai",
    "a folder": 'use "."\nuse ""\nRulebook: .',
    "a long file name": f'use "{"x" * 5000}"\nRulebook: {"x" * 5000}',
    "XML": '<?xml version="1.0"?><roster/>',
    "empty names": 'rulebook ""\nunit ""\nrule "": yes\ntest ""\ntable of items\n  |\n  ||',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_after_wide_characters(tmp_path, encoding):
    async with editing(tmp_path, encoding) as editor:
        for start, newline in (("", "\n"), ("\ufeff", "\r\n"), ("# \u2028# \x0c\n", "\r")):
            book = start + BOOK.replace("\n", newline)
            [told] = await editor.write("b.orbat", book.replace("+ Bow", "+ ‸Boww"))
            assert (editor.under(told.range), told.range.start) == ("Boww", editor.cursor)
            assert await editor.fixes() == [book]
            for cursor, name in (("×‸𠮷", "𠮷"), ("×𠮷‸", "𠮷"), ("+ ‸Bow", "Bow")):
                assert await editor.write("b.orbat", book.replace(cursor.replace("‸", ""), cursor)) == []
                assert editor.under((await editor.ask("hover")).range) == name
            assert await editor.renamed("𠀋") == {"b.orbat": book.replace("Bow", "𠀋")}
            await editor.write("b.orbat", book.replace("+ Bow", "+ B‸"))
            assert editor.edited([(await editor.completions())["Bow"].text_edit]) == book
            await editor.write("b.orbat", book.replace("≤ 2", "<=2"))
            assert (await editor.formatted()).endswith(BOOK.replace("2×", "2 × "))

            editor.save("c.orbat", BOOK)
            [told] = await editor.write("a.roster", f"{start}Rulebook: c{newline}2× 𠮷: ‸Boww")
            assert (editor.under(told.range), told.range.start) == ("Boww", editor.cursor)
            await editor.write("a.roster", f"{start}Rulebook: c{newline}2× 𠮷: Bow")
            assert await editor.prices() == [("2× 𠮷: Bow", "12 points")]
            editor.close("a.roster")
            (tmp_path / "c.orbat").unlink()


async def ask_everything(editor, name, text):
    """Each answer must come, and each range in one must lie in the text."""
    spans = [each.range for each in await editor.write(name, text)]
    spans += [each.text_edit.range for each in await editor.ask("completion")]
    spans += [each.range for each in (await editor.ask("hover"), *await editor.ask("documentSymbol")) if each]
    assert all(span.start <= span.end and editor.under(span) is not None for span in spans)
    await editor.ask("definition")
    for request in (editor.references, editor.fixes, editor.formatted, editor.prices):
        await request()
    try:
        await editor.renamed("New Name")
    except JsonRpcException as error:
        if error.code != types.LSPErrorCodes.RequestFailed:
            raise


@pytest.mark.parametrize("name", ["a.orbat", "a.roster"])
@pytest.mark.parametrize("text", ODD.values(), ids=ODD)
async def test_odd_documents(editor, name, text):
    await ask_everything(editor, name, text)


@pytest.mark.parametrize(
    "file",
    ["cookbook/detachments.orbat", "cookbook/computed-stat.orbat", "nippon/rosters/spring-muster.roster"],
)
async def test_damaged_documents(editor, file):
    chance, whole = random.Random(file), (CHECKOUT / "rulebooks" / file).read_text("utf-8")
    for _ in range(40):
        text = whole
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 9, 9999]) :]
        await ask_everything(editor, "a." + file.partition(".")[2], f"{text[:at]}‸{text[at:]}")


async def test_a_roster_past_the_limit_and_a_cursor_past_the_end(editor):
    [told] = await editor.write("a.roster", "Cannon\n" * 150_000)
    assert "limit of 1 MB" in told.message
    await editor.write("b.orbat", BOOK)
    assert editor.under((await editor.ask("hover", position=types.Position(5, 999))).range) == "Bow"
    assert await editor.ask("hover", position=types.Position(999, 0)) is None


async def test_quick_typing_ends_with_the_last_text(editor):
    book = 'variant "V" of "nippon"\nban Dragon\n'
    for end in range(len(book)):
        editor.send("v.orbat", book[:end])
    assert await editor.write("v.orbat", book) == []
