"""Writing a roster for BattleScribe and New Recruit."""

import json
import zipfile
from random import Random
from xml.etree import ElementTree

import pytest

from orbat.exchange.print.saved_roster import as_saved_roster
from orbat.workspace.check_files import FileChecker
from support import battlescribe_xml as data
from support.battlescribe_xml import cost, entry, group, link, maximum, minimum, pick, shared, unit
from support.commands import run_in_process
from support.random_battlescribe import RandomGame, ReferenceEvaluator
from support.saved_ids import entry_ids

NORTH = data.catalogue(
    shared(entry("Sword", maximum(1), points=3)),
    shared(group("Relics", group("Rings", link("to-ring", "Ring")), entry("Crown", points=20))),
    shared(entry("Ring", maximum(1), points=0.25)),
    shared(
        unit(
            "Captain",
            link("to-sword", "Sword"),
            link("to-relics", "Relics", entry("Heirloom", points=7)),
            entry("Boots", minimum(1), maximum(1)),
            entry("Banner", maximum(1)),
            data.modifier("set-primary", "category", "Rare", data.has("Banner", "self")),
            cost(1, "cp"),
            points=50,
        )
    ),
    link("to-captain", "Captain", entry("Hound", points=4)),
    unit(
        "Levy",
        entry(
            "Levyman",
            minimum(10),
            entry("Pike", maximum(1), points=1, collective=True),
            type="model",
            points=5,
        ),
        entry("Drum", maximum(1), points=10),
    ),
    unit("Raiders", entry("Raider", entry("Axe", maximum(1), points=2), type="model", points=8)),
)
SOUTH = data.catalogue(unit("Camel", points=30), id="south", revision="draft")
FORCES = [data.force_entry("Patrol", data.force_entry("Escort")), data.force_entry("Raid", slots=["Rare"])]
HEADER = "Rulebook: game/north\n"


class Game:
    def __init__(self, folder, **system):
        self.folder = folder
        data.Imported(folder, NORTH, SOUTH, game=data.system(forces=FORCES, **system))
        (folder / "out").rename(folder / "game")

    def run(self, *arguments):
        return run_in_process(arguments, self.folder)

    def print(self, text, *flags, output="army.ros"):
        (self.folder / "list.txt").write_text(text, "utf-8")
        return self.run("print", "list.txt", "-o", output, *flags)

    def saved(self, text, *flags, status=0):
        done = self.print(text, *flags)
        assert done.returncode == status, done.stderr
        return ElementTree.parse(self.folder / "army.ros").getroot()

    def refusal(self, text, *flags):
        done = self.print(text, *flags)
        assert done.returncode == 2
        assert not (self.folder / "army.ros").exists()
        return " ".join(done.stderr.split())


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path)


def selections(element):
    """Each one's id, number and own costs, and then the same for those inside it."""
    return [
        (each.get("entryId"), int(each.get("number")), amounts(each, "costs"), *selections(each))
        for each in element.iterfind("{*}selections/*")
    ]


def amounts(element, wrapper):
    return {each.get("typeId"): each.get("value") for each in element.iterfind(f"{{*}}{wrapper}/*")}


def first_force(root):
    return root.find("{*}forces/{*}force")


def named(root, name):
    return root.find(f".//{{*}}selection[@name='{name}']")


