"""Every change of meaning is told, in a player's words, and nothing else is."""

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbat.model.ruleset import Book, ResolvedEntry, Ruleset, Setting
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.counterparts import Counterparts, Signatures
from orbat.tools.diff.summary import summarise
from support.books import resolved

BOOK = """\
rulebook "Marches"
use "armoury"
category Characters, Regiments, Allies
stat W, Save
currency Support
setting Year: 1200
setting Enemy: one of Orcs, Undead, Elves
rule "Allies": allies ≤ 25%
  say "A quarter."
advice "Full": points spent ≥ 90%
define Wage: 2 points + price of unit
define Elite: (Guard, Marshal)
rule "Elite": count of Elite ≤ 4
show "Wounds": sum of W in army
set Support limit: 5
ban Levy when Year > 1300
kind Mounted
kind Regiment in Regiments
  rule "Size": unit ≥ 5 models
  may take Banner at Wage
unit Marshal in Characters
  cost 100 points + 1 Support
  profile W 3, Save "4+"
  limit 1
  has Sword
  may take up to 2 of Relic
  may swap Sword for Spear
  may take Horse
    may take Shield
  is Mounted when this has Horse
unit Levy is Regiment
  id "levy-1"
  aka Peasants
  cost 4.5 points per model
  each model may take Spear, Shield
  note "Farmers."
unit Guard is Regiment
  cost 9 points per model
  each model may take one of Spear, Sword
unit Scouts is Regiment
  cost 6 points per model
  replace rule "Size": unit ≥ 3 models
item Horse
  cost 10 points
  charged to Characters
  set W of parent: usual + 1
item Banner
  brings Drum
item Drum
force Friends in Allies
  from "hills": Troops
force Partner
  from "hills" whole
  set points limit: 50%
"""
FILES = {
    "book": BOOK,
    "armoury": """\
kind Relic
item Ring is Relic
  cost 20 points
item Crown is Relic
  cost 30 points
table of items
  | name   | points |
  | Sword  | 2      |
  | Spear  | 1      |
  | Shield | free   |
""",
    "hills": 'rulebook "Hills"\ncategory Troops\nunit Clan in Troops\n  cost 7 points per model\n',
    "coast": 'rulebook "Coast"\ncategory Troops\nunit Crew in Troops\n',
}


def ruleset(files, *variants):
    others = {name: text for name, text in files.items() if name != "book"}
    resolution = resolved(files["book"], *variants, **others)
    assert resolution.ruleset, [str(problem) for problem in resolution.problems]
    return resolution.ruleset


def edited(*edits):
    files = dict(FILES)
    for old, new in edits:
        [name] = [name for name, text in files.items() if old in text]
        files[name] = files[name].replace(old, new)
    return files


def lines(old, new, *variants):
    return summarise(RulesetDiff(ruleset(old), ruleset(new, *variants)))


