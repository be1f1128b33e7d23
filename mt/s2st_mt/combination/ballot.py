"""One line's confusion networks as a lattice, with the systems' votes on its words and n-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s2st_models.arrays import FloatArray, IntArray
from s2st_models.kernels import inline, kernel
from s2st_models.lattice.graph import EPSILON
from s2st_models.vocabulary import BEGIN, END
from s2st_mt.combination.networks import Likeness, confusion_network
from s2st_mt.search.coverage import mix

ORDER = 4
BY_SYSTEM = {"vote": 0.0, "ngrams": 0.0, "skeleton": 0.0}  # how far each is trusted above the rest
SHARED = {
    "votes": 1.0,  # the share of systems that have a word, or none, in its column
    **{f"agreed_{order}": 0.6 for order in range(2, ORDER + 1)},  # that have the n-gram anywhere
    **{f"seen_{order}": 0.2 for order in range(2, ORDER + 1)},  # whether any has it
    "words": -1.0,
    "lm": 0.02,  # a trigram model of all the hypotheses
}
VOTES, AGREED, SEEN, WORDS, LM = 0, 1, ORDER, len(SHARED) - 2, len(SHARED) - 1


def starting_weights(systems: int) -> FloatArray:
    return np.append(list(SHARED.values()), np.repeat(list(BY_SYSTEM.values()), systems))


class Ballot(NamedTuple):
    """Node 0 leads into each network, and each ends in an arc to the last node."""

    source: IntArray  # (arcs,) rising
    target: IntArray  # (arcs,)
    word: IntArray  # (arcs,) or EPSILON
    arc_features: FloatArray  # (arcs, features)
    keys: IntArray  # (ngrams,) sorted hashes of the hypotheses' n-grams
    ngram_features: FloatArray  # (ngrams, features)


def ballot_of(hypotheses: Sequence[IntArray], likeness: Likeness, reorders: bool) -> Ballot:
    """An empty hypothesis abstains; at least one must not."""
    systems, voters = len(hypotheses), np.flatnonzero(list(map(len, hypotheses)))
    say = np.isin(np.arange(systems), voters) / len(voters)
    vote, ngrams, skeleton = len(SHARED) + systems * np.arange(len(BY_SYSTEM))
    parts, node, width = [], 1, len(starting_weights(systems))
    for first in voters.tolist():
        network = confusion_network(hypotheses, first, likeness, reorders)
        column, system = np.nonzero(np.broadcast_to(say > 0, network.shape))
        choices, arc = np.unique(column << 32 | network[column, system] + 1, return_inverse=True)
        features = np.zeros((len(choices) + 2, width), np.float32)
        features[0, skeleton + first] = 1
        features[1 + arc, vote + system] = say[system]
        word = np.concatenate([[EPSILON], (choices & 0xFFFFFFFF) - 1, [END]])
        source = np.concatenate([[0], node + (choices >> 32), [node + len(network)]])
        parts.append((source, np.append(node, source[1:] + 1), word, features))
        node += len(network) + 1
    source, target, word, features = map(np.concatenate, zip(*parts, strict=True))
    target[word == END] = node
    features[:, VOTES], features[:, WORDS] = features[:, vote:ngrams].sum(axis=1), word > END
    order = np.argsort(source, kind="stable")

    found = [_ngram_keys(hypotheses[system]) for system in voters.tolist()]
    keys, row = np.unique(np.concatenate([own.ravel() for own in found]), return_inverse=True)
    system = voters.repeat([own.size for own in found])
    length = np.arange(len(row)) % (ORDER - 1)
    votes = np.zeros((len(keys), width), np.float32)
    votes[row, ngrams + system] = say[system]
    votes[row, AGREED + length], votes[row, SEEN + length] = votes.sum(axis=1)[row], 1
    return Ballot(source[order], target[order], word[order], features[order], keys, votes)


@inline
def extend_keys(earlier: IntArray, word: int, keys: IntArray) -> None:
    """The hashes of the last 1 to ORDER words, from those before the last came."""
    for length in range(ORDER - 1, 0, -1):
        keys[length] = mix(earlier[length - 1], word)
    keys[0] = mix(0, word)


@inline
def opening_keys(keys: IntArray) -> None:
    for _ in range(ORDER):
        extend_keys(keys, BEGIN, keys)


@kernel
def _ngram_keys(words: IntArray) -> IntArray:
    """(words + 1, ORDER - 1) the hashes of the n-grams that end with each word or the end."""
    keys, found = np.zeros(ORDER, np.int64), np.empty((len(words) + 1, ORDER - 1), np.int64)
    opening_keys(keys)
    for position in range(len(words) + 1):
        extend_keys(keys, words[position] if position < len(words) else END, keys)
        for length in range(1, ORDER):
            found[position, length - 1] = keys[length]
    return found
