"""An event that is kept in a folder, through the workbench's routes and through `orbat check`."""

import json
import os
import re

import pytest

from orbat.apps.workbench import event_routes
from support.document_files import zipped
from support.marches import import_release
from support.workbench import RouteCaller, saved_roster, sent

ANN = "Army: The River Guard\n\nDaimyo\n20 Samurai: Spear, Yori, Standard Bearer\n3 Ashigaru\n"
BO = "Daimyo\n30 Samurai\n"
GUARDS = [("City Guard", 5), ("Sea Guard", 7)]
NO_SAMURAI = 'variant "Winter" of "nippon"\nban Samurai\n'


class Organiser:
    def __init__(self, folder, **terms):
        self.ask = RouteCaller(folder)
        self.event = self.ask("event_terms", name="Winter GT", **terms)["event"]
        self.path = folder / self.event

    def __call__(self, route, status=200, **fields):
        return self.ask(f"event_{route}", status, event=self.event, **fields)

    def drop(self, files):
        encoded = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
        return " ".join(self("enter", files=[sent(*each) for each in encoded.items()])["notes"])

    def edit(self, player, do, status=200, **fields):
        return self("edit", status, player=player, edit={"do": do, **fields})

    def table(self):
        while (table := self("table"))["waiting"]:
            pass
        return table

    def column(self, key):
        return {row["name"]: row["checked"][key] for row in self.table()["rows"]}

    def answer(self, player, label):
        shown = self("player", player=player)
        chosen = {each["label"]: each for each in shown["findings"][0]["answers"]}[label]
        self.edit(player, "answer", file=shown["file"], answer=chosen["index"], value=chosen["change"])
        return self("player", player=player)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "club").mkdir()
    return tmp_path / "club"


@pytest.fixture
def organiser(folder):
    return Organiser(folder, game="nippon", points="500")


def test_the_command_line_gives_the_same_table_and_page(organiser, folder, orbat_command):
    (folder / "winter.orbat").write_text('variant "Winter" of "nippon"\nshow "Score": 10 × Samurai\n')
    organiser("terms", pack="../winter")
    organiser.drop({"ann.txt": ANN, "bo.roster": BO, "cy.txt": BO, "di.jpg": b"\xff\xd8\xff\0", "ed.txt": BO})
    organiser.edit("ann", "rename", value="Ann Lee")
    organiser.edit("ed", "remove")
    done = orbat_command("check", organiser.event, "--csv", "a.csv", "--html", "a.html", cwd=folder)
    assert done.returncode == 2
    assert re.search(r"^Ann Lee +The River Guard +409.5 of 500 +10 +illegal", done.stdout, re.MULTILINE)
    assert "bo and cy have identical lists." in done.stdout
    assert organiser.table()["summary"][0] == "4 rosters: 2 legal, 1 illegal, 1 undecided."
    assert organiser.column("shown")["bo"] == {"Score": "10"}
    for format in ("csv", "html"):
        assert organiser("export", format=format)["text"] == (folder / f"a.{format}").read_bytes().decode()


def test_an_event_is_checked_only_by_itself_and_under_its_own_terms(organiser, folder, orbat_command):
    organiser.drop({"bo.txt": BO})
    assert orbat_command("check", "event.toml", cwd=organiser.path).returncode == 0
    for arguments in ([organiser.event, "--points", "9"], ["."], [organiser.event, organiser.event]):
        done = orbat_command("check", *arguments, cwd=folder)
        assert done.returncode == 2
        assert "terms of its own" in " ".join((done.stdout + done.stderr).split())


def test_a_second_list_under_a_name_waits_until_it_is_called_a_correction(organiser):
    organiser.drop({"ann.txt": ANN, "list.txt": BO})
    organiser.drop({"ann.txt": ANN.replace("3 Ash", "5 Ash"), "list.txt": "Daimyo"})
    assert [row["may_replace"] for row in organiser.table()["rows"]] == ["", "ann", "", "list"]
    organiser.edit("ann 2", "merge", value="ann")
    organiser.edit("list 2", "separate")
    assert organiser.column("verdict") == {"ann": "legal", "list": "legal", "list 2": "illegal"}
    shown = organiser("player", player="ann")
    assert [each["text"] for each in shown["history"]] == [ANN.replace("3 Ash", "5 Ash"), ANN]
    organiser.edit("ann", "revert", file=shown["file"], value=shown["history"][1]["file"])
    assert organiser.column("verdict")["ann"] == "illegal"


