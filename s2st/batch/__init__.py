"""Many inputs to files, in a run that can be stopped and taken up again."""
