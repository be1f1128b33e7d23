"""What the recogniser makes of a manifest, and how that compares with what was said."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from s2st.chain.chain import Chain
from s2st.chain.coupling import coupled
from s2st.chain.provenance import get_recognizer_family, restore_sentence
from s2st.chain.sentences import Said
from s2st.evaluation.manifest import Manifest, read_lattices
from s2st.metrics.realignment import cuts
from s2st.metrics.scripts import join_tokens, space_characters, split_tokens
from s2st.metrics.words import spoken_words
from s2st_models.errors import BadInput
from s2st_models.lattice.graph import EPSILON, Lattice
from s2st_models.lattice.paths import LatticePath, best_path, oracle_path
from s2st_models.numbers.saying import say_numbers
from s2st_mt.source.reading import Transcribed


class Heard(NamedTuple):
    """One sentence of a recording, or one lattice from a file."""

    item: Lattice | Transcribed
    lattice: Lattice
    start: float = 0.0  # seconds from the start of the row's span
    end: float = 0.0


class Recording(NamedTuple):
    rows: list[int]
    heard: list[Heard]
    fault: str | None = None
    seconds: float = 0.0


def hear(manifest: Manifest, chain: Chain) -> list[Recording]:
    if not manifest.has_audio:
        return [
            Recording([number], [Heard(restore_sentence(lattice), lattice) for lattice in lattices])
            for number, lattices in enumerate(read_lattices(manifest))
        ]
    groups, recordings = manifest.recordings(), []
    inputs = [manifest.rows[rows[0]].create_audio_input() for rows in groups]
    for rows, given, (sentences,) in zip(groups, inputs, chain.hear(inputs), strict=True):
        heard, fault = [], None
        try:
            for said in (said for some in sentences for said in some if isinstance(said, Said)):
                times = said.words[0].start, said.words[-1].end
                heard.append(Heard(said.transcribed, said.lattice, *times))
        except BadInput as error:
            fault = str(error)
        recordings.append(Recording(rows, heard, fault, given.header.seconds))
    return recordings


def find_recognizer_family(
    manifest: Manifest, recordings: Sequence[Recording], chain: Chain
) -> str | None:
    """Return the family that produced all of `recordings`; None for other programs' lattices."""
    if manifest.has_audio:
        return chain.recognizer_family
    lattices = (sentence.lattice for recording in recordings for sentence in recording.heard)
    families = set(map(get_recognizer_family, lattices))
    return families.pop() if len(families) == 1 else None


def as_said(line: str, language: str) -> str:
    """So that "25" and "twenty-five" are no error."""
    return " ".join(spoken_words(say_numbers(line, language)))


def nearest_path(lattice: Lattice, words: Sequence[str], language: str) -> LatticePath:
    """The path with the fewest errors against words `as_said`; the best path wins a tie."""
    plain = replace(lattice, words=[as_said(word, language) for word in lattice.words])
    # Several spellings may now be one word.
    numbers = {word: number for number, word in enumerate(plain.words)}
    same = np.array([*(numbers[word] for word in plain.words), EPSILON], np.int32)
    arcs = oracle_path(replace(plain, word=same[lattice.word]), words).arcs
    oracle = LatticePath(tuple(lattice.spell(arcs)), float(lattice.scores[arcs].sum()), arcs)

    def errors(path: LatticePath) -> int:
        texts = as_said(" ".join(path.words), language), " ".join(words)
        return Levenshtein.distance(*(space_characters(text).split() for text in texts))

    return min(best_path(lattice), oracle, key=errors)


def oracle_items(
    heard: Sequence[Heard], transcript: str, language: str
) -> list[Lattice | Transcribed]:
    """Each sentence's nearest path to its share of the transcript."""
    said, best = (
        split_tokens(as_said(transcript, language)),
        [best_path(one.lattice) for one in heard],
    )
    shares = pairwise(cuts(said, [as_said(" ".join(path.words), language) for path in best]))
    items: list[Lattice | Transcribed] = []
    for one, first, (start, stop) in zip(heard, best, shares, strict=False):
        words = nearest_path(one.lattice, join_tokens(said[start:stop]).split(), language).words
        items.append(
            coupled(one.item, "best") if words == first.words else Lattice.from_words(words)
        )
    return items
