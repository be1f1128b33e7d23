"""Fitting a translator to a field."""
