"""IBM model 1 over the whole sentence, both ways, and the source words that nothing translates.

After Och et al. (2004). The word translation probabilities are counted from the links.
"""

from typing import TYPE_CHECKING, Self

import numpy as np

from s2st_models.arrays import FloatArray, IntArray, moderate, read_only
from s2st_models.bundles import Arrays, require
from s2st_models.kernels import inline, kernel
from s2st_models.vocabulary import MARKERS, Sentences
from s2st_mt.phrases.lexical import Lexicon, count_links
from s2st_mt.phrases.table import ABSENT, find_in_run
from s2st_mt.rescoring.hypotheses import Hypotheses
from s2st_mt.rescoring.scorer import Scorer

if TYPE_CHECKING:
    from s2st_mt.adaptation.corpus import Corpus

_EMPTY_WORD = 1e-3  # gives any word this probability
_TRANSLATED = 0.05  # a source word that no target word gives this much is deleted
_FIRST_WORD, _REMEMBERED = len(MARKERS), 1 << 14


class Ibm1(Scorer):
    features = ("ibm1", "inverse_ibm1", "deleted")

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self._lexicon = first, target, probability = Lexicon(**arrays)
        fits = first[0] == 0 and (np.diff(first) >= 0).all() and first[-1] == len(target)
        fits = (
            fits and first.dtype.kind == target.dtype.kind == "i" and first.ndim == target.ndim == 1
        )
        fits = fits and moderate(probability) and probability.min(initial=0) >= 0
        require(fits and probability.shape == (len(target), 2), "its lexicon does not fit together")

    @classmethod
    def train(cls, corpus: "Corpus") -> Self:
        return cls(
            {name: read_only(a) for name, a in count_links(corpus.bitext)[0]._asdict().items()}
        )

    def score(self, hypotheses: Hypotheses) -> FloatArray:
        return _score(self._lexicon, hypotheses.source, hypotheses.target)


@inline
def _entry(lexicon: Lexicon, memo: IntArray, word: int, partner: int) -> int:
    """The hypotheses of a list ask of much the same pairs."""
    known = memo[(word * 0x9E3779B1 >> 8) + partner & _REMEMBERED - 1]
    if known[0] != word or known[1] != partner:
        known[0], known[1], known[2] = word, partner, ABSENT
        if word < len(lexicon.first) - 1:
            known[2] = find_in_run(lexicon.first, lexicon.target, word, partner)
    return known[2]


@kernel
def _score(lexicon: Lexicon, source: Sentences, target: Sentences) -> FloatArray:
    scores, memo = np.zeros((3, len(source.starts) - 1)), np.full((_REMEMBERED, 3), -1, np.int32)
    forward = np.empty(np.diff(target.starts).max())
    for one in range(len(source.starts) - 1):
        words = source.words[source.starts[one] : source.starts[one + 1]]
        partners = target.words[target.starts[one] : target.starts[one + 1]]
        forward[: len(partners)] = _EMPTY_WORD
        for word in words:
            backward, likeliest = _EMPTY_WORD, 0.0
            for position, partner in enumerate(partners):
                entry = _entry(lexicon, memo, word, partner)
                if entry != ABSENT:
                    forward[position] += lexicon.probability[entry, 0]
                    backward += lexicon.probability[entry, 1]
                    likeliest = max(likeliest, lexicon.probability[entry, 1])
            scores[1, one] += np.log(backward / (len(partners) + 1))
            scores[2, one] += likeliest < _TRANSLATED and word >= _FIRST_WORD
        for total in forward[: len(partners)]:
            scores[0, one] += np.log(total / (len(words) + 1))
    return scores
