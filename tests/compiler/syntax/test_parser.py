"""A line that a file repeats is copied and not parsed again, which must give the same tree."""

import pytest

from orbat.base.spans import Source
from orbat.compiler.syntax import parser
from orbat.workspace.uncached_load import grammar, parse_source
from support.paths import CHECKOUT

FILES = sorted([*CHECKOUT.glob("rulebooks/*/*.orbat"), *CHECKOUT.glob("stdlib/*.orbat")])


@pytest.mark.slow
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_copied_statement_equals_a_parsed_one(path, monkeypatch):
    source = Source(path.name, f"{path.read_text('utf-8')}\n" * 2)
    copied = parse_source(source)
    monkeypatch.setattr(parser.StatementParser, "_parse", lambda _, span: grammar().line(span))
    assert copied == parse_source(source)
