"""Words as numbers."""

import numpy as np
import pytest

from s2st_models.vocabulary import UNKNOWN, Vocabulary, encode_sentences, select_sentences


@pytest.mark.parametrize("words", [[], ["<s>", "<unk>", "niño", "a\u2028b"]])
def test_words_survive_storage_and_none_is_a_marker(words):
    vocabulary = Vocabulary.from_array(Vocabulary(words).to_array())
    assert vocabulary.encode([*words, "</s>"]).tolist() == [*range(3, 3 + len(words)), UNKNOWN]


def test_selecting_sentences():
    text, vocabulary = encode_sentences([["a", "b"], [], ["c"], ["d", "e"]])
    chosen = select_sentences(text, np.array([3, 1, 0]))
    assert vocabulary.decode(chosen.words) == ["d", "e", "a", "b"]
    assert chosen.starts.tolist() == [0, 2, 2, 4]
