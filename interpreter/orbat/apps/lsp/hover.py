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
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol

_MOST_THINGS = 5


def hover(workspace: Workspace, document: Document, offset: int) -> tuple[Span, str] | None:
    if not (mention := mention_at(workspace, document, offset)):
        return None
    games = [roster.game for roster in rosters_in(workspace, document, offset)]
    games = games or workspace.games(document)
    parts = ("\n".join(_lines(symbol, mention.option, games)) for symbol in mention.symbols[:_MOST_THINGS])
    return mention.span, "\n\n".join(parts)


def _lines(symbol: Symbol, option: Option | None, games: list[Game]) -> Iterator[str]:
    for game in games:
        books = (game.ruleset.main, *game.ruleset.books.values())
        sheets = [resolved for book in books for resolved in book.entries.values()]
        resolved = (
            option.resolved if option else next((each for each in sheets if _is(each.symbol, symbol)), None)
        )
        if resolved:
            yield from _entry(resolved, option, game)
            return
        if members := [each.symbol.name for each in sheets if any(_is(kind, symbol) for kind in each.kinds)]:
            yield f"{symbol.sort} {symbol.name}: {listed(dict.fromkeys(members))}"
            return
    declaration = symbol.span.source.line_text(symbol.span.line).strip()
    yield declaration if symbol.sort in ("define", "setting") else f"{symbol.sort} {symbol.name}"


def _is(loaded: Symbol, symbol: Symbol) -> bool:
    """By name, since what last loaded may be older than the text."""
    return _path(loaded) == _path(symbol)


def _path(symbol: Symbol) -> tuple[str, ...]:
    return symbol.name, symbol.sort, *(_path(symbol.owner) if symbol.owner else [symbol.span.source.place])


def _entry(resolved: ResolvedEntry, option: Option | None, game: Game) -> Iterator[str]:
    engine, ruleset = game.checker.engine, game.ruleset
    price = (
        price_of(option, engine) if option else phrasing.cost_words(resolved.costs, engine, resolved.sized)
    )
    yield f"{resolved.symbol.sort} {resolved.symbol.name}: {price}"
    profile = {stat: [each for each in resolved.profile if each.stat is stat] for stat in ruleset.stats}
    stats = [f"{stat.name} {phrasing.profile_words(each, ruleset)}" for stat, each in profile.items() if each]
    for label, words in (
        ("Profile", ", ".join(stats)),
        ("Category", resolved.categories and phrasing.category_words(resolved.categories)),
        ("Limit", resolved.limits and phrasing.limit_words(resolved.limits, engine)),
        ("Has", ", ".join(map(phrasing.included_words, resolved.has))),
        ("Brings", ", ".join(map(phrasing.included_words, resolved.brings))),
        ("Default", ", ".join(map(phrasing.included_words, resolved.defaults))),
        ("Also called", ", ".join(resolved.akas)),
    ):
        if words:
            yield f"{label}: {words}"
    for offer in resolved.offers:
        words = phrasing.offer_words(offer, ruleset)
        yield words[0].upper() + words[1:]
    yield from (note.text for note in resolved.notes)
