"""The streaming path from any input to segments."""
