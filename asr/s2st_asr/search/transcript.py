"""From the search's lattice to an utterance: spellings, the best words, and their confidences."""

from collections.abc import Sequence

from s2st_asr.recognizer import Speech, Utterance, Word
from s2st_models.lattice.graph import EPSILON, Arc, Lattice
from s2st_models.lattice.paths import best_path, posteriors


def spellings(lattice: Lattice) -> list[str | None]:
    """The word on each arc; None for a pause."""
    return [None if word == EPSILON else lattice.words[word] for word in lattice.word.tolist()]


def respell(lattice: Lattice, spelled: Sequence[str | None]) -> Lattice:
    """The lattice with these words on its arcs, and no others in its word list.

    A phrase becomes a chain of arcs, which share its time evenly and keep its score.
    """
    times = {(node, 0): time for node, time in enumerate(lattice.time.tolist())}
    per_word = lattice.scales.word / lattice.scales.acoustic
    columns = lattice.source, lattice.target, lattice.acoustic, lattice.language
    steps = []
    for text, source, target, acoustic, language in zip(
        spelled, *(column.tolist() for column in columns), strict=True
    ):
        *leading, last = text.split() if text else [None]
        node, duration = (source, 0), times[target, 0] - times[source, 0]
        for word in leading:
            inner = (source, len(times))  # sorts after the source and before any later node
            times[inner] = times[node] + duration / (len(leading) + 1)
            steps.append((node, inner, (word, -per_word, 0.0)))
            node = inner
        steps.append((node, (target, 0), (last, acoustic, language)))
    number = {node: position for position, node in enumerate(sorted(times))}
    arcs = (Arc(number[source], number[target], *label) for source, target, label in steps)
    return Lattice.from_arcs(arcs, [times[node] for node in number], lattice.scales)


def utterance_of(speech: Speech, lattice: Lattice) -> Utterance:
    return Utterance(speech.start, speech.end, compute_best_words(lattice), lattice)


def compute_best_words(lattice: Lattice) -> tuple[Word, ...]:
    """A word's confidence is its posterior at its middle, over all arcs (Wessel et al. 2001)."""
    starts, ends = lattice.time[lattice.source], lattice.time[lattice.target]
    posterior = posteriors(lattice)
    words = []
    for arc in best_path(lattice).arcs:
        if (word := lattice.word[arc]) != EPSILON:
            middle = (starts[arc] + ends[arc]) / 2
            agreeing = (lattice.word == word) & (starts <= middle) & (middle < ends)
            confidence = min(float(posterior[agreeing].sum()), 1.0)
            words.append(
                Word(lattice.words[word], float(starts[arc]), float(ends[arc]), confidence)
            )
    return tuple(words)
