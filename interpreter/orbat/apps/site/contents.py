"""What a site publishes."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from attrs import evolve, field, frozen

from orbat.apps.site.event_terms import fixed_terms, in_folder
from orbat.apps.site.mistakes import ensure_no_local_paths, ensure_rules_load
from orbat.apps.site.named_files import NamedFiles
from orbat.apps.site.published_files import Reason, SortedFiles, is_list, is_rules, sort_files
from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.folder import BUNDLED, Folder, list_files, shipped
from orbat.apps.workbench.games import ListedGame, listed_game
from orbat.apps.workbench.replies import ListedFile
from orbat.apps.workbench.rulebooks import HeaderOverrides
from orbat.roster.header import books_named
from orbat.workspace import lookup
from orbat.workspace.games import find_game
from orbat.workspace.imported_folders import INDEX, has_ids
from orbat.workspace.installed_games import games_folder
from orbat.workspace.lookup import SUFFIX, Reference

_PLAIN_TITLE = "Army lists"


@frozen
class Choices:
    """What the publisher asks for. `games` are fetched games or bundled books that no file need name."""

    title: str = ""
    games: Sequence[str] = ()
    lists: Sequence[Path] = ()
    terms: HeaderOverrides = field(factory=HeaderOverrides)


@frozen
class Contents:
    """`files` are the club's, by their paths in its folder. `games` are the files of fetched games, by
    `GAME/PATH`. `bundled` are the bundled files that the page offers, by their paths in the workbench.
    """

    title: str
    files: dict[str, Path] = field(factory=dict)
    games: dict[str, Path] = field(factory=dict)
    bundled: tuple[str, ...] = ()
    terms: FixedTerms | None = None


@frozen
class Selection:
    """The contents, and how to report them: `listed` has all that is offered outside the imported `games`."""

    contents: Contents
    listed: list[ListedFile]
    games: list[ListedGame]
    left_out: dict[str, Reason]


def select(path: Path, choices: Choices) -> Selection:
    """Raises `RulebookError` or `UnreadableError` if the folder cannot be published like this."""
    folder = Folder(path)
    files, listed = sort_files(folder, choices.lists), {each.path: each for each in list_files(folder)[0]}
    named = _follow_names(folder, files, listed, choices)
    own = {each: folder.root / each for each in sorted(files.published)}
    fetched = {
        f"{name}/{each}": games_folder() / name / each
        for name in sorted(named.games)
        for each in sort_files(Folder(games_folder() / name)).published
    }
    ensure_rules_load(path / each for each in own if is_rules(each))
    ensure_no_local_paths(own | fetched, path)
    terms = fixed_terms(choices.terms, folder.root)

    games = [*_games_among(own), *_games_among(fetched)]
    hand_written = [listed[each] for each in own if each in listed and not has_ids(str(own[each]))]
    bundled = [each for each in listed.values() if each.path.startswith(BUNDLED)]
    rules = [each for each in bundled if each.path in named.bundled]
    if not (games or any(each.kind == "rulebook" for each in hand_written + rules)):
        kinds = ("rulebook",) if choices.terms.names_rules else ("rulebook", "variant")
        rules = [each for each in bundled if each.kind in kinds or each in rules]
    offered = rules + [each for each in bundled if _is_example_for(rules, each, folder)]
    title = choices.title.strip() or _title(hand_written, rules, games, terms)
    contents = Contents(title, own, fetched, tuple(each.path for each in offered), terms)
    return Selection(contents, hand_written + offered, games, files.left_out)


def _follow_names(
    folder: Folder, files: SortedFiles, listed: dict[str, ListedFile], choices: Choices
) -> NamedFiles:
    named, terms = NamedFiles(folder, files), choices.terms
    copies = _take_out_bundled(folder, files)
    if terms.names_rules:
        for path in [each for each in files.published if each in listed and listed[each].kind == "variant"]:
            files.hold_back(path, Reason.OTHER_PACK)
        for name in filter(None, (terms.rulebook, *(terms.variants or ()))):
            named.add(in_folder(name, folder.root), "The event")
    else:
        for path in filter(is_rules, copies.intersection(listed)):
            named.add_bundled(path)
        for path in filter(is_list, files.published):
            book, packs = books_named(folder.read(path)[0])
            for name in filter(None, (book, *packs)):
                named.add_unless_own(Reference(name, folder.home_of(path)))
    for reference in (Reference(name, None) for name in choices.games):
        if not find_game(reference):
            # This says so if there is no such book either.
            lookup.find(reference)
        named.add_unless_own(reference)
    named.follow_published()
    return named


def _take_out_bundled(folder: Folder, files: SortedFiles) -> set[str]:
    """If all the rules are copies of bundled files, as in Orbat's repository, those are offered instead."""

    def original_of(path: str) -> str:
        alike = (each for each in shipped() if f"/{each.removeprefix(BUNDLED)}".endswith(f"/{path}"))
        return next((each for each in alike if folder.read(each)[0] == folder.read(path)[0]), "")

    rules = [path for path in files.published if is_rules(path)]
    if not all(map(original_of, rules)):
        return set()
    files.published = [path for path in files.published if path not in rules]
    files.left_out = {
        path: reason for path, reason in files.left_out.items() if not (is_list(path) and original_of(path))
    }
    return set(map(original_of, rules))


def _games_among(files: dict[str, Path]) -> list[ListedGame]:
    """Each imported game, with only the books that are published."""
    games = []
    for path, file in files.items():
        if Path(path).match(INDEX):
            game = listed_game(str(PurePosixPath(path).parent.parent), str(file.parent.parent))
            games.append(evolve(game, books=[each for each in game.books if each.name + SUFFIX in files]))
    return games


def _is_example_for(rules: list[ListedFile], file: ListedFile, folder: Folder) -> bool:
    if file.kind != "roster":
        return False
    book, packs = books_named(folder.read(file.path)[0])
    return {book, *packs} <= {PurePosixPath(each.path).stem for each in rules}


def _title(
    own: list[ListedFile], bundled: list[ListedFile], games: list[ListedGame], terms: FixedTerms | None
) -> str:
    """That of the one pack, or else of the one game. The folder's name might be its owner's."""
    packs = terms.titles[-1:] if terms else []
    packs = packs or [each.title for each in own if each.kind == "variant"]
    books = [each.title for each in games] + [each.title for each in own + bundled if each.kind == "rulebook"]
    return next((titles[0] for titles in (packs, books) if len(titles) == 1), _PLAIN_TITLE)
