"""Random games that repeat themselves as real data does, and random saved rosters for any game."""

from itertools import count

from orbat.exchange.importing.battlescribe.conversion_log import ConversionLog
from orbat.exchange.importing.battlescribe.read_files import group_into_games, parse_file
from orbat.exchange.importing.battlescribe.read_nodes import GROUP, children_of, has_minimum
from orbat.workspace.data_files import find_data_files
from support import battlescribe_xml as xml

FORCES = ("Open Battle of the Border Marches", "Grand Melee of the Border Marches", "Siege", "Allies")
BOOKS = ("north", "south")
LIMITS = (40, 50, 99, 100, 101, 200)


class RepetitiveGame:
    """Two catalogues and their game system, whose units draw their rules from one small stock."""

    def __init__(self, random):
        self.random, self.ids = random, map("n{}".format, count(1))
        self.tests = [self.simple_test() for _ in range(6)]
        # In these, `@` stands for the id of the entry that gets them.
        self.stock = [make() for make in (self.cap, self.share, self.price, self.hiding) for _ in range(2)]
        gear = [xml.entry(name, xml.maximum(1), points=3) for name in ("Axe", "Bow")]
        relics = xml.group("Relics", xml.entry("Ring", points=7), xml.entry("Crown", points=9))
        allies = xml.force_entry("Allies")
        forces = [xml.force_entry(FORCES[0], allies), *map(xml.force_entry, FORCES[1:3])]
        shared = (*gear, relics, self.unit("Ogres"), self.unit("Giants"))
        self.system = xml.system(xml.category("Holy"), *map(xml.shared, shared), forces=forces)
        self.catalogues = [self.catalogue(book) for book in BOOKS]

    def catalogue(self, book):
        units = [self.unit(next(self.ids), name=name) for name in ("Levy", "Guard", "Scouts", "Levy")]
        slots = [("Ogres", "Core"), ("Ogres", "Rare"), ("Giants", "Rare")]
        links = [
            xml.link(id := next(self.ids), target, xml.category_link(slot, primary=True), *self.rules(id))
            for target, slot in slots
        ]
        return xml.catalogue(*units, *links, id=book)

    def unit(self, id, **more):
        # Each catalogue has entries of this name, so it means different things in different files.
        banner = xml.entry(next(self.ids), xml.maximum(1), name="Banner", points=5)
        links = [xml.link(own := next(self.ids), each, *self.rules(own, 0.15)) for each in ("Axe", "Bow")]
        holy = [xml.category_link("Holy")] * self.random.randint(0, 1)
        relics = xml.link(own := next(self.ids), "Relics", *self.stock_for(own, self.stock[-1]))
        points = self.random.choice([10, 12, 20, 25])
        moves = [self.change_of_category() for _ in range(self.random.randint(0, 2))]
        return xml.unit(id, banner, *links, relics, *holy, *moves, *self.rules(id), points=points, **more)

    def change_of_category(self):
        test = xml.is_a(self.random.choice(FORCES), "force")
        if self.random.random() < 0.5:
            test = xml.element("conditionGroup", test, type="not")
        return xml.modifier("set-primary", "category", self.random.choice(["Rare", "Rare", "Core"]), test)

    def rules(self, id, chance=0.4):
        chosen = (each for each in self.stock if self.random.random() < chance)
        return [part for parts in chosen for part in self.stock_for(id, parts)]

    def stock_for(self, id, parts):
        return [part.replace("@", id) for part in parts]

    def simple_test(self):
        pick = self.random.choice
        sign = pick(["atLeast", "lessThan", "greaterThan", "equalTo", "notEqualTo"])
        return pick(
            [
                xml.is_a(pick(FORCES), "force"),
                xml.is_a(pick(FORCES), "force"),
                xml.is_a(pick(FORCES), "ancestor"),
                xml.is_a(pick(BOOKS), "primary-catalogue"),
                xml.condition(sign, pick([50, 100]), "roster", "any", field="limit::pts"),
                xml.condition(sign, pick([1, 2]), "force", pick(["Axe", "Holy"])),
                xml.has(pick(["Axe", "Bow", "Holy", "Ogres"]), "force", includeChildSelections=pick([0, 1])),
            ]
        )

    def test(self, depth=2):
        """The same few simple tests keep coming up, also negated, so that there is much to simplify."""
        if depth == 0 or self.random.random() < 0.3:
            test = self.random.choice(self.tests) if self.random.random() < 0.7 else self.simple_test()
            is_negated = self.random.random() < 0.4
            return xml.element("conditionGroup", test, type="not") if is_negated else test
        members = [self.test(depth - 1) for _ in range(self.random.randint(2, 3))]
        return xml.element("conditionGroup", *members, type=self.random.choice(["and", "or"]))

    def cap(self):
        id, each = f"@-{next(self.ids)}", xml.repeat(100, "roster", field="limit::pts")
        return [
            xml.maximum(-1, "roster", id=id, includeChildSelections=True),
            *(xml.modifier("set", id, value, self.test(1)) for value in (2, 1)),
            xml.modifier("increment", id, 1, self.test(0), each),
        ]

    def share(self):
        id, step = f"@-{next(self.ids)}", self.random.choice([4, 3.33333333, 2.85714286])
        repeats = xml.repeat(step, "roster", field="limit::pts"), xml.repeat(step, "force", field="pts")
        return [
            xml.maximum(-1, "self", id=id, field="pts", includeChildSelections=True),
            xml.modifier("set", id, 0, self.test(0)),
            *(xml.modifier("increment", id, 1, self.test(0), each) for each in repeats),
        ]

    def price(self):
        return [xml.modifier("increment", "pts", value, self.test(1)) for value in (1, 2, 4)]

    def hiding(self):
        return [xml.hide(self.test())]


