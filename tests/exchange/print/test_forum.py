"""Text for a forum reads back to the roster that it was printed from."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from orbat.check.checker import Checker
from orbat.exchange.print.forum import as_text
from orbat.exchange.print.roster_sheet import UnprintableError
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.books import checker
from support.nippon_armies import armies, roster_text
from support.printed_pages import Page

PLATOON = """
    rulebook "Platoon"
    category Troops, Elite
    currency Support
    setting Enemy: one of Orcs, Undead
    setting Year: 1940
    rule "Late": Tank = 0 when Year < 1942
    army
      may take any number of Tank as Troops
    unit Squad in Troops
      cost 10 points + 1 Support
      has 3 Trooper, Sergeant, Radio
      may take up to 4 of Trooper, Radio
      each model may take Cloak
    unit Mob in Troops
      cost 10 points / 3 per model
      has Knife
      each model may take up to 2 of Knife, Cloak
      may take Kit, Radio, Grenade, Sergeant
    model Trooper
      cost 4 points
      has Rifle
      may swap Rifle for Flamer
      may take up to 3 of Grenade
    model Sergeant
      may take Knife, Grenade
    unit Tank in Elite
      cost 50 points + 5 points × count of earlier Tank
    force Company
      may take any number of Squad, Tank
    item Kit
      brings Radio, 2 Grenade
    table of items
      | name    | points |
      | Rifle   | 1      |
      | Flamer  | 6      |
      | Grenade | 1      |
      | Knife   | 0.5    |
      | Cloak   | 1      |
      | Radio   | -2     |
"""


@pytest.fixture(scope="module")
def nippon():
    return Checker(load_ruleset([Reference("nippon")]))


@pytest.fixture(scope="module")
def platoon():
    return checker(PLATOON)


def facts(outcome):
    def tree(picks):
        return sorted(
            (pick["name"], pick["count"], [*pick["costs"].items()], tree(pick["picks"])) for pick in picks
        )

    report = outcome.to_dict()
    return {key: report[key] for key in ("army", "verdict", "limit", "costs", "categories")} | {
        "picks": tree(report["picks"]),
        "settings": dict(outcome.army.frame.state.settings),
        "limits": dict(outcome.army.frame.army.agreed),
        "broken": {each.rule or each.code for each in outcome.findings if each.severity == "error"},
    }


def assert_reads_back(book, text):
    outcome = book.check(text)
    for markdown in (False, True):
        again = book.check(as_text(outcome, markdown=markdown))
        assert facts(again) == facts(outcome)
        assert {each.code for each in again.findings} <= {each.code for each in outcome.findings}


@st.composite
def platoons(draw):
    def lines(name, depth, counts):
        yield "  " * depth + draw(st.sampled_from(counts)) + name
        inside = {
            "Company": ["Squad", "Tank"],
            "Squad": ["Trooper", "Sergeant", "Radio", "Cloak"],
            "Mob": ["Knife", "Cloak", "Kit", "Radio", "Grenade", "Sergeant"],
            "Trooper": ["Flamer", "Rifle", "Grenade"],
            "Sergeant": ["Knife", "Grenade"],
        }.get(name)
        for inner in draw(st.lists(st.sampled_from(inside), max_size=3)) if inside else ():
            yield from lines(inner, depth + 1, ["", "", "2 ", "4 "])

    header = st.sampled_from(["Points: 300", "Support: 2", "Enemy: Undead", "Year: 1944", "Army: 1st Foot"])
    text = draw(st.lists(header, unique=True))
    names = st.sampled_from(["Squad", "Mob", "Tank", "Tank as Troops", "Company"])
    for name in draw(st.lists(names, min_size=1, max_size=4)):
        text += lines(name, 0, ["1 ", "2 ", "5 "] if name == "Mob" else ["", "2 "])
    return "\n".join(text)


@settings(max_examples=settings.default.max_examples // 2)
@given(armies())
def test_nippon_armies_read_back(nippon, army):
    assert_reads_back(nippon, roster_text(army))


@given(platoons())
def test_swaps_bundles_forces_and_odd_prices_read_back(platoon, text):
    assert_reads_back(platoon, text)


def test_a_headers_limit_is_kept_where_the_rules_set_none_this_time():
    book = checker(
        'rulebook "B"\ncategory C\nsetting Cup: no\nset points limit: 50 when Cup\n'
        "unit U in C\n  cost 9 points"
    )
    assert "Points: 20\n" in as_text(book.check("Points: 20\nU"))
    assert "Points:" not in as_text(book.check("Points: 20\nCup: yes\nU"))


def test_house_rules_and_a_limit_from_the_caller_go_into_the_header():
    book = Checker(load_ruleset([Reference("nippon"), Reference("club-night")]))
    text = as_text(book.check("Points: 900\nDaimyo\n20 Ashigaru", points=300))
    assert text.startswith("Rulebook: nippon\nHouse rules: club-night\nPoints: 300\n\n")


@pytest.mark.parametrize("title", ["<script>alert(1)</script>", "*Red* [Host](x) `a` &lt; ![i](y)", "侍 Ōda"])
def test_a_title_stays_text_in_markdown(nippon, title):
    outcome = nippon.check(f"Army: {title}\nDaimyo")
    text = as_text(outcome, markdown=True)
    page = Page(MarkdownIt().render(text))
    assert outcome.title in page.words
    assert not {"script", "a", "em", "img"} & {tag for tag, _ in page.tags}
    assert nippon.check(text).title == outcome.title


def test_a_title_with_a_comment_sign_keeps_its_name_and_the_prices(nippon):
    text = as_text(nippon.check("Army: List \\#2\nDaimyo\n"))
    assert "Daimyo [111 pts]" in text
    assert nippon.check(text).title == "List #2"


def test_both_kinds_of_text_are_laid_out_for_a_reader(nippon):
    outcome = nippon.check(
        "Points: 500\ndaimyo\n19 Samurai with Spear\n  Champion: Fox Charm\nCannon\nCannon"
    )
    assert as_text(outcome).split("\n\n")[1:3] == [
        "Daimyo [111 pts]\n19 Samurai: Spear [248.5 pts]\n  Champion: Fox Charm\n2 Cannon [190 pts]",
        "Total: 549.5 pts",
    ]
    assert "- **19 Samurai**: Spear [248.5 pts]\n  - Champion: Fox Charm\n" in as_text(outcome, markdown=True)


@pytest.mark.parametrize(
    "name", ["Ring, Greater", "Sword and Board", "3 Pounder", "Gun [Heavy]", "<b>_x_*", "Mk: II", "Gun (20)"]
)
def test_odd_names_read_back(name):
    book = checker(f"""
        rulebook "B"
        category C
        unit "{name}" in C
          aka First
          cost 5 points
          may take "Small {name}"
        item "Small {name}"
          aka Second
    """)
    assert_reads_back(book, "2 First: Second")


def test_an_undecided_roster_is_refused(nippon):
    with pytest.raises(UnprintableError, match="undecided"):
        as_text(nippon.check("Daimyo\n10 Samuria"))


def test_a_roster_that_would_read_back_as_another_is_refused():
    book = checker('rulebook "B"\ncategory C\nunit "Gun #2" in C\n  aka Second\nunit Gun in C')
    outcome = book.check("Second")
    try:
        again = book.check(as_text(outcome))
    except UnprintableError as error:
        said = str(error)
    else:
        assert facts(again) == facts(outcome)
        return
    assert "would not read back" in said
