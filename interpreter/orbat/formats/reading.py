"""Turns a roster file's bytes into text. Each format's module is imported only when it is needed."""

from importlib import import_module

from orbat.base import limits
from orbat.base.text import missing_extra
from orbat.formats.formats import Format, format_of
from orbat.formats.text import UnreadableError, decoded, too_large, unknown_format
from orbat.workspace.imported.index import is_json, is_saved

_PACKAGES = "cssselect2 odfdo pdfminer.six python-docx striprtf"


def roster_text(data: bytes, name: str) -> str:
    """`name` is what to call the file in a message, and its suffix tells a CSV. Raises `Unreadable`."""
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
    """What an app saves may be larger than a typed roster."""
    return limits.SAVED_ROSTER_BYTES if is_saved(text) or is_json(text) else limits.ROSTER_BYTES


def _only_file(data: bytes, name: str) -> tuple[str, bytes]:
    from orbat.formats.archives import Allowance, members
    from orbat.formats.zips import why_not_a_list

    found = members(data, name, ("",), Allowance(limits.SAVED_ROSTER_BYTES))
    files = [(path, content) for path, content in found if not why_not_a_list(path)]
    if name.casefold().endswith(".rosz"):
        files = [each for each in files if each[0].casefold().endswith(".ros")] or files
    if not files:
        raise UnreadableError(f"{name} holds no rosters.")
    if len(files) > 1:
        raise UnreadableError(f"{name} holds {len(files)} rosters.", "Unpack it, and name each of them.")
    return files[0]


def _document_text(found: Format, data: bytes, name: str) -> str:
    from orbat.formats.lines import as_text, damaged, too_complex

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
        raise UnreadableError(missing_extra("documents", f"Reading {name}", _PACKAGES)) from None
    try:
        lines = reader.read(data, name)
    except UnreadableError:
        raise
    except RecursionError:
        raise too_complex(name) from None
    except Exception:  # The libraries have no one error: a damaged file fails wherever the damage is met.
        raise damaged(name) from None
    return as_text(lines, name)