# Each edit, by the field of the model that it reaches.
EDITS = [
    ("costs", "4.5 points", "4 points", "Levy: 4.5 → 4 points per model"),
    ("costs", "1 Support", "2 Support", "Marshal: 100 points + 1 Support → 100 points + 2 Support"),
    ("costs", "| free ", "| 3    ", "Shield: free → 3 points"),
    ("books", "7 points", "8 points", "Hills, Clan: 7 → 8 points per model"),
    (
        "costs",
        "6 points per model",
        "6 points for all models",
        "Scouts: 6 points per model → 6 points for all models",
    ),
    ("sized", "6 points per model", "6 points", "Scouts: 6 points per model → 6 points"),
    ("army", "≤ 25%", "≤ 40%", "rule Allies: 25% → 40%"),
    ("rules", "≤ 25%", "< 25%", "rule Allies: allies ≤ 25% → allies < 25%"),
    ("rules", "≤ 25%", "≤ 25% when Year = 1", "rule Allies: allies ≤ 25% → allies ≤ 25% when Year = 1"),
    ("rules", "A quarter.", "A fourth.", 'wording of rule Allies: "A quarter." → "A fourth."'),
    ("rules", "≥ 5 models", "≥ 4 models", "every Regiment except Scouts: rule Size: 5 → 4 models"),
    ("rules", 'advice "Full": points spent ≥ 90%\n', "", "dropped advice Full: points spent ≥ 90%"),
    ("rules", "(Guard, Marshal)", "(Guard, Levy)", "count of Elite: (Guard, Marshal) → (Guard, Levy)"),
    ("offers", "Wage: 2", "Wage: 3", "Wage: 2 → 3 points + price of unit"),
    ("offers", "at Wage", "at 5 points", "every Regiment: price of Banner: Wage → 5 points"),
    ("offers", "2 of Relic", "3 of Relic", "Marshal: may take up to 2 of Relic → may take up to 3 of Relic"),
    ("offers", "take Spear, Shield", "take Spear", "Levy: each model may no longer take Shield"),
    ("offers", "take Spear, Shield", "take Spear, Shield, Sword", "Levy: each model may now take Sword"),
    ("offers", "of Spear, Sword", "of Spear", "Guard: may no longer take Sword"),
    ("offers", "for Spear", "for 2 Spear", "Marshal: may swap Sword for Spear → may swap Sword for 2 Spear"),
    (
        "offers",
        "each model may take Spear, Shield",
        "each model may take one of Spear, Shield",
        "Levy: each model may take Spear, Shield → each model may take one of Spear, Shield",
    ),
    (
        "offers",
        "    may take Shield",
        "    must take Shield",
        "Marshal: may take Horse (then: may take Shield) → may take Horse (then: must take Shield)",
    ),
    ("limits", "  limit 1\n", "  limit 1 to 2\n", "Marshal: limit 1 → 1 to 2"),
    ("categories", "Marshal in Characters", "Marshal in Allies", "Marshal: category Characters → Allies"),
    ("charges", "  charged to Characters\n", "", "Horse: charged to Characters → none"),
    ("kinds", "Guard is Regiment", "Guard is Regiment, Mounted", "Guard: is now Mounted"),
    ("second_categories", "Guard is Regiment", "Guard is Regiment, Allies", "Guard: is now Allies"),
    (
        "conditional_kinds",
        "this has Horse",
        "this has Ring",
        "Marshal: is Mounted when this has Horse → is Mounted when this has Ring",
    ),
    ("has", "has Sword", "has 2 Sword", "Marshal: has Sword → has 2 Sword"),
    ("brings", "  brings Drum\n", "", "Banner: no longer brings Drum"),
    ("defaults", "has Sword", "has Sword\n  default Horse", "Marshal: new default: Horse"),
    ("profile", 'Save "4+"', 'Save "3+"', "Marshal: Save: 4+ → 3+"),
    ("stat_changes", "usual + 1", "usual + 2", "Horse: set W of parent: usual + 1 → usual + 2"),
    ("shows", "sum of W", "greatest W", "show Wounds: sum of W in army → greatest W in army"),
    ("akas", "Peasants", "Peasants, Serfs", "Levy: new aka: Serfs"),
    ("one_unit", "kind Relic", "kind Relic\n  is one unit", "every Relic: new one unit with every: Relic"),
    ("unlocks", "unit Guard", "Levy unlocks 1 Guard\nunit Guard", "new Levy unlocks: 1 Guard"),
    ("ids", '  id "levy-1"\n', "", "Levy: dropped id: levy-1"),
    ("prints", 'note "Farmers."', 'note "Farmers."\n  hide profile', "Levy: new hide: profile"),
    ("notes", "Farmers.", "Herders.", 'Levy: note: "Farmers." → "Herders."'),
    ("bans", "Year > 1300", "Year > 1250", "ban: Levy when Year > 1300 → Levy when Year > 1250"),
    ("set_limits", "limit: 50%", "limit: 60%", "Partner: points limit: 50% → 60%"),
    ("set_limits", "limit: 5\n", "limit: 6\n", "Support limit: 5 → 6 Support"),
    ("symbol", "item Drum", "model Drum", "Drum: sort: item → model"),
    ("main", '"Marches"', '"Borders"', "title: Marches → Borders"),
    ("entries", "item Drum", "item Drum\nitem Orb is Relic\n  cost 5", "Orb: new item (5 points; is Relic)"),
    ("entries", "item Crown is Relic\n  cost 30 points\n", "", "Crown: removed"),
    ("default", "Year: 1200", "Year: 1350", "setting Year: 1200 → 1350 unless agreed otherwise"),
    (
        "fixed",
        "Year: 1200",
        "Year: 1200\nset Year: 1200",
        "setting Year: 1200 unless agreed otherwise → 1200, fixed",
    ),
    ("choices", ", Elves", "", "choices of setting Enemy: Orcs, Undead or Elves → Orcs or Undead"),
    (
        "settings",
        "kind Mounted",
        "kind Mounted\nsetting Siege: no",
        "new setting Siege: no unless agreed otherwise",
    ),
    ("currencies", "currency Support", "currency Support, Gold", "new currency: Gold"),
    (
        "points_name",
        "currency Support",
        "currency Support\ncurrency Gold as points",
        "new currency: Gold as points",
    ),
    (
        "hidden_currencies",
        "currency Support",
        "currency Support as hidden",
        "currency: Support → Support as hidden",
    ),
    ("stats", "stat W,", "stat Ld, W,", "new stat: Ld"),
]
LONGER_EDITS = [
    (
        "whole",
        '"hills" whole',
        '"coast" whole',
        ["Partner: a whole army of: Hills → Coast", "new allied book: Coast"],
    ),
    ("rolls", 'Save "4+"', "Save 4", ["stat: Save, a dice roll → Save"]),
    (
        "rules",
        'advice "Full"',
        'rule "Full"',
        ["new rule Full: points spent ≥ 90%", "dropped advice Full: points spent ≥ 90%"],
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(("field", "old", "new", "expected"), [*EDITS, *LONGER_EDITS])
def test_an_edit_is_told_once(field, old, new, expected):
    after = edited((old, new))
    assert lines(FILES, after) == ([expected] if isinstance(expected, str) else expected)
    assert lines(after, FILES)


def test_every_field_of_the_model_has_an_edit():
    """A new field needs a line in tools/diff/properties.py and an edit above, if it can change a verdict."""
    fields = {
        field.name for model in (ResolvedEntry, Book, Setting, Ruleset) for field in attrs.fields(model)
    }
    provenance = {"book", "variants", "tests", "warnings", "fingerprint", "companions"}
    indexes_of_the_entries = {"required", "teams"}
    derived_from_clauses = {
        "has_withdrawals",
        "hidden",
        "without_exceptions",
        "doubts",
        "unlock_rule",
        "limited_with",
    }
    assert fields - provenance - indexes_of_the_entries - derived_from_clauses == {
        edit[0] for edit in (*EDITS, *LONGER_EDITS)
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("allies ≤ 25%", "ALLIES   <=   (25%)  # a comment"),
        ("allies ≤ 25%", "25% ≥ allies"),
        ("unit Guard", "unit GUARD"),
        ('rule "Allies"', 'rule "allies"'),
        ("4.5 points", "4.50"),
        ("cost 9 points", "cost 4 points + 5 points"),
        ("100 points + 1 Support", "1 Support + 100 points"),
        ("Characters, Regiments, Allies", "Allies, Characters\ncategory Regiments"),
        ("take Spear, Shield", "take Shield\n  each model may take any of Spear"),
        ("of Spear, Sword", "of Sword, Spear"),
        ("2 of Relic", "2 of Crown, Ring"),
        ("Banner at Wage", "Banner at price of unit + 2 points"),
        ("Elite ≤ 4", "(Marshal, Guard) ≤ Most\ndefine Most: 4"),
        ("  | Shield | free   |", "item Shield"),
        ("  | Spear  | 1      |\n  | Shield | free   |", "  | Shield | 0 |\nitem Spear\n  cost 1 point"),
        ("  limit 1\n  has Sword", "  has Sword\n  limit 1"),
        ("item Drum", 'item Drum\ntest "New"\n  Marshal\n  expect legal'),
    ],
)
def test_another_way_to_write_the_same_is_no_change(old, new):
    assert lines(FILES, edited((old, new))) == []


TESTS = [
    *(
        f"count of (Ring {how} {other}) ≤ 1"
        for how in ("in", "with", "without", "except")
        for other in ("Marshal", "Levy")
    ),
    *(
        f"{measure} Levy ≤ 1"
        for measure in (
            "count of",
            "models of",
            "units of",
            "points of",
            "Support of",
            "price of",
            "list price of",
            "W of",
            "distinct",
            "sum of W in",
            "least W in",
            "distinct W in",
            "sum of Save in",
            "count of copies of",
        )
    ),
    *(f"Year {sign} 1" for sign in "≤<≥>=≠"),
    *(f"Year {sign} 2 = 1" for sign in "+-×/"),
    *(f"{rounding} (Year) = 1" for rounding in ("round", "round up", "round down")),
    *(f"Year = 1 {word} Levy = 1" for word in ("and", "or", "when", "unless")),
    *(
        f"Levy ≤ {bound}"
        for bound in ("1 per 2 Guard", "2 per 1 Guard", "1 per 2 Guard rounded up", "1 per 2 Scouts")
    ),
    *(
        f"each {each}: this has {item}"
        for each in ("unit in army", "x in army")
        for item in ("Ring", "Crown")
    ),
    *(
        "2 / Year = 1",
        "Enemy is Orcs",
        "Enemy is Elves",
        "Levy matches Guard",
        "Levy matches Scouts",
        "yes",
        "no",
    ),
    *(f"(if Year = 1 then {then} else {otherwise}) = 1" for then, otherwise in ("12", "21")),
    *(f"count of (Levy where (W = {wounds})) = 1" for wounds in "12"),
]


def test_no_two_expressions_that_differ_in_any_part_mean_the_same():
    rules = "".join(f'rule "R{place}": {test}\n' for place, test in enumerate(TESTS))
    book = ruleset(FILES, f'variant "V"\n{rules}')
    signatures = Signatures(Counterparts(book, book))
    found = {signatures.of(rule.test) for rule in book.main.army.rules if rule.name.startswith("R")}
    assert len(found) == len(TESTS)


@given(st.randoms())
def test_statements_in_any_order_are_no_change(random):
    heading, *statements = BOOK.replace("\n ", "\0").splitlines()
    random.shuffle(statements)
    assert lines(FILES, FILES | {"book": "\n".join([heading, *statements]).replace("\0", "\n ")}) == []


def test_an_entry_that_moves_to_a_library_is_no_change():
    assert lines(FILES, edited(("item Drum\n", ""), ("kind Relic\n", "kind Relic\nitem Drum\n"))) == []


def test_an_id_follows_a_rename():
    after = edited(("unit Levy", "unit Militia"), ("ban Levy", "ban Militia"), ("4.5 points", "4 points"))
    assert lines(FILES, after) == ["Levy: renamed Militia", "Militia: 4.5 → 4 points per model"]


def test_an_id_may_be_the_old_name():
    after = edited(("unit Scouts is Regiment", 'unit Rangers is Regiment\n  id "Scouts"'))
    assert lines(FILES, after) == ["Scouts: renamed Rangers", "Rangers: new id: Scouts"]


def test_without_an_id_a_rename_is_one_entry_less_and_one_more():
    assert lines(FILES, edited(("unit Scouts", "unit Rangers"))) == [
        "Rangers: new unit (6 points per model; in Regiments; is Regiment)",
        "Scouts: removed",
    ]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("amend Levy\n  cost usual - 0.5 points per model", "Levy: 4.5 → 4 points per model"),
        (
            "amend each Regiment\n  cost usual + 1 point per model",
            "every Regiment: now costs usual + 1 point per model "
            "(for example Levy: 4.5 → 5.5 points per model)",
        ),
        ("amend Regiment\n  has Drum", "every Regiment: now has Drum"),
        ("amend Regiment\n  may not take Banner", "every Regiment: may no longer take Banner at Wage"),
        ("amend Marshal\n  may not take Ring", "Marshal: may no longer take Ring"),
        (
            "amend Guard\n  cost 8 points per model when Year > 1",
            "Guard: 9 points per model → 8 points per model when Year > 1, otherwise 9 points per model",
        ),
        ("ban Relic", "new ban: Relic"),
    ],
)
def test_a_variant_is_told_by_what_it_does(change, expected):
    assert lines(FILES, FILES, f'variant "Club"\n{change}') == [expected]


