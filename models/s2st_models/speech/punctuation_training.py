"""Learning punctuation from written text, by logistic regression with AdaGrad."""

import numpy as np

from s2st_models.arrays import BoolArray, FloatArray, IntArray
from s2st_models.kernels import kernel
from s2st_models.speech.punctuation import (
    CLASS_SLOTS,
    COMMA,
    GAP,
    MARGIN,
    NOTHING,
    ROWS,
    SENTENCE,
    STEP,
    STOP,
    Punctuator,
    row_of,
    word_hashes,
    word_views,
)
from s2st_models.text.sentences import ENDINGS
from s2st_models.text.tokens import is_word
from s2st_models.vocabulary import Sentences, Vocabulary, select_sentences

_MOST_TOKENS = 5_000_000
_RUN_ON = 0.8  # the share of sentences that are joined to the one before, as if said in one breath
_PLAIN_GAPS = 0.5  # the share of gaps without a mark that are learned from; the odds are corrected
_RATE = 0.09


def is_written(text: Sentences, vocabulary: Vocabulary) -> BoolArray:
    """Which lines end as sentences do."""
    return np.isin(text.words[text.starts[1:] - 1], vocabulary.encode(ENDINGS))


def train_punctuator(text: Sentences, vocabulary: Vocabulary, classes: IntArray) -> Punctuator:
    """Learn from the lines that end as sentences do; `classes` has each word's, below 256."""
    random = np.random.default_rng(0)
    text = select_sentences(text, random.permutation(np.flatnonzero(is_written(text, vocabulary))))
    tokens = text.words[:_MOST_TOKENS]
    spoken = np.flatnonzero(np.array([is_word(word) for word in vocabulary.words])[tokens])

    def follows(marks: str | frozenset[str]) -> BoolArray:
        """For each spoken word and for the end, whether such a mark lies in the gap before."""
        seen = np.cumsum(np.isin(tokens, vocabulary.encode(marks), kind="table"))
        return np.diff(seen[spoken], prepend=0, append=seen[-1]) > 0

    stops, asked = follows(ENDINGS), follows("?")
    stops[[0, -1]] = True
    labels = np.where(stops, STOP, COMMA * follows(",;:"))[:-1]
    class_table = _class_table(vocabulary, classes, np.bincount(tokens, minlength=len(vocabulary)))
    views = word_views(vocabulary.words, class_table).take(tokens[spoken], axis=0)
    model = np.zeros((ROWS, 4), np.float32)

    pauses = stops[:-1] & (random.random(len(spoken)) > _RUN_ON)
    spaced, at = _with_margins(views, pauses)
    chosen = np.flatnonzero(
        ~pauses & ((labels != NOTHING) | (random.random(len(at)) < _PLAIN_GAPS))
    )
    _learn(
        spaced, GAP, np.column_stack([at[chosen]] * 2), labels[chosen], -np.log(_PLAIN_GAPS), model
    )

    spaced, at = _with_margins(views, stops[:-1])
    bounds = np.flatnonzero(stops)
    anchors = np.column_stack([at[bounds[:-1]], at[bounds[1:] - 1] + 1])
    for _ in range(2):
        _learn(spaced, SENTENCE, anchors, asked[bounds[1:]].astype(np.int64), 0.0, model)
    return Punctuator(np.clip(np.rint(model[:, :2] / STEP), -127, 127).astype(np.int8), class_table)


def _class_table(vocabulary: Vocabulary, classes: IntArray, seen: IntArray) -> IntArray:
    """Of words with one slot the commonest wins. Those seen once are left to stand for unknowns."""
    table, words = np.zeros(CLASS_SLOTS, np.uint8), np.argsort(seen, kind="stable")
    words = words[seen[words] > 1]
    table[word_hashes(vocabulary.decode(words)) % CLASS_SLOTS] = classes[words]
    return table


def _with_margins(views: IntArray, opens: BoolArray) -> tuple[IntArray, IntArray]:
    """The words with a margin before each that opens a stretch, and where each word went."""
    at = np.arange(len(views)) + MARGIN * (1 + np.cumsum(opens))
    spaced = np.zeros((at.max(initial=0) + 1 + MARGIN, views.shape[1]), np.int64)
    spaced[at] = views
    return spaced, at


@kernel
def _learn(
    views: IntArray,
    patterns: IntArray,
    anchors: IntArray,
    labels: IntArray,
    offset: float,
    model: FloatArray,
) -> None:
    """A row of the model has two weights, then the sums of their squared gradients."""
    rows = np.empty(len(patterns), np.int64)
    for example, label in enumerate(labels):
        for number, pattern in enumerate(patterns):
            rows[number] = row_of(views, pattern, anchors[example])
        first = second = offset
        for row in rows:
            first, second = first + model[row, 0], second + model[row, 1]
        first, second = np.exp(first), np.exp(second)
        total = 1 + first + second
        for column, error in enumerate(
            ((label == 1) - first / total, (label == 2) - second / total)
        ):
            if abs(error) > 0.01:
                for row in rows:
                    model[row, 2 + column] += error * error
                    model[row, column] += _RATE * error / np.sqrt(model[row, 2 + column] + 0.1)
