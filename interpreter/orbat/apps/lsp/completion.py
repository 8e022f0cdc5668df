"""What could be typed at the cursor: in a rulebook what the grammar allows, in a roster what is offered."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from orbat.analysis.availability import available_options
from orbat.apps.lsp.rename import as_rulebook_name
from orbat.apps.lsp.rosters import RosterText, rosters_in
from orbat.apps.lsp.workspace import EditorDocument
from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.base.text import HEADER_KEYS, fold
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.linking.name_lookup import SELECTABLE
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.line_structure import every_line, is_row, split_statements, without_comment
from orbat.compiler.syntax.tables import COLUMNS
from orbat.compiler.syntax.tokens import ParseError, SourceToken, tokenize
from orbat.describe.clauses import option_price
from orbat.model.symbols import ENTRY_SORTS, Symbol
from orbat.workspace.author_files import LoadedFile
from orbat.workspace.lookup import SUFFIX, bundled, package_folder
from orbat.workspace.uncached_load import grammar

_FILE_NAME = re.compile(r'\b(?:(use)|from|variant .* of(?: .*,)?)\s*"([^"]*)$')
_RULE_NAME = re.compile(r'\s*(?:replace|drop)\s+(rule|advice)\s+"([^"]*)')
_BOOK_HEADER = re.compile(r"\s*(?:rulebook|house rules)\s*:(?:.*,)?\s*(.*)", re.IGNORECASE)
_ROSTER_NAME = re.compile(r"(?:.*(?:[:,;(\[+]|\b(?:with|and) ))?[\W\d]*(?:x )?(.*)", re.IGNORECASE)
# What a name must be after each of these words.
_SORTS_AFTER = {
    **dict.fromkeys(("to", "as"), ("category",)),
    **dict.fromkeys(("take", "for", "ban", "amend"), SELECTABLE),
    **dict.fromkeys(("brings", "default", "swap"), ENTRY_SORTS),
    "profile": ("stat",),
}
_OPENING_EXPRESSION = frozenset({":", "(", "when", "unless", "cost", "costs", "limit", "expect"})
_DECLARING = ("category", "currency", "define", "kind", "setting", "stat", "aka", *ENTRY_SORTS)


@frozen
class Suggestion:
    """`sort` is a symbol's, or `keyword` or `file`. `text` replaces `span`."""

    span: Span
    text: str
    sort: str
    detail: str = ""


def suggestions(document: EditorDocument, offset: int) -> list[Suggestion]:
    source = document.source
    typed = Span(source, source.line_starts[source.line_at(offset) - 1], offset)
    text = source.text[typed.start : offset]
    if source.text[without_comment(typed).end : offset].strip():
        return []
    if named := _BOOK_HEADER.fullmatch(text):
        return list(_files(_last(typed, named[1]), document, False))
    is_statement = not document.is_roster and (text.split()[:1] == ["expect"] or not text[:1].isspace())
    for roster in () if is_statement else rosters_in(document, offset):
        return list(_in_roster(roster, typed))
    if document.is_roster:
        return [] if ":" in text else [Suggestion(_last(typed, text.lstrip()), "Rulebook: ", "keyword")]
    if named := _FILE_NAME.search(text):
        return list(_files(_last(typed, named[2]), document, bool(named[1])))
    if named := _RULE_NAME.fullmatch(text):
        return list(dict.fromkeys(_rules(document.load(), _last(typed, named[2]), named[1])))
    return list(dict.fromkeys(_in_rulebook(document.load(), typed)))


def _last(typed: Span, text: str) -> Span:
    return Span(typed.source, typed.end - len(text), typed.end)


def _files(span: Span, document: EditorDocument, libraries: bool) -> Iterator[Suggestion]:
    beside = Path(document.folder).glob(f"*{SUFFIX}") if document.folder else ()
    names = [*sorted(path.stem for path in beside if path.name != document.source.name), *bundled()]
    if libraries:
        names += sorted(f"std/{path.stem}" for path in package_folder("stdlib").glob(f"*{SUFFIX}"))
    return (Suggestion(span, name, "file") for name in dict.fromkeys(names))


