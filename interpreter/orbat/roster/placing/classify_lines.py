"""Goes through a list's lines, and deals with those that name no unit.

Those are header lines, titles, headings such as `Core [500 pts]`, totals and an app's footer. The other lines
are handed to group_lines.py.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile

from attrs import evolve

from orbat.base import limits
from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold, listed
from orbat.engine.entries import Option
from orbat.engine.roster_items import CategoryHeading, HeaderLine, PassedOver, Total
from orbat.roster.counts_and_prices import POINT_WORDS, amount, count_at, first_price, price_at, too_long
from orbat.roster.header import header_line
from orbat.roster.layouts.outline import Outline
from orbat.roster.lines import Role, RosterLine, strip_markup
from orbat.roster.matching import Matcher
from orbat.roster.names import EXACT
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.forces import ForceFinder, read_army_choice
from orbat.roster.placing.group_lines import LineGrouper
from orbat.roster.placing.line_tree import TokenLine
from orbat.roster.placing.titles import MAX_TITLE_LINES, PossibleTitle, TitleChecker, names_book
from orbat.roster.questions import TooBigError, UnclearError, quoted
from orbat.roster.tokens import CLOSERS, LEADER, Tokens

# Lines that look like comments but may be Markdown headings. Only `# ` surely means that the player left a
# line out, and `###### ` starts the lines that `orbat print` adds.
_HASHES = re.compile(
    r"(?:#{2,5} |#{1,6}(?=[^\s#])\d*[.)]?|#{6} (?!Title:|Legal|Illegal|error:|warning:|Check it))\s*"
)
_LONG_NUMBER = re.compile(rf"[\d.,]{{{limits.DIGITS + 1}}}")

_SIGNS = frozenset({":", LEADER, ",", ".", "|", "/", "%", *CLOSERS, *CLOSERS.values()})
_TOTALS = frozenset({"total", "subtotal", "sub-total"})
_TOTAL_WORDS = _TOTALS | POINT_WORDS | {"army", "grand", "cost", "list", "roster", "spent", "of", "out"}
_HEADING_WORDS = _TOTALS | POINT_WORDS | {"units", "unit", "choices", "min", "max", "of", "none"}
_FOOTER = re.compile(
    r"(?:(?:list|roster) )?(?:created|exported|generated|made|built) (?:with|by|using|from|in|on) "
    r"|sent from my |data version: |[\[<(]?(?:https?://|www\.)\S+$",
    re.IGNORECASE,
)
_LONGEST = 40


class LineClassifier:
    """After `read`, `limit` is a points limit that the list gives outside its header lines.

    `sum` is a total that stands where an app puts it, and `subtotals` are an app's headings, by line.
    """

    def __init__(self, context: ReadingContext, forces: ForceFinder, outline: Outline) -> None:
        self._context, self._matcher, self._roster = context, context.matcher, context.roster
        self._forces, self._outline = forces, outline
        self._grouper, self.titles = LineGrouper(context, forces), TitleChecker(context)
        self._open_lines = self._grouper.open_lines
        self._possible_titles: list[PossibleTitle] = []
        self.subtotals: list[tuple[int, Exact | None]] = []
        self._rules, self._room = 0, limits.PICKS
        # How many lines of `===` and how many blank lines came before the first unit, once there is one.
        self._top: tuple[int, int] | None = None
        self._lone: tuple[Total, Tokens] | None = None
        self.limit, self.sum = outline.limit, outline.total

    def read(self) -> None:
        lines = self._outline.lines
        force_line = self._open_named_force()
        for line in lines:
            try:
                if line is not force_line:
                    self._line(line)
            except UnclearError as error:
                self._context.questions.ask(error, line.number)
            if len(self._open_lines.open) == 1:
                self._forces.drop_unused()
            if self._top is None and self._open_lines.last_line:
                self._top = self._rules, self._open_lines.breaks
        rules, breaks = self._top or (self._rules, self._open_lines.breaks)
        self.titles.read(self._possible_titles, rules, breaks, self._open_lines.top_level)
        if self._lone and self._lone[0].line >= self._open_lines.last_line:
            self._total(*self._lone)
            self.sum = self._lone[0]
        else:
            self._next_lone(None)

    def _open_named_force(self) -> RosterLine | None:
        """Opens the force that an app's header names. It decides what the header's other terms mean."""
        if any(each.role is Role.FORCE and not each.level for each in self._outline.lines):
            return None
        for line in (each for each in self._outline.lines if each.role is Role.TERM):
            if option := self._force_named(line):
                self._grouper.open_force(option, line)
                return line
        return None

    def _force_named(self, line: RosterLine) -> Option | None:
        return self._forces.named(self._forces.army, line.text)

    def _line(self, line: RosterLine) -> None:
        if not line.text:
            self._blank_or_comment(line)
            return
        header = header_line(line, self._matcher.header_keys) if line.role is Role.HEADER else None
        if header and self._top is None:
            self._header(header)
        elif line.role is Role.NOTE:
            if not line.bullet.startswith("+") and self.titles.starts_with_unit(line.text):
                raise _ask_if_in_army(line.text, "It stands where the app puts notes.")
            self._pass_over(line)
        elif line.role is Role.TITLE:
            self._possible_titles.append(PossibleTitle(line, self._rules, self._open_lines.breaks, False))
        elif line.role is Role.TERM:
            self._term(self._row(line))
        elif line.role is Role.FORCE:
            self._force(self._row(line))
        elif line.role is Role.HEADING:
            self._heading(self._row(line))
        else:
            self._unmarked(self._row(line), header)

    def _row(self, line: RosterLine) -> TokenLine:
        if "\v" in line.text or "\f" in line.text:
            advice = "Press Enter there instead."
            raise UnclearError(f"This line holds a word processor's line or page break. {advice}")
        # An oversized roster is refused here, because placing all its names would take too long.
        self._room -= 1 + line.text.count(", ")
        if self._room < 0:
            raise TooBigError(limits.TOO_MANY_PICKS)
        tokens = Tokens(line.text)
        if _LONG_NUMBER.search(line.text) and any(map(too_long, tokens.keys)):
            raise UnclearError(f"A number may have at most {limits.DIGITS} digits.", "too-big")
        if "(" * (limits.NESTING + 1) in line.text or "[" * (limits.NESTING + 1) in line.text:
            raise UnclearError(f"Brackets may be nested at most {limits.NESTING} deep.", "too-big")
        # What looked like a bullet may begin a name: `1. Kompanie`.
        is_number = line.bullet[:1].isdecimal()
        if is_number or (line.bullet and not line.bullet[-1].isspace()):
            whole = Tokens(line.bullet + line.text)
            if self._matcher.starts_name(whole, 0):
                line, tokens = evolve(line, rank=line.rank - (1 if is_number else 2)), whole
        return TokenLine.of(line, tokens, self._matcher)

    def _unmarked(self, row: TokenLine, header: HeaderLine | None) -> None:
        line, tokens, matcher, grouper = row.line, row.tokens, self._matcher, self._grouper
        is_marked = line.role in (Role.UNIT, Role.DETAIL)
        heading = None if line.role is Role.DETAIL else _category_heading(tokens, line.number, matcher)
        total = None if heading or line.role is Role.DETAIL else _stated_total(tokens, matcher)
        lone = _lone_number(tokens, matcher) if self._top and not is_marked else None
        is_footer = self._top is not None and not is_marked and _is_footer(tokens, matcher)
        names_no_unit = bool(heading or header) or total is not None or lone is not None or is_footer
        if not self._top and not is_marked and not names_no_unit and self._is_book_title(row):
            self._unknown(row)
        # `Heroes` is the category, not the plural of a unit called Hero.
        elif grouper.read(row, exact=bool(heading and heading[1]), offered_only=names_no_unit):
            pass
        elif heading:
            self._roster.headings.append(heading[0])
            grouper.heading(line, heading[0].categories)
        elif header:
            advice = " If it is what the army costs, write `Total:`." if fold(header.key) == "points" else ""
            raise UnclearError(f"`{quoted(line.text)}` must stand above the first unit.{advice}", "header")
        elif total is not None:
            self._total(Total(total, line.number), tokens)
            if matcher.imported or self._context.layout.footer:
                self.sum = self.sum or Total(total, line.number)
            self._open_lines.breaks += 1
        elif lone is not None:
            self._next_lone((Total(lone, line.number), tokens))
        elif is_footer:
            self._pass_over(line)
            self._open_lines.breaks += 1
        elif not self._read_after_heading(row) and not self._read_item(row):
            is_title = not self._top and (line.framed or (self._context.is_export and not is_marked))
            if is_title or not grouper.read_unoffered(row):
                self._unknown(row)

    def _is_book_title(self, row: TokenLine) -> bool:
        """Whether the line is an imported book's name, which can also be that of a force or a unit."""
        line, context = row.line, self._context
        name, _, rest = line.text.partition(":")
        if not self._matcher.imported or line.indent or line.rank or not names_book(name, context):
            return False
        if rest:
            return context.is_export
        return not (self._force_named(line) or EXACT in self._matcher.units.whole(name).values())

    def _read_item(self, row: TokenLine) -> bool:
        """Reads a sub-faction or the like that is typed on a line of its own."""
        is_typed = self._matcher.imported and row.line.role is Role.UNMARKED
        return is_typed and read_army_choice(row, self._forces.main(), self._context)

    def _read_after_heading(self, row: TokenLine) -> bool:
        """Reads a unit that follows its category on one line, as in `Characters: Daimyo`."""
        found = self._matcher.categories.longest(row.tokens, 0)
        if not found or row.tokens.keys[found.end] not in (":", LEADER) or found.end + 1 >= row.tokens.count:
            return False
        tokens, units = Tokens(row.tokens.written(found.end + 1, row.tokens.count)), self._matcher.units
        self._grouper.heading(row.line, [])
        if not self._grouper.read(TokenLine.of(row.line, tokens, self._matcher), offered_only=True):
            return False
        if block := self._open_lines.last.block:
            block.may_list_units = any(units.longest(tokens, at) for at in range(1, tokens.count))
        return True

    def _term(self, row: TokenLine) -> None:
        line, context = row.line, self._context
        force = self._forces.main() if self._matcher.imported else self._forces.army
        if read_army_choice(row, force, context) or names_book(line.text, context):
            return
        if self._force_named(line) or read_army_choice(row, force, context, near=True):
            return
        tokens, named = row.tokens, self._matcher.units.whole(line.text)
        price = first_price(tokens, ())[1]
        if any(each.entry.sort == "unit" for each in named) or (price and price.sure and price.points):
            self._unmarked(TokenLine.of(evolve(line, role=Role.UNIT), tokens, self._matcher), None)
        else:
            self._roster.passed_over.append(PassedOver(line.text, line.number, is_unknown=True))
            is_battle_size = self.limit is not None and self.limit.line == line.number
            if self._matcher.imported and not (is_battle_size or self._is_before_faction(line)):
                message = f"`{quoted(line.text)}` is passed over, because this army has no such choice."
                context.questions.warn("near-name", message, line.number)

    def _is_before_faction(self, term: RosterLine) -> bool:
        """A term in front of the faction's name is a group of factions, such as an alliance."""
        later = dropwhile(lambda each: each is not term, self._outline.lines)
        return any(each.role is Role.TERM and names_book(each.text, self._context) for each in later)

    def _force(self, row: TokenLine) -> None:
        if self._grouper.read_force(row):
            return
        if self._grouper.is_in_unknown_force:
            units = self._matcher.units.meanings
            forces = [name for name in units if units[name][0].compiled.is_force]
            advice = f" Its forces are {listed(forces)}."
            raise self._context.questions.unknown(row.line.text.partition(" [")[0], forces, advice)
        self._heading(row)

    def _heading(self, row: TokenLine) -> None:
        """Reads a heading that an app wrote. It need not be a category of the rulebook."""
        line, grouper = row.line, self._grouper
        heading = _category_heading(row.tokens, line.number, self._matcher)
        # Imported games have so many names that any heading is like one of them.
        names_unit = self.titles.starts_with_unit if self._matcher.imported else self.titles.unit_in
        if not heading and names_unit(line.text):
            if not self._top and line.framed:
                self._unknown(row)
                return
            self._open_lines.unread(line)
            raise _ask_if_in_army(line.text, "It is written as a heading.")
        if self._context.layout.subtotals:
            price = first_price(row.tokens, ())[1]
            self.subtotals.append((line.number, price.points if price else None))
        if heading and not self._matcher.imported:
            self._roster.headings.append(heading[0])
        elif not heading:
            self._pass_over(line)
        grouper.heading(line, heading[0].categories if heading else [])

    def _total(self, total: Total, tokens: Tokens) -> None:
        self._roster.totals.append(total)
        # The limit is the 2000 of `1547/2000` or `1547 of 2000`.
        numbers = [number for key in tokens.keys if (number := amount(key)) is not None]
        if len(numbers) == 2 and {"/", "of"} & set(tokens.keys):
            old, self.limit = self.limit, Total(numbers[1], total.line)
            if old and old.stated != numbers[1]:
                both = f"{format_number(old.stated)} on line {old.line}, and {format_number(numbers[1])} here"
                self._context.questions.ask(UnclearError(f"The limit is given twice: {both}."), total.line)

    def _next_lone(self, lone: tuple[Total, Tokens] | None) -> None:
        """A line with only a number is the total if it is the last one. Any other is asked about."""
        if self._lone:
            message = "What is this number for? Put a price or a count on its unit's own line."
            self._context.questions.ask(UnclearError(message), self._lone[0].line)
        self._lone = lone

    def _blank_or_comment(self, line: RosterLine) -> None:
        self._rules += line.rule.startswith(("==", "++", "══"))
        marks = _HASHES.match(line.comment)
        self._open_lines.breaks += bool(marks or not line.comment)
        text = strip_markup(line.comment[marks.end() :], 0).text if marks else ""
        if text and self.titles.unit_in(text) and (self._top or not names_book(text, self._context)):
            advice = "To keep the line, take off the `#`. To leave it out, start it with one `#` and a space."
            raise _ask_if_in_army(line.comment, advice)

    def _header(self, line: HeaderLine) -> None:
        self._open_lines.breaks += 1
        first = self._roster.header.setdefault(fold(line.key), line)
        if first is not line and fold(first.value) != fold(line.value):
            values = f"{quoted(first.value)} on line {first.line}, and {quoted(line.value)} here"
            raise UnclearError(f"{line.key} is given twice: {values}.", "header")

    def _unknown(self, row: TokenLine) -> None:
        line, titles = row.line, self._possible_titles
        may_be_title = line.framed or line.role not in (Role.UNIT, Role.DETAIL)
        if self._top is None and len(titles) < MAX_TITLE_LINES and may_be_title:
            is_under_heading = bool(self._roster.headings)
            titles.append(PossibleTitle(line, self._rules, self._open_lines.breaks, is_under_heading))
        elif self._is_remark(row):
            self._pass_over(line)
        else:
            raise self._grouper.unknown(row)

    def _is_remark(self, row: TokenLine) -> bool:
        """An export prices every unit, so a player's words between them buy nothing unless they name one."""
        line = row.line
        return (
            self._context.is_export
            and bool(self._outline.total or self._lone)
            and line.role is Role.UNMARKED
            and not any(map(str.isdecimal, line.text))
            and not self.titles.unit_in(line.text)
            and not self._matcher.entries.near(line.text)
        )

    def _pass_over(self, line: RosterLine) -> None:
        self._roster.passed_over.append(PassedOver(line.text, line.number))


