"""Reads the terms of an app's header: the faction, the force, and what the whole army takes."""

from orbat.engine.options import Option
from orbat.roster.figures import first_price
from orbat.roster.names import Names, key_of, without_gloss, words_of
from orbat.roster.phrases import Opening, first_name
from orbat.roster.placing.blocks import Block, Force, Row
from orbat.roster.placing.context import Context


def force_named(row: Row, context: Context) -> Option | None:
    meanings = context.matcher.offered(context.matcher.army).whole(row.line.text)
    return next((each for each in sorted(meanings, key=meanings.__getitem__) if each.compiled.is_force), None)


def names_book(text: str, context: Context) -> bool:
    """Whether it is the main rulebook's title, or a part of it such as the faction."""
    title = context.matcher.ruleset.main.symbol.name
    parts = Names((part, part) for part in (title, *title.split(" - ")))
    words = set(words_of(text))
    return bool(words and (words <= set(words_of(title)) or parts.whole(text)))


def read_item(row: Row, force: Force, context: Context, near: bool = False) -> bool:
    """Whether it names an item that the force takes, or one of such an item's choices. If so, it is added."""
    matcher, tokens, compiled = context.matcher, row.tokens, force.item.option.compiled
    found = first_name(matcher.offered(compiled), tokens, row.openings[:1])
    items = (
        {each: far for each, far in found[1].meanings.items() if each.entry.sort == "item"} if found else {}
    )
    if found and items and matcher.imported:
        # Apps print the label of a choice that was not made too.
        if any(map(str.isalpha, tokens.written(found[1].end, tokens.count))) or not any(
            item.resolved.offers for item in items
        ):
            force.add(Block(row, found[0], found[1].end, items, force, is_term=True))
        return True
    choices = matcher.choices(compiled)
    written = tokens.written(0, first_price(tokens, (), 1)[0])
    routes = choices.whole(written) or choices.whole(without_gloss(written))
    if near and not routes:
        routes = {route: 0 for name in choices.near(written)[:1] for route in choices.meanings[name]}
    if not routes:
        return False
    items = {route[0]: distance for route, distance in sorted(routes.items(), key=lambda each: -each[1])}
    for part in force.army_choices:
        if part.is_term and items.keys() & part.options.keys():
            if key_of(part.head.line.text) != key_of(row.line.text):
                row.parent = part.head
                part.details.append(row)
            return True
    force.add(Block(row, Opening(0, []), 0, items, force, is_term=True))
    return True
