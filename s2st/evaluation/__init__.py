"""The same material translated from text, from a transcript and from speech (Ney 2007)."""
