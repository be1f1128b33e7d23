"""Text typed as it sounds, such as Japanese in kana, as a lattice of its usual spellings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, moderate, within
from s2st_models.bundles import Arrays, part, prefixed, require
from s2st_models.languages.language import Phonetic
from s2st_models.lattice.expansion import with_ngrams
from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.ngram.estimation import estimate
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import MARKERS, Sentences, Vocabulary

BEAM = 5.0  # nats below the best path
_OTHER_READING = 0.3  # sightings that a reading from the dictionary is credited with
_UNKNOWN_LETTER = -6.0
_LONGEST = 12  # letters of a reading


@dataclass(frozen=True, eq=False)
class Homophones:
    model: NgramModel  # of the source text
    sounds: Vocabulary  # of each entry
    words: IntArray  # (entries,) in the model
    scores: FloatArray  # (entries,) log p(sounds | word)

    @classmethod
    def train(
        cls, lines: Iterable[str], text: Sentences, vocabulary: Vocabulary, phonetic: Phonetic
    ) -> "Homophones":
        seen = defaultdict[str, Counter[str]](Counter)
        for word, sounds in (pair for line in lines for pair in phonetic.read(line)):
            seen[word][sounds] += 1
        entries = []
        for word, number in vocabulary.ids.items():
            times = seen[word].total() + 1
            counts = (
                dict.fromkeys(phonetic.readings(word), _OTHER_READING * times**0.5) | seen[word]
            )
            entries += [(s, number, log(n / sum(counts.values()))) for s, n in counts.items() if s]
        readings, words, scores = zip(*entries, strict=True)
        arrays = np.array(words, np.int32), np.array(scores, np.float32)
        return cls(estimate(text, vocabulary, order=3), Vocabulary(readings), *arrays)

    @cached_property
    def _spellings(self) -> dict[str, list[tuple[str, float]]]:
        found, words = defaultdict(list), self.model.vocabulary.decode(self.words)
        entries = zip(words, map(float, self.scores), strict=True)
        for sounds, entry in zip(self.sounds.words[len(MARKERS) :], entries, strict=True):
            found[sounds].append(entry)
        return dict(found)

    def lattice(self, tokens: list[str], phonetic: Phonetic) -> Lattice:
        """Words may begin and end anywhere; the tokens as they were cut are one more way."""
        sounds, arcs, start = "".join(map(phonetic.plain, tokens)), [], 0
        for token in tokens:
            if token not in self.model.vocabulary or not phonetic.is_typed(token):
                arcs.append(
                    Arc(
                        start, start + len(token), token, phonetic.is_typed(token) * _UNKNOWN_LETTER
                    )
                )
            start += len(token)
        for start in range(len(sounds)):
            for stop in range(start + 1, min(start + _LONGEST, len(sounds)) + 1):
                arcs += [
                    Arc(start, stop, *one) for one in self._spellings.get(sounds[start:stop], ())
                ]
            if sounds[start] not in self._spellings:
                arcs.append(Arc(start, start + 1, sounds[start], 2 * _UNKNOWN_LETTER))
        return with_ngrams(Lattice.from_arcs(dict.fromkeys(arcs)), self.model, BEAM)

    def to_arrays(self) -> Arrays:
        own = {"sounds": self.sounds.to_array(), "words": self.words, "scores": self.scores}
        return own | prefixed("model", self.model.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Homophones":
        model = NgramModel.from_arrays(part("model", arrays))
        sounds = Vocabulary.from_array(arrays["sounds"])
        words, scores = arrays["words"], arrays["scores"]
        fits = len(words) == len(scores) == len(sounds) - len(MARKERS)
        fits = fits and words.dtype == np.int32 and words.ndim == scores.ndim == 1
        is_sound = fits and within(words, 0, len(model.vocabulary)) and moderate(scores)
        require(is_sound, "its readings do not fit together")
        return cls(model, sounds, words, scores)
