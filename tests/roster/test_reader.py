"""What each way of typing is read as, and what is asked about."""

import pytest

from orbat.base import limits
from orbat.roster.questions import MAX_QUESTIONS
from support.books import checker
from support.typing_styles import nippon, shape

READER = nippon().reader


@pytest.mark.parametrize(
    ("text", "read_as"),
    [
        ("2x Samurai (15)\n15 Samurai x2\n2x15 Samurai", "2x15 Samurai; 2x15 Samurai; 2x15 Samurai"),
        (
            "Cannon (2)\nCannon - 2 pts\n90 - Cannon\n2. Cannon\n② Cannon",
            "2 Cannon; Cannon; Cannon; Cannon; Cannon",
        ),
        ("Daimyo 111\n20\tSamurai\t190\n| Cannon | 95 |", "Daimyo; 20 Samurai; Cannon"),
        ("Samurai - 20 models - 190\n1,000 Ashigaru", "20 Samurai; 1000 Ashigaru"),
        ("Daimyo (111)\n20 Samurai (190)\nCannon (2)", "Daimyo; 20 Samurai; 2 Cannon"),
        ("Shinobi 3x15\nCannon,3,285\nUnit of 20 Ashigaru", "3x15 Shinobi; 3 Cannon; 20 Ashigaru"),
        ("Daimyo:\nDragon\nSamurai Hero riding a Dragon", "Daimyo(Dragon); Samurai Hero(Dragon)"),
        ("Daimyo\nwith Lance\nand Jade Armour", "Daimyo(Lance, Jade Armour)"),
        ("Daimyo (General), on foot\nMagic items: Dawn Blade", "Daimyo(Dawn Blade)"),
        ("9 Samurai: Champion, Fox Charm", "9 Samurai(Champion(Fox Charm))"),
        ("Daimyo - Lance - [113 pts]\n30 Samurai - Spear - [315 pts]", "Daimyo(Lance); 30 Samurai(Spear)"),
        (
            "Cannon [95 pts]\nDaimyo: The Dawn Blade, Lance\nOni [60 pts]",
            "Cannon; Daimyo(Dawn Blade, Lance); Oni",
        ),
        ("DAIMYO: Lance\n9 Samurai (94.5 pts): 9 with Spear", "Daimyo(Lance); 9 Samurai(9 Spear)"),
        (
            "++ Characters [114 pts] ++\nDaimyo [114 pts]\n- Warhorse (Dawn Blade)\n-\nOni [60 pts]",
            "Daimyo(Warhorse, Dawn Blade); Oni",
        ),
        ("Unit,Type,Qty,Each\nDaimyo,Dragon,1.0,111\nOni,Monsters,2,60", "1 Daimyo(Dragon); 2 Oni"),
        ("Daimyo: no shield, Lance", "Daimyo(Lance)"),
        ("No.,Unit,Points\n1,Daimyo,111\n2,Cannon,95\n3,Oni,60", "Daimyo; Cannon; Oni"),
        ("#,Unit,Qty,Pts/model\n1,Daimyo,1,111\n2,Samurai,9,9.5\n3,Oni,2,60", "1 Daimyo; 9 Samurai; 2 Oni"),
        (
            '++ Characters ++\nDaimyo [113 pts]\nYour notes:\n- Lance [Book p. 213]\n"Old World Builder"',
            "Daimyo(Lance)",
        ),
        ("Daimyo - 2 Dispel Scrolls", "Daimyo(2 Dispel Scroll)"),
        ("*Daimyo*\n_20 Samurai_\n* *2 Cannon*", "Daimyo; 20 Samurai; 2 Cannon"),
        ("Daimyo on a Warhorse w/ Lance & Jade Armour", "Daimyo(Warhorse, Lance, Jade Armour)"),
        ("9 Samurai with champion with fox charm and musician", "9 Samurai(Champion(Fox Charm), Musician)"),
        ("9 Samurai\n  Spear, Yori", "9 Samurai(Spear, Yori)"),
        ("9 Samurai\nChampion\nFox Charm\nMusician", "9 Samurai(Champion(Fox Charm), Musician)"),
        ("Samurai [315pts]: 30x Samurai, 30x Spear", "30 Samurai(30 Spear)"),
        ("Cannon [x3]\n2 units of 15 Samurai\n1 Daimyo @ 111 Pts", "3 Cannon; 2x15 Samurai; 1 Daimyo"),
        ("Daimyo [114 pts]\n(Lance, Ki-Rin)\nWar Machines: none", "Daimyo(Lance, Ki-Rin)"),
        ("## Watch of the North\n## Characters [114 pts]\nDaimyo", "Daimyo"),
        ("Daimyo\nTemple Dog", "Daimyo; Temple Dog"),
        ("Daimyo\n- Temple Dog\n- Cannon", "Daimyo(Temple Dog); Cannon"),
        ("- Daimyo\n- Temple Dog", "Daimyo; Temple Dog"),
        ("• Daimyo\n◦ Temple Dog", "Daimyo(Temple Dog)"),
        ("1. Daimyo\n- Temple Dog\n2. Dragon", "Daimyo(Temple Dog); Dragon"),
        ("[list][*]Daimyo\n[list]\n[*]Ki-Rin\n[/list]\n[*]Dragon[/list]", "Daimyo(Ki-Rin); Dragon"),
        ("Daimyo\nMonsters\n- Temple Dog", "Daimyo; Temple Dog"),
        ("Daimyo\nMonsters\n  Temple Dog", "Daimyo; Temple Dog"),
        ("Characters: Daimyo\nMonsters: Dragon - 450", "Daimyo; Dragon"),
        ("Daimyo\n\nLance", "Daimyo; Lance"),
        ("111 - Daimyo\n 85 - Temple Dog", "Daimyo; Temple Dog"),
        ("Ashigaru [40pts]\n. 5x Ashigaru: 5x Sling\n. Musician", "5 Ashigaru(5 Sling, Musician)"),
        ("30 Samurai\n- 10 Samurai", "30 Samurai; 10 Samurai"),
        (
            "Empire Allies\n10 Halberdiers\nMusician\nGreat Cannon\nCannon",
            "Empire Allies(10 Halberdiers(Musician), Great Cannon); Cannon",
        ),
        ("Daimyo # with Lance\n# Cannon\n## Monsters\nOni", "Daimyo; Oni"),
        (
            "\ufeffDaimyo\r\n\u00a0\u00a0Ki\u2011Rin\r２０ Samu\u200drai：Spears",
            "Daimyo(Ki-Rin); 20 Samurai(Spear)",
        ),
    ],
)
def test_is_read_as(text, read_as):
    roster = READER.read(text)
    assert (shape(roster.items), roster.findings) == (read_as, [])


