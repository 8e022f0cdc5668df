"""Runs the examples of a Markdown page, in order, in one scratch folder.

| Fence | What happens |
|---|---|
| any, with `title="NAME"` | It is written to that file. An `orbat` file must load. |
| `console` | Each `$ orbat` line is run, and the lines below must be its output. `...` stands for any text. |
| `python` | It is run, with the names that the page's earlier `python` fences left. |
| any other | It is only shown. |

A library, or a variant that is not of exactly one book, only has to parse; the commands that use it do the
rest. A file that shows a mistake says so with `fails` after its title, and must then fail to load.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

import orbat
from orbat.base.spans import Source
from orbat.workspace.uncached_load import parse_source
from support.commands import run_in_process

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_COMMAND = re.compile(r"(?:python3? interpreter/run\.py )?orbat\b(.*)", re.DOTALL)
# Such as `*.roster` and `> file`.
_NEEDS_A_SHELL = re.compile(r"[*?\[\]{}<>|&;()$`~#]")
# Exactly three dots: a longer row is a leader in a priced roster.
_GAP = re.compile(r"(?m)^ *\.{3}\n|(?<!\.)\.{3}(?!\.)")
_STANDS_ALONE = re.compile(r'(?m)^(rulebook |variant "[^"]*" of "[^"]*" *(#|$))')


def run_examples(page, folder):
    names = {}
    for fence in _MARKDOWN.parse(page.read_text("utf-8")):
        if fence.type != "fence":
            continue
        language, *words = shlex.split(fence.info) or [""]
        title = next((word.removeprefix("title=") for word in words if word.startswith("title=")), None)
        try:
            if title:
                _write(folder, title, fence.content)
                if language == "orbat":
                    _load(folder, title, fence.content, fails="fails" in words)
            elif language == "console":
                _replay(fence.content, folder)
            elif language == "python":
                with chdir(folder):
                    exec(compile("\n" * (fence.map[0] + 1) + fence.content, page, "exec"), names)
        except Exception as error:
            error.add_note(f"in the example at {page.name}:{fence.map[0] + 1}")
            raise


def _write(folder, title, text):
    path = folder / title
    assert path.resolve().is_relative_to(folder.resolve()), f"{title} is outside the page's folder"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _load(folder, title, text, fails):
    problems = parse_source(Source(title, text, title)).problems
    if not problems and _STANDS_ALONE.search(text):
        try:
            with chdir(folder):
                orbat.load(title)
        except orbat.RulebookError as error:
            problems = error.diagnostics
    assert bool(problems) == fails, "\n".join(map(str, problems)) or f"{title} was meant to fail, but loads"


def _replay(transcript, folder):
    before, *steps = re.split(r"(?m)^\$ ", transcript.replace(" \\\n", " "))
    assert not before.strip(), "a console example starts with `$ `"
    for step in steps:
        line, _, shown = step.partition("\n")
        printed = _run(line, folder)
        assert fits(shown, printed), f"$ {line}\n--- the page shows\n{shown}--- but it prints\n{printed}"


def _run(line, folder):
    """What the command prints, with errors and output mixed as on a screen."""
    command = _COMMAND.fullmatch(line)
    assert command, f"only orbat is run; put `{line}` in an sh fence"
    screen = {"COLUMNS": "80", "NO_COLOR": "1"}
    if not _NEEDS_A_SHELL.search(command[1]):
        return run_in_process(shlex.split(command[1]), folder, env=screen, join_streams=True).stdout
    return subprocess.run(
        f"{shlex.quote(sys.executable)} -m orbat{command[1]}",
        shell=True,
        cwd=folder,
        env={**os.environ, **screen, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
        check=False,
    ).stdout


def fits(shown, printed):
    """A line that is only `...` stands for any number of lines, or none."""

    def tidy(text):
        return "".join(f"{line.rstrip()}\n" for line in text.strip("\n").splitlines())

    pattern = ".*?".join(map(re.escape, _GAP.split(tidy(shown))))
    return "Traceback (most recent" not in printed and bool(re.fullmatch(pattern, tidy(printed), re.DOTALL))


def broken_links(page):
    """The relative links and pictures that lead to no file, or to no heading."""
    inline = [each for block in _MARKDOWN.parse(page.read_text("utf-8")) for each in block.children or ()]
    links = [each.attrGet("href") or each.attrGet("src") for each in inline]
    return [link for link in links if link and not _resolves(page, urlsplit(link))]


def _resolves(page, link):
    if link.scheme or link.netloc:
        return True
    target = page.parent / unquote(link.path) if link.path else page
    if not (target.exists() and target.suffix == ".md" and link.fragment):
        return target.exists()
    blocks = _MARKDOWN.parse(target.read_text("utf-8"))
    headings = [blocks[place + 1].content for place, each in enumerate(blocks) if each.type == "heading_open"]
    return unquote(link.fragment) in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
