"""House rules that say again what the book says already. Those with no target do not load at all."""

from collections.abc import Hashable, Iterator

from orbat.analysis.linear_sums import Sums, identity
from orbat.base.problems import Problem
from orbat.compiler.resolve.layers import Layer
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Ruleset, Sheet
from orbat.model.symbols import Thing
from orbat.tools.lint.survey import Survey, with_blocks

# The part of a sheet in which each sort of clause ends up. In the first, a new clause displaces the old.
_DISPLACING = {"Cost": "costs", "Limit": "limits", "in": "categories", "charged to": "charges"}
_ADDING = {"Offer": "offers", "Rule": "rules", "Ban": "bans", "Show": "shows", "note": "notes"}


def idle_changes(survey: Survey, before: Ruleset) -> Iterator[Problem]:
    changes = _Changes(survey, before)
    for layer in changes.layers:
        for clause in layer.clauses:
            if changes.is_idle(clause, layer.target):
                message = f"This changes nothing: {before.main.thing.name} says the same without it."
                yield survey.warning("no-change", clause.span, message, "Check its figures, or take it out.")


class _Changes:
    def __init__(self, survey: Survey, before: Ruleset) -> None:
        self.layers = [each for each in survey.resolution.layers if each.amends and survey.owns(each.span)]
        self._before, self._sums = before, Sums()
        self._old = {
            _key(sheet): sheet
            for book in before.books.values()
            for sheet in (book.army, *book.sheets.values())
        }
        self._reached: dict[Thing, list[Sheet]] = {}
        for sheet in survey.sheets:
            if sheet.thing.is_entry or sheet is survey.ruleset.main.army:
                for thing in (sheet.thing, *sheet.kinds):
                    self._reached.setdefault(thing, []).append(sheet)
        self._amending: dict[Thing, list[Layer]] = {}
        for layer in self.layers:
            self._amending.setdefault(layer.target, []).append(layer)

    def is_idle(self, clause: clauses.Clause, target: Thing) -> bool:
        pairs = [(sheet, self._old.get(_key(sheet))) for sheet in self._reached.get(target, ())]
        answers = [self._idle_for(clause, new, old) if old else False for new, old in pairs]
        return True in answers and False not in answers

    def _idle_for(self, clause: clauses.Clause, new: Sheet, old: Sheet) -> bool | None:
        """None where the clause does not reach this sheet."""
        aspect, signature = _aspect(clause), self._sums.signature
        match clause:
            case clauses.RuleChange(replacement=clauses.Rule(span=span)):
                found = [each for each in with_blocks((*new.rules, *new.offers)) if each.span == span]
                return all(map(self._restates, found)) if found else None
            case clauses.SetSetting():
                return any(
                    each.fixed
                    and each.default == clause.value
                    and identity(each.thing) == identity(clause.setting)
                    for each in self._before.settings
                )
            case clauses.Text(word="aka"):
                return clause.text in old.akas
            case clauses.Label(word="is", when=None):
                had = identity(clause.thing) in map(identity, old.kinds)
                return had and all(self._same(part, new, old) for part in _DISPLACING.values())
            case clauses.Limit(least=None, most=None) if not old.limits:
                return self._stands_alone(clause, new)
            case clauses.Rule() if self._is_said_already(clause, new, old):
                return True
            case clauses.SetLimit():
                return list(map(signature, new.set_limits)) == list(map(signature, old.set_limits))
            case clauses.ProfileValue() if self._stands_alone(clause, new):
                values = [[each for each in sheet.profile if _aspect(each) == aspect] for sheet in (new, old)]
                return list(map(signature, values[0])) == list(map(signature, values[1]))
        if aspect in _DISPLACING:
            return self._stands_alone(clause, new) and self._same(_DISPLACING[aspect], new, old)
        if aspect in _ADDING:
            added = {signature(each) for each in getattr(new, _ADDING[aspect]) if each.span == clause.span}
            return added <= set(map(signature, getattr(old, _ADDING[aspect]))) if added else None
        return False

    def _is_said_already(self, rule: clauses.Rule, new: Sheet, old: Sheet) -> bool:
        """Under another name, by a rule of the book that still holds."""
        signature = self._sums.signature
        kept = set(map(signature, old.rules))
        return any(
            signature(each) in kept and not each.when and each.advice == rule.advice
            for each in new.rules
            if signature(each.test) == signature(rule.test)
        )

    def _restates(self, rule: clauses.Clause) -> bool:
        if not (isinstance(rule, clauses.Rule) and (old := rule.replaces)):
            return False
        same_words = rule.say in ("", old.say) and rule.citation in ("", old.citation)
        same_test = self._sums.signature(rule.test) == self._sums.signature(old.test)
        return same_words and same_test and rule.advice == old.advice

    def _stands_alone(self, clause: clauses.Clause, sheet: Sheet) -> bool:
        """An old price said again is no idle line if it keeps one entry out of a change to its kind."""
        return not any(
            other is not clause and _aspect(other) in (_aspect(clause), "is", "is not")
            for thing in (sheet.thing, *sheet.kinds)
            for layer in self._amending.get(thing, ())
            for other in layer.clauses
        )

    def _same(self, part: str, new: Sheet, old: Sheet) -> bool:
        def said(sheet: Sheet) -> list[list[int]]:
            tiers = ([each for each in tier if not self._says_usual(each)] for tier in getattr(sheet, part))
            return [list(map(self._sums.signature, tier)) for tier in tiers if tier]

        return said(new) == said(old)

    def _says_usual(self, clause: clauses.Clause) -> bool:
        if not isinstance(clause, clauses.Cost) or len(clause.price) != len(self._before.currencies):
            return False
        return all(
            self._sums.of(price) == self._sums.of(model.Usual(price.span, currency))
            for currency, price in clause.price.items()
        )


def _aspect(clause: clauses.Clause) -> str:
    if isinstance(clause, clauses.ProfileValue):
        return f"stat {clause.stat.name}"
    return getattr(clause, "word", type(clause).__name__)


def _key(sheet: Sheet) -> Hashable:
    return identity(sheet.book), identity(sheet.thing)
