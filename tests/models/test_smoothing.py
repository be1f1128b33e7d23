"""Each smoothing against hand-worked numbers and its textbook formula."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from s2st_models.errors import S2stError
from s2st_models.ngram.counts import count_ngrams
from s2st_models.ngram.good_turing import discounted
from s2st_models.ngram.jelinek_mercer import learn_weights
from s2st_models.ngram.kneser_ney import discounts
from s2st_models.ngram.options import LanguageModelOptions
from s2st_models.ngram.queries import next_word_probabilities, perplexity
from s2st_models.ngram.smoothing import train_ngrams
from s2st_models.vocabulary import END, UNKNOWN, encode_sentences

SMOOTHINGS = ["kneser-ney", "add-k", "good-turing", "witten-bell", "interpolation"]
TINY = [["a", "b"], ["a", "b"], ["a", "c"]]  # nine events; a b c </s> <unk> can be predicted

sentences = st.lists(st.sampled_from("abcd"), max_size=6)
texts = st.lists(sentences, min_size=2, max_size=12)
histories = st.lists(st.sampled_from("abcdz"), max_size=4)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def train(text, **options):
    return train_ngrams(*encode_sentences(text), LanguageModelOptions(**options))


def probability(model, history, word):
    word = END if word == "</s>" else model.vocabulary.ids.get(word, UNKNOWN)
    return next_word_probabilities(model, history)[word]


def zipfian_text(count, seed):
    """Sentences in which a word often follows from the one before."""
    random = np.random.default_rng(seed)
    steps = random.zipf(1.6, (count, 8)) % 60
    return [[f"w{word}" for word in row] for row in np.cumsum(steps, axis=1) % 60]


def followers(text, history):
    """The count of each word after a history, by scanning."""
    marked = [["<s>", *sentence, "</s>"] for sentence in text]
    return Counter(
        words[n]
        for words in marked
        for n in range(max(len(history), 1), len(words))
        if words[n - len(history) : n] == history
    )


def textbook(text, history, word, order, step):
    """Apply step(counts, lower, n) to ever longer histories, starting from uniform."""
    history = ["<s>", *history]
    value = 1 / (len({word for sentence in text for word in sentence}) + 2)
    for n in range(min(order, len(history) + 1)):
        if counts := followers(text, history[len(history) - n :]):
            value = step(counts, value, n)
    return value


def interpolated(text, history, word, weights):
    def step(counts, lower, n):
        return weights[n] * counts[word] / counts.total() + (1 - weights[n]) * lower

    return textbook(text, history, word, len(weights), step)


@pytest.mark.parametrize(
    ("smoothing", "history", "word", "expected"),
    [
        ("add-k", ["a"], "b", (2 + 1) / (3 + 5)),
        ("add-k", ["a"], "a", 1 / (3 + 5)),
        ("add-k", ["z"], "a", 1 / 5),
        ("witten-bell", ["a"], "b", (2 + 2 * (2 + 4 / 5) / (9 + 4)) / (3 + 2)),
        ("witten-bell", ["a"], "z", 2 * (4 / 5) / (9 + 4) / (3 + 2)),
        # Words to the left: a 1, b 1, c 1, </s> 2. Discounts fall back to 0.5, 1 and 1.5.
        ("kneser-ney", ["z"], "</s>", (2 - 1 + 2.5 / 5) / 5),
        # Bigram counts 3, 2, 2, 1, 1 give Y = 1/3 and the discounts 1/3 and 3/2.
        ("kneser-ney", ["a"], "b", (2 - 3 / 2 + (3 / 2 + 1 / 3) * (1 - 0.5 + 2.5 / 5) / 5) / 3),
        ("good-turing", ["a"], "b", 1.5 / 3),
        ("good-turing", ["a"], "a", (1 / 3) * 2.5 / (9 - 1.5 - 0.5)),
        ("good-turing", ["z"], "z", 4 * 0.5 / 9),
    ],
)
def test_bigrams_worked_by_hand(smoothing, history, word, expected):
    model, _ = train(TINY, order=2, smoothing=smoothing, k=1)
    assert probability(model, history, word) == pytest.approx(expected, rel=1e-5)


def test_kneser_ney_discounts_follow_chen_and_goodman():
    counts = np.repeat([1, 2, 3, 4, 9], [100, 30, 15, 6, 4])
    y = 100 / 160
    assert discounts(counts) == pytest.approx(
        [0, 1 - 2 * y * 0.3, 2 - 3 * y * 0.5, 3 - 4 * y * 0.4]
    )


def test_good_turing_frees_the_mass_of_the_singletons_and_spares_large_counts():
    counts = np.repeat([1, 2, 3, 4, 5, 6, 40], [1000, 300, 150, 90, 60, 40, 3])
    kept = discounted(counts)
    assert (counts - kept).sum() == pytest.approx(1000)
    assert kept[0] == pytest.approx((0.6 - 0.24) / (1 - 0.24))
    assert kept[counts > 5].tolist() == counts[counts > 5].tolist()


@quick
@given(texts, histories, st.integers(1, 5), st.sampled_from(SMOOTHINGS), st.sampled_from([None, 5]))
def test_every_distribution_is_positive_and_sums_to_one(text, history, order, smoothing, most):
    model, _ = train(text, order=order, smoothing=smoothing, most_ngrams=most)
    probabilities = np.delete(next_word_probabilities(model, history), 1)
    assert probabilities.sum() == pytest.approx(1, abs=1e-4)
    assert probabilities.min() > 1e-9


@quick
@given(texts, histories, st.sampled_from([*"abcdz", "</s>"]), st.integers(1, 4))
def test_back_off_form_equals_the_formula(text, history, word, order):
    def witten_bell(counts, lower, _):
        return (counts[word] + len(counts) * lower) / (counts.total() + len(counts))

    model, _ = train(text, order=order, smoothing="witten-bell")
    expected = textbook(text, history, word, order, witten_bell)
    assert probability(model, history, word) == pytest.approx(expected, rel=1e-4)

    model, weights = train(text, order=order, smoothing="interpolation")
    expected = interpolated(text, history, word, weights)
    assert probability(model, history, word) == pytest.approx(expected, rel=1e-4)

    model, _ = train(text, order=order, smoothing="add-k", k=0.3)
    counts = followers(text, ["<s>", *history][-(order - 1) :] if order > 1 else [])
    expected = (counts[word] + 0.3) / (counts.total() + 0.3 * (len(model.vocabulary) - 1))
    assert probability(model, history, word) == pytest.approx(expected, rel=1e-4)


def test_learned_weights_are_as_good_as_a_general_optimisers():
    text, held_out = zipfian_text(60, seed=1), zipfian_text(20, seed=2)
    events = []  # the relative frequency at each order whose history was seen
    for sentence in held_out:
        words = ["<s>", *sentence, "</s>"]
        for end in range(1, len(words)):
            seen = [followers(text, words[end - n : end]) for n in range(min(3, end + 1))]
            events.append([counts[words[end]] / counts.total() for counts in seen if counts])
    encoded, vocabulary = encode_sentences(text)

    def cost(weights):
        total = 0
        for frequencies in events:
            value = 1 / (len(vocabulary) - 1)
            for weight, frequency in zip(weights, frequencies, strict=False):
                value = weight * frequency + (1 - weight) * value
            total -= math.log(value)
        return total

    orders = count_ngrams(encoded, len(vocabulary), 3)
    learned = learn_weights(orders, encode_sentences(held_out, vocabulary)[0])
    best = minimize(cost, [0.5] * 3, bounds=[(0.001, 0.999)] * 3).fun
    assert cost(learned) < best + 0.6 < cost([0.5] * 3)


def test_pruning_keeps_about_the_number_asked_for_and_costs_perplexity():
    text = zipfian_text(800, seed=1)
    whole, pruned = (train(text, order=3, most_ngrams=most)[0] for most in (None, 150))
    assert 150 <= sum(len(level.word) for level in pruned.levels()[1:]) <= 160
    unigrams = train(text, order=1)[0]
    test = encode_sentences(zipfian_text(200, seed=2), whole.vocabulary)[0]
    fits = [perplexity(model, test).perplexity for model in (whole, pruned, unigrams)]
    assert fits == sorted(set(fits))


def test_perplexity_worked_by_hand():
    model, _ = train(TINY, order=1, smoothing="add-k", k=1)
    result = perplexity(model, encode_sentences([["a", "z"]], model.vocabulary)[0])
    assert (result.sentences, result.tokens, result.unknown) == (1, 2, 1)
    assert result.perplexity == pytest.approx((4 / 14 * 1 / 14 * 4 / 14) ** (-1 / 3))
    assert result.perplexity_of_known == pytest.approx(14 / 4)


@pytest.mark.parametrize(
    "options", [{"order": 0}, {"smoothing": "none"}, {"k": 0}, {"k": math.nan}, {"most_ngrams": 0}]
)
def test_senseless_options_are_refused(options):
    with pytest.raises(S2stError):
        LanguageModelOptions(**options)
