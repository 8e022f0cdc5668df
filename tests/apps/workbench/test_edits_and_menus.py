"""What a click does to a roster's text, and what the page is given to draw."""

import random
import re

import pytest

from support.paths import CHECKOUT, SHARED, needs_shared
from support.workbench import WATCH, RouteCaller

HEAD = "Rulebook: nippon\n\n"


@pytest.fixture(scope="module")
def ask():
    return RouteCaller(CHECKOUT / "rulebooks/cookbook")


def click(action, name, *at, **more):
    return {"do": action, "at": at, "name": name, **more}


def choices(groups):
    return {choice["name"]: choice for group in groups for choice in group["choices"]}


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("", click("take", "Daimyo"), "Daimyo\n"),
        ("Daimyo\n", click("take", "Samurai"), "Daimyo\n5 Samurai\n"),
        ("Daimyo\n", click("take", "Shinobi"), "Daimyo\n3 Shinobi\n"),
        ("daimyo  # the boss\n# mine\n", click("take", "Lance", 0), "Daimyo: Lance  # the boss\n# mine\n"),
        ("9 Samurai: Spear, Yori\n", click("take", "Halberd", 0), "9 Samurai: Yori, Halberd\n"),
        ("9 Samurai: Spear\n", click("take", "Champion", 0), "9 Samurai: Spear\n  Champion\n"),
        ("9 Samurai\n  Champion\n", click("take", "Bow", 0), "9 Samurai: Bow\n  Champion\n"),
        ("9 Samurai\n\t- spears\n", click("take", "Bow", 0), "9 Samurai\n\t- spears\n\t- Bow\n"),
        (
            "9 Samurai: Champion, Bow\n",
            click("take", "Fox Charm", 0, 0),
            "9 Samurai: Champion (Fox Charm), Bow\n",
        ),
        (
            "9 Samurai: Full Command\n",
            click("take", "Fox Charm", 0, 4),
            "9 Samurai: Full Command\n  Champion: Fox Charm\n",
        ),
        ("9 Samurai: Spear, Yori\n", click("drop", "Spear", 0), "9 Samurai: Yori\n"),
        ("9 Samurai\n  Spear, Yori # both\n", click("drop", "Yori", 0), "9 Samurai\n  Spear # both\n"),
        (
            "• Samurai (x9) - 85.5 pts\ncannons x2\n",
            click("count", "Samurai", 0, count=12),
            "• 12 Samurai\ncannons x2\n",
        ),
        (
            "Ashigaru\n. 5x Ashigaru: 5x Sling\nOni\n",
            click("count", "Ashigaru", 0, count=6),
            "6 Ashigaru\n. Sling\nOni\n",
        ),
        ("2 Cannon\n", click("count", "Cannon", 0, count=1), "Cannon\n"),
        (
            "5 Shinobi # spies\n  Champion # Ken\nOni\n",
            click("remove", "Shinobi", 0),
            "# spies\n  # Ken\nOni\n",
        ),
        (
            "5 Shinobi: Pistol\nOni\n",
            click("copy", "Shinobi", 0),
            "5 Shinobi: Pistol\n5 Shinobi: Pistol\nOni\n",
        ),
        ("Dwarf Allies\nOni\n", click("take", "Stone Thrower", 0), "Dwarf Allies\n  Stone Thrower\nOni\n"),
        ("Daimyo\n  Lanse\n", click("take", "Oni"), "Daimyo\n  Lanse\nOni\n"),
    ],
)
def test_a_click_changes_only_its_own_lines(ask, before, edit, after):
    assert ask("build", text=HEAD + before, edits=[edit])["text"].rstrip() == (HEAD + after).rstrip()


@pytest.mark.parametrize(
    ("before", "name", "value", "after"),
    [
        ("", "Rulebook", "nippon", "Rulebook: nippon\n"),
        ("Oni\n", "Points", "500", "Points: 500\n\nOni\n"),
        ("Army: A\nPoints: 5\n\nOni", "Rulebook", "nippon", "Army: A\nRulebook: nippon\nPoints: 5\n\nOni"),
        ("**points:** 5 # agreed\nOni", "Points", "7", "points: 7  # agreed\nOni"),
        ("House rules: a\nOni", "House rules", "", "Oni"),
    ],
)
def test_the_header_is_set_with_no_rulebook(ask, before, name, value, after):
    assert ask("build", text=before, edits=[click("header", name, value=value)])["text"] == after


