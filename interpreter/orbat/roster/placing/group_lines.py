"""Groups the lines that name something into forces, and into a block for each unit."""

from attrs import evolve

from orbat.base.text import did_you_mean
from orbat.engine.entries import Option
from orbat.engine.roster_items import RosterItem
from orbat.model.symbols import Symbol
from orbat.roster.counts_and_prices import first_price, price_at
from orbat.roster.lines import Role, RosterLine
from orbat.roster.matching import told_apart
from orbat.roster.names import EXACT, NameIndex, NameMatch, words_of
from orbat.roster.phrases import Link, first_name, mention_with_counts, name_end, possible_ends
from orbat.roster.placing.context import ReadingContext
from orbat.roster.placing.counts import check_price, copies_and_number
from orbat.roster.placing.forces import ForceFinder
from orbat.roster.placing.line_tree import OpenLine, OpenLines, TokenLine, UnitBlock
from orbat.roster.placing.parent_line import ParentFinder, ParentMatch
from orbat.roster.questions import UnclearError, not_understood, which_is_meant
from orbat.roster.tokens import CLOSERS, OWNING, SEPARATORS, Tokens

_CONTINUING = ("with", "and", "on", "riding", "+")
_NEAR_NAMES = 3


class LineGrouper:
    """While it `is_in_unknown_force`, units are not read, because nothing says what that force may take."""

    def __init__(self, context: ReadingContext, forces: ForceFinder) -> None:
        self._context, self._matcher, self._forces = context, context.matcher, forces
        self.open_lines = OpenLines(forces.army)
        self._finder = ParentFinder(context.matcher, forces, self.open_lines)
        self._categories, self._heading = frozenset[Symbol](), ""
        self.is_in_unknown_force = False

    def read(self, row: TokenLine, exact: bool = False, offered_only: bool = False) -> bool:
        """Takes the line if something above is offered its first name, or if it is indented under a unit.

        Gives whether it did. With `exact`, a plural will not do. With `offered_only`, indentation will not
        do.
        """
        if not offered_only and self._has_lost_its_mark(row):
            row.line = evolve(row.line, role=Role.DETAIL, level=1)
        line, base, finder = row.line, self.open_lines.base(row.line), self._finder
        is_unit = line.role is Role.UNIT
        if line.role is Role.DETAIL and self._read_marked_detail(row):
            return True
        if not (base.force or base.block) or (self.is_in_unknown_force and is_unit):
            # The line that it belongs to has been reported.
            self.open_lines.unread(line)
            return True
        fit = None if is_unit else finder.by_position(row)
        if not fit and self._continues(row):
            return True
        if not fit and (base.force or is_unit):
            fit = finder.in_forces(row, self._heading)
        if not fit and is_unit:
            fit = finder.by_position(row)
        if fit and not (exact and fit.found.distance != EXACT):
            self._take(fit, row)
        elif base.block and not offered_only:
            self._add_detail(base, row)
        else:
            return False
        return True

    def read_unoffered(self, row: TokenLine) -> bool:
        """Takes a line whose first name nothing above is offered. Gives whether it did.

        The name must be somewhere in the rulebook or, in an export, be nearly one that is on offer.
        """
        line, tokens, matcher, is_export = row.line, row.tokens, self._matcher, self._context.is_export
        holder = self.open_lines.with_outer_bullet(line) or self.open_lines.base(line)
        known = first_name(matcher.entries, tokens, row.openings)
        if holder.block and line.role is not Role.UNIT:
            if known or is_export:
                self._add_detail(holder, row)
            return bool(known or is_export)
        force = self._finder.innermost_force(line)
        compiled, opening = force.item.option.compiled, row.openings[-1]
        strays = matcher.strays(compiled, known[1].best) if known else []
        sorts = {each.entry.sort for each in strays}
        if line.role is Role.UNIT and "unit" not in sorts:
            near = _near_units(matcher.offered(compiled), tokens, opening.start)
            if near.meanings:
                self._add_block(ParentMatch(self.open_lines.of(force), opening, near), row).is_near = True
                return True
        if not known:
            return False
        if sorts == {"model"} and matcher.imported:
            self.open_lines.unread(line)
            hint = did_you_mean(strays[0].name, matcher.units.meanings) or "Put it under its unit."
            raise UnclearError(f"{strays[0].name} is a model, not a unit. {hint}")
        if sorts <= {"item", "model"} and is_export:
            self.open_lines.unread(line)
            raise UnclearError(f"Which unit is {strays[0].name} for? Put it under that unit.")
        found = NameMatch(known[1].end, dict.fromkeys(strays, known[1].distance))
        self._take(ParentMatch(self.open_lines.of(force), known[0], found), row)
        return True

    def read_force(self, row: TokenLine) -> bool:
        """Reads a line that an app's layout marks as a force. It holds all that follows, up to the next."""
        line, tokens = row.line, row.tokens
        holder = self._forces.main() if line.level else self._forces.army
        end, price = first_price(tokens, self._matcher.currencies)
        option = self._forces.named(holder, tokens.written(0, end), line.book, near=True)
        self.open_lines.close(self.open_lines.open[0])
        # Where the data has no such forces at all, the app's word for them is only a heading.
        self.is_in_unknown_force = not option and self._matcher.imported and bool(holder.offered_forces)
        if option:
            item = RosterItem(option, line.number, stated=price.points if price else None)
            self.open_lines.of(holder.open(item, by_layout=True))
        return option is not None

    def open_force(self, option: Option, line: RosterLine) -> None:
        """Opens a force that an app's header names, and that holds the whole army."""
        self.open_lines.of(self._forces.army.open(RosterItem(option, line.number)))

    def heading(self, line: RosterLine, categories: list[Symbol]) -> None:
        """Notes a heading. It ends the unit above, and any force that was opened for the last heading."""
        open_lines = self.open_lines
        self._categories, self._heading = frozenset(categories), line.text
        open_lines.close(open_lines.base(line))
        if line.role is Role.HEADING and not line.level:
            self.is_in_unknown_force = False
            del open_lines.open[1 + self._matcher.imported :]
        while (last := open_lines.last).block or (
            last.force and last.force.item.implied and last.force is not self._forces.implied
        ):
            open_lines.open.pop()

    def unknown(self, row: TokenLine) -> UnclearError:
        line, tokens, start, matcher = row.line, row.tokens, row.openings[-1].start, self._matcher
        above = next((each.block.options for each in self.open_lines.level_with(line) if each.block), ())
        self.open_lines.unread(line)
        if not (name := tokens.written(start, name_end(tokens, start))):
            return not_understood(line.text)
        inside = (each for unit in above for each in matcher.inside(unit.compiled).meanings)
        return self._context.questions.unknown(name, [*matcher.units.meanings, *inside])

    def _continues(self, row: TokenLine) -> bool:
        """A line that starts with `with` or `and` goes on with the line above."""
        last, word = self.open_lines.last, row.tokens.keys[row.start]
        if word not in _CONTINUING or not last.block or last.breaks != self.open_lines.breaks:
            return False
        start = row.start + (row.tokens.keys[row.start + 1] != "foot")
        link = Link.WITH if word in OWNING else Link.EITHER
        last.block.details.append(evolve(row, start=start, parent=last.row, link=link))
        self.open_lines.last_line = row.line.number
        return True

    def _has_lost_its_mark(self, row: TokenLine) -> bool:
        """An app prices every unit, so a line with no price that the last unit may take is a detail of it."""
        if not self._context.layout.marks_details or row.line.role is not Role.UNMARKED:
            return False
        unit = next((each for each in self.open_lines.open if each.block), None)
        price = first_price(row.tokens, ())[1]
        if not unit or not unit.block or (price and price.sure) or self._is_complete(unit.block):
            return False
        own = (first_name(self._matcher.own(each), row.tokens, row.openings) for each in unit.block.options)
        if any(own):
            # Some apps name a unit again to count its models. Otherwise, the name starts a second unit.
            is_next = self.open_lines.last.breaks == self.open_lines.breaks
            return (is_next or self._context.layout.totals) and unit.block.head.line.role is Role.UNIT
        return self._finder.under(unit, row) is not None

    def _is_complete(self, unit: UnitBlock) -> bool:
        """Whether its first line lists options, in a layout where it then lists them all."""
        tokens = unit.head.tokens
        return self._context.layout.glosses and "," in tokens.keys[unit.end : first_price(tokens, ())[0]]

    def _read_marked_detail(self, row: TokenLine) -> bool:
        above = [each for each in self.open_lines.open if each.block]
        if not above:
            # Under a line that could not be read, it is not reported again.
            return not self.open_lines.last.force
        unit, *details = above
        details = [each for each in details if each.row and each.row.line.level < row.line.level]
        if details or not self._attach(row, unit):
            self._add_detail(details[-1] if details else unit, row)
        return True

    def _attach(self, row: TokenLine, unit: OpenLine) -> bool:
        """Attaches a counted unit that the app lists among another's options. Gives whether it is one."""
        if not (self._context.layout.attached_units and self._matcher.imported and row.openings[-1].counts):
            return False
        force = self._finder.innermost_force(row.line)
        fit = self._finder.under(OpenLine(force=force), row)
        if not fit or fit.is_equipment or not unit.block or self._finder.under(unit, row):
            return False
        unit.block.attached.append(force.add(UnitBlock(row, fit.opening, fit.found.end, fit.options, force)))
        return True

    def _take(self, fit: ParentMatch, row: TokenLine) -> None:
        if fit.open_line.block:
            self._add_detail(fit.open_line, row)
        elif min(fit.options, key=fit.options.__getitem__).entry.sort == "force":
            self._add_force(self._finder.inside_main_force(fit, row) or fit, row)
        else:
            self._add_block(fit, row)

    def _add_detail(self, holder: OpenLine, row: TokenLine) -> None:
        assert holder.block
        is_under = holder.indent < row.line.indent or row.line.role is Role.DETAIL
        row.parent, row.link = holder.row, Link.INSIDE if is_under else Link.BULLET
        holder.block.details.append(row)
        self.open_lines.add(holder, row, holder.block)

    def _add_block(self, fit: ParentMatch, row: TokenLine) -> UnitBlock:
        force = fit.open_line.force
        assert force
        options = {each: distance for each, distance in fit.options.items() if each.entry.sort != "force"}
        block = force.add(UnitBlock(row, fit.opening, fit.found.end, options, force, self._categories))
        self.open_lines.add(fit.open_line, row, block)
        return block

    def _add_force(self, fit: ParentMatch, row: TokenLine) -> None:
        assert fit.open_line.force
        tokens, line, options = row.tokens, row.line, NameMatch(fit.found.end, fit.options).best
        mention, at = mention_with_counts(tokens, line.number, fit.opening, fit.found.end)
        try:
            if options[1:]:
                raise which_is_meant(mention.text, told_apart(options))
            copies, number = copies_and_number(mention.counts, mention.in_front, options[0].name, False)
        except UnclearError:
            self.open_lines.unread(line)
            raise
        item = RosterItem(options[0], line.number, number, copies, stated=row.price and row.price.points)
        open_line = self.open_lines.add(fit.open_line, row, fit.open_line.force.open(item))
        if price := price_at(tokens, at, self._matcher.currencies):
            check_price(price, 0, bool(number))
            item.stated, at = price.points, price.end
        self._read_inline(open_line, row, at)

    def _read_inline(self, open_line: OpenLine, row: TokenLine, at: int) -> None:
        """Reads the units on a force's own line, as in `Allies: 10 Warriors, Cannon`."""
        tokens, line, end = row.tokens, row.line, row.tokens.count
        if CLOSERS.get(tokens.keys[at]) == tokens.keys[end - 1]:
            at, end = at + 1, end - 1
        starts, depth = list[int](), 0
        for place in range(at, end):
            key = tokens.keys[place]
            is_next = not depth and tokens.keys[place - 1] in (",", ";", "and", "+")
            is_start = not starts or (is_next and self._finder.under(open_line, evolve(row, start=place)))
            if key not in SEPARATORS and is_start:
                starts.append(place)
            depth += (key in CLOSERS) - (key in CLOSERS.values())
        for start, stop in zip(starts, [*starts[1:], end], strict=False):
            text = tokens.written(start, stop - (stop < end))
            inner = evolve(line, text=text, indent=line.indent + 1, role=Role.UNMARKED)
            part = TokenLine.of(inner, Tokens(text), self._matcher)
            if not (self.read(part) or self.read_unoffered(part)):
                self._context.questions.ask(self.unknown(part), line.number)
            self.open_lines.close(open_line)


def _near_units(offered: NameIndex[Option], tokens: Tokens, start: int) -> NameMatch[Option]:
    """The units that a name nearly is, each with its rank. The name may run on over `with` or a bracket."""
    end, names = name_end(tokens, start), list[str]()
    for further in [each for each in possible_ends(tokens, start) if each > end]:
        written = tokens.written(start, further)
        if names := [each for each in offered.near(written) if set(words_of(written)) <= set(words_of(each))]:
            end = further
            break
    names = (names or offered.near(tokens.written(start, end)))[:_NEAR_NAMES]
    options = [each for name in names for each in offered.meanings[name] if each.entry.sort != "force"]
    return NameMatch(end, {option: rank for rank, option in enumerate(options)})
