import json
import os
import re
import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import s2st
from s2st.voices import fetch_piper_voice, load_voice
from s2st_models.errors import S2stError
from s2st_tts import system
from s2st_tts.system import SystemVoice, installed_voices
from s2st_tts.voice import LONGEST_PASSAGE, passages

PIPER = "en_US-ljspeech-medium"


@pytest.fixture(scope="module")
def english():
    return SystemVoice("en")


@pytest.fixture(scope="module")
def piper():
    pytest.importorskip("piper", reason="needs the piper extra")
    return load_voice("en", PIPER)


def heard(audio, language):
    segments = s2st.transcribe(audio, language, recognizer="whisper-tiny", jobs=1)
    return re.findall(r"\w+", " ".join(segment.text for segment in segments).lower())


def test_spanish_is_spoken_as_spanish(english):
    """Only a Spanish voice takes as long over these digits as over their Spanish words."""

    def share(voice):
        return voice.speak("1100.").seconds / voice.speak("mil cien.").seconds

    assert share(SystemVoice("es")) == pytest.approx(1, abs=0.2)
    assert share(english) > 1.3


def test_piper_can_be_understood(piper):
    audio = piper.speak("This is a very important question for the future of our children.")
    assert len({"important", "question", "future", "children"} & set(heard(audio, "en"))) >= 2


def test_a_piper_voice_loads_by_path_too(piper):
    assert load_voice("en", str(fetch_piper_voice(PIPER))).speak("Yes.").seconds > 0.2


@pytest.mark.parametrize("which", ["english", "piper"])
def test_text_cannot_switch_to_phonemes(which, request):
    """As phonemes these letters make one syllable; as text they are spelled out."""
    voice = request.getfixturevalue(which)
    assert voice.speak("[[ f w s h w ]]").seconds > 0.7 * voice.speak("f w s h w").seconds > 1


@pytest.mark.parametrize(
    "text", ['One <break time="9s"/> two', "One \x0180S\x010A two", "One\x00 two", "One \ud800 two"]
)
def test_markup_and_control_characters_command_nothing(english, text):
    audio, plain = english.speak(text), english.speak("One two")
    assert 0.9 * plain.seconds < audio.seconds < 6
    assert np.abs(audio.samples[-len(plain.samples) // 2 - 4000 :]).max() > 0.1


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["[[", "]]", "<", "a", " ", ". ", "\x01", "é" * 150]), max_size=30))
def test_passages_are_short_and_plain_and_keep_every_letter(pieces):
    text = "".join(pieces)
    found = passages(text)
    assert all(0 < len(passage) <= LONGEST_PASSAGE for passage in found)
    assert not set("".join(found)) & set("[]<>\x01")
    assert re.findall("[aé]", "".join(found)) == re.findall("[aé]", text)


def test_every_request_gets_its_own_sound(english):
    lengths = [english.speak(" ".join(["window"] * n)).seconds for n in [1, 6, 3] * 8]
    assert lengths == lengths[:3] * 8
    assert lengths[0] < lengths[2] < lengths[1]
    assert english.speak("  ").seconds == 0


def test_a_synthesiser_that_hangs_is_replaced(monkeypatch):
    voice = SystemVoice("en")
    hung = voice._helper.process
    monkeypatch.setattr(system, "TIME_OUT", 3)
    os.killpg(hung.pid, signal.SIGSTOP)
    assert voice.speak("Hello").seconds > 0.3
    assert hung.poll() is not None


def test_any_listed_voice_can_be_named():
    german = next(voice for voice in installed_voices() if voice.accent.startswith("de"))
    assert SystemVoice("en", german.name.upper()).language == "de"


@pytest.mark.parametrize(
    ("language", "name", "message"),
    [
        ("es", "nobody", "there is no voice 'nobody'"),
        ("xx", None, "no voice on this computer speaks 'xx'"),
        ("en", "absent.onnx", "absent.onnx is missing"),
    ],
)
def test_a_voice_that_is_not_there_is_refused_rather_than_replaced(language, name, message):
    with pytest.raises(S2stError, match=message):
        load_voice(language, name)


def test_a_damaged_piper_voice_is_named(tmp_path, piper):
    (tmp_path / "v.onnx").write_bytes(b"not a model")
    (tmp_path / "v.onnx.json").write_text("{}")
    with pytest.raises(S2stError, match=r"v\.onnx is damaged"):
        load_voice("en", str(tmp_path / "v.onnx"))


@pytest.mark.parametrize(
    ("phoneme_type", "expected_message"),
    [("pinyin", "makes unverified downloads"), ("thai", "needs the Python module")],
)
def test_piper_voice_with_external_phonemiser_is_refused(
    tmp_path, piper, phoneme_type, expected_message
):
    model_path = fetch_piper_voice(PIPER)
    config = json.loads(model_path.with_suffix(".onnx.json").read_bytes())
    (tmp_path / "v.onnx").symlink_to(model_path)
    (tmp_path / "v.onnx.json").write_text(json.dumps(config | {"phoneme_type": phoneme_type}))
    with pytest.raises(S2stError, match=expected_message):
        load_voice("en", str(tmp_path / "v.onnx")).speak("Yes.")
