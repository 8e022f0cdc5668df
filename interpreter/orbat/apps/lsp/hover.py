"""The text that an editor shows over a name. For an entry, that is its price, profile, offers and notes."""

from collections.abc import Iterator

from orbat.apps.lsp.mentions import mention_at
from orbat.apps.lsp.rosters import rosters_in
from orbat.apps.lsp.workspace import EditorDocument
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.check.checker import Checker
from orbat.describe.clauses import ClauseDescriber, option_price
from orbat.describe.values import capitalised
from orbat.engine.entries import Option
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol

_MAX_SYMBOLS = 5


def hover(document: EditorDocument, offset: int) -> tuple[Span, str] | None:
    if not (mention := mention_at(document, offset)):
        return None
    games = [roster.game for roster in rosters_in(document, offset)] or document.games()
    parts = ("\n".join(_lines(symbol, mention.option, games)) for symbol in mention.symbols[:_MAX_SYMBOLS])
    return mention.span, "\n\n".join(parts)


def _lines(symbol: Symbol, option: Option | None, games: list[Checker]) -> Iterator[str]:
    path = _path(symbol)
    for game in games:
        books = (game.ruleset.main, *game.ruleset.books.values())
        entries = [resolved for book in books for resolved in book.entries.values()]
        same = (each for each in entries if _path(each.symbol) == path)
        if resolved := option.resolved if option else next(same, None):
            yield from _entry(resolved, option, game)
            return
        if members := [each.symbol.name for each in entries if path in map(_path, each.kinds)]:
            yield f"{symbol.sort} {symbol.name}: {listed(dict.fromkeys(members))}"
            return
    declaration = symbol.span.source.line_text(symbol.span.line).strip()
    yield declaration if symbol.sort in ("define", "setting") else f"{symbol.sort} {symbol.name}"


def _path(symbol: Symbol) -> tuple[str, ...]:
    """Symbols are compared by this, because the ruleset that last loaded may be older than the text."""
    return symbol.name, symbol.sort, *(_path(symbol.owner) if symbol.owner else [symbol.span.source.place])


def _entry(resolved: ResolvedEntry, option: Option | None, game: Checker) -> Iterator[str]:
    describer = ClauseDescriber(game.ruleset)
    price = option_price(option, game.engine) if option else describer.price(resolved.costs, resolved.sized)
    yield f"{resolved.symbol.sort} {resolved.symbol.name}: {price}"
    for label, words in (
        ("Profile", ", ".join(map(" ".join, describer.profile(resolved.profile).items()))),
        ("Category", resolved.categories and describer.category(resolved.categories)),
        ("Limit", resolved.limits and describer.limit(resolved.limits)),
        ("Has", describer.included(resolved.has)),
        ("Brings", describer.included(resolved.brings)),
        ("Default", describer.included(resolved.defaults)),
        ("Also called", ", ".join(resolved.akas)),
    ):
        if words:
            yield f"{label}: {words}"
    yield from (capitalised(str(describer.offer(offer))) for offer in resolved.offers)
    yield from (note.text for note in resolved.notes)
