"""A listed term replaces recognised words only where the audio supports it."""

import math
from types import SimpleNamespace

import pytest

from s2st_asr.hybrid.recognizer import OPTIONS
from s2st_asr.pronunciation.english import are_homophones
from s2st_asr.recognizer import Word
from s2st_asr.search.terms import FEWEST_SHARES, reject_unsupported_terms
from s2st_asr.whisper.likeness import Likeness
from s2st_asr.whisper.network import Hypothesis
from s2st_asr.whisper.terms import with_terms
from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.lattice.paths import nbest
from s2st_models.vocabulary import Vocabulary
from s2st_models.wordlist import as_word_list


class FakeNetwork:
    """Has one token per word, and gives a text that contains `spelling` the configured gain."""

    def __init__(self, spelling, unprompted_gain, prompted_gain):
        self._spelling, self._gains = spelling.lower(), (unprompted_gain, prompted_gain)

    def tokens(self, words):
        return " ".join(words).split()

    def words(self, tokens):
        return list(tokens)

    def score(self, states, tokens, prompt):
        return self._gains[bool(prompt)] if self._spelling in " ".join(tokens).lower() else 0.0


def apply_term(recognized_word, confidence, entry, network, language="en"):
    words = [Word("about", 0, 0, 1.0), Word(recognized_word, 0, 0, confidence)]
    trials = Likeness(as_word_list([entry], language)).near_misses(words)
    hypotheses = [Hypothesis([word.text for word in words], 0.0)]
    return (with_terms(network, None, hypotheses, trials) or hypotheses)[0].tokens[-1]


@pytest.mark.parametrize(
    ("recognized_word", "confidence", "term", "gains", "is_replaced"),
    [
        ("hypotension", 0.6, "hypertension", (-6, 1), False),  # only the prompt favours the term
        ("hypotension", 0.3, "hypertension", (-1, 3), True),
        ("hypotension", 0.9, "hypertension", (-3, 12), False),
        ("Gonzalez", 0.3, "Gonzalvez", (-7, -1), False),
        ("Gonzolvis", 0.3, "Gonzalvez", (-7, -1), True),  # the same scores for an unknown word
        ("Gonzolvis", 0.8, "Gonzalvez", (-7, -1), False),
        ("Gonzolvis", 0.3, "Gonzalvez", (-15, -8), False),
        ("Stacey", 0.85, "Stacy", (-12, -3), True),  # a homophone of a name
        ("town", 0.85, "Towne", (-12, -3), False),  # a homophone of a common word
    ],
)
def test_whisper_term_needs_audio_support(recognized_word, confidence, term, gains, is_replaced):
    result = apply_term(recognized_word, confidence, term, FakeNetwork(term, *gains))
    assert result == (term if is_replaced else recognized_word)


@pytest.mark.parametrize(("confidence", "expected"), [(0.2, "Ferrández"), (0.5, "Fernández")])
def test_whisper_uses_confidence_in_place_of_missing_dictionary(confidence, expected):
    network = FakeNetwork("Ferrández", -4, 0)
    assert apply_term("Fernández", confidence, "Ferrández", network, "es") == expected


def test_whisper_scores_respelling_and_writes_term():
    entry = ("Caoimhe", None, "keeva")
    assert apply_term("Keva", 0.3, entry, FakeNetwork("keeva", -30, -30)) == "Keva"
    assert apply_term("Keva", 0.3, entry, FakeNetwork("Caoimhe", -30, -30)) == "Caoimhe"


def test_are_homophones_compares_whole_phrases():
    assert are_homophones(["corn", "cakes"], ["corncakes"])
    assert not are_homophones(["daily"], ["Dali"])
    assert not are_homophones(["東京"], ["京都"])


@pytest.mark.parametrize(
    ("competitor", "acoustic_deficit", "expected_words"),
    [
        ("bubbles", 3.0, ["bubbles"]),
        ("bubbles", 0.2, ["bobbles", "bubbles"]),
        ("<unk>", 3.0, ["bobbles", "<unk>"]),
    ],
)
def test_search_rejects_term_that_only_its_bonus_supports(
    competitor, acoustic_deficit, expected_words
):
    vocabulary = Vocabulary(["bubbles"])
    words = [*vocabulary.words, "bobbles"]
    space = SimpleNamespace(
        language_model=SimpleNamespace(vocabulary=vocabulary),
        lookahead=SimpleNamespace(ranges=[]),
        words=words,
    )
    bonus = OPTIONS.weights.language * (OPTIONS.term_bonus - math.log(FEWEST_SHARES))
    arcs = [Arc(0, 1, competitor), Arc(0, 1, "bobbles", bonus - acoustic_deficit)]
    lattice = Lattice.from_arcs(arcs, [0.0, 0.5])
    lattice.word[:] = [words.index(arc.word) for arc in arcs]
    lattice.words[:] = words
    assert nbest(lattice, 1)[0].words == ("bobbles",)
    paths = nbest(reject_unsupported_terms(lattice, space, OPTIONS), 2)
    assert [path.words[0] for path in paths] == expected_words


class MinimalPairNetwork(FakeNetwork):
    """Scores a text by its last word, from `scores` of (unprompted, prompted by that word)."""

    def __init__(self, scores):
        self._scores = scores

    def score(self, states, tokens, prompt):
        return self._scores.get(tokens[-1], (-30, -20))[prompt == [f"{tokens[-1]},"]]


@pytest.mark.parametrize(
    ("competitor", "competitor_scores", "expected"),
    [
        ("hyperkalemia", (-9, -1), "hyperkelenia"),
        ("hyperkalemia", (-12, -4), "hypokalemia"),
        ("hypokelemia", (-9, -1), "hypokalemia"),  # the same scores for a vowel
        ("hypokelemia", (-4, 0), "hyperkelenia"),
    ],
)
def test_whisper_rejects_term_that_loses_minimal_pair(competitor, competitor_scores, expected):
    scores = {"hyperkelenia": (-8, -2), "hypokalemia": (-11, -3), competitor: competitor_scores}
    assert apply_term("hyperkelenia", 0.1, "hypokalemia", MinimalPairNetwork(scores)) == expected


@pytest.mark.parametrize(
    ("recognized_word", "term", "expected"),
    [
        ("hyperkelenia", "hypokalemia", ["hyperkalemia", "hypokelemia", "hypokalenia"]),
        ("hypercapnia,", "hypocapnia", ["hypercapnia"]),
        ("Sefazolen", "cefazolin", ["Cefazolen"]),  # "Sefazolin" sounds like the term
        ("İlmas", "Yılmaz", ["İlmaz"]),
    ],
)
def test_minimal_pairs_differ_from_term_in_one_run(recognized_word, term, expected):
    (trial,) = Likeness(as_word_list([term], "en")).near_misses([Word(recognized_word, 0, 0, 0.1)])
    assert trial.build_minimal_pairs() == expected