def _ask_if_in_army(text: str, remark: str) -> UnclearError:
    return UnclearError(f"Is `{quoted(text)}` part of the army? {remark}")


def _category_heading(tokens: Tokens, line: int, matcher: Matcher) -> tuple[CategoryHeading, bool] | None:
    """The heading, if the line is a category's name and only figures, and whether the name is exact."""
    found = matcher.categories.longest(tokens, 0, whole=False)
    if not found or not _only(tokens, found.end, _HEADING_WORDS, matcher):
        return None
    return CategoryHeading(
        found.best, line, next(_prices(tokens, found.end, matcher), None)
    ), found.distance == EXACT


def _stated_total(tokens: Tokens, matcher: Matcher) -> Exact | None:
    """`Total: 1547 pts`, `1547 points total` or `Army total: 1547/2000`."""
    if _TOTALS.isdisjoint(tokens.keys) or not _only(tokens, 0, _TOTAL_WORDS, matcher):
        return None
    tokens = Tokens(tokens.text.replace(":", "-"))
    numbers = (amount(key) for key in tokens.keys)
    first = next((number for number in numbers if number is not None), None)
    return first if {"/", "of"} & set(tokens.keys) else next(_prices(tokens, 0, matcher), first)


def _lone_number(tokens: Tokens, matcher: Matcher) -> Exact | None:
    price = price_at(tokens, 0, matcher.currencies)
    if price and price.end == tokens.count:
        return price.points
    is_of_limit = tokens.keys[1] == "/" and _only(tokens, 0, POINT_WORDS, matcher)
    return amount(tokens.keys[0]) if is_of_limit else None


def _is_footer(tokens: Tokens, matcher: Matcher) -> bool:
    """Whether it is like `Created with …`. It is not if a unit follows a count or a comma in it."""
    if tokens.count > 2 * _LONGEST or not _FOOTER.match(tokens.text):
        return False
    units = matcher.units
    for at in range(tokens.count):
        count = count_at(tokens, at, in_front=True)
        if (count or tokens.keys[at] == ",") and units.longest(tokens, count.end if count else at + 1):
            return False
    return True


def _only(tokens: Tokens, start: int, words: frozenset[str], matcher: Matcher) -> bool:
    """Whether, from `start` on, the line has nothing but these words, signs, figures and currencies."""
    allowed = _SIGNS.union(words, *matcher.currencies)
    keys = tokens.keys[start : tokens.count]
    return tokens.count <= _LONGEST and all(key in allowed or amount(key) is not None for key in keys)


def _prices(tokens: Tokens, start: int, matcher: Matcher) -> Iterator[Exact]:
    if "/" not in tokens.keys:
        for at in range(start, tokens.count):
            if (price := price_at(tokens, at, matcher.currencies)) and price.points is not None:
                yield price.points
