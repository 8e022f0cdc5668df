"""What has to be saved together with a file, so that a roster is judged on disk as it is on the screen."""

import os
from collections.abc import Iterable
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from attrs import define

from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.moved_names import with_header_names
from orbat.apps.workbench.requests import ApiRequest, RequestError, RosterRequest
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.check.outcome import Outcome
from orbat.roster.header import books_named
from orbat.workspace.games import names_in
from orbat.workspace.headings import heading_of
from orbat.workspace.lookup import SUFFIX, Reference


@define(kw_only=True)
class UsesRequest(RosterRequest):
    """`file` is the rulebook that is open, if there is one."""

    file: str | None = None


@define
class UsesReply:
    """The rulebook files of the folder that the roster or `file` leads to."""

    paths: list[str]


@define(kw_only=True)
class RenameRequest(RosterRequest):
    """`to` is the new path of the rulebook `file`, or of the roster if there is no `file`."""

    to: str
    file: str | None = None


@define
class FileCopy:
    source: str
    path: str
    text: str


@define
class RenameReply:
    """`text` is the roster's. `is_name_needed` says that another rulebook uses `file` by its old name."""

    text: str
    copies: list[FileCopy]
    is_name_needed: bool


@define(kw_only=True)
class CompareRequest(ApiRequest):
    path: str
    text: str


@define
class CompareReply:
    """The lines of the file and of the given text, each with whether the other lacks it."""

    version: str
    theirs: list[tuple[str, bool]]
    mine: list[tuple[str, bool]]


def files_used(rulebooks: FolderRulebooks, text: str, home: str, file: str | None) -> UsesReply:
    places = set(roster_files(rulebooks, text, home, rulebooks.check(text, home)))
    if file:
        places |= set(_reached(rulebooks, [rulebooks.folder.reference(file)]))
    return UsesReply(sorted(map(rulebooks.folder.path_of, places)))


def plan_roster_move(rulebooks: FolderRulebooks, text: str, home: str, new_home: str) -> RenameReply:
    """A header reaches only its own folder and those inside it, so rules from elsewhere are copied there."""
    if home == new_home:
        return RenameReply(text, [], False)
    before = rulebooks.check(text, home)
    used = roster_files(rulebooks, text, home, before)
    # An imported game is too large to copy, and the workbench finds it anywhere in its folder.
    own = {place: source for place, source in used.items() if not source.imported}
    copies = []
    if all(Path(place).is_relative_to(new_home) for place in own):
        reachable = {place: place for place in used if Path(place).is_relative_to(new_home)}
        text = _with_names(rulebooks, text, home, reachable, new_home)
    else:
        for place, source in own.items():
            target = os.path.join(new_home, os.path.relpath(place, home))
            if _needs_copy(rulebooks, source, target):
                copies.append(FileCopy(source.name, rulebooks.folder.path_of(target), source.text))
                rulebooks.drafts = {**rulebooks.drafts, target: source.text}
    if before.engine and _judgement(rulebooks.check(text, new_home)) != _judgement(before):
        message = (
            "In that folder the roster would not find the same rules. A roster and its house rules reach "
            "only the files in their own folder and those inside it, so keep them beside their game."
        )
        raise RequestError(message, 422)
    return RenameReply(text, copies, False)


def plan_rules_rename(rulebooks: FolderRulebooks, text: str, home: str, file: str, to: str) -> RenameReply:
    """The roster's header follows the file to its new name."""
    old, new = (os.path.realpath(rulebooks.folder.locate(path)) for path in (file, to))
    if os.path.dirname(old) != os.path.dirname(new):
        raise RequestError(f"Keep it in the same folder as {file}, where rosters look for it.", 422)
    if old == new:
        return RenameReply(text, [], False)
    renamed = _with_names(rulebooks, text, home, {old: new}, home)
    rulebooks.drafts = {**rulebooks.drafts, new: rulebooks.find(rulebooks.folder.reference(file)).source.text}
    is_needed = old in roster_files(rulebooks, renamed, home, rulebooks.check(renamed, home))
    return RenameReply(text if is_needed else renamed, [], is_needed)


def compare_with_file(folder: Folder, path: str, text: str) -> CompareReply:
    saved, version = folder.read(path)
    theirs, mine = saved.split("\n"), text.split("\n")
    blocks = SequenceMatcher(None, theirs, mine).get_matching_blocks()
    in_theirs = {block.a + step for block in blocks for step in range(block.size)}
    in_mine = {block.b + step for block in blocks for step in range(block.size)}
    return CompareReply(
        version,
        [(line, index not in in_theirs) for index, line in enumerate(theirs)],
        [(line, index not in in_mine) for index, line in enumerate(mine)],
    )


def roster_files(rulebooks: FolderRulebooks, text: str, home: str, outcome: Outcome) -> dict[str, Source]:
    """The header's files count even if they do not load, and an imported book even if it is not named."""
    book, variants = books_named(text)
    references = [Reference(name, home, home) for name in filter(None, (book, *variants))]
    for symbol in outcome.engine.ruleset.books if outcome.engine else ():
        if rulebooks.folder.holds(place := symbol.span.source.place):
            references.append(rulebooks.folder.reference(rulebooks.folder.path_of(place)))
    return _reached(rulebooks, references)


def _reached(rulebooks: FolderRulebooks, references: Iterable[Reference]) -> dict[str, Source]:
    """The folder's files that these name, and those that they name in turn, by place."""
    found: dict[str, Source] = {}
    waiting = list(references)
    for reference in waiting:
        with suppress(RulebookError):
            file = rulebooks.find(reference)
            if file.source.place not in found and rulebooks.folder.holds(file.source.place):
                found[file.source.place] = file.source
                waiting += dict.fromkeys([*names_in(file), *map(file.beside, heading_of(file.source).bases)])
    return found


def _with_names(
    rulebooks: FolderRulebooks, text: str, home: str, new_places: dict[str, str], new_home: str
) -> str:
    """The roster with a header that, from `new_home`, leads to the new place of each file."""

    def renamed(name: str) -> str:
        with suppress(RulebookError):
            if place := new_places.get(rulebooks.find(Reference(name, home, home)).source.place):
                return Path(place).relative_to(new_home).as_posix().removesuffix(SUFFIX)
        return name

    return with_header_names(text, renamed)


def _needs_copy(rulebooks: FolderRulebooks, source: Source, target: str) -> bool:
    """Refuses to replace a file that has other rules."""
    if not rulebooks.folder.holds(target):
        return False
    path = rulebooks.folder.path_of(target)
    if target not in rulebooks.drafts and not os.path.lexists(target):
        return True
    if rulebooks.find(rulebooks.folder.reference(path)).source.text != source.text:
        message = (
            f"The roster uses {source.name}, but in that folder it would get {path}, which is different."
        )
        raise RequestError(message, 422)
    return False


def _judgement(outcome: Outcome) -> object:
    """What must be equal for two checks to have had the same rules and the same result."""
    ruleset = outcome.engine.ruleset if outcome.engine else None
    symbols = (ruleset.main.symbol, *ruleset.variants) if ruleset else ()
    return outcome.verdict, outcome.costs, [symbol.span.source.text for symbol in symbols]
