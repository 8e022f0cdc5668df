"""The grammar has no conflicts, and the reference lists exactly its keywords."""

import re
from typing import get_args

import pytest

from orbat.compiler.syntax import tree
from orbat.compiler.syntax.grammar import build
from orbat.compiler.syntax.keywords import GRAMMAR_TEXT, SOFT_KEYWORDS
from orbat.model.clauses import DropWord
from orbat.model.operators import Operator
from orbat.workspace.uncached_load import grammar
from support.books import checker
from support.paths import CHECKOUT


def test_the_grammar_is_lalr_without_conflicts():
    assert build(GRAMMAR_TEXT, strict=True).options.strict


def test_no_keyword_shares_a_terminal_with_names_or_numbers():
    assert {"NAME", "STRING", "NUMBER"}.isdisjoint(grammar().terminals.values())


def test_the_tree_s_types_have_exactly_the_grammar_s_keywords():
    lark = build(GRAMMAR_TEXT)
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}

    def phrases(method):
        rules = (rule for rule in lark.rules if (rule.alias or rule.origin.name) == method)
        return {" ".join(spelling[each.name] for each in rule.expansion if each.is_term) for rule in rules}

    functions = {each.row.spelling for each in Operator if each.row.is_function}
    assert {each or "amount" for each in phrases("operation")} - functions == set(
        get_args(tree.OperatorWords)
    )
    assert phrases("keyword") == set(get_args(tree.KeywordWord))
    assert phrases("name_list") == set(get_args(tree.NameListWord))
    assert phrases("how_many") == {*get_args(tree.HowManyWords), "at most of"}
    assert phrases("drop") == {f"drop {word}" for word in get_args(DropWord)}


def test_the_reference_lists_every_keyword():
    section = (CHECKOUT / "docs/language.md").read_text("utf-8").split("## Keywords")[1]
    hard, soft = (set(re.findall(r"`([a-z ]+)`", part)) for part in section.split("only where"))
    assert hard | soft == {word for word in grammar().terminals if word[0].isalpha()}
    assert {word for word in soft if " " not in word} == SOFT_KEYWORDS


@pytest.mark.parametrize("word", sorted(SOFT_KEYWORDS))
def test_a_soft_keyword_is_still_a_name(word):
    book = checker(f'rulebook "T"\ncategory Core\nunit {word} in Core\nrule "One": {word} ≤ 1')
    assert book.check(f"Points: 1\n{word}\n{word}").verdict == "illegal"
