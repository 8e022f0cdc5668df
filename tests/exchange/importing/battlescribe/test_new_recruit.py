"""What data written for New Recruit means, where that goes beyond BattleScribe or differs from it."""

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
    shared,
    system,
    unit,
)
from support.books import resolved


@pytest.fixture
def north(tmp_path):
    return lambda *children: Imported(tmp_path, catalogue(*children), game=system(type="gameSystem"))


def conditions(type, *members):
    return element("conditionGroup", *members, type=type)


def picks(*names):
    return map(pick, names)


def test_crew_and_mounts_are_not_counted_as_models(north):
    drill = entry(
        "Drill", modifier("increment", "pts", 1, repeat(1, "parent", "model", includeChildSelections=True))
    )
    knight = entry("Knight", entry("Horse", type="model", subType="mount"), type="model")
    done = north(unit("Knights", knight, entry("Drummer", type="model", subType="crew"), drill))
    riders = pick("Knight", pick("Horse", number=7), number=7)
    assert done.points(pick("Knights", riders, *picks("Drummer", "Drill"))) == 7


@pytest.mark.parametrize(("saved_by", "mounted"), [({"type": "gameSystem"}, "legal"), ({}, "illegal")])
def test_only_new_recruit_counts_in_the_ancestors(tmp_path, saved_by, mounted):
    lance = entry("Lance", hide(condition("atMost", 0, "ancestor", "mount", includeChildSelections=False)))
    lord = unit("Lord", entry("Horse", type="model", subType="mount"), entry("Kit", link("a", "Lance")))
    done = Imported(tmp_path, catalogue(lord, shared(lance)), game=system(**saved_by))
    armed = pick("Kit", pick("a::Lance"))
    assert done.verdict(pick("Lord", armed, pick("Horse"))) == mounted
    assert done.verdict(pick("Lord", armed), pick("Lord", pick("Horse"))) == "illegal"


def test_the_root_entry_is_one_of_the_ancestors_that_are_counted(north):
    helm = shared(entry("Helm", modifier("set", "pts", 9, has("Prince", "ancestor"))))
    done = north(unit("Prince", link("a", "Helm")), unit("Mage", link("b", "Helm")), helm)
    assert done.points(pick("Prince", pick("a::Helm")), pick("Mage", pick("b::Helm"))) == 9


@pytest.mark.parametrize(("scope", "points"), [("upgrade", 2), ("upgrade-self", 1)])
def test_a_type_scope_starts_above_its_entry(north, scope, points):
    price = modifier("increment", "pts", 1, repeat(1, scope, "Gem"))
    done = north(
        unit("Lord", entry("Kit", link("a", "Gem"), entry("Ring", link("b", "Gem"), price))),
        shared(entry("Gem")),
    )
    assert (
        done.points(pick("Lord", pick("Kit", pick("a::Gem", number=2), pick("Ring", pick("b::Gem")))))
        == points
    )


@pytest.mark.parametrize(("scope", "points"), [("unit", 1), ("unit-self", 2), ("model", 0)])
def test_a_scope_with_self_counts_itself(north, scope, points):
    flag = entry("Flag", category_link("Holy"), modifier("increment", "pts", 1, repeat(1, scope, "Holy")))
    done = north(category("Holy"), unit("Lord", category_link("Holy"), flag))
    assert done.points(pick("Lord", pick("Flag"))) == points


@pytest.mark.parametrize(("saved_by", "points"), [({"type": "gameSystem"}, 22), ({}, 20)])
def test_new_recruit_orders_modifiers_by_type(tmp_path, saved_by, points):
    steps = [modifier("ceil", "pts", 22), modifier("increment", "pts", 5), modifier("set", "pts", 20)]
    done = Imported(tmp_path, catalogue(unit("Lord", *steps, points=1)), game=system(**saved_by))
    assert done.points(pick("Lord")) == points


