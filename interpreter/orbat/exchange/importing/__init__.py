"""`orbat import`: turns other people's data into ordinary Orbat text.

`battlescribe/` converts whole games, and `spreadsheets/` converts tables of units or items. Both return the
text of their files and write nothing. `workspace/import_output.py` then puts those files on disk.
`published/` is `orbat get`, which downloads a game's data first.
"""
