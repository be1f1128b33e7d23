"""The beam search that translates word graphs."""
