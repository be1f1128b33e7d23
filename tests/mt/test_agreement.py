"""Spanish words agree, and English gets the subjects that Spanish leaves unsaid."""

import pytest

import s2st
from s2st_models.files import read_lines
from s2st_models.languages.spanish import SPANISH
from s2st_models.languages.spanish_agreement import agree, unspoken_subjects
from s2st_models.text.tokens import tokenize


def mended(sentence):
    tokens = sentence.split()
    for place, word in agree(list(tokens)):
        tokens[place] = word
    return " ".join(tokens)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("vendo mi cabras", "vendo mis cabras"),
        ("el precio del casas", "el precio de las casas"),
        ("una historia muy gracioso", "una historia muy graciosa"),
        ("el nuevo ideas", "las nuevas ideas"),
        ("la gente es tan estúpido", "la gente es tan estúpida"),
        ("dijo que los niños no puede ir", "dijo que los niños no pueden ir"),
        ("los bomberos fue informado", "los bomberos fueron informados"),
        ("ellos debería ir", "ellos deberían ir"),
        ("padre y hijo , siete o ocho", "padre e hijo , siete u ocho"),
        ("la reunión no pueden empezar", "la reunión no puede empezar"),
        ("el artistas", "los artistas"),
    ],
)
def test_words_take_the_form_of_their_noun(wrong, right):
    assert mended(wrong) == right


@pytest.mark.parametrize(
    "sentence",
    [
        "el agua fría",
        "la artista y el artista",
        "el lunes y la crisis",
        "casas de madera blancas",
        "el padre y la madre cansados",
        "la foto de los niños está rota",
        "lleva muchos años dedicado a eso",
        "las relaciones entre países",
        "ella los ayuda",
        "agua y hielo",
    ],
)
def test_right_spanish_stays(sentence):
    assert mended(sentence) == sentence


def test_hardly_a_sentence_that_people_wrote_is_changed(corpora):
    sentences = [tokenize(line, "es") for line in read_lines(corpora / "tatoeba/dev.es")]
    assert sum(any(agree(tokens)) for tokens in sentences) < len(sentences) / 500


@pytest.mark.parametrize(
    ("sentence", "subjects"),
    [
        ("no te lo dije", [(0, "yo", "1s")]),
        ("¿ todavía tienes mi llave ?", [(2, "tú", "2s")]),
        ("creo que te necesitamos", [(0, "yo", "1s"), (2, "nosotros", "1p")]),
        ("parecen felices", [(0, "ellos", "3p")]),
        ("llegaron los niños", []),
        ("yo no lo sé", []),
        ("no leas el libro", []),
    ],
)
def test_a_verb_tells_its_subject(sentence, subjects):
    assert list(unspoken_subjects(sentence.split())) == subjects


@pytest.mark.parametrize(
    ("spanish", "subject"),
    [("Me conoces bien.", "You"), ("Resolví el puzzle.", "I"), ("Te necesitamos aquí.", "We")],
)
def test_the_subject_reaches_the_translation(spanish, subject):
    (line,) = s2st.translate([spanish], "es", "en")
    assert line.text.split()[0] == subject
    assert line.source == line.translation.source == spanish


def test_a_translation_agrees_but_a_listed_term_stays_as_listed():
    (free,) = s2st.translate(["People are so stupid."], "en", "es")
    (listed,) = s2st.translate(["People are so stupid."], "en", "es", words={"stupid": "estúpido"})
    assert free.text == "La gente es tan estúpida."
    assert listed.text.endswith("estúpido.")


def test_de_and_a_join_their_article_but_not_a_name_or_a_pronoun():
    assert (
        SPANISH.contracted("de el río a el mar, de El Paso a él")
        == "del río al mar, de El Paso a él"
    )