def test_a_row_is_renamed_removed_and_put_back(organiser):
    organiser.drop({"ann.txt": ANN, "bo.txt": BO})
    assert "already has a player called bo" in organiser.edit("ann", "rename", 409, value=" BO ")["error"]
    organiser.edit("ann", "rename", value='Zoë "Z" O\'Neil')
    organiser.edit("bo", "remove")
    assert (list(organiser.column("verdict")), organiser.table()["removed"]) == (['Zoë "Z" O\'Neil'], ["bo"])
    organiser.edit("bo", "restore")
    assert list(organiser.column("verdict")) == ["bo", 'Zoë "Z" O\'Neil']


def test_the_same_army_is_marked_however_it_is_written(organiser):
    organiser.drop({"a.txt": BO, "b.txt": "Army: Other\n\n30 samurai\nDaimyo", "c.txt": "Daimyo\n31 Samurai"})
    organiser.drop({"empty.txt": "", "blank.txt": " "})
    assert organiser.column("identical") == {"a": "b", "b": "a", "c": "", "blank": "", "empty": ""}


def test_every_file_becomes_a_row_or_is_named_in_a_note(organiser):
    archive = zipped({"Ann/list.txt": ANN, "Bo/list.txt": BO, "Bo/mine.orbat": NO_SAMURAI, ".DS_Store": "x"})
    notes = organiser.drop({"all.zip": archive, "broken.zip": b"PK\3\4broken"})
    assert "all.zip/Bo/mine.orbat" in notes
    assert "all.zip/.DS_Store" in notes
    assert "Not added again" in organiser.drop({"all.zip": archive})
    (organiser.path / "lists/Cy.txt").write_text(BO)
    (organiser.path / "Di.txt").write_text(BO)
    assert organiser.column("verdict") == {
        "Ann": "illegal",
        "Bo": "legal",
        "broken": "undecided",
        "Cy": "legal",
    }
    assert "Di.txt" in organiser.table()["cautions"][-1]
    (organiser.path / "lists/bo-1.txt").unlink()
    assert organiser.column("verdict")["Bo"] == "undecided"


def test_a_players_file_name_leads_nowhere(organiser, folder):
    names = ["../../up.txt", "/root.txt", "C:\\x\\CON.txt", "a\0\n.txt", "event.toml", "x.orbat.", "é" * 400]
    organiser("enter", player="../<b>", text=BO)
    notes = organiser.drop({**dict.fromkeys(names, BO), "all.zip": zipped({"../out.txt": BO})})
    assert len(organiser.table()["rows"]) + notes.count(".txt") == len(names) + 2
    written = {path.parent for path in folder.parent.rglob("*") if path.is_file()}
    assert written == {organiser.path, organiser.path / "lists"}
    assert all(
        re.fullmatch(r"[\w-]+-\d\.(txt|toml|zip)", name) for name in os.listdir(organiser.path / "lists")
    )


def test_the_events_file_cannot_name_a_list_outside_it(organiser, folder):
    (folder / "secret.txt").write_text("Swordfish")
    (organiser.path / "lists/link.txt").symlink_to(folder / "secret.txt")
    with (organiser.path / "event.toml").open("a") as file:
        file.write('[[player]]\nname = "Eve"\n[[player.list]]\nfile = "../../secret.txt"\n')
    replies = [organiser.table(), organiser("player", player="Eve"), organiser("player", player="link")]
    assert "Swordfish" not in json.dumps(replies)
    organiser.ask("event_table", 403, event="..")


@pytest.mark.parametrize("game", ["nippon", ""])
def test_a_list_brings_no_rules_of_its_own(folder, game):
    organiser = Organiser(folder, game=game, points="300")
    free = 'variant "Free" of "nippon"\namend Samurai\n  cost 0 points\n'
    for place in (folder, organiser.path, organiser.path / "lists"):
        (place / "free.orbat").write_text(free)
    organiser.drop({"a.txt": f"Rulebook: free\n{BO}", "b.txt": f"Rulebook: nippon\nHouse rules: free\n{BO}"})
    assert organiser.column("verdict") == {"a": "illegal" if game else "undecided", "b": "illegal"}
    assert "names free, but was checked against Nippon" in organiser.column("reasons")["b"][-1]["text"]