@pytest.mark.parametrize(
    ("test", "holds_for"),
    [
        (conditions("not", has("A", "self"), has("B", "self")), ["", "A", "B"]),
        (condition("always", 1, "self", "A"), ["", "A", "B", "AB"]),
        (condition("never", 1, "self", "A"), []),
        (conditions("greater", has("A", "self"), has("B", "self")), ["A"]),
        (conditions("equal", has("A", "self"), has("gone-1", "self")), ["", "B"]),
        (conditions("equal", has("B", "self"), has("any", "self", field="cp")), ["", "A", "B", "AB"]),
        *(
            (
                conditions("equal", has("A", "self"), conditions(how, has("A", "self"), has("B", "self"))),
                holds,
            )
            for how, holds in [
                ("add", ["", "A"]),
                ("subtract", ["", "A"]),
                ("multiply", ["", "B", "AB"]),
                ("max", ["", "A", "AB"]),
                ("min", ["", "B", "AB"]),
            ]
        ),
    ],
)
def test_groups_of_conditions(north, test, holds_for):
    done = north(unit("Lord", entry("A"), entry("B", cost(1, "cp")), modifier("set", "pts", 1, test)))
    assert [each for each in ("", "A", "B", "AB") if done.points(pick("Lord", *picks(*each)))] == holds_for


def test_the_word_spent_in_a_name_is_not_taken_for_what_the_army_spends(north):
    costs = conditions("greater", has("Gold spent", "self", field="cp"), has("A", "self"))
    gold = entry("Gold spent", cost(2, "cp"))
    done = north(unit("Lord", entry("A"), gold, modifier("set", "pts", 1, costs)))
    assert done.points(pick("Lord", pick("A"))) == 0
    assert done.points(pick("Lord", pick("A"), pick("Gold spent"))) == 1


def test_a_comparison_whose_order_the_file_does_not_give_is_undecided(north):
    mixed = conditions("less", has("A"), conditions("add", has("A"), has("A")))
    assert north(unit("Lord", entry("A", hide(mixed)))).verdict(pick("Lord", pick("A"))) == "undecided"


@pytest.mark.parametrize(
    ("how", "by", "prices"),
    [
        ("multiply", 2, [12, 24, 48, 96]),
        ("exponent", 2, [12, 24, 48, 96]),
        ("divide", 2, [12, 6, 3, 1.5]),
        ("modulo", 5, [12, 2, 2, 2]),
        ("triangular", 2, [12, 14, 18, 24]),
        ("cumulative-add", 2, [12, 14, 15, 16]),
        ("cumulative-multiply", 2, [12, 24, 72, 168]),
        ("cumulative-power", 2, [12, 12, 18, 28]),
    ],
)
def test_repeated_arithmetic(north, how, by, prices):
    done = north(unit("Lord", entry("Gem"), modifier(how, "pts", by, repeat(1, "self", "Gem")), points=12))
    assert [done.points(pick("Lord", pick("Gem", number=count))) for count in range(4)] == prices


def test_more_repeats_than_were_written_out_are_undecided(north):
    done = north(
        unit("Lord", entry("Gem"), modifier("multiply", "pts", 2, repeat(1, "self", "Gem")), points=1)
    )
    assert done.points(pick("Lord", pick("Gem", number=20))) == 2**20
    assert done.verdict(pick("Lord", pick("Gem", number=21))) == "undecided"


def test_a_power_of_a_price_that_varies(north):
    steps = [modifier("increment", "pts", 1, repeat(1, "self", "Gem")), modifier("power", "pts", 3)]
    assert north(unit("Lord", entry("Gem"), *steps, points=2)).points(pick("Lord", pick("Gem"))) == 27


def test_exactly_is_a_minimum_and_a_maximum(north):
    gems = entry("Gem", maximum(2, type="exactly"), modifier("set", "exactly", 3, has("Pass")))
    done = north(unit("Lord", gems, entry("Pass")))
    for more, legal in (([], 2), ([pick("Pass")], 3)):
        verdicts = {count: done.verdict(pick("Lord", pick("Gem", number=count), *more)) for count in range(5)}
        assert [count for count in verdicts if verdicts[count] == "legal"] == [legal]


