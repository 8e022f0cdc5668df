"""`fill`: how near it gets, what it keeps, and what sort of army it makes."""

from collections import Counter

import pytest

from orbat.check.checker import Checker
from orbat.exchange.importing.battlescribe.conversion import convert
from orbat.tools.solve.fill import fill
from orbat.workspace.import_output import write_files
from support.books import checker
from support.paths import CHECKOUT, SHARED, needs_shared
from support.solver import AMPLE_TIME, as_modelled, ruleset

BOOKS = [
    path
    for path in sorted(CHECKOUT.glob("rulebooks/*/*.orbat"))
    if "\nvariant " not in f"\n{path.read_text('utf-8')}"
]
# These have prices that make a large army slow to prove.
LIMITS = {"buy-in-blocks": 6, "later-copies-cost-more": 210, "rising-surcharge": 200}


def filled(text, *names, **options):
    book = ruleset(*names or ["nippon"])
    answer = fill(book, text, control=AMPLE_TIME, **options)
    outcome = Checker(book).check(answer.text)
    assert outcome.verdict == "legal"
    return answer, outcome


def fielded(outcome):
    counted = Counter()
    for pick in outcome.army.inside:
        counted[pick.compiled.name] += pick.total * pick.size * bool(pick.bought)
    return +counted


@pytest.mark.slow
@pytest.mark.parametrize("limit", [1000, 2000, 3000])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_header_becomes_an_army_that_a_player_might_field(limit, seed):
    answer, outcome = filled(f"Points: {limit}\n", seed=seed)
    assert (outcome.costs["points"], answer.proved) == (limit, True)
    regiments = [pick for pick in outcome.army.inside if pick.compiled.sized]
    assert len({pick.compiled.name for pick in regiments}) >= 3
    assert all(pick.size <= 45 for pick in regiments)
    assert all(sum(each.bought for each in pick.children) <= 8 for pick in outcome.army.inside)


def test_a_seed_names_an_army():
    first, again, other = (filled("Points: 1500\n", seed=seed)[0].text for seed in (7, 7, 8))
    assert first == again != other


@pytest.mark.slow
@pytest.mark.parametrize("path", BOOKS, ids=lambda path: path.stem)
def test_every_bundled_book_gives_an_army(path):
    limit = LIMITS.get(path.stem, 300 if "impetus" in path.stem else 1000)
    assert filled(f"Points: {limit}\n", path)[1].army.children


@pytest.mark.slow
@pytest.mark.parametrize("book", ["nippon", "empire", "dwarfs"])
@pytest.mark.parametrize("variant", ["club-night", "spring-open"])
def test_house_rules_are_kept_to(book, variant):
    outcome = filled("Points: 1500\n", book, variant)[1]
    assert outcome.costs["points"] == 1500
    assert not outcome.findings


@pytest.mark.slow
@needs_shared
def test_an_imported_book_gives_an_army(tmp_path):
    write_files(tmp_path, convert([SHARED / "battlescribe/whfb-4th.zip"]).files, False)
    answer, outcome = filled("Points: 2000\n", tmp_path / "empire-4ed.orbat")
    assert outcome.costs["points"] == 2000
    assert len({pick.compiled.name for pick in outcome.army.inside if pick.compiled.is_unit}) >= 6
    assert as_modelled(ruleset(tmp_path / "empire-4ed.orbat"), answer.text) == (True, 2000)


def test_what_is_there_stays_word_for_word():
    lines = [
        "Points: 1500",
        "",
        "daimyo, warhorse  # the old man",
        "",
        "15 ashigaru with spears",
        "  Champion",
    ]
    answer, outcome = filled("\n".join(lines))
    assert [line for line in answer.text.splitlines() if line in lines] == lines
    assert outcome.costs["points"] == 1500


def test_the_last_few_points_go_to_what_is_there():
    answer, _ = filled("Points: 316\nDaimyo\n40 Ashigaru\n")
    assert answer.text in (
        "Points: 316\nDaimyo\n41 Ashigaru\n",
        "Points: 316\nDaimyo\n40 Ashigaru: Musician\n",
    )


def test_a_fixed_list_is_written_out():
    answer, _ = filled("Army: Ours\n", "impetus-french")
    assert answer.text == "Army: Ours\n\nKnights: Commander\n2 Knights\n2 Spearmen\n3 Skirmishers\n"


def test_a_limit_that_cannot_be_reached_is_proved_so():
    book = checker('rulebook "Tens"\ncategory Troops\nunit Levy in Troops\n  cost 10 points per model')
    answer = fill(book.ruleset, "Points: 1005\n", control=AMPLE_TIME)
    assert (book.check(answer.text).costs["points"], answer.proved) == (1000, True)


GUARDS = """
rulebook "Guards"
category Troops
item Flag
  cost 80 points
  limit 1
item Drum
  cost 1 point
"""
BOSSES = 'unit Boss in Troops\n  cost 9 points\n  may take Flag, Drum\nrule "Two": Boss = 2\n'
CREW = "unit Boss in Troops\n  cost 20 points\n  limit 1\n  must take 3 of Man\nmodel Man\n  may take Flag\n"


