"""What the server does for someone who writes a rulebook."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="session")

GEAR = """\
stat M, Save
table of items
  | name  | aka  | points | note          |
  | Spear | Pike | 1      | Two **ranks** |
  | Bow   |      | 2      |               |
"""
BOOK = """\
rulebook "Marches"
use "gear"
category Troops
define few(S): S ≤ 3
unit Levy in Troops
  cost 4.5 points per model
  profile M 4, Save "6+"
  each model may take one of Spear, Bow
  note "Farmers."
rule "Few": few(Levy)
test "Spears"
  10 Levy: Spears
  expect Spear = 10 points
"""
CLUB = 'variant "Club" of "book"\namend Spear\n  cost 2 points\n'
ROSTER = "Rulebook: book\n10 Levy: spear\n5 Levy: Pike\n"


@pytest.fixture(autouse=True)
def _files(editor):
    for name, text in {
        "gear.orbat": GEAR,
        "book.orbat": BOOK,
        "club.orbat": CLUB,
        "a.roster": ROSTER,
    }.items():
        editor.save(name, text)


async def marked(editor, name, text):
    return [(each.code, editor.under(each.range)) for each in await editor.write(name, text)]


async def test_mistakes_come_and_go_while_typing(editor):
    assert await marked(editor, "book.orbat", BOOK) == []
    half_written = BOOK.replace("Bow", "Bwo") + 'rule "More": (Levy ≥'
    assert await marked(editor, "book.orbat", half_written) == [("unknown-name", "Bwo"), ("syntax", "(")]
    [warning] = await editor.write("book.orbat", BOOK + "item Relic\n")
    assert (warning.code, warning.severity) == ("never-offered", types.DiagnosticSeverity.Warning)
    editor.close("book.orbat")
    assert await editor.published("book.orbat") == []


async def test_an_unsaved_library_stands_in_for_its_file_until_it_is_closed(editor):
    await editor.write("book.orbat", BOOK)
    editor.send("gear.orbat", GEAR.replace("Bow", "Sling"))
    assert [each.message.split("\n")[0] for each in await editor.published("book.orbat")] == [
        "Nothing is called Bow."
    ]
    editor.close("gear.orbat")
    assert await editor.published("book.orbat") == []


async def test_a_mistake_in_a_used_file_is_shown_at_the_use_until_it_is_mended(editor):
    editor.save("gear.orbat", GEAR + "amend Bow\n  cost Feathers\n")
    [mistake] = await editor.write("book.orbat", BOOK)
    assert editor.under(mistake.range) == '"gear"'
    assert editor.place(mistake.related_information[0].location) == ("gear.orbat", 7, "Feathers")
    editor.save("gear.orbat", GEAR)
    event = types.FileEvent(editor.uri("gear.orbat"), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert await editor.published("book.orbat") == []


async def test_a_text_that_was_never_saved(editor):
    text = 'variant "V" of "nippon"\nban Dragn\n'
    assert await marked(editor, "untitled:orbat", text) == [("unknown-name", "Dragn")]


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("ru‸", {"rule", "rulebook"}, {"Levy", "take"}),
        ("unit Guard in ‸", {"Troops"}, {"Levy", "Spear"}),
        ("unit Guard\n  may ‸", {"take", "swap", "not"}, {"Spear", "cost"}),
        ("unit Guard\n  may take Bow,\n    Sp‸", {"Spear"}, {"M", "few", "cost"}),
        ("unit Guard\n  profile M 4, ‸", {"Save"}, {"Spear"}),
        ('rule "R": (count of ‸', {"Levy", "Spear", "army"}, {"rule"}),
        ('use "‸', {"gear", "std/regiments"}, {"book"}),
        ("table of items\n  | name | ‸", {"points", "Save"}, {"Levy"}),
        ('test "T"\n  5 Levy: ‸', {"Spear", "Bow"}, {"Levy", "take"}),
        ("# unit ‸", set(), {"Levy", "in"}),
    ],
)
async def test_completion_in_a_half_written_line(editor, typed, offered, withheld):
    await editor.write("book.orbat", BOOK)
    await editor.write("book.orbat", BOOK + typed)
    labels = set(await editor.completions())
    assert (offered - labels, withheld & labels) == (set(), set())


async def test_a_house_rule_is_offered_the_names_of_the_book_s_rules(editor):
    editor.save("base.orbat", 'rulebook "B"\ncategory C\nrule "Half": C ≤ 50%\nadvice "Some": C ≥ 5%')
    for typed, names in (('drop rule "‸', ["Half"]), ('replace advice "S‸"', ["Some"])):
        await editor.write("club.orbat", f'variant "V" of "base"\n{typed}')
        assert list(await editor.completions()) == names


async def test_a_completed_name_has_the_quotes_that_it_needs(editor):
    await editor.write("book.orbat", BOOK + 'item "Ring of Fire"\nban Rin‸')
    assert editor.edited([(await editor.completions())['"Ring of Fire"'].text_edit]).endswith(
        'ban "Ring of Fire"'
    )


async def test_hover_has_price_profile_and_notes_also_while_the_file_is_broken(editor):
    for rest in ("", "rule ("):
        await editor.write("book.orbat", BOOK.replace("few(Levy)", "few(Le‸vy)") + rest)
        told = (await editor.ask("hover")).contents.value.split("\n")
        assert told[:2] + told[-1:] == [
            "unit Levy: 4.5 points per model",
            "Profile: M 4, Save 6+",
            "Farmers.",
        ]


async def test_hover_in_a_variant_has_its_price_and_a_note_stays_text(editor):
    await editor.write("club.orbat", CLUB.replace("Spear", "‸Spear"))
    told = (await editor.ask("hover")).contents
    assert (told.kind, told.value) == ("plaintext", "item Spear: 2 points\nAlso called: Pike\nTwo **ranks**")


@pytest.mark.parametrize(
    ("cursor", "place"),
    [
        ("of Spe‸ar", ("gear.orbat", 4, "Spear")),
        ("Levy: Spears‸", ("gear.orbat", 4, "Spear")),
        ("profile ‸M", ("gear.orbat", 1, "M")),
        (": ‸S ≤", ("book.orbat", 4, "S")),
        (": f‸ew(", ("book.orbat", 4, "few")),
        ('"ge‸ar"', ("gear.orbat", 1, "")),
    ],
)
async def test_definition(editor, cursor, place):
    await editor.write("book.orbat", BOOK.replace(cursor.replace("‸", ""), cursor))
    assert list(map(editor.place, await editor.ask("definition"))) == [place]


async def test_references_reach_variants_tests_and_rosters_that_are_not_open(editor):
    editor.save("other.orbat", 'rulebook "Other"\nitem Spear\n')
    await editor.write("gear.orbat", GEAR.replace("Spear", "Sp‸ear"))
    uses = [
        *(("a.roster", 2, "spear"), ("a.roster", 3, "Pike")),
        *(("book.orbat", 8, "Spear"), ("book.orbat", 12, "Spears"), ("book.orbat", 13, "Spear")),
        ("club.orbat", 2, "Spear"),
    ]
    assert await editor.references(declaration=False) == uses
    assert await editor.references() == [*uses, ("gear.orbat", 4, "Spear")]


async def test_rename_quotes_the_name_only_where_it_must_and_keeps_aliases(editor):
    await editor.write("book.orbat", BOOK.replace("of Spear", "of ‸Spear"))
    assert (await editor.ask("prepareRename")).placeholder == "Spear"
    assert await editor.renamed("Spear of Ash") == {
        "gear.orbat": GEAR.replace("Spear", '"Spear of Ash"'),
        "club.orbat": CLUB.replace("Spear", '"Spear of Ash"'),
        "a.roster": ROSTER.replace("spear", "Spear of Ash"),
        "book.orbat": BOOK.replace(" Spear,", ' "Spear of Ash",')
        .replace("expect Spear", 'expect "Spear of Ash"')
        .replace(": Spears", ": Spear of Ash"),
    }


async def test_renaming_an_argument_stays_in_its_define(editor):
    more = "define many(S): S ≥ 3  # lint: allow unused\n"
    await editor.write("book.orbat", BOOK.replace("(S)", "(‸S)") + more)
    assert await editor.renamed("T") == {"book.orbat": BOOK.replace("(S): S", "(T): T") + more}


@pytest.mark.parametrize(
    ("more", "name", "why"),
    [
        ("ban ‸Spear", "bow", "There is an item called Bow"),
        ("ban ‸Bow", "Sling", "There is an item called Sling"),
        ("ban ‸Bow", "Pike", "would no longer mean the same"),
        ("ban ‸Spear\nrule (", "Lance", "Mend the mistake at book.orbat:15"),
        ("ban ‸Spear\nban Nothing", "Lance", "Mend the mistake at book.orbat:15"),
        ("ban ‸Spear", " ", "cannot be a name"),
        ("b‸an Spear", "Lance", "no name here"),
        ('use "std/regiments"\nban ‸Musician', "Piper", "comes with Orbat"),
    ],
)
async def test_a_rename_that_is_not_safe_is_refused(editor, more, name, why):
    editor.save("slings.orbat", 'rulebook "Slings"\nuse "gear"\nitem Sling\n')
    await editor.write("book.orbat", BOOK + more)
    with pytest.raises(JsonRpcException, match=why):
        await editor.renamed(name)


async def test_outline(editor):
    await editor.write(
        "book.orbat", BOOK.replace("  note", '  rule "Size": unit ≥ 5 models\n  note') + "rule ("
    )
    topics = await editor.ask("documentSymbol")
    assert [each.name for each in topics] == ["Troops", "few", "Levy", "Few", "Spears"]
    assert [each.name for each in topics[2].children] == ["Size"]
    assert editor.under(topics[2].range).endswith('note "Farmers."')


async def test_formatting_leaves_a_syntax_error_alone(editor):
    untidy = BOOK.replace("≤", " <=")
    await editor.write("book.orbat", untidy)
    assert await editor.formatted() == BOOK
    await editor.write("book.orbat", untidy + "rule (")
    assert await editor.formatted() == untidy + "rule ("


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("Spear, Bow", "Spe‸er, Bow"),
        ('"gear"', '"ge‸er"'),
        ("category Troops", "cate‸gry Troops"),
        ("category Troops", "Cate‸gory Troops"),
        ("unit Levy", "Un‸ti Levy"),
        ("one of", "onne ‸of"),
        ("may take", "may ta‸ek"),
        ("points per model", "points pre ‸model"),
        ('drop rule "Few"', 'drop rule "F‸eww"'),
        ("| points |", "| poi‸nst |"),
    ],
)
async def test_a_quick_fix_mends_a_near_miss(editor, right, slip):
    files = {"book.orbat": BOOK, "gear.orbat": GEAR, "club.orbat": CLUB + 'drop rule "Few"\n'}
    name = next(name for name, text in files.items() if right in text)
    await editor.write(name, files[name].replace(right, slip))
    assert await editor.fixes() == [files[name]]


async def test_a_quick_fix_under_an_amendment_changes_only_the_rule_s_name(editor):
    club = CLUB + 'army\n  replace rule "Few": Levy ≤ 5\n'
    await editor.write("club.orbat", club.replace("Few", "F‸eww"))
    assert await editor.fixes() == [club]


async def test_no_fix_is_offered_that_would_mend_nothing(editor):
    [mistake] = await editor.write("book.orbat", BOOK + 'rule "R": Levy ≤ 1 kidn ‸A ≥ 2')
    assert (mistake.code, await editor.fixes()) == ("syntax", [])
