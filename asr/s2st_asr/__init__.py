"""Speech recognition: samples in, words and a lattice out."""

import s2st_models  # noqa: F401 (disables telemetry before any dependency is imported)