@pytest.mark.parametrize(
    ("text", "line", "asks"),
    [
        ("Cannon 2", 1, "What is `2`"),
        ("Cannon: 2", 1, "What is `2`"),
        ("Cannon 2 190 pts", 1, "What is `2 190 pts`"),
        ("95\tCannon", 1, "What is `95`"),
        ("Samurai - 20", 1, "How many models"),
        ("20 Samurai (180)", 1, "20 and 180"),
        ("20x Samurai (180)", 1, "20 and 180"),
        ("Daimyo: no shield but a Dragon", 1, "no shield but a Dragon"),
        (
            "3 Cannon (285 points)\nMONSTERS\nDaimyo (111 points)\n• 1x Lance\nDragon (450 points)",
            1,
            "or a unit?",
        ),
        ('++ Monsters ++\nOni [60 pts]\nYour notes: hi\n3 Cannon\n\n"Old World Builder"', 4, "puts notes"),
        ("Daimyo (111)\nSamurai (285)", 2, "as on other lines"),
        ("111 - Daimyo\n285 - 30 Samurai, FC", 2, "Did you mean Full Command"),
        ("Daimyo (100)", 1, "What is `(100)`"),
        ("Cannon 3,285", 1, "What is `3285`"),
        ("3 units of Shinobi", 1, "How many models"),
        ("Daimyo:\nLance\nDragon", 3, "Is Dragon for Daimyo"),
        ("Samurai of the North\n\nOni", 1, "It reads like Samurai"),
        ("Ashigaru spearmen\nDaimyo", 1, "It reads like Ashigaru"),
        ("Three Trolls\nOni", 1, "It holds a number"),
        ("Tournament pack: spring-open\nOni", 1, "`House rules: …`"),
        ("Oni\n##Dragon", 2, "part of the army"),
        ("Oni\n#3 Dragon", 2, "part of the army"),
        ("0 Cannon", 1, "is nothing"),
        ("Oni\n1.5 Cannon", 2, "1.5 Cannon"),
        ("Daimyo [111 pts] - 120", 1, "two prices"),
        ("Daimyo,\nTemple Dog", 2, "Is Temple Dog for Daimyo"),
        ("Daimyo\n\n- Temple Dog", 3, "Is Temple Dog for Daimyo"),
        ("Daimyo - 111\vTemple Dog", 1, "line or page break"),
        ("20 Samurai\n. 20x Samurai", 2, "again, or another unit"),
        ("Ashigaru\n. 5x Ashigaru\n. 6x Ashigaru: Bow", 3, "again, or another unit"),
        ("Monsters: Oni, Dragon", 1, "several units"),
        ("Daimyo (Lance", 1, "never closed"),
        ("Daimyo, Lance)", 1, "closes no bracket"),
        ("Daimyo: Lanse, Warhors", 1, "Did you mean Warhorse?"),
        ("Daimyo\n~~Cannon~~", 2, "~~Cannon~~"),
        ("Oni\n### Daimyo [111 pts]", 2, "take off the `#`"),
        ("Oni\n20 Samurai #2: Spear", 2, "Samurai #"),
        ("Daimyo\n100\nCannon", 2, "What is this number for?"),
        ("Daimyo\nCreated with 2 Cannon", 2, "Created"),
        ("Daimyo\n2 Monsters", 2, "Monsters"),
        ("Daimyo\nPoints: 1000", 2, "above the first unit"),
        ("Daimyo\nSpecial characters agreed: yes", 2, "above the first unit"),
        ("Points: 1000\nPoints: 2000\nDaimyo", 2, "given twice"),
        # None of these may pass for a title.
        ("Daimio\n\nOni", 1, "Did you mean Daimyo?"),
        ("++ Daimio [111 pts] ++\nOni", 1, "Did you mean Daimyo?"),
        ("Daimyo Takeda\nOni", 1, "It reads like Daimyo"),
        ("Warlord: Lance\nOni", 1, "Warlord"),
        ("Warlord\n- Temple Dog\nOni", 1, "Warlord"),
        ("• Trolls\n• Oni", 1, "Trolls"),
        ("Monsters\nTrolls\nOni", 2, "Trolls"),
        ("Trolls x3\nOni", 1, "Trolls"),
        ("Trolls 400\nOni", 1, "Trolls"),
        ("===\nTrolls - 400\nOni\n===", 2, "Trolls"),
        ("Pionts: 1000\nOni", 1, "`Points: …`"),
        ("Points 2000\nOni", 1, "`Points: …`"),
        ("House rule: club\nOni", 1, "`House rules: …`"),
        ("Special characters agreed\nOni", 1, "`Special Characters Agreed: …`"),
        ("Oni\nRocket Battery - 3", 2, "What is `3`"),
        ("Oni\n3 - Cannon", 2, "What is `3`"),
        ("Oni\nCannon [2]", 2, "What is `2`"),
        ("Oni\n### 40 Ashigari (200 pts)", 2, "part of the army"),
        ("Oni\n## 20 Ashigaru spearmen", 2, "part of the army"),
        ("Oni\n### Dragonn", 2, "part of the army"),
        ("30 Samurai\n- Champion with halberd", 2, "for Champion alone"),
        ("30 Samurai\n- Champion with Fox Charm and Longbow", 2, "for Champion alone"),
        ("30 Samurai with champion with halberd", 1, "for Champion alone"),
        ("2x Cannon\n. 1x Cannon", 2, "again, or another"),
        ("2x Ashigaru\n. 10x Ashigaru", 2, "again, or another"),
        ("Legends: yes\nOni", 1, "no header line called Legends"),
    ],
)
def test_is_asked_about(text, line, asks):
    outcome = nippon().check(text, 2000)
    assert outcome.verdict == "undecided"
    assert [each for each in outcome.findings if each.line == line and asks in each.message]


