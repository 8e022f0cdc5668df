"""Converts BattleScribe and New Recruit data into Orbat text. `conversion.py` runs four stages:

1. `read_*` parses the XML into nodes, and follows the links between them.
2. `plan_*` decides which Orbat files, entries and kinds there will be, and names them.
3. `convert_*` turns what each node says into clauses. Queries are used by modifiers, and those by
   constraints. Entries, offers, categories and notes put them together in blocks.
4. `write_modules` arranges the blocks in files, and `write_index` records their ids.
   `write_repeats` first moves what is repeated into kinds and defines.

`text_*` are the pieces of Orbat text that the last two stages build, simplify and lay out.
`conversion_log` accounts for every
constraint and modifier: one that cannot be converted leaves the rosters that meet it undecided.
"""
