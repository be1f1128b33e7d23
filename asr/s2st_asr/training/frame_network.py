"""Training the frame network on aligned senones. It hears each clip in a new voice every time."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from s2st_asr.alignment.aligner import Hmms
from s2st_asr.gmm.features import CEPSTRA, WARPS
from s2st_asr.gmm.frame_network import INPUTS, FrameNetwork
from s2st_asr.training.passes import Passes
from s2st_models.arrays import FloatArray, IntArray
from s2st_models.neural import Adam, Perceptron, softmax_errors
from s2st_models.progress import task

HIDDEN = (384, 384, 384, 192)
FRAMES, EPOCHS = (360_000, 720_000), (5, 8)  # an hour of speech has little more to teach after five
RATE = 3e-3
REFRESHING_RATE = 4e-4  # for one more epoch, on other speech
_DECAY = 0.1
_SHARDS, _SHARD = 2, 256  # a batch is always cut the same way, on any number of cores
_SHUFFLED_FRAMES = 100_000
_DISTORTION, _SHIFT, _TEMPOS = 0.05, 0.15, (0.8, 1.25)


def train_network(passes: Passes, hmms: Hmms, start: FrameNetwork | None = None) -> FrameNetwork:
    labels = passes.each(hmms, lambda heard: heard.aligned.occupation.senone.astype(np.int16))
    network = _copy(start) if start else _new_network(passes, labels, hmms.mixtures.senones)
    frames = sum(map(len, labels.values()))
    epochs = 1 if start else round(np.interp(frames, FRAMES, EPOCHS))
    rate, random = REFRESHING_RATE if start else RATE, np.random.default_rng(epochs)
    batch = _SHARDS * _SHARD
    adam = Adam(network.perceptron.layers, rate, epochs * frames // batch, _DECAY)
    pool = ThreadPoolExecutor(min(passes.jobs, _SHARDS))
    with task("Training the network", epochs * frames) as advance, pool:
        for _ in range(epochs):
            clips = random.permutation(list(labels))
            for some in filter(len, np.array_split(clips, 1 + frames // _SHUFFLED_FRAMES)):
                inputs = np.vstack([_disguised(network, passes, clip, random) for clip in some])
                wanted = np.concatenate([labels[clip] for clip in some])
                order = random.permutation(len(wanted))[: len(wanted) // batch * batch]
                learn = partial(_gradients, network.perceptron, inputs, wanted)
                for shards in order.reshape(-1, _SHARDS, _SHARD):
                    adam.step(list(map(np.add, *pool.map(learn, shards))))
                advance(len(wanted))
    return network


def _new_network(passes: Passes, labels: Mapping[int, IntArray], senones: int) -> FrameNetwork:
    seen = 1 + sum(np.bincount(own, minlength=senones) for own in labels.values())
    variance = np.mean([passes.cepstra(clip).var(axis=0) for clip in labels], axis=0)
    perceptron = Perceptron.random([INPUTS, *HIDDEN, senones], seed=0)
    return FrameNetwork(
        perceptron, np.sqrt(variance), np.log(seen / np.sum(seen), dtype=np.float32)
    )


def _copy(network: FrameNetwork) -> FrameNetwork:
    return network._replace(perceptron=Perceptron([a.copy() for a in network.perceptron.layers]))


def _disguised(
    network: FrameNetwork, passes: Passes, clip: int, random: np.random.Generator
) -> FloatArray:
    """Under a neighbouring warp, a random map of the cepstra, and another tempo."""
    warp = np.clip(passes.warps[clip] + random.integers(-1, 2), 0, len(WARPS) - 1)
    x = passes.corpus.cepstra(passes.clip(clip), int(warp)) / network.deviations
    x = (
        x
        + x @ random.normal(0, _DISTORTION, (CEPSTRA, CEPSTRA))
        + random.normal(0, _SHIFT, CEPSTRA)
    )
    return network.inputs((x * network.deviations).astype(np.float32), random.uniform(*_TEMPOS))


def _gradients(
    perceptron: Perceptron, inputs: FloatArray, wanted: IntArray, rows: IntArray
) -> list[FloatArray]:
    values = perceptron.activations(inputs[rows])
    return perceptron.gradients(values, softmax_errors(values[-1], wanted[rows])[0])[1:]
