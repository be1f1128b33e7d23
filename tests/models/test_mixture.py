"""Mixed n-gram models against the sum of their parts."""

import random

import numpy as np
import pytest

from s2st_models.ngram.estimation import estimate
from s2st_models.ngram.mixture import best_shares, mix
from s2st_models.ngram.queries import next_word_probabilities
from s2st_models.vocabulary import encode_sentences


def after(model, beginning):
    return dict(zip(model.vocabulary.words, next_word_probabilities(model, beginning), strict=True))


@pytest.mark.parametrize("seed", range(8))
def test_seen_ngrams_are_mixed_exactly_and_every_history_sums_to_one(seed):
    rng = random.Random(seed)
    texts = [[rng.choices(words, k=5) for _ in range(20)] for words in ("abcd", "cdefg")]
    parts = [estimate(*encode_sentences(text), n) for text, n in zip(texts, (3, 2), strict=True)]
    mixed = mix(parts, [0.3, 0.7])
    for *beginning, word in [one[:3] for one in texts[0]] + [one[:1] for one in texts[1]]:
        first, second = (after(part, beginning).get(word, 0) for part in parts)
        assert after(mixed, beginning)[word] == pytest.approx(0.3 * first + 0.7 * second, 1e-4)
    for _ in range(20):
        assert sum(after(mixed, rng.choices("abcdefg", k=3)).values()) == pytest.approx(1, abs=1e-4)


def test_em_finds_the_shares_that_made_the_counts():
    probabilities = np.array([[0.7, 0.3, 0.0, 0.0], [0.1, 0.1, 0.8, 0.0]])
    counts = [0.25, 0.75] @ probabilities + [0, 0, 0, 5]
    assert best_shares(probabilities, counts) == pytest.approx([0.25, 0.75], abs=1e-3)
