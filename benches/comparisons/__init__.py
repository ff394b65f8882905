"""The work of `differential.py`, one file for each kind of game."""
