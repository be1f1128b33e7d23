"""Forced alignment: which HMM state each frame of a known text belongs to."""
