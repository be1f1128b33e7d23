"""Looking inside models and texts."""
