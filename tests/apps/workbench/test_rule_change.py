"""Change this rule: the copy changes nothing by itself, and editing it changes only what was broken."""

import pytest

from support.battlescribe_xml import catalogue, entry, maximum, minimum, unit, write_data
from support.commands import run_in_process
from support.workbench import RouteCaller

NIPPON = "Rulebook: nippon\nHouse rules: {}\nPoints: 1000\nDaimyo\n30 Samurai\n"


@pytest.fixture
def ask(tmp_path):
    return RouteCaller(tmp_path)


def errors(ask, text, rules):
    findings = ask("check", text=text.format("ours"), drafts={"ours.orbat": rules})["findings"]
    return [each for each in findings if each["severity"] == "error"]


def change(ask, text, words, named="", drafts=None, status=200):
    """Clicks the link of the finding that has these words."""
    roster = {"text": text.format(named).replace("House rules: \n", "\n"), "drafts": drafts or {}}
    build = ask("build", **roster)
    findings = zip(build["report"]["findings"], build["changeable"], strict=True)
    found = [each for each, has_link in findings if has_link and words in each["message"]]
    assert found, build["report"]["findings"]
    finding = found[0]
    where = {"message": finding["message"], "line": finding["line"]}
    return ask("change", status, **roster, **where, new_file="ours.orbat")


def differences(ask, rules):
    return ask("lint", file="ours.orbat", drafts={"ours.orbat": rules})["changes"]


@pytest.mark.parametrize(
    ("lines", "words", "old", "new", "difference"),
    [
        ("2 Shinobi", "Shinobi", "≥ 3", "≥ 2", "Shinobi: rule Unit size: 3 → 2 models"),
        (
            "4 Ashigaru",
            "Ashigaru",
            "≥ 5",
            "≥ 4",
            "every Regiment except Shinobi: rule Unit size: 5 → 4 models",
        ),
        (
            "Empire Allies\n  4 Halberdiers",
            "Halberdiers",
            "≥ 5",
            "≥ 4",
            "The Empire, every Regiment: rule Unit size: 5 → 4 models",
        ),
        ("Empire Allies\n  40 Halberdiers", "Allies", "25%", "40%", "rule Allies: 25% → 40%"),
        ("3 Rocket Battery", "Rocket", "limit 2", "limit 3", "Rocket Battery: limit 2 → 3"),
        (
            "Shikenja: Fox Charm, Dawn Blade",
            "Shikenja",
            "one of",
            "up to 2 of",
            "Shikenja: may take one of Personal Magic → may take up to 2 of Personal Magic",
        ),
    ],
)
def test_editing_the_copy_changes_only_what_was_broken(ask, lines, words, old, new, difference):
    text = f"{NIPPON}{lines}\n"
    reply = change(ask, text, words)
    assert (reply["file"], reply["is_new"]) == ("ours.orbat", True)
    assert old in reply["text"].split("\n")[reply["line"] - 1]
    assert differences(ask, reply["text"]) == []
    edited = reply["text"].replace(old, new)
    assert errors(ask, text, edited) == []
    assert differences(ask, edited) == [difference]


def test_a_stricter_copy_leaves_the_exceptions_alone(ask):
    rules = change(ask, f"{NIPPON}4 Ashigaru\n", "Ashigaru")["text"].replace("≥ 5", "≥ 10")
    assert errors(ask, f"{NIPPON}3 Shinobi\n", rules) == []


def test_the_copy_keeps_the_rules_own_words(ask):
    text = f"{NIPPON}4 Ashigaru\n"
    [finding] = errors(ask, text, change(ask, text, "Ashigaru")["text"])
    assert finding["say"] == "A regiment has at least five models, counting its champion."
    assert (finding["citation"], finding["source"]["file"]) == ("Army selection", "ours.orbat")


def test_a_second_click_only_shows_the_copy_and_another_rule_joins_it(ask):
    text = f"{NIPPON}2 Shinobi\n3 Rocket Battery\n"
    first = change(ask, text, "Shinobi")
    drafts = {"ours.orbat": first["text"]}
    assert change(ask, text, "Shinobi", "ours", drafts) == first | {"is_new": False}
    assert change(ask, text, "Rocket", "ours", drafts)["text"] == (
        f"{first['text']}\namend Rocket Battery\n  limit 2\n"
    )


def test_a_bundled_house_rule_is_copied_to_go_after_it(ask):
    text = f"{NIPPON}Empire Allies\n  70 Halberdiers\n"
    rules = change(ask, text, "Allies cost", "club-night")["text"]
    assert "40%" in rules
    assert errors(ask, text.replace("{}", "club-night, {}"), rules.replace("40%", "50%")) == []


def test_a_limit_that_allies_share_changes_for_the_whole_army(ask):
    text = f"{NIPPON}Shikenja: Fox Charm\nDwarf Allies\n  10 Dwarf Warriors: Champion (Fox Charm)\n"
    assert errors(ask, text, change(ask, text, "Fox Charm")["text"].replace("limit 1", "limit 2")) == []


