"""The phrase table, and how it is learned from aligned text."""
