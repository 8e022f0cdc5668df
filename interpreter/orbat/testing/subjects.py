"""The files to be tested, and the books that each of their tests is played under."""

import os
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from orbat.common.problems import Problem, RulebookError
from orbat.loading.reader import grammar
from orbat.loading.shelf import SUFFIX, Found, Reference, find
from orbat.roster.header import books_named
from orbat.syntax import tree
from orbat.syntax.parser import parse

Books = tuple[Reference, ...]


@frozen
class Subject:
    """A file under test. It is only parsed: a library or an event pack cannot be loaded alone."""

    reference: Reference
    found: Found
    heading: tree.Heading | None
    tests: tuple[tree.Test, ...]

    @property
    def role(self) -> str:
        return self.heading.word if self.heading else "library"

    def stacks(self, above: frozenset[str] = frozenset()) -> list[Books]:
        """One way to load it for each book that it names. A library, or a variant of any book, has none."""
        place = self.found.source.place
        if self.role == "rulebook" or place in above:
            return [(self.reference,)]
        try:
            bases = [
                open_subject(self.found.beside(base.text))
                for base in (self.heading.bases if self.heading else ())
            ]
        except RulebookError:
            # Loading it reports the mistake, and the line that leads there.
            return [(self.reference,)]
        return [(stack[0], self.reference) for base in bases for stack in base.stacks(above | {place})]

    def books_for(self, test: tree.Test) -> Books | None:
        """None if the test has to name a rulebook and does not."""
        named, house_rules = books_named(test.roster)
        variants = [self.found.beside(name) for name in house_rules]
        if self.role == "variant" and not any(map(self._is, variants)):
            variants.insert(0, self.reference)
        if named:
            book = self.found.beside(named)
            return (self.reference if self._is(book) else book, *variants)
        stacks = self.stacks()
        return (stacks[0][0], *variants) if len(stacks) == 1 else None

    def _is(self, reference: Reference) -> bool:
        return find(reference).source.place == self.found.source.place


def open_subject(reference: Reference) -> Subject:
    """Raises `RulebookError`."""
    found = find(reference)
    file = parse(found.source, grammar())
    if any(problem.severity == "error" for problem in file.problems):
        raise RulebookError(file.problems)
    heading = next((each for each in file.statements if isinstance(each, tree.Heading)), None)
    tests = tuple(each for each in file.statements if isinstance(each, tree.Test))
    return Subject(reference, found, heading, tests)


def files_named(name: str) -> list[Reference]:
    """A folder stands for every Orbat file under it. Raises `RulebookError` if that is none."""
    if not os.path.isdir(name) or os.path.isfile(name + SUFFIX):
        return [Reference(name)]
    if files := sorted(_files_under(name)):
        # By folder and name, so that a folder called `std` is not taken for the standard library.
        return [Reference(file.name, str(file.parent)) for file in files]
    raise RulebookError([Problem("unreadable", f"There is no {SUFFIX} file in the folder {name}.")])


def _files_under(folder: str) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise RulebookError([Problem("unreadable", f"{error.filename} cannot be read: {error.strerror}.")])

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (
            Path(parent, name) for name in names if name.lower().endswith(SUFFIX) and not name.startswith(".")
        )
