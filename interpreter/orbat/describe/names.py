"""The names that a player sees. The words an import adds to keep its names apart are left out."""

import os
import re

from orbat.base.findings import Finding
from orbat.engine.picks import Pick
from orbat.model.symbols import Symbol

# The kind that an import gives to the entries which a force takes directly. Earlier ones wrote `Root entry`.
TOP_LEVEL = "Top Level"

_BRACKET = re.compile(r"(.+) \(([^()]+)\)")
_QUALIFIER = re.compile(r"category|group|profile|rule|stat|[0-9]{1,3}")
# The kinds that stand for a sort of entry in the source, such as `Mount entry` and `Model-or-unit entry`.
_SORT_OF_ENTRY = re.compile(r"(\S+) entry")
_MADE_UP_RULE = re.compile(
    r"(.* )?(minimum|maximum|availability)( (cost|share|size|in army))?|(least|greatest) size|not converted",
    re.IGNORECASE,
)


def shown_name(symbol: Symbol) -> str:
    """`Lance` for an import's `Any Lance`, `Lance (2)` or `Lance (Empire)`. Others stay as written."""
    name, source = symbol.name, symbol.span.source
    if not source.imported:
        return name
    while (found := _BRACKET.fullmatch(name)) and _only_tells_apart(found[2], symbol):
        name = found[1]
    if symbol.sort != "kind":
        return name
    if name in (TOP_LEVEL, "Root entry"):
        return "unit"
    if found := _SORT_OF_ENTRY.fullmatch(name):
        return found[1].lower().replace("-", " ")
    return name.removeprefix("Any ").replace(" Force Force", " Force")


def name_of(pick: Pick) -> str:
    """What a sentence calls the pick. To a player, the only force of an imported game is the army."""
    holder, symbol = pick.parent, pick.compiled.symbol
    if not holder and len(pick.inside) < len(pick.frame.army.root.inside) and pick.inside:
        return "the main force"
    is_lone_force = holder and not holder.parent and pick.compiled.is_force and len(holder.children) == 1
    if holder and is_lone_force and symbol.span.source.imported:
        # A rule for each force sees it without its allies.
        return "the main force" if len(pick.inside) + 1 < len(holder.inside) else "the army"
    return shown_name(symbol) if holder else "the army"


def without_qualifier(name: str) -> str:
    """The same for a name from an import whose symbol is not at hand, such as a category's."""
    found = _BRACKET.fullmatch(name)
    return found[1] if found and _QUALIFIER.fullmatch(found[2]) else name


def is_made_up(rule_name: str) -> bool:
    """Whether an imported rule's name is the importer's, which only repeats what the rule says."""
    return bool(_MADE_UP_RULE.fullmatch(rule_name))


def is_bookkeeping(kind_name: str) -> bool:
    """Whether it is the kind by which an import marks the forces that have room for an entry."""
    return kind_name.startswith("Fitting Force")


def rule_title(finding: Finding) -> str | None:
    """The name of the finding's rule, if that tells a player anything. An import's repeats its `say`."""
    is_imported = finding.source and finding.source.source.imported
    return None if is_imported and (finding.say or is_made_up(finding.rule or "")) else finding.rule


def _only_tells_apart(bracket: str, symbol: Symbol) -> bool:
    """Whether it is a mere qualifier, or names the entry or the file in which the symbol is declared."""
    if _QUALIFIER.fullmatch(bracket) or (symbol.owner and bracket == shown_name(symbol.owner)):
        return True
    stem = os.path.basename(symbol.span.source.name).removesuffix(".orbat")
    file, words = (re.findall(r"[^\W_]+", each.casefold()) for each in (stem, bracket))
    return words in (file, file[:-1] if file[-1:] in (["shared"], ["units"]) else file)