def test_negative_makes_minus_one_a_bound(north):
    debt = maximum(-1, "self", field="pts", negative=True, includeChildSelections=True)
    done = north(unit("Lord", debt, entry("Loan", points=-1)))
    assert (done.verdict(pick("Lord")), done.verdict(pick("Lord", pick("Loan")))) == ("illegal", "legal")


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_primary_category_is_its_slot_in_the_force(north, is_shared):
    flag = entry("Flag", modifier("increment", "pts", 1, repeat(1, "primary-category", "unit")))
    gun = unit("Gun", *[link("b", "Flag")] * is_shared, slot="Rare")
    done = north(unit("Levy", link("a", "Flag")), unit("Bows"), gun, shared(flag))
    levy = pick("Levy", pick("a::Flag"))
    assert done.points(force(levy, *picks("Bows", "Bows", "Gun")), force(pick("Bows"))) == 3
    if is_shared:
        assert done.points(levy, pick("Gun", pick("b::Flag")), pick("Gun")) == 3


def test_a_category_as_a_scope_is_its_slot_in_the_force(north):
    cheaper = modifier("set", "pts", 1, has("Crown", "Rare"))
    done = north(
        unit("Levy", cheaper, link("a", "Crown"), points=5),
        unit("King", link("b", "Crown"), slot="Rare"),
        shared(entry("Crown")),
    )
    assert done.points(pick("Levy"), pick("King", pick("b::Crown"))) == 1
    assert done.points(pick("Levy", pick("a::Crown")), pick("King")) == 5


def association(scope, child, min=1):
    return element("association", min=min, max=1, scope=scope, childId=child)


def test_an_association_needs_a_partner_in_its_scope(north):
    done = north(
        category("Regiment"),
        unit("Guard", category_link("Regiment")),
        unit("Levy", entry("Detachment", association("force", "Regiment"))),
        unit("Band", entry("Man", type="model"), link("a", "Icon", association("Band", "model"))),
        unit("Scout", association("force", "Guard", min=0)),
        shared(entry("Icon")),
    )
    detached = pick("Levy", pick("Detachment"))
    assert done.log.left_out() == []
    assert done.verdict(detached, pick("Guard")) == done.verdict(pick("Levy"), pick("Scout")) == "legal"
    assert "Detachment needs at least 1 Regiment" in str(done.report(detached))
    assert done.verdict(force(detached), force(pick("Guard"))) == "illegal"
    assert done.verdict(pick("Band", *picks("Man", "a::Icon"))) == "legal"
    assert done.verdict(pick("Band", pick("a::Icon"))) == "illegal"


def lines(done, word):
    found = (line.strip() for line in done.texts["north.orbat"].splitlines())
    return [line for line in found if line.startswith(f"{word} ")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (group("G", minimum(1), entry("A"), entry("B"), defaultSelectionEntryId="B"), ["B"]),
        (group("G", maximum(1), entry("A"), entry("B"), defaultSelectionEntryId="B"), []),
        (group("G", minimum(1), entry("A"), defaultSelectionEntryId="A"), []),
        (group("G", minimum(1), entry("A"), entry("B"), defaultSelectionEntryId="none"), []),
        (
            group("G", minimum(5), entry("A"), entry("B", defaultAmount=2), defaultSelectionEntryId="A"),
            ["2 B", "A"],
        ),
        (
            group("G", minimum(1), entry("A"), entry("B", hide(has("Pass"))), defaultSelectionEntryId="B"),
            ["B unless this has Pass"],
        ),
        (
            group("G", minimum(1), entry("A"), entry("B", modifier("set", "defaultAmount", 1, has("Pass")))),
            ["B when this has Pass"],
        ),
        (entry("A", minimum(2), maximum(9), type="model", defaultAmount="1,1,3"), ["5 A"]),
        (entry("A", minimum(5), maximum(5), type="model", defaultAmount="1,1,3"), []),
        (entry("A", minimum(1), defaultAmount="0,1,1"), []),
        (entry("A", maximum(1), defaultAmount=1), []),
    ],
)
def test_a_default_is_written_where_it_settles_a_choice(north, options, expected):
    done = north(unit("Lord", options, entry("Pass")))
    assert lines(done, "default") == [f"default {each}" for each in expected]
    assert done.points(pick("Lord")) == 0


