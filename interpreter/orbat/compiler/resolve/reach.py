"""Finds the entries that one file can make a difference to, without resolving any of the others.

An imported book has thousands of entries, and lint and diff would take seconds to go through them all.
"""

from orbat.compiler.resolve.resolver import Resolution
from orbat.compiler.resolve.validation.affected import Affected
from orbat.model.clauses import Label, with_blocks
from orbat.model.symbols import Symbol


def entries_reached(resolution: Resolution, before: Resolution | None = None) -> dict[Symbol, list[Symbol]]:
    """For each book, the entries that may differ because of the files that `before` lacks.

    Without it, they are those that may differ from what was imported.
    """
    assert resolution.ruleset
    builders = resolution.builders
    index = next(iter(builders.values())).inheritance.index
    old_modules = before.modules if before else (each for each in resolution.modules if each.is_indexed)
    old_files = {module.file.source.place for module in old_modules}
    blocks = [block for block in index.resolved if block.module.file.source.place not in old_files]
    targets = list(Affected(blocks, builders.values(), index).targets)
    written = with_blocks(clause for block in blocks for clause in block.clauses)
    if any(isinstance(each, Label) and each.word == "in" for each in written):
        # The offers of an entry's old category no longer list it.
        categories = (each for book in resolution.ruleset.books.values() for each in book.categories)
        targets += (holder for each in categories for holder in index.naming("offer", each))
    return {
        book: list(dict.fromkeys(builders[book].reached_from(targets))) for book in resolution.ruleset.books
    }
