"""Finds the entries that can be in no legal army of a size, whatever a roster's header agrees to."""

from contextlib import suppress

from attrs import define, field

from orbat.base.numbers import Exact, format_number
from orbat.base.problems import Problem
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.linear import TRUE, Lit, one_if, total
from orbat.tools.solve.encode.restrictions import Cause
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.interface import ENDED, Clock, Effort
from orbat.tools.solve.search.conflicts import clashing
from orbat.tools.solve.search.cp_sat import Run
from orbat.tools.solve.search.roster_search import Search
from orbat.tools.solve.search.task import Question

_ROOM = 600
_WORK = 0.3
_MOST_ROUNDS = 8


@define
class Survey:
    """Nothing is warned of without proof. The `unsettled` were neither seen in an army nor ruled out."""

    warnings: list[Problem] = field(factory=list)
    unsettled: list[Symbol] = field(factory=list)


def survey(ruleset: Ruleset, points: Exact, effort: Effort) -> Survey:
    question = Question(ruleset, "Army: Any\n", points, Clock(effort), any_settings=True)
    trial = _Trial(question)
    with suppress(*ENDED):
        trial.search()
    with suppress(*ENDED):
        trial.explain()
    army = f"{format_number(points)} points for {ruleset.main.symbol.name}"
    return Survey(
        [_warning(entry, trial.ruled_out[entry], army, ruleset) for entry in trial.named], trial.open
    )


def _warning(entry: Symbol | None, causes: list[Cause], army: str, ruleset: Ruleset) -> Problem:
    places = {each.span: each.words[0].lower() + each.words[1:] for each in causes if each.span}
    related = tuple((f"because of {words}", span) for span, words in places.items())
    hint = " ".join(
        f"{each.words} also plays a part." if related else f"{each.words} rules it out."
        for each in causes
        if not each.span
    )
    if entry is None:
        message = f"There is no legal army of {army}."
        return Problem("no-army", message, ruleset.main.symbol.span, hint, related, "warning")
    message = f"{entry.name} can be in no legal army of {army}."
    return Problem("never-fielded", message, entry.span, hint, related, "warning")


class _Trial:
    """None among those `ruled_out` stands for the army itself."""

    def __init__(self, question: Question) -> None:
        self._question, self._has_army = question, False
        self.open = list(question.checker.ruleset.main.entries)
        self.ruled_out: dict[Symbol | None, list[Cause]] = {}

    @property
    def named(self) -> list[Symbol | None]:
        """What is declared inside an entry that is ruled out goes without saying."""
        return [each for each in self.ruled_out if not (each and each.owner and each.owner in self.ruled_out)]

    def search(self) -> None:
        scope = self._question.scope
        self.open = list(dict.fromkeys(compiled.symbol for compiled in scope.atlas.plans[1:]))
        scope.furnish([scope.root], _ROOM)
        for _ in range(_MOST_ROUNDS):
            search = Search(self._question, self._question.space())
            # The proofs come first, because they are what the author asked for.
            self._rule_out_some(search)
            self._field_some(search)
            if not search.widen(*self._rule_out_some(search)):
                return

    def _field_some(self, search: Search) -> None:
        """As many at a time as one army will hold."""
        algebra, work = search.space.algebra, _work(search.space)
        while self.open:
            self._question.clock.effort.progress(f"Entries left to try: {len(self.open)}")
            there = [_fielded(search.space, entry, loosely=False) for entry in self.open]
            found = search.best([algebra.any(there)], total(map(one_if, there)) * -1, work)
            found = found or search.best([algebra.any(there)], work=4 * work)
            seen = (
                {pick.compiled.symbol for pick in found.outcome.army.inside}
                if found and found.outcome.army
                else set()
            )
            if seen.isdisjoint(self.open):
                return
            self.open, self._has_army = [entry for entry in self.open if entry not in seen], True

    def _rule_out_some(self, search: Search) -> list[Run]:
        """Gives the loose solutions that keep the others in doubt."""
        if self.open and not self._has_army and search.loosely(work=4 * _work(search.space)).impossible:
            self.open, self.ruled_out = [], {None: []}
        space, runs = search.space, []
        doubtful = {entry: _fielded(space, entry, loosely=True) for entry in self.open}
        while doubtful:
            goal = total(map(one_if, doubtful.values())) * -1
            found = search.loosely([space.algebra.any(doubtful.values())], goal, _work(space))
            found = (
                found
                if found.values or found.settled
                else search.loosely([space.algebra.any(doubtful.values())])
            )
            if found.impossible:
                self.ruled_out |= {entry: [] for entry in doubtful}
                self.open = [entry for entry in self.open if entry not in doubtful]
            if not found.values:
                break
            runs.append(found)
            doubtful = {entry: there for entry, there in doubtful.items() if not found.holds(there)}
        return runs

    def explain(self) -> None:
        if self.named:
            space = self._question.space(blaming=True)
            for entry in self.named:
                self.ruled_out[entry] = clashing(
                    space, [_fielded(space, entry, loosely=True) if entry else TRUE]
                )


def _fielded(space: Space, entry: Symbol, loosely: bool) -> Lit:
    """Where an option has a candidate, that can be taken to be the pick which holds the entry."""
    ordered = space.scope.atlas.ordered
    return space.algebra.any(
        slot.there
        for slot in space.labelled(frozenset([entry]), space.root)
        if (loosely and (slot.gap.fresh or ordered) if slot.gap else slot.compiled.symbol is entry)
    )


def _work(space: Space) -> float:
    return _WORK * (0.3 + len(space.root.inside) / 1000)
