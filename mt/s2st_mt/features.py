"""The features of the log-linear model, in the order of every weight vector.

A translation's score is the weighted sum of its features. Probabilities are natural logs.
"""

from collections.abc import Mapping

# Each group lists its features with the weights that tuning starts from.
PHRASE = {
    "phrase": 0.29,  # p(target | source)
    "inverse_phrase": 0.18,
    "lexical": 0.02,  # each target word, from the source words linked to it
    "inverse_lexical": 0.03,
    "noisy_or": 0.02,  # each target word, from any of the source words
    "inverse_noisy_or": 0.06,
    "seen_once": -0.1,
    "rarity": -0.45,  # 1 / count
    "frequency": 0.0,  # log count
    "dropped": 0.3,  # source words with no link
    "inserted": 0.3,  # target words with no link
    "dropped_content": -0.1,  # the same, each counted by how seldom it goes without one
    "inserted_content": 0.0,
    "words": 0.42,
    "phrases": 0.0,
    "unknown": -1.2,  # words copied for want of a translation
    "names": -1.0,  # the same, with a capital or a digit
}
ORIENTATION = {
    "monotone": 0.4,  # the phrase follows the one translated before it,
    "swap": 0.05,  # precedes it,
    "jump": 0.1,  # or lies apart from it
    "next_monotone": 0.35,
    "next_swap": 0.12,
    "next_jump": 0.08,
}
NGRAM = {"lm": 0.18, "class_lm": 0.13, "bilingual_lm": 0.09}
DISTORTION = {"distortion": 0.13}  # minus the source words jumped over
INPUT = {
    "guessed": 0.0,  # unknown words read as known ones
    "acoustic": 1.0,  # the recogniser's scores, on the scale of its posteriors
    "recognizer_lm": 1.0,
    "source_words": 1.0,
    "disfluent": -2.5,  # hesitations and repetitions that are translated after all
    "inflected": 1.0,  # unknown words translated by inflecting their lemma's translation
    "lemma_phrase": 0.2,  # the phrase probabilities of that, both ways
    "spelling": 0.5,  # log p(sounds | word), of a word that was typed as it sounds
    "spelling_lm": 0.5,  # and the word's log probability in its sentence
    "swapped": 0.2,  # neighbours read in the other order
    "swap_odds": 0.3,  # the log odds of that
}
# A hierarchical model has no orientations. It counts its rules with gaps in their columns, by
# whether the gaps stay in place, change places or move; and its glue rules as distortion.
RULE_WEIGHTS = {"monotone": -0.2, "swap": -0.4, "jump": -0.3, "distortion": 0.1}
RELEVANCE = {"relevance": 0.3}  # the log of the mean weight of the sentences that a pair came from

# Each recogniser's scores deserve their own trust. These are in the weights' unit, and serve any
# translator that has not been tuned on that recogniser. They come from a grid on the dev sets.
HEARD = ("acoustic", "recognizer_lm", "source_words")
RECOGNIZER_WEIGHTS = {
    "gmm": (4.0, 4.0, 0.5),
    "hybrid": (2.0, 2.0, 0.0),
    "whisper": (2.0, 2.0, 0.0),
}

DEFAULT_WEIGHTS = PHRASE | ORIENTATION | NGRAM | DISTORTION | INPUT
FEATURES = tuple(DEFAULT_WEIGHTS)

FIRST_ORIENTATION = len(PHRASE)
FIRST_NGRAM = FIRST_ORIENTATION + len(ORIENTATION)
STREAMS = len(NGRAM)
DISTANCE = FIRST_NGRAM + STREAMS
FIRST_INPUT = DISTANCE + 1
FIRST_OWN = len(FEATURES)

MONOTONE, SWAP, JUMP = range(3)
NEXT = 3  # added to an orientation, gives its column as seen from the earlier phrase


def feature_names(weights: Mapping[str, float]) -> tuple[str, ...]:
    """After the usual features come any that a model's table has columns of its own for."""
    return (*FEATURES, *(name for name in weights if name not in DEFAULT_WEIGHTS))


def unit_of(weights: Mapping[str, float]) -> float:
    """The score of one nat in all the probability models at once; weights have no other scale."""
    return sum(abs(weights[name]) for name in (*FEATURES[:6], *NGRAM)) or 1.0