@pytest.mark.parametrize("inside", [[], [maximum(1)], [maximum(2)]])
def test_a_shared_group_gives_its_default_to_each_holder(north, inside):
    marks = group("Marks", minimum(1), *(entry(each, *inside) for each in "AB"), defaultSelectionEntryId="B")
    done = north(unit("Lord", link("a", "Marks")), unit("Hero", link("b", "Marks")), shared(marks))
    book = resolved(done.texts["north.orbat"], game=done.texts["game.orbat"]).ruleset.main
    defaults = {key.name: [each.entry.name for each in value.defaults] for key, value in book.entries.items()}
    assert (defaults["Lord"], defaults["Hero"]) == (["B"], ["B"])
    assert done.verdict(pick("Lord")) == "illegal"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([modifier("set", "name", "Long Bow")], ["Long Bow"]),
        ([modifier("append", "name", "Plus"), modifier("set", "name", "Sling")], ["Sling Plus"]),
        ([modifier("prepend", "name", "Great", has("Pass"), join="-")], ["Great-Bow"]),
        ([modifier("append", "name", "(Veteran)", has("Pass"))], []),
        ([modifier("set", "name", "Pass"), modifier("set", "name", "", is_a("Lord", "parent"))], []),
        ([modifier("set", "name", "Other", scope="parent")], []),
    ],
)
def test_a_name_that_a_modifier_gives_is_an_alias(north, changes, expected):
    done = north(unit("Lord", entry("Bow", *changes), entry("Pass")))
    assert lines(done, "aka") == [f"aka {each}" for each in expected]


def test_an_alias_is_kept_and_a_link_shows_its_targets_name(north):
    bow = shared('<selectionEntry id="Bow" name="Bow" type="upgrade"><alias>Bows</alias></selectionEntry>')
    stale = element("entryLink", id="a", name="Old Name", targetId="Bow")
    assert lines(north(unit("Lord", stale), bow), "aka") == ["aka Bows"]


def local_group(type, value, scope, *members):
    said = {"field": "selections", "includeChildSelections": True, "repeats": 1}
    return element("localConditionGroup", *members, type=type, value=value, scope=scope, **said)


@pytest.mark.parametrize(("earlier", "totals"), [(1, [10, 25, 40, 55]), (2, [10, 20, 35, 50])])
@pytest.mark.parametrize("copies_of", ["Mage", "Holy"])
def test_before_makes_later_copies_cost_more(north, earlier, totals, copies_of):
    before = condition("before", 1, "self", "any")
    later = conditions("and", local_group("atLeast", earlier, "parent", before, is_a(copies_of, "self")))
    mage = entry(
        "Mage", category_link("Holy"), modifier("increment", "pts", 5, later), type="unit", points=10
    )
    levy = unit("Levy", entry("Man", minimum(2), type="model", points=1))
    done = north(category("Holy"), shared(mage), link("a", "Mage", category_link("Core", primary=True)), levy)
    assert done.log.left_out() == []
    assert [done.points(*picks(*["a::Mage"] * count)) for count in (1, 2, 3, 4)] == totals
    assert done.points(pick("Levy", pick("Man", number=5)), pick("a::Mage")) == 15
    assert done.points(force(pick("a::Mage")), force(pick("a::Mage")), force(pick("a::Mage"))) == 30
    assert done.book.check("Patrol\n  4x Mage").to_dict()["costs"]["points"] == totals[-1]


def test_a_local_group_asks_everything_of_one_pick(north):
    both = local_group("atLeast", 1, "force", is_a("Holy", "self"), has("Axe", "self"))
    done = north(
        category("Holy"),
        unit("Monk", category_link("Holy"), shared_axe := link("a", "Axe")),
        unit("Levy", shared_axe, modifier("set", "pts", 1, both)),
        shared(entry("Axe")),
    )
    assert done.points(pick("Monk"), pick("Levy", pick("a::Axe"))) == 0
    assert done.points(pick("Monk", pick("a::Axe")), pick("Levy")) == 1


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize(("least", "legal"), [(5, [5, 10]), (3, [3, 5, 8, 10])])
def test_a_step_is_checked(north, is_linked, least, legal):
    man = entry("Man", minimum(least), type="model", points=1, **({} if is_linked else {"step": 5}))
    done = (
        north(shared(man), unit("Levy", link("a", "Man", step=5))) if is_linked else north(unit("Levy", man))
    )
    units = {size: pick("Levy", pick("a::Man" if is_linked else "Man", number=size)) for size in range(1, 12)}
    assert [size for size, levy in units.items() if done.verdict(levy, units[5]) == "legal"] == legal
    assert "Man is taken 5 at a time." in str(done.report(units[6]))