@pytest.mark.parametrize(
    "title",
    [
        "Watch of the North",
        "++ Samurai of the North ++",
        "Name: The Dragon Host",
        "Player: Aiko",
        "Spring Open 2026",
        "Date: 2026-03-01",
        "The 1st Army",
        "北の軍",
    ],
)
def test_a_line_above_the_first_unit_is_the_title(title):
    roster = READER.read(f"{title}\n  Daimyo\n  Oni")
    assert (roster.title, roster.findings, shape(roster.items)) == ([title.strip("+ ")], [], "Daimyo; Oni")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1234567890123 Cannon", "12 digits"),
        ("Daimyo - " + "9" * 5000, "12 digits"),
        ("Daimyo " + "(" * 10_000, "64 deep"),
        ("Daimyo: " + "Lance (" * 10_000, "64 deep"),
        ("(" * 10_000 + "Daimyo", "64 deep"),
        ("".join(" " * depth + "Daimyo\n" for depth in range(100)), "64 deep"),
        ("Oni\n" * (limits.PICKS + 1), "50,000 picks"),
        ("2 Canon\n" * 75_000, f"limit of {MAX_QUESTIONS}"),
        ("Oni\n" + "1\n" * 400_000, f"limit of {MAX_QUESTIONS}"),
    ],
    ids=range(9),
)
def test_past_a_limit_the_answer_names_it(text, says):
    outcome = nippon().check(text, 2000)
    assert outcome.verdict == "undecided"
    assert len(outcome.findings) <= MAX_QUESTIONS + 2
    assert [each for each in outcome.findings if each.code == "too-big" and says in each.message]


