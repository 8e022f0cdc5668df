"""Random BattleScribe games and rosters, and a simple evaluator of their rules to compare the import with."""

import operator
from itertools import count
from xml.etree import ElementTree

from support import battlescribe_xml

SIGNS = {"atLeast": operator.ge, "lessThan": operator.lt, "equalTo": operator.eq, "greaterThan": operator.gt}


class RandomGame:
    """A random catalogue. Names repeat on purpose, and links lead only backwards, so there is no cycle."""

    def __init__(self, random):
        self.random, self.ids, self.targets = random, map("n{}".format, count(1)), []
        shared = []
        for make in (self.entry, self.entry, self.group, self.entry, self.group):
            shared.append(battlescribe_xml.shared(make(1)))
            self.targets.append(ElementTree.fromstring(shared[-1][1]).get("id"))
        units = [
            battlescribe_xml.unit(next(self.ids), *self.children(2), self.troops(), name=f"Unit {each}")
            for each in "AB"
        ]
        self.text = battlescribe_xml.catalogue(battlescribe_xml.category("Holy"), *units, *shared)

    def some(self, chance, make):
        return [make()] if self.random.random() < chance else []

    def asked(self):
        return self.random.choice([f"n{self.random.randint(1, 40)}"] * 4 + ["Holy", "any", "model", "Core"])

    def condition(self):
        pick = self.random.choice
        if self.random.random() < 0.25:
            return battlescribe_xml.is_a(
                self.random.choice(["Holy", "Core", "unit", self.asked()]), pick(["parent", "root-entry"])
            )
        scope = pick(["parent", "parent", "force", "roster", "root-entry"])
        deep = pick([True, False])
        return battlescribe_xml.condition(
            pick(list(SIGNS)), pick([0, 1, 1, 2]), scope, self.asked(), includeChildSelections=deep
        )

    def rules(self, id, is_group):
        pick, some = self.random.choice, self.some
        found = some(
            0.5, lambda: battlescribe_xml.maximum(pick([1, 1, 2]), id=f"{id}-max", shared=pick([True, False]))
        )
        found += some(
            0.3 * len(found),
            lambda: battlescribe_xml.modifier("set", f"{id}-max", pick([-1, 0, 3]), self.condition()),
        )
        found += some(0.15, lambda: battlescribe_xml.minimum(1, id=f"{id}-min", shared=False))
        found += some(
            0.1,
            lambda: battlescribe_xml.maximum(
                pick([1, 2]), "force", id=f"{id}-far", includeChildSelections=True
            ),
        )
        found += some(0.12, lambda: battlescribe_xml.hide(self.condition()))
        if not is_group:
            found += some(0.2, lambda: battlescribe_xml.category_link("Holy"))
            found += some(0.4, lambda: battlescribe_xml.cost(pick([0, 1, 5])))
            each = lambda: battlescribe_xml.repeat(pick([1, 2]), pick(["parent", "force"]), self.asked())  # noqa: E731
            found += some(
                0.2, lambda: battlescribe_xml.modifier("increment", "pts", 2, pick([self.condition, each])())
            )
        return found

    def children(self, depth):
        makers = [self.entry, self.entry, self.group, *[self.link] * 2 * bool(self.targets)]
        return [
            self.random.choice(makers)(depth - 1) for _ in range(self.random.randint(1, 3) if depth else 0)
        ]

    def entry(self, depth):
        id, inner = next(self.ids), self.children(depth if self.random.random() < 0.4 else 0)
        return battlescribe_xml.entry(
            id, *self.rules(id, False), *inner, name=self.random.choice(["Axe", "Bow", "Cap", id])
        )

    def troops(self):
        gear = battlescribe_xml.entry(
            next(self.ids), battlescribe_xml.maximum(1), points=1, collective=self.random.random() < 0.8
        )
        return battlescribe_xml.entry(
            next(self.ids), battlescribe_xml.minimum(2), gear, type="model", points=3
        )

    def group(self, depth):
        id = next(self.ids)
        return battlescribe_xml.group(id, *self.rules(id, True), *self.children(max(1, depth)))

    def link(self, depth):
        id, place = next(self.ids), self.random.randrange(len(self.targets))
        return battlescribe_xml.link(id, self.targets[place], *self.rules(id, place in (2, 4)))


class Selection:
    def __init__(self, parent, nodes, groups=(), number=1):
        self.parent, self.nodes, self.groups, self.number, self.children = parent, nodes, groups, number, []

    def below(self):
        return [each for child in self.children for each in (child, *child.below())]

    def is_a(self, id):
        nodes = [*self.nodes, *(node for group in self.groups for node in group)]
        categories = [each.get("targetId") for node in self.nodes for each in node.findall("*/categoryLink")]
        return bool(nodes) and id in (
            "any",
            self.nodes[0].get("type"),
            *(each.get("id") for each in nodes),
            *categories,
        )


