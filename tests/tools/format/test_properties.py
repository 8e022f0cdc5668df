"""Formatting twice is formatting once, no comment is lost, and the loaded rulebook is the same."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orbat.base.problems import RulebookError
from orbat.base.spans import Source, Span
from orbat.model.clauses import Choices
from orbat.model.symbols import Symbol
from orbat.tools.format.formatter import formatted
from orbat.workspace.lookup import FoundFile, Reference, find
from orbat.workspace.uncached_load import RulebookReader, parse_source
from support.orbat_files import ALL_FILES, short_name

BOOK = """\
rulebook "Marches"
category Heroes , Troops
stat M , Save
setting Edge : - 1
define slots ( S , n ) : S <= n * 2
kind Regiment in Troops
\trule "Size # <=" : unit >= 5 models and ( Bow != 2 or - 1 < Edge )
\t\tsay "Five  at least"
unit Levy is Regiment
\tcost 4.5 points - 1 point per model
\tmay take up to ( 1 + 1 ) of Bow , 弓 at 2 points
\t\thas Horse
rule "Share" : slots ( Levy , 3 ) unless Heroes <= 25 %
table of items
\t| name | cost | Save |
\t|---|
\t| Bow | 2 * 1 point | 5+ |
\t| 弓 | free | |
\t| Horse | 3 points | - |
test "t"
\t5~Levy
\t~~Bow
\texpect Levy >= 1
"""

find_once, parse_once = cache(find), cache(parse_source)


def meaning(value, ranks):
    """A loaded value without its spans. A symbol is known by its sort and name.

    The rank of a change to a stat is its position in the text, so those are put in `ranks` instead.
    """
    if isinstance(value, Symbol):
        return value.sort, value.name
    if isinstance(value, Span):
        return None
    if attrs.has(type(value)):
        fields = attrs.asdict(value, recurse=False)
        fields.pop("fingerprint", None)
        if "rank" in fields:
            ranks.append(fields.pop("rank"))
        if "roster" in fields:
            fields["roster"] = [line.rstrip() for line in fields["roster"].rstrip().split("\n")]
        return type(value).__name__, meaning(fields, ranks)
    if isinstance(value, Mapping):
        return [meaning(pair, ranks) for pair in value.items()]
    if isinstance(value, frozenset):
        return sorted(meaning(each, ranks) for each in value)
    return [meaning(each, ranks) for each in value] if isinstance(value, tuple | list | Choices) else value


def loaded(text, path=None):
    """What the text loads as, or for a file that cannot be loaded alone, why not."""
    asked = Reference(str(path or "book"))
    found = FoundFile(Source("book", text, str(path and path.resolve())), path and str(path.parent), None)
    reader = RulebookReader(
        lambda reference: found if reference == asked else find_once(reference), parse_once
    )
    resolution = reader.resolve([asked])
    if not resolution.ruleset:
        return [problem.code for problem in resolution.problems]
    ranks = []
    return meaning(resolution.ruleset, ranks), sorted(range(len(ranks)), key=ranks.__getitem__)


@pytest.mark.slow
@pytest.mark.parametrize("path", ALL_FILES, ids=short_name)
def test_every_file_at_hand(path):
    text = path.read_text("utf-8")
    # Deeper indents and plain signs give the formatter work to do, however tidy the file is.
    untidy = re.sub(r"(?m)^ +(?=[a-z|#])(?!expect)", lambda indent: indent[0] * 2, text) + "\n\n"
    once = formatted(untidy)
    assert formatted(once) == once
    assert re.findall("#.*", once.replace(" ", "")) == re.findall("#.*", text.replace(" ", ""))
    assert loaded(once, path) == loaded(untidy, path)


@st.composite
def untidy_books(draw):
    """The book with its spaces, indents, blank lines and comments all drawn afresh."""
    step = draw(st.sampled_from([" ", "   ", "    ", "\t"]))
    remarks = []

    def remark():
        remarks.append(f"#{len(remarks)}{draw(st.sampled_from(['', ' <= (', ' a,', ' 侍 # b']))}")
        return remarks[-1]

    lines = []
    for line in BOOK.splitlines():
        for _ in range(draw(st.sampled_from([0, 0, 0, 1, 3]))):
            lines.append(" " * draw(st.integers(0, 9)) + (remark() if draw(st.booleans()) else ""))
        words = re.findall(r'"[^"]*"|\S+', line)
        text = step * line.count("\t") + words[0].replace("~", " ")
        for before, word in pairwise(words):
            gaps = [" ", "  ", "\t"] + [""] * any(each in "(),:%|*<=>=!=" for each in (before, word))
            if before in (",", "(") and draw(st.booleans()):
                text += f" {remark()}\n" + " " * draw(st.integers(0, 9)) + word
            else:
                text += draw(st.sampled_from(gaps)) + word
        lines.append(
            text + (remark() if "---" not in line and "~" not in line and draw(st.booleans()) else "")
        )
    return "\n".join(lines), remarks


@settings(max_examples=60)
@given(untidy_books())
def test_any_layout_of_one_book(drawn):
    text, remarks = drawn
    once = formatted(text)
    assert formatted(once) == once
    assert re.findall(r"#[0-9].*", once) == remarks
    assert loaded(once) == loaded(text)
    assert loaded(once)[0][0] == "Ruleset"
    assert "<=" not in re.sub("#.*", "", once)


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*'||||#"“”-,(): \t', " | ", "A", "b", "1", "\n  |", "\u3000"]), max_size=14))
def test_whatever_rows_parse_are_formatted(pieces):
    text = "table of items\n  |name|note|\n  |A|" + "".join(pieces)
    try:
        once = formatted(text)
    except RulebookError as error:
        assert all(problem.code != "layout" for problem in error.diagnostics)  # noqa: PT017
    else:
        assert formatted(once) == once
