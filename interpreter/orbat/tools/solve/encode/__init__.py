"""Turns a rulebook and some candidates into a CP-SAT model. Start with `roster_model.py`.

A file with the same name as one in `orbat.engine` does the same job, with variables in place of numbers.
"""