@pytest.mark.parametrize("scope", ["parent", "roster"])
@pytest.mark.parametrize("is_on_group", [False, True])
def test_a_constraints_message_is_said(north, scope, is_on_group):
    bound = maximum(1, scope, message="Only **{value}** {of} for a {Lord}.", includeChildSelections=True)
    done = north(unit("Lord", group("Gem", bound, entry("Gem")) if is_on_group else entry("Gem", bound)))
    assert done.verdict(pick("Lord", pick("Gem"))) == "legal"
    findings = done.report(pick("Lord", pick("Gem", number=2)))["findings"]
    assert [each["say"] for each in findings] == ["Only 1 Gem for a Lord."]


def test_a_minimum_with_a_message_still_binds(north):
    done = north(unit("Lord", group("Arms", minimum(1, message="Arm him."), entry("Axe"), entry("Bow"))))
    assert done.verdict(pick("Lord", pick("Bow"))) == "legal"
    assert [each["say"] for each in done.report(pick("Lord"))["findings"]] == ["Arm him."]


def test_a_force_pays_for_its_categories(tmp_path):
    slots = [category_link("Core", cost(5)), category_link("Toll"), category_link("Rare")]
    forces = [element("forceEntry", *slots, cost(1), id="Patrol", name="Patrol")]
    game = system(category("Toll", cost(20)), forces=forces, type="gameSystem")
    assert Imported(tmp_path, catalogue(unit("Lord", points=100)), game=game).points(pick("Lord")) == 126


@pytest.mark.parametrize("price", [0, 7])
def test_a_cost_on_a_link_to_a_group_changes_no_price(north, price):
    arms = link("a", "Arms", cost(price), category_link("Rare"), type="selectionEntryGroup")
    done = north(unit("Lord", arms), shared(group("Arms", entry("Axe", points=3))))
    assert done.points(pick("Lord", pick("a::Axe"))) == 3
    assert len(done.log.left_out()) == bool(price)


def test_the_nearest_entry_that_is_no_upgrade(north):
    price = modifier(
        "increment", "pts", 1, repeat(1, "non-upgrade-entry", "Axe", includeChildSelections=True)
    )
    done = north(unit("Lord", entry("Axe"), entry("Kit", entry("Oil", price))))
    assert (
        done.points(pick("Lord", pick("Axe", number=2), pick("Kit", pick("Oil"))), pick("Lord", pick("Axe")))
        == 2
    )


def test_a_count_group_with_no_minimum_needs_one(north):
    one = element("conditionGroup", has("A", "self"), has("B", "self"), type="count", max=1)
    done = north(unit("Lord", entry("A"), entry("B"), modifier("set", "pts", 1, one)))
    assert [done.points(pick("Lord", *picks(*each))) for each in ("", "A", "AB")] == [0, 1, 0]


def test_leaders_and_the_units_that_they_may_join(north):
    def joins(least):
        partners = conditions("or", is_a("Guard", "self"), is_a("Band", "self"))
        return element(
            "association", partners, min=least, max=1, scope="force", childId="unit", action="group"
        )

    one_leader = maximum(1, "self", field="associations", childId="Leader", id="a")
    one_gem = maximum(1, "self", childId="Gem", traverseAssociationGroup=True, id="b")
    done = north(
        unit("Guard", one_leader, one_gem, entry("Gem")),
        *(unit("Band"), unit("Levy"), unit("Lord", joins(0)), unit("Medic", joins(1))),
    )
    assert done.log.left_out() == []
    assert done.verdict(pick("Lord")) == done.verdict(*picks("Medic", "Guard")) == "legal"
    assert done.verdict(*picks("Medic", "Levy")) == "illegal"
    assert done.verdict(pick("Guard", pick("Gem", number=2))) == "illegal"


