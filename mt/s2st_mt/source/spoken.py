"""Making a recogniser's lattice say its sentences as they are written.

A scribe has written the best path down. The other paths share its marks at the nodes that they
share with it, give way where it has a number, a term, a negation or a repetition, and may skip its
disfluencies.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from s2st_models.languages import language_of
from s2st_models.lattice.determinization import determinize
from s2st_models.lattice.graph import EPSILON, Arc, Lattice, Scales
from s2st_models.lattice.paths import prune
from s2st_models.lattice.trimming import trimmed_lattice
from s2st_models.speech.disfluencies import find_repetitions
from s2st_models.speech.sentence import Kind, Sentence
from s2st_models.text.tokens import is_word, tokenize

BEAM = 4.0  # nats; translation scores hardly ever overturn a larger difference
DISFLUENT = "\0"  # follows a word that may be left out; no token holds one
_ARCS_PER_WORD, _SPARE_ARCS = 6, 40


def sentence_lattices(
    lattice: Lattice | None,
    sentences: Sequence[Sentence],
    language: str,
    usual_form: Callable[[str], str],
) -> Iterator[Lattice]:
    """A lattice for each sentence of the best path; with no lattice, that is the only path."""
    heard = [word for sentence in sentences for unit in sentence.units for word in unit.heard]
    most_arcs = _ARCS_PER_WORD * len(heard) + _SPARE_ARCS
    path = None
    if lattice and (graph := _word_graph(prune(lattice, BEAM), language, most_arcs)):
        path = _follow(leaving := _arcs_by_node(graph, usual_form), heard)
    if path is None:
        path = _follow(leaving := _arcs_by_node(Lattice.from_words(heard), usual_form), heard)
    assert path is not None
    remaining = iter(path)
    for sentence in sentences:
        written = _rewritten(leaving, remaining, sentence, language_of(language).negations)
        if EPSILON in written.word:
            written = determinize(written, 2 * BEAM, 2 * most_arcs) or Lattice.from_words(
                sentence.tokens
            )
        yield written


def _word_graph(lattice: Lattice, language: str, most_arcs: int) -> Lattice | None:
    """One path for each sequence of bare words. Kaldi's lattices mostly are that already."""
    labels = list(zip(lattice.source.tolist(), lattice.word.tolist(), strict=True))
    is_bare = all(word.isalpha() and word.islower() for word in lattice.words)
    is_plain = is_bare and lattice.scales == Scales() and EPSILON not in lattice.word
    if is_plain and len(set(labels)) == len(labels) <= most_arcs:
        return lattice
    return determinize(_bare_words(lattice, language), BEAM, most_arcs)


def _bare_words(lattice: Lattice, language: str) -> Lattice:
    """One arc for each word token, in lower case, with marks left out and the scales applied."""
    arcs, new_nodes = [], count(lattice.nodes)
    acoustic = lattice.scales.acoustic * lattice.acoustic.astype(np.float64)
    columns = lattice.source, lattice.target, lattice.word, acoustic, lattice.scores - acoustic
    for source, target, word, *scores in zip(*(column.tolist() for column in columns), strict=True):
        tokens = tokenize(lattice.words[word], language) if word != EPSILON else []
        words = [token.lower() for token in tokens if is_word(token)]
        for token in words[:-1]:
            arcs.append(Arc(source, next(new_nodes), token, *scores))
            source, scores = arcs[-1].target, []
        arcs.append(Arc(source, target, words[-1] if words else None, *scores))
    return trimmed_lattice(arcs, 0, lattice.nodes - 1)


def _arcs_by_node(graph: Lattice, usual_form: Callable[[str], str]) -> list[list[Arc]]:
    forms, leaving = list(map(usual_form, graph.words)), [list[Arc]() for _ in range(graph.nodes)]
    columns = graph.source, graph.target, graph.word, graph.acoustic, graph.language
    for source, target, word, *scores in zip(*(column.tolist() for column in columns), strict=True):
        leaving[source].append(Arc(source, target, forms[word], *scores))
    return leaving


def _follow(leaving: list[list[Arc]], words: list[str]) -> list[Arc] | None:
    """The arcs that spell some words in a deterministic graph, if any do."""
    path, node, end = list[Arc](), 0, len(leaving) - 1
    for word in words:
        is_last = len(path) == len(words) - 1
        fitting = (arc for arc in leaving[node] if (arc.target == end) == is_last)
        if not (arc := next((a for a in fitting if a.word and a.word.lower() == word), None)):
            return None
        path.append(arc)
        node = arc.target
    return path


def _rewritten(
    leaving: list[list[Arc]], path: Iterator[Arc], sentence: Sentence, negations: frozenset[str]
) -> Lattice:
    """Read the sentence's arcs from `path`, and rewrite the part of the graph that they span."""
    own: dict[Arc, list[Arc]] = {}  # what replaces each of those arcs
    marks: dict[int | None, list[str]] = {}  # by the node that they follow; None is the first
    fixed: dict[int, tuple[Arc, Sequence[str]]] = {}  # by the node that they start from
    node, repeated_indexes = None, _find_repeated_units(sentence)
    for index, unit in enumerate(sentence.units):
        if unit.kind is Kind.MARK:
            marks.setdefault(node, []).extend(unit.written)
            continue
        arcs = [next(path) for _ in unit.heard]
        scores = sum(arc.acoustic for arc in arcs), sum(arc.language for arc in arcs)
        whole = Arc(arcs[0].source, arcs[-1].target, unit.written[0], *scores)
        node = arcs[-1].target
        own[arcs[0]] = [whole]
        if unit.kind is Kind.DISFLUENT:
            own[arcs[0]] = [
                whole._replace(word=None),
                whole._replace(word=unit.written[0] + DISFLUENT),
            ]
        elif unit.kind is Kind.FIXED or unit.heard[0] in negations or index in repeated_indexes:
            fixed[whole.source] = whole, unit.written
    assert node is not None
    start, end, new_nodes = min(arc.source for arc in own), node, count(len(leaving))
    marks[start] = marks.pop(None, [])
    arcs, barrier = [], end
    for node in range(start, end + 1):
        if node == start or node >= barrier:
            barrier = min((first for first in fixed if first > node), default=end)
        arcs += _chain(Arc(node, next(new_nodes), None), marks.get(node, ()), new_nodes)
        source = arcs[-1].target if marks.get(node) else node
        if node in fixed:
            arcs += _chain(fixed[node][0]._replace(source=source), fixed[node][1], new_nodes)
        elif node < end:
            onward = (
                new for arc in leaving[node] if arc.target <= barrier for new in own.get(arc, [arc])
            )
            arcs += [arc._replace(source=source) for arc in onward]
    return trimmed_lattice(arcs, start, source)


def _find_repeated_units(sentence: Sentence) -> set[int]:
    """Return the indexes of the units of `sentence` that belong to an intended repetition.

    Language models penalise repetitions, so an alternative path with fewer copies would win.
    """
    words = {
        index: " ".join(unit.heard)
        for index, unit in enumerate(sentence.units)
        if unit.kind in (Kind.WORD, Kind.FIXED)
    }
    indexes = list(words)
    return {
        index
        for span in find_repetitions(list(words.values()))
        for index in indexes[span.start : span.stop + len(span)]
    }


def _chain(whole: Arc, words: Sequence[str], new_nodes: Iterator[int]) -> Iterable[Arc]:
    """An arc spelled out as several words."""
    nodes = [whole.source, *(next(new_nodes) for _ in words[1:]), whole.target]
    for number, word in enumerate(words):
        yield Arc(nodes[number], nodes[number + 1], word, *(whole[3:] if number == 0 else ()))
