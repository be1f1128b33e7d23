"""From what users give, text or lattices, to the word graphs that the search reads."""
