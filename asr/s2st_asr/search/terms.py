"""Hearing the user's own terms, with no retraining.

They make a small prefix tree of their own, joined to the network at its junctions. The language
model takes each for its unknown word, whose probability they share evenly, with a bonus. The
bonus can outweigh the audio, so each term on the best path is then verified against the words that
it replaced.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice, product
from math import log
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.pronunciation.terms import Word, pronunciations
from s2st_asr.search.decoder import SearchOptions, SearchSpace
from s2st_asr.search.lexicon import Entry, Lexicon
from s2st_asr.search.network import SAME, Network
from s2st_asr.search.transcript import compute_best_words
from s2st_models.arrays import BoolArray, IntArray
from s2st_models.collection import garbage_collection_paused
from s2st_models.lattice.graph import Lattice
from s2st_models.lattice.paths import best_path, node_scores
from s2st_models.vocabulary import UNKNOWN
from s2st_models.wordlist import WordList

Units: TypeAlias = tuple[int, ...]

MOST_VARIANTS = 8  # of one phrase, whose words' variants multiply
FEWEST_SHARES = 300  # a short list does not make its terms likelier than everyday words
# A term must lead by this multiple of its acoustic deficit against words of confidence 1.
DEFICIT_WEIGHT = 4.0


@garbage_collection_paused()
def term_units(
    words: WordList,
    pronouncer: Pronouncer,
    variants: Callable[[Word], Sequence[Units]],
    gap: Units = (),
) -> dict[str, list[Units]]:
    """The ways to say each term, by its lower-case text, from the `variants` of its words."""
    terms: dict[str, list[Units]] = {}
    for term in pronunciations(words.terms, pronouncer):
        choices = islice(product(*map(variants, term)), MOST_VARIANTS)
        ways = [reduce(lambda said, more: said + gap + more, units) for units in choices if units]
        terms.setdefault(" ".join(word.text for word in term), []).extend(ways)
    return terms


@garbage_collection_paused()
def with_terms(
    space: SearchSpace,
    terms: Mapping[str, Sequence[Units]],
    compile_words: Callable[[Lexicon], Network],
    junctions: int,
    options: SearchOptions,
) -> SearchSpace:
    """The space that also hears these terms."""
    entries = [Entry(units, n) for n, ways in enumerate(terms.values()) for units in ways if units]
    if not entries:
        return space
    states, arcs = compile_words(Lexicon(entries, len(terms)))
    first_term = get_first_term_id(space)
    arcs = arcs.copy()
    span = arcs["span"]
    span[:] = np.select([span == SAME, span < len(terms)], [SAME, first_term + span], UNKNOWN)
    share = _compute_term_log_weight(len(terms), options)
    arcs["weight"][: states["first"][junctions]] += options.weights.language * share
    return replace(
        space,
        network=space.network.joined(Network(states, arcs), junctions),
        words=[*space.words, *[""] * len(space.lookahead.ranges), *terms],
    )


def reject_unsupported_terms(
    lattice: Lattice, space: SearchSpace, options: SearchOptions
) -> Lattice:
    """Return `lattice` without the term arcs that won against acoustically better words."""
    first_term_id = get_first_term_id(space)
    if (term_count := len(space.words) - first_term_id) <= 0:
        return lattice
    entry_weight = options.weights.language * _compute_term_log_weight(term_count, options)
    while (pruned := _remove_first_unsupported(lattice, first_term_id, entry_weight)) is not None:
        lattice = pruned
    return lattice


def _remove_first_unsupported(
    lattice: Lattice, first_term_id: int, entry_weight: float
) -> Lattice | None:
    """Return `lattice` without the first unsupported term of its best path; None if it has none.

    `entry_weight` is the part of a term arc's acoustic score that does not come from the audio.
    """

    def score_audio(graph: Lattice, arcs: IntArray) -> float:
        term_count = np.count_nonzero(graph.word[arcs] >= first_term_id)
        total = graph.acoustic[arcs].sum(dtype=np.float64) - entry_weight * term_count
        return graph.scales.acoustic * float(total)

    is_term, path = lattice.word >= first_term_id, best_path(lattice)
    starts, ends = lattice.time[lattice.source], lattice.time[lattice.target]
    for arc in path.arcs[is_term[path.arcs]]:
        overlaps = _overlaps(starts, ends, starts[arc], ends[arc])
        if (alternatives := _remove_arcs(lattice, is_term & overlaps)) is None:
            continue
        other_path = best_path(alternatives)
        deficit = score_audio(alternatives, other_path.arcs) - score_audio(lattice, path.arcs)
        confidence = _compute_min_confidence(alternatives, starts[arc], ends[arc])
        if path.score - other_path.score < DEFICIT_WEIGHT * confidence * deficit:
            return _remove_arcs(lattice, overlaps & (lattice.word == lattice.word[arc]))
    return None


def _compute_min_confidence(lattice: Lattice, start: float, end: float) -> float:
    """Return the lowest confidence of the best words in `[start, end]`; the unknown word has 0."""
    confidences = [
        word.confidence * (word.text != lattice.words[UNKNOWN])
        for word in compute_best_words(lattice)
        if _overlaps(word.start, word.end, start, end)
    ]
    return min(confidences, default=0.0)


def _overlaps(starts: ArrayLike, ends: ArrayLike, start: float, end: float) -> BoolArray:
    """Return whether each interval shares over half of the shorter one with `[start, end]`."""
    shared = np.minimum(ends, end) - np.maximum(starts, start)
    return np.asarray(2 * shared > np.minimum(np.subtract(ends, starts), end - start))


def _remove_arcs(lattice: Lattice, is_removed: BoolArray) -> Lattice | None:
    """Return the paths of `lattice` that avoid the arcs `is_removed`; None if there are none."""
    masked = replace(lattice, acoustic=np.where(is_removed, np.float32(-np.inf), lattice.acoustic))
    forward, backward = node_scores(masked, summed=False)
    is_connected = np.isfinite(forward[lattice.source] + backward[lattice.target]) & ~is_removed
    return lattice.keep(is_connected) if is_connected.any() else None


def get_first_term_id(space: SearchSpace) -> int:
    return len(space.language_model.vocabulary) + len(space.lookahead.ranges)


def _compute_term_log_weight(term_count: int, options: SearchOptions) -> float:
    return options.term_bonus - log(max(term_count, FEWEST_SHARES))
