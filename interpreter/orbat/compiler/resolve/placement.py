"""Which statements may stand where. Anything out of place is refused, never passed over."""

from orbat.base.text import with_article
from orbat.compiler.resolve.context import Context
from orbat.compiler.syntax import tree
from orbat.model.symbols import ENTRY_SORTS

_ENTRIES = frozenset({*ENTRY_SORTS, "kind"})
_ARMY = frozenset({"top", "army"})
_HOLDERS = _ENTRIES | {"army", "offer"}

_PLACES: dict[type[tree.Statement], frozenset[str]] = {
    tree.Ban: _ARMY,
    tree.Cost: _ENTRIES,
    tree.From: frozenset({"force", "kind"}),
    tree.Including: _HOLDERS,
    tree.Limit: _ENTRIES,
    tree.Naming: _ENTRIES,
    tree.Offer: _HOLDERS,
    tree.Profile: _ENTRIES,
    tree.Remark: _ENTRIES | _ARMY,
    tree.Rule: _HOLDERS | _ARMY,
    tree.SetLimit: _ARMY | {"force", "kind"},
    tree.SetValue: _ENTRIES | _ARMY,
    tree.Show: _ENTRIES | _ARMY,
    tree.Table: _ENTRIES,
}
_WITHOUT_CONDITION = ("aka", "id", "note", "is not", "has no", "may not take")


def check_placement(statement: tree.Statement, place: str, context: Context) -> bool:
    """`place` is the sort of the block's holder, or `offer`, or `top` for the top of a file."""
    word = getattr(statement, "word", "")
    opening = word or statement.span.text.split()[0].rstrip(':"')
    if place not in _places(statement, word):
        context.fault(
            statement.span, f"`{opening}` cannot stand {_where(place)}.", _hint(statement, place), "misplaced"
        )
        return False
    if statement.condition and (
        word.startswith("drop ")
        or word in _WITHOUT_CONDITION
        or (isinstance(statement, tree.From) and not statement.categories)
    ):
        context.fault(statement.condition.span, f"`{opening}` cannot have a condition.", code="misplaced")
    holds = isinstance(statement, tree.Offer | tree.Declaration | tree.Table)
    if not (holds or (isinstance(statement, tree.Rule) and statement.test)):
        refuse_block(statement, context)
    return True


def refuse_block(statement: tree.Statement, context: Context) -> None:
    for line in statement.block[:1]:
        message = f"This line is indented under `{statement.span.text}`, which takes no block."
        context.fault(line.span, message, "Indent it only as far as the line above.", "indentation")


def _places(statement: tree.Statement, word: str) -> frozenset[str]:
    match statement:
        case tree.Declaration():
            return _ENTRIES if statement.sort in _ENTRIES else frozenset()
        case tree.Rule(changes=True, book=tree.Name()):
            return frozenset({"top"})
        case tree.Rule(changes=True) | tree.Offer(replaces=True):
            return _places_of(statement) - {"offer"}
        case tree.Offer(each_model=True):
            return frozenset({"unit", "kind", "offer"})
        case tree.Cost(per_model=True) | tree.Cost(for_all_models=True):
            return frozenset({"unit", "kind"})
    if word in ("drop ban", "drop show"):
        return _PLACES[tree.Ban if word == "drop ban" else tree.Show]
    if word in ("say", "source"):
        return frozenset()
    if word in ("brings", "default"):
        return _ENTRIES
    if word == "id":
        return frozenset(ENTRY_SORTS)
    return _ENTRIES | {"army"} if word in ("may not take", "has no") else _places_of(statement)


def _places_of(statement: tree.Statement) -> frozenset[str]:
    return _PLACES.get(type(statement), frozenset())


def _where(place: str) -> str:
    return "at the top of a file" if place == "top" else f"in the block of {with_article(place)}"


def _hint(statement: tree.Statement, place: str) -> str:
    match statement:
        case tree.Remark(word="say" | "source"):
            return "Indent it under its rule."
        case tree.Expect():
            return "Indent it under a `test`."
        case tree.Cost(per_model=True) | tree.Cost(for_all_models=True) if place != "top":
            return (
                "Only a unit is priced per model. For an option, write `each model may take …` in the unit."
            )
        case tree.Offer(each_model=True) if place != "top":
            return "Only a unit has models to buy for. Leave out `each model`."
        case tree.From():
            return "Indent it under a `force`."
    if place == "top":
        return "Indent it under the entry or kind that it is about."
    if "top" in _places(statement, "") or not _places(statement, ""):
        return "Move it to the top of the file, with no indentation."
    return "Put it in the block of the entry or kind that it is about."
