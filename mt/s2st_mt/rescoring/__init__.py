"""A second pass over n-best lists, with models that the search cannot afford."""
