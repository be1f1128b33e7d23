"""Telling a transcript that was not said: its states score far below the best that there are."""

import numpy as np

from s2st_asr.alignment.aligner import Aligned
from s2st_models.arrays import BoolArray, FloatArray

PLAIN_MISFIT, FOREIGN_MISFIT = 0.36, 0.6  # for a model of the language, and for borrowed phones
_SAMPLED_FRAMES, _HARMLESS = 128, 0.05
_SPREADS, _TIMES = 5.0, 2.2  # an outlier lies so far above the median, and is so many times it


def misfit(aligned: Aligned, frames: int = _SAMPLED_FRAMES) -> float:
    """Of a best path: 0 if each frame is in its likeliest senone, and 1 if in a typical one."""
    sampled = slice(None, None, 1 + len(aligned.features) // frames)
    scores = np.vstack(list(aligned.densities.mixtures.score(aligned.features[sampled])))
    best, own = scores.max(axis=1), aligned.occupation.emission[sampled]
    return float((best - own).sum() / (best - np.median(scores, axis=1)).sum())


def outliers(misfits: FloatArray) -> BoolArray:
    median = np.median(misfits)
    spread = 1.48 * np.median(abs(misfits - median))
    return misfits > np.max([median + _SPREADS * spread, _TIMES * median, _HARMLESS])
