"""However an army is written down, it is the same army; and however it is mangled, no line goes missing."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from support.typing_styles import armies, clean, mangled, nippon, shape, styles, typed

CHECKER = nippon()
READER = CHECKER.reader
# Enough to be legal by itself, so that a mangled roster has a chance of that verdict.
CORE = "Points: 3000\nDaimyo\n90 Samurai\n"


def every(items):
    for item in items:
        yield item
        yield from every(item.items)


@settings(max_examples=400)
@given(armies(CHECKER), styles)
def test_a_typed_roster_gets_the_price_and_verdict_of_its_clean_form(army, style):
    text = typed(army, style)
    roster = READER.read(text)
    assert roster.findings == []
    assert shape(roster.items) == shape(READER.read(clean(army)).items)
    got, wanted = CHECKER.check(text, 2000), CHECKER.check(clean(army), 2000)
    assert (got.verdict, got.costs, got.categories) == (wanted.verdict, wanted.costs, wanted.categories)


@settings(max_examples=400)
@given(armies(CHECKER), styles, st.data())
def test_a_mangled_roster_is_never_judged_with_a_line_unaccounted_for(army, style, data):
    text = data.draw(mangled(typed(army, style)))
    roster = READER.read(text)
    if CHECKER.check(text, 2000).verdict == "undecided":
        return
    used = [*every(roster.items), *roster.header.values(), *roster.headings, *roster.totals]
    first = min(item.line for item in roster.items)
    titles = 0
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        words = re.sub(
            r"(?i)#.*|\[/?b\]|created with .*|[\W_]",
            "",
            re.sub("[\u200b\u00ad]", "", line).replace("\u00a0", " "),
        )
        if words and number not in {each.line for each in used}:
            assert number < first, line
            titles += 1
    assert titles <= len(roster.title)


@settings(max_examples=200)
@given(armies(CHECKER), styles, st.data())
def test_a_slip_in_any_name_makes_the_roster_undecided(army, style, data):
    text = clean(army)
    at = data.draw(st.sampled_from([found.start() for found in re.finditer("[a-z]", text)]))
    slipped = text[:at] + "q" + text[at + data.draw(st.integers(0, 1)) :]
    if slipped != text:
        assert (
            CHECKER.check(slipped.replace("\n", style.line_end) + CORE.partition("\n")[2]).verdict
            == "undecided"
        )


@given(armies(CHECKER))
def test_the_quick_way_for_plain_lines_reads_as_the_general_one_does(army):
    text = clean(army)
    quick, general = READER.read(text), READER.read(text.replace("\n", " # no longer plain\n"))
    assert shape(quick.items) == shape(general.items)
    assert [item.line for item in every(quick.items)] == list(range(1, text.count("\n") + 1))
    assert [item.line for item in every(general.items)] == list(range(1, text.count("\n") + 1))


PIECES = [
    *(
        "Daimyo",
        "Samurai",
        "Champion",
        "Temple Dog",
        "Empire Allies",
        "Spear",
        "Characters",
        "Total",
        "Points",
    ),
    *(
        "20",
        "2x",
        "1,5",
        "pts",
        "with",
        "and",
        "## ",
        "[list]",
        "[/list]",
        "++",
        "===",
        "\n",
        "\n",
        "\n  ",
        "\n- ",
    ),
    *' \t:,()[]-.*_#\\|"²\u200d',
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25), st.sampled_from(["", " "]))
def test_any_text_gets_a_verdict_and_a_reason(pieces, gap):
    outcome = CHECKER.check(CORE[: len(pieces) % 2 * len(CORE)] + gap.join(pieces))
    assert outcome.verdict == "legal" or any(each.severity == "error" for each in outcome.findings)
