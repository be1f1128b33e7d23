"""Word classes by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that most raises the likelihood of a class bigram model,
sum f(N(c, d)) - 2 sum f(N(c)) with f(n) = n log n. Rare words move in pools of like spelling.
"""

from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, offsets_of
from s2st_models.kernels import inline, kernel, step
from s2st_models.ngram.counts import count_ngrams
from s2st_models.vocabulary import MARKERS, Sentences, Vocabulary, select_sentences

CLASSES = 200  # the markers' own included
PASSES = 5
_RARE = 3  # sightings
_MOST_TOKENS = 4_000_000
_FIXED = len(MARKERS)
_SAMPLES = "xx", "Xx", "0"  # a word, a name and a number that no text has taught


class Neighbours(NamedTuple):
    """The words seen on one side of each word."""

    first: IntArray  # (words + 1,)
    word: IntArray  # (bigrams,)
    seen: IntArray  # (bigrams,)


class Counts(NamedTuple):
    pairs: IntArray  # (2, classes, classes) by side, the class on that side, and the class itself
    sizes: IntArray  # (classes,)
    entropy: FloatArray  # n log n, by n


def word_classes(text: Sentences, vocabulary: Vocabulary) -> tuple[IntArray, IntArray]:
    """Each word's class; and the classes of an unknown word, name and number."""
    stride = 1 + len(text.words) // _MOST_TOKENS
    text = select_sentences(text, np.arange(0, len(text.starts) - 1, stride))
    seen = np.bincount(text.words, minlength=len(vocabulary)).tolist()
    names = [
        word if count > _RARE else _pool(word)
        for word, count in zip(vocabulary.words, seen, strict=True)
    ]
    items = Vocabulary(dict.fromkeys([*names[_FIXED:], *map(_pool, _SAMPLES)]))
    item = items.encode(names)
    classes = _cluster(Sentences(item[text.words], text.starts), len(items))
    return classes[item], classes[items.encode(map(_pool, _SAMPLES))]


def _pool(word: str) -> str:
    """A name for rare words like this one; its space keeps it apart from real words."""
    if any(map(str.isdigit, word)):
        return " number"
    return " name" if word[0].isupper() else f" {word[-2:]}"


def _cluster(text: Sentences, words: int) -> IntArray:
    bigrams = count_ngrams(text, words, 2)[1]
    left, right, seen = bigrams.history, bigrams.word, bigrams.count
    sides = _neighbours(left, right, seen, words), _neighbours(right, left, seen, words)
    sizes = np.bincount(text.words, minlength=words)
    by_frequency = _FIXED + np.argsort(-sizes[_FIXED:], kind="stable")
    classes = np.arange(words, dtype=np.int32)
    classes[by_frequency] = _FIXED + np.arange(len(by_frequency)) % (CLASSES - _FIXED)

    pairs = np.zeros((CLASSES, CLASSES), np.int32)
    np.add.at(pairs, (classes[left], classes[right]), seen.astype(np.int32))
    n = np.arange(2 * seen.sum() + 1)
    counts = Counts(
        np.stack([pairs.T, pairs]).copy(),
        np.bincount(classes[text.words], minlength=CLASSES),
        n * np.log(np.maximum(n, 1)),
    )
    around, gains = np.zeros((2, CLASSES), np.int32), np.zeros(CLASSES)
    _exchange(np.tile(by_frequency, PASSES), sizes, sides, classes, counts, around, gains)
    return classes


def _neighbours(word: IntArray, other: IntArray, seen: IntArray, words: int) -> Neighbours:
    order = np.argsort(word)
    return Neighbours(offsets_of(np.bincount(word, minlength=words)), other[order], seen[order])


@kernel
def _exchange(
    turns: IntArray,
    sizes: IntArray,
    sides: tuple[Neighbours, Neighbours],
    classes: IntArray,
    counts: Counts,
    around: IntArray,
    gains: FloatArray,
) -> None:
    for word in turns:
        doubled = _survey(sides, classes, word, around)
        _move(counts, classes[word], around, doubled, sizes[word], -1)
        classes[word] = _best_class(counts, around, doubled, sizes[word], gains)
        _move(counts, classes[word], around, doubled, sizes[word], 1)


@step
def _survey(
    sides: tuple[Neighbours, Neighbours], classes: IntArray, word: int, around: IntArray
) -> int:
    """Count the classes after and before a word; return how often it follows itself."""
    doubled = 0
    for side, neighbours in enumerate(sides):
        for other in range(CLASSES):
            around[side, other] = 0
        for bigram in range(neighbours.first[word], neighbours.first[word + 1]):
            if neighbours.word[bigram] == word:
                doubled = neighbours.seen[bigram]
            else:
                around[side, classes[neighbours.word[bigram]]] += neighbours.seen[bigram]
    return doubled


@inline
def _move(counts: Counts, own: int, around: IntArray, doubled: int, size: int, sign: int) -> None:
    counts.sizes[own] += sign * size
    for side in range(2):
        counts.pairs[side, own, own] += sign * doubled
        for other in range(CLASSES):
            if around[side, other]:
                counts.pairs[side, other, own] += sign * around[side, other]
                counts.pairs[1 - side, own, other] += sign * around[side, other]


@step
def _best_class(
    counts: Counts, around: IntArray, doubled: int, size: int, gains: FloatArray
) -> int:
    f = counts.entropy
    for own in range(CLASSES):  # a class's bigram with itself is changed from both sides
        n, after, before = counts.pairs[0, own, own], around[0, own], around[1, own]
        gains[own] = f[n + after + before + doubled] - f[n + after] - f[n + before] + f[n]
        gains[own] -= 2 * (f[counts.sizes[own] + size] - f[counts.sizes[own]])
    for side in range(2):
        for other in range(CLASSES):
            if around[side, other]:
                row, added = counts.pairs[side, other], np.uint32(around[side, other])
                for own in range(CLASSES):
                    gains[own] += f[np.uint32(row[own]) + added] - f[np.uint32(row[own])]
    best = _FIXED
    for own in range(_FIXED, CLASSES):
        best = own if gains[own] > gains[best] else best
    return best
