"""Parallel text, from the files that users have."""
