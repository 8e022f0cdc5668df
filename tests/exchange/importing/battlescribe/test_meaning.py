"""What BattleScribe's constructs mean once they are Orbat, each shown by a roster on either side of it."""

import pytest

from support.battlescribe_xml import (
    Imported,
    catalogue,
    category,
    category_link,
    condition,
    cost,
    element,
    entry,
    force,
    force_entry,
    group,
    has,
    hide,
    is_a,
    link,
    maximum,
    minimum,
    modifier,
    pick,
    repeat,
    roster,
    shared,
    system,
    unit,
)


@pytest.fixture
def north(tmp_path):
    return lambda *children, **more: Imported(tmp_path, catalogue(*children), **more)


def test_common_shapes_read_as_an_author_would_write_them(north):
    share = minimum(25, "roster", field="limit::pts", percentValue=True, includeChildSelections=True)
    arms = group(
        "Arms", maximum(1), *(entry(each, maximum(1), points=1, collective=True) for each in ("Spear", "Bow"))
    )
    per_thousand = modifier("increment", "max", 1, repeat(1000, "roster", field="limit::pts"))
    done = north(
        unit("Levy", entry("Man", minimum(10), arms, type="model", points=5)),
        unit(
            "Cannon", maximum(0, "roster"), per_thousand, entry("Crew", minimum(1), maximum(1)), slot="Rare"
        ),
        game=system(forces=[force_entry("Patrol", category_link("Core", share), slots=["Rare"])]),
    )
    lines = {line.strip() for text in done.texts.values() for line in text.splitlines()}
    assert lines >= {
        "unit Levy in Core",
        "cost 5 points per model",
        "each model may take one of Spear, Bow",
        'rule "Core minimum share": Core ≥ 25%',
        "limit 1 per 1000 points",
        "has Crew",
    }
    levy, cannon = pick("Levy", pick("Man", pick("Bow", number=50), number=50)), pick("Cannon", pick("Crew"))
    assert (done.points(levy), done.verdict(levy, cannon, limit=1000)) == (300, "legal")
    assert done.verdict(levy, cannon, cannon, limit=1000) == "illegal"
    assert done.verdict(levy, limit=1201) == "illegal"
    assert done.verdict(levy, pick("Cannon"), limit=1000) == "illegal"
    assert done.verdict(pick("Levy", pick("Man", number=9))) == "illegal"
    assert done.verdict(pick("Levy")) == "illegal"


@pytest.mark.parametrize("asked", ["Man", "model", "any"])
def test_a_sized_units_models_are_still_counted(north, asked):
    shields = entry("Shields", modifier("increment", "pts", 2, repeat(1, "parent", asked)))
    flag = unit(
        "Flag", modifier("increment", "pts", 100, repeat(5, "force", "Man", includeChildSelections=True))
    )
    done = north(unit("Levy", entry("Man", minimum(5), type="model", points=5), shields), flag)
    assert "cost 5 points per model" in done.texts["north.orbat"]
    levy = pick("Levy", pick("Man", number=10), pick("Shields"))
    assert done.points(levy, pick("Flag")) == 50 + 2 * (10 + (asked == "any")) + 200


def test_a_link_sets_its_own_price_and_bounds_on_an_entry_written_once(north):
    done = north(
        unit("Lord", link("a", "Sword", cost(10), maximum(1))),
        unit("Hero", link("b", "Sword", maximum(2))),
        shared(entry("Sword", points=4)),
    )
    assert done.texts["north.orbat"].count("item Sword") == 1
    assert done.points(pick("Lord", pick("a::Sword")), pick("Hero", pick("b::Sword", number=2))) == 18
    assert done.verdict(pick("Hero", pick("b::Sword", number=2))) == "legal"
    assert done.verdict(pick("Lord", pick("a::Sword", number=2))) == "illegal"


def test_a_link_changes_the_allowance_of_a_shared_group(north):
    relics = [
        entry(each, maximum(1), maximum(1, "roster", id="one"), points=30) for each in ("Ring", "Orb", "Rod")
    ]
    done = north(
        unit("Lord", link("a", "Relics")),
        unit("Hero", link("b", "Relics", modifier("set", "max", 30))),
        shared(group("Relics", maximum(60, field="pts"), *relics)),
    )
    assert done.texts["north.orbat"].count("item Ring") == 1
    lord = pick("Lord", pick("a::Ring"), pick("a::Orb"))
    assert done.verdict(lord, pick("Hero", pick("b::Rod"))) == "legal"
    assert done.verdict(lord, pick("Hero", pick("b::Ring"))) == "illegal"
    assert done.verdict(pick("Hero", pick("b::Ring"), pick("b::Orb"))) == "illegal"


