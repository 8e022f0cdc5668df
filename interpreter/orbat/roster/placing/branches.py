"""The lines above the one that is being read, as far as it could still stand under them."""

from attrs import define

from orbat.base import limits
from orbat.roster.lines import Line
from orbat.roster.placing.blocks import Block, Force, Row
from orbat.roster.questions import TooBigError

# A line that ends in one of these may go on below.
RUNNING_ON = (",", "and", "with", "on", "+", ":")


@define(eq=False)
class Branch:
    """A `force`, or a `row` of a `block`, or with neither, a line that could not be read.

    `breaks` is how many blank lines came before it, and `last_word` is the sign or word that it ends in.
    """

    indent: int = -1
    rank: int = 0
    breaks: int = 0
    last_word: str = ""
    force: Force | None = None
    block: Block | None = None
    row: Row | None = None

    @property
    def name(self) -> str:
        if self.block:
            return next(iter(self.block.options)).name
        return self.force.item.option.name if self.force else ""


class Branches:
    """`open` are outermost first. `top_level` are all the lines so far that stood under no other."""

    def __init__(self, army: Force) -> None:
        self.open = [Branch(force=army)]
        self.top_level: list[Branch] = []
        self.breaks = 0
        self.last_line = 0

    @property
    def last(self) -> Branch:
        return self.open[-1]

    def base(self, line: Line) -> Branch:
        """What the line stands under by its indentation alone."""
        return next(branch for branch in reversed(self.open) if branch.indent < line.indent)

    def level_with(self, line: Line) -> list[Branch]:
        return [each for each in self.open if each.indent == line.indent and (each.force or each.block)]

    def lesser(self, line: Line) -> Branch | None:
        """The nearest line with a lesser bullet, under which this one counts as indented."""
        return next((each for each in reversed(self.level_with(line)) if each.rank < line.rank), None)

    def of(self, force: Force) -> Branch:
        """Opens it again if it has been closed."""
        branch = next((each for each in self.open if each.force is force), None)
        if not branch:
            assert force.parent
            self.close(self.of(force.parent))
            self.open.append(branch := Branch(force=force))
        return branch

    def close(self, holder: Branch) -> None:
        """Nothing more can stand under the lines that are inside this one."""
        while self.last is not holder:
            self.open.pop()

    def grow(
        self, holder: Branch, row: Row, block: Block | None = None, force: Force | None = None
    ) -> Branch:
        line, last_word = row.line, row.tokens.keys[row.tokens.count - 1]
        for branch in self.open:
            if branch.last_word != ":" and last_word not in RUNNING_ON:
                branch.last_word = ""
        return self._add(
            holder, line, Branch(line.indent, line.rank, self.breaks, last_word, force, block, row)
        )

    def unread(self, line: Line) -> None:
        self._add(self.base(line), line, Branch(line.indent))

    def _add(self, holder: Branch, line: Line, branch: Branch) -> Branch:
        self.last_line = line.number
        self.close(holder)
        if len(self.open) > limits.NESTING:
            raise TooBigError(limits.PICKS_TOO_DEEP)
        if holder.indent < 0:
            self.top_level.append(branch)
        self.open.append(branch)
        return branch