def test_a_maximum_that_required_associations_could_break_leaves_the_roster_undecided(north):
    one_medic = maximum(1, "self", field="associations", childId="Medic", id="a")
    one_gem = maximum(1, "self", childId="Gem", traverseAssociationGroup=True, id="b")
    done = north(
        unit("Guard", one_medic, one_gem, link("g", "Gem")),
        unit("Medic", association("force", "Guard"), link("m", "Gem")),
        unit("Lord", association("force", "Guard", min=0)),
        shared(entry("Gem")),
    )
    guard, rich_guard = pick("Guard"), pick("Guard", pick("g::Gem"))
    medic, rich_medic = pick("Medic"), pick("Medic", pick("m::Gem"))
    assert done.verdict(rich_medic, rich_guard) == done.verdict(medic, medic, guard) == "undecided"
    assert done.verdict(rich_medic, guard) == done.verdict(medic, medic, rich_guard, rich_guard) == "legal"
    assert done.verdict(rich_medic, rich_medic) == "illegal"
    assert done.verdict(pick("Lord", element("association", to="1")), guard) == "undecided"


@pytest.mark.parametrize(("saved_by", "verdict"), [({"type": "gameSystem"}, "legal"), ({}, "illegal")])
def test_new_recruit_keeps_a_constraint_that_is_not_shared_to_the_parent(tmp_path, saved_by, verdict):
    gem = entry("Gem", maximum(1, "force", shared=False, includeChildSelections=True))
    done = Imported(tmp_path, catalogue(unit("Lord", gem)), game=system(**saved_by))
    assert done.verdict(pick("Lord", pick("Gem")), pick("Lord", pick("Gem"))) == verdict
    assert done.verdict(pick("Lord", pick("Gem", number=2))) == "illegal"


@pytest.mark.parametrize("half", [0.5, 50])
def test_a_share_in_a_condition_may_be_a_ratio(north, half):
    mostly_a = condition("atLeast", half, "self", "A", percentValue=True)
    done = north(unit("Lord", entry("A"), entry("B"), modifier("set", "pts", 1, mostly_a)))
    assert [done.points(pick("Lord", pick("A"), pick("B", number=each))) for each in (1, 2)] == [1, 0]


def test_at_least_none_in_itself_needs_one(north):
    done = north(unit("Lord", entry("A"), modifier("set", "pts", 1, condition("atLeast", 0, "self", "A"))))
    assert (done.points(pick("Lord")), done.points(pick("Lord", pick("A")))) == (0, 1)


def test_the_first_of_two_primary_categories_counts(north):
    done = north(unit("Lord", category_link("Rare", primary=True), points=5))
    assert done.report(pick("Lord"))["categories"]["Core"] == 5


def test_a_saved_association_leaves_the_roster_undecided(north):
    done = north(unit("Lord"), unit("Guard"))
    report = done.report(pick("Lord", element("association", to="1")), pick("Guard"))
    assert report["verdict"] == "undecided"
    assert [(each["code"], each["severity"]) for each in report["findings"]] == [("unclear", "error")]


@pytest.mark.parametrize(("saved_by", "points"), [({"type": "gameSystem"}, 3), ({}, 0)])
def test_in_new_recruit_an_entry_is_its_own_ancestor(tmp_path, saved_by, points):
    holy = category_link("Holy")
    relic = entry("Relic", holy, modifier("set", "pts", 1, is_a("Holy", "ancestor")))
    monk = unit("Monk", holy, modifier("set", "pts", 2, is_a("Holy", "ancestor")))
    done = Imported(tmp_path, catalogue(category("Holy"), unit("Lord", relic), monk), game=system(**saved_by))
    assert done.points(pick("Lord", pick("Relic")), pick("Monk")) == points


def test_a_force_asks_for_the_catalogue_of_the_force_that_it_is_in(tmp_path):
    allies = force_entry("Allies", modifier("set", "pts", 7, is_a("north", "parent")))
    game = system(forces=[force_entry("Patrol", allies)], type="gameSystem")
    done = Imported(tmp_path, catalogue(unit("Lord")), catalogue(unit("Khan"), id="south"), game=game)
    assert done.points(force(force(pick("Khan"), id="Allies", book="south"))) == 7
    assert done.points(force(force(pick("Lord"), id="Allies"), book="south")) == 0