@pytest.mark.parametrize("name", ["Team #1", "*Stars* and _stripes_", "[b]old[/b] <i>x</i>", "A\\B `c`"])
def test_an_armys_name_comes_back_as_it_was_typed(ask, name):
    assert ask("build", text=WATCH, edits=[click("header", "Army", value=name)])["report"]["army"] == name


def test_a_line_that_is_not_understood_is_never_rewritten(ask):
    reply = ask("build", 422, text=f"{HEAD}Daimyo: Lanse, Bow\n", edits=[click("take", "Warhorse", 0)])
    assert "Line 3" in reply["error"]


@pytest.mark.parametrize(
    "edit", [click("remove", "Cannon", 0), click("take", "Bow", 9), click("copy", "x", -1)]
)
def test_a_click_on_something_that_has_moved_is_refused(ask, edit):
    ask("build", 409, text=WATCH, edits=[edit])


def test_each_option_has_the_price_that_it_has_in_this_unit(ask):
    army = ask("build", text=f"{HEAD}10 Samurai: Spear, Yori\n", focus=[0])["army"]
    prices = {name: choice["price"] for name, choice in choices(army["open"]["options"]).items()}
    assert prices["Bow"] == "2 pts a model"
    assert (prices["Musician"], prices["Champion"], prices["Full Command"]) == (
        "13.5 pts",
        "42 pts",
        "69 pts",
    )
    assert prices["Hand Weapon"] == "included"
    assert "Lance" not in prices


@pytest.mark.parametrize(
    ("line", "summary"),
    [
        ("10 Samurai: 10 Spear, Champion (Fox Charm)", "Spear, Champion (Fox Charm)"),
        ("10 Samurai: 3 Bow", "3 Bow"),
    ],
)
def test_a_row_shows_an_options_number_only_if_some_models_lack_it(ask, line, summary):
    assert ask("build", text=HEAD + line)["army"]["rows"][0]["summary"] == summary


def test_what_is_banned_is_not_offered_but_can_be_taken_off(ask):
    text = "Rulebook: nippon\nHouse rules: club-night\nDaimyo: Dragon\n"
    army = ask("build", text=text, focus=[0])["army"]
    assert "Dragon" not in choices(army["catalogue"]["groups"])
    assert [group["title"] for group in army["open"]["options"] if "Dragon" in choices([group])] == [
        "Not allowed here"
    ]
    assert ask("build", text=text, edits=[click("drop", "Dragon", 0)])["text"].endswith("Daimyo\n")


def test_the_catalogue_is_that_of_the_force_that_is_open(ask):
    catalogue = ask("build", text=WATCH, focus=[3, 1])["army"]["catalogue"]
    assert catalogue["at"] == [3]
    assert {"Halberdiers", "Samurai"} & set(choices(catalogue["groups"])) == {"Halberdiers"}


def test_a_unit_that_comes_with_the_army_can_be_given_options(ask):
    text = "Rulebook: impetus-french\n"
    assert [row["name"] for row in ask("build", text=text)["army"]["rows"]].count("Knights") == 3
    reply = ask("build", text=text, focus=[1], edits=[click("take", "Commander", 1)])
    assert (reply["text"], reply["report"]["verdict"]) == (f"{text}\nKnights: Commander\n", "legal")
    assert reply["army"]["focus"] == [0]


def test_entries_that_share_a_name_are_told_apart_and_what_must_be_taken_is(tmp_path):
    (tmp_path / "book.orbat").write_text(
        'rulebook "B"\ncategory Troops\n'
        "kind Light\n  item Shield\n    cost 1 point\n  may take Shield\n"
        "kind Heavy\n  item Shield\n    cost 3 points\n  may take Shield\n"
        "model Trooper\n  cost 4 points\n"
        "unit Squad is Light, Heavy in Troops\n  must take at least (1 per 100 points) of Trooper\n"
    )
    ask = RouteCaller(tmp_path)
    army = ask("build", text="Rulebook: book\nPoints: 500\n")["army"]
    assert choices(army["catalogue"]["groups"])["Squad"]["price"] == "20 pts"
    reply = ask(
        "build",
        text="Rulebook: book\nPoints: 500\n",
        edits=[click("take", "Squad"), click("take", "Shield in Heavy", 0)],
    )
    assert reply["text"].endswith("Squad: 5 Trooper, Shield in Heavy\n")
    assert reply["report"]["costs"] == {"points": 23}