def test_a_rosz_is_one_deflated_ros_that_checks_as_the_list_did(game):
    text = f"Army: Watch & <Ward>\n{HEADER}Points: 200\nPatrol\n  Captain: Sword\n  10 Levy: Pike\n"
    done = game.print(text, output="army.rosz")
    assert (done.returncode, done.stdout, done.stderr) == (0, "Wrote army.rosz. The roster is legal.\n", "")
    with zipfile.ZipFile(game.folder / "army.rosz") as archive:
        (member,) = archive.infolist()
        root = ElementTree.fromstring(archive.read(member))
    assert (member.filename, member.compress_type) == ("army.ros", zipfile.ZIP_DEFLATED)
    assert root.tag == "{http://www.battlescribe.net/schema/rosterSchema}roster"
    assert (root.get("gameSystemId"), root.get("gameSystemName")) == ("game", "Game")
    assert (amounts(root, "costs"), amounts(root, "costLimits")) == (
        {"pts": "113", "cp": "1"},
        {"pts": "200"},
    )
    ids = [each.get("id") for each in root.iter() if "id" in each.attrib]
    assert len(set(ids)) == len(ids)
    report = json.loads(game.run("check", "army.rosz", "-r", "game", "--json").stdout)
    assert (report["army"], report["verdict"], report["limit"]) == ("Watch & <Ward>", "legal", 200)
    assert report["findings"] == []

    before = (game.folder / "army.rosz").read_bytes()
    game.print(text, output="army.rosz")
    assert (game.folder / "army.rosz").read_bytes() == before


def test_an_id_has_each_link_that_is_crossed_and_not_one_that_only_adds_the_option(game):
    root = game.saved(f"{HEADER}Patrol\n  Captain: Sword, Ring, Crown, Heirloom, Hound\n")
    assert selections(first_force(root)) == [
        (
            "to-captain::Captain", 1, {"pts": "50", "cp": "1"},
            ("to-captain::Boots", 1, {}),
            ("to-captain::to-sword::Sword", 1, {"pts": "3"}),
            ("to-captain::to-relics::to-ring::Ring", 1, {"pts": "0.25"}),
            ("to-captain::to-relics::Crown", 1, {"pts": "20"}),
            ("to-captain::Heirloom", 1, {"pts": "7"}),
            ("Hound", 1, {"pts": "4"}),
        )
    ]  # fmt: skip
    groups = [named(root, name).get("entryGroupId") for name in ("Sword", "Ring", "Crown")]
    assert groups == [None, "to-captain::to-relics::Rings", "to-captain::to-relics::Relics"]


def test_a_sized_unit_gets_its_model_back(game):
    root = game.saved(f"{HEADER}Patrol\n  12 Levy: Pike, Drum\n")
    assert selections(first_force(root)) == [
        (
            "Levy",
            1,
            {},
            ("Levyman", 12, {"pts": "60"}, ("Pike", 12, {"pts": "12"})),
            ("Drum", 1, {"pts": "10"}),
        )
    ]
    assert [named(root, name).get("type") for name in ("Levy", "Levyman", "Pike")] == [
        "unit",
        "model",
        "upgrade",
    ]


@pytest.mark.parametrize(
    ("system", "raiders"),
    [
        ({}, [("Raider", 1, {"pts": "8"}, ("Axe", 1, {"pts": "2"}))] * 2),
        ({"type": "gameSystem"}, [("Raider", 2, {"pts": "16"}, ("Axe", 2, {"pts": "4"}))]),
    ],
    ids=["BattleScribe", "New Recruit"],
)
def test_models_with_options_of_their_own_are_separate_only_for_battlescribe(tmp_path, system, raiders):
    root = Game(tmp_path, **system).saved(f"{HEADER}Patrol\n  Raiders\n    2 Raider: Axe\n")
    assert selections(first_force(root)) == [("Raiders", 1, {}, *raiders)]


@pytest.mark.parametrize(
    ("line", "categories"),
    [("Captain", {"Core": "true"}), ("Captain: Banner", {"Core": "false", "Rare": "true"})],
)
def test_categories_are_as_the_modifiers_leave_them(game, line, categories):
    captain = named(game.saved(f"{HEADER}Patrol\n  {line}\n"), "Captain")
    assert {it.get("entryId"): it.get("primary") for it in captain.iterfind("{*}categories/*")} == categories