def test_a_message_has_the_verdict_the_points_and_every_fault(organiser):
    organiser("terms", points="400")
    organiser.drop({"Ann.txt": ANN})
    message = organiser("player", player="Ann")["message"]
    assert message.startswith("Hello Ann,\n\nYour list for Winter GT, The River Guard, is not legal.\n")
    for words in ("Points: 409.5 of 400", "9.5 over", "at least five models", "Line 5: 3 Ashigaru"):
        assert words in message
    assert ".orbat" not in message
    assert organiser("export", format="messages")["text"] == message


def test_an_answer_makes_a_new_version_and_the_player_is_told(organiser):
    organiser.drop({"Bo.txt": "Daimyo\n20 Samurai: Spaer, Lasers, Yori\nSee you there\n"})
    first = organiser("player", player="Bo")["file"]
    for label in ("Spear", "Leave out “Lasers”", "Leave out the line"):
        shown = organiser.answer("Bo", label)
    assert shown["text"] == "Daimyo\n20 Samurai: Spear, Yori\n# See you there\n"
    assert shown["checked"]["verdict"] == "legal"
    assert "“Spaer” is read as Spear.\n- On line 2, “Lasers” is left out.\n- Line 3," in shown["message"]
    assert len(shown["history"]) == 4
    organiser.edit("Bo", "answer", 409, file=first)


def test_an_answer_is_refused_if_the_rules_have_changed_its_question(organiser, folder):
    organiser.drop({"Bo.txt": "Daimyo\n20 Samurai\nZzyzx\nQwrtp\n"})
    shown = organiser("player", player="Bo")
    (chosen,) = shown["findings"][0]["answers"]
    (folder / "winter.orbat").write_text('variant "Winter" of "nippon"\namend Oni\n  aka "Zzyzx"\n')
    organiser("terms", pack="../winter")
    assert organiser("player", player="Bo")["findings"][0]["fault"]["quote"] == "Qwrtp"
    organiser.edit("Bo", "answer", 409, file=shown["file"], answer=chosen["index"], value=chosen["change"])


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("20 Samurai: Zzyzx", "20 Samurai"),
        ("20 Samurai: Zzyzx, Spear", "20 Samurai: Spear"),
        ("20 Samurai: Spear, 2 Zzyzx", "20 Samurai: Spear"),
        ("20 Samurai: Champion (Zzyzx), Spear", "20 Samurai: Champion, Spear"),
        ("20 Samurai [Zzyzx, Spear]", "20 Samurai [Spear]"),
    ],
)
def test_only_the_unknown_word_is_left_out(organiser, line, left):
    organiser.drop({"Bo.txt": f"Daimyo\r\n{line}\r\n"})
    assert organiser.answer("Bo", "Leave out “Zzyzx”")["text"] == f"Daimyo\n{left}\n"


def test_a_fetched_game_gives_the_same_page_as_the_command_line(folder, orbat_command, tmp_path, monkeypatch):
    monkeypatch.setenv("ORBAT_GAMES", str(tmp_path / "games"))
    (tmp_path / "games").mkdir()
    rosz = saved_roster(tmp_path / "games")
    (folder / "few.orbat").write_text('variant "Few" of "skirmish"\nrule "Few": Scout ≤ 2\n', "utf-8")
    assert RouteCaller(folder)("events")["games"][0]["name"] == "skirmish"
    organiser = Organiser(folder, game="skirmish", pack="../few", points="50")
    organiser.drop({"ann.rosz": rosz, "bo.txt": "2 Scout"})
    organiser.edit("bo", "book", value="rangers")
    assert organiser.column("verdict") == {"ann": "illegal", "bo": "legal"}
    orbat_command("check", organiser.event, "--html", "a.html", cwd=folder)
    assert organiser("export", format="html")["text"] == (folder / "a.html").read_text("utf-8")


def test_a_unit_that_is_left_out_takes_its_options_with_it(organiser):
    organiser.drop({"Bo.txt": "Daimyo\n20 Samurai\nZzyzx\n  Spear\n  Yori\n5 Ashigaru\n"})
    shown = organiser.answer("Bo", "Leave out these 3 lines")
    assert shown["checked"]["spent"] == "326 of 500"


def test_a_json_list_has_no_line_to_leave_out(folder):
    import_release(folder / "marches", revision=2)
    organiser = Organiser(folder, game="../marches", points="500")
    units = [{"name_en": "Lord", "points": 50}, {"name_en": "Zzyzx", "points": 5}]
    army = {"name": "Watch", "game": "the-old-world", "army": "north", "points": 500, "characters": units}
    organiser.drop({"Bo.json": json.dumps(army)})
    (question,) = organiser("player", player="Bo")["findings"]
    assert ("Zzyzx" in question["fault"]["text"], question["answers"]) == (True, [])


