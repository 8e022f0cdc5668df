"""Finds which of the lines above may take a line's first name."""

from typing import NamedTuple

from attrs import evolve

from orbat.engine.entries import Option
from orbat.roster.lines import RosterLine
from orbat.roster.matching import Matcher, Route
from orbat.roster.names import EXACT, NameMatch
from orbat.roster.phrases import NameStart, first_name, mention_with_counts
from orbat.roster.placing.forces import ForceFinder
from orbat.roster.placing.line_tree import CONTINUED_BY, ForceBlock, OpenLine, OpenLines, TokenLine
from orbat.roster.questions import UnclearError, quoted

_LONGEST_LABEL = 3


class ParentMatch(NamedTuple):
    """A line's first name, as something that the `open_line` may take."""

    open_line: OpenLine
    opening: NameStart
    found: NameMatch[Option] | NameMatch[Route]

    @property
    def options(self) -> dict[Option, int]:
        """Under a force, what the name may stand for, each with its distance."""
        return {each: far for each, far in self.found.meanings.items() if isinstance(each, Option)}

    @property
    def is_equipment(self) -> bool:
        return all(option.entry.sort in ("item", "model") for option in self.options)


class ParentFinder:
    """Finds which of the lines above may take a line's first name.

    Under `Daimyo`, a line `- Dragon` may be his mount or a unit of its own. Indentation, bullets, blank lines
    and the book's offers decide. docs/rosters.md has the rules.
    """

    def __init__(self, matcher: Matcher, forces: ForceFinder, open_lines: OpenLines) -> None:
        self._matcher, self._forces, self._open_lines = matcher, forces, open_lines

    def by_position(self, row: TokenLine) -> ParentMatch | None:
        """Goes by the line's indentation and bullet. Raises `UnclearError` if two lines could take it."""
        open_lines, line = self._open_lines, row.line
        base, outer_bullet = open_lines.base(line), open_lines.with_outer_bullet(line)
        if outer_bullet and (repeat := self._repeat(outer_bullet, row)):
            return repeat
        level = open_lines.level_with(line) if base.force else []
        heads = (each for each in level if not each.block or each.row is each.block.head)
        near = [each for each in heads if each.breaks == open_lines.breaks]
        holders = [outer_bullet, base]
        if near and self._matcher.imported:
            holders.append(open_lines.of(self.innermost_force(line)))
        holders += [each for each in near if not (outer_bullet and each.block is outer_bullet.block)]
        fits: list[ParentMatch] = []
        for holder in filter(None, dict.fromkeys(holders)):
            # Listing all that an imported unit may hold is slow, so it is not asked if it cannot matter.
            is_needless = fits and holder.block and self._is_plainly_a_unit(fits[0], holder, row)
            if not is_needless and (fit := self.under(holder, row)):
                fits.append(fit)
        if not fits:
            return None
        longest = max(fit.found.end for fit in fits)
        first, *alternatives = (fit for fit in fits if fit.found.end == longest)
        for alternative in alternatives:
            block = alternative.open_line.block
            if block and alternative.open_line.last_word == ":" and not block.details:
                return alternative
            if self._is_as_likely(alternative, first, line, is_near=first.open_line in near):
                outer, inner = sorted((first.open_line, alternative.open_line), key=open_lines.open.index)
                raise _ask_whose(row.tokens.written(first.opening.start, longest), outer, inner)
        return first

    def _is_plainly_a_unit(self, first: ParentMatch, above: OpenLine, row: TokenLine) -> bool:
        """Whether the name fills its line and is a unit of the force, and the line above does not run on."""
        is_unit = self._matcher.imported and first.open_line.force is not None and not first.is_equipment
        runs_on = above.last_word == ":" or above.last_word in CONTINUED_BY
        has_bullet = self._open_lines.with_outer_bullet(row.line) is not None
        return is_unit and first.found.end == row.tokens.count and not (runs_on or has_bullet)

    def under(self, open_line: OpenLine, row: TokenLine) -> ParentMatch | None:
        """The line's first name as something that this one open line may take."""
        tokens, matcher, starts = row.tokens, self._matcher, row.openings
        if open_line.force:
            offered = first_name(matcher.offered(open_line.force.item.option.compiled), tokens, starts)
            return offered and ParentMatch(open_line, *offered)
        units = open_line.block.options if open_line.block else ()
        for unit in units:
            if inside := first_name(matcher.inside(unit.compiled), tokens, starts):
                return ParentMatch(open_line, *inside)
        # The `Mount:` of `Mount: Warhorse` is a label, but a unit's or a category's name is not.
        if ":" not in tokens.keys[1 : _LONGEST_LABEL + 1]:
            return None
        if first_name(matcher.units, tokens, starts) or matcher.categories.longest(tokens, 0):
            return None
        starts = evolve(row, start=tokens.keys.index(":") + 1).openings
        found = (first_name(matcher.inside(unit.compiled), tokens, starts) for unit in units)
        return next((ParentMatch(open_line, *each) for each in found if each), None)

    def in_forces(self, row: TokenLine, heading: str) -> ParentMatch | None:
        """Looks in the open forces, and in those that an imported army or an export need not name."""
        line, matcher, open_lines = row.line, self._matcher, self._open_lines
        for open_line in reversed(open_lines.open):
            is_open = open_line.indent < line.indent or matcher.imported
            if open_line.force and is_open and (fit := self.under(open_line, row)):
                return fit
            if open_line.force and 0 <= open_line.indent < line.indent:
                # A line that is indented under a force is in it, whether or not it may be.
                main = open_line.force
                break
        else:
            main = self._forces.main() if matcher.imported else self._forces.army
        if fit := self._in(main, row):
            return fit
        if matcher.imported and not heading and not first_name(matcher.units, row.tokens, row.openings):
            return None
        try:
            force = self._forces.inner_force_for(row, main, heading)
        except UnclearError:
            open_lines.unread(line)
            raise
        return self._in(force, row) if force else None

    def inside_main_force(self, fit: ParentMatch, row: TokenLine) -> ParentMatch | None:
        """Imported data may offer a force at the top level, but show it only inside another."""
        matcher, army, option = self._matcher, self._forces.army, next(iter(fit.options))
        if fit.open_line.force is not army or not matcher.imported or self._forces.is_available(army, option):
            return None
        outer = (each.compiled for each in matcher.army.options.values() if each.entry.sort == "force")
        is_inner = any(matcher.offered(compiled).whole(option.name) for compiled in outer)
        return self._in(self._forces.main(), row) if is_inner else None

    def innermost_force(self, line: RosterLine) -> ForceBlock:
        """An imported army's units are always in a force, however they are indented."""
        open_lines, imported = self._open_lines, self._matcher.imported
        level = [each for each in open_lines.level_with(line) if each.rank < line.rank or imported]
        around = [*(each for each in open_lines.open if each.indent < line.indent), *level]
        force = next(each.force for each in reversed(around) if each.force)
        return self._forces.main() if force.parent is None and imported else force

    def _in(self, force: ForceBlock, row: TokenLine) -> ParentMatch | None:
        fit = self.under(OpenLine(force=force), row)
        return fit and fit._replace(open_line=self._open_lines.of(force))

    def _is_as_likely(
        self, alternative: ParentMatch, first: ParentMatch, line: RosterLine, is_near: bool
    ) -> bool:
        open_lines, imported, block = self._open_lines, self._matcher.imported, alternative.open_line.block
        if block is first.open_line.block and (block or imported):
            return False
        if block and first.found.best[0] in block.options:
            # It is a second unit of the same name, and not the model inside the first.
            return False
        if first.open_line is open_lines.with_outer_bullet(line):
            in_list = open_lines.last.rank >= line.rank and open_lines.last.breaks == open_lines.breaks
            if first.open_line.breaks != open_lines.breaks and not in_list:
                return True
        elif alternative.open_line.last_word in CONTINUED_BY:
            return True
        is_more_exact = alternative.found.distance == EXACT != first.found.distance and not imported
        return is_more_exact or (is_near and first.open_line.force is not None and first.is_equipment)

    def _repeat(self, above: OpenLine, row: TokenLine) -> ParentMatch | None:
        """Matches a bulleted line with the unit's own name again, as in `Levy` and then `. 5x Levy`."""
        block, matcher, tokens = above.block, self._matcher, row.tokens
        if not block or above.row is not block.head or len(block.options) > 1 or matcher.imported:
            return None
        (unit,) = block.options
        if not (own := first_name(matcher.own(unit), tokens, row.openings)):
            return None
        other = first_name(matcher.offered(matcher.army), tokens, row.openings)
        if other and other[1].end > own[1].end:
            return None
        # Two units of a kind may follow one another, but the same size twice, or a `1x`, looks like a repeat.
        size = mention_with_counts(block.head.tokens, 0, block.opening, block.end)[0].count
        counts = mention_with_counts(tokens, 0, own[0], own[1].end)[0].counts
        is_alike = unit.resolved.sized and size in (None, 1, *(count.number for count in counts))
        return ParentMatch(above, *own) if is_alike or any(count.times for count in counts) else None


def _ask_whose(name: str, outer: OpenLine, inner: OpenLine) -> UnclearError:
    if outer.block or (outer.force and outer.force.parent and not outer.force.item.implied):
        question = f"Is {quoted(name)} for {inner.name} or for {outer.name}?"
        return UnclearError(f"{question} Indent it under the one that has it.", "ambiguous")
    question = f"Is {quoted(name)} for {inner.name}, or a unit of its own?"
    advice = f"Indent it under {inner.name}, or set it apart by a blank line and give it no bullet."
    return UnclearError(f"{question} {advice}", "ambiguous")
