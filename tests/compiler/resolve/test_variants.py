"""House rules reach every clause, and one that cannot is refused with every place involved."""

import pytest

from support.books import broken, checker, resolved

COMMON = """category Core, Rare, Allies
kind Gear, Elite
setting Legends: no
table of items is Gear
  | name  | points |
  | Spear | 1      |
  | Bow   | 2      |
kind Regiment in Core
  rule "Size": unit ≥ 5 models
    say "Five at least."
  each model may take one of Gear
rule "Rare": Rare ≤ 25%
"""
BOOK = """rulebook "Home"
use "common"
amend Spear
  cost 3 points
unit Levy is Regiment
  id "levy-1"
  cost 4 points per model
  limit 0 to 3
unit Scouts is Regiment, Elite
  cost 8 points per model
  has Bow
  replace rule "Size": unit ≥ 3 models
unit Hero in Rare
  cost 100 points
  may take Spear at 5 points
force Band in Allies
  from "hills": Core, Rare
rule "Led": Hero ≤ 1 unless Legends
"""
HILLS = """rulebook "Hills"
use "common"
unit Clan is Regiment
  cost 6 points per model
unit Hero in Rare
  cost 40 points
rule "Led": Hero = 1
"""


def over_home(*changes):
    return [BOOK, *(f'variant "V"\n{change}' for change in changes)], {"common": COMMON, "hills": HILLS}


def judged(roster, *changes):
    texts, others = over_home(*changes)
    outcome = checker(*texts, **others).check(f"Points: 1000\n{roster}")
    return outcome.costs["points"], broken(outcome)


@pytest.mark.parametrize(
    ("changes", "roster", "expected"),
    [
        ([], "5 Levy: Spear\nBand\n  5 Clan: Spear", (70, [])),
        (["amend Spear\n  cost usual + 1"], "5 Levy: Spear\nBand\n  5 Clan: Spear", (80, [])),
        (["amend each Regiment\n  cost usual + 1 point per model"], "5 Levy\nBand\n  5 Clan", (60, [])),
        (["amend Levy\n  cost usual × 2 per model"] * 2, "5 Levy", (80, [])),
        (["amend Levy\n  cost 1 per model", "amend Levy\n  cost 2 per model"], "5 Levy", (10, [])),
        (['amend "levy-1"\n  cost 1 per model'], "5 Levy", (5, [])),
        (['amend Hero from "hills"\n  cost 1'], "Hero\nBand\n  Hero", (101, [])),
        (['ban Hero from "hills"'], "Band\n  Hero", (40, ["ban"])),
        (["ban Hero", "drop ban Hero"], "Hero", (100, [])),
        (
            ["amend Spear\n  charged to Rare", "amend Spear\n  drop charged to Rare"],
            "90 Levy: Spear",
            (630, []),
        ),
        (
            ["item Kit\n  brings Spear\namend Hero\n  may take Kit", "amend Kit\n  drop brings Spear"],
            "Hero: Kit",
            (100, []),
        ),
        (["amend Band\n  may not take Core"], "Band\n  5 Clan", (30, ["not-offered"])),
        (
            ["define fee(n): n + 1\namend Hero\n  cost fee(4)", *["replace define fee(x): usual × x"] * 2],
            "Hero",
            (80, []),
        ),
        (["ban Hero"], "Band\n  Hero", (40, [])),
        (['amend Bow from "hills"\n  cost 1'], "5 Levy: Bow\nBand\n  5 Clan: Bow", (65, [])),
        (['drop rule "Size" from "hills"'], "Band\n  1 Clan", (6, [])),
        (['drop rule "Size" from "hills"'], "1 Levy", (4, ["Size"])),
        (["set points limit: 10 when Legends"], "Hero\n230 Levy", (1020, ["over-limit"])),
        (["set points limit: 10 when Legends"], "Legends: yes\n5 Levy", (20, ["over-limit"])),
        (["amend Levy\n  may take up to 12 points of Gear"], "5 Levy: Bow", (30, [])),
        (["amend Levy\n  may take up to 12 points of Gear"], "5 Levy: Spear", (35, ["offer"])),
        (['rule "Cap": Hero ≤ 1', 'rule "Cap": Levy ≤ 1'], "5 Levy\n5 Levy", (40, ["Cap"])),
        (["ban Allies"], "Band\n  Hero", (40, ["ban"])),
        (['replace rule "Size": unit ≥ 10 models'], "3 Scouts\n10 Levy", (64, ["exception"])),
        (['replace rule "Size": unit ≥ 10 models'], "Band\n  9 Clan", (54, ["Size"])),
        (['drop rule "Size"'], "2 Scouts", (16, ["Size"])),
        (['drop rule "Size"', 'replace rule "Size": unit ≥ 2 models'], "1 Levy", (4, ["Size"])),
        (['replace rule "Size": usual unless unit has Bow'], "1 Levy: Bow", (6, [])),
        (['replace rule "Size": usual unless unit has Bow'], "1 Levy", (4, ["Size"])),
        (['amend each Regiment\n  drop rule "Size"'], "1 Scouts", (8, [])),
        (['drop rule "Led"'], "2 Hero", (200, [])),
        (['army\n  drop rule "Rare"\nset Legends: yes'], "3 Hero", (300, [])),
        (["set Legends: no"], "Legends: yes\n2 Hero", (200, ["Led"])),
        (["set points limit: 200"], "Hero", (100, ["Rare"])),
        (["amend Hero\n  in Core"], "Legends: yes\n3 Hero", (300, [])),
        (["amend Scouts\n  has no Bow\nban Bow"], "3 Scouts", (24, [])),
        (["amend Scouts\n  is not Elite\nban Elite"], "3 Scouts", (24, [])),
        (["amend Levy\n  is Elite\nban Elite"], "5 Levy", (20, ["ban"])),
        (["amend Regiment\n  may not take Bow"], "Band\n  5 Clan: Bow", (32, ["not-offered"])),
        (["amend Levy\n  replace each model may take any of Gear"], "5 Levy: Bow, Spear", (45, [])),
        (["amend Hero\n  replace may take Spear at usual × 2"], "Hero: Spear", (106, [])),
        (["amend Levy\n  limit round up (usual / 2)"], "5 Levy\n5 Levy\n5 Levy", (60, ["limit"])),
        (["amend each Regiment\n  limit usual + 1"], "3 Scouts\n3 Scouts", (48, [])),
        (["item Sling is Gear\n  cost 1"], "Band\n  5 Clan: Sling", (35, [])),
        (["unit Mob is Regiment\n  cost 1 per model", "amend Mob\n  cost 2 per model"], "5 Mob", (10, [])),
    ],
)
def test_a_change_takes_effect(changes, roster, expected):
    assert judged(roster, *changes) == expected