def test_a_file_in_the_events_folder_cannot_take_a_bundled_name(organiser):
    organiser("terms", pack="club-night")
    organiser.drop({"Bo.txt": BO})
    assert organiser.column("verdict") == {"Bo": "legal"}
    (organiser.path / "club-night.orbat").write_text(NO_SAMURAI)
    assert organiser.column("verdict") == {"Bo": "undecided"}
    assert "club-night.orbat" in organiser.table()["problem"]


def test_a_name_with_two_meanings_is_settled_by_a_click(folder):
    units = "".join(f'unit {name} in Troops\n  aka "Guard"\n  cost {cost} points\n' for name, cost in GUARDS)
    (folder / "book.orbat").write_text(f'rulebook "Book"\ncategory Troops\n{units}')
    organiser = Organiser(folder, game="../book", points="50")
    organiser.drop({"Bo.txt": "guard"})
    assert organiser.answer("Bo", "Sea Guard")["checked"]["spent"] == "7 of 50"


def test_an_exports_stale_price_is_corrected_and_not_its_count(folder):
    saved_roster(folder)
    organiser = Organiser(folder, game="../skirmish", points="50")
    title = "===\nNight [2 pts]\nSkirmish, Rangers\n===\n\n"
    organiser.drop({"Bo.txt": title + "++ Core Units [2 pts] ++\n\n2 Scout [2 pts]\n"})
    assert "2 Scout [14 pts]" in organiser.answer("Bo", "Correct it to 14")["text"]
    assert organiser.answer("Bo", "Correct it to 14")["checked"]["spent"] == "14 of 50"


def test_a_unit_that_fits_two_forces_is_put_in_one_by_a_click(folder, orbat_command):
    def force(name, category, inner=""):
        links = f'<categoryLinks><categoryLink id="l{name}" targetId="{category}"/></categoryLinks>'
        return (
            f'<forceEntry id="{name}" name="{name}">{links}<forceEntries>{inner}</forceEntries></forceEntry>'
        )

    saved_roster(folder)
    forces = force("Host", "lords", force("Van", "foot") + force("Rear", "foot"))
    categories = '<categoryEntry id="lords" name="Lords"/><categoryEntry id="foot" name="Foot"/>'
    game, book = folder / ".data/game.gst", folder / ".data/rangers.cat"
    text = game.read_text().replace('<forceEntry id="f" name="Patrol"/>', forces)
    game.write_text(
        text.replace("</costTypes>", f"</costTypes><categoryEntries>{categories}</categoryEntries>")
    )
    link = '<categoryLinks><categoryLink id="sf" targetId="foot" primary="true"/></categoryLinks>'
    book.write_text(book.read_text().replace("<costs>", f"{link}<costs>"))
    assert orbat_command("import", ".data", "-o", "skirmish", cwd=folder).returncode == 0
    organiser = Organiser(folder, game="../skirmish", points="50")
    organiser.drop({"Bo.txt": "Scout\n"})
    shown = organiser.answer("Bo", "Rear")
    assert (shown["text"], shown["checked"]["spent"]) == ("Rear\nScout\n", "7 of 50")


def test_a_book_is_chosen_for_one_row_or_for_those_that_name_none(folder):
    organiser = Organiser(folder, points="500")
    organiser.drop({"a.txt": BO, "b.txt": "Rulebook: empire\nOni", "c.txt": f"Rulebook: nipon\n{BO}"})
    assert organiser("player", player="a")["likely_books"] == []
    organiser("terms", book="nippon")
    assert organiser.column("verdict") == {"a": "legal", "b": "undecided", "c": "undecided"}
    assert "Empire" in organiser.column("book")["b"]
    organiser.edit("c", "book", value="nippon")
    assert organiser.table()["summary"][1:] == [
        "Checked against each list's own rulebook, with no house rules."
    ]
    assert organiser.column("verdict") == {"a": "legal", "b": "undecided", "c": "legal"}


