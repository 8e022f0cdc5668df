"""Ways of writing data on which the verdicts of published army lists depend."""

import pytest

from support.battlescribe_xml import (
    Imported,
    catalogue,
    entry,
    force,
    force_entry,
    group,
    hide,
    is_a,
    link,
    maximum,
    minimum,
    modifier,
    pick,
    shared,
    system,
    unit,
)

NEW_RECRUIT, BATTLESCRIBE = {"type": "gameSystem"}, {}


def shown_in(force_id):
    return modifier("set", "hidden", False, is_a(force_id, "parent"))


def two_seasons(folder, *children, app=NEW_RECRUIT):
    game = system(forces=[force_entry("Spring"), force_entry("Winter")], **app)
    return Imported(folder, catalogue(*children), game=game)


@pytest.mark.parametrize(
    ("app", "season", "verdict"),
    [
        (NEW_RECRUIT, "Winter", "legal"),
        (NEW_RECRUIT, "Spring", "illegal"),
        (BATTLESCRIBE, "Winter", "illegal"),
    ],
)
def test_in_new_recruit_a_root_entry_is_an_instance_of_its_force(tmp_path, app, season, verdict):
    cards = unit("Cards", group("Winter Cards", entry("Frost"), shown_in("Winter"), hidden=True))
    game = two_seasons(tmp_path, cards, app=app)
    assert game.verdict(force(pick("Cards", pick("Frost")), id=season)) == verdict


def test_an_entry_further_inside_is_no_instance_of_the_force(tmp_path):
    skis = shared(entry("Skis", shown_in("Winter"), hidden=True))
    scouts = unit("Scouts", link("a", "Skis"), entry("Guide", link("b", "Skis")))
    game = two_seasons(tmp_path, skis, scouts)
    assert game.verdict(force(pick("Scouts", pick("a::Skis")), id="Winter")) == "legal"
    assert game.verdict(force(pick("Scouts", pick("Guide", pick("b::Skis"))), id="Winter")) == "illegal"


@pytest.mark.parametrize("app", [NEW_RECRUIT, BATTLESCRIBE])
@pytest.mark.parametrize("scope", ["force", "roster"])
def test_an_army_with_no_character_still_needs_its_general(tmp_path, app, scope):
    general = shared(entry("General", minimum(1, scope), maximum(1, scope)))
    north = catalogue(general, unit("Lord", link("g", "General"), slot="Rare"), unit("Levy"))
    game = Imported(tmp_path, north, game=system(**app))
    assert game.verdict(pick("Levy")) == "illegal"
    assert game.verdict(pick("Levy"), pick("Lord", pick("g::General"))) == "legal"


@pytest.mark.parametrize(
    ("app", "lord"),
    [
        (BATTLESCRIBE, unit("Lord", entry("Crown", minimum(1, "roster")))),
        (NEW_RECRUIT, unit("Lord", entry("Crown", minimum(1, "roster"), hide(is_a("Core", "parent"))))),
        (NEW_RECRUIT, unit("Lord", entry("Crown", minimum(1, "roster")), hidden=True)),
        (NEW_RECRUIT, unit("Lord", entry("Crown", minimum(1, "force")), slot="Rare")),
    ],
)
def test_a_minimum_that_depends_on_its_holder_binds_no_army_without_one(tmp_path, app, lord):
    game = system(forces=[force_entry("Patrol", slots=["Core"])], **app)
    assert Imported(tmp_path, catalogue(lord, unit("Levy")), game=game).verdict(pick("Levy")) == "legal"
