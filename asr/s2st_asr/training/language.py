"""A recogniser's language model, of words as they are said."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

import numpy as np

from s2st_asr.embedded import UNKNOWN_SCORE
from s2st_models.arrays import read_only
from s2st_models.ngram.estimation import estimate
from s2st_models.ngram.mixture import best_shares, mix, token_probabilities
from s2st_models.ngram.model import NgramModel
from s2st_models.vocabulary import UNKNOWN, Vocabulary, encode_sentences

Said: TypeAlias = Sequence[Sequence[str]]

ORDER, MOST_WORDS, MOST_NGRAMS = 3, 100_000, 5_000_000
SHARES = (0.05, 0.8)  # of the special text in a mixture; other speech must stay recognisable
_HELD_OUT = 5  # the last of so many parts


def trigrams(sentences: Said) -> NgramModel:
    commonest = Counter(chain.from_iterable(sentences)).most_common(MOST_WORDS)
    vocabulary = Vocabulary(sorted(word for word, _ in commonest))
    return estimate(*encode_sentences(sentences, vocabulary), ORDER, MOST_NGRAMS)


def blended(general: NgramModel | None, special: Said) -> NgramModel:
    """The mixture that best predicts the end of the special text from the rest."""
    if general is None:
        return trigrams(special)
    share, cut = 0.3, len(special) - len(special) // _HELD_OUT
    if cut < len(special):
        trials = trigrams(special[:cut]), general
        held = [
            (one.automaton, encode_sentences(special[cut:], one.vocabulary)[0]) for one in trials
        ]
        probabilities = np.array([token_probabilities(*one) for one in held])
        share = float(np.clip(best_shares(probabilities)[0], *SHARES))
    return mix([general, trigrams(special)], [1 - share, share])


def expecting_terms(model: NgramModel) -> NgramModel:
    """A word list's terms stand in for the unknown word, which must be likely enough for that."""
    slots = model.automaton.slots.copy()
    slots["score"][UNKNOWN] = UNKNOWN_SCORE
    return replace(model, automaton=model.automaton._replace(slots=read_only(slots)))
