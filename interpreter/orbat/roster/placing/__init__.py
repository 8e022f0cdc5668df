"""Decides what each name in a list means and whose it is. read_army.py runs the steps:

- classify_lines.py sets header lines, titles, headings and totals apart from the lines that name something.
- group_lines.py gathers those lines into forces, and into a block for each unit.
- read_unit.py makes the possible readings of a block, and choose_reading.py takes one or asks the player.
- compulsory.py adds what the list may leave out.
"""
