"""The text of grammar/orbat.lark and the keywords in it. Highlighters use this without loading lark."""

import re
from importlib.resources import files

GRAMMAR_TEXT = (files("orbat.grammar") / "orbat.lark").read_text("utf-8")


def _quoted_words(rules: str) -> list[str]:
    without_comments = re.sub(r"//.*", "", rules)
    return [text for text in re.findall(r'"([^"]+)"', without_comments) if text[0].isalpha()]


KEYWORDS = tuple(sorted(set(_quoted_words(GRAMMAR_TEXT))))
# An author may use these as names, wherever the grammar does not expect the keyword.
SOFT_KEYWORDS = frozenset(_quoted_words(GRAMMAR_TEXT.split("\nsoft_keyword:")[1].split("\n\n")[0]))
