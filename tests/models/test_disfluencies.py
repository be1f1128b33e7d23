"""The scribe removes a word only if it is certainly a disfluency."""

import re

import pytest

from s2st_mt.shipped import shipped_scribe


def split_words(text):
    return re.findall(r"[\w']+", text.lower())


def write_words(text, language):
    sentences = shipped_scribe(language).write(text.split())
    return split_words(" ".join(sentence.text(language) for sentence in sentences))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The call sign is tango tango Delta."),
        ("en", "what she does does not matter"),
        ("en", "the trouble is is it safe"),
        ("en", "stop stop stop"),
        ("en", "come back come back come back"),
        ("en", "the door the door the door is open"),
        ("en", "it went on and on and on all night"),
        ("en", "we check in in the morning"),
        ("en", "she is in the er with him"),
        ("en", "Go to the er, he said."),
        ("en", "it is a few mm long"),
        ("en", "uh huh that is right"),
        ("en", "Mm hmm."),
        ("en", "buy some a a batteries"),
        ("en", "it ends in w a i i like the state"),
        ("en", "It is type I, I think."),
        ("en", "take vitamin a vitamin a helps"),
        ("en", "Check for hyper- or hypotension."),
        ("en", "ask for zorb zorbas"),
        ("es", "mide unos mm de ancho"),
        ("es", "corre corre corre"),
        ("es", "Vienes mañana, ¿eh?"),
        ("es", "se escribe con de de dedo"),
        ("es", "Vimos La La Land ayer."),
        ("fr", "Nous nous levons le lendemain."),
    ],
)
def test_scribe_keeps_words_with_fluent_reading(language, text):
    assert write_words(text, language) == split_words(text)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "It is, er, quite late.", "it is quite late"),
        ("en", "er we left early", "we left early"),
        ("en", "open the the the window", "open the window"),
        ("en", "he sat on the on the floor", "he sat on the floor"),
        ("en", "i'm i'm very tired", "i'm very tired"),
        ("en", "I saw the doc- doctor.", "i saw the doctor"),
        ("es", "vivo en en el centro", "vivo en el centro"),
        ("es", "Es, mm, muy tarde.", "es muy tarde"),
    ],
)
def test_scribe_removes_certain_disfluencies(language, text, expected):
    assert write_words(text, language) == expected.split()
