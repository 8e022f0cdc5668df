"""Data in JSON, or in an older format, means the same as it does in the XML of format 2.03."""

import json
import zipfile

import pytest

from orbat.exchange.importing.battlescribe import conversion
from orbat.formats.text import UnreadableError
from support.battlescribe_xml import Imported, catalogue, element, entry, force, maximum, pick, unit

GAME_XML = """<gameSystem id="game" name="Game" revision="1" battleScribeVersion="2.03" type="gameSystem">
<costTypes><costType id="pts" name="pts"/></costTypes>
<forceEntries><forceEntry id="host" name="Host"/></forceEntries></gameSystem>"""
NORTH_XML = """<catalogue id="north" name="North" gameSystemId="game" library="false">
<entryLinks><entryLink id="a" targetId="lord"/></entryLinks>
<sharedSelectionEntries><selectionEntry id="lord" name="Jarl Åke" type="unit">
  <alias>Chief</alias><alias>Boss</alias>
  <costs><cost typeId="pts" value="12.5"/></costs>
  <rules><rule id="r" name="Bold"><description>Never flees.</description></rule></rules>
  <profiles><profile id="p" name="Lord"><characteristics>
    <characteristic name="M" typeId="m">4</characteristic>
    <characteristic name="Save" typeId="s">3+</characteristic>
  </characteristics></profile></profiles>
  <modifiers><modifier type="increment" field="pts" value="2"><repeats>
    <repeat field="selections" scope="force" childId="lord" value="1" repeats="3" roundUp="false"/>
  </repeats></modifier></modifiers>
</selectionEntry></sharedSelectionEntries></catalogue>"""
GAME = {
    "gameSystem": {
        "xmlns": "http://www.battlescribe.net/schema/gameSystemSchema",
        **{"id": "game", "name": "Game", "revision": 1, "battleScribeVersion": 2.03, "type": "gameSystem"},
        "costTypes": [{"id": "pts", "name": "pts"}],
        "forceEntries": [{"id": "host", "name": "Host"}],
    }
}
REPEAT = {"field": "selections", "scope": "force", "childId": "lord", "value": 1, "repeats": 3}
STATS = [{"name": "M", "typeId": "m", "$text": 4}, {"name": "Save", "typeId": "s", "$text": "3+"}]
LORD = {
    **{"id": "lord", "name": "Jarl Åke", "type": "unit", "alias": ["Chief", "Boss"], "page": None},
    "costs": [{"typeId": "pts", "value": 12.5}],
    "rules": [{"id": "r", "name": "Bold", "description": "Never flees."}],
    "profiles": [{"id": "p", "name": "Lord", "characteristics": STATS}],
    "modifiers": [{"type": "increment", "field": "pts", "value": "2", "repeats": [REPEAT]}],
}
NORTH = {
    "catalogue": {
        **{"id": "north", "name": "North", "gameSystemId": "game", "library": False},
        "entryLinks": [{"id": "a", "targetId": "lord"}],
        "sharedSelectionEntries": [LORD],
    }
}


def write(folder, files, encoding="utf-8"):
    folder.mkdir()
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False)
        (folder / name).write_text(text, encoding)
    return folder


def rulebooks(path):
    """The text of each, without the comment that names its source."""
    files = conversion.convert([path]).files
    return {name: text.partition("\n")[2] for name, text in files.items() if name.endswith(".orbat")}


def test_a_cost_of_null_is_not_taken_for_free(tmp_path):
    lord = LORD | {"costs": [{"typeId": "pts", "value": None}]}
    north = {"catalogue": NORTH["catalogue"] | {"sharedSelectionEntries": [lord]}}
    texts = rulebooks(write(tmp_path / "json", {"game.json": GAME, "north.json": north}))
    assert 'undecided\n    say "The data has a cost without a value."' in texts["north.orbat"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_gives_the_same_rulebooks_as_xml(tmp_path, encoding):
    expected = rulebooks(write(tmp_path / "xml", {"game.gst": GAME_XML, "north.cat": NORTH_XML}))
    assert "12.5" in expected["north.orbat"]
    others = {"package.json": {"name": "data"}, "list.json": "[1", "army.json": {"roster": {}}}
    folder = write(tmp_path / "json", {"game.json": GAME, "north.json": NORTH} | others, encoding)
    assert rulebooks(folder) == expected
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"main/{file.name}")
    assert rulebooks(tmp_path / "data.zip") == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (json.dumps(NORTH)[:200], "cut short or damaged"),
        ("", "cut short or damaged"),
        ("// The North\n" + json.dumps(NORTH), "its JSON cannot be read"),
        ('{"catalogue": 5}', "catalogue is not an object"),
        ('{"catalogue": {"selectionEntries": ["Lord"]}}', "selectionEntry is not an object"),
        ('{"catalogue": {"selectionEntries": {"id": "a"}}}', "`selectionEntries` has the wrong kind"),
        ('{"catalogue": {"entryLinks": [], "entryLinks": []}}', "`entryLinks` twice"),
        ('{"catalogue": ' + '{"entryLinks": [' * 5000, "limit of 64 deep"),
    ],
    ids=range(8),
)
def test_bad_json_is_refused_by_name(tmp_path, text, words):
    with pytest.raises(UnreadableError, match=f"north.json.*{words}"):
        conversion.convert([write(tmp_path / "data", {"game.json": GAME, "north.json": text})])


def test_other_json_is_refused_when_it_is_named(tmp_path):
    folder = write(tmp_path / "data", {"army.json": {"roster": {}}})
    with pytest.raises(UnreadableError, match="neither a BattleScribe game system nor a catalogue"):
        conversion.convert([folder / "army.json"])


def test_format_2_00_keeps_its_prices_profiles_categories_and_links(tmp_path):
    core = element("categoryEntry", maximum(1), id="Core", name="Core")
    game = element(
        "gameSystem",
        element("costType", id="pts", name="pts"),
        element("forceEntry", core, id="Patrol", name="Patrol"),
        element("forceEntry", element("categoryEntry", id="Core", name="Core"), id="Horde", name="Horde"),
        id="game", battleScribeVersion="2.00",
    )  # fmt: skip
    stats = [element("characteristic", name=each, characteristicTypeId=each, value=7) for each in "MT"]
    profile = element("profile", *stats, name="Lord", profileTypeId="t", profileTypeName="Unit", book="Core")
    price = element("cost", costTypeId="pts", value="40.0")
    lord = entry("Lord", price, profile, type="unit", categoryEntryId="Core")
    done = Imported(
        tmp_path,
        catalogue(element("catalogueLink", targetId="lords"), battleScribeVersion="2.00"),
        catalogue(lord, id="lords", library=True, battleScribeVersion="2.00"),
        catalogue(unit("Levy"), id="south", battleScribeVersion="2.01"),
        game=game,
    )
    assert done.log.left_out() == []
    assert "profile M 7, T 7" in "".join(done.texts.values())
    assert (done.points(pick("Lord")), done.verdict(pick("Lord"))) == (40, "legal")
    assert done.verdict(pick("Lord"), pick("Lord")) == "illegal"
    assert done.verdict(force(pick("Lord"), pick("Lord"), id="Horde")) == "legal"
