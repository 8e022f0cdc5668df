"""Writes names and text from the source so that Orbat reads them back unchanged."""

from functools import lru_cache

from orbat.compiler.syntax.tokens import is_plain_name
from orbat.formats.text import tidy


@lru_cache(1 << 14)
def quoted(text: str) -> str:
    return '"' + tidy(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


@lru_cache(1 << 16)
def format_name(text: str) -> str:
    """The name, in quotes only if it needs them."""
    # Most names are a few capitalised words, and asking the tokenizer about each would take long.
    is_simple = text.isascii() and text.istitle() and all(map(str.isalpha, text.split(" ")))
    return text if is_simple or is_plain_name(text) else quoted(text)
