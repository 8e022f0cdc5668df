"""Runs every check on one file."""

from collections import Counter
from collections.abc import Hashable, Iterable

from orbat.base.problems import Problem, Problems
from orbat.compiler.resolve.resolver import Resolution
from orbat.tools.lint import bounds, changes, names, rules
from orbat.tools.lint.silence import unsilenced
from orbat.tools.lint.subjects import Opener, Subject
from orbat.tools.lint.survey import Survey

_CHECKS = (
    names.never_offered,
    names.unused_names,
    names.unused_defaults,
    names.ambiguous_aliases,
    bounds.empty_ranges,
    bounds.unmeetable_offers,
    bounds.unmeetable_rules,
    rules.foregone_rules,
    rules.impossible_shares,
    rules.clashing_bounds,
)
# A variant of several books may have a line for just one of them, so these must hold in every one.
_IDLE = ("always-true", "ambiguous-alias", "never-offered", "no-change", "unused")


def lint(subject: Subject, opener: Opener, further: Iterable[Problem] = ()) -> tuple[Problem, ...]:
    """Why the file does not load, or else its warnings, with `further` ones. Silenced ones are left out."""
    loading = subject.problems
    if any(problem.severity == "error" for problem in loading):
        return tuple(loading)
    each_book = [_findings(subject, resolution, opener) for resolution in subject.resolutions]
    books = Counter(place for found in each_book for place in {(each.code, each.span) for each in found})
    gathered, told = Problems(), set()
    for problem in (each for found in each_book for each in found):
        place = problem.code, problem.span
        if problem.code not in _IDLE or (books[place] == len(each_book) and place not in told):
            gathered.add(problem)
            told.add(place)
    for problem in (*loading, *further):
        gathered.add(problem)
    return tuple(unsilenced(gathered.in_order()))


def _findings(subject: Subject, resolution: Resolution, opener: Opener) -> list[Problem]:
    survey = Survey(subject, resolution, whole=subject.role != "library")
    found = _checked(survey)
    if found and subject.role == "rulebook" and opener.is_taken_in(subject):
        return _checked(Survey(subject, resolution, whole=False))
    if subject.role != "variant" or (before := opener.without_last(resolution)).ruleset is None:
        return found
    # What is amiss in the book itself is not the variant's to answer for.
    known = set(map(_gist, _checked(Survey(subject, before, whole=True))))
    return [
        *(each for each in found if _gist(each) not in known),
        *changes.idle_changes(survey, before.ruleset),
    ]


def _checked(survey: Survey) -> list[Problem]:
    return [problem for check in _CHECKS for problem in check(survey)]


def _gist(problem: Problem) -> Hashable:
    return problem.span, problem.message