def test_a_changed_pack_shows_whose_verdict_changed_until_that_is_dismissed(organiser, folder):
    organiser.drop({"ann.txt": ANN, "bo.txt": BO})
    assert organiser.column("was") == {"ann": None, "bo": None}
    (folder / "winter.orbat").write_text(NO_SAMURAI)
    organiser("terms", pack="../winter")
    assert organiser.column("was") == {"ann": None, "bo": "legal"}
    organiser.ask = RouteCaller(folder)
    assert organiser.column("was") == {"ann": None, "bo": "legal"}
    organiser("dismiss")
    assert organiser.column("was") == {"ann": None, "bo": None}
    (folder / "winter.orbat").write_text("variant broken")
    assert "In the rules, on line 1 of winter.orbat" in organiser.column("reasons")["bo"][0]["text"]
    assert "rules have to be corrected" in organiser("player", player="bo")["message"]
    assert organiser.column("verdict") == {"ann": "undecided", "bo": "undecided"}
    (folder / "winter.orbat").write_text(NO_SAMURAI.replace("Samurai", "Oni"))
    assert organiser.column("was") == {"ann": None, "bo": "illegal"}


def test_an_updated_game_shows_whose_verdict_changed(folder, orbat_command):
    rosz = saved_roster(folder)
    (game,) = [each for each in RouteCaller(folder)("events")["games"] if "Skirmish" in each["title"]]
    organiser = Organiser(folder, game=game["name"], points="25")
    organiser.drop({"ann.rosz": rosz})
    assert organiser.column("spent") == {"ann": "21 of 25"}
    catalogue = folder / ".data/rangers.cat"
    catalogue.write_text(catalogue.read_text().replace('value="7"', 'value="9"'))
    assert orbat_command("import", ".data", "-o", "skirmish", cwd=folder).returncode == 0
    assert (organiser.column("verdict"), organiser.column("was")) == ({"ann": "illegal"}, {"ann": "legal"})


def test_many_lists_are_checked_a_few_at_a_time_and_only_once(organiser, monkeypatch):
    monkeypatch.setattr(event_routes, "_SECONDS_OF_CHECKING", 0)
    organiser.drop({f"p{size}.txt": f"Daimyo\n{size} Samurai" for size in (9, 10, 11)})
    assert [organiser("table")["waiting"] for _ in range(4)] == [2, 1, 0, 0]
    organiser.edit("p9", "replace", value=BO)
    assert organiser("table")["rows"][0]["checked"]["spent"] == "396 of 500"


@pytest.mark.parametrize("terms", [{}, {"game": "gone"}, {"pack": "gone"}, {"game": "nippon"}])
def test_the_page_is_given_no_command_and_no_bundled_path(folder, terms):
    rosz = saved_roster(folder)
    organiser = Organiser(folder, **terms)
    organiser.drop(
        {"a.txt": f"Rulebook: nippon\n{ANN}", "b.txt": "Rulebook: x\nOni", "c.txt": BO, "d.rosz": rosz}
    )
    replies = [organiser.table(), *(organiser("export", format=each) for each in ("html", "messages"))]
    assert not re.search(rf"`orbat |\s-r\b|--with|--points|bundled:|{re.escape(str(folder))}", str(replies))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('pak = "club-night"', "Did you mean pack?"),
        ("points = 2.000", "must be a number such as 2000"),
        ("pack = “club-night”", "line 2"),
        ("pack = 5", "`pack` must be text in quotes"),
        ('[[player]]\nname = "Ann"', "`list` is missing"),
    ],
)
def test_a_mistake_in_the_events_file_is_named_and_not_overwritten(organiser, orbat_command, line, words):
    text = f'name = "Winter"\n{line}\n'
    (organiser.path / "event.toml").write_text(text, "utf-8")
    assert words in organiser("terms", 422, points="5")["error"]
    assert (organiser.path / "event.toml").read_text("utf-8") == text
    done = orbat_command("check", ".", cwd=organiser.path)
    assert (done.returncode, words in " ".join(done.stderr.split())) == (2, True)


def test_an_event_typed_in_notepad_is_read_and_keeps_its_comments(organiser):
    typed = '# Hall B\r\nname = "Été"\r\ngame = "nippon"\r\npoints = "1,000 pts"\r\n'
    (organiser.path / "event.toml").write_text(typed, "utf-16", newline="")
    organiser.drop({"bo.txt": BO})
    assert organiser.column("spent") == {"bo": "396 of 1000"}
    assert (organiser.path / "event.toml").read_text("utf-8").startswith('# Hall B\nname = "Été"\n')


def test_a_comment_at_the_end_of_a_line_is_kept_once(organiser):
    (organiser.path / "event.toml").write_text('name = "Day #2"\ngame = "nippon"  # ask Ann\n')
    for points in ("500", "600"):
        organiser("terms", points=points)
    assert (organiser.path / "event.toml").read_text() == (
        '# game = "nippon"  # ask Ann\nname = "Day #2"\ngame = "nippon"\npoints = 600\n'
    )
