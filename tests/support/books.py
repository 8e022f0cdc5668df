"""Rulebooks written inside a test, loaded without touching the disk."""

from functools import lru_cache
from textwrap import dedent

from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.check.checker import Checker
from orbat.workspace.lookup import FoundFile, Reference, find
from orbat.workspace.uncached_load import RulebookReader, parse_source


def _parse(source):
    return _parse_text(source.name, source.text, source.place, source.imported)


@lru_cache(200)
def _parse_text(*source_fields):
    """Tests load the same book under many variants, and parsing is most of a load."""
    return parse_source(Source(*source_fields))


def resolved(book, *variants, **others):
    """The texts are the files `book`, `variant1`, `variant2`, … and those named by keyword."""
    asked = {"book": book} | {f"variant{place}": text for place, text in enumerate(variants, 1)}
    texts = asked | others

    def finder(reference):
        if reference.name not in texts or reference.folder:
            return find(reference)
        name = f"{reference.name}.orbat"
        return FoundFile(Source(name, dedent(texts[reference.name]).lstrip("\n"), name), None, None)

    return RulebookReader(finder, _parse).resolve([Reference(name, None) for name in asked])


def checker(book, *variants, **others):
    resolution = resolved(book, *variants, **others)
    if resolution.ruleset is None:
        raise RulebookError(resolution.problems)
    return Checker(resolution.ruleset)


def broken(outcome):
    """The names of the broken rules, and the codes of the built-in checks that failed."""
    return sorted({each.rule or each.code for each in outcome.findings if each.severity == "error"})
