"""What the army book says, as data and on the page."""

import pytest

from orbat.exchange.print.army_book import army_book
from orbat.exchange.print.render import as_html
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.books import checker
from support.paths import CHECKOUT
from support.printed_pages import HOSTILE, Page, says, words_of


def loaded(*names):
    return load_ruleset([Reference(str(name)) for name in names])


@pytest.fixture(scope="module")
def nippon():
    return army_book(loaded("nippon"))


@pytest.fixture(scope="module")
def club():
    return army_book(loaded("nippon", "club-night"), loaded("nippon"))


def sections(book):
    return [section for chapter in book.chapters for section in chapter.sections]


def entries(book):
    return {entry.name: entry for section in sections(book) for entry in (*section.entries, *section.items)}


def texts(holder):
    return [line.text for line in holder.lines]


def test_every_entry_is_in_the_book_under_its_category(nippon):
    assert set(entries(nippon)) == {symbol.name for symbol in loaded("nippon").main.entries}
    assert [chapter.title for chapter in nippon.chapters] == [
        *("Army selection", "Equipment", "Characters", "Regiments", "War Machines", "Monsters", "Allies"),
        *("Models", "Terms"),
    ]


def test_a_rule_is_worded_from_what_is_checked_whatever_it_says():
    book = army_book(checker('rulebook "B"\ncategory C\nrule "R": C ≤ 30%\n  say "A quarter."').ruleset)
    [line] = sections(book)[0].lines
    assert (line.text, line.say) == ("C must cost at most 30% of the points limit.", "A quarter.")


def test_a_rule_of_a_kind_is_told_once_with_its_exceptions(nippon):
    [regiments] = (section for section in sections(nippon) if section.title == "Every Regiment")
    assert "The unit must have at least 5 models. Not for Shinobi." in texts(regiments)
    assert "The unit must have at least 3 models." in texts(entries(nippon)["Shinobi"])
    assert not [line for line in entries(nippon)["Samurai"].lines if line.topic == "Rules"]


def test_options_have_the_price_that_this_entry_pays():
    book = checker("""
        rulebook "B"
        category C
        kind Gear
        unit Rich in C
          cost 190 points for all models
          may take any of Gear
          may take A1 at 7 points
        unit Poor in C
          cost 2.5 points per model
          may take any of Gear
          may not take A2
        unit Odd in C
          cost 3 points × count of this + 1 point
        table of items is Gear
          | name | points |
    """.rstrip() + "".join(f"\n          | A{n} | {n} |" for n in range(1, 9)))  # fmt: skip
    found = entries(army_book(book.ruleset))
    assert [found[name].price for name in ("Rich", "Poor", "Odd")] == [
        *("190 pts for all models", "2.5 pts per model", "4 pts without options")
    ]
    assert texts(found["Rich"])[0].startswith("May take any of A1 (7 pts), A2 (2 pts), ")
    assert texts(found["Poor"]) == ["May take any from the Gear list (but not A2)."]


def test_a_fixed_price_that_replaces_a_formula_is_given_plainly(nippon):
    assert [text for text in texts(entries(nippon)["Daimyo's Guard"]) if "Musician" in text] == [
        "May take any of Standard Bearer (free) and Musician (free)."
    ]


def test_a_long_list_of_options_is_set_out_once():
    found = entries(army_book(loaded("impetus-sky-dwarfs")))
    assert "May take up to 4 Extra VBU." in texts(found["New CP"])
    assert [line.text for line in found["New CM"].lines if line.topic == "Options"] == ["As for New CP."]
    assert "May take any from the Ability list (but not Flying)." in texts(found["New FLU"])


@pytest.mark.parametrize(
    ("offers", "sentences"),
    [
        (["may take one of A, B"], ["May take one of A (2 pts) or B."]),
        (["may take B at 2 points per 1 model"], ["May take B (2 points per model)."]),
        (["must take A, B"], ["Must take A (2 pts) and B."]),
        (["must take 2 to 4 of A"], ["Must take 2 to 4 A (2 pts each)."]),
        (["may take one of A, B", "may take A"], ["May take one of A (2 pts) or B."]),
        (["may take one of A, B", "must take B"], ["May take one of A (2 pts) or B.", "Must take B."]),
        (
            ["may take one of A, B", "may take one of B, A"],
            ["May take one of A (2 pts) or B.", "May take one of B or A (2 pts)."],
        ),
        (["must take 2 of A, B", "may take A, B"], ["Must take 2 of A (2 pts) and B, none of them twice."]),
        (["may take up to (if this has A then 0 else 1) of B"], ["May take B, but not if it has A."]),
        (
            ["may take up to (if this has A then 2 else 0) of B"],
            ["May take up to 2 B, but only if it has A."],
        ),
        (
            ["may take up to (if this has A then 2 else 1) of B"],
            ["May take B: at most 2 if it has A, otherwise 1."],
        ),
        (
            ["may take B at (if unit has A then 3 points else 1 point)"],
            ["May take B (3 points if the unit has A, otherwise 1 point)."],
        ),
    ],
)
def test_offers_in_english(offers, sentences):
    block = "".join(f"  {offer}\n" for offer in offers)
    book = checker(f'rulebook "R"\ncategory C\nitem A\n  cost 2 points\nitem B\nunit U in C\n{block}')
    assert texts(entries(army_book(book.ruleset))["U"]) == sentences


