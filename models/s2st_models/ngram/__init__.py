"""The one n-gram model, for recognition and translation alike."""
