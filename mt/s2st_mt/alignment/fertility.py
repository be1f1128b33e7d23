"""IBM models 3 and 4 (Brown et al. 1993), with expectations by Gibbs sampling.

Both add the fertility n(phi | word). Model 3 places each word by its offset from the diagonal.
Model 4 places a cept's first word relative to the centre of the cept before, and its other
words each relative to the last; where Brown conditions on classes, this uses frequent words.
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import inline, kernel, step
from s2st_mt.alignment.hmm import FREQUENT_WORDS, row_of, smooth_rows
from s2st_mt.alignment.lexicon import LONGEST_SENTENCE, Batch, matrix_of, words_of
from s2st_mt.alignment.positional import OFFSETS, diagonal

MOST_FERTILITY = 9
SPURIOUS = 0.1  # p1: the chance that a word brings one from the empty word with it
SWEEPS = 4
_CENTRE = LONGEST_SENTENCE + 1  # the column of offset zero
_LATER_WORD = 1  # the row for model 4's words that are not first in their cept
_HOPELESS = 1e-5  # origins this much less likely than the best, distortion aside, are not tried
_FERTILITY_PRIOR = 10.0


class Tables(NamedTuple):
    """Probabilities, or their counts."""

    fertility: FloatArray  # (hidden words, MOST_FERTILITY + 2)
    distortion: FloatArray  # (FREQUENT_WORDS, OFFSETS)


class Sample(NamedTuple):
    """One sentence's alignment as the sampler changes it."""

    hidden: IntArray  # (hidden,) words
    observed: IntArray  # (observed,) words
    origin: IntArray  # (observed,) hidden positions; len(hidden) is the empty word
    fertility: IntArray  # (hidden + 1,)
    cepts: IntArray  # (hidden, 4) scratch: first position, last position, sum of positions, size
    events: IntArray  # (observed, 2) scratch: the row and column of each word's distortion


class Ibm3:
    relative = False

    def __init__(self, origins: IntArray, hidden_words: int) -> None:
        """Start from the alignment of the model before, which is then sampled in place."""
        self.origins = origins
        fertility, distortion = (hidden_words, MOST_FERTILITY + 2), (FREQUENT_WORDS, OFFSETS)
        self.tables = Tables(np.zeros(fertility, np.float32), np.zeros(distortion, np.float32))
        self.sweeps = 0  # the first pass only counts the alignment that it was given

    def expect(self, batch: Batch, seed: int) -> FloatArray:
        counts = np.zeros(sum(table.size for table in self.tables), np.float32)
        settings = (self.relative, self.sweeps, seed)
        _sample(batch, self.origins, self.tables, settings, self._as_tables(counts))
        return counts

    def maximize(self, counts: FloatArray) -> None:
        fertility, distortion = self._as_tables(counts)
        smoothed = fertility + _FERTILITY_PRIOR * (fertility.sum(axis=0) + 1) / fertility.sum()
        smoothed[:, -1] = 0
        smoothed /= smoothed.sum(axis=1, keepdims=True)
        self.tables = Tables(smoothed.astype(np.float32), smooth_rows(distortion))
        self.sweeps = SWEEPS

    def _as_tables(self, counts: FloatArray) -> Tables:
        parts = np.split(counts, [self.tables.fertility.size])
        return Tables(*(p.reshape(like.shape) for p, like in zip(parts, self.tables, strict=True)))


class Ibm4(Ibm3):
    relative = True


