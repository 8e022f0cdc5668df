"""What a condition, a repeat or a constraint counts."""

from xml.etree.ElementTree import Element

from attrs import frozen

from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_scopes import Scope, Standpoint
from orbat.exchange.importing.battlescribe.plan_game import Words
from orbat.exchange.importing.battlescribe.plan_sized_units import EACH_MODEL
from orbat.exchange.importing.battlescribe.read_nodes import Node, is_id
from orbat.exchange.importing.phrases import either, name
from orbat.model.symbols import POINTS

LIMIT = "limit::"


@frozen
class Wanted:
    """Entries to count: those that an id can mean, or else `entries`, which are named after `about`."""

    id: str = ""
    entries: int = 0
    about: Node | str = ""
    where: str = ""


@frozen
class Picks:
    """With a `holder`, whether there are any can be said as `holder has names`."""

    text: str
    names: Words
    holder: str = ""
    is_category: bool = False
    is_figure: bool = False

    @property
    def figure(self) -> str:
        """A number whatever it meets."""
        return self.text if self.is_figure else f"count of {self.text}"

    @property
    def count(self) -> str:
        return f"count of {self.text}" if self.is_category else self.text


def currency_of(node: Node, at: Standpoint) -> str | None:
    """None where picks are counted, and empty for a cost type that does not exist."""
    field = node.get("field", "selections")
    if field in ("selections", "forces"):
        return None
    currency = at.words.currencies.get(field.removeprefix(LIMIT), "")
    if not currency and node.tag != "modifier":
        if not is_id(field) and not field.startswith(LIMIT):
            raise Unconvertible(node, f"a {node.tag} that counts {field}")
        at.words.tally.broken(node, f"a {node.tag} on a cost type that does not exist")
    return currency if currency in ("", POINTS) else name(currency)


def asked_for(node: Node) -> Wanted:
    return Wanted(node.get("childId") or "any")


def picks(
    node: Node, wanted: Wanted, scope: Scope | None, at: Standpoint, deep: bool | None = None
) -> Picks | None:
    """None if there can be none. `deep` overrules what the node says of nested selections."""
    if deep is None:
        deep = node.flag("includeChildSelections") or node.get("scope") == "ancestor"
    inside = None if scope and scope.is_slot and not deep else _entries(node, wanted, scope, at, deep)
    found = _with_scope_itself(inside, node, wanted, scope, at)
    units = at.words.sized.get(wanted.id, 0) if currency_of(node, at) is None else 0
    if (
        not units
        or scope is None
        or node.get("field") == "forces"
        or (at.is_group and node.get("scope") == "self")
    ):
        return found
    terms = [found.count] if found else []
    if scope.entries & units and (deep or not scope.is_slot):
        is_all = not scope.entries & ~units
        names = "" if is_all else either(at.words.words(units, scope.entries, at.part, "Sized Unit"))
        terms.append(f"models of {scope.text}" + ("" if is_all else f" where (this is {names})"))
    if deep and (inner := _entries(node, Wanted("", units, "Sized Unit"), scope, at, True)):
        terms.append(f"models of {inner.text}")
    if len(terms) == bool(found):
        return found
    if len(terms) == 1 and not node.flag("percentValue"):
        return Picks(terms[0], (), is_figure=True)
    # `1 per` makes a plain number of models, to go with other counts.
    plain = [*([found.figure] if found else []), *(f"1 per {each}" for each in terms[bool(found) :])]
    return Picks(f"({' + '.join(plain)})", (), is_figure=True)


def _with_scope_itself(
    inside: Picks | None, node: Node, wanted: Wanted, scope: Scope | None, at: Standpoint
) -> Picks | None:
    if not (scope and scope.counts_itself) or node.tag == "modifier" or node.get("field") == "forces":
        return inside
    words = at.words
    if not (entries := words.matching(wanted.id) if wanted.id else wanted.entries) & scope.entries:
        return inside
    names = (
        words.words_for(wanted.id, scope.entries, at.part)
        if wanted.id
        else words.words(entries, scope.entries, at.part, wanted.about or "Chosen entry")
    )
    test = f"this is {either(names)}" + (f" and ({wanted.where})" if wanted.where else "")
    selections = [f"{scope.text} where ({test})", *([inside.text] if inside else [])]
    return Picks(f"({', '.join(selections)})", names, is_category=True)


