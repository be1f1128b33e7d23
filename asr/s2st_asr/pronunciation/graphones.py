"""Letter-to-sound by an n-gram model of graphones (Bisani and Ney 2008).

A graphone is one letter with the phones it stands for: none, one or two. Viterbi training
divides each dictionary word into graphones, and a beam search finds the likeliest graphones
that spell a new word. Words are read from the end, where suffixes settle stress and so vowels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, int32, int64, offsets_of
from s2st_models.bundles import Arrays
from s2st_models.kernels import inline, kernel, step
from s2st_models.ngram.automaton import ROOT, Automaton, advance
from s2st_models.ngram.estimation import estimate
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import (
    BEGIN,
    END,
    MARKERS,
    Sentences,
    Vocabulary,
    encode_sentences,
    select_sentences,
)

ORDER = 7
ROUNDS = 4  # of Viterbi training
RAREST = 8  # a graphone seen less often marks a misprint or an abbreviation
WIDTH, BEAM = 6, 6.0  # hypotheses, and nats below the best
LETTERS = 128  # ASCII codes


class Beams(NamedTuple):
    """The hypotheses after each letter, best first."""

    score: FloatArray  # (letters + 1, WIDTH) natural logs; -inf in an empty place
    state: IntArray  # (letters + 1, WIDTH) of the n-gram model
    graphone: IntArray  # (letters + 1, WIDTH) the last one
    parent: IntArray  # (letters + 1, WIDTH) place in the beam before


@dataclass(frozen=True, eq=False)
class GraphoneModel:
    ngrams: NgramModel  # its words are a letter and its phones, such as "x K S", sorted

    def pronounce(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """The likeliest phones of ASCII words; letters that the model lacks are silent."""
        letters = _backwards(words)
        graphones = _search(self.ngrams.automaton, self._first_graphone, letters)
        sounds = [self._sounds[graphone] for graphone in graphones.tolist()]
        starts = letters.starts.tolist()
        return [
            tuple(chain.from_iterable(reversed(sounds[start:stop])))
            for start, stop in pairwise(starts)
        ]

    @cached_property
    def _sounds(self) -> list[list[str]]:
        return [graphone.split()[1:] for graphone in self.ngrams.vocabulary.words]

    @cached_property
    def _first_graphone(self) -> IntArray:
        """(LETTERS + 1,) a letter's graphones end where the next letter's begin."""
        letters = [ord(graphone[0]) for graphone in self.ngrams.vocabulary.words[len(MARKERS) :]]
        return len(MARKERS) + np.searchsorted(letters, np.arange(LETTERS + 1))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "GraphoneModel":
        return cls(NgramModel.from_arrays(arrays))


def _backwards(words: Sequence[str]) -> Sentences:
    letters = np.frombuffer("".join(word[::-1] for word in words).encode("ascii"), np.uint8)
    return Sentences(letters.astype(np.int32), offsets_of([len(word) for word in words]))


def train_graphones(entries: Sequence[tuple[str, Sequence[str]]]) -> GraphoneModel:
    """From ASCII words and their phones."""
    entries = [(word, phones) for word, phones in entries if len(phones) <= 2 * len(word)]
    letters = _backwards([word for word, _ in entries])
    phones, phone_names = encode_sentences([phones[::-1] for _, phones in entries])
    # A graphone's key is its letter and two phone ids, of which 0 is no phone.
    shape = LETTERS, len(phone_names), len(phone_names)
    counts = _first_counts(letters, phones, shape)
    for _ in range(ROUNDS):
        scores = np.log((counts + 0.01) / (counts + 0.01).sum(axis=(1, 2), keepdims=True))
        keys = np.ravel_multi_index((letters.words, *_align(scores, letters, phones)), shape)
        counts = np.bincount(keys, minlength=counts.size).reshape(shape).astype(float)

    common = counts.ravel() >= RAREST
    names = [
        " ".join([chr(letter), *(phone_names.words[phone] for phone in (second, first) if phone)])
        for letter, first, second in np.argwhere(common.reshape(shape)).tolist()
    ]
    ids = (len(MARKERS) - 1 + np.cumsum(common)).astype(np.int32)
    regular = np.flatnonzero(np.logical_and.reduceat(common[keys], letters.starts[:-1]))
    text = select_sentences(Sentences(ids[keys], letters.starts), regular)
    return GraphoneModel(estimate(text, Vocabulary(names), ORDER))


def _first_counts(letters: Sentences, phones: Sentences, shape: tuple[int, int, int]) -> FloatArray:
    """Where a word has as many phones as letters, they mostly correspond."""
    even = np.flatnonzero(np.diff(letters.starts) == np.diff(phones.starts))
    counts = np.zeros(shape)
    pairs = select_sentences(letters, even).words, select_sentences(phones, even).words
    np.add.at(counts[:, :, 0], pairs, 1)
    counts[:, 0, 0] = 0.1 * counts.sum(axis=(1, 2))
    return counts


@inline
def _phone_pair(phones: IntArray, stop: int, taken: int) -> tuple[int, int]:
    """The `taken` phones before `stop`, padded with zeros."""
    return phones[stop - taken] if taken else 0, phones[stop - 1] if taken == 2 else 0


@kernel
def _align(scores: FloatArray, letters: Sentences, phones: Sentences) -> IntArray:
    """(2, letters) the phones of each letter, in the best division of each word."""
    pairs = np.zeros((2, len(letters.words)), np.int32)
    for word in range(len(letters.starts) - 1):
        start, length = letters.starts[word], letters.starts[word + 1] - letters.starts[word]
        sounds = phones.words[phones.starts[word] : phones.starts[word + 1]]
        best = np.full((length + 1, len(sounds) + 1), -np.inf)
        choice = np.zeros(best.shape, np.int64)
        best[0, 0] = 0.0
        for i in range(length):
            for j in range(len(sounds) + 1):
                for taken in range(min(j, 2) + 1):
                    first, second = _phone_pair(sounds, j, taken)
                    score = best[i, j - taken] + scores[letters.words[start + i], first, second]
                    if score > best[i + 1, j] + 1e-9:  # ties must always fall the same way
                        best[i + 1, j], choice[i + 1, j] = score, taken
        j = len(sounds)
        for i in range(length, 0, -1):
            pairs[0, start + i - 1], pairs[1, start + i - 1] = _phone_pair(sounds, j, choice[i, j])
            j -= choice[i, j]
    return pairs


@inline
def _offer(beams: Beams, row: int, score: float, state: int, graphone: int, parent: int) -> None:
    """Sort a hypothesis in, in place of the one with its state or else of the worst."""
    place = 0
    while place < WIDTH - 1 and beams.state[row, place] != state:
        place += 1
    if score <= beams.score[row, place]:
        return
    while place and beams.score[row, place - 1] < score:
        beams.score[row, place] = beams.score[row, place - 1]
        beams.state[row, place] = beams.state[row, place - 1]
        beams.graphone[row, place] = beams.graphone[row, place - 1]
        beams.parent[row, place] = beams.parent[row, place - 1]
        place -= 1
    beams.score[row, place], beams.state[row, place] = score, state
    beams.graphone[row, place], beams.parent[row, place] = graphone, parent


@step
def _extend(model: Automaton, beams: Beams, row: int, first: int, stop: int) -> None:
    """Fill the next row, by the graphones from `first` to `stop`."""
    for place in range(WIDTH):
        beams.score[row + 1, place], beams.state[row + 1, place] = -np.inf, -1
    for parent in range(WIDTH):
        so_far, state = beams.score[row, parent], beams.state[row, parent]
        if so_far < max(beams.score[row + 1, 0] - BEAM, beams.score[row, 0] - BEAM):
            break
        if first == stop:
            _offer(beams, row + 1, so_far, state, 0, parent)
        for graphone in range(first, stop):
            score, following = advance(model, state, int32(graphone))
            if so_far + score > beams.score[row + 1, 0] - BEAM:
                _offer(beams, row + 1, so_far + score, following, graphone, parent)


@kernel
def _search(model: Automaton, first_graphone: IntArray, letters: Sentences) -> IntArray:
    """(letters,) the graphone of each letter."""
    graphones = np.zeros(len(letters.words), np.int32)
    for word in range(len(letters.starts) - 1):
        start, length = letters.starts[word], letters.starts[word + 1] - letters.starts[word]
        table = np.zeros((3, length + 2, WIDTH), np.int32)
        beams = Beams(np.full((length + 2, WIDTH), -np.inf), table[0], table[1], table[2])
        beams.score[0, 0], beams.state[0, 0] = advance(model, int32(ROOT), int32(BEGIN))
        for row in range(length):
            letter = letters.words[start + row]
            _extend(model, beams, row, first_graphone[letter], first_graphone[letter + 1])
        _extend(model, beams, length, int64(END), int64(END + 1))
        place = beams.parent[length + 1, 0]
        for row in range(length, 0, -1):
            graphones[start + row - 1], place = beams.graphone[row, place], beams.parent[row, place]
    return graphones
