"""Reads a roster's text into roster items, and spells items as text again.

reader.py is the way in. A list in the plain form is read by plain_form.py alone. Any other goes through three
stages: layouts/ gives each line a role, phrases.py cuts a line into names, counts and prices, and placing/
decides what each name means and whose it is. writer.py is the way out.
"""