def test_a_group_of_one_shared_group_counts_its_entries_together(north):
    arms = shared(group("Arms", maximum(1), entry("Axe", maximum(1)), entry("Bow", maximum(1))))
    done = north(unit("Lord", link("a", "Arms"), link("b", "Arms")), unit("Hero", link("c", "Arms")), arms)
    assert done.verdict(pick("Lord", pick("a::Axe"), pick("b::Bow"))) == "legal"
    assert done.verdict(pick("Lord", pick("a::Axe"), pick("a::Bow"))) == "illegal"
    assert done.verdict(pick("Hero", pick("c::Axe"), pick("c::Bow"))) == "illegal"


@pytest.mark.parametrize("is_linked", [False, True])
def test_hiding_a_group_forbids_its_entries_and_lifts_their_minimums(north, is_linked):
    tack = [entry("Saddle", minimum(1), points=1), entry("Plume")]
    on_foot = hide(condition("lessThan", 1, "parent", "Horse"))
    gear = link("a", "Tack", on_foot) if is_linked else group("Tack", on_foot, *tack)
    others = [shared(group("Tack", *tack)), unit("Groom", link("b", "Tack"))] if is_linked else []
    done, saddle = north(unit("Lord", entry("Horse"), gear), *others), pick("a::" * is_linked + "Saddle")
    rosters = [(), (pick("Horse"), saddle), (pick("Horse"),), (saddle,)]
    assert [done.verdict(pick("Lord", *each)) for each in rosters] == ["legal", "legal", "illegal", "illegal"]


def test_an_entry_asks_what_it_stands_in(north):
    lance = shared(entry("Lance", modifier("set", "pts", 9, is_a("Knight", "ancestor")), points=2))
    done = north(
        *(unit(each, entry(f"{each} Kit", link(each[0], "Lance"))) for each in ("Knight", "Squire")), lance
    )
    assert done.points(pick("Knight", pick("Knight Kit", pick("K::Lance")))) == 9
    assert done.points(pick("Squire", pick("Squire Kit", pick("S::Lance")))) == 2


def test_entries_of_one_name_are_told_apart(north):
    done = north(
        unit("Lord", entry("big", name="Shield", points=5), entry("small", name="Shield", points=1)),
        unit("Judge", modifier("set", "pts", 100, has("big", "roster"))),
    )
    assert done.points(pick("Lord", pick("small")), pick("Judge")) == 1
    assert done.points(pick("Lord", pick("big")), pick("Judge")) == 105


def test_modifiers_apply_in_order(north):
    steps = [
        ("increment", 5, "A"),
        ("set", 20, "B"),
        ("multiply", 2, "C"),
        ("ceil", 35, "C"),
        ("decrement", 1, "A"),
    ]
    changes = [modifier(how, "pts", by, has(asked, "self")) for how, by, asked in steps]
    done = north(unit("Lord", *changes, *map(entry, "ABC"), cost(1, "cp"), points=10))
    totals = {each: done.points(pick("Lord", *map(pick, each))) for each in ("", "A", "AB", "AC", "BC")}
    assert totals == {"": 10, "A": 14, "AB": 19, "AC": 29, "BC": 35}
    assert done.report(pick("Lord"))["costs"] == {"points": 10, "CP": 1}


def test_a_maximum_of_minus_one_is_no_limit(north):
    done = north(
        unit("Lord", entry("Pass"), entry("Gem", maximum(1), modifier("set", "max", -1, has("Pass"))))
    )
    assert done.verdict(pick("Lord", pick("Gem", number=9), pick("Pass"))) == "legal"
    assert done.verdict(pick("Lord", pick("Gem", number=2))) == "illegal"


def test_a_modifier_moves_a_unit_to_another_category(north):
    promoted = modifier("set-primary", "category", "Core", has("Lord", "force"))
    done = north(unit("Lord"), unit("Guard", promoted, slot="Rare", points=7))
    assert done.report(pick("Guard"))["categories"] == {"Core": 0, "Rare": 7}
    assert done.report(pick("Guard"), pick("Lord"))["categories"] == {"Core": 7, "Rare": 0}


