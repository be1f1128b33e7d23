"""A neural joint model (Devlin et al. 2014), whose raw scores are log probabilities.

It predicts each target word from those before it, and a window of the source around its link.
"""

from typing import TYPE_CHECKING, Self

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, within
from s2st_models.bundles import Arrays, part, prefixed, require
from s2st_models.kernels import kernel
from s2st_models.neural import Perceptron
from s2st_models.vocabulary import BEGIN, END, MARKERS, UNKNOWN, Sentences
from s2st_mt.phrases.bitext import UNLINKED
from s2st_mt.rescoring.contrastive import train_network
from s2st_mt.rescoring.hypotheses import Hypotheses
from s2st_mt.rescoring.scorer import Scorer

if TYPE_CHECKING:
    from s2st_mt.adaptation.corpus import Corpus

HISTORY, REACH = 3, 3  # target words before; source words on either side
INPUTS = HISTORY + 2 * REACH + 1
WORDS = 16_000  # on each side; the rest are unknown
_MOST_WORDS, _FAULT = 50_000_000, "its joint model does not fit together"
_LEVELS = 6  # to a standard deviation, as the weights are stored


class Joint(Scorer):
    features = ("joint",)

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        scales = arrays["scales"] / 1e6
        self._embeddings, self._outputs, self._biases = (
            (arrays[name] * scale).astype(np.float32)
            for name, scale in zip(("embeddings", "outputs", "biases"), scales, strict=False)
        )
        layers = part("layers", arrays)
        scaled = {name: layers[name] * scales[3 + int(name)] for name in layers}
        width = self._outputs.shape[1]
        self._perceptron = Perceptron.from_arrays(scaled, INPUTS * self._embeddings.shape[1], width)
        lists = [arrays[name] for name in ("source_words", "target_words")]
        require(all(own.ndim == 1 and within(own, 0, _MOST_WORDS) for own in lists), _FAULT)
        self._ranks = list(map(_ranks, lists))
        sizes = [len(MARKERS) + len(own) for own in lists]
        fits = self._outputs.shape[:-1] == self._biases.shape == (sizes[1],)
        require(fits and self._embeddings.shape[:-1] == (sum(sizes),), _FAULT)

    @classmethod
    def train(cls, corpus: "Corpus") -> Self:
        sides = zip((corpus.source, corpus.stream(0)), corpus.base.vocabularies, strict=True)
        words = [_commonest(text, len(known)) for text, known in sides]
        examples = _examples(
            list(map(_ranks, words)), corpus.source, corpus.stream(0), corpus.bitext.target.low
        )
        sources, targets = (len(MARKERS) + len(own) for own in words)
        network = train_network(examples, sources, targets, corpus.jobs)
        weights = [
            network.embeddings,
            network.outputs,
            network.biases[:, 0],
            *network.perceptron.layers,
        ]
        steps = [
            one.std() / _LEVELS / (1 if number < 2 else 4) for number, one in enumerate(weights)
        ]
        embeddings, outputs, biases, *layers = (
            np.rint(one / step).astype(np.int16) for one, step in zip(weights, steps, strict=True)
        )
        arrays = {"embeddings": embeddings, "outputs": outputs, "biases": biases}
        arrays |= {"source_words": words[0], "target_words": words[1]}
        arrays["scales"] = np.rint(1e6 * np.array(steps)).astype(np.int32)
        return cls(arrays | prefixed("layers", Perceptron(layers).to_arrays()))

    def score(self, hypotheses: Hypotheses) -> FloatArray:
        source, target = hypotheses.source, hypotheses.target
        examples = _examples(self._ranks, source, target, hypotheses.linked)
        first, which = _distinct(examples)
        inputs = self._embeddings[examples[first, :-1]].reshape(len(first), -1)
        wanted, states = examples[first, -1], self._perceptron.activations(inputs)[-1]
        scores = np.einsum("ij,ij->i", states, self._outputs[wanted]) + self._biases[wanted]
        firsts = target.starts[:-1] + np.arange(len(target.starts) - 1)
        return np.add.reduceat(scores.round(3)[which], firsts, dtype=np.float64)[None]


def _commonest(text: Sentences, vocabulary_size: int) -> IntArray:
    seen = np.bincount(text.words, minlength=vocabulary_size)[:vocabulary_size]
    seen[: len(MARKERS)] = 0
    words = np.argsort(-seen, kind="stable")[:WORDS]
    return np.sort(words[seen[words] > 1]).astype(np.int32)


def _ranks(words: IntArray) -> IntArray:
    """The network's number for each word; the last stands for all beyond."""
    ranks = np.full(int(words.max(initial=END)) + 2, UNKNOWN, np.int32)
    ranks[words] = len(MARKERS) + np.arange(len(words))
    return ranks


def _examples(
    ranks: list[IntArray], source: Sentences, target: Sentences, linked: IntArray
) -> IntArray:
    """(target words and ends, INPUTS + 1) rows of embeddings, and then the word to predict."""
    source, target = (
        text._replace(words=own.take(text.words, mode="clip"))
        for own, text in zip(ranks, (source, target), strict=True)
    )
    return _windows(source, target, linked.astype(np.int64), max(int(ranks[0].max()), END) + 1)


@kernel
def _windows(source: Sentences, target: Sentences, linked: IntArray, shift: int) -> IntArray:
    """An unlinked word goes with the next one that is linked."""
    rows = np.empty((len(target.words) + len(target.starts) - 1, INPUTS + 1), np.int32)
    for one in range(len(target.starts) - 1):
        first, stop = target.starts[one], target.starts[one + 1]
        low, centre = source.starts[one], source.starts[one + 1]
        for token in range(stop, first - 1, -1):
            row = rows[token + one]
            centre = linked[token] if token < stop and linked[token] != UNLINKED else centre
            for back in range(1, HISTORY + 1):
                row[back - 1] = shift + (
                    target.words[token - back] if token - back >= first else BEGIN
                )
            for column, place in enumerate(range(centre - REACH, centre + REACH + 1)):
                is_inside = low <= place < source.starts[one + 1]
                row[HISTORY + column] = (
                    source.words[place] if is_inside else BEGIN if place < low else END
                )
            row[INPUTS] = target.words[token] if token < stop else END
    return rows


def _distinct(rows: IntArray) -> tuple[IntArray, IntArray]:
    """One of each distinct row, and for each row which of those it is."""
    codes = np.random.default_rng(0).integers(1 << 62, size=rows.shape[1])
    _, which = np.unique(rows @ codes, return_inverse=True)
    first = np.empty(which.max() + 1, np.int64)
    first[which] = np.arange(len(rows))
    return first, which
