"""Voices: text in, samples out."""

import s2st_models  # noqa: F401 (disables telemetry before any dependency is imported)
