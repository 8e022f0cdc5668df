"""Whose rules gave a verdict in a site. That goes by where each loaded file is, and never by what it says."""

import os
from collections.abc import Collection

from orbat.apps.workbench.club_terms import club_packs, packs_for
from orbat.apps.workbench.folder import BUNDLED, Folder
from orbat.apps.workbench.replies import RulesUsed
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.spans import Source
from orbat.base.text import joined, listed
from orbat.check.outcome import Outcome
from orbat.model.ruleset import Ruleset


def rules_used(
    rulebooks: FolderRulebooks, outcome: Outcome, in_link: Collection[str] = ()
) -> RulesUsed | None:
    """None outside a site, and if no rules were loaded. `in_link` are the places of a link's files."""
    folder = rulebooks.folder
    if not (folder.is_site and outcome.engine):
        return None
    ruleset, sources = outcome.engine.ruleset, rulebooks.files_loaded(outcome)
    books = (ruleset.main.symbol, *ruleset.variants)
    own = (each for each in sources if each.place not in in_link and folder.is_own(each.place))
    others = {
        "the link's": [each.name for each in sources if each.place in in_link],
        "your own": list(dict.fromkeys(_file_or_game(folder, each) for each in own)),
        "Orbat's": [
            each.span.source.name for each in books if is_unpublished_example(folder, each.span.source)
        ],
    }
    phrases = [f"{whose} {listed(names)}" for whose, names in others.items() if names]
    if phrases:
        # Their titles are left out, since anyone can give a file the title of the club's.
        return RulesUsed(False, f"Not the club's rules: {joined(phrases, 'and')}", ruleset.fingerprint)
    titles = " + ".join(each.name for each in books)
    if missing := _packs_left_out(rulebooks, ruleset):
        label = f"Not the club's rules: {titles} without {joined(missing, 'or')}"
        return RulesUsed(False, label, ruleset.fingerprint)
    return RulesUsed(True, f"The club's rules: {titles}", ruleset.fingerprint)


def _file_or_game(folder: Folder, source: Source) -> str:
    return f"game {folder.path_of(os.path.dirname(source.place))}" if source.imported else source.name


def _packs_left_out(rulebooks: FolderRulebooks, ruleset: Ruleset) -> list[str]:
    """The titles of the club's packs for the book, if the army uses none of them."""
    folder = rulebooks.folder
    packs = [str(folder.root / path) for path in club_packs(folder)]
    if folder.fixes_rules or any(each.span.source.place in packs for each in ruleset.variants):
        return []
    fitting = packs_for(ruleset.main.symbol.span.source.place, rulebooks)
    return [folder.published[path].title or path for path in fitting]


def is_unpublished_example(folder: Folder, book: Source) -> bool:
    """A header can name any bundled rulebook or house rules, even those that the club does not play by."""
    return book.link.startswith(BUNDLED) and book.link not in folder.published


class ClubRulebooks(FolderRulebooks):
    """Finds rules as if the player had no files of their own."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self._ignores_own_rules = True