class RandomRosters:
    """Saved rosters for one catalogue of any data. They are small, so that one broken rule hides no other."""

    def __init__(self, path, title, limits):
        files = [parse_file(name, content) for name, content in find_data_files([path])]
        [self.game], self.limits = group_into_games(files, ConversionLog()), limits
        [self.book] = (each for each in files if each.title == title)
        self.forces = children_of((each.root for each in self.book.visible), "forceEntry")
        roots = (self.places(each.root, ()) for each in (*self.book.imports, self.game.system))
        self.roots = [place for places in roots for place in places]

    def places(self, node, links):
        """Each entry under the node, as its nodes and the ids of the links that lead to it."""
        for child in node.all("selectionEntry", "entryLink", GROUP):
            if not child.shared and (route := self.game.route(child)):
                crossed = (*links, *(each.id for each in reversed(route[1:])))
                if route[0].tag == GROUP:
                    yield from (place for each in route for place in self.places(each, crossed))
                else:
                    yield route, crossed

    def pick(self, route, links, random, depth=0):
        places = [place for node in route for place in self.places(node, links)] if depth < 3 else []
        optional = random.sample(places, min(len(places), random.randint(0, 2)))
        taken = (each for each in places if each in optional or has_minimum(each[0]))
        inner = [self.pick(*each, random, depth + 1) for each in taken]
        return xml.pick("::".join([*links, route[0].id]), *inner)

    def force(self, node, random):
        units = random.choices(random.sample(self.roots, 2), k=random.randint(1, 4))
        inner = (
            random.choices(node.all("forceEntry"), k=random.randint(0, 1)) if node.all("forceEntry") else []
        )
        children = [*(self.pick(*each, random) for each in units), *(self.force(it, random) for it in inner)]
        return xml.force(*children, id=node.id, book=self.book.root.id)

    def roster(self, random):
        limits = [
            xml.element("costLimit", typeId=each.id, name=each.name, value=random.choice(self.limits))
            for each in self.game.system.root.all("costType")
            if each.name.strip() in ("pts", "points")
        ]
        force = self.force(random.choice(self.forces), random)
        return xml.element("roster", *limits, force, gameSystemId=self.game.system.root.id, name="Test")
