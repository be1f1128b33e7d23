"""Teaching whole-word HMMs from a few examples each, with hmmlearn."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from hmmlearn.hmm import GaussianHMM

from s2st_asr.gmm.mixtures import Mixtures
from s2st_asr.gmm.model import AcousticModel
from s2st_asr.gmm.whole_words import (
    QUIET_STATES,
    WholeWordRecognizer,
    command_space,
    phone_posteriors,
)
from s2st_asr.training.corpus import Clip, Corpus
from s2st_models.arrays import FloatArray
from s2st_models.errors import S2stError

FEWEST_EXAMPLES, MOST_COMMANDS, LONGEST_EXAMPLE = 2, 200, 1500  # the last in frames
FRAMES_PER_STATE = 4
_LOUD = 0.3  # of the way from the quietest frames to the loudest
_VARIANCE_SHARE = 0.5  # of all speech's; a few examples cannot tell a state's own
_ROUNDS = 4


def train_whole_words(
    corpus: Corpus, clips: Sequence[Clip], english: AcousticModel
) -> WholeWordRecognizer:
    """Each different transcript is a command."""
    examples = defaultdict[str, list[FloatArray]](list)
    quiet = []
    for clip in clips:
        features, loudness = phone_posteriors(english.monophones, corpus.every_warp(clip))
        low, high = np.percentile(loudness, [5, 98])
        first, last = np.flatnonzero(loudness >= low + _LOUD * (high - low))[[0, -1]]
        examples[" ".join(clip.words)].append(features[first : last + 1])
        quiet += [features[: max(first, 1)], features[min(last + 1, len(features) - 1) :]]
    _check(examples, clips)
    speech = np.vstack([one for own in examples.values() for one in own])
    variance = _VARIANCE_SHARE * float(speech.var(axis=0).mean())
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # a prior lets the likelihood dip
    hmms = [_fitted(own, variance) for own in examples.values()]
    pauses = np.vstack(quiet)
    silence = pauses[:, pauses.mean(axis=0).argmax()]
    kinds = np.array_split(pauses[np.argsort(silence)], QUIET_STATES)
    means = np.vstack([[kind.mean(axis=0) for kind in kinds], *(hmm.means_ for hmm in hmms)])
    means, weights = means[:, None, None], np.ones((1, len(means), 1))
    states = Mixtures.of(means, np.full(means.shape, variance), weights, np.arange(len(means) + 1))
    stays = [np.clip(hmm.transmat_.diagonal(), 0.3, 0.9) for hmm in hmms]
    space = command_space(list(examples), stays)
    return WholeWordRecognizer(english.front_end, english.monophones, states, space)


def _check(examples: dict[str, list[FloatArray]], clips: Sequence[Clip]) -> None:
    if not 2 <= len(examples) <= MOST_COMMANDS:
        raise S2stError(
            f"there are usable recordings of {len(examples):,} different commands; "
            f"--whole-words needs 2 to {MOST_COMMANDS}"
        )
    for command, own in examples.items():
        if len(own) < FEWEST_EXAMPLES:
            raise S2stError(
                f"there is one usable recording of {command!r}; give at least {FEWEST_EXAMPLES} "
                "of each command, and better five"
            )
    if (longest := max(clips, key=lambda clip: clip.frames)).frames > LONGEST_EXAMPLE:
        raise S2stError(f"{longest.name} is too long for a command; give one in each recording")


def _fitted(examples: list[FloatArray], variance: float) -> GaussianHMM:
    """Left to right, starting from equal shares of each example."""
    lengths = list(map(len, examples))
    states = max(min(int(np.median(lengths)) // FRAMES_PER_STATE, min(lengths)), 1)
    shares = zip(*(np.array_split(example, states) for example in examples), strict=True)
    hmm = GaussianHMM(
        states,
        n_iter=_ROUNDS,
        tol=-np.inf,
        init_params="",
        params="tm",
        transmat_prior=1 + np.eye(states) + np.eye(states, k=1),
    )
    hmm.startprob_ = np.eye(states)[0]
    moves = (FRAMES_PER_STATE - 1) * np.eye(states) + np.eye(states, k=1)
    hmm.transmat_ = moves / moves.sum(axis=1, keepdims=True)
    hmm.means_ = np.array([np.vstack(share).mean(axis=0) for share in shares], np.float64)
    hmm.covars_ = np.full(hmm.means_.shape, variance)
    return hmm.fit(np.vstack(examples), lengths)
