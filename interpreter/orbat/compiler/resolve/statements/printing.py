"""Resolves `print` and `hide`, which change what a sheet shows, and never a price or a verdict."""

from orbat.compiler.resolve.expressions.dimensions import quantity, to_dimension
from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.syntax import tree
from orbat.model.clauses import Edit, Print, PrintedPart
from orbat.model.expressions import Selection
from orbat.model.symbols import PLAIN

_EDITS: dict[tree.WordingWords, Edit] = {
    "": Edit.SET,
    "+ usual": Edit.PREPEND,
    "usual +": Edit.ADD,
    "usual -": Edit.SUBTRACT,
    "usual with for": Edit.REPLACE,
    "at least": Edit.AT_LEAST,
    "up to": Edit.AT_MOST,
}


def resolve_print(statement: tree.Print, env: Environment) -> Print:
    span, subject, wording = statement.span, _subject(statement.subject, env), statement.wording
    if wording is None:
        return Print(span, subject, Edit.HIDE)
    part = _part(statement.part[0]) if statement.part else None
    beside = statement.part[1].text if statement.part[1:] else ""
    edit = _EDITS[wording.words]
    texts = tuple(each.text for each in wording.operands if isinstance(each, tree.Name) and each.quoted)
    if texts and edit is not Edit.SUBTRACT:
        return Print(span, subject, Edit.APPEND if edit is Edit.ADD else edit, part, beside, texts)
    amount = to_dimension(quantity(wording.operands[0], env), PLAIN, env)
    return Print(span, subject, edit, part, beside, amount=amount)


def _subject(written: tree.Expression, env: Environment) -> str | Selection | None:
    match written:
        case tree.Keyword(word="profile"):
            return None
        case tree.Name(quoted=True):
            return written.text
    return env.selection(written)


def _part(written: tree.Name) -> PrintedPart | str:
    """`name` and `text` are no keywords, so a stat can be called either if it has a capital or quotes."""
    return next((each for each in PrintedPart if each.value == written.span.text), written.text)