def test_a_primary_category_that_comes_and_goes(north):
    with_lord = has("Lord", "force")
    guard = entry("Guard", modifier("set-primary", "category", "Rare", with_lord), type="unit", points=7)
    levy = unit("Levy", modifier("remove", "category", "Core", with_lord), points=1)
    done = north(unit("Lord"), guard, levy)
    alone, led = (done.report(pick("Guard"), pick("Levy"), *more) for more in ([], [pick("Lord")]))
    assert alone["categories"] == {"Core": 1, "Rare": 0, "No category": 7}
    assert led["categories"] == {"Core": 0, "Rare": 7, "No category": 1}
    assert led["verdict"] == "legal"
    assert done.book.check("Guard").to_dict()["picks"][0]["name"] == "Patrol"


def test_a_long_run_of_prices(north):
    steps = [modifier("set", "pts", n * n, condition("atLeast", n, "self", "Gem")) for n in range(1, 90)]
    assert north(unit("Lord", entry("Gem"), *steps)).points(pick("Lord", pick("Gem", number=7))) == 49


def test_the_first_pick_takes_a_category_that_only_one_may_have(north):
    first = modifier("add", "category", "Chief", condition("lessThan", 1, "force", "Chief"))
    done = north(
        category("Chief"), unit("Lord", first, modifier("set", "pts", 1, is_a("Chief", "self")), points=10)
    )
    assert done.points(pick("Lord"), pick("Lord"), pick("Lord")) == 21


def test_a_modifier_reaches_other_entries(north):
    blessing = modifier("add", "category", "Holy", scope="force", affects="self.entries.recursive.Core")
    tax = entry("Tax", modifier("increment", "pts", 3, scope="unit"))
    done = north(
        category("Holy", maximum(1, "force")),
        unit("Priest", blessing, slot="Rare"),
        unit("Levy", tax, points=1),
    )
    assert done.verdict(pick("Levy"), pick("Levy")) == "legal"
    assert done.verdict(pick("Levy"), pick("Levy"), pick("Priest")) == "illegal"
    assert done.points(pick("Levy", pick("Tax", number=2)), pick("Levy")) == 8


def test_a_force_stops_at_the_forces_inside_it_and_may_have_a_price(north):
    game = system(forces=[force_entry("Patrol", force_entry("Allies", cost(50), slots=["Core"]))])
    once = maximum(1, "force", includeChildSelections=True)
    done = north(unit("Lord", entry("Flag", once), points=1), unit("Cannon", slot="Rare"), game=game)
    lord = pick("Lord", pick("Flag"))
    report = done.report(force(lord, force(lord, id="Allies")))
    assert (report["verdict"], report["categories"]) == ("legal", {"Core": 2, "Rare": 0, "Forces": 50})
    assert done.verdict(force(lord, lord)) == "illegal"
    assert done.verdict(force(force(pick("Cannon"), id="Allies"))) == "illegal"


def test_a_force_inside_another_keeps_to_its_own_catalogue(tmp_path):
    def book(id, points):
        lord = unit(f"{id}-lord", category_link(f"{id}-holy"), name="Lord", points=points)
        return catalogue(category(f"{id}-holy", maximum(1, "force")), lord, id=id)

    game = system(forces=[force_entry("Patrol", force_entry("Allies", force_entry("Scouts")))])
    done = Imported(tmp_path, book("north", 20), book("south", 7), game=game)
    ours, theirs = pick("north-lord"), pick("south-lord")

    def army(*allies):
        return force(ours, force(*allies, id="Allies", book="south"))

    report = done.report(army(theirs, force(ours, id="Scouts")))
    assert (report["verdict"], report["costs"]["points"]) == ("legal", 47)
    assert done.verdict(army(theirs, theirs)) == "illegal"
    assert done.verdict(army(force(ours, ours, id="Scouts"))) == "illegal"
    assert done.verdict(army(ours)) == "undecided"
    typed = (
        "Rulebook: north\nPatrol\n  Lord\n  Allies from South\n    Lord\n    Scouts from North\n      Lord\n"
    )
    report = done.book.check(typed).to_dict()
    assert (report["verdict"], report["costs"]["points"]) == ("legal", 47)


