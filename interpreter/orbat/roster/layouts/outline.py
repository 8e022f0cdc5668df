"""A roster's lines, each with the role that its layout gives it."""

import re
from collections.abc import Iterable

from attrs import define, evolve, field, frozen

from orbat.base.numbers import Exact
from orbat.engine.roster_items import Total
from orbat.roster.counts_and_prices import amount
from orbat.roster.lines import Role, RosterLine, strip_markup

# A price as the apps write it: `2000`, `2,000`, `2 000`, `2.000` or `1,500.5`.
FIGURE = r"\d{1,3}(?:[, .]\d{3})+(?:[.,]\d\d?)?(?!\d)|\d{1,12}(?:[.,]\d\d?)?"

_THOUSANDS = re.compile(r"[, .](?=\d{3})")
_MARKDOWN_HEADING = re.compile(r"#{1,6}\s+(.*)")


@frozen
class AppLayout:
    """How an app writes its lists. `app` is empty for a typed list.

    - `totals`: `7x Axe` under `9x Raider` is seven axes in all, and not seven each.
    - `loadouts`: models are listed with all their equipment, not by the data's name for each loadout.
    - `glosses`: round brackets after an option only explain it.
    - `attached_units`: a unit may be listed and priced among another's options.
    - `subtotals`: a heading's price is the sum of the lines under it.
    - `footer`: something always follows the last unit, so a list that ends in a unit was cut off.
    """

    app: str = ""
    totals: bool = False
    loadouts: bool = False
    glosses: bool = False
    attached_units: bool = False
    subtotals: bool = False
    footer: bool = True

    @property
    def marks_details(self) -> bool:
        return self.totals or self.glosses


@define
class Outline:
    """`total` is what the army is said to cost, and `limit` what it may.

    `problem` is why the list cannot be checked at all.
    """

    lines: list[RosterLine]
    layout: AppLayout = field(factory=AppLayout)
    total: Total | None = None
    limit: Total | None = None
    problem: str = ""
    _replacements: dict[int, list[RosterLine]] = field(factory=dict)

    @property
    def unmarked(self) -> list[RosterLine]:
        return [line for line in self.lines if line.text and line.role is Role.UNMARKED]

    def split(self, line: RosterLine, parts: Iterable[tuple[Role, str]]) -> list[RosterLine]:
        """Replaces a line that says several things by a line for each. They keep its number."""
        lines = [evolve(line, role=role, text=text.strip()) for role, text in parts if text.strip()]
        self._replacements[id(line)] = lines
        return lines

    def apply_splits(self) -> None:
        self.lines = [part for line in self.lines for part in self._replacements.get(id(line), [line])]
        self._replacements.clear()


def figure(digits: str) -> Exact:
    """The value of text that `FIGURE` matched."""
    return amount(_THOUSANDS.sub("", digits)) or 0


def uncomment_heading(line: RosterLine) -> bool:
    """Gives back its text to a Markdown heading that was taken for a comment. Gives whether it is one."""
    if line.text or not (found := _MARKDOWN_HEADING.fullmatch(line.comment.strip())):
        return False
    inner = strip_markup(found[1], line.number, lambda text, at: True)
    line.text, line.comment = inner.text, ""
    return True
