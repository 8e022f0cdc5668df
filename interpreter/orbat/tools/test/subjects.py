"""The files to be tested, and the books that each of their tests is played under."""

import os
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from orbat.base.problems import Problem, RulebookError
from orbat.compiler.syntax import tree
from orbat.roster.header import books_named
from orbat.workspace.lookup import SUFFIX, Found, Reference, find
from orbat.workspace.reader import parse_source

Books = tuple[Reference, ...]


@frozen
class Subject:
    """A file under test. It is only parsed: a library or an event pack cannot be loaded alone.

    `served` are the rulebooks that it is or names. A library, or a variant of any book, has none.
    """

    reference: Reference
    found: Found
    role: str
    served: tuple[Reference, ...]
    tests: tuple[tree.Test, ...]

    def stacks(self) -> list[Books]:
        """Every way to load it that needs no word from a test."""
        return [tuple(dict.fromkeys([book, self.reference])) for book in self.served]

    def books_for(self, test: tree.Test) -> Books | None:
        """None if the test has to name a rulebook and does not. Raises `RulebookError`."""
        named, house_rules = books_named(test.roster)
        variants = [self.found.beside(name) for name in house_rules]
        if self.role == "variant" and not any(map(self._is, variants)):
            variants.insert(0, self.reference)
        if named:
            book = self.found.beside(named)
            return (self.reference if self._is(book) else book, *variants)
        return (self.served[0], *variants) if len(self.served) == 1 else None

    def _is(self, reference: Reference) -> bool:
        return find(reference).source.place == self.found.source.place


def open_subject(reference: Reference) -> Subject:
    """Raises `RulebookError`."""
    found = find(reference)
    file = parse_source(found.source)
    if any(problem.severity == "error" for problem in file.problems):
        raise RulebookError(file.problems)
    heading = file.heading
    tests = tuple(each for each in file.statements if isinstance(each, tree.Test))
    served = _served(reference, found, heading) if heading else ()
    return Subject(reference, found, heading.word if heading else "library", served, tests)


def _served(reference: Reference, found: Found, heading: tree.Heading) -> tuple[Reference, ...]:
    """Where `of` leads nowhere, the file stands for itself, so that loading it says what is wrong."""
    books: list[Reference] = []
    seen, waiting, serves_any = {found.source.place}, [(reference, found, heading)], False
    for name, user, stated in waiting:
        books += [name] if stated.word == "rulebook" else []
        serves_any |= stated.word == "variant" and not stated.bases
        for base in (user.beside(each.text) for each in stated.bases):
            try:
                beneath = find(base)
            except RulebookError:
                return (reference,)
            if beneath.source.place not in seen:
                seen.add(beneath.source.place)
                if not (its_heading := parse_source(beneath.source).heading):
                    return (reference,)
                waiting.append((base, beneath, its_heading))
    return tuple(books) if books or serves_any else (reference,)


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
