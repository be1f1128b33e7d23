"""The phones of words that a dictionary may lack."""
