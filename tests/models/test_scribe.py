"""Writing speech down, with the shipped punctuators."""

import itertools
import random

import numpy as np
import pytest

from s2st_models.speech.boundaries import sentence_starts
from s2st_models.speech.heard import heard_tokens
from s2st_models.wordlist import as_word_list
from s2st_mt.shipped import shipped_scribe


def written(text, language="en", words=None, **options):
    """In `text`, a number between angle brackets is a pause of so many seconds."""
    heard, pauses, pause = [], [], 0.0
    for word in text.split():
        if word[0] == "<":
            pause = float(word[1:-1])
        else:
            heard, pauses, pause = [*heard, word], [*pauses, pause], 0.0
    scribe = shipped_scribe(language, words and as_word_list(words, language))
    sentences = scribe.write(heard, pauses if "<" in text else None, **options)
    return [sentence.text(language) for sentence in sentences]


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("where did tom go", ["Where did Tom go?"]),
        ("WHERE DID TOM GO", ["Where did Tom go?"]),
        ("i i uh don't like the the um coffee", ["I don't like the coffee."]),
        ("we need a we need a tra- transl- translation", ["We need a translation."]),
        ("i had had enough", ["I had had enough."]),
        ("it costs uh twenty five dollars", ["It costs $25."]),
        (
            "i put it on the <1.2> table <0.7> she didn't see it",
            ["I put it on the table.", "She didn't see it."],
        ),
        ("i want to <4> go home", ["I want to.", "Go home."]),
        (
            "I put it on the. <1.0> Table. <0.7> Did she see it?",
            ["I put it on the table.", "Did she see it?"],
        ),
        ("Um, I, I think it's very, very good.", ["I think it's very, very good."]),
        ('He said, "No." <0.8> "Why?" she asked.', ['He said, "No."', '"Why?" she asked.']),
        ("He went to the ER today.", ["He went to the ER today."]),
        ("uh um", []),
        ("i like it <0.8> it is very good", ["I like it.", "It is very good."]),
        ("Cut off 5 mm. $20 is, um, $5 too much.", ["Cut off 5 mm.", "$20 is $5 too much."]),
    ],
)
def test_english(heard, expected):
    assert written(heard) == expected


def test_spanish_questions_open_and_close():
    assert written("eh dónde está la la estación", "es") == ["¿Dónde está la estación?"]


def test_no_digit_or_letter_is_taken_for_a_repetition():
    (text,) = written("my code is b b then seven seven")
    assert "b b" in text.lower().replace(",", "")
    assert text.count("seven") + text.count("7") == 2


def test_verbatim_keeps_every_word():
    (text,) = written("i uh paid paid twenty five dollars", verbatim=True)
    assert text.replace(",", "") == "I uh paid paid twenty five dollars."


def test_listed_terms_are_spelled_as_listed_and_are_neither_numbers_nor_repetitions():
    terms = ["Bora Bora", "Forever Twenty One", "iPhone"]
    (text,) = written("i bought an iphone at forever twenty one in bora bora", words=terms)
    assert text.replace(",", "") == "I bought an iPhone at Forever Twenty One in Bora Bora."


def test_a_language_without_a_punctuator_keeps_its_recognisers_sentences():
    assert written("Il pleut. <1> Tu viens avec <1> nous ?", "fr") == [
        "Il pleut.",
        "Tu viens avec nous?",
    ]


def test_a_fast_talker_makes_no_endless_sentence():
    lengths = [len(text.split()) for text in written("<0> " + "of the big old house and " * 60)]
    assert sum(lengths) == 360
    assert max(lengths) <= 70


@pytest.mark.parametrize("seed", range(10))
def test_sentence_starts_are_the_best_segmentation(seed):
    odds = np.random.default_rng(seed).normal(-0.5, 2, 9)
    penalty = {1: -2.0, 2: -0.7, 3: -0.35}

    def score(starts):
        return odds[list(starts[1:])].sum() + sum(penalty.get(n, 0) for n in np.diff([*starts, 9]))

    every = ((0, *rest) for n in range(9) for rest in itertools.combinations(range(1, 9), n))
    assert tuple(sentence_starts(odds)) == max(every, key=score)


@pytest.mark.parametrize("seed", range(40))
def test_every_word_heard_is_in_exactly_one_unit(seed):
    chance = random.Random(seed)
    scribe = shipped_scribe("en", as_word_list(["new york", "c++"], "en"))
    vocabulary = "uh i i don't two twenty new york c++ th- the well-known 5% $5"
    vocabulary += ' Um, No. "Why?" ... - (it) ¿Qué' * (seed % 2)
    words = chance.choices(vocabulary.split(), k=chance.randint(1, 30))
    sentences = scribe.write(words, [chance.choice([0, 0, 0.5, 5]) for _ in words])
    heard = [word for sentence in sentences for unit in sentence.units for word in unit.heard]
    tokens = [token.text.lower() for token in heard_tokens(words, None, "en")[:-1]]
    assert heard == tokens or not sentences
    assert all(sentence.text("en") for sentence in sentences)
