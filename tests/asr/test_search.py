"""The search against hmmlearn, and against trying every word string on small random models."""

from dataclasses import replace
from itertools import groupby, product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from s2st_asr.gmm.phones import Position, Triphones
from s2st_asr.gmm.triphones import TriphoneCompiler
from s2st_asr.hybrid.letters import ALPHABET, JUNCTIONS, SPACE, Spelling, letters_of, word_network
from s2st_asr.hybrid.recognizer import letter_space, search_letters
from s2st_asr.recognizer import Speech
from s2st_asr.search.decoder import Search, SearchOptions, SearchSpace, decode
from s2st_asr.search.lexicon import Entry, Lexicon
from s2st_asr.search.lookahead import build_lookahead
from s2st_asr.search.network import SAME, START, Emitter, NetworkBuilder
from s2st_asr.search.terms import with_terms
from s2st_asr.search.transcript import utterance_of
from s2st_asr.search.viterbi import Pruning, Weights
from s2st_models.lattice.graph import EPSILON
from s2st_models.lattice.paths import best_path, nbest, posteriors
from s2st_models.ngram.estimation import estimate
from s2st_models.vocabulary import encode_sentences

EXACT = SearchOptions(Weights(1.5, -0.5), Pruning(1e4, 1e4, 20_000), 1.0, arcs_per_second=1e5)
PRUNED = SearchOptions(Weights(0.5, 0.0), Pruning(25.0, 20.0, 500), 1.0, term_bonus=10.0)
PHONES = ["A", "B", "C", "SIL"]
SILENCE = 3


def trigrams(sentences):
    return estimate(*encode_sentences([sentence.split() for sentence in sentences]), order=3)


