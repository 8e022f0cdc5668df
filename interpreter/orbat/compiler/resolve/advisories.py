"""What shows only once the books are whole: house rules that cannot reach what they are meant for."""

from collections.abc import Collection, Mapping

from orbat.base.problems import Problem, Problems
from orbat.base.text import listed
from orbat.compiler.resolve.books import entries_named
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book
from orbat.model.symbols import Thing

# The clauses of the variants, each with the place of its variant in the order.
Changes = Mapping[clauses.Clause, int]


def warn_of_hidden_prices(books: Collection[Book], changes: Changes, problems: Problems) -> None:
    order = {clause.span: place for clause, place in changes.items()}
    hidden: dict[tuple[clauses.Cost, Thing], list[tuple[Thing, clauses.Choice]]] = {}
    for book in books if changes else ():
        offers = ((each.thing, offer) for each in (book.army, *book.sheets.values()) for offer in each.offers)
        for holder, offer in offers:
            for choice in offer.choices:
                costs = book.sheets[choice.thing].costs if choice.price and not choice.book else ()
                new = next((cost for tier in costs for cost in tier if cost in changes), None)
                if new and order.get(offer.span, -1) < changes[new] and not builds_on_usual(choice):
                    hidden.setdefault((new, choice.thing), []).append((holder, choice))
    for (cost, entry), places in hidden.items():
        holders = listed(dict.fromkeys(holder.name for holder, _ in places))
        problems.add(
            Problem(
                "hidden-price",
                f"The new cost of {entry.name} does not reach {holders}, where an offer sets its own price.",
                cost.span,
                "To change it there too, amend that entry with `replace may take …`.",
                tuple(dict.fromkeys(("the price is set", choice.span) for _, choice in places)),
                "warning",
            )
        )


def builds_on_usual(choice: clauses.Choice) -> bool:
    return model.has_usual(*(choice.price or {}).values())


def refuse_idle_categories(books: Collection[Book], changes: Changes, problems: Problems) -> None:
    """`in` counts only for what stands at the top level or directly in a force."""
    labels = {each: False for each in changes if isinstance(each, clauses.Label) and each.word == "in"}
    for book in books if labels else ():
        holders = [book.army, *(sheet for sheet in book.sheets.values() if sheet.thing.sort == "force")]
        at_top = {choice.thing for sheet in holders for offer in sheet.offers for choice in offer.choices}
        at_top |= {included.entry for sheet in holders for included in sheet.has}
        for sheet in book.sheets.values():
            if sheet.thing.sort in ("unit", "force") or sheet.thing in at_top:
                labels |= {label: True for tier in sheet.categories for label in tier if label in labels}
    sheets = (sheet for book in books for sheet in book.sheets.values()) if labels else ()
    for sheet in sheets:
        for label in (label for tier in sheet.categories for label in tier if labels.get(label) is False):
            message = "Only what stands at a roster's top level goes by `in`, so this changes nothing."
            hint = f"Write `charged to {label.thing.name}`."
            problems.error("no-effect", label.span, message, hint)


def refuse_idle_charges(books: Collection[Book], changes: Changes, problems: Problems) -> None:
    """`charged to` gives way to `in` at the top level, so it needs an entry that can stand inside a pick."""
    labels = {each for each in changes if isinstance(each, clauses.Label) and each.word == "charged to"}
    sheets = [sheet for book in books for sheet in book.sheets.values()] if labels else []
    holders = [sheet for sheet in sheets if sheet.thing.sort != "force"]
    inside = {
        entry for sheet in holders for entry in entries_named((*sheet.has, *sheet.brings, *sheet.offers))
    }
    works: dict[clauses.Label, bool] = {}
    for sheet in sheets:
        has_home = any(not label.when for tier in sheet.categories for label in tier)
        for label in (label for tier in sheet.charges for label in tier if label in labels):
            works[label] = works.get(label) or not has_home or sheet.thing in inside
    for label in (label for label in works if not works[label]):
        message = "Only what stands inside another pick goes by `charged to`, so this changes nothing."
        problems.error("no-effect", label.span, message, f"Write `in {label.thing.name}`.")
