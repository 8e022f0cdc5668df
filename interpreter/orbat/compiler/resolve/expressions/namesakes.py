"""Makes one thing of an imported unit, its model and its weapon, which the data often gives one name."""

from collections import defaultdict
from collections.abc import Iterator

from orbat.base.text import fold
from orbat.compiler.resolve.linking.name_lookup import imported_unit_name
from orbat.model import expressions as model
from orbat.model.operators import Narrowing
from orbat.model.symbols import Symbol, any_of

_UNITS_AND_MODELS = frozenset([any_of("unit"), any_of("model")])


def counted_once(picks: model.Selection) -> model.Selection:
    """The picks to count: those with no namesake among them inside. An import's own rules count them all.

    The data also gives a kind such as Wizard both to a model and to its options, which then count as one.
    """
    span, repeats, named = picks.span, list[model.Selection](), list(_imported_names(picks))
    for symbols in _namesakes(named):
        alike = model.Narrowed(span, Narrowing.IS, picks, model.Named(span, symbols))
        repeats.append(model.Narrowed(span, Narrowing.WITH, alike, alike))
    for kind in sorted({each for each in named if each.sort == "kind"}, key=lambda each: each.name):
        alike = model.Narrowed(span, Narrowing.IS, picks, model.Named(span, frozenset([kind])))
        holders = model.Narrowed(span, Narrowing.IS, alike, model.Named(span, _UNITS_AND_MODELS))
        repeats.append(model.Narrowed(span, Narrowing.IN, alike, holders))
    if not repeats:
        return picks
    return model.CountedOnce(span, Narrowing.EXCEPT, picks, model.Either(span, tuple(repeats)))


def _imported_names(picks: model.Selection) -> Iterator[Symbol]:
    """Those that an author's selection starts from."""
    waiting, seen = [picks], set()
    while waiting:
        if (node := waiting.pop()) in seen or node.span.source.imported:
            continue
        seen.add(node)
        match node:
            case model.Named():
                yield from (symbol for symbol in node.symbols if symbol.span.source.imported)
            case model.Either():
                waiting += node.members
            case model.Narrowed() | model.Where() | model.Related():
                waiting.append(node.picks)


def _namesakes(named: list[Symbol]) -> Iterator[frozenset[Symbol]]:
    """The entries of each name, if they are of several sorts."""
    by_name: dict[str, set[Symbol]] = defaultdict(set)
    for symbol in filter(_is_imported_entry, named):
        by_name[fold(imported_unit_name(symbol))].add(symbol)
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
    while owner and symbol.name not in (owner.name, imported_unit_name(owner)):
        owner = owner.owner
    return owner is not None and _is_imported_entry(symbol)


def _is_imported_entry(symbol: Symbol) -> bool:
    return symbol.is_entry and symbol.span.source.imported
