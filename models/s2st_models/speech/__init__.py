"""From words as they were said to sentences as they are written."""
