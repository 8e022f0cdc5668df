"""Blocks, offers and tables that will be written as Orbat text, laid out as `orbat fmt` would."""

from collections.abc import Iterable, Iterator

from attrs import define, evolve, field, frozen

from orbat.base.spans import Source, Span
from orbat.tools.format.spacing import aligned_rows

from ..quoting import quoted
from .text_conditions import BoolExpr, format_when
from .text_lines import LINE_WIDTH, parts_of, wrapped

MAY_TAKE, MUST_TAKE, ANY_NUMBER, HAS = "may take", "must take", "may take any number of", "has"
ONE_UNIT = "is one unit"


@define
class BlockText:
    """The lines of an entry or a kind. `kinds` and `category` go in its heading.

    `body_kinds` go on an `is` line of their own. They are the kinds that hold shared rules text or offers.
    """

    kinds: list[str] = field(factory=list)
    category: str = ""
    cost: str = ""
    profile: list[str] = field(factory=list)
    clauses: list[str] = field(factory=list)
    body_kinds: list[str] = field(factory=list)
    notes: list[str] = field(factory=list)

    @property
    def lists(self) -> tuple[list[str], ...]:
        return self.kinds, self.profile, self.clauses, self.body_kinds, self.notes

    @property
    def is_only_notes(self) -> bool:
        is_plain = all(each.startswith("note ") and not parts_of(each).guard for each in self.notes)
        return is_plain and not any(self.lists[:-1])

    def add(self, other: "BlockText") -> "BlockText":
        for ours, theirs in zip(self.lists, other.lists, strict=True):
            ours += theirs
        self.category, self.cost = self.category or other.category, self.cost or other.cost
        return self

    def format(self, heading: str, inner: Iterable[str] = ()) -> str:
        """`inner` are the declarations nested in the block."""
        if self.kinds:
            heading = format_list(f"{heading} is", dict.fromkeys(self.kinds))
        if self.category:
            heading += f" in {self.category}"
        lines = [
            *([f"cost {self.cost}"] if self.cost else []),
            *self.profile,
            *([format_list("is", dict.fromkeys(self.body_kinds))] if self.body_kinds else []),
            # A reader looks for the options first.
            *sorted(dict.fromkeys(self.clauses), key=is_rule),
            *dict.fromkeys(self.notes),
        ]
        return "\n  ".join(
            [heading, *(line.replace("\n", "\n  ") for line in (*map(wrapped, lines), *inner))]
        )


def is_rule(clause: str) -> bool:
    return clause.startswith(("rule ", "advice "))


def hoist_common_lines(kind: BlockText, entries: list[BlockText]) -> None:
    """Keeps in the kind only the lines that all of its entries have, and removes those from the entries."""
    for of_kind, *of_entries in zip(kind.lists, *(each.lists for each in entries), strict=True):
        common = set(of_kind).intersection(*of_entries)
        of_kind[:] = [each for each in of_kind if each in common]
        for lines in of_entries:
            lines[:] = [each for each in lines if each not in common]
    if all(each.cost != kind.cost for each in entries):
        kind.cost = ""
    for each in entries:
        each.cost = "" if each.cost == kind.cost else each.cost or "free"


@frozen
class OfferText:
    """`opening` is all that precedes the choices, such as `may take up to 2 of`."""

    opening: str
    choices: tuple[str, ...]
    test: BoolExpr = True
    is_for_each_model: bool = False


def format_offers(offers: list[OfferText], prices: dict[str, str]) -> Iterator[str]:
    """A choice's price is taken out of `prices`, and written in its first offer that has no condition."""
    merged: dict[object, OfferText] = {}
    for index, offer in enumerate(offers):
        # These openings bound each choice separately, so one line can serve several offers.
        can_merge = offer.opening in (MAY_TAKE, MUST_TAKE, ANY_NUMBER, HAS)
        key = (offer.opening, offer.test, offer.is_for_each_model) if can_merge else index
        merged[key] = evolve(offer, choices=merged[key].choices + offer.choices) if key in merged else offer
    for offer in merged.values():
        choices = [
            f"{each} at {prices.pop(each)}" if offer.test is True and each in prices else each
            for each in dict.fromkeys(offer.choices)
        ]
        prefix = "each model " if offer.is_for_each_model and offer.opening != HAS else ""
        yield format_list(prefix + offer.opening, choices) + format_when(offer.test)


def format_list(opening: str, items: Iterable[str]) -> str:
    """A statement that ends in a list, which continues on further lines if it is long."""
    lines = [opening]
    for index, item in enumerate(items):
        if index:
            lines[-1] += ","
            if len(lines[-1]) + len(item) > LINE_WIDTH:
                lines.append("   ")
        lines[-1] += f" {item}"
    return "\n".join(lines)


def format_item_table(kinds: tuple[str, ...], prices: Iterable[tuple[str, str]]) -> str:
    lines = ["| name | points |", "|-|-|", *(f"| {name} | {price} |" for name, price in prices)]
    spans = [Span(Source("", line), 0, len(line)) for line in lines]
    opening = format_list("table of items is", kinds) if kinds else "table of items"
    return "\n  ".join([opening, *aligned_rows(spans, set())])


def format_say(message: str) -> str:
    """The line that gives a rule its message, to append to the rule."""
    return f"\n  say {quoted(message)}"


def undecided_rule(what: str, test: BoolExpr = True) -> str:
    """Stands in for something that was not converted, so that no roster that meets it is called legal."""
    return f'rule "Not converted": undecided{format_when(test)}' + format_say(f"The data has {what}.")
