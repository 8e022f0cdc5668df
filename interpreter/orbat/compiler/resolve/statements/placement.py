"""Which statements may stand where. One that is out of place is an error, and is never just ignored."""

from typing import Literal

from orbat.base.text import with_article
from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.linking.name_lookup import PICKABLE
from orbat.compiler.syntax import tree
from orbat.model.symbols import ENTRY_SORTS, Sort

# In the block of a symbol of that sort, in the block of an offer, or at the top of a file.
Location = Literal[Sort, "offer", "top"]


def check_placement(statement: tree.Statement, location: Location, env: Environment) -> bool:
    """Whether the statement may stand here. Also reports a guard or a block that it may not have."""
    if location not in _locations(statement):
        where = "at the top of a file" if location == "top" else f"in the block of {with_article(location)}"
        message = f"`{_opening(statement)}` cannot stand {where}."
        env.error(statement.span, message, _hint(statement, location), "misplaced")
        return False
    if statement.guard and not _may_have_a_guard(statement):
        env.error(statement.guard.span, f"`{_opening(statement)}` cannot have a condition.", code="misplaced")
    has_test = isinstance(statement, tree.Rule) and statement.test
    has_slots = isinstance(statement, tree.Unlock) and statement.slots
    if not (has_test or has_slots or isinstance(statement, tree.Offer | tree.Declaration | tree.Table)):
        refuse_block(statement, env)
    return True


def refuse_block(statement: tree.Statement, env: Environment) -> None:
    if statement.block:
        message = f"This line is indented under `{statement.span.text}`, which takes no block."
        env.error(statement.block[0].span, message, "Indent it only as far as the line above.", "indentation")


def _locations(statement: tree.Statement) -> tuple[Location, ...]:
    """The special forms of a statement come first, because the first case that fits decides."""
    match statement:
        case tree.QuotedText(word="id"):
            return ENTRY_SORTS
        case tree.Rule(changes=True, book=tree.Name()):
            return ("top",)
        case tree.Cost(each=True):
            return ("kind",)
        case tree.EntryList(each_model=True):
            return "unit", "kind", "offer"
        case tree.Cost(per_model=True) | tree.Cost(for_all_models=True):
            return "unit", "kind"
        case tree.NameList(word="may not take" | "has no") | tree.Offer(replaces=True):
            return *PICKABLE, "army"
        case tree.Offer(each_model=True):
            return "unit", "kind", "offer"
        case tree.Offer() | tree.EntryList(word="has"):
            return *PICKABLE, "army", "offer"
        case tree.Rule(changes=False):
            return *PICKABLE, "army", "offer", "top"
        case tree.Rule() | tree.SetValue() | tree.QuotedText(word="note"):
            return *PICKABLE, "army", "top"
        case tree.Show() | tree.Drop(word="show"):
            return *PICKABLE, "army", "top"
        case tree.Ban() | tree.Drop(word="ban") | tree.Unlock():
            return "army", "top"
        case tree.Print():
            return PICKABLE
        case tree.Cost() | tree.NameList() | tree.EntryList() | tree.Limit() | tree.Profile() | tree.Drop():
            return PICKABLE
        case tree.Declaration() | tree.Table() if statement.sort in PICKABLE:
            return PICKABLE
        case tree.OneUnit():
            return ("kind",)
        case tree.SetLimit():
            return "force", "kind", "army", "top"
        case tree.From():
            return "force", "kind"
    return ()


def _may_have_a_guard(statement: tree.Statement) -> bool:
    if isinstance(statement, tree.NameList):
        return statement.word in ("is", "in", "charged to")
    if isinstance(statement, tree.From):
        return bool(statement.categories)
    if isinstance(statement, tree.QuotedText):
        return statement.word == "note"
    if isinstance(statement, tree.Unlock):
        return bool(statement.slots)
    return not isinstance(statement, tree.Drop | tree.OneUnit)


def _opening(statement: tree.Statement) -> str:
    if isinstance(statement, tree.Drop):
        return f"drop {statement.word}"
    if isinstance(statement, tree.OneUnit):
        return "is one unit"
    if isinstance(statement, tree.Unlock):
        return "unlocks"
    if isinstance(statement, tree.Cost) and statement.each:
        return "each costs"
    if isinstance(statement, tree.EntryList) and statement.each_model:
        return "each model has"
    return getattr(statement, "word", "") or statement.span.text.split()[0].rstrip(':"')


def _hint(statement: tree.Statement, location: Location) -> str:
    match statement:
        case tree.QuotedText(word="say" | "source"):
            return "Indent it under its rule."
        case tree.Size():
            return "Indent it under its `unit`, or under `amend` with only that unit's name."
        case tree.Expect():
            return "Indent it under a `test`."
        case tree.From():
            return "Indent it under a `force`."
        case tree.OneUnit():
            return "Indent it under a kind, and give that kind to the entries that are one unit."
        case tree.Exceptions():
            return "In a variant, indent it under an `amend` or a `replace`, or put it at the top."
        case _ if location == "top":
            return "Indent it under the entry or kind that it is about."
        case tree.QuotedText(word="id"):
            return "Put it in the block of the entry that it names."
        case tree.Cost(each=True):
            return "It is for a kind. For one entry, write `cost`."
        case tree.Cost(per_model=True) | tree.Cost(for_all_models=True):
            return (
                "Only a unit is priced per model. For an option, write `each model may take …` in the unit."
            )
        case tree.Offer(each_model=True) | tree.EntryList(each_model=True):
            return "Only a unit has models to buy for. Leave out `each model`."
    if "top" in _locations(statement) or not _locations(statement):
        return "Move it to the top of the file, with no indentation."
    return "Put it in the block of the entry or kind that it is about."