def test_the_names_in_prices_are_explained(nippon):
    assert "May take Champion (38 points + Trooper's Kit)." in texts(entries(nippon)["Samurai"])
    assert [line.name for line in sections(nippon)[-1].lines] == ["One Trooper", "Trooper's Kit"]


def test_what_a_variant_changes_is_marked_and_nothing_else(nippon, club):
    def marked(book):
        found = entries(book).values()
        rules = [line for section in sections(book)[bool(book.variants) :] for line in section.lines]
        return {each.name for each in found if each.changes or any(line.changed for line in each.lines)} | {
            line.name or line.text for line in rules if line.changed
        }

    assert marked(nippon) == set()
    assert marked(club) == {
        *("Ashigaru", "Dragon", "No Dragon may be taken.", "Allies", "Unit size", "Special Characters Agreed")
    }
    assert entries(club)["Ashigaru"].price == "4.5 pts per model"
    assert "Dragon (banned)" in " ".join(texts(entries(club)["Daimyo"]))


def test_a_new_rule_about_a_limit_does_not_mark_the_entrys_own_limit():
    base = 'rulebook "B"\ncategory C\nunit U in C\n  limit 1'
    variant = 'variant "V" of "book"\namend U\n  rule "Size limit": unit ≤ 5 models'
    book = army_book(checker(base, variant).ruleset, checker(base).ruleset)
    assert [(line.topic, line.changed) for line in entries(book)["U"].lines] == [
        ("Limit", False),
        ("Rules", True),
    ]


@pytest.mark.parametrize("kind", ["html", "pdf"])
def test_the_page_has_all_of_it(club, kind):
    words = words_of("book", club, kind)
    for phrase in (
        *("Contents", "with Club night", "Allies must cost at most 40% of the points limit."),
        *("four models make a regiment", "Daimyo 4 6 6 4 4 3 6 4 10", "5 → 4.5 points per model"),
        *(
            "Each model may take one of Spear (1 pt) or Halberd (2 pts)",
            "Light and flexible.",
            club.fingerprint,
        ),
    ):
        assert says(words, phrase), phrase


def test_the_contents_lead_somewhere(club):
    tags = [attributes for _, attributes in Page(as_html("book", club)).tags]
    assert sorted(each["href"] for each in tags if "href" in each) == sorted(
        f"#{each['id']}" for each in tags if "id" in each
    )


@pytest.mark.parametrize("kind", ["html", "pdf"])
@pytest.mark.parametrize("text", HOSTILE)
def test_a_rulebooks_text_stays_text(kind, text):
    base = f"""
        rulebook "B{text}"
        note "P{text}"
        category "C{text}"
        rule "R{text}": "U{text}" ≤ 2
          say "Y{text}"
        unit "U{text}" in "C{text}"
          aka "A{text}"
          may take "I{text}"
          note "N{text} #panic()"
        item "I{text}"
    """
    variant = f'variant "V{text}" of "book"\namend "I{text}"\n  cost 1 point'
    book = army_book(checker(base, variant).ruleset, checker(base).ruleset)
    words = words_of("book", book, kind)
    assert all(says(words, place + text) for place in "BPCRYUANIV")
    assert not {"script", "img", "lab"} & {tag for tag, _ in Page(as_html("book", book)).tags}


@pytest.mark.slow
def test_every_bundled_rulebook_has_a_book_with_all_its_rules():
    paths = [
        path
        for path in sorted(CHECKOUT.glob("rulebooks/*/*.orbat"))
        if "\nrulebook " in f"\n{path.read_text('utf-8')}"
    ]
    assert len(paths) > 50
    for path in paths:
        ruleset = loaded(path)
        names = {
            line.name.removesuffix(" (advice)")
            for each in sections(army_book(ruleset))
            for line in each.lines
        }
        assert {rule.name for rule in ruleset.main.army.rules} <= names, path.name
