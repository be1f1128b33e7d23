"""Recognisers of Gaussian-mixture HMMs: the embedded English one, and those that users train."""