ODD_NAMES = checker(
    """
    rulebook "Odd names"
    category Core, Heroes
    currency Support
    kind Gear
    item Sword is Gear
    item Shield is Gear
    item "Sword and Shield" is Gear
    item "Sword, Great" is Gear
    item "Rune: Fire" is Gear
    item "Bow (Long)" is Gear
    item "+1 Attack" is Gear
    item "10 Point Harness" is Gear
    item "On Foot" is Gear
    item "Mark #3" is Gear
    item "Sword*" is Gear
    item "Sword [U]" is Gear
    item Knife is Gear
    item Barding is Gear
    item Horse is Gear
      may take Barding at 3 points
    unit Hero in Heroes
      may take any number of Gear
    unit "Hero, Mounted" in Heroes
    unit "88 Flak" in Core
    unit "Panzer 4" in Core
    unit "1. Kompanie" in Core
    unit "Cart with Oxen" in Core
    unit Man-at-Arms in Core
    unit "Knight of the Realm" in Core
    unit Wolf in Core
    unit Harpy in Core
    unit Spearmen in Core
    unit Élite in Core
    unit 足軽 in Core
    unit Стрельцы in Core
    unit Veterans in Heroes
      cost 5 points per model
    kind Left
      item Flag
        cost 5 points
      may take Flag
    kind Right
      item Flag
      may take Flag
    unit Centre is Left, Right in Core
    force Friends in Core
      from "north": Core
      from "south": Core
    army
      may take any number of Veterans as Core
    """,
    north='rulebook "North"\ncategory Core\nunit Scout in Core',
    south='rulebook "South"\ncategory Core\nunit Scout in Core\n  cost 9 points',
)


