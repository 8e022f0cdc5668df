"""Finds which of the lines above may take a line's first name. docs/rosters.md has the four rules."""

from typing import NamedTuple

from attrs import evolve

from orbat.engine.options import Option
from orbat.roster.lines import Line
from orbat.roster.matching import Matcher, Route
from orbat.roster.names import EXACT, Found
from orbat.roster.phrases import Opening, counted, first_name
from orbat.roster.placing.forces import Forces
from orbat.roster.placing.line_tree import RUNNING_ON, Branch, Branches, Force, Row
from orbat.roster.questions import UnclearError, quoted

_LONGEST_LABEL = 3


class Fit(NamedTuple):
    """A line's first name, as something that the branch may take."""

    branch: Branch
    opening: Opening
    found: Found[Option] | Found[Route]

    @property
    def options(self) -> dict[Option, int]:
        """Under a force, what the name may stand for, each with its distance."""
        return {each: far for each, far in self.found.meanings.items() if isinstance(each, Option)}

    @property
    def is_equipment(self) -> bool:
        return all(option.entry.sort in ("item", "model") for option in self.options)


class Fitting:
    def __init__(self, matcher: Matcher, forces: Forces, branches: Branches) -> None:
        self._matcher, self._forces, self._branches = matcher, forces, branches

    def by_position(self, row: Row) -> Fit | None:
        """By the line's indentation and bullet. Raises `UnclearError` if two lines could as well take it."""
        branches, line = self._branches, row.line
        base, lesser = branches.base(line), branches.lesser(line)
        if lesser and (repeat := self._repeat(lesser, row)):
            return repeat
        near = [
            each
            for each in branches.level_with(line)
            if base.force and each.breaks == branches.breaks
            if not each.block or each.row is each.block.head
        ]
        holders = [lesser, base]
        if near and self._matcher.imported:
            holders.append(branches.of(self.innermost_force(line)))
        holders += [each for each in near if not (lesser and each.block is lesser.block)]
        fits = [fit for each in dict.fromkeys(holders) if each and (fit := self.under(each, row))]
        if not fits:
            return None
        longest = max(fit.found.end for fit in fits)
        first, *rivals = (fit for fit in fits if fit.found.end == longest)
        for rival in rivals:
            block = rival.branch.block
            if block and rival.branch.last_word == ":" and not block.details:
                return rival
            if self._is_as_likely(rival, first, line, is_near=first.branch in near):
                outer, inner = sorted((first.branch, rival.branch), key=branches.open.index)
                raise _whose(row.tokens.written(first.opening.start, longest), outer, inner)
        return first

    def under(self, branch: Branch, row: Row) -> Fit | None:
        tokens, matcher, starts = row.tokens, self._matcher, row.openings
        if branch.force:
            offered = first_name(matcher.offered(branch.force.item.option.compiled), tokens, starts)
            return offered and Fit(branch, *offered)
        units = branch.block.options if branch.block else ()
        for unit in units:
            if inside := first_name(matcher.inside(unit.compiled), tokens, starts):
                return Fit(branch, *inside)
        # The `Mount:` of `Mount: Warhorse` is a label, but a unit's or a category's name is not.
        if ":" not in tokens.keys[1 : _LONGEST_LABEL + 1]:
            return None
        if first_name(matcher.units, tokens, starts) or matcher.categories.longest(tokens, 0):
            return None
        starts = evolve(row, start=tokens.keys.index(":") + 1).openings
        found = (first_name(matcher.inside(unit.compiled), tokens, starts) for unit in units)
        return next((Fit(branch, *each) for each in found if each), None)

    def in_forces(self, row: Row, heading: str) -> Fit | None:
        """In a force that is open, or that an imported army or an export need not name."""
        line, matcher, branches = row.line, self._matcher, self._branches
        for branch in reversed(branches.open):
            is_open = branch.indent < line.indent or matcher.imported
            if branch.force and is_open and (fit := self.under(branch, row)):
                return fit
            if branch.force and 0 <= branch.indent < line.indent:
                # A line that is indented under a force is in it, whether or not it may be.
                main = branch.force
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
            branches.unread(line)
            raise
        return self._in(force, row) if force else None

    def inside_main_force(self, fit: Fit, row: Row) -> Fit | None:
        """Imported data may offer a force at the top level, but show it only inside another."""
        matcher, army, option = self._matcher, self._forces.army, next(iter(fit.options))
        if fit.branch.force is not army or not matcher.imported or self._forces.is_available(army, option):
            return None
        outer = (each.compiled for each in matcher.army.options.values() if each.entry.sort == "force")
        is_inner = any(matcher.offered(compiled).whole(option.name) for compiled in outer)
        return self._in(self._forces.main(), row) if is_inner else None

    def innermost_force(self, line: Line) -> Force:
        """An imported army's units are always in a force, however they are indented."""
        branches, imported = self._branches, self._matcher.imported
        level = [each for each in branches.level_with(line) if each.rank < line.rank or imported]
        around = [*(each for each in branches.open if each.indent < line.indent), *level]
        force = next(each.force for each in reversed(around) if each.force)
        return self._forces.main() if force.parent is None and imported else force

    def _in(self, force: Force, row: Row) -> Fit | None:
        fit = self.under(Branch(force=force), row)
        return fit and fit._replace(branch=self._branches.of(force))

    def _is_as_likely(self, rival: Fit, first: Fit, line: Line, is_near: bool) -> bool:
        branches, imported, block = self._branches, self._matcher.imported, rival.branch.block
        if block is first.branch.block and (block or imported):
            return False
        if block and first.found.best[0] in block.options:
            # It is a second unit of the same name, and not the model inside the first.
            return False
        if first.branch is branches.lesser(line):
            in_list = branches.last.rank >= line.rank and branches.last.breaks == branches.breaks
            if first.branch.breaks != branches.breaks and not in_list:
                return True
        elif rival.branch.last_word in RUNNING_ON:
            return True
        is_more_exact = rival.found.distance == EXACT != first.found.distance and not imported
        return is_more_exact or (is_near and first.branch.force is not None and first.is_equipment)

    def _repeat(self, above: Branch, row: Row) -> Fit | None:
        """A bulleted line with the unit's own name again, as in `Levy` and then `. 5x Levy: 5x Sling`."""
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
        size = counted(block.head.tokens, 0, block.opening, block.end)[0].count
        counts = counted(tokens, 0, own[0], own[1].end)[0].counts
        is_alike = unit.resolved.sized and size in (None, 1, *(count.number for count in counts))
        return Fit(above, *own) if is_alike or any(count.times for count in counts) else None


def _whose(name: str, outer: Branch, inner: Branch) -> UnclearError:
    if outer.block or (outer.force and outer.force.parent and not outer.force.item.implied):
        question = f"Is {quoted(name)} for {inner.name} or for {outer.name}?"
        return UnclearError(f"{question} Indent it under the one that has it.", "ambiguous")
    return UnclearError(
        f"Is {quoted(name)} for {inner.name}, or a unit of its own? Indent it under {inner.name}, "
        "or set it apart by a blank line and give it no bullet.",
        "ambiguous",
    )