def test_each_force_names_its_own_catalogue(game):
    root = game.saved(
        f"{HEADER}Patrol\n  Captain\n  Escort from South\n    Camel\nPatrol from South\n  Camel\n"
    )
    forces = [
        (each.get("entryId"), each.get("catalogueId"), each.get("catalogueRevision"), len(selections(each)))
        for each in root.iterfind(".//{*}force")
    ]
    assert forces == [("Patrol", "north", "1", 1), ("Escort", "south", None, 1), ("Patrol", "south", None, 1)]
    assert first_force(first_force(root)).get("name") == "Escort"


def test_the_limit_is_the_one_that_was_checked_and_none_is_made_up(game):
    assert amounts(game.saved(f"{HEADER}Patrol\n  Captain\n"), "costLimits") == {}
    root = game.saved(f"{HEADER}Points: 500\nCP: 3\nPatrol\n  Captain\n", "--points", "40", status=1)
    assert amounts(root, "costLimits") == {"pts": "40", "cp": "3"}


def test_what_the_file_cannot_say_is_reported(game):
    done = game.print(f"{HEADER}Points: 10\nPatrol\n  Captain: Sword\n")
    assert (done.returncode, done.stdout) == (1, "Wrote army.ros. The roster is illegal.\n")
    assert "ILLEGAL: 53 of 10 points" in done.stderr


def test_a_setting_of_house_rules_cannot_be_saved(game):
    (game.folder / "club.orbat").write_text('variant "Club" of "game/north"\nsetting Siege: no\n')
    refusal = game.refusal(f"{HEADER}Siege: yes\nPatrol\n  Captain\n", "--with", "club")
    assert "The apps have no setting Siege." in refusal


def test_a_title_of_several_lines_becomes_a_name_and_notes(game):
    root = game.saved(f"Spring Muster\nPlayer: Ann\n{HEADER}\nPatrol\n  Captain\n")
    assert (root.get("name"), root.findtext("{*}customNotes")) == ("Spring Muster", "Player: Ann")


def test_a_list_without_a_title_is_named_after_the_file(game):
    assert game.saved(f"{HEADER}Patrol\n  Captain\n").get("name") == "army"


@pytest.mark.parametrize(
    "force",
    [
        data.force(pick("to-captain::Captain")),
        data.force(pick("Levy", pick("Levyman", number=10)), id="Raid"),
        data.force(pick("Levy")),
    ],
    ids=["without what it must have", "in a force with no slot for it", "without models"],
)
def test_an_illegal_saved_roster_is_not_mended(game, force):
    root = game.saved(data.roster(force), "-r", "game", status=1)
    ids = [
        [each.get("entryId") for each in tree.iterfind(".//{*}selection")]
        for tree in (root, ElementTree.fromstring(force))
    ]
    assert ids[0] == ids[1]
    assert game.run("check", "army.ros", "-r", "game").returncode == 1


def test_a_players_own_names_and_notes_are_kept_or_named(game):
    levy = (
        '<selection entryId="Levy" customName="The Reeds"><customNotes>Painted</customNotes><selections>'
        '<selection entryId="Levyman" number="10" customName="Old Tom"/></selections></selection>'
    )
    text = data.roster(levy).replace(
        "</roster>", '<customNotes>Round 1</customNotes><tags><tag id="t"/></tags></roster>'
    )
    warnings = " ".join(game.print(text, "-r", "game").stderr.split())
    root = ElementTree.parse(game.folder / "army.ros").getroot()
    assert named(root, "Levy").get("customName") == "The Reeds"
    assert [each.text for each in root.iterfind(".//{*}customNotes")] == ["Painted", "Round 1"]
    assert "notes of yours are left out: “Old Tom”." in warnings
    assert "tags are left out" in warnings


def json_patrol(raiders):
    force = {"entryId": "Patrol", "catalogueId": "north", "selections": [{"entryId": "Raiders", **raiders}]}
    return json.dumps({"roster": {"name": "A\x01B", "gameSystemId": "game", "forces": [force]}})


