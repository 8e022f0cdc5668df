"""Finds the rosters whose verdict under a house rule rests on a guess about imported data.

The data does not say whether a promotion is one more model, or whether an inner force is an ally. Where
either is in doubt, the roster is checked again with the other answer.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from orbat.base.findings import Finding
from orbat.base.text import listed
from orbat.check.rules import RuleChecker
from orbat.describe.names import shown_name
from orbat.engine.build_army import build_army
from orbat.engine.entries import CompiledEntry, Engine
from orbat.engine.model_counts import may_be_a_promotion, own_models
from orbat.engine.picks import Pick
from orbat.engine.roster_items import GameSetup, RosterItem
from orbat.model import expressions as model
from orbat.model.operators import Sign
from orbat.model.ruleset import ResolvedEntry

# What turns an army into its other reading, and what words the question about a fault.
_Reading = tuple[Callable[[Pick], None], Callable[[Finding], str]]


class GuessChecker:
    def __init__(self, engine: Engine, rules: RuleChecker) -> None:
        self._engine, self._rules = engine, rules

    def check(
        self, root: Pick, items: list[RosterItem], setup: GameSetup, found: list[Finding]
    ) -> list[Finding]:
        """`found`, with a question for each fault that only one reading has, if that decides the verdict."""
        errors = [each for each in found if each.severity == "error"]
        if not (self._engine.ruleset.variants and all(map(_is_of_a_house_rule, errors))):
            return found
        for change, question in self._readings(root):
            other, findings = build_army(items, self._engine, setup, []), list[Finding]()
            change(other)
            if self._rules.price(other, findings):
                self._rules.check(other, setup, findings)
            faults = [each for each in findings if each.severity == "error" and _is_of_a_house_rule(each)]
            if bool(faults) != bool(errors):
                asked = (
                    Finding("rulebook", question(each), each.line, source=each.source)
                    for each in faults or errors
                )
                return [*asked, *(each for each in found if each not in errors)]
        return found

    def _readings(self, root: Pick) -> Iterator[_Reading]:
        if promotions := _promotions(root):
            yield _leave_out_promotions, partial(_about_promotions, promotions)
        forces = _doubtful_forces(root) if self._judges_each_force else []
        for group in [*([each] for each in forces), *([forces] if forces[1:] else [])]:
            yield partial(_reverse_guess, group), partial(_about_forces, group)

    @cached_property
    def _judges_each_force(self) -> bool:
        army = self._engine.ruleset.main.army
        tests = (rule.test for rule in army.rules if not rule.span.source.imported)
        nodes = model.everything_in(*tests)
        return bool(army.unlock_rule) or any(isinstance(node, model.EachForce) for node in nodes)


def _is_of_a_house_rule(fault: Finding) -> bool:
    """The data's own rules depend on no guess."""
    is_counted = fault.code in ("rule", "limit", "offer")
    return is_counted and fault.source is not None and not fault.source.source.imported


def _promotions(root: Pick) -> list[Pick]:
    return [
        pick
        for pick in root.inside
        if pick.models and pick.unit and may_be_a_promotion(pick.option, pick.unit.compiled)
    ]


def _leave_out_promotions(root: Pick) -> None:
    for pick in _promotions(root):
        pick.models = 0


def _about_promotions(promotions: list[Pick], fault: Finding) -> str:
    meant = [each for each in promotions if each.unit and each.unit.line == fault.line] or promotions
    names = listed(dict.fromkeys(shown_name(each.compiled.symbol) for each in meant), "or")
    assert meant[0].unit
    promotion, own = meant[0].compiled.symbol.span.text, own_models(meant[0].unit.compiled)[0].entry.span.text
    return (
        f"The game's data does not say whether {names} is one more model, or one of the unit's own. "
        f"One way: {fault.message} The house rule has to say what it counts, as in `count of {own}` or "
        f"`count of ({own}, {promotion})`, or else subtract `models of {promotion}`."
    )


def _doubtful_forces(root: Pick) -> list[CompiledEntry]:
    inner = (
        pick.compiled
        for pick in root.inside
        if pick.compiled.is_force
        and pick.parent
        and _is_doubtful_in(pick.compiled, pick.parent.compiled)
        and any(each.unit or each.models for each in pick.inside)
    )
    return list(dict.fromkeys(inner))


def _is_doubtful_in(force: CompiledEntry, holder: CompiledEntry) -> bool:
    """Whether `is_subdivision_of` could well be wrong.

    A plain regiment is free, can be taken again, and takes more units than its holder. A plain ally
    takes no others than it.
    """
    if not force.may_be_part_of(holder):
        return False
    ours, theirs = force.units_by_category, holder.units_by_category
    if force.is_subdivision_of(holder):
        return force.list_price != 0 or _is_unique(force.resolved) or len(ours) <= len(theirs)
    return not ours <= theirs


def _is_unique(force: ResolvedEntry) -> bool:
    """Whether the data allows an army only one. An import writes that as a limit, or as a rule."""
    maximums = [limit.maximum for tier in force.limits for limit in tier]
    for rule in force.rules:
        match rule.test:
            case model.Comparison(
                sign=Sign.AT_MOST, left=model.Measure(picks=model.Narrowed(picks=model.Named() as named))
            ) if force.symbol in named.symbols:
                maximums.append(rule.test.right)
    return any(
        isinstance(each, model.Literal) and each.value == 1 and each.span.source.imported for each in maximums
    )


def _reverse_guess(forces: list[CompiledEntry], root: Pick) -> None:
    root.frame.state.reversed_guesses = frozenset(forces)


def _about_forces(forces: list[CompiledEntry], fault: Finding) -> str:
    names, name = listed((shown_name(each.symbol) for each in forces), "or"), forces[0].symbol.span.text
    return (
        f"The game's data does not say whether {names} is an ally, or a part of the force around it. "
        f"One way: {fault.message} To count the whole army, write a rule without `in each force`. "
        f"To leave that force out, add `except (any unit in {name})` to what the line counts, and end a rule "
        f"with `unless force is {name}`."
    )
