"""The routes that make a link to an army, judge the army in a link, and keep it.

A link is a stranger's. Its files are laid over the folder only in memory, for one request. If they are
kept, they get new names, under which they can replace or hide nothing.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from attrs import define

from orbat.apps.workbench.club_terms import usual_pack, with_fixed_terms
from orbat.apps.workbench.folder import FROM_LINK, ROSTER, Folder
from orbat.apps.workbench.job_rulebooks import JobRulebooks
from orbat.apps.workbench.link_format import SharedArmy, pack, unpack
from orbat.apps.workbench.link_rules import roster_at_top, roster_under_club, rules_at_top
from orbat.apps.workbench.opening import converted
from orbat.apps.workbench.replies import CheckReport, CurrencyTotal, RulesUsed
from orbat.apps.workbench.requests import ApiRequest, RequestError, RosterRequest, roster_in
from orbat.apps.workbench.roster_view import currency_totals
from orbat.apps.workbench.rule_owners import ClubRulebooks, rules_used
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.apps.workbench.saving import roster_files
from orbat.base.spans import Source
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_app_file
from orbat.rewrite.headers import header_value, with_header
from orbat.roster.header import books_named
from orbat.workspace.files import numbered
from orbat.workspace.installed_games import plain_name
from orbat.workspace.lookup import SUFFIX, book_name

_MAX_PATH = 200
_MAX_STEM = 40


@define
class LinkReply:
    """`files` are the player's own rules that are in the link. `games` are their own that it leaves out."""

    fragment: str
    files: list[str]
    games: list[str]


@define(kw_only=True)
class OpenLinkRequest(ApiRequest):
    """`link` is a whole link, or its fragment."""

    link: str


@define
class LinkVerdict:
    """`rules` is null if they do not load. `is_as_sent` is null if either side has no fingerprint."""

    report: CheckReport
    totals: list[CurrencyTotal]
    rules: RulesUsed | None
    is_as_sent: bool | None


@define
class OpenLinkReply:
    """`club` is the verdict under the club's rules, and `other` that under any others that it was sent with.

    `files` has the text of the link's rules by path. `are_files_ignored` is true on an event's page.
    """

    army: str
    text: str
    files: dict[str, str]
    are_files_ignored: bool
    sent_fingerprint: str
    club: LinkVerdict
    other: LinkVerdict | None


@define(kw_only=True)
class KeepLinkRequest(OpenLinkRequest):
    """Unless it is kept `with_rules`, the army is put under the club's."""

    with_rules: bool = False


@define
class KeepLinkReply:
    path: str


