"""Phrase-based translation: training, tuning and decoding."""

import s2st_models  # noqa: F401 (disables telemetry before any dependency is imported)
