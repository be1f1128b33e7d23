"""From parallel text to a translation model."""