def test_the_data_has_a_change_for_each_entry():
    after = ruleset(FILES, 'variant "Club"\namend each Regiment\n  limit 2')
    changes = RulesetDiff(ruleset(FILES), after).changes
    assert [(each.entry.symbol.name, each.label, each.old, each.new) for each in changes] == [
        (name, "limit", "any number", "2") for name in ("Levy", "Guard", "Scouts")
    ]


def test_the_order_of_stat_changes_counts_only_where_it_changes_the_result():
    def book(*changes):
        return {"book": 'rulebook "B"\nstat W\n' + "".join(f"item {each}\n" for each in changes)}

    add, more = "Ring\n  set W of parent: usual + 1", "Orb\n  set W of parent: usual + 2"
    double = "Belt\n  set W of parent: usual × 2"
    assert lines(book(add, more, double), book(more, add, double)) == []
    [line] = lines(book(add, double), book(double, add))
    assert line.startswith("order of changes to W: set W of parent: usual + 1, then")


def test_the_order_of_offers_counts_where_the_first_sets_the_price():
    def book(*offers):
        return {"book": 'rulebook "B"\nsetting Year: 1\nitem Bow\nunit Lord\n' + "".join(offers)}

    early, late = "  may take Bow at 1 when Year < 9\n", "  may take Bow at 2 when Year > 3\n"
    [line] = lines(book(early, late), book(late, early))
    assert line.startswith("Lord: price of Bow: 1 point when Year < 9, otherwise 2 points")


def test_namesakes_in_two_books_are_kept_apart():
    files = edited(("unit Clan", "unit Guard"))
    own, allied = (ruleset(files, f'variant "V"\nban Guard from "{book}"') for book in ("book", "hills"))
    assert summarise(RulesetDiff(own, allied)) == [
        'new ban: Guard from "hills"',
        'dropped ban: Guard from "book"',
    ]


def test_an_entry_that_two_books_no_longer_share_is_a_change():
    shared = edited(('rulebook "Hills"', 'rulebook "Hills"\nuse "armoury"'))
    apart = edited(('rulebook "Hills"', 'rulebook "Hills"\nuse "copy"')) | {"copy": FILES["armoury"]}
    assert any("armoury.orbat → copy.orbat" in line for line in lines(shared, apart))


def test_defines_that_double_at_each_step_are_compared_without_being_written_out():
    def book(first):
        chain = "".join(f"define D{step + 1}: D{step} + D{step}\n" for step in range(25))
        return {"book": f'rulebook "B"\ndefine D0: {first}\n{chain}rule "R": army ≤ D25 × 1 point'}

    assert lines(book(1), book(2)) == ["D0: 1 → 2"]