def test_a_minimum_that_can_count_nothing_is_said_in_words_or_has_no_parent_to_bind(north):
    done = north(unit("Lord", minimum(1, "self", childId="gone-1")), shared(entry("Spare", minimum(1))))
    assert "0 ≥" not in done.texts["north.orbat"]
    assert "item Spare\n" in done.texts["north.orbat"]
    assert "Spare minimum" not in done.texts["north.orbat"]
    assert "where there can be none" in str(done.report(pick("Lord")))
    assert (done.verdict(), done.verdict(pick("Lord"))) == ("legal", "illegal")


def test_what_is_added_is_written_before_what_is_taken_away(north):
    steps = [modifier(how, "pts", 3, repeat(1, "self", how)) for how in ("decrement", "increment")]
    done = north(unit("Lord", entry("decrement", name="Debt"), entry("increment", name="Gem"), *steps))
    assert "cost 3 points per Gem - 3 points per Debt" in done.texts["north.orbat"]
    assert done.points(pick("Lord", pick("increment", number=3), pick("decrement"))) == 6


def test_no_alias_is_written_that_could_never_be_typed(north):
    done = north(unit("Guard"), unit("other", name="Guard", slot="Rare"))
    assert 'unit "Guard (Rare)"' in done.texts["north.orbat"]
    assert "aka" not in done.texts["north.orbat"]


def test_picks_under_one_numbered_zero_are_not_passed_over(north):
    done = north(unit("Lord", entry("Gem", points=500)))
    assert done.verdict(pick("Lord", pick("Gem"), number=0)) == "undecided"
    assert done.verdict(pick("Lord", pick("Gem", number=0), number=0)) == "legal"


def test_a_shared_entry_knows_its_catalogue_and_counts_across_catalogues(tmp_path):
    giant = unit(
        "Giant", maximum(1, "roster"), modifier("set", "pts", 9, is_a("south", "primary-catalogue")), points=5
    )
    books = [catalogue(link(id[0], "Giant"), id=id) for id in ("north", "south")]
    done = Imported(tmp_path, *books, game=system(shared(giant)))
    ours, theirs = force(pick("n::Giant")), force(pick("s::Giant"), book="south")
    assert (done.points(ours), done.points(theirs), done.points(ours, theirs)) == (5, 9, 14)
    assert (done.verdict(ours, force(book="south")), done.verdict(ours, theirs)) == ("legal", "illegal")


@pytest.mark.parametrize(("imports", "verdict"), [(True, "legal"), (False, "undecided")])
def test_root_entries_come_along_only_when_they_are_imported(tmp_path, imports, verdict):
    linked = element("catalogueLink", targetId="south", importRootEntries=imports)
    south = catalogue(unit("Nomad"), shared(entry("Bow")), id="south")
    done = Imported(tmp_path, catalogue(linked, unit("Lord", link("a", "Bow"))), south)
    assert (
        done.verdict(pick("Lord", pick("a::Bow")))
        == done.verdict(force(pick("Nomad"), book="south"))
        == "legal"
    )
    assert done.verdict(pick("Nomad")) == verdict


def test_an_army_whose_library_was_left_out_is_undecided(tmp_path):
    linked = element("catalogueLink", targetId="lib", name="Armoury")
    done = Imported(tmp_path, catalogue(linked, unit("Lord")), catalogue(unit("Nomad"), id="south"))
    report = done.report(pick("Lord"))
    assert (report["verdict"], "Armoury, which was not imported" in str(report)) == ("undecided", True)
    assert done.verdict(force(pick("Nomad"), book="south")) == "legal"


def test_an_error_modifier_is_a_rule_with_its_words(north):
    done = north(
        unit("Lord", modifier("add", "error", "Not with a Thief.", has("Thief", "force"))), unit("Thief")
    )
    assert done.verdict(pick("Lord")) == "legal"
    findings = done.report(pick("Lord"), pick("Thief"))["findings"]
    assert [each["rule"] for each in findings if each["severity"] == "error"] == ["Not with a Thief."]


@pytest.mark.parametrize(
    "strange",
    [
        modifier("juggle", "pts", 2),
        hide(condition("rhymesWith", 1, "force", "Lord")),
        hide(has("Lord", "galaxy")),
        maximum(1, "roster", type="about"),
        maximum("some"),
        element("association", min=1),
        category_link("Rare", maximum(0, "force")),
        category_link("Rare", hide()),
        minimum(1, "self", field="associations"),
        hide(has("any", "self", field="associations")),
        modifier("increment", "pts", 1, repeat(1, "self", field="associations")),
        modifier("set", "forbidden", True),
        maximum(0, "ancestor"),
    ],
)
def test_what_cannot_be_converted_is_listed_and_leaves_only_its_rosters_undecided(north, strange):
    done = north(unit("Lord", entry("Charm", strange)))
    assert [line for line in done.log.left_out() if "not converted: north.cat > Lord > Charm" in line]
    assert (done.verdict(pick("Lord")), done.verdict(pick("Lord", pick("Charm")))) == ("legal", "undecided")


