"""Runs CP-SAT on a model, has the interpreter check each answer, and puts the result into words."""
