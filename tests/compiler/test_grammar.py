"""The grammar has no conflicts, and the reference lists exactly its keywords."""

import re

import pytest

from orbat.compiler.syntax.grammar import build
from orbat.compiler.syntax.keywords import GRAMMAR_TEXT, SOFT_KEYWORDS
from orbat.workspace.reader import grammar
from support.books import checker
from support.places import CHECKOUT


def test_the_grammar_is_lalr_without_conflicts():
    assert build(GRAMMAR_TEXT, strict=True).options.strict


def test_no_keyword_shares_a_terminal_with_names_or_numbers():
    assert {"NAME", "STRING", "NUMBER"}.isdisjoint(grammar().terminals.values())


def test_the_reference_lists_every_keyword():
    section = (CHECKOUT / "docs/language.md").read_text("utf-8").split("## Keywords")[1]
    hard, soft = (set(re.findall(r"`([a-z ]+)`", part)) for part in section.split("only where"))
    assert hard | soft == {word for word in grammar().terminals if word[0].isalpha()}
    assert {word for word in soft if " " not in word} == SOFT_KEYWORDS


@pytest.mark.parametrize("word", sorted(SOFT_KEYWORDS))
def test_a_soft_keyword_is_still_a_name(word):
    book = checker(f'rulebook "T"\ncategory Core\nunit {word} in Core\nrule "One": {word} ≤ 1')
    assert book.check(f"Points: 1\n{word}\n{word}").verdict == "illegal"