def space_of(network, lexicon, model, emissions):
    lookahead = build_lookahead(model.automaton, lexicon)
    return SearchSpace.of(network, lookahead, model, emissions, period=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_one_word_of_any_topology_scores_as_in_hmmlearn(seed):
    random, states, model = np.random.default_rng(seed), 5, trigrams(["word"])
    hmm = CategoricalHMM(states, n_features=4)
    hmm.startprob_ = random.dirichlet(np.ones(states))
    hmm.transmat_ = random.dirichlet(np.ones(states), states)
    hmm.emissionprob_ = random.dirichlet(np.ones(4), states)
    symbols = random.integers(4, size=40)

    builder, word, end = NetworkBuilder(junctions=2), model.vocabulary.ids["word"], 1
    moves = np.log(hmm.transmat_)
    made = [builder.add_state(Emitter(n, moves[n, n]), end) for n in range(states)]
    for n, state in enumerate(made):
        builder.connect(START, [(state, word, 0.0)], np.log(hmm.startprob_[n]))
        for m in set(range(states)) - {n}:
            builder.connect(state, [(made[m], SAME, 0.0)], moves[n, m])
    lexicon = Lexicon([Entry((0,), word)], len(model.vocabulary))
    space = space_of(builder.build(), lexicon, model, states)

    lattice = decode(space, EXACT, [np.log(hmm.emissionprob_[:, symbols].T)])
    expected, _ = hmm.decode(symbols[:, None], algorithm="viterbi")
    assert lattice.acoustic[best_path(lattice).arcs].sum() == pytest.approx(expected, abs=1e-3)


def random_task(seed):
    """Two-state triphones with much tying, and words that share prefixes or sound alike."""
    random = np.random.default_rng(seed)
    senones = random.integers(3, size=(4, 4, 4, 4, 2)) + 3 * np.arange(4)[:, None, None, None]
    triphones = Triphones(PHONES, senones, np.log(random.uniform(0.2, 0.8, (4, 2))))
    entries = [(word, tuple(random.integers(3, size=random.integers(1, 4)))) for word in "uvwxx"]
    model = trigrams(["u v w x", *(" ".join(random.choice(list("uvwx"), 4)) for _ in range(12))])
    ids = model.vocabulary.ids
    lexicon = Lexicon([Entry(units, ids[word]) for word, units in entries], len(model.vocabulary))
    network = TriphoneCompiler(triphones).compile(lexicon, {"SIL": -1.0})
    scores = random.normal(0, 3, (9, 12)).astype(np.float32)
    return triphones, entries, space_of(network, lexicon, model, 12), scores


def forced_score(triphones, said, following, scores):
    """Textbook Viterbi through the one chain of states of these pronunciations."""
    phones = [SILENCE, *(phone for units in said for phone in units), following]
    positions = [
        [Position.INTERNAL, Position.FIRST, Position.LAST, Position.ONLY][
            (n == 0) + 2 * (n == len(units) - 1)
        ]
        for units in said
        for n in range(len(units))
    ]
    senones, stay = [], []
    for position, left, phone, right in zip(
        positions, phones, phones[1:], phones[2:], strict=False
    ):
        context = (SILENCE, SILENCE) if phone == SILENCE else (left, right)
        senones += list(triphones.senones[position, phone, *context])
        stay += list(triphones.stay[phone])
    leave = np.log1p(-np.exp(stay))
    best, entering = np.full(len(senones), -np.inf), 0.0
    for frame in scores:
        best = np.maximum(best + stay, np.append(entering, (best + leave)[:-1])) + frame[senones]
        entering = -np.inf
    return best[-1] + leave[-1]


def every_sentence(triphones, entries, model, scores):
    """The best score of each word string, with pauses anywhere and any phone to follow."""
    best = {}
    for length in range(1, 5):
        for choice in product([*entries, (None, (SILENCE,))], repeat=length):
            words, said = tuple(word for word, _ in choice if word), [units for _, units in choice]
            if 2 * sum(map(len, said)) <= len(scores):
                score = max(forced_score(triphones, said, phone, scores) for phone in range(4))
                score += 1.5 * model.score(words) - 0.5 * len(words) - (length - len(words))
                best[words] = max(score, best.get(words, -np.inf))
    return best


@pytest.mark.parametrize("seed", range(15))
def test_unpruned_search_finds_the_best_sentence_and_overrates_none(seed):
    triphones, entries, space, scores = random_task(seed)
    truth = every_sentence(triphones, entries, space.language_model, scores)
    lattice = decode(space, EXACT, [scores])
    first, *others = nbest(lattice, 10)
    assert first.score == pytest.approx(max(truth.values()), abs=1e-3)
    assert first.score == pytest.approx(truth[first.words], abs=1e-3)
    for path in (first, *others):
        assert path.score <= truth[path.words] + 1e-3
        language = lattice.language[path.arcs].sum()
        assert language == pytest.approx(space.language_model.score(path.words), abs=1e-3)


@pytest.mark.parametrize("tokens", [1, 3, 40])
@pytest.mark.parametrize("seed", range(5))
def test_any_blocks_give_the_same_sound_lattice_under_any_pruning(seed, tokens):
    _, _, space, _ = random_task(seed)
    random = np.random.default_rng(seed)
    scores = random.normal(0, 3, (300, 12))
    options = replace(EXACT, pruning=Pruning(20.0, 15.0, tokens), arcs_per_second=100.0)
    whole, search = decode(space, options, [scores]), Search(space, options)
    for block in np.split(scores, np.sort(random.integers(300, size=9))):
        search.feed(block)
        search.lattice()  # a partial result disturbs nothing
    assert np.array_equal(search.lattice().scores, whole.scores)
    assert (whole.source < whole.target).all()
    assert posteriors(whole)[whole.source == 0].sum() == pytest.approx(1)
    assert len(whole.word) < 400


def test_scores_of_the_wrong_width_are_refused():
    with pytest.raises(ValueError, match="expected 12 scores"):
        decode(random_task(0)[2], EXACT, [np.zeros((3, 11))])


@pytest.fixture(scope="module")
def letters():
    return letter_space(
        trigrams(["the cat sat", "the cat is tall", "a cut is all"] * 3), Spelling()
    )


def planted(frames, **doubts):
    """One frame for each sign, with _ for a blank; a capital stands for `doubts[capital]`."""
    scores = np.full((len(frames), len(ALPHABET)), -15.0, np.float32)
    for row, sign in zip(scores, frames, strict=True):
        for symbol, probability in doubts.get(sign, {sign.strip("_"): 1}).items():
            row[ALPHABET.index(symbol)] = np.log(probability)
    return scores


def heard(space, scores):
    return utterance_of(Speech(np.zeros(1), 7), search_letters(space, PRUNED, [scores], start=7))


def test_a_planted_path_comes_back_with_its_times(letters):
    words = heard(letters, planted("__thh_e_ _cat  is tal_l__")).words
    assert [word.text for word in words] == ["the", "cat", "is", "tall"]
    frames = [round((time - 7) * 50) for word in words for time in (word.start, word.end)]
    assert frames == [2, 7, 10, 13, 15, 17, 18, 23]
    assert min(word.confidence for word in words) > 0.99


def test_the_language_model_settles_a_doubt_and_the_lattice_keeps_it(letters):
    utterance = heard(letters, planted("the cXt sat", X={"u": 0.6, "a": 0.4}))
    assert [path.words[1] for path in nbest(utterance.lattice, 2)] == ["cat", "cut"]
    assert 0.5 < utterance.words[1].confidence < 0.99


@pytest.mark.parametrize("seed", range(20))
def test_clear_letters_are_spelled_out_whatever_the_lexicon(letters, seed):
    frames = "".join(np.random.default_rng(seed).choice(list("__ catl"), 30))
    expected = "".join(sign for sign, _ in groupby(frames)).replace("_", "").split()
    assert heard(letters, planted(frames)).text.split() == expected


def test_no_frames_give_no_words(letters):
    utterance = heard(letters, planted(""))
    assert utterance.words == ()
    assert (utterance.lattice.word == EPSILON).all()


def test_terms_win_a_doubt_and_a_phrase_comes_out_as_words(letters):
    terms = {"zoë": [letters_of("zoë")], "la paz": [(*letters_of("la"), SPACE, *letters_of("paz"))]}
    favouring = with_terms(letters, terms, word_network, JUNCTIONS, PRUNED)
    scores = planted("zoX is la paY", X={"a": 0.9, "e": 0.1}, Y={"s": 0.9, "z": 0.1})
    assert heard(letters, scores).text == "zoa is la pas"
    words = heard(favouring, scores).words
    assert [word.text for word in words] == ["zoë", "is", "la", "paz"]
    assert [round((word.end - 7) * 50) for word in words] == [3, 6, 10, 13]
    assert heard(favouring, planted("the cat sat")).text == "the cat sat"


@pytest.mark.parametrize(
    ("spoken_text", "term", "expected"),
    [
        ("tankards", "tankard", "tankards"),
        ("tankard", "tankards", "tankard"),
        ("tankerd", "tankard", "tankard"),
        ("chabli", "chablis", "chablis"),  # its final "s" is silent
    ],
)
def test_term_does_not_replace_its_other_inflection(letters, spoken_text, term, expected):
    space = with_terms(letters, {term: [letters_of(term)]}, word_network, JUNCTIONS, PRUNED)
    scores = np.maximum(planted(f"the {spoken_text}__ is tal_l"), np.float32(-6))
    assert heard(space, scores).text == f"the {expected} is tall"