@pytest.mark.parametrize(
    ("text", "read_as"),
    [
        ("Hero: Sword and Shield, Shield and Sword", "Hero(Sword and Shield, Shield, Sword)"),
        ("Hero: Sword, Great, Sword, Shield", "Hero(Sword, Great, Sword, Shield)"),
        ("Hero, Rune: Fire, Bows (Long) x2 - 10", "Hero(Rune: Fire, 2 Bow (Long))"),
        ("Hero: +1 Attack, 10 Point Harness, On Foot", "Hero(+1 Attack, 10 Point Harness, On Foot)"),
        ("Hero: Mark #3, Sword*, Sword [U], 2 Knives # spare", "Hero(Mark #3, Sword*, Sword [U], 2 Knife)"),
        ("Hero with Horse with Barding", "Hero(Horse(Barding))"),
        ("Hero, Mounted [5 pts, 2 Support]", "Hero, Mounted"),
        ("88 Flak\n2 88 Flaks - 88", "88 Flak; 2 88 Flak"),
        ("Panzer 4 x2\n1. Kompanie\n2. 1. Kompanie", "2 Panzer 4; 1. Kompanie; 1. Kompanie"),
        ("2 Carts with Oxen\n2 Men-at-Arms", "2 Cart with Oxen; 2 Man-at-Arms"),
        ("Knights of the Realm\nWolves\nHarpies\nSpearman", "Knight of the Realm; Wolf; Harpy; Spearmen"),
        ("E\u0301LITE\n足軽×２\n• стрельцы – 5", "Élite; 2 足軽; Стрельцы"),
        (
            "10 Veterans as Core\nveterans as core (5)\n5 Veterans",
            "10 Veterans as Core; 5 Veterans as Core; 5 Veterans",
        ),
        ("Friends\n  2 Scouts from South", "Friends(2 Scout)"),
        ("Heroes\nHero\nCentre: Flag in Left", "Hero; Centre(Flag)"),
    ],
)
def test_names_are_found_whatever_they_hold(text, read_as):
    roster = ODD_NAMES.reader.read(text)
    assert (shape(roster.items), roster.findings) == (read_as, [])


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Centre: Flag", "Flag could be Flag in Left or Flag in Right"),
        ("Hero\n  Horse, Barding", "Is Barding for Hero or for Horse?"),
        ("Friends: Scout", "Scout could be Scout from North or Scout from South"),
        ("Hero\nElite", "Did you mean Élite?"),
    ],
)
def test_a_name_that_could_be_two_things_is_asked_about(text, asks):
    outcome = ODD_NAMES.check(text, 100)
    assert outcome.verdict == "undecided"
    assert asks in outcome.findings[0].message


@pytest.mark.parametrize(
    "text", ["20 Samurai #2 - Spear", "20 Ashigaru #1 Spear, Bow", "Twenty Samurai\nDaimyo"]
)
def test_what_could_be_lost_as_a_comment_or_a_title_is_asked_about(text):
    assert [each.severity for each in READER.read(text).findings] == ["error"]


@pytest.mark.parametrize(
    ("text", "points", "limit"),
    [
        ("Daimyo\nTotal: 111/500", None, 500),
        ("Daimyo\n111/500", None, 500),
        ("Points: 400\nDaimyo\nTotal: 111 of 500", None, 400),
        ("Daimyo\nTotal: 111/500", 300, 300),
        ("Nippon 1000pts\nDaimyo", None, 1000),
        ("Night raid 111/750 pts\nGeneral's Regiment\nDaimyo (111)\nApp: 1.31.0", None, 750),
    ],
)
def test_a_limit_is_read_where_a_list_gives_it(text, points, limit):
    assert nippon().check(text, points).limit == limit


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("111 - Daimyo\n95 - Cannon\n491", "its lines come to 206"),
        ('++ Monsters [145 pts] ++\nOni [60 pts]\n\nCreated with "Old World Builder"', "come to 60"),
        ("++ Characters [116 pts] ++\nDaimyo [116 pts]\n- Lance", "costs 113 points, not 116"),
        (". 57x Samurai\n\n++ Total: [891pts] ++\n\nCreated with BattleScribe", "Is a unit missing?"),
        ('{"army": "nippon", "core": [{"name_en": "On', "cut short"),
    ],
)
def test_an_export_that_has_lost_lines_is_undecided(text, asks):
    outcome = nippon().check(text, 2000)
    assert (outcome.verdict, asks in outcome.findings[0].message) == ("undecided", True)


def test_small_print_that_was_joined_to_its_unit_is_no_comment():
    roster = READER.read("### Regiments\n- 9 Ashigaru [63 pts] -# (Bow)\n- Daimyo [114 pts]\n -# (Warhorse)")
    assert shape(roster.items) == "9 Ashigaru(Bow); Daimyo(Warhorse)"
