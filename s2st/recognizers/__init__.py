"""Making recognisers, and aligning recordings with their transcripts."""