class LinkRoutes:
    def __init__(self, folder: Folder, jobs: JobRulebooks) -> None:
        self._folder, self._jobs, self._top = folder, jobs, str(folder.root)
        self._club = ClubRulebooks(folder)
        self.routes: dict[str, Callable[[Any], object]] = {
            "link": self._make,
            "link_open": self._open,
            "link_keep": self._keep,
        }

    def _make(self, request: RosterRequest) -> LinkReply:
        text, home = roster_in(request), self._folder.home_of(request.path)
        with self._jobs.rulebooks("check", request) as rulebooks:
            outcome = rulebooks.check(text, home)
            own = [
                each
                for each in _files_used(rulebooks, text, home, outcome)
                if self._folder.is_own(each.place)
            ]
            text = converted(text, outcome, home) if is_app_file(text) else text
            roster = roster_at_top(rulebooks, text, home, {})
        # An imported game is far too large for a link.
        rules = {self._folder.path_of(each.place): each.text for each in own if not each.imported}
        games = {self._folder.path_of(os.path.dirname(each.place)) for each in own if each.imported}
        fingerprint = outcome.engine.ruleset.fingerprint if outcome.engine else ""
        return LinkReply(pack(SharedArmy(roster, rules, fingerprint)), sorted(rules), sorted(games))

    def _open(self, request: OpenLinkRequest) -> OpenLinkReply:
        army = unpack(request.link)
        with self._jobs.rulebooks("check", request) as rulebooks:
            in_link = self._lay_over(rulebooks, army)
            named = self._verdict(rulebooks, army.roster, army, in_link)
            text = self._under_club(rulebooks, army.roster)
            is_as_named = text == army.roster and named.rules and named.rules.is_clubs
            club = named if is_as_named else self._verdict(self._club, text, army, {})
        return OpenLinkReply(
            header_value(army.roster, "army") or named.report["army"] or "",
            army.roster,
            army.rules,
            are_files_ignored=bool(army.rules) and not in_link,
            sent_fingerprint=army.fingerprint,
            club=club,
            other=named if named != club else None,
        )

    def _keep(self, request: KeepLinkRequest) -> KeepLinkReply:
        army = unpack(request.link)
        with self._jobs.rulebooks("check", request) as rulebooks:
            in_link = self._lay_over(rulebooks, army)
            if request.with_rules:
                text, files = self._renamed(rulebooks, army, in_link, request.drafts)
            else:
                text, files = self._under_club(rulebooks, army.roster), {}
            text = with_fixed_terms(text, rulebooks, self._top)
            stem = _stem(header_value(text, "army")) or "shared-army"
            paths = (name + ROSTER for name in numbered(stem))
            path = next(path for path in paths if self._may_write({path: text}, request.drafts))
            for each, content in (files | {path: text}).items():
                if not self._folder.locate(each).exists():
                    self._folder.save(each, content, None)
        return KeepLinkReply(path)

    def _lay_over(self, rulebooks: FolderRulebooks, army: SharedArmy) -> dict[str, str]:
        """Adds the link's files to the drafts. Returns their paths by place."""
        if self._folder.fixes_rules:
            return {}
        paths = {self._place_in_link(path): path for path in army.rules}
        rulebooks.drafts = {**rulebooks.drafts, **{place: army.rules[path] for place, path in paths.items()}}
        return paths

    def _place_in_link(self, path: str) -> str:
        with suppress(RequestError):
            if path.endswith(SUFFIX) and len(path) <= _MAX_PATH:
                return self._folder.place_of(path)
        raise RequestError("This link has a file with a name that is not allowed, so it is not opened.", 422)

    def _verdict(
        self, rulebooks: FolderRulebooks, text: str, army: SharedArmy, in_link: dict[str, str]
    ) -> LinkVerdict:
        outcome = rulebooks.check(text, self._top)
        rules = rules_used(rulebooks, outcome, in_link)
        is_as_sent = rules.fingerprint == army.fingerprint if rules and army.fingerprint else None
        return LinkVerdict(CheckReport(outcome.to_dict()), list(currency_totals(outcome)), rules, is_as_sent)

    def _under_club(self, rulebooks: FolderRulebooks, text: str) -> str:
        """The roster with the club's rules in its header. It gets the club's only pack if it names none."""
        if self._folder.fixes_rules:
            return text
        text = roster_under_club(rulebooks, self._club, text)
        if books_named(text)[1]:
            return text
        # A list for an imported game need not name its book, or not in full.
        engine = rulebooks.engine(text, self._top)
        book = book_name(engine.ruleset.main.symbol, self._top)[0] if engine else ""
        for named in (text, with_header(text, "Rulebook", book)):
            if pack := usual_pack(named, self._club):
                return with_header(named, "House rules", pack)
        return text

    def _renamed(
        self, rulebooks: FolderRulebooks, army: SharedArmy, in_link: dict[str, str], drafts: dict[str, str]
    ) -> tuple[str, dict[str, str]]:
        """The roster, and the link's files that it uses by their new paths."""
        before = rulebooks.check(army.roster, self._top)
        used = [each.place for each in _files_used(rulebooks, army.roster, self._top, before)]
        paths = {place: in_link[place] for place in used if place in in_link}
        stems = _distinct_stems(paths)
        for ending in numbered(""):
            new_paths = {place: f"{FROM_LINK}{stem}{ending}{SUFFIX}" for place, stem in stems.items()}
            files = {
                new_paths[place]: rules_at_top(rulebooks, path, new_paths) for place, path in paths.items()
            }
            if self._may_write(files, drafts):
                break
        text = roster_at_top(rulebooks, army.roster, self._top, new_paths)
        rulebooks.drafts = {
            self._folder.place_of(path): content for path, content in (drafts | files).items()
        }
        after = rulebooks.check(text, self._top)
        if (after.verdict, after.costs) != (before.verdict, before.costs):
            message = (
                "These rules work only in place of the club's own files, so they cannot be kept. "
                "You can keep the army with the club's rules."
            )
            raise RequestError(message, 422)
        return text, files

    def _may_write(self, files: dict[str, str], drafts: dict[str, str]) -> bool:
        """Each path is free, or has that very text already, as it does when a link is kept twice."""
        for path, text in files.items():
            place = self._folder.locate(path)
            if path in drafts or path in self._folder.published:
                return False
            if place.exists() and not (place.is_file() and place.read_bytes() == text.encode()):
                return False
        return True


def _files_used(rulebooks: FolderRulebooks, text: str, home: str, outcome: Outcome) -> list[Source]:
    """If the rules do not load, these are the files that the header leads to."""
    return rulebooks.files_loaded(outcome) or list(roster_files(rulebooks, text, home, outcome).values())


def _stem(words: str) -> str:
    return plain_name(words).removeprefix(FROM_LINK)[:_MAX_STEM].rstrip("-")


def _distinct_stems(paths: dict[str, str]) -> dict[str, str]:
    stems: dict[str, str] = {}
    for place, path in paths.items():
        stem = _stem(PurePosixPath(path).stem) or "rules"
        stems[place] = next(each for each in numbered(stem) if each not in stems.values())
    return stems
