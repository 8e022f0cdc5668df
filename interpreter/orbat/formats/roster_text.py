"""Turns a roster file's bytes into text. Each format's module is imported only when it is needed."""

import sys
from importlib import import_module

from orbat.base import limits
from orbat.base.optional_packages import how_to_install
from orbat.formats.detect import Format, format_of, is_json, is_saved_roster
from orbat.formats.paragraphs import as_text
from orbat.formats.text import UnreadableError, damaged, decoded, too_complex, too_large, unknown_format


def roster_text(data: bytes, name: str) -> str:
    """The suffix of `name` tells whether plain text is a CSV. Raises `UnreadableError`."""
    found = format_of(data, name)
    if found is Format.ZIP:
        inner, data = _only_file(data, name)
        found = format_of(data, inner)
    text = decoded(data, name) if found is Format.TEXT else _document_text(found, data, name)
    if found is Format.TEXT and len(data) > max_bytes(text):
        raise too_large(name, max_bytes(text))
    if not text.strip():
        raise UnreadableError(f"{name} is empty.")
    return text


def max_bytes(text: str) -> int:
    """The size limit for this roster. One that an app saved may be larger than a typed one."""
    return limits.SAVED_ROSTER_BYTES if is_saved_roster(text) or is_json(text) else limits.ROSTER_BYTES


def _only_file(data: bytes, name: str) -> tuple[str, bytes]:
    # Imported here, so that reading a text file does not wait for `zipfile`.
    from orbat.formats.archives import ByteBudget, unpack
    from orbat.formats.event_zips import why_not_a_list

    found = unpack(data, name, ("",), ByteBudget(limits.SAVED_ROSTER_BYTES))
    files = [(path, content) for path, content in found if not why_not_a_list(path)]
    if name.casefold().endswith(".rosz"):
        files = [each for each in files if each[0].casefold().endswith(".ros")] or files
    if not files:
        raise UnreadableError(f"{name} holds no rosters.")
    if len(files) > 1:
        raise UnreadableError(f"{name} holds {len(files)} rosters.", "Unpack it, and name each of them.")
    return files[0]


def _document_text(found: Format, data: bytes, name: str) -> str:
    if found is Format.PICTURE:
        raise UnreadableError(f"{name} is a picture, which Orbat cannot read.", "Ask for the list as text.")
    if found is Format.ZIP:
        raise UnreadableError(f"{name} holds another zip.", "Unpack it first.")
    if found is Format.OTHER_OFFICE:
        raise unknown_format(name)
    if len(data) > limits.DOCUMENT_BYTES:
        raise too_large(name, limits.DOCUMENT_BYTES)
    try:
        reader = import_module(f"orbat.formats.{found.name.lower()}")
    except ModuleNotFoundError:
        if sys.platform == "emscripten":
            # The readers need compiled libraries, which a site does not have.
            raise UnreadableError(
                f"This page cannot read {name}.", "Open it, and paste its text here."
            ) from None
        raise UnreadableError(how_to_install("documents", f"Reading {name}")) from None
    try:
        lines = reader.read(data, name)
    except UnreadableError:
        raise
    except RecursionError:
        raise too_complex(name) from None
    except Exception:  # A damaged file can make these libraries raise anything.
        raise damaged(name) from None
    return as_text(lines, name)