class ReferenceEvaluator:
    """A random roster for the game, with its `points` and whether it `is_legal`.

    As in a saved roster, a selection's number is the total for all the copies of its parent.
    """

    def __init__(self, text, random):
        self.root, self.random = ElementTree.fromstring(text), random
        self.by_id = {each.get("id"): each for each in self.root.iter()}
        self.force = Selection(None, ())
        units = self.root.findall("selectionEntries/*")
        self.picks = [
            self.choose(self.force, (random.choice(units),), (), ()) for _ in range(random.randint(1, 2))
        ]
        self.points = sum(self.price(each) * each.number for each in self.force.below())
        self.is_legal = all(self.obeys(each) for each in self.force.below())

    def places(self, node, groups=(), links=()):
        """Each entry and group under the node: its own nodes, the groups around it, and the links crossed."""
        for child in [
            *node.findall("selectionEntries/*"),
            *node.findall("selectionEntryGroups/*"),
            *node.findall("entryLinks/*"),
        ]:
            nodes = (self.by_id[child.get("targetId")], child) if child.tag == "entryLink" else (child,)
            crossed = (*links, *(each.get("id") for each in nodes[1:]))
            yield nodes, groups, crossed
            if nodes[0].tag == "selectionEntryGroup":
                yield from self.places(nodes[0], (*groups, nodes), crossed)

    def choose(self, parent, nodes, groups, links):
        random, places = self.random, list(self.places(nodes[0], (), links))
        is_model = nodes[0].get("type") == "model"
        number = random.choice([2, 3]) if is_model else 1 if places else random.choice([1, 1, 1, 2])
        number *= parent.number
        parent.children.append(made := Selection(parent, nodes, groups, number))
        inner = [
            self.choose(made, *place)
            for place in places
            if place[0][0].tag == "selectionEntry"
            and random.random()
            < (0.95 if any(each.findall("*/*[@type='min']") for each in place[0]) else 0.3)
        ]
        return battlescribe_xml.pick("::".join([*links, nodes[0].get("id")]), *inner, number=number)

    def scope(self, word, holder):
        if word == "root-entry":
            while holder.parent is not self.force:
                holder = holder.parent
        return holder if word in ("parent", "root-entry") else self.force

    def count(self, query, holder):
        scope = self.scope(query.get("scope"), holder)
        among = scope.below() if query.get("includeChildSelections") == "true" else scope.children
        return sum(each.number for each in among if each.is_a(query.get("childId")))

    def holds(self, query, holder):
        if query.get("type") == "instanceOf":
            return self.scope(query.get("scope"), holder).is_a(query.get("childId"))
        return SIGNS[query.get("type")](self.count(query, holder), int(query.get("value")))

    def modified(self, value, field, nodes, holder):
        for modifier in (each for node in nodes for each in node.findall(f"modifiers/*[@field='{field}']")):
            if all(self.holds(each, holder) for each in modifier.findall("conditions/*")):
                times = [
                    self.count(each, holder) // int(each.get("value"))
                    for each in modifier.findall("repeats/*")
                ]
                by = 1 if field == "hidden" else int(modifier.get("value"))
                value = by if modifier.get("type") == "set" else value + by * sum(times or [1])
        return value

    def price(self, pick):
        costs = [0, *(int(each.get("value")) for node in pick.nodes for each in node.findall("costs/*"))]
        return self.modified(costs[-1], "pts", pick.nodes, pick.parent)

    def obeys(self, holder):
        for nodes, groups, _ in self.places(holder.nodes[0]):
            way = (*groups, nodes)
            taken = [each for each in holder.children if (*each.groups, each.nodes)[: len(way)] == way]
            is_hidden = any(self.modified(0, "hidden", each, holder) for each in way)
            if taken and is_hidden:
                return False
            for node, limit in ((one, each) for one in nodes for each in one.findall("constraints/*")):
                counted = taken
                if limit.get("scope") == "force":
                    owner = node if nodes[0].tag != "selectionEntry" else nodes[0]
                    counted = [each for each in self.force.below() if each.is_a(owner.get("id"))]
                elif limit.get("shared") == "true" and node.tag == "selectionEntry":
                    counted = [each for each in holder.children if each.nodes[0] is node]
                found = sum(each.number for each in counted) / (
                    holder.number if counted is taken or limit.get("scope") == "parent" else 1
                )
                bound = self.modified(int(limit.get("value")), limit.get("id"), nodes, holder)
                if limit.get("type") == "min" and found < bound and not is_hidden:
                    return False
                if limit.get("type") == "max" and taken and found > bound != -1:
                    return False
        return True
