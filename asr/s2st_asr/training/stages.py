"""From a flat start to speaker-adaptive triphones. Each stage starts from the HMMs of the last."""

from collections.abc import Sequence
from functools import reduce
from math import sqrt
from operator import add
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.estimation.gaussians import maximize, single_gaussians, split
from s2st_asr.estimation.transforms import Evidence, discriminants
from s2st_asr.estimation.tying import tie_states
from s2st_asr.gmm.features import spliced, with_differences
from s2st_asr.gmm.mixtures import Mixtures, Scorer, powers_of
from s2st_asr.gmm.phones import Triphones
from s2st_asr.training.passes import Heard, Passes
from s2st_models.arrays import FloatArray, IntArray
from s2st_models.threads import in_parallel

STATES = 3  # of a phone
DIMENSIONS = 40  # after LDA
_FLAT_BEAMS = (30.0, 400.0)  # with every state alike, only the transitions tell paths apart
_FRAMES_FOR_A_MAP = 200_000  # more would hardly change a matrix


class Sizes(NamedTuple):
    senones: int
    gaussians: int  # of each

    @classmethod
    def for_frames(cls, frames: int) -> "Sizes":
        """Senones and their Gaussians each grow with the square root of the speech."""
        senones = min(round(1.5 * sqrt(frames)), 6000)
        return cls(senones, min(max(round(frames / senones / 50), 2), 32))


def flat_hmms(phones: list[str]) -> Hmms:
    """Monophones that know nothing yet."""
    projection, stay = with_differences(), np.full((len(phones), STATES), np.log(0.5))
    moments = powers_of(np.outer([-1, 1], np.ones(projection.shape[1]))).sum(axis=0)
    mixtures = single_gaussians(np.repeat(moments, stay.size, axis=0))
    return Hmms(Scorer(projection, mixtures), Triphones.without_context(phones, stay))


def flat_start(passes: Passes, hmms: Hmms) -> Hmms:
    """Every state is the one Gaussian of all the speech, and lasts equally long. Then one pass."""
    clips, stay = list(map(passes.clip, passes.graphs)), hmms.triphones.stay
    features = (hmms.scorer.features(passes.cepstra(number)) for number in passes.graphs)
    moments = sum(powers_of(one).sum(axis=0, dtype=np.float64) for one in features)
    said = sum(len(passes.variants[word][0].phones) for clip in clips for word in clip.words)
    leaving = min(STATES * (said + 2 * len(clips)) / passes.frames, 0.9)
    hmms = hmms.having(single_gaussians(np.repeat(moments, stay.size, axis=0)))
    hmms = hmms._replace(triphones=hmms.triphones._replace(stay=0 * stay + np.log1p(-leaving)))
    return maximize(hmms, passes.counts(hmms, _FLAT_BEAMS))


def grown(passes: Passes, hmms: Hmms, gaussians: Sequence[int]) -> Hmms:
    """A pass of Baum-Welch with each of these sizes of mixture; none ever shrinks."""
    for size in gaussians:
        if size > hmms.mixtures.weights.shape[2]:
            hmms = hmms.having(split(hmms.mixtures, size))
        hmms = maximize(hmms, passes.counts(hmms))
    return hmms


def doubling(most: int) -> list[int]:
    """Sizes of mixture from one to `most`, each at most twice the one before."""
    return [-(-most // 2**halvings) for halvings in range((most - 1).bit_length(), -1, -1)]


def tied(passes: Passes, hmms: Hmms, projection: FloatArray, senones: int) -> Hmms:
    """New trees, with one Gaussian at each leaf, for the features of this projection."""
    shape = hmms.triphones.senones.shape

    def gather(chunk: list[Heard]) -> list[csr_array]:
        contexts = np.hstack([heard.aligned.context for heard in chunk])
        powers = powers_of(_spliced(chunk) @ projection)[:, 0]
        states, rows = np.unique(np.ravel_multi_index(tuple(contexts), shape), return_inverse=True)
        sums = _by_class(rows, len(states)) @ powers
        return [_by_class(states, int(np.prod(shape))) @ csr_array(sums)]

    (sums,) = passes.total(hmms, gather)
    triphones, moments = tie_states(hmms.triphones, sums, senones)
    return Hmms(Scorer(projection, single_gaussians(moments)), triphones)


def _spliced(chunk: list[Heard]) -> FloatArray:
    return np.vstack([spliced(heard.cepstra) for heard in chunk])


def _by_class(classes: IntArray, count: int) -> csr_array:
    """The matrix that sums frames by their class."""
    frames = np.arange(len(classes))
    return csr_array((np.ones(len(frames)), (classes, frames)), (count, len(frames)))


def discriminant_projection(passes: Passes, hmms: Hmms) -> FloatArray:
    """LDA of the spliced cepstra, with the senones as classes."""

    def gather(chunk: list[Heard]) -> list[FloatArray]:
        x, senones = _spliced(chunk), np.hstack([one.aligned.occupation.senone for one in chunk])
        by_senone = _by_class(senones, hmms.mixtures.senones)
        return [by_senone @ x, by_senone.sum(axis=1), (x.T @ x).astype(np.float64)]

    sums, frames, scatter = passes.total(hmms, gather)
    return discriminants(sums, frames, scatter, DIMENSIONS)


def decorrelated(passes: Passes, hmms: Hmms) -> Hmms:
    """MLLT: turn the features so that diagonal covariances fit them better."""

    def gather(chunk: list[Heard]) -> list[Evidence]:
        return [reduce(add, (Evidence.of_correlation(heard.aligned) for heard in chunk))]

    (evidence,) = passes.total(hmms, gather, every=1 + passes.frames // _FRAMES_FOR_A_MAP)
    turn = evidence.best_map()[0, :, :-1].T
    turn /= np.exp(np.linalg.slogdet(turn).logabsdet / len(turn))  # so likelihoods still compare
    means, variances = hmms.mixtures.gaussians()
    mixtures = Mixtures.of(means @ turn, variances, *hmms.mixtures[1:])
    projection = (hmms.scorer.projection @ turn).astype(np.float32)
    return hmms._replace(scorer=Scorer(projection, mixtures))


def map_speakers(passes: Passes, hmms: Hmms) -> None:
    """fMLLR: from now on, each named speaker's features are mapped towards these HMMs."""

    def speaker_map(numbers: list[int]) -> FloatArray | None:
        found = (
            Evidence.of_speaker(aligned, hmms.scorer.features(cepstra))
            for _, cepstra, aligned in passes.heard(hmms, numbers, summed=False)
        )
        first = next(found, None)
        return reduce(add, found, first).speaker_map if first else None

    speakers = [own for own in passes.by_speaker() if passes.clip(own[0]).speaker]
    maps = zip(speakers, in_parallel(speaker_map, speakers, passes.jobs), strict=True)
    passes.maps = {passes.clip(own[0]).speaker: one for own, one in maps if one is not None}
