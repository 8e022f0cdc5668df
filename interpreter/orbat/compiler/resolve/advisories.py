"""What shows only once the books are whole: house rules that cannot reach what they are meant for."""

from collections.abc import Collection, Mapping

from orbat.base.problems import Problem, Problems
from orbat.base.text import listed
from orbat.compiler.resolve.books import entries_named
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book
from orbat.model.symbols import Symbol

# The clauses of the variants, each with the place of its variant in the order.
Changes = Mapping[clauses.Clause, int]


def warn_of_hidden_prices(books: Collection[Book], changes: Changes, problems: Problems) -> None:
    order = {clause.span: place for clause, place in changes.items()}
    hidden: dict[tuple[clauses.Cost, Symbol], list[tuple[Symbol, clauses.Choice]]] = {}
    for book in books if changes else ():
        offers = (
            (each.symbol, offer) for each in (book.army, *book.entries.values()) for offer in each.offers
        )
        for holder, offer in offers:
            for choice in offer.choices:
                costs = book.entries[choice.symbol].costs if choice.price and not choice.book else ()
                new = next((cost for tier in costs for cost in tier if cost in changes), None)
                if new and order.get(offer.span, -1) < changes[new] and not builds_on_usual(choice):
                    hidden.setdefault((new, choice.symbol), []).append((holder, choice))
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
        holders = [
            book.army,
            *(resolved for resolved in book.entries.values() if resolved.symbol.sort == "force"),
        ]
        at_top = {
            choice.symbol for resolved in holders for offer in resolved.offers for choice in offer.choices
        }
        at_top |= {included.entry for resolved in holders for included in resolved.has}
        for resolved in book.entries.values():
            if resolved.symbol.sort in ("unit", "force") or resolved.symbol in at_top:
                labels |= {label: True for tier in resolved.categories for label in tier if label in labels}
    sheets = (resolved for book in books for resolved in book.entries.values()) if labels else ()
    for resolved in sheets:
        for label in (label for tier in resolved.categories for label in tier if labels.get(label) is False):
            message = "Only what stands at a roster's top level goes by `in`, so this changes nothing."
            hint = f"Write `charged to {label.symbol.name}`."
            problems.error("no-effect", label.span, message, hint)


def refuse_idle_charges(books: Collection[Book], changes: Changes, problems: Problems) -> None:
    """`charged to` gives way to `in` at the top level, so it needs an entry that can stand inside a pick."""
    labels = {each for each in changes if isinstance(each, clauses.Label) and each.word == "charged to"}
    sheets = [resolved for book in books for resolved in book.entries.values()] if labels else []
    holders = [resolved for resolved in sheets if resolved.symbol.sort != "force"]
    inside = {
        entry
        for resolved in holders
        for entry in entries_named((*resolved.has, *resolved.brings, *resolved.offers))
    }
    works: dict[clauses.Label, bool] = {}
    for resolved in sheets:
        has_home = any(not label.when for tier in resolved.categories for label in tier)
        for label in (label for tier in resolved.charges for label in tier if label in labels):
            works[label] = works.get(label) or not has_home or resolved.symbol in inside
    for label in (label for label in works if not works[label]):
        message = "Only what stands inside another pick goes by `charged to`, so this changes nothing."
        problems.error("no-effect", label.span, message, f"Write `in {label.symbol.name}`.")
