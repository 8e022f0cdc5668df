"""Finds legal rosters with the constraint solver CP-SAT, from OR-Tools.

`fix.py`, `fill.py` and `unfieldable.py` each ask one question. `encode/` turns a rulebook into a CP-SAT
model, `search/` runs the solver and checks its answers, and `draft/` tells `fill` what a likely army is.

There is no end to the rosters of a game, so a model spells out only some of them. A *candidate* is one unit
or option that the roster may name: what it has now, and a few things that it could add. Each candidate gets
variables for whether it is present and how many there are. Everything else that could be inside a pick is
a *gap*, of which the model knows only what it might contain and its lowest cost.

One model serves in two ways. In the *strict* model every gap is empty, so each solution is a roster that
can be written down. The *relaxed* model may use the gaps, and lets a rule that depends on one go either way.
It therefore allows every legal roster of the game, and some illegal ones. What is impossible in the relaxed
model is impossible for any roster, and that is how "there is no army" and "proved best" are proved.

A search goes in rounds. The strict model gives a roster, and the relaxed model gives a bound on how good a
roster can be. If the two meet, the roster is proved best. If not, the search *widens*: it turns the gaps that
the relaxed solution used into candidates, and builds a new model.

The solver's word is never enough. Each roster is written as text, read back and checked by the interpreter.
One that is not legal is excluded from the model, and the search goes on.

When there is no army, the model is built once more with a switch for each rule, limit and offer. Switching
them off in turn leaves the few that conflict, and the interpreter words an example of the conflict.

The same input gives the same answer, unless the time runs out. That depends on the order in which variables
and constraints are made, so a change to that order may change which army is found, and how quickly.
"""
