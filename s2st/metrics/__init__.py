"""Metrics as statistics that add up over segments, so the bootstrap can resample them."""