def _in_roster(roster: RosterText, typed: Span) -> Iterator[Suggestion]:
    text, ruleset = typed.source.text[typed.start : typed.end], roster.game.ruleset
    partial = _ROSTER_NAME.fullmatch(text)
    span = _last(typed, partial[1] if partial else "")
    key, colon, _ = text.partition(":")
    if colon and fold(key) in roster.matcher.header_keys:
        for setting in (each for each in ruleset.settings if fold(each.symbol.name) == fold(key)):
            values = setting.choices or ("yes", "no") * isinstance(setting.default, bool)
            yield from (Suggestion(span, value, "keyword") for value in values)
        return
    holders = roster.holders_at(span.start)
    engine = roster.game.engine
    for option in available_options(holders[0], engine) if holders else ():
        yield Suggestion(span, option.name, option.resolved.symbol.sort, option_price(option, engine))
    first_unit = min((item.line or 0 for item in roster.roster.items), default=typed.line)
    if not colon and holders[:1] == [roster.matcher.army] and typed.line - roster.above <= first_unit:
        keys = [*map(str.capitalize, HEADER_KEYS), *(setting.symbol.name for setting in ruleset.settings)]
        unused = (key for key in keys if fold(key) not in roster.roster.header)
        yield from (Suggestion(span, f"{key}: ", "keyword") for key in unused)


def _in_rulebook(loaded: LoadedFile, typed: Span) -> Iterator[Suggestion]:
    source = typed.source
    declared = (symbol for module in _modules(loaded) for symbol in module.symbols.values())
    symbols = [symbol for symbol in declared if symbol.sort != "unread"]
    statements = split_statements(source, Problems())
    lines = [line for line in every_line(statements) if line.span.start <= typed.end]
    line = lines[-1] if lines else None
    # After a comma or inside brackets, the statement began on an earlier line.
    goes_on = line and (line.span.end >= typed.start or line.faulty or line.span.text.endswith(","))
    if line and goes_on and is_row(line):
        cell = _last(typed, re.split(r"[|,]", source.text[typed.start : typed.end])[-1].lstrip())
        is_first = len(lines) < 2 or not is_row(lines[-2])
        yield from (Suggestion(cell, column, "keyword") for column in COLUMNS if is_first)
        yield from (_name(cell, symbol) for symbol in symbols if (symbol.sort == "stat") == is_first)
        return
    try:
        before = list(tokenize(Span(source, line.span.start if line and goes_on else typed.start, typed.end)))
    except ParseError:
        return
    span = Span(source, typed.end, typed.end)
    if before and before[-1].sort in ("NAME", "word") and before[-1].span.end == typed.end:
        span = before.pop().span
    following = grammar().following(before)
    yield from (Suggestion(span, each, "keyword") for each in sorted(following) if each.islower())
    if "NAME" in following:
        sorts = _sorts_wanted(before)
        yield from (_name(span, symbol) for symbol in symbols if sorts is None or symbol.sort in sorts)


def _name(span: Span, symbol: Symbol) -> Suggestion:
    return Suggestion(span, as_rulebook_name(symbol.name), symbol.sort, symbol.sort)


def _rules(loaded: LoadedFile, span: Span, word: str) -> Iterator[Suggestion]:
    for module in _modules(loaded):
        for rule in tree.all_statements(module.file.statements):
            if isinstance(rule, tree.Rule) and not rule.changes and rule.advice == (word == "advice"):
                yield Suggestion(span, rule.name.text.replace('"', '\\"'), word, word)


def _modules(loaded: LoadedFile) -> list[Module]:
    """The files whose names this one can use: itself, those that it uses, and the books that it changes."""
    modules = [module for each in loaded.resolutions for module in each.modules if module.file is loaded.file]
    for module in modules:
        modules += [each for each in (*module.includes, *module.bases) if each not in modules]
    games = {game.source.place: game for module in modules for game, _ in module.games}
    return [*modules, *UnloadedFiles(list(games.values()), modules).modules()]


def _sorts_wanted(before: list[SourceToken]) -> tuple[str, ...] | None:
    """The sorts of symbol that fit after these words. None in an expression, where any name fits."""
    keywords = [word.text for word in before if word.sort in ("word", "sign") and word.text != ","]
    if not keywords or keywords[-1] == "at" or not _OPENING_EXPRESSION.isdisjoint(keywords):
        return None
    if keywords[-1] in _DECLARING:
        return ()
    if keywords[-1] in ("is", "not"):
        return "kind", "category"
    if keywords[-1] == "in" and keywords[0] not in ("amend", "ban"):
        return ("category",)
    if keywords[0] == "set":
        return ("stat", "setting", "currency") if len(keywords) == 1 else None
    return _SORTS_AFTER.get(keywords[-1], SELECTABLE)
