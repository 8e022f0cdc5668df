"""What a site publishes of a club's folder, and what it leaves out."""

import shutil

import pytest

from orbat.apps.site.contents import Choices, select
from orbat.apps.site.published_files import Reason
from orbat.apps.workbench.rulebooks import HeaderOverrides
from orbat.base.problems import RulebookError
from orbat.formats.text import UnreadableError
from support import marches
from support.paths import CHECKOUT

PACK = 'variant "Our rules" of "nippon"\nban Daimyo\n'
BOOK = 'rulebook "Border"\nunit Levy\n'
LIST = "Rulebook: nippon\nDaimyo\n"


@pytest.fixture
def club(tmp_path):
    """Writes files into the club's folder, and returns it."""

    def write(files=()):
        folder = tmp_path / "club"
        folder.mkdir(exist_ok=True)
        for path, text in dict(files).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        return folder

    return write


def contents_of(folder, **choices):
    return select(folder, Choices(**choices)).contents


def bundled_rules(contents):
    return {path.rpartition("/")[2].removesuffix(".orbat") for path in contents.bundled if ".orbat" in path}


def test_only_rules_and_examples_are_published(club, tmp_path):
    published = {"ours.orbat": PACK, "books/copyists.orbat": BOOK, "Example army.roster": LIST}
    left_out = {
        "mine.roster": Reason.LIST,
        "ours (copy).orbat": Reason.DRAFT,
        "Drafts/next.orbat": Reason.DRAFT,
        "backup2/example.roster": Reason.DRAFT,
        "from-link-theirs.orbat": Reason.FROM_LINK,
        "cup/event.toml": Reason.EVENT,
        "cup/pack.orbat": Reason.EVENT,
        ".hidden.orbat": Reason.HIDDEN,
        "ours.orbat.bak": Reason.OTHER,
        "data.cat": Reason.OTHER,
    }
    inside = {".git/a.orbat": BOOK, "cup/lists/example.roster": LIST, "../outside/a.orbat": BOOK}
    folder = club(published | dict.fromkeys(left_out, "broken") | inside)
    links = {"a.orbat": tmp_path / "outside/a.orbat", "b.orbat": ".hidden.orbat", "c/": tmp_path / "outside"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    selection = select(folder, Choices())
    assert selection.contents.files.keys() == published.keys()
    others = {".git/": Reason.HIDDEN, "cup/lists/": Reason.EVENT} | dict.fromkeys(links, Reason.LINK)
    assert selection.left_out == left_out | others


def test_other_lists_are_published_when_asked_for(club):
    folder = club(
        {"a.roster": LIST, "b.roster": LIST, "won/c.roster": LIST, "won/.d.roster": LIST, "e.txt": ""}
    )
    files = contents_of(folder, lists=[folder / "a.roster", folder / "won"]).files
    assert list(files) == ["a.roster", "won/c.roster"]
    with pytest.raises(UnreadableError, match="not a list that can be published"):
        contents_of(folder, lists=[folder / "e.txt"])


def test_an_events_own_folder_gives_its_pack_but_no_list(club):
    folder = club({"event.toml": "", "pack.orbat": PACK, "lists/example.roster": LIST})
    assert list(contents_of(folder).files) == ["pack.orbat"]


def test_the_bundled_books_are_those_that_the_club_plays(club):
    everything = contents_of(club())
    assert {"nippon", "club-night", "impetus-french"} <= bundled_rules(everything)
    assert contents_of(CHECKOUT / "rulebooks") == everything
    assert contents_of(shutil.copytree(CHECKOUT / "rulebooks", club().parent / "clone")) == everything
    assert contents_of(club({"border.orbat": BOOK})).bundled == ()
    assert bundled_rules(contents_of(club(), games=["empire"])) == {"empire"}
    with_pack = contents_of(club({"ours.orbat": PACK}))
    assert bundled_rules(with_pack) == {"nippon"}
    assert "bundled:nippon/rosters/spring-muster.roster" in with_pack.bundled
    stacked = contents_of(club({"ours.orbat": 'variant "Ours" of "club-night"\n'}))
    assert bundled_rules(stacked) == {"club-night", "nippon", "empire", "dwarfs"}


def test_an_edited_copy_of_a_bundled_game_is_the_clubs_own(tmp_path):
    folder = shutil.copytree(CHECKOUT / "rulebooks/nippon", tmp_path / "club")
    with (folder / "shared/troops.orbat").open("a") as file:
        file.write("# Edited\n")
    assert {"nippon.orbat", "shared/troops.orbat"} <= contents_of(folder).files.keys()


def test_an_imported_game_has_its_index_but_not_its_data(club):
    marches.import_release(club() / "marches")
    folder = club(
        {"marches/north.cat": "", "marches/battlescribe/notes.json": "", "marches/last-update.txt": ""}
    )
    selection = select(folder, Choices())
    files = selection.contents.files
    assert {"marches/north.orbat", "marches/battlescribe/index.json"} <= files.keys()
    assert {path.rpartition("/")[2] for path in selection.left_out} == {
        "north.cat",
        "notes.json",
        "last-update.txt",
    }
    assert (selection.contents.bundled, selection.contents.title) == ((), selection.games[0].title)


@pytest.mark.parametrize(
    ("files", "games"),
    [
        ({"ours.orbat": 'variant "Ours" of "marches"\n'}, []),
        ({"ours.orbat": 'variant "Ours" of "marches/north"\n'}, []),
        ({"example.roster": "Rulebook: marches/north\nLord\n"}, []),
        ({}, ["marches"]),
    ],
)
def test_only_the_fetched_games_in_use_are_published(club, github, orbat_command, files, games):
    github.publish(marches.REPOSITORY, marches.release())
    for name in ("marches", "other"):
        orbat_command("get", marches.REPOSITORY, "--as", name)
    contents = contents_of(club(files), games=games)
    assert {path.partition("/")[0] for path in contents.games} == {"marches"}
    assert {"marches/south.orbat", "marches/battlescribe/source.json"} <= contents.games.keys()
    assert contents.bundled == ()


def test_an_event_gets_its_pack_wherever_it_is_and_no_other(club, monkeypatch):
    folder = club({"ours.orbat": PACK, "cup/event.toml": "", "cup/pack.orbat": PACK.replace("Our", "Cup")})
    monkeypatch.chdir(folder.parent)
    for name in ("cup/pack", "club/cup/pack.orbat"):
        contents = contents_of(folder, terms=HeaderOverrides(None, [name]))
        assert (list(contents.files), contents.title) == (["cup/pack.orbat"], "Cup rules")
        assert (contents.terms.variants, contents.terms.books) == (["cup/pack"], ["nippon"])


def test_a_draft_that_a_published_file_needs_is_published(club):
    folder = club({"border.orbat": f'{BOOK}use "draft-items"\n', "draft-items.orbat": "item Spear\n"})
    assert list(contents_of(folder).files) == ["border.orbat", "draft-items.orbat"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('use "../items"', "leads outside"),
        ('use "../club/items"', "leads outside"),
        ('use "{folder}/items"', "leads outside"),
        ('use ".private/items"', "hidden"),
        ("# From {folder}/notes.txt", "Line 3 of border.orbat has a path of this computer"),
    ],
)
def test_a_file_that_depends_on_this_computer_is_refused(club, line, said):
    libraries = dict.fromkeys(("items.orbat", "../items.orbat", ".private/items.orbat"), "item Spear\n")
    folder = club(libraries | {"border.orbat": BOOK + line.format(folder=club())})
    with pytest.raises(UnreadableError, match=said):
        contents_of(folder)


@pytest.mark.parametrize(
    "text", [f"{BOOK}unit Ogre in Nowhere", f"{PACK}ban Nobody", 'variant "A" of "old-world"', "itme Spear"]
)
def test_rules_that_do_not_load_are_refused(club, text):
    with pytest.raises(RulebookError, match=r"club/a\.orbat:\d"):
        contents_of(club({"a.orbat": text}))


@pytest.mark.parametrize(
    "choices",
    [
        {"games": ["nowhere"]},
        {"terms": HeaderOverrides(None, ["nowhere"])},
        {"terms": HeaderOverrides(None, ["nippon"])},
        {"terms": HeaderOverrides("impetus-french", ["club-night"])},
    ],
)
def test_an_option_that_names_the_wrong_thing_is_refused(club, choices):
    with pytest.raises(RulebookError):
        contents_of(club(), **choices)