def test_an_allys_rule_keeps_the_meaning_of_its_names(ask, tmp_path):
    gun = "category Troops\nunit Gun in Troops\n  cost 1 point\n"
    (tmp_path / "ally.orbat").write_text(
        f'rulebook "Ally"\n{gun}unit Crew in Troops\n  rule "Crewed": Gun in army ≥ 1\nunit Ox in Troops\n'
        '  rule "Driven": Crew in army ≥ 2\n',
        "utf-8",
    )
    (tmp_path / "own.orbat").write_text(f'rulebook "Own"\n{gun}force Friends\n  from "ally": Troops\n')
    text = "Rulebook: own\nHouse rules: {}\nGun\nFriends\n  Crew\n  Ox\n"
    # In house rules, `Gun` would be the roster's own.
    assert 'replace rule "Crewed": usual' in change(ask, text, "no Gun")["text"]
    rules = change(ask, text, "at least 2")["text"].replace("≥ 2", "≥ 1")
    assert [each["rule"] for each in errors(ask, text, rules)] == ["Crewed"]


def test_an_imported_unit_is_told_from_the_model_of_its_name(ask, tmp_path):
    def captain(name):
        model = entry(f"{name} model", minimum(1), maximum(1), type="model", points=9, name=name)
        return unit(name, model, maximum(1, scope="roster"))

    data = write_data(tmp_path / ".data", catalogue(captain("Captain"), captain("Priest")))
    assert run_in_process(["import", data, "-o", tmp_path / "game"], tmp_path).returncode == 0
    text = "Rulebook: game/north\nHouse rules: {}\nCaptain\nCaptain\nPriest\nPriest\n"
    rules = change(ask, text, "Captain")["text"]
    [left] = errors(ask, text, rules.replace(" 1\n", " 2\n"))
    assert "Priest" in left["message"]


def test_an_amount_that_the_import_named_is_copied_with_its_figures(ask, tmp_path):
    data = write_data(tmp_path / ".data", catalogue(unit("Priest", points=9)))
    assert run_in_process(["import", data, "-o", tmp_path / "game"], tmp_path).returncode == 0
    with (tmp_path / "game/north.orbat").open("a", encoding="utf-8") as book:
        book.write('\ndefine "Amount (Few)": 1 per 1000 points\nrule "Few": Priest ≤ "Amount (Few)"\n')
    text = "Rulebook: game/north\nHouse rules: {}\nPoints: 1000\nPriest\nPriest\n"
    rules = change(ask, text, "Priest")["text"]
    assert rules.endswith('replace rule "Few": Priest ≤ (1 per 1000 points)\n')
    assert errors(ask, text, rules.replace("(1 per", "(2 per")) == []


def test_an_entry_is_told_from_its_namesake_inside_another(ask, tmp_path):
    (tmp_path / "book.orbat").write_text(
        'rulebook "B"\ncategory Troops\nitem Shield\n  limit 1\nunit Band in Troops\n  may take Shield\n'
        "unit Guard in Troops\n  item Shield\n    limit 1\n  may take Shield\n"
    )
    text = "Rulebook: book\nHouse rules: {}\nBand: Shield\nBand: Shield\nGuard: Shield\nGuard: Shield\n"
    rules = change(ask, text, "Shield")["text"]
    assert rules.endswith("amend Shield in rulebook\n  limit 1\n")
    assert [each["line"] for each in errors(ask, text, rules.replace("limit 1", "limit 2"))] == [6]


def test_of_two_offers_of_the_same_things_the_broken_one_changes(ask, tmp_path):
    (tmp_path / "book.orbat").write_text(
        'rulebook "B"\ncategory Troops\nitem Axe, Bow\n  cost 9 points\nunit Band in Troops\n'
        "  may take up to 2 of Axe, Bow\n  may take up to 10 points of Axe, Bow\n"
    )
    text = "Rulebook: book\nHouse rules: {}\nBand: Axe, Bow\n"
    rules = change(ask, text, "18 points")["text"].replace("10 points", "99 points")
    assert errors(ask, text, rules) == []
    assert errors(ask, text.replace("Axe", "2 Axe"), rules) != []


def test_a_finding_that_has_gone_is_refused(ask):
    ask("change", 409, text=NIPPON.format("club-night"), message="Too few.", new_file="ours.orbat")


def test_house_rules_that_are_saved_take_the_next_change_too(ask, tmp_path):
    rules = 'variant "Mine" of "nippon"\nrule "Few": army ≤ 1 units\n'
    (tmp_path / "mine.orbat").write_text(rules, "utf-8")
    own = change(ask, f"{NIPPON}2 Shinobi", "The army has", named="mine")
    assert own == {"file": "mine.orbat", "text": rules, "line": 2, "is_new": False}
    copied = change(ask, f"{NIPPON}2 Shinobi", "Shinobi", named="mine")
    assert (copied["file"], copied["is_new"]) == ("mine.orbat", False)
