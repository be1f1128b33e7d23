"""Whether two phrases meet more often than by chance (Johnson et al. 2007)."""

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray


def surprise(together: IntArray, source: IntArray, target: IntArray, sentences: int) -> FloatArray:
    """Minus the log p-value of Fisher's exact test, with its tail summed as a geometric series."""
    log_factorial = np.cumulative_sum(np.log(np.arange(1, sentences + 1)), include_initial=True)

    def log_choose(n: IntArray | int, k: IntArray) -> FloatArray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    source, target = np.minimum(source, sentences), np.minimum(target, sentences)
    together = np.clip(together, source + target - sentences, np.minimum(source, target))
    exactly = log_choose(source, together) + log_choose(sentences - source, target - together)
    neither = sentences - source - target + together
    ratio = (source - together) / (together + 1) * (target - together) / (neither + 1)
    tail = -np.log(np.maximum(1 - ratio, 1e-300))
    return np.maximum(log_choose(sentences, target) - exactly - tail, 0)


def is_significant(
    together: IntArray, source: IntArray, target: IntArray, sentences: int
) -> BoolArray:
    """True for pairs that are more telling than two phrases seen once each, together."""
    significant = together > 1  # no single meeting is
    together, source, target = together[significant], source[significant], target[significant]
    significant[significant] = (
        surprise(together, source, target, sentences) > np.log(sentences) + 1e-6
    )
    return significant
