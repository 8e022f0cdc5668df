"""The interpreter and a plain Python statement of the Nippon list give the same answers."""

from random import Random

import pytest
from hypothesis import given, settings

import orbat
from support import nippon_rules as rules
from support.nippon_armies import ENTRIES, FAULTS, armies, legal_armies, random_army, roster_text
from support.nippon_rules import Army, Regiment, Unit, judge

EVERY_OPTION = [*(rules.EQUIPMENT | rules.RIDDEN | rules.MAGIC), *rules.COMMAND]
MAGIC_THAT_GOES_TOGETHER = ["Fox Charm", "Moon Amulet", "Jade Armour", "Dawn Blade"]


@pytest.fixture(scope="module")
def nippon():
    return orbat.load("nippon")


def assert_agreement(book, army):
    text, expected = roster_text(army), judge(army)
    report = book.check(text).to_dict()
    said = "\n".join([text, str(expected.faults), *(finding["message"] for finding in report["findings"])])
    assert report["verdict"] == expected.verdict, said
    if "not offered" not in expected.faults:
        assert report["costs"] == {"points": expected.total}, said
        assert report["categories"] == expected.categories, said


@settings(max_examples=150)
@given(legal_armies())
def test_they_agree_on_legal_armies(nippon, army):
    assert judge(army).verdict == "legal"
    assert_agreement(nippon, army)


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_they_agree_on_armies_with_a_fault(nippon, fault):
    alone = []

    @settings(max_examples=20)
    @given(armies(fault))
    def compare(army):
        faults = judge(army).faults
        assert fault in faults
        alone.append(faults == {fault})
        assert_agreement(nippon, army)

    compare()
    # Beside a second fault, a rule that the rulebook lacks would not change the verdict.
    assert sum(alone) >= len(alone) / 3


@pytest.mark.parametrize(
    "fault", [each for each in FAULTS if each.startswith(("over", "too much", "too little"))]
)
@pytest.mark.parametrize("seed", range(5))
def test_half_a_point_of_the_limit_decides(nippon, fault, seed):
    within, beyond = (random_army(Random(seed), fault, at_the_edge) for at_the_edge in (True, False))
    assert (within.units, within.allies) == (beyond.units, beyond.allies)
    assert abs(within.limit - beyond.limit) == 0.5
    assert [nippon.check(roster_text(army)).verdict for army in (within, beyond)] == ["legal", "illegal"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ENTRIES)
def test_they_agree_on_every_option_of_every_entry(nippon, name):
    if isinstance(ENTRIES[name], Regiment):
        units = [Unit(name, 5, [option], []) for option in EVERY_OPTION]
        units += [Unit(name, 5, ["Standard Bearer", standard]) for standard in rules.MAGIC_STANDARDS]
        units += [Unit(name, 5, [], [option]) for option in (*rules.MAGIC, "Pistol", "Dragon")]
        units += [Unit(name, size, [], champion) for size in range(1, 6) for champion in (None, [])]
    else:
        units = [Unit(name, None, [option]) for option in EVERY_OPTION]
        units += [Unit(name, None, MAGIC_THAT_GOES_TOGETHER[:count]) for count in (2, 3, 4)]
    for unit in units:
        army = Army(3000, [Unit("Ashigaru", 150)], special_characters_agreed=True)
        army.units += [] if name == "Daimyo" else [Unit("Daimyo")]
        army.units += [unit] if name in rules.NIPPON else []
        army.allies = {contingent: [unit] for contingent, entries in rules.ALLIES.items() if name in entries}
        assert_agreement(nippon, army)


def test_the_plain_rules_give_the_figures_of_the_list():
    army = Army(1000, [Unit("Daimyo"), Unit("Ashigaru Handgunners", 4, ["Padded Armour"], ["Fox Charm"])])
    assert judge(army).categories["Characters"] == 111 + (30 + 3 + 2 + 10)
    army.units[1] = Unit("Samurai", 20, ["Spear", "Standard Bearer"])
    assert judge(army).categories["Regiments"] == 21 * 10.5
