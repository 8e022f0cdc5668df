"""Which unit and force a line belongs to, by its role, its indentation, its bullet and what each may take."""

from typing import NamedTuple

from attrs import define, evolve

from orbat.common import limits
from orbat.common.words import listed
from orbat.engine.options import Option
from orbat.model.things import Thing
from orbat.roster.figures import price_at
from orbat.roster.lines import Line, Role
from orbat.roster.matching import Route, told_apart
from orbat.roster.names import EXACT, SHORTENED, Found, Names, key_of, words_of
from orbat.roster.orders import Order
from orbat.roster.phrases import Link, Opening, counted, first_name, name_end, possible_ends
from orbat.roster.placing.blocks import Block, Entry, Force, entry_for
from orbat.roster.placing.context import Context
from orbat.roster.placing.counts import check_price, copies_and_number
from orbat.roster.placing.forces import Forces
from orbat.roster.questions import TooBigError, UnclearError, not_understood, quoted
from orbat.roster.tokens import CLOSERS, OWNING, SEPARATORS, Tokens

_RUNNING_ON = (",", "and", "with", "on", "+", ":")
_CONTINUING = ("with", "and", "on", "riding", "+")
_NEAR_NAMES = 3


@define(eq=False)
class Branch:
    """A line that later ones may stand under: a `force`, or an `entry` of a `block`, or one that was not read.

    `breaks` is how many blank lines came before it, and `last_word` is the sign or word that it ends in.
    """

    indent: int = -1
    rank: int = 0
    breaks: int = 0
    last_word: str = ""
    force: Force | None = None
    block: Block | None = None
    entry: Entry | None = None

    @property
    def name(self) -> str:
        if self.block:
            return next(iter(self.block.options)).name
        return self.force.order.option.name if self.force else ""


class _Fit(NamedTuple):
    """A line's first name, as something that the branch may take."""

    branch: Branch
    opening: Opening
    found: Found[Option] | Found[Route]