@pytest.mark.parametrize(
    "stray",
    [
        maximum(1, "roster"),
        category("Holy", modifier("increment", "pts", 9, scope="roster", affects="self.entries.recursive")),
        unit("Hero", category_link("Rare", minimum(1, "force"))),
    ],
)
def test_a_rule_that_no_pick_answers_for_leaves_its_catalogue_undecided(tmp_path, stray):
    done = Imported(tmp_path, catalogue(unit("Lord"), stray), catalogue(unit("Nomad"), id="south"))
    assert done.log.counts["missed"] == 1
    assert done.verdict(pick("Lord")) == "undecided"
    assert done.verdict(force(pick("Nomad"), book="south")) == "legal"


@pytest.mark.parametrize("inside", [(), (link("a", "Lost"),)])
def test_a_choice_that_must_be_made_from_nothing_is_undecided(north, inside):
    arms = group("Arms", minimum(1), hide(has("Pass")), *inside)
    done = north(unit("Lord", arms, entry("Pass")))
    assert "north.cat > Lord > Arms: a group from which to choose" in "".join(done.log.left_out())
    assert (done.verdict(pick("Lord")), done.verdict(pick("Lord", pick("Pass")))) == ("undecided", "legal")


def test_whatever_names_a_missing_cost_type_is_listed(north):
    gone = "12ab-34cd"
    done = north(unit("Lord", cost(500, gone), cost(0, "old"), hide(has("any", field=gone)), points=1))
    assert [line.rpartition(": ")[2] for line in done.log.left_out()] == [
        "a condition on a cost type that does not exist",
        "a cost of 500 in a cost type that does not exist",
    ]
    assert (done.verdict(pick("Lord")), done.points(pick("Lord"))) == ("legal", 1)


def test_dangling_links_are_listed_and_a_dangling_condition_counts_nothing(north):
    done = north(
        unit("Lord", link("a", "Lost"), hide(has("gone-1"))), unit("Hero", link("b", "Lost", minimum(1)))
    )
    assert len(done.log.left_out()) == 2
    assert done.verdict(pick("Lord")) == "legal"
    assert done.verdict(pick("Lord", pick("a::Lost"))) == done.verdict(pick("Hero")) == "undecided"


@pytest.mark.parametrize(
    "name", ['Say "when"', "a | b # c", "unit", " ", "10", "Ünï\\", "“Odd”", "Core", "CP", "A,\n B"]
)
def test_any_name_survives(north, name):
    others = [entry(each, points=1) for each in "ABC"]
    done = north(
        unit(
            "Lord",
            entry("x", maximum(1, "force"), name=name),
            entry("y", name=name, points=2),
            *others,
            name=name,
        )
    )
    assert done.points(pick("Lord", pick("x"), pick("y"))) == 2
    assert done.verdict(pick("Lord", pick("x", number=2))) == "illegal"


def test_profiles_and_rules_text_are_kept_and_shared_text_is_written_once(north):
    stats = "".join(
        f'<characteristic name="{key}">{value}</characteristic>' for key, value in (("M", 4), ("Save", "5+"))
    )
    profile = f'<profile name="Lord"><characteristics>{stats}</characteristics></profile>'
    fear = shared('<rule id="fear" name="Fear"><description>Foes "flee".</description></rule>')
    feared = element("infoLink", targetId="fear")
    text = north(unit("Lord", profile, feared), unit("Hero", feared), fear).texts["north.orbat"]
    assert 'profile M 4, Save "5+"' in text
    assert (text.count("is Fear"), text.count('note "Fear: Foes \\"flee\\"."')) == (2, 1)


def test_a_roster_for_a_game_without_catalogues(tmp_path):
    done = Imported(tmp_path, game=system(unit("Lord", points=3)))
    assert done.book.check(roster(force(pick("Lord"), book="game"))).to_dict()["costs"]["points"] == 3