def _entries(node: Node, wanted: Wanted, scope: Scope | None, at: Standpoint, deep: bool) -> Picks | None:
    if scope is None:
        return None
    reach, words = at.reach, at.words
    is_forces = node.get("field") == "forces"
    if is_forces and wanted.id == "any":
        wanted = Wanted("force")
    entries = words.matching(wanted.id) if wanted.id else wanted.entries
    entries &= reach.forces if is_forces else reach.everything
    is_apart = not deep and entries & words.per_model and node.parent is not None
    if is_apart := is_apart and not any(each.get(EACH_MODEL) for each in node.upwards()):
        entries &= ~words.per_model
    is_group = at.is_group and node.get("scope", "self") == "self"
    if is_group:
        near, far = at.subject, reach.below(at.subject)
        scope, entries = at.this, entries & (near | far if deep else near)
    subforces = reach.children(scope.entries) & reach.forces if scope.entries else reach.forces
    crosses = not scope.entries or node.flag("includeChildForces") or node.get("scope") == "primary-catalogue"
    crosses = bool(subforces) and (crosses or not entries & reach.selections)
    company = reach.everything if crosses else reach.company(at.part)
    near = (reach.children(scope.entries) if scope.entries else reach.roots | reach.forces) & company
    far = reach.below(near & reach.selections) & company
    is_category = wanted.id in words.categories
    if not deep and not (entries & far or (is_category and not scope.entries & reach.forces)):
        deep = not subforces or crosses
    if deep and subforces and not crosses and not entries & far:
        deep = False
    among = near | far if deep else near
    among |= reach.forces if crosses else 0
    if not entries & among and not is_category:
        return None
    if is_group or not wanted.id or (is_apart and not is_category):
        names = words.words(entries, among, at.part, wanted.about or "Chosen entry")
    else:
        names = words.words_for(wanted.id, among, at.part)
    if not names:
        return None
    if is_category and node.get("scope") != "self" and _gives(node, wanted.id):
        names = (f"earlier {names[0]}",)
    if wanted.where:
        names = (f"({either(names)} where ({wanted.where}))",)
    text, holder = either(names), scope.text
    # A bare name of units reads as a slip for those of the army.
    is_here = holder == at.this.text and not wanted.where
    is_here &= bool(entries & ~words.units or not scope.entries & reach.selections)
    if not deep:
        if crosses:
            holder = f"({holder}, any force in {holder})" if scope.entries else "(army, any force)"
            holder = "any force" if not scope.entries and not entries & reach.forces else holder
        text = f"own {text}" if holder == "this" else f"own {text} in {holder}"
        return Picks(text, names, "", is_category)
    if subforces and not crosses:
        return Picks(words.without_subforces(text, holder), names, "", is_category)
    return Picks(text if is_here else f"{text} in {holder}", names, holder, is_category)


def _gives(condition: Node, category: str) -> bool:
    """Whether it decides on the very category that it counts. The apps settle that pick by pick, in order."""
    ruled = next((each for each in condition.upwards() if each.tag.startswith("modifier")), None)
    changes = [ruled, *ruled.modifiers()] if ruled else []
    return any((each.get("field"), each.get("value")) == ("category", category) for each in changes)


def taken(wanted: Wanted, at: Standpoint) -> Picks | None:
    """Those that stand directly in this pick."""
    return picks(Node(Element("condition", scope="parent"), at.part.file, None, False), wanted, at.this, at)


def quantity(
    node: Node, wanted: Wanted, scope: Scope | None, at: Standpoint, deep: bool | None = None
) -> str | None:
    """How many there are, or what they cost. None if that is always nothing."""
    currency = currency_of(node, at)
    if currency == "" or scope is None:
        return None
    is_whole = node.flag("includeChildForces") or not at.reach.children(scope.entries) & at.reach.forces
    if (
        currency
        and wanted == Wanted("any")
        and is_whole
        and not (at.is_group and node.get("scope") == "self")
    ):
        return f"{currency} of {scope.text}" if scope.entries else f"{currency} spent"
    found = picks(node, wanted, scope, at, deep)
    if found is None:
        return None
    return f"{currency} of {found.text}" if currency else found.count


def share_base(node: Node, scope: Scope | None, at: Standpoint) -> str:
    """What a percentage is of: the agreed limit, or else everything in the scope."""
    currency = currency_of(node, at)
    if node.get("field", "").startswith(LIMIT):
        return f"{currency} limit"
    if currency:
        return quantity(node, Wanted("any"), scope, at) or "0"
    return whole.figure if (whole := picks(node, Wanted("any"), scope, at)) else "0"