class Grouping:
    def __init__(self, context: Context, forces: Forces) -> None:
        self._context, self._matcher, self._forces = context, context.matcher, forces
        self._branches = [Branch(force=forces.army)]
        self._categories, self._heading = frozenset[Thing](), ""
        self.is_lost = False
        self.breaks = 0
        self.last_line = 0
        self.top_level: list[Branch] = []

    @property
    def last_block(self) -> Block | None:
        return self._branches[-1].block

    def read(self, entry: Entry, exact: bool = False, offered_only: bool = False) -> bool:
        """Whether something above is offered the line's first name, or it is indented under a unit.

        With `exact`, a plural will not do, and with `offered_only`, nor will the indentation.
        """
        line = entry.line
        base = self._base(line.indent)
        if not offered_only and self._has_lost_its_mark(entry):
            line = entry.line = evolve(line, role=Role.DETAIL, level=1)
        if line.role is Role.DETAIL and self._read_marked_detail(entry):
            return True
        if (not base.force and not base.block) or (self.is_lost and line.role is Role.UNIT):
            # What it stands under has been reported, and nothing says what that may take.
            self.unread(line)
            return True
        fit = None if line.role is Role.UNIT else self._fit(entry, base)
        if not fit and self._continues(entry):
            return True
        if not fit and (base.force or line.role is Role.UNIT):
            fit = self._fit_in_forces(entry)
        if not fit and line.role is Role.UNIT:
            fit = self._fit(entry, base)
        if fit and not (exact and fit.found.distance != EXACT):
            self._take(fit, entry)
        elif base.block and not offered_only:
            self._add_detail(base, entry)
        else:
            return False
        return True

    def read_unoffered(self, entry: Entry) -> bool:
        """Whether its first name is in the rulebook at all, or in an export, nearly one that is on offer."""
        line, tokens, matcher = entry.line, entry.tokens, self._matcher
        lesser = [each for each in self._level_with(line) if each.rank < line.rank]
        holder = lesser[-1] if lesser and line.role is not Role.UNIT else self._base(line.indent)
        known = first_name(matcher.entries, tokens, entry.openings)
        if holder.block and line.role is not Role.UNIT:
            if known or self._context.is_export:
                self._add_detail(holder, entry)
            return bool(known or self._context.is_export)
        force = self._innermost_force(line)
        plan, opening = force.order.option.plan, entry.openings[-1]
        strays = matcher.strays(plan, known[1].best) if known else []
        if line.role is Role.UNIT and not any(each.entry.sort == "unit" for each in strays):
            end, names = _near_names(matcher.offered(plan), tokens, opening.start)
            meanings = [option for name in names for option in matcher.offered(plan).meanings[name]]
            if near := {option: rank for rank, option in enumerate(meanings) if option.entry.sort != "force"}:
                self._add_block(self._branch_of(force), entry, opening, Found(end, near)).is_near = True
                return True
        if known and self._context.is_export and all(each.entry.sort in ("item", "model") for each in strays):
            self.unread(line)
            raise UnclearError(f"Which unit is {strays[0].name} for? Put it under that unit.")
        if known:
            found = Found(known[1].end, dict.fromkeys(strays, known[1].distance))
            self._take(_Fit(self._branch_of(force), known[0], found), entry)
        return bool(known)

    def read_force(self, entry: Entry) -> bool:
        """A line that an app's layout marks as a force. It holds all that follows, up to the next one."""
        line, tokens, matcher = entry.line, entry.tokens, self._matcher
        holder = self._forces.main() if line.level else self._forces.army
        names, self.is_lost = matcher.offered(holder.order.option.plan), False
        end = next((at for at in range(tokens.count) if price_at(tokens, at, ())), tokens.count)
        written = tokens.written(0, end)
        meanings = names.whole(written) or {
            option: SHORTENED for name in names.near(written)[:1] for option in names.meanings[name]
        }
        forces = [each for each in sorted(meanings, key=meanings.__getitem__) if each.entry.sort == "force"]
        del self._branches[1:]
        if not forces:
            # Where the data has no such forces at all, the app's word for them is only a heading.
            self.is_lost = matcher.imported and any(
                each.entry.sort == "force" for each in holder.order.option.plan.options.values()
            )
            return False
        of_book = [
            each
            for each in holder.order.option.plan.options.values()
            if each.entry is forces[0].entry and each.suffix and key_of(line.book) in key_of(each.suffix)
        ]
        is_own = not line.book or key_of(line.book) == key_of(matcher.ruleset.main.thing.name)
        price = price_at(tokens, end, matcher.currencies)
        order = Order(forces[0] if is_own or not of_book else of_book[0], line.number)
        order.stated = price.points if price else None
        self._branch_of(holder.open(order, by_layout=True))
        return True

    def open_force(self, option: Option, line: Line) -> None:
        """One that an app's header names, and that holds the whole army."""
        self._branch_of(self._forces.army.open(Order(option, line.number)))

    def heading(self, line: Line, categories: list[Thing]) -> None:
        self._categories, self._heading = frozenset(categories), line.text
        self._close(self._base(line.indent))
        if line.role is Role.HEADING and not line.level:
            self.is_lost = False
            del self._branches[1 + self._matcher.imported :]
        while (last := self._branches[-1]).block or (
            last.force and last.force.order.implied and last.force is not self._forces.implied
        ):
            self._branches.pop()

    def unknown(self, entry: Entry) -> UnclearError:
        line, tokens, start = entry.line, entry.tokens, entry.openings[-1].start
        blocks = [each.block for each in self._level_with(line) if each.block]
        inside = [name for block in blocks[:1] for option in block.options for name in self._names(option)]
        self.unread(line)
        if not (name := tokens.written(start, name_end(tokens, start))):
            return not_understood(line.text)
        return self._context.questions.unknown(name, [*self._matcher.units.meanings, *inside])

    def unread(self, line: Line) -> None:
        self.last_line = line.number
        self._grow(self._base(line.indent), Branch(line.indent))

    def _names(self, unit: Option) -> list[str]:
        return list(self._matcher.inside(unit.plan).meanings)

    def _base(self, indent: int) -> Branch:
        """By indentation alone."""
        return next(branch for branch in reversed(self._branches) if branch.indent < indent)

    def _level_with(self, line: Line) -> list[Branch]:
        return [each for each in self._branches if each.indent == line.indent and (each.force or each.block)]

    def _innermost_force(self, line: Line) -> Force:
        level = [each for each in self._level_with(line) if each.rank < line.rank or self._matcher.imported]
        branches = [*(each for each in self._branches if each.indent < line.indent), *level]
        force = next(each.force for each in reversed(branches) if each.force)
        return self._forces.main() if force.parent is None and self._matcher.imported else force

    def _branch_of(self, force: Force) -> Branch:
        """Opens it again if it has been closed."""
        branch = next((each for each in self._branches if each.force is force), None)
        if not branch:
            assert force.parent
            self._close(self._branch_of(force.parent))
            self._branches.append(branch := Branch(force=force))
        return branch

    def _close(self, holder: Branch) -> None:
        while self._branches[-1] is not holder:
            self._branches.pop()

    def _grow(self, holder: Branch, branch: Branch) -> None:
        self._close(holder)
        if len(self._branches) > limits.NESTING:
            raise TooBigError(limits.PICKS_TOO_DEEP)
        if holder.indent < 0:
            self.top_level.append(branch)
        self._branches.append(branch)

    def _fit(self, entry: Entry, base: Branch) -> _Fit | None:
        line, level = entry.line, self._level_with(entry.line)
        # The nearest line with a lesser bullet comes first, as if this one were indented under it.
        lesser = [branch for branch in level if branch.rank < line.rank][-1:]
        if lesser and (repeat := self._repeat(lesser[0], entry)):
            return repeat
        near = [each for each in level if base.force and each.breaks == self.breaks]
        near = [each for each in near if not each.block or each.entry is each.block.head]
        branches = [*lesser, base, *(each for each in near if not (lesser and each.block is lesser[0].block))]
        if base.force and self._matcher.imported and near:
            branches.insert(len(lesser) + 1, self._branch_of(self._innermost_force(line)))
        fits = [fit for branch in dict.fromkeys(branches) if (fit := self._fit_under(branch, entry))]
        if not fits:
            return None
        longest = max(fit.found.end for fit in fits)
        first, *rivals = (fit for fit in fits if fit.found.end == longest)
        last = self._branches[-1]
        in_list = last.rank >= line.rank and last.breaks == self.breaks
        for rival in (
            each for each in rivals if each.branch.block or first.branch.block or not self._matcher.imported
        ):
            holder = rival.branch
            if holder.last_word == ":" and holder.block and not holder.block.details:
                return rival
            if holder.block and holder.block.name and first.found.best[0] in holder.block.options:
                continue
            if (
                (first.branch in lesser and first.branch.breaks != self.breaks and not in_list)
                or (holder.last_word in _RUNNING_ON and first.branch not in lesser)
                or (
                    rival.found.distance == EXACT
                    and first.found.distance != EXACT
                    and not self._matcher.imported
                )
                or (first.branch in near and first.branch.force and _is_equipment(first))
            ):
                outer, inner = sorted((first.branch, holder), key=self._branches.index)
                if not (outer.block and outer.block is inner.block):
                    raise _whose(entry.tokens.written(first.opening.start, longest), outer, inner)
        return first

    def _fit_under(self, branch: Branch, entry: Entry) -> _Fit | None:
        tokens, matcher, starts = entry.tokens, self._matcher, entry.openings
        if branch.force:
            offered = first_name(matcher.offered(branch.force.order.option.plan), tokens, starts)
            return offered and _Fit(branch, *offered)
        # The `Mount:` of `Mount: Warhorse` is a label.
        colon = tokens.keys.index(":") if ":" in tokens.keys[1:4] else 0
        for each in (starts, *([evolve(entry, start=colon + 1).openings] if colon else [])):
            for unit in branch.block.options if branch.block else ():
                if inside := first_name(matcher.inside(unit.plan), tokens, each):
                    is_label = each is not starts
                    if not is_label or not (
                        first_name(matcher.units, tokens, starts) or matcher.categories.longest(tokens, 0)
                    ):
                        return _Fit(branch, *inside)
        return None

    def _fit_in_forces(self, entry: Entry) -> _Fit | None:
        """In a force that is open, or that an imported army or an export need not name."""
        line, matcher = entry.line, self._matcher
        for branch in reversed(self._branches):
            is_open = branch.indent < line.indent or matcher.imported
            if branch.force and is_open and (fit := self._fit_under(branch, entry)):
                return fit
        main = self._forces.main() if matcher.imported else self._forces.army
        if fit := self._fit_under(Branch(force=main), entry):
            return fit._replace(branch=self._branch_of(main))
        if self._heading or first_name(matcher.units, entry.tokens, entry.openings) or not matcher.imported:
            try:
                force = self._forces.inner_force_for(entry, main, self._heading)
            except UnclearError:
                self.unread(line)
                raise
            return self._fit_under(self._branch_of(force), entry) if force else None
        return None

    def _repeat(self, above: Branch, entry: Entry) -> _Fit | None:
        """A bulleted line with the unit's own name again, as in `Levy` and then `. 5x Levy: 5x Sling`."""
        block, matcher, tokens = above.block, self._matcher, entry.tokens
        if not block or above.entry is not block.head or len(block.options) > 1 or matcher.imported:
            return None
        (unit,) = block.options
        if not (own := first_name(matcher.own(unit), tokens, entry.openings)):
            return None
        other = first_name(matcher.offered(matcher.army), tokens, entry.openings)
        if other and other[1].end > own[1].end:
            return None
        # Two units of a kind may follow one another, but the same size twice, or a `1x`, looks like a repeat.
        size = counted(block.head.tokens, 0, block.opening, block.end)[0].count
        counts = counted(tokens, 0, own[0], own[1].end)[0].counts
        is_alike = unit.sheet.sized and size in (None, 1, *(count.number for count in counts))
        return _Fit(above, *own) if is_alike or any(count.times for count in counts) else None

    def _continues(self, entry: Entry) -> bool:
        """A line that starts with `with` or `and` goes on with the line above."""
        last, word = self._branches[-1], entry.tokens.keys[entry.start]
        if word not in _CONTINUING or not last.block or not last.entry or last.breaks != self.breaks:
            return False
        entry = evolve(entry, start=entry.start + (entry.tokens.keys[entry.start + 1] != "foot"))
        entry.parent, entry.link = last.entry, Link.WITH if word in OWNING else Link.EITHER
        last.block.details.append(entry)
        self.last_line = entry.line.number
        return True

    def _has_lost_its_mark(self, entry: Entry) -> bool:
        """An app prices every unit, so a line with no price that the last unit may take is one of its details."""
        unit = next((each for each in self._branches if each.block), None)
        if not (
            self._context.layout.marks_details and entry.line.role is Role.UNMARKED and unit and unit.block
        ):
            return False
        tokens, options = entry.tokens, unit.block.options
        is_own = any(first_name(self._matcher.own(each), tokens, entry.openings) for each in options)
        is_priced = any(price.sure for at in range(tokens.count) if (price := price_at(tokens, at, ())))
        return not is_priced and bool(is_own or self._fit_under(unit, entry))

    def _read_marked_detail(self, entry: Entry) -> bool:
        above = [each for each in self._branches if each.block and each.entry]
        if not above:
            last = self._branches[-1]
            return not (last.force or last.block)
        line, unit = entry.line, above[0]
        holder = [
            each for each in above if each is unit or (each.entry and each.entry.line.level < line.level)
        ]
        force, starts = self._branch_of(self._innermost_force(line)), entry.openings
        if (
            self._context.layout.attached_units
            and self._matcher.imported
            and starts[-1].counts
            and len(holder) == 1
            and unit.block
        ):
            own, other = self._fit_under(unit, entry), self._fit_under(force, entry)
            if other and not own and not _is_equipment(other):
                assert force.force
                block = Block(entry, other.opening, other.found.end, _options(other), force.force)
                force.force.add(block)
                unit.block.attached.append(block)
                return True
        self._add_detail(holder[-1], entry)
        return True

    def _take(self, fit: _Fit, entry: Entry) -> None:
        if fit.branch.block:
            self._add_detail(fit.branch, entry)
            return
        found = Found(fit.found.end, _options(fit))
        if found.best[0].entry.sort == "force":
            self._add_force(fit.branch, entry, fit.opening, found)
        else:
            self._add_block(fit.branch, entry, fit.opening, found)

    def _branch_for(self, entry: Entry) -> Branch:
        line, last_word = entry.line, entry.tokens.keys[entry.tokens.count - 1]
        self.last_line = line.number
        for branch in self._branches:
            if branch.last_word != ":" and last_word not in _RUNNING_ON:
                branch.last_word = ""
        return Branch(line.indent, line.rank, self.breaks, last_word, entry=entry)

    def _add_detail(self, holder: Branch, entry: Entry) -> None:
        assert holder.block
        is_under = holder.indent < entry.line.indent or entry.line.role is Role.DETAIL
        entry.parent, entry.link = holder.entry, Link.INSIDE if is_under else Link.BULLET
        holder.block.details.append(entry)
        self._grow(holder, evolve(self._branch_for(entry), block=holder.block))

    def _add_block(self, holder: Branch, entry: Entry, opening: Opening, found: Found[Option]) -> Block:
        assert holder.force
        options = {each: distance for each, distance in found.meanings.items() if each.entry.sort != "force"}
        block = Block(entry, opening, found.end, options, holder.force, self._categories)
        holder.force.add(block)
        self._grow(holder, evolve(self._branch_for(entry), block=block))
        return block

    def _add_force(self, holder: Branch, entry: Entry, opening: Opening, found: Found[Option]) -> None:
        assert holder.force
        tokens, line, (option, *others) = entry.tokens, entry.line, found.best
        try:
            if others:
                names, written = (
                    listed(told_apart(found.best), "or"),
                    tokens.written(opening.start, found.end),
                )
                raise UnclearError(f"{quoted(written)} could be {names}. Which is meant?", "ambiguous")
            mention, at = counted(tokens, line.number, opening, found.end)
            copies, number = copies_and_number(mention.counts, mention.in_front, option.name, False)
        except UnclearError:
            self.unread(line)
            raise
        order = Order(option, line.number, number, copies, stated=entry.price and entry.price.points)
        self._grow(holder, branch := evolve(self._branch_for(entry), force=holder.force.open(order)))
        if price := price_at(tokens, at, self._matcher.currencies):
            check_price(price, 0, bool(number))
            order.stated, at = price.points, price.end
        self._read_inline(branch, entry, at)

    def _read_inline(self, branch: Branch, entry: Entry, at: int) -> None:
        """What a force holds may follow on its own line. Each name that it is offered starts a new part."""
        tokens, line, end = entry.tokens, entry.line, entry.tokens.count
        if CLOSERS.get(tokens.keys[at]) == tokens.keys[end - 1]:
            at, end = at + 1, end - 1
        starts, depth = list[int](), 0
        for place in range(at, end):
            key = tokens.keys[place]
            follows = not starts or (not depth and tokens.keys[place - 1] in (",", ";", "and", "+"))
            if key not in SEPARATORS and follows:
                if not starts or self._fit_under(branch, evolve(entry, start=place)):
                    starts.append(place)
            depth += (key in CLOSERS) - (key in CLOSERS.values())
        for start, stop in zip(starts, [*starts[1:], end], strict=False):
            text = tokens.written(start, stop - (stop < end))
            inner = evolve(line, text=text, indent=line.indent + 1, role=Role.UNMARKED)
            part = entry_for(inner, Tokens(text), self._matcher)
            if not (self.read(part) or self.read_unoffered(part)):
                self._context.questions.ask(self.unknown(part), line.number)
            self._close(branch)


