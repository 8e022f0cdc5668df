"""Decides which Orbat entries the data comes to, and what each may hold.

BattleScribe tells picks apart by the links that lead to them, and Orbat by their entry. So a link that says
more than an offer can becomes an entry, and what several such entries have in common becomes their kind.
"""

from collections import Counter, defaultdict
from functools import cache

from orbat.base import limits
from orbat.base.text import fold
from orbat.exchange.importing.battlescribe.conversion_log import Tally
from orbat.exchange.importing.battlescribe.plan_modules import Part, Parts
from orbat.exchange.importing.battlescribe.plan_sized_units import EACH_MODEL, Sizing
from orbat.exchange.importing.battlescribe.plan_types import Body, Entry, Group, Member, Shape, is_local
from orbat.exchange.importing.battlescribe.read_nodes import ENTRIES, GROUP, LINKS, Game, Node
from orbat.formats.text import UnreadableError

# Real data comes to about one place for each entry and link, but links to links can multiply.
_PLACES_PER_NODE = 20
_MOST_ENTRIES = 150_000

Route = tuple[Node, ...]


class Layout:
    def __init__(self, game: Game, parts: Parts, tally: Tally) -> None:
        self._game, self._parts, self._tally = game, parts, tally
        self.models = Sizing(game).models
        nodes = [node for file in game.files for node in file.nodes]
        nodes += [each for unit in self.models for each in unit.children if each.get(EACH_MODEL)]
        gone = set(self.models.values())
        nodes = [node for node in nodes if node not in gone]
        self._routes = {node: game.route(node) for node in nodes if node.tag in (*ENTRIES, *LINKS, GROUP)}
        self._uses = Counter(route[0] for node, route in self._routes.items() if route and not node.shared)
        self._asked_for = {id for node in nodes for id in (node.get("childId"), node.get("scope")) if id}
        self._asked_for |= {
            id for node in nodes if node.get("affects") for id in node.get("affects", "").split(".")
        }
        self._costs = {node.id for node in nodes if node.tag == "costType"}
        self._room = _PLACES_PER_NODE * len(nodes)
        self._trail: list[Node] = []
        self._entered: set[Node] = set()
        self._needs_some = cache(self._work_out_need)
        self.shapes: dict[Node, Shape] = {}
        self.pools: dict[Node, Body] = {}
        self.entries: list[Entry] = []
        self.bodies: list[Body] = []
        self._claims = defaultdict[str, list[tuple[Node | None, Part]]](list)
        for file in game.files:
            for route in filter(None, map(self._routes.get, self._children(file.root))):
                self._claims[fold(route[0].name)].append((None, parts.fronts.get(file, parts.roots[file])))
        self.roots = [body for file in game.files for body in self._root_bodies(file.root)]
        # What nothing leads to is written all the same, for a house rule to offer.
        spare = [node for node in self._routes if node.tag not in LINKS]
        for node in sorted(spare, key=lambda each: bool(self._uses[each] and each.shared)):
            if node not in self._entered and node.tag == GROUP:
                self._pool(node)
            elif node not in self._entered:
                self._entry((node,), parts.shared[node.file], ())

    def _root_bodies(self, root: Node) -> list[Body]:
        """Its forces and its root entries, in a body for each part that they are written in."""
        file, parts = root.file, self._parts
        bodies: dict[tuple[Part, bool], Body] = {}
        for child in self._children(root):
            is_force = child.tag.startswith("force")
            part = parts.shared[file] if is_force else parts.roots[file]
            if child.get("import") == "false" and not is_force:
                if not file.is_playable:
                    self._tally.broken(child, "its import is turned off, so no army can take it")
                    continue
                part = parts.fronts[file]
            if (part, is_force) not in bodies:
                bodies[part, is_force] = self._new_body(Body(root, root_of=part, is_army=is_force))
            body = bodies[part, is_force]
            self._place(body, body.top, child, (), False)
        return list(bodies.values())

    def _children(self, node: Node) -> list[Node]:
        return [child for child in node.children if child in self._routes and not child.shared]

    def _new_body(self, body: Body) -> Body:
        self.bodies.append(body)
        return body

    def _shape(self, node: Node) -> Shape:
        if node not in self.shapes:
            body = self._new_body(Body(node))
            self._fill(body, body.top, node, (), False)
            self.shapes[node] = Shape(node, body, self._parts.shared[node.file])
        return self.shapes[node]

    def _pool(self, node: Node) -> Body:
        if node not in self.pools:
            pool = self._new_body(Body(node, pool_in=self._parts.shared[node.file]))
            self._fill(pool, pool.top, node, tuple(filter(self._passes_on, [node])), False)
            self.pools[node] = pool
        return self.pools[node]

    def _fill(self, body: Body, group: Group, node: Node, passing: Route, veiled: bool) -> None:
        """`passing` are the groups around it that need entries of their own; a `veiled` one can be hidden."""
        if node in self._trail:
            chain = " → ".join(each.name for each in (*self._trail[self._trail.index(node) :], node))
            raise UnreadableError(f"{node.file.source} has a cycle of links: {chain}.")
        if len(self._trail) >= limits.NESTING - 4:
            raise UnreadableError(
                f"The links in {node.file.source} go past the limit of {limits.NESTING} deep."
            )
        self._trail.append(node)
        self._entered.add(node)
        for child in self._children(node):
            self._place(body, group, child, passing, veiled)
        self._trail.pop()

    def _place(self, body: Body, group: Group, child: Node, passing: Route, veiled: bool) -> None:
        self._room -= 1
        if self._room < 0 or len(self.entries) > _MOST_ENTRIES:
            raise UnreadableError(
                f"The links in {child.file.source} multiply into more entries than can be written."
            )
        if not (route := self._routes[child]):
            self._tally.broken(child, "a link to an entry that does not exist")
            group.dangling.append(child)
        elif route[0].tag == GROUP:
            group.groups.append(self._group(body, route, passing, veiled))
        else:
            shape = self._shape(route[0])
            is_alone = not (passing or body.root_of or body.pool_in or shape.node in body.seen)
            if is_alone and self._is_plain(route) and self._claim(shape.node, shape.part):
                entry = shape.common = shape.common or self._entry(route[:1], shape.part, ())
            else:
                entry = self._entry(route, body.root_of or body, passing)
            group.members.append(Member(entry, route))
            entry.holders.append(body)
            body.seen.add(shape.node)

    def _group(self, body: Body, route: Route, passing: Route, veiled: bool) -> Group:
        group, (node, *links) = Group(route), route
        passing = (*passing, *filter(self._passes_on, links))
        veiled = veiled or any(map(_can_hide, links))
        is_apart = passing or body.root_of or self._uses[node] < 2 or (veiled and self._needs_some(node))
        # A holder that reaches one group twice must count each time by itself.
        if not is_apart and body.pools.isdisjoint(inner := {pool := self._pool(node), *pool.pools}):
            group.pool = pool
            pool.sites.append((body, group, veiled))
            body.pools |= inner
        passing, veiled = (*passing, *filter(self._passes_on, [node])), veiled or _can_hide(node)
        for each in links if group.pool else route:
            self._fill(body, group, each, passing, veiled)
        return group

    def _entry(self, route: Route, home: Body | Part, groups: Route) -> Entry:
        shape, own = self._shape(route[0]), None
        if any(map(self._children, route[1:])):
            own = self._new_body(Body(route[-1], seen=set(shape.body.seen), pools=set(shape.body.pools)))
            for link in route[1:]:
                self._fill(own, own.top, link, (), False)
        entry = Entry(shape, route, home, groups, 1 << len(self.entries), own)
        self.entries.append(entry)
        shape.entries.append(entry)
        for body in entry.bodies:
            body.users.append(entry)
        if isinstance(home, Body):
            home.declared.append(entry)
        return entry

    def _claim(self, node: Node, part: Part) -> bool:
        """Whether it can keep its name at the top of a file. If not, each holder declares its own."""
        claims = self._claims[fold(node.name)]
        if any(other is not node and place in part.company for other, place in claims):
            return False
        claims += [(node, part)] * ((node, part) not in claims)
        return True

    def _is_plain(self, route: Route) -> bool:
        """Whether an offer can say all that the link says: bounds, a price, and when it is hidden."""
        node, link = route[0], route[-1]
        if len(route) != 2 or link.tag != "entryLink" or link.id in self._asked_for:
            return False
        constraints = [*node.all("constraint"), *link.all("constraint")]
        fields = {each.id for each in constraints if is_local(each)} | self._costs
        fields |= {"hidden"} if link.flag("hidden") or not _can_hide(node) else set()
        categories = {each.get("targetId") for each in node.all("categoryLink")}
        return (
            all(is_local(each) or (each.parent is node and each.flag("shared")) for each in constraints)
            and all(
                not (each.get("scope") or each.get("affects"))
                and (
                    each.get("field") in fields
                    or (each.get("field"), each.get("value")) == ("hidden", "true")
                )
                for each in link.modifiers()
            )
            and not (link.flag("hidden") and _can_hide(node))
            and all(
                each.tag in ("constraint", "cost", "modifier", "modifierGroup")
                or (each.tag == "categoryLink" and each.get("targetId") in categories and not each.children)
                for each in link.children
            )
        )

    def _passes_on(self, group: Node) -> bool:
        """Whether it gives something to its entries, or counts them from outside their holder."""
        return (
            group.id in self._asked_for
            or bool(group.all("categoryLink"))
            or not all(is_local(each, of_group=True) for each in group.all("constraint"))
            or any(each.get("field") in ("category", *self._costs) for each in group.modifiers())
        )

    def _work_out_need(self, group: Node, depth: int = 0) -> bool:
        """Whether anything in the group has a least, which hiding the group has to lift."""
        routes = [self._routes[child] for child in self._children(group)]
        if any(
            each.get("type") == "min" for route in routes for node in route for each in node.all("constraint")
        ):
            return True
        inner = [node for route in routes if route and route[0].tag == GROUP for node in route]
        return depth < limits.NESTING and any(self._needs_some(node, depth + 1) for node in inner)


def _can_hide(node: Node) -> bool:
    return node.flag("hidden") or any(each.get("field") == "hidden" for each in node.modifiers())
