"""Choosing feature weights that score well on a development set."""
