import itertools
import random

import pytest

from s2st_asr.pronunciation.english import dictionary_entries, plain_entries
from s2st_asr.pronunciation.graphones import train_graphones
from s2st_asr.pronunciation.pronouncer import Pronouncer
from s2st_asr.pronunciation.terms import pronunciations
from s2st_asr.sphinx.dictionary import read_pronunciations
from s2st_models.errors import S2stError
from s2st_models.sounds import CONSONANTS, VOWELS
from s2st_models.wordlist import as_word_list


def words_of(entry, language="en"):
    [words] = pronunciations(as_word_list([entry], language).terms, Pronouncer(language))
    return [(word.text, [" ".join(phones) for phones in word.variants]) for word in words]


def test_planted_spelling_rules_are_learnt():
    """Silent letters, double phones and a letter that depends on the next."""
    sounds = {
        "ca": "K A",
        "ce": "S E",
        "xa": "K S A",
        "he": "E",
        "ta": "T A",
        "se": "S E",
        "ki": "K I",
    }
    entries = [
        ("".join(syllables), " ".join(map(sounds.get, syllables)).split())
        for syllables in itertools.product(sounds, repeat=4)
    ]
    random.Random(0).shuffle(entries)
    words, phones = zip(*entries[:200], strict=True)
    model = train_graphones(entries[200:])
    assert model.pronounce(words) == list(map(tuple, phones))
    assert model.pronounce(["", "t?a"]) == [(), ("T", "A")]


def test_most_unseen_dictionary_words_come_out_right():
    entries = plain_entries(dictionary_entries())
    held_out = dict(entries[::100])
    model = train_graphones([entry for entry in entries if entry[0] not in held_out])
    guesses = zip(model.pronounce(list(held_out)), held_out.values(), strict=True)
    assert sum(list(guess) == truth for guess, truth in guesses) > 0.65 * len(held_out)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (("tomato", None, "/T AH0 M AA1 T OW/"), [("tomato", ["T AH M AA T OW"])]),
        ("Tomato", [("tomato", ["T AH M EY T OW", "T AH M AA T OW"])]),
        ("blick snade", [("blick", ["B L IH K"]), ("snade", ["S N EY D"])]),
        (("Nguyen", None, "WIN"), [("nguyen", ["W IH N"])]),
        (("Le Guin", None, "/L AH | G W IH N/"), [("le", ["L AH"]), ("guin", ["G W IH N"])]),
        (("Le Guin", None, "/L AH G W IH N/"), [("le guin", ["L AH G W IH N"])]),
        ("R2D2", [("r2d2", ["AA R T UW D IY T UW"])]),
        ("FishBase 12", [("fishbase", ["F IH SH B EY S"]), ("12", ["T W EH L V"])]),
        ("XQZ", [("xqz", ["EH K S K Y UW Z IY"])]),
        ("東京", [("東京", [])]),
    ],
)
def test_given_sounds_come_first_then_the_dictionary_then_the_model(entry, expected):
    assert words_of(entry) == expected


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("guerrilla", "G E RR I LL A"),
        ("cigüeña", "Z I G W E NY A"),
        ("Quijote", "K I J O T E"),
        ("hoy", "O I"),
        ("Enrique", "E N RR I K E"),
        ("rayo", "RR A Y O"),
        ("geografía", "J E O G R A F I A"),
        ("México", "M E J I K O"),
        ("exacto", "E K S A K T O"),
        ("viaje", "B Y A J E"),
        ("BBC", "B E B E Z E"),
    ],
)
def test_spanish_follows_its_spelling(word, phones):
    assert words_of(word, "es") == [(word.lower(), [phones])]


@pytest.mark.parametrize("language", ["en", "es"])
def test_any_term_gets_only_the_languages_phones(language):
    rng = random.Random(0)
    texts = ["x" + "".join(rng.choices("abcehlqrsuxyzAQéñüßø'-.& 19東", k=8)) for _ in range(500)]
    found = pronunciations(as_word_list(texts, language).terms, Pronouncer(language))
    variants = [phones for words in found for word in words for phones in word.variants]
    assert len(variants) > 400
    assert all(variants)
    assert set().union(*variants) <= VOWELS[language] | CONSONANTS[language]


def test_other_languages_take_letters_for_phones():
    assert words_of("Größe", "de") == [("größe", ["g r ö ß e"])]


def said(pronouncer, word):
    return {" ".join(v.phones): v.probability for v in pronouncer.variants([word])[word]}


def test_rules_multiply_as_worked_by_hand():
    spanish = Pronouncer("es", rules={"seseo": 0.9, "s-aspiration": 0.25})
    expected = {"S E S T A": 0.675, "S E J T A": 0.225, "Z E S T A": 0.075, "Z E J T A": 0.025}
    assert said(spanish, "cesta") == pytest.approx(expected)
    english = Pronouncer("en", rules={"flapping": 0.7, "final t deletion": 0.4})
    assert said(english, "water") == pytest.approx({"W AO D ER": 0.7, "W AO T ER": 0.3})
    assert said(english, "boast") == pytest.approx({"B OW S T": 0.6, "B OW S": 0.4})


def test_what_was_heard_teaches_the_word_and_the_rule():
    before = Pronouncer("es")
    (with_s,) = (v for v in before.variants(["caza"])["caza"] if "S" in v.phones)
    after = Pronouncer.from_array(before.having_heard([("caza", with_s)] * 8).to_array())
    assert after.rules == {"seseo": pytest.approx((8 + 2 * 0.5) / (8 + 2))}
    assert said(after, "zorro")["S O RR O"] == pytest.approx(0.9)
    assert said(after, "caza")["K A S A"] == pytest.approx((8 + 2 * 0.9) / (8 + 2))


def test_a_dictionary_in_other_phones_teaches_the_sounds_of_its_letters():
    rng, sounds = random.Random(0), dict(zip("абвгдё", "a b v g d jo".split(), strict=True))
    words = {"".join(rng.choices(list(sounds), k=6)) for _ in range(1500)} - {"ёгабав"}
    pronouncer = Pronouncer("ru", {word: [" ".join(map(sounds.get, word))] for word in words})
    assert said(pronouncer, "ёгабав") == {"jo g a b a v": 1.0}
    assert said(pronouncer, "zebra") == {}


def test_a_dictionary_as_people_save_it(tmp_path):
    path = tmp_path / "words.dic"
    text = "\ufeff;;; a title\r\nTOMATO  t ah0 m ey1 t ow2\r\n\r\n"
    text += "tomato(2)\t1.0 T AH M AA T OW # UK\r\n"
    path.write_text(text, newline="")
    assert read_pronunciations(path, "en") == {"tomato": ["T AH M EY T OW", "T AH M AA T OW"]}
    path.write_text("yes Y EH S\nno\n")
    with pytest.raises(S2stError, match="line 2: 'no' is no pronunciation"):
        read_pronunciations(path, "en")
