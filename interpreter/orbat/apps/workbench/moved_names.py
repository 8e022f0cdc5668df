"""Makes armies, rules and events go on naming the same rules when a file or a game gets another name."""

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress

from attrs import evolve

from orbat.apps.workbench.folder import ROSTER
from orbat.base.spans import Source
from orbat.compiler.syntax.tokens import STRING, unquoted
from orbat.formats.text import UnreadableError, decoded
from orbat.rewrite.headers import with_header
from orbat.roster.header import books_named
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events.record import parse_record, record_text
from orbat.workspace.headings import heading_of
from orbat.workspace.lookup import SUFFIX

# The new path of each file or folder, by its old one. Only the last part of a path changes.
Moves = Mapping[str, str]
_Renamer = Callable[[str], str]

_STRING_AFTER = re.compile(rf"(^use|\bfrom|\bof|,)((?:\s|#.*\n)*)({STRING})|{STRING}|#.*", re.MULTILINE)


def with_header_names(text: str, renamed: _Renamer) -> str:
    """The roster with another name for its rulebook and for each of its house rules."""
    book, variants = books_named(text)
    for key, names in (("Rulebook", [book] if book else []), ("House rules", variants)):
        if (new_names := list(map(renamed, names))) != names:
            text = with_header(text, key, ", ".join(new_names))
    return text


def text_after(moves: Moves, path: str, text: str) -> str:
    """`path` is where the text was before the moves. Any that is not of rules or an event is a roster's."""

    def renamed(name: str) -> str:
        return _name_after(moves, posixpath.dirname(path), name)

    if path.endswith(SUFFIX):
        return with_file_names(text, renamed)
    if posixpath.basename(path) == EVENT_FILE:
        return _with_event_names(text, renamed)
    return with_header_names(text, renamed)


def content_after(moves: Moves, path: str, content: bytes) -> bytes:
    """A file that names none of them, or that cannot be read, stays as it is."""
    if moves and (path.lower().endswith((ROSTER, SUFFIX)) or posixpath.basename(path) == EVENT_FILE):
        with suppress(UnreadableError):
            text = decoded(content, path)
            if (new_text := text_after(moves, path, text)) != text:
                return new_text.encode()
    return content


def _name_after(moves: Moves, home: str, name: str) -> str:
    target = posixpath.normpath(posixpath.join(home, name.replace("\\", "/")))
    for old, new in moves.items():
        if f"{home}/".startswith(f"{old}/"):
            continue
        if target + SUFFIX == old:
            return posixpath.relpath(f"/{new.removesuffix(SUFFIX)}", f"/{home}")
        if f"{target}/".startswith(f"{old}/"):
            return posixpath.relpath(f"/{new}{target.removeprefix(old)}", f"/{home}")
    return name


def with_file_names(text: str, renamed: _Renamer) -> str:
    """The rules with another name for each file after `use`, `from` and `of`, even if they do not parse."""
    bases = heading_of(Source("", text)).bases

    def replaced(found: re.Match[str]) -> str:
        word, gap, string = found.groups()
        is_file = word in ("use", "from") or (word and unquoted(string) in bases)
        if is_file and (name := renamed(unquoted(string))) != unquoted(string):
            return word + gap + json.dumps(name, ensure_ascii=False)
        return found[0]

    return _STRING_AFTER.sub(replaced, text)


def _with_event_names(text: str, renamed: _Renamer) -> str:
    record = parse_record(text, EVENT_FILE)
    old = record.terms
    record.terms = evolve(old, game=old.game and renamed(old.game), packs=tuple(map(renamed, old.packs)))
    return text if record.terms == old else record_text(record)
