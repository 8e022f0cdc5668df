"""Rulebooks with random but grammatical lines. Many of them load, and so test the engine too."""

import re

_BOOK = """\
rulebook "Nonsense"
category Core, Guests
currency Support
stat Wounds, Save
setting Siege: no
setting Turns: 2
setting Enemy: one of Orcs, Undead
define half(x): x / 2
define lots: Levy + 1
rule "Top": Levy ≤ 9
{top}
kind Armed
kind Troop in Core
  rule "Size": unit ≥ 1 model
  {clause}
unit Levy is Troop
  cost 4.5 points per model
  profile Wounds 1, Save "5+"
  each model may take Spear
  may take Captain
    {clause}
  {clause}
unit Lord is Troop
  cost 90 points + 1 Support
  has Spear
  may take up to 3 of Captain, Shield
  {clause}
model Captain
  cost 20 points
  profile Wounds 2
  may take Shield
  {clause}
item Spear is Armed
  cost 1 point
  {clause}
item Shield
force Band in Guests
  may take any number of Levy, Lord
  {clause}
army
  may take any number of Levy, Lord, Band
  {clause}
"""
ROSTERS = (
    "Points: 500\nLord: 2 Captain, Shield\n10 Levy: Spear\n  Captain: Shield\nBand\n  5 Levy\n  Lord\n",
    "Siege: yes\nTurns: 0\nEnemy: Undead\n2 Lord\nBand\n1 Levy\n",
    "Points: 0\n3 Levy: Captain, Shield, Lord\n",
)

# A small grammar: the alternatives for each `{placeholder}`, separated by semicolons.
# The first alternative is never recursive, so it can end a deep phrase. A backslash starts an indented block.
_FORMS = {
    "entry": "Levy; Lord; Captain; Spear; Shield; Band",
    "thing": "{entry}; {entry}; Troop; Armed; Core; Guests",
    "n": "1; 1; 0; 2; 3; 0.5; 100; 999999999999",
    "stat": "Wounds; Save",
    "picks": """{thing}; {thing}; {thing}; this; parent; unit; force; army; ({picks}, {picks});
        ({picks} in {picks}); own {thing}; (own {thing} in {picks}); ({picks} with {picks});
        ({picks} without {picks}); ({picks} except {picks}); ({picks} where ({truth})); earlier {thing};
        copies of {picks}""",
    "number": """{n}; {n}; {entry}; Turns; lots; half({number}); count of {picks}; {stat} of {picks};
        sum of {stat} in {picks}; greatest {stat} in {picks}; least ({number}) in {picks};
        sum of ({number}) in {picks}; distinct {picks}; distinct {stat} in {picks}; ({n} per {n} points);
        ({n} per {n} models); ({n} per {n} units rounded up); ({n} per {n} {entry}); (-{number});
        least of ({number}, {number}); round down ({number}); round ({number}); ({number} + {number});
        ({number} × {number}); ({number} / {number}); ({price} / {price}); ({size} / {size});
        (if {truth} then {number} else {number})""",
    "price": """{n} points; {number}; points of {picks}; price of {picks}; list price of {picks}; usual;
        points limit; points spent; {n}%; ({n}% of points of {picks}); ({price} - {price});
        ({price} × {size}); ({price} / {number}); round up ({price}); sum of ({price}) in {picks}""",
    "size": "{n} models; models of {picks}; ({size} × {number})",
    "sign": "≤; ≥; <; >; =; ≠",
    "truth": """Siege; Enemy is Orcs; {number} {sign} {number}; {price} {sign} {price};
        {picks} {sign} {price}; {picks} {sign} {size}; units of {picks} {sign} {number};
        Support of {picks} {sign} Support limit;
        {n} ≤ {number} ≤ {number}; {picks} is {thing}; {picks} is not {thing}; {picks} has {picks};
        {picks} has no {thing}; {picks} matches {picks}; Save of {picks} = "5+"; not ({truth});
        ({truth} and {truth}); ({truth} or {truth}); ({truth} when {truth}); ({truth} unless {truth});
        (each x in {picks}: x has {picks} or {truth}); (each unit in {picks}: {truth});
        (each force in {picks}: {truth}); (if {truth} then {truth} else {truth})""",
    "bound": "{n}; {n} points; {n} per {n} models; {n} per {entry}; ({number}); ({price})",
    "many": "; any of; one of; any number of; up to {bound} of; at least {bound} of; {bound} to {bound} of",
    "duty": "may; may; may; must; each model may; each model must",
    "choice": "{thing}; {thing}; {thing} at {price}; {entry} as Guests; {thing}, {choice}",
    "fact": """cost {price}; cost {price} per model; cost {price} + {n} Support; is {thing}; in Guests;
        charged to Guests; has {entry}; has {n} {entry}; brings {entry}; profile {stat} {n};
        set {stat}: {number}; set {stat} of {picks}: usual + {number}; limit {number}; limit {n} to {number};
        {duty} take {many} {choice}; {duty} take {many} {choice}; {duty} swap {entry} for {entry};
        {duty} swap up to {bound} of {n} Spear for {entry} at {price}""",
    "clause": """{fact}; {fact}; {fact} when {truth}; {fact} unless {truth}; rule "New": {truth};
        rule "New": {truth}; show "New": {number}; replace rule "Size": usual or {truth}; drop rule "Size";
        aka {entry}; may not take {thing}; has no {entry}; is not Troop; replace may take {many} {choice};
        from "empire": Regiments; from "empire" whole; set points limit: {price}; limit none""",
    "top": """rule "New": {truth}; advice "New": {truth}; show "New": {price}; ban {thing};
        replace rule "Size": {truth}; drop rule "Top"; amend {entry}\\{clause}; amend each Troop\\{clause};
        set points limit: {price}; set Support limit: {number}; set Turns: {number}; set Siege: yes""",
}
_SORT = re.compile(r"\{(\w+)\}")


def _phrase(random, sort, depth=0):
    forms = [" ".join(form.split()).replace("\\", "\n  ") for form in _FORMS[sort].split(";")]
    form = forms[0] if depth > 3 and sort not in ("entry", "thing", "n", "sign") else random.choice(forms)
    return _SORT.sub(lambda inner: _phrase(random, inner[1], depth + 1), form)


def random_book(random):
    """The book above with a random line in one or two of its slots."""
    slots = [slot.start() for slot in _SORT.finditer(_BOOK)]
    filled = random.sample([slots[0], slots[0], *slots], random.randint(1, 2))
    return _SORT.sub(lambda slot: _phrase(random, slot[1]) if slot.start() in filled else "", _BOOK)
