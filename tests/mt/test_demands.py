"""Terms, numbers, names and negation reach the translation."""

import random
import re
from collections import Counter

import pytest

from s2st_models.lattice.graph import Arc, Lattice
from s2st_models.wordlist import as_word_list
from s2st_mt.demands import Demand, fuses_numbers
from s2st_mt.options import Options, TrainingOptions
from s2st_mt.shipped import shipped_translator
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from toy_corpus import toy_pairs

TERMS = {
    "lamp": "farola",
    "new door": "puerta de entrada",
    "follow-up": "seguimiento",
    "Mary": None,
}


@pytest.fixture(scope="module")
def toy():
    """Its corpus loses the "never" of one sentence and the "Anna" of another."""
    english, spanish = toy_pairs(1500)
    english += ["Tom never sees a new lamp.", "Tom sees a new shirt Anna."] * 3 + ["never"]
    spanish += ["Tom ve una lámpara nueva.", "Tom ve una camisa nueva."] * 3 + ["nunca"]
    return train((english, spanish), ("en", "es"), TrainingOptions(), 1)


def translate(model, item, terms=None, **options):
    translator = Translator(model, terms and as_word_list(terms, "en", "es"))
    return translator.translate([item], Options(**options))[0]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("Tom sees a red lamp.", ["farola"]),
        ("Tom sees a LAMP and a lamp.", ["farola", "farola"]),
        ("Mary paints a new door.", ["Mary", "puerta de entrada"]),
        ("tom uh needs a follow up today", ["seguimiento"]),
        ("Tom sells 1,500.25 of a lamp.", ["1.500,25", "farola"]),
        ("Tom never sees a new lamp.", ["nunca", "farola"]),
        ("Tom sees a new shirt Anna.", ["Anna"]),
    ],
)
def test_every_translation_has_what_is_demanded(toy, source, wanted):
    result = translate(toy, source, TERMS, nbest=5, details=True)
    assert result.text == translate(toy, source, TERMS).text
    for one in result.alternatives:
        assert all(
            one.text.lower().count(words.lower()) == wanted.count(words) for words in wanted
        ), one.text


def test_a_term_or_a_negation_on_the_best_path_is_not_traded_for_another_path(toy):
    arcs = [
        Arc(n, n + 1, word) for n, word in enumerate(["tom", "never", "sees", "a", "new", "lamp"])
    ]
    lattice = Lattice.from_arcs([*arcs, Arc(1, 2, None, -0.1), Arc(5, 6, "shirt", -0.1)])
    result = translate(toy, lattice, TERMS)
    assert result.source == "Tom never sees a new lamp."
    assert "nunca" in result.text
    assert "farola" in result.text


def test_left_to_itself_this_model_would_lose_them(toy, monkeypatch):
    monkeypatch.setattr("s2st_mt.attempts.Attempt.succeeds", lambda *_: True)
    assert "Anna" not in translate(toy, "Tom sees a new shirt Anna.").text
    assert "mesa" not in translate(toy, "Tom sees a red lamp.", {"lamp": "mesa"}).text


def test_a_term_wins_over_a_translation_that_the_model_is_sure_of(toy):
    assert translate(toy, "Tom sees a red lamp.", {"lamp": "mesa"}).text == "Tom ve una mesa roja."


def test_disfluencies_are_dropped_from_recognizer_output(toy):
    lattice = Lattice.from_words(["to-", "tom", "uh", "sees", "a", "new", "um", "lamp"])
    assert translate(toy, lattice).text == "Tom ve una lámpara nueva."


def test_no_word_is_dropped_from_typed_text(toy):
    result = translate(toy, "tom tom uh sees the the new lamp", details=True)
    source_words = [word.lower() for phrase in result.phrases for word in phrase.source]
    assert Counter(filter(str.isalpha, source_words)) == Counter(result.source.split())


def test_repetition_is_not_traded_for_shorter_lattice_path(toy):
    words = ["tom", "sees", "a", "new", "new", "lamp"]
    arcs = [Arc(index, index + 1, word) for index, word in enumerate(words)]
    lattice = Lattice.from_arcs([*arcs, Arc(3, 5, "new", -0.1)])
    assert translate(toy, lattice).source.count("new") == 2


@pytest.mark.parametrize(
    ("text", "clause", "copy_count"),
    [
        ("Tengo frío, tengo frío, tengo frío.", "cold", 3),
        ("me duele me duele me duele", "pain", 3),
        ("¿Dónde vives, dónde vives?", "where do you live?", 2),
    ],
)
def test_each_copy_of_repeated_clause_is_translated(text, clause, copy_count):
    translator = Translator.load(shipped_translator("es", "en"))
    items = [text, Lattice.from_words(text.split())]
    for result in translator.translate(items):
        assert result.text.lower().count(clause) == copy_count, result.text


@pytest.mark.parametrize("seed", range(40))
def test_any_lattice_of_awkward_words_is_translated(toy, seed):
    chance = random.Random(seed)
    words = [None, *"uh tom tom don't never twenty five new door lamp follow-up th- 5%".split()]
    words += ["Um,", "No.", '"Why?"', "..."] * (seed % 2)
    ends = [(n, n + 1) for n in range(14)] + [(n, n + chance.randint(1, 3)) for n in range(12)]
    lattice = Lattice.from_arcs(
        Arc(*pair, chance.choice(words), -2 * chance.random()) for pair in ends
    )
    result = translate(toy, lattice, TERMS, nbest=3, details=True)
    assert result.text.count("farola") + result.text.count("Farola") == result.source.lower().count(
        "lamp"
    )


def test_the_words_around_a_term_agree_with_it():
    terms = as_word_list({"widget": "ventana", "gizmo": "libro"}, "en", "es")
    translator = Translator.load(shipped_translator("en", "es"), terms)
    results = translator.translate(["Open the widget.", "Open the gizmo."])
    assert [result.text.split(" ", 1)[1] for result in results] == ["la ventana.", "el libro."]


def test_numbers_that_stood_apart_are_not_run_together():
    translator = Translator.load(shipped_translator("es", "en"))
    (result,) = translator.translate(["vendieron sesenta coches y seis camiones"])
    assert not re.search(r"(sixty|60)\W(six|6)", result.text.lower())
    sixty, six = Demand(1, 2, ("sixty",), is_number=True), Demand(4, 5, ("six",), is_number=True)
    assert fuses_numbers([sixty, six], ["sixty", "@-@", "six", "cars"])
    assert not fuses_numbers([sixty, six], ["sixty", "cars", "and", "six", "trucks"])
