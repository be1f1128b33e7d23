import shutil
import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from s2st.voices import load_voice
from s2st_models.sounds import CONSONANTS, VOWELS
from s2st_models.wordlist import as_word_list
from s2st_tts.phones import borrowed, phoneme_markup
from s2st_tts.reader import Reader
from s2st_tts.voice import passages

WORDS = as_word_list(
    [
        ("Xq", None, "/B AH0 N AE1 N AH0/"),
        ("Xq Server", None, "SEE-kwel server"),
        ("cloud", "nube 9", "klowd", "/N U B E/"),
    ],
    "en",
    "es",
)


def sent(text, language="en", notation="ipa"):
    """What a synthesiser is given."""
    reader = Reader(SimpleNamespace(language=language, rate=1, notation=notation), language, WORDS)
    return " ".join(passages(*reader.prepare(text)))


def espeak_ipa(text, language):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs the espeak-ng command")
    command = ["espeak-ng", "-q", "--ipa", "-v", {"en": "en-us"}.get(language, language), text]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.strip()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "21 XQ and Xqs", "twenty-one [[bənˈænə]] and Xqs"),
        ("en", "An xq  server", "An see-kwel server"),
        ("en", "Is it Xq's?", "Is it [[bənˈænəz?]]?"),
        ("es", "La nube 9 de Xq y 9 cloud", "La [[nˈube]] de [[banˈana]] y nueve cloud"),
    ],
)
def test_terms_and_numbers_are_said_as_given(language, text, expected):
    assert sent(text, language) == expected


def test_a_voice_that_takes_no_phones_reads_the_term():
    assert sent("Xq or cloud", notation=None) == "Xq or klowd"


@pytest.mark.parametrize(
    ("language", "word", "phones"),
    [
        ("en", "canoe", "K AH N UW"),
        ("en", "nutshell", "N AH1 T SH EH0 L"),
        ("en", "measure", "M EH ZH ER"),
        ("es", "chorizo", "CH O R I Z O"),
        ("es", "señor", "S E NY O R"),
        ("es", "jarrón", "J A RR O1 N"),
    ],
)
def test_phones_sound_as_espeak_says_the_word(language, word, phones):
    words, truth = (tuple(phones.split()),), espeak_ipa(word, language)
    assert espeak_ipa(phoneme_markup(words, language, "espeak"), language) == truth
    assert phoneme_markup(words, language, "ipa") == f"[[{truth}]]"


@pytest.mark.parametrize(("language", "other"), [("en", "es"), ("es", "en")])
def test_every_phone_can_be_said_in_both_languages(language, other):
    phones = tuple(sorted(VOWELS[language] | CONSONANTS[language]))
    assert phoneme_markup((phones,), language, "espeak").count("|") == len(phones) - 1
    assert (
        phoneme_markup((borrowed(phones, language),), other, "espeak").count("|") >= len(phones) - 1
    )


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["[[", "[", "]]", " Xq ", "a", "<", "\U000f0001", " b" * 99])))
def test_only_the_lists_phones_reach_the_synthesiser_as_markup(pieces):
    around = sent("".join(pieces)).split("[[bənˈænə]]")
    assert len(around) == pieces.count(" Xq ") + 1
    assert not set("".join(around)) & set("[]<\U000f0000\U000f0001")


def test_espeak_takes_phones():
    voice = load_voice("en", None, as_word_list([("W W W", None, "/W IH N/")], "en"))
    assert voice.speak("W W W").seconds == pytest.approx(voice.speak("win").seconds, abs=0.05)


def test_piper_takes_phones_and_keeps_the_question():
    """By its phonemes, because its sound differs from run to run."""
    pytest.importorskip("piper", reason="needs the piper extra")
    voice = load_voice("en", "en_US-ljspeech-medium", WORDS)
    [passage] = passages(*voice.prepare("Is it Xq?"))
    [phonemes] = voice.synthesiser._piper.phonemize(passage)
    assert "".join(phonemes).endswith(" bənˈænə?")
    assert voice.speak("Is it Xq?").seconds > 0.4
