"""The Pygments lexers and the TextMate grammars. `.ci/vsix` runs the latter on the same samples."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Number, Operator, String

from orbat.base.problems import Problems
from orbat.base.spans import Source
from orbat.base.text import HEADER_KEYS
from orbat.base.version import VERSION
from orbat.compiler.syntax.keywords import KEYWORDS
from orbat.compiler.syntax.line_structure import comments, split_statements
from orbat.tools.highlight import OrbatLexer, RosterLexer
from orbat.workspace.uncached_load import grammar
from support.orbat_files import BUNDLED
from support.paths import CHECKOUT

SAMPLES = json.loads(Path(__file__).with_name("samples.json").read_text("utf-8"))
LEXERS = {"orbat": OrbatLexer(stripnl=False), "roster": RosterLexer(stripnl=False)}
COLOURS = {
    Keyword: "keyword",
    Operator: "operator",
    Number: "number",
    String: "string",
    Comment.Single: "comment",
    Error: "error",
}


def coloured(language, text):
    found = {}
    for token, piece in LEXERS[language].get_tokens(text):
        if token in COLOURS:
            found.setdefault(COLOURS[token], []).append(piece)
    return found


def in_grammar_folder(name):
    return json.loads((CHECKOUT / "grammar" / name).read_text("utf-8"))


def alternatives(pattern):
    return set(re.search(r"\((?:\?:)?([a-z |]+)\)", pattern)[1].split("|"))


def test_the_keywords_are_the_lark_grammar_s():
    wanted = {word for word in grammar().terminals if word[0].isalpha()}
    assert set(KEYWORDS) == wanted
    assert coloured("orbat", ", ".join(sorted(wanted))) == {"keyword": sorted(wanted)}
    pattern = in_grammar_folder("orbat.tmLanguage.json")["repository"]["keyword"]["match"]
    assert alternatives(pattern) == wanted
    assert re.findall(pattern, ", ".join(sorted(wanted))) == sorted(wanted)


@pytest.mark.parametrize("language", LEXERS)
def test_pygments_finds_the_lexers_by_entry_point(language):
    assert (
        type(get_lexer_by_name(language))
        is type(get_lexer_for_filename(f"a.{language}"))
        is type(LEXERS[language])
    )


def test_the_header_keys_are_the_reader_s():
    assert alternatives(in_grammar_folder("roster.tmLanguage.json")["patterns"][0]["match"]) == set(
        HEADER_KEYS
    )


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["about"])
def test_samples(sample):
    assert coloured(sample["language"], sample["text"]) == sample["coloured"]


def test_what_looks_like_a_comment_in_a_bundled_file_is_one():
    for path in BUNDLED:
        source = Source(path.name, path.read_text("utf-8"))
        found = coloured("orbat", source.text)
        assert found.get("comment", []) == list(
            comments(source, split_statements(source, Problems())).values()
        )
        assert "error" not in found


@given(st.lists(st.sampled_from([*'|#"“\\ \n\t1-:≤𠮷', 'test "t"\n', "  expect", "Points", "of"])))
def test_no_text_is_lost(pieces):
    text = "".join(pieces) + "\n"
    for language, lexer in LEXERS.items():
        assert "".join(piece for _, piece in lexer.get_tokens(text)) == text
        assert "error" not in coloured(language, text)


def test_the_extension_has_the_program_s_version_and_its_lock_names_no_registry():
    lock = in_grammar_folder("package-lock.json")
    assert in_grammar_folder("package.json")["version"] == lock["version"] == VERSION
    assert [name for name, package in lock["packages"].items() if "resolved" in package] == []