@pytest.mark.parametrize(
    ("change", "words", "places"),
    [
        ('drop rule "Sise"', 'Did you mean "Size"?', 1),
        ('drop advice "Size"', "is a rule", 2),
        ("amend Levvy\n  limit 1", "Did you mean Levy?", 1),
        ("amend Clan\n  limit 1", 'from "book"', 1),
        ("amend Levy", "amends nothing", 1),
        ("amend Levy\n  limit 1\namend Levy\n  limit 2", "Two lines set the limit", 2),
        ("amend each Regiment\n  limit 1\namend Levy\n  limit 2", "Two lines set the limit", 2),
        ('drop rule "Size"\nreplace rule "Size": yes', 'Two lines set the rule "Size"', 2),
        ('drop rule "Rare"\narmy\n  drop rule "Rare"', 'Two lines set the rule "Rare"', 2),
        ("set Legends: yes\nset Legends: no", "Two lines set Legends", 2),
        ("set points limit: 1\nset points limit: 2", "Two lines set the limit", 2),
        ("amend Hero\n  may take Bow\n  may not take Bow", "whether Bow may be taken", 2),
        ("ban Hero\nban Hero", "banned twice", 2),
        ("kind Ghost\nban Ghost", "bans nothing", 1),
        ("drop ban Hero", "no `ban Hero` to drop", 1),
        ("amend Hero\n  limit usual + 1", "no usual limit", 1),
        ("amend Spear\n  in Rare", "charged to Rare", 1),
        ("replace define fee: 1", "Nothing is called fee", 1),
        ("define fee: 1\nreplace define fee: 2", "Two lines say what fee is", 2),
        ("set Legends: 3", "yes or no", 1),
        ("amend Regiment\n  cost 1 per model", "amend each Regiment", 1),
        ("amend Levy\n  cost 40 points", "per model", 2),
        ("amend Hero\n  may not take Bow", "No offer of Hero lists Bow", 1),
        ("amend Hero\n  has no Bow", "does not come with Bow", 1),
        ("amend Hero\n  is not Elite", "is no Elite", 1),
        ("amend Hero\n  replace may take Bow", "No offer of Hero", 1),
        ("kind Ghost\namend Ghost\n  limit 1", "changes nothing", 1),
        ("unit Levy in Core", "declared twice", 2),
        ("amend Levy\n  may take Bow at 1 point", "Start both lines with `each model`", 2),
        ("amend Levy\n  each model may take any of Gear", "Write `replace` in front", 2),
        ("amend Hero\n  may take any number of Spear", "Write `replace` in front", 2),
        ('rule "Rare": Rare ≤ 40%', "Write `replace rule`", 2),
        ('amend Levy\n  rule "size": unit ≥ 3 models', "Write `replace rule`", 2),
        ("amend Levy\n  charged to Rare", "Write `in Rare`", 1),
        ('amend Band\n  from "hills": Core', "all of this, and more", 2),
        ('ban Bow from "hills"', "also in Home", 1),
        ('drop rule "Led" from "hills"', "army-wide rules do not apply", 1),
    ],
)
def test_a_change_that_cannot_apply_is_refused(change, words, places):
    texts, others = over_home(change)
    resolution = resolved(*texts, **others)
    assert resolution.ruleset is None
    (problem,) = resolution.problems
    assert (words in str(problem), 1 + len(problem.related)) == (True, places), str(problem)


