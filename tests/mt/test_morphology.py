"""Inflection against known forms, and what it does for a translator with little to learn from."""

import lzma

import pytest

import s2st
from s2st_models.languages import language_of
from s2st_models.languages.language import Form
from s2st_mt.options import Options, TrainingOptions
from s2st_mt.training.dictionary import read_dictionary
from s2st_mt.training.pipeline import train
from s2st_mt.translator import Translator
from toy_corpus import toy_pairs


@pytest.mark.parametrize(
    ("language", "word", "lemma", "form", "is_regular"),
    [
        ("es", "naciones", "nación", Form("plural"), True),
        ("es", "felices", "feliz", Form("plural"), True),
        ("es", "rápidamente", "rápido", Form("adverb"), True),
        ("es", "busqué", "buscar", Form("past", "1s"), True),
        ("es", "viviríamos", "vivir", Form("conditional", "1p"), True),
        ("es", "conozcan", "conocer", Form("subjunctive", "3p"), True),
        ("es", "encuentran", "encontrar", Form("present", "3p"), False),
        ("es", "mantuvieron", "mantener", Form("past", "3p"), False),
        ("es", "explicándomelo", "explicar", Form("gerund", "", "3s"), False),
        ("en", "studies", "study", Form("plural"), True),
        ("en", "stopped", "stop", Form("participle"), True),
        ("en", "making", "make", Form("gerund"), True),
        ("en", "wrote", "write", Form("past", "3s"), True),
        ("en", "happily", "happy", Form("adverb"), True),
    ],
)
def test_forms_and_their_lemmas(language, word, lemma, form, is_regular):
    own = language_of(language)
    assert (lemma, form) in own.analyse(word)
    assert (word in own.inflect(lemma, form)) == is_regular


def test_most_forms_in_a_published_table_lead_to_their_lemma(corpora):
    with lzma.open(corpora / "dictionary/es-inflections.tsv.xz", "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file][::200]
    rows = [row for row in rows if not row[1].endswith(("is", "ís", "d", "re", "res", "ren"))]
    found = [lemma in dict(language_of("es").analyse(form)) for lemma, form in rows]
    assert sum(found) > 0.85 * len(found)


def test_a_dictionary_as_a_spreadsheet_saves_it(tmp_path):
    text = (
        '\ufeffMy words\r\n\r\nSpanish;English\r\n"gato (m.)";"cat; tomcat"\r\n;\r\nperro;dog\r\n'
    )
    (tmp_path / "words.csv").write_text(text, "utf-8", newline="")
    entries = read_dictionary(tmp_path / "words.csv", ("en", "es"))
    assert entries == [("cat", "gato"), ("tomcat", "gato"), ("dog", "perro")]


def test_a_dictionary_gives_words_in_forms_that_no_text_had(tmp_path):
    (tmp_path / "words.tsv").write_text("caminar\twalk\nsilla\tchair\nlavar\twash\nverde\tgreen\n")
    english, spanish = toy_pairs(300)
    choices = {
        "source_language": "es",
        "target_language": "en",
        "dictionary": tmp_path / "words.tsv",
    }
    text = ["They walked.", "Tom washes a green chair.", "We will wash chairs."]
    s2st.train_translator(spanish, english, text=text, out=tmp_path / "both", **choices)
    s2st.train_translator(out=tmp_path / "alone", **choices)
    (found,) = s2st.translate(
        ["Tom lava una silla verde."], "es", "en", translator=tmp_path / "both"
    )
    assert found.text == "Tom washes a green chair."
    found = s2st.translate(["lavando", "caminado"], "es", "en", translator=tmp_path / "alone")
    assert [one.text for one in found] == ["washing", "walked"]


@pytest.mark.parametrize(("swaps", "expected"), [(True, "casa roja"), (False, "roja casa")])
def test_a_learned_swap_is_a_path_that_even_a_monotone_search_may_take(swaps, expected):
    model = train(toy_pairs(500), ("en", "es"), TrainingOptions(swaps=swaps), 1)
    (found,) = Translator(model).translate(
        ["Tom sees a red house."], Options(reordering="monotone")
    )
    assert (found.text, found.source) == (f"Tom ve una {expected}.", "Tom sees a red house.")
