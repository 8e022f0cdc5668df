"""Turns the text of one file into a syntax tree. `parser.parse` runs these steps:

1. `line_structure` cuts the text into statements, and nests them by their indentation.
2. `tokens` cuts each statement into tokens.
3. `grammar` feeds them to lark, and `tree_builder` builds the nodes that `tree` defines.
4. `tables` turns each row of a table into a declaration.

A check parses little of an imported file. `file_index` scans it, and `indexed_file` parses a line on demand.
"""
