"""Works out which rulebook is played, and which variants lie over it in what order."""

from attrs import frozen

from orbat.base.problems import Problems
from orbat.base.text import listed
from orbat.compiler.resolve.modules import Module


@frozen
class Stack:
    book: Module
    variants: tuple[Module, ...]


def stack(asked: list[Module], problems: Problems) -> Stack | None:
    """`asked` is the book, which may itself be a variant `of` one, and then the variants."""
    first = asked[0]
    books = books_under(first)
    if first.role == "library" and not first.file.problems:
        hint = 'To make it an army list, give it a line such as `rulebook "My army"`.'
        problems.error("wrong-file", None, f"{first.file.source.name} is a library, not a rulebook.", hint)
    if first.role == "variant" and len(books) != 1:
        if not first.incomplete:
            name = first.file.source.name.removesuffix(".orbat")
            serves = listed((book.symbol.name for book in books), "and") or "any rulebook"
            hint = (
                f"Name the rulebook, and lay this over it: `-r BOOK --with {name}`, or `House rules: {name}`."
            )
            problems.error(
                "wrong-file", first.symbol.span, f"This variant serves {serves}, and none is chosen.", hint
            )
        return None
    book = books[0] if books else first
    variants: list[Module] = []
    for module in asked[first is book :]:
        if module.role == "variant":
            _lay(module, book, variants, problems)
        elif not module.file.problems:
            hint = 'House rules start with a line such as `variant "Club night"`.'
            problems.error(
                "wrong-file", None, f"{module.file.source.name} is a {module.role}, not a variant.", hint
            )
    return Stack(book, tuple(variants))


def books_under(module: Module) -> list[Module]:
    if module.role != "variant":
        return [module]
    return list(dict.fromkeys(book for base in module.bases for book in books_under(base)))


def _lay(variant: Module, book: Module, variants: list[Module], problems: Problems) -> None:
    if variant in variants:
        return
    served = books_under(variant)
    # A book that takes in the whole of another with `use` can have that one's variants.
    if served and not any(each in book.taken_in for each in served):
        names = listed((each.file.source.name for each in served), "or")
        message = f"This is a variant of {names}, not of {book.file.source.name}."
        hint = "Add that book after `of`, or leave out `of` to serve any book."
        problems.error("wrong-file", variant.symbol.span, message, hint)
        return
    for base in variant.bases:
        if base.role == "variant" and any(each in book.taken_in for each in books_under(base) or [book]):
            _lay(base, book, variants, problems)
    variants.append(variant)