def test_a_roster_with_associations_is_not_written_without_them(game):
    done = game.print(json_patrol({"associations": [{"to": "x"}]}), "-r", "game")
    assert done.returncode == 2
    assert "joins picks to each other" in done.stderr


def test_a_json_roster_is_written_too_and_what_xml_cannot_hold_is_replaced(game):
    game.print(json_patrol({}), "-r", "game")
    root = ElementTree.parse(game.folder / "army.ros").getroot()
    assert (root.get("name"), selections(first_force(root))) == ("A\ufffdB", [("Raiders", 1, {})])


def test_house_rules_give_their_prices_and_a_warning(game):
    (game.folder / "club.orbat").write_text(
        'variant "Club" of "game/north"\namend Levy\n  cost 6 points per model\n'
    )
    done = game.print(f"{HEADER}Patrol\n  10 Levy\n", "--with", "club")
    assert "The apps lack the house rules Club" in done.stderr
    assert amounts(ElementTree.parse(game.folder / "army.ros").getroot(), "costs")["pts"] == "60"


@pytest.mark.parametrize(
    ("clauses", "line", "message"),
    [
        ("item Kite\namend Captain\n  may take Kite", "Captain: Kite", "no Kite under Captain (line 3)"),
        ("amend Raiders\n  may take Sword", "Raiders: Sword", "no Sword under Raiders (line 3)"),
        ("amend Raiders\n  has Sword", "Raiders", "no Sword under Raiders (line 3)"),
        ("unit Ogre in Core\n  cost 9 points", "Ogre", "no Ogre under Patrol (line 3)"),
    ],
)
def test_a_pick_that_house_rules_added_is_named(game, clauses, line, message):
    (game.folder / "club.orbat").write_text(f'variant "Club" of "game/north"\n{clauses}\n')
    refusal = game.refusal(f"{HEADER}Patrol\n  {line}\n", "--with", "club")
    assert f"The apps' data for North has {message}. It comes from the house rules Club." in refusal


def test_an_undecided_list_is_refused_with_its_reason(game):
    refusal = game.refusal(f"{HEADER}Patrol\n  Captain\n  3 Wyverns\n")
    assert "Wyverns" in refusal
    assert "army.ros was not written. This roster is undecided" in refusal


def test_a_book_that_was_not_imported_is_refused(game):
    assert "was not imported from BattleScribe" in game.refusal("Rulebook: nippon\nDaimyo\n")


def test_a_folder_from_an_older_release_checks_and_asks_for_a_new_import_to_write(game):
    for path in (game.folder / "game/battlescribe").glob("*.tree.json"):
        path.unlink()
    assert "Get or import the game again." in game.refusal(f"{HEADER}Patrol\n  Captain\n")
    assert game.run("check", "list.txt").returncode == 0


@pytest.mark.parametrize("damage", [("{", "[", 1), ('"roots"', '"root"'), ('"north","Sword"', '"north","x"')])
def test_a_damaged_record_is_named(game, damage):
    path = game.folder / "game/battlescribe/north.tree.json"
    path.write_text(path.read_text("utf-8").replace(*damage), "utf-8")
    assert "north.tree.json is damaged" in game.refusal(f"{HEADER}Patrol\n  Captain\n")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_random_rosters_keep_their_ids_and_price(seed, tmp_path):
    random = Random(seed)
    game = RandomGame(random)
    checker = FileChecker(str(data.Imported(tmp_path, game.text).folder), None, None)
    for _ in range(10):
        plain = ReferenceEvaluator(game.text, random)
        text = data.roster(*plain.picks)
        root = ElementTree.fromstring(as_saved_roster(checker.check_text("army", text).outcome, text).text)
        assert entry_ids(root) == entry_ids(ElementTree.fromstring(text))
        assert (
            sum(float(it.get("value")) for it in root.iterfind(".//{*}selection/{*}costs/*")) == plain.points
        )
