"""Makes one thing of an imported unit, its model and its weapon, which the data often gives one name."""

from collections import defaultdict
from collections.abc import Iterator

from orbat.base.text import fold
from orbat.model import expressions as model
from orbat.model.operators import Narrowing
from orbat.model.symbols import Symbol


def counted_once(picks: model.Selection) -> model.Selection:
    """The picks to count: those with no namesake among them inside. An import's own rules count them all."""
    span, outer = picks.span, list[model.Selection]()
    for symbols in _namesakes(picks):
        alike = model.Narrowed(span, Narrowing.IS, picks, model.Named(span, symbols))
        outer.append(model.Narrowed(span, Narrowing.WITH, alike, alike))
    if not outer:
        return picks
    return model.CountedOnce(span, Narrowing.EXCEPT, picks, model.Either(span, tuple(outer)))


def _namesakes(picks: model.Selection) -> Iterator[frozenset[Symbol]]:
    """For each name that the selection starts from, its imported entries, if they are of several sorts."""
    by_name: dict[str, set[Symbol]] = defaultdict(set)
    waiting, seen = [picks], set()
    while waiting:
        if (node := waiting.pop()) in seen or node.span.source.imported:
            continue
        seen.add(node)
        match node:
            case model.Named():
                for symbol in filter(_is_imported_entry, node.symbols):
                    by_name[fold(symbol.name)].add(symbol)
            case model.Either():
                waiting += node.members
            case model.Narrowed() | model.Where() | model.Related():
                waiting.append(node.picks)
    for name in sorted(by_name):
        if len({symbol.sort for symbol in by_name[name]}) > 1:
            yield frozenset(by_name[name])


def without_parts(namesakes: list[Symbol]) -> list[Symbol]:
    """These, less each model or item that is only a part of the imported unit of its name."""
    if not any(symbol.sort == "unit" and _is_imported_entry(symbol) for symbol in namesakes):
        return namesakes
    return [symbol for symbol in namesakes if not _is_part(symbol)]


def _is_part(symbol: Symbol) -> bool:
    """An import declares a unit's parts in the unit, or in a kind such as `Any Mortar (Empire)`."""
    owner = symbol.owner
    while owner and symbol.name not in (owner.name, owner.name.removeprefix("Any ").partition(" (")[0]):
        owner = owner.owner
    return owner is not None and _is_imported_entry(symbol)


def _is_imported_entry(symbol: Symbol) -> bool:
    return symbol.is_entry and symbol.span.source.imported
