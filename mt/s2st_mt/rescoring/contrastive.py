"""Training a network that predicts a word from others by noise contrast (Mnih and Teh 2012)."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import kernel
from s2st_models.neural import Adam, Perceptron
from s2st_models.progress import task

EMBEDDING, HIDDEN, OUTPUT = 32, 256, 64
TOKENS_TO_SEE, FEWEST_EPOCHS, MOST_EPOCHS = 15_000_000, 2, 6
_RATE, _DECAY, _NOISE, _SHARDS, _SHARD = 6e-3, 0.1, 256, 2, 512


class Network(NamedTuple):
    embeddings: FloatArray  # (source words + target words, EMBEDDING)
    outputs: FloatArray  # (target words, OUTPUT)
    biases: FloatArray  # (target words, 1)
    perceptron: Perceptron


def train_network(examples: IntArray, source_words: int, target_words: int, jobs: int) -> Network:
    random = np.random.default_rng(0)
    seen = np.bincount(examples[:, -1], minlength=target_words) + 1
    noise = seen**0.75 / (seen**0.75).sum()
    network = Network(
        random.normal(0, 0.3, (source_words + target_words, EMBEDDING)).astype(np.float32),
        random.normal(0, 0.05, (target_words, OUTPUT)).astype(np.float32),
        np.log(seen / seen.sum(), dtype=np.float32)[:, None],
        Perceptron.random([(examples.shape[1] - 1) * EMBEDDING, HIDDEN, OUTPUT], seed=0),
    )
    epochs = int(np.clip(round(TOKENS_TO_SEE / len(examples)), FEWEST_EPOCHS, MOST_EPOCHS))
    batches = -(-len(examples) // (_SHARDS * _SHARD))
    embedded = Adam(network[:2], 2 * _RATE, epochs * batches, _DECAY)
    biases = Adam(network[2:3], _RATE, epochs * batches)
    layers = Adam(network.perceptron.layers, _RATE / 2, epochs * batches, _DECAY)
    offsets = np.log(_NOISE * noise, dtype=np.float32)
    with (
        task("Training the joint model", epochs * batches) as advance,
        ThreadPoolExecutor(min(jobs, _SHARDS)) as pool,
    ):
        for _ in range(epochs):
            order = np.resize(random.permutation(len(examples)), (batches, _SHARDS, _SHARD))
            for shards, false in zip(
                order, random.choice(target_words, (batches, _NOISE), p=noise), strict=True
            ):
                learn = partial(_gradients, network, offsets, false)
                inputs, words, *found = zip(*pool.map(learn, examples[shards]), strict=True)
                input_rows, by_input = _summed_by_row(np.concatenate(inputs), np.vstack(found[0]))
                word_rows, by_word = _summed_by_row(np.concatenate(words), np.vstack(found[1]))
                embedded.step([by_input, by_word[:, :-1].copy()], [input_rows, word_rows])
                biases.step([by_word[:, -1:].copy()], [word_rows])
                layers.step([np.add(*shares) for shares in found[2:]])
                advance(1)
    return network


def _gradients(
    network: Network, offsets: FloatArray, false: IntArray, examples: IntArray
) -> list[np.ndarray]:
    """The rows of embeddings and outputs that were used; their gradients, and the layers'."""
    inputs, true = examples[:, :-1].ravel(), examples[:, -1]
    values = network.perceptron.activations(network.embeddings[inputs].reshape(len(true), -1))
    states = np.column_stack([values[-1], np.ones(len(true), np.float32)])
    words = np.concatenate([true, false])
    outputs = np.column_stack([network.outputs[words], network.biases[words, 0] - offsets[words]])
    own, others = outputs[: len(true)], outputs[len(true) :]
    # Each error is the sigmoid of a score, less 1 for the word that was really there.
    true_errors = np.tanh(np.einsum("ij,ij->i", states, own) / 2)[:, None] / 2 - 0.5
    false_errors = np.tanh(states @ others.T / 2) / 2 + 0.5
    errors = (true_errors * own + false_errors @ others)[:, :-1]
    first, *layers = network.perceptron.gradients(values, errors)
    by_input = (first @ network.perceptron.layers[0][:-1].T).reshape(len(inputs), -1)
    return [
        inputs,
        words,
        by_input,
        np.vstack([true_errors * states, false_errors.T @ states]),
        *layers,
    ]


@kernel
def _summed_by_row(rows: IntArray, values: FloatArray) -> tuple[IntArray, FloatArray]:
    place, distinct = np.full(rows.max() + 1, -1), np.empty(len(rows), np.int64)
    sums, count = np.zeros(values.shape, np.float32), 0
    for number, row in enumerate(rows):
        if place[row] < 0:
            place[row], distinct[count], count = count, row, count + 1
        total, own = sums[place[row]], values[number]
        for column in range(len(own)):
            total[column] += own[column]
    return distinct[:count], sums[:count]