@step
def _list_distortions(sample: Sample, relative: bool) -> int:
    """Fill `events` with the distortion of each word that has an origin; return how many."""
    size, cepts, events, count = len(sample.hidden), sample.cepts, sample.events, 0
    for i in range(size):
        cepts[i, 2] = cepts[i, 3] = 0
    for j, i in enumerate(sample.origin):
        if i == size:
            continue
        if not relative:
            events[count, 0], events[count, 1] = 0, j - diagonal(i, size, len(sample.observed))
            count += 1
        elif cepts[i, 3]:
            events[count, 0], events[count, 1] = _LATER_WORD, j - cepts[i, 1]
            count += 1
        else:
            cepts[i, 0] = j
        cepts[i, 1], cepts[i, 2], cepts[i, 3] = j, cepts[i, 2] + j, cepts[i, 3] + 1
    centre = -1
    for i in range(size if relative else 0):
        if cepts[i, 3]:
            head = cepts[i, 0]
            events[count, 0], events[count, 1] = row_of(sample.observed[head]), head - centre
            centre, count = -(-cepts[i, 2] // cepts[i, 3]), count + 1
    return count


@step
def _log_distortion(sample: Sample, tables: Tables, relative: bool) -> float:
    total, product = 0.0, 1.0
    for event in sample.events[: _list_distortions(sample, relative)]:
        product *= tables.distortion[event[0], _CENTRE + event[1]]
        if product < 1e-250:
            total, product = total + np.log(product), 1.0
    return total + np.log(product)


@inline
def _fertility_gain(sample: Sample, tables: Tables, i: int) -> float:
    """How the fertility terms change if position i takes one more word."""
    phi, words = sample.fertility[i], len(sample.observed)
    if i < len(sample.hidden):
        row, phi = tables.fertility[sample.hidden[i]], min(phi, MOST_FERTILITY)
        return (phi + 1) * row[phi + 1] / row[phi]
    free = max(words - 2 * phi, 1)
    return free * (free - 1) / ((words - phi) * words) * SPURIOUS / (1 - SPURIOUS) ** 2 + 1e-12


@step
def _conditional(
    sample: Sample, j: int, emission: FloatArray, tables: Tables, relative: bool, out: FloatArray
) -> None:
    """The distribution of word j's origin, given all the others."""
    likeliest, best, total = 0.0, -np.inf, 0.0
    for i in range(len(out)):
        out[i] = emission[i] * _fertility_gain(sample, tables, i)
        likeliest = max(likeliest, out[i])
    for i in range(len(out)):
        sample.origin[j] = i
        tried = out[i] > _HOPELESS * likeliest
        out[i] = np.log(out[i]) + _log_distortion(sample, tables, relative) if tried else -np.inf
        best = max(best, out[i])
    for i in range(len(out)):
        out[i] = np.exp(out[i] - best)
        total += out[i]
    for i in range(len(out)):
        out[i] /= total


@inline
def _draw(distribution: FloatArray) -> int:
    left = np.random.random()
    for i in range(len(distribution) - 1):
        left -= distribution[i]
        if left < 0:
            return i
    return len(distribution) - 1


@step
def _count(sample: Sample, relative: bool, counts: Tables) -> None:
    for i, word in enumerate(sample.hidden):
        counts.fertility[word, min(sample.fertility[i], MOST_FERTILITY)] += 1
    for event in sample.events[: _list_distortions(sample, relative)]:
        counts.distortion[event[0], _CENTRE + event[1]] += 1


@kernel
def _sample(
    batch: Batch, origins: IntArray, tables: Tables, settings: tuple[bool, int, int], counts: Tables
) -> None:
    """Replace emissions by posteriors: each word's conditional, averaged over the sweeps."""
    relative, sweeps, seed = settings
    np.random.seed(seed)
    cepts = np.empty((LONGEST_SENTENCE, 4), np.int64)
    events = np.empty((LONGEST_SENTENCE, 2), np.int64)
    for sentence in range(len(batch.first_cell) - 1):
        hidden, observed = words_of(batch.hidden, sentence), words_of(batch.observed, sentence)
        origin = origins[batch.observed.starts[sentence] : batch.observed.starts[sentence + 1]]
        fertility, conditional = np.zeros(len(hidden) + 1, np.int64), np.empty(len(hidden) + 1)
        sample = Sample(hidden, observed, origin, fertility, cepts, events)
        posterior = matrix_of(batch, sentence)
        emission = posterior.copy()
        posterior.fill(0.0)
        for j, i in enumerate(origin):
            fertility[i] += 1
            posterior[j, i] = sweeps == 0
        for _ in range(sweeps):
            for j in range(len(observed)):
                fertility[origin[j]] -= 1
                _conditional(sample, j, emission[j], tables, relative, conditional)
                origin[j] = _draw(conditional)
                fertility[origin[j]] += 1
                for i in range(len(conditional)):
                    posterior[j, i] += conditional[i] / sweeps
        _count(sample, relative, counts)