def _near_names(offered: Names[Option], tokens: Tokens, start: int) -> tuple[int, list[str]]:
    """Where a unit's name seems to end, and what it nearly is. It may run on over `with` or a bracket."""
    shortest = name_end(tokens, start)
    for end in (each for each in possible_ends(tokens, start) if each > shortest):
        written = tokens.written(start, end)
        if names := [each for each in offered.near(written) if set(words_of(written)) <= set(words_of(each))]:
            return end, names[:_NEAR_NAMES]
    return shortest, offered.near(tokens.written(start, shortest))[:_NEAR_NAMES]


def _options(fit: _Fit) -> dict[Option, int]:
    return {each: distance for each, distance in fit.found.meanings.items() if isinstance(each, Option)}


def _is_equipment(fit: _Fit) -> bool:
    return all(option.entry.sort in ("item", "model") for option in _options(fit))


def _whose(name: str, outer: Branch, inner: Branch) -> UnclearError:
    if outer.block or (outer.force and outer.force.parent and not outer.force.order.implied):
        question = f"Is {quoted(name)} for {inner.name} or for {outer.name}?"
        return UnclearError(f"{question} Indent it under the one that has it.", "ambiguous")
    return UnclearError(
        f"Is {quoted(name)} for {inner.name}, or a unit of its own? Indent it under {inner.name}, "
        "or set it apart by a blank line and give it no bullet.",
        "ambiguous",
    )
