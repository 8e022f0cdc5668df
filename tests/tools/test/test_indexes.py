"""The pages that list the recipes and the standard library leave nothing out."""

import re

import pytest

from orbat.compiler.syntax import tree
from orbat.compiler.syntax.parser import parse
from orbat.compiler.syntax.tree import all_statements
from orbat.workspace.lookup import Reference, find
from orbat.workspace.uncached_load import grammar
from support.paths import CHECKOUT


def test_the_cookbook_index_links_every_recipe_and_no_other():
    page = (CHECKOUT / "docs/cookbook.md").read_text("utf-8")
    linked = set(re.findall(r"\(\.\./rulebooks/cookbook/([^)]+)\)", page))
    assert linked == {path.name for path in (CHECKOUT / "rulebooks/cookbook").glob("*.orbat")}


@pytest.mark.parametrize("name", sorted(f"std/{path.stem}" for path in (CHECKOUT / "stdlib").glob("*.orbat")))
def test_every_name_in_the_standard_library_stands_in_its_files_section(name):
    page = (CHECKOUT / "docs/stdlib.md").read_text("utf-8")
    section = page.split(f"\n## `{name}`\n")[1].split("\n## ")[0]
    wanted = []
    for statement in all_statements(parse(find(Reference(name)).source, grammar()).statements):
        match statement:
            case tree.Declaration():
                wanted += [each.text for each in statement.names]
            case tree.Define() | tree.Setting():
                wanted.append(statement.name.text)
            case tree.Rule():
                wanted.append(f'"{statement.name.text}"')
    assert wanted
    assert [each for each in wanted if not re.search(rf"`{re.escape(each)}[`(]", section)] == []
