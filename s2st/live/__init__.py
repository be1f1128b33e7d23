"""Interpreting speech as it is spoken."""
