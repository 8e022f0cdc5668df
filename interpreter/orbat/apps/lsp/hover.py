"""What a name stands for, in plain text: for an entry, its price, profile and notes as they work out."""

from collections.abc import Iterator

from orbat.apps.lsp.mentions import mention_at
from orbat.apps.lsp.offers import price_of
from orbat.apps.lsp.rosters import rosters_in
from orbat.apps.lsp.workspace import Document, Game, Workspace
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.describe import phrasing
from orbat.engine.options import Option
from orbat.model.ruleset import Sheet
from orbat.model.symbols import Thing

_MOST_THINGS = 5


def hover(workspace: Workspace, document: Document, offset: int) -> tuple[Span, str] | None:
    if not (mention := mention_at(workspace, document, offset)):
        return None
    games = [roster.game for roster in rosters_in(workspace, document, offset)]
    games = games or workspace.games(document)
    parts = ("\n".join(_lines(thing, mention.option, games)) for thing in mention.things[:_MOST_THINGS])
    return mention.span, "\n\n".join(parts)


def _lines(thing: Thing, option: Option | None, games: list[Game]) -> Iterator[str]:
    for game in games:
        books = (game.ruleset.main, *game.ruleset.books.values())
        sheets = [sheet for book in books for sheet in book.sheets.values()]
        sheet = option.sheet if option else next((each for each in sheets if _is(each.thing, thing)), None)
        if sheet:
            yield from _entry(sheet, option, game)
            return
        if members := [each.thing.name for each in sheets if any(_is(kind, thing) for kind in each.kinds)]:
            yield f"{thing.sort} {thing.name}: {listed(dict.fromkeys(members))}"
            return
    declaration = thing.span.source.line_text(thing.span.line).strip()
    yield declaration if thing.sort in ("define", "setting") else f"{thing.sort} {thing.name}"


def _is(loaded: Thing, thing: Thing) -> bool:
    """By name, since what last loaded may be older than the text."""
    return _path(loaded) == _path(thing)


def _path(thing: Thing) -> tuple[str, ...]:
    return thing.name, thing.sort, *(_path(thing.owner) if thing.owner else [thing.span.source.place])


def _entry(sheet: Sheet, option: Option | None, game: Game) -> Iterator[str]:
    planner, ruleset = game.checker.planner, game.ruleset
    price = price_of(option, planner) if option else phrasing.cost_words(sheet.costs, planner, sheet.sized)
    yield f"{sheet.thing.sort} {sheet.thing.name}: {price}"
    profile = {stat: [each for each in sheet.profile if each.stat is stat] for stat in ruleset.stats}
    stats = [f"{stat.name} {phrasing.profile_words(each, ruleset)}" for stat, each in profile.items() if each]
    for label, words in (
        ("Profile", ", ".join(stats)),
        ("Category", sheet.categories and phrasing.category_words(sheet.categories)),
        ("Limit", sheet.limits and phrasing.limit_words(sheet.limits, planner)),
        ("Has", ", ".join(map(phrasing.included_words, sheet.has))),
        ("Brings", ", ".join(map(phrasing.included_words, sheet.brings))),
        ("Default", ", ".join(map(phrasing.included_words, sheet.defaults))),
        ("Also called", ", ".join(sheet.akas)),
    ):
        if words:
            yield f"{label}: {words}"
    for offer in sheet.offers:
        words = phrasing.offer_words(offer, ruleset)
        yield words[0].upper() + words[1:]
    yield from (note.text for note in sheet.notes)
