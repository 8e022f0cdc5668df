"""docs/authoring.md has a line for every code, and shows the layout that `orbat fmt` really gives."""

import re

from orbat.tools.format.formatter import formatted
from support.paths import CHECKOUT

PAGE = (CHECKOUT / "docs/authoring.md").read_text("utf-8")


def test_every_code_has_its_line():
    sources = "".join(path.read_text("utf-8") for path in CHECKOUT.glob("interpreter/orbat/tools/lint/*.py"))
    codes = set(re.findall(r'\.warning\(\s*"([a-z-]+)"', sources))
    checks = PAGE.partition("These come from loading")[0]
    assert set(re.findall(r"(?m)^\| `([a-z-]+)` \|", checks)) == codes


def test_the_formatted_example():
    before, after = re.findall(r"(?s)```orbat[^\n]*\n(.*?)```", PAGE)[:2]
    assert formatted(before) == after
