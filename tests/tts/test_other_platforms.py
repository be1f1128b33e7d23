"""System voices on Windows and macOS: pyttsx3's real drivers over mocked system calls."""

import numpy as np
import pytest

from s2st_models.errors import S2stError
from s2st_tts import system
from s2st_tts.system import SystemVoice, installed_voices
from tts import mock_speech_apis
from tts.mock_speech_apis import FRAMES_PER_CHARACTER, VOICES


@pytest.fixture(autouse=True, params=["win32", "darwin"])
def mock_platform(request, monkeypatch):
    monkeypatch.setenv("MOCK_PLATFORM", request.param)
    monkeypatch.setenv("MOCK_SERVER", str(system.SERVER))
    monkeypatch.setattr(system, "SERVER", mock_speech_apis.__file__)


@pytest.mark.parametrize(("language", "expected_voice"), [("en", "english"), ("es", "spanish")])
def test_consecutive_passages_need_no_restart(language, expected_voice):
    voice = SystemVoice(language)
    process = voice._helper.process
    for text in ["One.", "¿Y después?", "The third passage."]:
        expected = np.full(FRAMES_PER_CHARACTER * len(text), VOICES[expected_voice][2])
        np.testing.assert_allclose(voice.speak(text).samples, expected, atol=1e-4)
    assert voice._helper.process is process


def test_voice_list_starts_with_default_voice():
    voices = [(voice.name, voice.accent) for voice in installed_voices()]
    assert voices == [("English", "en-us"), ("Novelty", "en-us"), ("Spanish", "es-mx")]


def test_failed_passage_is_reported_and_next_one_succeeds():
    voice = SystemVoice("en")
    with pytest.raises(S2stError, match="English failed twice on 'unspeakable'"):
        voice.speak("unspeakable")
    assert len(voice.speak("Yes").samples) == 3 * FRAMES_PER_CHARACTER


def test_file_size_limit_is_reported_as_such():
    resource = pytest.importorskip("resource")
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, original_limits[1]))
    try:
        with pytest.raises(S2stError, match=r"cannot write .*speech\.wav: .*limit"):
            SystemVoice("en").speak("word " * 70)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)