def test_a_hidden_price_is_warned_of_and_left_undecided():
    texts, others = over_home("amend Spear\n  cost 9 points")
    outcome = checker(*texts, **others).check("Points: 1000\nHero: Spear")
    assert (outcome.verdict, outcome.costs["points"]) == ("undecided", 105)
    assert "does not reach Hero" in resolved(*texts, **others).problems[0].message


def test_a_price_that_a_nearer_offer_hides_is_warned_of():
    texts, others = over_home("kind Lord\namend Hero\n  is Lord", "amend Lord\n  may take Spear at 1 point")
    outcome = checker(*texts, **others).check("Points: 1000\nHero: Spear")
    assert outcome.costs["points"] == 105
    assert (outcome.verdict, [each.code for each in outcome.findings]) == (
        "undecided",
        ["exception"],
    )


def test_a_dropped_ban_is_dropped_for_allies_too():
    files = {"common": f"{COMMON}ban Bow", "hills": HILLS}
    book = checker(BOOK, 'variant "V"\ndrop ban Bow', **files)
    assert book.check("Points: 1000\nBand\n  5 Clan: Bow").verdict == "legal"


def test_a_rulebook_may_change_its_ally():
    book = checker(f'{BOOK}amend Hero from "hills"\n  cost 1', common=COMMON, hills=HILLS)
    assert book.check("Points: 1000\nHero\nBand\n  Hero").costs["points"] == 101


def test_a_finding_names_its_file_and_the_rule_it_replaced():
    texts, others = over_home('replace rule "Size": unit ≥ 10 models')
    (finding,) = checker(*texts, **others).check("Points: 1000\n5 Levy").findings
    assert (finding.source.where, finding.replaces.where, finding.say) == (
        "variant1.orbat:2",
        "common.orbat:9",
        "",
    )


PACK = 'variant "Pack" of "home", "hills"\n'
FILES = {"home": BOOK, "hills": HILLS, "common": COMMON}


def test_one_pack_serves_several_books():
    pack = PACK + 'ban Clan\namend Levy\n  cost 1 per model\ndrop rule "Led" from "hills"'
    outcome = checker('variant "V" of "hills"', pack, **FILES).check("Points: 100\n5 Clan")
    assert broken(outcome) == ["ban"]
    assert checker('variant "V" of "home"', pack, **FILES).check("5 Levy").costs["points"] == 5


@pytest.mark.parametrize("change", ["amend Hero\n  cost 1", 'drop rule "Led"'])
def test_a_target_in_two_of_its_books_is_ambiguous(change):
    (problem,) = resolved('variant "V" of "home"', PACK + change, **FILES).problems
    assert {span.source.name for _, span in problem.related} == {"home.orbat", "hills.orbat"}


def test_a_variant_of_another_book_is_refused():
    (problem,) = resolved('variant "V" of "hills"', 'variant "W" of "home"', **FILES).problems
    assert "not of hills.orbat" in problem.message


def test_two_libraries_that_amend_one_price_clash():
    files = {name: f'use "common"\namend Bow\n  cost {cost}' for name, cost in (("a", 1), ("b", 2))}
    (problem,) = resolved('rulebook "T"\nuse "a"\nuse "b"', common=COMMON, **files).problems
    assert problem.code == "clash"


def test_an_empty_pack_brings_in_nothing_of_its_other_books():
    other = 'rulebook "Other"\ncurrency Gold\nsetting Year: 1'
    ruleset = resolved(
        'variant "V" of "home"', 'variant "P" of "home", "other"', other=other, **FILES
    ).ruleset
    assert (ruleset.currencies, [each.symbol.name for each in ruleset.settings]) == (("points",), ["Legends"])


def test_a_later_variant_changes_a_stat_later():
    book = 'rulebook "T"\ncategory Core\nstat W\nunit Ogre in Core\n  profile W 3\n  set W: usual + 1'
    variant = 'variant "V"\nuse "aaa"\nrule "W": W of Ogre = 8'
    book = checker('variant "B" of "mid"', variant, mid=book, aaa='use "mid"\namend Ogre\n  set W: usual × 2')
    assert book.check("Points: 1\nOgre").verdict == "legal"
