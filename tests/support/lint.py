"""Lints a rulebook written inside a test."""

from textwrap import dedent

from orbat.base.spans import Source
from orbat.tools.lint.linter import lint
from orbat.workspace.author_files import FileLoader
from orbat.workspace.lookup import FoundFile, Reference, find


def linted(text, **others):
    """The problems that lint finds in the text. Each keyword names another file that the text may use."""
    texts = {"subject": text} | others

    def finder(reference):
        name = reference.name
        return (
            FoundFile(Source(name, dedent(texts[name]), name), None, None)
            if name in texts
            else find(reference)
        )

    file_loader = FileLoader(finder)
    return lint(file_loader.load(Reference("subject", None)), file_loader)


def marks(text, **others):
    """Each problem's code, with the text that it underlines."""
    return [(problem.code, problem.span.text) for problem in linted(text, **others)]


def codes(text, **others):
    return [problem.code for problem in linted(text, **others)]