@pytest.mark.parametrize("rule", ["", 'rule "Flag": Flag = 1'])
@pytest.mark.parametrize(
    ("entries", "before", "after"),
    [
        (
            BOSSES,
            "2 Boss: Drum # twins",
            ["Boss: Drum # twins\nBoss: Flag, Drum", "Boss: Drum, Flag # twins\nBoss: Drum"],
        ),
        (CREW, "Boss\n  3 Man", ["Boss\n  2 Man, Man (Flag)", "Boss\n  Man (Flag), 2 Man"]),
    ],
    ids=["units", "models"],
)
def test_the_copies_on_a_line_may_get_different_options(entries, before, after, rule):
    answer = fill(checker(GUARDS + entries + rule).ruleset, f"Points: 100\n{before}\n", control=AMPLE_TIME)
    assert answer.text in [f"Points: 100\n{each}\n" for each in after]
    assert answer.proved


def test_the_copies_on_a_line_may_grow_to_different_sizes():
    book = checker(GUARDS + "unit Levy in Troops\n  cost 10 points per model\n  limit 2")
    answer = fill(book.ruleset, "Points: 110\n2x 5 Levy\n", control=AMPLE_TIME)
    assert answer.text == "Points: 110\n5 Levy\n6 Levy\n"


def test_with_no_army_the_clash_is_named_with_its_figures():
    answer = fill(ruleset("nippon"), "Points: 200\n", control=AMPLE_TIME)
    assert answer.status == "none"
    assert [each.partition(" (")[0] for each in answer.reasons[:-1]] == [
        'The rule "Characters"',
        'The rule "General"',
    ]
    assert "Daimyo: Characters cost 111 points; at most 100 are allowed (50% of 200)" in answer.reasons[-1]


def test_more_than_a_fixed_list_comes_with_is_to_blame():
    answer = fill(ruleset("impetus-french"), "4 Skirmishers\n", control=AMPLE_TIME)
    assert "The army may have no more Skirmishers than it comes with." in answer.reasons


@pytest.mark.slow
@pytest.mark.parametrize("lines", ["2 Daimyo", "Daimyo\n12x 10 Samurai"])
def test_nothing_is_taken_away_to_make_room(lines):
    answer = fill(ruleset("nippon"), f"Points: 1000\n{lines}\n", control=AMPLE_TIME)
    assert answer.status == "none"
    assert any("Fix can change that" in each for each in answer.reasons)


def test_without_a_limit_there_is_nothing_to_fill():
    assert fill(ruleset("nippon"), "Daimyo\n30 Samurai\n").status == "refused"


COLLECTION = "Daimyo: Warhorse\n30 Samurai: Spear\n45 Ashigaru\n  Champion\n2 Cannon\n\nDawn Blade\n"
OWNED = Counter(Daimyo=1, Warhorse=1, Samurai=30, Spear=30, Ashigaru=45, Champion=1, Cannon=2) + Counter(
    ["Dawn Blade"]
)


def test_a_collection_is_kept_to():
    outcome = filled("Points: 750\n", owned=COLLECTION)[1]
    assert fielded(outcome) <= OWNED
    assert outcome.costs["points"] == 750
    assert all(
        pick.parent.compiled.name == "Samurai"
        for pick in outcome.army.inside
        if pick.compiled.name == "Spear"
    )


def test_a_small_collection_is_all_used():
    assert fielded(filled("Points: 2000\n", owned=COLLECTION)[1]) == OWNED


def test_allies_that_are_not_owned_leave_no_doubt():
    answer, outcome = filled("Points: 800\n", owned="Daimyo\n25 Samurai\n2 Cannon\n")
    assert (outcome.costs["points"], answer.proved) == (538.5, True)


def test_what_the_roster_has_is_owned_though_one_spare_is_listed():
    entries = "".join(
        f"unit {name} in Troops\n  cost 9 points\n  may take Drum\n" for name in ("Boss", "Aide")
    )
    roster = "Points: 100\nBoss: Drum\nAide: Drum\n"
    answer = fill(checker(GUARDS + entries).ruleset, roster, owned="2 Boss\n\nDrum\n", control=AMPLE_TIME)
    assert answer.text == f"{roster}Boss\n"


def test_a_collection_that_lacks_a_general_is_to_blame():
    answer = fill(ruleset("nippon"), "Points: 500\n", owned="40 Samurai", control=AMPLE_TIME)
    assert answer.status == "none"
    assert answer.summary.startswith("No legal army from this collection")
    assert "How many Daimyo the collection has." in answer.reasons


def test_a_collection_is_never_guessed_at():
    answer = fill(ruleset("nippon"), "Points: 500\n", owned="Daimyo\n40 Samuray")
    assert (answer.status, answer.summary) == ("refused", "The collection cannot be read.")
