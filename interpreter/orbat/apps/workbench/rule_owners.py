"""Whose rules gave a verdict in a site. That goes by where each loaded file is, and never by what it says."""

from collections.abc import Collection

from orbat.apps.workbench.folder import BUNDLED, Folder
from orbat.apps.workbench.replies import RulesUsed
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.spans import Source
from orbat.base.text import joined, listed
from orbat.check.outcome import Outcome


def rules_used(
    rulebooks: FolderRulebooks, outcome: Outcome, in_link: Collection[str] = ()
) -> RulesUsed | None:
    """None outside a site, and if no rules were loaded. `in_link` are the places of a link's files."""
    folder = rulebooks.folder
    if not (folder.is_site and outcome.engine):
        return None
    ruleset, sources = outcome.engine.ruleset, rulebooks.files_loaded(outcome)
    books = (ruleset.main.symbol, *ruleset.variants)
    others = {
        "the link's": [each for each in sources if each.place in in_link],
        "your own": [each for each in sources if each.place not in in_link and folder.is_own(each.place)],
        "Orbat's": [each.span.source for each in books if is_unpublished_example(folder, each.span.source)],
    }
    phrases = [f"{whose} {listed(each.name for each in files)}" for whose, files in others.items() if files]
    if phrases:
        # Their titles are left out, since anyone can give a file the title of the club's.
        return RulesUsed(False, f"Not the club's rules: {joined(phrases, 'and')}", ruleset.fingerprint)
    return RulesUsed(
        True, f"The club's rules: {' + '.join(each.name for each in books)}", ruleset.fingerprint
    )


def is_unpublished_example(folder: Folder, book: Source) -> bool:
    """A header can name any bundled rulebook or house rules, even those that the club does not play by."""
    return book.link.startswith(BUNDLED) and book.link not in folder.published


class ClubRulebooks(FolderRulebooks):
    """Finds rules as if the player had no files of their own."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self._ignores_own_rules = True