def test_an_option_that_its_own_rule_keeps_from_a_unit_is_not_offered(tmp_path):
    (tmp_path / "book.orbat").write_text(
        'rulebook "B"\ncategory Troops\nkind Elf, Orc\nunit Archer is Elf in Troops\n  may take Bow, Club\n'
        'item Bow\n  rule "Kin": (Elf, Orc) has this\nitem Club\n  rule "Orcs only": Orc has this\n'
    )
    army = RouteCaller(tmp_path)("build", text="Rulebook: book\nArcher", focus=[0])["army"]
    assert list(choices(army["open"]["options"])) == ["Bow"]


def possible_clicks(army):
    """All that the page would let one click."""

    def in_options(groups, at):
        for choice in choices(groups).values():
            if not choice["taken"]:
                yield click("take", choice["name"], *at)
            elif choice["price"] != "included" and any(each["written"] for each in choice["taken"]):
                yield click("drop", choice["name"], *at)
            for taken in choice["taken"]:
                yield from [click("count", taken["name"], *taken["at"], count=2)] * bool(taken["count"])
                yield from in_options(taken["options"], taken["at"])

    def in_rows(rows):
        for row in rows:
            yield from (click(each, row["name"], *row["at"]) for each in ("copy", "remove") if row["written"])
            yield from [click("count", row["name"], *row["at"], count=7)] * bool(row["count"])
            yield from in_rows(row["rows"] or [])

    catalogue = army["catalogue"]
    groups = (
        [click("take", name, *catalogue["at"]) for name in choices(catalogue["groups"])],
        list(in_rows(army["rows"])),
        list(in_options(army["open"]["options"], army["focus"])) if army["open"] else [],
    )
    return [group for group in groups if group]


def click_at_random(ask, text, clicks, seed=0):
    """No click is refused, loses a comment or leaves a line that is not understood."""
    rng, comments = random.Random(seed), sorted(re.findall("# .*", text))
    army = ask("build", text=text)["army"]
    if not army["whole"]:
        return False
    for _ in range(clicks):
        focus = [rng.randrange(len(army["rows"]) or 1), *[0] * rng.randrange(2)]
        edit = rng.choice(rng.choice(possible_clicks(ask("build", text=text, focus=focus)["army"])))
        reply = ask("build", text=text, focus=focus, edits=[edit])
        assert reply["army"]["whole"], (text, edit)
        text, army = reply["text"], reply["army"]
        assert sorted(re.findall("# .*", text)) == comments
    return True


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted(CHECKOUT.glob("rulebooks/*/rosters/*.roster")), ids=lambda path: path.stem
)
def test_any_clicks_on_a_bundled_roster(ask, path):
    lines = path.read_text("utf-8").splitlines()
    assert click_at_random(ask, "".join(f"{line}  # {place}\n" for place, line in enumerate(lines)), 25)


@pytest.mark.slow
def test_any_clicks_in_every_recipe(ask):
    recipes = sorted(CHECKOUT.glob("rulebooks/cookbook/*.orbat"))
    assert len(recipes) > 50
    for path in recipes:
        text = f"Rulebook: {path.stem}\n"
        assert ask("build", text=text)["army"], f"{path.name} does not load"
        assert click_at_random(ask, text, 8)


@pytest.mark.slow
@needs_shared
def test_any_clicks_on_lists_as_people_type_them(ask):
    texts = [path.read_text("utf-8-sig") for path in sorted(SHARED.glob("cases/typed/rosters/*"))]
    understood = sum(click_at_random(ask, f"Rulebook: nippon\n{text}", 4) for text in texts)
    assert understood > len(texts) / 2


@pytest.mark.parametrize(
    "typed",
    [
        "Daimyo\n20 Samurai # ＡＢ [b]x[/b]",
        "1. Daimyo\n2. 20 Samurai",
        "[list][*]Daimyo\n[*]20 Samurai: Spear[/list]",
    ],
)
def test_a_click_keeps_what_stands_around_the_words(ask, typed):
    text = f"Rulebook: nippon\n\n{typed}\n"
    reply = ask("build", text=text, edits=[{"do": "count", "at": [1], "name": "Samurai", "count": 21}])
    assert reply["text"] == text.replace("20", "21")
